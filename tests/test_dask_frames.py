"""Labels and weights stay with their rows, whatever was done to a Dask data frame."""

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import dynaclust as dc

RANDOM = np.random.default_rng(0)
XY = ["x", "y"]
TABLE = pd.DataFrame(
    RANDOM.normal(size=(600, 2)) + 9 * RANDOM.integers(3, size=(600, 1)), columns=XY
)
TABLE = TABLE.assign(key=np.arange(600) % 50, weight=RANDOM.integers(4, size=600), unused=1.5)
KEYS = pd.DataFrame({"key": range(50), "more": 1})

IN_PLACE = {
    "stored": lambda frame: frame,
    "filtered": lambda frame: frame[frame.key > 5].dropna().rename(columns={"unused": "other"}),
    "shifted": lambda frame: frame.assign(x=frame.x - 4),
    "mapped": lambda frame: frame.map_partitions(lambda part: part[::-1]),
    "persisted": lambda frame: frame.shuffle("key").persist(),
}
REGROUPED = {
    "repartitioned": lambda frame: frame.repartition(npartitions=2),
    "resized": lambda frame: frame.repartition(partition_size="9kB"),
    "joined": lambda frame: dd.concat([frame, frame]),
    "merged": lambda frame: frame.merge(KEYS, on="key"),
    "centred": lambda frame: frame.assign(x=frame.x - frame.x.mean()),
    "filled": lambda frame: frame.ffill(),
    "summed": lambda frame: frame.assign(unused=frame.unused.cumsum()),
}
SHUFFLED = {
    "shuffled": lambda frame: frame.reset_index(drop=True).shuffle("key"),
    "sorted": lambda frame: frame.sort_values("key"),
    "indexed": lambda frame: frame.set_index("key"),
    "hash-merged": lambda frame: frame.merge(dd.from_pandas(KEYS, 5), on="key", broadcast=False),
}
STEPS = IN_PLACE | REGROUPED | SHUFFLED


@pytest.fixture(scope="module", params=["memory", "parquet"])
def stored(request, tmp_path_factory):
    frame = dd.from_pandas(TABLE, npartitions=4)
    if request.param == "memory":
        return frame
    frame.to_parquet(folder := tmp_path_factory.mktemp("rows"), write_index=False)
    return dd.read_parquet(folder)


@pytest.mark.parametrize("step", STEPS)
def test_results_and_weights_line_up_with_the_frame(step, stored):
    frame = STEPS[step](stored)
    model = dc.FieldClustering().fit(frame[XY], sample_weight=frame.weight)
    assert isinstance(model.labels_, da.Array if step in IN_PLACE else dd.Series)
    labelled = frame.assign(
        cluster=model.labels_, share=model.probabilities_, again=model.predict(frame[XY])
    )
    rows = labelled.compute()
    whole = dc.FieldClustering().fit(rows[XY], sample_weight=rows.weight)
    assert whole.n_clusters_ == 3
    assert_array_equal(rows.cluster, whole.labels_)
    assert_array_equal(rows.again, whole.labels_)
    assert_array_equal(rows.share, whole.probabilities_)
    assert model.predict_proba(frame[XY]).compute().shape == (len(rows), 3)
    if step not in IN_PLACE:  # Dask must not part the labels from the rows as it optimises.
        some = labelled[labelled.cluster == 1][XY].compute()
        assert_allclose(np.sort(some.x), np.sort(rows.x[whole.labels_ == 1]))


@pytest.mark.parametrize("copy", [lambda rows: rows.persist(), lambda rows: rows / rows.x.std()])
def test_labels_of_a_copy_of_some_columns_go_back_on_the_frame(copy):
    stored = dd.from_pandas(TABLE, npartitions=4)
    labels = dc.FieldClustering().fit_predict(copy(stored[XY]))
    expected = dc.FieldClustering().fit_predict(copy(stored[XY]).compute())
    assert_array_equal(stored.assign(cluster=labels).compute().cluster, expected)


def test_labels_computed_apart_carry_the_index(capsys):
    frame = dd.from_pandas(TABLE, npartitions=4).shuffle("key")
    model = dc.FieldClustering(verbose=True).fit(frame[XY])
    assert "of 600 rows" in capsys.readouterr().err
    assert_array_equal(model.labels_.compute().sort_index(), model.predict(TABLE[XY]))


@pytest.mark.parametrize("step", SHUFFLED)
def test_nothing_is_paired_with_shuffled_rows_by_position(step, stored):
    frame = SHUFFLED[step](stored)
    for estimator, rows, weights in [
        (dc.FieldClustering(), frame[XY], np.ones(600)),
        (dc.FieldClustering(), stored[XY], frame.weight),
        (dc.FieldClustering(), TABLE[XY], frame.weight),
        (dc.SpikingClustering(), frame[XY], None),
    ]:
        with pytest.raises(ValueError, match="another order each time"):
            estimator.fit(rows, sample_weight=weights)


def test_an_array_of_weights_suits_a_frame_in_a_fixed_order(stored):
    weights = TABLE.weight.to_numpy()
    model = dc.FieldClustering().fit(stored.repartition(npartitions=2)[XY], sample_weight=weights)
    whole = dc.FieldClustering().fit(TABLE[XY], sample_weight=weights)
    assert_array_equal(model.probabilities_.compute(), whole.probabilities_)

"""Memory maps and Dask collections give what the same rows give in memory."""

import os
import pickle
import subprocess
import sys
import warnings
from functools import cache

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import dynaclust as dc
from dynaclust.data.rows import limits


def blobs(rows, columns=2, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(rows, columns)) + 9.0 * rng.integers(4, size=(rows, 1))


def with_strays(X):
    X[:3] = [[1e9, 0], [-3e7, 5e8], [2, 1e5]]
    return X


def far_apart(X):
    X[::2] += 1e7
    return X


TABLES = {
    "few": lambda: blobs(900),
    "many": lambda: blobs(70_000),
    "one column": lambda: blobs(50_000, 1),
    "three columns": lambda: blobs(40_000, 3),
    "single precision": lambda: blobs(50_000).astype(np.float32),
    "integers": lambda: np.round(blobs(60_000) * 5).astype(np.int16),
    "strays": lambda: with_strays(blobs(50_000)),
    "far apart": lambda: far_apart(blobs(90_000)),
    "wide": lambda: blobs(1200, 6),
}
each_table = pytest.mark.parametrize("name", TABLES)


@cache
def case(name, weighted=False):
    X = TABLES[name]()
    rng = np.random.default_rng(1)
    weights = rng.exponential(size=len(X)) * (rng.random(len(X)) > 0.1) if weighted else None
    return X, weights, dc.FieldClustering().fit(X, sample_weight=weights)


def ragged(rows, pieces, seed):
    """Chunk sizes, among them an empty chunk and a single row."""
    cuts = np.sort([0, 0, 1, *np.random.default_rng(seed).integers(rows, size=pieces), rows])
    return tuple(np.diff(cuts).tolist())


@pytest.fixture
def mapped(tmp_path, monkeypatch):
    """Makes memory maps, and has even small ones read in many chunks."""
    monkeypatch.setattr(limits, "ORDINARY_CELLS", 0)
    monkeypatch.setattr(limits, "CHUNK_CELLS", 14_001)
    monkeypatch.setattr(limits, "LABELLED_CELLS", 5_001)
    monkeypatch.setattr(limits, "RESULT_BYTES", 100_000)

    def make(array, mode="r"):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.npy"
        np.save(path, array)
        return np.load(path, mmap_mode=mode)

    return make


def equal(found, expected):
    return np.array_equal(np.asarray(found), np.asarray(expected))


def assert_same(model, whole):
    assert whole.n_clusters_ > 1
    assert equal(model.labels_, whole.labels_)
    assert equal(model.probabilities_, whole.probabilities_)


@each_table
def test_a_memory_map_gives_the_labels_of_the_array(name, mapped):
    X, _, whole = case(name)
    assert_same(dc.FieldClustering().fit(mapped(X)), whole)


@each_table
def test_a_dask_array_gives_them_for_any_chunks_and_workers(name):
    X, _, whole = case(name)
    for workers, pieces in [(1, 2), (3, 11)]:
        with dask.config.set(num_workers=workers):
            table = da.from_array(X, chunks=(ragged(len(X), pieces, workers), workers))
            assert_same(dc.FieldClustering().fit(table), whole)


@pytest.mark.parametrize("name", ["few", "many", "far apart"])
def test_weights_give_them_too(name, mapped):
    X, weights, whole = case(name, weighted=True)
    frame = dd.from_pandas(pd.DataFrame({"x": X[:, 0], "y": X[:, 1], "w": weights}), npartitions=3)
    table = da.from_array(X, chunks=(len(X) // 4, 2))
    for rows, given in [
        (mapped(X), mapped(weights)),
        (table, da.from_array(weights, chunks=len(X) // 3)),
        (frame[["x", "y"]], frame.w),
        (frame[["x", "y"]], weights),
    ]:
        assert_same(dc.FieldClustering().fit(rows, sample_weight=given), whole)


def test_rows_may_come_in_any_order(mapped):
    X, _, whole = case("far apart")
    shuffled = np.random.default_rng(0).permutation(X)
    assert equal(dc.FieldClustering().fit(mapped(shuffled)).predict(X), whole.labels_)


@pytest.mark.parametrize("layout", ["fortran", "big-endian", "columns", "reversed"])
def test_any_layout_of_a_memory_map(layout, mapped):
    X, _, whole = case("many")
    table = {
        "fortran": lambda: mapped(np.asfortranarray(X)),
        "big-endian": lambda: mapped(X.astype(">f8")),
        "columns": lambda: mapped(np.hstack([X * 0, X]))[:, 2:],
        "reversed": lambda: mapped(X[::-1])[::-1],
    }[layout]()
    assert_same(dc.FieldClustering().fit(table), whole)


@pytest.mark.parametrize("mode", ["c", "r+"])
def test_changes_to_a_memory_map_survive_the_fit(mode, mapped):
    X, _, whole = case("many")
    table = mapped(X * 0, mode)
    table[:] = X
    assert_same(dc.FieldClustering().fit(table), whole)
    assert equal(table, X)


def test_a_small_memory_map_is_an_ordinary_array(tmp_path):
    X, _, whole = case("few")
    np.save(tmp_path / "small.npy", X)
    model = dc.FieldClustering().fit(np.load(tmp_path / "small.npy", mmap_mode="r"))
    assert_same(pickle.loads(pickle.dumps(model)), whole)


@pytest.mark.parametrize("name", ["few", "wide"])
def test_every_result_of_a_dask_fit_is_lazy(name):
    X, _, whole = case(name)
    reads = []

    def read(chunk):
        reads.append(len(chunk))
        return chunk

    table = da.from_array(X, chunks=(300, -1)).map_blocks(read, meta=X[:0])
    model = dc.FieldClustering().fit(table)
    pairs = [
        (model.labels_, whole.labels_),
        (model.outlier_scores_, whole.outlier_scores_),
        (model.hierarchy_.cut(2), whole.hierarchy_.cut(2)),
        (model.predict(table), whole.predict(X)),
        (model.predict_proba(table), whole.predict_proba(X)),
    ]
    assert sum(reads) == len(X)
    for lazy, expected in pairs:
        assert isinstance(lazy, da.Array)
        assert (lazy.shape, lazy.dtype) == (expected.shape, expected.dtype)
        assert equal(lazy.compute(), expected)


def test_predictions_for_a_memory_map(mapped):
    X, _, whole = case("many")
    assert equal(whole.predict(mapped(X)), whole.labels_)
    assert equal(whole.predict_proba(mapped(X)), whole.predict_proba(X))


def test_a_data_frame_keeps_its_names_and_takes_its_labels():
    X = np.round(blobs(3000) * 100)
    frame = pd.DataFrame(X, columns=["x", "y"]).astype({"x": "Int64"})
    frame.loc[7, "x"], X[7, 0] = pd.NA, np.nan
    kept = (X[:, 1] < 2000) | (np.arange(3000) == 7)
    lazy = dd.from_pandas(frame.assign(kept=kept), npartitions=4)
    lazy = lazy[lazy.kept][["x", "y"]]
    with pytest.warns(UserWarning, match="1 rows hold NaN"):
        model, whole = dc.FieldClustering().fit(lazy), dc.FieldClustering().fit(X[kept])
    assert list(model.feature_names_in_) == ["x", "y"]
    assert equal(lazy.assign(cluster=model.labels_).compute().cluster, whole.labels_)
    assert model.predict_proba(lazy).compute().shape == (kept.sum(), whole.n_clusters_)
    with pytest.raises(ValueError, match="same order"):
        model.predict(lazy[["y", "x"]])


def test_labels_line_up_with_a_frame_of_which_a_few_columns_were_read(tmp_path):
    X, _, whole = case("few")
    frame = pd.DataFrame(np.hstack([X, blobs(len(X), 8)]), columns=list("xyabcdefgh"))
    dd.from_pandas(frame, npartitions=6).to_parquet(tmp_path)
    lazy = dd.read_parquet(tmp_path)
    labels = dc.FieldClustering().fit_predict(lazy[["x", "y"]])
    assert equal(lazy.assign(cluster=labels).compute().cluster, whole.labels_)


@pytest.mark.parametrize("columns", [2, 5])
def test_rows_that_are_not_finite_get_one_warning(columns, mapped):
    X = blobs(40_000 if columns == 2 else 800, columns)
    X[::100, 0], X[1, 1] = np.nan, np.inf
    for table in (mapped(X), da.from_array(X, chunks=(len(X) // 5, -1))):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            labels = np.asarray(dc.FieldClustering().fit(table).labels_)
        expected = f"{len(X) // 100 + 1} rows hold NaN or infinity and are labelled -1"
        assert [(str(one.message), one.filename) for one in caught] == [(expected, __file__)]
        assert (labels[::100] == -1).all()


@pytest.mark.filterwarnings("ignore:.*rows hold NaN")
@pytest.mark.parametrize(("columns", "dtype"), [(2, np.float32), (2, np.int16), (5, np.float64)])
def test_a_masked_cell_is_missing_wherever_the_rows_are(columns, dtype, mapped):
    X = (blobs(1500, columns) * 50).astype(dtype)
    hidden = np.zeros(X.shape, bool)
    hidden[::5, 1] = True
    whole = dc.FieldClustering().fit(np.where(hidden, np.nan, X))
    assert whole.n_clusters_ > 1
    lazy = da.ma.masked_array(da.from_array(X, chunks=(400, 1)), hidden)
    for table in (np.ma.masked_array(X, hidden), np.ma.masked_array(mapped(X), hidden), lazy):
        assert equal(dc.FieldClustering().fit(table).labels_, whole.labels_)
        assert equal(dc.FieldClustering().partial_fit(table).labels_, whole.labels_)
        assert equal(whole.predict(table), whole.labels_)
        assert (dc.SpikingClustering().fit(table).labels_[::5] == -1).all()


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        (np.ma.masked_equal(np.arange(20.0), 3), "missing, NaN or infinite in (row 3|some row)"),
        (np.r_[np.ones(19), np.inf], "infinite in (row 19|some row)"),
        (np.r_[1, -1, np.ones(18)], "negative in (row 1|some row)"),
        (np.ones(19), "19 values for 20 rows"),
        (np.ones((20, 1)), "one dimension"),
        (np.zeros(20), "zero in every row"),
        (np.full(20, 1j), "real number"),
        (np.full(20, "heavy"), "real number"),
    ],
)
def test_weights_get_one_check_wherever_the_rows_are(weights, message, mapped):
    X = blobs(20)
    field = dc.NeuralField(dc.GaussianMinusConstant(1, 0.1))
    for fit, table in [
        (dc.FieldClustering().fit, X),
        (dc.FieldClustering().fit, mapped(X)),
        (dc.FieldClustering().partial_fit, da.from_array(X, chunks=7)),
        (dc.SpikingClustering().fit, X),
        (field.steady_state, X),
    ]:
        with pytest.raises(ValueError, match=message):
            fit(table, sample_weight=weights)


def many_groups(sizes, columns=6):
    truth = np.repeat(np.arange(len(sizes)), sizes)
    rng = np.random.default_rng(0)
    return rng.normal(0, 30, (len(sizes), columns))[truth] + rng.normal(
        size=(len(truth), columns)
    ), truth


def test_wide_rows_that_fit_in_memory_are_all_fitted(monkeypatch, mapped):
    monkeypatch.setattr(limits, "MOST_SAMPLE_ROWS", 500)
    X, _ = many_groups([20] * 200)
    expected = dc.FieldClustering().fit_predict(X)
    assert expected.max() == 199
    assert equal(dc.FieldClustering().fit_predict(mapped(X)), expected)
    backwards = da.from_array(X[::-1], chunks=(ragged(4000, 12, 0), 4))
    assert equal(dc.FieldClustering().fit(backwards).labels_[::-1], expected)


@pytest.mark.parametrize("sizes", [[6000], [3500, 1500, *[20] * 50], [15] * 400])
def test_wide_rows_past_memory_are_fitted_in_parts(monkeypatch, mapped, sizes, tmp_path):
    monkeypatch.setattr(limits, "MOST_SAMPLE_ROWS", 600)
    monkeypatch.setattr(limits, "WHOLE_FIT_BYTES", 4_900_000)
    X, truth = many_groups(sizes)
    assert limits.rows_that_fit(6) < len(X) / 2
    model = dc.FieldClustering().fit(mapped(X))
    assert model.n_clusters_ == len(sizes)
    assert adjusted_rand_score(truth, model.labels_) > 0.99 or np.mean(model.labels_ == 0) > 0.99
    assert model.summary()["size"].sum() == pytest.approx(6000, rel=0.02)
    assert np.asarray(model.hierarchy_.cut(n_clusters=1)).max() == 0
    backwards = da.from_array(X[::-1], chunks=(ragged(6000, 12, 0), 4))
    assert equal(dc.FieldClustering().fit(backwards).labels_[::-1], model.labels_)
    dc.save(model, tmp_path / "model")
    assert equal(dc.load(tmp_path / "model").predict(X), model.labels_)


def test_a_stray_and_a_constant_column_leave_mahalanobis_parts_alone(monkeypatch, mapped):
    monkeypatch.setattr(limits, "WHOLE_FIT_BYTES", 3_000_000)
    X, truth = many_groups([100] * 20)
    X = np.column_stack([X, np.full(len(X), 7.0)])
    X[::200, :2] = 1e12
    labels = dc.FieldClustering(metric="mahalanobis").fit_predict(mapped(X))
    assert adjusted_rand_score(truth, labels) > 0.98


def test_parts_are_tasks_on_a_cluster(monkeypatch):
    from distributed import Client, LocalCluster

    monkeypatch.setattr(limits, "WHOLE_FIT_BYTES", 4_900_000)
    monkeypatch.setattr("dynaclust.data.rows.parts.Spool", None)
    X, truth = many_groups([15] * 400)
    cluster = LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster):
        labels = dc.FieldClustering().fit(da.from_array(X, chunks=(1000, -1))).labels_.compute()
    assert adjusted_rand_score(truth, labels) > 0.99


@pytest.mark.parametrize("kind", ["map", "dask"])
def test_saved_and_pickled_models_leave_the_data_behind(kind, mapped, tmp_path):
    X = blobs(400_000)
    model = dc.FieldClustering().fit(mapped(X) if kind == "map" else da.from_array(X))
    labels = np.asarray(model.labels_)
    dc.save(model, tmp_path / "model")
    pickled = pickle.dumps(model)
    assert max(len(pickled), (tmp_path / "model").stat().st_size) < labels.nbytes
    for copy in (pickle.loads(pickled), dc.load(tmp_path / "model")):
        assert equal(copy.predict(X), labels)
        with pytest.raises(AttributeError, match="call predict"):
            copy.labels_  # noqa: B018
    assert equal(model.labels_, labels)


def test_the_verbose_table_counts_every_row(mapped, capsys):
    X = case("few")[0]
    tables = []
    for table in (X, mapped(X), da.from_array(X, chunks=(200, 2))):
        dc.FieldClustering(verbose=True).fit(table)
        tables.append(capsys.readouterr().err)
    assert "900 rows" in tables[0]
    assert tables[0] == tables[1] == tables[2]


@pytest.mark.parametrize(
    ("table", "weights", "message"),
    [
        (da.zeros(10), None, "at least one column"),
        (da.zeros((10, 2), dtype=complex), None, "real numbers"),
        (da.zeros((0, 2)), None, "no finite row"),
        (da.full((10, 5), np.nan), None, "no finite row"),
        (dd.from_dict({"x": [1.0], "name": ["a"]}, npartitions=1), None, "'name' holds"),
        (da.ones((10, 2)), np.ones(9), "9 values for 10 rows"),
        (da.ones((10, 2)), da.ones((10, 1)), "one dimension"),
        (da.ones((10, 2)), -da.ones(10), "negative"),
        (da.ones((10, 2)), da.zeros(10), "zero in every row"),
        (da.ones((10, 2)), da.full(10, np.nan), "NaN"),
    ],
)
def test_bad_input_is_named(table, weights, message):
    with pytest.raises(ValueError, match=message):
        dc.FieldClustering().fit(table, sample_weight=weights)


def test_worker_processes_give_the_same_labels_though_one_dies(tmp_path):
    from distributed import Client, LocalCluster

    def read(chunk, block_id=None):
        if block_id == (5, 0):
            with (tmp_path / "reads").open("a") as reads:
                reads.write("x")
                is_second_pass = reads.tell() == 2
            if is_second_pass:
                os._exit(1)
        return chunk

    X, _, whole = case("far apart")
    table = da.from_array(X, chunks=(len(X) // 10, -1)).map_blocks(read, meta=X[:0])
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster):
        assert_same(dc.FieldClustering().fit(table), whole)
        X, _, whole = case("wide")
        assert_same(dc.FieldClustering().fit(da.from_array(X, chunks=(100, -1))), whole)
    assert (tmp_path / "reads").stat().st_size > 2


def test_a_fit_in_memory_loads_no_dask():
    script = (
        "import sys, dynaclust as dc; dc.FieldClustering().fit([[0], [1]]); print(*sys.modules)"
    )
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    assert b"dynaclust.data.rows.source" in modules.split()
    assert b"dask" not in modules.split()

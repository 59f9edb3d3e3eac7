"""The three estimators among scikit-learn's own tools."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.sparse import csr_array
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score, pairwise_distances
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import dynaclust as dc

X, TRUTH = make_blobs([300, 200, 100], centers=[[0, 0], [12, 0], [6, 11]], random_state=0)


@pytest.fixture(params=["FieldClustering", "SpikingClustering", "SecondOrderClustering"])
def make(request):
    return getattr(dc, request.param)


def test_every_check_passes(make):
    check_estimator(make(), on_skip=None)


def test_a_pipeline_scales_then_clusters(make):
    table = pd.DataFrame(X * [1, 1000], columns=["metres", "millimetres"])
    pipeline = make_pipeline(StandardScaler(), make()).set_output(transform="pandas")
    labels = pipeline.fit_predict(table)
    assert adjusted_rand_score(TRUTH, labels) > 0.98
    np.testing.assert_array_equal(pipeline.predict(table), labels)
    assert pipeline[-1].feature_names_in_.tolist() == ["metres", "millimetres"]


def test_a_search_finds_the_number_of_clusters(make):
    pipeline = make_pipeline(StandardScaler(), make())
    name = f"{pipeline.steps[-1][0]}__n_clusters"
    search = GridSearchCV(
        pipeline, {name: [1, 2, 3]}, scoring="adjusted_rand_score", cv=2, error_score="raise"
    ).fit(X, TRUTH)
    assert search.best_params_ == {name: 3}
    assert search.best_score_ > 0.95


def test_cross_validation_cuts_distances_on_both_axes(make):
    model, distances = make(metric="precomputed"), pairwise_distances(X)
    scores = cross_val_score(model, distances, TRUTH, scoring="adjusted_rand_score", cv=2)
    assert scores.min() > 0.95


def test_wide_sparse_rows_have_memberships():
    rows = csr_array(make_blobs(300, n_features=8, random_state=0)[0])
    model = dc.FieldClustering().fit(rows)
    assert model.predict_proba(rows).shape == (300, 3)


def test_narrow_sparse_rows_have_memberships_once_dense():
    rows = csr_array(X)
    model = dc.FieldClustering().fit(rows)
    with pytest.raises(TypeError, match=r"use X\.toarray\(\)"):
        model.predict_proba(rows)
    assert model.predict_proba(rows.toarray()).shape == (600, 3)


@pytest.mark.parametrize(
    "kind", [dc.FieldClustering, dc.SpikingClustering, dc.SecondOrderClustering]
)
def test_a_masked_cell_is_missing(kind):
    X = np.ma.masked_array(np.random.default_rng(0).normal(size=(200, 2)))
    central = np.abs(X).sum(axis=1).argmin()
    X[central, 0] = np.ma.masked
    with pytest.warns(UserWarning, match="1 rows hold NaN"):
        model = kind().fit(X)
    assert model.labels_[central] == model.predict(X)[central] == -1


def test_looking_at_an_estimator_computes_nothing(make, monkeypatch):
    assert {"fit", "predict"} <= set(dir(make()))
    assert "n_clusters_" not in dir(make())
    assert "partial_fit" not in dir(make(metric="precomputed"))
    model = make().fit(X)
    for costly in ("probabilities", "stability", "correlation", "spectrum", "labels"):
        monkeypatch.setattr(type(model.model_), costly, None, raising=False)
    assert {"labels_", "n_clusters_"} <= set(dir(model))
    assert make.__name__ in make_pipeline(model)._repr_html_()


def test_looking_at_a_stream_does_not_fit_it():
    model = dc.FieldClustering(n_clusters=5).partial_fit(X[:2])
    assert "hierarchy_" in dir(model)
    assert "FieldClustering" in model._repr_html_()
    with pytest.raises(ValueError, match="n_clusters"):
        model.labels_  # noqa: B018


@pytest.mark.filterwarnings("ignore:.*rows hold NaN")
@pytest.mark.parametrize(
    "kinds", [(pl.Float32,) * 2, (pl.Float32, pl.Float64), (pl.Int16, pl.UInt64)]
)
def test_a_polars_frame_gives_what_its_array_does(kinds, make):
    frame = pl.DataFrame((X + 20) * 100, ["a", "b"]).cast(dict(zip("ab", kinds, strict=True)))
    frame = pl.concat([frame, frame.clear(1), frame[:5]], rechunk=False)
    model = make().fit(frame)
    np.testing.assert_array_equal(model.labels_, make().fit_predict(frame.to_numpy()))
    assert model.labels_[600] == -1
    with pytest.raises(ValueError, match="same order"):
        model.predict(frame["b", "a"])

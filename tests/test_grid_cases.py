"""Awkward inputs of up to three columns, below and above the size at which rows are rounded."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import dynaclust as dc
from dynaclust import _core
from test_grid_clustering import blobs, fit, score


@pytest.fixture(scope="module", params=[(1, 2), (1, 3), (50, 2)], ids=str)
def clean(request):
    scale, columns = request.param
    X, _ = blobs(np.multiply((400, 300, 200, 100), scale), columns)
    return X, fit(X).labels_


def test_exact_duplicates(clean):
    X, labels = clean
    assert np.array_equal(fit(np.repeat(X, 10, axis=0)).labels_[::10], labels)


def test_uneven_duplicates(clean):
    X, labels = clean
    copies = np.random.default_rng(0).geometric(0.2, len(X))
    model = fit(np.repeat(X, copies, axis=0))
    assert model.n_clusters_ == 4
    assert score(labels, model.predict(X)) > 0.97


def test_a_few_much_repeated_rows(clean):
    X, labels = clean
    model = fit(np.vstack([X, np.repeat(X[:3], 200, axis=0)]))
    assert score(labels, model.predict(X)) > 0.97
    assert model.summary()["size"].to_list() == np.bincount(model.labels_ + 1)[1:].tolist()


@pytest.mark.parametrize("spreads", [(0.2, 40), (1, 1e5), (1, 1, 100), (1, 30, 1000)])
def test_one_cloud_with_unlike_spreads(spreads):
    rng = np.random.default_rng(0)
    for draw in (rng.standard_normal, rng.random):
        assert fit(draw((3000, len(spreads))) * spreads).n_clusters_ == 1


@pytest.mark.parametrize("seed", range(4))
def test_two_thin_groups_side_by_side(seed):
    rng = np.random.default_rng(seed)
    X = np.c_[rng.normal(np.repeat([0.2, 0.6], 500), 0.04), rng.normal(3000, 4, 1000)]
    assert fit(X).n_clusters_ == 2


@pytest.mark.parametrize("step", [0.01, 0.1, 0.5, 1, 1.5, 2])
def test_rounded_values(clean, step):
    X, labels = clean
    model = fit(np.round(X / step) * step)
    assert model.n_clusters_ == 4
    assert score(labels, model.labels_) > (0.97 if step < 2 else 0.96)
    assert np.isfinite(model.outlier_scores_).all()


@pytest.mark.parametrize("rows", [2000, 200_000])
@pytest.mark.parametrize("values", [12, 300, 700])
def test_rounding_makes_no_clusters(rows, values):
    rng = np.random.default_rng(0)
    X = rng.uniform(0, values, (rows, 2))
    assert fit(np.floor(X)).n_clusters_ == 1
    assert fit(np.c_[np.floor(X[:, 0]), X[:, 1]]).n_clusters_ == 1


def test_one_cluster_and_a_few_outliers():
    rng = np.random.default_rng(0)
    labels = fit(np.vstack([rng.normal(size=(500, 2)), [[9, 9], [-12, 3], [4, -15]]])).labels_
    assert (labels[:500] == 0).mean() > 0.99
    assert (labels[500:] == -1).all()


@pytest.mark.parametrize("strays", [[1e12], [-9999], [1e12, -9999, 1e300]])
def test_stray_values(clean, strays):
    X, labels = clean
    rows = X[: len(strays)].copy()
    rows[:, 0] = strays
    found = fit(np.vstack([X, rows])).labels_
    assert (found[len(X) :] == -1).all()
    # They add to the total weight, which can tip a row at a border.
    assert np.mean(found[: len(X)] != labels) < 1e-4


def test_a_constant_column_is_ignored():
    X, _ = blobs()
    assert np.array_equal(fit(np.insert(X, 1, 7.0, axis=1)).labels_, fit(X).labels_)


@pytest.mark.parametrize("columns", [1, 2, 3])
def test_all_rows_equal(columns):
    model = fit(np.full((50, columns), 3.0))
    assert (model.labels_ == 0).all()
    assert np.isfinite(model.probabilities_).all()


def test_a_few_repeated_points_are_clusters():
    assert fit(np.repeat([[0, 0], [1, 0], [0, 1]], 50, axis=0)).n_clusters_ == 3


def test_points_on_a_line():
    along = np.random.default_rng(0).normal(np.repeat([0, 12], 300))
    assert score(np.repeat([0, 1], 300), fit(np.outer(along, [1, 2, -1])).labels_) > 0.98
    assert (fit(np.outer(np.linspace(0, 1, 500), [1, 2])).labels_ == 0).all()


@pytest.mark.parametrize(
    ("scale", "offset"), [(1, 5e6), (1e3, 1.7e12), (1e-9, 0), (1e-30, 0), (1e40, 0)]
)
def test_offsets_and_units(clean, scale, offset):
    X, labels = clean
    # A large table is sampled by the bits of its rows, which moves a few rows at the borders.
    assert np.mean(fit(X * scale + offset).labels_ != labels) <= (1e-3 if len(X) > 32_768 else 0)


def test_single_precision(clean):
    X, labels = clean
    assert np.mean(fit(X.astype(np.float32)).labels_ == labels) > 0.9995


def test_rows_that_are_not_finite(clean):
    X, labels = clean
    bad = X[:3].copy()
    bad[:, 1] = [np.nan, np.inf, -np.inf]
    with pytest.warns(UserWarning, match="3 rows") as caught:
        found = fit(np.vstack([bad, X])).labels_
    assert len(caught) == 1
    assert np.array_equal(found, np.append([-1] * 3, labels))


@pytest.mark.filterwarnings("ignore:.*rows hold NaN")
def test_no_usable_rows():
    with pytest.raises(ValueError, match="0 sample"):
        fit(np.empty((0, 2)))
    with pytest.raises(ValueError, match="no finite row"):
        fit(np.full((4, 2), np.nan))


@pytest.mark.parametrize("rows", [1, 2, 3])
def test_very_few_rows(rows):
    assert fit(np.random.default_rng(0).random((rows, 2))).labels_.tolist() == [0] * rows


def test_shuffled_rows(clean):
    X, labels = clean
    order = np.random.default_rng(0).permutation(len(X))
    assert np.array_equal(fit(X[order]).labels_, labels[order])


def test_any_thread_count_and_instruction_set(clean):
    X, labels = clean
    in_use = dc.build_info()["instruction_set"]
    try:
        for isa in _core.supported_isas():
            _core.use_isa(isa)
            assert np.array_equal(fit(X, n_jobs=1).labels_, labels)
    finally:
        _core.use_isa(in_use)


def test_whole_weights_equal_repeated_rows(clean):
    X, _ = clean
    weights = np.random.default_rng(0).integers(0, 4, len(X))
    weighted = dc.FieldClustering().fit(X, sample_weight=weights)
    repeated = fit(np.repeat(X, weights, axis=0))
    assert np.array_equal(np.repeat(weighted.labels_, weights), repeated.labels_)


@pytest.mark.parametrize("weight", [1e-6, 0.3, 1e9])
def test_the_scale_of_the_weights_does_not_matter(clean, weight):
    X, labels = clean
    model = dc.FieldClustering().fit(X, sample_weight=np.full(len(X), weight))
    assert np.array_equal(model.labels_, labels)


def test_a_heavy_cluster_leaves_the_light_ones_alone():
    X, truth = blobs()
    labels = dc.FieldClustering().fit_predict(X, sample_weight=np.where(truth == 3, 50, 1))
    assert score(truth, labels) > 0.97
    assert np.median(labels[truth == 3]) == 0


def test_layouts_and_frames():
    X = np.round(blobs()[0] * 1000)
    labels = fit(X).labels_
    read_only = X.copy()
    read_only.flags.writeable = False
    strided = np.repeat(X, 2, axis=1)[:, ::2]
    for form in (
        read_only,
        np.asfortranarray(X),
        strided,
        X.astype(int),
        pd.DataFrame(X),
        pl.DataFrame(X),
    ):
        assert np.array_equal(fit(form).labels_, labels)
        assert np.array_equal(np.asarray(form), X)


@pytest.mark.parametrize("seed", range(60))
def test_odd_small_tables_give_consistent_models(seed):
    rng = np.random.default_rng(seed)
    shape = (rng.integers(1, 300), rng.integers(1, 4))
    draws = [rng.standard_cauchy(shape), rng.poisson(2, shape), rng.lognormal(0, 5, shape)]
    X = draws[seed % 3] * 10.0 ** rng.integers(-3, 4, shape[1])
    weights = rng.lognormal(0, 2, shape[0]) if seed % 2 else None
    model = dc.FieldClustering(noise=seed % 5 > 0).fit(X, sample_weight=weights)
    assert set(model.labels_) - {-1} == set(range(model.n_clusters_))
    assert model.n_clusters_ >= 1
    assert np.array_equal(model.predict(X), model.labels_)
    most = model.hierarchy_.max_clusters
    assert model.hierarchy_.cut(n_clusters=most).max() + 1 == most

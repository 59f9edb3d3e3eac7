"""The default estimator on wide data and other metrics."""

import multiprocessing
import pickle
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from scipy.cluster.hierarchy import is_monotonic, is_valid_linkage
from scipy.spatial.distance import cdist, pdist
from sklearn.datasets import load_digits, make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score as agreement
from sklearn.neighbors import KNeighborsTransformer
from sklearn.pipeline import make_pipeline

from dynaclust import FieldClustering, _core
from dynaclust.base.runtime import Job
from dynaclust.data.neighbours import planning


def blobs(sizes=(200, 150, 100), columns=8, gap=7.0, seed=0):
    truth = np.repeat(np.arange(len(sizes)), sizes)
    scatter = np.random.default_rng(seed).normal(size=(len(truth), columns))
    return scatter + gap * np.eye(columns)[truth], truth


X, TRUTH = blobs()


def labels_of(data, weights=None, **parameters):
    return FieldClustering(**parameters).fit(data, sample_weight=weights).labels_


@pytest.fixture(scope="module")
def model():
    return FieldClustering().fit(X)


@pytest.mark.parametrize("columns", [4, 5, 50, 768])
def test_any_number_of_columns(columns):
    points, truth = blobs(columns=columns, gap=7 + columns / 100)
    assert (labels_of(points) == truth).mean() > 0.99


@pytest.mark.parametrize("metric", ["cityblock", "chebyshev", "minkowski", "mahalanobis", "cosine"])
def test_each_metric_finds_the_clusters(metric):
    points, truth = blobs(gap=12)
    fitted = FieldClustering(metric=metric, metric_params={"p": 3} if metric == "minkowski" else {})
    assert agreement(truth, fitted.fit_predict(points)) > 0.97
    assert (fitted.predict(points) == fitted.labels_).all()


@pytest.mark.parametrize("exact_work", [0, 4e10])
def test_a_large_minkowski_power(monkeypatch, exact_work):
    tuning = replace(planning.TUNING, tree_work=0, exact_work=exact_work)
    monkeypatch.setattr(planning, "TUNING", tuning)
    points, truth = blobs(gap=60)
    assert agreement(truth, labels_of(points, metric="minkowski", metric_params={"p": 50})) > 0.97


def test_every_form_of_distances_gives_the_clusters_of_the_points(model):
    square = cdist(X, X)
    for form in (square, pdist(X), square.astype(np.float32), sparse.csr_array(square)):
        assert (labels_of(form, metric="precomputed") == model.labels_).all()
    fitted = FieldClustering(metric="precomputed").fit(square)
    new, truth = blobs(seed=1)
    assert (fitted.predict(cdist(new, X)) == truth).all()
    assert (fitted.predict(square) == fitted.labels_).all()


def test_a_disconnected_neighbour_graph_from_a_pipeline():
    points, truth = blobs(gap=30)
    pipeline = make_pipeline(
        KNeighborsTransformer(n_neighbors=15), FieldClustering(metric="precomputed")
    )
    assert (pipeline.fit_predict(points) == truth).all()
    assert (pipeline.predict(points) == truth).all()


def test_rows_with_no_distances_are_noise():
    square = cdist(X, X)
    square[0, 1:] = square[1:, 0] = np.inf
    square[1] = square[:, 1] = np.nan
    with pytest.warns(UserWarning, match="1 rows"):
        labels = labels_of(square, metric="precomputed")
    assert labels[:2].tolist() == [-1, -1]
    assert (labels[2:] == TRUTH[2:]).all()


def test_sparse_documents_under_cosine():
    rng = np.random.default_rng(0)
    topics = np.repeat(np.arange(3), [140, 120, 100])
    words = np.hstack(
        [
            topics[:, None] * 150 + rng.integers(150, size=(360, 20)),
            rng.integers(9000, size=(360, 20)),
        ]
    )
    counts = sparse.coo_array((np.ones(words.size), (np.arange(360).repeat(40), words.ravel())))
    counts = sparse.vstack([counts, sparse.csr_array((1, counts.shape[1]))])
    with pytest.warns(UserWarning, match="1 rows are all zero"):
        labels = labels_of(counts, metric="cosine")
    assert labels.tolist() == [*topics, -1]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("columns", [6, 10, 100])
@pytest.mark.parametrize("draw", ["random", "standard_normal", "standard_exponential"])
def test_a_structureless_cloud_is_one_cluster(draw, columns, seed):
    points = getattr(np.random.default_rng(seed), draw)((200 * 2**seed, columns))
    assert labels_of(points).max() == 0


def test_large_clusters_do_not_shatter_under_the_approximate_search(monkeypatch):
    monkeypatch.setattr(planning, "TUNING", replace(planning.TUNING, exact_work=0))
    points, truth = blobs((6000, 2000, 60), columns=6)
    labels = labels_of(points.astype(np.float32))
    assert labels.max() == 2
    assert agreement(truth, labels) > 0.99


@pytest.mark.parametrize("jitter", [0, 0.03])
def test_a_shape_turned_into_more_columns_keeps_its_clusters(jitter):
    moons, truth = make_moons(1000, noise=0.06, random_state=0)
    rng = np.random.default_rng(0)
    turn = np.linalg.qr(rng.normal(size=(6, 6)))[0][:2]
    assert agreement(truth, labels_of(moons @ turn + jitter * rng.normal(size=(1000, 6)))) > 0.95


@pytest.mark.parametrize("metric", ["cityblock", "precomputed"])
def test_a_background_in_a_plane_is_noise(metric):
    rng = np.random.default_rng(0)
    centres = np.repeat([[8, 8], [30, 12], [18, 30]], 300, axis=0)
    points = np.vstack([centres + rng.normal(size=(900, 2)), rng.uniform(0, 40, (400, 2))])
    labels = labels_of(cdist(points, points) if metric == "precomputed" else points, metric=metric)
    assert labels.max() == 2
    assert (labels[:900] >= 0).mean() > 0.9
    assert (labels[900:] == -1).mean() > 0.85


@pytest.mark.parametrize("others", [[], [(0.2, 0.5), (-0.9, -1.5)]])
@pytest.mark.parametrize("place", [(0.3, np.pi), (np.pi / 2, 0)])
def test_a_cluster_on_the_date_line_or_at_a_pole_stays_whole(place, others):
    latitude, longitude = np.repeat([place, *others], 300, axis=0).T
    ring = np.cos(latitude)
    unit = np.array([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)])
    x, y, z = unit + 0.02 * np.random.default_rng(0).normal(size=unit.shape)
    places = np.column_stack([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)])
    fitted = FieldClustering(metric="haversine").fit(places)
    assert fitted.n_clusters_ == 1 + len(others)
    own = np.bincount(fitted.labels_[:300] + 1).argmax() - 1
    assert (fitted.labels_[:300] == own).mean() > 0.95
    if place[1]:
        assert abs(fitted.summary()["centre"][int(own)][1]) == pytest.approx(np.pi, abs=0.01)


@pytest.mark.parametrize("step", [1, 2, 3])
def test_rounding_to_a_lattice_keeps_the_clusters(step):
    points, truth = blobs((1500, 1000, 800), columns=4)
    fitted = FieldClustering().fit(np.round(points / step))
    assert fitted.n_clusters_ == 3
    assert agreement(truth, fitted.labels_) > 0.95
    assert np.isfinite(fitted.outlier_scores_).all()


def test_repeating_every_row_changes_nothing(model):
    assert (labels_of(np.tile(X, (20, 1))) == np.tile(model.labels_, 20)).all()


def test_many_copies_of_one_far_row_are_a_cluster():
    labels = labels_of(np.vstack([X, np.full((60, 8), -9.0)]))
    assert labels.tolist() == [*TRUTH, *[3] * 60]


def test_integer_weights_equal_repeated_rows():
    points, _ = blobs(gap=3.5)
    weights = np.random.default_rng(0).integers(0, 4, len(points))
    weighted = FieldClustering().fit(points, sample_weight=weights)
    repeated = FieldClustering().fit(points.repeat(weights, axis=0))
    assert (weighted.labels_ == repeated.predict(points)).all()
    assert weighted.summary()["size"].to_list() == repeated.summary()["size"].to_list()


def test_one_cluster_and_a_few_outliers():
    points, _ = blobs((400,))
    points[:4] *= 40
    assert labels_of(points).tolist() == [-1] * 4 + [0] * 396


@pytest.mark.parametrize("stray", [1e12, -9999, 1e300])
def test_a_stray_value_is_noise_and_changes_nothing_else(model, stray):
    points = np.vstack([X, [stray, *X[0, 1:]]])
    assert labels_of(points).tolist() == [*model.labels_, -1]
    assert labels_of(points, n_clusters=3).tolist() == [*model.labels_, -1]


def test_constant_columns_equal_rows_and_a_line(model):
    assert (labels_of(np.column_stack([X, np.full(len(X), 1e9)])) == model.labels_).all()
    assert (labels_of(np.ones((50, 6))) == 0).all()
    assert (labels_of(np.ones((50, 6)), metric="cityblock") == 0).all()
    assert labels_of(np.linspace(0, 1, 300)[:, None] * np.arange(6), metric="cityblock").max() == 0


@pytest.mark.parametrize("data", [X + 1e9, X * 1e-30, X * 1e100, X.astype(np.float32)])
def test_offsets_units_and_precision_do_not_matter(model, data):
    assert (labels_of(data) == model.labels_).all()


def test_tight_groups_far_apart_are_each_resolved():
    labels = labels_of(np.vstack([X, X + 1e7, X * 1e-3 - 1e5]))
    assert agreement(np.r_[TRUTH, TRUTH + 3, TRUTH + 6], labels) > 0.99


def test_rows_that_are_not_finite_are_noise_with_one_warning():
    points = X.copy()
    points[0, 1], points[1, 2] = np.nan, np.inf
    with pytest.warns(UserWarning, match="2 rows") as caught:
        fitted = FieldClustering().fit(points)
    assert len(caught) == 1
    assert fitted.labels_.tolist() == [-1, -1, *TRUTH[2:]]
    assert fitted.predict(points[:3]).tolist() == [-1, -1, 0]
    assert fitted.predict_proba(points[:2]).sum() == 0


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "precomputed"])
@pytest.mark.parametrize("rows", [1, 2, 3, 6])
def test_very_few_rows(rows, metric):
    data = cdist(X[:rows], X[:rows]) if metric == "precomputed" else X[:rows]
    assert labels_of(data, metric=metric).tolist() == [0] * rows


def test_row_order_and_threads_do_not_matter():
    digits = load_digits().data[:900]
    expected = labels_of(digits, n_jobs=1)
    assert (np.diff(np.bincount(expected[expected >= 0])) <= 0).all()
    order = np.random.default_rng(0).permutation(len(digits))
    assert (labels_of(digits[order], n_jobs=2) == expected[order]).all()


def test_any_container_is_accepted_and_left_alone(model):
    frozen = X.copy()
    frozen.flags.writeable = False
    strided = X.repeat(2, axis=1)[:, ::2]
    forms = frozen, np.asfortranarray(X), strided, pd.DataFrame(X), pl.DataFrame(X)
    for form in (*forms, sparse.csr_array(X), (X * 1e6).astype(np.int64)):
        before = pickle.dumps(form.toarray() if sparse.issparse(form) else np.array(form))
        assert (labels_of(form) == model.labels_).all()
        assert pickle.dumps(form.toarray() if sparse.issparse(form) else np.array(form)) == before


def test_predictions_and_memberships():
    points, _ = blobs(gap=4.5)
    fitted = FieldClustering().fit(points)
    assert (fitted.predict(points) == fitted.labels_).all()
    new, truth = blobs(gap=4.5, seed=1)
    new[0] = 500
    labels, shares = fitted.predict(new), fitted.predict_proba(new)
    assert labels[0] == -1
    assert (labels == truth).mean() > 0.95
    assert shares.min() >= 0
    assert shares.sum(axis=1).max() <= 1
    assert (shares[1:].argmax(axis=1) == labels[1:]).all()
    assert (pickle.loads(pickle.dumps(fitted)).predict(new) == labels).all()


def test_scores_fall_away_from_the_centre(model):
    radius = np.linalg.norm(X - 7 * np.eye(8)[TRUTH], axis=1)
    assert np.corrcoef(radius, model.outlier_scores_)[0, 1] > 0.8
    assert 0 < model.probabilities_.min() < model.probabilities_.max() == 1


def test_the_summary_describes_each_cluster(model):
    table = model.summary()
    assert table["size"].to_list() == [200, 150, 100]
    own = X[TRUTH == 1]
    np.testing.assert_allclose(table["centre"][1], own.mean(axis=0))
    assert table["spread"][1] == pytest.approx(np.sqrt(own.var(axis=0).sum()))
    assert table["lifetime"].min() > 0
    assert table["significance"].min() > 3


def test_cuts_are_exact_nested_and_those_of_a_new_fit(model):
    tree, coarser = model.hierarchy_, np.zeros(len(X), dtype=int)
    for count in (1, 2, 3, 4, 7, 20, tree.max_clusters):
        labels = tree.cut(n_clusters=count)
        assert labels.max() + 1 == count == len(set(zip(labels, coarser, strict=True)))
        coarser = labels
    assert (labels_of(X, n_clusters=7) == tree.cut(n_clusters=7)).all()
    assert (tree.cut(time=tree.join_times[-2] - 0.5) == model.labels_).all()
    assert is_valid_linkage(tree.to_linkage())
    assert is_monotonic(tree.to_linkage())


def test_as_many_clusters_as_rows_and_no_more():
    assert sorted(labels_of(X[:9], n_clusters=9)) == list(range(9))
    with pytest.raises(ValueError, match="at most 9"):
        labels_of(X[:9], n_clusters=10)


def test_noise_off_labels_every_row():
    points = np.vstack([X, 200 * np.eye(8)[:3]])
    fitted = FieldClustering(noise=False).fit(points)
    assert fitted.labels_.tolist() == [*TRUTH, 0, 1, 2]
    assert fitted.predict(1000 * np.eye(8)[:3]).tolist() == [0, 1, 2]


@pytest.mark.parametrize("noise", [True, False])
@pytest.mark.parametrize(("least", "count"), [(100, 3), (101, 2), (200, 1)])
def test_no_cluster_is_below_the_least_size(least, count, noise):
    labels = labels_of(X, min_cluster_size=least, noise=noise)
    sizes = np.bincount(labels[labels >= 0])
    assert len(sizes) == count
    assert sizes.min() >= least
    assert noise or labels.min() == 0


def test_a_least_size_above_every_row_leaves_only_noise():
    fitted = FieldClustering(min_cluster_size=1000).fit(X)
    assert (fitted.labels_ == -1).all()
    assert fitted.summary().height == 0


def test_the_bandwidth_sets_the_scale():
    points = np.vstack([X, X + 30])
    counts = [FieldClustering(bandwidth=width).fit(points).n_clusters_ for width in (1, 10, 100)]
    assert counts == [6, 2, 1]


def test_a_small_bandwidth_leaves_hotspots_and_noise():
    rng = np.random.default_rng(0)
    spots = np.repeat(rng.normal(0, 5, (4, 5)), 60, axis=0) + rng.normal(0, 0.05, (240, 5))
    labels = labels_of(np.vstack([spots, rng.normal(0, 5, (1500, 5))]), bandwidth=0.1)
    assert agreement(labels[:240], np.arange(240) // 60) == 1
    assert (labels[240:] == -1).all()


def test_lifetimes_grow_with_the_gap():
    lifetimes = [
        FieldClustering().fit(blobs(gap=gap)[0]).cluster_lifetimes_ for gap in (4.5, 10, 1000)
    ]
    assert (np.diff(lifetimes, axis=0) > 0.5).all()


def test_fewer_clusters_undo_the_weakest_boundary_and_then_the_shortest_gap():
    points, truth = blobs((900, 900, 40, 40, 40), gap=5.5)
    points[truth >= 2, 7] += np.array([0, 0, 100, 140, 1000])[truth[truth >= 2]]
    tree = FieldClustering().fit(points).hierarchy_
    for groups in ([0, 1, 2, 3, 4], [0, 0, 1, 2, 3], [0, 0, 1, 1, 2], [0, 0, 0, 0, 1]):
        assert agreement(tree.cut(n_clusters=max(groups) + 1), np.take(groups, truth)) > 0.98


def test_more_clusters_make_the_best_supported_split_and_no_crumbs():
    pair, truth = blobs((400, 400), gap=2.4)
    tree = FieldClustering().fit(np.vstack([pair, blobs((1200,), seed=1)[0] + 50])).hierarchy_
    assert agreement(tree.cut(n_clusters=3), np.r_[truth, [2] * 1200]) > 0.9
    assert np.bincount(tree.cut(n_clusters=12) + 1)[1:].min() >= 10


def test_resolutions_are_nested_and_one_is_the_default():
    fitted = FieldClustering().fit(load_digits().data[:900])
    cuts = [fitted.hierarchy_.cut(resolution=2.0**power) for power in range(-2, 3)]
    assert (cuts[2] == fitted.labels_).all()
    assert cuts[0].max() < cuts[2].max() < cuts[4].max()
    for coarse, fine in pairwise(cuts):
        assert len(set(zip(coarse, fine, strict=True))) == len(set(fine))


@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "cosine", "precomputed"])
@pytest.mark.parametrize(("count", "size", "columns"), [(3, 4, 384), (50, 10, 4), (200, 5, 20)])
def test_small_groups_that_lie_plainly_apart(count, size, columns, metric):
    rng, truth = np.random.default_rng(0), np.arange(count * size) // size
    points = rng.normal(0, 300, (count, columns))[truth] + rng.normal(size=(len(truth), columns))
    data = cdist(points, points) if metric == "precomputed" else points
    assert agreement(truth, labels_of(data, metric=metric)) == 1


def test_hundreds_of_groups_a_few_widths_apart():
    rng, truth = np.random.default_rng(0), np.arange(6000) // 15
    points = rng.normal(0, 30, (400, 6))[truth] + rng.normal(size=(6000, 6))
    assert agreement(truth, labels_of(points)) > 0.99


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "chebyshev"])
def test_a_few_rows_many_times_over_are_clusters_unless_on_a_lattice(metric):
    rng = np.random.default_rng(0)
    for kinds in (np.eye(6), rng.normal(size=(2, 8)), rng.normal(size=(40, 8))):
        assert labels_of(kinds.repeat(30, axis=0), metric=metric).max() == len(kinds) - 1
    assert labels_of(rng.integers(3, size=(9000, 4))).max() == 0


def topics(rng, count=10, size=35):
    return rng.normal(size=(count, 384)).repeat(size, axis=0) + rng.normal(size=(count * size, 384))


@pytest.mark.parametrize("copies", [6, 150])
def test_copies_of_a_stock_answer_join_no_topic(copies):
    rng = np.random.default_rng(0)
    texts = np.vstack([topics(rng), rng.normal(size=(3, 384)).repeat(copies, axis=0)])
    truth = np.repeat(np.arange(13), [35] * 10 + [copies] * 3)
    assert agreement(truth, labels_of(texts, metric="cosine")) == 1


def test_texts_on_no_topic_are_noise():
    rng = np.random.default_rng(0)
    fitted = FieldClustering(metric="cosine").fit(
        np.vstack([topics(rng), rng.normal(size=(20, 384))])
    )
    assert (fitted.labels_[:350] >= 0).all()
    assert (fitted.labels_[350:] == -1).mean() > 0.8
    assert fitted.outlier_scores_[350:].min() > fitted.outlier_scores_[:350].max()
    assert (fitted.predict(rng.normal(size=(20, 384))) == -1).all()


def test_a_broad_cluster_beside_tight_ones_is_not_noise():
    points, truth = make_blobs(500, cluster_std=[1, 2.5, 0.5], random_state=170)
    labels = labels_of(cdist(points, points), metric="precomputed")
    assert labels.max() == 2
    assert agreement(truth, labels) > 0.85


def test_confidence_is_high_for_plain_clusters_and_low_for_forced_ones(model):
    assert model.summary()["confidence"].min() > 0.8
    assert FieldClustering(6).fit(X).summary()["confidence"].sort()[2] < 0.3


@pytest.mark.parametrize("draw", ["standard_normal", "standard_exponential"])
def test_a_large_cloud_is_not_taken_for_a_core_in_noise(draw):
    labels = labels_of(getattr(np.random.default_rng(0), draw)((12_000, 4)))
    assert labels.max() == 0
    assert (labels == 0).mean() > 0.95


def test_the_microbiome_separates_by_body_site(shared_data):
    distances = pd.read_csv(shared_data / "real/microbiome_distances.tsv", sep="\t", index_col=0)
    samples = pd.read_csv(shared_data / "real/microbiome_samples.tsv", sep="\t", index_col=0)
    sites = samples["BodySite"][distances.index].to_numpy()
    labels = labels_of(distances, metric="precomputed")
    # The two palms are alike, and a few palm samples are nearer to the gut or the tongue.
    table = pd.crosstab(sites, labels)
    assert table.shape[1] == 3
    assert table.loc[["gut", "tongue", "left palm"]].idxmax(axis=1).nunique() == 3
    assert table.max(axis=1)[["gut", "tongue"]].tolist() == [8, 9]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.posix
def test_a_forked_child_can_fit_again():
    points, truth = blobs((900, 800), columns=40)
    assert (labels_of(points) == truth).all()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert (pool.apply_async(labels_of, (points,)).get(60) == truth).all()


def test_the_core_refuses_lists_that_do_not_fit():
    lists, distances = np.array([[1], [7]]), np.ones((2, 1))
    with pytest.raises(ValueError, match="cannot have the neighbour 7"):
        _core.graph.evolve(lists, distances, np.ones(2), np.ones((2, 1)), Job().runner)
    with pytest.raises(ValueError, match="needs a mass"):
        _core.graph.evolve(lists, distances, np.ones(3), np.ones((2, 1)), Job().runner)


@pytest.mark.parametrize("step", [1, 2])
def test_a_star_cluster_in_five_columns_stands_out_from_its_field(shared_data, step):
    stars = np.loadtxt(shared_data / "native/gaia_ngc7789.csv", delimiter=",", skiprows=1)[::step]
    motion = np.hypot(stars[:, 2] + 0.922, stars[:, 3] + 1.933)
    core = (motion < 0.35) & (abs(stars[:, 4] - 0.453) < 0.15)
    found = labels_of((stars - stars.mean(axis=0)) / stars.std(axis=0)) == 0
    assert (found & core).sum() / (found | core).sum() > 0.55

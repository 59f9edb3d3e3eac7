"""Awkward input and use, for both estimators that give each row a neuron."""

import multiprocessing
import pickle
import signal
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist, pdist
from sklearn.cluster import DBSCAN
from sklearn.datasets import make_blobs, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import kneighbors_graph
from sklearn.utils.estimator_checks import check_estimator

from dynaclust import SecondOrderClustering, SpikingClustering

X, TRUTH = make_blobs([300, 200, 100], centers=[[0, 0], [8, 0], [3, 8]], random_state=0)
BLURRED = make_blobs([300, 200, 100], centers=[[0, 0], [5, 0], [2, 5]], random_state=1)[0]
ESTIMATORS = {
    "spiking": SpikingClustering,
    "second order": SecondOrderClustering,
    "dense": partial(SpikingClustering, network="dense"),
    "sampled": partial(SecondOrderClustering, max_neurons=400),
}
DEFAULTS = [SpikingClustering, SecondOrderClustering]


@pytest.fixture(params=ESTIMATORS)
def make(request):
    return ESTIMATORS[request.param]


def agreement(labels, truth=TRUTH):
    return adjusted_rand_score(truth, labels)


@pytest.mark.parametrize("variant", ["dense", "sampled"])
def test_scikit_learns_checks_beyond_the_defaults(variant):
    check_estimator(ESTIMATORS[variant](), on_skip=None)


def test_rows_in_any_order_and_any_threads_give_the_same_labels(make):
    order = np.random.default_rng(0).permutation(len(BLURRED))
    for count in (None, 4):
        labels = make(count, n_jobs=1).fit_predict(BLURRED)
        np.testing.assert_array_equal(
            make(count, n_jobs=2).fit_predict(BLURRED[order]), labels[order]
        )
        assert (np.diff(np.bincount(labels[labels >= 0])) <= 0).all()


def test_predict_equals_labels_and_survives_pickle(make):
    data = np.vstack([BLURRED, [[1e6, 0]]])
    model = pickle.loads(pickle.dumps(make().fit(data)))
    np.testing.assert_array_equal(model.predict(data), model.labels_)
    assert make().fit(X).predict([[0, 0], [8, 0], [3, 8], [1e3, 0], [np.nan, 0]]).tolist() == [
        0,
        1,
        2,
        -1,
        -1,
    ]


def test_integer_weights_equal_repeated_rows(make):
    weights = np.random.default_rng(0).integers(0, 4, len(X))
    weighted = make().fit_predict(BLURRED, sample_weight=weights)
    repeated = make().fit_predict(np.repeat(BLURRED, weights, axis=0))
    np.testing.assert_array_equal(np.repeat(weighted, weights), repeated)


@pytest.mark.parametrize("spread", [0.3, 1.0])
def test_uneven_weights_make_no_clusters_of_their_own(make, spread):
    weights = np.random.default_rng(0).lognormal(0, spread, len(X)) / 1000
    assert agreement(make().fit_predict(X, sample_weight=weights)) > 0.95


@pytest.mark.parametrize("step", [0.25, 0.5, 1.0])
@pytest.mark.parametrize("size", [600, 30_000])
def test_rounded_values_give_the_same_clusters(request, make, step, size):
    if (step, size) == (0.25, 30_000) and make in DEFAULTS:
        reason = "the noise network takes the outskirts of one cluster for a background"
        request.applymarker(pytest.mark.xfail(reason=reason, strict=True))
    points, truth = make_blobs(size, centers=[[0, 0], [7, 0], [3, 7]], random_state=0)
    assert agreement(make().fit_predict(np.round(points / step) * step), truth) > 0.95


def test_heaps_of_duplicates_far_apart_are_clusters(make):
    points = np.repeat([[0, 0], [0, 1], [50, 0], [50, 1], [20, 70]], 100, axis=0)
    assert agreement(make().fit_predict(points), np.repeat([0, 0, 1, 1, 2], 100)) == 1


@pytest.mark.parametrize("make", DEFAULTS)
def test_a_few_repeated_rows_are_clusters_unless_on_a_lattice(make):
    assert make().fit(np.repeat([[0, 0], [3, 1], [1, 7]], 50, axis=0)).n_clusters_ == 3
    assert make().fit(np.random.default_rng(0).integers(0, 3, (900, 2))).n_clusters_ == 1


@pytest.mark.parametrize("strays", [[[1e12, 0]], [[-9999, 1], [-9999, 2], [1, 1e30]]])
def test_stray_rows_are_noise_and_change_nothing_else(make, strays):
    labels = make().fit_predict(np.vstack([X, strays]))
    assert (labels[len(X) :] == -1).all()
    assert agreement(labels[: len(X)], make().fit_predict(X)) > (
        0.98 if "max_neurons" in str(make) else 0.9999
    )


def test_rows_that_are_not_finite_are_noise_with_one_warning(make):
    with pytest.warns(UserWarning, match="2 rows hold NaN") as caught:
        labels = make().fit_predict(np.vstack([X, [[np.nan, 0], [0, np.inf]]]))
    assert len(caught) == 1
    np.testing.assert_array_equal(labels, np.r_[make().fit_predict(X), -1, -1])


@pytest.mark.parametrize(
    "change",
    [
        lambda x: x + 1.7e9,
        lambda x: x * 1e-60,
        lambda x: x * 1e60,
        lambda x: x.astype(np.float32),
        lambda x: np.c_[x, np.full(len(x), 7.0)],
        lambda x: np.repeat(x, 2, axis=1)[:, ::2],
        lambda x: np.broadcast_to(x, x.shape),
        lambda x: np.rint(x * 1e6).astype(int),
        np.asfortranarray,
        csr_array,
        pd.DataFrame,
        pl.DataFrame,
    ],
)
def test_units_and_containers_do_not_matter(make, change):
    np.testing.assert_array_equal(make().fit_predict(change(X)), make().fit_predict(X))


def test_very_few_rows(make):
    with pytest.raises(ValueError, match="0 sample"):
        make().fit(np.empty((0, 2)))
    assert make().fit_predict(np.ones((50, 3))).tolist() == [0] * 50
    for size in (1, 2, 3):
        assert (make().fit_predict(X[:size]) >= 0).all()
        assert sorted(make(size).fit_predict(X[:size])) == list(range(size))


@pytest.mark.parametrize("count", [1, 2, 3, 7, 30, 64])
def test_exactly_k_clusters_even_on_a_lattice(make, count):
    lattice = np.indices((8, 8)).reshape(2, -1).T
    for data in (lattice, X):
        assert np.unique(make(count).fit_predict(data)).tolist() == list(range(count))
    with pytest.raises(ValueError, match="at most 64"):
        make(65).fit(np.vstack([lattice, lattice]))


@pytest.mark.parametrize("columns", [1, 5, 50, 768])
def test_any_number_of_columns(make, columns):
    truth = np.arange(240) % 3
    points = np.random.default_rng(0).normal(size=(240, columns)) + 12 * truth[:, None]
    assert agreement(make().fit_predict(points), truth) > 0.95


@pytest.mark.parametrize("count", [None, 3])
def test_distances_in_any_form(make, count):
    square = cdist(X, X)
    rounded = square * np.random.default_rng(0).uniform(1, 1 + 1e-6, square.shape)
    disconnected = np.where(TRUTH[:, None] == TRUTH, square, np.inf)
    for distances in (square.astype(np.float32), pdist(X), rounded, disconnected):
        assert agreement(make(count, metric="precomputed").fit_predict(distances)) > 0.98
    model = make(count, metric="precomputed").fit(square)
    np.testing.assert_array_equal(model.predict(square), model.labels_)


@pytest.mark.parametrize("make", DEFAULTS)
class TestDefaults:
    def test_a_sparse_graph_of_distances(self, make):
        graph = kneighbors_graph(X, 20, mode="distance")
        for count in (None, 3):
            assert agreement(make(count, metric="precomputed").fit_predict(graph)) > 0.98

    def test_one_cluster_and_a_few_outliers(self, make):
        points = np.vstack([X[TRUTH == 0], [[6, 6], [-7, 2], [30, 0]]])
        labels = make().fit_predict(points)
        assert (labels[:300] == 0).all()
        assert labels.max() == 0

    def test_points_on_a_line_and_across_the_date_line(self, make):
        assert make().fit(np.linspace([0, 0], [1, 2], 500)).n_clusters_ == 1
        places = np.random.default_rng(0).normal([0.3, np.pi], 0.01, (400, 2))
        places[:, 1] = (places[:, 1] + np.pi) % (2 * np.pi) - np.pi
        assert make(metric="haversine").fit(places).n_clusters_ == 1

    def test_structureless_clouds_stay_whole(self, make):
        random = np.random.default_rng(1)
        clouds = [
            draw(size=(size, columns))
            for draw in (random.normal, random.uniform, random.exponential)
            for size in (200, 2000)
            for columns in (2, 3, 10)
        ]
        assert sum(make().fit(cloud).n_clusters_ == 1 for cloud in clouds) >= 17

    def test_curved_clusters(self, make):
        for points, truth in (
            make_moons(1000, noise=0.05, random_state=0),
            make_circles(1000, noise=0.04, factor=0.5, random_state=0),
        ):
            for count in (None, 2):
                assert agreement(make(count).fit_predict(points), truth) > 0.99

    def test_nine_gaussians_stay_whole_in_many_rows(self, make):
        centres = 10 * np.indices((3, 3)).reshape(2, -1).T
        points, truth = make_blobs(30_000, centers=centres, random_state=0)
        model = make().fit(points)
        assert model.n_clusters_ == 9
        assert agreement(model.labels_, truth) > 0.98  # The farthest tails are noise.

    @pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
    @pytest.mark.posix
    def test_fits_in_threads_and_after_fork(self, make):
        labels = make().fit_predict(X)
        with ThreadPoolExecutor(3) as threads:
            results = list(threads.map(lambda _: make().fit_predict(X), range(3)))
        with multiprocessing.get_context("fork").Pool(1) as child:
            results.append(child.apply_async(make().fit_predict, (X,)).get(60))
        np.testing.assert_array_equal(results, [labels] * 4)


@pytest.mark.posix
def test_an_interruption_stops_a_run_that_would_take_hours():
    model = SpikingClustering(neuron="continuous", time_step=1e-5, max_cycles=10**6)
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.3)
    try:
        with pytest.raises(KeyboardInterrupt):
            model.fit(X)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


@pytest.mark.parametrize(
    "model",
    [
        SpikingClustering(),
        SecondOrderClustering(),
        SecondOrderClustering(estimator=DBSCAN(eps=0.5), n_solutions=4),
    ],
)
def test_one_option_labels_every_row(model):
    truth = np.repeat([0, 1, 1], [300, 200, 1])
    X = np.random.default_rng(0).normal(size=(501, 2)) + 12 * truth[:, None]
    X[-1] = 1e4
    assert model.set_params(noise=True).fit(X).labels_[-1] == -1
    assert (model.set_params(noise=False).fit(X).labels_ == truth).all()
    assert model.predict([[-1e3, -1e3], [np.nan, 0]]).tolist() == [0, -1]


@pytest.mark.parametrize("seed", [0, 1])
def test_large_moons_are_not_cut_at_chance_valleys(seed):
    X, truth = make_moons(20_000, noise=0.08, random_state=seed)
    labels = SpikingClustering().fit_predict(X)
    assert max(np.mean(labels == truth), np.mean(labels == 1 - truth)) > 0.99


@pytest.mark.parametrize("kind", [SpikingClustering, SecondOrderClustering])
def test_whole_numbers_part_at_the_valleys_of_their_histogram(kind):
    truth = np.arange(21_000) % 3
    X = np.random.default_rng(0).normal(9 * truth, 1.1).round()[:, None]
    assert adjusted_rand_score(truth, kind().fit_predict(X)) > 0.99
    assert kind().fit(X[truth == 0]).n_clusters_ == 1


def test_thousands_of_small_groups_are_not_merged_by_a_sample():
    rng, truth = np.random.default_rng(0), np.arange(45_000) // 30
    points = rng.uniform(0, 3000, (1500, 2))[truth] + rng.normal(size=(len(truth), 2))
    assert agreement(SpikingClustering().fit_predict(points), truth) > 0.95

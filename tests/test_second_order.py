import tracemalloc

import numpy as np
import pytest
from scipy.cluster.hierarchy import cut_tree, ward
from scipy.spatial.distance import cdist, pdist
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import dynaclust as dc
import spiking_oracles as oracles
from dynaclust.base.runtime import Job
from dynaclust.methods.spiking.ward import join_to_count

X, TRUTH = make_blobs([120, 90, 60], centers=[[0, 0], [9, 0], [3, 9]], random_state=0)


def scrambled(truth, count, share, seed=0):
    """Solutions that each rename the clusters and put a share of the items in a random one."""
    random, clusters = np.random.default_rng(seed), truth.max() + 1
    wrong = random.random((count, len(truth))) < share
    labels = np.where(wrong, random.integers(0, clusters, wrong.shape), truth)
    return np.array([random.permutation(clusters)[row] for row in labels])


@pytest.mark.parametrize("seed", range(20))
def test_c_is_equation_4_and_d_obeys_the_triangle_inequality(seed):
    random = np.random.default_rng(seed)
    solutions = random.integers(-1, random.integers(1, 6), random.integers(1, 14, 2))
    c = dc.correlation_matrix(solutions)
    np.testing.assert_allclose(c, oracles.correlation(solutions))
    d = 1 - c
    assert (d[:, :, None] <= d[:, None, :] + d[None, :, :] + 1e-12).all()


@pytest.mark.parametrize(("size", "clusters"), [(60, 3), (5000, 12), (30_000, 3000)])
def test_the_consensus_undoes_independent_mistakes(size, clusters):
    truth = np.arange(size) % clusters
    assert adjusted_rand_score(truth, dc.second_order(scrambled(truth, 20, 0.1))) > 0.999


def test_the_consensus_needs_no_square_matrix():
    solutions = scrambled(np.arange(100_000) % 5, 12, 0.2)
    tracemalloc.start()
    labels = dc.second_order(solutions)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 150e6
    assert adjusted_rand_score(np.arange(100_000) % 5, labels) > 0.995


def test_labels_of_any_kind_and_noise():
    solutions = [list("aabbbc"), [7.5, 7.5, 1, 1, 1, np.nan], [10**12, 10**12, 0, 0, 0, -1]]
    assert dc.second_order(solutions).tolist() == [1, 1, 0, 0, 0, -1]
    assert dc.second_order([[-1, -1]]).tolist() == [-1, -1]
    assert len(np.unique(dc.second_order([np.arange(5000)]))) == 5000
    for bad in ([], [[]], [[0, 1], [0]], [0, 1]):
        with pytest.raises(ValueError, match="labellings of the same rows"):
            dc.second_order(bad)


def test_exactly_k_or_an_error_that_says_how_many():
    solutions = [[0, 0, 1, 1, 2, 2], [0, 0, 0, 0, 1, 2]]
    assert [dc.second_order(solutions, k).max() + 1 for k in (1, 2, 3, 4)] == [1, 2, 3, 4]
    with pytest.raises(ValueError, match="at most 4"):
        dc.second_order(solutions, 5)


def test_solutions_that_contradict_each_other_still_give_clusters():
    truth = np.arange(90) % 3
    solutions = scrambled(truth, 200, 0.6)
    assert dc.correlation_matrix(solutions)[0, 3::3].mean() < 0.5
    assert adjusted_rand_score(truth, dc.second_order(solutions)) == 1


def test_joining_to_a_count_is_wards_rule():
    points = X[:40]
    for count in (2, 5, 17):
        joined = join_to_count(cdist(points, points, "sqeuclidean"), np.ones(40), count, Job())
        assert adjusted_rand_score(joined, cut_tree(ward(points), count).ravel()) == 1


def test_distinct_solutions_ignore_the_names_of_clusters():
    partitions, counts = dc.distinct_solutions([[5, 1, 1], [2, 2, 0], [0, 0, 9], [3, -1, 3]])
    assert partitions.tolist() == [[0, 0, 1], [0, 1, 1], [0, -1, 0]]
    assert counts.tolist() == [2, 1, 1]


def test_stability_and_projection_are_those_of_c():
    data = np.vstack([X, X[:7]])
    model = dc.SecondOrderClustering(estimator=KMeans(5, n_init=1)).fit(data)
    c = oracles.correlation(model.solutions_[:, :60])
    np.testing.assert_allclose(model.correlation_[:60, :60], c)
    c, labels = model.correlation_, model.labels_
    others = (labels[:, None] == labels) & ~np.eye(len(c), dtype=bool)
    np.testing.assert_allclose(model.stability_, c.mean(axis=1, where=others))
    means = [model.stability_[labels == label].mean() for label in range(model.n_clusters_)]
    np.testing.assert_allclose(model.cluster_stability_, means)
    values, vectors = np.linalg.eigh(c)
    np.testing.assert_allclose(model.eigenvalues_, values[:-4:-1])
    expected = (vectors * np.sqrt(np.abs(values)))[:, [-2, -3]]
    np.testing.assert_allclose(np.abs(model.projection_), np.abs(expected), atol=1e-9)
    assert model.solution_counts_.sum() == 16
    assert model.distinct_solutions_.shape == (len(model.solution_counts_), len(data))


@pytest.mark.parametrize(
    ("estimator", "options"),
    [
        (None, {"network": "dense"}),
        (KMeans(n_init=1), {"param_distributions": {"n_clusters": [2, 3, 3, 4]}}),
        (AgglomerativeClustering(3), {}),
        (DBSCAN(1.5), {}),
        (make_pipeline(StandardScaler(), GaussianMixture(3)), {}),
        (DBSCAN(1.5, metric="precomputed"), {"metric": "precomputed"}),
    ],
)
def test_any_clusterer_can_make_the_solutions(estimator, options):
    data, truth = np.vstack([X, X[:9]]), np.r_[TRUTH, TRUTH[:9]]
    given = cdist(data, data) if "metric" in options else data
    model = dc.SecondOrderClustering(estimator=estimator, **options).fit(given)
    assert adjusted_rand_score(truth, model.labels_) > 0.97
    np.testing.assert_array_equal(model.predict(given), model.labels_)


def test_clusters_forced_on_a_structureless_cloud_are_unstable():
    model = dc.SecondOrderClustering(estimator=KMeans(3, n_init=1))
    assert model.fit(X).cluster_stability_.min() > 0.95
    assert model.fit(np.random.default_rng(0).normal(size=(300, 8))).stability_.mean() < 0.75


@pytest.mark.parametrize("size", [12, 300])
def test_classical_scaling_is_equations_7_and_8(size):
    points = np.random.default_rng(0).normal(size=(size, 3)) * [3, 2, 1]
    coordinates = dc.classical_scaling(pdist(points), 4)
    np.testing.assert_allclose(pdist(coordinates), pdist(points), atol=1e-6)
    distances = cdist(points, points, "cityblock")
    values, vectors = np.linalg.eigh(oracles.inner_products(distances))
    expected = vectors[:, :-3:-1] * np.sqrt(values[:-3:-1])
    np.testing.assert_allclose(np.abs(dc.classical_scaling(distances)), np.abs(expected), atol=1e-6)


def test_separation_compares_mean_distances():
    distances = pdist([[0], [2], [10], [14], [99]])
    result = dc.separation(distances, [0, 0, 1, 1, -1])
    np.testing.assert_allclose(result.between, [[2, 11], [11, 4]])
    assert result.holds
    assert not dc.separation(distances, [0, 1, 0, 1, -1])
    with pytest.raises(ValueError, match="2 labels for 5 rows"):
        dc.separation(distances, [0, 1])

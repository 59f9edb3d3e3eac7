from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist, pdist
from sklearn.metrics.pairwise import haversine_distances
from sklearn.neighbors import kneighbors_graph

from dynaclust import _core
from dynaclust.base.runtime import Job
from dynaclust.data.neighbours import find_neighbours, planning

METRICS = [
    ("euclidean", {}),
    ("cityblock", {}),
    ("chebyshev", {}),
    ("minkowski", {"p": 3}),
    ("cosine", {}),
    ("mahalanobis", {}),
]


def cloud(rows, columns, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, columns))


def listed(found):
    """Each row's distances to its neighbours, in the metric's terms."""
    return found.index.metric.from_mapped(found.neighbours.distances)[found.sites.of_row]


def smallest(distances, count):
    return np.sort(distances, axis=1)[:, 1 : count + 1]


@pytest.fixture
def approximate(monkeypatch):
    monkeypatch.setattr(planning, "TUNING", replace(planning.TUNING, exact_work=0))


@pytest.mark.parametrize("shape", [(200, 3), (700, 70)])
@pytest.mark.parametrize(("metric", "parameters"), METRICS)
def test_neighbours_match_scipy(shape, metric, parameters):
    X, new = cloud(*shape), cloud(5, shape[1], seed=1)
    extra = {"VI": np.linalg.inv(np.cov(X.T))} if metric == "mahalanobis" else parameters
    found = find_neighbours(X, 6, Job(), metric=metric, metric_params=parameters)
    expected = cdist(X[:20], X, metric, **extra)
    np.testing.assert_allclose(listed(found)[:20], smallest(expected, 6))
    nearest = found.index.query(new, 2, Job()).indices[:, 0]
    assert (nearest == found.sites.of_row[cdist(new, X, metric, **extra).argmin(axis=1)]).all()


def test_a_given_covariance_or_its_inverse_is_used():
    X, V = cloud(30, 3), np.cov(cloud(9, 3, seed=2).T)
    expected = cdist(X, X, "mahalanobis", VI=np.linalg.inv(V))
    for parameters in ({"V": V}, {"VI": np.linalg.inv(V)}):
        found = find_neighbours(X, 29, Job(), metric="mahalanobis", metric_params=parameters)
        np.testing.assert_allclose(listed(found), smallest(expected, 29))


def test_haversine_matches_scikit_learn_and_has_one_pole():
    X = np.random.default_rng(0).uniform(-1, 1, (100, 2)) * [np.pi / 2, np.pi]
    found = find_neighbours(X, 4, Job(), metric="haversine")
    np.testing.assert_allclose(listed(found), smallest(haversine_distances(X), 4))
    same = [[np.pi / 2, 0], [np.pi / 2, 2], [0.3, np.pi], [0.3, -np.pi]]
    assert find_neighbours(same, 4, Job(), metric="haversine").sites.weights.tolist() == [2, 2]


@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "cosine"])
def test_sparse_rows_give_what_dense_rows_give(metric):
    X = sparse.random_array((300, 4000), density=0.02, rng=0, format="csr")
    X.data -= 0.3
    X = sparse.vstack([X, X[:7]])
    found, dense = (find_neighbours(rows, 5, Job(), metric=metric) for rows in (X, X.toarray()))
    assert sparse.issparse(found.index.points)
    assert (found.sites.of_row == dense.sites.of_row).all()
    np.testing.assert_allclose(listed(found), listed(dense))
    assert (found.sites.of_row[:9] == found.index.query(X[:9].toarray(), 1, Job()).indices.T).all()


def test_duplicates_fold_and_unusable_rows_have_no_site():
    X = np.array([[1, 2], [0, 0], [3, 6], [np.nan, 1], [1, 0], [0, 1]])
    with pytest.warns(UserWarning, match="1 rows are all zero"):
        found = find_neighbours(X, 5, Job(), metric="cosine", weights=np.array([1, 1, 2, 1, 5, 0]))
    assert found.sites.of_row.tolist() == [0, -1, 0, -1, 1, -1]
    assert found.sites.weights.tolist() == [3, 5]
    assert found.neighbours.indices.tolist() == [[1], [0]]


@pytest.mark.parametrize("metric", ["euclidean", "precomputed"])
def test_sites_do_not_depend_on_the_order_of_the_rows(metric):
    X = cloud(300, 5)[np.arange(400) % 300]
    order = np.random.default_rng(1).permutation(len(X))
    first, second = (
        find_neighbours(cdist(x, x) if metric == "precomputed" else x, 5, Job(), metric=metric)
        for x in (X, X[order])
    )
    assert len(first.sites.weights) == 300
    assert (first.sites.of_row[order] == second.sites.of_row).all()
    assert (first.neighbours.indices == second.neighbours.indices).all()


@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "chebyshev", "minkowski"])
def test_the_approximate_search_is_good_and_repeatable(approximate, metric):
    X = cloud(2500, 4) @ cloud(4, 12, seed=1)
    parameters = {"p": 3} if metric == "minkowski" else {}
    one, two = (
        find_neighbours(X, 8, Job(threads), metric=metric, metric_params=parameters)
        for threads in (1, 2)
    )
    assert type(one.index.search).__name__ == "CellSearch"
    assert (one.neighbours.indices == two.neighbours.indices).all()
    exact = smallest(cdist(X[:200], X, metric, **parameters), 8)
    assert np.isclose(listed(one)[:200], exact, rtol=1e-4).mean() > 0.9


def test_the_approximate_search_of_sparse_rows_measures_true_distances(approximate):
    rng = np.random.default_rng(0)
    words = (rng.integers(6000, size=(1500, 1)) + rng.integers(60, size=(1500, 25))) % 6000
    X = sparse.csr_array((rng.random(words.size), (np.arange(1500).repeat(25), words.ravel())))
    found = find_neighbours(X, 8, Job(), metric="cosine")
    assert type(found.index.search).__name__ == "SketchSearch"
    exact = smallest(cdist(X[:60].toarray(), X.toarray(), "cosine"), 8)
    assert np.isclose(listed(found)[:60], exact).mean() > 0.7
    assert (found.sites.of_row[:60] == found.index.query(X[:60], 1, Job()).indices.T).all()


@pytest.mark.parametrize("unit", [1e-200, 1, 1e200])
def test_offsets_units_and_far_groups_lose_no_precision(unit):
    X = cloud(800, 60)
    X[:300] += 1e7
    X[0] = 1e12
    found = find_neighbours(X * unit, 5, Job())
    np.testing.assert_allclose(listed(found)[1:] / unit, smallest(cdist(X, X), 5)[1:], rtol=1e-6)


def test_every_form_of_distances_gives_the_same_neighbours():
    X = cloud(80, 3)
    square = cdist(X, X)
    rounded = (square * (1 + 1e-4 * cloud(80, 80))).astype(np.float32)
    graph = kneighbors_graph(X, 6, mode="distance")
    for form in (square, pdist(X), rounded, graph, sparse.triu(square)):
        found = find_neighbours(form, 6, Job(), metric="precomputed")
        np.testing.assert_allclose(listed(found), smallest(square, 6), rtol=1e-3)
        for new in (square[:9], sparse.csr_array(square[:9] + 1e-9)):
            assert (found.sites.of_row[:9] == found.index.query(new, 1, Job()).indices.T).all()


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    ("cell", "value", "message"),
    [
        ((3, 1), -2.0, "row 3, column 1 is -2"),
        ((1, 3), 50.0, "not symmetric.*row 1, column 3 is 50"),
        ((2, 2), 1.0, "row 2, column 2 is 1, not 0"),
        ((3, 1), np.nan, "row 3, column 1 is NaN"),
    ],
)
def test_a_bad_distance_is_named(form, cell, value, message):
    distances = cdist(cloud(6, 2), cloud(6, 2))
    distances[cell] = value
    with pytest.raises(ValueError, match=message):
        find_neighbours(form(distances), 3, Job(), metric="precomputed")


@pytest.mark.parametrize(
    ("data", "metric", "parameters", "message"),
    [
        (np.ones((3, 4)), "precomputed", None, "square or condensed"),
        (np.ones(4), "precomputed", None, "4 condensed distances"),
        (cloud(20, 2) @ [[1, 0, 1], [0, 1, 1]], "mahalanobis", None, "singular.*combination"),
        (cloud(3, 5), "mahalanobis", None, "too few"),
        (cloud(9, 2), "mahalanobis", {"V": np.ones((2, 2))}, "V is singular"),
        ([[48.1, 11.6]], "haversine", None, "radians"),
        (cloud(9, 3), "haversine", None, "3 columns"),
        (cloud(9, 3), "minkowski", {"p": 0.5}, "at least 1"),
        (cloud(9, 3), "cosine", {"p": 2}, "no parameter 'p'"),
        (cloud(9, 3), "cosign", None, "must be one of"),
    ],
)
def test_bad_input_is_refused(data, metric, parameters, message):
    with pytest.raises(ValueError, match=message):
        find_neighbours(data, 3, Job(), metric=metric, metric_params=parameters)


def test_the_graph_is_the_union_of_the_lists_with_jaccard_overlaps():
    indices = find_neighbours(cloud(120, 4), 9, Job()).neighbours.indices
    indices[::7, 3:] = -1
    offsets, targets, overlaps = _core.graph.link_neighbours(indices, 6, Job().runner)
    near = [{site, *row[:6]} - {-1} for site, row in enumerate(indices)]
    for i in range(len(near)):
        links = slice(offsets[i], offsets[i + 1])
        linked = [j for j in range(len(near)) if j != i and (j in near[i] or i in near[j])]
        assert sorted(targets[links]) == linked
        expected = [len(near[i] & near[j]) / len(near[i] | near[j]) for j in targets[links]]
        np.testing.assert_allclose(overlaps[links], expected, rtol=1e-6)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_exhaustive_search_finds_every_neighbour_among_ties(dtype):
    X = np.unique(np.random.default_rng(0).integers(3, size=(2500, 12)), axis=0).astype(dtype)
    found = find_neighbours(X, 20, Job())
    assert type(found.index.search).__name__ == "ExhaustiveSearch"
    np.testing.assert_allclose(listed(found)[::9], smallest(cdist(X[::9], X), 20), rtol=1e-6)

"""The passes over the rows, against literal versions and on every instruction set."""

import numpy as np
import pytest
from scipy.spatial import KDTree

import dynaclust as dc
from dynaclust import _core
from dynaclust._core import grid as core
from dynaclust.base.runtime import Job

CENSUS = np.zeros(1)
NO_CELL, MARGIN = 32767, 0.0618033988749895
each_width = pytest.mark.parametrize("columns", [1, 2, 3])
pytestmark = pytest.mark.filterwarnings("ignore:.*rows hold NaN")


@pytest.fixture(params=_core.supported_isas())
def isa(request):
    before = _core.active_isa()
    _core.use_isa(request.param)
    yield
    _core.use_isa(before)


def blobs(rows, columns, spread=1.0):
    rng = np.random.default_rng(columns)
    X = spread * rng.normal(size=(rows, columns)) + 9.0 * rng.integers(3, size=(rows, 1))
    X[::97, -1], X[5::997, 0], X[7], X[8] = np.nan, np.inf, 0.0, -0.0
    return X


def literal_sites(sites, X):
    """For finite rows with no ties: the site that each takes after, and its distance from it."""
    placed = (X - sites.frame[2 : 2 + X.shape[1]]) * sites.frame[1] + MARGIN
    distances, nearest = KDTree(sites.points).query(placed)
    for depth in set(sites.depths) - {NO_CELL}:
        own = np.flatnonzero(sites.depths == depth)
        cells = KDTree(np.floor(sites.points[own] * 2.0**depth))
        apart, cell = cells.query(np.floor(placed * 2.0**depth))
        distances[apart == 0], nearest[apart == 0] = 0, own[cell[apart == 0]]
    return nearest, distances


@each_width
@pytest.mark.parametrize("rows", [500, 150_000])
def test_a_row_takes_after_its_cell_or_else_the_nearest_site(columns, rows):
    sites = dc.FieldClustering().fit(blobs(rows, columns)).model_.medium
    assert (sites.depths != NO_CELL).any() == (rows > 500)
    X = blobs(20_003, columns, spread=2.5)
    found, finite = sites.place(X, Job()), np.isfinite(X).all(axis=1)
    site, distance = literal_sites(sites, X[finite])
    beyond = (distance / sites.reaches[site]) ** 2
    assert (found.basin[~finite] == -1).all()
    assert len(np.unique(found.basin)) > 3
    assert np.array_equal(found.basin[finite], np.where(beyond > 1, -1, sites.basins[site]))
    np.testing.assert_allclose(found.level[finite], sites.levels[site] / (1 + beyond) ** 2, 1e-4)


@each_width
def test_each_site_of_a_large_table_has_the_weight_of_its_rows(columns):
    X = blobs(150_000, columns)
    weights = np.arange(len(X)) % 4.0
    model = dc.FieldClustering(noise=False).fit(X, sample_weight=weights)
    basins, finite = model.hierarchy_.rows.basin, np.isfinite(X).all(axis=1)
    assert np.array_equal(
        model.hierarchy_.basins.mass, np.bincount(basins[finite], weights[finite])
    )


@each_width
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_census_holds_the_distinct_rows(columns, dtype, isa):
    X = np.round(blobs(40_005, columns)).astype(dtype)
    weights = np.arange(len(X)) % 4.0
    survey = core.Survey(CENSUS)
    survey.add(X, weights, Job().runner)
    finite = np.isfinite(X).all(axis=1)
    kept = finite & (weights > 0)
    distinct, which = np.unique(X[kept] + 0, axis=0, return_inverse=True)
    head, sites = np.split(survey.findings(), [10])
    sites = sites.reshape(-1, 4)[np.lexsort(sites.reshape(-1, 4).T[2::-1])]
    assert survey.rows_not_finite == np.count_nonzero(~finite)
    assert head[2] == weights[kept].sum()
    assert np.array_equal(head[4:].reshape(2, 3)[:, :columns], [distinct.min(0), distinct.max(0)])
    assert np.array_equal(sites[:, :columns], distinct)
    assert np.array_equal(sites[:, 3], np.bincount(which.ravel(), weights[kept]))

"""The passes over the rows, against literal versions and on every instruction set."""

import numpy as np
import pytest

from dynaclust import _core
from dynaclust._core import grid as core
from dynaclust.base.runtime import Job
from dynaclust.methods.grid.fit import fit_grid
from dynaclust.methods.options import FieldOptions

NO_LATTICES = np.empty((0, 3, 3))
NO_ROUTES = core.Atlas(NO_LATTICES, NO_LATTICES, [], [], [], [])
each_width = pytest.mark.parametrize("columns", [1, 2, 3])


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


def positions(lattice, X):
    origin, scale, extent = lattice[:, : X.shape[1]]
    exact = (X - origin) * scale
    return exact, np.clip(exact, 0, extent - 1)


def flat(lattice, nodes):
    return np.ravel_multi_index(nodes.astype(int).T, lattice[2, : nodes.shape[1]].astype(int))


def literal_place(medium, X):
    basins, levels = np.full(len(X), -1), np.zeros(len(X))
    patch_of = np.where(np.isfinite(X).all(axis=1), 0, -1)
    first_cells = np.append(0, np.cumsum(medium.grids[:, 2].prod(axis=1))).astype(int)
    for patch, (grid, rounding) in enumerate(zip(medium.grids, medium.roundings, strict=True)):
        rows = np.flatnonzero(patch_of == patch)
        origin, scale, extent = rounding[:, : X.shape[1]]
        node = np.floor(positions(rounding, X[rows])[1] + 0.5)
        seen = np.where(extent > 1, origin + node / np.where(scale > 0, scale, 1), X[rows])
        inside = positions(grid, seen)[1]
        targets = medium.targets[first_cells[patch] + flat(grid, inside + 0.5)]
        level = np.zeros(len(rows))
        for corner in np.ndindex((2,) * X.shape[1]):
            cell = np.minimum(np.floor(inside) + corner, grid[2, : X.shape[1]] - 1)
            share = np.where(corner, inside % 1, 1 - inside % 1).prod(axis=1)
            level += share * medium.levels[first_cells[patch] + flat(grid, cell)]
        outside = np.square(np.subtract(*positions(grid, X[rows]))).sum(axis=1)
        fade = np.exp(-outside / (2 * medium.bandwidths[patch] ** 2))
        patch_of[rows], basins[rows] = -2 - targets, targets
        levels[rows] = level * np.where(outside > X.shape[1], fade, 1)
    return np.where(levels > np.append(medium.floors, 0)[basins], basins, -1), levels


@each_width
@pytest.mark.parametrize("rows", [500, 40_000])
def test_rows_fall_where_the_literal_descent_puts_them(columns, rows):
    medium = fit_grid(blobs(rows, columns), None, FieldOptions(), Job()).medium
    X = blobs(20_003, columns, spread=2.5)
    basins, levels = literal_place(medium, X)
    found = medium.place(X, Job())
    assert len(np.unique(basins)) > 3
    assert np.array_equal(found.basin, basins)
    np.testing.assert_allclose(found.level, levels, rtol=1e-3, atol=1e-6)


@each_width
def test_remembered_places_are_those_of_a_fresh_atlas(columns, isa):
    medium = fit_grid(blobs(40_000, columns), None, FieldOptions(), Job()).medium
    X = blobs(600_000, columns, spread=2)
    medium.place(X[::-1], Job())
    remembered = medium.place(X[:4000], Job())
    fresh = core.Atlas(*medium._arrays()).place(X[:4000], Job().runner)
    assert np.array_equal(remembered.basin, fresh[0])
    assert np.array_equal(remembered.level, fresh[1])


@each_width
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_census_holds_the_distinct_rows(columns, dtype, isa):
    X = np.round(blobs(40_005, columns)).astype(dtype)
    weights = np.arange(len(X)) % 4.0
    survey = core.Survey(NO_ROUTES, NO_LATTICES)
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


@each_width
def test_counts_are_those_of_the_nearest_nodes(columns, isa):
    lattice = np.array([[-1.0, 0.3, 2], [1.7, 0.9, 1.1], [31, 17, 9]])
    lattice[1:, columns:] = [[0], [1]]
    X = blobs(100_001, columns)
    survey = core.Survey(NO_ROUTES, lattice[None])
    survey.add(X, None, Job().runner)
    nodes = flat(lattice, positions(lattice, X[np.isfinite(X).all(axis=1)])[1] + 0.5)
    on_the_lattice = survey.findings().reshape(-1, 2)[:-1]
    assert np.array_equal(on_the_lattice.T, np.unique(nodes, return_counts=True))

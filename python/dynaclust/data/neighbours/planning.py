"""Choosing a search: exact where that is quick, and approximate where it is not.

Files of version 1 hold no plan, so `plan_search` makes theirs anew, from their own frozen tuning.
Change what it does only through a number in `Tuning`, or leave them a copy of it.
"""

from collections.abc import Callable

import numpy as np

from dynaclust.base.arrays import Floats, Integers, Sparse, Table, is_sparse
from dynaclust.base.axes import leading_axes
from dynaclust.base.runtime import Job
from dynaclust.base.sampling import evenly
from dynaclust.data.neighbours.plans import (
    AllPairs,
    Cells,
    Exhaustive,
    Plan,
    Single,
    Sketch,
    Tree,
    Tuning,
)
from dynaclust.data.neighbours.search import in_single, sketch_of

TUNING = Tuning(
    tree_columns=4,
    tree_work=3e7,
    exact_work=4e10,  # About a second.
    task_work=1e9,  # Short enough for Ctrl-C.
    pair_overhead=100,
    spare=4,
    exhaustive_resolution=5e-3,
    cell_resolution=5e-3,
    cells_per_root=2.5,
    probes=10,
    crowding=0.02,
    training_rounds=3,
    training_rows=24,
    sketch_axes=128,
    sketch_rows=4000,
    sketch_columns=20_000,
    candidates=32,
    by_products=True,
)


def plan_search(
    points: Table, power: float, seed: int, job: Job, tuning: Tuning | None = None
) -> Plan:
    tuning = tuning or TUNING
    rows, columns = points.shape
    if is_sparse(points):
        if rows**2 * tuning.pair_overhead <= tuning.exact_work:
            return AllPairs(_batch(2**20 / rows))
        return _sketch(points, seed, job, tuning)
    if columns <= tuning.tree_columns or rows**2 * columns <= tuning.tree_work:
        return Tree(2048 if columns <= 3 else 256, power_of_two_unit(points))
    # Only squared distances come from a matrix product.
    pair_work = tuning.pair_overhead + columns * (1 if power == 2 else 5)
    if rows**2 * pair_work <= tuning.exact_work:
        batch = _batch(min(tuning.task_work / (rows * pair_work), 2**17 / columns))
        return Exhaustive(batch, _single(points, tuning.exhaustive_resolution), tuning.spare)
    return _cells(points, seed, job, tuning)


def power_of_two_unit(points: Floats) -> float:
    """About the size of a typical row."""
    sample = _some(points)
    sizes = np.abs(sample - np.median(sample, axis=0)).max(axis=1)
    return float(np.ldexp(1.0, np.frexp(np.median(sizes))[1] - 1))


def _some(points: Floats) -> Floats:
    return points[:: max(1, len(points) // 256)].astype(np.float64)


def _batch(queries: float) -> int:
    return max(1, int(queries))


def _single(points: Floats, resolution: float) -> Single:
    centre = np.median(_some(points), axis=0).astype(points.dtype)
    return Single(centre, power_of_two_unit(points), resolution)


def _cells(points: Floats, seed: int, job: Job, tuning: Tuning) -> Cells:
    from dynaclust.data.neighbours.faiss_search import nearest_cells

    single = _single(points, tuning.cell_resolution)

    def assign(rows: Floats, centroids: Floats) -> Integers:
        batch = tuning.task_work / centroids.size / 4
        return nearest_cells(rows, single, centroids, batch, tuning.by_products, job)

    count = int(tuning.cells_per_root * np.sqrt(len(points)))
    size = min(len(points), tuning.training_rows * count)
    sample = points[np.random.default_rng(seed).choice(len(points), size, replace=False)]
    centroids = _k_means(sample, single, count, assign, tuning)
    of_site = assign(points, centroids)
    # In structureless data every query reads the largest cells, which are far above the mean.
    most_read = int(np.sort(np.bincount(of_site))[-tuning.probes :].sum())
    batch = _batch(tuning.task_work / (most_read * (tuning.pair_overhead + 3 * points.shape[1])))
    return Cells(batch, single, centroids, of_site, min(tuning.probes, count))


def _k_means(
    sample: Floats,
    single: Single,
    count: int,
    assign: Callable[[Floats, Floats], Integers],
    tuning: Tuning,
) -> Floats:
    """A few rounds, in pieces that Ctrl-C can stop, which faiss's own are not."""
    from scipy.sparse import csr_array

    rows, size = in_single(sample, single, padded=True), len(sample)
    squares = np.einsum("ij,ij->i", rows, rows)
    centroids = rows[:count].copy()
    for _ in range(tuning.training_rounds):
        cell_of = assign(sample, centroids)
        members = csr_array((np.ones(size, np.float32), (cell_of, np.arange(size))), (count, size))
        sizes = members.sum(axis=1)
        used = np.flatnonzero(sizes)
        means = (members @ rows)[used] / sizes[used, None]
        spreads = (members @ squares)[used] / sizes[used] - np.square(means).sum(axis=1)
        spreads *= 1 + tuning.crowding * np.log(np.maximum(sizes[used] / tuning.training_rows, 1))
        means[:, -1] = np.sqrt(np.maximum(spreads, 0))
        centroids[used] = means
    return centroids


def _sketch(points: Sparse, seed: int, job: Job, tuning: Tuning) -> Sketch:
    job.stage("sketching")
    used, uses = np.unique(points.indices, return_counts=True)
    columns = np.sort(used[np.argsort(-uses, kind="stable")[: tuning.sketch_columns]])
    sample = evenly(points, tuning.sketch_rows)[:, columns]
    axes = np.ascontiguousarray(leading_axes(sample, tuning.sketch_axes, rounds=2, seed=seed))
    cells = _cells(sketch_of(points, columns, axes), seed, job, tuning)
    batch = _batch(2**15 * points.shape[0] / points.nnz)
    return Sketch(batch, columns, axes, tuning.candidates, cells)

"""Nearest neighbours by library: exact where that is quick, and approximate where it is not."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np

from dynaclust.base.arrays import Floats, Integers, is_sparse
from dynaclust.base.blocks import blocks
from dynaclust.base.runtime import Job, run_tasks
from dynaclust.data.metrics import Table, minkowski_distances
from dynaclust.data.neighbours.lists import Neighbours

# Work is counted in multiply-adds. Choosing among candidates costs as much as this many columns.
PAIR_OVERHEAD = 100
EXACT_WORK = 4e10  # About a second.
TASK_WORK = 1e9  # Short enough for Ctrl-C.


class Search(ABC):
    def __init__(self, points: Table, power: float) -> None:
        self.points, self.power = points, power

    @abstractmethod
    def find(self, queries: Table, count: int) -> Neighbours:
        """One chunk, on the calling thread."""

    @abstractmethod
    def chunk_size(self) -> float: ...

    def prepare(self, job: Job) -> Integers:
        """Build what `find` needs. Returns the sites in an order that suits the cache."""
        return np.arange(self.points.shape[0])

    def nearest(self, queries: Table, count: int, job: Job) -> Neighbours:
        self.prepare(job)
        found = Neighbours.none(queries.shape[0], count)

        def search(rows: slice) -> None:
            found.put(rows, self.find(queries[rows], count))

        run_tasks("neighbours", search, blocks(queries.shape[0], self.chunk_size()), job)
        return found

    def among_sites(self, count: int, job: Job) -> Neighbours:
        order = self.prepare(job)
        found = Neighbours.none(len(order), count)

        def search(block: slice) -> None:
            own = order[block]
            found.put(own, self.find(self.points[own], count + 1).without(own))

        run_tasks("neighbours", search, blocks(len(order), self.chunk_size()), job)
        return found


class TreeSearch(Search):
    """SciPy's k-d tree: exact and in double precision, but slow in many dimensions."""

    @cached_property
    def tree(self) -> Any:
        from scipy.spatial import KDTree

        return KDTree(self.points / self.unit, balanced_tree=False)

    @cached_property
    def unit(self) -> np.float64:
        return power_of_two_unit(self.points)

    def prepare(self, job: Job) -> Integers:
        order: Integers = self.tree.indices
        return order

    def chunk_size(self) -> float:
        return 2048 if self.points.shape[1] <= 3 else 256

    def find(self, queries: Table, count: int) -> Neighbours:
        scaled = np.clip(queries / self.unit, -1e300, 1e300)
        distances, indices = self.tree.query(scaled, range(1, count + 1), p=self.power)
        return Neighbours(np.where(np.isfinite(distances), indices, -1), distances * self.unit)


class SparseSearch(Search):
    """Every pair of sparse rows, through scikit-learn."""

    def chunk_size(self) -> float:
        return float(2**20 / self.points.shape[0])

    def find(self, queries: Table, count: int) -> Neighbours:
        return Neighbours.nearest(minkowski_distances(queries, self.points, self.power), count)


def sample_of(points: Floats, size: int = 256) -> Floats:
    return points[:: max(1, len(points) // size)].astype(np.float64)


def power_of_two_unit(points: Floats) -> np.float64:
    """About the size of a typical row, so that squares neither overflow nor vanish."""
    sample = sample_of(points)
    sizes = np.abs(sample - np.median(sample, axis=0)).max(axis=1)
    return np.float64(np.ldexp(1.0, np.frexp(np.median(sizes))[1] - 1))


def choose_search(points: Table, power: float, seed: int) -> Search:
    rows, columns = points.shape
    if is_sparse(points):
        if rows**2 * PAIR_OVERHEAD <= EXACT_WORK:
            return SparseSearch(points, power)
        from dynaclust.data.neighbours.sketch_search import SketchSearch

        return SketchSearch(points, power, seed)
    if columns <= 4 or rows**2 * columns <= 3e7:
        return TreeSearch(points, power)
    from dynaclust.data.neighbours.faiss_search import CellSearch, FlatSearch

    # Only squared distances come from a matrix product.
    pair_work = PAIR_OVERHEAD + columns * (1 if power == 2 else 5)
    if rows**2 * pair_work <= EXACT_WORK:
        return FlatSearch(points, power)
    return CellSearch(points, power, seed)

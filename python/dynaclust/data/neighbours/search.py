"""Nearest neighbours by library. A search is whole once it is made, so threads can share it."""

from abc import ABC, abstractmethod
from typing import Generic, cast

import numpy as np

from dynaclust.base.arrays import Floats, Form, Integers, Sparse
from dynaclust.base.blocks import blocks
from dynaclust.base.runtime import Job, run_tasks
from dynaclust.data.metrics import minkowski_distances
from dynaclust.data.neighbours.lists import Neighbours
from dynaclust.data.neighbours.plans import Single, Tree


class Search(ABC, Generic[Form]):
    def __init__(self, points: Form, power: float, batch: int) -> None:
        self.points, self.power, self.batch = points, power, batch

    @abstractmethod
    def find(self, queries: Form, count: int) -> Neighbours:
        """One batch, on the calling thread."""

    def local_order(self) -> Integers:
        """The sites, in an order that keeps neighbours together and so suits the cache."""
        return np.arange(self.points.shape[0])

    def nearest(self, queries: Form, count: int, job: Job) -> Neighbours:
        found = Neighbours.none(queries.shape[0], count)

        def search(rows: slice) -> None:
            found.put(rows, self.find(cast(Form, queries[rows]), count))

        run_tasks("neighbours", search, blocks(queries.shape[0], self.batch), job)
        return found

    def among_sites(self, count: int, job: Job) -> Neighbours:
        order = self.local_order()
        found = Neighbours.none(len(order), count)

        def search(block: slice) -> None:
            own = order[block]
            found.put(own, self.find(cast(Form, self.points[own]), count + 1).without(own))

        run_tasks("neighbours", search, blocks(len(order), self.batch), job)
        return found


class TreeSearch(Search[Floats]):
    """SciPy's k-d tree: exact and in double precision, but slow in many dimensions."""

    def __init__(self, points: Floats, power: float, plan: Tree) -> None:
        from scipy.spatial import KDTree

        super().__init__(points, power, plan.batch)
        self.unit = np.float64(plan.unit)  # A NumPy double, so that it widens single precision.
        self.tree = KDTree(points / self.unit, balanced_tree=False)

    def local_order(self) -> Integers:
        order: Integers = self.tree.indices
        return order

    def find(self, queries: Floats, count: int) -> Neighbours:
        scaled = np.clip(queries / self.unit, -1e300, 1e300)
        distances, indices = self.tree.query(scaled, range(1, count + 1), p=self.power)
        return Neighbours(np.where(np.isfinite(distances), indices, -1), distances * self.unit)


class SparseSearch(Search[Sparse]):
    """Every pair of sparse rows, through scikit-learn."""

    def find(self, queries: Sparse, count: int) -> Neighbours:
        return Neighbours.nearest(minkowski_distances(queries, self.points, self.power), count)


def in_single(rows: Floats, single: Single, *, padded: bool) -> Floats:
    """Rows as faiss takes them. Among cells they are `padded` with a column of zeros."""
    with np.errstate(over="ignore"):
        scaled = (rows - single.centre) / float(single.unit)
    scaled = np.clip(scaled, -1e12, 1e12, out=scaled).astype(np.float32, copy=False)
    return np.pad(scaled, ((0, 0), (0, 1))) if padded else scaled


def sketch_of(rows: Sparse, columns: Integers, axes: Floats) -> Floats:
    parts = (rows[block][:, columns] @ axes for block in blocks(rows.shape[0], 8192))
    return np.vstack([part.astype(np.float32) for part in parts])

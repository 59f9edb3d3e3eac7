"""Searches in many dimensions, by faiss."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import faiss
import numpy as np

from dynaclust.base.arrays import Floats, Integers
from dynaclust.base.blocks import blocks
from dynaclust.base.runtime import Job, run_tasks
from dynaclust.data.neighbours.lists import Neighbours
from dynaclust.data.neighbours.search import (
    PAIR_OVERHEAD,
    TASK_WORK,
    Search,
    TreeSearch,
    power_of_two_unit,
    sample_of,
)

_METRICS = {1.0: faiss.METRIC_L1, 2.0: faiss.METRIC_L2, np.inf: faiss.METRIC_Linf}
_SPARE = 4  # Candidates beyond those wanted, since single precision may misorder the last few.
_CELLS_PER_ROOT = 2.5
_PROBES = 10
_CROWDING = 0.02  # An overfull cell counts as a little wider still, which evens out the sizes.
_TRAINING_ROUNDS = 4
_TRAINING_ROWS = 24  # For each cell.


@contextmanager
def _one_thread() -> Iterator[None]:
    before = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)
    try:
        yield
    finally:
        faiss.omp_set_num_threads(before)


class _SingleSearch(Search):
    """faiss works in single precision, so rows are centred and scaled first."""

    # The least distance that it resolves, as a share of the distance from the centre.
    resolution: float

    def __init__(self, points: Floats, power: float) -> None:
        super().__init__(points, power)
        self.centre = np.median(sample_of(points), axis=0).astype(points.dtype)
        self.unit = power_of_two_unit(points)
        self.metric = _METRICS.get(power, faiss.METRIC_Lp)
        self.precise = TreeSearch(points, power)
        self.index: Any = None

    def single(self, rows: Floats) -> Floats:
        with np.errstate(over="ignore"):
            scaled = (rows - self.centre) / float(self.unit)
        return np.clip(scaled, -1e12, 1e12, out=scaled).astype(np.float32, copy=False)

    def candidates(self, queries: Floats, single: Floats, count: int) -> Neighbours:
        raise NotImplementedError

    def find(self, queries: Floats, count: int) -> Neighbours:
        single = self.single(queries)
        with _one_thread():
            found = self.candidates(queries, single, count)
        # Tight groups far from the rest are beyond single precision.
        reach = found.distances[:, -1] / self.unit
        blurred = np.flatnonzero(reach < self.resolution * np.linalg.norm(single, axis=1))
        if len(blurred) and count > 1:
            found.put(blurred, self.precise.find(queries[blurred], count))
        return found


class FlatSearch(_SingleSearch):
    """Every pair; the best are measured again in double precision."""

    resolution = 5e-3

    def prepare(self, job: Job) -> Integers:
        if self.index is None:
            index = faiss.IndexFlat(self.points.shape[1], self.metric)
            index.metric_arg = self.power
            index.add(self.single(self.points))
            self.index = index
        return super().prepare(job)

    def chunk_size(self) -> float:
        rows, columns = self.points.shape
        pair_work = PAIR_OVERHEAD + columns * (1 if self.power == 2 else 5)
        return float(min(TASK_WORK / (rows * pair_work), 2**17 / columns))

    def candidates(self, queries: Floats, single: Floats, count: int) -> Neighbours:
        _, indices = self.index.search(single, min(count + _SPARE, len(self.points)))
        gaps = np.subtract(self.points[indices], queries[:, None], dtype=np.float64)
        gaps /= self.unit
        with np.errstate(over="ignore"):
            distances = np.linalg.norm(gaps, self.power, axis=2) * self.unit
        return Neighbours(indices, np.where(indices < 0, np.inf, distances)).sorted(count)


class CellSearch(_SingleSearch):
    """An inverted file: k-means cells, of which each query reads the nearest few.

    In many dimensions the centroid of a large cell is near everything, and the cell swallows the
    data. So each centroid has its cell's spread in one more column, where rows have 0: the
    distance to it is then the root mean square distance to its members.
    """

    resolution = 1e-3

    def __init__(self, points: Floats, power: float, seed: int) -> None:
        super().__init__(points, power)
        self.seed = seed
        self.cells = int(_CELLS_PER_ROOT * np.sqrt(len(points)))

    def single(self, rows: Floats) -> Floats:
        return np.pad(super().single(rows), ((0, 0), (0, 1)))

    def prepare(self, job: Job) -> Integers:
        if self.index is None:
            self.build(job)
        return self.order

    def build(self, job: Job) -> None:
        self.centroids = self.train(job)
        rows, columns = len(self.points), self.centroids.shape[1]
        cell_of = self.assign(self.points, self.centroids, job)
        quantizer = faiss.IndexFlatL2(columns)
        quantizer.add(self.centroids)
        index = faiss.IndexIVFFlat(quantizer, columns, self.cells, self.metric)
        index.metric_arg, index.nprobe = self.power, min(_PROBES, self.cells)
        for block in blocks(rows, 2**20 / columns):
            single = self.single(self.points[block])
            with _one_thread():
                index.add_core(
                    len(single), faiss.swig_ptr(single), None, faiss.swig_ptr(cell_of[block])
                )
        self.order: Integers = np.argsort(cell_of, kind="stable")
        # In structureless data every query reads the largest cells, which are far above the mean.
        self.most_read = int(np.sort(np.bincount(cell_of))[-_PROBES:].sum())
        self.index = index

    def train(self, job: Job) -> Floats:
        """A few rounds of k-means on a sample, in pieces that Ctrl-C can stop."""
        from scipy.sparse import csr_array

        size = min(len(self.points), _TRAINING_ROWS * self.cells)
        chosen = np.random.default_rng(self.seed).choice(len(self.points), size, replace=False)
        sample = self.points[chosen]
        single = self.single(sample)
        squares = np.einsum("ij,ij->i", single, single)
        centroids = single[: self.cells].copy()
        for _ in range(_TRAINING_ROUNDS):
            cell_of = self.assign(sample, centroids, job)
            members = csr_array(
                (np.ones(size, np.float32), (cell_of, np.arange(size))), (self.cells, size)
            )
            sizes = members.sum(axis=1)
            used = np.flatnonzero(sizes)
            means = (members @ single)[used] / sizes[used, None]
            spreads = (members @ squares)[used] / sizes[used] - np.square(means).sum(axis=1)
            spreads *= 1 + _CROWDING * np.log(np.maximum(sizes[used] / _TRAINING_ROWS, 1))
            means[:, -1] = np.sqrt(np.maximum(spreads, 0))
            centroids[used] = means
        return centroids

    def assign(self, rows: Floats, centroids: Floats, job: Job) -> Integers:
        cell_of = np.empty(len(rows), dtype=np.int64)

        def nearest_cell(block: slice) -> None:
            with _one_thread():
                cell_of[block] = faiss.knn(self.single(rows[block]), centroids, 1)[1][:, 0]

        run_tasks("indexing", nearest_cell, blocks(len(rows), TASK_WORK / centroids.size / 4), job)
        return cell_of

    def chunk_size(self) -> float:
        pair_work = PAIR_OVERHEAD + 3 * self.points.shape[1]
        return float(TASK_WORK / (self.most_read * pair_work))

    def candidates(self, queries: Floats, single: Floats, count: int) -> Neighbours:
        powers, indices = self.index.search(single, count)
        distances = powers if self.power == np.inf else powers ** (1 / self.power)
        return Neighbours(indices, np.where(indices < 0, np.inf, distances * self.unit))

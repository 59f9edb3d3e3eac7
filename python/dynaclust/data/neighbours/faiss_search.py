"""Searches in many dimensions, by faiss."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

import faiss
import numpy as np

from dynaclust.base.arrays import Floats, Integers
from dynaclust.base.blocks import blocks, row_blocks
from dynaclust.base.runtime import Job, run_tasks
from dynaclust.data.neighbours.lists import Neighbours
from dynaclust.data.neighbours.plans import Cells, Exhaustive, Single, Tree
from dynaclust.data.neighbours.search import Search, TreeSearch, in_single

_METRICS = {1.0: faiss.METRIC_L1, 2.0: faiss.METRIC_L2, np.inf: faiss.METRIC_Linf}


@contextmanager
def _one_thread() -> Iterator[None]:
    before = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)
    try:
        yield
    finally:
        faiss.omp_set_num_threads(before)


def nearest_cells(
    rows: Floats, single: Single, centroids: Floats, batch: float, job: Job
) -> Integers:
    cell_of = np.empty(len(rows), dtype=np.int32)

    def assign(block: slice) -> None:
        queries = in_single(rows[block], single, padded=True)
        with _one_thread():
            cell_of[block] = faiss.knn(queries, centroids, 1)[1][:, 0]

    run_tasks("indexing", assign, blocks(len(rows), batch), job)
    return cell_of


class _SingleSearch(Search[Floats]):
    def __init__(self, points: Floats, power: float, plan: Exhaustive | Cells) -> None:
        super().__init__(points, power, plan.batch)
        self.single, self.padded = plan.single, isinstance(plan, Cells)
        self.unit = np.float64(plan.single.unit)
        self.metric = _METRICS.get(power, faiss.METRIC_Lp)

    @cached_property
    def precise(self) -> TreeSearch:
        return TreeSearch(self.points, self.power, Tree(self.batch, self.single.unit))

    @abstractmethod
    def candidates(self, queries: Floats, single: Floats, count: int) -> Neighbours: ...

    def find(self, queries: Floats, count: int) -> Neighbours:
        single = in_single(queries, self.single, padded=self.padded)
        with _one_thread():
            found = self.candidates(queries, single, count)
        # Tight groups far from the rest are beyond single precision.
        reach = found.distances[:, -1] / self.unit
        blurred = np.flatnonzero(reach < self.single.resolution * np.linalg.norm(single, axis=1))
        if len(blurred) and count > 1:
            found.put(blurred, self.precise.find(queries[blurred], count))
        if self.metric == faiss.METRIC_Lp:
            # A large power of a distance leaves the range of single precision.
            others = found.distances[:, min(1, count - 1) :] / self.unit
            bound = 2 ** (100 / self.power)
            if len(lost := np.flatnonzero(((others > bound) | (others * bound < 1)).any(axis=1))):
                found.put(lost, self.precise.find(queries[lost], count))
        return found


class ExhaustiveSearch(_SingleSearch):
    def __init__(self, points: Floats, power: float, plan: Exhaustive) -> None:
        super().__init__(points, power, plan)
        self.spare = plan.spare
        self.index = faiss.IndexFlat(points.shape[1], self.metric)
        self.index.metric_arg = power
        self.index.add(in_single(points, plan.single, padded=False))

    def candidates(self, queries: Floats, single: Floats, count: int) -> Neighbours:
        _, indices = self.index.search(single, min(count + self.spare, len(self.points)))
        gaps = np.subtract(self.points[indices], queries[:, None], dtype=np.float64)
        gaps /= self.unit
        with np.errstate(over="ignore"):
            distances = np.linalg.norm(gaps, self.power, axis=2) * self.unit
        return Neighbours(indices, np.where(indices < 0, np.inf, distances)).sorted(count)


class CellSearch(_SingleSearch):
    def __init__(self, points: Floats, power: float, plan: Cells) -> None:
        super().__init__(points, power, plan)
        self.of_site = plan.of_site
        count, columns = plan.centroids.shape
        quantizer = faiss.IndexFlatL2(columns)
        quantizer.add(plan.centroids)
        self.index = faiss.IndexIVFFlat(quantizer, columns, count, self.metric)
        self.index.metric_arg, self.index.nprobe = power, plan.probes
        for block in row_blocks(len(points), columns):
            # faiss reads both through bare pointers.
            rows = np.ascontiguousarray(in_single(points[block], plan.single, padded=True))
            cells = plan.of_site[block].astype(np.int64)
            with _one_thread():
                self.index.add_core(len(rows), faiss.swig_ptr(rows), None, faiss.swig_ptr(cells))

    def local_order(self) -> Integers:
        return np.argsort(self.of_site, kind="stable")

    def candidates(self, queries: Floats, single: Floats, count: int) -> Neighbours:
        powers, indices = self.index.search(single, count)
        distances = powers if self.power == np.inf else powers ** (1 / self.power)
        return Neighbours(indices, np.where(indices < 0, np.inf, distances * self.unit))

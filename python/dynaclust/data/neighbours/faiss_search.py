"""Searches in many dimensions, by faiss.

Among the sites themselves, many queries read the same rows. Euclidean distances then come from
NumPy's matrix products, which are several times as quick, and faiss only keeps the least.
"""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import faiss
import numpy as np

from dynaclust.base.arrays import Floats, Integers
from dynaclust.base.blocks import blocks, row_blocks
from dynaclust.base.runtime import Job, one_blas_thread, run_tasks
from dynaclust.data.neighbours.lists import Neighbours
from dynaclust.data.neighbours.plans import Cells, Exhaustive, Single, Tree
from dynaclust.data.neighbours.search import Search, TreeSearch, in_single

Meeting = tuple[Integers, slice]  # Some queries of a block, and the sites that they read.

# A squared distance from a product is right to a thousandth if it is this share of the row's own.
_WELL_MEASURED = 1e-3
_NEAR_CELLS = 40  # A site reads only cells that are among this many nearest to its own.
_METRICS = {1.0: faiss.METRIC_L1, 2.0: faiss.METRIC_L2, np.inf: faiss.METRIC_Linf}


@contextmanager
def _one_thread() -> Iterator[None]:
    before = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)
    try:
        yield
    finally:
        faiss.omp_set_num_threads(before)


def _as_sites(rows: Floats) -> Floats:
    """The product of a query and a site is their squared distance."""
    return np.column_stack([rows, np.einsum("ij,ij->i", rows, rows), np.ones_like(rows[:, 0])])


def _as_queries(sites: Floats) -> Floats:
    return np.column_stack([-2 * sites[:, :-2], sites[:, -1], sites[:, -2]])


def _keep_least(heaps: Any, rows: Integers, squares: Floats, sites: Integers) -> None:
    if heaps.I[rows[0], 0] < 0 and squares.shape[1] > 2 * heaps.k:
        # Filling a heap takes several times as long without a bar that lets only the least in.
        fresh = heaps.I[rows].max(axis=1) < 0
        bars = np.partition(squares[fresh], heaps.k, axis=1)[:, heaps.k, None]
        heaps.D[rows[fresh]] = np.nextafter(bars, np.float32(np.inf))
    heaps.add_result_subset(rows, squares, sites)


def nearest_cells(
    rows: Floats, single: Single, centroids: Floats, batch: float, by_products: bool, job: Job
) -> Integers:
    cell_of = np.empty(len(rows), dtype=np.int32)
    ends = np.column_stack([-2 * centroids, np.square(centroids).sum(axis=1)])

    def assign(block: slice) -> None:
        queries = in_single(rows[block], single, padded=True)
        if by_products:
            queries = np.column_stack([queries, np.ones_like(queries[:, 0])])
            for part in blocks(len(queries), 128):  # Whose products stay in the cache.
                cell_of[block][part] = (queries[part] @ ends.T).argmin(axis=1)
        else:
            with _one_thread():
                cell_of[block] = faiss.knn(queries, centroids, 1)[1][:, 0]

    with one_blas_thread():
        run_tasks("indexing", assign, blocks(len(rows), batch), job)
    return cell_of


class _SingleSearch(Search[Floats]):
    spare = 0  # With any, every distance is measured again.
    batches_at_once = 1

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

    @abstractmethod
    def meetings(self, own: Integers, queries: Floats) -> Iterator[Meeting]:
        """For these sites. What they read is counted in the local order."""

    def measured(self, queries: Floats, indices: Integers, count: int) -> Neighbours:
        """In the precision of the queries."""
        gaps = self.points[indices].astype(queries.dtype, copy=False)
        with np.errstate(over="ignore"):
            gaps -= queries[:, None]
            gaps /= self.single.unit
            if self.power == 2:
                distances = np.sqrt(np.einsum("ijk,ijk->ij", gaps, gaps)) * self.unit
            else:
                distances = np.linalg.norm(gaps, self.power, axis=2) * self.unit
        return Neighbours(indices, np.where(indices < 0, np.inf, distances)).sorted(count)

    def mend(self, found: Neighbours, queries: Floats, least: Floats) -> None:
        """Tight groups far from the rest are beyond single precision."""
        count = found.indices.shape[1]
        blurred = np.flatnonzero(found.distances[:, -1] / self.unit < least)
        if len(blurred) and count > 1:
            found.put(blurred, self.precise.find(queries[blurred], count))

    def find(self, queries: Floats, count: int) -> Neighbours:
        single = in_single(queries, self.single, padded=self.padded)
        with _one_thread():
            found = self.candidates(queries, single, count)
        self.mend(found, queries, self.single.resolution * np.linalg.norm(single, axis=1))
        if self.metric == faiss.METRIC_Lp:
            # A large power of a distance leaves the range of single precision.
            others = found.distances[:, min(1, count - 1) :] / self.unit
            bound = 2 ** (100 / self.power)
            if len(lost := np.flatnonzero(((others > bound) | (others * bound < 1)).any(axis=1))):
                found.put(lost, self.precise.find(queries[lost], count))
        return found

    def among_sites(self, count: int, job: Job) -> Neighbours:
        if self.power != 2 or count == 0:
            return super().among_sites(count, job)
        order, (size, columns) = self.local_order(), self.points.shape
        found, sites = Neighbours.none(size, count), np.empty((size, columns + 2), np.float32)

        def lift(block: slice) -> None:
            sites[block] = _as_sites(
                in_single(self.points[order[block]], self.single, padded=False)
            )

        def search(block: slice) -> None:
            own, queries = order[block], _as_queries(sites[block])
            with _one_thread():
                heaps = faiss.ResultHeap(len(own), count + 1 + self.spare)
                for some, read in self.meetings(own, queries):
                    for part in blocks(len(some), 2**18 / (read.stop - read.start)):
                        _keep_least(
                            heaps, some[part], queries[some[part]] @ sites[read].T, order[read]
                        )
                heaps.finalize()
            distances = np.where(heaps.I < 0, np.inf, np.sqrt(heaps.D.clip(0)) * self.unit)
            near = Neighbours(heaps.I[:, : count + 1], distances[:, : count + 1])
            rough = np.flatnonzero((heaps.D[:, 1] < _WELL_MEASURED * queries[:, -1]) | self.spare)
            for part in blocks(len(rough), 2**13 / columns):
                rows = rough[part]
                near.put(rows, self.measured(self.points[own[rows]], heaps.I[rows], count + 1))
            self.mend(near, self.points[own], self.single.resolution * np.sqrt(queries[:, -1]))
            found.put(own, near.without(own))

        run_tasks("indexing", lift, row_blocks(size, columns), job)
        with one_blas_thread():
            run_tasks("neighbours", search, blocks(size, self.batches_at_once * self.batch), job)
        return found


class ExhaustiveSearch(_SingleSearch):
    def __init__(self, points: Floats, power: float, plan: Exhaustive) -> None:
        super().__init__(points, power, plan)
        self.spare = plan.spare

    @cached_property
    def index(self) -> Any:
        index = faiss.IndexFlat(self.points.shape[1], self.metric)
        index.metric_arg = self.power
        index.add(in_single(self.points, self.single, padded=False))
        return index

    def candidates(self, queries: Floats, single: Floats, count: int) -> Neighbours:
        _, indices = self.index.search(single, min(count + self.spare, len(self.points)))
        return self.measured(queries.astype(np.float64), indices, count)

    def meetings(self, own: Integers, queries: Floats) -> Iterator[Meeting]:
        # Sites are sorted, so those beside the queries' own are likeliest to be near.
        reads = sorted(blocks(len(self.points), 2048), key=lambda read: abs(read.start - own[0]))
        return ((np.arange(len(own)), read) for read in reads)


class CellSearch(_SingleSearch):
    batches_at_once = 8

    def __init__(self, points: Floats, power: float, plan: Cells) -> None:
        super().__init__(points, power, plan)
        self.plan = plan

    @cached_property
    def index(self) -> Any:
        plan, (count, columns) = self.plan, self.plan.centroids.shape
        quantizer = faiss.IndexFlatL2(columns)
        quantizer.add(plan.centroids)
        index = faiss.IndexIVFFlat(quantizer, columns, count, self.metric)
        index.metric_arg, index.nprobe = self.power, plan.probes
        for block in row_blocks(len(self.points), columns):
            # faiss reads both through bare pointers.
            rows = np.ascontiguousarray(in_single(self.points[block], plan.single, padded=True))
            cells = plan.of_site[block].astype(np.int64)
            with _one_thread():
                index.add_core(len(rows), faiss.swig_ptr(rows), None, faiss.swig_ptr(cells))
        return index

    @cached_property
    def layout(self) -> tuple[Integers, Integers, Integers, Floats, Integers]:
        """With near cells in a row: sites, their cells, and each cell's start, centroid, peers."""
        from scipy.cluster.hierarchy import leaves_list, ward
        from scipy.spatial.distance import squareform

        used, cell, sizes = np.unique(self.plan.of_site, return_inverse=True, return_counts=True)
        ends = _as_sites(self.plan.centroids[used, :-1])
        with one_blas_thread():
            squares = (_as_queries(ends) @ ends.T).clip(0)
        row = leaves_list(ward(squareform(squares, checks=False) ** 0.5)) if len(used) > 1 else [0]
        spreads = self.plan.centroids[used, -1] ** 2
        ends[:, -2] += spreads
        peers = Neighbours.nearest((squares + spreads)[np.ix_(row, row)], _NEAR_CELLS).indices
        cell = np.argsort(row).astype(np.min_scalar_type(len(row)))[cell]
        return (
            np.argsort(cell, kind="stable"),
            cell,
            np.r_[0, sizes[row].cumsum()],
            ends[row],
            peers,
        )

    def local_order(self) -> Integers:
        return self.layout[0]

    def candidates(self, queries: Floats, single: Floats, count: int) -> Neighbours:
        powers, indices = self.index.search(single, count)
        distances = powers if self.power == np.inf else powers ** (1 / self.power)
        return Neighbours(indices, np.where(indices < 0, np.inf, distances * self.unit))

    def meetings(self, own: Integers, queries: Floats) -> Iterator[Meeting]:
        _, cell, starts, centroids, peers = self.layout
        homes, firsts = np.unique(cell[own], return_index=True)
        probes = min(self.plan.probes, peers.shape[1])
        read = np.empty((len(own), probes - 1), cell.dtype)
        for home, some in zip(homes, np.split(np.arange(len(own)), firsts[1:]), strict=True):
            # A site's own cell goes first, as it leaves little room for the sites of the rest.
            yield some, slice(*starts[home:][:2])
            others = peers[home][peers[home] != home]
            read[some] = others[(queries[some] @ centroids[others].T).argsort()[:, : probes - 1]]
        order = np.argsort(read, axis=None, kind="stable")
        others, firsts = np.unique(read.ravel()[order], return_index=True)
        for other, some in zip(others, np.split(order // (probes - 1), firsts[1:]), strict=False):
            yield some, slice(*starts[other:][:2])

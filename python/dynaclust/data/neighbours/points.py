"""Sites and neighbours from rows of coordinates."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, cast

import numpy as np

from dynaclust.base.arrays import Floats, Integers, Sparse, Table, dense, is_sparse
from dynaclust.base.blocks import row_blocks
from dynaclust.base.runtime import Job, run_tasks
from dynaclust.data.metrics import Metric, as_table
from dynaclust.data.neighbours.lists import Neighbours
from dynaclust.data.neighbours.planning import plan_search
from dynaclust.data.neighbours.plans import AllPairs, Exhaustive, Plan, Sketch, Tree
from dynaclust.data.neighbours.search import Search, SparseSearch, TreeSearch
from dynaclust.data.sites import Sites, rank_rows, representatives


@dataclass(frozen=True)
class SparseRows:
    offsets: Integers
    columns: Integers
    values: Floats
    width: int

    @classmethod
    def of(cls, table: Sparse) -> Self:
        return cls(table.indptr, table.indices, table.data, table.shape[1])

    def table(self) -> Sparse:
        from scipy.sparse import csr_array

        shape = len(self.offsets) - 1, self.width
        table = csr_array((self.values, self.columns, self.offsets), shape=shape)
        table.check_format(full_check=True)
        return cast(Sparse, table)


@dataclass(frozen=True)
class PointIndex:
    metric: Metric
    stored: Floats | SparseRows  # The mapped sites.
    columns: int
    plan: Plan

    @cached_property
    def points(self) -> Table:
        return self.stored.table() if isinstance(self.stored, SparseRows) else self.stored

    @property
    def sites(self) -> int:
        return int(self.points.shape[0])

    @cached_property
    def search(self) -> Search[Any]:
        """faiss is loaded only for a plan that needs it."""
        points, power, plan = self.points, self.metric.power, self.plan
        if isinstance(plan, Tree):
            return TreeSearch(dense(points), power, plan)
        if isinstance(plan, AllPairs):
            return SparseSearch(_sparse(points), power, plan.batch)
        from dynaclust.data.neighbours.faiss_search import CellSearch, ExhaustiveSearch
        from dynaclust.data.neighbours.sketch_search import SketchSearch

        if isinstance(plan, Exhaustive):
            return ExhaustiveSearch(dense(points), power, plan)
        if isinstance(plan, Sketch):
            return SketchSearch(_sparse(points), power, plan)
        return CellSearch(dense(points), power, plan)

    def local_order(self) -> Integers:
        return self.search.local_order()

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    def query(self, data: Table, count: int, job: Job) -> Neighbours:
        """The nearest sites of new rows. A row with no place has none."""
        table = as_table(data)
        if table.shape[1] != self.columns:
            raise ValueError(f"the model has {self.columns} columns, not {table.shape[1]}")
        usable = self.metric.usable(table)
        found = Neighbours.none(len(usable), count)
        if usable.any() and self.points.shape[0]:
            table = table if usable.all() else table[usable]
            table = _sparse(table) if is_sparse(self.points) else dense(table)
            queries = self.metric.whiten(self.metric.project(table))
            count = min(count, self.points.shape[0])
            found.put(np.flatnonzero(usable), self.search.nearest(queries, count, job))
        return found


def _sparse(table: Table) -> Sparse:
    from scipy.sparse import csr_array

    return table if is_sparse(table) else cast(Sparse, csr_array(table))


def is_cheap_dense(table: Sparse) -> bool:
    """Dense rows have the quicker searches, and are worth a few times the memory."""
    rows, columns = table.shape
    return bool(rows * columns <= max(8 * table.nnz, 64 * rows, 2**20))


def _mapped_rows(
    table: Table, rows: Integers, function: Callable[[Table], Table], job: Job
) -> Table:
    """`function(table[rows])`, a block at a time, so that Ctrl-C is heard."""
    if is_sparse(table):
        return function(table[rows])
    first = function(table[rows[:1]])
    mapped = np.empty((len(rows), first.shape[1]), dtype=first.dtype)

    def fill(block: slice) -> None:
        mapped[block] = function(table[rows[block]])

    run_tasks("duplicates", fill, row_blocks(len(rows), table.shape[1]), job)
    return mapped


def mapped_sites(
    table: Table, weights: Floats | None, metric: Metric, job: Job
) -> tuple[Sites, Table, Metric]:
    """The sites, their places in the metric's space, and the metric as fitted to them."""
    kept = metric.usable(table)
    if weights is not None:
        kept &= weights > 0
    if not kept.any():
        return Sites(np.full(len(kept), -1, np.int32), np.empty(0)), table[:0], metric
    points = (
        _mapped_rows(table, np.flatnonzero(kept), metric.project, job)
        if metric.projects or not kept.all()
        else table
    )
    ranks = rank_rows(points, job)
    sites = Sites.from_ranks(ranks, kept, weights)
    points = _mapped_rows(points, representatives(ranks), lambda rows: rows, job)
    metric = metric.fitted(points, sites.weights)
    return sites, metric.whiten(points), metric


def index_points(
    data: Table,
    weights: Floats | None,
    wanted: Callable[[int], int],
    job: Job,
    metric: Metric,
    seed: int,
) -> tuple[Sites, Neighbours, PointIndex]:
    job.stage("duplicates")
    table = as_table(data)
    if is_sparse(table) and is_cheap_dense(table):
        table = table.toarray()
    sites, points, metric = mapped_sites(table, weights, metric, job)
    plan = plan_search(points, metric.power, seed, job) if points.shape[0] else AllPairs(1)
    stored = SparseRows.of(points) if is_sparse(points) else points
    index = PointIndex(metric, stored, table.shape[1], plan)
    if index.sites == 0:
        return sites, Neighbours.none(0, 0), index
    return sites, index.search.among_sites(min(wanted(index.sites), index.sites - 1), job), index

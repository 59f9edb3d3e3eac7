"""Duplicate rows folded into one site each, so that a weight is the same as repeating a row."""

from dataclasses import dataclass

import numpy as np

from dynaclust import _core
from dynaclust.base.arrays import Flags, Floats, Integers, Table, is_sparse
from dynaclust.base.runtime import Job


@dataclass(frozen=True)
class Sites:
    of_row: Integers  # -1 for a row with no place (NaN, or zero under cosine) or no weight.
    weights: Floats

    @classmethod
    def from_ranks(cls, ranks: Integers, kept: Flags, weights: Floats | None) -> "Sites":
        """`ranks` has the site of each kept row."""
        of_row = np.full(len(kept), -1, dtype=np.int32)
        of_row[kept] = ranks
        if weights is None:
            return cls(of_row, np.bincount(ranks).astype(np.float64))
        # Adding in order of size keeps the sums free of the rows' order.
        order = np.argsort(weights[kept])
        return cls(of_row, np.bincount(ranks[order], weights[kept][order]).astype(np.float64))


def rank_rows(table: Table, job: Job) -> Integers:
    """Each row's place in dictionary order, counting equal rows once."""
    if is_sparse(table):
        return _core.graph.rank_sparse_rows(table.indptr, table.indices, table.data, job.runner)
    return _core.graph.rank_rows(np.ascontiguousarray(table), job.runner)


def rows_of_sites(site_of_row: Integers) -> Integers:
    """One row of each site."""
    kept = np.flatnonzero(site_of_row >= 0)
    return kept[representatives(site_of_row[kept])]


def representatives(ranks: Integers) -> Integers:
    """One row of each rank."""
    rows = np.empty(ranks.max(initial=-1) + 1, dtype=np.intp)
    rows[ranks] = np.arange(len(ranks))
    return rows

"""Sites and neighbours from distances that the user worked out."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from dynaclust.base.arrays import Flags, Floats, Integers, Table, components, is_sparse
from dynaclust.base.blocks import row_blocks
from dynaclust.base.runtime import Job, run_tasks
from dynaclust.data.distance_matrix import checked_distances, checked_new_distances, symmetric_rows
from dynaclust.data.metrics import Metric
from dynaclust.data.neighbours.lists import Neighbours
from dynaclust.data.sites import Sites, rank_rows, representatives, rows_of_sites


@dataclass(frozen=True)
class DistanceIndex:
    site_of_row: Integers

    @property
    def metric(self) -> Metric:
        return Metric("precomputed")

    @property
    def sites(self) -> int:
        return int(self.site_of_row.max(initial=-1)) + 1

    def local_order(self) -> Integers:
        return np.arange(self.sites)

    def query(self, data: Table, count: int, job: Job) -> Neighbours:
        """The nearest sites, given each new row's distances to the rows of the fit."""
        matrix = checked_new_distances(data, len(self.site_of_row))
        if is_sparse(matrix):
            stored = matrix.tocoo()
            sites = self.site_of_row[stored.col]
            return _nearest_stored(stored.row, sites, stored.data, matrix.shape[0], count)
        columns = rows_of_sites(self.site_of_row)
        found = Neighbours.none(len(matrix), count)

        def search(rows: slice) -> None:
            found.put(rows, Neighbours.nearest(np.maximum(matrix[rows][:, columns], 0), count))

        run_tasks("neighbours", search, row_blocks(*matrix.shape), job)
        return found


def index_distances(
    data: Table, weights: Floats | None, wanted: Callable[[int], int], job: Job
) -> tuple[Sites, Neighbours, DistanceIndex]:
    job.stage("checking distances")
    matrix, kept = checked_distances(data)
    if unknown := np.count_nonzero(~kept):
        warnings.warn(f"{unknown} rows have only NaN distances and are labelled -1", stacklevel=2)
    if weights is not None:
        kept = kept & (weights > 0)
    sites = Sites.from_ranks(_rank(matrix, kept, job), kept, weights)
    size = len(sites.weights)
    count = max(0, min(wanted(size), size - 1))
    if is_sparse(matrix):
        stored = matrix.tocoo()
        first, second = sites.of_row[stored.row], sites.of_row[stored.col]
        found = _nearest_stored(
            first, np.where(first == second, -1, second), stored.data, size, count
        )
    else:
        rows, found = rows_of_sites(sites.of_row), Neighbours.none(size, count)

        def search(block: slice) -> None:
            distances = symmetric_rows(matrix, rows[block])[:, rows]
            np.fill_diagonal(distances[:, block], np.inf)
            found.put(block, Neighbours.nearest(distances, count))

        run_tasks("neighbours", search, row_blocks(size, len(matrix)), job)
    return sites, found, DistanceIndex(sites.of_row)


def _rank(matrix: Table, kept: Flags, job: Job) -> Integers:
    """Rows at distance zero share a rank. Ranks follow each row's nearest and farthest distances.

    Only rows that those cannot tell apart, as on a perfect lattice, stay in the order given.
    """
    rows = np.flatnonzero(kept)
    twin = np.arange(len(rows))
    keys: Floats = np.zeros((len(rows), 3))
    if is_sparse(matrix):
        stored = matrix[rows][:, rows].tocoo()
        zero = stored.data == 0
        np.minimum.at(twin, stored.row[zero], stored.col[zero])
        keys = _nearest_stored(stored.row, stored.col, stored.data, len(rows), 3).distances
    else:

        def describe(block: slice) -> None:
            distances = symmetric_rows(matrix, rows[block])[:, rows]
            np.fill_diagonal(distances[:, block], 0)
            twin[block] = (distances == 0).argmax(axis=1)
            linked = np.isfinite(distances) & (distances > 0)
            keys[block, 0] = distances.min(axis=1, where=linked, initial=np.inf)
            keys[block, 1] = distances.max(axis=1, where=linked, initial=0)
            # Whole numbers add up the same in any order.
            shares = np.where(linked, distances, 0) / np.maximum(keys[block, 1:2], 1e-300)
            keys[block, 2] = np.rint(shares * 2**20).sum(axis=1)

        run_tasks("duplicates", describe, row_blocks(len(rows), len(matrix)), job)
    group = components(np.arange(len(rows)), twin, len(rows))
    return rank_rows(np.column_stack([keys[representatives(group)][group], group]), job)


def _nearest_stored(
    rows: Integers, sites: Integers, distances: Floats, size: int, count: int
) -> Neighbours:
    """Lists from loose entries, which may repeat a pair or name no site."""
    valid = np.flatnonzero((rows >= 0) & (sites >= 0) & np.isfinite(distances))
    valid = valid[np.argsort(distances[valid], kind="stable")]
    pairs = rows[valid].astype(np.int64) * (int(sites.max(initial=0)) + 1) + sites[valid]
    valid = valid[np.unique(pairs, return_index=True)[1]]
    valid = valid[np.lexsort((distances[valid], rows[valid]))]
    ranks = np.arange(len(valid)) - np.searchsorted(rows[valid], np.arange(size))[rows[valid]]
    valid, ranks = valid[ranks < count], ranks[ranks < count]
    found = Neighbours.none(size, count)
    found.indices[rows[valid], ranks] = sites[valid]
    found.distances[rows[valid], ranks] = np.maximum(distances[valid], 0)
    return found

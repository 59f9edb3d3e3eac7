"""From rows to neurons: one for each distinct row, with strays left out, or for a sample."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from dynaclust.base.arrays import (
    NOISE,
    Flags,
    Floats,
    Integers,
    Table,
    components,
    finite_rows,
    is_sparse,
    look_up,
)
from dynaclust.base.blocks import row_blocks
from dynaclust.base.runtime import Job, run_tasks
from dynaclust.base.sampling import priority_sample
from dynaclust.data.distance_matrix import checked_distances, symmetric_rows
from dynaclust.data.metrics import Metric, as_table, minkowski_distances
from dynaclust.data.neighbours import Neighbourhood, Neighbours, Sites, find_neighbours
from dynaclust.data.neighbours.points import PointIndex
from dynaclust.data.sites import rank_rows, rows_of_sites
from dynaclust.methods.graph.heuristics import neighbour_count
from dynaclust.methods.spiking import heuristics
from dynaclust.methods.spiking.options import NeuronOptions
from dynaclust.model.nearest_site import NearestSite
from dynaclust.model.spiking import Neurons


@dataclass(frozen=True)
class Population:
    """The neurons of a fit that is under way."""

    neurons: Neurons
    found: Neighbourhood  # The lists are at least as long as the graph method's.
    neighbours: Neighbours  # Up to the root of their number, and none across a void.
    n_neighbors: int
    rows: Integers  # One row of `data` for each neuron.
    data: Table

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def weights(self) -> Floats:
        """Of the rows that each neuron stands for."""
        return self.found.sites.weights

    @property
    def masses(self) -> Floats:
        """The weights, with 1 for a typical neuron."""
        return self.weights / np.median(self.weights)

    def distances(self, some: Integers, job: Job) -> tuple[Floats, float]:
        """The matrix among some neurons, and the unit that keeps it within single precision."""
        require_room_for_dense(len(some))
        measure = self._distances_to(some)
        unit = float(2.0 ** np.frexp(measure(some[:1]).max())[1])
        matrix = np.empty((len(some),) * 2, dtype=np.float32)

        def fill(block: slice) -> None:
            matrix[block] = measure(some[block]) / unit
            np.fill_diagonal(matrix[block, block], 0)

        run_tasks("distances", fill, self._blocks(len(some), len(some)), job)
        return matrix, unit

    def nearest_of(self, some: Integers, job: Job) -> Integers:
        """For each neuron, the place in `some` of the nearest."""
        everyone = np.arange(len(self))
        return self._nearest(everyone, some, job) if len(some) < len(self) else everyone

    def without_noise(self, groups: Integers, job: Job) -> Integers:
        """Each neuron outside every group joins that of the nearest one inside."""
        inside, outside = np.flatnonzero(groups != NOISE), np.flatnonzero(groups == NOISE)
        filled = np.maximum(groups, 0)
        if len(inside) and len(outside):
            filled[outside] = groups[inside[self._nearest(outside, inside, job)]]
        return filled

    def _nearest(self, starts: Integers, ends: Integers, job: Job) -> Integers:
        nearest, measure = np.empty_like(starts), self._distances_to(ends)

        def fill(block: slice) -> None:
            nearest[block] = measure(starts[block]).argmin(axis=1)

        run_tasks("distances", fill, self._blocks(len(starts), len(ends)), job)
        return nearest

    def _blocks(self, rows: int, columns: int) -> Iterator[slice]:
        return row_blocks(rows, columns * (1 + min(self.data.shape[1], 1024) // 32))

    def _distances_to(self, some: Integers) -> Callable[[Integers], Floats]:
        index = self.neurons.index
        if isinstance(index, PointIndex):
            metric, points, ends = index.metric, index.points, index.points[some]
            return lambda starts: metric.from_mapped(
                minkowski_distances(points[starts], ends, metric.power)
            )
        matrix, columns = self.data, self.rows[some]
        # Rows that are not linked count as farther apart than any that are.
        void = 2 * _longest(matrix) or 1.0

        def measure(starts: Integers) -> Floats:
            rows = self.rows[starts]
            if is_sparse(matrix):
                stored = matrix[rows][:, columns].tocoo()
                given = np.full(stored.shape, np.inf)
                given[stored.row, stored.col] = stored.data
            else:
                given = symmetric_rows(matrix, rows)[:, columns]
            return np.minimum(given, void)

        return measure


def _longest(matrix: Table) -> float:
    blocks = (
        [matrix.data] if is_sparse(matrix) else (matrix[rows] for rows in row_blocks(*matrix.shape))
    )
    return float(max(block.max(where=np.isfinite(block), initial=0) for block in blocks))


def require_room_for_dense(size: int) -> None:
    if size > heuristics.MOST_DENSE_NEURONS:
        raise ValueError(
            f"a dense network of {size:,} neurons is too large: its distances need "
            f"{4 * size**2 / 1e9:,.1f} GB of memory, and the limit is "
            f"{heuristics.MOST_DENSE_NEURONS:,} neurons. Use network='sparse', or set max_neurons"
        )


def populate(data: Table, weights: Floats | None, options: NeuronOptions, job: Job) -> Population:
    precomputed = Metric.named(options.metric, options.metric_params).name == "precomputed"
    all_weights = np.ones(data.shape[0]) if weights is None else weights
    rows: Integers
    if precomputed:
        rows, kept_weights = np.arange(data.shape[0]), all_weights
    else:
        data = as_table(data)
        rows, kept_weights = _sample_rows(data, weights, options, job)
    table = data if len(rows) == data.shape[0] and (np.diff(rows) > 0).all() else data[rows]

    def survey(weights: Floats) -> Neighbourhood:
        return find_neighbours(
            table,
            lambda sites: max(2 * options.n_neighbors, neighbour_count(sites)),
            job,
            metric=options.metric,
            metric_params=options.metric_params,
            weights=weights,
            seed=options.seed,
        )

    found = survey(kept_weights)
    if not len(found.sites.weights):
        raise ValueError("no row can be clustered: each holds NaN or infinity, or has no weight")
    strays = _strays(_near(found, options.n_neighbors)[0], found.sites.weights)
    if strays.any() and np.count_nonzero(~strays) >= (options.n_clusters or 1):
        found = survey(kept_weights * ~look_up(strays, found.sites.of_row, False))
    neighbours, reaches = _near(found, options.n_neighbors)

    of_row = np.full(data.shape[0], -1, dtype=np.int32)
    of_row[rows] = found.sites.of_row
    own = np.arange(len(reaches), dtype=np.int32)
    radii = reaches if options.noise else reaches + np.inf
    neurons = Neurons(NearestSite(found.index, own, radii), of_row)
    if len(others := np.flatnonzero(of_row < 0)):
        of_row[others] = neurons.nearest(data[others], job)
    standing_for = rows[rows_of_sites(found.sites.of_row)]
    if precomputed and is_sparse(data):
        data = checked_distances(data)[0]  # With each link stored both ways.
    return Population(neurons, found, neighbours, options.n_neighbors, standing_for, data)


def _sample_rows(
    table: Table, weights: Floats | None, options: NeuronOptions, job: Job
) -> tuple[Integers, Floats]:
    size = table.shape[0]
    if size > (options.max_neurons or (heuristics.MOST_DENSE_NEURONS if options.dense else size)):
        job.stage("duplicates")
        kept = finite_rows(table) & (True if weights is None else weights > 0)
        ranks = rank_rows(table if kept.all() else table[kept], job)
        sites = Sites.from_ranks(ranks, kept, weights)
        most = options.max_neurons or len(sites.weights)
        if options.dense:
            require_room_for_dense(min(most, len(sites.weights)))
        if len(sites.weights) > most:
            chosen, standing_for = priority_sample(sites.weights, most, options.seed)
            return rows_of_sites(sites.of_row)[chosen], standing_for
    return np.arange(size), np.ones(size) if weights is None else weights


def _near(found: Neighbourhood, n_neighbors: int) -> tuple[Neighbours, Floats]:
    """The lists without links that span a void, and the longest link that each neuron allows."""
    neighbours, size = found.neighbours, len(found.sites.weights)
    width = min(2 * n_neighbors, max(heuristics.LEAST_NEIGHBOURS, int(size**0.5)))
    indices, distances = neighbours.indices[:, :width], neighbours.distances[:, :width]
    reaches = heuristics.LONGEST_LINK * distances.max(axis=1, where=indices >= 0, initial=0)
    if 1 < size <= n_neighbors <= np.median(found.sites.weights):
        reaches = _reaches_of_heaps(distances[:, 0])
    void = distances > look_up(reaches, indices, np.inf)
    if not void.any():
        return Neighbours(indices, distances), reaches
    return Neighbours(indices, np.where(void, np.inf, distances)).sorted(width), reaches


def _reaches_of_heaps(gaps: Floats) -> Floats:
    """A few rows, each repeated many times, are each a cluster unless they lie on a lattice."""
    step = min(gaps.min(), np.finfo(gaps.dtype).max / 2)
    on_lattice = np.count_nonzero(gaps <= step * (1 + 1e-6)) > 2
    return np.full(len(gaps), step * (2 if on_lattice else 0.5))


def _strays(neighbours: Neighbours, weights: Floats) -> Flags:
    """The few rows that a void parts from all others."""
    linked = neighbours.indices >= 0
    if linked.all():
        return np.zeros(len(weights), dtype=bool)
    islands = components(linked.nonzero()[0], neighbours.indices[linked], len(weights))
    sizes = np.bincount(islands, np.maximum(weights, 1))
    few = (sizes < heuristics.LEAST_ASSEMBLY) & (2 * sizes < sizes.max())
    return np.asarray(few[islands])

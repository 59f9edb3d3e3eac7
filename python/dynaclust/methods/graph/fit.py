"""From rows or distances to a fitted field on their neighbour graph."""

from typing import TYPE_CHECKING

import numpy as np

from dynaclust import _core
from dynaclust.base.arrays import NOISE, Floats, Integers, Table, is_sparse
from dynaclust.base.blocks import row_blocks
from dynaclust.base.runtime import Job
from dynaclust.base.sampling import seed_from
from dynaclust.data.distance_matrix import checked_distances
from dynaclust.data.neighbours import Neighbourhood, find_neighbours
from dynaclust.methods.graph.chart import FAR, chart_of
from dynaclust.methods.graph.heuristics import MANY_SITES, VOTERS, neighbour_count, rung_count
from dynaclust.methods.options import FieldOptions
from dynaclust.model.field import FieldModel
from dynaclust.model.hierarchy import Basins, Hierarchy, Placement, labeller
from dynaclust.model.moments import moments, unwrapped
from dynaclust.model.nearest_site import NearestSite

if TYPE_CHECKING:
    from dynaclust._core.graph import Field


def fit_graph(
    data: Table, weights: Floats | None, options: FieldOptions, job: Job, lateral: bool = True
) -> FieldModel:
    """`lateral=False` switches off excitation and competition, to measure what they earn."""
    found = find_neighbours(
        data,
        neighbour_count,
        job,
        metric=options.metric,
        metric_params=options.metric_params,
        weights=weights,
        seed=seed_from(options.random_state),
    )
    if len(found.sites.weights) == 0:
        raise ValueError("no row can be clustered: each is NaN, infinite, weightless or all zero")
    if options.metric == "precomputed" and (is_sparse(data) or np.ndim(data) == 1):
        data = checked_distances(data)[0]
    job.stage("field")
    unit = _usual_distance(found)
    field = _evolve(found, data, unit, options, job, lateral)
    medium = _medium(found, field, unit, options.noise)
    rows = _place_training_rows(medium, found, data, weights, job)
    hierarchy = _hierarchy(field, rows, data, weights, options)
    return FieldModel(medium, hierarchy, options.cut_of(hierarchy))


def _usual_distance(found: Neighbourhood) -> float:
    """The unit of length, which keeps the core's single precision clear of over- and underflow."""
    distances = found.neighbours.distances
    sample = distances[:: 1 + len(distances) // 1024]
    sample = sample[np.isfinite(sample) & (sample > 0)]
    return float(np.median(sample)) if len(sample) else 1.0


def _evolve(
    found: Neighbourhood, data: Table, unit: float, options: FieldOptions, job: Job, lateral: bool
) -> "Field":
    # The core is several times quicker if neighbours lie near each other in memory.
    size = len(found.sites.weights)
    order = found.index.local_order() if size > MANY_SITES else np.arange(size)
    place = np.full(size + 1, -1, dtype=np.int32)
    place[order] = np.arange(size)
    indices = np.empty_like(found.neighbours.indices)
    distances = np.empty(indices.shape, dtype=np.float32)
    for block in row_blocks(*indices.shape):
        indices[block] = place[found.neighbours.indices[order[block]]]
        with np.errstate(over="ignore"):
            scaled = found.neighbours.distances[order[block]] / unit
        distances[block] = np.clip(scaled, 1 / FAR, FAR)
    usual_mass = float(np.median(found.sites.weights))
    masses = np.clip(found.sites.weights[order] / usual_mass, 1 / FAR, FAR)
    chart = chart_of(found, data, unit)[order]
    least, bandwidth = options.min_cluster_size, options.bandwidth
    # Sums of masses are rounded, and a cluster of exactly the least size must pass.
    least_mass = 0 if least == "auto" else least / usual_mass * (1 - 1e-12)
    width = 0 if bandwidth == "auto" else found.index.metric.to_mapped(bandwidth) / unit

    def evolve(finest: bool) -> "Field":
        return _core.graph.evolve(
            indices,
            distances,
            masses,
            chart,
            job.runner,
            least_mass=least_mass,
            bandwidth=min(width, FAR),
            rungs=rung_count(len(masses)),
            finest=finest,
            lateral=lateral,
        )

    field = evolve(finest=False)
    if len(field["ranking"]) < (options.n_clusters or 0):
        field = evolve(finest=True)
    field["basins"] = field["basins"][place[:size]]
    field["reach"], field["horizon"] = field["reach"][place[:size]], field["horizon"][place[:size]]
    return field


def _medium(found: Neighbourhood, field: "Field", unit: float, noise: bool) -> NearestSite:
    basin, reach, horizon = field["basins"], field["reach"], field["horizon"]
    if noise:
        basin = np.where(reach > horizon, NOISE, basin)
    else:
        horizon = np.full_like(horizon, np.inf)
        if field["clusters"] == 0:  # Nothing is large enough, and still every row needs a label.
            field["ranking"], field["clusters"] = basin[:1], 1
    return NearestSite(found.index, basin, horizon, unit, reach, VOTERS)


def _place_training_rows(
    medium: NearestSite, found: Neighbourhood, data: Table, weights: Floats | None, job: Job
) -> Placement:
    rows = medium.placed(found.sites.of_row, np.zeros(len(found.sites.of_row), dtype=np.float32))
    if weights is not None and len(weightless := np.flatnonzero(weights == 0)):
        placed = medium.place(data[weightless], job)
        rows.basin[weightless], rows.level[weightless] = placed.basin, placed.level
    return rows


def _hierarchy(
    field: "Field",
    rows: Placement,
    data: Table,
    weights: Floats | None,
    options: FieldOptions,
) -> Hierarchy:
    count, joins = len(field["births"]), field["joins"]
    coordinates = None if is_sparse(data) or options.metric == "precomputed" else data
    if options.metric == "haversine" and coordinates is not None:
        seeds = field["ranking"][: options.n_clusters or field["clusters"]]
        clusters: Integers = _core.hierarchy.grow_from_seeds(count, joins, seeds)
        coordinates = unwrapped(coordinates, labeller(clusters)(rows))
    mass, centre, scatter = moments(coordinates, rows.basin, weights, count)
    peak = np.zeros(count, dtype=np.float32)
    np.maximum.at(peak, field["basins"], 1 / field["reach"])
    basins = Basins(
        field["births"], peak, field["significance"], mass, centre, scatter, np.full(count, np.nan)
    )
    end = float(max(field["births"].max(), field["join_times"].max(initial=0))) + 1
    ranking = field["ranking"]
    resolutions = np.arange(1, len(ranking) + 1) / (field["clusters"] or 1e-9)
    resolutions[: min(field["clusters"], 1)] = 0
    times = field["join_times"]
    return Hierarchy(basins, joins, times, end, ranking, rows, options.noise, resolutions)

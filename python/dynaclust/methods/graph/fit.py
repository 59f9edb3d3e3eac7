"""From rows or distances to a fitted field on their neighbour graph."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from dynaclust.base.arrays import NOISE, Floats, Table, is_sparse
from dynaclust.base.runtime import Job
from dynaclust.base.sampling import seed_from
from dynaclust.data.distance_matrix import checked_distances
from dynaclust.data.neighbours import Neighbourhood, find_neighbours
from dynaclust.data.neighbours.points import PointIndex
from dynaclust.methods.graph.graph import Graph, clusters_of, without_noise
from dynaclust.methods.graph.heuristics import INLIER_SHARE, THINNEST_PEER, VOTERS, neighbour_count
from dynaclust.methods.options import FieldOptions
from dynaclust.model.field import FieldModel
from dynaclust.model.hierarchy import Basins, Hierarchy, Placement, labeller
from dynaclust.model.moments import moments, unwrapped
from dynaclust.model.nearest_site import NearestSite

if TYPE_CHECKING:
    from dynaclust._core.graph import Field


class GraphFit(NamedTuple):
    found: Neighbourhood
    graph: Graph
    field: "Field"


def fit_graph(data: Table, weights: Floats | None, options: FieldOptions, job: Job) -> FieldModel:
    found, graph, field = fit_sites(data, weights, options, job)
    basin = np.where(field["horizon"] > 0, field["basins"], NOISE)
    medium = NearestSite(found.index, basin, field["horizon"], graph.unit, field["reach"], VOTERS)
    rows = _place_training_rows(medium, found, data, weights, job)
    hierarchy = _hierarchy(field, rows, data, weights, options)
    return FieldModel(medium, hierarchy, options.cut_of(hierarchy))


def fit_sites(data: Table, weights: Floats | None, options: FieldOptions, job: Job) -> GraphFit:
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
    graph = Graph.of(found, data)
    least, bandwidth = options.min_cluster_size, options.bandwidth
    field = graph.evolve(
        job,
        least=0 if least == "auto" else least,
        bandwidth=0 if bandwidth == "auto" else found.index.metric.to_mapped(bandwidth),
        clusters=options.n_clusters or 0,
    )
    return GraphFit(found, graph, field if options.noise else without_noise(field))


def _place_training_rows(
    medium: NearestSite, found: Neighbourhood, data: Table, weights: Floats | None, job: Job
) -> Placement:
    rows = medium.placed(found.sites.of_row, np.zeros(len(found.sites.of_row), dtype=np.float32))
    if weights is not None and len(weightless := np.flatnonzero(weights == 0)):
        data = data if isinstance(found.index, PointIndex) else checked_distances(data)[0]
        placed = medium.place(data[weightless], job)
        rows.basin[weightless], rows.level[weightless] = placed.basin, placed.level
    return rows


def _inliers(field: "Field") -> Floats:
    """For each basin, the level of an inlier.

    A loose cluster's rows are likelier strays than a tight one's, so clusters share one level, as
    far as their densities are alike.
    """
    members, of_basin = np.flatnonzero(field["horizon"]), clusters_of(field)
    if not len(members):
        return np.ones(len(of_basin), dtype=np.float32)
    levels, cluster = 1 / field["reach"][members], of_basin[field["basins"][members]]
    sizes = np.bincount(cluster, minlength=of_basin.max() + 1)
    ascending, starts = levels[np.lexsort((levels, cluster))], np.cumsum(sizes) - sizes
    usual = ascending.take(starts + sizes // 2, mode="clip")
    shared = np.minimum(np.quantile(levels, INLIER_SHARE), THINNEST_PEER * usual)
    inliers: Floats = np.maximum(usual, shared)[of_basin].astype(np.float32)
    return inliers


def _hierarchy(
    field: "Field",
    rows: Placement,
    data: Table,
    weights: Floats | None,
    options: FieldOptions,
) -> Hierarchy:
    count, joins = len(field["confidence"]), field["joins"]
    ranking, resolutions = field["ranking"], field["resolutions"]
    coordinates = None if is_sparse(data) or options.metric == "precomputed" else data
    if options.metric == "haversine" and coordinates is not None:
        clusters = clusters_of(field, options.n_clusters, options.resolution)
        coordinates = unwrapped(coordinates, labeller(clusters)(rows))
    mass, centre, scatter = moments(coordinates, rows.basin, weights, count)
    birth, peak = np.zeros((2, count), dtype=np.float32)
    np.maximum.at(peak, field["basins"], 1 / field["reach"])
    significance, volume = field["significance"], np.full(count, np.nan)
    basins = Basins(
        birth,
        peak,
        significance,
        mass,
        centre,
        scatter,
        volume,
        field["confidence"],
        _inliers(field),
    )
    times = field["join_times"]
    end = float(times.max(initial=0)) + 1
    return Hierarchy(basins, joins, times, end, ranking, rows, options.noise, resolutions)

"""Rows that are too many for one fit. A sample divides them, and each part is fitted on its own.

A part also gets the rows just beyond its edge. They show which of its clusters go on in another.
"""

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from dynaclust import _core
from dynaclust.base.arrays import NOISE, Flags, Floats, Integers, components, look_up, totals
from dynaclust.base.runtime import Job
from dynaclust.base.sampling import seed_from
from dynaclust.data.metrics import inverse_covariance
from dynaclust.data.neighbours import find_neighbours
from dynaclust.data.rows.parts import in_parts
from dynaclust.data.rows.source import Rows
from dynaclust.data.sites import rows_of_sites
from dynaclust.methods.graph.chart import chart_of
from dynaclust.methods.graph.fit import GraphFit, fit_sites
from dynaclust.methods.graph.graph import labels_of
from dynaclust.methods.graph.heuristics import FEWEST_KEPT, GUIDING_SITES, LEAST_SHARED, VOTERS
from dynaclust.methods.options import FieldOptions
from dynaclust.model.field import FieldModel
from dynaclust.model.hierarchy import Basins, Hierarchy
from dynaclust.model.moments import moments
from dynaclust.model.nearest_site import NearestSite
from dynaclust.model.streamed_rows import StreamedRows


@dataclass(frozen=True)
class _Guide:
    """The sample's fit. A row belongs to the part of its nearest site there."""

    fit: GraphFit
    part: Integers  # Of each site.
    cluster: Integers

    def deal(self, rows: Floats, weights: Floats | None, job: Job) -> list[Floats]:
        """Each row gains three columns: its weight, whether it is the part's own, its cluster."""
        weights = np.ones(len(rows)) if weights is None else weights
        sites = self.fit.found.index.query(rows, GUIDING_SITES, job).indices
        parts = np.where(weights[:, None] > 0, look_up(self.part, sites), NOISE)
        tables = []
        for part in range(self.part.max() + 1):
            near = np.flatnonzero((parts == part).any(axis=1))
            marks = weights[near], parts[near, 0] == part, self.cluster[sites[near, 0]]
            tables.append(np.column_stack([rows[near], *marks]))
        return tables


class _Kept(NamedTuple):
    """Some sites of a part, to stand for the rest."""

    rows: Floats
    weights: Floats  # Of the sites that each stands for.
    cluster: Integers
    guide: Integers  # Its cluster in the sample's fit.
    own: Flags
    reach: Floats  # This and the next are in the metric's mapped units.
    horizon: Floats
    significance: Floats  # This and the next are its cluster's.
    confidence: Floats

    def only(self, chosen: Flags | Integers) -> "_Kept":
        return _Kept._make(column[chosen] for column in self)


def fit_in_parts(
    rows: Rows, sample: tuple[Floats, Floats], share: float, options: FieldOptions, job: Job
) -> FieldModel:
    """One fit has room for a `share` of the rows."""
    points, weights = sample
    if options.metric == "mahalanobis" and not options.metric_params:
        options = replace(options, metric_params={"VI": inverse_covariance(points, weights)})
    each = replace(options, n_clusters=None)
    first = fit_sites(points, weights, replace(each, noise=False), job)
    basins = first.field["basins"]
    # Each part leaves room for the rows beyond its edge.
    part = _divided(first.field["joins"], np.bincount(basins), len(basins) * share / GUIDING_SITES)
    guide = _Guide(first, part[basins], labels_of(first.field))
    work = partial(_fit_part, options=each, share=share / GUIDING_SITES)
    found = [kept for kept in in_parts(rows, guide.deal, part.max() + 1, work, job) if kept]
    starts = np.cumsum([0, *(kept.cluster.max() + 1 for kept in found)])
    numbered_on = (
        kept._replace(cluster=np.where(kept.cluster < 0, NOISE, kept.cluster + start))
        for kept, start in zip(found, starts, strict=False)
    )
    kept = _Kept(*map(np.concatenate, zip(*numbered_on, strict=True)))
    return _joined(kept, first.graph.unit, options, job)


def _divided(joins: Integers, sizes: Integers, most: float) -> Integers:
    """Each basin's part: the tree's joins are made in turn, unless too many sites would meet."""
    from scipy.cluster.hierarchy import DisjointSet

    groups, size = DisjointSet(range(len(sizes))), sizes.tolist()
    for first, second in joins.tolist():
        if (both := size[groups[first]] + size[groups[second]]) <= most:
            groups.merge(first, second)
            size[groups[first]] = both
    roots = np.array([groups[basin] for basin in range(len(sizes))])
    part, filled, count = np.zeros(len(sizes), np.int32), 0, 0
    for root in np.unique(roots):
        if filled and filled + size[root] > most:
            filled, count = 0, count + 1
        part[root], filled = count, filled + size[root]
    return look_up(part, roots)


def _fit_part(table: Floats, job: Job, options: FieldOptions, share: float) -> _Kept | None:
    if not len(table):
        return None
    points, (weights, own, guide) = table[:, :-3], table[:, -3:].T
    found, graph, field = fit_sites(points, weights, options, job)
    rows = rows_of_sites(found.sites.of_row)
    cluster = labels_of(field, resolution=options.resolution)
    # A like share of each cluster is kept, within the part and beyond it, and never too few.
    stratum = 2 * (cluster + 1) + own[rows].astype(np.int32)
    sizes = np.bincount(stratum)
    quota = np.minimum(sizes, np.maximum(FEWEST_KEPT, share * sizes).astype(np.int64))
    order = np.lexsort((np.random.default_rng(0).random(len(rows)), stratum))
    rank = np.arange(len(rows)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    kept = order[rank < np.repeat(quota, sizes)]
    stands_for = totals(stratum, found.sites.weights) / np.maximum(quota, 1)
    seeds = look_up(field["ranking"], cluster[kept], 0)
    return _Kept(
        points[rows[kept]],
        stands_for[stratum[kept]],
        cluster[kept],
        guide[rows[kept]].astype(np.int32),
        own[rows[kept]] > 0,
        field["reach"][kept] * np.float64(graph.unit),
        field["horizon"][kept] * np.float64(graph.unit),
        field["significance"][seeds],
        field["confidence"][seeds],
    )


def _commonest(groups: Integers, values: Integers, count: int) -> Integers:
    """The value that most of each group's items have, or -1 if it has no items."""
    pairs, times = np.unique(np.column_stack([groups, values]), axis=0, return_counts=True)
    commonest = np.full(count, NOISE)
    for group, value in pairs[np.argsort(times, kind="stable")].tolist():
        commonest[group] = value
    return commonest


def _stitched(kept: _Kept, theirs: Integers) -> Integers:
    """Which clusters are one. `theirs` is the cluster that each site has in its own part.

    A part sees only a scrap of a cluster that lies beyond it, and may take that for the edge of one
    of its own. So unless it sees most of that cluster, the two must also be one in the sample.
    """
    count, member = kept.cluster.max() + 1, kept.cluster >= 0
    owned = totals(kept.cluster[member & kept.own], kept.weights[member & kept.own], count)
    counted = member & (kept.own | (owned[kept.cluster] == 0))
    guide = _commonest(kept.cluster[counted], kept.guide[counted], count)
    seen = member & ~kept.own & (theirs >= 0)
    pairs, pair = np.unique(np.c_[kept.cluster, theirs][seen], axis=0, return_inverse=True)
    (here, there), shared = pairs.T, totals(pair, kept.weights[seen])
    # A few shared rows are only those on a border that the two parts drew differently.
    many = shared >= LEAST_SHARED * totals(here, shared, count)[here]
    both_ways = np.isin(there * np.int64(count) + here, here * np.int64(count) + there)
    agreed = many & ((both_ways & (guide[here] == guide[there])) | (2 * shared > owned[there]))
    return components(here[agreed], there[agreed], count)


def _joined(kept: _Kept, unit: float, options: FieldOptions, job: Job) -> FieldModel:
    own = kept.only(kept.own)
    if own.cluster.max() < 0:
        raise ValueError("no part of the rows holds a cluster; try a smaller min_cluster_size")
    found = find_neighbours(
        own.rows,
        VOTERS,
        job,
        metric=options.metric,
        metric_params=options.metric_params,
        seed=seed_from(options.random_state),
    )
    own = own.only(rows_of_sites(found.sites.of_row))
    theirs = kept.cluster.copy()
    theirs[~kept.own] = own.cluster[found.index.query(kept.rows[~kept.own], 1, job).indices[:, 0]]
    whole = look_up(_stitched(kept, theirs), own.cluster)
    names, basin = np.unique(np.r_[NOISE, whole], return_inverse=True)
    basin, count = (basin[1:] - 1).astype(np.int32), len(names) - 1

    def largest(values: Floats) -> Floats:
        most = np.zeros(count + 1)
        np.maximum.at(most, basin, values)
        return most[:-1].astype(np.float32)

    # The sites that are kept lie farther apart than all did, and the horizon grows with their gaps.
    gaps = found.neighbours.distances[:, :1].max(axis=1, initial=0)
    horizon = np.where(basin >= 0, (own.horizon + look_up(largest(gaps), basin, 0)) / unit, 0)
    reach = (own.reach / unit).astype(np.float32)
    medium = NearestSite(found.index, basin, horizon.astype(np.float32), unit, reach, VOTERS)
    mass, centre, scatter = moments(own.rows, basin, own.weights, count)
    birth, volume = np.zeros(count, np.float32), np.full(count, np.nan)
    significance, confidence = largest(own.significance), largest(own.confidence)
    basins = Basins(
        birth, largest(1 / reach), significance, mass, centre, scatter, volume, confidence
    )
    chart = chart_of(found, own.rows, unit)
    joins, times = _core.graph.join_by_distance(chart, basin, own.weights, count, job.runner)
    ranking = np.r_[joins[-1:, 0] if count > 1 else 0, joins[::-1, 1]].astype(np.int32)
    resolutions = options.resolution * np.arange(count) / count
    end = float(times.max(initial=0)) + 1
    tree = Hierarchy(basins, joins, times, end, ranking, StreamedRows(), options.noise, resolutions)
    return FieldModel(medium, tree, options.cut_of(tree))

"""Polygons that hold the rows of each cluster in a plane.

A disc is rolled round a cluster's rows, and the outline is what it cannot reach, with a margin.
Each cluster has a disc and a grid of its own, so a small one is traced as finely as a large one.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from contourpy import FillType, contour_generator
from scipy import ndimage
from scipy.spatial import KDTree

from dynaclust.base.arrays import Floats, Integers, dense, finite_rows, look_up
from dynaclust.base.runtime import Job
from dynaclust.base.sampling import thinned
from dynaclust.data.labels import members
from dynaclust.data.neighbours.points import PointIndex
from dynaclust.model.field import FieldModel, Predictor
from dynaclust.model.flat import Flattened
from dynaclust.model.hierarchy import Placement
from dynaclust.model.nearest_site import NearestSite
from dynaclust.model.site_map import SiteMap

Inverse = Callable[[Floats], Floats]
Polygon = list[Floats]  # Closed rings: the outer one anticlockwise, then its holes, clockwise.

_RADIUS = 8  # The disc's, in cells.
_MARGIN = 2
_PADDING = _RADIUS + 3
_MOST_CELLS = 600  # Along a side.
_NEIGHBOURS = 6
# The disc's radius over the distance to those neighbours. Chance leaves no gap so wide.
_WIDENING = 1.6
_SAMPLE = 5000
_LIKE_UNITS = 3  # If clusters are typically longer than this along an axis, it has another unit.
_PROBED_SPREADS = 5
_FAINTEST = 0.005  # The share of a cluster's rows, or else of its peak, that probing leaves out.
_NO_CELL, _FRAME_MARGIN = 32767, 0.0618033988749895  # As a saved site map has them.
EVERYWHERE = np.array([[-np.inf, -np.inf], [np.inf, np.inf]])


def trace(
    places: Floats, labels: Integers, count: int, bounds: Floats, inverses: Sequence[Inverse]
) -> list[list[Polygon]]:
    """The polygons of each cluster. None reaches beyond the two corners of `bounds`.

    `inverses` take each axis to the units of the result. They must rise.
    """
    kept = np.flatnonzero((labels >= 0) & finite_rows(places))
    kept = kept[np.argsort(places[kept, 0])]
    places, labels = places[kept].astype(np.float64), labels[kept]
    groups = members(labels, count)
    samples = [places[rows[thinned(len(rows), _SAMPLE)]] for rows in groups]
    unit = _units(samples)
    radii = np.array([_radius(sample / unit) for sample in samples])
    # A cluster that is one point has no scale of its own.
    extent = np.ptp(places / unit, axis=0).max() if len(places) else 0
    radii[radii == 0] = radii[radii > 0].min() if radii.any() else 0.01 * extent or 1
    across = np.ascontiguousarray(places[:, 0])

    def polygons(cluster: int) -> Iterator[Polygon]:
        for own, cell in _pieces(places[groups[cluster]], unit * radii[cluster] / _RADIUS):
            low, high = own.min(axis=0) - _PADDING * cell, own.max(axis=0) + _PADDING * cell
            strip = slice(*np.searchsorted(across, [low[0], high[0]]))
            up = places[strip, 1]
            others = places[strip][(labels[strip] != cluster) & (up > low[1]) & (up < high[1])]
            depth = _depth((own - low) / cell, (others - low) / cell)
            yield from _contours(depth, low, cell, bounds, inverses)

    return [list(polygons(cluster)) if len(groups[cluster]) else [] for cluster in range(count)]


def _units(samples: Sequence[Floats]) -> Floats:
    widths = [
        np.subtract(*np.quantile(each, [0.9, 0.1], axis=0)) for each in samples[:50] if len(each)
    ]
    ratios = [up / across for across, up in widths if across and up]
    ratio = np.median(ratios) if ratios else 1
    return np.array([1, 1 if 1 / _LIKE_UNITS < ratio < _LIKE_UNITS else ratio])


def _radius(sample: Floats) -> float:
    distinct = np.unique(sample[:, 0] + 1j * sample[:, 1]).view(np.float64).reshape(-1, 2)
    if len(distinct) < 2:
        return 0.0
    asked = distinct[thinned(len(distinct), _SAMPLE // 5)]
    gaps = KDTree(distinct).query(asked, [min(len(distinct), _NEIGHBOURS + 1)])[0].ravel()
    return _WIDENING * float(np.sort(gaps)[int(0.9 * (len(gaps) - 1))])


def _pieces(own: Floats, cell: Floats) -> Iterator[tuple[Floats, Floats]]:
    """Rows that fit on one grid, and its cell. A far stray gets its own, and coarsens no other."""
    low, high = own.min(axis=0), own.max(axis=0)
    excess = ((high - low) / cell).max() / _MOST_CELLS
    if excess > 1:
        # Rows with an empty block between them are too far apart for their outlines to meet.
        blocks = tuple(((own - low) / (cell * excess * 3 * _RADIUS)).astype(np.intp).T)
        taken = np.zeros((_MOST_CELLS // _RADIUS,) * 2, bool)
        taken[blocks] = True
        piece, count = ndimage.label(taken, np.ones((3, 3)))
        if count > 1:
            for rows in members(piece[blocks] - 1, count):
                yield from _pieces(own[rows], cell)
            return
    yield own, np.maximum(cell * max(excess, 1), 256 * np.spacing(np.maximum(-low, high)))


def _depth(own: Floats, others: Floats) -> Floats:
    """How far inside the outline each node of the grid is. The rows are given in cells."""
    shape = own.max(axis=0).astype(int) + _PADDING + 2

    def distance_to(rows: Floats) -> Any:
        empty = np.ones(shape, bool)
        empty[tuple(np.minimum(np.rint(rows).astype(np.intp), shape - 1).T)] = False
        return ndimage.distance_transform_edt(empty)

    to_own = distance_to(own)
    depth = ndimage.distance_transform_edt(to_own <= _RADIUS) - (_RADIUS - _MARGIN + 0.5)
    if len(others):
        depth = np.minimum(depth, (distance_to(others) - to_own) / 2)
    depth = ndimage.gaussian_filter(depth, 1)
    # A row is inside if the four corners of its cell are.
    held = np.zeros(shape, bool)
    held[tuple(own.astype(np.intp).T)] = True
    held[1:] |= held[:-1]
    held[:, 1:] |= held[:, :-1]
    # No ring may pass through a node, where it could touch another.
    signed: Floats = np.where(held | (depth > 0), depth.clip(min=0.05), depth.clip(max=-0.05))
    return signed


def _contours(
    depth: Floats, low: Floats, cell: Floats, bounds: Floats, inverses: Sequence[Inverse]
) -> Iterator[Polygon]:
    axes = []
    for axis, (least, most) in enumerate(bounds.T):
        nodes = low[axis] + cell[axis] * np.arange(depth.shape[axis])
        kept = (nodes + cell[axis] > least) & (nodes - cell[axis] < most)
        depth = depth.compress(kept, axis)
        axes.append(inverses[axis](nodes[kept].clip(least, most)))
    contours = contour_generator(axes[0], axes[1], depth.T, fill_type=FillType.OuterOffset)
    filled: Any = contours.filled(0, np.inf)
    for points, offsets in zip(*filled, strict=True):
        yield np.split(points, offsets[1:-1])


def stand_ins(model: FieldModel, job: Job, on_sphere: bool) -> tuple[Floats, Integers]:
    """Places and their clusters, to stand for the rows that a model did not keep."""
    if (sites := _sites(model.medium)) is None:
        return _probed(model, job, on_sphere)
    return sites[0][:, :2], look_up(model.cluster_of_basin, sites[1])


def _sites(medium: Predictor) -> tuple[Floats, Integers] | None:
    """In the data's own space, with their basins, if the predictor has sites."""
    if isinstance(medium, SiteMap):
        return _unframed(medium)
    if isinstance(medium, Flattened) and (found := _sites(medium.grid)):
        flat = medium.flat
        mapped: Floats = flat.origin + found[0][:, : flat.axes.shape[1]] @ flat.axes.T
        metric, basins = flat.metric, found[1]
        if metric.name == "haversine" and flat.axes.shape[1] < 3:  # Back up to the sphere.
            along = mapped @ flat.axes @ flat.axes.T
            height = np.sqrt(np.maximum(1 - np.square(along).sum(axis=1, keepdims=True), 0))
            mapped = along + height * (mapped - along) / (np.linalg.norm(mapped[0] - along[0]) or 1)
    elif isinstance(medium, NearestSite) and isinstance(medium.index, PointIndex):
        metric, mapped, basins = medium.index.metric, dense(medium.index.points), medium.basin
    else:
        return None
    if metric.name == "haversine":
        x, y, z = mapped.T
        return np.c_[np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)], basins
    if metric.whitening is not None and metric.centre is not None:
        return mapped @ np.linalg.pinv(metric.whitening) + metric.centre, basins
    return None if metric.projects else (mapped, basins)


def _unframed(sites: SiteMap) -> tuple[Floats, Integers]:
    """A site that stands for a cell of rows comes with a lattice over the cell."""
    axes, scale, *numbers = sites.frame.tolist()
    origin, numbers = numbers[:3], numbers[3:]
    points = sites.points.reshape(len(sites.basins), -1)[:, : int(axes)]
    cells = np.flatnonzero((sites.depths < _NO_CELL) & (sites.basins >= 0))
    parts, basins = [points], [sites.basins]
    for depth in np.unique(sites.depths[cells]):
        alike, side = cells[sites.depths[cells] == depth], 0.5**depth
        # A wide cell gets more places, or the outline would pass between them.
        steps = int(np.clip(2 ** (np.median(sites.depths[cells]) - depth + 1), 2, 16))
        lattice = np.indices((steps + 1,) * int(axes)).reshape(int(axes), -1).T / steps
        parts += [(points[alike] // side + at) * side for at in lattice]
        basins.append(np.tile(sites.basins[alike], len(lattice)))
    points = np.vstack(parts)
    places = np.tile(origin, (len(points), 1))
    for values in points.T:
        column, end = int(numbers[0]), 2 + 3 * int(numbers[1])
        tied, low, high = np.reshape([0, -np.inf, -np.inf, *numbers[2:end]], (-1, 3)).T
        tie, numbers = np.searchsorted(low, values) - 1, numbers[end:]
        untied = np.where(values < high[tie], tied[tie], values)
        places[:, column] += (untied - _FRAME_MARGIN) / scale
    return places, np.concatenate(basins)


def _probed(model: FieldModel, job: Job, on_sphere: bool) -> tuple[Floats, Integers]:
    """Places on a lattice that the model gives to each cluster."""
    summary, floors = model.summary_columns(), _floors(model)
    bounds = np.outer([-1, 1], [np.pi / 2, np.inf]) if on_sphere else EVERYWHERE
    found = [np.empty((0, 2))] * model.n_clusters
    basins = model.hierarchy.basins
    parts = members(np.where(basins.mass > 0, model.cluster_of_basin, -1), model.n_clusters)
    for cluster, centre in enumerate(summary["centre"]):
        half = _PROBED_SPREADS * summary["spread"][cluster]
        low, high = np.maximum(centre - half, bounds[0]), np.minimum(centre + half, bounds[1])
        side = int(np.clip(4 * np.sqrt(summary["size"][cluster]), 48, 128)) | 1
        # A tight clump can fall between the probes, but has a basin of its own.
        clumps = basins.centre[parts[cluster]]
        found[cluster] = centre[None]
        # Each round closes in on what the last one hit, since the axes may be in unlike units.
        for _ in range(8):
            places = np.stack(np.meshgrid(*np.linspace(low, high, side).T), axis=-1).reshape(-1, 2)
            places = np.vstack([places, clumps])
            placed = model.medium.place(places, job)
            is_own = (placed.basin >= 0) & (model.cluster_of_basin[placed.basin] == cluster)
            if (hit := is_own & (placed.level >= floors[cluster])).any():
                found[cluster] = places[hit]
            span = high - low
            low = np.maximum(found[cluster].min(axis=0) - 2 * span / side, low)
            high = np.minimum(found[cluster].max(axis=0) + 2 * span / side, high)
            if (high - low >= 0.75 * span).all():
                break
    labels = np.repeat(np.arange(len(found)), list(map(len, found)))
    return np.concatenate([np.empty((0, 2)), *found]), labels


def _floors(model: FieldModel) -> Floats:
    """The field's level at each cluster's edge. Without noise, `predict` alone would find none."""
    rows, count = model.hierarchy.rows, model.n_clusters
    if isinstance(rows, Placement):
        levels = (rows.level[own] for own in members(model.labels(), count))
        return np.array([np.quantile(each, _FAINTEST) if len(each) else 0 for each in levels])
    peaks = np.zeros(count + 1)
    np.maximum.at(peaks, model.cluster_of_basin, model.hierarchy.basins.peak)
    return _FAINTEST * peaks[:-1]

"""Data that only looks wide goes to the grid, which is quicker and sees smaller clusters.

That is: constant columns, shapes turned into more columns, Mahalanobis distance in up to three,
and places on one part of a sphere.
"""

from dataclasses import replace

import numpy as np

from dynaclust.base.arrays import Floats, Table, dense, is_sparse
from dynaclust.base.axes import oriented
from dynaclust.base.blocks import row_blocks
from dynaclust.base.runtime import Job
from dynaclust.base.sampling import evenly
from dynaclust.data.metrics import Metric, as_table
from dynaclust.data.neighbours.planning import power_of_two_unit
from dynaclust.data.neighbours.points import is_cheap_dense, mapped_sites
from dynaclust.data.strays import near_middle
from dynaclust.methods.graph import heuristics
from dynaclust.methods.grid.fit import fit_grid
from dynaclust.methods.options import FieldOptions
from dynaclust.model.field import FieldModel
from dynaclust.model.flat import Flat, Flattened
from dynaclust.model.moments import moments, unwrapped
from dynaclust.model.site_map import MOST_COLUMNS


def fit_flat(
    data: Table, weights: Floats | None, options: FieldOptions, job: Job
) -> FieldModel | None:
    """None if the data fills more than three dimensions, or its metric is not a round one."""
    metric = Metric.named(options.metric, options.metric_params)
    if metric.power != 2 or metric.name in ("cosine", "precomputed"):
        return None
    if is_sparse(data) and not is_cheap_dense(data):
        return None
    table = dense(as_table(data))
    flat = _find_flat(table, weights, metric, job)
    if flat is None:
        return None
    model = fit_grid(flat.coordinates(table, not options.noise), weights, options, job)
    basins, basin = model.hierarchy.basins, model.hierarchy.rows.map(lambda rows: rows.basin)
    places = unwrapped(table, model.labels()) if metric.name == "haversine" else table
    centre = moments(places, basin, weights, len(basins.mass))[1]
    return replace(
        model,
        medium=Flattened(flat, model.medium, bool(options.noise)),
        hierarchy=replace(model.hierarchy, basins=replace(basins, centre=centre)),
    )


def _find_flat(table: Floats, weights: Floats | None, metric: Metric, job: Job) -> Flat | None:
    if (
        metric.name != "haversine"
        and table.shape[1] > MOST_COLUMNS
        and _plainly_wide(table, metric)
    ):
        return None
    _, mapped, metric = mapped_sites(table, weights, metric, job)
    points = dense(mapped)
    if len(points) == 0:
        return None
    sample = evenly(points, heuristics.SAMPLE_ROWS).astype(np.float64)
    flat = _tangent(sample, metric) if metric.name == "haversine" else _spanned(sample, metric)
    if flat is None:
        return None
    strays = sum(flat.split(points[rows])[1].sum() for rows in row_blocks(*points.shape))
    return flat if strays <= min(heuristics.MOST_STRAYS, len(points) // 20) else None


def _near_middle(sample: Floats) -> Floats:
    """The rows about their median, in a safe unit, less any that would decide the axes alone."""
    centred = (sample - np.median(sample, axis=0)) / power_of_two_unit(sample)
    near: Floats = centred[near_middle(centred, heuristics.STRAY_SIZE)]
    return near


def _plainly_wide(table: Floats, metric: Metric) -> bool:
    """A quick look, which spares most tables the sorting of their rows."""
    rows = table[:: 1 + len(table) // 64].astype(np.float64)
    rows = np.unique(rows[metric.usable(rows)], axis=0)
    if len(rows) < 16:
        return False
    near = _near_middle(rows)
    sizes = np.linalg.svd(near - near.mean(axis=0), compute_uv=False)
    return bool(sizes[MOST_COLUMNS] > heuristics.PLAINLY_WIDE * sizes[0])


def _tangent(sample: Floats, metric: Metric) -> Flat | None:
    middle = np.median(sample, axis=0)
    if np.linalg.norm(middle) < 0.5:
        return None
    middle /= np.linalg.norm(middle)
    longitude = np.arctan2(middle[1], middle[0])
    east = np.array([-np.sin(longitude), np.cos(longitude), 0])
    axes = np.column_stack([np.cross(middle, east), east])
    return Flat(metric, middle, axes, 1 - float(np.cos(heuristics.WIDEST_ANGLE)))


def _spanned(sample: Floats, metric: Metric) -> Flat | None:
    """The fewest axes that leave each row much nearer to them than to its neighbours."""
    from scipy.spatial import KDTree

    middle, unit, near = np.median(sample, axis=0), power_of_two_unit(sample), _near_middle(sample)
    if sample.shape[1] <= MOST_COLUMNS:
        return Flat(metric, np.zeros_like(middle), np.eye(len(middle)), np.finfo(float).max)
    varying = np.flatnonzero(np.ptp(near, axis=0))
    if len(varying) <= MOST_COLUMNS:
        axes: Floats = np.zeros((len(middle), max(len(varying), 1)))
        axes[varying if len(varying) else 0, np.arange(axes.shape[1])] = 1
        origin = np.where(axes.any(axis=1), 0, middle)
        return Flat(metric, origin, axes, float(heuristics.THICKNESS * unit))
    if len(near) < heuristics.FEWEST_FOR_AXES:
        return None
    mean = near.mean(axis=0)
    principal = np.linalg.svd(near[:: 1 + len(near) // 256] - mean, full_matrices=False)[2]
    for count in range(1, MOST_COLUMNS + 1):
        axes = oriented(principal[:count].T)
        along = (near - mean) @ axes
        off = np.linalg.norm(near - mean - along @ axes.T, axis=1)
        spacing = KDTree(along).query(along, [4])[0][:, 0]
        if np.mean(off < heuristics.OFF_AXES * spacing) >= 0.95:
            thickness = max(heuristics.THICKNESS, 4 * np.quantile(off, 0.95)) * unit
            return Flat(metric, middle + mean * unit, axes, float(thickness))
    return None

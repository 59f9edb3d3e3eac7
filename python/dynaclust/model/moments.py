"""The size, centre and scatter of each basin, for the table of clusters."""

import numpy as np

from dynaclust.base.arrays import Floats, Integers
from dynaclust.base.blocks import row_blocks


def moments(
    points: Floats | None, basin: Integers, weights: Floats | None, count: int
) -> tuple[Floats, Floats, Floats]:
    """With no coordinates, centres have no columns and the scatter is NaN."""
    from scipy.sparse import csc_array

    weights = np.ones(len(basin)) if weights is None else weights
    rows = np.flatnonzero((basin >= 0) & (weights > 0))
    rows = rows[np.argsort(basin[rows], kind="stable")]
    basin, weights = basin[rows], weights[rows]
    mass = np.bincount(basin, weights, count).astype(np.float64)
    if points is None:
        return mass, np.empty((count, 0)), np.full(count, np.nan)

    # Sums are taken from one row of each basin, so that large offsets cost no precision.
    origin = np.zeros((count, points.shape[1]))
    origin[mass > 0] = points[rows[np.searchsorted(basin, np.flatnonzero(mass))]]
    shift, squares = np.zeros_like(origin), np.zeros(count)
    for block in row_blocks(len(rows), points.shape[1]):
        own, size = basin[block], block.stop - block.start
        gaps = points[rows[block]] - origin[own]
        members = csc_array((weights[block], own - own[0], np.arange(size + 1)))
        shift[own[0] : own[-1] + 1] += members @ gaps
        squares[own[0] : own[-1] + 1] += members @ np.einsum("ij,ij->i", gaps, gaps)
    np.divide(shift, mass[:, None], out=shift, where=mass[:, None] > 0)
    scatter = np.maximum(squares - mass * np.einsum("ij,ij->i", shift, shift), 0)
    return mass, origin + shift, scatter


def unwrapped(places: Floats, labels: Integers) -> Floats:
    """Latitudes and longitudes, each longitude within half a turn of its cluster's middle."""
    latitude, longitude = np.where(np.isfinite(places), places, 0).astype(np.float64).T
    east, north = (np.bincount(labels + 1, side(longitude)) for side in (np.cos, np.sin))
    middle = np.arctan2(north, east)[labels + 1]
    return np.column_stack([latitude, middle + (longitude - middle + np.pi) % (2 * np.pi) - np.pi])

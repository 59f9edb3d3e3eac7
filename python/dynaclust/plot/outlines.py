"""The boundary of a cluster, as a contour of its rows' density."""

from typing import Any

import numpy as np
from contourpy import LineType, contour_generator
from scipy.ndimage import gaussian_filter, map_coordinates
from scipy.spatial import KDTree

from dynaclust.base.arrays import Floats

_ENCLOSED = 0.98
_FAINTEST = 0.07  # Of the typical density; a line below this would chase scattered rows.
_CELLS_PER_BLUR = 3
_LEAST_BLUR = 0.003  # Of the page, below which a wiggle is not seen.


def outline(places: Floats) -> list[Floats]:
    """Closed curves round nearly all of the places, which lie in the unit square."""
    if len(places) < 3:
        return []
    some = places[:: 1 + len(places) // 1500]
    gaps = KDTree(some).query(some, [min(len(some), 6)])[0]
    blur = max(float(np.quantile(gaps, 0.8)) * np.clip(len(some) ** 0.3 / 5, 0.4, 1.3), _LEAST_BLUR)
    cell = blur / _CELLS_PER_BLUR
    origin = places.min(axis=0) - 4 * blur
    cells = (places - origin) / cell
    shape = cells.max(axis=0).astype(int) + 4 * _CELLS_PER_BLUR
    flat = np.ravel_multi_index(tuple(np.rint(cells).astype(int).T), shape)
    counts = np.bincount(flat, minlength=shape.prod()).reshape(shape)
    density = gaussian_filter(counts.astype(np.float32), _CELLS_PER_BLUR, mode="constant")
    at_rows = map_coordinates(density, cells.T, order=1)
    edge, typical = np.quantile(at_rows, [1 - _ENCLOSED, 0.5])
    level = max(0.8 * edge, _FAINTEST * typical)
    curves: Any = contour_generator(z=density.T, line_type=LineType.Separate).lines(level)
    # Specks round single rows, and pinholes, say nothing about the shape.
    least = 0.15 * max(map(len, curves), default=0)
    return [origin + cell * np.asarray(curve) for curve in curves if len(curve) >= least]

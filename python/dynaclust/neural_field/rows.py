"""Which rows drive a field."""

import numpy as np
from numpy.typing import ArrayLike

from dynaclust.base.arrays import Floats, finite_rows
from dynaclust.data.rows.weights import checked_weights
from dynaclust.data.strays import within_fences
from dynaclust.neural_field import heuristics


def weighty_rows(points: Floats, sample_weight: ArrayLike | None) -> tuple[Floats, Floats]:
    """The rows that shape the field, with their weights: the finite ones that weigh something."""
    size = len(points)
    weights = np.ones(size) if sample_weight is None else checked_weights(sample_weight, size)
    kept = finite_rows(points) & (weights > 0)
    if not kept.any():
        raise ValueError("the field needs at least one finite row of positive weight")
    return points[kept], weights[kept]


def without_strays(points: Floats, weights: Floats, reach: float) -> tuple[Floats, Floats]:
    """A few values far from the rest, such as -9999, must not stretch the grid."""
    kept = np.ones(len(points), dtype=bool)
    for column in points.T:
        values = np.unique(column)
        few = min(heuristics.MOST_STRAY_VALUES, len(values) // 4)
        low, high = values[few], values[-1 - few]
        kept &= within_fences(column, low, high, heuristics.STRAY_DISTANCE, reach)
    if kept.all() or weights[~kept].sum() > heuristics.MOST_STRAY_SHARE * weights.sum():
        return points, weights
    return points[kept], weights[kept]

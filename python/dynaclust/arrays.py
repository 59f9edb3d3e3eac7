"""Array types, and the numbering that every clusterer's labels follow."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

NOISE = -1


def number_by_size(groups: Integers, weights: Floats | None = None) -> Integers:
    """Renumber groups 0, 1, ... by falling size. Ties keep their order; negatives are noise."""
    shifted = np.maximum(groups, NOISE) + 1
    sizes = np.bincount(shifted, weights, minlength=1)[1:]
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    numbers = np.full(len(sizes) + 1, NOISE, dtype=np.int32)
    numbers[order + 1] = np.arange(len(order))
    return numbers.take(shifted)

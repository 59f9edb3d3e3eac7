"""The weights of rows."""

from typing import Any

import numpy as np

from dynaclust.base.arrays import Floats


def summing_exactly(weights: Floats, largest: float) -> Floats:
    """The weights on a binary scale of 24 bits, so that their sums do not depend on the order."""
    step = np.ldexp(1.0, np.frexp(largest)[1] - 24)
    step = min(step, 1) if largest < 2**40 else step  # Whole counts stay as they are.
    rounded: Floats = np.ceil(weights / step) * step
    return rounded


def largest_weight(ranges: Any) -> float:
    """From the least and greatest weight of each chunk."""
    if not np.isfinite(ranges).all():
        raise ValueError("sample_weight holds NaN or infinity")
    if np.min(ranges) < 0:
        raise ValueError("sample_weight is negative in some row")
    if np.max(ranges) == 0:
        raise ValueError("sample_weight is zero in every row")
    return float(np.max(ranges))


def weight_range(weights: Any) -> tuple[float, float]:
    values = np.asarray(weights, np.float64)
    return values.min(initial=0), values.max(initial=0)

"""The weights of rows: the one check on them, and a scale on which their sums are exact."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from dynaclust.base.arrays import Floats, unmasked


def checked_weights(sample_weight: ArrayLike, rows: int) -> Floats:
    """The three checks below, for weights that are all in memory."""
    weights = as_weights(sample_weight)
    check_one_each(weights.shape, rows)
    heaviest([largest_in(weights)])
    return weights


def as_weights(values: ArrayLike) -> Floats:
    given = unmasked(values)
    try:
        if given.dtype.kind != "c":
            return given.astype(np.float64, copy=False)
    except (TypeError, ValueError):
        pass
    raise ValueError(f"sample_weight must hold a real number for each row, not {given.dtype}")


def check_one_each(shape: tuple[float, ...], rows: float) -> None:
    """Dask gives NaN for a length that it does not know, and that passes."""
    if len(shape) != 1:
        raise ValueError(f"sample_weight must have one dimension, not {len(shape)}")
    if abs(shape[0] - rows) > 0:
        raise ValueError(f"sample_weight has {shape[0]} values for {rows} rows")


def largest_in(chunk: ArrayLike, first_row: int | None = 0) -> float:
    """The largest of some weights, each of which must be finite and at least 0."""
    weights = as_weights(chunk)
    least, largest = weights.min(initial=0), weights.max(initial=0)
    if least >= 0 and largest < np.inf:
        return float(largest)
    at = int(np.argmin(np.isfinite(weights) & (weights >= 0)))
    fault = "negative" if weights[at] < 0 else "missing, NaN or infinite"
    where = "some row" if first_row is None else f"row {first_row + at}"
    raise ValueError(f"sample_weight is {fault} in {where}")


def heaviest(largest_in_chunks: Iterable[float]) -> float:
    if not (largest := max(largest_in_chunks, default=0.0)):
        raise ValueError("sample_weight is zero in every row")
    return largest


def summing_exactly(weights: Floats, largest: float) -> Floats:
    """The weights on a binary scale of 24 bits, so that their sums do not depend on the order."""
    step = np.ldexp(1.0, np.frexp(largest)[1] - 24)
    step = min(step, 1) if largest < 2**40 else step  # Whole counts stay as they are.
    rounded: Floats = np.ceil(weights / step) * step
    return rounded

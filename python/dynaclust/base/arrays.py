"""Array types, sparse and dense tables, and the numbering of groups."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

NOISE = -1


def is_sparse(table: Any) -> bool:
    return hasattr(table, "tocsr")


def dense(table: Any) -> Floats:
    return unmasked(table.toarray() if is_sparse(table) else table)


def unmasked(values: Any) -> NDArray[Any]:
    """A plain array with NaN in each masked cell. `np.asarray` would show what lies beneath."""
    # NumPy loads `np.ma` on first use, and an array that has no mask does not need it.
    if isinstance(values, np.ndarray) and hasattr(values, "mask") and np.ma.is_masked(values):
        kind = values.dtype if values.dtype.kind in "fc" else np.float64
        return np.asarray(np.ma.filled(values.astype(kind), np.nan))
    return np.asarray(values)


def finite_rows(table: Any) -> Flags:
    finite = np.isfinite(table.data if is_sparse(table) else table)
    whole = np.ones(table.shape[0], bool)
    if not finite.all():
        whole[table.tocoo().row[~finite] if is_sparse(table) else ~finite.all(axis=1)] = False
    return whole


def numbered(groups: Integers) -> Integers:
    """The same groups as 0, 1, ..., in the order of their old numbers."""
    return np.unique(groups, return_inverse=True)[1]


def look_up(values: NDArray[Any], at: Integers, fill: float = NOISE) -> NDArray[Any]:
    """`values[at]`, but `fill` where `at` is -1."""
    padding = np.full((1, *values.shape[1:]), fill, dtype=values.dtype)
    found: NDArray[Any] = np.concatenate([values, padding])[at]
    return found


def totals(groups: Integers, masses: Floats | None, count: int = 0) -> Floats:
    return np.bincount(groups, masses, count).astype(np.float64, copy=False)


def number_by_size(groups: Integers, weights: Floats | None = None) -> Integers:
    """Renumber groups 0, 1, ... by falling size. Ties keep their order; negatives are noise."""
    shifted = np.maximum(groups, NOISE) + 1
    sizes = np.bincount(shifted, weights, minlength=1)[1:]
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    numbers = np.full(len(sizes) + 1, NOISE, dtype=np.int32)
    numbers[order + 1] = np.arange(len(order))
    return numbers.take(shifted)


Table = Any  # A two-dimensional NumPy array, or a SciPy sparse array in compressed rows.

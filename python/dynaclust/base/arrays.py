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
    return np.asarray(table.toarray() if is_sparse(table) else table)


def numbered(groups: Integers) -> Integers:
    """The same groups as 0, 1, ..., in the order of their old numbers."""
    return np.unique(groups, return_inverse=True)[1]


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

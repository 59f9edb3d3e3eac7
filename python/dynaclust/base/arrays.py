"""Array types, sparse and dense tables, and the numbering of groups."""

from typing import TYPE_CHECKING, Any, Protocol, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from typing_extensions import TypeIs

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
# An entry for each row. If the rows were a Dask collection, this is a lazy array.
PerRow: TypeAlias = NDArray[Any] | Any

NOISE = -1


class Sparse(Protocol):
    """What we use of SciPy's compressed rows, which have no annotations and are slow to import."""

    shape: tuple[int, int]
    ndim: int
    dtype: np.dtype[Any]
    nnz: int
    data: Floats
    indices: Integers
    indptr: Integers

    def __getitem__(self, key: Any) -> Any: ...
    def __le__(self, bound: float) -> Any: ...
    def __abs__(self) -> Self: ...
    def __sub__(self, other: Any) -> Self: ...
    def __truediv__(self, unit: float) -> Self: ...
    def __matmul__(self, axes: Floats) -> Floats: ...
    def max(self, axis: int | None = ...) -> Any: ...
    def power(self, power: float) -> Any: ...
    def copy(self) -> Self: ...
    def astype(self, dtype: type, *, copy: bool = ...) -> Self: ...
    def toarray(self) -> Floats: ...
    def tocsr(self) -> Self: ...
    def tocoo(self) -> Any: ...


Table: TypeAlias = Floats | Sparse  # Rows of numbers, or of distances.
Form = TypeVar("Form", bound=Table)  # Dense in, dense out; sparse in, sparse out.


def is_sparse(table: object) -> "TypeIs[Sparse]":
    return hasattr(table, "tocsr")


def dense(table: Table) -> Floats:
    return unmasked(table.toarray() if is_sparse(table) else table)


def unmasked(values: Any) -> NDArray[Any]:
    """A plain array with NaN in each masked cell. `np.asarray` would show what lies beneath."""
    # NumPy loads `np.ma` on first use, and an array that has no mask does not need it.
    if isinstance(values, np.ndarray) and hasattr(values, "mask") and np.ma.is_masked(values):
        kind = values.dtype if values.dtype.kind in "fc" else np.float64
        return np.asarray(np.ma.filled(values.astype(kind), np.nan))
    return np.asarray(values)


def finite_rows(table: Table) -> Flags:
    finite = np.isfinite(table.data if is_sparse(table) else table)
    whole = np.ones(table.shape[0], bool)
    if not finite.all():
        whole[table.tocoo().row[~finite] if is_sparse(table) else ~finite.all(axis=1)] = False
    return whole


def components(first: Integers, second: Integers, count: int) -> Integers:
    """The connected group of each of `count` items, given the two ends of each link."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(first)), (first, second)), shape=(count, count))
    groups: Integers = connected_components(links, directed=False)[1]
    return groups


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

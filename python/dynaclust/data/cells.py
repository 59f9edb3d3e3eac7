"""Any table that a user holds, as its columns of numbers and its other columns."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dynaclust.base.arrays import Table, is_sparse, unmasked
from dynaclust.data.rows.opening import in_memory


@dataclass(frozen=True)
class Cells:
    numbers: Table
    names: list[str] | None = None  # Of the numbers' columns.
    # Text, dates, and whole numbers so long that they must be identifiers.
    others: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, X: Any) -> "Cells":
        """From an array, a sparse matrix, a data frame, an astropy table or an AnnData."""
        X = in_memory(X)
        if hasattr(X, "var_names"):
            return cls(cls.of(X.X).numbers, list(map(str, X.var_names)))
        if is_sparse(X):
            return cls(X.tocsr())
        names = getattr(X, "columns", None)
        if names is None:
            names = getattr(getattr(X, "dtype", None), "names", None)
        if names is None:
            table = unmasked(X)
            table = table[:, None] if table.ndim == 1 else table
            if table.ndim != 2 or not all(table.shape):
                raise ValueError(f"expected rows and columns, not the shape {table.shape}")
            return cls(table if table.dtype.kind == "f" else table.astype(float))
        pairs = X.items() if hasattr(X, "iloc") else ((name, X[name]) for name in names)
        return cls.of_columns([(str(name), unmasked(column)) for name, column in pairs])

    @classmethod
    def of_columns(cls, columns: list[tuple[str, NDArray[Any]]]) -> "Cells":
        measured = [(name, column) for name, column in columns if _is_measured(column)]
        if not measured or not len(measured[0][1]):
            raise ValueError("the table has no rows, or no column of numbers")
        kind = np.result_type(np.float32, *{column.dtype for _, column in measured})
        return cls(
            np.array([column for _, column in measured], kind).T,
            [name for name, _ in measured],
            {name: column for name, column in columns if not _is_measured(column)},
        )


def _is_measured(column: NDArray[Any]) -> bool:
    if column.ndim != 1 or column.dtype.kind not in "biuf":
        return False
    return column.dtype.kind in "bf" or column.max(initial=0) <= 2**53

"""Tables that are read in chunks, and what a fit asks of them."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any, Protocol

import numpy as np

from dynaclust._core import Runner
from dynaclust.base.arrays import Floats, dense
from dynaclust.base.runtime import Job

RowFunction = Callable[[Floats, Job], Any]  # Gives an array with an entry for each row.


class Gatherer(Protocol):
    """What one pass fills. Its result depends on neither the order nor the chunks of the rows."""

    @property
    def rows_not_finite(self) -> int: ...

    def add(self, rows: Floats, weights: Floats | None, runner: Runner, /) -> None: ...

    def plan(self) -> tuple[Any, ...]:
        """The arguments that make an empty copy, in this process or another."""

    def findings(self) -> Any: ...

    def absorb(self, findings: Any, /) -> None:
        """Add what a copy has found."""


class Source(ABC):
    header: Any  # A one-row table in memory with the same columns, to check them by.

    @abstractmethod
    def weighted(self, sample_weight: Any) -> "Source":
        """The same rows with these weights, which it reads once to check them."""

    @abstractmethod
    def feed(self, gatherer: Gatherer, job: Job) -> None:
        """One pass."""

    @abstractmethod
    def chunks(self, job: Job) -> Iterator[tuple[Floats, Floats | None]]:
        """Rows and their weights, in order, brought to this process."""

    @abstractmethod
    def map(self, function: RowFunction, job: Job) -> Any:
        """The function's results for all the rows, in an array that need not fit in memory."""


def source_of(table: Any) -> Source | None:
    """None for a table that should be handled whole."""
    if isinstance(table, np.ndarray):
        if table.base is None:
            return None
        from dynaclust.data.rows.mapped import MappedSource, is_large_map

        return MappedSource(table) if is_large_map(table) else None
    if is_dask(table):
        from dynaclust.data.rows.dask_rows import DaskSource

        return DaskSource.of(table)
    return None


def is_dask(table: Any) -> bool:
    return "dask" in sys.modules and sys.modules["dask"].is_dask_collection(table)


def check_table(shape: tuple[Any, ...], dtype: np.dtype[Any]) -> None:
    if len(shape) != 2 or shape[1] == 0:
        raise ValueError(f"expected rows with at least one column, not the shape {shape}")
    if dtype.kind not in "biuf":
        raise ValueError(f"expected real numbers, not values of type {dtype}")


def as_floats(rows: Any) -> Floats:
    """The type and layout that the same rows get when they are fitted whole."""
    rows = dense(rows)
    return np.ascontiguousarray(rows, np.float32 if rows.dtype == np.float32 else np.float64)


def blank_result(function: RowFunction, columns: int) -> Any:
    """A result of no rows, which shows the type and the width."""
    return function(np.full((1, columns), np.nan), Job(1))[:0]

"""Rows that can be read any number of times, and those of them that are one array in memory."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dynaclust._core import Runner
from dynaclust.base.arrays import Floats, PerRow, Table, dense, finite_rows
from dynaclust.base.blocks import blocks, row_blocks
from dynaclust.base.runtime import Job
from dynaclust.data.metrics import as_table
from dynaclust.data.rows import limits
from dynaclust.data.rows.weights import checked_weights, summing_exactly

Chunk = tuple[Floats, Floats | None]  # Dense rows, and their weights if they have any.
RowFunction = Callable[[Table, Job], NDArray[Any]]  # Gives an array with an entry for each row.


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


class Rows(ABC):
    """An array, a memory map, a Dask collection or a file's numbers, with any weights."""

    width: int
    is_small = False  # Small enough for a model to keep a result for each row.
    _not_finite: int | None = None

    @property
    def may_load(self) -> bool:
        """Whether a method that cannot work in passes is known to have room for all."""
        return self.is_small

    @abstractmethod
    def weighted(self, sample_weight: ArrayLike) -> "Rows":
        """The same rows with these weights, which it reads once to check them."""

    @abstractmethod
    def chunks(self, job: Job) -> Iterator[Chunk]:
        """In order, brought to this process. A chunk lasts only until the next is asked for."""

    @abstractmethod
    def map(self, function: RowFunction, job: Job) -> PerRow:
        """The function's results for all the rows, in an array that need not fit in memory."""

    @abstractmethod
    def _gather(self, gatherer: Gatherer, job: Job) -> None: ...

    def feed(self, gatherer: Gatherer, job: Job) -> None:
        """One pass, with the weights on a scale that sums exactly."""
        self._gather(gatherer, job)
        if self._not_finite is None:  # A later pass may look at only a part of the space.
            self._not_finite = gatherer.rows_not_finite

    def loaded(self, job: Job) -> "ArrayRows":
        copies = [(rows.copy(), weights) for rows, weights in self.chunks(job)]
        weights = [part for _, part in copies if part is not None]
        table = np.concatenate([rows for rows, _ in copies])
        return ArrayRows(table, np.concatenate(weights) if weights else None)

    def on_cluster(self) -> list[Any] | None:
        """If a Dask cluster would do the work: the delayed chunks."""
        return None

    def count_not_finite(self, job: Job) -> int:
        """This costs a pass only if there has been none."""
        if self._not_finite is None:
            self._not_finite = sum(not_finite_in(rows) for rows, _ in self.chunks(job))
        return self._not_finite


class ArrayRows(Rows):
    """A dense or sparse table of floats, or of distances, which is never copied or written to."""

    is_small = True

    def __init__(self, table: Table, weights: Floats | None = None) -> None:
        self.table, self.weights, self.width = table, weights, table.shape[1]

    def weighted(self, sample_weight: ArrayLike) -> "ArrayRows":
        return ArrayRows(self.table, checked_weights(sample_weight, self.table.shape[0]))

    def chunks(self, job: Job) -> Iterator[Chunk]:
        for part in blocks(self.table.shape[0], limits.CHUNK_CELLS // self.width):
            yield as_floats(self.table[part]), None if self.weights is None else self.weights[part]

    def map(self, function: RowFunction, job: Job) -> PerRow:
        return function(self.table, job)

    def _gather(self, gatherer: Gatherer, job: Job) -> None:
        weights = self.weights
        exact = None if weights is None else summing_exactly(weights, float(weights.max()))
        gatherer.add(as_floats(self.table), exact, job.runner)

    def loaded(self, job: Job) -> "ArrayRows":
        return self

    def contiguous(self) -> "ArrayRows":
        """In the layout that the core reads, so that several passes need one copy at most."""
        table = as_floats(self.table)
        return self if table is self.table else ArrayRows(table, self.weights)

    def count_not_finite(self, job: Job) -> int:
        return not_finite_in(self.table) if self._not_finite is None else self._not_finite


def not_finite_in(table: Table) -> int:
    return int(np.count_nonzero(~finite_rows(table)))


def check_table(shape: tuple[Any, ...], dtype: np.dtype[Any]) -> None:
    if len(shape) != 2 or shape[1] == 0:
        raise ValueError(f"expected rows with at least one column, not the shape {shape}")
    if dtype.kind not in "biuf":
        raise ValueError(f"expected real numbers, not values of type {dtype}")


def as_floats(rows: Any) -> Floats:
    """The type and layout that the same rows get when they are fitted whole."""
    rows = dense(rows)
    is_by_columns = rows.ndim == 2 and 1 < rows.shape[1] < 8 and rows.strides[0] < rows.strides[1]
    return side_by_side(rows.T) if is_by_columns else dense(as_table(rows))


def side_by_side(columns: Sequence[NDArray[Any]] | NDArray[Any]) -> Floats:
    """As rows. NumPy's own way is several times slower for few columns."""
    is_single = np.result_type(*{column.dtype for column in columns}) == np.float32
    rows = np.empty((len(columns[0]), len(columns)), np.float32 if is_single else np.float64)
    for block in row_blocks(len(rows), 16 * min(len(columns), 16)):  # It then stays in the cache.
        for at, column in enumerate(columns):
            rows[block, at] = column[block]
    return rows


def blank_result(function: RowFunction, columns: int) -> NDArray[Any]:
    """A result of no rows, which shows the type and the width."""
    return function(np.full((1, columns), np.nan), Job(1))[:0]

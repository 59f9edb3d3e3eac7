"""Rows in a file on this machine, read a slice at a time."""

import mmap
import tempfile
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager
from copy import copy
from math import prod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dynaclust.base.arrays import Floats, PerRow
from dynaclust.base.blocks import blocks
from dynaclust.base.runtime import Job, in_order
from dynaclust.data.rows import limits
from dynaclust.data.rows.mapped import borrowed
from dynaclust.data.rows.source import (
    Chunk,
    Gatherer,
    RowFunction,
    Rows,
    as_floats,
    blank_result,
    check_table,
)
from dynaclust.data.rows.weights import (
    as_weights,
    check_one_each,
    heaviest,
    largest_in,
    summing_exactly,
)


class SlicedRows(Rows):
    def __init__(self, count: int, width: int, chunk_cells: int) -> None:
        self.count, self.width, self._chunk_cells = count, width, chunk_cells
        self._weights: NDArray[Any] | None = None  # They may be a memory map too.
        self._heaviest = 1.0

    @property
    def may_load(self) -> bool:
        return self.count <= limits.rows_that_fit(self.width)

    @abstractmethod
    def _slice(self, part: slice) -> AbstractContextManager[NDArray[Any]]:
        """Several threads may ask at once."""

    def weighted(self, sample_weight: ArrayLike) -> Self:
        rows = copy(self)
        rows._weights = weights = np.asanyarray(sample_weight)
        check_one_each(weights.shape, self.count)
        parts = blocks(self.count, limits.LABELLED_CELLS)
        rows._heaviest = heaviest(largest_in(_copied(weights, part), part.start) for part in parts)
        return rows

    def chunks(self, job: Job) -> Iterator[Chunk]:
        job.stage("reading", self.count)
        weights = self._weights
        cells = self.width + (0 if weights is None else 4)  # Weights are copied.
        for part in blocks(self.count, self._chunk_cells // cells):
            with self._slice(part) as rows:
                yield as_floats(rows), None if weights is None else _copied(weights, part)
            job.advance(len(rows))

    def _gather(self, gatherer: Gatherer, job: Job) -> None:
        for rows, weights in self.chunks(job):
            exact = None if weights is None else summing_exactly(weights, self._heaviest)
            gatherer.add(rows, exact, job.runner)
        job.stage("clustering")

    def map(self, function: RowFunction, job: Job) -> PerRow:
        blank = blank_result(function, self.width)
        shape = (self.count, *blank.shape[1:])
        step = limits.LABELLED_CELLS // max(self.width, prod(shape[1:]))
        results = self._results(function, step, job)
        if prod(shape) * blank.itemsize <= limits.RESULT_BYTES:
            return np.concatenate(list(results))
        # The file has no name, and lasts as long as the array. Written pages are not mapped.
        with tempfile.TemporaryFile() as file:
            file.writelines(result.data for result in results)
            file.flush()
            return np.frombuffer(mmap.mmap(file.fileno(), 0), blank.dtype).reshape(shape)

    def _results(self, function: RowFunction, step: int, job: Job) -> Iterator[NDArray[Any]]:
        """Each thread works on a chunk of its own while this one stores the results."""

        def result(part: slice) -> NDArray[Any]:
            with self._slice(part) as rows:
                return np.ascontiguousarray(function(as_floats(rows), Job(1)))

        job.stage("labelling", self.count)
        for done in in_order(result, blocks(self.count, step), job):
            job.advance(len(done))
            yield done


class MappedRows(SlicedRows):
    def __init__(self, table: NDArray[Any]) -> None:
        check_table(table.shape, table.dtype)
        super().__init__(len(table), table.shape[1], limits.CHUNK_CELLS)
        self._table = table

    def _slice(self, part: slice) -> AbstractContextManager[NDArray[Any]]:
        return borrowed(self._table, part)


def _copied(weights: NDArray[Any], part: slice) -> Floats:
    with borrowed(weights, part) as chunk:
        return as_weights(chunk).copy()

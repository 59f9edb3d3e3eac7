"""NumPy memory maps, read so that their pages do not stay in the process."""

import mmap
import tempfile
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dynaclust.base.arrays import Floats
from dynaclust.base.runtime import Job
from dynaclust.data.rows import limits
from dynaclust.data.rows.source import (
    Gatherer,
    RowFunction,
    Source,
    as_floats,
    blank_result,
    check_table,
)
from dynaclust.data.rows.weights import largest_weight, summing_exactly, weight_range

_MAPPED_AROUND = 2 << 20  # Reading one page can map its neighbours, up to a huge page.


@dataclass
class MappedSource(Source):
    table: NDArray[Any]
    weights: NDArray[Any] | None = None
    heaviest: float = 1

    def __post_init__(self) -> None:
        check_table(self.table.shape, self.table.dtype)
        self.header = np.zeros((1, self.table.shape[1]))

    def weighted(self, sample_weight: Any) -> "MappedSource":
        weights, rows = np.asarray(sample_weight), len(self.table)
        if weights.shape != (rows,):
            raise ValueError(f"sample_weight has shape {weights.shape}, but there are {rows} rows")
        ranges = [
            weight_range(_copied(weights, part)) for part in _parts(rows, limits.LABELLED_CELLS)
        ]
        return replace(self, weights=weights, heaviest=largest_weight(ranges))

    def feed(self, gatherer: Gatherer, job: Job) -> None:
        for rows, weights in self.chunks(job):
            exact = None if weights is None else summing_exactly(weights, self.heaviest)
            gatherer.add(rows, exact, job.runner)
        job.stage("clustering")

    def chunks(self, job: Job) -> Iterator[tuple[Floats, Floats | None]]:
        job.stage("reading", len(self.table))
        cells = self.table.shape[1] + (0 if self.weights is None else 4)  # Weights are copied.
        for part in _parts(len(self.table), limits.CHUNK_CELLS // cells):
            with _borrowed(self.table, part) as rows:
                yield as_floats(rows), None if self.weights is None else _copied(self.weights, part)
            job.advance(len(rows))

    def map(self, function: RowFunction, job: Job) -> Any:
        blank = blank_result(function, self.table.shape[1])
        shape = (len(self.table), *blank.shape[1:])
        step = limits.LABELLED_CELLS // max(self.table.shape[1], prod(shape[1:]))
        results = self._results(function, step, job)
        if prod(shape) * blank.itemsize <= limits.RESULT_BYTES:
            return np.concatenate(list(results))
        # The file has no name, and lasts as long as the array. Written pages are not mapped.
        with tempfile.TemporaryFile() as file:
            file.writelines(result.data for result in results)
            file.flush()
            return np.frombuffer(mmap.mmap(file.fileno(), 0), blank.dtype).reshape(shape)

    def _results(self, function: RowFunction, step: int, job: Job) -> Iterator[NDArray[Any]]:
        """In order. Each thread works on a chunk of its own while this one stores the results."""

        def result(part: slice) -> NDArray[Any]:
            with _borrowed(self.table, part) as rows:
                return np.ascontiguousarray(function(as_floats(rows), Job(1)))

        job.stage("labelling", len(self.table))
        parts, threads = _parts(len(self.table), step), job.runner.threads
        with ThreadPoolExecutor(threads) as pool:
            begun = deque(pool.submit(result, part) for part in islice(parts, 2 * threads))
            while begun:
                done = begun.popleft().result()
                begun.extend(pool.submit(result, part) for part in islice(parts, 1))
                job.advance(len(done))
                yield done


def is_large_map(table: NDArray[Any]) -> bool:
    return table.size > limits.ORDINARY_CELLS and _map_under(table) is not None


def _map_under(array: Any) -> Any:
    """The `np.memmap` that owns the memory of this array, if one does."""
    while isinstance(array, np.ndarray):
        if isinstance(array, np.memmap) and isinstance(array.base, mmap.mmap):
            return array
        array = array.base
    return None


def _parts(rows: int, step: int) -> Iterator[slice]:
    return (slice(start, start + max(step, 1)) for start in range(0, rows, max(step, 1)))


@contextmanager
def _borrowed(array: NDArray[Any], part: slice) -> Iterator[NDArray[Any]]:
    owner, chunk = _map_under(array), np.asarray(array[part])
    yield chunk
    # A copy-on-write map holds its changes in its own pages, and would lose them.
    if owner is not None and owner.mode != "c" and hasattr(mmap, "MADV_DONTNEED"):
        _release(owner.base, chunk)


def _copied(weights: NDArray[Any], part: slice) -> Floats:
    with _borrowed(weights, part) as chunk:
        return np.array(chunk, np.float64)


def _release(mapping: mmap.mmap, chunk: NDArray[Any]) -> None:
    """Unmap the pages under the chunk. The system's file cache keeps them while it has room."""
    offset = chunk.ctypes.data - np.frombuffer(mapping, np.uint8).ctypes.data
    reaches = [(size - 1) * stride for size, stride in zip(chunk.shape, chunk.strides, strict=True)]
    low = offset + sum(min(reach, 0) for reach in reaches) - _MAPPED_AROUND
    high = offset + sum(max(reach, 0) for reach in reaches) + _MAPPED_AROUND
    start = max(low, 0) // mmap.PAGESIZE * mmap.PAGESIZE
    mapping.madvise(mmap.MADV_DONTNEED, start, min(high, len(mapping)) - start)

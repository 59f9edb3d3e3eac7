"""Rows of numbers that are parsed once and read many times, in bounded memory."""

import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext

import numpy as np

from dynaclust.base.arrays import Floats, Integers
from dynaclust.base.blocks import blocks
from dynaclust.base.runtime import Job
from dynaclust.data.rows import limits
from dynaclust.data.rows.sliced import SlicedRows
from dynaclust.data.rows.source import ArrayRows
from dynaclust.data.rows.weights import as_weights
from dynaclust.data.scaling import Scaling


class Spool:
    """In memory while it is small, and then in a temporary file that has no name to clean up."""

    def __init__(self, width: int, dtype: type, on_disk: bool = False) -> None:
        self._file = tempfile.SpooledTemporaryFile(1 if on_disk else limits.SPOOL_BYTES)  # noqa: SIM115
        self._position = threading.Lock()
        self._width = width
        self.dtype = np.dtype(dtype)
        self.rows = 0
        self.kept: Sequence[int] = range(width)  # The columns that reading gives.

    def append(self, rows: Floats) -> None:
        self._file.seek(self.rows * self._width * self.dtype.itemsize)
        self._file.write(np.ascontiguousarray(rows, self.dtype).ravel().data)
        self.rows += len(rows)

    def close(self) -> None:
        self._file.close()

    def __iter__(self) -> Iterator[Floats]:
        """Chunks whose size depends on the width alone, and not on the file that they came from."""
        parts = blocks(max(self.rows, 1), limits.SPOOL_CELLS // len(self.kept))
        return (self.read(part.start, part.stop) for part in parts)

    def read(self, start: int = 0, stop: int | None = None) -> Floats:
        stop = self.rows if stop is None else min(stop, self.rows)
        rows = np.empty((stop - start, len(self.kept)), self.dtype)
        with self._position:
            self._file.seek(start * self._width * self.dtype.itemsize)
            for part in blocks(len(rows), limits.SPOOL_CELLS // self._width):
                if list(self.kept) == list(range(self._width)):
                    self._file.readinto(rows[part].data)
                else:
                    stored = np.empty((len(rows[part]), self._width), self.dtype)
                    self._file.readinto(stored.data)
                    rows[part] = stored[:, self.kept]
        return rows

    def sample(self, cells: int) -> tuple[Floats, Integers]:
        """Every row of a small table, or repeatable random rows of a large one; and which."""
        count = max(cells // len(self.kept), limits.LEAST_SAMPLE_ROWS)
        if count >= self.rows:
            return self.read(), np.arange(self.rows)
        # One from each equal stretch of the table.
        offsets = np.arange(count) + np.random.default_rng(0).random(count)
        positions = (offsets * (self.rows / count)).astype(np.int64)
        parts, start = [], 0
        for chunk in self:
            first, last = np.searchsorted(positions, [start, start + len(chunk)])
            parts.append(chunk[positions[first:last] - start])
            start += len(chunk)
        return np.concatenate(parts), positions


class SpooledRows(SlicedRows):
    """A spool's rows, scaled as they are read."""

    def __init__(self, spool: Spool, scaling: Scaling) -> None:
        super().__init__(spool.rows, len(spool.kept), limits.SPOOL_CELLS)
        self._spool, self._scaling = spool, scaling
        size = self.count * self.width * spool.dtype.itemsize
        self.is_small = size <= limits.SPOOL_BYTES

    def _slice(self, part: slice) -> AbstractContextManager[Floats]:
        return nullcontext(self._scaling.apply(self._spool.read(part.start, part.stop)))

    def loaded(self, job: Job) -> ArrayRows:
        weights = None if self._weights is None else as_weights(self._weights)
        return ArrayRows(self._scaling.apply(self._spool.read()), weights)

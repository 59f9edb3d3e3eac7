"""Rows of numbers that are parsed once and read many times, in bounded memory."""

import tempfile
from collections.abc import Iterator, Sequence

import numpy as np

from dynaclust.base.arrays import Floats, Integers
from dynaclust.files import limits

_LEAST_SAMPLE = 5000


class Spool:
    """In memory while it is small, and then in a temporary file that has no name to clean up."""

    def __init__(self, width: int, dtype: type) -> None:
        self._file = tempfile.SpooledTemporaryFile(limits.SPOOL_BYTES)  # noqa: SIM115
        self._width = width
        self.dtype = np.dtype(dtype)
        self.rows = 0
        self.kept: Sequence[int] = range(width)  # The columns that reading gives.

    def append(self, rows: Floats) -> None:
        self._file.write(np.ascontiguousarray(rows, self.dtype).data)
        self.rows += len(rows)

    def close(self) -> None:
        self._file.close()

    def __iter__(self) -> Iterator[Floats]:
        """Chunks whose size depends on the width alone, and not on the file that they came from."""
        step = max(1, limits.BLOCK_CELLS // len(self.kept))
        return (self.read(start, start + step) for start in range(0, self.rows, step))

    def read(self, start: int = 0, stop: int | None = None) -> Floats:
        stop = self.rows if stop is None else min(stop, self.rows)
        rows = np.empty((stop - start, len(self.kept)), self.dtype)
        self._file.seek(start * self._width * self.dtype.itemsize)
        step = max(1, limits.BLOCK_CELLS // self._width)
        for part in np.split(rows, range(step, len(rows), step)):
            if list(self.kept) == list(range(self._width)):
                self._file.readinto(part.data)
            else:
                stored = np.empty((len(part), self._width), self.dtype)
                self._file.readinto(stored.data)
                part[:] = stored[:, self.kept]
        return rows

    def sample(self, cells: int) -> tuple[Floats, Integers]:
        """Every row of a small table, or repeatable random rows of a large one; and which."""
        count = max(cells // len(self.kept), _LEAST_SAMPLE)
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

"""Every row of a wide stream, kept so that it can be read again."""

import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from dynaclust.base.arrays import Floats
from dynaclust.base.runtime import Job
from dynaclust.data.rows import limits
from dynaclust.data.rows.sliced import SlicedRows
from dynaclust.data.rows.source import Chunk
from dynaclust.data.rows.spool import Spool


class KeptRows(SlicedRows):
    """The spool's last column holds the weights."""

    def __init__(self, width: int) -> None:
        super().__init__(0, width, limits.SPOOL_CELLS)
        self._spool, self._heaviest = Spool(width + 1, np.float64), 0.0
        self._dtype: np.dtype[Any] = np.dtype(np.float32)
        weakref.finalize(self, self._spool.close)

    def __reduce__(self) -> tuple[Any, ...]:
        return KeptRows, (self.width,), list(self.chunks(Job(1)))

    def __setstate__(self, chunks: list[Chunk]) -> None:
        for chunk in chunks:
            self.add(*chunk)

    def add(self, rows: Floats, weights: Floats | None) -> None:
        weights = np.ones(len(rows)) if weights is None else weights
        self._spool.append(np.column_stack([rows, weights]))
        self.count, self._heaviest = self._spool.rows, weights.max(initial=self._heaviest)
        self._dtype = np.promote_types(self._dtype, rows.dtype)

    def chunks(self, job: Job) -> Iterator[Chunk]:
        for table in self._spool:
            yield table[:, :-1].astype(self._dtype), table[:, -1].copy()

    def _slice(self, part: slice) -> AbstractContextManager[Floats]:
        return nullcontext(self._spool.read(part.start, part.stop)[:, :-1].astype(self._dtype))

"""A bounded sample of wide rows that depends on neither their order nor their chunks."""

from typing import NamedTuple

import numpy as np

from dynaclust._core import Runner
from dynaclust.base.arrays import Flags, Floats, finite_rows
from dynaclust.data.rows.distinct import KeyedRows, folded


class Findings(NamedTuple):
    parts: list[KeyedRows]
    weight: float
    rows_not_finite: int


class Sample:
    """The distinct rows of smallest hash, each with the weight of all its copies."""

    def __init__(self, size: int, seed: int) -> None:
        self._size, self._seed = size, seed
        self._parts: list[KeyedRows] = []
        self._held = 0
        self._ceiling = np.iinfo(np.uint64).max  # No row with a larger key can be in the sample.
        self._weight = 0.0
        self.rows_not_finite = 0

    def plan(self) -> tuple[int, int]:
        return self._size, self._seed

    def add(self, rows: Floats, weights: Floats | None, runner: Runner, /) -> None:
        keyed, finite = KeyedRows.of(rows, weights, self._seed), finite_rows(rows)
        self.rows_not_finite += len(rows) - int(np.count_nonzero(finite))
        self._weight += float(keyed.weights[finite].sum())
        self._hold(keyed.take(np.flatnonzero(finite & (keyed.weights > 0) & self._wants(keyed))))

    def findings(self) -> Findings:
        self._fold()
        return Findings(list(self._parts), self._weight, self.rows_not_finite)

    def absorb(self, findings: Findings, /) -> None:
        self._weight += findings.weight
        self.rows_not_finite += findings.rows_not_finite
        for part in findings.parts:
            self._hold(part.take(np.flatnonzero(self._wants(part))))

    def weighted_rows(self) -> tuple[Floats, Floats]:
        """The weights add up to that of all the rows, so sizes keep their meaning."""
        if self._weight == 0:
            raise ValueError("there is no finite row to cluster")
        self._fold()
        _, rows, weights = self._parts[0]
        is_whole = len(rows) < self._size
        return rows, weights if is_whole else weights * (self._weight / weights.sum())

    def _wants(self, keyed: KeyedRows) -> Flags:
        return keyed.keys <= self._ceiling

    def _hold(self, part: KeyedRows) -> None:
        if len(part.keys):
            self._parts.append(part)
            self._held += len(part.keys)
        if 2 * self._held > 3 * self._size:
            self._fold()

    def _fold(self) -> None:
        if self._parts:
            self._parts = [folded(self._parts, self._size)]
            self._held = len(self._parts[0].keys)
            if self._held == self._size:
                self._ceiling = int(self._parts[0].keys[-1])

"""A bounded sample of wide rows that depends on neither their order nor their chunks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dynaclust._core import Runner
from dynaclust.base.arrays import Flags, Floats, Integers, finite_rows
from dynaclust.base.blocks import blocks

_ODD = np.uint64(0x9E3779B97F4A7C15)
_HASHED_CELLS = 1 << 15  # At a time, so that the steps stay in the cache.


class KeyedRows(NamedTuple):
    keys: Integers
    rows: Floats
    weights: Floats

    @classmethod
    def of(cls, rows: Floats, weights: Floats | None, seed: int) -> "KeyedRows":
        return cls(_hashes(rows, seed), rows, np.ones(len(rows)) if weights is None else weights)

    def take(self, chosen: Integers) -> "KeyedRows":
        """A copy of the chosen rows."""
        return KeyedRows(self.keys[chosen], self.rows.take(chosen, axis=0), self.weights[chosen])


def folded(parts: Sequence[KeyedRows], most: int) -> KeyedRows:
    """One row for each of the `most` smallest keys."""
    whole = KeyedRows(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))
    order = np.argsort(whole.keys)
    keys = whole.keys[order]
    starts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
    weights = np.add.reduceat(whole.weights[order], starts)[:most]
    return KeyedRows(keys[starts[:most]], whole.rows.take(order[starts[:most]], axis=0), weights)


def _hashes(rows: Floats, seed: int) -> Integers:
    """64 bits for each row, the same in single and double precision and for either zero."""
    salts = _mixed(np.arange(1, rows.shape[1] + 1, dtype=np.uint64) + np.uint64(seed << 32))
    keys = np.empty(len(rows), np.uint64)
    for part in blocks(len(rows), _HASHED_CELLS // rows.shape[1]):
        bits = np.add(rows[part].T, 0.0, dtype=np.float64, order="C").view(np.uint64)
        bits += salts[:, None]
        keys[part] = _mixed(bits).sum(axis=0)
    return keys


def _mixed(bits: Integers) -> Integers:
    for _ in range(2):
        bits ^= bits >> np.uint64(32)
        bits *= _ODD
    bits ^= bits >> np.uint64(32)
    return bits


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

    def distinct_rows(self) -> float:
        """Among all that were added: counted, or else told from how small the hashes are."""
        self._fold()
        return self._held if self._held < self._size else self._size * 2.0**64 / self._ceiling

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

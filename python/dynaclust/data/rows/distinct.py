"""Distinct rows with their summed weights, in an order that depends on their values alone."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dynaclust.base.arrays import Floats, Integers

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
    step = 1 + _HASHED_CELLS // rows.shape[1]
    for start in range(0, len(rows), step):
        bits = np.add(rows[start : start + step].T, 0.0, dtype=np.float64, order="C").view(
            np.uint64
        )
        bits += salts[:, None]
        keys[start : start + step] = _mixed(bits).sum(axis=0)
    return keys


def _mixed(bits: Integers) -> Integers:
    for _ in range(2):
        bits ^= bits >> np.uint64(32)
        bits *= _ODD
    bits ^= bits >> np.uint64(32)
    return bits

"""A stream of narrow rows in bounded memory: distinct rows, rounded once there are too many."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from dynaclust._core import Runner
from dynaclust.arrays import Floats
from dynaclust.streaming import heuristics
from dynaclust.streaming.distinct import KeyedRows, finite_rows, folded


@dataclass(frozen=True)
class Cells:
    """Cells without bounds, of sides `units * 2**power`. Each is a whole number of finer ones."""

    corner: Floats
    units: Floats

    @classmethod
    def suiting(cls, rows: Floats) -> "Cells":
        """A column that is already rounded must put equally many values in each cell."""
        steps, values = np.array([_own_step(column) for column in rows.T]).T
        units = np.where(steps > 0, steps, 1)
        # A third of a step from a value is on no cell's edge, however small the cells are.
        return cls(values - steps / 3, np.ldexp(units, -np.round(np.log2(units)).astype(int)))

    def centres(self, rows: Floats, power: int) -> Floats:
        centres = np.empty(rows.shape)
        for axis, side in enumerate(np.ldexp(self.units, power)):
            with np.errstate(over="ignore"):
                cell = np.floor((rows[:, axis] - self.corner[axis]) / side)
            centres[:, axis] = (cell + 0.5) * side + self.corner[axis]
        return np.where(np.isfinite(centres), centres, rows)


class RoundedRows:
    """Only cells that hold a row take room, so strays and gaps between groups cost no detail."""

    def __init__(self, columns: int) -> None:
        self._rows: Floats = np.empty((0, columns))
        self._weights: Floats = np.empty(0)
        self._new_rows, self._new_weights = bytearray(), bytearray()
        self._cells: Cells | None = None
        self._power = 0

    def add(self, rows: Floats, weights: Floats | None, runner: Runner, /) -> None:
        weights = np.ones(len(rows)) if weights is None else weights
        for start in range(0, len(rows), heuristics.STREAM_ROWS):
            part = slice(start, start + heuristics.STREAM_ROWS)
            self._new_rows += np.ascontiguousarray(rows[part], np.float64).data
            self._new_weights += np.ascontiguousarray(weights[part], np.float64).data
            if len(self._new_weights) > heuristics.STREAM_ROWS * self._weights.itemsize:
                self._fold()

    def weighted_rows(self) -> tuple[Floats, Floats]:
        rows: Floats = np.frombuffer(self._new_rows).reshape(-1, self._rows.shape[1])
        if self._cells is not None:
            rows = self._cells.centres(rows, self._power)
        weights = np.frombuffer(self._new_weights)
        return np.concatenate([self._rows, rows]), np.concatenate([self._weights, weights])

    def _fold(self) -> None:
        rows, weights = self.weighted_rows()
        if not (usable := finite_rows(rows) & (weights > 0)).all():
            rows, weights = rows[usable], weights[usable]
        _, rows, weights = folded([KeyedRows.of(rows, weights)])
        if len(rows) > heuristics.STREAM_ROWS or self._cells is not None:
            rows, weights = self._within_budget(rows, weights)
        self._rows, self._weights = rows, weights
        self._new_rows, self._new_weights = bytearray(), bytearray()

    def _within_budget(self, rows: Floats, weights: Floats) -> tuple[Floats, Floats]:
        varying = sum(column.min() < column.max() for column in rows.T)
        budget = heuristics.STREAM_ROWS if varying > 1 else heuristics.STREAM_VALUES_OF_ONE_COLUMN
        if len(rows) <= budget:
            return rows, weights
        cells = self._cells or Cells.suiting(rows)

        def is_coarse_enough(power: int) -> bool:
            keys = np.sort(KeyedRows.of(cells.centres(rows, power), weights).keys)
            return bool(np.count_nonzero(keys[1:] != keys[:-1]) < budget)

        finest = self._power + 1 if self._cells else _least_power(rows)
        powers = range(finest, min(np.frexp(np.abs(rows).max())[1], 1020))
        self._cells, self._power = cells, finest + bisect_left(powers, True, key=is_coarse_enough)
        _, rows, weights = folded([KeyedRows.of(cells.centres(rows, self._power), weights)])
        return rows, weights


def _least_power(rows: Floats) -> int:
    """Cells smaller than this join no rows."""
    least = min(np.diff(np.unique(column)).min(initial=np.inf) for column in rows.T)
    return max(int(np.frexp(least)[1]) - 1, -1020)


def _own_step(column: Floats) -> tuple[float, float]:
    """The step that a column was rounded to and one of its values, or zeros."""
    values = np.unique(column)
    if len(values) < 2:
        return 0, 0
    gaps = np.diff(values)
    least = gaps[gaps < 1.1 * gaps.min()]
    return (least.mean(), values[len(values) // 2]) if 2 * len(least) > len(gaps) else (0, 0)

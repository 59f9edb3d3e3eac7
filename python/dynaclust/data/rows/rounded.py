"""A stream of narrow rows in bounded memory: distinct rows, rounded once there are too many."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dynaclust._core import Runner
from dynaclust._core.grid import CellCounts
from dynaclust.base.arrays import Floats
from dynaclust.base.runtime import Job
from dynaclust.data.rows import limits

_AXES = 3  # Of the core's cells, whatever the columns.
_MOST_POWER = 1020  # Of two, in a double, with room to spare.


@dataclass(frozen=True)
class Cells:
    """Cells of sides `units * 2**power`. Each is a whole number of those of a lower power."""

    corner: Floats
    units: Floats  # Near 1, or 0 for no rounding.
    power: int = 0

    @classmethod
    def finest_for(cls, rows: Floats) -> "Cells":
        """A column that is already rounded must put equally many values in each cell."""
        least_gaps, steps, values = np.array([_spacing(column) for column in rows.T]).T
        units = np.where(steps > 0, steps, 1)
        return cls(
            values - steps / 3,  # On no cell's edge, however small the cells are.
            np.ldexp(units, -np.round(np.log2(units)).astype(int)),
            max(int(np.frexp(least_gaps.min())[1]) - 2, -_MOST_POWER),
        )

    @property
    def sides(self) -> Floats:
        return np.ldexp(self.units, self.power)

    def empty_counts(self) -> CellCounts:
        padding = [0.0] * (_AXES - len(self.corner))
        return CellCounts([*self.corner, *padding], [*self.sides, *padding])


class RoundedRows:
    """Only cells that hold a row take room, so strays and gaps between groups cost no detail."""

    def __init__(self, columns: int) -> None:
        self.cells = Cells(np.zeros(columns), np.zeros(columns))
        self._most = limits.STREAM_ROWS
        self._counts = self.cells.empty_counts()

    def __getstate__(self) -> tuple[Any, ...]:
        return self.cells, self._most, *self.weighted_rows()

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.cells, self._most, rows, weights = state
        self._recount(rows, weights, Job().runner)

    def add(self, rows: Floats, weights: Floats | None, runner: Runner, /) -> None:
        while len(rows):
            taken = self._counts.add(rows, weights, self._most, runner)
            rows, weights = rows[taken:], None if weights is None else weights[taken:]
            while len(self._counts) > self._most:
                self._coarsen(runner)

    def weighted_rows(self) -> tuple[Floats, Floats]:
        cells = self._counts.cells()
        return cells[:, : len(self.cells.corner)].copy(), cells[:, -1].copy()

    def _coarsen(self, runner: Runner) -> None:
        rows, weights = self.weighted_rows()
        cells = self.cells if self.cells.units.any() else Cells.finest_for(rows)
        is_line = sum(column.min() < column.max() for column in rows.T) == 1
        most = limits.STREAM_VALUES_OF_ONE_COLUMN if is_line else limits.STREAM_ROWS
        widest = min(int(np.frexp(np.abs(rows).max())[1]), _MOST_POWER)

        def leaves_room(power: int) -> bool:
            filled = replace(cells, power=power).empty_counts().estimate_cells(rows)
            return filled <= limits.FULL_AFTER_ROUNDING * most

        power = cells.power + 1
        power += bisect_left(range(power, widest), True, key=leaves_room)
        self.cells, self._most = replace(cells, power=power), most
        self._recount(rows, weights, runner)

    def _recount(self, rows: Floats, weights: Floats, runner: Runner) -> None:
        self._counts = self.cells.empty_counts()
        self._counts.add(rows, weights, len(rows), runner)


def _spacing(column: Floats) -> tuple[float, float, float]:
    """The least gap between values; then the step that they were rounded to and one, or zeros."""
    values = np.unique(column)
    gaps = np.diff(values)
    least = gaps.min(initial=np.inf)
    steps = gaps[gaps < 1.1 * least]
    return (
        (least, steps.mean(), values[len(values) // 2])
        if 2 * len(steps) > len(gaps)
        else (least, 0, 0)
    )

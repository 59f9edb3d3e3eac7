"""The predictor that version 0.1 fitted on the grid, and that its files hold."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

from dynaclust._core import grid as core
from dynaclust.base.arrays import Floats, Integers, Table, dense
from dynaclust.base.runtime import Job
from dynaclust.model.hierarchy import Placement, Surroundings


@dataclass(frozen=True, repr=False)
class NestedGrids:
    """A row starts in the first grid, whose cell leads to a finer grid, a basin or noise."""

    grids: Floats  # For each grid: the origin, cells in a unit, and cells, of three axes.
    roundings: Floats  # In the same form, the lattice that rows are first rounded to, if any.
    bandwidths: Floats  # In cells.
    targets: Integers  # For each cell of each grid: a basin, -1 for noise, or -2 - a later grid.
    levels: Floats  # The effective count in the cell.
    floors: Floats  # For each basin, the level at or below which a row is noise.

    def __reduce__(self) -> tuple[Any, ...]:
        return NestedGrids, self._arrays()

    def _arrays(self) -> tuple[Any, ...]:
        return tuple(getattr(self, item.name) for item in fields(self))

    @cached_property
    def _atlas(self) -> core.Atlas:
        return core.Atlas(*self._arrays())

    def place(self, points: Table, job: Job) -> Placement:
        return Placement(*self._atlas.place(dense(points), job.runner))

    def surroundings(self, points: Table, job: Job) -> Surroundings:
        basins, pulls = self._atlas.surroundings(dense(points), job.runner)
        shape = (points.shape[0], 2 ** points.shape[1])
        return Surroundings(self.place(points, job), basins.reshape(shape), pulls.reshape(shape))

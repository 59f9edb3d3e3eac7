"""The predictor of a fit on the grid."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from dynaclust._core import grid as core
from dynaclust.base.arrays import Floats, Integers, Table, dense
from dynaclust.base.runtime import Job
from dynaclust.model.hierarchy import Placement, Surroundings

MOST_COLUMNS = 3


@dataclass(frozen=True, repr=False)
class SiteMap:
    """A row takes after the site that stands for it, or else after the nearest."""

    frame: Floats  # The map from rows to the space of the sites, as the core writes it.
    points: Floats
    depths: Integers  # A site stands for a cell of side 2 ** -depth, or at 32767 for itself alone.
    basins: Integers  # -1 for noise.
    rivals: Integers  # The basin of the next nearest cluster, or -1.
    levels: Floats
    rival_shares: Floats
    reaches: Floats  # The level of a new row fades over this distance from the site.
    noise: bool  # Whether rows beyond that reach are noise.

    @classmethod
    def of(cls, built: core.SiteMap) -> "SiteMap":
        predictor = cls(*built.arguments())
        vars(predictor)["_built"] = built  # The arrays are views of it.
        return predictor

    def __reduce__(self) -> tuple[Any, ...]:
        return SiteMap, self._arguments()

    def _arguments(self) -> tuple[Any, ...]:
        return tuple(getattr(self, item.name) for item in fields(self))

    @cached_property
    def _built(self) -> core.SiteMap:
        return core.SiteMap(*self._arguments())

    def place(self, points: Table, job: Job) -> Placement:
        return Placement(*self._built.place(dense(points), job.runner))

    def surroundings(self, points: Table, job: Job) -> Surroundings:
        basins, levels, sites = self._built.place_at_sites(dense(points), job.runner)
        shares = self.rival_shares.take(sites)
        around = np.column_stack([basins, self.rivals.take(sites)])
        return Surroundings(
            Placement(basins, levels), around, np.column_stack([1 - shares, shares])
        )

"""A predictor that looks each row up in one dense grid."""

from dataclasses import dataclass

import numpy as np

from dynaclust.base.arrays import NOISE, Floats, Integers, Table, dense
from dynaclust.base.runtime import Job
from dynaclust.model.hierarchy import Placement, Surroundings
from dynaclust.model.lattice import Lattice


@dataclass(frozen=True)
class Raster:
    """Of the six steps, it is the field as it stood at the chosen time."""

    lattice: Lattice
    basins: Integers  # For each cell, in flat order, a basin of the cell's cluster, or -1.
    levels: Floats  # u, where it is above zero.
    endless: bool  # Whether rows off the grid belong to its nearest cell, or are noise.

    def place(self, points: Table, job: Job) -> Placement:
        cells = self.lattice.cells_of(dense(points), clip=self.endless)
        inside = cells >= 0
        return Placement(np.where(inside, self.basins[cells], NOISE), self.levels[cells] * inside)

    def surroundings(self, points: Table, job: Job) -> Surroundings:
        """Regions have sharp edges, so only a row's own cell pulls it."""
        placement = self.place(points, job)
        return Surroundings(placement, placement.basin[:, None], np.ones((points.shape[0], 1)))

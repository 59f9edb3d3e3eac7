"""A predictor that looks each row up in one dense grid."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import issparse

from dynaclust.base.arrays import NOISE, Floats, Integers
from dynaclust.base.runtime import Job
from dynaclust.model.hierarchy import Placement
from dynaclust.model.lattice import Lattice
from dynaclust.neural_field.state import as_points


@dataclass(frozen=True)
class FrozenField:
    """The medium: the field as it stood at the chosen time."""

    lattice: Lattice
    basins: Integers  # For each cell, in flat order, a basin of the cell's cluster, or -1.
    levels: Floats  # u, where it is above zero.
    endless: bool  # Whether rows off the grid belong to its nearest cell, or are noise.

    def __post_init__(self) -> None:
        if not self.basins.shape == self.levels.shape == (np.prod(self.lattice.shape),):
            raise ValueError("a field needs one basin and one level for each cell")

    def place(self, points: Any, job: Job) -> Placement:
        cells = self.lattice.cells_of(_dense(points), clip=self.endless)
        inside = cells >= 0
        return Placement(np.where(inside, self.basins[cells], NOISE), self.levels[cells] * inside)

    def surroundings(self, points: Any, job: Job) -> tuple[Integers, Floats]:
        """Regions have sharp edges, so only a row's own cell pulls it."""
        basins = self.place(points, job).basin[:, None]
        return basins, np.ones(basins.shape)


def _dense(points: Any) -> Floats:
    # Four columns are enough to be refused, so a wide sparse matrix is never expanded.
    return as_points(points[:, :4].toarray() if issparse(points) else points)

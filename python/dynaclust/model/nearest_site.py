"""A fitted graph, in which new rows take after the sites nearest to them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from dynaclust.base.arrays import NOISE, Floats, Integers
from dynaclust.base.runtime import Job
from dynaclust.data.neighbours import Index
from dynaclust.methods.graph.heuristics import VOTERS
from dynaclust.model.hierarchy import Placement


@dataclass(frozen=True)
class GraphMedium:
    """Arrays have an entry for each site, and lengths are multiples of `unit`."""

    index: Index
    unit: float
    basin: Integers  # -1 for noise.
    reach: Floats  # The mean distance to its nearest neighbours.
    horizon: Floats  # A row farther from it than this is noise. Infinite if nothing is.

    def __post_init__(self) -> None:
        if not self.basin.shape == self.reach.shape == self.horizon.shape == (self.index.sites,):
            raise ValueError("a graph needs a basin, a reach and a horizon for each site")

    def place(self, points: Any, job: Job) -> Placement:
        found = self.index.query(points, 1, job)
        return self.placed(found.indices[:, 0], found.distances[:, 0] / self.unit)

    def placed(self, sites: Integers, gaps: Floats) -> Placement:
        """Rows at these distances from their nearest sites. The level is one over the reach."""
        inside = (sites >= 0) & (gaps <= self.horizon[sites])
        level = np.where(sites >= 0, 1 / np.maximum(self.reach[sites], gaps), 0)
        return Placement(np.where(inside, self.basin[sites], NOISE), level.astype(np.float32))

    def surroundings(self, points: Any, job: Job) -> tuple[Integers, Floats]:
        found = self.index.query(points, VOTERS, job)
        basins = np.where(found.indices >= 0, self.basin[found.indices], NOISE)
        stretch = found.distances / self.unit / self.reach[found.indices]
        return basins, np.hypot(1, stretch) ** -2.0

"""A predictor in which new rows take after the sites nearest to them."""

from dataclasses import dataclass

import numpy as np

from dynaclust.base.arrays import NOISE, Floats, Integers, Table, look_up
from dynaclust.base.runtime import Job
from dynaclust.data.neighbours import Index
from dynaclust.model.hierarchy import Placement, Surroundings


@dataclass(frozen=True)
class NearestSite:
    """Arrays have an entry for each site, and lengths are multiples of `unit`."""

    index: Index
    basin: Integers  # -1 for noise.
    noise_radius: Floats  # A row farther from it than this is noise. Infinite if nothing is.
    unit: float = 1.0
    core_distance: Floats | None = None  # The mean distance to its nearest neighbours, or else 1.
    voters: int = 1  # The sites around a row that share out its membership.

    def place(self, points: Table, job: Job) -> Placement:
        found = self.index.query(points, 1, job)
        return self.placed(found.indices[:, 0], found.distances[:, 0] / self.unit)

    def placed(self, sites: Integers, gaps: Floats) -> Placement:
        """Rows at these distances from their nearest sites."""
        inside = (sites >= 0) & (gaps <= self.noise_radius[sites])
        level = np.where(sites >= 0, 1 / np.maximum(self._core_of(sites), gaps), 0)
        return Placement(np.where(inside, self.basin[sites], NOISE), level.astype(np.float32))

    def surroundings(self, points: Table, job: Job) -> Surroundings:
        found = self.index.query(points, self.voters, job)
        stretch = found.distances / self.unit / self._core_of(found.indices)
        pulls = np.hypot(1, stretch) ** -2.0
        return Surroundings(self.place(points, job), look_up(self.basin, found.indices), pulls)

    def _core_of(self, sites: Integers) -> Floats | float:
        return 1.0 if self.core_distance is None else self.core_distance[sites]

"""The six steps' clusterings as a hierarchy."""

from dataclasses import KW_ONLY, dataclass

import numpy as np

from dynaclust._core import hierarchy as core
from dynaclust.base.arrays import NOISE, Floats, Integers
from dynaclust.model.clusterings import Clusterings
from dynaclust.model.hierarchy import Hierarchy


@dataclass(frozen=True, repr=False)
class SteppedHierarchy(Hierarchy):
    _: KW_ONLY
    clusterings: Clusterings
    chosen: int  # The index of the clustering that the tree is nested around.
    least_mass: float  # A lighter region counts as noise.
    contacts: Integers  # Pairs of neighbouring basins, nearest first.

    @property
    def chosen_time(self) -> float:
        return float(self.clusterings.times[self.chosen])

    def region_counts(self) -> tuple[Floats, Integers]:
        counts = self.clusterings.region_counts
        changed = np.diff(counts, prepend=-1) != 0
        return self.clusterings.times[changed], counts[changed]

    def lifetimes(self, cluster_of_basin: Integers) -> Floats:
        """Definition 1 for the clusters of the chosen clustering; the tree's measure for others."""
        chosen = self._regions(self.chosen)
        counted = (chosen != NOISE) & (cluster_of_basin != NOISE)
        pairs = np.unique([chosen[counted], cluster_of_basin[counted]], axis=1)
        lifetimes = super().lifetimes(cluster_of_basin)
        if pairs.shape[1] == len(lifetimes) == len(np.unique(pairs[0])):
            of_basins = self.clusterings.cluster_lifetimes(self.chosen)
            lifetimes[cluster_of_basin[counted]] = of_basins[counted]
        return lifetimes

    def _regions_at(self, time: float) -> Integers:
        index = self.clusterings.index_at(time)
        if index < 0:
            raise ValueError(f"the first clustering is at time {self.clusterings.times[0]:g}")
        return self._without_noise(self._regions(index))

    def _grown_to(self, n_clusters: int) -> Integers:
        grown = super()._grown_to(n_clusters)
        return self._without_noise(np.where(self._regions(self.chosen) == NOISE, NOISE, grown))

    def _regions(self, index: int) -> Integers:
        return heavy_regions(self.clusterings.excited[index], self.basins.mass, self.least_mass)

    def _without_noise(self, groups: Integers) -> Integers:
        """If noise is not wanted, it joins the cluster that its neighbours lead to first."""
        if self.noise:
            return groups
        labelled = np.flatnonzero(groups != NOISE)
        if not len(labelled):
            return np.zeros_like(groups)
        return groups[labelled[core.grow_from_seeds(len(groups), self.contacts, labelled)]]


def heavy_regions(regions: Integers, mass: Floats, least_mass: float) -> Integers:
    return np.where(np.bincount(regions + 1, mass)[regions + 1] >= least_mass, regions, NOISE)

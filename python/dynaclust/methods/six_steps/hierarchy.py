"""The six steps' clusterings as a hierarchy.

The paper calls its clusterings nested, but inhibition can also split a region or put it out. A cut
by time therefore reads the clustering itself, while the tree, which gives the linkage and the cuts
by count, is nested around the chosen clustering. Where the clusterings are nested, the two agree.
"""

from dataclasses import KW_ONLY, dataclass

import numpy as np

from dynaclust._core import hierarchy as core
from dynaclust.base.arrays import NOISE, Floats, Integers
from dynaclust.methods.six_steps.clusterings import Clusterings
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


def nested_tree(
    regions: Integers, times: Floats, chosen: int, mass: Floats, contacts: Integers
) -> tuple[Floats, Integers, Floats, Integers]:
    """A hierarchy's births, joins, join times and ranking, from a row of regions for each time."""
    births, pairs, pair_times = _nested_joins(regions, times, chosen)
    # What the field never joins is joined at the end, nearest first.
    pairs = np.vstack([pairs, contacts])
    pair_times = np.append(pair_times, np.full(len(contacts), times[-1]))
    counted = np.where(regions[chosen] == NOISE, 0, mass)
    by_seniority = np.lexsort([-counted.astype(np.float32), births])
    members = by_seniority[counted[by_seniority] > 0]
    seeds = np.unique(_first_of_each(members, regions[chosen, members]))
    return births, *core.span_basins(births, counted, seeds, pairs, pair_times, times[-1])


def _nested_joins(regions: Integers, times: Floats, chosen: int) -> tuple[Floats, Integers, Floats]:
    """Each basin's birth, and pairs of basins with the time from which they count as joined.

    Before the chosen time only what lasts until then counts; after it, nothing is undone.
    """
    births = np.full(regions.shape[1], times[-1])
    pairs, join_times = [], []

    def join(members: Integers, leaders: Integers, index: int) -> None:
        pairs.append(np.column_stack([members, leaders])[members != leaders])
        join_times.append(np.full(len(pairs[-1]), times[index]))

    for index in range(len(times) - 1, chosen, -1):
        births[regions[index] != NOISE] = times[index]
    leaders: Integers = np.arange(len(births))
    for index in range(chosen + 1, len(times)):
        members = np.flatnonzero(regions[index] != NOISE)
        current = _first_of_each(members, regions[index, members])
        moved = current != leaders[members]
        join(members[moved], current[moved], index)
        leaders[members] = current

    members = np.flatnonzero(regions[chosen] != NOISE)
    leaders = _first_of_each(members, regions[chosen, members])
    for index in range(chosen, -1, -1):
        births[members] = times[index]
        earlier = regions[index - 1, members] if index else np.full(len(members), NOISE)
        stays = earlier != NOISE
        keys = leaders[stays].astype(np.int64) << 32 | earlier[stays]
        current = members.copy()
        current[stays] = _first_of_each(members[stays], keys)
        moved = (current == members) & (current != leaders)
        join(members[moved], leaders[moved], index)
        members, leaders = members[stays], current[stays]
    return births, np.concatenate(pairs), np.concatenate(join_times)


def _first_of_each(members: Integers, groups: Integers) -> Integers:
    """For each member, the first member of its group."""
    _, first, group = np.unique(groups, return_index=True, return_inverse=True)
    return members[first][group]

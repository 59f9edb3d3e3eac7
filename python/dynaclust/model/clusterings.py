"""The family of clusterings that an evolving field gives, and their lifetimes."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dynaclust.base.arrays import Floats, Integers


@dataclass(frozen=True, repr=False)
class Clusterings:
    """One clustering for each time. A basin is the data that is never parted at any of them.

    Something seen from one time until just before another has lived for their difference. What
    is still there at the last time has lived until then.
    """

    times: Floats
    region_counts: Integers  # The paper's π(t).
    clusters: Integers  # A row for each time. From π(t) up, the numbers are negative peaks.

    @cached_property
    def excited(self) -> Integers:
        """`clusters`, with -1 for every negative peak."""
        return np.where(self.clusters < self.region_counts[:, None], self.clusters, -1)

    def index_at(self, time: float) -> int:
        """Of the last clustering up to that time; -1 before the first."""
        if np.isnan(time):
            raise ValueError("time must be a number, not NaN")
        return int(np.searchsorted(self.times, time * (1 + 1e-6), side="right")) - 1

    def cluster_lifetimes(self, index: int) -> Floats:
        """Definition 1, at times[index]: for each basin, how long its cluster keeps its members."""
        own = self.clusters[index]
        lifetimes = np.zeros(len(own))
        durations = np.diff(self.times, append=self.times[-1])
        for others in range(index, len(self.times)), range(index - 1, -1, -1):
            alive = np.ones(len(own), dtype=bool)
            for other in others:
                alive &= _unchanged(own, self.clusters[other])
                if not alive.any():
                    break
                lifetimes[alive] += durations[other]
        return lifetimes

    def clustering_lifetimes(self) -> Floats:
        """Definition 2: for each time, how long that time's whole clustering lasts."""
        pairs = zip(self.clusters, self.clusters[1:], strict=False)
        return self._spell_lengths([not _unchanged(*pair).all() for pair in pairs])

    def t_lifetimes(self) -> Floats:
        """Definition 3: for each time, the longest spell with that time's number of regions."""
        longest = np.zeros(self.region_counts.max() + 1)
        np.maximum.at(longest, self.region_counts, self.region_spells())
        return longest[self.region_counts]

    def region_spells(self) -> Floats:
        """For each time, the length of the spell around it in which π(t) does not change."""
        return self._spell_lengths(np.diff(self.region_counts) != 0)

    def _spell_lengths(self, changes: Iterable[bool]) -> Floats:
        spell = np.cumsum([0, *changes])
        lengths: Floats = np.bincount(spell, np.diff(self.times, append=self.times[-1]))[spell]
        return lengths


def _unchanged(first: Integers, second: Integers) -> Integers:
    """For each basin, whether its cluster has the same members in both clusterings."""
    partner = np.zeros(first.max() + 1, dtype=second.dtype)
    partner[first] = second
    undivided = np.bincount(first, partner[first] != second) == 0
    same: Integers = undivided[first] & (np.bincount(first)[first] == np.bincount(second)[second])
    return same

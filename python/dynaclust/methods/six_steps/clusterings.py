"""The family of clusterings that an evolving field gives (steps 5 and 6), and their lifetimes."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dynaclust._core import Runner
from dynaclust.base.arrays import Floats, Integers
from dynaclust.neural_field.state import FieldState, clusters_of

MOST_ENTRIES = 2**27  # In the table of clusterings, of which a fit holds three: 1.6 GB.


@dataclass(frozen=True, repr=False)
class Clusterings:
    """One clustering for each time. A basin is the data that is never parted at any of them.

    Something seen from one time until just before another has lived for their difference. What
    is still there at the last time has lived until then.
    """

    times: Floats
    region_counts: Integers  # The paper's π(t).
    clusters: Integers  # A row for each time. From π(t) up, the numbers are negative peaks.

    def __post_init__(self) -> None:
        if not (
            self.clusters.ndim == 2
            and len(self.times) == len(self.region_counts) == len(self.clusters) > 0
        ):
            raise ValueError("each time needs one region count and one row of clusters")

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


def watch(
    states: Iterable[FieldState], cells: Integers, runner: Runner
) -> tuple[Clusterings, Integers]:
    """Steps 3 to 6 for the cells that hold data. Also gives each of those cells' basin."""
    times, counts = [], []
    rows: list[tuple[Integers, Integers]] = []
    basin = np.zeros(len(cells), dtype=np.int32)
    witnesses = np.zeros(1, dtype=np.intp)  # For each basin, a cell that has never left it.
    for state in states:
        clusters, count = clusters_of(cells, state.u, runner)
        parted = np.flatnonzero(clusters != clusters[witnesses][basin])
        keys = basin[parted].astype(np.int64) << 32 | clusters[parted]
        _, first, new_basin = np.unique(keys, return_index=True, return_inverse=True)
        parents: Integers = basin[parted[first]]
        basin[parted] = len(witnesses) + new_basin
        witnesses = np.append(witnesses, parted[first])
        if (len(rows) + 1) * len(witnesses) > MOST_ENTRIES:
            raise ValueError(
                f"the clusterings of {len(witnesses):,} groups of rows at {len(rows) + 1:,} times "
                "are too many to keep: ask for fewer times, or raise the field's input_sigma"
            )
        times.append(state.time)
        counts.append(count)
        rows.append((clusters[witnesses], parents))
        if count and np.all(clusters == clusters[0]) and clusters[0] < count:
            break

    # A basin that parted from another shares that one's past.
    table = np.empty((len(rows), len(witnesses)), dtype=np.int32)
    for index, (row, parents) in enumerate(rows):
        table[:index, len(row) - len(parents) : len(row)] = table[:index, parents]
        table[index, : len(row)] = row
    return Clusterings(np.array(times), np.array(counts), table), basin

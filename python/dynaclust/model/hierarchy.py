"""The tree of excited regions, and cuts through it."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import NamedTuple, Protocol

import numpy as np

from dynaclust._core import hierarchy as core
from dynaclust.base.arrays import NOISE, Floats, Integers, PerRow, components, number_by_size
from dynaclust.base.checks import ABOVE_ZERO, check_number


@dataclass(frozen=True)
class Placement:
    """Where rows lie in a field."""

    basin: Integers  # -1 for noise.
    level: Floats  # The field's input at the row, in the units of `Basins.peak`.

    def map(self, function: Callable[["Placement"], PerRow]) -> PerRow:
        return function(self)


class Surroundings(NamedTuple):
    placement: Placement
    basins: Integers  # For each row, those of a few neurons around it, or -1.
    pulls: Floats  # Of each of them.


class PlacedRows(Protocol):
    """The training rows' placement, held in memory or worked out chunk by chunk."""

    def map(self, function: Callable[[Placement], PerRow]) -> PerRow:
        """One array from `function`, which gives a value for each row of a placement."""


@dataclass(frozen=True)
class Basins:
    """The hierarchy's leaves: for each peak of the field, the rows that climb to it."""

    birth: Floats  # When the peak ignites.
    peak: Floats  # The input there.
    significance: Floats  # Of the peak over its saddle, in standard deviations.
    mass: Floats  # The weight of its rows. Noise is left out of this and what follows.
    centre: Floats  # Their mean, a row for each basin; no columns if there are no coordinates.
    scatter: Floats  # Their weighted sum of squared distances from the centre.
    volume: Floats  # The length, area or volume that they cover; NaN where that has no meaning.
    confidence: Floats | None = None  # That the cluster which it seeds matches a true one.
    inlier: Floats | None = None  # The input at which an outlier score is 0, if not the peak.


@dataclass(frozen=True, repr=False)
class Hierarchy:
    """How the excited regions merge as the field evolves. Cuts need no new fit, and are nested."""

    basins: Basins
    joins: Integers  # A spanning tree of the basins: a pair for each merge, in order of time.
    join_times: Floats
    end_time: float  # No birth or join is later.
    ranking: Integers  # The first k of these basins seed the cut into k clusters.
    rows: PlacedRows
    noise: bool = True  # Whether the rows of a peak that has not yet ignited are noise.
    # For each of the ranking, the least resolution at which it seeds a cluster. They never fall.
    resolutions: Floats | None = None

    def __repr__(self) -> str:
        return f"Hierarchy({len(self.basins.birth)} basins, times up to {self.end_time:.3g})"

    @property
    def max_clusters(self) -> int:
        return len(self.ranking)

    def cut(
        self,
        n_clusters: int | None = None,
        *,
        time: float | None = None,
        resolution: float | None = None,
    ) -> PerRow:
        """Label the training rows: with exactly `n_clusters`, at a `resolution` or at a `time`."""
        return self.label_rows(self.partition(n_clusters, time=time, resolution=resolution))

    def label_rows(self, cluster_of_basin: Integers) -> PerRow:
        return self.rows.map(labeller(cluster_of_basin))

    def partition(
        self,
        n_clusters: int | None = None,
        *,
        time: float | None = None,
        resolution: float | None = None,
    ) -> Integers:
        """The same cut as a label for each basin."""
        if sum(given is not None for given in (n_clusters, time, resolution)) != 1:
            raise ValueError("give either n_clusters or time or resolution")
        if time is not None:
            groups = self._regions_at(time)
        elif n_clusters is not None:
            groups = self._grown_to(n_clusters)
        elif count := self._count_at(resolution):
            groups = self._grown_to(count)
        else:
            groups = np.full(len(self.basins.birth), NOISE, np.int32)
        return number_by_size(groups, self.basins.mass)

    def confidences(self, cluster_of_basin: Integers) -> Floats | None:
        """Each cluster's is its seed's, less as it grows unlike the seed's default cluster."""
        if self.basins.confidence is None or self.resolutions is None:
            return None
        clusters, ranks = np.unique(cluster_of_basin[self.ranking], return_index=True)
        ranks = ranks[clusters != NOISE]
        seeds = self.ranking[ranks]
        now, by_default = (
            np.bincount(cut + 1, self.basins.mass)[cut[seeds] + 1]
            for cut in (cluster_of_basin, self.partition(resolution=1))
        )
        likeness = np.minimum(now, by_default) / np.maximum(now, by_default)
        is_default = self.resolutions[ranks] <= 1
        confidences: Floats = self.basins.confidence[seeds] * np.where(is_default, likeness**2, 1)
        return confidences

    def _count_at(self, resolution: float | None) -> int:
        check_number("resolution", resolution, Real, ABOVE_ZERO)
        if self.resolutions is None:
            raise ValueError(
                "a model of the paper's six steps, or one saved by version 0.1, has no "
                "resolutions; cut it by n_clusters"
            )
        return int(np.count_nonzero(self.resolutions <= np.float64(resolution)))

    def _grown_to(self, n_clusters: int) -> Integers:
        if not isinstance(n_clusters, Integral) or not 1 <= n_clusters <= self.max_clusters:
            raise ValueError(
                f"n_clusters={n_clusters!r} is not possible: this hierarchy can be cut into a "
                f"whole number of clusters, at least 1 and at most {self.max_clusters}"
            )
        return core.grow_from_seeds(len(self.basins.birth), self.joins, self.ranking[:n_clusters])

    def _regions_at(self, time: float) -> Integers:
        if np.isnan(time):
            raise ValueError("time must be a number, not NaN")
        made = self.joins[self.join_times <= time]
        regions = components(made[:, 0], made[:, 1], len(self.basins.birth))
        excited = np.bincount(regions, self.basins.birth <= time) > 0
        return np.where(excited[regions], regions, NOISE) if self.noise else regions

    def region_counts(self) -> tuple[Floats, Integers]:
        """The times at which the number of regions changes, and the number from each time on."""
        events = np.concatenate([self.basins.birth, self.join_times])
        changes = np.repeat([1, -1], [len(self.basins.birth), len(self.join_times)])
        times, event = np.unique(events, return_inverse=True)
        return times, np.cumsum(np.bincount(event, changes)).astype(np.int64)

    def lifetimes(self, cluster_of_basin: Integers) -> Floats:
        """For each cluster, the time from its first ignition until it meets another."""
        count = cluster_of_basin.max(initial=NOISE) + 1
        born, met = np.full((2, count + 1), self.end_time)  # The spare last entry takes the noise.
        np.minimum.at(born, cluster_of_basin, self.basins.birth)
        sides = cluster_of_basin[self.joins]
        between = sides[:, 0] != sides[:, 1]
        np.minimum.at(met, sides[between].ravel(), np.repeat(self.join_times[between], 2))
        lifetimes: Floats = np.maximum(met - born, 0)[:-1]
        return lifetimes

    def to_linkage(self) -> Floats:
        """A SciPy linkage of the training rows, whose heights are evolution times.

        A basin's rows join when its peak ignites, and noise joins last, at `end_time`.
        """
        basin = np.asarray(self.rows.map(lambda placement: placement.basin))
        return core.linkage(basin, self.basins.birth, self.joins, self.join_times, self.end_time)


def labeller(cluster_of_basin: Integers) -> Callable[[Placement], Integers]:
    return lambda placement: core.label_basins(placement.basin, cluster_of_basin)

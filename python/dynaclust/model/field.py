"""A fitted field on any medium: labels, memberships and the table of clusters."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from dynaclust._core import hierarchy as core
from dynaclust.base.arrays import NOISE, Floats, Integers, PerRow, Table
from dynaclust.base.runtime import Job
from dynaclust.model.hierarchy import Hierarchy, Placement, Surroundings, labeller

if TYPE_CHECKING:
    import polars as pl


class Predictor(Protocol):
    """What a fit keeps of its medium. It holds data alone, and no tuned constant."""

    def place(self, points: Table, job: Job) -> Placement:
        """Where rows fall. Training rows fall where they did; rows that are not finite, nowhere."""

    def surroundings(self, points: Table, job: Job) -> Surroundings:
        """The same, with what pulls at each row."""


@dataclass(frozen=True)
class FieldModel:
    medium: Predictor
    hierarchy: Hierarchy
    cluster_of_basin: Integers

    @property
    def n_clusters(self) -> int:
        return int(self.cluster_of_basin.max(initial=NOISE)) + 1

    def labels(self) -> PerRow:
        return self.hierarchy.label_rows(self.cluster_of_basin)

    def lifetimes(self) -> Floats:
        return self.hierarchy.lifetimes(self.cluster_of_basin)

    def quality(self) -> dict[str, Floats]:
        return {"lifetime": self.lifetimes()}

    def probabilities(self) -> PerRow:
        """Each training row's input as a share of its cluster's peak; 0 for noise."""
        return self.hierarchy.rows.map(self._share_of_peak(np.inf))

    def outlier_scores(self) -> PerRow:
        """One minus that share, or that of an inlier's. Noise is held against the highest."""
        basins = self.hierarchy.basins
        tops = basins.peak if basins.inlier is None else basins.inlier
        share = self._share_of_peak(tops.max(initial=1), tops)
        return self.hierarchy.rows.map(lambda placement: 1 - share(placement))

    def predict(self, points: Table, job: Job) -> Integers:
        return labeller(self.cluster_of_basin)(self.medium.place(points, job))

    def predict_proba(self, points: Table, job: Job) -> Floats:
        """A column for each cluster: the row's probability, shared among the clusters around it."""
        placement, basins, pulls = self.medium.surroundings(points, job)
        labels = labeller(self.cluster_of_basin)(placement)
        around = core.label_basins(basins, self.cluster_of_basin)
        totals = self._share_of_peak(np.inf)(placement)
        return core.share_out(labels, totals, around, pulls, self.n_clusters, job.runner)

    def summary(self) -> "pl.DataFrame":
        import polars as pl

        return pl.DataFrame(self.summary_columns())

    def summary_columns(self) -> dict[str, Any]:
        basins = self.hierarchy.basins
        size = self._gathered(np.add, basins.mass)
        centre = self._gathered(np.add, basins.centre * basins.mass[:, None]) / size[:, None]
        own_centre = np.vstack([centre, np.zeros(centre.shape[1])])[self.cluster_of_basin]
        offset = np.square(basins.centre - own_centre).sum(axis=1)
        volume = self._gathered(np.add, basins.volume)
        confidence = self.hierarchy.confidences(self.cluster_of_basin)
        with np.errstate(divide="ignore"):
            density = size / volume
        return {
            "cluster": np.arange(self.n_clusters),
            "size": size.astype(np.int64) if np.all(size % 1 == 0) else size,
            **({"centre": centre} if centre.shape[1] else {}),
            "spread": np.sqrt(self._gathered(np.add, basins.scatter + basins.mass * offset) / size),
            "volume": volume,
            "density": density,
            "lifetime": self.lifetimes(),
            "significance": self._gathered(np.maximum, basins.significance),
            **({} if confidence is None else {"confidence": confidence}),
        }

    def _gathered(self, combine: np.ufunc, of_basins: Floats) -> Floats:
        of_clusters = np.zeros((self.n_clusters + 1, *of_basins.shape[1:]))
        with np.errstate(invalid="ignore"):
            combine.at(of_clusters, self.cluster_of_basin, of_basins)
        return of_clusters[:NOISE]

    def _share_of_peak(
        self, noise_peak: float, tops: Floats | None = None
    ) -> Callable[[Placement], Floats]:
        tops = self.hierarchy.basins.peak if tops is None else tops
        peaks = np.append(self._gathered(np.maximum, tops), noise_peak)
        peaks = np.maximum(peaks, np.finfo(np.float32).tiny)
        label_of = labeller(self.cluster_of_basin)

        def share(placement: Placement) -> Floats:
            labels = label_of(placement)
            least = np.where(labels == NOISE, 0, np.finfo(np.float32).tiny)
            shares: Floats = np.clip(placement.level / peaks[labels], least, 1)
            return shares

        return share

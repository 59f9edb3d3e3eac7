"""A fitted second-order clustering."""

from dataclasses import dataclass

import numpy as np

from dynaclust.base.arrays import Floats, Integers, look_up
from dynaclust.base.runtime import Job
from dynaclust.model.profiles import Profiles, correlation_of
from dynaclust.model.spiking import LabelledNeurons

# A picture of C has no more pixels than this along a side.
CORRELATION_ROWS = 2000


@dataclass(frozen=True)
class SecondOrderModel(LabelledNeurons):
    solutions: Integers  # Solutions by neurons.
    weights: Floats  # Of the rows that each neuron stands for.

    def solutions_of(self, rows: Integers | slice) -> Integers:
        return look_up(self.solutions.T, self.neurons.of_row[rows]).T

    def correlation_rows(self) -> Integers:
        size = len(self.neurons.of_row)
        drawn = np.random.default_rng(0).choice(size, min(size, CORRELATION_ROWS), False)
        return np.sort(drawn)

    def correlation(self) -> Floats:
        return correlation_of(self.solutions_of(self.correlation_rows()))

    def stability(self) -> tuple[Floats, Floats]:
        """Of each row, and of each cluster."""
        profiles = Profiles.of(self.solutions, self.weights, Job())
        clusters = np.empty(len(profiles.masses), dtype=np.int32)
        clusters[profiles.of_item] = self.clusters
        of_profile = profiles.stability(clusters)
        sums = np.bincount(clusters + 1, of_profile * profiles.masses)[1:]
        of_cluster = sums / np.bincount(clusters + 1, profiles.masses)[1:]
        return look_up(of_profile[profiles.of_item], self.neurons.of_row, 0), of_cluster

    def quality(self) -> dict[str, Floats]:
        return {"stability": self.stability()[1]}

    def spectrum(self) -> tuple[Floats, Floats]:
        """C's three leading eigenvalues, and each row's place on the second and third axes."""
        profiles = Profiles.of(self.solutions, self.weights, Job())
        values, entries = profiles.eigenvectors(3)
        places = (entries * np.sqrt(values))[profiles.of_item, 1:]
        return values, look_up(places, self.neurons.of_row, np.nan)

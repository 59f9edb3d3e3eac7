"""A fitted spiking network."""

from dataclasses import dataclass

import numpy as np

from dynaclust.base.arrays import NOISE, Flags, Floats, Integers, Table, look_up
from dynaclust.base.runtime import Job
from dynaclust.data.neighbours import Index
from dynaclust.model.nearest_site import NearestSite


@dataclass(frozen=True)
class Spikes:
    """A raster: an entry for each spike, in order of time."""

    times: Floats
    neurons: Integers
    volleys: Integers  # Spikes that share a number belong to one avalanche.

    def __len__(self) -> int:
        return len(self.times)

    def total_activity(self, bins: int = 500) -> tuple[Floats, Integers]:
        """The centres of equal bins of time from 0, and the spikes in each."""
        counts, edges = np.histogram(self.times, bins, (0, self.times.max(initial=1)))
        return (edges[:-1] + edges[1:]) / 2, counts

    def peaks(self, firing: Flags, width: float) -> Integers:
        """For each neuron, the peak of the total activity that holds its last spike, or -1.

        The activity is first blurred over a time of `width`.
        """
        from scipy.ndimage import gaussian_filter1d

        order = np.argsort(self.neurons, kind="stable")
        neurons, times = self.neurons[order], self.times[order]
        last = np.flatnonzero(np.diff(neurons, append=-1) != 0)
        last = last[firing[neurons[last]]]
        again = last[(last > 0) & (neurons[last - 1] == neurons[last])]
        period = (
            np.median(times[again] - times[again - 1]) if len(again) else 2 * times.max(initial=1)
        )
        # The raster may end in the middle of a peak, so time is wrapped into one period.
        bins = 1024
        phases = (times[last] / period * bins).astype(np.int64) % bins
        counts = np.bincount(phases, minlength=bins).astype(float)
        activity = gaussian_filter1d(counts, width / period * bins, mode="wrap")
        troughs = (activity < np.roll(activity, 1)) & (activity <= np.roll(activity, -1))
        groups = np.full(len(firing), NOISE)
        groups[neurons[last]] = np.cumsum(troughs)[phases] % max(troughs.sum(), 1)
        return groups

    def of_rows(self, neuron_of_row: Integers) -> "Spikes":
        """The same raster with rows for neurons: each row fires when its neuron does."""
        rows = np.argsort(neuron_of_row, kind="stable")
        first, last = np.searchsorted(neuron_of_row[rows], [self.neurons, self.neurons + 1])
        spike = np.repeat(np.arange(len(self)), last - first)
        places = last[spike] - np.cumsum(last - first)[spike] + np.arange(len(spike))
        return Spikes(self.times[spike], rows[places], self.volleys[spike])


@dataclass(frozen=True)
class Neurons:
    """What a fitted model keeps, to give each row, old or new, its neuron."""

    predictor: NearestSite  # Each neuron is a site, and a basin of its own.
    of_row: Integers  # Of the rows of the fit; -1 for none.

    @property
    def index(self) -> Index:
        return self.predictor.index

    def __len__(self) -> int:
        return len(self.predictor.basin)

    def nearest(self, data: Table, job: Job) -> Integers:
        return self.predictor.place(data, job).basin


@dataclass(frozen=True)
class LabelledNeurons:
    neurons: Neurons
    clusters: Integers  # Of each neuron.

    @property
    def n_clusters(self) -> int:
        return int(self.clusters.max(initial=-1)) + 1

    def labels(self) -> Integers:
        return look_up(self.clusters, self.neurons.of_row)

    def quality(self) -> dict[str, Floats]:
        return {}

    def predict(self, data: Table, job: Job) -> Integers:
        return look_up(self.clusters, self.neurons.nearest(data, job))


@dataclass(frozen=True)
class SpikingModel(LabelledNeurons):
    spikes: Spikes
    cycles: int
    period: int

"""Runs of a network, and the spikes that they leave."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dynaclust import _core
from dynaclust.base.arrays import NOISE, Flags, Floats, Integers
from dynaclust.base.runtime import Job
from dynaclust.methods.spiking import heuristics
from dynaclust.methods.spiking.options import NetworkOptions, chosen

Trial = tuple[_core.spiking.Network, _core.spiking.Dynamics, int]


@dataclass(frozen=True)
class Spikes:
    """A raster: an entry for each spike, in order of time."""

    times: Floats
    neurons: Integers
    volleys: Integers  # Spikes that share a number belong to one avalanche.

    def __post_init__(self) -> None:
        if not (
            self.times.ndim == 1 and self.times.shape == self.neurons.shape == self.volleys.shape
        ):
            raise ValueError("each spike needs a time, a neuron and a volley")

    def __len__(self) -> int:
        return len(self.times)

    def total_activity(self, bins: int = 500) -> tuple[Floats, Integers]:
        """The centres of equal bins of time from 0, and the spikes in each."""
        counts, edges = np.histogram(self.times, bins, (0, self.times.max(initial=1)))
        return (edges[:-1] + edges[1:]) / 2, counts

    def peaks(self, firing: Flags) -> Integers:
        """For each neuron, the peak of the total activity that holds its last spike, or -1."""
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
        activity = gaussian_filter1d(counts, heuristics.PEAK_WIDTH / period * bins, mode="wrap")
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
class Plan:
    count: int | None  # Of clusters.
    seed: int
    solutions: int | None = None  # None asks for one answer, with its raster.

    @property
    def record(self) -> bool:
        return self.solutions is None

    def seed_of(self, trial: int) -> int:
        return (self.seed << 32) + trial


@dataclass(frozen=True)
class Run:
    groups: Integers  # Of each neuron, under any numbers; -1 for one that was silent.
    cycles: int
    period: int  # In cycles; 0 if the firing had not begun to repeat.
    sharp: bool  # If not, the neurons bunch in time without joining one avalanche.
    spikes: Spikes


def dynamics_of(
    options: NetworkOptions, inhibition: float, cycles: int, record: bool
) -> _core.spiking.Dynamics:
    return _core.spiking.Dynamics(
        inhibition,
        one_spike=bool(options.one_spike),
        max_cycles=int(chosen(options.max_cycles, cycles)),
        continuous=options.neuron == "continuous",
        step=options.time_step,
        record=record,
    )


def run_trials(
    trials: Sequence[Trial], job: Job, least: float = 0, gathered: float = np.inf
) -> list[Run]:
    """Each trial is a network, its dynamics and the seed of its potentials.

    A sparse network's group needs `least` neurons that fired together, or `gathered` that did not.
    """
    return [
        Run(groups, cycles, period, sharp, Spikes(*raster))
        for groups, cycles, period, sharp, raster in _core.spiking.run_ensemble(
            trials, (least, gathered), job.runner
        )
    ]

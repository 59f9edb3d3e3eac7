"""Runs of a network, and the spikes that they leave."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dynaclust import _core
from dynaclust.arrays import Floats, Integers
from dynaclust.runtime import Job
from dynaclust.spiking.options import NetworkOptions, chosen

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

    def of_rows(self, neuron_of_row: Integers) -> "Spikes":
        """The same raster with rows for neurons: each row fires when its neuron does."""
        rows = np.argsort(neuron_of_row, kind="stable")
        first, last = np.searchsorted(neuron_of_row[rows], [self.neurons, self.neurons + 1])
        spike = np.repeat(np.arange(len(self)), last - first)
        places = last[spike] - np.cumsum(last - first)[spike] + np.arange(len(spike))
        return Spikes(self.times[spike], rows[places], self.volleys[spike])


@dataclass(frozen=True)
class Run:
    groups: Integers  # Of each neuron, under any numbers; -1 for one that was silent.
    cycles: int
    period: int  # In cycles; 0 if the firing had not begun to repeat.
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


def run_trials(trials: Sequence[Trial], job: Job, least_mass: float = 0) -> list[Run]:
    """Each trial is a network, its dynamics and the seed of its potentials."""
    return [
        Run(groups, cycles, period, Spikes(*raster))
        for groups, cycles, period, raster in _core.spiking.run_ensemble(
            trials, least_mass, job.runner
        )
    ]


def trial_seed(seed: int, trial: int) -> int:
    return (seed << 32) + trial

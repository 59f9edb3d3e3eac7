"""Runs of a network, and the spikes that they leave."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dynaclust import _core
from dynaclust.base.arrays import Integers
from dynaclust.base.runtime import Job
from dynaclust.methods.spiking.options import NetworkOptions, chosen
from dynaclust.model.spiking import Spikes

Trial = tuple[_core.spiking.Network, _core.spiking.Dynamics, int]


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

"""The network that scales: each neuron excites its nearest neighbours, and inhibits everyone.

Inhibition cuts even a structureless cloud into volleys. So they only propose regions, and the
judge of the graph method chooses among those.
"""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from dynaclust import _core
from dynaclust.base.arrays import Integers, numbered
from dynaclust.base.runtime import Job
from dynaclust.methods.graph.graph import Graph, labels_of, without_noise
from dynaclust.methods.spiking import heuristics
from dynaclust.methods.spiking.neurons import Population
from dynaclust.methods.spiking.options import NetworkOptions, chosen
from dynaclust.methods.spiking.runs import Plan, Run, dynamics_of, run_trials
from dynaclust.methods.spiking.ward import shares_of_groups


class SparseNetwork:
    def __init__(self, population: Population, options: NetworkOptions, job: Job) -> None:
        job.stage("links")
        self.size, self.options, self.job = len(population), options, job
        self.graph = Graph.of(population.found, population.data)
        lists = population.neighbours.indices
        width = min(population.n_neighbors, lists.shape[1])
        starts, targets, overlaps = _core.graph.link_neighbours(lists, width, job.runner)
        starts, masses = starts.astype(np.int64), population.masses
        self.links = csr_array((overlaps, targets, starts), shape=(self.size, self.size))

        self.gain = chosen(options.gain, heuristics.SPARSE_GAIN)
        inputs = self.links @ masses
        pulses = self.gain * overlaps * np.repeat(masses, np.diff(starts))
        pulses /= inputs[targets] if options.normalise else inputs.mean()
        self.network = _core.spiking.sparse_network(starts, targets, pulses, np.ones(self.size))
        self.least = min(heuristics.LEAST_ASSEMBLY, width + 1)

    def clusters(self, regions: Integers, count: int | None) -> Integers:
        """What the judge makes of these regions."""
        field = self.graph.evolve(self.job, clusters=count or 0, regions=regions)
        return labels_of(field if len(field["ranking"]) else without_noise(field), count)

    def leak(self, groups: Integers) -> float:
        """The mean share of a group's links that lead out of it."""
        members = shares_of_groups(numbered(groups), np.ones(len(groups)))
        members = members[int(groups.min() < 0) :]
        flows = members @ self.links @ (members > 0).T
        return float(
            np.mean((flows.sum(axis=1) - flows.diagonal()) / np.maximum(flows.sum(axis=1), 1e-9))
        )

    def _gammas(self, plan: Plan) -> list[float]:
        gammas = self.size / np.array(heuristics.NEURONS_PER_GAMMA)
        least = np.array(heuristics.LEAST_GAMMA) * max(1, (plan.count or 1) / 2)
        most = heuristics.MOST_SPARSE_INHIBITION
        weakest, strongest = np.minimum(np.maximum(gammas, least), most / max(self.gain, 1))
        if plan.solutions is not None:
            return list(np.geomspace(weakest, strongest, plan.solutions))
        gamma = chosen(self.options.gamma, np.sqrt(weakest * strongest))
        if self.gain * gamma > most * 1.001:
            raise ValueError(f"gain times gamma must be at most {most:g} in a sparse network")
        return [gamma]

    def runs(self, plan: Plan) -> list[Run]:
        self.job.stage("spiking")
        trials = [
            (
                self.network,
                dynamics_of(self.options, self.gain * gamma, heuristics.SPARSE_CYCLES, plan.record),
                plan.seed_of(number),
            )
            for number, gamma in enumerate(self._gammas(plan))
        ]
        runs = run_trials(trials, self.job, self.least)
        self.job.stage("boundaries")
        return [replace(run, groups=self.clusters(run.groups, plan.count)) for run in runs]

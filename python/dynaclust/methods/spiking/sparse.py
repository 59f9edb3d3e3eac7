"""The network that scales: each neuron excites its nearest neighbours, and inhibits everyone."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from dynaclust import _core
from dynaclust.base.arrays import Floats, Integers, numbered, totals
from dynaclust.base.runtime import Job
from dynaclust.methods.spiking import heuristics
from dynaclust.methods.spiking.neurons import Population
from dynaclust.methods.spiking.options import NetworkOptions, chosen
from dynaclust.methods.spiking.runs import Plan, Run, dynamics_of, run_trials
from dynaclust.methods.spiking.ward import join_to_count, mean_distances, shares_of_groups


class SparseNetwork:
    def __init__(self, population: Population, options: NetworkOptions, job: Job) -> None:
        job.stage("links")
        self.population, self.options, self.job = population, options, job
        size = len(population)
        width, (starts, targets, overlaps) = _link(population, job)
        starts, masses = starts.astype(np.int64), population.masses
        self.links = links = csr_array((overlaps, targets, starts), shape=(size, size))
        self.graph = _core.spiking.sparse_network(starts, targets, overlaps, masses)

        self.gain = chosen(options.gain, heuristics.SPARSE_GAIN)
        inputs = links @ masses
        pulses = self.gain * overlaps * np.repeat(masses, np.diff(starts))
        pulses /= inputs[targets] if options.normalise else inputs.mean()
        self.network = _core.spiking.sparse_network(starts, targets, pulses, np.ones(size))
        self.least = min(heuristics.LEAST_ASSEMBLY, width + 1)

        dimension, rough = _log_densities(population, width)
        self.log_densities = (
            links @ rough / np.maximum(links.sum(axis=1), np.finfo(np.float32).tiny)
        )
        if _is_histogram(population):
            # Averaging would only blur its valleys. The added rows calm the small counts.
            self.log_densities = np.log(population.weights + population.n_neighbors)
        noise = np.sqrt(width * heuristics.CUT_WEIGHT_PER_NEIGHBOUR)
        self.test = {
            "neck_margin": heuristics.NECK_MARGIN + heuristics.NECK_MARGIN_BY_DIMENSION / dimension,
            "neck_noise": heuristics.NECK_NOISE * noise,
            "valley_margin": heuristics.VALLEY_MARGIN,
            "contrast": heuristics.CONTRAST,
            "neck_per_thinness": heuristics.NECK_PER_THINNESS,
            "valley_per_thinness": heuristics.VALLEY_PER_THINNESS,
            "flat_weight": heuristics.FLAT_OVERLAP,
            "diffusion_steps": heuristics.DIFFUSION_STEPS,
        }

    def polished(self, solutions: list[Integers]) -> list[Integers]:
        """Each neuron moved to the group that excites it most; no groups are joined."""
        named = [numbered(groups) for groups in solutions]
        return self._join(named, len(self.population), heuristics.SETTLING_SWEEPS)

    def leak(self, groups: Integers) -> float:
        """The mean share of a group's links that lead out of it."""
        members = shares_of_groups(numbered(groups), np.ones(len(groups)))
        flows = members @ self.links @ (members > 0).T
        return float(
            np.mean((flows.sum(axis=1) - flows.diagonal()) / np.maximum(flows.sum(axis=1), 1e-9))
        )

    def _gammas(self, count: int | None) -> tuple[float, float]:
        gammas = len(self.population) / np.array(heuristics.NEURONS_PER_GAMMA)
        gammas = np.maximum(gammas, np.array(heuristics.LEAST_GAMMA) * max(1, (count or 1) / 2))
        weakest, strongest = np.minimum(
            gammas, heuristics.MOST_SPARSE_INHIBITION / max(self.gain, 1)
        )
        return weakest, strongest

    def runs(self, plan: Plan) -> list[Run]:
        count = plan.count
        weakest, strongest = self._gammas(count)
        gammas = np.array([chosen(self.options.gamma, np.sqrt(weakest * strongest))])
        if plan.solutions is not None:
            gammas = np.geomspace(weakest, strongest, plan.solutions)
        if self.gain * gammas.max() > heuristics.MOST_SPARSE_INHIBITION * 1.001:
            most = heuristics.MOST_SPARSE_INHIBITION
            raise ValueError(f"gain times gamma must be at most {most:g} in a sparse network")
        self.job.stage("spiking")
        trials = [
            (
                self.network,
                dynamics_of(self.options, self.gain * gamma, heuristics.SPARSE_CYCLES, plan.record),
                plan.seed_of(number),
            )
            for number, gamma in enumerate(gammas)
        ]
        runs = run_trials(trials, self.job, self.least)
        self.job.stage("boundaries")
        self._level_chance_peaks(runs[0].groups)
        joined = self._join([run.groups for run in runs], count, heuristics.POLISHING_SWEEPS)
        if count is not None:
            joined = [self._exactly(count, groups) for groups in joined]
        return [replace(run, groups=groups) for run, groups in zip(runs, joined, strict=True)]

    def _level_chance_peaks(self, volleys: Integers) -> None:
        """Chance makes tall peaks somewhere in a large cluster, so its densest part is levelled."""
        if len(volleys) < 2 * heuristics.LARGE_CLUSTER:
            return
        (groups,) = self._join([volleys], None, heuristics.POLISHING_SWEEPS)
        for large in np.flatnonzero(np.bincount(groups) >= heuristics.LARGE_CLUSTER):
            own = self.log_densities[groups == large]
            top = np.quantile(own, 1 - heuristics.LEVELLED_SHARE)
            self.log_densities[groups == large] = np.minimum(own, top)

    def _join(self, solutions: list[Integers], count: int | None, sweeps: int) -> list[Integers]:
        test = _core.spiking.BoundaryTest(**self.test, polishing_sweeps=sweeps)
        return _core.spiking.join_assemblies(
            self.graph, self.log_densities, solutions, test, count or 0, self.job.runner
        )

    def _exactly(self, count: int, groups: Integers) -> Integers:
        groups = numbered(groups)
        if groups.max() + 1 < count:
            groups = numbered(self._join([np.arange(len(groups))], count, sweeps=0)[0])
        if groups.max() + 1 == count:
            return groups
        # No link joins any two groups, so only distances can choose.
        masses = self.population.masses
        step = 1 + len(groups) // heuristics.LANDMARKS
        some = np.union1d(np.unique(groups, return_index=True)[1], np.arange(0, len(groups), step))
        distances = self.population.distances(some, self.job)[0]
        between = mean_distances(distances, groups[some], masses[some])
        return join_to_count(between, totals(groups, masses), count)[groups]


def _link(population: Population, job: Job) -> tuple[int, tuple[Integers, Integers, Floats]]:
    """The neighbours that each neuron gets, and the links. A thin band gets twice as many."""
    lists = population.neighbours.indices
    width = min(population.n_neighbors, lists.shape[1])
    links = _core.graph.link_neighbours(lists, width, job.runner)
    if width < lists.shape[1] and links[2].sum() > heuristics.BAND_OVERLAP * len(links[2]):
        return lists.shape[1], _core.graph.link_neighbours(lists, lists.shape[1], job.runner)
    return width, links


def _is_histogram(population: Population) -> bool:
    """Whether the neurons lie on a lattice, most with more rows than a neighbourhood has."""
    gaps = population.neighbours.distances[:, :1]
    if not gaps.size or np.median(population.weights) < population.n_neighbors:
        return False
    return bool(np.mean(gaps <= gaps.min() * (1 + 1e-6)) > 0.5)


def _log_densities(population: Population, width: int) -> tuple[float, Floats]:
    """The data's own dimension, by Levina and Bickel's estimate, and the density at each neuron."""
    distances = population.neighbours.distances[:, :width]
    linked = np.isfinite(distances) & (distances > 0)
    logs = np.log(distances, where=linked, out=np.zeros(linked.shape), dtype=float)
    counts = linked.sum(axis=1)
    farthest = logs.max(axis=1, where=linked, initial=-np.inf, keepdims=True)
    shortfall = (farthest - logs).sum(where=linked) / max(np.maximum(counts - 1, 0).sum(), 1)
    dimension = 1 / float(np.clip(shortfall, 1e-9, 1))
    log_radii = logs.sum(axis=1) / np.maximum(counts, 1)
    power = min(dimension, heuristics.MOST_DIMENSIONS)
    return dimension, np.log(population.masses) - power * log_radii

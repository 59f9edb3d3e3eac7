"""Which network runs, and how often."""

from dataclasses import replace

import numpy as np

from dynaclust.base.arrays import Integers, numbered
from dynaclust.base.runtime import Job
from dynaclust.base.sampling import priority_sample
from dynaclust.methods.spiking import heuristics
from dynaclust.methods.spiking.consensus import cluster_profiles
from dynaclust.methods.spiking.dense import DenseNetwork
from dynaclust.methods.spiking.neurons import Population
from dynaclust.methods.spiking.options import NetworkOptions
from dynaclust.methods.spiking.runs import Plan, Run
from dynaclust.methods.spiking.sparse import SparseNetwork
from dynaclust.methods.spiking.ward import exactly
from dynaclust.model.profiles import Profiles, checked_solutions


def run_networks(
    population: Population, options: NetworkOptions, plan: Plan, job: Job
) -> list[Run]:
    if options.dense:
        network = DenseNetwork(population, np.arange(len(population)), options, job)
        runs = network.runs(plan)
        if plan.count is not None and len(_profiles(runs, population, job).masses) < plan.count:
            groups = exactly(plan.count, runs[0].groups, network.distances, network.masses, job)
            runs[0] = replace(runs[0], groups=groups)
        return runs
    sparse = SparseNetwork(population, options, job)
    linked = sparse.runs(plan)
    if plan.count is None or plan.count > heuristics.MOST_COMPACT or options.network == "sparse":
        return linked
    # Told a count, the clusters need have no neck or valley between them. The dense network then
    # finds compact ones, and the sparse one overrules it only with far cleaner boundaries.
    compact = _compact_runs(population, options, plan, job)
    if len(_profiles(compact, population, job).masses) < plan.count:
        return linked
    by_links, by_shape = (agreed_groups(runs, population, plan, job) for runs in (linked, compact))
    leak, compact_leak = sparse.leak(by_links), sparse.leak(by_shape)
    # Splitting off a few rows leaks little, so uneven clusters must be cleaner still.
    cleaner = heuristics.CLEANER * max(1, _evenness(by_shape) / _evenness(by_links)) ** 2
    wins = cleaner * leak + heuristics.NEGLIGIBLE_LEAK < compact_leak or leak == 0 < compact_leak
    return linked if wins else compact


def _evenness(groups: Integers) -> float:
    """The number of equal groups that would put as many pairs together."""
    return float(len(groups) ** 2 / np.sum(np.bincount(numbered(groups)) ** 2.0))


def agreed_groups(runs: list[Run], population: Population, plan: Plan, job: Job) -> Integers:
    if plan.count is None and len(runs) == 1:
        return runs[0].groups
    profiles = _profiles(runs, population, job)
    return cluster_profiles(profiles, plan.count, plan.seed, job)[profiles.of_item]


def _profiles(runs: list[Run], population: Population, job: Job) -> Profiles:
    return Profiles.of(checked_solutions([run.groups for run in runs]), population.masses, job)


def _compact_runs(
    population: Population, options: NetworkOptions, plan: Plan, job: Job
) -> list[Run]:
    """Dense runs on a sample of the neurons, spread to the rest."""
    some = priority_sample(population.weights, heuristics.LANDMARKS, plan.seed)[0]
    runs = DenseNetwork(population, some, options, job).runs(plan)
    nearest = population.nearest_of(some, job)
    solutions = [run.groups[nearest] for run in runs]
    return [
        replace(run, groups=groups, spikes=replace(run.spikes, neurons=some[run.spikes.neurons]))
        for run, groups in zip(runs, solutions, strict=True)
    ]

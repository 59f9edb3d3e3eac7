"""From rows to the groups that fire together."""

import numpy as np

from dynaclust.base.arrays import Floats, Integers, Table, number_by_size, numbered, totals
from dynaclust.base.runtime import Job
from dynaclust.methods.spiking.ensembles import agreed_groups, run_networks
from dynaclust.methods.spiking.neurons import Population, populate
from dynaclust.methods.spiking.options import NeuronOptions, SpikingOptions
from dynaclust.methods.spiking.runs import Plan
from dynaclust.methods.spiking.ward import require_count
from dynaclust.model.spiking import Neurons, SpikingModel


def numbered_by_rows(groups: Integers, neurons: Neurons, weights: Floats | None) -> Integers:
    """The neurons' groups, numbered by the falling weight of all their rows."""
    placed = neurons.of_row >= 0
    kept = None if weights is None else weights[placed]
    return number_by_size(groups, totals(neurons.of_row[placed], kept, len(neurons)))


def checked_population(
    data: Table, weights: Floats | None, options: NeuronOptions, job: Job
) -> Population:
    population = populate(data, weights, options, job)
    require_count(options.n_clusters, len(population), "one for each distinct row with a neuron")
    return population


def _likeness(first: Integers, second: Integers) -> float:
    """The Jaccard index of the pairs that two partitions put together."""
    both = numbered(first).astype(np.int64) * len(first) + numbered(second)
    one, other, shared = (
        np.sum(np.bincount(numbered(groups)) ** 2.0) for groups in (first, second, both)
    )
    return float(shared / (one + other - shared))


def fit_spiking(
    data: Table, weights: Floats | None, options: SpikingOptions, job: Job
) -> SpikingModel:
    neurons, network = options.neurons, options.network
    population = checked_population(data, weights, neurons, job)
    plan = Plan(neurons.n_clusters, neurons.seed)
    runs = run_networks(population, network, plan, job)
    groups = agreed_groups(runs, population, plan, job)
    if not neurons.noise:
        groups = population.without_noise(groups, job)
    clusters = numbered_by_rows(groups, population.neurons, weights)
    run = max(runs, key=lambda run: (_likeness(run.groups, clusters), run.period > 0))
    return SpikingModel(population.neurons, clusters, run.spikes, run.cycles, run.period)

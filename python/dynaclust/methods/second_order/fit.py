"""A fitted second-order clustering."""

from collections.abc import Callable
from typing import Any

from dynaclust.base.arrays import Floats, Integers
from dynaclust.base.runtime import Job
from dynaclust.methods.spiking import heuristics
from dynaclust.methods.spiking.consensus import cluster_profiles
from dynaclust.methods.spiking.fit import checked_population, numbered_by_rows
from dynaclust.methods.spiking.neurons import Population
from dynaclust.methods.spiking.options import NeuronOptions
from dynaclust.model.profiles import Profiles, checked_solutions
from dynaclust.model.second_order import SecondOrderModel


def fit_second_order(
    data: Any,
    weights: Floats | None,
    options: NeuronOptions,
    solve: Callable[[Population], list[Integers]],
    job: Job,
) -> SecondOrderModel:
    """`solve` gives the first-order solutions, each a label for every neuron."""
    population = checked_population(data, weights, options, job)
    solutions = checked_solutions(solve(population))
    profiles = Profiles.of(solutions, population.masses, job)
    groups = cluster_profiles(
        profiles, options.n_clusters, options.seed, job, heuristics.LEAST_ASSEMBLY
    )[profiles.of_item]
    if not options.noise:
        groups = population.without_noise(groups, job)
    clusters = numbered_by_rows(groups, population.neurons, weights)
    return SecondOrderModel(population.neurons, clusters, solutions, population.weights)

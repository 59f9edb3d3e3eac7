"""From rows to many solutions, and from those to one."""

from dynaclust.base.arrays import Floats, Integers, Table
from dynaclust.base.runtime import Job
from dynaclust.methods.second_order.options import SecondOrderOptions
from dynaclust.methods.spiking import heuristics
from dynaclust.methods.spiking.consensus import cluster_profiles
from dynaclust.methods.spiking.ensembles import run_networks
from dynaclust.methods.spiking.fit import checked_population, numbered_by_rows
from dynaclust.methods.spiking.neurons import Population
from dynaclust.methods.spiking.runs import Plan
from dynaclust.model.profiles import Profiles, checked_solutions
from dynaclust.model.second_order import SecondOrderModel


def fit_second_order(
    data: Table, weights: Floats | None, options: SecondOrderOptions, job: Job
) -> SecondOrderModel:
    neurons = options.neurons
    population = checked_population(data, weights, neurons, job)
    solutions = checked_solutions(_first_order(population, options, job))
    profiles = Profiles.of(solutions, population.masses, job)
    groups = cluster_profiles(
        profiles, neurons.n_clusters, neurons.seed, job, heuristics.LEAST_ASSEMBLY
    )[profiles.of_item]
    if not neurons.noise:
        groups = population.without_noise(groups, job)
    clusters = numbered_by_rows(groups, population.neurons, weights)
    return SecondOrderModel(population.neurons, clusters, solutions, population.weights)


def _first_order(population: Population, options: SecondOrderOptions, job: Job) -> list[Integers]:
    """The solutions, each a label for every neuron."""
    if options.estimator is None:
        plan = Plan(options.neurons.n_clusters, options.neurons.seed, options.n_solutions)
        return [run.groups for run in run_networks(population, options.network, plan, job)]
    from dynaclust.methods.second_order.resampling import resampled_solutions

    return resampled_solutions(population, options, job)

"""Many solutions from any scikit-learn clusterer."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import ParameterSampler
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from dynaclust.base.arrays import NOISE, Integers, look_up, numbered
from dynaclust.base.runtime import Job
from dynaclust.data.sites import representatives
from dynaclust.methods.second_order.options import SecondOrderOptions
from dynaclust.methods.spiking import heuristics
from dynaclust.methods.spiking.neurons import Population
from dynaclust.model.profiles import checked_solutions


def resampled_solutions(
    population: Population, options: SecondOrderOptions, job: Job
) -> list[Integers]:
    """Each fit has its own seed, parameters and subsample.

    A neuron that is left out takes the label of its nearest neighbour that is not.
    """
    job.stage("solutions", options.n_solutions)
    estimator, distributions = options.estimator, options.param_distributions
    random, size = np.random.RandomState(options.neurons.seed), len(population)
    seeded = [name for name in estimator.get_params() if name.split("__")[-1] == "random_state"]
    candidates = np.column_stack([np.arange(size), population.neighbours.indices])
    solutions = []
    for _ in range(options.n_solutions):
        parameters = dict.fromkeys(seeded, random.randint(2**31))
        parameters |= next(iter(ParameterSampler(distributions or {}, 1, random_state=random)))
        fitted = np.sort(random.permutation(size)[: int(np.ceil(options.subsample * size))])
        labels = np.full(size, NOISE - 1)
        labels[fitted] = _fit(clone(estimator).set_params(**parameters), population, fitted)
        offered = look_up(labels, candidates, NOISE - 1)
        solutions.append(offered[np.arange(size), (offered >= NOISE).argmax(axis=1)])
        job.advance()
    return solutions


def _fit(estimator: Any, population: Population, neurons: Integers) -> Any:
    weights, extras = population.weights[neurons], {}
    if (weights != 1).any():
        if has_fit_parameter(estimator, "sample_weight"):
            extras["sample_weight"] = weights
        else:
            # Repeat rows instead, but not without bound.
            unit = max(
                weights.min(), weights.sum() / (heuristics.MOST_REPEATS * population.data.shape[0])
            )
            neurons = np.repeat(neurons, np.maximum(np.rint(weights / unit), 1).astype(int))
    rows = population.rows[neurons]
    table = population.data[rows]
    precomputed = population.neurons.index.metric.name == "precomputed"
    if get_tags(estimator).input_tags.pairwise and not precomputed:
        raise ValueError("the estimator takes distances, so metric must be 'precomputed' here too")
    labels = estimator.fit_predict(table[:, rows] if precomputed else table, **extras)
    return checked_solutions([labels])[0][representatives(numbered(neurons))]

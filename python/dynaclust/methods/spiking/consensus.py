"""The second clustering: a spiking network on the distances d = 1 - C."""

from numbers import Integral
from typing import Any

import numpy as np

from dynaclust import _core
from dynaclust.base.arrays import (
    NOISE,
    Flags,
    Floats,
    Integers,
    number_by_size,
    numbered,
    totals,
)
from dynaclust.base.blocks import row_blocks
from dynaclust.base.checks import check_number
from dynaclust.base.runtime import Job, running
from dynaclust.base.sampling import Seed, priority_sample, seed_from
from dynaclust.methods.spiking import heuristics
from dynaclust.methods.spiking.runs import run_trials
from dynaclust.methods.spiking.ward import exactly, mean_distances, require_count, shares_of_groups
from dynaclust.model.profiles import Profiles, checked_solutions, correlation_of


def second_order(
    solutions: Any,
    n_clusters: int | None = None,
    *,
    n_jobs: int | None = None,
    random_state: Seed = 0,
) -> Integers:
    """One labelling from many, each a row of `solutions` with labels of any type.

    Negative labels and NaN are noise, and an item that is noise in most solutions gets -1. Clusters
    are numbered by falling size. Memory is linear in the items.
    """
    check_number("n_clusters", n_clusters, Integral, 1, None)
    with running(n_jobs) as job:
        profiles = Profiles.of(checked_solutions(solutions), None, job)
        groups = cluster_profiles(profiles, n_clusters, seed_from(random_state), job)
    return number_by_size(groups, profiles.masses)[profiles.of_item]


def cluster_profiles(
    profiles: Profiles, count: int | None, seed: int, job: Job, least_mass: float = 0
) -> Integers:
    """A group for each profile. One lighter than `least_mass` dissolves if others will have it."""
    job.stage("second order")
    groups = np.full(len(profiles.masses), NOISE)
    waiting = np.flatnonzero((profiles.labels < 0).mean(axis=0) <= heuristics.MAJORITY)
    require_count(count, len(waiting), "the solutions tell no more rows apart")
    while len(waiting):
        most = max(heuristics.LANDMARKS, 2 * (count or 0))
        picked, masses = priority_sample(profiles.masses[waiting], most, seed)
        landmarks = waiting[picked]
        distances = 1 - correlation_of(profiles.labels[:, landmarks])
        volleys = _volleys(distances.astype(np.float32), masses, count, seed, job)
        if count is None:
            kept = _lasting(volleys, distances, masses, least_mass)
            landmarks, volleys, masses = landmarks[kept], numbered(volleys[kept]), masses[kept]
        nearest, affinities = _nearest_volleys(profiles, waiting, landmarks, volleys, masses)
        first = groups.max() + 1
        groups[waiting] = first + nearest
        groups[landmarks] = first + volleys
        if count is not None:
            break
        missed = (affinities < heuristics.LEAST_AFFINITY) & ~np.isin(waiting, waiting[picked])
        # Landmarks that stand for no one but themselves: the rest are on their own too.
        if len(waiting) - np.count_nonzero(missed) < 1.1 * most < np.count_nonzero(missed):
            groups[waiting[missed]] = groups.max() + 1 + np.arange(np.count_nonzero(missed))
            break
        waiting = waiting[missed]
    return groups


def _even_odds(distances: Floats, masses: Floats) -> float:
    """The distance at which two items are as much together as apart.

    For solutions that agree it is a half. Where they contradict each other even close pairs are
    often parted, so it moves to midway between the mean d of pairs that a solution joins and of
    pairs that it parts.
    """
    pairs = masses.sum() ** 2 - np.minimum(masses, 1) @ masses
    parted = np.einsum("i,ij,j", masses, distances, masses)
    twice = np.einsum("i,ij,j", masses, distances * distances, masses)
    if not 0 < parted < pairs * (1 - 1e-9):
        return 1 - heuristics.MAJORITY
    midway = ((parted - twice) / (pairs - parted) + twice / parted) / 2
    return max(1 - heuristics.MAJORITY, float(midway))


def _volleys(distances: Floats, masses: Floats, count: int | None, seed: int, job: Job) -> Integers:
    """Equation 2 with a at even odds, or as much lower as it takes to get `count` volleys."""
    a = _even_odds(distances, masses) * (1 - 1e-3)  # A hair less, so that a tie parts two items.
    gain = heuristics.CONSENSUS_GAIN * masses.sum() / np.median(masses)
    dynamics = _core.spiking.Dynamics(0, True, heuristics.CONSENSUS_CYCLES, record=False)
    while True:
        network = _core.spiking.dense_network(distances, masses, a, 1, gain, False, 1, job.runner)
        volleys = numbered(run_trials([(network, dynamics, seed)], job)[0].groups)
        if count is None:
            return volleys
        if volleys.max() + 1 >= count or a < 0.01:
            return exactly(count, volleys, distances, masses, job)
        a /= 2


def _lasting(volleys: Integers, distances: Floats, masses: Floats, least_mass: float) -> Flags:
    """The landmarks of all volleys but those that are only the fringe of a much heavier one."""
    sizes = totals(volleys, masses)
    own = sizes[:, None]
    affinities = 1 - mean_distances(distances, volleys, masses)
    fringe = (sizes >= heuristics.FRINGE * own) & (affinities >= heuristics.LEAST_AFFINITY)
    fringe |= (own < least_mass) & (sizes >= least_mass) & (affinities > 1e-9)
    return np.asarray(~fringe.any(axis=1))[volleys]


def _nearest_volleys(
    profiles: Profiles, waiting: Integers, landmarks: Integers, volleys: Integers, masses: Floats
) -> tuple[Integers, Floats]:
    """The volley with which each waiting profile has the highest mean C, and that mean."""
    in_groups = (shares_of_groups(volleys, masses) @ profiles.memberships[landmarks]).T.tocsr()
    nearest, affinities = np.empty(len(waiting), dtype=np.intp), np.empty(len(waiting))
    for rows in row_blocks(len(waiting), max(in_groups.shape[1], len(profiles.labels))):
        means = (profiles.memberships[waiting[rows]] @ in_groups).toarray() / len(profiles.labels)
        nearest[rows], affinities[rows] = means.argmax(axis=1), means.max(axis=1)
    return nearest, affinities

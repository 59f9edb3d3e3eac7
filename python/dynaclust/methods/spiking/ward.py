"""Joining groups down to the number that a user asked for."""

import numpy as np
from scipy.sparse import csr_array

from dynaclust import _core
from dynaclust.base.arrays import Floats, Integers, components, numbered, totals
from dynaclust.base.blocks import row_blocks
from dynaclust.base.runtime import Job


def shares_of_groups(groups: Integers, masses: Floats) -> csr_array:
    """Groups by items: each row holds its members' shares of its mass."""
    shares = masses / np.bincount(groups, masses)[groups]
    return csr_array((shares, (groups, np.arange(len(groups)))))


def mean_distances(distances: Floats, groups: Integers, masses: Floats) -> Floats:
    """Between and within groups 0, 1, ..., over all ordered pairs, a member and itself included."""
    shares = shares_of_groups(groups, masses).tocsc()
    means = np.zeros((shares.shape[0],) * 2)
    for block in row_blocks(*distances.shape):
        means += shares[:, block] @ (shares @ distances[block].T).T
    return means


def join_to_count(between: Floats, masses: Floats, count: int, job: Job) -> Integers:
    """Each group's cluster, by Ward's rule on the roots of the mean distances `between` them."""
    within = np.diag(between)
    joins = _core.graph.ward(between - (within + within[:, None]) / 2, masses, job.runner)
    first, second = joins[: len(masses) - count].T
    return components(first, second, len(masses))


def exactly(count: int, groups: Integers, distances: Floats, masses: Floats, job: Job) -> Integers:
    """Join the groups until `count` are left; start from single items if they are too few."""
    groups = numbered(groups)
    if groups.max() + 1 < count:
        groups = np.arange(len(groups))
    between = mean_distances(distances, groups, masses)
    return join_to_count(between, totals(groups, masses), count, job)[groups]


def require_count(count: int | None, most: int, items: str) -> None:
    if count is not None and count > most:
        raise ValueError(f"n_clusters is {count}, but there can be at most {most}: {items}")

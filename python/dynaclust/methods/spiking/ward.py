"""Joining groups down to the number that a user asked for."""

import numpy as np
from scipy.sparse import csr_array

from dynaclust.base.arrays import Floats, Integers, numbered, totals
from dynaclust.base.blocks import row_blocks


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


def join_to_count(between: Floats, masses: Floats, count: int) -> Integers:
    """A cluster for each group, by Ward's rule on the roots of the mean distances `between` them.

    SciPy's linkage cannot start from groups of unequal mass.
    """
    within, masses = np.diag(between), masses.copy()
    cost = (2 * between - within - within[:, None]) / np.add.outer(1 / masses, 1 / masses)
    np.fill_diagonal(cost, np.inf)
    clusters, everyone = np.arange(len(masses)), np.arange(len(masses))
    partners = cost.argmin(axis=1)
    for _ in range(len(masses) - count):
        kept = cost[everyone, partners].argmin()
        gone = partners[kept]
        joined = (masses[kept] + masses) * cost[kept] + (masses[gone] + masses) * cost[gone]
        masses[kept] += masses[gone]
        cost[kept] = cost[:, kept] = (joined - masses * cost[kept, gone]) / (masses[kept] + masses)
        cost[gone] = cost[:, gone] = np.inf
        clusters[clusters == gone] = kept
        stale = (clusters == everyone) & ((partners == kept) | (partners == gone))
        partners[stale] = cost[stale].argmin(axis=1)
    return numbered(clusters)


def exactly(count: int, groups: Integers, distances: Floats, masses: Floats) -> Integers:
    """Join the groups until `count` are left; start from single items if they are too few."""
    groups = numbered(groups)
    if groups.max() + 1 < count:
        groups = np.arange(len(groups))
    between = mean_distances(distances, groups, masses)
    return join_to_count(between, totals(groups, masses), count)[groups]


def require_count(count: int | None, most: int, items: str) -> None:
    if count is not None and count > most:
        raise ValueError(f"n_clusters is {count}, but there can be at most {most}: {items}")

"""Two checks on a distance matrix from the spiking paper: its map, and its clusters' separation."""

from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import eigh
from scipy.sparse.linalg import eigsh

from dynaclust.base.arrays import Floats, numbered
from dynaclust.base.axes import oriented
from dynaclust.base.checks import check_number
from dynaclust.data.distance_matrix import dense_distances
from dynaclust.methods.spiking.ward import mean_distances
from dynaclust.model.profiles import checked_solutions


def _complete(distances: Any) -> Floats:
    matrix = dense_distances(distances)
    if not np.isfinite(matrix).all():
        row, column = np.argwhere(~np.isfinite(matrix))[0]
        raise ValueError(f"the distance in row {row}, column {column} is missing or infinite")
    return matrix


def classical_scaling(distances: Any, dimensions: int = 2) -> Floats:
    """Principal coordinates, by equations 7 and 8: a row for each item, the widest axis first.

    A column's sum of squares is its eigenvalue. An axis with no positive eigenvalue is all zeros.
    """
    check_number("dimensions", dimensions, Integral, 1)
    products = _complete(distances)
    size, unit = len(products), products.max() or 1
    products /= unit
    products *= -0.5 * products
    products -= products.mean(axis=0)
    products -= products.mean(axis=1, keepdims=True)
    count = min(dimensions, size)
    if size > 50 * count and products.any():
        start = np.random.default_rng(0).random(size)
        values, vectors = eigsh(products, count, which="LA", v0=start)
    else:
        values, vectors = eigh(products, subset_by_index=(size - count, size - 1))
    coordinates = np.zeros((size, dimensions))
    coordinates[:, :count] = (oriented(vectors) * np.sqrt(np.maximum(values, 0)) * unit)[:, ::-1]
    return coordinates


class Separation(NamedTuple):
    """Mean distances, with the clusters in the order of their labels."""

    within: Floats  # Between two different members of each cluster; 0 for a cluster of one.
    between: Floats  # For each pair of clusters; `within` is its diagonal.
    holds: bool  # Each pair of clusters is farther apart than either is wide.

    def __bool__(self) -> bool:
        return self.holds


def separation(distances: Any, labels: Any) -> Separation:
    """The paper's criterion for a true partition. Noise, a negative label, is left out."""
    matrix, groups = _complete(distances), checked_solutions([labels])[0]
    if len(groups) != len(matrix):
        raise ValueError(f"there are {len(groups)} labels for {len(matrix)} rows of distances")
    if not (placed := groups >= 0).any():
        raise ValueError("every label is noise, so there are no clusters to compare")
    groups = numbered(groups[placed])
    between = mean_distances(matrix[np.ix_(placed, placed)], groups, np.ones(len(groups)))
    sizes = np.bincount(groups)
    within = np.diag(between) * sizes / np.maximum(sizes - 1, 1)
    np.fill_diagonal(between, within)
    apart = (between > within) | np.eye(len(sizes), dtype=bool)
    return Separation(within, between, bool(apart.all()))

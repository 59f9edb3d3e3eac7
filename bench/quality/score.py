"""A labelled set, and how well a clustering of it does."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

NOISE = -1
UNLABELLED = -2  # In a reference: the row is clustered, but not scored.
MOST_NOISE_IN_ONE_POPULATION = 0.15


class LabelledSet(NamedTuple):
    name: str  # Unique in its suite. What comes before a slash is its family.
    source: str  # Where it comes from. Sets of one source resemble each other.
    rows: np.ndarray
    references: tuple[np.ndarray, ...] = ()  # Labellings; none if the rows are one population.
    metric: str = "euclidean"


class Method(NamedTuple):
    cluster: Callable[[LabelledSet, int | None], np.ndarray]
    told_k: bool = False  # Whether it is given the reference's number of clusters, or None.


class Outcome(NamedTuple):
    score: float
    clusters: int


def count_clusters(labels: np.ndarray) -> int:
    return len(np.unique(labels[labels >= 0]))


def agreement(reference: np.ndarray, labels: np.ndarray) -> float:
    """The adjusted Rand index, with each noise row on either side a cluster of its own."""
    from sklearn.metrics import adjusted_rand_score

    scored = np.flatnonzero(reference != UNLABELLED)
    sides = (np.where(side[scored] < 0, -1 - scored, side[scored]) for side in (reference, labels))
    return float(adjusted_rand_score(*sides))


def is_whole(labels: np.ndarray) -> bool:
    return count_clusters(labels) == 1 and np.mean(labels == NOISE) < MOST_NOISE_IN_ONE_POPULATION


def outcome(data: LabelledSet, method: Method) -> Outcome:
    """The best agreement with any reference. One population scores 1 if left whole, else 0."""

    @cache
    def labels(k: int) -> np.ndarray:
        return np.asarray(method.cluster(data, k or None))

    def against(reference: np.ndarray) -> Outcome:
        found = labels(count_clusters(reference) if method.told_k else 0)
        return Outcome(agreement(reference, found), count_clusters(found))

    if data.references:
        return max(map(against, data.references))
    found = labels(1 if method.told_k else 0)
    return Outcome(float(is_whole(found)), count_clusters(found))

"""A family of labellings, and what equations 4 and 5 make of it."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from dynaclust.base.arrays import NOISE, Floats, Integers, numbered, totals
from dynaclust.base.axes import oriented
from dynaclust.base.blocks import row_blocks
from dynaclust.base.runtime import Job
from dynaclust.base.sampling import priority_sample
from dynaclust.data.sites import rank_rows, representatives

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_LANDMARKS = 1000  # The profiles whose eigenvectors are found exactly.


def checked_solutions(solutions: Any) -> Integers:
    """Solutions by rows, each numbered from 0. Negative numbers and NaN are noise."""
    labellings = [np.asarray(labels) for labels in solutions]
    shapes = sorted({labels.shape for labels in labellings})
    if len(shapes) != 1 or len(shapes[0]) != 1 or shapes[0] == (0,):
        raise ValueError(
            f"solutions must be one or more labellings of the same rows, not of shapes {shapes}"
        )
    return np.array([_codes(labels) for labels in labellings], dtype=np.int32)


def _codes(labels: Any) -> Integers:
    if labels.dtype.kind not in "iuf":
        return numbered(labels.astype(str))
    if labels.dtype.kind != "f" and labels.max() < len(labels):
        return np.asarray(np.maximum(labels.astype(np.int64), NOISE))
    codes = np.full(len(labels), NOISE)
    codes[labels >= 0] = numbered(labels[labels >= 0])
    return codes


@dataclass(frozen=True)
class Profiles:
    """Items that every solution treats alike share a profile, and only profiles are compared."""

    labels: Integers  # Solutions by profiles.
    masses: Floats
    of_item: Integers

    @classmethod
    def of(cls, solutions: Integers, masses: Floats | None, job: Job) -> "Profiles":
        exact = np.float32 if solutions.max() < 2**24 else np.float64
        ranks = rank_rows(solutions.T.astype(exact, order="C"), job)
        return cls(solutions[:, representatives(ranks)], totals(ranks, masses), ranks)

    @cached_property
    def memberships(self) -> "csr_array":
        """Profiles by the groups of all solutions: C is this times its transpose, over M."""
        from scipy.sparse import csr_array

        firsts = np.cumsum(np.r_[0, self.labels.max(axis=1) + 1])
        placed = self.labels.T >= 0
        columns = (self.labels.T + firsts[:-1])[placed]
        starts = np.r_[0, np.cumsum(placed.sum(axis=1))]
        shape = len(self.masses), max(firsts[-1], 1)
        return csr_array((np.ones(len(columns)), columns, starts), shape=shape)

    def stability(self, clusters: Integers) -> Floats:
        """For each profile, the mean of C between one of its items and the rest of its cluster.

        For a cluster of one item, it is the share of the solutions in which that is alone.
        """
        placed = np.flatnonzero(clusters >= 0)
        clusters, masses = clusters[placed], self.masses[placed]
        own = np.minimum(masses, 1)
        together, alone = np.zeros((2, len(placed)))
        for solution in self.labels:
            labels = solution[placed]
            alone += (labels < 0) | (totals(solution + 1, self.masses)[labels + 1] <= own)
            cells = numbered(clusters.astype(np.int64) * (int(labels.max(initial=0)) + 2) + labels)
            together += (np.bincount(cells, masses)[cells] - own) * (labels >= 0)
        others = (np.bincount(clusters, masses)[clusters] - own) * len(self.labels)
        stability = np.zeros(len(self.masses))
        stability[placed] = np.divide(
            together, others, out=alone / len(self.labels), where=others > 0
        )
        return np.clip(stability, 0, 1)

    def eigenvectors(self, count: int) -> tuple[Floats, Floats]:
        """C's leading eigenvalues, and each profile's entry in the unit eigenvectors.

        They are exact if every profile is a landmark, and otherwise Nyström's extension.
        """
        some, masses = priority_sample(self.masses, _LANDMARKS, seed=0)
        roots = np.sqrt(masses)
        scaled = self.memberships[some].multiply(roots[:, None]).tocsr()
        values, vectors = np.linalg.eigh((scaled @ scaled.T).toarray() / len(self.labels))
        values, vectors = values[::-1][:count], vectors[:, ::-1][:, :count]
        rank = np.count_nonzero(values > 1e-9 * values[0])
        leading, entries = np.zeros(count), np.zeros((len(self.masses), count))
        leading[:rank] = values[:rank]
        entries[:, :rank] = self.memberships @ (scaled.T @ vectors[:, :rank])
        entries[:, :rank] /= len(self.labels) * values[:rank]
        return leading, oriented(entries)


def correlation_of(solutions: Integers) -> Floats:
    """Equation 4. A row that a solution calls noise is together with itself alone."""
    size = solutions.shape[1]
    together = np.zeros((size, size))
    apart = np.where(solutions < 0, -1 - np.arange(size, dtype=np.int32), solutions)
    for rows in row_blocks(size, size):
        counts = np.zeros(together[rows].shape, dtype=np.min_scalar_type(len(solutions)))
        for labels in apart:
            counts += labels[rows, None] == labels
        together[rows] = counts / len(solutions)
    return together

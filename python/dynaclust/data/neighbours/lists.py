"""Neighbour lists, and the loop that fills them a chunk at a time."""

from dataclasses import dataclass

import numpy as np

from dynaclust.base.arrays import Floats, Integers


@dataclass(frozen=True)
class Neighbours:
    """A row of sites for each query, nearest first. A short row ends in -1, at infinity.

    Distances are those between mapped rows: see `Metric.from_mapped`.
    """

    indices: Integers
    distances: Floats

    @classmethod
    def none(cls, rows: int, count: int) -> "Neighbours":
        return cls(np.full((rows, count), -1, dtype=np.int32), np.full((rows, count), np.inf))

    @classmethod
    def nearest(cls, distances: Floats, count: int) -> "Neighbours":
        """The smallest entries of each row, as columns."""
        indices = np.broadcast_to(np.arange(distances.shape[1]), distances.shape)
        if count < distances.shape[1]:
            indices = np.argpartition(distances, count, axis=1)[:, :count]
        return cls(indices, np.take_along_axis(distances, indices, axis=1)).sorted(count)

    def sorted(self, count: int) -> "Neighbours":
        order = np.lexsort((self.indices, self.distances))[:, :count]
        distances = np.take_along_axis(self.distances, order, axis=1)
        indices = np.take_along_axis(self.indices, order, axis=1)
        linked = np.isfinite(distances)
        return Neighbours(np.where(linked, indices, -1), np.where(linked, distances, np.inf))

    def without(self, own: Integers) -> "Neighbours":
        """One column fewer: each row's own site goes, or else its last."""
        dropped = self.indices == own[:, None]
        dropped[:, -1] |= ~dropped.any(axis=1)
        shape = len(own), self.indices.shape[1] - 1
        return Neighbours(
            self.indices[~dropped].reshape(shape), self.distances[~dropped].reshape(shape)
        )

    def put(self, rows: Integers | slice, found: "Neighbours") -> None:
        width = found.indices.shape[1]
        self.indices[rows, :width] = found.indices
        self.distances[rows, :width] = found.distances

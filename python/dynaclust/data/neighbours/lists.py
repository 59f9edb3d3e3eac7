"""Neighbour lists, and the loop that fills them a chunk at a time."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from dynaclust.base.arrays import Floats, Integers
from dynaclust.base.runtime import Job

Task = TypeVar("Task")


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


def chunks(rows: int, size: float) -> list[slice]:
    step = max(1, int(size))
    return [slice(start, min(start + step, rows)) for start in range(0, rows, step)]


def run_tasks(name: str, work: Callable[[Task], None], tasks: Iterable[Task], job: Job) -> None:
    """Run short tasks on threads of our own, with progress and Ctrl-C between them.

    The libraries' own thread pools would hang a forked child, and their rounding may depend on
    how they split the work, so each task uses one thread and tasks depend on the data alone.
    """
    tasks = list(tasks)
    job.stage(name, len(tasks))
    if len(tasks) == 1:
        work(tasks[0])
        return
    pool = ThreadPoolExecutor(job.runner.threads)
    try:
        for _ in pool.map(work, tasks):
            job.advance()
    finally:
        pool.shutdown(cancel_futures=True)

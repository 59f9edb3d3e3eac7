"""The random choices that every kind of scene makes."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np

Item = TypeVar("Item")


class Scene(NamedTuple):
    rows: np.ndarray
    labels: np.ndarray  # -1 is noise, and -2 is unknown.
    weights: np.ndarray | None = None

    @classmethod
    def of(cls, clusters: Sequence[np.ndarray], noise: np.ndarray | None = None) -> "Scene":
        labels = np.repeat(np.arange(len(clusters)), [len(rows) for rows in clusters])
        return cls(np.vstack(clusters), labels).plus(noise)

    def plus(self, rows: np.ndarray | None, label: int | np.ndarray = -1) -> "Scene":
        if rows is None:
            return self
        labels = np.broadcast_to(label, len(rows))
        return Scene(np.vstack([self.rows, rows]), np.append(self.labels, labels))

    def only(self, kept: np.ndarray) -> "Scene":
        return Scene(self.rows[kept], self.labels[kept])


class Dice(np.random.Generator):
    """A generator that also knows the scene's columns, and how plentiful its rows are."""

    def __init__(self, *seed: int) -> None:
        super().__init__(np.random.PCG64(seed))
        self.columns = self.pick([1, 2, 3], [15, 58, 27])
        self.plenty = self.scale(4, 60) if self.chance(0.06) else 1.0

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def scale(self, least: float, most: float) -> float:
        """Each doubling is as likely as the next."""
        return least * (most / least) ** self.random()

    def count(self, least: float, most: float) -> int:
        return int(self.scale(least, most + 1))

    def pick(self, items: Sequence[Item], odds: Sequence[float] | None = None) -> Item:
        running = np.cumsum(np.ones(len(items)) if odds is None else odds)
        return items[int(np.searchsorted(running, self.random() * running[-1]))]

    def vary(self, spread: float) -> float:
        return float(np.exp(self.normal(0, spread)))

    def cloud(self, rows: int) -> np.ndarray:
        return self.normal(size=(rows, self.columns))

    def directions(self, rows: int) -> np.ndarray:
        points = self.cloud(rows)
        return points / np.linalg.norm(points, axis=1, keepdims=True)

    def ball(self, rows: int) -> np.ndarray:
        return self.directions(rows) * self.random((rows, 1)) ** (1 / self.columns)

    def turn(self) -> np.ndarray:
        """A random rotation or reflection."""
        axes, lengths = np.linalg.qr(self.cloud(self.columns))
        return axes * np.sign(np.diag(lengths))

    def ripples(self, points: np.ndarray, wavenumber: float) -> np.ndarray:
        """A smooth random function with a variance of 1, at the points."""
        waves = self.cloud(8)[:, : points.shape[1]] * wavenumber * self.uniform(0.4, 1.6, (8, 1))
        angles = (points @ waves.T + self.uniform(0, 7, 8)).astype(np.float32)
        return np.cos(angles).sum(axis=1) / 2

    def in_columns(self, plane: np.ndarray) -> np.ndarray:
        """Points of the plane, in as many columns as the scene has."""
        return np.pad(plane, [(0, 0), (0, 1)])[:, : self.columns]

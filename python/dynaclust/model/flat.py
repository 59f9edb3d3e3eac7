"""A predictor for rows that lie on a line, plane or solid among more columns."""

from dataclasses import dataclass

import numpy as np

from dynaclust.base.arrays import Flags, Floats, Table, dense
from dynaclust.base.blocks import row_blocks
from dynaclust.base.runtime import Job
from dynaclust.data.metrics import Metric, as_table
from dynaclust.model.field import Predictor
from dynaclust.model.hierarchy import Placement, Surroundings


@dataclass(frozen=True)
class Flat:
    """A line, plane or solid in the metric's space."""

    metric: Metric
    origin: Floats
    axes: Floats  # Orthonormal columns.
    thickness: float  # Rows farther than this from it are strays.

    def split(self, mapped: Floats) -> tuple[Floats, Flags]:
        """Coordinates along the axes, and which rows are strays."""
        with np.errstate(over="ignore", invalid="ignore"):
            centred = mapped - self.origin
            along = centred @ self.axes
            off = np.linalg.norm((centred - along @ self.axes.T) / self.thickness, axis=1)
        return along, ~(off <= 1)

    def coordinates(self, points: Table, keep_strays: bool) -> Floats:
        """NaN for rows that have no place."""
        table = as_table(points)
        if table.shape[1] != self.columns:
            raise ValueError(f"the model has {self.columns} columns, not {table.shape[1]}")
        flat = np.full((table.shape[0], self.axes.shape[1]), np.nan)
        for block in row_blocks(*table.shape):
            rows = dense(table[block])
            usable = self.metric.usable(rows)
            mapped = self.metric.whiten(self.metric.project(rows[usable]))
            along, stray = self.split(dense(mapped))
            along[stray & (not keep_strays)] = np.nan
            flat[block][usable] = along
        return flat

    @property
    def columns(self) -> int:
        if self.metric.name == "haversine":
            return 2
        return len(self.origin if self.metric.whitening is None else self.metric.whitening)


@dataclass(frozen=True)
class Flattened:
    flat: Flat
    grid: Predictor  # Of the coordinates along the flat.
    noise: bool

    def place(self, points: Table, job: Job) -> Placement:
        return self.grid.place(self.flat.coordinates(points, not self.noise), job)

    def surroundings(self, points: Table, job: Job) -> Surroundings:
        return self.grid.surroundings(self.flat.coordinates(points, not self.noise), job)

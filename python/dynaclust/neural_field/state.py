"""A field at one moment: its excited regions, their boundaries, and steps 3 and 4."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dynaclust._core import Runner
from dynaclust._core import field as core
from dynaclust.base.arrays import NOISE, Floats, Integers, unmasked
from dynaclust.base.runtime import Job
from dynaclust.model.lattice import Lattice


def as_points(X: ArrayLike) -> Floats:
    """Rows of one to three coordinates; a flat list is one column."""
    points = unmasked(X).astype(float, copy=False)
    if points.ndim == 1:
        points = points[:, None]
    if points.ndim != 2 or not 1 <= points.shape[1] <= 3:
        raise ValueError("a NeuralField takes a table of 1 to 3 columns")
    return points


def clusters_of(cells: Integers, u: Floats, runner: Runner) -> tuple[Integers, int]:
    """Steps 3 and 4: each cell's cluster, and the number of excited regions.

    Clusters below that number are the regions. The others are peaks that stay below zero.
    """
    regions, count = core.label_regions(u, runner)
    clusters = regions.take(cells)
    outside = np.flatnonzero(clusters < 0)
    if len(outside):
        peaks = core.peaks_above(u, cells[outside], runner)
        reached = regions.take(peaks)
        reached[reached < 0] = count + np.unique(peaks[reached < 0], return_inverse=True)[1]
        clusters[outside] = reached
    return clusters, count


@dataclass(frozen=True, repr=False, eq=False)
class FieldState:
    """u(z, t) at one time. Axis k of `u` follows column k of the data."""

    time: float
    u: Floats
    lattice: Lattice

    def __repr__(self) -> str:
        return f"FieldState(time={self.time:g}, {self.n_regions} regions, shape {self.u.shape})"

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self.u, dtype) if copy else np.asarray(self.u, dtype)

    @cached_property
    def regions(self) -> Integers:
        """Each cell's excited region, numbered from 0, or -1 where u <= 0."""
        return core.label_regions(self.u, Job().runner)[0]

    @property
    def n_regions(self) -> int:
        return int(self.regions.max()) + 1

    def volumes(self) -> Floats:
        """Each region's length, area or volume."""
        return np.bincount(self.regions[self.regions >= 0]) * float(self.lattice.cell**self.u.ndim)

    def labels(self, X: ArrayLike, noise: bool = True) -> Integers:
        """The region that each row is in, or whose peak it climbs to.

        Rows that climb to a peak below zero get -1, or, without `noise`, a further number for each
        such peak, as in the paper. Rows off the grid get -1.
        """
        cells = self.lattice.cells_of(as_points(X))
        clusters, count = clusters_of(cells[cells >= 0], self.u, Job().runner)
        labels = np.full(len(cells), NOISE, dtype=np.int32)
        labels[cells >= 0] = np.where(clusters < count, clusters, NOISE) if noise else clusters
        return labels

    def boundaries(self) -> list[Floats]:
        """Where u = 0, as arrays of points in the data's coordinates.

        In two dimensions each is a closed curve, and a hole has its own. Otherwise there is one for
        each region: its two ends, or the points where its surface crosses between cells.
        """
        # A rim far below zero closes the regions that touch the grid's edge.
        u = np.pad(self.u.astype(float), 1, constant_values=-1e100)
        if u.ndim == 2:
            from contourpy import LineType, contour_generator

            lines: Any = contour_generator(z=u.T, line_type=LineType.Separate).lines(0)
        else:
            lines = _crossings(u, np.pad(self.regions, 1, constant_values=-1))
        return [self.lattice.origin + self.lattice.cell * (line - 1) for line in lines]


def _crossings(u: Floats, regions: Integers) -> list[Floats]:
    points, owners = [], []
    for axis, step in enumerate(np.eye(u.ndim, dtype=int)):
        before = np.argwhere(np.diff(u > 0, axis=axis))
        first, second = tuple(before.T), tuple((before + step).T)
        points.append(before + np.outer(u[first] / (u[first] - u[second]), step))
        owners.append(np.maximum(regions[first], regions[second]))
    owner = np.concatenate(owners)
    in_order = np.concatenate(points)[np.argsort(owner, kind="stable")]
    return np.split(in_order, np.cumsum(np.bincount(owner)))[:-1]

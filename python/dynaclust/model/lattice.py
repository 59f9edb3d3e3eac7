"""Where a field's cells lie."""

from dataclasses import dataclass

import numpy as np

from dynaclust.base.arrays import Floats, Integers
from dynaclust.base.checks import check_above

# The integrator holds about 30 bytes for each cell.
MOST_CELLS = 2**26


@dataclass(frozen=True)
class Lattice:
    """Square cells. The centre of cell (i, j, ...) is at origin + cell * (i, j, ...)."""

    origin: Floats
    cell: float
    shape: tuple[int, ...]

    def __post_init__(self) -> None:
        check_above(0, cell=self.cell)
        if np.shape(self.origin) != (len(self.shape),):
            raise ValueError("a lattice's origin needs one coordinate for each axis")

    @classmethod
    def covering(cls, low: Floats, high: Floats, cell: float) -> "Lattice":
        extents = 2 * np.ceil((high - low) / (2 * cell)) + 1
        if not extents.prod() <= MOST_CELLS:
            raise ValueError(
                f"the grid would have {' x '.join(f'{n:.6g}' for n in extents)} cells of "
                f"{cell:.3g}, and the limit is {MOST_CELLS:,} in all: rescale the data to the "
                "kernel, remove stray rows, or set a larger cell or a smaller margin"
            )
        return cls((low + high - cell * (extents - 1)) / 2, cell, tuple(map(int, extents)))

    @property
    def axes(self) -> list[Floats]:
        """The coordinates of the cells' centres along each axis."""
        return [
            low + self.cell * np.arange(n) for low, n in zip(self.origin, self.shape, strict=True)
        ]

    def centres(self) -> Floats:
        """The coordinates of every cell, along a further, last axis."""
        return np.stack(np.meshgrid(*self.axes, indexing="ij"), axis=-1)

    def cells_of(self, points: Floats, clip: bool = False) -> Integers:
        """Each point's cell as a flat index: -1 if it is not finite or, unless `clip`, outside."""
        if points.shape[1] != len(self.shape):
            raise ValueError(f"the field has {len(self.shape)} columns, not {points.shape[1]}")
        cells = np.zeros(len(points), dtype=np.int32)
        valid = np.ones(len(points), dtype=bool)
        for column, low, extent in zip(points.T, self.origin, self.shape, strict=True):
            with np.errstate(over="ignore"):
                index = np.rint((column.astype(float, copy=False) - low) / self.cell)
            nearest = np.fmin(np.fmax(index, 0), extent - 1)
            valid &= np.isfinite(column) if clip else index == nearest
            cells = cells * extent + nearest.astype(np.int32)
        return np.where(valid, cells, -1)

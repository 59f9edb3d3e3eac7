"""The map from a table's own units to those that a model was fitted in."""

from dataclasses import dataclass

import numpy as np

from dynaclust.base.arrays import Floats


@dataclass(frozen=True)
class Scaling:
    """The named columns of a file become (value - offset) / unit."""

    columns: tuple[str, ...]
    offset: Floats | None = None
    unit: Floats | None = None

    def __post_init__(self) -> None:
        if self.offset is None and self.unit is None:
            return
        for part in (self.offset, self.unit):
            if part is None or part.shape != (len(self.columns),) or not np.isfinite(part).all():
                raise ValueError("a scaling needs a finite offset and unit for each column")

    def apply(self, rows: Floats) -> Floats:
        if self.offset is None or self.unit is None:
            return rows
        with np.errstate(over="ignore"):
            scaled = rows - self.offset
            scaled /= self.unit
        return scaled.astype(rows.dtype, copy=False) if rows.dtype.kind == "f" else scaled

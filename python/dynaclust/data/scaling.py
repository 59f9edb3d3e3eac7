"""The map from a table's own units to those that a model was fitted in."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from dynaclust.base.arrays import Floats, dense

MOST_TRANSFORMED = 20  # No instrument's signal is larger than this after an arcsinh or a log.


def transform_named(name: str) -> Callable[[Floats], Floats]:
    if name in ("none", "log"):
        return np.log10 if name == "log" else np.asarray
    kind, _, number = name.partition(":")
    with suppress(ValueError):
        if kind == "arcsinh" and 0 < (cofactor := float(number)) < math.inf:
            return lambda values: np.arcsinh(values / cofactor)
    raise ValueError(f"a transform is none, log, or arcsinh:C with C above 0, not {name!r}")


def inverse_of(name: str) -> Callable[[Floats], Floats]:
    if name in ("none", "log"):
        return (lambda values: 10.0**values) if name == "log" else np.asarray
    return lambda values: np.sinh(values) * float(name.partition(":")[2])


@dataclass(frozen=True)
class Scaling:
    """The named columns of a file become (transform(value) - offset) / unit."""

    columns: tuple[str, ...]
    offset: Floats | None = None
    unit: Floats | None = None
    transforms: tuple[str, ...] | None = None  # The name of each column's, if a command chose.

    def __post_init__(self) -> None:
        for name in set(self.transforms or ()):
            transform_named(name)
        if self.offset is None and self.unit is None:
            return
        for part in (self.offset, self.unit):
            if part is None or part.shape != (len(self.columns),) or not np.isfinite(part).all():
                raise ValueError("a scaling needs a finite offset and unit for each column")

    @property
    def is_transformed(self) -> bool:
        return not set(self.transforms or ()) <= {"none"}

    def apply(self, rows: Floats) -> Floats:
        rows = self._transformed(rows)
        if self.offset is None or self.unit is None:
            return rows
        with np.errstate(over="ignore"):
            scaled = rows - self.offset
            scaled /= self.unit
        return scaled.astype(rows.dtype, copy=False) if rows.dtype.kind == "f" else scaled

    def as_shown(self, rows: Floats) -> tuple[Floats, list[str]]:
        """Transformed, since raw signals crowd into one corner, but not scaled; and their names."""
        pairs = zip(self.columns, self.transforms or repeat("none"), strict=False)
        names = [name if kind == "none" else f"{name} ({kind})" for name, kind in pairs]
        return self._transformed(rows), names

    def restore(self, scaled: Floats) -> Floats:
        """The inverse of `apply`."""
        rows = (
            scaled if self.offset is None or self.unit is None else scaled * self.unit + self.offset
        )
        pairs = zip(self.transforms or repeat("none"), rows.T, strict=False)
        return np.column_stack([inverse_of(name)(column) for name, column in pairs])

    @np.errstate(divide="ignore", invalid="ignore", over="ignore")
    def _transformed(self, rows: Floats) -> Floats:
        if self.transforms is None or not self.is_transformed:
            return rows
        rows = dense(rows)
        if len(names := set(self.transforms)) == 1:
            return transform_named(names.pop())(rows)
        pairs = zip(self.transforms, rows.T, strict=True)
        return np.column_stack([transform_named(name)(column) for name, column in pairs])

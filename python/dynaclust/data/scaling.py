"""The map from a table's own units to those that a model was fitted in."""

import math
from collections.abc import Callable, Sequence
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
    as_read: tuple[str, ...] | None = None  # Those that `read_table` applies to the fitted file.

    def __post_init__(self) -> None:
        for name in {*(self.transforms or ()), *(self.as_read or ())}:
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
        rows = _by_column(rows, self.transforms, transform_named)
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
        return _by_column(rows, self.transforms, transform_named), names

    def restore(self, scaled: Floats) -> Floats:
        """The inverse of `apply`."""
        rows = (
            scaled if self.offset is None or self.unit is None else scaled * self.unit + self.offset
        )
        return _by_column(rows, self.transforms, inverse_of)

    def as_stored(self, rows: Floats) -> Floats:
        """The file's own values, from rows as `read_table` gives them."""
        chosen = [at for at, name in enumerate(self.as_read or ()) if name != "none"]
        if chosen and (dense(rows)[:, chosen] > MOST_TRANSFORMED).any():
            raise ValueError(
                "this model was fitted on an FCS file, and takes rows as read_table gives them, "
                f"after {(self.as_read or ())[chosen[0]]}; these are not transformed"
            )
        return _by_column(rows, self.as_read, inverse_of)


@np.errstate(divide="ignore", invalid="ignore", over="ignore")
def _by_column(
    rows: Floats, names: Sequence[str] | None, named: Callable[[str], Callable[[Floats], Floats]]
) -> Floats:
    if names is None or set(names) <= {"none"}:
        return rows
    if len(set(names)) == 1:
        return named(names[0])(dense(rows))
    pairs = zip(names, dense(rows).T, strict=True)
    return np.column_stack([named(name)(column) for name, column in pairs])

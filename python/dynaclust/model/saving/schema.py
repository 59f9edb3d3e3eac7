"""The terms in which a format declares its records, and the walk that writes and checks them.

An axis is a fixed length, None for any length, or a name. All axes of one name in a file must be
equally long, and an array of indices names the axis that it points into.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from dynaclust.model.saving.values import ARRAY_KINDS, Record

Axis = int | str | None
Sizes = dict[str, int]


class UnknownKindError(ValueError):
    pass


@dataclass(frozen=True)
class Kind:
    makes: type  # It takes each field as a keyword, and has it as an attribute.
    fields: Mapping[str, "Check"]
    attributes: Mapping[str, str] = field(default_factory=dict)  # Where the names differ.
    holds: Callable[[Any, Sizes], object] | None = None  # A further test, made last of all.


class Reading:
    """One file's way from records to objects."""

    def __init__(self, kinds: Mapping[str, Kind], **sizes: int) -> None:
        self.kinds, self.sizes = kinds, sizes
        self._ranges: list[tuple[str, Callable[[], object]]] = []
        self._tests: list[tuple[str, Callable[[], object]]] = []

    def whole(self, check: "Check", value: Any, name: str) -> Any:
        made = check(value, name, self)
        for part, test in self._ranges + self._tests:
            _require(test(), part)
        return made

    def has_size(self, axis: Axis, size: int) -> bool:
        wanted = self.sizes.setdefault(axis, size) if isinstance(axis, str) else axis
        return wanted in (None, size)

    def expect_below(self, axis: str, highest: int, name: str) -> None:
        self._ranges.append((name, lambda: highest < self.sizes.get(axis, 0)))

    def build(self, record: Record, name: str) -> Any:
        """A field that the format does not know is passed over, and one that is absent is None."""
        kind = self.kinds[record.kind]
        parts = {
            kind.attributes.get(part, part): check(record.fields.get(part), f"{name}.{part}", self)
            for part, check in kind.fields.items()
        }
        made = kind.makes(**parts)
        if (holds := kind.holds) is not None:
            self._tests.append((name, lambda: holds(made, self.sizes)))
        return made


# From a stored value and its name to what a class takes.
Check = Callable[[Any, str, Reading], Any]


def described(value: Any, kinds: Mapping[str, Kind]) -> Any:
    """An object of one of the kinds as a record, and anything else as it is."""
    for name, kind in kinds.items():
        if type(value) is kind.makes:
            parts = {part: getattr(value, kind.attributes.get(part, part)) for part in kind.fields}
            return Record(name, {part: described(item, kinds) for part, item in parts.items()})
    return value


def _require(holds: object, name: str) -> None:
    if not holds:
        raise ValueError(f"{name} does not fit the rest of the model")


def _such_that(holds: Callable[[Any, Reading], object]) -> Check:
    def check(value: Any, name: str, reading: Reading) -> Any:
        _require(holds(value, reading), name)
        return value

    return check


def _is_array(value: Any, types: str, axes: tuple[Axis, ...], reading: Reading) -> bool:
    is_like = (
        isinstance(value, np.ndarray) and value.dtype.kind in types and value.ndim == len(axes)
    )
    return is_like and all(map(reading.has_size, axes, value.shape))


def floats(*axes: Axis) -> Check:
    return _such_that(lambda value, reading: _is_array(value, ARRAY_KINDS, axes, reading))


def finite(*axes: Axis) -> Check:
    return _such_that(
        lambda value, reading: (
            _is_array(value, ARRAY_KINDS, axes, reading)
            and np.isfinite([value.min(initial=0), value.max(initial=0)]).all()
        )
    )


def integers(*axes: Axis, least: float = -np.inf, into: str | None = None) -> Check:
    def check(value: Any, name: str, reading: Reading) -> Any:
        _require(_is_array(value, "iu", axes, reading), name)
        if value.size:
            _require(value.min() >= least, name)
            if into is not None:
                reading.expect_below(into, int(value.max()), name)
        return value

    return check


def indices(*axes: Axis, into: str) -> Check:
    return integers(*axes, least=0, into=into)


def labels(*axes: Axis, into: str) -> Check:
    """Indices, or -1 for none."""
    return integers(*axes, least=-1, into=into)


def number(least: float = -np.inf, most: float = np.inf) -> Check:
    return _such_that(lambda value, _: type(value) in (int, float) and least <= value <= most)


def whole_number(least: int = 0, most: int = 2**31 - 1) -> Check:
    return _such_that(lambda value, _: type(value) is int and least <= value <= most)


def length(axis: str) -> Check:
    return _such_that(lambda value, reading: type(value) is int and reading.has_size(axis, value))


def choice(*choices: object) -> Check:
    return _such_that(lambda value, _: isinstance(value, str | bool) and value in choices)


def tuple_of(item: type, axis: str) -> Check:
    return _such_that(
        lambda value, reading: (
            type(value) is tuple
            and all(type(each) is item for each in value)
            and reading.has_size(axis, len(value))
        )
    )


def optional(check: Check) -> Check:
    return lambda value, name, reading: None if value is None else check(value, name, reading)


def record(*kinds: str, otherwise: Check | None = None) -> Check:
    def check(value: Any, name: str, reading: Reading) -> Any:
        if otherwise is not None and not isinstance(value, Record):
            return otherwise(value, name, reading)
        if isinstance(value, Record) and value.kind not in reading.kinds:
            raise UnknownKindError(value.kind)
        _require(isinstance(value, Record) and value.kind in kinds, name)
        return reading.build(value, name)

    return check

"""Checks on parameters, whose errors name the parameter and what it may be."""

from collections.abc import Mapping
from dataclasses import fields
from numbers import Integral, Real
from typing import Any

import numpy as np

ABOVE_ZERO = float(np.finfo(float).tiny)


def check_number(name: str, value: Any, kind: type, least: float = -np.inf, *others: Any) -> None:
    """The value must be a finite number of that kind, from `least` up, or one of `others`."""
    if isinstance(value, kind) and least <= value < np.inf and value != -np.inf:  # type: ignore[operator]
        return
    if isinstance(value, str | None) and value in others:
        return
    wanted = "an integer" if kind is Integral else "a finite number"
    if least > -np.inf:
        wanted += " above 0" if least == ABOVE_ZERO else f" of at least {least:g}"
    raise ValueError(f"{name} must be {' or '.join([*map(repr, others), wanted])}, not {value!r}")


def check_choice(name: str, value: Any, *choices: Any) -> None:
    if not isinstance(value, str | bool | np.bool_) or value not in choices:
        raise ValueError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}")


def check_above(least: float, or_equal: bool = False, /, **values: float) -> None:
    for name, value in values.items():
        check_number(name, value, Real)
        if value < least or (value == least and not or_equal):
            bound = "at least" if or_equal else "above"
            raise ValueError(f"{name} must be {bound} {least:g}, not {value!r}")


def given(**values: float | None) -> dict[str, float]:
    """Those that are not left to their defaults."""
    return {name: value for name, value in values.items() if value is not None}


def fields_in(kind: Any, parameters: Mapping[str, Any]) -> dict[str, Any]:
    """The parameters for which a dataclass has a field."""
    return {item.name: parameters[item.name] for item in fields(kind) if item.name in parameters}

"""The checks on a field's numbers."""

from math import isfinite
from numbers import Real


def require_finite(**values: float) -> None:
    for name, value in values.items():
        if not (isinstance(value, Real) and isfinite(value)):
            raise ValueError(f"{name} must be a finite number, not {value!r}")


def require_above(least: float, or_equal: bool = False, /, **values: float) -> None:
    for name, value in values.items():
        require_finite(**{name: value})
        if value < least or (value == least and not or_equal):
            bound = "at least" if or_equal else "above"
            raise ValueError(f"{name} must be {bound} {least:g}, not {value!r}")


def given(**values: float | None) -> dict[str, float]:
    """Those that are not left to their defaults."""
    return {name: value for name, value in values.items() if value is not None}

"""Values as JSON that refers to arrays, and back, checked against their declared types."""

import math
import types
import typing
from collections.abc import Callable
from dataclasses import fields
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from dynaclust.model.saving.kinds import KINDS, class_of, kind_of

Arrays = dict[str, NDArray[Any]]
ARRAY_KINDS = "biuf"


def encode(value: Any, path: str, arrays: Arrays) -> Any:
    """Arrays go into `arrays`, named after the `path` that leads to them."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": str(value)}
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, np.ndarray) and value.dtype.kind in ARRAY_KINDS:
        name = next((name for name, known in arrays.items() if known is value), path)
        arrays[name] = value
        return {"array": name}
    if isinstance(value, list | tuple):
        items = [encode(item, f"{path}.{index}", arrays) for index, item in enumerate(value)]
        return items if isinstance(value, list) else {"tuple": items}
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        return {"map": {key: encode(item, f"{path}.{key}", arrays) for key, item in value.items()}}
    if kind := kind_of(value):
        parts = {item.name: getattr(value, item.name) for item in fields(value) if item.init}
        return {"kind": kind, "fields": encode(parts, path, arrays)["map"]}
    raise TypeError(f"{path} is a {type(value).__name__}, which a model file cannot hold")


def decode(stored: Any, array: Callable[[str], NDArray[Any]]) -> Any:
    match stored:
        case None | bool() | int() | float() | str():
            return stored
        case list():
            return [decode(item, array) for item in stored]
        case {"float": "inf" | "-inf" | "nan" as word}:
            return float(word)
        case {"array": str(name)}:
            return array(name)
        case {"tuple": list(items)}:
            return tuple(decode(items, array))
        case {"map": dict(items)}:
            return {key: decode(item, array) for key, item in items.items()}
        case {"kind": str(kind), "fields": dict(items)} if kind in KINDS:
            return _build(kind, decode({"map": items}, array))
    raise ValueError(f"{str(stored)[:60]} is not a known kind of value")


def _build(kind: str, parts: dict[str, Any]) -> Any:
    made = class_of(kind)
    declared = typing.get_type_hints(made)
    for name, part in parts.items():
        if name not in declared or not _fits(part, declared[name]):
            raise ValueError(f"a {kind} cannot have this {name!r}")
    return made(**parts)


def _fits(value: Any, declared: Any) -> bool:
    origin, arguments = typing.get_origin(declared), typing.get_args(declared)
    if declared is Any:
        return True
    if origin in (typing.Union, types.UnionType):
        return any(_fits(value, option) for option in arguments)
    if origin is Literal:
        return isinstance(value, str | int) and value in arguments
    if origin is np.ndarray:
        return isinstance(value, np.ndarray) and value.dtype.kind in _array_kinds(arguments[1])
    if origin in (tuple, list):
        return isinstance(value, origin) and all(
            any(_fits(item, option) for option in arguments if option is not ...) for item in value
        )
    if getattr(declared, "_is_protocol", False):
        methods = (name for name in vars(declared) if not name.startswith("_"))
        return kind_of(value) is not None and all(hasattr(value, name) for name in methods)
    return isinstance(value, (int, float) if declared is float else origin or declared)


def _array_kinds(dtype: Any) -> str:
    (scalar,) = typing.get_args(dtype)
    scalar = typing.get_origin(scalar) or scalar
    if scalar is Any or issubclass(scalar, np.floating):
        return ARRAY_KINDS
    return "b" if scalar is np.bool_ else "iu"

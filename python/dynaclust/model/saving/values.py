"""Plain values as JSON that refers to arrays, and back."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]
ARRAY_KINDS = "biuf"


class Record(NamedTuple):
    """Named values of a named kind. Both names are the format's, and say nothing of a class."""

    kind: str
    fields: dict[str, Any]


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
    if isinstance(value, Record):
        return {"kind": value.kind, "fields": encode(value.fields, path, arrays)["map"]}
    if isinstance(value, list | tuple):
        items = [encode(item, f"{path}.{index}", arrays) for index, item in enumerate(value)]
        return items if isinstance(value, list) else {"tuple": items}
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        return {"map": {key: encode(item, f"{path}.{key}", arrays) for key, item in value.items()}}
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
        case {"kind": str(kind), "fields": dict(items)}:
            return Record(kind, decode({"map": items}, array))
    raise ValueError(f"{str(stored)[:60]} is not a known kind of value")

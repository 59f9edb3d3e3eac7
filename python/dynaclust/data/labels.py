"""Labels from anywhere, as numbers."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dynaclust.base.arrays import NOISE, Integers, look_up

_NO_CLUSTER = {"", "-1", "nan", "none", "<na>", "noise"}


def coded(labels: Any, rows: int) -> tuple[Integers, NDArray[Any] | None]:
    """A number for each row and, unless the labels were numbers, the name of each number.

    `labels` may be a fitted estimator. Names are in natural order, so that 2 comes before 10.
    """
    given = np.asarray(getattr(labels, "labels_", labels))
    if given.shape != (rows,):
        raise ValueError(f"each of the {rows} rows needs one label, not the shape {given.shape}")
    if given.dtype.kind == "f":
        given = np.where(np.isfinite(given), given, NOISE)
        if (given % 1).any():
            raise ValueError("a label is a whole number or a name, not a fraction")
    if given.dtype.kind in "iuf":
        return np.maximum(given.astype(np.intp), NOISE), None
    seen: dict[Any, int] = {}
    order = np.fromiter((seen.setdefault(each, len(seen)) for each in given.tolist()), np.intp)
    texts = [each.decode() if isinstance(each, bytes) else str(each) for each in seen]
    names = sorted({text for text in texts if text.lower() not in _NO_CLUSTER}, key=natural_order)
    numbers = {name: number for number, name in enumerate(names)}
    codes = np.array([numbers.get(text, NOISE) for text in texts], np.intp)
    return look_up(codes, order), np.array(names, dtype=object)


def natural_order(name: str) -> tuple[list[Any], str]:
    parts = re.split(r"([0-9]{1,18})", name)
    return [int(part) if at % 2 else part for at, part in enumerate(parts)], name


def members(labels: Integers, count: int) -> list[Integers]:
    """The numbers of each cluster's rows, ascending."""
    # NumPy sorts two-byte integers in linear time.
    order = np.argsort(labels.astype(np.int16) if count < 2**15 else labels, kind="stable")
    return [*np.split(order, np.cumsum(np.bincount(labels + 1, minlength=count + 1)))[1:-1]]

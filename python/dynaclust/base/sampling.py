"""Seeds, and samples that stand for all of their weighted items."""

from numbers import Integral
from typing import TypeAlias, cast

import numpy as np

from dynaclust.base.arrays import Floats, Form, Integers

Seed: TypeAlias = "int | np.random.Generator | np.random.RandomState | None"


def seed_from(random_state: Seed) -> int:
    """Takes what scikit-learn's `random_state` does, or a NumPy generator."""
    if isinstance(random_state, Integral) and 0 <= int(random_state) < 2**32:
        return int(random_state)
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31))
    if random_state is None or isinstance(random_state, np.random.Generator):
        return int(np.random.default_rng(random_state).integers(2**31))
    raise ValueError(
        f"random_state must be None, an integer from 0 to 2**32 - 1 or a NumPy generator, "
        f"not {random_state!r}"
    )


def evenly(rows: Form, most: int) -> Form:
    """At most this many rows, at equal steps from the first."""
    return cast(Form, rows[:: max(1, -(-rows.shape[0] // most))])


def priority_sample(weights: Floats, size: int, seed: int) -> tuple[Integers, Floats]:
    """At most `size` items, ascending, and the weight that each then stands for.

    This is Duffield, Lund and Thorup's priority sampling: heavy items are always kept.
    """
    if len(weights) <= size:
        return np.arange(len(weights)), weights
    priorities = weights / (1 - np.random.default_rng(seed).random(len(weights)))
    order = np.argpartition(-priorities, size)
    kept = np.sort(order[:size])
    return kept, np.maximum(weights[kept], priorities[order[size]])


def thinned(count: int, most: int) -> Integers:
    """Repeatable random positions, in order: all of them if there are no more than `most`."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))

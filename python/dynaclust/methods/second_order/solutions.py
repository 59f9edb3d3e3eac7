"""A family of labellings, and what equations 4 and 5 make of it."""

from typing import Any

import numpy as np

from dynaclust.base.arrays import Floats, Integers, numbered
from dynaclust.methods.spiking import heuristics
from dynaclust.model.profiles import checked_solutions, correlation_of


def correlation_matrix(solutions: Any) -> Floats:
    """C of equation 4: the share of the solutions, one to a row, in which two items are together.

    Equation 5's distances d are 1 - C.
    """
    checked = checked_solutions(solutions)
    if (size := checked.shape[1]) > heuristics.MOST_DENSE_NEURONS:
        raise ValueError(
            f"the correlation matrix of {size:,} items is too large: the limit is "
            f"{heuristics.MOST_DENSE_NEURONS:,}. second_order clusters them without it"
        )
    return correlation_of(checked)


def distinct_solutions(solutions: Any) -> tuple[Integers, Integers]:
    """The different partitions, most frequent first, and how often each occurs.

    As in the paper's Table 1, clusters are numbered in order of their first item; here from 0.
    """
    seen: dict[bytes, int] = {}
    for labels in checked_solutions(solutions):
        placed = labels >= 0
        _, firsts, groups = np.unique(labels[placed], return_index=True, return_inverse=True)
        labels[placed] = numbered(firsts)[groups]
        seen[labels.tobytes()] = seen.get(labels.tobytes(), 0) + 1
    order = sorted(seen, key=seen.__getitem__, reverse=True)
    partitions = np.array([np.frombuffer(labels, dtype=np.int32) for labels in order])
    return partitions, np.array([seen[labels] for labels in order])

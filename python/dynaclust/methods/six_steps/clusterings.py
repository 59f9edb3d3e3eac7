"""The family of clusterings that an evolving field gives (steps 5 and 6), and their lifetimes."""

from collections.abc import Iterable

import numpy as np

from dynaclust._core import Runner
from dynaclust.base.arrays import Integers
from dynaclust.model.clusterings import Clusterings
from dynaclust.neural_field.state import FieldState, clusters_of

MOST_ENTRIES = 2**27  # In the table of clusterings, of which a fit holds three: 1.6 GB.


def watch(
    states: Iterable[FieldState], cells: Integers, runner: Runner
) -> tuple[Clusterings, Integers]:
    """Steps 3 to 6 for the cells that hold data. Also gives each of those cells' basin."""
    times, counts = [], []
    rows: list[tuple[Integers, Integers]] = []
    basin = np.zeros(len(cells), dtype=np.int32)
    witnesses = np.zeros(1, dtype=np.intp)  # For each basin, a cell that has never left it.
    for state in states:
        clusters, count = clusters_of(cells, state.u, runner)
        parted = np.flatnonzero(clusters != clusters[witnesses][basin])
        keys = basin[parted].astype(np.int64) << 32 | clusters[parted]
        _, first, new_basin = np.unique(keys, return_index=True, return_inverse=True)
        parents: Integers = basin[parted[first]]
        basin[parted] = len(witnesses) + new_basin
        witnesses = np.append(witnesses, parted[first])
        if (len(rows) + 1) * len(witnesses) > MOST_ENTRIES:
            raise ValueError(
                f"the clusterings of {len(witnesses):,} groups of rows at {len(rows) + 1:,} times "
                "are too many to keep: ask for fewer times, or raise the field's input_sigma"
            )
        times.append(state.time)
        counts.append(count)
        rows.append((clusters[witnesses], parents))
        if count and np.all(clusters == clusters[0]) and clusters[0] < count:
            break

    # A basin that parted from another shares that one's past.
    table = np.empty((len(rows), len(witnesses)), dtype=np.int32)
    for index, (row, parents) in enumerate(rows):
        table[:index, len(row) - len(parents) : len(row)] = table[:index, parents]
        table[index, : len(row)] = row
    return Clusterings(np.array(times), np.array(counts), table), basin

"""The six steps' clusterings as a hierarchy.

The paper calls its clusterings nested, but inhibition can also split a region or put it out. A cut
by time therefore reads the clustering itself, while the tree, which gives the linkage and the cuts
by count, is nested around the chosen clustering. Where the clusterings are nested, the two agree.
"""

import numpy as np

from dynaclust._core import hierarchy as core
from dynaclust.base.arrays import NOISE, Floats, Integers


def nested_tree(
    regions: Integers, times: Floats, chosen: int, mass: Floats, contacts: Integers
) -> tuple[Floats, Integers, Floats, Integers]:
    """A hierarchy's births, joins, join times and ranking, from a row of regions for each time."""
    births, pairs, pair_times = _nested_joins(regions, times, chosen)
    # What the field never joins is joined at the end, nearest first.
    pairs = np.vstack([pairs, contacts])
    pair_times = np.append(pair_times, np.full(len(contacts), times[-1]))
    counted = np.where(regions[chosen] == NOISE, 0, mass)
    by_seniority = np.lexsort([-counted.astype(np.float32), births])
    members = by_seniority[counted[by_seniority] > 0]
    seeds = np.unique(_first_of_each(members, regions[chosen, members]))
    return births, *core.span_basins(births, counted, seeds, pairs, pair_times, times[-1])


def _nested_joins(regions: Integers, times: Floats, chosen: int) -> tuple[Floats, Integers, Floats]:
    """Each basin's birth, and pairs of basins with the time from which they count as joined.

    Before the chosen time only what lasts until then counts; after it, nothing is undone.
    """
    births = np.full(regions.shape[1], times[-1])
    pairs, join_times = [], []

    def join(members: Integers, leaders: Integers, index: int) -> None:
        pairs.append(np.column_stack([members, leaders])[members != leaders])
        join_times.append(np.full(len(pairs[-1]), times[index]))

    for index in range(len(times) - 1, chosen, -1):
        births[regions[index] != NOISE] = times[index]
    leaders: Integers = np.arange(len(births))
    for index in range(chosen + 1, len(times)):
        members = np.flatnonzero(regions[index] != NOISE)
        current = _first_of_each(members, regions[index, members])
        moved = current != leaders[members]
        join(members[moved], current[moved], index)
        leaders[members] = current

    members = np.flatnonzero(regions[chosen] != NOISE)
    leaders = _first_of_each(members, regions[chosen, members])
    for index in range(chosen, -1, -1):
        births[members] = times[index]
        earlier = regions[index - 1, members] if index else np.full(len(members), NOISE)
        stays = earlier != NOISE
        keys = leaders[stays].astype(np.int64) << 32 | earlier[stays]
        current = members.copy()
        current[stays] = _first_of_each(members[stays], keys)
        moved = (current == members) & (current != leaders)
        join(members[moved], leaders[moved], index)
        members, leaders = members[stays], current[stays]
    return births, np.concatenate(pairs), np.concatenate(join_times)


def _first_of_each(members: Integers, groups: Integers) -> Integers:
    """For each member, the first member of its group."""
    _, first, group = np.unique(groups, return_index=True, return_inverse=True)
    return members[first][group]

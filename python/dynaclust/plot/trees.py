"""The hierarchy, from its peaks to its last merge."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from dynaclust._core import hierarchy as core
from dynaclust.base.arrays import NOISE, Floats, Integers
from dynaclust.base.palette import label_colours
from dynaclust.model.field import FieldModel
from dynaclust.model.hierarchy import Hierarchy
from dynaclust.plot.style import ACCENT, HALO, INK, SMALL, axes_or_new, fitted_state, label_axes

_MOST_LEAVES = 80
_SPARE_LEAVES = 10
_MIXED = -2
_NOTE: Any = {"textcoords": "offset points", "ha": "center", "size": SMALL, "path_effects": HALO}


def _tree_of(model: object) -> tuple[Hierarchy, Integers | None]:
    if isinstance(model, Hierarchy):
        return model, None
    state = fitted_state(model, FieldModel, "FieldClustering or its hierarchy_")
    return state.hierarchy, state.cluster_of_basin


def _height(tree: Hierarchy) -> str:
    """The heights of a judged tree are not times of the field."""
    return "Evolution time" if tree.resolutions is None else "Height in the tree"


def dendrogram(model: object, *, leaves: int | None = None, ax: Axes | None = None) -> Axes:
    """Each region from its ignition, at a dot, until it merges; wider branches hold more rows.

    A branch has the colour of its cluster. Only the most prominent `leaves` are drawn: by default
    ten more than there are clusters, and at most 80.
    """
    tree, cluster_of_basin = _tree_of(model)
    if cluster_of_basin is None:
        cluster_of_basin = np.full(len(tree.basins.mass), _MIXED)
    usual = min(int(cluster_of_basin.max(initial=NOISE)) + 1 + _SPARE_LEAVES, _MOST_LEAVES)
    seeds = tree.ranking[: leaves or usual]
    ax = axes_or_new(ax)
    label_axes(ax, "", _height(tree))
    ax.set_xticks([])
    ax.spines["bottom"].set_visible(False)
    if not len(seeds):
        return ax

    leaf = core.grow_from_seeds(len(tree.basins.mass), tree.joins, seeds)
    start = np.full(len(seeds) + 1, tree.end_time)
    np.minimum.at(start, leaf, tree.basins.birth)
    starts, masses = start[:-1].tolist(), np.bincount(leaf + 1, tree.basins.mass)[1:].tolist()
    owners = cluster_of_basin[seeds].tolist()
    members = [[index] for index in range(len(seeds))]
    top, ends, children = np.arange(len(seeds)), {}, []
    sides = leaf[tree.joins]
    for index in np.flatnonzero(sides[:, 0] != sides[:, 1]):
        a, b = sorted(top[sides[index]].tolist(), key=lambda node: -masses[node])
        time = max(float(tree.join_times[index]), starts[a], starts[b])
        ends[a] = ends[b] = time
        children.append((a, b))
        starts.append(time)
        masses.append(masses[a] + masses[b])
        owners.append(owners[a] if owners[b] in (owners[a], NOISE) else _MIXED)
        members.append(members[a] + members[b])
        top[members[-1]] = len(starts) - 1

    places = (
        np.argsort([m for root in np.unique(top) for m in members[root]]).astype(float).tolist()
    )
    for (a, b), owner in zip(children, owners[len(seeds) :], strict=True):
        # Within a cluster the heavier branch goes straight on.
        places.append((places[a] + places[b]) / 2 if owner == _MIXED else places[a])
    last = max(starts)
    ceiling = last + 0.06 * (last - min(starts) or tree.end_time or 1)
    _draw_branches(ax, places, starts, ends, ceiling, children, np.array(masses), np.array(owners))
    ax.set_xlim(-1, len(seeds))
    return ax


def _draw_branches(
    ax: Axes,
    places: list[float],
    starts: list[float],
    ends: dict[int, float],
    ceiling: float,
    children: list[tuple[int, int]],
    masses: Floats,
    owners: Integers,
) -> None:
    leaves = len(places) - len(children)
    colours = label_colours(owners)
    colours[owners == _MIXED] = 0.25
    stems = [[(x, starts[n]), (x, ends.get(n, ceiling))] for n, x in enumerate(places)]
    bars = [[(places[a], ends[a]), (places[b], ends[b])] for a, b in children]
    widths = 0.7 + min(5, 150 / leaves) * np.sqrt(masses / masses.max())
    widths[owners == _MIXED] = 0.9
    ax.add_collection(LineCollection(bars, colors=colours[leaves:], linewidths=0.9))
    ax.add_collection(LineCollection(stems, colors=colours, linewidths=widths))
    ax.scatter(places[:leaves], starts[:leaves], (widths[:leaves] + 2) ** 2, colours[:leaves], lw=0)
    taken: list[tuple[float, float]] = []
    room = (leaves / 25, 0.04 * (ceiling - min(starts)))
    for cluster in np.unique(owners[owners >= 0]):
        first = min(np.flatnonzero(owners[:leaves] == cluster), key=starts.__getitem__)
        at = (places[first], starts[first])
        if leaves <= 50 and all((np.abs(np.subtract(at, other)) > room).any() for other in taken):
            taken.append(at)
            ax.annotate(str(cluster), at, (0, -6), va="top", **_NOTE)
    ax.set_ylim(min(starts) - 0.08 * (ceiling - min(starts)), ceiling)


def lifetimes(model: object, *, longest: int = 3, ax: Axes | None = None) -> Axes:
    """The number of excited regions against time, with the lifetimes of its `longest` plateaus."""
    tree, _ = _tree_of(model)
    times, counts = tree.region_counts()
    changes = np.diff(counts, prepend=-1) != 0
    times, counts = times[changes], counts[changes]
    ax = axes_or_new(ax, (5.2, 3.4))
    label_axes(ax, _height(tree), "Excited regions")
    if not len(times):
        return ax
    # The last plateau has no end, so a stretch of it is enough.
    end = min(tree.end_time, times[-1] + (0.25 * (times[-1] - times[0]) or np.inf))
    edges = np.append(times, end)
    ax.stairs(counts, edges, baseline=None, color=INK, linewidth=1.1)
    spans = np.where(counts > 1, np.diff(np.append(times, tree.end_time)), 0)
    for rank, index in enumerate(np.argsort(-spans, kind="stable")[:longest]):
        if spans[index] <= 0:
            break
        begin, finish = edges[index : index + 2]
        ax.axvspan(begin, finish, color=ACCENT, alpha=0.08 if rank else 0.2, linewidth=0)
        ax.plot([begin, finish], [counts[index]] * 2, color=ACCENT, lw=3, solid_capstyle="butt")
        note, middle = f"{counts[index]} regions for {spans[index]:.2g}", (begin + finish) / 2
        turn = 90 if finish - begin < 0.22 * (end - times[0]) else 0
        ax.annotate(note, (middle, counts[index]), (0, 6), va="bottom", rotation=turn, **_NOTE)
    if counts.max() > 40:
        ax.set(yscale="log", ylim=(0.7 * max(1, counts.min()), 2 * counts.max()))
        ax.yaxis.set_major_formatter("{x:g}")
    else:
        ax.set_ylim(0, 1.3 * counts.max() + 1)
        ax.yaxis.set_major_locator(MaxNLocator(integer=True))
    ax.margins(x=0)
    return ax

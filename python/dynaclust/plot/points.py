"""Rows coloured by cluster."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from dynaclust.base.arrays import Floats, Integers
from dynaclust.base.palette import NOISE_GREY, label_colours
from dynaclust.base.report import counted
from dynaclust.data.labels import coded
from dynaclust.plot.outlines import outline
from dynaclust.plot.style import HALO, INK, SMALL, axes_or_new, label_axes
from dynaclust.views.plane import Plane, like_extents, limits

_MOST_MARKERS = 40_000  # More rows are drawn as an image.
_MOST_OUTLINES = 300
_MOST_NUMBERS = 30
_NUMBER_SIZE = (0.05, 0.04)  # Of the axes; a number that would overlap another is left out.
_FEW_NUMBERS = 6  # Among so few, it is first moved up, and is still plainly its cluster's.

Box = tuple[float, float, float, float]


def clusters(
    X: Any,
    labels: Any,
    *,
    names: Sequence[str] | None = None,
    boundaries: bool | None = None,
    numbers: bool | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The rows in their clusters' colours, over grey noise.

    `labels` are numbers, names or a fitted estimator. More than two columns are projected on their
    first principal components, and one column becomes a histogram. By default, `boundaries` are
    drawn unless the data was projected or the labels are names, and `numbers`, or a key to the
    names, unless there are more than 30 clusters.
    """
    plane = Plane.of(X, names).longitude_across(labels)
    found, titles = coded(labels, len(plane.x))
    if titles is not None and list(titles) != list(map(str, range(len(titles)))):
        ax = axes_or_new(ax, (6.8, 4.2))
        if len(titles) <= _MOST_NUMBERS if numbers is None else numbers:
            _key(ax, list(titles))
        numbers, boundaries = False, bool(boundaries)
    ax = axes_or_new(ax)
    if plane.y is None:
        _histogram(ax, plane.x, found)
        label_axes(ax, plane.names[0], "Rows")
        return ax

    box = (*limits(plane.x, found), *limits(plane.y, found))
    shown = (plane.x >= box[0]) & (plane.x <= box[1]) & (plane.y >= box[2]) & (plane.y <= box[3])
    if strays := np.count_nonzero(~shown & np.isfinite(plane.x) & np.isfinite(plane.y)):
        note = f"{counted(strays, 'row')} out of view"
        style: dict[str, Any] = {"ha": "right", "va": "bottom", "size": SMALL - 1, "color": "0.4"}
        ax.text(1, 1.005, note, transform=ax.transAxes, **style)
    x, y, found = plane.x[shown], plane.y[shown], found[shown]
    _draw_rows(ax, x, y, found, box)
    count = int(np.count_nonzero(np.bincount(found[found >= 0])))
    if boundaries is None:
        boundaries = not plane.projected and count <= _MOST_OUTLINES
    numbers = count <= _MOST_NUMBERS if numbers is None else numbers
    if boundaries or numbers:
        _annotate(ax, x, y, found, box, boundaries, numbers)
    ax.set(xlim=box[:2], ylim=box[2:], aspect="equal" if like_extents(box) else "auto")
    label_axes(ax, plane.names[0], plane.names[1])
    return ax


def _key(ax: Axes, titles: list[str]) -> None:
    colours = label_colours(np.arange(len(titles)))
    dots = [Line2D([], [], color=colour, marker="o", ms=5, linestyle="") for colour in colours]
    style: dict[str, Any] = {"frameon": False, "fontsize": SMALL, "handletextpad": 0}
    key = ax.legend(dots, ["name"] * len(dots), loc="upper left", bbox_to_anchor=(1, 1), **style)
    # Set afterwards, since a legend drops a name that starts with an underscore.
    for text, title in zip(key.get_texts(), titles, strict=True):
        text.set(text=title, parse_math=False)


def _draw_rows(ax: Axes, x: Floats, y: Floats, labels: Integers, box: Box) -> None:
    """Markers or, for many rows, an image. The rows must lie in the box."""
    if len(x) > _MOST_MARKERS:
        pixels = _painted(x, y, labels, box)
        ax.imshow(pixels, extent=box, origin="lower", aspect="auto", interpolation="antialiased")
        return
    area = float(np.clip(250 / np.sqrt(len(x) + 1), 1.2, 22))
    noise = labels < 0
    # Smaller clusters have higher numbers and go on top, where a large one cannot hide them.
    order = np.argsort(labels, kind="stable")[np.count_nonzero(noise) :]
    style: dict[str, Any] = {"linewidths": 0, "rasterized": len(x) > 5000}
    ax.scatter(x[noise], y[noise], 0.8 * area, color=NOISE_GREY, **style)
    ax.scatter(x[order], y[order], area, label_colours(labels[order]), **style)


def _painted(x: Floats, y: Floats, labels: Integers, box: Box) -> Floats:
    """Each pixel has the mean colour of its rows, and is more opaque the more it has."""
    side = int(np.clip(np.sqrt(len(x)), 350, 700))
    column, row = (
        np.minimum(((values - low) * (side / (high - low))).astype(np.intp), side - 1)
        for values, low, high in [(x, *box[:2]), (y, *box[2:])]
    )
    pixel = row * side + column
    counts = np.bincount(pixel, minlength=side * side)
    sums = [np.bincount(pixel, channel, side * side) for channel in label_colours(labels).T]
    colour = np.stack(sums, axis=-1) / np.maximum(counts, 1)[:, None]
    full = max(2.0, float(np.quantile(counts[counts > 0], 0.97)))
    opacity = np.minimum(0.7 + 0.3 * np.log(np.maximum(counts, 1)) / np.log(full), 1) * (counts > 0)
    image = np.column_stack([colour.clip(0, 1), opacity]).astype(np.float32)
    return image.reshape(side, side, 4)


def _annotate(
    ax: Axes, x: Floats, y: Floats, labels: Integers, box: Box, boundaries: bool, numbers: bool
) -> None:
    corner, size = np.array(box[::2]), np.array(box[1::2]) - box[::2]
    order = np.argsort(
        labels.astype(np.int16) if labels.max(initial=0) < 2**15 else labels, kind="stable"
    )
    groups = np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
    curves, colours = [], []
    numbered: list[Floats] = []
    for rows in (rows for rows in groups if len(rows) and labels[rows[0]] >= 0):
        label = labels[rows[:1]]
        rows = rows[:: 1 + len(rows) // 20_000]
        places = (np.column_stack([x[rows], y[rows]]) - corner) / size
        if boundaries:
            found = [corner + size * curve for curve in outline(places)]
            curves += found
            colours += [0.7 * label_colours(label)[0]] * len(found)
        at = _place_of_number(places)
        if not _is_free(at, numbered) and labels.max() < _FEW_NUMBERS:
            at = at + np.array([0, 1.5 * _NUMBER_SIZE[1]])
        if numbers and _is_free(at, numbered):
            numbered.append(at)
            style = {"size": SMALL + 1, "weight": "bold", "color": INK, "path_effects": HALO}
            across, up = corner + size * at
            ax.text(across, up, str(label[0]), style, ha="center", va="center")
    ax.add_collection(LineCollection(curves, colors=colours, linewidths=0.7), autolim=False)


def _is_free(at: Floats, numbered: list[Floats]) -> bool:
    return all((np.abs(at - other) > _NUMBER_SIZE).any() for other in numbered)


def _place_of_number(places: Floats) -> Floats:
    """On a row, since a ring's middle is not in the ring; or above a cluster that it would hide."""
    away = np.square(places - np.median(places, axis=0)).sum(axis=1)
    if len(places) < 20 or np.quantile(away, 0.8) < 0.02**2:
        x, y = places[away.argmin()]
        return np.array([x, y + (0.035 if y < 0.94 else -0.035)])
    # The middle of the rows around the most central one keeps it off the cluster's edge.
    around = np.square(places - places[away.argmin()]).sum(axis=1)
    return np.asarray(places[around <= np.quantile(around, 0.1)].mean(axis=0))


def _histogram(ax: Axes, values: Floats, labels: Integers) -> None:
    edges = np.linspace(*limits(values, labels), int(np.clip(2 * np.sqrt(len(values)), 20, 300)))
    below = np.zeros(len(edges) - 1)
    # Past a few hundred clusters, each is narrower than a bar, and they can share colours.
    folded = np.where(labels < 0, -1, labels % 256)
    for label in np.unique(folded):
        above = below + np.histogram(values[folded == label], edges)[0]
        colour = label_colours(np.array([label]))[0]
        ax.stairs(above, edges, baseline=below, fill=True, color=colour, linewidth=0)
        below = above
    ax.set_ylim(0, 1.05 * max(1, below.max()))

"""One HTML file in which to explore a clustering, with no server and no network.

It is a Plotly figure, all of it data: each step of the slider holds its own labels and table.
"""

import base64
import html
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dynaclust.base.arrays import NOISE, Floats, Integers, dense, look_up
from dynaclust.base.atomic import replacing
from dynaclust.base.palette import hex_colours
from dynaclust.base.report import counted
from dynaclust.data.cells import Cells
from dynaclust.methods.markers import Sums
from dynaclust.model.field import FieldModel
from dynaclust.views.plane import Plane, like_extents, limits

_RESOLUTIONS = 2 ** (np.arange(-6, 7) / 2)
_MOST_BYTES = 9_500_000  # Of data. Plotly's own code takes under 5 MB more.
_MOST_ROWS = 100_000  # More would make the slider slow.
_MOST_SHAPES = 5_000  # More rows are drawn by WebGL.
_TRIED_ROWS = 2_000
_LEAST_ROWS = 10  # Of a small cluster, in a sample.
_MOST_LISTED = 500
_HOVERED_NUMBERS = 16
HOVERED_TEXTS = 6
_MARKERS = 4
_LEAST_EFFECT = 0.5
_CHART_END = 0.62  # Of the page's width.
_CONFIG = {
    "scrollZoom": True,
    "displaylogo": False,
    "showSendToCloud": False,
    "modeBarButtonsToRemove": ["select2d", "lasso2d"],
}


@dataclass(frozen=True)
class _Cut:
    name: str
    cluster_of_leaf: Integers
    confidence: Floats | None = None


def require_plotly() -> None:
    try:
        import plotly  # noqa: F401
    except ImportError:
        raise ModuleNotFoundError('the page needs Plotly: pip install "dynaclust[page]"') from None


def save_page(
    path: str | os.PathLike[str],
    cells: Cells,
    plane: Plane,
    leaves: Integers,
    state: object,
    *,
    compared: Floats | None = None,
    sampled_from: int = 0,
) -> None:
    """`leaves` are the rows' basins if the state is a field's, and otherwise their labels.

    Markers are found in `compared`, if the cells' numbers were transformed to be clustered.
    """
    from plotly.io import to_html, to_json

    cuts, start = _cuts(state, leaves)
    names = cells.names or [f"Column {at}" for at in range(cells.numbers.shape[1])]
    # Basins that no cut parts are summed as one.
    tree, merged = np.unique([cut.cluster_of_leaf for cut in cuts], axis=1, return_inverse=True)
    groups = look_up(merged.ravel(), leaves)
    sums = Sums.of(cells.numbers if compared is None else compared, groups, tree.shape[1])
    sizes = np.bincount(groups + 1, minlength=tree.shape[1] + 1)
    tables = [_Table(cut, own, sums, sizes, names) for cut, own in zip(cuts, tree, strict=True)]
    telling = list(dict.fromkeys([*tables[start].marked, *range(len(names))]))
    hovered = {at: names[at] for at in sorted(telling[:_HOVERED_NUMBERS])}
    labels = look_up(tree[start], groups)
    up = np.random.default_rng(0).random(len(labels)) if plane.y is None else plane.y
    axes = _axes(plane, (*limits(plane.x, labels), *limits(up, labels)))
    order = _by_priority(labels, np.isfinite(plane.x) & np.isfinite(up))

    def figure(count: int) -> dict[str, Any]:
        rows = order[:count][np.argsort(labels[order[:count]], kind="stable")]  # Noise lies lowest.
        colours = [_packed(look_up(cut, groups[rows])) for cut in tree]
        dots = _dots(plane.x[rows], up[rows], colours[start], int(tree.max(initial=0)))
        dots |= _hover(cells, rows, hovered)
        note = _note(len(rows), len(labels), sampled_from)
        steps = [table.step(own, note) for table, own in zip(tables, colours, strict=True)]
        slider = {"steps": steps, "active": start, "len": _CHART_END, "pad": {"t": 65}}
        slider |= {"currentvalue": {"visible": False}, "visible": len(steps) > 1}
        layout = {"title": tables[start].title(note), "sliders": [slider], "dragmode": "pan"}
        layout |= {"margin": {"t": 80, "r": 20}, "font": {"family": "sans-serif", "size": 13}}
        return {"data": [dots, tables[start].trace()], "layout": layout | axes}

    def size(figure: dict[str, Any]) -> int:
        return len(to_json(figure, validate=False).encode())

    # Texts differ in length, so the rows that fit are found by trial, on a few of them first.
    held = figure(count := min(len(order), _TRIED_ROWS))
    if count < len(order):
        fixed = size(figure(0))
        count = int(0.97 * count * max(_MOST_BYTES - fixed, 0) / (size(held) - fixed))
        held = figure(count)
    while count and size(held) > _MOST_BYTES:
        held = figure(count := int(0.8 * min(count, len(order))))
    page = to_html(held, _CONFIG, validate=False, default_height="96vh", div_id="clusters")
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")


def _cuts(model: object, leaves: Integers) -> tuple[list[_Cut], int]:
    """From coarse to fine, each unlike the last; and which of them is the model's own."""
    if not isinstance(model, FieldModel):
        return [_Cut("As fitted", np.arange(leaves.max(initial=NOISE) + 1))], 0
    tree, own = model.hierarchy, model.cluster_of_basin
    if tree.resolutions is None:
        counts = np.unique(np.rint(model.n_clusters * _RESOLUTIONS).astype(int)).tolist()
        counts = [count for count in counts if 1 <= count <= tree.max_clusters]
        offered = [(f"n_clusters = {count}", tree.partition(count)) for count in counts]
    else:
        steps = sorted(np.round(_RESOLUTIONS, 3).tolist(), key=lambda step: abs(np.log(step)))
        offered = [(f"Resolution {step:g}", tree.partition(resolution=step)) for step in steps]
    distinct: dict[bytes, _Cut] = {}
    for name, cut in [*offered, ("As fitted", own)]:
        distinct.setdefault(cut.astype(np.int32).tobytes(), _Cut(name, cut, tree.confidences(cut)))
    cuts = sorted(distinct.values(), key=lambda cut: cut.cluster_of_leaf.max(initial=NOISE))
    return cuts, [np.array_equal(cut.cluster_of_leaf, own) for cut in cuts].index(True)


class _Table:
    """A row for each of a cut's largest clusters: its number, size, confidence and markers."""

    def __init__(
        self, cut: _Cut, cluster_of_group: Integers, sums: Sums, sizes: Integers, names: list[str]
    ) -> None:
        count = int(cluster_of_group.max(initial=NOISE)) + 1
        sizes = np.bincount(np.r_[NOISE, cluster_of_group] + 1, sizes, count + 1).astype(int)
        self._name = cut.name
        self._found = f"{counted(count, 'cluster')}, {sizes[0] / sizes.sum():.0%} noise"
        self._found += f"; the {_MOST_LISTED} largest are listed" * (count > _MOST_LISTED)
        self.marked: list[int] = []
        markers = []
        for effects in sums.merged(cluster_of_group, count).effects()[:_MOST_LISTED]:
            # A high column says more than an equally low one, often just another's marker.
            best = np.argsort(-np.maximum(effects, -effects / 2))[:_MARKERS]
            best = best[np.abs(effects[best]) >= _LEAST_EFFECT].tolist()
            marks = [f"{_text(names[at], 24)} {effects[at]:+.1f}" for at in best]
            markers.append("<br>".join(filter(None, map(", ".join, [marks[:2], marks[2:]]))))
            self.marked += best
        listed = range(len(markers))
        self._columns = {"Cluster": list(listed), "Rows": [f"{sizes[at + 1]:,}" for at in listed]}
        if cut.confidence is not None:
            self._columns["Confidence"] = [f"{cut.confidence[at]:.2f}" for at in listed]
        self._columns["Markers (Cohen's d)"] = markers

    def title(self, note: str) -> dict[str, Any]:
        return {"text": f"{self._name}: {self._found}", "subtitle": {"text": note}, "x": 0.04}

    def trace(self) -> dict[str, Any]:
        line, (*headings, _) = {"color": "#e4e4e4"}, self._columns
        style = {"align": ["center", *["right"] * len(headings[1:]), "left"], "line": line}
        return {
            "type": "table",
            "domain": {"x": [_CHART_END + 0.02, 1]},
            "columnwidth": [*(max(len(name), 8) for name in headings), 26],
            "header": style | {"values": list(self._columns), "fill": {"color": "#f2f2f2"}},
            "cells": style
            | {
                "values": list(self._columns.values()),
                "height": 26,
                "fill": {"color": [hex_colours(np.arange(_MOST_LISTED)), "white"]},
                "font": {"color": ["white", "#222222"]},
            },
        }

    def step(self, labels: dict[str, str], note: str) -> dict[str, Any]:
        # Each list has an entry for the dots and one for the table.
        cells = list(self._columns.values())
        changes = {"marker.color": [labels, None], "cells.values": [None, cells]}
        label = self._name.rpartition(" ")[2]
        return {"label": label, "method": "update", "args": [changes, {"title": self.title(note)}]}


def _note(held: int, total: int, sampled_from: int) -> str:
    if held == max(total, sampled_from):
        return f"Showing all {counted(total, 'row')}."
    counts = f"a sample of {total:,}" if sampled_from > total else "them all"
    return f"Showing {held:,} of {max(total, sampled_from):,} rows; the table counts {counts}."


def _axes(plane: Plane, box: Sequence[float]) -> dict[str, Any]:
    style = {"showgrid": False, "zeroline": False, "showline": True, "ticks": "outside"}
    across, up = (
        style | {"title": {"text": _text(name, 60)}, "range": ends, "exponentformat": "e"}
        for name, ends in zip([*plane.names, ""], [box[:2], box[2:]], strict=False)
    )
    if plane.y is not None and like_extents(box):
        up["scaleanchor"] = "x"  # So that circles stay round.
    up["visible"], across["domain"] = plane.y is not None, [0, _CHART_END]
    return {"xaxis": across, "yaxis": up}


def _dots(x: Floats, y: Floats, labels: dict[str, str], last: int) -> dict[str, Any]:
    """The colour scale has a stop at each cluster up to the `last`."""
    colours = hex_colours(np.arange(NOISE, last + 1))
    scale = [[round(at / (last + 1), 9), colour] for at, colour in enumerate(colours)]
    marker = {"color": labels, "colorscale": scale, "cmin": NOISE, "cmax": last}
    marker["size"] = float(np.clip(300 / np.sqrt(len(x) + 1), 2.5, 7))
    kind = "scattergl" if len(x) > _MOST_SHAPES else "scatter"
    return {"type": kind, "mode": "markers", "x": _packed(x), "y": _packed(y), "marker": marker}


def _hover(cells: Cells, rows: Integers, columns: dict[int, str]) -> dict[str, Any]:
    numbers = dense(cells.numbers[rows][:, list(columns)])
    digits = 7 if numbers.dtype == np.float32 else 10
    kind = numbers.dtype if rows.max(initial=0) < 2**24 else np.float64
    lines = ["Row %{customdata[0]:d}, cluster %{marker.color:d}"]
    hover: dict[str, Any] = {"customdata": _packed(np.c_[rows, numbers].astype(kind))}
    words = []
    for name, column in list(cells.others.items())[:HOVERED_TEXTS]:
        heading = _text(name, 60)
        words.append([f"{heading}: {text}" for text in _texts(column[rows], 160)])
    if words:
        hover["text"] = list(map("<br>".join, zip(*words, strict=True)))
        lines.append("%{text}")
    for at, name in enumerate(columns.values(), 1):
        lines.append(f"{_text(name, 60)}: %{{customdata[{at}]:.{digits}~g}}")
    label = {"bgcolor": "white", "font": {"color": "#222222"}, "align": "left"}
    return hover | {"hovertemplate": "<br>".join(lines) + "<extra></extra>", "hoverlabel": label}


def _by_priority(labels: Integers, finite: Any) -> Integers:
    """Rows in a random order, but with a few of each small cluster near the front."""
    sizes = np.bincount(labels + 1)[labels + 1]
    boost = np.minimum(1, sizes * _MOST_ROWS / (_LEAST_ROWS * len(labels)))
    keys = np.where(finite, np.random.default_rng(0).random(len(labels)) * boost, 2)
    count = min(_MOST_ROWS, int(finite.sum()))
    first = np.argpartition(keys, count - 1)[:count]
    return first[np.argsort(keys[first])]


def _texts(cells: Iterable[Any], most: int) -> list[str]:
    """Plotly would take tags for markup, and braces for the fields of a template."""
    texts = (
        "" if c is None else c.decode(errors="replace") if isinstance(c, bytes) else str(c)
        for c in cells
    )
    short = [text if len(text) <= most else text[: most - 1] + "…" for text in texts]
    joined = "\0".join([text.replace("\0", "") for text in short])  # One call is far quicker.
    return html.escape(joined, quote=False).replace("{", "&#123;").split("\0")[: len(short)]


def _text(cell: Any, most: int) -> str:
    return _texts([cell], most)[0]


def _packed(values: NDArray[Any]) -> dict[str, str]:
    """As one of Plotly's typed arrays."""
    if values.dtype.kind == "i":
        values = values.astype(np.min_scalar_type(-1 - int(values.max(initial=0))))
    elif values.dtype != np.float32:
        values = values.astype(np.float64)
    data, shape = base64.b64encode(values.tobytes()).decode(), ",".join(map(str, values.shape))
    return {"dtype": values.dtype.str[1:], "bdata": data, "shape": shape}

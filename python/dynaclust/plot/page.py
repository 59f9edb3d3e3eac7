"""One HTML file in which to explore a clustering, with no server and no network."""

import json
import os
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from dynaclust.base.arrays import NOISE, Floats, Integers, dense, look_up
from dynaclust.base.atomic import replacing
from dynaclust.base.palette import hex_colours
from dynaclust.base.report import counted
from dynaclust.data.cells import Cells
from dynaclust.methods.markers import Sums
from dynaclust.model.field import FieldModel
from dynaclust.plot.plane import Plane, like_extents, limits

_RESOLUTIONS = 2 ** (np.arange(-6, 7) / 2)
_MOST_BYTES = 12_000_000  # Of data. Bokeh's own code takes under 2 MB more.
_MOST_CUT_CELLS = 500_000
_MOST_LISTED = 500
_MOST_DRAWN = 30_000  # At a time. Zooming in brings the others.
_LEAST_DRAWN = 10  # Of a small cluster.
_HOVERED_NUMBERS = 16
HOVERED_TEXTS = 6
_MOST_CHARACTERS = 160
_MARKERS = 4
_LEAST_EFFECT = 0.5


@dataclass(frozen=True)
class _Cut:
    name: str
    cluster_of_leaf: Integers
    confidence: Floats | None = None


def require_bokeh() -> None:
    try:
        import bokeh  # noqa: F401
    except ImportError:
        raise ModuleNotFoundError('the page needs Bokeh: pip install "dynaclust[page]"') from None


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
    require_bokeh()
    if isinstance(state, FieldModel):
        cuts, start = _cuts(state)
    else:
        cuts, start = [_Cut("As fitted", np.arange(leaves.max(initial=NOISE) + 1))], 0
    # Basins that no cut parts become one leaf.
    tree, merged = np.unique([cut.cluster_of_leaf for cut in cuts], axis=1, return_inverse=True)
    leaves = look_up(merged.ravel(), leaves)
    kept = sorted(range(len(cuts)), key=lambda at: abs(at - start))
    kept = sorted(kept[: max(1, _MOST_CUT_CELLS // max(tree.shape[1], 1))])
    cuts = [_Cut(cuts[at].name, tree[at].astype(np.int32), cuts[at].confidence) for at in kept]
    start = kept.index(start)

    names = cells.names or [f"Column {at}" for at in range(cells.numbers.shape[1])]
    names = [_shortened(name, 60) for name in names]
    sums, sizes = (
        Sums.of(cells.numbers if compared is None else compared, leaves, tree.shape[1]),
        np.bincount(leaves + 1),
    )
    tables = [_table(cut, sums, np.pad(sizes, (0, tree.shape[1] + 1 - len(sizes)))) for cut in cuts]
    labels = look_up(cuts[start].cluster_of_leaf, leaves)
    up = np.random.default_rng(0).random(len(labels)) if plane.y is None else plane.y
    box = (*limits(plane.x, labels), *limits(up, labels))

    marked = [column for row in tables[start]["rows"] for column, _ in row[3]]
    hovered = list(dict.fromkeys([*marked, *range(len(names))]))
    hovered = sorted(hovered[:_HOVERED_NUMBERS])
    texts = dict(list(cells.others.items())[:HOVERED_TEXTS])
    page = {"cuts": tables, "start": start, "total": len(labels), "box": box}
    page["sampled_from"] = sampled_from
    page |= {"most_drawn": _MOST_DRAWN, "colours": hex_colours(np.r_[:256, NOISE])}
    # Names that no table shows can be left out, and there may be very many.
    shown = {column for table in tables for row in table["rows"] for column, _ in row[3]}
    page["names"] = {str(column): names[column] for column in shown}
    room = _MOST_BYTES - _bytes(page) - tree[kept].size * 16 // 3

    def columns(rows: Integers) -> dict[str, Any]:
        numbers = dense(cells.numbers[rows][:, hovered])
        found = {"row": rows.astype(np.int32), "leaf": leaves[rows].astype(np.int32)}
        # From the corner of the view, where single precision is enough.
        with np.errstate(over="ignore"):
            found["x"] = ((plane.x[rows] - box[0]) / (box[1] - box[0])).astype(np.float32)
            found["y"] = ((up[rows] - box[2]) / (box[3] - box[2])).astype(np.float32)
        words = [[_shortened(cell) for cell in column[rows]] for column in texts.values()]
        return found | {f"cell{at}": each for at, each in enumerate([*words, *numbers.T.copy()])}

    order = _by_priority(labels, np.isfinite(plane.x) & np.isfinite(up))
    trial = order[:2000]
    count = int(room * len(trial) / max(sum(map(_bytes, columns(trial).values())), 1))
    while sum(map(_bytes, (held := columns(order[:count])).values())) > room:
        count = int(0.9 * count)
    titles = [*(_shortened(name, 60) for name in texts), *(names[column] for column in hovered)]
    html = _html(Path(path).stem, plane, box, held, titles, cuts, page)
    with replacing(path) as draft:
        draft.write_text(html, encoding="utf-8", errors="replace")


def _cuts(model: FieldModel) -> tuple[list[_Cut], int]:
    """From coarse to fine, each unlike the last; and which of them is the model's own."""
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


def _table(cut: _Cut, sums: Sums, leaf_sizes: Integers) -> dict[str, Any]:
    """A row for each of the largest clusters: its number, size, confidence and markers."""
    count = int(cut.cluster_of_leaf.max(initial=NOISE)) + 1
    sizes = np.bincount(np.r_[NOISE, cut.cluster_of_leaf] + 1, leaf_sizes, count + 1).astype(int)
    rows = []
    for cluster, effects in enumerate(
        sums.merged(cut.cluster_of_leaf, count).effects()[:_MOST_LISTED]
    ):
        # A high column says more than an equally low one, which is often just another's marker.
        best = np.argsort(-np.maximum(effects, -effects / 2))[:_MARKERS]
        best = best[np.abs(effects[best]) >= _LEAST_EFFECT]
        marks = [[int(column), round(float(effects[column]), 1)] for column in best]
        sure = "" if cut.confidence is None else f"{cut.confidence[cluster]:.2f}"
        rows.append([cluster, int(sizes[cluster + 1]), sure, marks])
    title = f"{cut.name}: {counted(count, 'cluster')}, {sizes[0] / sizes.sum():.0%} noise"
    return {"title": title, "count": count, "rows": rows}


def _by_priority(labels: Integers, finite: Any) -> Integers:
    """The rows in a random order, but with a few of each small cluster near the front."""
    sizes = np.bincount(labels + 1)[labels + 1]
    boost = np.minimum(1, sizes * _MOST_DRAWN / (_LEAST_DRAWN * len(labels)))
    order = np.argsort(np.random.default_rng(0).random(len(labels)) * boost)
    kept: Integers = order[finite[order]]
    return kept


def _shortened(cell: Any, most: int = _MOST_CHARACTERS) -> str:
    text = cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)
    return "" if cell is None else text if len(text) <= most else text[: most - 1] + "…"


def _bytes(part: Any) -> int:
    """What this takes in the page: arrays in base 64, and the rest as escaped JSON."""
    if isinstance(part, np.ndarray):
        return part.nbytes * 4 // 3
    text = json.dumps(part)
    return len(text) + 4 * sum(map(text.count, "<>&"))


def _html(
    title: str,
    plane: Plane,
    box: tuple[float, ...],
    held: dict[str, Any],
    titles: list[str],
    cuts: list[_Cut],
    page: dict[str, Any],
) -> str:
    from bokeh import models
    from bokeh.document import Document
    from bokeh.embed import file_html
    from bokeh.plotting import figure
    from bokeh.resources import INLINE

    rows = models.ColumnDataSource(held)
    drawn = models.ColumnDataSource({name: [] for name in ("x", "y", "at", "cluster", "colour")})
    chart: Any = figure(
        x_range=models.Range1d(start=box[0], end=box[1]),
        y_range=models.Range1d(start=box[2], end=box[3]),
        tools="pan,wheel_zoom,box_zoom,reset,save",
        active_scroll="wheel_zoom",
        sizing_mode="stretch_both",
        lod_threshold=5000,
        name="chart",
    )
    chart.toolbar.logo, chart.grid.visible, chart.yaxis.visible = None, False, plane.y is not None
    # A bare string between dollar signs would be read as a formula.
    for axis, name in zip([chart.xaxis, chart.yaxis], plane.names, strict=False):
        axis.axis_label = models.PlainText(text=_shortened(name, 60))
        axis.axis_label_text_font_style = "normal"
    dots = chart.scatter("x", "y", source=drawn, fill_color="colour", line_color=None)
    cell = models.CustomJSHover(
        args={"rows": rows},
        code="""const column = rows.data[format], cell = column[value]
        if (!format.startsWith("cell") || typeof cell == "string") return String(cell)
        return String(Number(cell.toPrecision(column.BYTES_PER_ELEMENT == 4 ? 7 : 10)))""",
    )
    tips = [("Row", "@at{row}"), ("Cluster", "@cluster")]
    tips += [(name, f"@at{{cell{at}}}") for at, name in enumerate(titles)]
    chart.add_tools(models.HoverTool(tooltips=tips, formatters={"@at": cell}, limit=1))

    home, document = files("dynaclust.plot"), Document()
    document.add_root(chart)
    parts = {"chart": chart, "dots": dots, "rows": rows, "tree": [c.cluster_of_leaf for c in cuts]}
    parts["page"] = json.dumps(page | {"same_scale": plane.y is not None and like_extents(box)})
    script = models.CustomJS(args=parts, code=(home / "page.js").read_text("utf-8"))
    document.js_on_event("document_ready", script)
    return file_html(document, INLINE, title, template=(home / "page.html").read_text("utf-8"))

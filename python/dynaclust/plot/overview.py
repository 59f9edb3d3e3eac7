"""The figures that the command line writes."""

from collections.abc import Callable, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from dynaclust.base.arrays import Floats, Integers
from dynaclust.base.atomic import replacing
from dynaclust.base.report import counted
from dynaclust.base.sampling import thinned
from dynaclust.data.scaling import Scaling
from dynaclust.model.field import FieldModel
from dynaclust.model.fitted import Model
from dynaclust.model.second_order import SecondOrderModel
from dynaclust.model.spiking import SpikingModel
from dynaclust.plot import clusters, correlation, dendrogram, raster, segments

_DOTS_PER_INCH = 200
_PANEL = (5.0, 4.4)
_MAPPED_ITEMS = 2000
# For each fitted state, the panel that shows how the method reached it.
_METHOD_PANELS: dict[type, Callable[..., object]] = {
    FieldModel: dendrogram,
    SpikingModel: raster,
    SecondOrderModel: correlation,
}


def save_overview(
    path: Path,
    rows: Floats,
    labels: Integers,
    names: Sequence[str],
    scaling: Scaling,
    state: Model | None,
) -> None:
    """Up to three columns in pairs and in their own units; more, projected as they were scaled."""
    if len(names) == 3:
        views = [(rows[:, pair], [names[i] for i in pair]) for pair in combinations(range(3), 2)]
    else:
        views = [(rows if len(names) < 3 else scaling.apply(rows), list(names))]
    _save_panels(path, views, labels, state, boundaries=None if len(names) == 2 else False)


def save_map(path: Path, distances: Floats, labels: Integers, state: Model | None) -> None:
    from dynaclust.methods.geometry import classical_scaling

    items = thinned(len(distances), _MAPPED_ITEMS)
    known = distances[np.ix_(items, items)]
    places = classical_scaling(np.where(np.isfinite(known), known, known[np.isfinite(known)].max()))
    view = (places, ["Principal coordinate 1", "Principal coordinate 2"])
    _save_panels(path, [view], labels[items], state, boundaries=False)


def save_segments(path: Path, image: Any, labels: Integers) -> None:
    height = float(np.clip(6 * labels.shape[0] / labels.shape[1], 1, 9))
    figure = Figure((6, height + 0.4), layout="constrained")
    segments(image, labels, ax=figure.add_subplot())
    figure.suptitle(counted(labels.max() + 1, "segment"), size=11)
    _save(figure, path)


def _save_panels(
    path: Path,
    views: Sequence[tuple[Floats, list[str]]],
    labels: Integers,
    state: Model | None,
    boundaries: bool | None,
) -> None:
    methods = [draw for kind, draw in _METHOD_PANELS.items() if isinstance(state, kind)]
    count = len(views) + len(methods)
    across, down = (2, 2) if count == 4 else (count, 1)
    figure = Figure((_PANEL[0] * across, _PANEL[1] * down), layout="constrained")
    # Subfigures are laid out apart, so one panel's key does not squeeze its neighbour.
    parts = figure.subfigures(down, across, squeeze=False).ravel()
    for part, (places, names) in zip(parts, views, strict=False):
        clusters(places, labels, names=names, boundaries=boundaries, ax=part.add_subplot())
    for draw in methods:
        draw(state, ax=parts[-1].add_subplot())
    found = len(np.unique(labels[labels >= 0])) if state is None else state.n_clusters
    figure.suptitle(f"{counted(found, 'cluster')}, {np.mean(labels < 0):.0%} noise", size=11)
    _save(figure, path)


def _save(figure: Figure, path: Path) -> None:
    with replacing(path) as draft:
        figure.savefig(
            draft, format=path.suffix[1:].lower(), dpi=_DOTS_PER_INCH, bbox_inches="tight"
        )

"""The field as it evolves, and the theory of its bubbles."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.animation import FuncAnimation
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import TwoSlopeNorm
from numpy.typing import ArrayLike

from dynaclust.base.report import counted
from dynaclust.base.sampling import thinned
from dynaclust.model.field import FieldModel
from dynaclust.model.lattice import Lattice
from dynaclust.neural_field.neural_field import NeuralField
from dynaclust.neural_field.state import FieldState
from dynaclust.plot.points import clusters
from dynaclust.plot.style import (
    ACCENT,
    CONTRAST,
    INK,
    SMALL,
    axes_or_new,
    colour_bar,
    fitted_state,
    label_axes,
)
from dynaclust.views.plane import Plane, limits

_PANELS = 4
_FRAMES = 40
_MOST_DOTS = 3000
_WATCHED_TAUS = 2


class _States:
    """Frames of a `NeuralField`: u in colour, the regions' boundaries and the rows."""

    def __init__(self, states: Sequence[FieldState], X: Any) -> None:
        self.states, self.times = states, [state.time for state in states]
        self._plane = None
        if X is not None and states[0].u.ndim > 1:
            names = list(getattr(X, "columns", "xy"))[:2]
            self._plane = Plane.of(np.asarray(X)[thinned(len(X), _MOST_DOTS), :2], names)

    def draw(self, ax: Axes, index: int) -> None:
        state = self.states[index]
        ax.set_title(f"t = {state.time:.3g}: {counted(state.n_regions, 'region')}", size=10)
        if state.u.ndim == 1:
            (z,) = state.lattice.axes
            ax.axhline(0, color="0.6", linewidth=0.6)
            ax.plot(z, state.u, color=INK, linewidth=1)
            ax.fill_between(
                z, state.u, where=(state.u > 0).tolist(), color=CONTRAST, alpha=0.5, lw=0
            )
            label_axes(ax, "z", "u")
            return
        # In three dimensions, the greatest u along the third axis shows every region's shadow.
        u = state.u if state.u.ndim == 2 else state.u.max(axis=2)
        (x, y), half = state.lattice.axes[:2], state.lattice.cell / 2
        low, high = min(float(u.min()), -1e-9), max(float(u.max()), 1e-9)
        box = (x[0] - half, x[-1] + half, y[0] - half, y[-1] + half)
        image = ax.imshow(
            u.T, "RdBu_r", TwoSlopeNorm(0, 1.4 * low, high), origin="lower", extent=box
        )
        shadow = FieldState(state.time, u, Lattice(state.lattice.origin[:2], 2 * half, u.shape))
        ax.add_collection(LineCollection(shadow.boundaries(), colors=INK, linewidths=0.7))
        plane = self._plane
        if plane is not None and plane.y is not None:
            ax.scatter(plane.x, plane.y, 1, color=INK, alpha=0.35, linewidths=0)
        ax.set(xlim=box[:2], ylim=box[2:])
        across, up = plane.names if plane else ("x", "y")
        label_axes(ax, across, up, framed=True)
        colour_bar(ax, image, "u", [low, 0, high])


class _Cuts:
    """Frames of a fitted `FieldClustering`: the rows of the regions that are excited by then."""

    def __init__(self, model: object, X: Any, times: ArrayLike | None, count: int) -> None:
        self._tree = fitted_state(model, FieldModel, "FieldClustering or a NeuralField").hierarchy
        self._plane = Plane.of(X).longitude_across(model)
        if times is None:
            changes = self._tree.region_counts()[0]
            # Most regions ignite early, and the last merge leaves nothing to see.
            shares = (np.arange(1, count + 1) / (count + 0.5)) ** 3
            times = changes[0] + (changes[-1] - changes[0]) * shares
        self.times = np.atleast_1d(np.asarray(times, dtype=float)).tolist()

    def draw(self, ax: Axes, index: int) -> None:
        plane, time = self._plane, self.times[index]
        of_basin = self._tree.partition(time=time)
        # A region takes the colour of its most prominent basin, and so keeps it as it grows.
        regions = of_basin[self._tree.ranking]
        colour = np.full(of_basin.max(initial=-1) + 2, len(regions))
        np.minimum.at(colour, regions, np.arange(len(regions)))
        colour[-1] = -1
        labels = np.asarray(self._tree.label_rows(colour[of_basin]))
        places = plane.x if plane.y is None else np.column_stack([plane.x, plane.y])
        clusters(places, labels, names=plane.names, numbers=False, boundaries=False, ax=ax)
        if plane.y is not None:
            ax.set(xlim=limits(plane.x), ylim=limits(plane.y))
        ax.set_title(f"t = {time:.3g}: {counted(len(colour) - 1, 'region')}", size=10)


def _frames(source: Any, X: Any, times: ArrayLike | None, count: int) -> _States | _Cuts:
    if isinstance(source, FieldState):
        return _States([source], X)
    if isinstance(source, list | tuple) and source and isinstance(source[0], FieldState):
        return _States(source, X)
    if X is None:
        raise TypeError("X is needed, unless the first argument holds states from `evolve`")
    neural = source if isinstance(source, NeuralField) else getattr(source, "field", None)
    if neural is None:
        return _Cuts(source, X, times, count)
    if times is None:
        times = _WATCHED_TAUS * neural.tau * np.linspace(0, 1, count + 1)[1:] ** 2
    return _States(neural.evolve(X, times), X)


def field(source: Any, X: Any = None, times: ArrayLike | None = None, *, ax: Any = None) -> Any:
    """The field at each of the times, a panel for each; `ax` and the result are as many axes.

    `source` is a `NeuralField`, states from its `evolve`, or a fitted `FieldClustering`. The
    automatic method keeps no u, so its panels show the rows of the regions excited by then.
    """
    frames = _frames(source, X, times, 1 if isinstance(ax, Axes) else _PANELS)
    count = len(frames.times)
    if ax is None:
        from matplotlib import pyplot

        across = count if count <= 3 else int(np.ceil(np.sqrt(count)))
        down = -(-count // across)
        figure = pyplot.figure(figsize=(4.2 * across, 3.4 * down), layout="constrained")
        made = [figure.add_subplot(down, across, index + 1) for index in range(count)]
        ax = made[0] if count == 1 else np.array(made)
    if np.size(ax) != count:
        raise ValueError(f"{count} times need as many axes, not {np.size(ax)}")
    for index, panel in enumerate(np.ravel(ax)):
        frames.draw(panel, index)
    return ax


def animate(
    source: Any,
    X: Any = None,
    times: ArrayLike | None = None,
    *,
    interval: float = 120,
    ax: Axes | None = None,
) -> FuncAnimation:
    """Regions growing and merging, from the arguments of `field`, a frame each `interval` ms.

    This returns the animation: `.save("regions.gif")` writes it, and `.to_jshtml()` embeds it.
    """
    frames = _frames(source, X, times, _FRAMES)
    panel = axes_or_new(ax)

    def draw(index: int) -> list[Any]:
        panel.clear()
        frames.draw(panel, index)
        return []

    draw(len(frames.times) - 1)
    figure: Any = panel.figure
    if ax is None:
        # Laid out once, so that the frames do not jitter.
        figure.draw_without_rendering()
        figure.set_layout_engine("none")
    return FuncAnimation(figure, draw, len(frames.times), interval=interval)


def bubbles(field: NeuralField, *, dimensions: int = 2, ax: Axes | None = None) -> Axes:
    """G(R) against h. A bubble grows where G is above h; the crossings are its steady radii."""
    radii = field.bubble_radii(dimensions)
    reach = max(
        1.6 * max(radii.stable or 0, radii.unstable or 0), 4 * field.kernel.excitatory_range
    )
    radius = np.linspace(0, reach, 400)
    G = field.G(radius, dimensions)
    ax = axes_or_new(ax, (5.2, 3.4))
    ax.axhline(0, color="0.75", linewidth=0.6)
    grows = (field.h < G).tolist()
    ax.fill_between(
        radius, G, field.h, where=grows, interpolate=True, color=ACCENT, alpha=0.12, lw=0
    )
    ax.plot(radius, G, color=ACCENT, linewidth=1.6, label="G(R)")
    ax.axhline(field.h, color=CONTRAST, linewidth=1.1, linestyle="--", label=f"h = {field.h:g}")
    for name, at, face in [("stable", radii.stable, INK), ("unstable", radii.unstable, "white")]:
        if at is not None:
            label = f"{name} bubble, R = {at:.3g}"
            ax.plot(at, field.h, "o", c=INK, mfc=face, ms=6, label=label, clip_on=False, zorder=3)
    top = max(float(G.max()), field.h)
    bottom = max(min(float(G.min()), field.h), -0.6 * abs(top))
    ax.set(
        xlim=(0, reach), ylim=(bottom - 0.05 * (top - bottom), top + 0.1 * (top - bottom) + 1e-12)
    )
    ax.legend(frameon=False, fontsize=SMALL)
    label_axes(ax, "Radius R", "Lateral input at the edge")
    return ax

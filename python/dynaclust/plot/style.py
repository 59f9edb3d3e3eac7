"""The look that the figures share. None of it touches matplotlib's global settings."""

from typing import Any, TypeVar

from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke

State = TypeVar("State")

INK = "#222222"
ACCENT = "#0072b2"
CONTRAST = "#d55e00"
SMALL = 8
HALO = [withStroke(linewidth=2.2, foreground="white")]


def axes_or_new(ax: Axes | None, size: tuple[float, float] = (5.2, 4.2)) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.figure(figsize=size, layout="constrained").add_subplot()


def label_axes(ax: Axes, x: str, y: str, framed: bool = False) -> None:
    """Names are the user's text, so a dollar sign in them starts no formula."""
    ax.set_xlabel(x, parse_math=False)
    ax.set_ylabel(y, parse_math=False)
    ax.spines[["top", "right"]].set_visible(framed)
    ax.tick_params(labelsize=SMALL, length=3)


def colour_bar(ax: Axes, image: Any, label: str, ticks: list[float] | None = None) -> None:
    bar = ax.figure.colorbar(
        image, cax=ax.inset_axes((1.03, 0, 0.035, 1)), label=label, ticks=ticks, format="{x:.2g}"
    )
    bar.ax.yaxis.labelpad = 0 if ticks else 4
    bar.ax.tick_params(labelsize=SMALL, length=3)


def fitted_state(model: object, kind: type[State], wanted: str) -> State:
    """A fitted estimator's state, or the state itself."""
    state = getattr(model, "model_", model)
    if not isinstance(state, kind):
        raise TypeError(f"this plot needs a fitted {wanted}, not this {type(model).__name__}")
    return state

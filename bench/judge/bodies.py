"""Single clusters of many shapes, and a way to set them side by side."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from judge.chance import Dice


class Style(NamedTuple):
    """What the clusters of one scene have in common."""

    clearance: float  # From 0, where clusters can just be told apart, to 1 and beyond.
    stretch: float
    even: bool  # Whether rows keep their distance, as if drawn by hand.
    soft: bool  # Whether curves have Gaussian edges.
    thickness: float  # Of curves, over their size.

    @classmethod
    def random(cls, dice: Dice) -> "Style":
        clearance = dice.pick([0.3, 1, 4], [4.5, 4, 1.5]) * dice.random()
        stretch = dice.pick([1, 1.6, 3, 10], [4, 3, 2, 1]) if dice.columns > 1 else 1
        even = dice.chance(0.1) and dice.plenty == 1
        return cls(clearance, stretch, even, dice.chance(0.55), dice.scale(0.004, 0.25))


class Body(NamedTuple):
    """A cluster's rows, and balls that cover the room which it needs."""

    rows: np.ndarray
    centres: np.ndarray
    radii: np.ndarray

    def moved(
        self, shift: np.ndarray | float = 0, turn: np.ndarray | None = None, size: float = 1
    ) -> "Body":
        matrix = size * (np.eye(self.rows.shape[1]) if turn is None else turn)
        return Body(self.rows @ matrix + shift, self.centres @ matrix + shift, self.radii * size)


def axes_of(dice: Dice, style: Style) -> np.ndarray:
    """Half-lengths, of which the least is 1."""
    long = style.stretch ** dice.uniform(0.4, 1)
    return np.array([long, 1, long ** (dice.random() * dice.chance(0.4))])[: dice.columns]


def covered(rows: np.ndarray, axes: np.ndarray, radius: float, gap: float = 0) -> Body:
    """Rows in an ellipsoid of these axes, times `radius`."""
    steps = [
        np.linspace(-1, 1, min(2 * int(np.ceil(axis - 1)) + 1, 9)) * (axis > 1.01) for axis in axes
    ]
    grid = np.stack(np.meshgrid(*steps), axis=-1).reshape(-1, len(axes))
    grid /= np.maximum(np.linalg.norm(grid, axis=1, keepdims=True), 1)
    return Body(rows, grid * (axes - 1) * radius, np.full(len(grid), radius + gap))


def soft_body(dice: Dice, style: Style, rows: np.ndarray, extra: float = 0) -> Body:
    """Rows with a standard deviation of about 1. Fewer of them need more room to be told apart."""
    axes = axes_of(dice, style)
    radius = 1.3 + 2 / np.sqrt(len(rows)) + extra + 2 * style.clearance
    return covered(rows * axes, axes, radius).moved(size=0.5)


def gaussian(dice: Dice, style: Style, size: int) -> Body:
    return soft_body(dice, style, dice.cloud(size))


def long_tailed(dice: Dice, style: Style, size: int) -> Body:
    freedom = dice.scale(1.2, 8)
    shape = (size, dice.pick([1, dice.columns]))
    rows = dice.cloud(size) / np.sqrt(dice.chisquare(freedom, shape) / freedom)
    return soft_body(dice, style, rows, 2.5 / freedom + 8 * style.clearance * (freedom < 3))


def cusped(dice: Dice, style: Style, size: int) -> Body:
    """Sharper at its middle than a Gaussian, with wider skirts."""
    order = dice.scale(0.9, 2.5)
    rows = dice.directions(size) * dice.gamma(order, 1.3 / order, (size, 1))
    return soft_body(dice, style, rows, -0.1)


def skewed(dice: Dice, style: Style, size: int) -> Body:
    rows, order = dice.cloud(size), dice.scale(1, 8)
    for column in range(dice.count(1, dice.columns)):
        rows[:, column] = (dice.gamma(order, size=size) - order + 0.5) / np.sqrt(order)
    if dice.columns > 1:
        rows[:, 1] += dice.chance(0.4) * dice.uniform(0, 0.45) * (rows[:, 0].clip(-3, 3) ** 2 - 1)
    return soft_body(dice, style, rows, 0.3)


def peaked(dice: Dice, style: Style, size: int) -> Body:
    """A disc that is densest at its middle."""
    reach = dice.random((size, 1)) if dice.chance(0.5) else dice.beta(dice.columns, 2, (size, 1))
    axes = axes_of(dice, style)
    return covered(dice.directions(size) * reach * axes, axes, 0.9 + 0.6 * style.clearance)


def fill_box(dice: Dice, half_sides: np.ndarray, size: int, even: bool) -> np.ndarray:
    if not even:
        return dice.uniform(-half_sides, half_sides, (size, len(half_sides)))
    step = (np.prod(2 * half_sides) / size) ** (1 / len(half_sides))
    lines = [np.arange(-half + step / 2, max(half, step - half), step) for half in half_sides]
    grid = np.stack(np.meshgrid(*lines), axis=-1).reshape(-1, len(half_sides))
    return grid + dice.normal(0, step * dice.pick([0, 0.1, 0.3]), grid.shape)


def least_gap(dice: Dice, style: Style, volume: float, size: int) -> float:
    """Half of an empty channel that the eye would not take for chance."""
    spacing = (volume / size) ** (1 / dice.columns)
    return spacing * (1 if style.even else [1.2 * np.log(size), 1.1, 0.8][dice.columns - 1])


def disc(dice: Dice, style: Style, size: int) -> Body:
    axes = axes_of(dice, style)
    rows = fill_box(dice, axes, int(size * 1.3 ** (dice.columns - 1) + 4), style.even)
    rows = rows[np.argsort(np.linalg.norm(rows / axes, axis=1))[:size]]
    # Round things can touch and still be two.
    gap = least_gap(dice, style, np.prod(2 * axes), size) * (dice.columns == 1 or style.stretch > 2)
    return covered(rows, axes, 1, gap + 0.6 * style.clearance)


def box(dice: Dice, style: Style, size: int) -> Body:
    axes = axes_of(dice, style)
    radius = 0.25 if dice.columns < 3 else 0.5
    steps = [
        np.linspace(radius - axis, axis - radius, min(int(axis / radius) + 2, 12)) for axis in axes
    ]
    centres = np.stack(np.meshgrid(*steps), axis=-1).reshape(-1, dice.columns)
    gap = least_gap(dice, style, np.prod(2 * axes), size) + 0.5 * style.clearance
    rows = fill_box(dice, axes, size, style.even)
    return Body(rows, centres, np.full(len(centres), radius + gap))


def island(dice: Dice, style: Style, size: int) -> Body:
    """As UMAP and t-SNE draw a class: solid, of uneven outline, and grainy within."""
    axes = np.minimum(axes_of(dice, style), 4)
    rows = dice.ball(2 * size) + dice.cloud(2 * size) * dice.scale(0.01, 0.2)
    grain = dice.ripples(rows, size ** (1 / dice.columns) * dice.scale(0.15, 0.8))
    texture = dice.uniform(0, 0.7) * grain + dice.uniform(0, 0.45) * dice.ripples(rows, 2.5)
    rows = rows[np.argsort(dice.gumbel(size=2 * size) + 1.4 * texture)[size:]] * axes
    warp = [dice.ripples(rows, 1.5 / axes.mean()) for _ in axes]
    rows += np.column_stack(warp) * dice.uniform(0.05, 0.25) * axes.mean()
    gap = (0.1 if dice.columns > 1 else 0.4) + 0.7 * style.clearance
    return Body(rows, rows[:50], np.full(min(size, 50), 0.08 + gap))


def length_along(path: np.ndarray) -> np.ndarray:
    return np.append(0, np.linalg.norm(np.diff(path, axis=0), axis=1).cumsum())


def strewn(dice: Dice, style: Style, path: np.ndarray, width: float, size: int) -> np.ndarray:
    """Rows within about `width` of a path, evenly along its length or along its parameter."""
    marks = length_along(path) if dice.chance(0.7) else np.arange(len(path))
    shares = np.linspace(0, 1, size) if style.even else dice.random(size)
    rows = np.column_stack([np.interp(shares * marks[-1], marks, column) for column in path.T])
    return rows + width * (dice.cloud(size) / 2 if style.soft else dice.ball(size))


def curve(dice: Dice, style: Style, size: int) -> Body:
    along = np.linspace(0, 1, 50)
    kind = dice.pick(["arc", "ring", "wave", "line", "bends"], [2, 2, 1.5, 1.5, 1.5])
    if kind in ("arc", "ring"):
        angle = along * (2 * np.pi if kind == "ring" else dice.uniform(1.3, 5.3))
        path = dice.in_columns(np.c_[np.cos(angle), np.sin(angle) * dice.uniform(0.6, 1)])
    elif kind == "bends":
        corners = (dice.cloud(dice.count(3, 6)) * 0.6 + np.eye(dice.columns)[0] * 0.5).cumsum(
            axis=0
        )
        path = np.column_stack([np.interp(along, np.linspace(0, 1, len(c)), c) for c in corners.T])
    else:
        sway = (kind == "wave") * dice.uniform(0.1, 0.5) * np.sin(dice.uniform(3, 14) * along)
        path = dice.in_columns(np.c_[3 * along, sway])
    path = (path - path.mean(axis=0)) * dice.scale(1.4, 3)
    length = length_along(path)[-1]
    width = style.thickness * dice.scale(1.5, 2.5)
    size = max(2 * size, 50)
    spacing = length / size * (1.5 if style.even else np.log(size) * 0.6)
    spacing = max(
        spacing, (length * (2 * width) ** (dice.columns - 1) / size) ** (1 / dice.columns)
    )
    radius = width * (1.15 if style.soft else 1) + spacing + 0.4 * style.clearance
    rows = strewn(dice, style, path, width, size)
    return Body(rows, path, np.full(len(path), max(radius, length / 120)))


Shape = Callable[[Dice, Style, int], Body]
SHAPES: dict[Shape, float] = {
    gaussian: 10,
    cusped: 1,
    long_tailed: 1.6,
    skewed: 2,
    peaked: 0.8,
    disc: 2.2,
    box: 1.8,
    island: 1,
    curve: 3.4,
}


def any_shape(dice: Dice) -> Shape:
    shapes = [shape for shape in SHAPES if dice.columns > 1 or shape is not curve]
    return dice.pick(shapes, [SHAPES[shape] for shape in shapes])


def side_by_side(dice: Dice, bodies: list[Body], slack: float) -> list[np.ndarray]:
    """Slides each body in until it touches the others, and draws it back by up to `slack`."""
    placed = [bodies[0]]
    centres, radii = bodies[0].centres, bodies[0].radii
    tries = dice.pick([1, 3])
    for body in bodies[1:]:
        shifts = []
        for way in dice.directions(tries):
            aim = centres[dice.integers(len(centres))] - dice.pick(body.centres)
            apart = centres[:, None] - body.centres - aim
            along = apart @ way
            room = (radii[:, None] + body.radii) ** 2 - (apart**2).sum(axis=2) + along**2
            contact = (along + np.sqrt(room.clip(0)))[room > 0].max()
            shifts.append(aim + way * (contact + slack * dice.random() ** 2))
        middle = centres.mean(axis=0)
        placed.append(body.moved(min(shifts, key=lambda shift: np.linalg.norm(shift - middle))))
        centres, radii = np.vstack([centres, placed[-1].centres]), np.append(radii, body.radii)
    return [body.rows for body in placed]

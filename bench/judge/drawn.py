"""Scenes as the clustering literature draws them: blobs, curves, patches and small groups."""

import numpy as np
from scipy import ndimage

from judge import bodies
from judge.bodies import Style
from judge.chance import Dice, Scene


def gathering(dice: Dice) -> Scene:
    """Clusters of one shape or of many, from touching to far apart."""
    count, style = dice.count(2, 30 if dice.columns > 1 else 12), Style.random(dice)
    usual = min(dice.scale(20, 1000), 6000 / count) * dice.plenty
    shape = bodies.any_shape(dice) if dice.chance(0.6) else None
    unlike_sizes, unlike_widths = dice.pick([0, 0.3, 0.7, 1.3]), dice.pick([0, 0, 0.25, 0.5, 0.9])
    aligned = dice.chance(0.35)
    parts = []
    for _ in range(count):
        size = int(np.clip(usual * dice.vary(unlike_sizes), 10, 8 * usual))
        body = (shape or bodies.any_shape(dice))(dice, style, size)
        parts.append(body.moved(0, None if aligned else dice.turn(), dice.vary(unlike_widths)))
    return Scene.of(bodies.side_by_side(dice, parts, dice.pick([0, 0, 1, 4])))


def ranks(dice: Dice) -> Scene:
    """Like clusters in rows and columns."""
    style = Style.random(dice)._replace(
        stretch=dice.pick([1, 1, 1, 2, 8]) if dice.columns > 1 else 1
    )
    shape = dice.pick([bodies.gaussian, bodies.peaked, bodies.disc, bodies.box], [5, 1, 1.5, 1.5])
    counts = dice.permutation(
        [dice.count(2, [0, 20, 8, 4][dice.columns]), *dice.integers(1, 5, dice.columns - 1)]
    )
    size = int(min(dice.scale(25, 500), 8000 / counts.prod()) * dice.plenty)
    stagger = dice.chance(0.25) / 2
    proportions = bodies.axes_of(dice, style)
    parts = []
    for place in np.ndindex(*counts):
        body = shape(dice, style._replace(stretch=1), size)
        step = 2 * (np.abs(body.centres).max() + body.radii[0])
        where = np.array(place) + np.eye(dice.columns)[0] * stagger * (place[-1] % 2) * (
            dice.columns > 1
        )
        parts.append((body.rows + step * where) * proportions)
    return Scene.of(parts)


def entwined(dice: Dice) -> Scene:
    """Curves that lie within or along one another, about 1 apart."""
    dice.columns = max(dice.columns, 2)
    style, count = Style.random(dice), dice.count(2, 4)
    style = style._replace(even=dice.chance(0.25))
    along, width = (
        np.linspace(0, 1, 300),
        dice.pick([dice.scale(0.002, 0.1), dice.uniform(0.1, 0.36)]),
    )
    circle = np.c_[np.cos(2 * np.pi * along), np.sin(2 * np.pi * along)]
    kind = dice.pick(
        ["rings", "frames", "moons", "spirals", "waves", "links"], [3, 0.6, 2, 2.5, 2, 0.8]
    )
    inner = dice.scale(0.5, 3)
    if kind in ("rings", "frames"):
        circle /= np.abs(circle).max(axis=1, keepdims=True) if kind == "frames" else 1
        paths = [
            circle * radius for radius in inner + np.arange(dice.count(1, 9)) * dice.scale(1, 2)
        ]
    elif kind == "moons":
        arc = circle[:150] * dice.uniform(1.6, 3)
        paths = [arc, [np.abs(arc).max(), dice.uniform(0, np.abs(arc).max() - 1)] - arc]
    elif kind == "spirals":
        count = dice.pick([1, 2, 3], [1, 5, 3])
        turns = dice.uniform(0.6, dice.pick([7.5, 7.5, 13]) / count) * along
        angles = [2 * np.pi * (turns + arm / count) for arm in range(count)]
        paths = [(0.7 + count * turns)[:, None] * np.c_[np.cos(a), np.sin(a)] for a in angles]
    elif kind == "waves":
        sway = dice.chance(0.6) * dice.uniform(0, 0.7) * np.sin(dice.uniform(2, 10) * along)
        length, count = dice.scale(3, 40), dice.count(2, 8)
        paths = [np.c_[length * along, 1.2 * line + sway] for line in range(count)]
    else:
        paths = [
            circle * 1.2 + [2.4 * link * (0.55 if dice.columns == 3 else 1.45), 0]
            for link in range(2)
        ]
    paths = [dice.in_columns(path) for path in paths]
    if kind == "links" and dice.columns == 3:
        paths[1] = paths[1][:, [0, 2, 1]]
    per_length, unlike = dice.scale(0.8, 10) * dice.plenty, dice.pick([0, 0, 0.6])
    same_sizes, depth = dice.chance(0.4), dice.chance(0.4) * dice.scale(0.5, 4)
    shells = dice.columns == 3 and kind == "rings" and dice.chance(0.6)
    least = (2.2 if style.even and width < 0.1 else 6) * (1 + 5 * width)
    parts = []
    for path in paths:
        length = bodies.length_along(paths[-1] if same_sizes else path)[-1]
        size = int(
            length
            * least
            * max(1, min(per_length * dice.vary(unlike), 3000 * dice.plenty / length / least))
        )
        if shells:
            radius = np.linalg.norm(path[0])
            size = max(size, int(radius**2 * 60))
            parts.append(dice.directions(size) * radius + dice.cloud(size) * width / 2)
        elif dice.columns == 3 and kind != "links" and depth:
            size = int(size * max(1, min(depth, 6000 / size)))
            parts.append(
                bodies.strewn(dice, style, path, width, size)
                + np.outer(dice.random(size), [0, 0, depth])
            )
        else:
            parts.append(bodies.strewn(dice, style, path, width, size))
    if kind in ("rings", "frames") and inner > 1 and (len(parts) == 1 or dice.chance(0.4)):
        size, room = (
            int(dice.scale(30, 1.2 * len(parts[0]) + 30)),
            (inner - 0.8) * dice.uniform(0.2, 1),
        )
        middle = dice.ball(size) if dice.chance(0.5) else dice.cloud(size) / 2.3
        if dice.chance(0.25):
            parts += [
                middle[side::2] * room / 4 + [room * (1.2 * side - 0.6), 0, 0][: dice.columns]
                for side in (0, 1)
            ]
        else:
            parts.append(middle * room)
    return Scene.of(parts)


def patches(dice: Dice) -> Scene:
    """Thick, even strokes of any outline, with narrow channels between them."""
    dice.columns, side = 2, 96
    channel, square = dice.scale(1.5, 6), dice.chance(0.4)
    owner = np.zeros((side, side), int)
    count = dice.count(2, 11)
    for number in range(1, count + 1):
        free = ndimage.distance_transform_edt(owner == 0) > channel if number > 1 else owner == 0
        if free.sum() < 200:
            break
        steps = dice.count(2, 300 / np.sqrt(count))
        if square:
            heading = (
                np.pi
                / 2
                * (
                    dice.integers(4)
                    + dice.choice([-1, 0, 1], steps, p=[0.025, 0.95, 0.025]).cumsum()
                )
            )
        else:
            heading = (
                dice.uniform(0, 7)
                + (dice.normal(0, 0.06) + dice.normal(0, 0.007, steps).cumsum()).cumsum()
            )
        start = dice.pick(np.argwhere(free))
        pen = (
            (start + np.c_[np.cos(heading), np.sin(heading)].cumsum(axis=0))
            .clip(0, side - 1)
            .astype(int)
        )
        pen = np.vstack([start, pen[: np.append(free[tuple(pen.T)], False).argmin()]])
        blank = np.ones_like(free)
        blank[tuple(pen.T)] = False
        away = (ndimage.distance_transform_cdt if square else ndimage.distance_transform_edt)(blank)
        pieces = ndimage.label((away < dice.scale(2.5, 11)) & free)[0]
        patch = pieces == pieces[tuple(start)]
        owner[patch] = number * (patch.sum() > 50 or number == 1)
    even, unlike = dice.chance(0.2), dice.pick([0, 0, 0.5])
    density = max(dice.scale(0.2, 3), dice.scale(2.5, 6) / channel**2)
    density = min(density, 9000 / (owner > 0).sum()) * dice.plenty
    parts = []
    for number in np.unique(owner)[1:]:
        cells = np.argwhere(owner == number)
        low, high = cells.min(axis=0), cells.max(axis=0) + 1
        size = int(np.prod(high - low) * density * dice.vary(unlike)) + 20
        rows = bodies.fill_box(dice, (high - low) / 2, size, even) + (low + high) / 2
        parts.append(rows[owner[tuple(rows.clip(0, side - 1).astype(int).T)] == number])
    return Scene.of(parts)


def needles(dice: Dice) -> Scene:
    """Groups that differ in a column of small spread, beside one of far larger spread."""
    dice.columns = max(dice.columns, 2)
    count, length = dice.count(2, 5), dice.scale(5, 150)
    size = int(max(length * dice.scale(3, 15), 100) * dice.plenty**0.7)
    places = np.cumsum(dice.uniform(5, 14, count))
    parts = [dice.cloud(int(size * dice.vary(0.2))) for _ in places]
    for rows, place in zip(parts, places, strict=True):
        rows[:, 0] += place
        rows[:, 1] *= length
    return Scene.of(parts)


def repeated_points(dice: Dice) -> Scene:
    """A few distinct rows, each with many copies."""
    count, usual = dice.count(2, 9), dice.scale(6, 300)
    places = (
        dice.cloud(count)
        if dice.chance(0.4)
        else dice.integers(dice.count(2, 3), size=(count, dice.columns))
    )
    places, unlike = np.unique(places, axis=0).astype(float), dice.pick([0, 1])
    return Scene.of([np.tile(place, (int(usual * dice.vary(unlike)) + 4, 1)) for place in places])


def categories(dice: Dice) -> Scene:
    """Columns of a few values beside a measurement, which may have two modes."""
    dice.columns = max(dice.columns, 2)
    codes = dice.integers(dice.count(2, 3), size=(6, dice.count(1, dice.columns - 1)))
    parts, usual, spread = [], dice.scale(100, 1000) * dice.plenty, dice.scale(0.05, 1)
    for code in np.unique(codes, axis=0):
        width, modes = spread * dice.vary(0.4), dice.pick([1, 2], [2, 1])
        for place in dice.normal(0, 2 * spread) + width * dice.uniform(3.6, 7) * np.arange(modes):
            values = dice.normal(
                place / np.sqrt(dice.columns - len(code)),
                width,
                (int(usual * dice.vary(0.3)), dice.columns - len(code)),
            )
            parts.append(np.column_stack([np.tile(code, (len(values), 1)), values]))
    return Scene.of(parts)


def medley(dice: Dice) -> Scene:
    """Unlike arrangements in one picture."""
    dice.columns, dice.plenty = 2, 1
    scenes = [
        dice.pick([entwined, ranks, gathering], [3, 1, 2])(dice) for _ in range(dice.count(2, 3))
    ]
    wholes = []
    for scene in scenes:
        rows = scene.rows - np.median(scene.rows, axis=0)
        reach = np.quantile(np.linalg.norm(rows, axis=1), 0.99)
        whole = bodies.Body(rows / reach, np.zeros((1, 2)), np.full(1, dice.uniform(1.1, 1.4)))
        wholes.append(whole.moved(0, dice.turn(), dice.vary(0.4)))
    firsts = np.cumsum([0] + [scene.labels.max() + 1 for scene in scenes])
    labels = [scene.labels + first for scene, first in zip(scenes, firsts, strict=False)]
    return Scene(np.vstack(bodies.side_by_side(dice, wholes, 0.5)), np.concatenate(labels))


def handfuls(dice: Dice) -> Scene:
    """A few groups of a few rows each, plainly apart."""
    count, usual = dice.count(2, 8), dice.scale(3.5, 25)
    style = Style.random(dice)._replace(clearance=dice.scale(0.6, 12), stretch=1)
    unlike = dice.pick([0, 0, 1])
    sizes = (usual * dice.uniform(0.85, 1.4, count)).astype(int)
    parts = [bodies.gaussian(dice, style, size).moved(size=dice.vary(unlike)) for size in sizes]
    return Scene.of(bodies.side_by_side(dice, parts, 3))


def runs(dice: Dice) -> Scene:
    """Bursts of events in one column: steady, random or dying away."""
    dice.columns = 1
    kind, usual, start, parts = (
        dice.pick(["steady", "random", "dying"]),
        dice.scale(8, 300),
        0.0,
        [],
    )
    unlike, pause = dice.pick([0, 0.6]), dice.scale(1, 30)
    for _ in range(dice.count(2, 30)):
        size = int(usual * dice.vary(unlike) * dice.plenty**0.7) + 5
        if kind == "steady":
            times, gap = np.arange(size) + dice.normal(0, 0.1 * (unlike > 0), size), 4 + size / 20
        elif kind == "random":
            times, gap = dice.uniform(0, size, size), 10 + size / 20
        else:
            times, gap = dice.exponential(size / 4, size), 5 + size / 20
        parts.append(start + times[:, None])
        start += times.max() + gap * pause * (1 + unlike * dice.exponential())
    return Scene.of(parts)


def archipelago(dice: Dice) -> Scene:
    """Groups of plainly separate clusters, far from each other and at unlike scales."""
    parts, distance = [], dice.scale(30, 1e6)
    style = Style.random(dice)._replace(clearance=dice.uniform(0.6, 1.6), stretch=dice.pick([1, 2]))
    for _ in range(dice.count(2, 4)):
        sizes = [int(dice.scale(50, 400) * dice.plenty**0.8) for _ in range(dice.count(1, 5))]
        group = bodies.side_by_side(dice, [bodies.gaussian(dice, style, size) for size in sizes], 1)
        size, place = (
            dice.pick([1, dice.scale(0.001, 1)]),
            dice.cloud(1) * distance * dice.scale(1, 10),
        )
        parts += [rows * size + place for rows in group]
    return Scene.of(parts)

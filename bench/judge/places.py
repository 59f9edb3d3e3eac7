"""Scenes of things in space: layouts, settlements and scanned objects."""

import numpy as np

from judge import bodies
from judge.bodies import Style
from judge.chance import Dice, Scene


def layout(dice: Dice) -> Scene:
    """Islands, as UMAP and t-SNE lay them out."""
    dice.columns = max(dice.columns, 2)
    count, style = dice.count(2, 25), Style.random(dice)
    style = style._replace(
        clearance=dice.pick([0.2, 0.6, 2]) * dice.random(), stretch=dice.pick([1.6, 3])
    )
    shares = np.exp(dice.normal(0, dice.pick([0.15, 0.7, 1.3]), count))
    sizes = (shares / shares.sum() * dice.scale(500, 9000) * dice.plenty**0.7).astype(int) + 15
    parts = [
        bodies.island(dice, style, size).moved(
            0, dice.turn(), (size / sizes.mean()) ** (0.9 / dice.columns) * dice.vary(0.2)
        )
        for size in sizes
    ]
    return Scene.of(bodies.side_by_side(dice, parts, dice.pick([0.5, 3, 8])))


def clumpy(dice: Dice, size: int) -> np.ndarray:
    """A town with its districts, an animal's wanderings, or a surface that a laser swept."""
    kind = dice.pick(["town", "walk", "scan"], [3, 1, 1 + 2 * (dice.columns == 3)])
    if kind == "town":
        districts = dice.cloud(max(size // dice.count(5, 40), 6))
        rows = districts[dice.integers(len(districts), size=size)]
        rows += dice.cloud(size) * dice.uniform(0.15, 0.4)
        return np.where(dice.random((size, 1)) < dice.uniform(0.2, 0.6), dice.cloud(size), rows)
    if kind == "walk":
        rows = dice.cloud(size).cumsum(axis=0) / np.sqrt(size) * 2.5
        return rows - rows.mean(axis=0)
    along, lines = dice.uniform(-1, 1, size), dice.count(3, 20)
    height = dice.integers(lines, size=size) / lines * dice.uniform(0.6, 2)
    face = np.c_[
        2 * along,
        np.abs(along - dice.uniform(-1, 1)) * dice.uniform(0, 1.5) + height * dice.normal(0, 0.4),
        height,
    ]
    return (face[:, : dice.columns] + dice.cloud(size) * 0.03) @ dice.turn()


def settlements(dice: Dice) -> Scene:
    """Things that are each uneven within, and far apart compared with their size."""
    dice.columns = max(dice.columns, 2)
    count, usual, unlike = (
        dice.count(3, 25),
        dice.scale(40, 500) * dice.plenty**0.6,
        dice.pick([0.3, 1]),
    )
    gap = dice.scale(0.7, 100)
    parts = []
    for _ in range(count):
        rows = clumpy(dice, int(np.clip(usual * dice.vary(unlike), 8, 5 * usual))) * dice.vary(0.3)
        parts.append(bodies.Body(rows, rows[:30], np.full(len(rows[:30]), gap)))
    return Scene.of(bodies.side_by_side(dice, parts, 6 * gap))


def towns(dice: Dice) -> Scene:
    """A few cities and very many villages, each densest at its middle."""
    dice.columns = max(dice.columns, 2)
    count = int(dice.scale(15, 250) * dice.plenty**0.4)
    sizes = dice.scale(3, 30) * (count / np.arange(1, count + 1)) ** dice.uniform(0.6, 1.1)
    sizes = (sizes * min(1, 12_000 * dice.plenty / sizes.sum())).astype(int) + 4
    widths = (sizes / sizes.mean()) ** dice.uniform(0, 0.5) * dice.scale(0.001, 0.04)
    places = dice.random((count, dice.columns)) * count ** (1 / dice.columns)
    touch = np.linalg.norm(places[:, None] - places, axis=2) < 4 * (widths[:, None] + widths)
    cusp = dice.pick([0, 0.5, 1])
    parts = [
        places[town]
        + widths[town] * dice.cloud(sizes[town]) * dice.exponential(size=(sizes[town], 1)) ** cusp
        for town in np.flatnonzero(~np.tril(touch, -1).any(axis=1))
    ]
    return Scene.of(parts)


def objects(dice: Dice) -> Scene:
    """Things on the ground as a laser sees them: in lines, with holes, and sparser far away."""
    dice.columns = 3
    parts, usual = [], dice.scale(10, 600)
    for _ in range(dice.count(3, 30)):
        size = int(np.clip(usual * dice.vary(1.2), 3, 3000))
        sides = np.array(dice.pick([[4.2, 1.8, 1.5], [0.6, 0.6, 1.7], [7, 2.5, 3]], [5, 4, 1]))
        rows, face = (
            dice.random((2 * size, 3)),
            dice.choice(3, 2 * size, p=dice.dirichlet([1, 1, 0.5])),
        )
        rows[np.arange(2 * size), face] = (
            (face == 2)
            + dice.normal(0, 0.04, 2 * size)
            + dice.chance(0.5)
            * (dice.random(2 * size) < 0.15)
            * dice.random(2 * size)
            * np.where(face == 2, -1, 1)
        )
        lines = np.sqrt(size) * dice.uniform(0.3, 0.8) + 1
        rows[:, 2] = np.round(rows[:, 2] * lines) / lines
        rows = rows[
            np.argsort(dice.gumbel(size=2 * size) + dice.uniform(0, 3) * dice.ripples(rows, 4))[
                size:
            ]
        ]
        angle = dice.uniform(0, 7)
        turn = np.array(
            [[np.cos(angle), np.sin(angle), 0], [-np.sin(angle), np.cos(angle), 0], [0, 0, 1]]
        )
        parts.append((rows * sides + dice.cloud(size) * 0.02) @ turn)
    gap = dice.scale(0.5, 3)
    dice.columns = 2
    plans = [
        bodies.Body(rows[:, :2], rows[:30, :2], np.full(len(rows[:30]), gap)) for rows in parts
    ]
    placed = bodies.side_by_side(dice, plans, 8 * gap)
    dice.columns = 3
    return Scene.of([np.c_[plan, rows[:, 2]] for plan, rows in zip(placed, parts, strict=True)])

"""Single populations, and groups with long tails or unlike densities."""

import numpy as np

from judge import bodies
from judge.bodies import Style
from judge.chance import Dice, Scene


def marginal(dice: Dice, kind: int, size: int) -> np.ndarray:
    """One column of a population with one mode, or none."""
    draws = (
        lambda: dice.normal(size=size),
        lambda: dice.random(size) * 3.5,
        lambda: dice.beta(dice.scale(1, 5), dice.pick([1, dice.scale(1, 5)]), size) * 4,
        lambda: dice.gamma(dice.pick([1, dice.scale(0.6, 6)]), size=size),
        lambda: dice.lognormal(0, dice.uniform(0.3, 2.2), size),
        lambda: dice.standard_t(dice.scale(1, 8), size),
        lambda: dice.laplace(size=size),
        lambda: dice.pareto(dice.scale(1, 4), size),
        lambda: np.round(dice.normal(0, dice.scale(1.5, 8), size)),
        lambda: dice.pick([np.log1p, np.sqrt, np.abs])(
            dice.poisson(dice.scale(1.5, 30), size) * 1.0
        ),
    )
    return draws[kind]()


def population(dice: Dice) -> Scene:
    """One cloud, from a handful of rows to very many."""
    size = int(dice.scale(12, 6000) * dice.plenty)
    if dice.chance(0.2):
        return Scene.of([bodies.any_shape(dice)(dice, Style.random(dice), size + 30).rows])
    odds = [3, 2.5, 1.5, 1.3, 1.5, 1.3, 0.5, 0.4, 0.7, 0.8]
    kind, alike = dice.pick(range(len(odds)), odds), dice.chance(0.8)
    kinds = [kind if alike else dice.pick(range(8)) for _ in range(dice.columns)]
    if alike and dice.chance(0.7):
        rows = marginal(dice, kind, size * dice.columns).reshape(size, -1)
    else:
        rows = np.column_stack([marginal(dice, kind, size) for kind in kinds])
    if kind < 8 and dice.chance(0.25):
        rows = rows @ (np.eye(dice.columns) + 0.7 * dice.cloud(dice.columns))
    if dice.chance(0.12):
        rows = rows * [dice.scale(1, 300) for _ in kinds]
    return Scene.of([rows])


def long_tails(dice: Dice) -> Scene:
    """Groups whose tails reach far beyond one another."""
    size, freedom = int(dice.scale(100, 4000) * dice.plenty), dice.scale(0.9, 2.5)
    count = dice.count(2, 6)
    shape = (size, dice.pick([1, dice.columns]))
    room = np.full(1, dice.scale(4, 60))
    tails = [
        dice.cloud(size) / np.sqrt(dice.chisquare(freedom, shape) / freedom) for _ in range(count)
    ]
    parts = [bodies.Body(rows, np.zeros((1, dice.columns)), room) for rows in tails]
    scene = Scene.of(bodies.side_by_side(dice, parts, room[0]))
    # Nobody could say whose the farthest rows are.
    scene.labels[np.linalg.norm(np.vstack(tails), axis=1) > 3 * room[0]] = -2
    return scene


def unlike_densities(dice: Dice) -> Scene:
    """A wide, sparse group with small dense ones beside it."""
    style = Style.random(dice)._replace(stretch=1, clearance=dice.uniform(0.1, 1.5))
    shapes = [bodies.gaussian, bodies.disc, bodies.box]
    size = dice.scale(50, 2000) * dice.plenty
    parts = [dice.pick(shapes)(dice, style, int(size))]
    for _ in range(dice.count(1, 4)):
        body = dice.pick(shapes)(dice, style, int(size * dice.scale(0.1, 5)) + 15)
        parts.append(body.moved(size=dice.scale(0.03, 0.4)))
    placed = bodies.side_by_side(dice, parts, 1)
    if dice.chance(0.4):  # Far smaller ones, which are close beside the rest but plainly apart.
        rows = np.vstack(placed)
        way, width = dice.directions(1), np.ptp(rows, axis=0).max() * dice.scale(0.001, 0.02)
        place = rows[np.argmax(rows @ way[0])] + way * width * dice.scale(15, 150)
        for _ in range(dice.count(2, 3)):
            placed.append(place + width * dice.cloud(dice.count(25, 200)))
            place = place + way * width * dice.uniform(7, 20)
    return Scene.of(placed)

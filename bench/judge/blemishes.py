"""What happens to clusters on their way into a table."""

import numpy as np
from scipy.spatial import KDTree

from judge.chance import Dice, Scene


def _extent(scene: Scene) -> tuple[np.ndarray, np.ndarray]:
    return np.quantile(scene.rows, [0.003, 0.997], axis=0)


def _least_width(scene: Scene) -> float:
    """About the standard deviation of the narrower clusters, across their narrowest way."""
    widths = []
    for label in range(min(scene.labels.max() + 1, 6)):
        rows = scene.rows[scene.labels == label][:500]
        if len(rows) > 3:
            widths.append(np.subtract(*np.quantile(rows, [0.84, 0.16], axis=0)).min() / 2)
    return max(min(widths, default=0), 1e-6)


def lumps(dice: Dice, scene: Scene) -> Scene:
    """Real clusters are not smooth."""
    kept, depth = np.ones(len(scene.rows), bool), dice.uniform(0.1, 0.4)
    for label in np.flatnonzero(np.bincount(scene.labels + 2)[2:] > 150):
        members = scene.labels == label
        rows = scene.rows[members]
        width = np.subtract(*np.quantile(rows[:300], [0.84, 0.16], axis=0)).mean() / 2 + 1e-9
        texture = dice.ripples(rows, dice.scale(1.5, 6) / width)
        kept[members] = dice.random(len(rows)) < np.exp(depth * (texture - 1.3))
    return scene.only(kept)


def bridges(dice: Dice, scene: Scene) -> Scene:
    """Thin trails between neighbouring clusters. Each row belongs to its nearer end."""
    for _ in range(dice.count(1, 4)):
        label = dice.pick(scene.labels)
        own, others = scene.labels == label, (scene.labels != label) & (scene.labels >= 0)
        if label < 0 or not others.any():
            continue
        start, choices = dice.pick(scene.rows[own]), np.flatnonzero(others)
        end = choices[np.linalg.norm(scene.rows[choices] - start, axis=1).argmin()]
        size = min(own.sum(), (scene.labels == scene.labels[end]).sum())
        share, span = (
            dice.random((int(size * dice.scale(0.01, 0.12)) + 2, 1)),
            scene.rows[end] - start,
        )
        trail = (
            start
            + share * span
            + dice.cloud(len(share)) * np.linalg.norm(span) * dice.scale(0.003, 0.05)
        )
        scene = scene.plus(trail, np.where(share[:, 0] < 0.6, label, scene.labels[end]))
    return scene


def turned(dice: Dice, scene: Scene) -> Scene:
    return scene._replace(rows=scene.rows @ dice.turn())


def squeezed(dice: Dice, scene: Scene) -> Scene:
    return scene._replace(rows=scene.rows * [dice.scale(0.45, 1) for _ in range(dice.columns)])


def background(dice: Dice, scene: Scene) -> Scene:
    """Even noise over the box, and a little beyond."""
    low, high = _extent(scene)
    margin = (
        (high - low)
        * dice.uniform(0, dice.pick([0.25, 0.25, 0.6]))
        * (3 if scene.labels.max() == 0 else 1)
    )
    size = int(len(scene.rows) * dice.scale(0.02, 0.6)) + 5
    noise = dice.uniform(low - margin, high + margin, (size, dice.columns))
    return scene.plus(noise)


def outliers(dice: Dice, scene: Scene) -> Scene:
    """A few rows well away from all the others, some of them absurdly far."""
    low, high = _extent(scene)
    reach = np.linalg.norm(high - low)
    count = dice.count(1, min(10, len(scene.rows) / 25 + 1))
    distances = np.array(
        [[dice.pick([dice.scale(0.7, 3), dice.scale(3, 1e6)])] for _ in range(count)]
    )
    return scene.plus((low + high) / 2 + dice.directions(count) * reach * distances)


def rounded(dice: Dice, scene: Scene) -> Scene:
    step = _least_width(scene) * dice.scale(0.05, dice.pick([0.8, 2.4], [3, 1]))
    columns = np.ones(dice.columns, bool) if dice.chance(0.7) else np.arange(dice.columns) == 0
    return scene._replace(rows=np.where(columns, np.round(scene.rows / step) * step, scene.rows))


def clipped(dice: Dice, scene: Scene) -> Scene:
    share = dice.scale(0.01, 0.3) / (scene.labels.max() + 1) ** 0.5
    low, high = np.quantile(scene.rows, [share, 1 - share / 2], axis=0)
    return scene._replace(rows=scene.rows.clip(low, high if dice.chance(0.5) else None))


def in_more_columns(dice: Dice, scene: Scene) -> Scene:
    """More columns, which hold little or nothing."""
    if dice.columns == 3:
        return scene
    shape = (len(scene.rows), dice.integers(1, 4 - dice.columns))
    dice.columns += shape[1]
    extra = dice.normal(0, _least_width(scene) * dice.scale(1e-5, 0.7), shape)
    scene = scene._replace(rows=np.column_stack([scene.rows, extra]))
    return turned(dice, scene) if dice.chance(0.6) else scene


def repeats(dice: Dice, scene: Scene) -> Scene:
    """Copies of rows of a cluster are no evidence. Many copies of a lone row are a cluster."""
    weights = np.ones(len(scene.rows))
    kind = dice.pick(["a few", "many", "uneven", "lone"])
    if kind == "a few":
        members = np.flatnonzero(scene.labels >= 0)
        weights[dice.choice(members, dice.count(1, 8))] = dice.count(5, 500)
    elif kind == "many":
        weights = dice.geometric(dice.uniform(0.15, 0.8), len(weights)) * 1.0
    elif kind == "uneven" and len(weights) > 300 * (scene.labels.max() + 1):
        weights = dice.lognormal(0, dice.uniform(0.3, 2.2), len(weights))
    elif kind == "lone":
        low, high = _extent(scene)
        places = (low + high) / 2 + dice.directions(dice.count(1, 3)) * np.linalg.norm(
            high - low
        ) * dice.scale(0.7, 4)
        places = np.unique(places, axis=0)
        places = places[KDTree(scene.rows).query(places)[0] > np.linalg.norm(high - low) / 8]
        scene = scene.plus(places, scene.labels.max() + 1 + np.arange(len(places)))
        weights = np.append(weights, np.full(len(places), dice.count(10, 500)))
    return scene._replace(weights=weights)

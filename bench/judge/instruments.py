"""Scenes as microscopes, cytometers, droplet readers and telescopes give them."""

import numpy as np
from scipy.cluster.hierarchy import fclusterdata

from judge import bodies
from judge.bodies import Style
from judge.chance import Dice, Scene


def specks(dice: Dice) -> Scene:
    """Small clusters in a background, as in localisation microscopy and star fields."""
    dice.columns = dice.pick([dice.columns, 2])
    count = int(dice.count(dice.pick([1, 12]), 120 if dice.columns > 1 else 15) * dice.plenty**0.6)
    usual = min(dice.scale(8, 120), 3000 / count * dice.plenty) * dice.plenty**0.3
    noise = max(int(count * usual * dice.scale(0.15, 5)), dice.count(30, 1500))
    # A cluster's peak over the background, which sets the size of the field.
    contrast = dice.scale(*[(6, 100), (3, 200), (10, 3000)][dice.columns - 1])
    contrast *= max(1, 15 / usual)
    stretch = dice.pick([1, 1, 1, 3]) if dice.columns > 1 else 1
    volume = (
        max(noise * contrast / usual, 7 * count) * (2 * np.pi) ** (dice.columns / 2) * stretch**0.7
    )
    sides = np.ones(dice.columns)
    sides[-1] = dice.pick([1, 1, dice.scale(0.08 if dice.columns == 3 else 0.3, 1)])
    sides *= (volume / sides.prod()) ** (1 / dice.columns)
    style = Style(0, stretch, False, True, 0)
    unlike_sizes, unlike_widths = dice.pick([0, 0, 0.4, 0.8]), dice.pick([0, 0, 0.2, 0.5])
    shape = dice.pick(
        [bodies.gaussian, bodies.disc, bodies.island, bodies.long_tailed], [8, 1, 1, 0.5]
    )
    parts = []
    for place in dice.uniform(0.03, 0.97, (count, dice.columns)) * sides:
        body = shape(dice, style, max(int(usual * dice.vary(unlike_sizes)), 5))
        parts.append(
            body.moved(
                place, dice.turn() if stretch > 1 else None, 2 * dice.vary(unlike_widths)
            ).rows
        )
    background = dice.random((noise, dice.columns))
    if dice.chance(0.3):
        slope = dice.uniform(0.2, 0.9) * dice.ripples(background, dice.scale(1.5, 5))
        background = background[dice.random(noise) < np.exp(slope - slope.max() / 2)]
    if dice.chance(0.15):  # A molecule that blinks twice is no cluster.
        again = background[: int(len(background) * dice.uniform(0.05, 0.4))]
        background = np.vstack([background, again + dice.cloud(len(again)) / sides])
    scene = Scene.of(parts, background * sides)
    if dice.columns > 1 and count > 8 and dice.chance(0.2):  # The outline of a cell.
        outline = dice.ripples(scene.rows / sides, 2.5)
        scene = scene.only(outline > np.quantile(outline, dice.uniform(0.2, 0.6)))
    return scene


def blinks(dice: Dice) -> Scene:
    """Molecules that lie far apart beside their width, each seen once, twice or a hundred times."""
    dice.columns = dice.pick([2, 3], [2, 1])
    count = dice.count(100, 700)
    places = dice.random((count, dice.columns))
    if dice.chance(0.6):
        crowding = dice.ripples(places, dice.scale(3, 25)) * dice.uniform(0.3, 1.2)
        places = places[dice.random(count) < np.exp(crowding - crowding.max() / 2)]
    places *= (
        np.array([1, 1, dice.scale(0.005, 0.2)])[: dice.columns] * count**0.5 * dice.scale(12, 120)
    )
    # A molecule often has others close by.
    for _ in range(2):
        near = places[dice.integers(len(places), size=int(len(places) * dice.uniform(0, 0.6)))]
        apart = dice.scale(4, 60) ** dice.random((len(near), 1))
        places = np.vstack([places, near + dice.cloud(len(near)) * apart])
    seen = 1 + np.exp(dice.normal(dice.uniform(0.3, 2.2), dice.uniform(0.7, 1.3), len(places)))
    molecule = np.repeat(np.arange(len(places)), seen.clip(1, 200).astype(int))
    precision = np.exp(dice.normal(0, dice.uniform(0, 0.45), (len(molecule), 1)))
    rows = places[molecule] + precision * dice.cloud(len(molecule)) * [1, 1, 2][: dice.columns]
    cluster = fclusterdata(places, 5, "distance")[molecule]
    size = np.bincount(cluster)[cluster]
    return Scene(rows, np.where(size > 5, cluster, np.where(size > 3, -2, -1)))


def lone_clusters(dice: Dice) -> Scene:
    """One cluster, or a few, in a wide and even background, which is no cluster."""
    dice.columns = dice.pick([dice.columns, 1], [4, 1])
    noise, parts = dice.pick([dice.count(200, 10_000), dice.count(8000, 90_000)], [2, 1]), []
    sharpest = dice.pick([30, 1e4, 1e8])
    for _ in range(dice.count(1, 6)):
        size = max(int(noise * dice.scale(0.01, 3 if noise < 20_000 else 0.5)), 30)
        volume = size / noise / dice.scale(4, sharpest)
        width = min(
            volume ** (1 / dice.columns) / 2.5, 0.05 / (1 + len(parts)) ** (1 / dice.columns)
        )
        parts.append(dice.uniform(0.15, 0.85, dice.columns) + width * dice.cloud(size))
    middles = np.array([rows.mean(axis=0) for rows in parts])
    widths = np.array([rows.std(axis=0).mean() for rows in parts])
    touch = np.linalg.norm(middles[:, None] - middles, axis=2) < 2 * (widths[:, None] + widths)
    apart = [
        rows for rows, hit in zip(parts, np.tril(touch, -1).any(axis=1), strict=True) if not hit
    ]
    return Scene.of(apart, dice.random((noise, dice.columns)))


def survey(dice: Dice) -> Scene:
    """So many rows that cells stand for them, and the background too is measured well."""
    count, size = dice.count(1, 40 if dice.columns > 1 else 5), dice.count(35_000, 600_000)
    across = int(np.ceil((count * dice.scale(1.2, 8)) ** (1 / dice.columns)))
    places = dice.permutation(list(np.ndindex(*[across] * dice.columns)))[:count]
    shares, width = np.exp(dice.normal(0, dice.pick([0, 1]), count)), dice.scale(0.01, 0.1)
    parts = [
        place
        + dice.uniform(0.25, 0.75, dice.columns)
        + width * dice.uniform(0.4, 1) * dice.cloud(rows)
        for place, rows in zip(places, (size * shares / shares.sum()).astype(int) + 50, strict=True)
    ]
    return Scene.of(parts, across * dice.random((int(size * dice.scale(0.02, 0.6)), dice.columns)))


def gates(dice: Dice) -> Scene:
    """Cell populations: each is low, middling or high in each marker, and some are rare."""
    levels = [
        np.cumsum(dice.uniform(3.2, 9, dice.count(2, 3 if dice.chance(0.7) else 5)))
        for _ in range(dice.columns)
    ]
    widths = [np.exp(dice.normal(0, 0.3, len(column))) for column in levels]
    places = dice.permutation(list(np.ndindex(*map(len, levels))))
    places = places[: dice.count(2, len(places))]
    shares = np.exp(dice.normal(0, dice.pick([0.3, 1, 1.6]), len(places)))
    sizes = (shares / shares.sum() * dice.scale(800, 14000) * dice.plenty**0.7).astype(int) + 25
    parts = []
    for place, size in zip(places, sizes, strict=True):
        rows = dice.cloud(size) / np.sqrt(
            dice.chisquare(freedom := dice.scale(5, 50), (size, 1)) / freedom
        )
        rows += dice.normal(0, 0.12, dice.columns) * (rows.clip(-3, 3) ** 2 - 1)
        rows += (
            (dice.random((size, 1)) - 0.5)
            * dice.chance(0.25)
            * dice.uniform(0, 5)
            * dice.pick(np.eye(dice.columns))
        )
        rows = (
            rows @ (np.eye(dice.columns) + 0.2 * dice.cloud(dice.columns)) * dice.vary(0.25) * 0.85
        )
        middle = [column[step] for column, step in zip(levels, place, strict=True)]
        parts.append(
            rows * [width[step] for width, step in zip(widths, place, strict=True)]
            + middle
            + 0.3 * dice.cloud(1)
        )
    scene = Scene.of(parts)
    if dice.chance(0.5):  # Cells between the populations, which gates give to the nearer.
        ends = dice.integers(
            len(scene.rows), size=(2, int(len(scene.rows) * dice.scale(0.005, 0.12)))
        )
        share = dice.random((ends.shape[1], 1)) / 2
        scene = scene.plus(
            scene.rows[ends[0]] * (1 - share) + scene.rows[ends[1]] * share, scene.labels[ends[0]]
        )
    if dice.chance(0.2):  # Counts of ions or molecules, transformed.
        means = (
            np.sinh(
                (scene.rows - scene.rows.mean(axis=0) + scene.rows.std(axis=0)).clip(-30, 30)
                * dice.uniform(0.2, 0.45)
            )
            * 5
        )
        counts = dice.poisson(means.clip(dice.scale(0.2, 2)))
        scene = scene._replace(
            rows=np.arcsinh(counts / 5) if dice.chance(0.6) else np.log1p(counts)
        )
    return scene


def droplets(dice: Dice) -> Scene:
    """Tight clusters of very unlike sizes, with rain between them."""
    count = dice.count(2, 8 if dice.columns > 1 else 3)
    places = np.vstack([np.zeros(dice.columns), dice.uniform(0.1, 1, (count - 1, dice.columns))])
    nearest = np.sort(np.linalg.norm(places[:, None] - places, axis=2), axis=1)[:, 1]
    sizes = [dice.count(1500, 12000)] + [
        dice.count(4, dice.pick([30, 3000, 3000])) for _ in places[1:]
    ]
    parts, rain = [], []
    for place, room, size in zip(places, nearest, sizes, strict=True):
        freedom, width = dice.scale(4, 40), min(room / 12, dice.scale(0.005, 0.035))
        rows = dice.cloud(size) / np.sqrt(dice.chisquare(freedom, (size, 1)) / freedom)
        rows -= np.outer(
            dice.exponential(dice.uniform(0, 2), size), place / (np.linalg.norm(place) + 1e-9)
        )
        parts.append(rows * dice.uniform(0.4, 1, dice.columns) @ dice.turn() * width + place)
        drops = min(int(size * dice.scale(0.003, 0.12)), 150) * bool(place.any())
        source = places[dice.pick([0, dice.integers(count)])]
        rain.append(
            source
            + dice.uniform(0.08, 0.92, (drops, 1)) * (place - source)
            + dice.cloud(drops) * width * 0.6
        )
    return Scene.of(parts, np.vstack(rain))


def peaks_on_a_cloud(dice: Dice) -> Scene:
    """Narrow peaks on a broad population, as star clusters lie among field stars."""
    dice.columns = dice.pick([dice.columns, 3], [2, 1])

    def stars(size: int, least_freedom: float) -> np.ndarray:
        freedom = dice.scale(least_freedom, 20)
        return dice.cloud(size) / np.sqrt(dice.chisquare(freedom, (size, 1)) / freedom)

    size = int(dice.scale(500, 12_000) * dice.plenty**0.7)
    cloud, widths = stars(size, 1.8), dice.uniform(0.5, 1, dice.columns)
    cloud += dice.normal(0, 0.12, dice.columns) * (cloud.clip(-4, 4) ** 2 - 1)
    widths[-1] *= dice.scale(0.08, 1) if dice.columns == 3 else 1
    parts = [cloud * widths]
    for _ in range(dice.pick([0, 1, 2], [1, 5, 1])):
        members = max(int(size * dice.scale(0.015, dice.pick([0.2, 1]))), 50)
        volume = members / size / dice.scale(2.5, 100) * widths.prod()
        width = np.minimum(min(volume ** (1 / dice.columns), 0.12), widths / 2)
        parts.append(
            stars(members, 2.5) * width + dice.cloud(1) * widths * dice.pick([0.2, 1, 1.3])
        )
    return Scene.of(parts)

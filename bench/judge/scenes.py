"""Every kind of scene that the networks learn from, and how often each comes.

To mend a kind of failure, add a function that draws such scenes, and give it odds here.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from judge import blemishes, drawn, instruments, places, populations, views
from judge.chance import Dice, Scene
from quality import public
from quality.score import LabelledSet


class Kind(NamedTuple):
    draw: Callable[[Dice], Scene]
    odds: float
    # The chance of each blemish that does not suit every kind.
    lumps: float = 0
    bridges: float = 0
    turned: float = 0
    background: float = 0
    most_rows: int = 120_000


def in_plenty(draw: Callable[[Dice], Scene], odds: float) -> Kind:
    """With so many rows that cells stand for most of them."""

    def plentiful(dice: Dice) -> Scene:
        dice.plenty = dice.scale(40, 250)
        return draw(dice)

    return Kind(plentiful, odds, turned=0.6, background=0.05, most_rows=400_000)


KINDS = [
    Kind(drawn.gathering, 27, lumps=0.3, bridges=0.12, turned=0.4, background=0.2),
    Kind(drawn.ranks, 4, turned=0.3, background=0.1),
    Kind(drawn.entwined, 12, lumps=0.1, turned=0.6, background=0.12),
    Kind(drawn.patches, 8, bridges=0.3, turned=0.5, background=0.45),
    in_plenty(drawn.entwined, 0.9),
    in_plenty(drawn.needles, 0.2),
    in_plenty(drawn.ranks, 0.3),
    Kind(drawn.medley, 3, turned=0.4, background=0.2),
    Kind(drawn.needles, 3.5, turned=0.3),
    Kind(drawn.categories, 1.2),
    Kind(drawn.repeated_points, 1.5),
    Kind(drawn.handfuls, 2.5),
    Kind(drawn.runs, 1.5, background=0.15),
    Kind(drawn.archipelago, 1.5),
    Kind(populations.population, 20),
    Kind(instruments.specks, 12),
    in_plenty(instruments.specks, 0.3),
    Kind(instruments.blinks, 2),
    Kind(instruments.lone_clusters, 6),
    Kind(instruments.survey, 0.8, most_rows=1_000_000),
    Kind(populations.long_tails, 1.2),
    Kind(instruments.gates, 6, lumps=0.2),
    Kind(instruments.droplets, 3),
    Kind(places.layout, 5, bridges=0.3),
    Kind(places.settlements, 2.5, background=0.1),
    Kind(places.towns, 1.5, background=0.3),
    Kind(places.objects, 2),
    Kind(instruments.peaks_on_a_cloud, 4),
    Kind(populations.unlike_densities, 4, turned=0.4, background=0.1),
]

# The share of scenes that are resampled from each public suite.
PUBLIC_SHARES = {
    "shapes": 0.1,
    "measured": 0.065,
    "microscopy": 0.05,
    "cytometry": 0.006,
    "domains": 0.1,
}
# The first's licence is not for training, and the second's classes do not show in a few columns.
UNUSED_SOURCES = ("lidar", "texts")
# Their clusters cross or run into each other, which no valley shows.
SEAMLESS = ("cross", "graph", "olympic", "z1", "twosplashes", "fuzzyx", "pancreas_development")


def generated(dice: Dice) -> Scene:
    kind = dice.pick(KINDS, [kind.odds for kind in KINDS])
    scene = kind.draw(dice)
    if len(scene.rows) > kind.most_rows:
        scene = scene.only(dice.random(len(scene.rows)) < kind.most_rows / len(scene.rows))
    if (
        len(scene.rows) < 8
        or not np.ptp(scene.rows[scene.labels == scene.labels.max()], axis=0).any()
    ):
        return scene
    for blemish, probability in [
        (blemishes.lumps, kind.lumps),
        (blemishes.bridges, kind.bridges),
        (blemishes.turned, kind.turned),
        (blemishes.squeezed, 0.15),
        (
            blemishes.background,
            kind.background * (2 if dice.plenty > 1 or dice.columns == 1 else 1),
        ),
        (blemishes.clipped, 0.05),
        (blemishes.outliers, 0.12),
        (blemishes.in_more_columns, 0.25 if dice.columns == 1 else 0.04),
        (blemishes.rounded, 0.07),
        (blemishes.repeats, 0.08),
    ]:
        if dice.chance(probability):
            scene = blemish(dice, scene)
    return scene


@cache
def lessons(suite: str) -> list[LabelledSet]:
    return [
        data
        for data in getattr(public, suite)()
        if data.source not in UNUSED_SOURCES and data.name.split("/")[-1] not in SEAMLESS
    ]


def resampled(dice: Dice, data: LabelledSet, is_faint: bool) -> Scene:
    dice.columns = data.rows.shape[1]
    scene = Scene(data.rows - data.rows.mean(axis=0, dtype=float), data.references[0].astype(int))
    size = len(scene.rows)
    kept = dice.uniform(0.85, 1.1) if is_faint or size < 1200 else dice.uniform(0.3, 1.1)
    scene = scene.only(dice.random(size) < kept * min(1, dice.scale(8000, 400_000) / size))
    scene = scene._replace(rows=scene.rows * dice.uniform(0.8, 1.2, dice.columns))
    return blemishes.turned(dice, scene) if dice.chance(0.1 if is_faint else 0.6) else scene


def scene_of(seed: tuple[int, ...], may_be_public: bool) -> tuple[Scene, str]:
    """A scene, and the public source that it comes from; "" if it is generated."""
    dice = Dice(*seed)
    suite = dice.pick(
        [*PUBLIC_SHARES, None], [*PUBLIC_SHARES.values(), 1 - sum(PUBLIC_SHARES.values())]
    )
    if suite is None or not may_be_public or not lessons(suite):
        return generated(dice), ""
    data = dice.pick(lessons(suite))
    if suite == "domains":
        scene = views.view(dice, data) or views.view(dice, data)
        return (scene, data.source) if scene else (generated(dice), "")
    return resampled(dice, data, suite == "microscopy"), data.source

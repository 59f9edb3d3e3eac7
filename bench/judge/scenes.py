"""Every kind of scene that the networks learn from, and how often each comes.

To mend a kind of failure, add a function that draws such scenes, and give it odds here.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from judge import blemishes, drawn, instruments, places, populations
from judge.chance import Dice, Scene
from quality import public
from quality.score import LabelledSet

MOST_ROWS = 120_000


class Kind(NamedTuple):
    draw: Callable[[Dice], Scene]
    odds: float
    # The chance of each blemish that does not suit every kind.
    lumps: float = 0
    bridges: float = 0
    turned: float = 0
    background: float = 0


KINDS = [
    Kind(drawn.gathering, 27, lumps=0.3, bridges=0.12, turned=0.4, background=0.2),
    Kind(drawn.ranks, 4, turned=0.3, background=0.1),
    Kind(drawn.entwined, 10, lumps=0.1, turned=0.6, background=0.12),
    Kind(drawn.patches, 7, bridges=0.3, turned=0.5, background=0.45),
    Kind(drawn.medley, 3, turned=0.4, background=0.2),
    Kind(drawn.needles, 2, turned=0.3),
    Kind(drawn.categories, 1.5),
    Kind(drawn.handfuls, 2.5),
    Kind(drawn.runs, 1.5, background=0.15),
    Kind(drawn.archipelago, 1.5),
    Kind(populations.population, 20),
    Kind(instruments.specks, 12),
    Kind(instruments.lone_clusters, 4),
    Kind(populations.long_tails, 1.2),
    Kind(instruments.gates, 6, lumps=0.2),
    Kind(instruments.droplets, 3),
    Kind(places.layout, 5, bridges=0.3),
    Kind(places.settlements, 2.5, background=0.1),
    Kind(places.objects, 2),
    Kind(instruments.peaks_on_a_cloud, 4),
    Kind(populations.unlike_densities, 3, turned=0.4, background=0.1),
]

# The share of scenes that are resampled from each public suite.
PUBLIC_SHARES = {"shapes": 0.11, "measured": 0.07, "microscopy": 0.05, "cytometry": 0.006}
# Its licence is not for training.
UNLICENSED_SOURCE = "lidar"
# Their clusters cross, which no valley shows.
CROSSING = ("cross", "graph", "olympic", "z1", "twosplashes", "fuzzyx")


def generated(dice: Dice) -> Scene:
    kind = dice.pick(KINDS, [kind.odds for kind in KINDS])
    scene = kind.draw(dice)
    if len(scene.rows) > MOST_ROWS:
        scene = scene.only(dice.random(len(scene.rows)) < MOST_ROWS / len(scene.rows))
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
        (blemishes.background, kind.background * (2 if dice.plenty > 1 else 1)),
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
        if data.source != UNLICENSED_SOURCE and data.name.split("/")[-1] not in CROSSING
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
    return resampled(dice, data, suite == "microscopy"), data.source

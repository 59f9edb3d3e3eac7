"""The order of training. Each network learns from what those before it chose."""

import textwrap
from collections.abc import Callable
from functools import partial
from multiprocessing import Pool
from typing import NamedTuple

from judge import examples
from judge.examples import Lesson, Networks
from judge.network import Examples, Network, train

SCENES_PER_TASK = 100


class Stage(NamedTuple):
    network: str
    examples_of: Callable[[Lesson, Networks], Examples]
    scenes: int
    hidden: tuple[int, int]
    epochs: int

    @property
    def sees_public_sets(self) -> bool:
        """The screen does not, so that the judge can be cross-validated on what it passes."""
        return self.network != "screen"

    def taught(self, seen: Examples, seed: int) -> Network:
        return train(seen, self.hidden, self.epochs, seed)


STAGES = [
    # A draft, which shows the next stage which regions are hard.
    Stage("screen", examples.for_screen, 600, (32, 16), 5),
    Stage("screen", examples.for_screen, 9000, (48, 16), 12),
    Stage("judge", examples.for_judge, 46_000, (128, 32), 18),
    Stage("member", examples.for_member, 400, (32, 16), 4),
    Stage("member", examples.for_member, 7000, (48, 16), 14),
    Stage("seam", examples.for_seam, 16_000, (64, 32), 20),
    Stage("verdict", examples.for_verdict, 14_000, (48, 16), 30),
]


def _examples_from(
    stage: Stage, networks: Networks, seed: tuple[int, ...], scenes: range
) -> Examples:
    lessons = (Lesson((*seed, scene), stage.sees_public_sets) for scene in scenes)
    return Examples.joined([stage.examples_of(lesson, networks) for lesson in lessons])


def gather(stage: Stage, networks: Networks, seed: tuple[int, ...], scenes: int) -> Examples:
    tasks = [range(scenes)[at : at + SCENES_PER_TASK] for at in range(0, scenes, SCENES_PER_TASK)]
    with Pool() as pool:
        return Examples.joined(pool.map(partial(_examples_from, stage, networks, seed), tasks, 1))


def train_all(seed: int, effort: float) -> tuple[Networks, dict[Stage, Examples]]:
    """The networks, and the examples that each finally learnt from."""
    networks, last = Networks(), {}
    for number, stage in enumerate(STAGES):
        seen = gather(stage, networks, (seed, number), round(stage.scenes * effort))
        print(f"{stage.network}: {len(seen.weights):,} examples", flush=True)
        networks = networks._replace(**{stage.network: stage.taught(seen, seed)})
        last[stage.network] = stage, seen
    return networks, dict(last.values())


def as_source(networks: Networks) -> str:
    numbers = ", ".join(f"{number:.5g}" for number in networks.flat())
    lines = textwrap.wrap(numbers, 100, break_on_hyphens=False)
    return "\n".join(
        ["// Written by `python bench/judge`. base/network.hpp gives the layout.", *lines, ""]
    )

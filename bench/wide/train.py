"""Train the graph's three networks: the judge of boundaries, that of noise, and the confidence.

Run it as `PYTHONPATH=bench python -m wide.train`. It needs the public data and the packages that
`tables.py` names. With `--folds` it writes nothing, and scores each real set by networks that saw
nothing from its source.
"""

import argparse
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array

from dynaclust.base.runtime import Job
from dynaclust.data.neighbours import find_neighbours
from dynaclust.methods.graph.graph import Graph, clusters_of
from dynaclust.methods.graph.heuristics import neighbour_count
from judge import network
from judge.network import Examples, Network, train
from quality import public
from quality.score import NOISE, UNLABELLED, LabelledSet, agreement
from wide import scenes, tables

WEIGHTS = Path(__file__).resolve().parents[2] / "cpp/src/graph/weights.txt"
GENERATED, RARE = 2000, 700
SPECIAL = {
    scenes.small_table: 500,
    scenes.in_crowd: 150,
    scenes.unlike_widths: 200,
    scenes.many_groups: 80,
    scenes.large_population: 40,
}
# For each group of real sets: the weight of a whole set, its resamplings, and the weight of each.
GROUPS = {"domains": (7, 18, 1), "wide": (12, 6, 2), "tables": (4, 6, 1.2), "shapes": (1, 0, 0)}
# Sets that share rows or an experiment.
SOURCES = {
    "digits": "optdigits",
    "pbmc": "pbmc3k",
    "pbmc_sorted_mudan": "pbmc_facs",
    "hipc_tcells_ftv": "hipc_tcells_stanford",
}
# The networks' inputs and hidden layers.
SHAPES = [(52, (32, 16)), (18, (24, 12)), (5, (8, 4))]
EXAMPLES = 400_000
JOB = Job(1)
network.DECAY = 0.3  # Real sets are few, and with less decay the judge learns them by heart.


class Scene(NamedTuple):
    name: str
    group: str
    weight: float
    graph: Graph
    site_of_row: np.ndarray
    labels: np.ndarray

    @classmethod
    def of(cls, data: LabelledSet, group: str, weight: float, most: int = 99) -> "Scene":
        found = find_neighbours(
            data.rows, lambda sites: min(neighbour_count(sites), most), JOB, metric=data.metric
        )
        graph = Graph.of(found, data.rows)
        return cls(data.name, group, weight, graph, found.sites.of_row, data.references[0])

    @property
    def source(self) -> int:
        name = self.name.split("/")[-1]
        return 0 if self.group == "generated" else zlib.crc32(SOURCES.get(name, name).encode())

    def counts(self, group_of_site: np.ndarray, groups: int) -> np.ndarray:
        """The rows of each group in each class. The first class is the noise."""
        known = self.labels != UNLABELLED
        cells = group_of_site[self.site_of_row[known]], self.labels[known] - NOISE
        return coo_array((np.ones(known.sum()), cells), (groups, self.labels.max() + 2)).toarray()


def real_sets() -> Iterator[tuple[str, LabelledSet]]:
    yield from (("domains", data) for data in public.domains())
    yield from (("wide", data) for data in public.wide())
    yield from (("shapes", data) for data in public.shapes() if len(data.rows) <= 10_000)
    for name, rows, labels in tables.tuning_tables():
        if name not in ("penbased", "satimage"):  # Both are among the domains.
            yield "tables", LabelledSet(name, "pypi", rows, (labels,))


def all_scenes() -> Iterator[Scene]:
    rng = np.random.default_rng(0)

    def neighbours() -> int:
        return int(rng.choice([15, 24, 99], p=[0.08, 0.12, 0.8]))

    for group, data in real_sets():
        whole, count, each = GROUPS[group]
        yield Scene.of(data, group, whole)
        for _ in range(count):
            yield Scene.of(scenes.resampled(rng, data), f"resampled {group}", each, neighbours())
    for _ in range(GENERATED):
        yield Scene.of(scenes.generated(rng), "generated", 0.6, neighbours())
    rng = np.random.default_rng(1)
    for _ in range(RARE):
        yield Scene.of(scenes.rare(rng), "generated", 0.6)
    for seed, (generator, count) in enumerate(SPECIAL.items(), 2):
        rng = np.random.default_rng(seed)
        for rows, labels in (generator(rng) for _ in range(count)):
            data = LabelledSet(generator.__name__, "generated", rows, (labels,))
            yield Scene.of(data, "generated", 0.6)


def labels_of(field: dict, count: int | None = None, resolution: float = 1) -> np.ndarray:
    """For each site."""
    of_basin = clusters_of(field, count, resolution)
    return np.where(field["horizon"] > 0, of_basin[field["basins"]], NOISE)


Lesson = tuple[np.ndarray, np.ndarray, np.ndarray]  # Numbers, targets and weights.


def boundary_lesson(scene: Scene, field: dict) -> Lesson:
    """The share of the pairs across each boundary that are of one class, or both noise."""
    merges = field["lessons"][0].reshape(-1, 2)
    basins = len(field["confidence"])
    counts = scene.counts(field["basins"], basins + len(merges))
    together = np.sum(counts.sum(axis=0) ** 2) / 2
    for node, sides in enumerate(merges, basins):
        counts[node] = counts[sides].sum(axis=0)
    first, second = counts[merges.T]
    pairs = first.sum(axis=1) * second.sum(axis=1)
    # Between what a mistake costs the adjusted Rand index, and the same for every boundary.
    weights = np.minimum(pairs / together, 1) ** 0.65
    alike = np.sum(first * second, axis=1) / np.maximum(pairs, 1)
    return field["lessons"][1], alike, weights / max(weights.sum(), 1) ** 0.5


def noise_lesson(scene: Scene, field: dict) -> Lesson:
    counts = scene.counts(scene.graph.place, len(scene.graph.place))
    rows = counts.sum(axis=1)
    # Most labellings have no class for noise, and so say little against it.
    trust = 1 if counts[:, 0].any() or scene.group == "generated" else 0.5
    trust *= 8 if scene.name == "large_population" else 1  # They are dear, and so few.
    return field["lessons"][2], counts[:, 0] / np.maximum(rows, 1), trust * (rows > 0) / len(rows)


def confidence_lesson(scene: Scene, field: dict) -> Lesson:
    """Whether a seed's cluster shares over half of its union with a class."""
    chosen = np.count_nonzero(field["resolutions"] <= 1)
    seeds = min(len(field["ranking"]), chosen + 4)

    def matches(count: int) -> np.ndarray:
        counts = scene.counts(labels_of(field, count) + 1, count + 1)
        union = counts.sum(axis=0) + counts.sum(axis=1, keepdims=True) - counts
        return np.any(2 * counts[1:, 1:] > union[1:, 1:], axis=1)

    further = [matches(count)[-1] for count in range(chosen + 1, seeds + 1)]
    targets = np.r_[matches(chosen) if chosen else [], further]
    weights = np.where(np.arange(seeds) < chosen, max(chosen, 1) ** -0.5, 0.1)
    return field["lessons"][3][: seeds * SHAPES[2][0]], targets, weights


def flat(networks: list[Network]) -> np.ndarray:
    return np.concatenate([network.flat() for network in networks])


def examples(some: list[Scene], networks: list[Network], stage: int) -> Examples:
    """About `EXAMPLES` of them: the heavy ones, and a fair sample of the light."""
    rng, parts = np.random.default_rng(stage), []
    lesson = (boundary_lesson, noise_lesson, confidence_lesson)[stage]
    per_weight = EXAMPLES / sum(scene.weight for scene in some)
    for at, scene in enumerate(some):
        # The judge must know the trees that it will turn down, so the scenes take them in turn.
        field = scene.graph.evolve(JOB, weights=flat(networks), only_tree=-1 if stage else at)
        numbers, targets, weights = lesson(scene, field)
        chances = np.minimum(weights / (weights.sum() + 1e-9) * scene.weight * per_weight, 1)
        weights = scene.weight * weights / np.maximum(chances, 1e-9)
        numbers, sources = (
            numbers.reshape(-1, SHAPES[stage][0]),
            np.full(len(weights), scene.source),
        )
        part = Examples(numbers, targets[:, None].astype("f4"), weights, sources)
        parts.append(part.only(rng.random(len(weights)) < chances))
    return Examples.joined(parts)


def trained(some: list[Scene]) -> list[Network]:
    """Each learns from what those before it have chosen."""
    networks = [Network.constant(inputs, [0]) for inputs, _ in SHAPES]
    # A third of the scenes have sites and clusters enough for the smaller networks.
    fewer = [
        one
        for at, one in enumerate(some)
        if at % 3 == 0
        or one.labels.min() == NOISE
        or one.name in ("unlike_widths", "large_population")
    ]
    fewer = [one for one in fewer if len(one.labels) < 9000]
    for stage, (_, hidden) in enumerate(SHAPES):
        lessons = examples(fewer if stage else some, networks, stage)
        networks[stage] = train(lessons, hidden, max(20, 1_000_000 // len(lessons.weights)), 0)
    return networks


def scores(scene: Scene, networks: list[Network]) -> list[float]:
    """By default, told the count, and at the best of five resolutions."""
    field = scene.graph.evolve(JOB, weights=flat(networks))

    def score(**cut: float) -> float:
        return agreement(scene.labels, labels_of(field, **cut)[scene.site_of_row])

    dial = [score(resolution=2.0**power) for power in range(-2, 3)]
    return [dial[2], score(count=len(np.unique(scene.labels[scene.labels >= 0]))), max(dial)]


def cross_validate(every: list[Scene], folds: int) -> None:
    found = defaultdict(list)
    for fold in range(folds):
        networks = trained([one for one in every if not one.source or one.source % folds != fold])
        for scene in every:
            if scene.group in ("domains", "wide") and scene.source % folds == fold:
                found[scene.group].append(scores(scene, networks))
                print(f"{scene.name:30}", np.round(found[scene.group][-1], 3), flush=True)
    for group, rows in found.items():
        print(f"{group:30}", np.round(np.mean(rows, axis=0), 3))


def write(networks: list[Network]) -> None:
    numbers = [f"{number:.5g}," for number in flat(networks)]
    lines = ("".join(numbers[at : at + 10]) for at in range(0, len(numbers), 10))
    WEIGHTS.write_text("// Written by bench/wide/train.py.\n" + "\n".join(lines) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folds", type=int, help="cross-validate by source")
    folds, every = parser.parse_args().folds, list(all_scenes())
    if folds:
        cross_validate(every, folds)
    else:
        write(trained(every))


if __name__ == "__main__":
    main()

"""Train the graph's networks: two judges of boundaries, that of noise, and the confidence.

Run it as `PYTHONPATH=bench python -m wide.train`. It needs the public data and the packages that
`tables.py` names. It writes the weights, and prints each real set's scores by networks that saw
nothing from its source.
"""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array

from dynaclust.base.runtime import Job
from dynaclust.data.neighbours import find_neighbours
from dynaclust.methods.graph.graph import Graph, labels_of
from dynaclust.methods.graph.heuristics import neighbour_count
from judge import network
from judge.network import Examples, Network, train
from quality import public
from quality.score import NOISE, UNLABELLED, LabelledSet, agreement
from wide import scenes, tables

WEIGHTS = Path(__file__).resolve().parents[2] / "cpp/src/graph/weights.txt"
# For each group of real sets: the weight of a whole set, its resamplings, and the weight of each.
GROUPS = {"domains": (7, 24, 0.8), "wide": (12, 9, 1.4), "tables": (4, 6, 1.2), "shapes": (1, 0, 0)}
# Generators whose scenes are dear and so few, or that the real sets would outvote.
EMPHASIS = {"huge_population": 6, "large_population": 2, "in_crowd": 2, "unlike_widths": 2}
# Sets that share rows or an experiment.
SOURCES = {
    "digits": "optdigits",
    "pbmc": "pbmc3k",
    "pbmc_sorted_mudan": "pbmc_facs",
    "hipc_tcells_ftv": "hipc_tcells_stanford",
}
JOB = Job(1)


class Course(NamedTuple):
    inputs: int
    hidden: tuple[int, int]
    examples: int
    epochs: int
    decay: float
    jitter: float


# Generated scenes are many, and their labels certain, but they are cleaner than real data. So the
# second judge learns mostly from the real sets, under much jitter, as those are few.
PLAIN = Course(56, (48, 24), 500_000, 50, 0.1, 0.05)
WORLDLY = Course(56, (64, 24), 0, 40, 0.2, 0.2)  # It shares the examples.
PLAIN_SHARE = 0.33  # Of the two judges' log odds.
GENERATED_SHARE = 0.4  # The second takes this share of the generated examples, at this weight.
FOLDS = 5
NOISES = Course(25, (32, 16), 500_000, 20, 0.1, 0.03)
NOISE_COST = 0.6  # Of noise that is kept, against a member that is lost.
CONFIDENCE = Course(7, (8, 4), 100_000, 30, 0.3, 0.07)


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
        return int(rng.choice([16, 24, 99], p=[0.08, 0.12, 0.8]))

    for group, data in real_sets():
        whole, count, each = GROUPS[group]
        yield Scene.of(data, group, whole)
        for number in range(count):
            some = scenes.resampled(rng, data)
            some = scenes.reprojected(rng, some) if number % 3 == 2 else some
            yield Scene.of(some, f"resampled {group}", each, neighbours())
    for seed, (generator, count) in enumerate(scenes.COUNTS.items(), 1):
        rng = np.random.default_rng(seed)
        for rows, labels in (generator(rng) for _ in range(count)):
            data = LabelledSet(generator.__name__, "generated", rows, (labels,))
            most = neighbours() if len(rows) < 20_000 else int(rng.choice([16, 24]))
            yield Scene.of(data, "generated", 0.6 * EMPHASIS.get(data.name, 1), most)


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
    trust *= 4 if scene.name == "large_population" else 1  # Its tails look like a background.
    noise = counts[:, 0] / np.maximum(rows, 1)
    costs = (rows > 0) * (1 - (1 - NOISE_COST) * noise)
    return field["lessons"][2], noise, trust * costs / len(rows)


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
    weights *= 1 if scene.source else 0.25  # Or generated scenes would make it too sure.
    return field["lessons"][3][: seeds * CONFIDENCE.inputs], targets, weights


def flat(networks: list[Network]) -> np.ndarray:
    return np.concatenate([network.flat() for network in networks])


def examples(
    some: list[Scene],
    networks: dict[int, np.ndarray],
    lesson: Callable[..., Lesson],
    course: Course,
) -> Examples:
    """The heavy ones, and a fair sample of the light."""
    rng, parts = np.random.default_rng(0), []
    per_weight = course.examples / sum(scene.weight for scene in some)
    for at, scene in enumerate(some):
        # A judge must know the trees that it will turn down. Generated scenes take them in turn.
        trees = [-1] if lesson is not boundary_lesson else [0, 1] if scene.source else [at]
        for tree in trees:
            field = scene.graph.evolve(JOB, weights=networks[scene.source], only_tree=tree)
            numbers, targets, weights = lesson(scene, field)
            chances = np.minimum(weights / (weights.sum() + 1e-9) * scene.weight * per_weight, 1)
            weights = scene.weight / len(trees) * weights / np.maximum(chances, 1e-9)
            numbers, sources = (
                numbers.reshape(-1, course.inputs),
                np.full(len(weights), scene.source),
            )
            part = Examples(numbers, targets[:, None].astype("f4"), weights, sources)
            parts.append(part.only(rng.random(len(weights)) < chances))
    return Examples.joined(parts)


def taught(lessons: Examples, course: Course, share: float = 1) -> Network:
    network.DECAY, network.JITTER = course.decay, course.jitter
    result = train(lessons, course.hidden, course.epochs, 0)
    result.layers[-1] *= share
    return result


def trained(every: list[Scene]) -> dict[int, np.ndarray]:
    """For each real source, the weights of networks that never saw it. Those for 0 saw them all.

    Each network learns from the choices that those before it make on data that is new to them.
    """
    sources = list(dict.fromkeys(one.source for one in every if one.source))
    folds = [[], *(sources[fold::FOLDS] for fold in range(FOLDS))]
    blank = [Network.constant(one.inputs, [0]) for one in (PLAIN, WORLDLY, NOISES, CONFIDENCE)]
    networks = [list(blank) for _ in folds]

    def weights() -> dict[int, np.ndarray]:
        flats = zip(folds, map(flat, networks), strict=True)
        return {source: numbers for unseen, numbers in flats for source in unseen or [0]}

    def teach(place: int, lessons: Examples, course: Course, share: float = 1) -> None:
        for unseen, own in zip(folds, networks, strict=True):
            own[place] = taught(lessons.only(~np.isin(lessons.sources, unseen)), course, share)

    boundaries = examples(every, weights(), boundary_lesson, PLAIN)
    generated = boundaries.sources == 0
    plain = taught(boundaries.only(generated), PLAIN, PLAIN_SHARE)
    for own in networks:
        own[0] = plain
    boundaries.weights[generated] *= GENERATED_SHARE
    kept = ~generated | (np.random.default_rng(0).random(len(generated)) < GENERATED_SHARE)
    teach(1, boundaries.only(kept), WORLDLY, 1 - PLAIN_SHARE)
    # A third of the scenes have sites and clusters enough for the smaller networks.
    some = [
        one
        for at, one in enumerate(every)
        if at % 3 == 0 or one.labels.min() == NOISE or one.name in EMPHASIS
    ]
    teach(2, examples(some, weights(), noise_lesson, NOISES), NOISES)
    some = [one for at, one in enumerate(some) if one.source or at % 4 == 0]
    teach(3, examples(some, weights(), confidence_lesson, CONFIDENCE), CONFIDENCE)
    return weights()


def scores(scene: Scene, field: dict) -> list[float]:
    """By default, told the count, and at the best of five resolutions."""

    def score(**cut: float) -> float:
        return agreement(scene.labels, labels_of(field, **cut)[scene.site_of_row])

    dial = [score(resolution=2.0**power) for power in range(-2, 3)]
    return [dial[2], score(count=len(np.unique(scene.labels[scene.labels >= 0]))), max(dial)]


def report(every: list[Scene], networks: dict[int, np.ndarray]) -> None:
    found, rated = defaultdict(list), []
    for scene in (one for one in every if one.group in ("domains", "wide")):
        field = scene.graph.evolve(JOB, weights=networks[scene.source])
        found[scene.group].append(row := scores(scene, field))
        print(f"{scene.name:30}", np.round(row, 3))
        if scene.group == "domains":
            found[scene.name.split("/")[0]].append(row)
            chosen = field["ranking"][field["resolutions"] <= 1]
            matches = confidence_lesson(scene, field)[1]
            rated += zip(field["confidence"][chosen], matches, strict=False)
    for group, rows in found.items():
        print(f"{group:30}", np.round(np.mean(rows, axis=0), 3))
    thirds = np.array_split(np.array(sorted(rated)), 3)
    print("confidence, and matches", *(third.mean(axis=0).round(2) for third in thirds))


def write(weights: np.ndarray) -> None:
    numbers = [f"{number:.5g}," for number in weights]
    lines = ("".join(numbers[at : at + 10]) for at in range(0, len(numbers), 10))
    WEIGHTS.write_text("// Written by bench/wide/train.py.\n" + "\n".join(lines) + "\n")


def main() -> None:
    every = list(all_scenes())
    networks = trained(every)
    write(networks[0])
    report(every, networks)


if __name__ == "__main__":
    main()

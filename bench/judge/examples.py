"""What each network should have said of a scene."""

import zlib
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from dynaclust._core.grid import NETWORK_INPUTS, Study
from judge.network import Examples, Network
from judge.scenes import scene_of

# Noise within a region counts this little against it, since the member network can shed it.
NOISE_COST = 0.15
SWALLOWING_COST = 0.85
# To find clusters where there are none is worse than to miss a split.
WORTH_OF_ONE_POPULATION = 2.5
FROM_CORE = 25  # Of a site's numbers, the log of its squared distance from its cluster's core.
# A cluster matches a true one if they share this much of their union.
MATCH = 0.5


class Networks(NamedTuple):
    screen: Network = Network.constant(NETWORK_INPUTS[0], [-3])
    judge: Network = Network.constant(NETWORK_INPUTS[1], [-3])
    member: Network = Network.constant(NETWORK_INPUTS[2], [1, 0, 0])
    seam: Network = Network.constant(NETWORK_INPUTS[3], [-3])
    verdict: Network = Network.constant(NETWORK_INPUTS[4], [0, 0, 0])

    def flat(self) -> np.ndarray:
        return np.concatenate([network.flat() for network in self])


def source_hash(source: str) -> int:
    return zlib.crc32(source.encode())


class Lesson:
    """A scene as the core sees it. Group 0 is unknown, 1 is noise, and the rest are clusters."""

    def __init__(self, seed: tuple[int, ...], may_be_public: bool) -> None:
        scene, source = scene_of(seed, may_be_public)
        self.source, self.random = source_hash(source), np.random.default_rng(seed)
        self.study = Study(scene.rows, scene.weights)
        sites = self.study.sites()
        self.mass = sites[:, 3]
        labels = np.unique(np.append(scene.labels, [-2, -1]), return_inverse=True)[1][:-2]
        if (labels == labels[0]).all():
            self.groups = np.full(len(sites), labels[0])
        else:
            rows = KDTree(scene.rows, balanced_tree=False, compact_nodes=False)
            self.groups = labels[rows.query(sites[:, : scene.rows.shape[1]])[1]]
        self.sizes = np.bincount(self.groups, self.mass, minlength=3)

    def overlaps(self, masses: np.ndarray, noise_cost: float) -> np.ndarray:
        """Intersection over union with each true cluster, from masses by group."""
        shared = masses[:, 2:]
        outside = shared.sum(axis=1, keepdims=True) - shared + noise_cost * masses[:, 1:2]
        return shared / (self.sizes[2:] + outside + 1e-9)

    def masses(self, labels: np.ndarray, count: int) -> np.ndarray:
        table = np.zeros((count + 1, len(self.sizes)))
        np.add.at(table, (labels, self.groups), self.mass)
        return table[:-1]

    def sample(
        self, numbers: np.ndarray, targets: np.ndarray, worth: np.ndarray, odds: np.ndarray
    ) -> Examples:
        """Keeps each example with these odds, and weighs it so that its `worth` is unchanged."""
        kept = np.flatnonzero(self.random.random(len(odds)) < odds)
        weights = worth[kept] / np.minimum(odds[kept], 1)
        return Examples(
            numbers[kept],
            targets[kept].astype(np.float32),
            weights.astype(np.float32),
            np.full(len(kept), self.source, np.uint32),
        )


def for_screen(lesson: Lesson, networks: Networks) -> Examples:
    numbers, masses = lesson.study.regions(np.empty(0), lesson.groups, len(lesson.sizes))
    return _of_regions(lesson, numbers, masses, networks.screen.odds(numbers)[:, 0])


def for_judge(lesson: Lesson, networks: Networks) -> Examples:
    numbers, masses = lesson.study.regions(networks.flat(), lesson.groups, len(lesson.sizes))
    return _of_regions(lesson, numbers, masses, numbers[:, NETWORK_INPUTS[0]])


def _of_regions(
    lesson: Lesson, numbers: np.ndarray, masses: np.ndarray, odds: np.ndarray
) -> Examples:
    """How near each region comes to the best on offer for some true cluster."""
    overlaps = lesson.overlaps(masses, NOISE_COST)
    # A rare cluster within a region hardly lowers its overlap, but it is lost all the same.
    overlaps[(masses[:, 2:] > lesson.sizes[2:] / 2).sum(axis=1) > 1] *= SWALLOWING_COST
    targets = (overlaps / overlaps.max(axis=0, initial=0.6)).max(axis=1) ** 4
    # Large regions decide the score, and the small ones are far more.
    known = masses[:, 1:].sum(axis=1)
    believed = 1 / (1 + np.exp2(-odds.clip(-30, 30)))
    worth = (np.sqrt(known / lesson.mass.sum()) + 0.03 + 0.1 * believed) * (known > masses[:, 0])
    worth /= max(1, (worth * targets).sum() / 40)
    worth *= WORTH_OF_ONE_POPULATION if len(lesson.sizes) == 3 else 1
    doubt = 0.03 + np.abs(believed - targets) + 0.25 * np.maximum(believed, targets)
    return lesson.sample(numbers, targets[:, None], worth, 3.2 * worth * doubt)


def for_member(lesson: Lesson, networks: Networks) -> Examples:
    """Whether each site is its cluster's, the rival's or noise."""
    numbers, owners, rivals = lesson.study.members(networks.flat())
    masses = lesson.masses(owners, max(owners.max(), rivals.max()) + 1)
    truth = np.append(2 + masses[:, 2:].argmax(axis=1), -1)
    is_rivals = (lesson.groups == truth[rivals]) & (lesson.groups != truth[owners])
    is_noise = lesson.groups == 1
    targets = np.column_stack([~is_noise & ~is_rivals, is_rivals, is_noise])
    # Rows far from a cluster's core are few, but users notice them.
    _, band, count = np.unique(numbers[:, FROM_CORE] // 2, return_inverse=True, return_counts=True)
    worth = (lesson.mass / lesson.mass.sum() + 0.01 / count[band]) * (lesson.groups > 0)
    # Where the judge took a field of noise for one population, that is how it must stay.
    if len(masses) == 1 and lesson.overlaps(masses, NOISE_COST).max() < 0.4:
        worth *= masses.sum() < 0.7 * lesson.mass.sum()
    powers = np.exp2(networks.member.odds(numbers).clip(-30, 30))
    doubt = 1.04 - (powers * targets).sum(axis=1) / powers.sum(axis=1)
    return lesson.sample(numbers, targets, worth, 1800 * worth * doubt)


def for_seam(lesson: Lesson, networks: Networks) -> Examples:
    """Of the pairs of rows across each seam, the share that belong together."""
    numbers, labels, sides = lesson.study.outcome(networks.flat(), False)
    masses = lesson.masses(labels, max(labels.max(), sides.max(initial=0)) + 1)
    light, heavy = masses[sides[::2]], masses[sides[1::2]]
    sizes = light[:, 1:].sum(axis=1), heavy[:, 1:].sum(axis=1)
    pairs = sizes[0] * sizes[1]
    targets = (light[:, 2:] * heavy[:, 2:]).sum(axis=1) / (pairs + 1e-9)
    worth = (pairs**0.25 / np.sqrt(lesson.mass.sum()) + 0.03) * (pairs > 0)
    believed = 1 / (1 + np.exp2(-networks.seam.odds(numbers)[:, 0].clip(-30, 30)))
    return lesson.sample(numbers, targets[:, None], worth, 30 * worth * (0.05 + targets + believed))


def for_verdict(lesson: Lesson, networks: Networks) -> Examples:
    """Whether each finished cluster matches a true one, is amiss, or is mostly noise."""
    numbers, labels, _ = lesson.study.outcome(networks.flat(), True)
    masses = lesson.masses(labels, len(numbers))
    matches = lesson.overlaps(masses, 1).max(axis=1) >= MATCH
    is_noise = ~matches & (masses[:, 1] > masses[:, 2:].sum(axis=1))
    targets = np.column_stack([matches, ~matches & ~is_noise, is_noise])
    worth = (masses[:, 1:].sum(axis=1) > 2) / np.sqrt(len(numbers))
    return lesson.sample(numbers, targets, worth, 10 * worth)

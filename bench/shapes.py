"""Seeded generators of labelled data in two and three columns. Noise is labelled -1.

Each draws its own sizes and proportions, so a new seed is a new set and not a resample.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from quality.score import agreement as score  # noqa: F401  The timed jobs score with it.

Labelled = tuple[np.ndarray, np.ndarray]
TURN = 2 * np.pi


def stacked(*clusters: np.ndarray) -> Labelled:
    return np.vstack(clusters), np.repeat(np.arange(len(clusters)), [len(c) for c in clusters])


def with_noise(data: Labelled, noise: np.ndarray) -> Labelled:
    return np.vstack([data[0], noise]), np.append(data[1], np.full(len(noise), -1))


def in_background(rng: Generator, data: Labelled, share: float) -> Labelled:
    low, high = data[0].min(axis=0), data[0].max(axis=0)
    margin, count = 0.05 * (high - low), int(len(data[0]) * share / (1 - share))
    return with_noise(data, rng.uniform(low - margin, high + margin, (count, len(low))))


def some(rng: Generator, low: float, high: float) -> int:
    return int(np.exp(rng.uniform(np.log(low), np.log(high + 1))))


def spaced(rng: Generator, radii: np.ndarray, columns: int = 2) -> np.ndarray:
    """Centres of balls that do not overlap, in a box that grows until they fit."""
    centres, side = np.zeros((1, columns)), 2 * np.sum(radii**columns) ** (1 / columns)
    while len(centres) < len(radii):
        trial, placed = rng.uniform(-side / 2, side / 2, columns), len(centres)
        if np.all(np.linalg.norm(centres - trial, axis=1) > radii[:placed] + radii[placed]):
            centres = np.vstack([centres, trial])
        side *= 1 + 0.02 / len(radii)
    return centres


def rotation(rng: Generator, columns: int = 2) -> np.ndarray:
    return np.linalg.qr(rng.normal(size=(columns, columns)))[0]


def polar(radius: np.ndarray | float, angle: np.ndarray) -> np.ndarray:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def annulus(
    rng: Generator, count: int, inner: float, outer: float, arc: float = TURN
) -> np.ndarray:
    return polar(np.sqrt(rng.uniform(inner**2, outer**2, count)), rng.uniform(0, arc, count))


def gaussians(rng: Generator, centres: np.ndarray, sizes: object, widths: object = 1) -> Labelled:
    parts = zip(centres, *np.broadcast_arrays(sizes, widths, centres[:, 0])[:2], strict=True)
    return stacked(*(rng.normal(centre, width, (n, len(centre))) for centre, n, width in parts))


def separate_blobs(rng: Generator) -> Labelled:
    k, size = some(rng, 2, 40), some(rng, 25, 400)
    centres = spaced(rng, np.full(k, rng.uniform(2.7, 5)), rng.choice([2, 2, 3]))
    return gaussians(rng, centres, rng.integers(size, 2 * size, k), rng.uniform(0.7, 1.1, k))


def overlapping_blobs(rng: Generator) -> Labelled:
    across, down = rng.choice([(2, 1), (2, 2), (2, 2), (3, 2), (3, 3)])
    centres = np.indices((across, down)).reshape(2, -1).T * rng.uniform(3, 4.5)
    return gaussians(rng, centres, some(rng, 100, 600))


def unequal_sizes(rng: Generator) -> Labelled:
    k, size = some(rng, 3, 6), some(rng, 25, 150)
    sizes = np.append(size * some(rng, 2, 30), np.full(k - 1, size))
    return gaussians(rng, spaced(rng, np.full(k, rng.uniform(2.5, 3.2))), sizes)


def unequal_densities(rng: Generator) -> Labelled:
    widths = np.exp(rng.uniform(0, np.log(20), some(rng, 3, 8)))
    return gaussians(rng, spaced(rng, 3 * widths), some(rng, 60, 500), widths)


def ellipses(rng: Generator) -> Labelled:
    lengths, size = rng.uniform(1, 5, some(rng, 3, 12)), some(rng, 50, 300)
    return stacked(
        *(
            rng.normal(0, (length, 1), (some(rng, size / 2, size * 2), 2)) @ rotation(rng) + centre
            for length, centre in zip(lengths, spaced(rng, 1.5 * lengths + 1.5), strict=True)
        )
    )


def long_bars(rng: Generator) -> Labelled:
    length, gap, size = rng.uniform(5, 15), rng.uniform(6, 10), some(rng, 100, 600)
    bars = (rng.normal((0, i * gap), (length, 1), (size, 2)) for i in range(some(rng, 2, 4)))
    return stacked(*bars)


def flat_patches(rng: Generator) -> Labelled:
    """Discs, boxes, rings and arcs of even density."""
    radii, density = rng.uniform(1, 3, some(rng, 3, 9)), some(rng, 15, 80)
    patches = []
    for radius, centre in zip(radii, spaced(rng, radii + 0.2), strict=True):
        n = int(density * radius**2 * rng.uniform(1.5, 3))
        box = rng.uniform(-1, 1, (n, 2)) * polar(1, rng.uniform(0.15, 0.8, 1))
        kinds = [annulus(rng, n, 0, 1), box, annulus(rng, n, 0.7, 1), annulus(rng, n, 0.6, 1, 4)]
        patches.append(kinds[rng.integers(4)] * radius @ rotation(rng) + centre)
    return stacked(*patches)


def patches_in_noise(rng: Generator) -> Labelled:
    return in_background(rng, flat_patches(rng), rng.uniform(0.05, 0.25))


def moons(rng: Generator) -> Labelled:
    size = some(rng, 100, 2000)
    upper, lower = (polar(1, rng.uniform(0, np.pi, size)) for _ in range(2))
    points, labels = stacked(upper, (1, 0.5) - lower)
    return rng.normal(points, rng.uniform(0.02, 0.09)), labels


def nested_rings(rng: Generator) -> Labelled:
    size, width = some(rng, 100, 1000), rng.uniform(0.02, 0.12)
    radii = np.arange(some(rng, 2, 4)) + rng.choice([0, 1])
    rings = (polar(r, rng.uniform(0, TURN, int(size * max(r, 1)))) for r in radii)
    points, labels = stacked(*rings)
    return rng.normal(points, width), labels


def thin_curves(rng: Generator) -> Labelled:
    """Spirals or parallel waves, evenly spaced or drawn at random."""
    k, size = some(rng, 2, 3), some(rng, 300, 1500)
    even, spiral, turns = rng.random() < 0.5, rng.random() < 0.6, rng.uniform(1, 2)
    curves = []
    for i in range(k):
        t = np.linspace(0, 1, size // 2) if even else rng.random(size)
        wave = np.column_stack([t, 0.1 * np.sin(TURN * turns * t) + 0.08 * i])
        curves.append(polar(0.15 + t, TURN * (turns * t + i / k)) if spiral else wave)
    points, labels = stacked(*curves)
    return rng.normal(points, 0 if even else 0.004), labels


def face(rng: Generator) -> Labelled:
    """Dense blobs and an arc inside a sparse ring, each with as many points."""
    size, width = some(rng, 70, 400), rng.uniform(0.005, 0.03)
    mouth = rng.normal(polar(0.6, rng.uniform(-2.5, -0.6, size)), width)
    ring = rng.normal(polar(1, rng.uniform(0, TURN, 2 * size)), width)
    eyes = (rng.normal((x, 0.3), rng.uniform(0.02, 0.06), (size, 2)) for x in (-0.35, 0.35))
    return stacked(mouth, ring, *eyes)


def touching_patches(rng: Generator) -> Labelled:
    """Diamonds that meet at their corners, or discs with thin bridges."""
    k, size = some(rng, 2, 6), some(rng, 150, 600)
    if rng.random() < 0.5:
        tilt = np.array([[1, 1], [-1, 1]]) / 2
        parts = (
            rng.uniform(-1, 1, (size, 2)) @ tilt + np.multiply(2, divmod(i, 3)) for i in range(k)
        )
        return stacked(*parts)
    discs = stacked(*(annulus(rng, size, 0, 1) + np.array([2.6 * i, 0]) for i in range(k)))
    along = rng.uniform(1, 1.6, size * k // 50) + 2.6 * rng.integers(k - 1, size=size * k // 50)
    return with_noise(discs, np.column_stack([along, rng.normal(0, 0.03, len(along))]))


def mixed_scales(rng: Generator) -> Labelled:
    """Pairs of overlapping Gaussians, each pair with a width of its own."""
    widths = np.exp(rng.uniform(0, np.log(15), some(rng, 2, 5)))
    offsets = polar(widths * rng.uniform(2, 2.6), rng.uniform(0, TURN, len(widths)))
    centres = spaced(rng, 5.5 * widths)
    pairs = np.vstack([centres + offsets, centres - offsets])
    return gaussians(rng, pairs, some(rng, 100, 600), np.tile(widths, 2))


def small_sets(rng: Generator) -> Labelled:
    centres = spaced(rng, np.full(some(rng, 2, 6), rng.uniform(2.3, 4)))
    return gaussians(rng, centres, some(rng, 20, 60))


def blobs_in_noise(rng: Generator) -> Labelled:
    return in_background(rng, separate_blobs(rng), rng.uniform(0.1, 0.6))


def partial_background(rng: Generator) -> Labelled:
    """Small clusters in a background shaped like a cell, which leaves much of the box empty."""
    k, size = some(rng, 10, 40), some(rng, 15, 60)
    centres = annulus(rng, k, 0.45, 0.95, 4.5)
    noise = annulus(rng, int(k * size * rng.uniform(0.5, 2)), 0.4, 1, 4.5)
    return with_noise(gaussians(rng, centres, size, 0.012), noise)


def tiny_clusters(rng: Generator, k: int = 2000, size: int = 25) -> Labelled:
    """A large field of view in which half of the points are background."""
    side = 22 * np.sqrt(k)
    labels = np.repeat(np.arange(k), size)
    points = rng.normal(rng.uniform(0, side, (k, 2))[labels])
    return with_noise((points, labels), rng.uniform(0, side, (k * size, 2)))


def lone_ring(rng: Generator) -> Labelled:
    ring = polar(1, rng.uniform(0, TURN, some(rng, 200, 5000)))
    return stacked(rng.normal(ring, rng.uniform(0.01, 0.15)))


def survey(rng: Generator, rows: int = 1_000_000, columns: int = 2, k: int = 36) -> Labelled:
    """A few dozen Gaussians, with a tenth of the rows in a uniform background."""
    widths = rng.uniform(0.7, 1.3, k)
    labels = rng.integers(k, size=rows)
    centres = spaced(rng, 5 * widths, columns)
    points = centres[labels] + rng.normal(size=(rows, columns)) * widths[labels, None]
    noise = rng.random(rows) < 0.1
    low, high = centres.min(axis=0) - 8, centres.max(axis=0) + 8
    points[noise], labels[noise] = rng.uniform(low, high, (noise.sum(), columns)), -1
    return points, labels


FAMILIES: list[Callable[[Generator], Labelled]] = [
    separate_blobs,
    overlapping_blobs,
    unequal_sizes,
    unequal_densities,
    ellipses,
    long_bars,
    flat_patches,
    patches_in_noise,
    moons,
    nested_rings,
    thin_curves,
    face,
    touching_patches,
    small_sets,
    blobs_in_noise,
    partial_background,
    lone_ring,
    mixed_scales,
]

CLOUDS: dict[str, Callable[[Generator, tuple[int, int]], np.ndarray]] = {
    "uniform": lambda rng, shape: rng.random(shape),
    "normal": lambda rng, shape: rng.normal(size=shape),
    "skewed": lambda rng, shape: rng.gamma(rng.uniform(1, 3), size=shape),
    "lognormal": lambda rng, shape: rng.lognormal(0, rng.uniform(0.4, 1), shape),
    "heavy-tailed": lambda rng, shape: rng.standard_t(3, shape),
    "tilted normal": lambda rng, shape: rng.normal(size=shape) @ rng.normal(size=[shape[1]] * 2),
    "tilted uniform": lambda rng, shape: rng.random(shape) @ rng.normal(size=[shape[1]] * 2),
}

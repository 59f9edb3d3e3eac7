"""Made-up wide data: clusters of many kinds, and clouds with none. Label -1 is background."""

from collections.abc import Iterator

import numpy as np

Labelled = tuple[str, np.ndarray, np.ndarray]


def mixture(rng, sizes, columns, gap, stretch=0.0, spreads=0.0, freedom=None):
    """Clusters whose centres are about `gap` typical standard deviations apart."""
    parts = []
    for size in sizes:
        cloud = rng.normal(size=(size, columns))
        if freedom:
            cloud /= np.sqrt(rng.chisquare(freedom, (size, 1)) / freedom)
        axes = np.exp(stretch * rng.normal(size=columns))
        axes *= np.exp(spreads * rng.normal()) / np.sqrt(np.mean(axes**2))
        turn = np.linalg.qr(rng.normal(size=(columns, columns)))[0]
        parts.append(cloud * axes @ turn + rng.normal(size=columns) * gap / np.sqrt(2 * columns))
    return np.vstack(parts), np.repeat(np.arange(len(sizes)), sizes)


def clustered(seed: int) -> Iterator[Labelled]:
    rng = np.random.default_rng(seed)
    yield "small", *mixture(rng, [50] * 3, 6, 5.5)
    yield "touching", *mixture(rng, [500] * 5, 10, 5)
    yield "unequal", *mixture(rng, [2000, 600, 150, 60, 30], 20, 8)
    yield "many", *mixture(rng, [40] * 60, 30, 9)
    yield "stretched", *mixture(rng, [400] * 6, 12, 7, stretch=0.8)
    yield "spreads", *mixture(rng, [300] * 6, 16, 9, spreads=0.5)
    yield "heavy tails", *mixture(rng, [400] * 5, 8, 7, freedom=3)
    yield "large", *mixture(rng, [8000, 5000, 3000, 500], 5, 8, stretch=0.4)
    yield "very wide", *mixture(rng, [200] * 8, 300, 10)
    points, labels = mixture(rng, [120] * 4, 7, 7, stretch=0.4)
    yield "skewed", np.exp(points / 3), labels
    points, labels = mixture(rng, [800] * 4, 5, 8)
    yield "rounded", np.round(points), labels
    labels = rng.integers(4, size=600)
    yield "binary", 1.0 * (rng.random((600, 30)) < rng.beta(0.6, 0.6, (4, 30))[labels]), labels
    points, labels = mixture(rng, [300] * 6, 6, 18)
    background = rng.uniform(points.min(axis=0), points.max(axis=0), (700, 6))
    yield "background", np.vstack([points, background]), np.r_[labels, np.full(700, -1)]
    along, labels = rng.random((2400, 1)), np.arange(2400) % 4
    waves = np.sin(along * rng.uniform(2, 6, (4, 8))[labels] + rng.uniform(0, 6, (4, 8))[labels])
    yield "curves", waves + 0.05 * rng.normal(size=waves.shape), labels


def structureless(seed: int) -> Iterator[Labelled]:
    rng = np.random.default_rng(seed)
    for rows in (60, 300, 1500, 8000):
        for columns in (4, 8, 40):
            shape = rows, columns
            clouds = {
                "uniform": rng.random(shape),
                "normal": rng.normal(size=shape),
                "tilted": rng.normal(size=shape) / np.arange(1, columns + 1),
                "skewed": rng.exponential(size=shape),
            }
            for kind, points in clouds.items():
                yield f"{kind} {rows}x{columns}", points, np.zeros(rows, dtype=int)

"""Labelled scenes that the graph's judge learns from. Label -1 is noise, and -2 is unknown.

The generators that score it, in `generators.py` and `bench/quality`, are not used here.
"""

import numpy as np
from scipy.spatial.distance import pdist
from sklearn.preprocessing import normalize

from quality.score import NOISE, LabelledSet

Random = np.random.Generator
Scene = tuple[np.ndarray, np.ndarray]


def _between(rng: Random, least: float, most: float) -> float:
    return float(np.exp(rng.uniform(np.log(least), np.log(most))))


def _axes(rng: Random, count: int, columns: int) -> np.ndarray:
    return np.linalg.qr(rng.normal(size=(columns, count)))[0].T


def _cloud(rng: Random, kind: str, rows: int, columns: int) -> np.ndarray:
    """One population with a single mode, or none."""
    shape = rows, columns
    match kind:
        case "box":
            return 3.5 * (rng.beta(rng.uniform(1, 2.5), 1, shape) - 0.6)
        case "skewed":
            return rng.gamma(power := _between(rng, 0.7, 5), size=shape) / power**0.5 - power**0.5
        case "lognormal":
            return np.exp(rng.normal(0, spread := rng.uniform(0.3, 1.7), shape)) / spread / 2
        case "spiky":
            return rng.standard_t(rng.uniform(1.7, 5), shape) * 0.7
        case "halo":
            return rng.normal(size=shape) / np.sqrt(rng.gamma(2, 0.5, (rows, 1)))
    return rng.normal(size=shape)


KINDS = ("normal", "normal", "normal", "box", "skewed", "lognormal", "spiky", "halo")


def _stretched(rng: Random, points: np.ndarray, stretch: float) -> np.ndarray:
    columns = points.shape[1]
    lengths = rng.permutation(np.arange(1.0, columns + 1)) ** -stretch
    return points * (lengths / np.sqrt(np.mean(lengths**2)))


def _sizes(rng: Random, rows: float, count: int, least: int) -> np.ndarray:
    shares = np.exp(rng.choice([0, 0.5, 1, 1.5]) * rng.normal(size=count))
    return np.maximum(rows * shares / shares.sum(), least).astype(int)


def _labelled(parts: list[np.ndarray]) -> Scene:
    return np.vstack(parts), np.repeat(np.arange(len(parts)), [len(part) for part in parts])


def population(rng: Random, rows: int = 0) -> Scene:
    rows = rows or int(_between(rng, 8, 300) if rng.random() < 0.4 else _between(rng, 100, 12_000))
    columns = int(
        _between(rng, 1, 100) if rows < 3000 and rng.random() < 0.5 else rng.uniform(2, 9)
    )
    if rng.random() < 0.15:
        counts = rng.poisson(_between(rng, 2, 30), (rows, max(columns, 3)))
        return _labelled([rng.choice([np.log1p, np.sqrt, np.float64])(counts)])
    points = _cloud(rng, rng.choice(KINDS[1:] + KINDS[5:7]), rows, columns)
    points = _stretched(rng, points, rng.choice([0, 0, 0.5, 1]))
    return _labelled([np.round(points * rng.uniform(1, 4)) if rng.random() < 0.1 else points])


def mixture(rng: Random, gaps: tuple[float, float] = (4, 11), most_columns: int = 100) -> Scene:
    """Clouds of unlike sizes and shapes. A gap is in deviations along the line between two."""
    columns, count = int(_between(rng, 2, most_columns)), int(_between(rng, 2, 40))
    sizes = _sizes(rng, min(count * _between(rng, 20, 1500), 5000), count, 12)
    kind, stretch, spreads = rng.choice(KINDS), rng.choice([0, 0.3, 0.7]), rng.choice([0, 0.2, 0.5])
    gap = _between(rng, *gaps) * (1 + columns / 300)
    widths = np.exp(spreads * rng.normal(size=count))
    centres, box = np.empty((0, columns)), 0.5 * gap / columns**0.5
    while (placed := len(centres)) < count:
        centre, box = rng.normal(0, box, columns), box * 1.01
        room = np.linalg.norm(centres - centre, axis=1) / (widths[:placed] + widths[placed]) * 2
        if np.all(room > gap):
            centres = np.vstack([centres, centre])
    clouds = (_stretched(rng, _cloud(rng, kind, size, columns), stretch) for size in sizes)
    points, labels = _labelled([cloud @ _axes(rng, columns, columns) for cloud in clouds])
    points = points * widths[labels, None] + centres[labels]
    return np.round(points) if rng.random() < 0.08 else points, labels


def small_groups(rng: Random) -> Scene:
    """Groups of a few rows that lie plainly apart, sometimes beside large ones."""
    columns, count = int(_between(rng, 2, 300)), int(_between(rng, 2, 120))
    sizes = _sizes(rng, count * _between(rng, 3, 25), count, 4)
    if rng.random() < 0.3:
        sizes[: rng.integers(1, 3)] = _between(rng, 100, 1500)
    gap = _between(rng, 1, 30) * (0.8 + 12 / columns) * count ** (1.5 / columns)
    widths = np.exp(rng.choice([0, 0.3]) * rng.normal(size=count))
    points, labels = _labelled([rng.normal(size=(size, columns)) for size in sizes])
    return points * widths[labels, None] + rng.normal(0, gap, (count, columns))[labels], labels


def curved(rng: Random) -> Scene:
    """Bent lines, sheets and solids."""
    columns, count = int(_between(rng, 2, 30)), int(_between(rng, 1, 12))
    filled = min(rng.choice([1, 1, 2, 3]), columns - 1)
    count = min(count, 3) if columns < 2 * filled + 1 else count
    jitter, parts = _between(rng, 0.005, 0.08), []
    for number, size in enumerate(_sizes(rng, count * _between(rng, 60, 600), count, 50)):
        waves = rng.random((size, filled)) @ rng.normal(0, 3 / filled, (filled, columns))
        part = np.sin(waves + rng.uniform(0, 7, columns)) + rng.normal(0, jitter, waves.shape)
        part[:, 0] += 2.4 * number * (columns < 2 * filled + 3)
        parts.append(part)
    return _labelled(parts)


def in_background(rng: Random) -> Scene:
    points, labels = mixture(rng, (9, 30), most_columns=16)
    if rng.random() < 0.25:
        points, labels = points[labels == 0], labels[labels == 0]
    shape = int(min(len(points) * _between(rng, 0.02, 3), 3000)) + 1, points.shape[1]
    low, high = np.quantile(points, [0.01, 0.99], axis=0) + _between(rng, 6, 30) * np.c_[[-1, 1]]
    even = rng.random() < 0.7
    field = rng.uniform(low, high, shape) if even else rng.normal(low + high, high - low, shape) / 2
    return np.vstack([points, field]), np.r_[labels, np.full(len(field), NOISE)]


def answers(rng: Random) -> Scene:
    """Yes-or-no columns."""
    columns, count = int(_between(rng, 20, 80)), int(_between(rng, 1, 10))
    labels = np.repeat(np.arange(count), _sizes(rng, count * _between(rng, 30, 300), count, 15))
    chances = rng.beta(0.5, 0.5, (count, columns))
    return 1.0 * (rng.random((len(labels), columns)) < chances[labels]), labels


def binned(rng: Random) -> Scene:
    """So many rows, so coarsely rounded, that the counts say more than the distances."""
    columns, count = rng.integers(1, 5), rng.choice([1, 1, 2, 3, 5])
    sizes = _sizes(rng, _between(rng, 600, 40_000), count, 150)
    points, labels = _labelled([rng.normal(size=(size, columns)) for size in sizes])
    centres = np.cumsum(rng.uniform(5, 10, (count, 1)), axis=0) * _axes(rng, 1, columns)
    return np.round((points + centres[labels]) * _between(rng, 0.4, 6 / columns)), labels


def bands(rng: Random) -> Scene:
    """Arcs and rings, one round another, in a plane."""
    count, parts = rng.integers(1, 4), []
    width = rng.uniform(0.04, 0.17)
    for ring, size in enumerate(_sizes(rng, _between(rng, 300, 12_000), count, 100), 1):
        angles = rng.uniform(0, min(rng.uniform(2, 9), 2 * np.pi), size) + rng.uniform(0, 7)
        arc = ring * np.column_stack([np.cos(angles), np.sin(angles)])
        parts.append(arc + rng.normal(0, width, arc.shape))
    return _labelled(parts)


def wide_population(rng: Random) -> Scene:
    shape = int(_between(rng, 30, 1500)), int(_between(rng, 15, 400))
    return _labelled(
        [_stretched(rng, _cloud(rng, rng.choice(KINDS), *shape), rng.choice([0, 0, 1]))]
    )


def few_rows(rng: Random) -> Scene:
    """A few dozen rows in all, as one population or in groups of unlike widths."""
    columns, count = int(_between(rng, 2, 12)), rng.choice([1, 1, 1, 2, 3, 4])
    if count == 1:
        return _labelled([_cloud(rng, rng.choice(KINDS), int(_between(rng, 10, 120)), columns)])
    widths = np.exp(rng.normal(size=count))
    centres = np.cumsum(widths * _between(rng, 12, 60))[:, None] * _axes(rng, 1, columns)
    points, labels = _labelled([rng.normal(size=(rng.integers(4, 14), columns)) for _ in widths])
    return points * widths[labels, None] + centres[labels], labels


def topics(rng: Random) -> Scene:
    """Clouds in so many columns that all distances are alike, and rows that belong to none."""
    columns, count = int(_between(rng, 50, 400)), int(_between(rng, 2, 30))
    sizes = _sizes(rng, min(count * _between(rng, 15, 200), 1500), count, 10)
    points, labels = _labelled([rng.normal(size=(size, columns)) for size in sizes])
    spread = _between(rng, 0.8, 2.5) * (50 / columns) ** 0.25
    strays = rng.normal(
        0, np.hypot(1, spread), (int(len(points) * _between(rng, 0.005, 0.15)), columns)
    )
    strays = strays[: len(strays) * (spread > 0.7)]
    points += rng.normal(0, spread, (count, columns))[labels]
    return np.vstack([points, strays]), np.r_[labels, np.full(len(strays), NOISE)]


def in_field(rng: Random) -> Scene:
    """Clusters that are tight in only some columns, inside one broad population."""
    columns, rows = rng.integers(3, 9), int(_between(rng, 800, 6000))
    parts = [_cloud(rng, rng.choice(KINDS), rows, columns)]
    for _ in range(rng.integers(1, 4)):
        widths = np.where(
            np.arange(columns) < rng.integers(min(columns - 1, 3)), 0.6, _between(rng, 0.02, 0.1)
        )
        cloud = _cloud(
            rng, rng.choice(["normal", "halo"]), int(rows * _between(rng, 0.04, 0.3)), columns
        )
        parts.append(cloud * rng.permutation(widths) + rng.normal(0, 0.7, columns))
    points, labels = _labelled(parts)
    return points, labels - 1


def in_crowd(rng: Random) -> Scene:
    """A cluster near the peak of a long-tailed population, and as wide as that in some columns."""
    wide, tight, rows = rng.integers(4), rng.integers(2, 5), int(_between(rng, 1500, 8000))
    size, width = int(rows * _between(rng, 0.06, 0.35)), _between(rng, 0.04, 0.2)
    crowd = np.c_[rng.uniform(-2, 2, (rows, wide)), _cloud(rng, rng.choice(KINDS[2:]), rows, tight)]
    core = width * _cloud(rng, rng.choice(["normal", "halo"]), size, tight)
    core = np.c_[rng.normal(0, 0.7, (size, wide)), core + rng.normal(0, 0.4, tight)]
    points, labels = _labelled([crowd, core])
    points[:, :wide] *= _between(rng, 0.7, 2.5)
    return points, labels - 1


def unlike_widths(rng: Random) -> Scene:
    """Broad clusters beside tight ones, which are not their background."""
    columns, count = int(_between(rng, 2, 12)), rng.integers(2, 6)
    widths, sizes = (
        np.exp(rng.uniform(0, 2.3, count)),
        _sizes(rng, count * _between(rng, 50, 400), count, 30),
    )
    centres = rng.normal(size=(count, columns))
    centres *= rng.uniform(2.2, 5) / np.min(
        pdist(centres) / pdist(widths[:, None], lambda a, b: (a + b)[0])
    )
    points, labels = _labelled([rng.normal(size=(size, columns)) for size in sizes])
    return points * widths[labels, None] + centres[labels], labels


def many_groups(rng: Random) -> Scene:
    """Hundreds of small groups, each several of its widths from the next."""
    columns, count = int(_between(rng, 2, 20)), int(_between(rng, 30, 200))
    points, labels = _labelled(
        [
            rng.normal(size=(size, columns))
            for size in _sizes(rng, count * _between(rng, 5, 20), count, 4)
        ]
    )
    centres = rng.normal(size=(count, columns))
    return points + centres[labels] * _between(rng, 2, 5) * (2 + columns**0.5) / pdist(
        centres
    ).min(), labels


def large_population(rng: Random) -> Scene:
    shape = int(_between(rng, 2500, 9000)), rng.integers(3, 10)
    return _labelled([_stretched(rng, _cloud(rng, rng.choice(KINDS), *shape), rng.choice([0, 1]))])


def huge_population(rng: Random) -> Scene:
    return population(rng, int(_between(rng, 20_000, 60_000)))


def small_table(rng: Random) -> Scene:
    """A few classes that touch, each with its own spread and correlations, in standard scores."""
    columns, count = int(_between(rng, 4, 30)), rng.integers(2, 7)
    sizes = _sizes(rng, count * _between(rng, 25, 250), count, 15)
    kind, stretch = rng.choice(KINDS), rng.uniform(0.2, 1)
    widths, shared = np.exp(0.35 * rng.normal(size=count)), _axes(rng, columns, columns)
    centres = rng.normal(size=(count, min(count, columns))) @ _axes(
        rng, min(count, columns), columns
    )
    room = pdist(centres) / pdist(widths[:, None], lambda one, other: (one + other)[0] / 2)
    centres *= rng.uniform(3.5, 6) * (columns / 4) ** (stretch / 3) / room.min()
    clouds = (_stretched(rng, _cloud(rng, kind, size, columns), stretch) for size in sizes)
    points, labels = _labelled([cloud @ shared for cloud in clouds])
    points = points * widths[labels, None] + centres[labels]
    return points / points.std(axis=0) ** rng.integers(2), labels


def long_tailed(rng: Random) -> Scene:
    """One population whose peak is far denser than its outskirts, and is no cluster in them."""
    shape = int(_between(rng, 150, 12_000)), rng.integers(3, 11)
    if rng.random() < 0.3:
        return _labelled([rng.standard_t(rng.uniform(1.2, 3), shape)])
    return _labelled([rng.lognormal(0, rng.uniform(1, 1.9), shape)])


def haloes(rng: Random) -> Scene:
    """A few clusters whose long tails mingle."""
    columns, count = int(_between(rng, 4, 30)), rng.integers(2, 9)
    sizes = _sizes(rng, count * _between(rng, 60, 600), count, 30)
    points, labels = _labelled([_cloud(rng, rng.choice(KINDS[6:]), n, columns) for n in sizes])
    centres = rng.normal(size=(count, columns))
    return points + centres[labels] * rng.uniform(3.5, 7) / pdist(centres).min(), labels


def evenly_spaced(rng: Random) -> Scene:
    """The points of a lattice, in a line, a sheet or a solid."""
    columns = rng.choice([1, 1, 2, 3])
    sides = [int(_between(rng, 40, 2000) ** (1 / columns)) for _ in range(columns)]
    points = np.indices(sides).reshape(columns, -1).T
    return _labelled([points + rng.normal(0, rng.choice([0, 0.05, 0.3]), points.shape)])


def on_a_line(rng: Random) -> Scene:
    count = rng.integers(1, 6)
    sizes, widths = _sizes(rng, count * _between(rng, 25, 400), count, 15), rng.uniform(1, 3, count)
    points, labels = _labelled([rng.normal(size=(size, 1)) for size in sizes])
    centres = np.cumsum(_between(rng, 15, 100) * rng.uniform(1, 2, count))
    return points * widths[labels, None] + centres[labels, None], labels


# How many scenes each generator draws. A new one goes last, as its place is its seed.
COUNTS = {
    population: 900,
    mixture: 440,
    small_groups: 220,
    in_background: 280,
    curved: 200,
    binned: 120,
    bands: 150,
    answers: 40,
    wide_population: 200,
    few_rows: 400,
    topics: 120,
    in_field: 60,
    in_crowd: 250,
    unlike_widths: 200,
    many_groups: 80,
    large_population: 60,
    small_table: 600,
    huge_population: 24,
    long_tailed: 200,
    haloes: 150,
    evenly_spaced: 60,
    on_a_line: 150,
}


def reprojected(rng: Random, data: LabelledSet) -> LabelledSet:
    """A real set in fewer principal components, partly whitened, as another study might have it."""
    rows = normalize(data.rows) if data.metric == "cosine" else data.rows
    rows = rows - rows.mean(axis=0)
    axes = np.linalg.svd(rows[:: 1 + len(rows) // 1000], full_matrices=False)[2][:100]
    rows = rows @ axes[: int(_between(rng, max(5, len(axes) / 5), max(6, len(axes))))].T
    return data._replace(rows=rows * rows.std(axis=0) ** -rng.uniform(0, 0.4), metric="euclidean")


def resampled(rng: Random, data: LabelledSet) -> LabelledSet:
    """Some of a real set's classes, in other proportions.

    Where the classes are many, a row or two of each that was left out may stay, as noise.
    """
    labels = data.references[0].copy()
    classes = rng.permutation(np.unique(labels[labels >= 0]))
    count = (
        len(classes) if rng.random() < 0.4 else rng.integers(len(classes) // 3, len(classes)) + 1
    )
    chances = np.zeros(labels.max() + 3)
    chances[classes[: max(count, 2)]] = np.exp(
        rng.choice([0, 0.6]) * rng.normal(size=max(count, 2))
    )
    chances[-2:] = np.median(chances[classes[:count]]) * (count == len(classes))
    chances = chances[labels] / chances.max()
    chances *= min(1, _between(rng, 700, 7000) / chances.sum())
    kept = rng.random(len(labels)) < chances
    if len(classes) > 50 and rng.random() < 0.6:
        for left_out in classes[count:]:
            stray = rng.choice(np.flatnonzero(labels == left_out))
            kept[stray], labels[stray] = True, NOISE
    return data._replace(rows=data.rows[kept], references=(labels[kept],))

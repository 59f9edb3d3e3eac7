"""Seeded data in the shapes that the field paper describes. It gives no coordinates of its own.

Each function returns the points and their true groups, with -1 for what belongs to none.
"""

import numpy as np
from numpy.typing import NDArray

Labelled = tuple[NDArray[np.float64], NDArray[np.int64]]

TRIANGLE = np.array([[0, 0], [1, 0], [0.5, 0.75**0.5]])


def _scattered(groups: list[NDArray[np.float64]], spread: float, noise: int = 0) -> Labelled:
    """Points around the given places, and uniform noise over a somewhat larger box."""
    random = np.random.default_rng(0)
    points = np.vstack(groups)
    points = points + spread * random.normal(size=points.shape)
    strays = random.uniform(points.min(axis=0) - 1, points.max(axis=0) + 1, (noise, 2))
    truth = np.repeat([*range(len(groups)), -1], [*map(len, groups), noise])
    return np.vstack([points, strays]), truth


def _arc(centre: tuple[float, float], radius: float, turns: tuple[float, float], size: int):
    angles = 2 * np.pi * np.linspace(*turns, size, endpoint=False)
    return centre + radius * np.column_stack([np.cos(angles), np.sin(angles)])


def gaussians(count: int, apart: float, spread: float, size: int, noise: int = 0) -> Labelled:
    centres = apart * TRIANGLE[:count]
    return _scattered([np.tile(centre, (size, 1)) for centre in centres], spread, noise)


def three_gaussians(noise: int = 0) -> Labelled:
    return gaussians(3, 1.45, 0.14, 300, noise)


def double_c(noise: int = 0) -> Labelled:
    arcs = [_arc((0, 0), 1, (0.25, 0.75), 600), _arc((-0.15, 1), 1, (-0.25, 0.25), 600)]
    return _scattered(arcs, 0.04, noise)


def double_sine(noise: int = 0) -> Labelled:
    x = np.linspace(0, 5, 800)
    waves = [np.column_stack([x, lift + 0.5 * np.sin(0.8 * np.pi * x)]) for lift in (0, 1.8)]
    return _scattered(waves, 0.05, noise)


def double_ring(noise: int = 0) -> Labelled:
    return _scattered([_arc((0, 0), 0.7, (0, 1), 500), _arc((0, 0), 2, (0, 1), 1400)], 0.05, noise)


def band() -> Labelled:
    """Two Gaussians, and a bridge whose points lie closer together than those of their rims."""
    points, truth = gaussians(2, 2.2, 0.2, 500)
    bridge = np.column_stack([np.linspace(0.4, 1.8, 70), 0.01 * np.sin(np.arange(70))])
    return np.vstack([points, bridge]), np.append(truth, np.full(len(bridge), -1))

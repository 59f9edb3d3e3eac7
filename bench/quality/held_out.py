"""Scenes of one to three columns that nothing is tuned or trained on. Noise is labelled -1.

Whoever tunes the method should not read this file. The sets go by number, so that the check's
messages and the recorded scores give nothing away.
"""

from collections.abc import Iterator
from inspect import isfunction

import numpy as np

from quality.score import LabelledSet
from shapes import TURN, annulus, polar, rotation, spaced, stacked, with_noise

SEED = 7411


def blob(rng, n, centre, widths, tilt=0.0):
    """A Gaussian whose second column leans on its first."""
    rows = rng.normal(0, widths, (n, len(centre)))
    rows[:, 1:2] += tilt * rows[:, :1]
    return rows + centre


def box(rng, n, low, high):
    return rng.uniform(low, high, (n, len(low)))


def path(rng, n, corners, width):
    """Rows spread evenly along a line through the corners."""
    corners = np.array(corners, float)
    reach = np.append(0, np.cumsum(np.linalg.norm(np.diff(corners, axis=0), axis=1)))
    along = rng.uniform(0, reach[-1], n)
    return rng.normal(np.column_stack([np.interp(along, reach, axis) for axis in corners.T]), width)


def sphere(rng, n):
    rows = rng.normal(size=(n, 3))
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def island(rng, n, centre, radius):
    """A flat top with a soft, uneven shore, as layouts draw."""
    angle, phases = rng.uniform(0, TURN, n), rng.uniform(0, TURN, 2)
    shore = 1 + 0.22 * np.sin(2 * angle + phases[0]) + 0.13 * np.sin(3 * angle + phases[1])
    return rng.normal(polar(radius * shore * rng.random(n) ** 0.55, angle), radius / 18) + centre


def channels(rng, populations, spread, cofactor=150):
    """Lognormal brightness plus detector noise, on the arcsinh scale of cytometry."""
    cells = (
        rng.normal(level * rng.lognormal(0, spread, (n, len(level))), 60)
        for n, level in populations
    )
    return stacked(*(np.arcsinh(each / cofactor) for each in cells))


class Scenes:
    """A namespace. Each gives rows and labels, or the bare rows of one population."""

    def islands_with_necks(rng):
        discs = [(0, 0, 4), (8.7, 0, 3.5), (2, 9.5, 3), (10, 8, 2), (14.6, 8, 2), (-6, 8, 1.2)]
        parts = [annulus(rng, int(22 * r * r) + 15, 0, r) + np.array([x, y]) for x, y, r in discs]
        parts[0] = np.vstack([parts[0], path(rng, 7, [(4, 0), (5.2, 0)], 0.08)])
        return stacked(*parts)

    def ball_in_a_cup(rng):
        cup = annulus(rng, 330, 1.35, 2.3, 2.7) * (1, -1)
        return stacked(cup, annulus(rng, 170, 0, 1.08))

    def dense_and_sparse_crescents(rng):
        dense, sparse = annulus(rng, 420, 0.85, 1.1, np.pi), annulus(rng, 130, 0.8, 1.2, np.pi)
        return stacked(-dense, sparse - (1.05, 0.15))

    def crowded_gaussians(rng):
        centres = spaced(rng, np.full(45, 1.85)) * 900 + 30_000
        return stacked(*(blob(rng, 140, c, rng.uniform(700, 1000, 2)) for c in centres))

    def strokes_in_noise(rng):
        letters = [
            [(0, 0), (0, 6), (2, 3), (4, 6), (4, 0)],
            [(9, 6), (6, 6), (6, 3), (9, 3), (9, 0), (6, 0)],
            [(11, 6), (11, 0), (14, 0), (14, 6)],
            [(12.5, 6), (12.5, 2)],
            [(0, -2), (14, -2)],
        ]
        strokes = stacked(*(path(rng, 450 * len(c), c, 0.17) for c in letters))
        return with_noise(strokes, box(rng, 900, (-2, -4), (16, 8)))

    def linked_rings(rng):
        flat = [np.c_[polar(1, rng.uniform(0, TURN, 600)), np.zeros(600)] for _ in range(3)]
        rows, labels = stacked(flat[0], flat[1][:, [0, 2, 1]] + (1.3, 0, 0), flat[2] + (2.6, 0, 0))
        return rng.normal(rows, 0.055) @ rotation(rng, 3), labels

    def core_in_a_shell(rng):
        return stacked(blob(rng, 500, (0, 0, 0), 0.13), rng.normal(sphere(rng, 900), 0.04))

    def pinwheel(rng):
        reach = rng.uniform(0.5, 2, (5, 260))
        arms = (
            polar(r, 1.1 * r + i * TURN / 5 + rng.normal(0, 0.1, 260)) for i, r in enumerate(reach)
        )
        return stacked(*arms)

    def giants_and_dwarfs(rng):
        giants = [blob(rng, 1500, (x, 0), 1) for x in (0, 4.6)]
        return stacked(*giants, *(blob(rng, 90, (x, 4.4), 0.35) for x in (0, 2, 4)))

    def three_species(rng):
        kinds = [((39, 3700), (2.3, 260)), ((49, 3600), (2.4, 230)), ((47, 5400), (2.6, 280))]
        rows, labels = stacked(*(blob(rng, 50, centre, widths, 70) for centre, widths in kinds))
        return (rows - rows.mean(axis=0)) / rows.std(axis=0), labels

    def quadrant_gates(rng):
        gates = [(9000, (0, 0)), (14_000, (700, 0)), (6500, (40, 1100)), (900, (900, 1200))]
        return channels(rng, gates, 0.45)

    def three_markers(rng):
        levels = [(0, 0, 0), (9, 0, 0), (9, 6, 0), (0, 0, 20), (0, 9, 7), (9, 0, 20)]
        sizes = 21_000, 30_000, 38_000, 8000, 2500, 500
        return channels(rng, zip(sizes, 100 * np.array(levels), strict=True), 0.4)

    def scatter_gates(rng):
        debris = rng.gamma(2, (7, 5), (3000, 2))
        sizes, centres = (7000, 1300, 11_000), [(68, 22), (112, 62), (115, 165)]
        kinds = zip(sizes, centres, [(11, 6), (13, 10), (19, 28)], strict=True)
        rows, labels = stacked(debris, *(blob(rng, *kind, 0.2) for kind in kinds))
        return np.clip(rows * 1000, 0, 262_143).round(), labels

    def dim_marker(rng):
        return channels(rng, [(16_000, (20,)), (7000, (380,)), (5000, (2600,))], 0.4)

    def droplets_with_rain(rng):
        corners = np.array([(1200, 1500), (8600, 2100), (1700, 6200), (8100, 6700)])
        sizes = [(13_000, 110), (1500, 230), (1900, 190), (240, 240)]
        drops = [blob(rng, n, c, w, 0.5) for (n, w), c in zip(sizes, corners, strict=True)]
        showers = [(400, [0, 1]), (300, [0, 2]), (50, [2, 3])]
        rain = np.vstack([path(rng, n, corners[ends], 110) for n, ends in showers])
        return with_noise(stacked(*drops), rain)

    def one_channel_of_droplets(rng):
        drops = 2000 + 70 * rng.standard_t(6, (15_000, 1)), 9500 - rng.gamma(4, 130, (900, 1))
        return with_noise(stacked(*drops), box(rng, 110, (2700,), (7600,)))

    def umap_islands(rng):
        sizes = np.array([5200, 3100, 2400, 1200, 700, 420, 200, 110, 60, 35])
        radii = np.sqrt(sizes) / 30
        places = zip(sizes, spaced(rng, 1.15 * radii + 0.1), radii, strict=True)
        return stacked(*(island(rng, *place) for place in places))

    def tsne_tiles(rng):
        seeds, rows = spaced(rng, np.ones(12)), annulus(rng, 12_000, 0, 1)
        seeds -= seeds.mean(axis=0)
        rows *= np.linalg.norm(seeds, axis=1).max() + 0.7
        distances = np.linalg.norm(rows[:, None] - seeds, axis=2)
        nearest, second = np.sort(distances)[:, :2].T
        kept = (second - nearest > rng.uniform(0.05, 0.55, len(rows))) & (nearest < 2)
        return 12 * rng.normal(rows[kept], 0.04), distances[kept].argmin(axis=1)

    def lineage_and_islands(rng):
        branches = [[(0, 0), (3, 1), (5, 3), (6, 6)], [(3, 1), (6, 0), (9, 1)]]
        lineage = np.vstack([path(rng, 1500, corners, 0.28) for corners in branches])
        others = [(1100, (1, 5), 1.3), (500, (9, 4.5), 0.9), (90, (2, -2.5), 0.35)]
        return stacked(lineage, *(island(rng, *other) for other in others))

    def towns(rng):
        sizes = 7000 // np.arange(1, 19) ** 1.3
        radii = sizes**0.4 / 14
        places = zip(sizes.astype(int), spaced(rng, 4 * radii + 0.4), radii, strict=True)
        homes = stacked(
            *(polar(rng.gamma(2, r / 1.5, n), rng.uniform(0, TURN, n)) + c for n, c, r in places)
        )
        rows, labels = with_noise(homes, box(rng, 1200, homes[0].min(axis=0), homes[0].max(axis=0)))
        return (rows / (75, 111) + (11.4, 48.1)).round(4), labels

    def faults_and_swarms(rng):
        faults = [[(0, 0), (3, 5), (4, 11)], [(9, 12), (14, 9), (20, 9)], [(10, 0), (13, 3)]]
        quakes = [path(rng, n, c, 0.25) for n, c in zip((900, 600, 250), faults, strict=True)]
        swarms = [0.2 * rng.standard_t(4, (n, 2)) + c for n, c in [(400, (18, 2)), (70, (8, 6))]]
        return with_noise(stacked(*quakes, *swarms), box(rng, 200, (-2, -2), (22, 14)))

    def stops_on_a_track(rng):
        stops = spaced(rng, np.full(7, 400.0)) + np.array([450_000, 5_400_000])
        stays = (c + 14 * rng.standard_t(4, (rng.integers(60, 900), 2)) for c in stops)
        return with_noise(stacked(*stays), path(rng, 260, stops, 6))

    def street_scan(rng):
        def face(corners, height):
            n = int(5000 * height * np.ptp(corners, axis=0).sum() / np.sum(np.square(corners[0])))
            levels = np.arange(0.2, height, np.hypot(*corners[0]) / 70)
            return np.c_[path(rng, n, corners, 0.03), rng.choice(levels, n)]

        outline = np.array([(0, 1.8), (0, 0), (4.3, 0)])
        cars = [face(outline + at, 1.5) for at in [(5, 3), (10.6, 3), (17, 3.2), (9, -5), (24, -5)]]
        spots = [(6, -1), (7.3, -1.6), (15, 0)]
        people = [face([(x, y), (x + 0.2, y + 0.4)], 1.8) for x, y in spots]
        return stacked(*cars, *people, face([(14, 8), (28, 8)], 3))

    def tree_crowns(rng):
        radii = rng.uniform(1.5, 3, 22)
        crowns = []
        for radius, centre in zip(radii, spaced(rng, radii + 0.2), strict=True):
            disc = annulus(rng, int(130 * radius**2), 0, radius)
            height = 7 * radius - 2 * np.hypot(*disc.T) - rng.exponential(0.5, len(disc))
            crowns.append(np.c_[disc + centre, height])
        return stacked(*crowns)

    def nanodomains(rng):
        centres = spaced(rng, np.full(160, 75.0))
        spots = [blob(rng, rng.integers(25, 130), c, rng.uniform(12, 28, 2)) for c in centres]
        low, high = centres.min(axis=0) - 150, centres.max(axis=0) + 150
        return with_noise(stacked(*spots), box(rng, 9000, low, high))

    def nuclear_pores(rng):
        centres = spaced(rng, np.full(30, 95.0))
        pores = stacked(
            *(rng.normal(polar(52, rng.integers(8, size=170) * TURN / 8) + c, 13) for c in centres)
        )
        return with_noise(pores, box(rng, 500, centres.min(axis=0) - 99, centres.max(axis=0) + 99))

    def filaments(rng):
        x = np.linspace(0, 6000, 30)
        lines = (np.c_[x, 500 * i + 150 * np.sin(x / 900 + 0.6 * i)] for i in range(6))
        fibres = stacked(*(path(rng, rng.integers(2000, 6000), line, 22) for line in lines))
        return with_noise(fibres, box(rng, 2500, (0, -400), (6000, 2900)))

    def astigmatic_spots(rng):
        centres = np.c_[spaced(rng, np.full(50, 55.0)), rng.uniform(-250, 250, 50)]
        spots = stacked(*(blob(rng, rng.integers(40, 160), c, (13, 13, 40)) for c in centres))
        return with_noise(spots, box(rng, 2500, spots[0].min(axis=0), spots[0].max(axis=0)))

    def globular_clusters(rng):
        def plummer(n, centre, core):
            share = rng.uniform(0, 0.93, n)
            return polar(core * np.sqrt(share / (1 - share)), rng.uniform(0, TURN, n)) + centre

        sizes, centres = (5000, 1500, 700, 300), [(2, 3), (7, 7), (8, 2), (3, 8)]
        clusters = stacked(*map(plummer, sizes, centres, (0.12, 0.1, 0.08, 0.05)))
        return with_noise(clusters, box(rng, 14_000, (0, 0), (10, 10)))

    def comoving_stars(rng):
        groups = [(700, (-4, 3, 2.2)), (260, (5, -2, 1.1)), (120, (1, 6, 3))]
        stars = stacked(*(blob(rng, n, centre, (0.3, 0.3, 0.1)) for n, centre in groups))
        return with_noise(stars, box(rng, 5000, (-9, -9, 0), (9, 9, 4)))

    def bursts(rng):
        starts = 1.7e9 + np.cumsum(rng.uniform(700, 3500, 16))
        events = [t + rng.gamma(2, rng.uniform(25, 90), (rng.integers(40, 500), 1)) for t in starts]
        return with_noise(
            stacked(*events), box(rng, 250, (starts[0] - 3000,), (starts[-1] + 3000,))
        )

    def chirps(rng):
        sweep = np.array([(0, 9), (0.5, 5), (1.6, 4)])
        calls = (path(rng, 220, sweep + np.array([2.6 * i, 0]), 0.09) for i in range(9))
        return with_noise(stacked(*calls), box(rng, 350, (-1, 1), (24, 12)))

    def waiting_minutes(rng):
        rows, labels = stacked(blob(rng, 100, (53,), 5), blob(rng, 175, (81,), 5.5))
        return rows.round(), labels

    def clipped_ratings(rng):
        centres = [(1.5, 2), (18.5, 18), (17, 4), (6, 14)]
        rows, labels = stacked(*(blob(rng, rng.integers(300, 900), c, 1.7) for c in centres))
        return np.clip(rows, 0, 20).round(), labels

    def hashtag_counts(rng):
        kinds = [(2600, (110, 12)), (2000, (12, 100)), (260, (120, 100)), (500, (10, 8))]
        counts = (rng.poisson(rng.gamma(8, np.divide(mean, 8), (n, 2))) for n, mean in kinds)
        return stacked(*map(np.log1p, counts))

    def incomes(rng):
        return rng.lognormal(10.4, 0.65, (30_000, 1)).round(-2)

    def banana(rng):
        rows = blob(rng, 3500, (0, 0), (1, 0.3))
        return rows + np.outer(rows[:, 0] ** 2, (0, 0.45))

    def body_measures(rng):
        size = rng.normal(size=(400, 1))
        return rng.normal((171, 72, 84) + size * (7, 10, 8), (5, 6, 5)).round()

    def one_island(rng):
        return island(rng, 9000, (4, -2), 3)

    def unstained_cells(rng):
        return channels(rng, [(60_000, (90, 60, 130))], 0.6)[0]


def sets() -> Iterator[LabelledSet]:
    for number, draw in enumerate(filter(isfunction, vars(Scenes).values()), 1):
        rng = np.random.default_rng([SEED, number])
        drawn = draw(rng)
        rows, *references = drawn if isinstance(drawn, tuple) else (drawn,)
        order = rng.permutation(len(rows))
        shuffled = tuple(labels[order] for labels in references)
        yield LabelledSet(f"{number:02}", "generated", rows[order], shuffled)

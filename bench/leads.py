"""Times the default on the grid beside `dbscan` and `fast_hdbscan`, over many kinds of input.

    pip install dbscan fast_hdbscan && python bench/leads.py [--rows N ...] [--each]

`dbscan` is handed an eps, and `fast_hdbscan` is compiled beforehand, both free of charge. Without
--seed every run draws new inputs. The public scans and localisations are timed if they are there.
"""

import argparse
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import product

import numpy as np
from scipy.spatial import KDTree

import dynaclust as dc
from quality import public

Random = np.random.Generator
Inputs = Iterable[tuple[str, np.ndarray]]


def _directions(random: Random, rows: int, columns: int) -> np.ndarray:
    steps = random.standard_normal((rows, columns))
    return steps / np.linalg.norm(steps, axis=1, keepdims=True)


def blobs(random: Random, rows: int, columns: int) -> np.ndarray:
    """Thirty Gaussians, with a tenth of the rows in a background."""
    places = random.uniform(-60, 60, (30, columns + 1))[random.integers(30, size=rows)]
    members = random.normal(places[:, 1:], 2 ** (places[:, :1] / 80))
    is_background = random.random((rows, 1)) < 0.1
    return np.where(is_background, random.uniform(-60, 60, (rows, columns)), members)


def small_clusters(random: Random, rows: int, columns: int) -> np.ndarray:
    """A field that grows with the rows: clusters of some forty, and as much background."""
    field = random.random((rows, columns)) * 22 * (rows / 80) ** (1 / columns)
    field[::2] = random.normal(random.choice(field[: rows // 80], len(field[::2])))
    return field


def threads(random: Random, rows: int, columns: int) -> np.ndarray:
    """Fifteen thin arcs."""
    start, pace, bend = random.normal(size=(3, 15, columns))[:, random.integers(15, size=rows)]
    along = random.uniform(-0.25, 0.25, (rows, 1))
    return random.normal(start + along * (pace + along * bend), 0.003)


def shells(random: Random, rows: int, columns: int) -> np.ndarray:
    """Four, one within another."""
    radii = random.normal(random.integers(1, 5, (rows, 1)), 0.04)
    return radii * _directions(random, rows, columns)


def towns(random: Random, rows: int, columns: int) -> np.ndarray:
    """Sizes by Zipf's law, with areas to match and long outskirts."""
    sizes = 1 / np.arange(1, 2 * int(rows**0.5))
    town = random.choice(len(sizes), rows, p=sizes / sizes.sum())
    outward = random.exponential(sizes[town, None] ** (1 / columns)) * 0.01
    return random.random((len(sizes), columns))[town] + outward * _directions(random, rows, columns)


def flight(random: Random, rows: int, columns: int) -> np.ndarray:
    """A Lévy flight, which is clumpy at every scale."""
    strides = 1 + random.pareto(1.2, (rows, 1))
    return np.cumsum(strides * _directions(random, rows, columns), axis=0)


KINDS = (blobs, small_clusters, threads, shells, towns, flight)


def drawn(random: Random, rows: int) -> Inputs:
    for kind, columns in product(KINDS, (2, 3)):
        yield f"{kind.__name__} x {columns}", kind(random, rows, columns)


def recorded() -> Iterator[tuple[str, np.ndarray]]:
    for name, columns in [
        ("native/MixedConifer.laz", "x y z"),
        ("native/kitti_000008.ply", "x y z"),
        ("native/picasso_egfr_mols.hdf5", "x y"),
        ("real/fgfr1_localisations.csv", "x y"),
    ]:
        if (path := public.folder() / name).exists():
            yield path.name, dc.read_table(path).select(columns.split()).to_numpy().astype(float)


def seconds(call: Callable[[], object]) -> float:
    """The best of as many calls as take half a second."""
    times: list[float] = []
    while sum(times) < 0.5 and len(times) < 15:
        began = time.perf_counter()
        call()
        times.append(time.perf_counter() - began)
    return min(times)


def time_all(rows: np.ndarray, with_hdbscan: bool) -> list[float]:
    from dbscan import DBSCAN
    from fast_hdbscan import HDBSCAN

    eps = 1.5 * np.median(KDTree(rows).query(rows[:: len(rows) // 500], [11])[0])
    HDBSCAN().fit(rows[:300])
    return [
        seconds(lambda: dc.FieldClustering().fit_predict(rows)),
        seconds(lambda: DBSCAN(rows, eps, 10)),
        seconds(lambda: HDBSCAN(min_cluster_size=15).fit_predict(rows)) if with_hdbscan else np.nan,
    ]


def report(title: str, inputs: Inputs, each: bool, with_hdbscan: bool) -> None:
    table = []
    for name, rows in inputs:
        ours, *theirs = time_all(np.ascontiguousarray(rows), with_hdbscan)
        table.append([ours * 1e3, *np.divide(theirs, ours)])
        if each:
            print("| {}, {} | {:.3g} | | {:.2f}x | | {:.1f}x | |".format(title, name, *table[-1]))
    if table:
        means, leads = np.exp(np.log(table).mean(axis=0)), np.min(table, axis=0)
        cells = [f"{means[0]:.3g}", f"{np.max(table, axis=0)[0]:.4g}"]
        cells += [f"{lead:.2f}x" for peer in (1, 2) for lead in (means[peer], leads[peer])]
        print(f"| {title} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--rows", type=int, nargs="*", default=[10**3, 10**4, 10**5, 10**6])
    parser.add_argument("--seed", type=int)
    parser.add_argument("--each", action="store_true", help="a line for each input")
    parser.add_argument("--quick", action="store_true", help="leave out fast_hdbscan")
    arguments = parser.parse_args()
    random, settings = np.random.default_rng(arguments.seed), (arguments.each, not arguments.quick)
    print("| Rows | Our ms | Worst | Lead over `dbscan` | Worst | Over `fast_hdbscan` | Worst |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for rows in arguments.rows:
        report(f"{rows:,}", drawn(random, rows), *settings)
    report("Scans and localisations", recorded(), *settings)


if __name__ == "__main__":
    main()

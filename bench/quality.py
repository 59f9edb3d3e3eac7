"""Scores the default method on public sets, fresh shapes and clouds, and a very large field."""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from fast_hdbscan import HDBSCAN

import dynaclust as dc
import shapes
from dynaclust.base.runtime import Job
from dynaclust.methods.grid.fit import fit_grid
from dynaclust.methods.options import FieldOptions

CONTENDERS = {
    "default": lambda X, k: dc.FieldClustering().fit_predict(X),
    "no lateral term": lambda X, k: fit_grid(X, None, FieldOptions(), Job(), 0).labels(),
    "told k": lambda X, k: dc.FieldClustering(k).fit_predict(X),
    "HDBSCAN, size 15": lambda X, k: HDBSCAN(min_cluster_size=15).fit_predict(X),
}


Case = tuple[np.ndarray, list[np.ndarray]]  # Rows, and one or more true labellings.


def print_scores(groups: dict[str, list[Case]], with_mean: bool) -> None:
    def best(fit: Any, X: np.ndarray, truths: list[np.ndarray]) -> float:
        return max(shapes.score(y, fit(X, len(set(y) - {-1}))) for y in truths)

    means = {
        name: [np.mean([best(fit, *case) for case in cases]) for fit in CONTENDERS.values()]
        for name, cases in groups.items()
    }
    if with_mean:
        means["all"] = np.mean(list(means.values()), axis=0)
    print(f"| Sets | {' | '.join(CONTENDERS)} |\n|---|{'--:|' * len(CONTENDERS)}")
    for name, row in means.items():
        print(f"| {name} | {' | '.join(f'{value:.3f}' for value in row)} |")


def families(rng: np.random.Generator, draws: int) -> None:
    groups = {
        family.__name__.replace("_", " "): [
            (X, [y]) for X, y in (family(rng) for _ in range(draws))
        ]
        for family in shapes.FAMILIES
    }
    print_scores(groups, with_mean=True)


def public(folder: Path) -> None:
    def battery() -> Iterator[Case]:
        for path in sorted(folder.glob("battery/*/*.data.gz")):
            labellings = path.parent.glob(path.name.replace(".data.", ".labels*."))
            if (X := np.loadtxt(path)).shape[1] <= 3:
                yield X, [np.loadtxt(file, dtype=int) - 1 for file in labellings]

    def labelled(pattern: str, noise: int) -> Iterator[Case]:
        for path in sorted(folder.glob(pattern)):
            table = np.loadtxt(path, delimiter=",", skiprows=1)
            if table[:, -1].max() > noise:
                yield table[:, :-1], [table[:, -1].astype(int) - noise - 1]

    groups = {
        "shapes": list(battery()),
        "microscopy": list(labelled("microscopy/*.csv", noise=0)),
        "cytometry": list(labelled("real/cytometry_barcode.csv.gz", noise=-1)),
    }
    print_scores(
        {f"{name} ({len(cases)})": cases for name, cases in groups.items()}, with_mean=False
    )


def clouds(rng: np.random.Generator, draws: int) -> None:
    sizes = (200, 2_000, 20_000)
    print(f"| Cloud | {' | '.join(f'{rows:,} rows' for rows in sizes)} |\n|---|--:|--:|--:|")
    for name, draw in shapes.CLOUDS.items():
        cells = []
        for rows in sizes:
            fits = (
                dc.FieldClustering().fit(draw(rng, (rows, 1 + i % 3))) for i in range(3 * draws)
            )
            cells.append(f"{sum(fit.n_clusters_ <= 1 for fit in fits)} of {3 * draws}")
        print(f"| {name} | {' | '.join(cells)} |")


def large_field(rng: np.random.Generator, _: int) -> None:
    X, truth = shapes.tiny_clusters(rng, 100_000, 50)
    crop = np.all(np.abs(X - X.mean(axis=0)) < 250, axis=1)
    for name, rows in (("crop", crop), ("whole", slice(None))):
        started = time.perf_counter()
        model = dc.FieldClustering().fit(X[rows])
        seconds = time.perf_counter() - started
        value = shapes.score(truth[rows], model.labels_)
        found = f"{len(model.labels_):,} rows, {model.n_clusters_:,} clusters"
        print(f"{name}: {found}, score {value:.3f}, {seconds:.1f} s")


def main() -> None:
    suites = {suite.__name__: suite for suite in (families, clouds, large_field)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=[*suites, "public"])
    parser.add_argument("folder", nargs="?", type=Path, help="of the public data")
    parser.add_argument("--seed", type=int, default=2028, help="nothing was tuned on the default")
    parser.add_argument("--draws", type=int, default=10)
    args = parser.parse_args()
    if args.suite != "public":
        suites[args.suite](np.random.default_rng(args.seed), args.draws)
    elif args.folder:
        public(args.folder)
    else:
        parser.error("public needs the data's folder")


if __name__ == "__main__":
    main()

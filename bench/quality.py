"""Scores the default method on freshly drawn shapes and clouds, and on a very large field."""

import argparse
import time

import numpy as np
from sklearn.cluster import HDBSCAN

import dynaclust as dc
import shapes
from dynaclust.grid.fit import fit_grid
from dynaclust.options import FieldOptions
from dynaclust.runtime import Job

CONTENDERS = {
    "default": lambda X, k: dc.FieldClustering().fit_predict(X),
    "no lateral term": lambda X, k: fit_grid(X, None, FieldOptions(), Job(), 0).labels(),
    "told k": lambda X, k: dc.FieldClustering(k).fit_predict(X),
    "HDBSCAN, 15": lambda X, k: HDBSCAN(15, allow_single_cluster=k == 1, copy=True).fit_predict(X),
}


def families(rng: np.random.Generator, draws: int) -> None:
    print(f"| Family | {' | '.join(CONTENDERS)} |\n|---|{'--:|' * len(CONTENDERS)}")
    means = {}
    for family in shapes.FAMILIES:
        sets = [family(rng) for _ in range(draws)]
        scores = [
            [shapes.score(y, fit(X, y.max() + 1)) for fit in CONTENDERS.values()] for X, y in sets
        ]
        means[family.__name__.replace("_", " ")] = np.mean(scores, axis=0)
    for name, row in (means | {"all": np.mean(list(means.values()), axis=0)}).items():
        print(f"| {name} | {' | '.join(f'{value:.3f}' for value in row)} |")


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
    parser.add_argument("suite", choices=suites)
    parser.add_argument("--seed", type=int, default=2027, help="nothing was tuned on the default")
    parser.add_argument("--draws", type=int, default=10)
    args = parser.parse_args()
    suites[args.suite](np.random.default_rng(args.seed), args.draws)


if __name__ == "__main__":
    main()

"""Score the field on wide data, beside k-means told k. Prints a Markdown table.

python bench/wide/quality.py [SUITE ...] [--verbose]
"""

import argparse

import generators
import numpy as np
import sentences
import tables
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import normalize

from dynaclust import FieldClustering
from dynaclust.base.runtime import Job
from dynaclust.methods.graph.fit import fit_graph
from dynaclust.methods.options import FieldOptions

FRESH_SEED = 1  # The constants were chosen with seed 0.


def documentation():
    texts, topics = sentences.documentation()
    yield "documentation", normalize(sentences.embed(texts)), topics


SUITES = {
    "tuning-tables": tables.tuning_tables,
    "held-out-tables": tables.held_out_tables,
    "generated": lambda: generators.clustered(FRESH_SEED),
    "sentences": documentation,
    "structureless": lambda: generators.structureless(FRESH_SEED),
}
METHODS = {
    "Default": lambda X, k: FieldClustering().fit_predict(X),
    "No lateral term": lambda X, k: fit_graph(X, None, FieldOptions(), Job(), False).labels(),
    "Told k": lambda X, k: FieldClustering(k).fit_predict(X),
    "k-means, told k": lambda X, k: KMeans(k, n_init=10, random_state=0).fit_predict(X),
}


def score(truth: np.ndarray, labels: np.ndarray) -> float:
    """The adjusted Rand index with each noise row alone; for one cloud, whether it is whole."""
    if truth.max() == 0:
        return float(labels.max() <= 0)
    alone = -1 - np.arange(len(truth))
    return adjusted_rand_score(*(np.where(side < 0, alone, side) for side in (truth, labels)))


def show(name: str, scores: list[float]) -> None:
    print(f"| {name} | {' | '.join(f'{value:.3f}' for value in scores)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"any of {', '.join(SUITES)}; all by default")
    parser.add_argument("--verbose", action="store_true", help="print a line for each set")
    args = parser.parse_args()
    print(f"| Suite | {' | '.join(METHODS)} |\n|---|{'--:|' * len(METHODS)}")
    for suite in args.suites or SUITES:
        rows = []
        for name, points, truth in SUITES[suite]():
            count = int(truth.max()) + 1
            methods = list(METHODS.values())[: None if count > 1 else 2]
            rows.append([score(truth, method(points, count)) for method in methods])
            if args.verbose:
                show(name, rows[-1])
        show(f"{suite}, {len(rows)} sets", np.mean(rows, axis=0))


if __name__ == "__main__":
    main()

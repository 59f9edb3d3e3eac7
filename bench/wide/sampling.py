"""What it costs in score to fit wide rows on a sample, as a streamed fit does.

The sample is a fifth of the rows, as it is by default for 1,000,000. An argument sets the rows.
"""

import sys
from collections.abc import Iterator

import numpy as np
from generators import Labelled, mixture
from sklearn.metrics import adjusted_rand_score

from dynaclust.base.runtime import Job
from dynaclust.data.rows import limits
from dynaclust.data.rows.sliced import MappedRows
from dynaclust.methods.dispatch import fit, fit_field
from dynaclust.methods.options import FieldOptions


def tables(rows: int) -> Iterator[Labelled]:
    rng = np.random.default_rng(0)
    yield "10 touching, 20 columns", *mixture(rng, [rows // 10] * 10, 20, 6.5)
    yield "500 equal, 30 columns", *mixture(rng, [rows // 500] * 500, 30, 10)
    halving = [rows >> step for step in range(1, 13)]
    yield "12 halving in size, 20 columns", *mixture(rng, halving, 20, 12, stretch=0.3)


def main() -> None:
    print("| Clusters | Fit | Found | ARI |\n|---|---|--:|--:|")
    rows = int(sys.argv[1]) if sys.argv[1:] else 1_000_000
    limits.MOST_SAMPLE_ROWS = rows // 5
    for name, X, truth in tables(rows):
        X, options, job = X.astype(np.float32), FieldOptions(), Job()
        sampled = fit(MappedRows(X), options, job)
        for way, labels in [
            ("all rows", fit_field(X, None, options, job).labels()),
            ("sample", sampled.predict(X, job)),
        ]:
            score = adjusted_rand_score(truth, labels)
            print(f"| {name} | {way} | {labels.max() + 1} | {score:.3f} |", flush=True)


if __name__ == "__main__":
    main()

"""What it costs in score to fit wide rows in parts, as when they are too many for memory."""

from collections.abc import Iterator

import numpy as np
from generators import Labelled, mixture
from sklearn.metrics import adjusted_rand_score

from dynaclust.base.runtime import Job
from dynaclust.data.rows import limits
from dynaclust.data.rows.sliced import MappedRows
from dynaclust.methods.dispatch import fit, fit_field
from dynaclust.methods.options import FieldOptions

ROWS, COLUMNS = 60_000, 12


def tables() -> Iterator[Labelled]:
    rng = np.random.default_rng(0)
    yield "10 that touch", *mixture(rng, [ROWS // 10] * 10, COLUMNS, 7)
    yield "1,000 of 60 rows", *mixture(rng, [ROWS // 1000] * 1000, COLUMNS, 16)
    halving = [ROWS >> step for step in range(1, 12)]
    yield "11 that halve in size", *mixture(rng, halving, COLUMNS, 12, stretch=0.3)


def main() -> None:
    print("| Clusters | Whole | In parts | The sample alone |\n|---|--:|--:|--:|")
    limits.MOST_SAMPLE_ROWS = ROWS // 20
    limits.WHOLE_FIT_BYTES = ROWS // 2 * (limits.BYTES_PER_ROW + limits.BYTES_PER_VALUE * COLUMNS)
    options, job = FieldOptions(), Job()
    for name, X, truth in tables():
        ways = (
            fit_field(X, None, options, job).labels(),
            fit(MappedRows(X), options, job).labels(),
            fit_field(X[::20], None, options, job).predict(X, job),
        )
        cells = (f"{adjusted_rand_score(truth, way):.3f} ({way.max() + 1:,})" for way in ways)
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()

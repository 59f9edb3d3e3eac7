"""A stream of batches, beside scikit-learn's incremental clusterers. See also large_data.py."""

from functools import partial

import numpy as np
from sklearn.metrics import adjusted_rand_score

import dynaclust as dc
from harness import Job

CLUSTERS = 16
SCORED_ROWS = 20_000


def batches(count, rows):
    rng = np.random.default_rng(0)
    truth = rng.integers(CLUSTERS, size=count * rows)
    X = rng.standard_normal((len(truth), 2)) + 10 * np.column_stack(np.divmod(truth, 4))
    return np.split(X, count), X[:SCORED_ROWS], truth[:SCORED_ROWS]


def streaming(make, data):
    make()  # Imports.

    def run():
        model = make()
        for batch in data[0]:
            model.partial_fit(batch)
        return model.predict(data[1])

    return run


def mini_batch_k_means():
    from sklearn.cluster import MiniBatchKMeans

    return MiniBatchKMeans(CLUSTERS, random_state=0)


JOBS = [
    Job(
        f"partial_fit, {count:,} batches of {rows:,} x 2",
        partial(batches, count, rows),
        {
            "dynaclust": partial(streaming, lambda: dc.FieldClustering()),
            "MiniBatchKMeans, told k": partial(streaming, mini_batch_k_means),
        },
        lambda data, labels: adjusted_rand_score(data[2], labels),
    )
    for count, rows in [(1000, 100), (2000, 10_000)]
]

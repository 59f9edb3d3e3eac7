"""Wide data: embeddings under cosine against EVoC, and a million rows of ten columns."""

from functools import partial

import numpy as np

from harness import Job


def topics(rows, columns, count=40, seed=8):
    """Unit vectors in topics of unequal size and spread, each stretched along a few directions."""
    rng = np.random.default_rng(seed)
    truth = rng.choice(count, rows, p=rng.dirichlet(np.full(count, 3.0)))
    points = rng.standard_normal((rows, columns), dtype=np.float32)
    for topic in range(count):
        own = np.flatnonzero(truth == topic)
        stretch = rng.normal(size=(len(own), 6)) @ rng.normal(size=(6, columns)) / 4
        points[own] = (points[own] + stretch) * rng.uniform(0.7, 1.1) + rng.normal(size=columns)
    return points / np.linalg.norm(points, axis=1, keepdims=True), truth


def blobs(rows, columns, count=30, seed=8):
    rng = np.random.default_rng(seed)
    truth = rng.integers(count, size=rows)
    centres = rng.normal(scale=2.5, size=(count, columns))
    return centres[truth] + rng.normal(size=(rows, columns)), truth


def agreement(data, labels):
    """The adjusted Rand index, with each noise row a cluster of its own."""
    from sklearn.metrics import adjusted_rand_score

    return adjusted_rand_score(data[1], np.where(labels < 0, -1 - np.arange(len(labels)), labels))


def warmed(estimator, data):
    estimator.fit_predict(data[0][:3000])  # Imports, and the peers' compilation.
    return lambda: estimator.fit_predict(data[0])


def ours(data, metric="euclidean"):
    from dynaclust import FieldClustering

    return warmed(FieldClustering(metric=metric), data)


def evoc(data):
    from evoc import EVoC

    return warmed(EVoC(), data)


def fast_hdbscan(data):
    from fast_hdbscan import HDBSCAN

    return warmed(HDBSCAN(min_cluster_size=15), data)


EMBEDDINGS = {"dynaclust": partial(ours, metric="cosine"), "EVoC": evoc}
JOBS = [
    Job("100,000 x 50, cosine", partial(topics, 100_000, 50), EMBEDDINGS, agreement, ("evoc",)),
    Job("100,000 x 384, cosine", partial(topics, 100_000, 384), EMBEDDINGS, agreement, ("evoc",)),
    Job(
        "100,000 x 10",
        partial(blobs, 100_000, 10),
        {"dynaclust": ours, "fast_hdbscan": fast_hdbscan},
        agreement,
        ("fast_hdbscan",),
    ),
    Job("1,000,000 x 10", partial(blobs, 1_000_000, 10), {"dynaclust": ours}, agreement, slow=True),
]

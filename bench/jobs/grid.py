"""The default method on up to three columns, beside the peers and feature by feature."""

import subprocess
import sys
from functools import partial
from typing import Any

import numpy as np

import dynaclust as dc
import shapes
from harness import Job

SEED = 20270102  # Nothing was tuned on these draws.
NEEDS = ("dbscan", "fast_hdbscan", "hdbscan", "lumbermark")
# eps and min_samples: the best of a coarse search against the true labels, for each shape.
GOOD_DBSCAN = {(1_000_000, 2): (0.2, 20), (1_000_000, 3): (0.55, 10), (10_000, 2): (1.3, 10)}


def survey(rows: int, columns: int = 2) -> shapes.Labelled:
    return shapes.survey(np.random.default_rng(SEED), rows, columns)


def score(data: shapes.Labelled, labels: Any) -> float:
    return shapes.score(data[1], np.asarray(labels))


def ours(data: shapes.Labelled) -> Any:
    model = dc.FieldClustering()
    model.fit(data[0][:100])
    return lambda: model.fit_predict(data[0])


def dbscan(data: shapes.Labelled) -> Any:
    from dbscan import DBSCAN

    return lambda: DBSCAN(data[0], *GOOD_DBSCAN[data[0].shape])[0]


def lumbermark(data: shapes.Labelled) -> Any:
    from lumbermark import Lumbermark

    return lambda: Lumbermark(int(data[1].max()) + 1).fit_predict(data[0])


def fast_hdbscan(data: shapes.Labelled) -> Any:
    from fast_hdbscan import HDBSCAN

    HDBSCAN().fit(data[0][:1000])  # Compiles it.
    return lambda: HDBSCAN(min_samples=10, min_cluster_size=len(data[0]) // 200).fit_predict(
        data[0]
    )


def our_predict(data: shapes.Labelled) -> Any:
    model = dc.FieldClustering().fit(data[0][:20_000])
    return lambda: model.predict(data[0])


def approximate_predict(data: shapes.Labelled) -> Any:
    import hdbscan

    model = hdbscan.HDBSCAN(100, 10, prediction_data=True, core_dist_n_jobs=1).fit(data[0][:20_000])
    return lambda: hdbscan.approximate_predict(model, data[0])[0]


def feature(name: str, rows: int, use: Any) -> Job:
    def prepare(data: shapes.Labelled) -> Any:
        return partial(use, dc.FieldClustering().fit(data[0]), data[0])

    return Job(f"grid {name}, {rows:,} x 2", partial(survey, rows), {"dynaclust": prepare})


def started(statement: str) -> Any:
    return lambda _: partial(subprocess.run, [sys.executable, "-c", statement], check=True)


FEATURES = {
    "cut by count": lambda model, X: model.hierarchy_.cut(n_clusters=1),
    "cut by resolution": lambda model, X: model.hierarchy_.cut(resolution=2),
    "probabilities_": lambda model, X: model.probabilities_,
    "predict_proba": lambda model, X: model.predict_proba(X),
    "summary": lambda model, X: model.summary(),
    "to_linkage": lambda model, X: model.hierarchy_.to_linkage(),
}
PEERS = {"dynaclust": ours, "dbscan, good eps": dbscan, "Lumbermark, told k": lumbermark}

JOBS = [
    Job("grid fit, 1,000,000 x 2", partial(survey, 1_000_000), PEERS, score, NEEDS),
    Job("grid fit, 1,000,000 x 3", partial(survey, 1_000_000, 3), PEERS, score, NEEDS),
    Job(
        "grid fit, 10,000 x 2",
        partial(survey, 10_000),
        PEERS | {"fast_hdbscan": fast_hdbscan},
        score,
        NEEDS,
    ),
    Job("grid fit, 100 x 2", partial(survey, 100), {"dynaclust": ours}),
    Job(
        "grid fit, 10,000,000 x 2",
        partial(survey, 10_000_000),
        {"dynaclust": ours},
        score,
        slow=True,
    ),
    Job(
        "grid predict, 1,000,000 x 2",
        partial(survey, 1_000_000),
        {"dynaclust": our_predict, "hdbscan approximate_predict": approximate_predict},
        score,
        NEEDS,
        slow=True,
    ),
    *(
        feature(name, rows, use)
        for name, use in FEATURES.items()
        for rows in (100, 100_000, 1_000_000)
    ),
    Job(
        "import",
        lambda: None,
        {"dynaclust": started("import dynaclust"), "hdbscan": started("import hdbscan")},
        None,
        NEEDS,
    ),
]

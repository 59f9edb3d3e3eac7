"""A model of each kind, with new rows to ask it about, and the files that keep its answers.

`python tests/saved_models.py 1` was run with release 0.1.0: it fitted the models, and wrote their
files and their answers. A later number saves those same models in the current format. Once a
version has been released, its files must never be written again.
"""

import lzma
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

import dynaclust as dc
from dynaclust.cli import main

FOLDER = Path(__file__).parent / "data"
APPROXIMATE = ("cells", "sketch")
# Large files that add no kind of record, so only version 1 has them.
_ALIKE = ("grid-line", "grid-solid", "grid-nested", "grid-rounded", "grid-lattice", "flat")
# Kinds that version 1 lacks. Name them after the version to fit and write only these.
_SINCE_VERSION_2 = ("sites", "sites-cells")
_SHARES = ("probabilities_", "outlier_scores_")


def groups(rows, columns, seed=0, digits=2):
    """Four groups, two of which touch, with a tenth of the rows scattered and one missing.

    The stream of `RandomState` is frozen, and rounding hides the last bits of the maths library.
    """
    random = np.random.RandomState(seed)
    centres = np.array([[0, 0, 0], [4.5, 0, 0], [13, 9, 0], [-9, 8, 7]])[:, np.arange(columns) % 3]
    X = centres[random.randint(4, size=rows)] + random.normal(size=(rows, columns))
    X[::10] = random.uniform(-25, 25, X[::10].shape)
    X[1, 0] = np.nan
    return X.round(digits)


def nested(rows, seed):
    X = groups(rows, 2, seed)
    X[::2] = X[::2] / 100 + 1e4
    return X


def turned(rows, seed):
    X = groups(rows, 2, seed) @ [[0.5, 0.5, 0.5, 0.5, 0], [0.5, -0.5, 0.5, -0.5, 0]]
    X[2:4, 4] = 5000
    return X


def words(rows, seed, each=6):
    """Five topics that overlap, among 4,000 columns."""
    random, row = np.random.RandomState(seed), np.repeat(np.arange(rows), each)
    column = 30 * random.randint(5, size=rows)[row] + random.randint(40, size=len(row))
    counts = random.randint(1, 4, len(row)).astype(np.float32)
    return csr_array((counts, (row, column)), shape=(rows, 4000))


def distances(rows, seed):
    return cdist(*(np.nan_to_num(groups(*drawn)) for drawn in [(rows, 5, seed), (150, 5, 0)]))


def drawn(columns, digits=2, times=1, dtype=float):
    return lambda rows, seed: (groups(rows, columns, seed, digits) * times).astype(dtype)


def six_steps(kernel, **parameters):
    field = dc.NeuralField(kernel, h=0.3, input_sigma=0.6, margin=2, cell=0.8)
    return dc.FieldClustering(field=field, times=np.linspace(0, 0.3, 12), **parameters)


def named(rows, seed):
    return pd.DataFrame(groups(rows, 2, seed) * [1, 1000], columns=["µ", "income"])


Field, Spiking = dc.FieldClustering, dc.SpikingClustering
# The estimator, a function of a number of rows and a seed, and the rows to fit.
CASES = {
    "grid": (Field(), drawn(2), 600),
    "grid-line": (Field(3, noise=False), drawn(1), 400),
    "grid-solid": (Field(bandwidth=2.5), drawn(3), 300),
    "grid-nested": (Field(), nested, 800),
    "grid-rounded": (Field(), drawn(2, digits=0), 4000),
    "grid-scaled": (Field(), named, 500),
    "grid-lattice": (Field(), drawn(2, digits=4), 40_000),
    "grid-streamed": (Field(bandwidth=1), drawn(1), 400),
    "sites": (Field(), drawn(3, digits=0), 1500),
    "sites-cells": (Field(), drawn(2, digits=4), 150_000),
    "flat": (Field(), turned, 400),
    "flat-whitened": (Field(metric="mahalanobis", noise=False), drawn(2), 300),
    "flat-sphere": (Field(metric="haversine"), drawn(2, times=0.005), 300),
    "six-steps": (six_steps(dc.DifferenceOfGaussians(1, 0.2, 2, 2)), drawn(2), 200),
    "six-steps-global": (six_steps(dc.GaussianMinusConstant(2, 0.01), noise=False), drawn(1), 200),
    "six-steps-hat": (six_steps(dc.RectangularHat(1, 2, 2.4), min_cluster_size=5), drawn(2), 200),
    "graph": (Field(), drawn(5), 300),
    "graph-chebyshev": (Field(metric="chebyshev"), drawn(2), 300),
    "graph-whitened": (
        Field(metric="mahalanobis", metric_params={"V": np.eye(5) + 0.3}),
        drawn(5),
        300,
    ),
    "graph-distances": (Field(metric="precomputed"), distances, 150),
    "graph-sparse": (Field(metric="cosine"), lambda rows, seed: words(rows, seed, 12), 400),
    "exhaustive": (Field(metric="cosine"), drawn(16, 1, dtype=np.float32), 1500),
    "cells": (Field(), drawn(20, 0, dtype=np.float32), 19_000),
    "sketch": (Field(), words, 20_300),
    "spiking": (Spiking(metric="minkowski", metric_params={"p": 3}), drawn(2), 300),
    "spiking-dense": (Spiking(3, network="dense", noise=False), drawn(5), 120),
    "spiking-sampled": (Spiking(max_neurons=150, metric="mahalanobis"), drawn(3), 400),
    "spiking-distances": (Spiking(metric="precomputed"), distances, 150),
    "second-order": (dc.SecondOrderClustering(n_solutions=8), drawn(5), 200),
}


def new_rows(name):
    """They reach further out than the fitted ones, where rows become noise."""
    X = CASES[name][1](400, 1)
    if isinstance(X, np.ndarray):
        X[::7] *= 1 + np.arange(len(X[::7]))[:, None] % 4 * 0.6
        X[5::50] *= 30 if name != "flat-sphere" else 1
    return X


def answers(model, X):
    """All that a user can ask of a model, as arrays."""
    found = {"predict": model.predict(X), "n_clusters_": model.n_clusters_}
    for name in [
        *("labels_", *_SHARES, "cluster_lifetimes_", "n_cycles_"),
        *("period_", "stability_", "cluster_stability_", "solutions_", "eigenvalues_"),
    ]:
        if hasattr(model, name):
            found[name] = getattr(model, name)
    if isinstance(model, Spiking):
        found |= vars(model.spikes_)
    if isinstance(model, Field):
        tree = model.hierarchy_
        found |= {name: found[name][:1000] for name in _SHARES if name in found}
        found["predict_proba"] = model.predict_proba(X)
        found |= {f"summary {column.name}": column.to_numpy() for column in model.summary()}
        times, counts = found["times"], found["counts"] = tree.region_counts()
        if "labels_" in found:
            found["cuts"] = [tree.cut(count) for count in (1, tree.max_clusters)]
            found["cut by time"] = tree.cut(time=times[counts.argmax()])
            found["linkage"] = tree.to_linkage()[-50:]
    return {name: np.asarray(value) for name, value in found.items()}


def released_answers(name):
    with np.load(FOLDER / "answers" / f"{name}.npz") as stored:
        return dict(stored)


def stored(name, version):
    return lzma.decompress((FOLDER / f"version{version}" / f"{name}.model.xz").read_bytes())


def fit(name, path):
    estimator, draw, rows = CASES[name]
    X = draw(rows, 0)
    if name == "grid-scaled":
        X.to_csv(table := path.with_suffix(".csv"), index=False)
        assert main(["cluster", str(table), "-q", "-o", f"{path}.npy", "--save", str(path)]) == 0
        return
    if name in ("grid-streamed", "grid-lattice", "sites-cells"):
        import dask.array

        X = dask.array.from_array(X)
    dc.save(estimator.fit(X), path)


def write(version, names, path):
    for name in names or CASES.keys() - _SINCE_VERSION_2:
        if version == 1 or name in _SINCE_VERSION_2:
            fit(name, path)
            found = answers(dc.load(path), new_rows(name))
            # Single precision halves the files, and is far finer than any change worth catching.
            found |= {key: v.astype(np.float32) for key, v in found.items() if v.dtype.kind == "f"}
            np.savez_compressed(FOLDER / "answers" / f"{name}.npz", **found)
        elif name in _ALIKE:
            continue
        else:
            path.write_bytes(stored(name, 1))
            dc.save(dc.load(path), path)
        packed = lzma.compress(path.read_bytes())
        (FOLDER / f"version{version}" / f"{name}.model.xz").write_bytes(packed)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        write(int(sys.argv[1]), sys.argv[2:], Path(folder) / "a.model")

"""Fits one small model of each kind. Run it to write the version 1 files under tests/data.

Once a version has been released, its files must never be written again.
"""

from pathlib import Path

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

import dynaclust as dc

FOLDER = Path(__file__).parent / "data" / "version1"
FIELD = dc.NeuralField(dc.DifferenceOfGaussians(1, 0.2, 0.7, 2), h=0.16, input_sigma=0.2, margin=1)


def groups(columns):
    """Forty rows in each of two groups. Drawn without a generator, whose stream may change."""
    steps = np.arange(1, 81)[:, None] * np.sqrt([2, 3, 5, 7, 11, 13, 17, 19, 23, 29])
    jitter = (steps[:, :columns] % 1 + steps[:, 5 : 5 + columns] % 1 - 1) * 0.6
    return jitter + np.repeat([1.0, 5.0], 40)[:, None]


def cases():
    """For each name, an unfitted estimator and its data."""
    narrow, wide = groups(2), groups(5)
    return {
        "grid": (dc.FieldClustering(), narrow),
        "six-steps": (dc.FieldClustering(field=FIELD), narrow),
        "graph": (dc.FieldClustering(), wide),
        "flat": (dc.FieldClustering(metric="mahalanobis"), narrow),
        "spiking": (dc.SpikingClustering(2, metric="mahalanobis"), narrow),
        "spiking-sparse": (dc.SpikingClustering(2), csr_array(wide)),
        "spiking-distances": (dc.SpikingClustering(2, metric="precomputed"), cdist(wide, wide)),
        "second-order": (dc.SecondOrderClustering(2, n_solutions=8), wide),
    }


if __name__ == "__main__":
    FOLDER.mkdir(parents=True, exist_ok=True)
    for name, (estimator, X) in cases().items():
        dc.save(estimator.fit(X), FOLDER / f"{name}.model")
        np.save(FOLDER / f"{name}.labels.npy", estimator.labels_.astype(np.int8))

"""Print a checksum of each method's labels, to be compared between builds and machines."""

import zlib

import numpy as np

import dynaclust as dc


def scene(rows, columns):
    """Blobs that touch, in noise, so that many rows are close calls. No maths library makes it."""
    random = np.random.default_rng(rows + columns)
    centres = random.integers(0, 40_000 // min(columns, 4), (12, columns))
    X = centres[random.integers(12, size=rows)] + random.integers(0, 3000, (4, rows, columns)).sum(
        0
    )
    X[::10] = random.integers(X.min(), X.max(), X[::10].shape)
    return X / 1000


def show(name, labels):
    print(name, labels.max() + 1, "clusters", zlib.crc32(labels.astype("<i4").tobytes()))


for estimator, shapes in [
    (dc.FieldClustering, [(500, 1), (2000, 2), (200_000, 2), (50_000, 3), (3000, 8), (3000, 60)]),
    (dc.SpikingClustering, [(2000, 2), (2000, 8)]),
    (dc.SecondOrderClustering, [(1000, 2)]),
]:
    for rows, columns in shapes:
        X = scene(rows, columns)
        model, name = estimator().fit(X), f"{estimator.__name__}, {rows} x {columns}:"
        show(name, model.labels_)
        show(f"{name} predicted", model.predict(X[:500] + 0.125))

grain = np.random.default_rng(0).integers(0, 60, (96, 96))
show("segment_image:", dc.segment_image(grain + 60 * (np.indices((96, 96)) // 24).sum(0) % 180))

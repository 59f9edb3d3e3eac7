"""Loaders of other people's labelled sets, which are not part of the project.

A file that is not in the folder is left out here, and the check then reports its set as missing.
"""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits
from sklearn.preprocessing import scale

from quality.score import LabelledSet

Sets = Iterator[LabelledSet]

# The suite's wide sets, and whether their columns are in unlike units.
WIDE_BATTERY = {
    "other/iris": False,
    "uci/ecoli": True,
    "uci/statlog": True,
    "uci/wdbc": True,
    "uci/wine": True,
}


def folder() -> Path:
    beside_checkout = Path(__file__).resolve().parents[3] / "shared" / "data"
    return Path(os.environ.get("DYNACLUST_DATA", beside_checkout))


def _files(pattern: str) -> list[Path]:
    return sorted(folder().glob(pattern))


def _csv(path: Path, dtype: type = float) -> np.ndarray:
    return np.loadtxt(path, dtype, delimiter=",", skiprows=1)


def battery() -> Sets:
    """M. Gagolewski's benchmark suite (SoftwareX, 2022). The source is the set's collection."""
    for path in _files("battery/*/*.data.gz"):
        collection, stem = path.parent.name, path.name.split(".")[0]
        name = f"{collection}/{stem}"
        labellings = (np.loadtxt(file, int) - 1 for file in _files(f"battery/{name}.labels*.gz"))
        yield LabelledSet(name, collection, np.loadtxt(path), tuple(labellings))


def shapes() -> Sets:
    """The battery's sets of two and three columns."""
    return (data for data in battery() if data.rows.shape[1] <= 3)


def wide() -> Sets:
    """Classic tables of 4 to 64 columns, and 700 blood cells from 10x Genomics."""
    for data in battery():
        if data.name in WIDE_BATTERY:
            yield data._replace(rows=scale(data.rows)) if WIDE_BATTERY[data.name] else data
    rows, digit = load_digits(return_X_y=True)
    yield LabelledSet("digits", "uci", rows, (digit,))
    for table in (_csv(path, str) for path in _files("real/pbmc_pca.csv")):
        _, cell_type = np.unique(table[:, 0], return_inverse=True)
        yield LabelledSet("pbmc", "10x", table[:, 1:].astype(float), (cell_type,))


def localisations() -> Sets:
    """The simulated microscopy fields of Nieves et al., with and without clusters."""
    for path in _files("microscopy/*.csv"):
        table = _csv(path)
        cluster = table[:, 2].astype(int)
        references = (cluster - 1,) if cluster.any() else ()
        yield LabelledSet(path.stem, "nieves", table[:, :2], references)


def microscopy() -> Sets:
    return (data for data in localisations() if data.references)


def empty_microscopy() -> Sets:
    return (data for data in localisations() if not data.references)


def cytometry() -> Sets:
    """The barcode data of Ge and Sealfon's flowPeaks: 180,912 cells in 20 gates."""
    for table in map(_csv, _files("real/cytometry_barcode.csv.gz")):
        yield LabelledSet("barcode", "flowpeaks", table[:, :3], (table[:, 3].astype(int),))


def _archived(path: Path, source: str) -> LabelledSet:
    kind = path.parent.name
    with np.load(path) as arrays:
        rows, labels = arrays["X"].astype(np.float32), arrays["y"]
    metric = "cosine" if kind == "texts" else "euclidean"
    return LabelledSet(f"{kind}/{path.stem}", source, rows, (labels,), metric)


def measured() -> Sets:
    """Real rows of two and three columns. The source is the instrument or subject, as `ddpcr`.

    The `lidar` sets are licensed for non-commercial use: score on them, but never train.
    """
    return (_archived(path, path.stem.split("_")[0]) for path in _files("measured/*.npz"))


def domains() -> Sets:
    """Real wide rows. The source is `cells`, `images`, `markers` or `texts`."""
    return (_archived(path, path.parent.name) for path in _files("wide/*/*.npz"))

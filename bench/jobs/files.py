"""Readers, writers, saved models and the whole command line, beside pandas and its kin."""

import shutil
import subprocess
import sys
import tempfile
from functools import partial
from multiprocessing.util import Finalize
from pathlib import Path

import numpy as np

import dynaclust as dc
from harness import Job

PROGRAM = [sys.executable, "-m", "dynaclust"]
WITH_DBSCAN = """
import sys, dbscan, numpy, pandas
table = pandas.read_csv(sys.argv[1])
points = numpy.ascontiguousarray(table[["x", "y"]])
table["cluster"] = dbscan.DBSCAN(points, eps=float(sys.argv[3]), min_samples=20)[0]
table.to_csv(sys.argv[2], index=False)
"""
SHEET_SIZES = (100, 10_000, 100_000)
SIZES = (100, 1_000_000, 10_000_000)


def scratch():
    folder = Path(tempfile.mkdtemp(prefix="dynaclust-bench-"))
    Finalize(None, shutil.rmtree, [folder], exitpriority=0)  # A worker process skips atexit.
    return folder


def blobs(rows):
    """Thirty Gaussians on a 10% background, and each row's Gaussian or -1."""
    random = np.random.default_rng(3)
    centres = 8 + 16 * np.indices((6, 5)).reshape(2, -1).T + random.uniform(-3, 3, (30, 2))
    truth = np.where(random.random(rows) < 0.1, -1, random.integers(0, 30, rows))
    background = random.uniform(0, (96, 80), (rows, 2))
    return np.where(truth[:, None] < 0, background, random.normal(centres[truth], 1.2)), truth


def table_file(suffix, rows):
    import gzip

    import polars as pl

    path = scratch() / f"table{suffix}"
    frame = pl.DataFrame(blobs(rows)[0], schema=["x", "y"])
    match suffix:
        case ".csv.gz":
            path.write_bytes(gzip.compress(frame.write_csv().encode(), 1))
        case ".csv" | ".txt":
            frame.write_csv(path, separator="," if suffix == ".csv" else " ")
        case ".parquet":
            frame.write_parquet(path)
        case ".xlsx":
            frame.write_excel(path)
        case ".npy":
            np.save(path, frame.to_numpy())
    return path


def process(*arguments):
    """A call that runs a program to its end."""
    return partial(subprocess.run, list(map(str, arguments)), check=True, capture_output=True)


def our_command(path):
    return process(*PROGRAM, "cluster", path, "-o", path.with_stem("labelled"))


def dbscan_command(rows, path):
    # A ball that holds 20 rows at three times the background's density.
    eps = np.sqrt(20 / (np.pi * 3 * 0.1 * rows / (96 * 80)))
    return process(sys.executable, "-c", WITH_DBSCAN, path, path.with_stem("labelled"), min(eps, 3))


def agreement(path, _):
    from sklearn.metrics import adjusted_rand_score

    labels = dc.read_table(path.with_stem("labelled"), "cluster")["cluster"].to_numpy()
    return adjusted_rand_score(blobs(len(labels))[1], labels)


def our_reader(path):
    return partial(dc.read_table, path)


def pandas_reader(path):
    import pandas as pd

    readers = {".parquet": pd.read_parquet, ".xlsx": pd.read_excel}
    spaced = {"sep": r"\s+"} if path.suffix == ".txt" else {}
    return partial(readers.get(path.suffix, pd.read_csv), path, **spaced)


def our_writer(suffix, path):
    """This includes reading the input's cells again, as the command line does."""
    import polars as pl

    from dynaclust.base.runtime import Job as Work
    from dynaclust.files.opening import open_source
    from dynaclust.files.source import Options
    from dynaclust.files.writing import Destination, write_labelled

    source, labels = open_source(path, Options()), np.zeros(len(dc.read_table(path)), np.int32)
    destination = Destination.named(str(path.with_name(f"out{suffix}")))
    return partial(
        write_labelled, source, [pl.DataFrame({"cluster": labels})], destination, Work(), ["x", "y"]
    )


def pandas_writer(suffix, path):
    frame = pandas_reader(path)().assign(cluster=0)
    write = {".parquet": frame.to_parquet, ".xlsx": frame.to_excel}.get(suffix, frame.to_csv)
    return partial(write, path.with_name(f"out{suffix}"), index=False)


def matrix_file(items):
    import polars as pl
    from scipy.spatial.distance import cdist

    path, names, points = scratch() / "matrix.csv", [f"s{i}" for i in range(items)], blobs(items)[0]
    frame = pl.DataFrame(cdist(points, points), schema=names, orient="row")
    frame.insert_column(0, pl.Series("name", names)).write_csv(path, float_precision=5)
    return path


def image_file(side):
    from PIL import Image

    path = scratch() / "image.png"
    stripes = np.arange(side) // 20 % 2 * 100 + np.random.default_rng(0).integers(
        0, 30, (side, side)
    )
    Image.fromarray(stripes.astype(np.uint8)).save(path, compress_level=1)
    return path


def fitted(rows):
    return dc.FieldClustering().fit(blobs(rows)[0]), scratch() / "a.model"


def saving(save, fit):
    return partial(save, *fit)


def loading(save, load, fit):
    save(*fit)
    return partial(load, fit[1])


def joblib(name, *arguments):
    import joblib

    return getattr(joblib, name)(*arguments)


def ours(name, *arguments):
    return getattr(dc, name)(*arguments)


def jobs():
    yield Job("dynaclust --help", tuple, {"dynaclust": lambda _: process(*PROGRAM, "--help")})
    for rows in SIZES:
        yield Job(
            f"CSV to labelled CSV, {rows:,} rows",
            partial(table_file, ".csv", rows),
            {"dynaclust": our_command, "pandas with dbscan": partial(dbscan_command, rows)},
            agreement,
            ("pandas", "dbscan"),
            slow=rows > 10**6,
        )
    for suffix in (".csv", ".parquet"):
        make = partial(table_file, suffix, 10**8)
        yield Job(f"stream 100,000,000 rows, {suffix}", make, {"dynaclust": our_command}, slow=True)

    needs = ("pandas", "pyarrow")
    for suffix in (".csv", ".csv.gz", ".txt", ".parquet", ".npy", ".xlsx"):
        sizes = SHEET_SIZES if suffix == ".xlsx" else SIZES
        for rows in sizes:
            more = {"needs": needs, "slow": rows == sizes[-1]}
            readers = {"dynaclust": our_reader} | (
                {} if suffix == ".npy" else {"pandas": pandas_reader}
            )
            yield Job(
                f"read {suffix}, {rows:,} rows", partial(table_file, suffix, rows), readers, **more
            )
            if suffix not in (".txt", ".npy"):
                make = partial(table_file, ".parquet" if suffix == ".parquet" else ".csv", rows)
                writers = {
                    "dynaclust": partial(our_writer, suffix),
                    "pandas": partial(pandas_writer, suffix),
                }
                yield Job(f"write {suffix}, {rows:,} rows", make, writers, **more)
    for items in (100, 1500, 5000):
        readers = {
            "dynaclust": lambda path: partial(dc.read_distances, path),
            "pandas": pandas_reader,
        }
        make = partial(matrix_file, items)
        yield Job(f"read distances, {items:,} items", make, readers, needs=needs, slow=items > 1500)
    for side in (100, 2000, 6400):
        readers = {"dynaclust": lambda path: partial(dc.read_image, path)}
        yield Job(f"read PNG, {side:,} pixels square", partial(image_file, side), readers)

    pairs = {
        "dynaclust": (partial(ours, "save"), partial(ours, "load")),
        "joblib": (partial(joblib, "dump"), partial(joblib, "load")),
    }
    for rows in SIZES:
        savers = {name: partial(saving, pair[0]) for name, pair in pairs.items()}
        loaders = {name: partial(loading, *pair) for name, pair in pairs.items()}
        yield Job(f"save, {rows:,} rows", partial(fitted, rows), savers, slow=rows > 10**6)
        yield Job(f"load, {rows:,} rows", partial(fitted, rows), loaders, slow=rows > 10**6)


JOBS = list(jobs())

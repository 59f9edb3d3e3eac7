"""`dynaclust cluster` on each field's format, beside its library's own read and write and our fit.

Both sides fit two columns. Imports are left out, and each time is the best of up to seven runs.
"""

import argparse
import json
import tempfile
from contextlib import chdir
from pathlib import Path
from timeit import timeit

import anndata
import flowio
import h5py
import laspy
import numpy as np
import pandas as pd
import polars as pl
import shapely
from astropy.table import Table
from flowutils.compensate import compensate, get_spill
from trimesh.exchange.ply import load_ply

import dynaclust as dc
from dynaclust.cli import main
from dynaclust.files.writing import output_suffix
from jobs.files import blobs
from jobs.outputs import plotly_page

NAMES = ["x", "y", "z", "a", "b", "c"]
FORMATS = ["fcs", "h5ad", "fits", "vot", "ecsv", "hdf5", "las", "laz", "ply", "geojson", "parquet"]
OUTPUTS = {"scores": [], "summary": ["s.csv"], "outlines": ["o.geojson"], "report": ["r.html"]}


def make(path, rows):
    columns, kind = dict(zip(NAMES, rows.T, strict=True)), path.suffix
    if kind == ".fcs":
        spill = ",".join(["6", *NAMES, *map(str, (np.eye(6) + 0.01).ravel())])
        with path.open("wb") as file:
            flowio.create_fcs(file, (1e3 * rows).ravel(), NAMES, None, {"spillover": spill})
    elif kind == ".h5ad":
        obs = pd.DataFrame(columns).rename(index=str)
        components = np.tile(rows, 5).astype(np.float32)
        anndata.AnnData(components, obs, obsm={"X_pca": components}).write_h5ad(path)
    elif kind == ".hdf5":
        with h5py.File(path, "w") as file:
            file["locs"] = np.rec.fromarrays(rows.T, names=NAMES)
    elif kind in (".las", ".laz"):
        cloud = laspy.create(point_format=3)
        cloud.x, cloud.y, cloud.z = rows.T[:3]
        cloud.write(path)
    elif kind == ".ply":
        header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(rows)}"]
        header += [*(f"property float {name}" for name in NAMES), "end_header\n"]
        path.write_bytes("\n".join(header).encode() + rows.astype("<f4").tobytes())
    elif kind == ".geojson":
        features = [
            {
                "type": "Feature",
                "properties": {"a": a},
                "geometry": {"type": "Point", "coordinates": [x, y]},
            }
            for x, y, a in rows[:, :3].round(6).tolist()
        ]
        path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    elif kind == ".parquet":
        geo = {"primary_column": "shape", "columns": {"shape": {"encoding": "WKB"}}}
        table = pl.DataFrame(columns | {"shape": shapely.to_wkb(shapely.points(rows[:, :2]))})
        table.write_parquet(path, metadata={"geo": json.dumps(geo)})
    elif kind == ".csv":
        pl.DataFrame(columns).write_csv(path)
    else:
        Table(columns).write(path, format="votable" if kind == ".vot" else None)


def fitted(x, y):
    return dc.FieldClustering().fit_predict(np.column_stack([x, y]))


def theirs(path, out):
    """What a library cannot write goes to CSV by polars."""
    kind = path.suffix
    if kind == ".h5ad":
        data = anndata.read_h5ad(path)
        labels = fitted(data.obs["x"], data.obs["y"])
        data.obs["cluster"] = pd.Categorical(labels).rename_categories(str)
        data.write_h5ad(out)
    elif kind in (".las", ".laz"):
        cloud = laspy.read(path)
        cloud.add_extra_dim(laspy.ExtraBytesParams("cluster", np.int32))
        cloud["cluster"] = fitted(cloud.x, cloud.y)
        cloud.write(out)
    elif kind == ".geojson":
        document = json.loads(path.read_bytes())
        places = np.array([feature["geometry"]["coordinates"] for feature in document["features"]])
        for feature, label in zip(document["features"], fitted(*places.T).tolist(), strict=True):
            feature["properties"]["cluster"] = label
        out.write_text(json.dumps(document))
    elif kind == ".parquet":
        table = pl.read_parquet(path)
        places = shapely.get_coordinates(shapely.from_wkb(table["shape"].to_numpy()))
        table.with_columns(cluster=fitted(*places.T)).write_parquet(out, compression="snappy")
    elif kind in (".fits", ".vot", ".ecsv"):
        table = Table.read(path)
        table["cluster"] = fitted(table["x"], table["y"])
        table.write(out, format="votable" if kind == ".vot" else None, overwrite=True)
    else:
        table = read_only(path)
        labels = fitted(table["x"], table["y"])
        table.with_columns(cluster=labels).write_csv(out)
        return table["x", "y"].to_numpy(), labels
    return None


def read_only(path):
    if path.suffix == ".csv":
        return pl.read_csv(path)
    if path.suffix == ".fcs":
        data = flowio.FlowData(path)
        events = compensate(data.as_array(), get_spill(data.text["spillover"])[0])
        return pl.DataFrame(events, NAMES)
    if path.suffix == ".ply":
        with path.open("rb") as file:
            return pl.DataFrame(load_ply(file)["metadata"]["_ply_raw"]["vertex"]["data"])
    with h5py.File(path) as file:
        return pl.DataFrame(file["locs"][()])


def compare(case, rows):
    """The seconds of each side. An output is timed on CSV, and the page beside one of Plotly's."""
    path = Path("in.csv" if case in OUTPUTS else f"in.{case}")
    out = Path(f"out{output_suffix(path.name)}")
    make(path, rows)
    command = ["cluster", str(path), "-q", "-o", str(out), "--transform", "none"]
    command += [] if case in ("geojson", "parquet") else ["--columns", "x,y"]
    command += [f"--{case}", *OUTPUTS[case]] if case in OUTPUTS else []

    def ours():
        if main(command):
            raise RuntimeError(f"{case} failed")

    def library():
        labelled = theirs(path, out)
        if case == "report":
            plotly_page(labelled)()

    runs = []
    while len(runs) < 7 and np.sum(runs) < 4:
        runs.append([timeit(way, "gc.enable()", number=1) for way in (ours, library)])
    return np.min(runs, axis=0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=int)
    parser.add_argument("cases", nargs="*", default=[*FORMATS, *OUTPUTS])
    chosen = parser.parse_args()
    others = np.random.default_rng(0).normal(size=(chosen.rows, len(NAMES) - 2))
    rows = np.c_[blobs(chosen.rows)[0], others]
    print("| Case | Ours, ms | Library and fit | Ratio |")
    for case in chosen.cases:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            own, other = 1e3 * compare(case, rows)
        print(f"| {case} | {own:,.1f} | {other:,.1f} | {own / other:.2f} |", flush=True)

"""Each field's formats: our reading and writing beside its library's own, in CPU time.

The libraries are imported first. The fit is left out, and its labels are made up.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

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

from dynaclust.base.runtime import Job
from dynaclust.files.source import Options
from dynaclust.files.table import open_table
from dynaclust.files.writing import Destination, output_suffix, write_labelled

NAMES = ["x", "y", "z", "a", "b", "c"]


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
        cloud.x, cloud.y, cloud.z = 100 * rows.T[:3]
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
    else:
        Table(columns).write(path, format="votable" if kind == ".vot" else None)


def theirs(path, out, labels):
    """Pauses once the file is read. What a library cannot write goes to CSV by polars."""
    kind = path.suffix
    if kind == ".h5ad":
        data = anndata.read_h5ad(path)
        yield
        data.obs["cluster"] = pd.Categorical(labels).rename_categories(str)
        data.write_h5ad(out)
    elif kind in (".las", ".laz"):
        cloud = laspy.read(path)
        _ = cloud.xyz
        yield
        cloud.add_extra_dim(laspy.ExtraBytesParams("cluster", np.int32))
        cloud["cluster"] = labels
        cloud.write(out)
    elif kind == ".geojson":
        document = json.loads(path.read_bytes())
        np.array([feature["geometry"]["coordinates"] for feature in document["features"]])
        yield
        for feature, label in zip(document["features"], labels.tolist(), strict=True):
            feature["properties"]["cluster"] = label
        out.write_text(json.dumps(document))
    elif kind == ".parquet":
        table = pl.read_parquet(path)
        shapely.get_coordinates(shapely.from_wkb(table["shape"].to_numpy()))
        yield
        table.with_columns(cluster=labels).write_parquet(out, compression="snappy")
    elif kind in (".fits", ".vot", ".ecsv"):
        table = Table.read(path)
        yield
        table["cluster"] = labels
        table.write(out, format="votable" if kind == ".vot" else None, overwrite=True)
    else:
        columns = read_only(path)
        yield
        pl.DataFrame(columns).with_columns(cluster=labels).write_csv(out)


def read_only(path):
    if path.suffix == ".fcs":
        data = flowio.FlowData(path)
        return compensate(data.as_array(), get_spill(data.text["spillover"])[0])
    if path.suffix == ".ply":
        with path.open("rb") as file:
            return load_ply(file)["metadata"]["_ply_raw"]["vertex"]["data"]
    with h5py.File(path) as file:
        return file["locs"][()]


def ours(path, out, labels):
    with open_table(path, Options(), job := Job(1)) as table:
        yield
        added = pl.DataFrame({"cluster": labels})
        write_labelled(table.source, [added], Destination.named(str(out)), job)


def seconds(steps):
    start = time.process_time()
    next(steps)
    middle = time.process_time()
    next(steps, None)
    return middle - start, time.process_time() - middle


if __name__ == "__main__":
    kinds = "fcs h5ad fits vot ecsv hdf5 las laz ply geojson parquet"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=int)
    parser.add_argument("suffixes", nargs="*", default=kinds.split())
    chosen = parser.parse_args()
    rows = np.random.default_rng(0).normal(size=(chosen.rows, len(NAMES)))
    labels = np.arange(chosen.rows, dtype=np.int32) % 20
    print("| Format | Read, ms | Write | Library's read | Its write | Ratio |")
    for suffix in chosen.suffixes:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"in.{suffix}")
            out, runs, start = path.with_name(f"out{output_suffix(path.name)}"), [], time.time()
            make(path, rows)
            while not runs or (len(runs) < 5 and time.time() < start + 8):
                runs.append([seconds(way(path, out, labels)) for way in (ours, theirs)])
        best = 1e3 * np.min(runs, axis=0)
        cells = [f"{time:,.{int(time < 10)}f}" for time in best.ravel()]
        print("", suffix, *cells, f"{best[0].sum() / best[1].sum():.1f}", "", sep=" | ", flush=True)

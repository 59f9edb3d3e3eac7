"""Small stand-ins for the files that the worked examples take the reader to have."""

import json

import anndata
import flowio
import h5py
import numpy as np
import polars as pl
from astropy.table import Table


def write_worked_files(folder):
    random = np.random.default_rng(0)

    def groups(columns):
        return random.normal(np.repeat(6 * np.eye(3, columns), 150, axis=0), 0.5)

    for name in ("control", "treated"):
        with (folder / f"{name}.fcs").open("wb") as file:
            events = 150 * np.sinh(groups(3)).ravel()
            flowio.create_fcs(
                file, events.tolist(), ["B1-A", "B2-A", "B3-A"], ["CD4", "CD8", "CD19"]
            )
    cells = anndata.AnnData(groups(20), obsm={"X_pca": groups(5), "X_umap": groups(2)})
    cells.write_h5ad(folder / "pbmc.h5ad")
    errors = random.uniform(0, 0.06, 450)
    with h5py.File(folder / "locs.hdf5", "w") as file:
        file["locs"] = np.rec.fromarrays([*groups(2).T, errors], names="x,y,lpx")
    names = ["pmra", "pmdec", "parallax", "ra", "dec", "parallax_error"]
    Table(np.c_[groups(5), 4 * errors], names=names).write(folder / "gaia.fits")
    points = [{"type": "Point", "coordinates": place} for place in groups(2).tolist()]
    features = [{"type": "Feature", "properties": {}, "geometry": point} for point in points]
    collection = {"type": "FeatureCollection", "features": features}
    (folder / "quakes.geojson").write_text(json.dumps(collection))
    reviews = {"text": [f"review {at}" for at in range(450)], "embedding": groups(16)}
    pl.DataFrame(reviews).write_parquet(folder / "reviews.parquet")

"""Each field's own files: made with its library, read, and written back with all else kept."""

import gzip
import json
import sys
from pathlib import Path

import anndata
import flowio
import h5py
import laspy
import numpy as np
import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest
import shapely
from astropy import units
from astropy.io import fits
from astropy.table import MaskedColumn, QTable, Table
from astropy.time import Time
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_matrix
from sklearn.neighbors import kneighbors_graph

import dynaclust as dc
from dynaclust.cli import main

ROWS = 300
GROUP = np.repeat([0, 1], [180, 120])
POINTS = np.random.default_rng(0).normal(12.0 * GROUP[:, None], 1, (ROWS, 3)).round(3)
X, Y, Z = POINTS.T
SIGNALS = 150 * np.sinh(POINTS[:, :2] / 3 + 1)
SPILL = np.array([[1, 0.3], [0.1, 1]])


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def cluster(*arguments):
    assert main(["cluster", "-q", *arguments]) == 0


def labels_of(*arguments):
    cluster(*arguments, "-o", "labels.npy")
    labels = np.load("labels.npy")
    assert labels.max() >= 0
    return labels


def write_fcs(name, events, channels, labels=None, **text):
    with Path(name).open("wb") as file:
        flowio.create_fcs(file, events.ravel().tolist(), channels, labels, text)


def make_fcs(name):
    events = np.column_stack([np.arange(ROWS), 1e4 + Z, SIGNALS @ SPILL, Z, X])
    channels = ["Time", "FSC-A", "FITC-A", "PE-A", "APC-A", "PE-H"]
    labels = ["", "", "CD4", "CD8", "", "CD8"]
    write_fcs(name, events, channels, labels, spillover="2,PE-A,FITC-A,1,0.1,0.3,1")


def make_h5ad(name, pca=True, genes=60):
    obs = pd.DataFrame(
        {
            "cluster": pd.Categorical(["a", "b", None] * 100),
            "n_genes": np.arange(ROWS),
            "count": pd.array([1, None] * 150, "Int64"),
        },
        [f"cell{i}" for i in range(ROWS)],
    )
    counts = np.random.default_rng(1).poisson(0.5, (ROWS, genes)).astype(np.float32)
    data = anndata.AnnData(csr_matrix(counts), obs, uns={"note": "kept"}, layers={"raw": counts})
    data.var_names = [f"gene{i}" for i in range(genes)]
    data.obsm = {"X_umap": POINTS[::-1, :2], **({"X_pca": POINTS} if pca else {})}
    data.write_h5ad(name)
    return data


def stars():
    table = Table({"pmra": X, "pmdec": Y, "name": [f"star {i}" for i in range(ROWS)]})
    table["source_id"] = np.arange(ROWS) + 2**60
    table["visits"] = MaskedColumn(np.arange(ROWS) % 7, mask=np.arange(ROWS) == 3)
    table["cluster"] = GROUP + 5
    table["pmra"].unit = "mas/yr"
    return table


def make_fits(name):
    table = fits.table_to_hdu(stars())
    more = [
        fits.Column("flags", "I", bzero=2**15, array=np.arange(ROWS, dtype=np.uint16) + 60_000),
        fits.Column("seen", "L", array=GROUP > 0),
        fits.Column("flux", "2E", array=POINTS[:, :2]),
        fits.Column("epochs", "PJ()", array=[np.arange(i % 3 + 1) for i in range(ROWS)]),
    ]
    table = fits.BinTableHDU.from_columns(table.columns + fits.ColDefs(more), name="STARS")
    table.header["SURVEY"] = ("Gaia", "a comment")
    image = fits.PrimaryHDU(np.arange(6, dtype=np.uint16).reshape(2, 3))
    fits.HDUList([image, table, fits.ImageHDU(np.eye(2))]).writeto(name, checksum=True)


def make_hdf5(name):
    with h5py.File(name, "w") as file:
        file["locs"] = np.rec.fromarrays([np.arange(ROWS), X, Y, Z], names="frame,x,y,photons")


def make_las(name):
    cloud = laspy.create(point_format=3, file_version="1.2")
    cloud.header.scales, cloud.header.offsets = [0.001] * 3, [5e5, 4e6, 0]
    cloud.x, cloud.y, cloud.z = X + 5e5, Y + 4e6, Z
    cloud.classification = GROUP + 2
    cloud.add_extra_dim(laspy.ExtraBytesParams("cluster", np.uint8))
    cloud["cluster"] = GROUP + 5
    cloud.vlrs.append(laspy.VLR("survey", 1, "kept", b"data"))
    cloud.write(name)


def make_ply(name):
    form = "ascii" if "text" in name else "binary_big_endian"
    properties = "".join(f"property double {axis}\n" for axis in ("x", "y", "z", "nx"))
    with Path(name).open("wb") as file:
        file.write(f"ply\nformat {form} 1.0\nelement vertex {ROWS}\n{properties}".encode())
        file.write(b"end_header\n")
        rows = np.column_stack([POINTS, X])
        np.savetxt(file, rows) if form == "ascii" else file.write(rows.astype(">f8").tobytes())


def shapes():
    points = shapely.points(X, Y)
    points[0] = shapely.box(X[0] - 1, Y[0] - 1, X[0] + 1, Y[0] + 1)
    return points


def make_geojson(name):
    features = [
        {
            "type": "Feature",
            "id": f"q{i}",
            "properties": {"mag": i / 10, "cluster": "=Zoë", "mixed": [1, "a", {"b": 2}][i % 3]},
            "geometry": shapely.geometry.mapping(shape),
        }
        for i, shape in enumerate(shapes())
    ]
    Path(name).write_text(json.dumps({"features": features, "type": "FeatureCollection", "n": 1}))


def make_geoparquet(name, geometry=None, **column):
    geo = {"primary_column": "shape", "columns": {"shape": {"encoding": "WKB", **column}}}
    geometry = shapely.to_wkb(shapes()).tolist() if geometry is None else geometry
    table = pl.DataFrame({"mag": np.arange(ROWS) / 10, "shape": geometry})
    table.write_parquet(name, metadata={"geo": json.dumps(geo)})


MOTIONS = {"pmra": X, "pmdec": Y}
PLACES = {"longitude": X, "latitude": Y}
CLOUD = {"x": X + 5e5, "y": Y + 4e6, "z": Z}
# Each file's maker, its format's name, and the columns that it gives by default.
FILES = {
    "a.fcs": (make_fcs, "FCS", {"CD4": X / 3 + 1, "CD8": Y / 3 + 1}),
    "a.h5ad": (make_h5ad, "h5ad", {f"X_pca[{i}]": POINTS[:, i] for i in range(3)}),
    "a.fits": (make_fits, "FITS", None),
    "a.vot": (lambda name: stars().write(name, format="votable"), "VOTable", MOTIONS),
    "a.ecsv": (lambda name: stars().write(name), "ECSV", MOTIONS),
    "a.hdf5": (make_hdf5, "HDF5", {"x": X, "y": Y}),
    "a.las": (make_las, "LAS", CLOUD),
    "a.laz": (make_las, "LAZ", CLOUD),
    "a.ply": (make_ply, "PLY", {"x": X, "y": Y, "z": Z}),
    "text.ply": (make_ply, "PLY", {"x": X, "y": Y, "z": Z}),
    "a.geojson": (make_geojson, "GeoJSON", PLACES),
    "a.parquet": (make_geoparquet, "arquet", PLACES),
}


@pytest.mark.parametrize("name", FILES)
def test_a_format_gives_its_usual_columns_and_any_output(name):
    make, _, expected = FILES[name]
    make(name)
    Path("packed").write_bytes(gzip.compress(Path(name).read_bytes()))
    asked, expected = (None, expected) if expected else ("pmra,pmdec", MOTIONS)
    for path in (name, "packed"):
        table = dc.read_table(path, asked)
        assert table.columns == list(expected)
        assert_allclose(table.to_numpy().T, list(expected.values()), rtol=0, atol=1e-4)
    options = [name, *["--columns", asked] * bool(asked)]
    labels = labels_of(*options)
    for output, read in [("o.csv", pl.read_csv), ("o.parquet", pl.read_parquet)]:
        cluster(*options, "-o", output)
        assert_array_equal(read(output)["cluster"], labels)
    cluster(*options, "-o", "o.xlsx")
    assert_array_equal(pd.read_excel("o.xlsx")["cluster"], labels)


@pytest.mark.parametrize("share", [0.03, 0.5, 0.93])
@pytest.mark.parametrize("name", FILES)
def test_a_file_that_is_cut_short_is_refused_by_its_format(name, share):
    make, kind, _ = FILES[name]
    make(name)
    whole = Path(name).read_bytes()
    end = int(share * len(whole))
    if name == "a.ecsv":  # It has no count of rows, so only a broken line can show.
        end = whole.index(b"\n", end) + 3 if share > 0.1 else 60
    Path(name).write_bytes(whole[:end])
    with pytest.raises(ValueError, match=f"(?i){name}: .*{kind}"):
        dc.read_table(name, "pmra" if name == "a.fits" else None)


@pytest.mark.parametrize(
    ("name", "module", "extra"),
    [
        ("a.fcs", "flowio", "fcs"),
        ("a.h5ad", "anndata", "h5ad"),
        ("a.h5ad", "h5py", "h5ad"),
        ("a.ecsv", "astropy.table", "astronomy"),
        ("a.laz", "lazrs", "las"),
        ("a.parquet", "shapely", "geo"),
    ],
)
def test_a_missing_library_is_named_with_its_command(name, module, extra, monkeypatch, capsys):
    FILES[name][0](name)
    monkeypatch.setitem(sys.modules, module, None)
    assert main(["cluster", name]) == 1
    assert f'pip install "dynaclust[{extra}]"' in capsys.readouterr().err


@pytest.mark.parametrize("name", FILES)
def test_a_pooled_file_without_a_chosen_row_gets_an_output_without_rows(name):
    FILES[name][0](name)
    columns = ["gene0", "gene1"] if name == "a.h5ad" else list(FILES[name][2] or MOTIONS)
    pl.DataFrame(dict.fromkeys(columns, 1e7 + Z)).write_csv("far.csv")
    options = ["-c", ",".join(columns), "--transform", "none", "--summary", "s.csv", "-o", "o/"]
    assert (
        main(["cluster", name, "far.csv", "--pool", "--where", f"{columns[0]} > 1e6", *options])
        == 0
    )
    assert pl.read_csv("s.csv")[name].sum() == 0 < pl.read_csv("s.csv")["far.csv"].sum()
    with pytest.raises(ValueError, match="no rows"):
        dc.read_table(next(Path("o").glob(f"{Path(name).stem}.*")), columns)


def test_fcs_says_what_it_did_and_knows_channels_by_either_name(capsys):
    make_fcs("a.fcs")
    assert main(["cluster", "a.fcs", "-o", "o.csv", "--save", "m"]) == 0
    said = capsys.readouterr().err
    for words in ("Compensated 2", "arcsinh:150", "FSC-A (scatter)", "APC-A (no marker)"):
        assert words in said
    written = pl.read_csv("o.csv")
    assert_allclose(written["CD4", "CD8"].to_numpy(), SIGNALS, atol=0.01)
    mixed = dc.read_table("a.fcs", "fitc-a,FSC-A")
    assert_allclose(mixed.to_numpy().T, [X / 3 + 1, 1e4 + Z], atol=1e-3)


@pytest.mark.parametrize("options", ["", "--transform arcsinh:500", "--transform none"])
def test_the_command_s_model_takes_an_fcs_file_as_read_table_gives_it(options):
    make_fcs("a.fcs")
    assert main(f"cluster a.fcs -q -o o.npy --save m {options}".split()) == 0
    model, table = dc.load("m"), dc.read_table("a.fcs")
    assert_array_equal(model.predict(table), np.load("o.npy"))
    outline = shapely.geometry.shape(model.outlines(table)["features"][0]["geometry"])
    assert shapely.intersects_xy(outline, *SIGNALS[np.load("o.npy") == 0].T).all()
    with pytest.raises(ValueError, match="these are not transformed"):
        model.predict(dc.read_table("a.fcs", transform="none"))


def test_a_model_from_python_predicts_an_fcs_file_as_read_table_gave_it():
    make_fcs("a.fcs")
    model = dc.FieldClustering().fit(dc.read_table("a.fcs"))
    dc.save(model, "m")
    assert main(["predict", "m", "a.fcs", "-q", "-o", "o.npy"]) == 0
    assert_array_equal(np.load("o.npy"), model.labels_)


def test_mass_cytometry_and_transformed_exports():
    channels = ["Event_length", "Nd142Di", "Sm152Di", "Ir191Di", "Pd102Di"]
    labels = ["", "142Nd_CD19", "152Sm_CD3", "191Ir_DNA1", "102Pd"]
    write_fcs("mass.fcs", np.column_stack([Z, SIGNALS, SIGNALS]), channels, labels)
    assert_allclose(dc.read_table("mass.fcs").to_numpy(), np.arcsinh(SIGNALS / 5), atol=1e-4)
    write_fcs("done.fcs", POINTS[:, :2], ["A", "B"], spillover="2,A,B,1,0.1,0.3,1")
    assert_allclose(dc.read_table("done.fcs").to_numpy(), POINTS[:, :2], atol=1e-4)
    write_fcs("comp.fcs", SIGNALS, ["Comp-A", "Comp-B"], spillover="2,A,B,1,0.1,0.3,1")
    with pytest.warns(UserWarning, match="not compensated"):
        assert_allclose(dc.read_table("comp.fcs", transform="none").to_numpy(), SIGNALS, atol=0.01)


SOME = pytest.mark.parametrize("filtered", [False, True])


def written_back(name, output, column, filtered, *options):
    """The rows that are kept, and their labels."""
    options = [name, *options, *["--where", f"{column} <> 0"] * filtered]
    cluster(*options, "--scores", "-o", output)
    return labels_of(*options)


@SOME
def test_h5ad_is_written_back(filtered):
    before = make_h5ad("a.h5ad")[int(filtered) :]
    labels = written_back("a.h5ad", "o.h5ad", "n_genes", filtered)
    after = anndata.read_h5ad("o.h5ad")
    assert after.obs["cluster"].tolist() == list(map(str, labels))
    assert after.obs["cluster"].dtype == "category"
    assert after.obs["membership"].between(0, 1).all()
    assert after.obs.iloc[:, :3].equals(before.obs.rename(columns={"cluster": "cluster_old"}))
    assert (after.X != before.X).nnz == 0
    assert after.uns == {"note": "kept"}
    assert_array_equal(after.layers["raw"], before.layers["raw"])
    assert_array_equal(after.obsm["X_umap"], before.obsm["X_umap"])


def test_h5ad_without_components():
    data = make_h5ad("a.h5ad", pca=False)
    with pytest.raises(ValueError, match=r"no X_pca.*X_umap"):
        dc.read_table("a.h5ad")
    assert_array_equal(dc.read_table("a.h5ad", "X_umap"), data.obsm["X_umap"])
    assert_array_equal(dc.read_table("a.h5ad", "gene7,gene2"), data.layers["raw"][:, [7, 2]])
    panel = make_h5ad("panel.h5ad", pca=False, genes=5)
    assert_array_equal(dc.read_table("panel.h5ad"), panel.layers["raw"])


@SOME
def test_fits_is_written_back(filtered):
    make_fits("a.fits")
    labels = written_back("a.fits", "o.fits", "flags - 60000", filtered, "-c", "pmra,pmdec")
    with fits.open("a.fits") as before, fits.open("o.fits", checksum=True) as after:
        assert [unit.verify_checksum() for unit in after] == [1, 1, 1]
        for at in (0, 2):
            assert_array_equal(after[at].data, before[at].data)
        old, new = before["STARS"], after["STARS"]
        assert new.header.comments["SURVEY"] == "a comment"
        assert new.columns["pmra"].unit == old.columns["pmra"].unit
        assert new.columns["visits"].null == old.columns["visits"].null
        assert_array_equal(new.data["cluster"], labels)
        for was, now in zip(old.columns.names, new.columns.names, strict=False):
            assert now == was.replace("cluster", "cluster_old")
            for cell, kept in zip(old.data[was][int(filtered) :], new.data[now], strict=True):
                assert np.array_equal(cell, kept), was


def test_a_fits_table_of_text_is_written_back():
    columns = [fits.Column("x", "F9.3", array=X), fits.Column("y", "F9.3", array=Y)]
    fits.TableHDU.from_columns(columns).writeto("a.fits")
    labels = written_back("a.fits", "o.fits", "x", True)
    after = fits.getdata("o.fits")
    assert_array_equal([after["x"], after["y"], after["cluster"]], [X, Y, labels])
    assert 0 < after["membership"].max() <= 1


@pytest.mark.parametrize("output", ["o.ecsv", "o.vot", "o.fits"])
def test_astropy_tables_keep_units_and_gaps(output):
    stars().write("a.ecsv")
    labels = written_back("a.ecsv", output, "pmra", True)
    after = Table.read(output)
    assert_array_equal(after["cluster"], labels)
    assert after["pmra"].unit == "mas/yr"
    assert np.flatnonzero(after["visits"].mask).tolist() == [3]
    assert_array_equal(after["source_id"], stars()["source_id"])


def test_a_masked_cell_is_missing_and_times_are_no_obstacle():
    table = stars()
    table["seen"] = Time(59000 + X, format="mjd")
    table.write("a.ecsv")
    assert np.flatnonzero(np.isnan(dc.read_table("a.ecsv", "visits").to_numpy())).tolist() == [3]
    cluster("a.ecsv", "-o", "o.csv")
    assert pl.read_csv("o.csv")["visits"].null_count() == 1


def test_a_votable_that_points_elsewhere_is_not_followed(tmp_path):
    stars().write("a.fits")
    rows = f'<FITS extnum="1"><STREAM href="{(tmp_path / "a.fits").as_uri()}"/></FITS>'
    table = f'<TABLE><FIELD name="pmra" datatype="double"/><DATA>{rows}</DATA></TABLE>'
    Path("a.vot").write_text(f"<VOTABLE><RESOURCE>{table}</RESOURCE></VOTABLE>")
    with pytest.raises(ValueError, match="another address"):
        dc.read_table("a.vot")


def test_one_of_several_tables_is_named():
    with h5py.File("a.h5", "w") as file:
        file["matrix"], file["run/x"], file["run/y"] = POINTS, Y, Z
    with pytest.raises(ValueError, match="--sheet: matrix, run"):
        dc.read_table("a.h5")
    assert_array_equal(dc.read_table("a.h5", sheet="1"), POINTS)
    assert_array_equal(dc.read_table("a.h5", sheet="/run"), POINTS[:, 1:])
    fits.PrimaryHDU(np.eye(3)).writeto("image.fits")
    with pytest.raises(ValueError, match="FITS file holds no table"):
        dc.read_table("image.fits")


def test_picassos_depth_is_put_in_pixels():
    with h5py.File("a.hdf5", "w") as file:
        file["locs"] = np.rec.fromarrays([X, Y, 130 * Z, Z], names="x,y,z,lpx")
    assert dc.read_table("a.hdf5").columns == ["x", "y"]
    Path("a.yaml").write_text("Width: 512\n---\nPixelsize: 130\n")
    assert_allclose(dc.read_table("a.hdf5").to_numpy(), POINTS)


@SOME
@pytest.mark.parametrize("output", ["o.las", "o.laz"])
def test_las_is_written_back(output, filtered):
    make_las("a.laz")
    labels = written_back("a.laz", output, "classification - 3", filtered)
    before, after = laspy.read("a.laz"), laspy.read(output)
    assert after.header.are_points_compressed == (output == "o.laz")
    assert_array_equal(after["cluster"], labels)
    assert after.vlrs.get_by_id("survey")[0].record_data == b"data"
    for name in before.point_format.dimension_names:
        kept = np.asarray(before[name])[: len(labels)]
        assert_array_equal(after[name.replace("cluster", "cluster_old")], kept)


@SOME
def test_geojson_is_written_back(filtered):
    make_geojson("a.geojson")
    labels = written_back("a.geojson", "o.geojson", "mag", filtered)
    before, after = (json.loads(Path(name).read_bytes()) for name in ("a.geojson", "o.geojson"))
    before["features"] = before["features"][int(filtered) :]
    for feature, label in zip(after["features"], labels, strict=True):
        own = feature["properties"]
        assert own["cluster"] == label
        assert 0 <= own.pop("membership") <= 1 >= own.pop("outlier_score")
        own["cluster"] = own.pop("cluster_old")
    assert after == before


def test_features_without_a_place_and_other_json():
    geometries = [None, {"type": "Polygon", "coordinates": []}]
    geometries.append({"type": "Point", "coordinates": [5e5, 4e6, 9]})
    features = [{"type": "Feature", "properties": None, "geometry": each} for each in geometries]
    Path("a.json").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    assert_array_equal(dc.read_table("a.json")["x"], [np.nan, np.nan, 5e5])
    Path("b.json").write_text('{"features": [1, 2]}')
    with pytest.raises(ValueError, match="only a GeoJSON"):
        dc.read_table("b.json")


@SOME
def test_geoparquet_is_written_back(filtered):
    make_geoparquet("a.parquet")
    labels = written_back("a.parquet", "o.parquet", "mag", filtered)
    geo = pl.read_parquet_metadata("a.parquet")["geo"]
    assert pl.read_parquet_metadata("o.parquet")["geo"] == geo
    assert pq.read_schema("o.parquet").metadata[b"geo"].decode() == geo
    after = pl.read_parquet("o.parquet").drop("membership", "outlier_score")
    assert after.drop("cluster").equals(pl.read_parquet("a.parquet")[int(filtered) :])
    assert_array_equal(after["cluster"], labels)


def test_geoparquet_of_native_points_on_a_projected_map():
    system = {"type": "ProjectedCRS", "base_crs": {"type": "GeographicCRS"}}
    points = pl.DataFrame({"x": X, "y": Y}).to_struct()
    make_geoparquet("a.parquet", points, encoding="point", crs=system)
    assert dc.read_table("a.parquet").equals(points.struct.unnest())


def test_a_format_is_written_only_from_its_own_kind(capsys):
    make_ply("a.ply")
    assert main(["cluster", "a.ply", "-o", "o.h5ad"]) == 1
    assert "only from an h5ad file" in capsys.readouterr().err
    assert not Path("o.h5ad").exists()


def test_astropy_tables_and_records_fit_directly():
    gappy = np.where(np.arange(ROWS) == 3, np.nan, X)
    table = Table({"a": MaskedColumn(X, mask=np.isnan(gappy), unit=units.mas), "b": Y})
    records = np.rec.fromarrays([gappy, Y], dtype=[("a", ">f8"), ("b", ">f8")])
    with pytest.warns(UserWarning, match="NaN"):
        expected = dc.FieldClustering().fit_predict(np.column_stack([gappy, Y]))
    for rows in (table, QTable(table), table.as_array(), records):
        with pytest.warns(UserWarning, match="1 rows hold NaN"):
            model = dc.FieldClustering().fit(rows)
        assert_array_equal(model.labels_, expected)
        assert_array_equal(model.predict(rows), expected)
        assert model.feature_names_in_.tolist() == ["a", "b"]
    with pytest.raises(ValueError, match="'name' does not hold numbers"):
        dc.FieldClustering().fit(stars())


@pytest.mark.parametrize("kind", [dc.FieldClustering, dc.SpikingClustering])
def test_connectivities_are_not_taken_for_distances(kind):
    distances = kneighbors_graph(POINTS, 14, mode="distance")
    gaps = distances.data.reshape(ROWS, -1)
    weights = distances.copy()
    weights.data = np.exp(-5 * (gaps - gaps.min(axis=1, keepdims=True))).ravel()
    weights = weights + weights.T - weights.multiply(weights.T)
    for matrix in (weights, weights.toarray()):
        with pytest.raises(ValueError, match="connectivities"):
            kind(metric="precomputed").fit(matrix)
    assert kind(metric="precomputed").fit(distances / distances.max()).n_clusters_ > 0

"""Outlines are judged by GEOS, against whatever labels the model gives."""

import json
import pickle

import numpy as np
import polars as pl
import pytest
import shapely
from shapely.geometry import shape

import dynaclust as dc
from dynaclust.cli import main
from dynaclust.data.scaling import Scaling
from dynaclust.views.outlines import feature_collection


def ring_and_blobs(seed=0):
    random = np.random.default_rng(seed)
    turn = random.uniform(0, 2 * np.pi, 1500)
    ring = 5 * np.c_[np.cos(turn), np.sin(turn)] + random.normal(0, 0.2, (1500, 2))
    blobs = random.normal(np.repeat([[0, 0], [12, 0], [16, 0]], 300, axis=0), 0.6)
    return np.vstack([ring, blobs]), np.repeat([0, 1, 2, 3], [1500, 300, 300, 300])


def shapes(collection):
    """Checked against RFC 7946, after a trip through JSON."""
    collection = json.loads(json.dumps(collection, allow_nan=False))
    assert collection["type"] == "FeatureCollection"
    found = []
    for cluster, feature in enumerate(collection["features"]):
        assert feature["properties"]["cluster"] == cluster
        found.append(shape(feature["geometry"]))
        assert found[-1].is_valid, shapely.is_valid_reason(found[-1])
        for part in shapely.get_parts(found[-1]):
            assert part.exterior.is_ccw
            assert not any(hole.is_ccw for hole in part.interiors)
    return found


def traced(X, labels, on_sphere=False):
    summary = {"size": np.bincount(labels[labels >= 0])}
    scaling = Scaling(("x", "y"), np.zeros(2), np.full(2, np.degrees(1)))
    return shapes(feature_collection(X, labels, summary, scaling, on_sphere))


def share_held(found, X, labels):
    held = [shapely.intersects_xy(own, *X[labels == at].T) for at, own in enumerate(found)]
    return np.concatenate(held).mean()


@pytest.mark.parametrize("units", [[1, 1], [1e-9, 1e-9], [1, 1e4]])
def test_a_ring_has_a_hole_and_neighbours_hardly_overlap(units):
    X, labels = ring_and_blobs()
    X = (X + 1e6) * units
    ring, inner, left, right = found = traced(X, labels)
    assert share_held(found, X, labels) == 1
    assert len(ring.interiors) == 1
    assert ring.disjoint(inner)
    assert left.intersection(right).area < 0.02 * left.area


@pytest.mark.parametrize("rows", [100, 30_000])
def test_the_area_is_near_the_true_one(rows):
    (square,) = traced(np.random.default_rng(0).random((rows, 2)), np.zeros(rows, int))
    assert square.area == pytest.approx(1, abs=0.3 if rows == 100 else 0.05)
    assert not square.interiors


@pytest.mark.parametrize("seed", range(30))
def test_any_rows_and_labels_give_valid_polygons_that_hold_them(seed):
    random = np.random.default_rng(seed)
    rows = random.choice([1, 2, 5, 60, 400])
    X = [
        random.standard_cauchy((rows, 2)),
        random.integers(4, size=(rows, 2)).astype(float),
        random.random((rows, 1)) * [1, seed % 2],
        np.vstack([[1e12, -9999], random.normal(size=(rows - 1, 2))]),
        random.normal(5e6, 1, (rows, 2)).astype(np.float32),
    ][seed % 5]
    labels = np.unique(random.integers(3, size=rows), return_inverse=True)[1]
    assert share_held(traced(X, labels), X, labels) == 1


def test_a_far_stray_leaves_the_rest_as_it_was():
    X = np.random.default_rng(0).random((500, 2))
    (alone,) = traced(X, np.zeros(500, int))
    (both,) = traced(np.vstack([X, [1e9, 0]]), np.zeros(501, int))
    assert both.area == pytest.approx(alone.area, rel=0.02)


@pytest.mark.parametrize("west", [-180, 0])
def test_the_sphere_is_cut_at_the_seam_and_the_pole(west):
    random = np.random.default_rng(0)
    X = np.vstack(
        [random.normal([10, west], 2, (400, 2)), random.uniform([88, 0], [90, 360], (400, 2))]
    )
    X[:, 1] = (X[:, 1] - west) % 360 + west
    labels = np.repeat([0, 1], 400)
    found = traced(X, labels, on_sphere=True)
    assert share_held(found, X[:, ::-1], labels) == 1
    assert all(shapely.box(west, -90, west + 360, 90).covers(each) for each in found)
    assert found[0].area < 400


FIELD = dc.NeuralField(dc.DifferenceOfGaussians(1, 0.2, 0.7, 2), h=0.16, input_sigma=0.2, margin=1)


@pytest.mark.parametrize(
    "options",
    [{}, {"noise": False}, {"metric": "cityblock"}, {"metric": "mahalanobis"}, {"field": FIELD}],
    ids=str,
)
def test_a_model_outlines_its_rows_before_and_after_saving(options, tmp_path):
    X = np.random.default_rng(0).normal(np.repeat([[1, 1], [5, 5]], 300, axis=0), 0.3)
    model = dc.FieldClustering(**options).fit(X)
    collection = model.outlines()
    assert share_held(shapes(collection), X, model.labels_) == 1
    sizes = [feature["properties"]["size"] for feature in collection["features"]]
    assert sizes == model.summary()["size"].to_list()

    dc.save(model, tmp_path / "model")
    loaded = dc.load(tmp_path / "model")
    assert loaded.outlines(X) == collection
    probed = shapes(loaded.outlines())
    assert share_held(probed, X, model.labels_) >= (0.95 if "field" in options else 1)
    assert shapely.union_all(probed).area < 4 * shapely.union_all(shapes(collection)).area


def test_rows_that_are_gone_or_were_never_kept_are_not_needed():
    X = ring_and_blobs()[0]
    reused = X.copy()
    models = [dc.FieldClustering().fit(reused), dc.FieldClustering().partial_fit(X)]
    reused[:] = 0
    for model in models:
        assert share_held(shapes(model.outlines()), X, model.predict(X)) == 1


@pytest.mark.parametrize("kind", ["many", "rounded", "clipped", "constant", "sphere"])
def test_the_sites_of_a_pickled_model_stand_for_its_rows(kind):
    random = np.random.default_rng(0)
    X = random.normal(np.repeat([[9, 9], [30, 40]], 60_000 if kind == "many" else 900, axis=0), 2)
    X = {"rounded": X.round(), "clipped": X.clip(8, 41), "constant": X * [0, 1]}.get(kind, X)
    if kind == "sphere":
        model, X = dc.FieldClustering(metric="haversine").fit(np.radians(X)), X[:, ::-1]
    else:
        model = dc.FieldClustering().fit(X)
    found = shapes(pickle.loads(pickle.dumps(model)).outlines())
    assert share_held(found, X, model.labels_) == 1
    assert sum(shapely.area(found)) < 1.5 * sum(shapely.area(shapes(model.outlines())))


def test_longitude_comes_first_and_in_degrees():
    X = np.random.default_rng(0).normal(np.repeat([[50, 10], [40, -70]], 200, axis=0), 0.5)
    named = dc.FieldClustering().fit(pl.DataFrame(X, ["Latitude", "Longitude"]))
    spherical = dc.FieldClustering(metric="haversine").fit(np.radians(X))
    for model in (named, spherical):
        assert share_held(shapes(model.outlines()), X[:, ::-1], model.labels_) == 1


def test_other_widths_are_refused():
    with pytest.raises(ValueError, match="two columns, and this one has 3"):
        dc.FieldClustering().fit(np.eye(3)).outlines()


@pytest.mark.parametrize(
    ("names", "options"),
    [
        (["a", "b"], "--scale standard"),
        (["a", "b"], "--transform arcsinh:5"),
        (["lat", "lon"], "--transform log --scale minmax"),
        (["lon", "lat"], "--metric haversine"),
        (["a", "b"], "--method spiking"),
    ],
)
def test_the_command_outlines_in_the_file_s_units(names, options, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X = np.random.default_rng(0).lognormal(np.repeat([[1, 3], [4, 1]], 300, axis=0), 0.2)
    pl.DataFrame(X, names).write_csv("in.csv")
    assert main(f"cluster in.csv -q -o o.csv --outlines o.json --save m {options}".split()) == 0
    labels, places = (
        pl.read_csv("o.csv")["cluster"].to_numpy(),
        X[:, :: -1 if names[0] == "lat" else 1],
    )
    found = shapes(json.loads((tmp_path / "o.json").read_text()))
    assert share_held(found, places, labels) == 1
    assert shapely.union_all(found).area < 0.3 * np.ptp(X, axis=0).prod()
    if "spiking" not in options:
        assert share_held(shapes(dc.load("m").outlines()), places, labels) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--outlines o.geojson", "two --columns, not 3"),
        ("--outlines o.shp", "ends in .geojson"),
        ("--report in.csv", "ends in .html"),
    ],
)
def test_the_command_refuses_before_it_writes(options, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    pl.DataFrame(np.random.default_rng(0).random((50, 3)), list("xyz")).write_csv("in.csv")
    assert main(f"cluster in.csv -o o.csv {options}".split()) != 0
    assert message in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]

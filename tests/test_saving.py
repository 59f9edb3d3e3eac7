import contextlib
import io
import json
import pickle
import zipfile
from dataclasses import asdict, replace
from functools import cache

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.exceptions import NotFittedError

import dynaclust as dc
from dynaclust.data.neighbours import planning, plans
from dynaclust.model.saving import archive, v1, v2
from saved_models import (
    APPROXIMATE,
    CASES,
    FOLDER,
    answers,
    groups,
    new_rows,
    released_answers,
    stored,
)

pytestmark = pytest.mark.filterwarnings("ignore:.*rows hold NaN")

FILES = sorted(
    (path.name.split(".")[0], int(path.parent.name[7:])) for path in FOLDER.glob("*/*.xz")
)
SMALL = [name for name, (_, _, rows) in CASES.items() if rows < 2000]


@cache
def fitted(name):
    estimator, draw, rows = CASES[name]
    return clone(estimator).fit(draw(rows, 0))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.model"


def opened(path, name, version):
    path.write_bytes(stored(name, version))
    return dc.load(path)


def members(name, version=archive.VERSION):
    with zipfile.ZipFile(io.BytesIO(stored(name, version))) as file:
        return {member: file.read(member) for member in file.namelist()}


def pack(path, contents):
    with zipfile.ZipFile(path, "w") as file:
        for member, content in contents.items():
            file.writestr(member, content)
    return path


def edited(path, name, edit, version=archive.VERSION):
    contents = members(name, version)
    index = json.loads(contents["model.json"])
    edit(index)
    return pack(path, contents | {"model.json": json.dumps(index)})


def as_npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


def assert_same(found, expected):
    assert found.keys() == expected.keys()
    for key in expected:
        assert_array_equal(found[key], expected[key], key)


@pytest.mark.parametrize("name", SMALL)
def test_a_loaded_model_is_the_same(name, path):
    model, X = fitted(name), new_rows(name)
    dc.save(model, path)
    loaded = dc.load(path)
    assert type(loaded) is type(model)
    np.testing.assert_equal(loaded.get_params(), model.get_params())
    assert_same(answers(loaded, X), answers(model, X))
    first = path.read_bytes()
    dc.save(loaded, path)
    assert path.read_bytes() == first


@pytest.mark.parametrize(("name", "version"), FILES)
def test_files_of_every_version_answer_as_the_release_did(name, version, path):
    model, expected = opened(path, name, version), released_answers(name)
    found = answers(model, new_rows(name))
    assert expected["n_clusters_"] > 1
    for key in expected:
        if name in APPROXIMATE and key.startswith("predict"):
            # faiss and BLAS round otherwise on another processor, which moves a few near ties.
            apart = np.abs(found[key] - expected[key]).reshape(len(found[key]), -1) > 1e-3
            assert apart.any(axis=1).mean() <= 0.02, key
        else:
            assert_allclose(found[key], expected[key], rtol=2e-6, atol=1e-7, err_msg=key)
    if name != "grid-scaled":
        parameters = CASES[name][0].get_params()
        np.testing.assert_equal(model.get_params(), parameters)


@pytest.mark.parametrize(("version", "kinds"), [(1, v1._TABLE), (2, v2.KINDS)])
def test_the_files_hold_every_kind_of_their_version(version, kinds):
    names = [name for name, known in FILES if known == version]
    text = b"".join(members(name, version)["model.json"] for name in names).decode()
    assert [kind for kind in kinds if f'"kind": "{kind}"' not in text] == []


@pytest.mark.parametrize("name", ["graph", "graph-sparse", "exhaustive", *APPROXIMATE])
def test_no_tuned_constant_changes_what_a_file_predicts(name, path, monkeypatch):
    X = new_rows(name)
    before = [answers(opened(path, name, version), X) for version in (1, 2)]
    doubled = plans.Tuning(**{key: 2 * value for key, value in asdict(planning.TUNING).items()})
    monkeypatch.setattr(planning, "TUNING", doubled)
    for version, expected in enumerate(before, 1):
        assert_same(answers(opened(path, name, version), X), expected)

    if name in APPROXIMATE:  # These files would show it, if a constant did reach them.
        monkeypatch.setattr(v1, "_TUNING", doubled)
        shifts = np.abs(opened(path, name, 1).predict_proba(X) - before[0]["predict_proba"])
        assert (shifts > 1e-3).any(axis=1).mean() > 0.04


@pytest.mark.parametrize(
    "name", ["grid", "flat", "six-steps", "exhaustive", "spiking", "second-order"]
)
def test_pickle_and_joblib(name, path):
    model, X = fitted(name), new_rows(name)
    expected = model.predict(X)  # Whatever this caches must not get in the way.
    joblib.dump(model, path)
    for copy in (pickle.loads(pickle.dumps(model)), joblib.load(path, mmap_mode="r")):
        assert_array_equal(copy.predict(X), expected)


def test_parameters_and_fields_of_another_release_do_no_harm(path):
    def add(index):
        index["parameters"]["to_come"] = 7
        del index["parameters"]["n_jobs"]
        index["state"]["fields"]["tree"]["fields"]["to_come"] = [1, 2]

    model = dc.load(edited(path, "graph", add))
    assert model.get_params() == dc.FieldClustering().get_params()
    assert_array_equal(model.predict(new_rows("graph")), released_answers("graph")["predict"])
    dc.save(model, path)
    assert archive.read_model(path).parameters["to_come"] == 7


def test_column_names_are_kept(path):
    frame = pd.DataFrame(groups(80, 2), columns=["µ", "b"])
    dc.save(dc.SpikingClustering().fit(frame), path)
    assert list(dc.load(path).feature_names_in_) == ["µ", "b"]
    with pytest.raises(ValueError, match="same order"):
        dc.load(path).predict(frame[["b", "µ"]])


def test_a_parameter_that_cannot_be_held_is_reported(path):
    X = groups(80, 2)
    model = dc.SecondOrderClustering(estimator=KMeans(2), n_solutions=3).fit(X)
    with pytest.warns(UserWarning, match="estimator is a KMeans"):
        dc.save(model, path)
    assert_array_equal(dc.load(path).predict(X), model.labels_)


def test_what_cannot_be_saved(path):
    with pytest.raises(NotFittedError):
        dc.save(dc.FieldClustering(), path)
    with pytest.raises(TypeError, match="not a KMeans"):
        dc.save(KMeans(), path)
    assert not list(path.parent.iterdir())


def test_foreign_and_newer_files(path):
    for content in (b"", b"x,y\n1,2\n", pickle.dumps({})):
        path.write_bytes(content)
        with pytest.raises(ValueError, match="not a dynaclust model"):
            dc.load(path)
    for contents in ({"a.npy": b""}, {"model.json": b"[]"}):
        with pytest.raises(ValueError, match="not a dynaclust model"):
            dc.load(pack(path, contents))
    with pytest.raises(ValueError, match="version 3, which is newer"):
        dc.load(edited(path, "spiking", lambda index: index.update(version=3)))
    with pytest.raises(ValueError, match="holds a 'to-come', which is newer"):
        dc.load(edited(path, "spiking", lambda index: index["state"].update(kind="to-come")))


def test_truncation_and_flipped_bytes_are_never_misread(path):
    whole = stored("spiking", archive.VERSION)
    expected, X = released_answers("spiking")["predict"], new_rows("spiking")
    for at in np.random.default_rng(0).integers(2, len(whole), 100):
        path.write_bytes(whole[:at])
        with pytest.raises(ValueError, match="damaged or cut short"):
            dc.load(path)
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0x21]) + whole[at + 1 :])
        with contextlib.suppress(ValueError):
            assert_array_equal(dc.load(path).predict(X), expected)


@pytest.mark.parametrize("version", [1, 2])
def test_only_known_kinds_and_types_load(version, path):
    contents = members("spiking", version)
    for old, new in [
        (b'"neurons",', b'"os:system",'),
        (b'"neurons",', b'"spikes",'),
        (b'"array": "state.clusters"', b'"tuple": []'),
        (b'"SpikingClustering"', b'"build_info"'),
    ]:
        assert old in contents["model.json"]
        with pytest.raises(ValueError, match=r"damaged|newer"):
            dc.load(pack(path, contents | {"model.json": contents["model.json"].replace(old, new)}))
    size = len(np.load(io.BytesIO(contents["state.clusters.npy"])))
    shape = f"({size},), }}".encode()
    assert shape in contents["state.clusters.npy"]
    huge = contents["state.clusters.npy"].replace(shape + b" " * 9, b"(800000000000,), }")
    for wrong in (as_npy(np.array([{}] * size)), as_npy(np.zeros(size)), huge):
        with pytest.raises(ValueError, match="damaged"):
            dc.load(pack(path, contents | {"state.clusters.npy": wrong}))


def test_limit_on_the_unpacked_size(monkeypatch, path):
    monkeypatch.setattr(archive, "MOST_BYTES", 1000)
    with pytest.raises(ValueError, match="bytes of unpacked model is above the limit"):
        opened(path, "spiking", 1)


def with_wrong_numbers(stored):
    """Copies of some JSON, each with one number changed."""
    if type(stored) in (int, float):
        yield from (type(stored)(wrong) for wrong in (-1, 0, stored + 1, 2**31 - 1))
    elif isinstance(stored, dict):
        for key, item in stored.items():
            yield from (stored | {key: wrong} for wrong in with_wrong_numbers(item))
    elif isinstance(stored, list):
        for at, item in enumerate(stored):
            yield from ([*stored[:at], w, *stored[at + 1 :]] for w in with_wrong_numbers(item))


@pytest.mark.parametrize(("name", "version"), [file for file in FILES if file[0] in SMALL])
@pytest.mark.parametrize("width", [0, 4, 99_999_999_999, 2.0])
def test_a_wrong_number_of_columns_is_refused(name, version, width, path):
    with pytest.raises(ValueError, match="damaged"):
        dc.load(edited(path, name, lambda index: index.update(n_features=width), version))


def with_approximate_search(name, path, monkeypatch):
    """The members of a small file of a kind that only large tables get."""
    monkeypatch.setattr(planning, "TUNING", replace(planning.TUNING, exact_work=0, tree_work=0))
    dc.save(dc.FieldClustering().fit(CASES[name][1](400, 0)), path)
    with zipfile.ZipFile(path) as file:
        return {member: file.read(member) for member in file.namelist()}


@pytest.mark.parametrize(
    ("name", "version"),
    [
        *[(name, 1) for name in ("graph", "graph-sparse", "spiking")],
        *[(name, 2) for name in ("grid-scaled", "flat-whitened", "six-steps", "graph-whitened")],
        *[(name, 2) for name in ("graph-distances", "spiking", "second-order", *APPROXIMATE)],
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_inconsistent_contents_are_refused_on_loading_or_harmless(name, version, path, monkeypatch):
    contents, X = members(name, version), new_rows(name)[:20]
    if name in APPROXIMATE:
        contents = with_approximate_search(name, path, monkeypatch)
    doubtful = []
    for member in (member for member in contents if member.endswith(".npy")):
        array = np.load(io.BytesIO(contents[member]))
        values = (np.nan, -np.inf) if array.dtype.kind == "f" else (-7, 10**6)
        wrong = [array[:-1], array[:0], array[..., :1]]
        wrong += [np.full(array.shape, value).astype(array.dtype) for value in values]
        if not member.startswith("parameters"):
            doubtful += [{member: as_npy(each)} for each in wrong]
            with pytest.raises(ValueError, match="damaged"):
                dc.load(pack(path, contents | {member: as_npy(array[..., None])}))
    index = json.loads(contents["model.json"])
    for state in with_wrong_numbers(index["state"]):
        doubtful.append({"model.json": json.dumps(index | {"state": state})})
    for change in doubtful:
        try:
            model = dc.load(pack(path, contents | change))
        except ValueError as error:
            if "the model is damaged" not in str(error):
                raise
        else:
            answers(model, X)

import contextlib
import io
import json
import pickle
import zipfile
from functools import cache

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.cluster import KMeans
from sklearn.exceptions import NotFittedError

import dynaclust as dc
from dynaclust.model.saving import archive
from dynaclust.model.saving.kinds import KINDS, class_of
from saved_models import FOLDER, cases, groups

CASES = cases()
each_kind = pytest.mark.parametrize("name", CASES)


@cache
def fitted(name):
    estimator, X = CASES[name]
    return estimator.fit(X), X


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.model"


def members(name):
    with zipfile.ZipFile(FOLDER / f"{name}.model") as file:
        return {member: file.read(member) for member in file.namelist()}


def pack(path, contents):
    with zipfile.ZipFile(path, "w") as file:
        for member, content in contents.items():
            file.writestr(member, content)
    return path


def as_npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


def use(model, X):
    model.predict(X)
    if isinstance(model, dc.FieldClustering):
        model.predict_proba(X), model.summary(), model.probabilities_
        tree = model.hierarchy_
        tree.cut(tree.max_clusters), tree.cut(time=0.1), tree.to_linkage()
    elif isinstance(model, dc.SecondOrderClustering):
        model.stability_, model.correlation_  # noqa: B018


@each_kind
def test_a_loaded_model_is_the_same(name, path):
    model, X = fitted(name)
    dc.save(model, path)
    loaded = dc.load(path)
    assert type(loaded) is type(model)
    assert loaded.get_params() == model.get_params()
    assert_array_equal(loaded.labels_, model.labels_)
    assert_array_equal(loaded.predict(X * 1.1), model.predict(X * 1.1))
    use(loaded, X)
    first = path.read_bytes()
    dc.save(loaded, path)
    assert path.read_bytes() == first


@each_kind
def test_version_1_files_predict_as_they_did(name):
    expected = np.load(FOLDER / f"{name}.labels.npy")
    assert expected.max() >= 1
    model = dc.load(FOLDER / f"{name}.model")
    assert_array_equal(model.labels_, expected)
    assert_array_equal(model.predict(CASES[name][1]), expected)


@each_kind
def test_pickle_and_joblib(name, path):
    model, X = fitted(name)
    model.predict(X)  # Whatever this caches must not get in the way.
    joblib.dump(model, path)
    for copy in (pickle.loads(pickle.dumps(model)), joblib.load(path, mmap_mode="r")):
        assert_array_equal(copy.predict(X), model.labels_)


def test_every_kind_has_its_home():
    for kind, home in KINDS.items():
        assert f"{class_of(kind).__module__}:{class_of(kind).__name__}" == f"dynaclust.{home}"


def test_column_names_are_kept(path):
    frame = pd.DataFrame(groups(2), columns=["µ", "b"])
    dc.save(dc.SpikingClustering().fit(frame), path)
    assert list(dc.load(path).feature_names_in_) == ["µ", "b"]
    with pytest.raises(ValueError, match="same order"):
        dc.load(path).predict(frame[["b", "µ"]])


def test_a_parameter_that_cannot_be_held_is_reported(path):
    X = groups(2)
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
    contents = members("spiking")
    contents["model.json"] = contents["model.json"].replace(b'"version": 1', b'"version": 2')
    with pytest.raises(ValueError, match="version 2, which is newer"):
        dc.load(pack(path, contents))


def test_truncation_and_flipped_bytes_are_never_misread(path):
    whole = (FOLDER / "spiking.model").read_bytes()
    expected, X = np.load(FOLDER / "spiking.labels.npy"), CASES["spiking"][1]
    for at in np.random.default_rng(0).integers(2, len(whole), 100):
        path.write_bytes(whole[:at])
        with pytest.raises(ValueError, match="damaged or cut short"):
            dc.load(path)
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0x21]) + whole[at + 1 :])
        with contextlib.suppress(ValueError):
            assert_array_equal(dc.load(path).predict(X), expected)


def test_only_known_kinds_and_types_load(path):
    contents = members("spiking")
    for old, new in [
        (b'"neurons",', b'"os:system",'),
        (b'"neurons",', b'"spikes",'),
        (b'"array": "state.clusters"', b'"tuple": []'),
        (b'"SpikingClustering"', b'"build_info"'),
    ]:
        assert old in contents["model.json"]
        with pytest.raises(ValueError, match="damaged"):
            dc.load(pack(path, contents | {"model.json": contents["model.json"].replace(old, new)}))
    huge = contents["state.clusters.npy"].replace(b"(80,), }" + b" " * 10, b"(800000000000,), }")
    for wrong in (as_npy(np.array([{}] * 80)), as_npy(np.zeros(80)), huge):
        with pytest.raises(ValueError, match="damaged"):
            dc.load(pack(path, contents | {"state.clusters.npy": wrong}))


def test_limit_on_the_unpacked_size(monkeypatch):
    monkeypatch.setattr(archive, "MOST_BYTES", 1000)
    with pytest.raises(ValueError, match="bytes of unpacked model is above the limit"):
        dc.load(FOLDER / "spiking.model")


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


@each_kind
@pytest.mark.filterwarnings("ignore")
def test_inconsistent_contents_are_refused_on_loading_or_harmless(name, path):
    contents, changes = members(name), []
    for member in (member for member in contents if member.endswith(".npy")):
        array = np.load(io.BytesIO(contents[member]))
        wrong = [array[:-1], array[:0], array[..., None], array[..., :1]]
        if array.dtype.kind != "b":
            values = (np.nan, -np.inf) if array.dtype.kind == "f" else (-7, 10**6)
            wrong += [np.full(array.shape, value).astype(array.dtype) for value in values]
        changes += [{member: as_npy(each)} for each in wrong]
    index = json.loads(contents["model.json"])
    for state in with_wrong_numbers(index["state"]):
        changes.append({"model.json": json.dumps(index | {"state": state})})
    refused = 0
    for change in changes:
        try:
            model = dc.load(pack(path, contents | change))
        except ValueError as error:
            refused += "the model is damaged" in str(error)
        else:
            use(model, CASES[name][1])
    assert refused > len(changes) / 4

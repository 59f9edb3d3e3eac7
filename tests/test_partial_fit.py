"""A stream of batches gives the fit of all its rows, exactly until they must be rounded."""

import pickle

import dask.array as da
import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.exceptions import NotFittedError
from sklearn.metrics import adjusted_rand_score

import dynaclust as dc
from dynaclust.data.rows import limits
from dynaclust.methods import stream


def blobs(rows, columns=2, seed=0):
    """In order along the first column, so that every batch lies outside the earlier bounds."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, columns)) + 10.0 * rng.integers(4, size=(rows, 1))
    return X[np.argsort(X[:, 0])]


def streamed(X, batches=10, weights=None, **parameters):
    model = dc.FieldClustering(**parameters)
    for rows in np.array_split(np.arange(len(X)), batches):
        model.partial_fit(X[rows], sample_weight=None if weights is None else weights[rows])
    return model


@pytest.fixture
def small_budget(monkeypatch):
    monkeypatch.setattr(limits, "STREAM_ROWS", 60_000)


@pytest.mark.parametrize(("rows", "columns"), [(600, 1), (50_000, 2), (3000, 3), (900, 6)])
def test_batches_give_the_labels_of_one_fit(rows, columns):
    X = blobs(rows, columns)
    whole, model = dc.FieldClustering().fit(X), streamed(X)
    assert whole.n_clusters_ == 4
    assert np.array_equal(model.predict(X), whole.labels_)
    assert np.array_equal(model.labels_, whole.labels_[-rows // 10 :])
    assert np.array_equal(model.probabilities_, whole.probabilities_[-rows // 10 :])


def test_weights_and_parameters_count():
    X, weights = blobs(4000), np.random.default_rng(0).exponential(size=4000)
    whole = dc.FieldClustering(3, noise=False).fit(X, sample_weight=weights)
    model = streamed(X, weights=weights, n_clusters=3, noise=False)
    assert np.array_equal(model.predict(X), whole.labels_)


def test_the_field_is_fitted_only_when_it_is_wanted(monkeypatch):
    fits, fit_field = [], stream.fit_field
    monkeypatch.setattr(stream, "fit_field", lambda *given: fits.append(1) or fit_field(*given))
    X = blobs(2000)
    model = streamed(X[X[:, 0] < 15], batches=50)
    assert not fits
    assert (model.n_clusters_, model.labels_.max() >= 0, len(fits)) == (2, True, 1)
    assert (model.partial_fit(X[X[:, 0] >= 15]).n_clusters_, len(fits)) == (4, 2)


@pytest.mark.parametrize("kind", ["plain", "one column", "three columns", "strays", "far apart"])
def test_a_long_stream_is_rounded_and_keeps_its_clusters(kind, small_budget):
    X = blobs(300_000, {"one column": 1, "three columns": 3}.get(kind, 2))
    truth = np.round(X.mean(axis=1) / 10)
    if kind == "strays":
        X[[5, 200_000]] = [[1e12, 3], [-1e200, 1e200]]
    if kind == "far apart":
        X[truth > 1] += 1e8
    model = streamed(X, batches=30)
    assert len(pickle.dumps(model)) < 2.3 * 60_000 * 8 * (X.shape[1] + 1)
    assert model.n_clusters_ == 4
    assert adjusted_rand_score(truth, model.predict(X)) > 0.99
    assert model.summary()["size"].sum() == pytest.approx(len(X), rel=0.01)


@pytest.mark.parametrize("step", [1e-12, 0.00192, 0.003])
def test_rounding_makes_no_clusters_out_of_noise(step, small_budget):
    X = np.round(np.random.default_rng(0).random((1_000_000, 2)) / step) * step
    assert streamed(X).n_clusters_ == dc.FieldClustering().fit(X).n_clusters_ <= 1


def test_clusters_as_small_as_the_cells_get_a_warning(small_budget):
    rng = np.random.default_rng(0)
    X = np.vstack([rng.random((100_000, 2)) * 1000, 500 + rng.normal(size=(30_000, 2)) / 10])
    with pytest.warns(UserWarning, match="hardly wider than that"):
        assert streamed(X).labels_.max() >= 0


@pytest.mark.parametrize("room", [1 << 30, 3_000_000])
def test_a_long_wide_stream_gives_the_fit_of_all_its_rows(monkeypatch, room):
    monkeypatch.setattr(limits, "MOST_SAMPLE_ROWS", 500)
    monkeypatch.setattr(limits, "SPOOL_BYTES", 10_000)
    monkeypatch.setattr(limits, "WHOLE_FIT_BYTES", room)
    rng, truth = np.random.default_rng(0), np.arange(4000) % 200
    X = rng.normal(0, 30, (200, 6))[truth] + rng.normal(size=(4000, 6))
    half = streamed(X[:2000])
    assert half.n_clusters_ > 1
    resumed = pickle.loads(pickle.dumps(half)).partial_fit(X[2000:])
    labels = half.partial_fit(X[2000:]).predict(X)
    assert adjusted_rand_score(truth, labels) > 0.99
    assert np.array_equal(resumed.predict(X), labels)
    whole = dc.FieldClustering().fit_predict(da.from_array(X[::-1])).compute()
    assert np.array_equal(whole[::-1], labels)


@pytest.mark.parametrize("kind", [np.asarray, csr_array, da.from_array])
def test_partial_fit_goes_on_from_fit(kind):
    X = blobs(2000)
    model = dc.FieldClustering().fit(kind(X[:1000])).partial_fit(kind(X[1000:]))
    labels = dc.FieldClustering().fit_predict(X)
    assert np.array_equal(model.predict(X), labels)
    assert np.array_equal(np.asarray(model.labels_), labels[1000:])
    assert model.fit(X[X[:, 0] < 15]).n_clusters_ == 2


def test_a_batch_may_be_overwritten_but_the_rows_of_a_fit_may_not():
    X, buffer, model = blobs(2000), np.empty((500, 2)), dc.FieldClustering()
    for buffer[:] in np.split(X, 4):
        model.partial_fit(buffer)
    buffer += 100
    assert np.array_equal(model.labels_, dc.FieldClustering().fit_predict(X)[1500:])
    model.fit(buffer)
    buffer += 100
    with pytest.raises(ValueError, match="overwritten"):
        model.partial_fit(buffer)


def test_a_pickle_resumes_a_stream_and_a_saved_model_refuses(tmp_path):
    X = blobs(2000)
    model = streamed(X[:1000])
    resumed = pickle.loads(pickle.dumps(model)).partial_fit(X[1000:])
    assert np.array_equal(resumed.predict(X), dc.FieldClustering().fit_predict(X))
    dc.save(resumed, tmp_path / "model")
    loaded = dc.load(tmp_path / "model")
    assert np.array_equal(loaded.predict(X), resumed.predict(X))
    with pytest.raises(ValueError, match="cannot go on"):
        loaded.partial_fit(X)


def test_a_bad_batch_changes_nothing():
    X = blobs(1000)
    model = streamed(X)
    with pytest.raises(ValueError, match="3 features"):
        model.partial_fit(np.zeros((5, 3)))
    with pytest.raises(ValueError, match="negative"):
        model.partial_fit(X, sample_weight=-np.ones(1000))
    with pytest.warns(UserWarning, match="2 rows hold NaN"):
        assert list(model.partial_fit(np.full((2, 2), np.nan)).labels_) == [-1, -1]
    assert np.array_equal(model.predict(X), dc.FieldClustering().fit_predict(X))


def test_what_cannot_stream_says_so():
    assert not hasattr(dc.FieldClustering(metric="precomputed"), "partial_fit")
    with pytest.raises(ValueError, match="sparse columns are too many"):
        dc.FieldClustering().partial_fit(csr_array((5, 100_000)))
    with pytest.raises(NotFittedError):
        dc.FieldClustering().labels_  # noqa: B018

"""What is particular to SpikingClustering: the paper's network, its settings and its raster."""

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist, pdist
from sklearn.datasets import load_iris, make_blobs
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.cluster import contingency_matrix
from sklearn.preprocessing import minmax_scale

from dynaclust import SpikingClustering

IRIS, SPECIES = minmax_scale(load_iris().data), load_iris().target
X, TRUTH = make_blobs(150, centers=[[10, 0], [0, 10], [-8, -8]], random_state=0)


def accuracy(labels):
    table = contingency_matrix(SPECIES, labels)
    return table[linear_sum_assignment(-table)].sum() / len(labels)


@pytest.mark.parametrize(
    ("settings", "least"), [({"normalise": False}, 0.85), ({"n_clusters": 3}, 0.9)]
)
def test_iris_reaches_the_papers_accuracy(settings, least):
    fits = (SpikingClustering(**settings, random_state=seed) for seed in range(30))
    assert np.median([accuracy(model.fit_predict(IRIS)) for model in fits]) >= least


@pytest.mark.parametrize("network", ["dense", "sparse"])
@pytest.mark.parametrize("neuron", ["integrate-and-fire", "continuous"])
@pytest.mark.parametrize("one_spike", [True, False])
@pytest.mark.parametrize("normalise", [True, False])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_every_variant_finds_plain_clusters(network, neuron, one_spike, normalise):
    model = SpikingClustering(
        network=network, neuron=neuron, one_spike=one_spike, normalise=normalise
    )
    assert adjusted_rand_score(TRUTH, model.fit_predict(X)) > 0.9


def test_a_and_b_are_in_the_units_of_the_distances():
    distances = cdist(X, X)
    usual = SpikingClustering(normalise=False).fit(X)
    given = SpikingClustering(normalise=False, a=distances.mean(), b=distances.std()).fit(X)
    np.testing.assert_allclose(given.spikes_.times, usual.spikes_.times, rtol=1e-4)
    assert SpikingClustering(a=100, gamma=0).fit(X).n_clusters_ == 1
    assert SpikingClustering(a=0.5).fit(X).n_clusters_ > 10
    assert SpikingClustering(gamma=20).fit(X).n_clusters_ > 10


def test_the_raster_has_each_row_once_a_cycle_and_a_peak_for_each_cluster():
    model = SpikingClustering(network="dense").fit(np.vstack([X, X[:5], [[1e12, 0]]]))
    spikes = model.spikes_
    assert np.bincount(spikes.neurons).tolist() == [model.n_cycles_] * 155
    assert (np.diff(spikes.times) >= 0).all()
    assert adjusted_rand_score(model.labels_[spikes.neurons[-155:]], spikes.volleys[-155:]) == 1
    times, counts = spikes.total_activity(2000)
    assert counts.sum() == len(spikes)
    assert np.count_nonzero(counts[times > spikes.times[-156] + 1]) == 3


@pytest.mark.parametrize("network", ["dense", "sparse"])
def test_a_run_cut_short_warns(network):
    with pytest.warns(ConvergenceWarning, match="after 1 cycles"):
        model = SpikingClustering(network=network, max_cycles=1).fit(X)
    assert model.period_ == 0


@pytest.mark.parametrize("network", ["dense", "sparse"])
@pytest.mark.parametrize(
    ("metric", "parameters"),
    [("cityblock", {}), ("minkowski", {"p": 3}), ("mahalanobis", {}), ("cosine", {})],
)
def test_a_metric_gives_the_clusters_of_its_distances(network, metric, parameters):
    model = SpikingClustering(network=network, metric=metric, metric_params=parameters).fit(X)
    given = SpikingClustering(network=network, metric="precomputed")
    # The chord is the cosine distance's root, and is a true length.
    distances = pdist(X, metric, **parameters) ** (0.5 if metric == "cosine" else 1)
    for labels in (model.labels_, given.fit_predict(distances)):
        assert adjusted_rand_score(labels, TRUTH) == 1


@pytest.mark.parametrize(
    ("settings", "data", "message"),
    [
        ({"metric": "precomputed"}, [[0, -1], [-1, 0]], "Negative.*row 0, column 1"),
        ({"metric": "precomputed"}, [[0, 1], [3, 0]], "not symmetric"),
        ({"metric": "precomputed"}, np.ones((3, 2)), "square"),
        ({"metric": "mahalanobis"}, np.c_[X, X.sum(axis=1)], "singular"),
        ({"network": "dense"}, np.arange(3e5)[:, None], "300,000 neurons is too large.*360.0 GB"),
        ({"network": "sparse", "a": 1}, X, "belong to the dense"),
        ({"network": "sparse", "gamma": 1e4}, X, "at most 500"),
        ({"b": 0}, X, "b must be 'auto' or a finite number above 0"),
        ({"a": np.nan}, X, "a must be"),
        ({"gain": 1e300}, X, "too large"),
        ({"neuron": "lazy"}, X, "neuron must be"),
        ({"n_clusters": 2.5}, X, "n_clusters must be None or an integer"),
        ({"random_state": -1}, X, "random_state"),
    ],
)
def test_errors_name_the_cause(settings, data, message):
    with pytest.raises(ValueError, match=message):
        SpikingClustering(**settings).fit(data)

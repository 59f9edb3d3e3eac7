"""FieldClustering(field=...) against a literal reading of the six steps and three definitions."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage, sparse
from scipy.cluster import hierarchy
from sklearn.base import clone

import dynaclust as dc
import field_oracles as slow

FIELD = dc.NeuralField(
    dc.DifferenceOfGaussians(A=1, B=0.2, sigma=0.35, gamma=2), h=0.16, gain=10, input_sigma=0.04
)
INHIBITING = replace(FIELD, kernel=dc.DifferenceOfGaussians(1.2, 0.01, 0.2, 50), gain=100)
CENTRES = np.array([[0, 0, 0], [2.6, 0, 0], [-3.1, 1, 1]])


def blobs(dimensions=2, size=60, strays=0, seed=0):
    random = np.random.default_rng(seed)
    truth = np.repeat([0, 1, 2], [size + 10, size + 5, size])
    X = CENTRES[truth, :dimensions] + 0.2 * random.normal(size=(len(truth), dimensions))
    return np.vstack([X, random.uniform(-4, 4, (strays, dimensions))]), truth


def as_sets(labels):
    return {frozenset(np.flatnonzero(labels == label)) for label in set(labels) - {-1}}


def literal_steps(field, X, times):
    """For each time, pi(t), the excited clusters and all clusters."""
    family = []
    for state in field.evolve(X, times):
        regions, count = ndimage.label(state.u > 0)
        names, labels = {}, []
        for cell in np.rint((X - state.lattice.origin) / state.lattice.cell).astype(int):
            peak = tuple(cell) if regions[tuple(cell)] else slow.peak_above(state.u, cell)
            labels.append(regions[peak] or names.setdefault(peak, count + 1 + len(names)))
        labels = np.array(labels)
        family.append((count, as_sets(np.where(labels <= count, labels, -1)), as_sets(labels)))
        if len(set(labels)) == 1:
            break
    return family


def spell(times, index, holds):
    first = last = index
    while first > 0 and holds(first - 1):
        first -= 1
    while last + 1 < len(times) and holds(last):
        last += 1
    return times[last] - times[first]


@pytest.mark.parametrize("field", [FIELD, INHIBITING])
def test_clusterings_and_lifetimes_are_those_of_the_paper(field):
    field = replace(field, cell=0.16, input_sigma=0.16, amplitude=0.1, margin=0.5)
    X, _ = blobs(size=15, strays=8)
    times = np.linspace(0, 1, 17) ** 2 * 0.4
    model = dc.FieldClustering(field=field, times=times).fit(X)
    steps, basin = model.hierarchy_.clusterings, model.hierarchy_.rows.basin
    counts, excited, family = zip(*literal_steps(field, X, times), strict=True)
    times = times[: len(family)]
    assert excited != family, "the data must exercise step 4"

    assert_array_equal(steps.times, times)
    assert_array_equal(steps.region_counts, counts)
    spells = [spell(times, i, lambda j, m=m: counts[j] == m) for i, m in enumerate(counts)]
    for i, time in enumerate(times):
        assert as_sets(steps.clusters[i, basin]) == family[i]
        assert as_sets(model.hierarchy_.cut(time=time)) == excited[i]
        whole = spell(times, i, lambda j, i=i: family[j] == family[i])
        assert steps.clustering_lifetimes()[i] == pytest.approx(whole)
        longest = max(length for length, m in zip(spells, counts, strict=True) if m == counts[i])
        assert steps.t_lifetimes()[i] == pytest.approx(longest)
        for cluster in family[i]:
            lived = spell(times, i, lambda j, cluster=cluster: cluster in family[j])
            assert_allclose(steps.cluster_lifetimes(i)[basin[list(cluster)]], lived)

    several = np.array([len(clusters) > 1 for clusters in excited])
    assert spells[model.hierarchy_.chosen] == pytest.approx(np.array(spells)[several].max())
    chosen = clone(model).set_params(lifetime="clustering").fit(X).hierarchy_.chosen
    assert steps.clustering_lifetimes()[chosen] == steps.clustering_lifetimes()[several].max()


@pytest.mark.parametrize("dimensions", [1, 2, 3])
@pytest.mark.parametrize("lifetime", ["T", "clustering"])
def test_three_gaussians_are_found(dimensions, lifetime):
    X, truth = blobs(dimensions)
    field = replace(INHIBITING, gain=[3, 100, 100][dimensions - 1], cell=0.08, input_sigma=0.1)
    field = replace(field, time_step=0.005)
    model = dc.FieldClustering(field=field, lifetime=lifetime).fit(X)
    kept = model.labels_ >= 0
    assert kept.mean() > 0.95
    assert_array_equal(model.labels_[kept], truth[kept])
    assert_array_equal(model.predict(X), model.labels_)
    assert_array_equal(model.predict(CENTRES[:, :dimensions]), [0, 1, 2])
    assert_array_equal(model.predict_proba(X).argmax(axis=1)[kept], truth[kept])
    assert (model.cluster_lifetimes_ > 0).all()
    summary = model.summary()
    assert_array_equal(summary["size"], np.bincount(truth[kept]))
    assert_allclose(summary["centre"].to_numpy(), CENTRES[:, :dimensions], atol=0.1)
    assert (summary["volume"] > 0).all()


def test_the_steps_stop_at_one_cluster_and_the_linkage_repeats_them():
    X, truth = blobs()
    tree = (
        dc.FieldClustering(field=replace(FIELD, kernel=dc.DifferenceOfGaussians(1, 0.1, 0.35, 2)))
        .fit(X)
        .hierarchy_
    )
    times = tree.clusterings.times
    assert times[-1] < 0.5
    assert not tree.cut(time=times[-1]).any()
    assert tree.cut(time=times[-2]).any()
    assert_array_equal(tree.cut(3), truth)
    assert_array_equal(tree.cut(2), truth == 2)
    linkage = tree.to_linkage()
    assert hierarchy.is_valid_linkage(linkage)
    assert hierarchy.is_monotonic(linkage)
    for time in times[::3]:
        from_linkage = hierarchy.fcluster(linkage, time + 1e-6, "distance")
        assert as_sets(from_linkage) == as_sets(tree.cut(time=time))


@pytest.fixture(scope="module")
def noisy():
    X, truth = blobs(size=150, strays=60)
    return X, truth, dc.FieldClustering(field=INHIBITING).fit(X)


def test_inhibition_leaves_strays_as_noise(noisy):
    X, truth, model = noisy
    assert as_sets(model.labels_[: len(truth)]) == as_sets(truth)
    assert (model.labels_[len(truth) :] == -1).mean() > 0.5
    assert_array_equal(model.predict(X), model.labels_)
    assert_array_equal(model.predict([[50, 50], [np.nan, 0]]), [-1, -1])
    assert_array_equal(model.probabilities_ == 0, model.labels_ == -1)
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(X), model.labels_)


def test_a_saved_model_cuts_and_predicts_the_same(noisy, tmp_path):
    X, _, model = noisy
    dc.save(model, tmp_path / "model")
    loaded = dc.load(tmp_path / "model")
    assert loaded.field == model.field
    assert_array_equal(loaded.predict(X + 0.05), model.predict(X + 0.05))
    assert_array_equal(loaded.hierarchy_.cut(time=0.01), model.hierarchy_.cut(time=0.01))
    assert_array_equal(loaded.cluster_lifetimes_, model.cluster_lifetimes_)


def test_the_defaults_work_in_any_unit_with_the_papers_parameters():
    X, truth = blobs(size=150)
    for unit in (1, 1e3):
        kernel = dc.DifferenceOfGaussians(A=1.2, B=0.01, sigma=0.12 * unit, gamma=50)
        field = dc.NeuralField(kernel, tau=0.1, h=0.05, input_sigma=0.02 * unit)
        labels = dc.FieldClustering(field=field).fit_predict(X * unit + 1e7)
        assert np.mean(labels == truth) > 0.99


def test_cuts_by_count_are_exact_and_nested(noisy):
    tree = noisy[2].hierarchy_
    assert hierarchy.is_valid_linkage(tree.to_linkage())
    assert_array_equal(tree.cut(3), noisy[2].labels_)
    for count in [1, 2, 3, 4, 9, tree.max_clusters - 1]:
        coarse, fine = as_sets(tree.cut(count)), as_sets(tree.cut(count + 1))
        assert len(coarse) == count
        assert all(any(part <= whole for whole in coarse) for part in fine)


def test_options_do_what_they_say(noisy):
    X, _, usual = noisy
    every = clone(usual).set_params(noise=False).fit(X)
    assert every.labels_.min() == 0
    assert len(set(zip(usual.labels_, every.labels_, strict=True))) <= 6
    assert_array_equal(every.predict([[50, 0], *X]), [every.predict([[2.6, 0]])[0], *every.labels_])
    assert clone(usual).set_params(n_clusters=5).fit(X).n_clusters_ == 5
    early = clone(usual).set_params(times=[0.002], min_cluster_size=8).fit(X).labels_
    assert np.bincount(early[early >= 0]).min() >= 8


def test_order_weights_format_and_threads_change_nothing():
    X, _ = blobs(strays=20)
    model = dc.FieldClustering(field=INHIBITING, times=np.arange(20) * 0.01)
    counts = 1 + np.arange(len(X)) % 3
    expected = np.repeat(model.fit(X, sample_weight=counts).labels_, counts)
    order = np.random.default_rng(0).permutation(counts.sum())
    shuffled = sparse.csr_array(np.repeat(X, counts, axis=0)[order])
    assert_array_equal(model.set_params(n_jobs=1).fit(shuffled).labels_, expected[order])


def test_tiny_and_broken_tables():
    model = dc.FieldClustering(field=FIELD)
    assert_array_equal(model.fit([[1, 2]]).labels_, [0])
    assert_array_equal(model.fit(np.ones((5, 2))).labels_, [0] * 5)
    assert model.hierarchy_.to_linkage().shape == (4, 4)
    with pytest.warns(UserWarning, match="1 rows"):
        assert_array_equal(model.fit([[0, 0], [np.inf, 0], [0, 0]]).labels_, [0, -1, 0])


@pytest.mark.parametrize(
    ("parameters", "columns", "message"),
    [
        ({"field": FIELD}, 4, "1 to 3 columns"),
        ({"field": "paper"}, 2, "NeuralField"),
        ({"field": FIELD, "metric": "cosine"}, 2, "Euclidean"),
        ({"field": FIELD, "bandwidth": 1}, 2, "input_sigma"),
        ({"field": FIELD, "lifetime": "long"}, 2, "lifetime must be"),
        ({"field": FIELD, "n_clusters": 9}, 2, "at most"),
        ({"field": replace(FIELD, amplitude=1e-3)}, 2, "raise the field's amplitude"),
        ({"times": [0.1]}, 2, "need a field"),
    ],
)
def test_what_cannot_work_is_refused(parameters, columns, message):
    with pytest.raises(ValueError, match=message):
        dc.FieldClustering(**parameters).fit(np.eye(4)[:, :columns])


@pytest.mark.parametrize("stray", [1e12, -9999, 1e308])
def test_a_far_stray_is_noise_and_changes_nothing(stray):
    X, _ = blobs()
    clean = dc.FieldClustering(field=FIELD).fit(X)
    model = dc.FieldClustering(field=FIELD).fit(np.vstack([X, [[stray, 0], [1, stray]]]))
    assert_array_equal(model.labels_, [*clean.labels_, -1, -1])
    assert model.model_.medium.lattice.shape == clean.model_.medium.lattice.shape

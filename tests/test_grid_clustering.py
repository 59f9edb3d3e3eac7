"""What `FieldClustering()` finds in up to three columns."""

import subprocess
import sys

import numpy as np
import pytest
from scipy.cluster.hierarchy import dendrogram, fcluster, is_monotonic, is_valid_linkage
from sklearn.datasets import make_circles, make_moons
from sklearn.metrics import adjusted_rand_score

import dynaclust as dc
from dynaclust.base.runtime import Job
from dynaclust.methods.grid.fit import Trial, fit_grid
from dynaclust.methods.options import FieldOptions

CENTRES = np.array([[0, 0, 0], [9, 1, 2], [3, 10, -3], [13, 12, 5]])


def blobs(sizes=(400, 300, 200, 100), columns=2, seed=0):
    truth = np.repeat(np.arange(len(sizes)), sizes)
    return np.random.default_rng(seed).normal(CENTRES[truth, :columns]), truth


def score(truth, labels):
    """Each noise row counts as a cluster of its own."""
    alone = -1 - np.arange(len(truth))
    return adjusted_rand_score(
        np.where(truth < 0, alone, truth), np.where(labels < 0, alone, labels)
    )


def fit(X, **parameters):
    return dc.FieldClustering(**parameters).fit(X)


def in_background(rng, clusters, size, width, side, noise):
    truth = np.repeat(np.arange(clusters), size)
    centres = rng.uniform(0.05 * side, 0.95 * side, (clusters, 2))
    X = np.vstack([rng.normal(centres[truth], width), rng.uniform(0, side, (noise, 2))])
    return X, np.append(truth, np.full(noise, -1))


@pytest.mark.parametrize("columns", [2, 3])
@pytest.mark.parametrize("scale", [1, 60])
def test_blobs_are_found_and_numbered_by_size(columns, scale):
    X, truth = blobs(np.multiply((400, 300, 200, 100), scale), columns)
    model = fit(X)
    assert model.n_clusters_ == 4
    assert np.mean(model.labels_ == truth) > 0.98


def test_one_column():
    X = np.random.default_rng(0).normal(np.repeat([0, 8, 20], 300))[:, None]
    assert score(np.repeat([0, 1, 2], 300), fit(X).labels_) > 0.98


@pytest.mark.parametrize("rows", [600, 50_000])
def test_curved_shapes(rows):
    for X, truth in (
        make_moons(rows, noise=0.05, random_state=0),
        make_circles(rows, noise=0.04, factor=0.5, random_state=0),
    ):
        assert score(truth, fit(X).labels_) > 0.98


def test_evenly_spaced_spirals_are_no_background():
    along = np.tile(np.linspace(0, 1, 700), 2)
    truth = np.repeat([0, 1], 700)
    angle = 2 * np.pi * (1.9 * along + truth / 2)
    X = (0.15 + along)[:, None] * np.c_[np.cos(angle), np.sin(angle)]
    assert score(truth, fit(X).labels_) == 1


def test_a_lone_ring_is_one_cluster():
    rng = np.random.default_rng(0)
    angle = rng.uniform(0, 2 * np.pi, 1500)
    assert fit(rng.normal(np.c_[np.cos(angle), np.sin(angle)], 0.03)).n_clusters_ == 1


def test_overlapping_gaussians_with_separate_modes():
    X = np.random.default_rng(0).normal(np.repeat([[0, 0], [3.2, 0]], 1500, axis=0))
    assert fit(X).n_clusters_ == 2


def test_very_unequal_sizes_and_densities():
    rng = np.random.default_rng(0)
    parts = [(0, 5, 5000), (30, 0.1, 60), (31, 0.1, 60), (-40, 2, 80)]
    X = np.vstack([rng.normal((x, 0), width, (n, 2)) for x, width, n in parts])
    labels = fit(X).labels_
    assert len({np.median(part) for part in np.split(labels, [5000, 5060, 5120])}) == 4


def test_structureless_clouds_are_seldom_split():
    rng = np.random.default_rng(1)
    draws = [rng.random, rng.standard_normal, lambda shape: rng.gamma(2, size=shape)]
    counts = [
        fit(draw((rows, columns)) @ mix).n_clusters_
        for draw in draws
        for rows in (200, 2000)
        for columns in (2, 3)
        for mix in [np.eye(columns)] * 3 + list(rng.normal(size=(3, columns, columns)))
    ]
    assert np.mean(np.equal(counts, 1)) >= 0.94


def test_small_clusters_in_a_heavy_background():
    X, truth = in_background(np.random.default_rng(0), 20, 30, 12, 2000, 800)
    assert score(truth, fit(X).labels_) > 0.8


def test_a_background_that_does_not_fill_the_box():
    X, truth = in_background(np.random.default_rng(0), 40, 30, 10, 2000, 3000)
    inside = np.abs(X[:, 0] - X[:, 1]) < 500
    assert score(truth[inside], fit(X[inside]).labels_) > 0.75


def test_a_large_field_of_view_is_as_good_as_a_crop():
    X, truth = in_background(np.random.default_rng(0), 3000, 25, 1, 1300, 75_000)
    crop = np.all(np.abs(X - 650) < 200, axis=1)
    assert score(truth, fit(X).labels_) > score(truth[crop], fit(X[crop]).labels_) - 0.03


@pytest.mark.parametrize("width", [0.05, 2])
def test_a_tight_cluster_in_a_wide_background(width):
    X, truth = in_background(np.random.default_rng(0), 1, 30_000, width, 1000, 100_000)
    model = fit(X)
    assert model.n_clusters_ == 1
    assert score(truth, model.labels_) > 0.98


def test_a_faint_cluster_does_not_bring_false_ones():
    X, truth = in_background(np.random.default_rng(0), 1, 300, 0.03, 1, 8000)
    model = fit(X)
    assert model.n_clusters_ == 1
    assert np.mean(model.labels_[truth == 0] == 0) > 0.5


def test_a_spike_on_a_long_tailed_cloud_takes_only_its_own():
    rng = np.random.default_rng(0)
    X = np.vstack([rng.standard_t(2, (8000, 2)), rng.normal((-1, 0.5), 0.05, (300, 2))])
    labels = fit(X).labels_
    assert np.mean(labels[8000:] == 1) > 0.85
    assert np.sum(labels[:8000] == 1) < 150


def test_long_tails_do_not_hide_the_cores():
    truth = np.repeat([0, 1, 2], 30_000)
    X = np.random.default_rng(0).standard_cauchy((len(truth), 2)) + 20 * np.c_[truth, truth % 2]
    model = fit(X)
    assert np.sum(model.labels_ > 2) < 100  # A tail along an axis can shed a speck.
    assert adjusted_rand_score(truth, model.labels_) > 0.6


@pytest.mark.parametrize("scale", [1, 50])
def test_tight_groups_far_apart_are_resolved_as_if_alone(scale):
    X, _ = blobs(np.multiply((400, 300, 200, 100), scale))
    alone = fit(X).labels_
    together = fit(np.vstack([X, X * 1e-3 + 1e6, X - 1e8])).labels_
    assert len(set(together) - {-1}) == 12
    for part in np.split(together, 3):
        assert score(alone, part) > 0.995


def test_real_data(shared_data):
    table = np.loadtxt(shared_data / "real/cytometry_barcode.csv.gz", delimiter=",", skiprows=1)
    assert score(table[:, 3], fit(table[:, :3]).labels_) > 0.9

    stars = np.genfromtxt(shared_data / "real/gaia_field.csv", delimiter=",", names=True)
    motion = np.c_[stars["pmRA"], stars["pmDE"], stars["Plx"]]
    with pytest.warns(UserWarning, match="65 rows"):
        members = stars[fit(motion).labels_ == 1]
    assert 200 < len(members) < 500
    assert members["DE_ICRS"].std() < 0.75 * stars["DE_ICRS"].std()  # They gather on the sky too.


class TestOptions:
    @pytest.mark.parametrize("k", [1, 2, 3, 4, 5, 9, 20])
    @pytest.mark.parametrize("background", [0, 600])
    def test_exactly_k_clusters(self, k, background):
        X = np.vstack([blobs()[0], np.random.default_rng(0).uniform(-8, 20, (background, 2))])
        assert set(fit(X, n_clusters=k).labels_) - {-1} == set(range(k))

    def test_too_many_clusters_says_how_many_there_can_be(self):
        with pytest.raises(ValueError, match="at most 3"):
            fit(np.repeat(CENTRES[:3], 20, axis=0), n_clusters=5)

    def test_bandwidth_sets_the_scale(self):
        X, _ = blobs()
        X = np.vstack([X, X + 100])
        assert [fit(X, bandwidth=b).n_clusters_ for b in (0.7, 10, 200)] == [8, 2, 1]

    def test_a_bandwidth_far_too_small_leaves_only_noise(self):
        X = np.random.default_rng(0).random((5000, 2))
        assert (fit(X, bandwidth=1e-7).labels_ == -1).all()
        assert (fit(X, bandwidth=1e-7, noise=False).labels_ == 0).all()

    def test_a_small_bandwidth_gives_hotspots_in_a_city(self):
        rng = np.random.default_rng(0)
        corners = 1500 * (np.indices((5, 5)).reshape(2, -1).T - 2)
        X = np.vstack([rng.normal(corners.repeat(80, axis=0), 50), rng.normal(0, 3000, (8000, 2))])
        labels = fit(X, bandwidth=80).labels_
        assert score(np.arange(2000) // 80, labels[:2000]) > 0.95
        assert np.mean(labels[2000:] < 0) > 0.7
        assert fit(X, bandwidth=2000).n_clusters_ == 1

    @pytest.mark.parametrize("noise", [True, False])
    def test_min_cluster_size(self, noise):
        model = fit(blobs()[0], min_cluster_size=150, noise=noise)
        assert model.n_clusters_ == 3
        assert np.bincount(model.labels_[model.labels_ >= 0]).min() >= 150

    def test_min_cluster_size_above_the_rows_leaves_only_noise(self):
        model = fit(blobs()[0], min_cluster_size=5000)
        assert model.n_clusters_ == 0
        assert (model.labels_ == -1).all()
        assert len(model.summary()) == 0
        assert model.predict_proba(CENTRES[:, :2]).shape == (4, 0)

    def test_without_noise_every_row_joins_a_cluster_near_it(self):
        X, truth = in_background(np.random.default_rng(0), 5, 200, 10, 1000, 500)
        X = np.vstack([X, [[1e9, 1e9]]])
        model = fit(X, noise=False)
        assert model.labels_.min() == 0
        assert adjusted_rand_score(truth[truth >= 0], model.labels_[:1000]) > 0.98
        assert model.summary()["size"].to_list() == np.bincount(model.labels_).tolist()


@pytest.fixture(scope="module", params=[1, 50])
def fitted(request):
    X, _ = blobs(np.multiply((400, 300, 200, 100), request.param))
    noise = np.random.default_rng(1).uniform(-8, 20, (300 * request.param, 2))
    X = np.vstack([X, noise])
    return X, fit(X)


class TestFittedModel:
    def test_predict(self, fitted):
        X, model = fitted
        assert np.array_equal(model.predict(X), model.labels_)
        assert model.predict(np.vstack([CENTRES[:, :2], [500, 500]])).tolist() == [0, 1, 2, 3, -1]

    def test_memberships(self, fitted):
        X, model = fitted
        shares, member = model.predict_proba(X), model.labels_ >= 0
        assert shares.min() >= 0
        assert shares.sum(axis=1).max() <= 1
        assert np.array_equal(shares[member].argmax(axis=1), model.labels_[member])
        assert np.array_equal(model.probabilities_ > 0, member)
        assert model.outlier_scores_[~member].mean() > model.outlier_scores_[member].mean() + 0.3

    def test_summary(self, fitted):
        X, model = fitted
        for row in model.summary().iter_rows(named=True):
            members = X[model.labels_ == row["cluster"]]
            assert row["size"] == len(members)
            assert row["centre"] == pytest.approx(members.mean(axis=0), abs=0.01)
            assert row["spread"] == pytest.approx(np.sqrt(members.var(axis=0).sum()), rel=0.01)
            assert 8 < row["volume"] < 25  # A unit Gaussian is above a tenth of its peak on 14.5.
            assert row["lifetime"] > 0
            assert row["significance"] > 3

    def test_cuts_are_nested(self):
        model = fit(blobs()[0])
        hierarchy = model.hierarchy_
        assert np.array_equal(hierarchy.cut(n_clusters=4), model.labels_)
        by_count = [hierarchy.cut(n_clusters=k) for k in range(12, 0, -1)]
        assert [cut.max() + 1 for cut in by_count] == list(range(12, 0, -1))
        by_time = [hierarchy.cut(time=time) for time in np.linspace(0, hierarchy.end_time, 12)]
        assert by_time[-1].max() == 0
        for cuts in (by_count, by_time):
            for finer, coarser in zip(cuts, cuts[1:], strict=False):  # noqa: RUF007
                for cluster in range(finer.max() + 1):
                    assert len(set(coarser[finer == cluster])) == 1

    def test_linkage(self):
        X, truth = blobs()
        linkage = fit(X, noise=False).hierarchy_.to_linkage()
        assert linkage.shape == (len(X) - 1, 4)
        assert is_valid_linkage(linkage)
        assert is_monotonic(linkage)
        assert adjusted_rand_score(truth, fcluster(linkage, 4, "maxclust")) > 0.98

    def test_scipy_can_draw_the_linkage_of_many_rows(self):
        linkage = fit(blobs((4000, 3000, 2000))[0]).hierarchy_.to_linkage()
        assert len(dendrogram(linkage, no_plot=True)["leaves"]) == 9000


def test_inhibited_regions_are_among_those_chosen():
    X = np.random.default_rng(0).normal(
        np.repeat(3.5 * np.indices((4, 4)).reshape(2, -1).T, 150, 0)
    )
    with_it, without = (
        fit_grid(X, None, FieldOptions(), Job(), Trial(inhibition=on)) for on in (True, False)
    )
    assert with_it.n_clusters == 16
    assert not np.array_equal(with_it.labels(), without.labels())


def test_the_grid_path_imports_nothing_heavy():
    script = """
import sys, numpy
from dynaclust.methods.dispatch import fit_field
from dynaclust.methods.options import FieldOptions
from dynaclust.base.runtime import Job
fit_field(numpy.eye(3), None, FieldOptions(), Job()).labels()
print(*{"sklearn", "scipy", "matplotlib", "polars", "dask"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""

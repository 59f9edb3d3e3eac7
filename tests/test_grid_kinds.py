"""Kinds of input that instruments give, each drawn afresh in ways that training did not see."""

import numpy as np
import pytest
from scipy.stats import special_ortho_group
from sklearn.datasets import make_circles

import dynaclust as dc
from test_grid_clustering import fit, score

# On both sides of the most distinct rows that one pass keeps, and of the fewest that fill cells.
SIZES = [300, 3000, 32_768, 32_769, 60_000, 300_000, 3_000_000]


def one_cloud(rng, rows, columns):
    return rng.gamma(3, size=(rows, columns)), np.zeros(rows, int)


def three_groups(rng, rows, columns):
    truth = rng.choice(3, rows, p=[0.5, 0.3, 0.2])
    centres = np.array([[0, 0, 0], [9, 1, 2], [20, -6, 3]])[:, :columns]
    return rng.normal(centres[truth], np.array([[1], [0.6], [1.4]])[truth]), truth


def two_rings(rng, rows, columns):
    X, truth = make_circles(rows, noise=0.03, factor=0.4, random_state=rng.integers(1000))
    return np.c_[X, rng.normal(0, 0.03, rows)][:, :columns], truth


@pytest.mark.parametrize("rows", SIZES)
@pytest.mark.parametrize(
    ("draw", "columns"),
    [(draw, columns) for draw in (one_cloud, three_groups) for columns in (1, 2, 3)]
    + [(two_rings, 2), (two_rings, 3)],
)
def test_one_distribution_gives_one_answer_at_any_size_and_angle(draw, columns, rows):
    rng = np.random.default_rng([rows, columns])
    X, truth = draw(rng, rows, columns)
    if columns > 1:
        X = X @ special_ortho_group.rvs(columns, random_state=rng)
    model = fit(X)
    assert model.n_clusters_ == truth.max() + 1
    assert np.mean(model.labels_ < 0) < 0.02
    kept = np.flatnonzero(model.labels_[:20_000] >= 0)
    assert score(truth[kept], model.labels_[kept]) > 0.98


@pytest.mark.parametrize("rows", [10_000, 50_000, 150_000])
@pytest.mark.parametrize("is_curved", [False, True])
def test_cells_do_not_bridge_the_gaps_between_thin_sheets(is_curved, rows):
    rng = np.random.default_rng(rows)
    truth, X = rng.integers(4, size=rows), rng.normal(size=(rows, 3))
    if is_curved:
        X *= (rng.normal(truth + 1, 0.03) / np.linalg.norm(X, axis=1))[:, None]
    else:
        X = np.c_[rng.random((rows, 2)), rng.normal(truth / 8, 0.001)]
    assert score(truth, fit(X @ special_ortho_group.rvs(3, random_state=rng)).labels_) > 0.97


@pytest.mark.parametrize("columns", [2, 3])
def test_villages_far_apart_are_not_chained_together(columns):
    rng = np.random.default_rng(columns)
    truth = np.repeat(np.arange(144), 15 + 4000 // np.arange(1, 145))
    places = np.c_[np.indices((12, 12)).reshape(2, -1).T, np.zeros(144)][:, :columns]
    places = rng.permutation(places + rng.uniform(0, 0.6, places.shape))
    labels = fit(rng.laplace(places[truth], 0.004)).labels_
    assert 140 <= labels.max() + 1 <= 146
    assert score(truth, labels) > 0.97


def is_whole(labels):
    return labels.max() == 0 and np.mean(labels < 0) < 0.05


@pytest.mark.parametrize("rows", [2000, 100_000])
@pytest.mark.parametrize("columns", [1, 2, 3])
@pytest.mark.parametrize(
    "record",
    [
        lambda rng, values: values.clip(-1.2, 1.8),
        lambda rng, values: np.maximum(values + 0.8, 0),
        lambda rng, values: np.round(2.5 * values),
        lambda rng, values: np.arcsinh(rng.poisson(np.exp(0.3 * values + 1.5)) / 5),
        lambda rng, values: np.exp(1.8 * values),
    ],
    ids=["clipped", "pile at zero", "rounded", "counts", "long tail"],
)
def test_the_way_of_recording_makes_no_clusters(record, columns, rows):
    rng = np.random.default_rng(columns)
    assert is_whole(fit(record(rng, rng.normal(size=(rows, columns)))).labels_)


@pytest.mark.parametrize("seed", range(8))
def test_the_background_of_a_large_table_is_noise(seed):
    rng, group = np.random.default_rng(seed), np.arange(40_000)[:, None] % 4
    X = np.where(
        group == 3, rng.uniform(-15, 55, (40_000, 2)), rng.normal(20 * group, 1, (40_000, 2))
    )
    model = fit(X)
    assert model.n_clusters_ == 3
    assert np.mean(model.labels_[3::4] < 0) > 0.95


def test_uneven_weights_make_no_clusters():
    rng = np.random.default_rng(0)
    X, weights = rng.random((4000, 2)), rng.lognormal(0, 1.8, 4000)
    assert is_whole(dc.FieldClustering().fit_predict(X, sample_weight=weights))


def test_steady_bursts_in_time():
    truth = np.repeat(np.arange(7), 45)
    assert score(truth, fit(1.7e9 + 5.0 * (np.arange(315) + 14 * truth)[:, None]).labels_) == 1


def test_rain_is_no_cluster_and_a_few_droplets_far_away_are_one():
    rng = np.random.default_rng(0)
    rain = rng.normal(rng.uniform(5, 35, (25, 1)) * [1, 0], 0.7)
    parts = [
        rng.normal(place, 1, (size, 2)) for place, size in [(0, 9000), ([40, 0], 500), (45, 5)]
    ]
    labels = fit(np.vstack([*parts, rain])).labels_
    assert labels.max() == 2
    assert (labels[9500:9505] == 2).all()


def test_a_bandwidth_works_on_a_field_of_any_width():
    rng = np.random.default_rng(0)
    spots = rng.normal(np.repeat(rng.uniform(0, 1e6, (30, 3)), 40, axis=0))
    labels = fit(np.vstack([spots, rng.uniform(0, 1e6, (3000, 3))]), bandwidth=1.5).labels_
    assert score(np.append(np.repeat(np.arange(30), 40), [-1] * 3000), labels) > 0.95


def test_confidence_tells_faint_clusters_from_plain_ones():
    rng = np.random.default_rng(0)
    sizes = np.repeat([100, 7], [10, 40])
    spots = rng.normal(np.repeat(rng.uniform(0, 130, (50, 2)), sizes, axis=0))
    summary = fit(np.vstack([spots, rng.uniform(0, 130, (2500, 2))])).summary()
    confidence, large = summary["confidence"].to_numpy(), summary["size"].to_numpy() > 60
    assert ((confidence >= 0) & (confidence <= 1)).all()
    assert confidence[large].mean() > 0.8 > confidence[~large].mean()


def test_values_too_close_for_a_double_are_refused():
    with pytest.raises(ValueError, match="too narrow"):
        fit(np.random.default_rng(0).random((50, 2)) * 1e-310)

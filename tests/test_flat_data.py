"""Data that only looks wide reaches the grid, and data that only looks flat does not."""

import numpy as np
import pytest
from sklearn.datasets import make_moons
from sklearn.metrics import adjusted_rand_score as agreement

from dynaclust import FieldClustering
from dynaclust.model.flat import Flattened

MOONS, TRUTH = make_moons(1000, noise=0.06, random_state=0)
TURN = np.linalg.qr(np.random.default_rng(0).normal(size=(7, 7)))[0]


def is_flat(fitted):
    return isinstance(fitted.model_.medium, Flattened)


def test_constant_columns_are_ignored_exactly():
    padded = np.insert(MOONS, [0, 1, 2], [5, 0, -1e9], axis=1)
    fitted = FieldClustering().fit(padded)
    assert is_flat(fitted)
    assert (fitted.labels_ == FieldClustering().fit_predict(MOONS)).all()
    np.testing.assert_allclose(fitted.summary()["centre"][0], padded[fitted.labels_ == 0].mean(0))


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_a_turned_shape_is_flat_whatever_its_strays_or_order(kind):
    points = (MOONS @ TURN[:2] + 3).astype(kind)
    points[0, 0] = 1e12
    fitted = FieldClustering().fit(points)
    assert is_flat(fitted)
    assert fitted.labels_[0] == -1
    assert agreement(TRUTH, fitted.labels_) > 0.95
    assert (fitted.predict(points) == fitted.labels_).all()
    assert (fitted.predict(points + TURN[5]) == -1).all()
    assert fitted.predict_proba(points).sum(axis=1).max() <= 1
    assert (FieldClustering().fit_predict(points[::-1]) == fitted.labels_[::-1]).all()
    assert FieldClustering(noise=False).fit_predict(points).min() == 0


def test_a_small_group_off_the_plane_is_not_lost():
    group = np.random.default_rng(0).normal(size=(30, 7)) * 0.05 + TURN[4]
    fitted = FieldClustering().fit(np.vstack([MOONS @ TURN[:2], group]))
    assert not is_flat(fitted)
    assert np.flatnonzero(fitted.labels_ == fitted.n_clusters_ - 1).tolist() == [*range(1000, 1030)]


def test_mahalanobis_undoes_a_shear():
    sheared = MOONS @ [[1000, 1], [999, 1]]
    fitted = FieldClustering(metric="mahalanobis").fit(sheared)
    assert is_flat(fitted)
    assert agreement(TRUTH, fitted.labels_) > 0.95


def test_places_in_one_city_go_to_the_grid_and_the_far_side_does_not_alias():
    places = MOONS * 1e-4 + [0.8, np.pi]
    fitted = FieldClustering(metric="haversine").fit(places)
    assert is_flat(fitted)
    assert agreement(TRUTH, fitted.labels_) > 0.95
    assert (fitted.predict(places - [0, 2 * np.pi]) == fitted.labels_).all()
    assert (fitted.predict(places * [-1, 1] - [0, np.pi]) == -1).all()

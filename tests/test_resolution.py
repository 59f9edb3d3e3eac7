"""The one dial, on both media."""

from itertools import pairwise

import numpy as np
import pytest

import dynaclust as dc


@pytest.fixture(scope="module", params=[2, 8], ids=["grid", "graph"])
def fitted(request):
    """Three pairs of groups, each pair far from the others."""
    rng = np.random.default_rng(0)
    centres = np.repeat(40 * rng.normal(size=(3, request.param)), 2, axis=0)
    centres[::2, 0] += 7
    X = rng.normal(np.repeat(centres, 200, axis=0))
    return X, dc.FieldClustering().fit(X)


def test_a_cut_is_the_fit_at_that_resolution(fitted):
    X, model = fitted
    for resolution in (0.25, 1, 4):
        labels = dc.FieldClustering(resolution=resolution).fit_predict(X)
        assert np.array_equal(model.hierarchy_.cut(resolution=resolution), labels)


def test_cuts_are_nested_and_walk_the_order_of_the_counts(fitted):
    tree = fitted[1].hierarchy_
    cuts = [tree.cut(resolution=resolution) for resolution in np.geomspace(1e-6, 1e3, 28)]
    assert cuts[0].max() == 0
    assert cuts[-1].max() + 1 > fitted[1].n_clusters_
    for coarse, fine in pairwise(cuts):
        assert np.array_equal(fine, tree.cut(n_clusters=fine.max() + 1))
        assert all(len(set(coarse[fine == cluster])) == 1 for cluster in set(fine))


def test_a_saved_model_keeps_its_resolutions(fitted, tmp_path):
    dc.save(fitted[1], tmp_path / "a.model")
    loaded = dc.load(tmp_path / "a.model").hierarchy_
    assert np.array_equal(loaded.cut(resolution=3), fitted[1].hierarchy_.cut(resolution=3))


@pytest.mark.parametrize("given", [{"resolution": 0}, {"resolution": 2, "n_clusters": 3}])
def test_a_bad_resolution_is_refused(fitted, given):
    with pytest.raises(ValueError, match="resolution"):
        dc.FieldClustering(**given).fit(fitted[0])
    with pytest.raises(ValueError, match="resolution"):
        fitted[1].hierarchy_.cut(**given)

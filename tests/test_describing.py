"""Exemplars, markers and AnnData."""

import anndata
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array

import dynaclust as dc

KINDS = np.repeat([0, 1, 2], [300, 200, 100])
X = np.random.default_rng(0).normal(size=(600, 6)) + 9 * np.eye(6)[KINDS]


@pytest.mark.parametrize("columns", [2, 6])
def test_exemplars_are_each_cluster_s_most_probable_rows(columns):
    model = dc.FieldClustering().fit(X[:, :columns])
    assert len(model.exemplars()) == model.n_clusters_
    for cluster, (few, every) in enumerate(
        zip(model.exemplars(3), model.exemplars(999), strict=True)
    ):
        own = np.flatnonzero(model.labels_ == cluster)
        assert_array_equal(np.sort(every), own)
        assert_array_equal(model.probabilities_[few], np.sort(model.probabilities_[own])[:-4:-1])
    with pytest.raises(ValueError, match="n must be an integer of at least 1"):
        model.exemplars(0)


@pytest.mark.parametrize("form", [np.asarray, csr_array, lambda rows: rows + 1e9])
def test_effects_are_cohen_s_d_against_the_other_clusters(form):
    rows, labels = X.copy(), np.array([3, 7, 10**9])[KINDS]
    rows[5, 1], rows[6], labels[6] = np.nan, -9999, -1
    found = dc.markers(form(rows), labels)
    assert found.columns == ["cluster", "column", "effect"]
    assert found["column"][::6].to_list() == [0, 1, 2]
    assert found.equals(found.sort("cluster", -pl.col("effect")))
    for cluster, column, effect in found.iter_rows():
        own, rest = (
            rows[labels == cluster, column],
            rows[(labels != cluster) & (labels > 0), column],
        )
        spread = np.sqrt((np.nanvar(own) + np.nanvar(rest)) / 2)
        assert_allclose(effect, (np.nanmean(own) - np.nanmean(rest)) / spread, atol=1e-6)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_markers_keep_names_and_pass_over_text(frame):
    table = frame({"note": ["a"] * 600, "CD3": X[:, 0], "CD19": X[:, 1], "flat": np.ones(600)})
    found = dc.markers(table, np.array(["T 10", "T 9", None])[KINDS])
    assert found[:, :2].rows()[::3] == [("T 9", "CD19"), ("T 10", "CD3")]
    assert found.filter(column="flat")["effect"].to_list() == [0, 0]


def test_markers_of_one_cluster_of_none_and_of_the_wrong_labels():
    assert dc.markers(X, np.where(KINDS == 2, 0, -1))["column"][0] == 2
    assert dc.markers(X, np.full(600, -1)).shape == (0, 3)
    with pytest.raises(ValueError, match="each of the 600 rows needs one label"):
        dc.markers(X, KINDS[1:])


@pytest.fixture
def cells():
    return anndata.AnnData(csr_array(X), obsm={"X_pca": X[:, :3].copy(), "other": X[:, 2:4]})


def test_annotate_writes_string_categories_that_can_be_saved(cells, tmp_path):
    cells.obsm["X_pca"][0] = np.nan
    with pytest.warns(UserWarning, match="NaN"):
        dc.annotate(cells, n_clusters=3)
    with pytest.warns(UserWarning, match="NaN"):
        labels = dc.FieldClustering(3).fit_predict(cells.obsm["X_pca"])
    cells.write_h5ad(tmp_path / "cells.h5ad")
    cells = anndata.read_h5ad(tmp_path / "cells.h5ad")
    assert list(cells.obs["dynaclust"].cat.categories) == ["0", "1", "2", "-1"]
    assert_array_equal(cells.obs["dynaclust"].astype(int), labels)
    assert cells.uns["dynaclust"]["params"]["use_rep"] == "X_pca"
    assert len(cells.uns["dynaclust_colors"]) == 4
    assert dc.markers(cells, "dynaclust")[:, :2].rows()[::6] == [(n, n) for n in "012"]


def test_restrict_to_clusters_some_cells_again(cells):
    cells.obs["dynaclust"] = before = pd.Categorical(np.array(["a", "a", None])[KINDS])
    cells.obs.loc["0", "dynaclust"] = None
    dc.annotate(cells, restrict_to=("dynaclust", ["a"]), n_clusters=2, noise=False)
    after = cells.obs["dynaclust_R"]
    assert list(after.cat.categories) == ["a,0", "a,1"]
    assert_array_equal(after.isna(), cells.obs["dynaclust"].isna())
    assert list(cells.obs["dynaclust"].cat.categories) == list(before.categories)

    cells.obs["kind"] = KINDS
    dc.annotate(cells, "finer", "other", ("kind", [0, 2]), n_clusters=2, noise=False)
    assert list(cells.obs["finer"].cat.categories) == ["0-2,0", "0-2,1", "1"]
    assert_array_equal(cells.obs["finer"] == "1", KINDS == 1)


def test_many_genes_are_reduced_first():
    genes = np.random.default_rng(0).poisson(1 + 4 * (np.arange(90) % 3 == KINDS[:, None]))
    cells = anndata.AnnData(csr_array(np.log1p(genes)))
    dc.annotate(cells, n_clusters=3)
    assert np.mean(cells.obs["dynaclust"].astype(int) == KINDS) > 0.9


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"use_rep": "X_scvi"}, "one of .*X_pca"),
        ({"restrict_to": ("leiden", ["0"])}, "not a column of obs"),
        ({"restrict_to": ("kind", ["7"])}, r"holds \['0', '1', '2'\]"),
        ({"restrict_to": "kind"}, "a key of obs and its categories"),
    ],
)
def test_annotate_names_what_is_wrong_and_changes_nothing(cells, options, message):
    cells.obs["kind"] = KINDS
    with pytest.raises(ValueError, match=message):
        dc.annotate(cells, **options)
    assert list(cells.obs) == ["kind"]

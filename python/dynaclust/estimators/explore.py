"""`explore`, for fitted estimators."""

import os
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from dynaclust.base.arrays import Integers, Table
from dynaclust.data.cells import Cells
from dynaclust.estimators.field import FieldClustering
from dynaclust.views.page import require_plotly, save_page
from dynaclust.views.plane import Plane


def explore(model: Any, X: Any, path: str | os.PathLike[str], *, coordinates: Any = None) -> None:
    """Write one HTML file that works offline: the rows, a slider over the cuts, and their table.

    X holds the fitted rows, in order, and may have further columns, such as text, to show on
    hover. An X of another length is labelled by `predict`. `coordinates`, such as a UMAP, are drawn
    in place of the fitted columns.
    """
    require_plotly()
    check_is_fitted(model)
    cells = Cells.of(X)
    fitted, names = cells.numbers, cells.names
    wanted = list(getattr(model, "feature_names_in_", ()))
    if wanted and names and set(wanted) <= set(names):
        fitted, names = fitted[:, [names.index(name) for name in wanted]], wanted
    leaves = _leaves(model, fitted, names)
    if coordinates is None:
        plane = Plane.of(fitted, names or ()).longitude_across(model)
    else:
        plane = Plane.of(coordinates).longitude_across()
    if len(plane.x) != len(leaves):
        raise ValueError(f"X has {len(leaves)} rows, but coordinates has {len(plane.x)}")
    save_page(path, cells, plane, leaves, getattr(model, "model_", None))


def _leaves(model: Any, rows: Table, names: list[str] | None) -> Integers:
    """Each row's basin or, for an estimator that has none, its label."""
    labels = getattr(model, "labels_", None)
    is_field = isinstance(model, FieldClustering)
    if labels is not None and len(labels := np.asarray(labels)) == rows.shape[0]:
        return np.asarray(model.hierarchy_.rows.map(lambda at: at.basin) if is_field else labels)
    if rows.shape[1] != model.n_features_in_ or not hasattr(model, "predict"):
        raise ValueError(
            "X must have a row for each fitted row, or else be rows that the model can predict, "
            f"with its {model.n_features_in_} columns; it has the shape {rows.shape}"
        )
    table: Any = rows
    if names and hasattr(model, "feature_names_in_"):
        import polars as pl

        table = pl.DataFrame(table, names, orient="row")
    if not is_field:
        return np.asarray(model.predict(table))
    return np.asarray(
        model._answer(table, lambda own, part, job: own.medium.place(part, job).basin)
    )

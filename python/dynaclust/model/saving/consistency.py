"""Whether the parts of a loaded model fit together, so that it fails now and not when used."""

from dataclasses import fields
from typing import Any

import numpy as np

from dynaclust.base.runtime import Job
from dynaclust.model.saving.kinds import kind_of


def check_state(state: Any, columns: int) -> None:
    if kind_of(state) == "field-model":
        _check_field(state, columns)
    else:
        _check_neurons(state, columns)


def _require(holds: Any, what: str) -> None:
    if not holds:
        raise ValueError(f"the {what} do not fit the rest of the model")


def _require_indices(values: Any, count: int, what: str, *, least: int = -1, axes: int = 1) -> None:
    low, high = values.min(initial=least), values.max(initial=-1)
    _require(values.ndim == axes and low >= least and high < count, what)


def _check_field(model: Any, columns: int) -> None:
    tree = model.hierarchy
    count = len(tree.basins.birth)
    for item in fields(tree.basins):
        values = getattr(tree.basins, item.name)
        _require(values.shape[:1] == (count,), "basins")
        _require(values.ndim == (2 if item.name == "centre" else 1), "basins")
    _require(
        np.isfinite(tree.basins.mass).all() and not np.isnan(tree.basins.birth).any(), "basins"
    )
    _require_indices(model.cluster_of_basin, count, "clusters")
    _require(len(model.cluster_of_basin) == count, "clusters")
    _require_indices(tree.ranking, count, "ranks", least=0)
    _require(len(tree.ranking) or not model.n_clusters, "ranks")
    _require_indices(tree.joins, count, "joins", least=0, axes=2)
    _require(tree.joins.shape[1] == 2 and tree.join_times.shape == (len(tree.joins),), "joins")
    if kind_of(tree.rows) == "placement":
        _require_indices(tree.rows.basin, count, "rows")
        _require(tree.rows.level.shape == tree.rows.basin.shape, "rows")
    if kind_of(tree) == "stepped-hierarchy":
        steps = tree.clusterings
        _require(steps.times.ndim == steps.region_counts.ndim == 1, "times")
        _require(np.isfinite(steps.times).all() and 0 <= tree.chosen < len(steps.times), "times")
        _require(steps.clusters.shape[1] == count and steps.clusters.min() >= 0, "clusterings")
        _require_indices(tree.contacts, count, "contacts", least=0, axes=2)
        _require(tree.contacts.shape[1] == 2, "contacts")
    _check_medium(model.medium, count, columns)


def _check_medium(medium: Any, basins: int, columns: int) -> None:
    match kind_of(medium):
        case "grid-medium":
            _require(len(medium.floors) == basins and medium.grids.ndim, "grids")
            medium.place(np.zeros((1, columns)), Job(1))  # The core checks the rest.
        case "frozen-field":
            _require_indices(medium.basins, basins, "cells")
            _require(len(medium.lattice.shape) == columns, "cells")
        case "graph":
            _require_indices(medium.basin, basins, "sites")
            _check_index(medium.index, len(medium.basin), columns)
        case "flat-medium":
            flat = medium.flat
            _require(flat.axes.ndim == 2 and flat.axes.shape[:1] == flat.origin.shape, "axes")
            _require(flat.columns == columns and 1 <= flat.axes.shape[1] <= 3, "axes")
            _check_metric(flat.metric, columns, len(flat.origin))
            _check_medium(medium.grid, basins, flat.axes.shape[1])


def _check_neurons(model: Any, columns: int) -> None:
    neurons = model.neurons
    _require(neurons.reaches.ndim == 1, "neurons")
    _require_indices(neurons.of_row, len(neurons), "rows")
    _require_indices(model.clusters, len(neurons), "clusters")
    _check_index(neurons.index, len(neurons), columns)
    if kind_of(model) == "spiking-model":
        _require_indices(model.spikes.neurons, len(neurons), "spikes", least=0)
    else:
        _require_indices(model.solutions, len(neurons), "solutions", axes=2)
        _require(len(model.solutions) and np.all(model.weights > 0), "solutions")


def _check_index(index: Any, sites: int, columns: int) -> None:
    if kind_of(index) == "distance-index":
        _require_indices(index.site_of_row, sites, "sites")
        _require(len(index.site_of_row) == columns, "sites")
    else:
        points = index.points
        _require(points.ndim == 2 and index.columns == columns and index.seed >= 0, "sites")
        _require(np.isfinite([points.min(), points.max()]).all(), "sites")
        _check_metric(index.metric, columns, points.shape[1])
    _require(index.sites == sites, "sites")


def _check_metric(metric: Any, columns: int, mapped_columns: int) -> None:
    _require(metric.power >= 1, "metric's terms")
    _require(metric.centre is None or metric.centre.shape == (columns,), "metric's terms")
    if metric.whitening is None:
        _require(mapped_columns == (3 if metric.name == "haversine" else columns), "sites")
    else:
        _require(metric.whitening.shape == (columns, mapped_columns), "metric's terms")
    for terms in (metric.centre, metric.whitening):
        _require(terms is None or np.isfinite(terms).all(), "metric's terms")

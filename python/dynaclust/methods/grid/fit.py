"""Fitting on a grid, from rows that can be read more than once."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

import numpy as np

from dynaclust._core import grid as core
from dynaclust.base.arrays import Floats, dense
from dynaclust.base.runtime import Job
from dynaclust.data.rows.weights import summing_exactly
from dynaclust.methods.options import FieldOptions
from dynaclust.model.field import FieldModel
from dynaclust.model.hierarchy import Basins, Hierarchy, Placement, Rows
from dynaclust.model.nested_grids import GridMedium

NO_ROWS = Placement(np.empty(0, np.int32), np.empty(0, np.float32))


def fit_grid(
    points: Any, weights: Floats | None, options: FieldOptions, job: Job, lateral_gain: float = 1
) -> FieldModel:
    """Fit rows that are in memory. A `lateral_gain` of 0 shows what the interaction is worth."""
    rows = np.ascontiguousarray(dense(points))
    exact = None if weights is None else summing_exactly(weights, weights.max())
    return fit_surveys(
        lambda survey: survey.add(rows, exact, job.runner),
        lambda medium: medium.place(rows, job),
        rows.shape[1],
        options,
        job,
        lateral_gain,
    )


def fit_surveys(
    read_rows: Callable[[core.Survey], object],
    place_rows: Callable[[GridMedium], Rows],
    columns: int,
    options: FieldOptions,
    job: Job,
    lateral_gain: float = 1,
) -> FieldModel:
    """`read_rows` adds every row to a survey, in any order and any chunks, once for each pass."""
    job.stage("clustering")
    found = core.fit(
        read_rows,
        min(options.n_clusters or 0, 2**31 - 1),
        0 if options.bandwidth == "auto" else options.bandwidth,
        0 if options.min_cluster_size == "auto" else options.min_cluster_size,
        bool(options.noise),
        lateral_gain,
        job.runner,
    )
    found["centre"] = found["centre"].reshape(-1, 3)[:, :columns]
    medium = GridMedium.of(found["atlas"])
    hierarchy = Hierarchy(
        Basins(*(found[item.name] for item in fields(Basins))),
        found["joins"].reshape(-1, 2),
        found["join_times"],
        found["end_time"],
        found["ranking"],
        place_rows(medium),
        bool(options.noise),
    )
    wanted = options.n_clusters or found["clusters"]
    return FieldModel(medium, hierarchy, hierarchy.partition(wanted) if wanted else NO_ROWS.basin)

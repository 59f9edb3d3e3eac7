"""Fitting on a grid, from rows that can be read more than once."""

from dataclasses import fields

import numpy as np

from dynaclust._core import grid as core
from dynaclust.base.arrays import Floats, Table
from dynaclust.base.runtime import Job
from dynaclust.data.rows.source import ArrayRows, Rows
from dynaclust.methods.options import FieldOptions
from dynaclust.model.field import FieldModel
from dynaclust.model.hierarchy import Basins, Hierarchy
from dynaclust.model.nested_grids import NestedGrids
from dynaclust.model.streamed_rows import StreamedRows, with_rows


def fit_grid(
    points: Table, weights: Floats | None, options: FieldOptions, job: Job, lateral_gain: float = 1
) -> FieldModel:
    """Fit rows that are in memory. A `lateral_gain` of 0 shows what the interaction is worth."""
    return fit_in_passes(ArrayRows(points, weights), options, job, lateral_gain)


def fit_in_passes(
    rows: Rows, options: FieldOptions, job: Job, lateral_gain: float = 1
) -> FieldModel:
    job.stage("clustering")
    if rows.is_small:
        rows = rows.loaded(job).contiguous()
    found = core.fit(
        lambda survey: rows.feed(survey, job),
        min(options.n_clusters or 0, 2**31 - 1),
        0 if options.bandwidth == "auto" else options.bandwidth,
        0 if options.min_cluster_size == "auto" else options.min_cluster_size,
        bool(options.noise),
        lateral_gain,
        job.runner,
    )
    found["centre"] = found["centre"].reshape(-1, 3)[:, : rows.width]
    medium = NestedGrids.of(found["atlas"])
    hierarchy = Hierarchy(
        Basins(*(found[item.name] for item in fields(Basins) if item.name in found)),
        found["joins"].reshape(-1, 2),
        found["join_times"],
        found["end_time"],
        found["ranking"],
        StreamedRows(),
        bool(options.noise),
        np.arange(len(found["ranking"])) / max(found["clusters"] - 0.5, 0.5),
    )
    clusters = options.cut_of(hierarchy)
    return with_rows(FieldModel(medium, hierarchy, clusters), rows, job)

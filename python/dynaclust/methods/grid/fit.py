"""Fitting on a grid, from rows that can be read more than once."""

from dataclasses import dataclass, fields

import numpy as np

from dynaclust._core import grid as core
from dynaclust.base.arrays import Floats, Table
from dynaclust.base.runtime import Job
from dynaclust.data.rows.source import ArrayRows, Rows
from dynaclust.methods.options import FieldOptions
from dynaclust.model.field import FieldModel
from dynaclust.model.hierarchy import Basins, Hierarchy
from dynaclust.model.site_map import SiteMap
from dynaclust.model.streamed_rows import StreamedRows, with_rows


@dataclass(frozen=True)
class Trial:
    """Departures from the method as shipped, for training and measuring it."""

    inhibition: bool = True  # Whether the inhibited fields' regions may be chosen.
    weights: Floats | tuple[()] = ()  # Of the networks, in place of those built in.


AS_SHIPPED = Trial()


def fit_grid(
    points: Table,
    weights: Floats | None,
    options: FieldOptions,
    job: Job,
    trial: Trial = AS_SHIPPED,
) -> FieldModel:
    """Fit rows that are in memory."""
    return fit_in_passes(ArrayRows(points, weights), options, job, trial)


def fit_in_passes(
    rows: Rows, options: FieldOptions, job: Job, trial: Trial = AS_SHIPPED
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
        trial.inhibition,
        np.asarray(trial.weights, np.float32),
        job.runner,
    )
    found["centre"] = found["centre"].reshape(-1, 3)[:, : rows.width]
    hierarchy = Hierarchy(
        Basins(*(found[item.name] for item in fields(Basins) if item.name in found)),
        found["joins"].reshape(-1, 2),
        found["join_times"],
        found["end_time"],
        found["ranking"],
        StreamedRows(),
        bool(options.noise),
        found["resolutions"],
    )
    model = FieldModel(SiteMap.of(found["map"]), hierarchy, options.cut_of(hierarchy))
    return with_rows(model, rows, job)

"""`--outlines` and `--report`."""

import json
from argparse import Namespace
from collections.abc import Mapping

import numpy as np
import polars as pl

from dynaclust.base.arrays import Floats, Integers, look_up
from dynaclust.base.atomic import replacing
from dynaclust.base.runtime import Job
from dynaclust.cli.several import stacked
from dynaclust.data.cells import Cells
from dynaclust.data.scaling import Scaling
from dynaclust.files.selecting import only
from dynaclust.files.stacked import Stacked
from dynaclust.files.table import Table
from dynaclust.model.field import FieldModel
from dynaclust.model.fitted import Model

_SHOWN_CELLS = 1 << 25
_SHOWN_ROWS = 1 << 22


def show(
    chosen: Namespace,
    whole: Table,
    parts: Mapping[str, Table],
    scaling: Scaling,
    state: Model,
    holds_rows: bool,
    job: Job,
) -> None:
    """Both are made from every row, or from a sample of a very large table."""
    rows, positions = whole.numbers.sample(min(_SHOWN_CELLS, _SHOWN_ROWS * len(whole.columns)))
    own_job = Job(job.runner.threads)
    leaves: Integers
    if isinstance(state, FieldModel):
        if holds_rows:
            leaves = state.hierarchy.rows.map(lambda placed: placed.basin)[positions]
        else:
            leaves = state.medium.place(scaling.apply(rows), own_job).basin
    elif holds_rows:
        leaves = state.labels()[positions]
    else:
        leaves = state.predict(scaling.apply(rows), own_job)
    if chosen.outlines:
        job.stage("outlining")
        _write_outlines(chosen, rows, leaves, scaling, state)
    if chosen.report:
        from dynaclust.views.page import HOVERED_TEXTS, save_page
        from dynaclust.views.plane import Plane

        job.stage("making the page")
        others = _other_cells(stacked(parts, whole) if len(parts) > 1 else whole, HOVERED_TEXTS)
        cells = Cells(rows, whole.columns, {name: others[name][positions] for name in others})
        signals, names = scaling.as_shown(rows)
        plane = Plane.of(signals if len(names) < 3 else scaling.apply(rows), names)
        save_page(
            chosen.report,
            cells,
            plane.longitude_across(),
            leaves,
            state,
            compared=signals,
            sampled_from=whole.numbers.rows,
        )


def _write_outlines(
    chosen: Namespace, rows: Floats, leaves: Integers, scaling: Scaling, state: Model
) -> None:
    from dynaclust.views.outlines import feature_collection

    if isinstance(state, FieldModel):
        labels, summary = look_up(state.cluster_of_basin, leaves), state.summary_columns()
    else:
        labels, summary = leaves, {"size": np.bincount(leaves + 1, None, state.n_clusters + 1)[1:]}
    collection = feature_collection(rows, labels, summary, scaling, chosen.metric == "haversine")
    with replacing(chosen.outlines) as draft:
        draft.write_text(json.dumps(collection, separators=(",", ":")), "utf-8")


def _other_cells(table: Table, most: int) -> dict[str, pl.Series]:
    """The first few columns that were not clustered, after each row's file if there are several."""
    source = table.source
    names = source.names[: len(source.header)]
    names = [names[-1], *names[:-1]] if isinstance(source, Stacked) else names
    shown = {*table.columns, *source.list_lengths}
    names = [name for name in names if name not in shown][:most]
    if not names:
        return {}
    blocks = only(source.blocks(list(map(source.names.index, names))), table.kept)
    cells = pl.concat([block.cells for block in blocks], how="vertical_relaxed")
    return {n: c for n, c in zip(names, cells, strict=True) if _is_readable(c.dtype)}


def _is_readable(kind: pl.DataType) -> bool:
    is_text = kind in (pl.String, pl.Categorical, pl.Enum, pl.Boolean)
    return is_text or kind.is_numeric() or kind.is_temporal()

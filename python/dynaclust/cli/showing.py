"""`--outlines` and `--report`."""

import json
from argparse import Namespace
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from dynaclust.base.arrays import Floats, Integers
from dynaclust.base.atomic import replacing
from dynaclust.base.runtime import Job
from dynaclust.data.cells import Cells
from dynaclust.data.scaling import Scaling
from dynaclust.files.selecting import only
from dynaclust.files.table import Table
from dynaclust.model.field import FieldModel
from dynaclust.model.fitted import Model

_SHOWN_CELLS = 1 << 25
_SHOWN_ROWS = 1 << 22


def check_showable(chosen: Namespace, table: Table) -> None:
    if chosen.outlines and len(table.columns) != 2:
        raise ValueError(f"--outlines needs two --columns, not {len(table.columns)}")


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
        from dynaclust.plot.page import HOVERED_TEXTS, save_page
        from dynaclust.plot.plane import Plane

        job.stage("making the page")
        others = _other_cells(parts, whole.columns, HOVERED_TEXTS)
        cells = Cells(rows, whole.columns, {each.name: each[positions] for each in others})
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
    from dynaclust.files.outlines import feature_collection

    if isinstance(state, FieldModel):
        labels, summary = np.append(state.cluster_of_basin, -1)[leaves], state.summary_columns()
    else:
        labels, summary = leaves, {"size": np.bincount(leaves + 1, None, state.n_clusters + 1)[1:]}
    collection = feature_collection(rows, labels, summary, scaling, chosen.metric == "haversine")
    with replacing(chosen.outlines) as draft:
        draft.write_text(json.dumps(collection, separators=(",", ":")), "utf-8")


def _other_cells(parts: Mapping[str, Table], clustered: list[str], most: int) -> Any:
    """The first few columns that were not clustered, and each row's file if there are several."""
    first = next(iter(parts.values())).source
    stored = first.names[: len(first.header)]
    names = [name for name in stored if name not in clustered and name not in first.list_lengths]
    frames = []
    for file, part in parts.items():
        source = part.source
        keys = {str(source.names.index(n)): n for n in names[:most] if n in source.names}
        for block in only(source.blocks([*map(int, keys)] or [0]), part.kept):
            frame = [block.cells[key].alias(name) for key, name in keys.items()]
            frame = [each for each in frame if _is_readable(each.dtype)]
            if len(parts) > 1:
                frame.insert(0, pl.repeat(file, len(block.lines), eager=True).alias(" file"))
            frames.append(pl.DataFrame(frame))
    return pl.concat(frames, how="diagonal_relaxed").get_columns()


def _is_readable(kind: pl.DataType) -> bool:
    is_text = kind in (pl.String, pl.Categorical, pl.Enum, pl.Boolean)
    return is_text or kind.is_numeric() or kind.is_temporal()

"""Which of a user's tables are read in chunks."""

import sys
from typing import Any

import numpy as np

from dynaclust.base.arrays import Floats, unmasked
from dynaclust.data.rows.dask_order import keeps_partitions, require_one_order
from dynaclust.data.rows.mapped import is_large_map
from dynaclust.data.rows.sliced import MappedRows
from dynaclust.data.rows.source import Rows, side_by_side


def is_dask(table: object) -> bool:
    return "dask" in sys.modules and sys.modules["dask"].is_dask_collection(table)


def in_chunks(table: Any) -> Rows | None:
    """None for a table that should be handled whole."""
    if isinstance(table, np.ndarray):
        return MappedRows(table) if is_large_map(table) else None
    if not is_dask(table):
        return None
    if hasattr(table, "to_dask_array") and not keeps_partitions(table.expr):
        from dynaclust.data.rows.dask_frames import FrameRows

        return FrameRows(table)
    from dynaclust.data.rows.dask_rows import DaskRows

    return DaskRows(table)


def in_memory(values: Any) -> Any:
    """A Dask collection computed, and a masked array with NaN. Anything else stays as it is."""
    if is_dask(values):
        require_one_order(values, "compute() it")
        values = values.compute()
    return unmasked(values) if isinstance(values, np.ma.MaskedArray) else values


def from_records(table: Any) -> Any:
    """An astropy table or an array of records as a polars frame. Anything else stays as it is."""
    kind = table.dtype if isinstance(table, np.ndarray) else None
    if not (names := kind.names if kind is not None else getattr(table, "colnames", None)):
        return table
    import polars as pl

    columns: dict[str, Floats] = {}
    for name in names:
        values = np.asarray(column := table[name])
        if values.dtype.kind not in "biuf" or values.ndim not in (1, 2):
            raise ValueError(f"column {name!r} does not hold numbers; choose the columns to fit")
        values = values.astype(np.float32 if values.dtype.char == "f" else np.float64)
        values[getattr(column, "mask", False)] = np.nan
        parts = (
            {f"{name}[{at}]": part for at, part in enumerate(values.T)} if values.ndim > 1 else {}
        )
        columns |= parts or {name: values}
    return pl.DataFrame(columns)


def is_plain_polars(table: Any) -> bool:
    if "polars" not in sys.modules or not isinstance(table, sys.modules["polars"].DataFrame):
        return False
    return all(table.shape) and all(kind.is_float() or kind.is_integer() for kind in table.dtypes)


def polars_rows(frame: Any) -> Floats:
    """A column at a time, since polars' own way needs its threads, which a forked child lacks."""
    return side_by_side([column.to_numpy() for column in frame.iter_columns()])

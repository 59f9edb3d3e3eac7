"""Which of a user's tables are read in chunks."""

import sys
from typing import Any

import numpy as np

from dynaclust.data.rows.mapped import is_large_map
from dynaclust.data.rows.sliced import MappedRows
from dynaclust.data.rows.source import Rows


def is_dask(table: object) -> bool:
    return "dask" in sys.modules and sys.modules["dask"].is_dask_collection(table)


def in_chunks(table: Any) -> Rows | None:
    """None for a table that should be handled whole."""
    if isinstance(table, np.ndarray):
        return MappedRows(table) if is_large_map(table) else None
    if is_dask(table):
        from dynaclust.data.rows.dask_rows import DaskRows

        return DaskRows.of(table)
    return None

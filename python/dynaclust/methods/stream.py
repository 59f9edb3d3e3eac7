"""What `partial_fit` remembers of its batches, and the model that follows from it."""

import warnings
from typing import Any

import numpy as np

from dynaclust.base.arrays import Floats, Integers, Table, is_sparse
from dynaclust.base.runtime import Job
from dynaclust.data.rows import limits
from dynaclust.data.rows.kept import KeptRows
from dynaclust.data.rows.rounded import RoundedRows
from dynaclust.data.rows.source import ArrayRows, Rows, not_finite_in
from dynaclust.methods.dispatch import fit_field, fit_field_rows, suits_grid
from dynaclust.methods.options import FieldOptions
from dynaclust.model.field import FieldModel
from dynaclust.model.streamed_rows import with_rows, without_rows


class Stream:
    """Adding a batch fits nothing. The last batch stands as the model's training rows."""

    def __init__(self, columns: int, options: FieldOptions) -> None:
        self.options = options
        self._kept = RoundedRows(columns) if suits_grid(columns, options) else KeptRows(columns)
        self._last: Rows | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_last": self._last if isinstance(self._last, ArrayRows) else None}

    def add(self, batch: Rows, job: Job) -> int:
        """Returns the number of rows that are not finite."""
        table = batch.table if isinstance(batch, ArrayRows) else None
        if is_sparse(table) and batch.width * limits.sample_rows(batch.width) > limits.SAMPLE_CELLS:
            raise ValueError(
                f"partial_fit keeps dense rows, and {batch.width:,} sparse columns are too many; "
                "reduce them first, or call fit"
            )
        not_finite = 0
        for rows, weights in batch.chunks(job):
            if isinstance(self._kept, KeptRows):
                self._kept.add(rows, weights)
            else:
                self._kept.add(rows, weights, job.runner)
            not_finite += not_finite_in(rows)
        # The caller may fill the same array with the next batch.
        self._last = batch if table is None else ArrayRows(table.copy())
        return not_finite

    def fit(self, job: Job) -> FieldModel:
        if isinstance(self._kept, KeptRows):
            model = fit_field_rows(self._kept, self.options, job)
        else:
            kept, weights = self._kept.weighted_rows()
            if len(kept) == 0:
                raise ValueError("there is no finite row to cluster")
            model = fit_field(kept, weights, self.options, job)
            if side := self._kept.cells.sides.max():
                _warn_if_unresolved(model.labels(), weights, side)
        return without_rows(model) if self._last is None else with_rows(model, self._last, job)


class FittedRows:
    """The rows of a `fit`, by reference, so that `partial_fit` can go on from them."""

    def __init__(self, rows: Rows) -> None:
        self._rows, self._glimpse = rows, _glimpse(rows)

    def table(self) -> Table | None:
        """None unless they are in memory, and as they were."""
        rows = self._rows
        return (
            rows.table if isinstance(rows, ArrayRows) and _glimpse(rows) == self._glimpse else None
        )

    def unchanged(self) -> Rows:
        if _glimpse(self._rows) != self._glimpse:
            raise ValueError(
                "the array given to fit has been overwritten, so partial_fit cannot go on from "
                "it; call partial_fit for the first batch too"
            )
        return self._rows


def _warn_if_unresolved(labels: Integers, weights: Floats, side: float) -> None:
    share = weights / np.bincount(labels + 1, weights)[labels + 1]
    crowded = labels[(share > limits.UNRESOLVED_SHARE) & (labels >= 0)]
    if count := len(np.unique(crowded)):
        warnings.warn(
            f"partial_fit has rounded its rows to cells of side {side:.3g}, and {count} clusters "
            "are hardly wider than that; for all the detail, fit a memory map or a Dask array",
            stacklevel=1,
        )


def _glimpse(rows: Rows) -> bytes:
    if not isinstance(rows, ArrayRows):
        return b""
    values = rows.table.data if is_sparse(rows.table) else rows.table
    return bytes(values[:: 1 + len(values) // 16].tobytes())

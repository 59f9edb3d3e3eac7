"""What `partial_fit` remembers of its batches, and the model that follows from it."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from dynaclust.base.arrays import Floats, Integers, is_sparse
from dynaclust.base.runtime import Job
from dynaclust.data.rows import limits
from dynaclust.data.rows.distinct import finite_rows
from dynaclust.data.rows.rounded import RoundedRows
from dynaclust.data.rows.sample import Sample
from dynaclust.data.rows.source import Source, as_floats
from dynaclust.methods.dispatch import fit_field, suits_grid
from dynaclust.methods.options import FieldOptions
from dynaclust.methods.streaming import empty_sample, reading_from
from dynaclust.model.field import FieldModel
from dynaclust.model.streamed_rows import with_streamed_rows


class Stream:
    """Adding a batch fits nothing. The last batch stands as the model's training rows."""

    def __init__(self, columns: int, options: FieldOptions) -> None:
        self.options = options
        self._kept: RoundedRows | Sample = (
            RoundedRows(columns) if suits_grid(columns, options) else empty_sample(columns, options)
        )
        self._last_rows: Any = None
        self._last_source: Source | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_last_source": None}

    def add(self, rows: Any, weights: Floats | None, job: Job) -> None:
        columns = rows.shape[1]
        if is_sparse(rows) and columns * limits.sample_rows(columns) > limits.SAMPLE_CELLS:
            raise ValueError(
                f"partial_fit keeps dense rows, and {columns:,} sparse columns are too many; "
                "reduce them first, or call fit"
            )
        step = 1 + limits.CHUNK_CELLS // columns
        for start in range(0, rows.shape[0], step):
            part = slice(start, start + step)
            self._kept.add(
                as_floats(rows[part]), None if weights is None else weights[part], job.runner
            )
        self._last_rows, self._last_source = rows.copy(), None

    def add_source(self, source: Source, job: Job) -> int:
        """Returns the number of rows that are not finite."""
        not_finite = 0
        for rows, weights in source.chunks(job):
            self._kept.add(rows, weights, job.runner)
            not_finite += int(np.count_nonzero(~finite_rows(rows)))
        self._last_rows, self._last_source = None, source
        return not_finite

    def fit(self, job: Job) -> FieldModel:
        kept, weights = self._kept.weighted_rows()
        if len(kept) == 0:
            raise ValueError("there is no finite row to cluster")
        model = fit_field(kept, weights, self.options, job)
        if isinstance(self._kept, RoundedRows) and (side := self._kept.cells.sides.max()):
            _warn_if_unresolved(model.labels(), weights, side)
        if self._last_source is not None:
            return reading_from(model, self._last_source, job)
        if self._last_rows is None:
            return with_streamed_rows(model)
        rows = model.medium.place(self._last_rows, job)
        return replace(model, hierarchy=replace(model.hierarchy, rows=rows))


class FittedRows:
    """The rows of a `fit`, by reference, so that `partial_fit` can go on from them."""

    def __init__(self, rows: Any, weights: Floats | None) -> None:
        self._rows, self._weights = rows, weights
        self._glimpse = _glimpse(rows)

    def add_to(self, stream: Stream, job: Job) -> None:
        if isinstance(self._rows, Source):
            stream.add_source(self._rows, job)
        elif _glimpse(self._rows) == self._glimpse:
            stream.add(self._rows, self._weights, job)
        else:
            raise ValueError(
                "the array given to fit has been overwritten, so partial_fit cannot go on from "
                "it; call partial_fit for the first batch too"
            )


def _warn_if_unresolved(labels: Integers, weights: Floats, side: float) -> None:
    share = weights / np.bincount(labels + 1, weights)[labels + 1]
    crowded = labels[(share > limits.UNRESOLVED_SHARE) & (labels >= 0)]
    if count := len(np.unique(crowded)):
        warnings.warn(
            f"partial_fit has rounded its rows to cells of side {side:.3g}, and {count} clusters "
            "are hardly wider than that; for all the detail, fit a memory map or a Dask array",
            stacklevel=1,
        )


def _glimpse(rows: Any) -> bytes:
    values = rows.data if is_sparse(rows) else rows
    return values[:: 1 + len(values) // 16].tobytes() if isinstance(values, np.ndarray) else b""

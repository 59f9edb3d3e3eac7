"""Dask arrays and data frames. Every task is pure, so a scheduler may run it again."""

from collections.abc import Callable, Iterator
from copy import copy
from functools import partial
from typing import Any, Self

import dask
import dask.array
import numpy as np

from dynaclust.base.arrays import PerRow
from dynaclust.base.blocks import blocks
from dynaclust.base.runtime import Job
from dynaclust.data.rows.dask_order import require_one_order
from dynaclust.data.rows.limits import MERGED_AT_ONCE
from dynaclust.data.rows.source import (
    Chunk,
    Gatherer,
    RowFunction,
    Rows,
    as_floats,
    blank_result,
    check_table,
)
from dynaclust.data.rows.weights import (
    as_weights,
    check_one_each,
    heaviest,
    largest_in,
    summing_exactly,
)

Pair = tuple[Any, Any]  # A chunk of rows and its weights or None, both delayed.


class DaskRows(Rows):
    def __init__(self, table: Any) -> None:
        if hasattr(table, "to_dask_array") and table.ndim == 2:
            for name, dtype in table.dtypes.items():
                if dtype.kind not in "biuf":
                    raise ValueError(f"the column {name!r} holds {dtype}, not real numbers")
        array = _as_array(table)
        check_table(array.shape, array.dtype)
        if np.isnan(array.shape[1]):
            array = array.copy().compute_chunk_sizes()
        self._table = array.rechunk({1: -1})  # Its chunks hold whole rows, of known number or not.
        self.width = array.shape[1]
        self._weighted: list[Pair] | None = None
        self._heaviest = 1.0

    def weighted(self, sample_weight: Any) -> Self:
        rows = copy(self)
        rows._weighted = self._with_weights(sample_weight)
        largest = (dask.delayed(largest_in)(weights, None) for _, weights in rows._weighted)
        rows._heaviest = heaviest(dask.compute(*largest))
        return rows

    def _with_weights(self, sample_weight: Any) -> list[Pair]:
        require_one_order(sample_weight, "take the rows and the weights from one frame")
        table, weights = self._table, _as_array(sample_weight)
        check_one_each(weights.shape, table.shape[0])
        # Columns of one data frame have the same chunks, and need no pass to count their rows.
        is_paired = weights.numblocks[0] == table.numblocks[0] and not (
            _has_known_length(table) or _has_known_length(weights)
        )
        if not is_paired:
            table, weights = (
                array if _has_known_length(array) else array.copy().compute_chunk_sizes()
                for array in (table, weights)
            )
            check_one_each(weights.shape, table.shape[0])
            weights = weights.rechunk(table.chunks[:1])
        return list(zip(table.to_delayed().ravel(), weights.to_delayed(), strict=True))

    def _gather(self, gatherer: Gatherer, job: Job) -> None:
        blank = shared(partial(type(gatherer), *gatherer.plan()))
        found = [dask.delayed(_gather)(blank, *pair, self._heaviest) for pair in self._pairs()]
        while len(found) > MERGED_AT_ONCE:
            groups = blocks(len(found), MERGED_AT_ONCE)
            found = [dask.delayed(_merge)(blank, *found[group]) for group in groups]
        for findings in dask.compute(*found):
            gatherer.absorb(findings)

    def chunks(self, job: Job) -> Iterator[Chunk]:
        return (_in_memory(*dask.compute(*pair)) for pair in self._pairs())

    def on_cluster(self) -> list[Any] | None:
        if not hasattr(getattr(dask.base.get_scheduler(), "__self__", None), "scheduler_info"):
            return None
        return [dask.delayed(_in_memory)(*pair) for pair in self._pairs()]

    def _pairs(self) -> list[Pair]:
        return self._weighted or [(chunk, None) for chunk in self._table.to_delayed().ravel()]

    def map(self, function: RowFunction, job: Job) -> PerRow:
        blank = blank_result(function, self.width)
        return dask.array.blockwise(
            _apply,
            "ik"[: blank.ndim],
            self._table,
            "ij",
            shared(function),
            None,
            new_axes={"k": blank.shape[1]} if blank.ndim > 1 else None,
            concatenate=False,
            align_arrays=False,
            meta=blank,
            dtype=blank.dtype,
        )


def _as_array(values: Any) -> Any:
    if not dask.is_dask_collection(values):
        return dask.array.from_array(as_weights(values), chunks=-1, name=False)
    if not hasattr(values, "to_dask_array"):
        return dask.array.asarray(values)
    # Tuning joins the partitions of a few Parquet columns, and results must line up with the frame.
    with dask.config.set({"optimization.tune.active": False}):
        return as_numbers(values).to_dask_array()


def as_numbers(frame: Any) -> Any:
    """A missing value becomes NaN."""
    kinds = set(frame.dtypes) if frame.ndim == 2 else {frame.dtype, np.dtype(np.float64)}
    is_plain = kinds in ({np.dtype(np.float32)}, {np.dtype(np.float64)})
    return frame if is_plain else frame.astype(np.float64)


def _has_known_length(array: Any) -> bool:
    return not np.isnan(array.shape[0])


def shared(function: Callable[..., Any]) -> Any:
    """One node of the graph, so that a worker gets what the function holds once."""
    return dask.delayed(function, pure=False, traverse=False)


def _in_memory(rows: Any, weights: Any) -> Chunk:
    if weights is None:
        return as_floats(rows), None
    check_one_each(weights.shape, rows.shape[0])
    return as_floats(rows), as_weights(weights)


def _gather(blank: Callable[[], Gatherer], rows: Any, weights: Any, heaviest: float) -> Any:
    rows, weights = _in_memory(rows, weights)
    gatherer = blank()
    gatherer.add(
        rows, None if weights is None else summing_exactly(weights, heaviest), Job(1).runner
    )
    return gatherer.findings()


def _merge(blank: Callable[[], Gatherer], *found: Any) -> Any:
    gatherer = blank()
    for findings in found:
        gatherer.absorb(findings)
    return gatherer.findings()


def _apply(chunks_across: list[Any], function: RowFunction) -> Any:
    (rows,) = chunks_across
    return function(as_floats(rows), Job(1))

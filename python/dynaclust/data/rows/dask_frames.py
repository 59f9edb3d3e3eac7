"""Dask data frames whose partitions are made anew, by a sort, merge, shuffle or the like.

Dask cannot assign an array to such a frame. And after a shuffle, a partition's rows come in another
order each time that they are computed. So whatever goes with a row stays in the frame's own graph.
"""

from typing import Any

import dask
import pandas as pd
from numpy.typing import NDArray

from dynaclust.base.arrays import PerRow
from dynaclust.base.runtime import Job
from dynaclust.data.rows.dask_order import require_one_order
from dynaclust.data.rows.dask_rows import DaskRows, Pair, as_numbers, shared
from dynaclust.data.rows.source import RowFunction, as_floats, blank_result

_WEIGHTS = "dynaclust weights"


class FrameRows(DaskRows):
    def __init__(self, frame: Any) -> None:
        super().__init__(frame)
        self._frame = as_numbers(frame)

    def _with_weights(self, weights: Any) -> list[Pair]:
        if not hasattr(weights, "to_dask_array") or weights.ndim != 1:
            require_one_order(self._frame, "give one of its columns as sample_weight")
            return super()._with_weights(weights)
        both = self._frame.assign(**{_WEIGHTS: as_numbers(weights)})
        return [tuple(dask.delayed(_apart, nout=2)(part)) for part in both.to_delayed()]

    def map(self, function: RowFunction, job: Job) -> PerRow:
        """A series with the frame's index, or a frame if each row has several results."""
        meta = _indexed(blank_result(function, self.width), self._frame._meta)
        return self._frame.map_partitions(_apply, shared(function), meta=meta)


def _apart(partition: Any) -> Pair:
    return partition.drop(columns=_WEIGHTS).to_numpy(), partition[_WEIGHTS].to_numpy()


def _apply(partition: Any, function: RowFunction) -> Any:
    return _indexed(function(as_floats(partition.to_numpy()), Job(1)), partition)


def _indexed(results: NDArray[Any], partition: Any) -> Any:
    return (pd.Series if results.ndim == 1 else pd.DataFrame)(results, partition.index)

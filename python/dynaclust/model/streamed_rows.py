"""The training rows of a model that did not keep them."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from dynaclust.base.arrays import PerRow
from dynaclust.base.runtime import Job
from dynaclust.data.rows.source import Rows
from dynaclust.model.field import FieldModel
from dynaclust.model.hierarchy import PlacedRows, Placement

Mapper = Callable[[Callable[[Placement], PerRow]], PerRow]


class RowsNotKeptError(AttributeError):
    """An attribute error, so that `hasattr(model, "labels_")` is false."""


@dataclass
class StreamedRows:
    """Rows that are placed anew whenever they are asked for. Saving and pickling let them go."""

    mapper: Mapper | None = field(default=None, init=False, repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return StreamedRows, ()

    def map(self, function: Callable[[Placement], PerRow]) -> PerRow:
        if self.mapper is None:
            raise RowsNotKeptError(
                "this model was fitted in chunks and does not hold its training rows; "
                "call predict on them"
            )
        return self.mapper(function)


def without_rows(model: FieldModel) -> FieldModel:
    return _with(model, StreamedRows())


def with_rows(model: FieldModel, rows: Rows, job: Job) -> FieldModel:
    """The model with these as its training rows: placed now if they are few, or else when asked."""
    medium, threads = model.medium, job.runner.threads
    if rows.is_small:
        return _with(model, medium.place(rows.loaded(job).table, job))
    streamed = StreamedRows()
    streamed.mapper = lambda function: rows.map(
        lambda chunk, own: function(medium.place(chunk, own)), Job(threads)
    )
    return _with(model, streamed)


def _with(model: FieldModel, rows: PlacedRows) -> FieldModel:
    return replace(model, hierarchy=replace(model.hierarchy, rows=rows))

"""The training rows of a model that did not keep them."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from dynaclust.model.field import FieldModel
from dynaclust.model.hierarchy import Placement

Mapper = Callable[[Callable[[Placement], Any]], Any]


class RowsNotKeptError(AttributeError):
    """An attribute error, so that `hasattr(model, "labels_")` is false."""


@dataclass
class StreamedRows:
    """Rows that are placed anew whenever they are asked for. Saving and pickling let them go."""

    mapper: Mapper | None = field(default=None, init=False, repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return StreamedRows, ()

    def map(self, function: Callable[[Placement], Any]) -> Any:
        if self.mapper is None:
            raise RowsNotKeptError(
                "this model was fitted in chunks and does not hold its training rows; "
                "call predict on them"
            )
        return self.mapper(function)


def with_streamed_rows(model: FieldModel, mapper: Mapper | None = None) -> FieldModel:
    rows = StreamedRows()
    rows.mapper = mapper
    return replace(model, hierarchy=replace(model.hierarchy, rows=rows))

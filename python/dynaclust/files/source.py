"""What every kind of table file offers: its names, and its rows a block at a time."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from dynaclust.base.arrays import Integers
from dynaclust.base.report import counted
from dynaclust.files import limits
from dynaclust.files.layout import Layout
from dynaclust.files.names import unique_names


@dataclass(frozen=True)
class Block:
    cells: pl.DataFrame
    lines: Integers  # Where each row is in the file, counted from 1.
    share_read: float


Labelled = Iterable[tuple[Block, Integers]]


class Source(ABC):
    """Blocks can be read any number of times."""

    place = "row"
    separator = ","
    decimal: str | None = None

    def __init__(self, header: Sequence[str]) -> None:
        limits.require_at_most(len(header), limits.MAX_COLUMNS, "columns")
        self.header = list(header)  # As typed.
        self.names = unique_names(header)

    @abstractmethod
    def blocks(self, columns: Sequence[str] | None = None) -> Iterator[Block]:
        """The rows, with at least the named columns."""

    @property
    def features(self) -> list[str]:
        """The columns that could be clustered."""
        return self.names

    def feature_blocks(self, features: Sequence[str]) -> Iterator[Block]:
        return self.blocks(features)

    @property
    def notes(self) -> list[str]:
        """What a user should know about how the file was read."""
        return []

    @property
    def needs_byte_order_mark(self) -> bool:
        """Whether the file came from a program that may not take plain UTF-8 for granted."""
        return False


class TypedSource(Source):
    """A table of cells that a person could have typed, under a header that had to be found."""

    def __init__(self, layout: Layout) -> None:
        super().__init__(layout.header or unique_names([""] * layout.width))
        self.layout = layout

    @property
    def notes(self) -> list[str]:
        notes = []
        if self.layout.skipped:
            notes.append(
                f"Skipped {counted(self.layout.skipped, self.place)} of titles, comments or units."
            )
        if self.layout.header is None:
            notes.append("Found no header, so the columns are column_1, column_2 and so on.")
        if self.decimal == ",":
            notes.append("Read commas as decimal marks.")
        return notes


def string_frame(rows: Sequence[Sequence[str | None]], names: Sequence[str]) -> pl.DataFrame:
    return pl.DataFrame(rows, schema=dict.fromkeys(names, pl.String), orient="row")

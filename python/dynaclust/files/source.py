"""What every kind of table file offers: its names, and its rows a block at a time."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from dynaclust.base.arrays import Integers
from dynaclust.files import limits
from dynaclust.files.names import unique_names


@dataclass(frozen=True)
class Options:
    """What a user may say about a file, in place of having it found."""

    separator: str | None = None
    decimal: str | None = None
    header_row: int | None = None  # Counted from 1; 0 means that there is no header.
    encoding: str | None = None
    sheet: str | None = None
    wanted: Sequence[str] = ()  # Column names that the header is expected to hold.

    def __post_init__(self) -> None:
        one_byte = self.separator is None or len(self.separator.encode()) == 1
        if not one_byte or self.separator in ('"', "\n", "\r"):
            raise ValueError(f"the separator must be one plain character, not {self.separator!r}")
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"the decimal mark must be '.' or ',', not {self.decimal!r}")
        if self.header_row is not None and self.header_row < 0:
            raise ValueError(f"the header row must be 0 or more, not {self.header_row}")


@dataclass(frozen=True)
class Block:
    cells: pl.DataFrame  # Named by their positions, as polars takes some names for patterns.
    lines: Integers  # Where each row is in the file, counted from 1.
    share_read: float
    totals: int = 0  # How many of the last rows sum up the others.


Labelled = Iterable[tuple[Block, Integers]]


class Source(ABC):
    """A format's adapter. Its blocks hold every record, and can be read any number of times."""

    place = "row"
    separator = ","
    decimal: str | None = None
    byte_order_mark = False  # Whether the file's program may not take plain UTF-8 for granted.

    def __init__(self, header: Sequence[str]) -> None:
        limits.require_at_most(len(header), limits.MAX_COLUMNS, "columns")
        if not header:
            raise ValueError("the table has no columns")
        self.header = list(header)  # As typed.
        self.names = unique_names(header)
        self.notes: list[str] = []  # What a user should know about how the file was read.
        self.set_aside: dict[str, str] = {}  # Columns that the format knows are no measurements.
        self.list_lengths: dict[str, int] = {}  # Columns of lists, such as an embedding.

    @abstractmethod
    def blocks(self, positions: Sequence[int] | None = None) -> Iterator[Block]:
        """Every column as stored, or those at `positions`, perhaps as numbers. None is empty."""

"""What every kind of table file offers: its names, and its rows a block at a time."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType
from typing import Any

import polars as pl
from numpy.typing import NDArray

from dynaclust.base.arrays import Flags, Integers
from dynaclust.files import limits
from dynaclust.files.names import fold, unique_names


@dataclass(frozen=True)
class Options:
    """What a user may say about a file, in place of having it found."""

    separator: str | None = None
    decimal: str | None = None
    header_row: int | None = None  # Counted from 1; 0 means that there is no header.
    encoding: str | None = None
    sheet: str | None = None
    wanted: Sequence[str] = ()  # Column names that the header is expected to hold.
    where: str | None = None  # An SQL condition on the rows.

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


Labelled = Iterable[tuple[Block, pl.DataFrame]]  # Each block, and the columns to add to it.


def making_way(header: Iterable[str], added: Iterable[str]) -> list[str]:
    """The header, with "_old" after each name that an added column takes."""
    names, ours = list(header), set(added)
    taken = set(map(fold, names))
    for at, name in enumerate(names):
        if fold(name) in ours:
            while fold(name) in taken:
                name = f"{name.strip()}_old"
            taken.add(fold(name))
            names[at] = name
    return names


@dataclass(frozen=True)
class Additions:
    """What a file gains when it is written back in its own format."""

    columns: dict[str, NDArray[Any]]  # With an entry for each row that is kept.
    kept: Flags | None

    @property
    def rows(self) -> Flags | slice:
        return slice(None) if self.kept is None else self.kept

    def renamed(self, header: Sequence[str]) -> dict[str, str]:
        pairs = zip(header, making_way(header, self.columns), strict=True)
        return {old: new for old, new in pairs if old != new}


class Source(ABC):
    """A format's adapter. Its blocks hold every record, and can be read any number of times."""

    place = "row"
    separator = ","
    decimal: str | None = None
    byte_order_mark = False  # Whether the file's program may not take plain UTF-8 for granted.
    writes: tuple[str, ...] = ()  # The suffixes that `write_back` takes.
    metadata: Mapping[str, str] = MappingProxyType({})  # To be kept in a Parquet output.

    def __init__(self, header: Sequence[str], derived: Sequence[str] = ()) -> None:
        """`derived` columns can be asked for by position, but are not written with the table."""
        limits.require_at_most(len(header), limits.MAX_COLUMNS, "columns")
        if not header:
            raise ValueError("the table has no columns")
        self.header = list(header)  # As typed.
        self.names = unique_names([*header, *derived])
        self.notes: list[str] = []  # What a user should know about how the file was read.
        self.set_aside: dict[str, str] = {}  # Columns that the format knows are no measurements.
        self.list_lengths: dict[str, int] = {}  # Columns of lists, such as an embedding.
        self.preferred: list[str] = []  # What the format is clustered on. They share one unit.
        self.no_default: str | None = None  # Why the columns must be named.
        self.aliases: dict[str, str] = {}  # Other names by which columns may be asked for.
        self.transforms: dict[str, str] = {}  # What is usual for each column in this format.

    @abstractmethod
    def blocks(self, positions: Sequence[int] | None = None) -> Iterator[Block]:
        """Every column as stored, or those at `positions`, perhaps as numbers. None is empty."""

    def write_back(self, path: Path, additions: Additions) -> None:
        """Once only, as it may change what has been read."""
        raise NotImplementedError

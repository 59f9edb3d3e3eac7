"""Excel workbooks, read with each cell's type and number format."""

import datetime
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dynaclust.files import limits
from dynaclust.files.layout import SAMPLE_LINES, Options, filled, find_layout
from dynaclust.files.names import fold, listed
from dynaclust.files.numerals import find_decimal, is_number
from dynaclust.files.source import Block, TypedSource, string_frame


class Cell(NamedTuple):
    value: Any = None
    format: str = "General"


class Sheet(NamedTuple):
    title: str
    rows: list[list[Cell]]  # From row 1, without the empty columns at the left.
    among_others: bool


def read_sheet(path: Path, title: str | None) -> Sheet:
    """The sheet of this title or number, or else the first visible one with rows of numbers."""
    import openpyxl

    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            unpacked = sum(member.file_size for member in zipfile.ZipFile(file).infolist())
            limits.require_at_most(unpacked, limits.MAX_WORKBOOK_BYTES, "bytes of workbook")
            sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
            sheet = _first_table(sheets) if title is None else _titled(sheets, title)
            rows = list(_rows(sheet))
    except (zipfile.BadZipFile, zlib.error, KeyError, SyntaxError, TypeError, OSError) as error:
        raise ValueError(f"this is not an Excel workbook, or it is damaged ({error})") from None
    starts = (next(i for i, c in enumerate(row) if c.value is not None) for row in rows if row)
    margin = min(starts, default=0)
    return Sheet(sheet.title, [row[margin:] for row in rows], len(sheets) > 1)


def _titled(sheets: Sequence[Any], title: str) -> Any:
    keys = [fold(sheet.title) for sheet in sheets] + [str(n + 1) for n in range(len(sheets))]
    if fold(title) not in keys:
        titles = listed([sheet.title for sheet in sheets])
        raise ValueError(f"there is no sheet {title!r}; the sheets are {titles}")
    return sheets[keys.index(fold(title)) % len(sheets)]


def _first_table(sheets: Sequence[Any]) -> Any:
    def is_table(sheet: Any) -> bool:
        rows = islice(_rows(sheet), SAMPLE_LINES)
        numbered = (row for row in rows if any(is_number(as_typed(cell)) for cell in row))
        return sheet.sheet_state == "visible" and len(list(islice(numbered, 3))) == 3

    return next(filter(is_table, sheets), sheets[0])


def _rows(sheet: Any) -> Iterator[list[Cell]]:
    sheet.reset_dimensions()  # Some programs state the wrong size.
    count, empty = 0, Cell()
    for stored in sheet.iter_rows():
        count += len(stored) or 1
        limits.require_at_most(count, limits.MAX_WORKBOOK_CELLS, "cells in a sheet")
        row = [empty if c.value is None else Cell(c.value, c.number_format) for c in stored]
        while row and row[-1] is empty:
            row.pop()
        yield row


def as_typed(cell: Cell, decimal: str | None = None) -> str:
    value = cell.value
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int) and re.fullmatch("00+", cell.format):
        return str(value).zfill(len(cell.format))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    return str(value).replace(".", ",") if decimal == "," and type(value) is float else str(value)


class Workbook(TypedSource):
    def __init__(self, path: Path, options: Options) -> None:
        self._sheet = read_sheet(path, options.sheet)
        rows = self._sheet.rows
        sample = rows[: SAMPLE_LINES + (options.header_row or 0)]
        texts = (cell.value for row in sample for cell in row if isinstance(cell.value, str))
        self.decimal = options.decimal or find_decimal(texts)
        width = max(map(len, rows), default=0)
        limits.require_at_most(width * len(rows), limits.MAX_WORKBOOK_CELLS, "cells in a sheet")
        typed = [
            [as_typed(cell, self.decimal) for cell in row] + [""] * (width - len(row))
            for row in rows
        ]
        super().__init__(find_layout(typed[: len(sample)], range(1, len(sample) + 1), options))
        kept = [i for i in range(self.layout.first_data, len(rows)) if filled(typed[i])]
        cells = string_frame([[cell or None for cell in typed[i]] for i in kept], self.names)
        self._block = Block(cells, np.array(kept, dtype=np.int64) + 1, 1.0)

    @property
    def notes(self) -> list[str]:
        sheet = f"Read the sheet {self._sheet.title!r}; --sheet chooses another."
        return [sheet] * self._sheet.among_others + super().notes

    @property
    def needs_byte_order_mark(self) -> bool:
        return not all(name.isascii() for name in self.names) or any(
            column.str.contains(r"[^\x00-\x7f]").any() for column in self._block.cells
        )

    def blocks(self, columns: Sequence[str] | None = None) -> Iterator[Block]:
        if len(self._block.cells):
            yield self._block

    def stored_row(self, line: int) -> list[Cell]:
        return self._sheet.rows[line - 1]

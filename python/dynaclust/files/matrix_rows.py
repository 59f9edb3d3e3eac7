"""The rows of a matrix file as numbers, before anything is known about its shape."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path

import numpy as np
import polars as pl

from dynaclust.base.arrays import Floats
from dynaclust.files import numerals
from dynaclust.files.binary import Parquet
from dynaclust.files.layout import Options, filled, find_separator, is_remark
from dynaclust.files.opening import kind_of
from dynaclust.files.text import WHITESPACE, TextFile, single_spaced, split_cells
from dynaclust.files.workbook import as_typed, read_sheet

_HEADING_ROWS = 20
_ROWS = pl.List(pl.String)


@dataclass(frozen=True)
class MatrixRow:
    place: str
    first: str
    values: Floats  # Up to the last cell that is not empty; NaN where a cell is not a number.
    unread: list[tuple[int, str]]  # The first two cells of text, with their columns.
    cells: list[str] | None  # Kept only for the rows that could be a header.

    @property
    def count(self) -> int:
        """The numbers after the first cell."""
        return int(np.count_nonzero(~np.isnan(self.values[1:])))

    @property
    def holds_distances(self) -> bool:
        numbers = self.count + (not np.isnan(self.values[0]))
        return 2 * numbers >= len(self.values) or (numbers > 0 and not self.complaint_after(1))

    def complaint_after(self, skip: int) -> str | None:
        for column, cell in self.unread:
            if column >= skip:
                return f"{self.place}, column {column + 1}: {numerals.complaint(cell)}"
        return None


def matrix_rows(path: Path, options: Options) -> Iterator[MatrixRow]:
    kind = kind_of(path)
    if kind == "workbook":
        stored = read_sheet(path, options.sheet).rows
        texts = (c.value for row in stored[:50] for c in row if isinstance(c.value, str))
        decimal = options.decimal or numerals.find_decimal(texts)
        typed = [[as_typed(cell, decimal) for cell in row] for row in stored]
        yield from _parsed(pl.Series(typed, dtype=_ROWS), "row", 1, decimal)
    elif kind == "parquet":
        source = Parquet(path)
        yield from _parsed(pl.Series([source.header], dtype=_ROWS), "row", 0, None)
        for block in source.blocks():
            rows = block.cells.select(pl.concat_list(pl.all().cast(pl.String))).to_series()
            yield from _parsed(rows, "row", int(block.lines[0]), None)
    else:
        yield from _text_rows(TextFile(path, options.encoding), options)


def _text_rows(text: TextFile, options: Options) -> Iterator[MatrixRow]:
    sample = text.first_lines(_HEADING_ROWS * 2)
    separator = options.separator or find_separator(sample, ragged=True)
    cells = chain.from_iterable(row[:100] for row in split_cells(sample, separator))
    decimal = options.decimal or numerals.find_decimal(cells, separator)
    line = 1
    for piece in text.pieces():
        if b'"' in piece:
            lines = piece[:-1].decode().split("\n")
            rows = pl.Series([next(split_cells([ln], separator), []) for ln in lines], dtype=_ROWS)
        else:
            tidy = single_spaced(piece) if separator == WHITESPACE else piece
            lines = tidy[:-1].decode().split("\n")
            rows = pl.Series(lines, dtype=pl.String).str.split(separator)
        yield from _parsed(rows, "line", line, decimal)
        line += len(lines)


def _parsed(rows: pl.Series, place: str, line: int, decimal: str | None) -> Iterator[MatrixRow]:
    lengths = rows.list.len().to_numpy().astype(np.int64)
    if not lengths.any():
        return
    cells = rows.filter(lengths > 0).explode().fill_null("")
    parsed, positions = numerals.parse(cells, decimal)
    values, unread = parsed.to_numpy(), positions.to_numpy()
    ends = np.cumsum(lengths)
    for number, (start, end) in enumerate(pairwise([0, *ends.tolist()]), line):
        own = unread[np.searchsorted(unread, start) : np.searchsorted(unread, end)]
        used = np.r_[np.flatnonzero(~np.isnan(values[start:end]))[-1:], own[-1:] - start]
        first = cells[start].strip() if end > start else ""
        if not (len(used) or first) or (is_remark([first]) and np.isnan(values[start:end]).all()):
            continue
        yield MatrixRow(
            f"{place} {number}",
            first,
            values[start : start + int(used.max(initial=0)) + 1],
            [(int(at - start), cells[int(at)]) for at in own[:2]],
            _trimmed(cells[start:end].to_list()) if number <= _HEADING_ROWS else None,
        )


def _trimmed(cells: Sequence[str]) -> list[str]:
    return [cell.strip() for cell in cells[: filled(cells)]]

"""CSV, TSV and whitespace tables."""

import csv
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import polars as pl

from dynaclust.arrays import Integers
from dynaclust.io import limits
from dynaclust.io.layout import (
    SAMPLE_LINES,
    Options,
    filled,
    find_layout,
    find_separator,
    is_remark,
)
from dynaclust.io.numerals import find_decimal, is_number
from dynaclust.io.source import Block, TypedSource, string_frame
from dynaclust.io.text import WHITESPACE, TextFile, single_spaced, split_cells


class _OpenQuote(Exception):
    """A piece of text ended inside the quoted cell of the row that begins on this line."""


class Delimited(TypedSource):
    place = "line"

    def __init__(self, path: Path, options: Options) -> None:
        self._text = TextFile(path, options.encoding)
        sample = self._text.first_lines(SAMPLE_LINES + (options.header_row or 0))
        widest = max((line.count(s) for line in sample[-1:] for s in ",;\t"), default=0)
        limits.require_at_most(widest + 1, limits.MAX_COLUMNS, "columns")
        self.separator = options.separator or find_separator(sample)
        reader = split_cells((line + "\n" for line in sample), self.separator)
        rows: list[list[str]] = []
        lines = [1]
        for row in reader:
            rows.append([] if not rows and sample[0].startswith("sep=") else row)
            lines.append(reader.line_num + 1)
        super().__init__(find_layout(rows, lines, options))
        self._first_line = lines[self.layout.first_data]
        cells = chain.from_iterable(row[:200] for row in rows[self.layout.first_data :])
        self.decimal = options.decimal or find_decimal(cells, self.separator)

    @property
    def notes(self) -> list[str]:
        encoding = self._text.encoding or "utf"
        code_page = f"Read the text as {encoding}; --encoding names another code page."
        return [code_page] * (not encoding.lower().startswith("utf")) + super().notes

    @property
    def needs_byte_order_mark(self) -> bool:
        return self._text.encoding not in (None, "utf-8")

    def blocks(self, columns: Sequence[str] | None = None) -> Iterator[Block]:
        line, unfinished, open_since = 1, "", 0
        for piece in self._text.pieces():
            text = unfinished + piece
            if line < self._first_line:
                *above, text = text.split("\n", self._first_line - line)
                line += len(above)
            count = text.count("\n")
            try:
                cells, lines = self._regular(text, line, count) or self._irregular(text, line)
            except _OpenQuote as error:
                unfinished, open_since = text, error.args[0]
                if len(text) > limits.BLOCK_BYTES + limits.MAX_ROW_BYTES:
                    break
                continue
            line, unfinished = line + count, ""
            if len(cells):
                yield Block(cells, lines, self._text.share_read)
        if unfinished:
            raise ValueError(f"line {open_since} opens a quotation mark that is never closed")

    def _regular(self, text: str, line: int, count: int) -> tuple[pl.DataFrame, Integers] | None:
        """The quick way, for text in which every line is one well-formed row."""
        if '"' in text and (text.count('"') % 2 or f'{self.separator} "' in text):
            return None
        if self.separator == WHITESPACE:
            if '"' in text and "  " in text:
                return None
            text = single_spaced(text)
        try:
            # The first line fixes the width, and keeps the data from being taken for an archive.
            cells = pl.read_csv(
                ("0" + self.separator * (len(self.names) - 1) + "\n" + text).encode(),
                has_header=False,
                separator=self.separator,
                schema=dict.fromkeys(self.names, pl.String),
            )[1:]
        except pl.exceptions.PolarsError:
            return None
        if len(cells) != count:
            return None
        lines = np.arange(line, line + count)
        # Only rows with no letter or digit in their first cell, or a comment, need a closer look.
        doubtful = cells.to_series().str.contains(r"^(#|```|\s*$)").fill_null(True)
        if self.separator == WHITESPACE:
            doubtful |= cells.to_series(-1).is_null()
        if not doubtful.any():
            return cells, lines
        keep = np.ones(count, dtype=bool)
        for index, row in zip(doubtful.arg_true(), cells.filter(doubtful).rows(), strict=True):
            keep[index] = self._is_row([cell for cell in row if cell is not None], line + index)
        return cells.filter(keep), lines[keep]

    def _irregular(self, text: str, line: int) -> tuple[pl.DataFrame, Integers]:
        typed = [each + "\n" for each in text.split("\n")[:-1]]
        # A line after the last shows whether the text ends inside quotation marks.
        reader = split_cells([*typed, "\n"], self.separator)
        width = len(self.names)
        rows, lines, start = [], [], 0
        try:
            for row in reader:
                if reader.line_num > len(typed) > start:
                    raise _OpenQuote(line + start)
                if reader.line_num > start + 1:
                    # Leniency about stray marks must not let one of them swallow other rows.
                    next(split_cells(typed[start : reader.line_num], self.separator, strict=True))
                if self._is_row(row, line + start):
                    rows.append(
                        [cell or None for cell in row[:width]] + [None] * (width - len(row))
                    )
                    lines.append(line + start)
                start = reader.line_num
        except csv.Error:
            raise ValueError(f"line {line + start} has a stray quotation mark") from None
        return string_frame(rows, self.names), np.array(lines, dtype=np.int64)

    def _is_row(self, cells: Sequence[str], line: int) -> bool:
        """False for an empty row or a comment. A row whose cells cannot be placed is an error."""
        count, width = filled(cells), len(self.names)
        if not count or (is_remark(cells) and not (count == width and is_number(cells[-1]))):
            return False
        if count > width or (len(cells) < width and self.separator == WHITESPACE):
            raise ValueError(f"line {line} has {count} cells, but the table has {width} columns")
        return True

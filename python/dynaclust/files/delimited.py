"""CSV, TSV and whitespace tables."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import polars as pl

from dynaclust.base.arrays import Integers
from dynaclust.files import limits
from dynaclust.files.layout import (
    SAMPLE_LINES,
    Options,
    filled,
    find_layout,
    find_separator,
    is_remark,
)
from dynaclust.files.numerals import find_decimal, is_number
from dynaclust.files.source import Block, TypedSource, string_frame
from dynaclust.files.text import WHITESPACE, TextFile, count_of, single_spaced, split_cells

_PLAIN_NUMBER = re.compile(r"(-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?)?")


class _OpenQuote(Exception):
    """A piece of text ended inside the quoted cell of the row that begins on this line."""


class Delimited(TypedSource):
    place = "line"

    def __init__(self, path: Path, options: Options) -> None:
        self._text = TextFile(path, options.encoding)
        sample = self._text.first_lines(SAMPLE_LINES + (options.header_row or 0))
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
        sampled = [
            row for row in rows[self.layout.first_data :][:50] if len(row) == len(self.names)
        ]
        self._plain_numbers = {
            name
            for name, *column in zip(self.names, *sampled, strict=True)
            if any(column) and self.decimal != "," and all(map(_PLAIN_NUMBER.fullmatch, column))
        }

    @property
    def notes(self) -> list[str]:
        encoding = self._text.encoding or "utf"
        code_page = f"Read the text as {encoding}; --encoding names another code page."
        return [code_page] * (not encoding.lower().startswith("utf")) + super().notes

    @property
    def needs_byte_order_mark(self) -> bool:
        return self._text.encoding not in (None, "utf-8")

    def blocks(self, columns: Sequence[str] | None = None) -> Iterator[Block]:
        return self._blocks(set())

    def feature_blocks(self, features: Sequence[str]) -> Iterator[Block]:
        return self._blocks(self._plain_numbers.intersection(features))

    def _blocks(self, numeric: set[str]) -> Iterator[Block]:
        """The `numeric` columns come as numbers, which is quicker, for as long as that works."""
        line, unfinished, open_since = 1, b"", 0
        # Each column of each block has a cost, so very wide tables take larger blocks.
        size = limits.BLOCK_BYTES * min(8, 1 + len(self.names) // 1000)
        for piece in self._text.pieces(size):
            text = unfinished + piece
            if line < self._first_line:
                *above, text = text.split(b"\n", self._first_line - line)
                line += len(above)
            count = count_of("\n", text)
            parsed = self._regular(text, line, count, numeric)
            if parsed is None and numeric:
                numeric = set()
                parsed = self._regular(text, line, count, numeric)
            try:
                cells, lines = parsed or self._irregular(text.decode(), line)
            except _OpenQuote as error:
                unfinished, open_since = text, error.args[0]
                if len(text) > size + limits.MAX_ROW_BYTES:
                    break
                continue
            line, unfinished = line + count, b""
            if len(cells):
                yield Block(cells, lines, self._text.share_read)
        if unfinished:
            raise ValueError(f"line {open_since} opens a quotation mark that is never closed")

    def _regular(
        self, text: bytes, line: int, count: int, numeric: set[str]
    ) -> tuple[pl.DataFrame, Integers] | None:
        """The quick way, for text in which every line is one well-formed row."""
        separator, quoted = self.separator.encode(), b'"' in text
        if quoted and (count_of('"', text) % 2 or separator + b' "' in text):
            return None
        if count * len(self.names) > 16 * len(text):
            return None  # Mostly empty lines, each of which would become a whole row.
        if self.separator == WHITESPACE:
            if quoted and (b"  " in text or b"\t" in text):
                return None
            text = single_spaced(text)
        try:
            # The first line fixes the width, and keeps the data from being taken for an archive.
            cells = pl.read_csv(
                b"0" + separator * (len(self.names) - 1) + b"\n" + text,
                has_header=False,
                separator=self.separator,
                schema={name: pl.Float64 if name in numeric else pl.String for name in self.names},
            )[1:]
        except pl.exceptions.PolarsError:
            return None
        if len(cells) != count:
            return None
        lines = np.arange(line, line + count)
        # Only a row that begins with an empty cell or a comment needs a closer look.
        first = cells.to_series()
        doubtful = first.is_null()
        if first.dtype == pl.String:
            doubtful |= first.str.contains(r"^(#|```|\s*$)")
        if self.separator == WHITESPACE:
            doubtful |= cells.to_series(-1).is_null()
        if not doubtful.any():
            return cells, lines
        empty = cells.select(pl.all_horizontal(pl.all().is_null())).to_series()
        keep, doubtful = ~empty.to_numpy(), doubtful & ~empty
        for index, row in zip(doubtful.arg_true(), cells.filter(doubtful).rows(), strict=True):
            keep[index] = self._is_row(
                [str(cell) for cell in row if cell is not None], line + index
            )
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
        if not count or (is_remark(cells) and not (count == width and any(map(is_number, cells)))):
            return False
        if count > width or (len(cells) < width and self.separator == WHITESPACE):
            raise ValueError(f"line {line} has {count} cells, but the table has {width} columns")
        return True

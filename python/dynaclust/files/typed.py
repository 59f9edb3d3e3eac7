"""Tables that a person could have typed, in a text file or a sheet: which lines are their rows."""

import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Protocol

import numpy as np

from dynaclust.base.report import counted
from dynaclust.files import limits
from dynaclust.files.layout import Layout, filled
from dynaclust.files.names import unique_names
from dynaclust.files.numerals import find_decimal
from dynaclust.files.separators import find_separator, is_remark
from dynaclust.files.source import Block, Options, Source
from dynaclust.files.text import (
    SAMPLE_BYTES,
    WHITESPACE,
    Piece,
    TextRows,
    encoding_of,
    pieces,
    split_rows,
)

SAMPLE_ROWS = 500
_SUM = "(grand )?(totals?|sum|mean|average|summe|gesamt)"
_TOTALS = re.compile(rf"(?im)^{_SUM} *:?(\n({_SUM}|median|sd|std|stdev|min|max|count|n):?)*\Z")
_FOOTER_ROWS = 1000
_PLAIN_NUMBERS = re.compile(r"(?s)(?!(.*\n)?0\d)(?=.*\d)[-+.,eE\d\nNA]*")  # 007 is a code.


class Cells(Protocol):
    """Rows of typed cells, of which nothing else is known yet."""

    place: str
    separator: str
    decimal: str | None
    byte_order_mark: bool
    notes: list[str]
    sample: TextRows
    top: list[list[str]]  # The sample's cells.

    def rows(self) -> Iterator[TextRows]: ...


class TextFile:
    place = "line"

    def __init__(self, path: Path, options: Options, ragged: bool = False) -> None:
        self.path, self._encoding = path, options.encoding or encoding_of(path)
        self.byte_order_mark = self._encoding != "utf-8"
        code_page = f"Read the text as {self._encoding}; --encoding names another code page."
        self.notes = [code_page] * (not self._encoding.lower().startswith("utf"))
        text, asked = "", options.header_row or 0
        for number, (piece, _, last) in enumerate(self.pieces(SAMPLE_BYTES), 1):  # noqa: B007
            text += piece
            lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
            plain = (i for i, line in enumerate(lines) if line and not is_remark(line))
            start = max(asked, next(plain, len(lines)))
            if len(lines) - start > max(20, SAMPLE_ROWS / number**2) or number > 16:
                break  # Of long lines, fewer must do.
        lines = lines[: start + SAMPLE_ROWS]
        for line in (line for line in lines if len(line) > limits.MAX_COLUMNS):
            cells = max(len(line.split()), *(line.count(mark) + 1 for mark in ",;|\t"))
            limits.require_at_most(cells, limits.MAX_COLUMNS, "columns")
        top = "\n".join(lines[max(0, asked - 1) :])
        self.separator = options.separator or find_separator(top, options.decimal, ragged)
        self._head = next(split_rows([(text, 1.0, last)], self.separator))
        self.sample = self._head[: len(lines)]
        self.top = self.sample.lists()
        self._columns = 1 if ragged else max(map(len, self.top), default=1)
        self.decimal = options.decimal or find_decimal(self.top[start:], self.separator)

    def pieces(self, size: int) -> Iterator[Piece]:
        return pieces(self.path, self._encoding, size)

    def rows(self) -> Iterator[TextRows]:
        if self._head.last and len(self._head.codes) <= 2 * limits.BLOCK_BYTES:
            return iter([self._head])
        size = limits.widened(limits.BLOCK_BYTES, self._columns)
        return _ahead(split_rows(self.pieces(size), self.separator))


def _ahead(pieces: Iterator[TextRows]) -> Iterator[TextRows]:
    """Each piece is split while the one before it is used."""
    with ThreadPoolExecutor(1) as thread:
        following = thread.submit(next, pieces, None)
        while (rows := following.result()) is not None:
            following = thread.submit(next, pieces, None)
            yield rows


class TypedTable(Source):
    """Every line between the heading and the footer is a row, unless it is blank or a comment."""

    def __init__(self, cells: Cells, options: Options) -> None:
        lines = cells.sample.lines.tolist()
        layout = Layout(cells.top, lines, cells.separator, options)
        super().__init__(layout.header or unique_names([""] * layout.width))
        self.cells, self._layout = cells, layout
        self.place, self.separator, self.decimal = cells.place, cells.separator, cells.decimal
        self.byte_order_mark = cells.byte_order_mark
        self._above = lines[layout.first - 1] if layout.first else 0
        below = [row for row in cells.top[layout.first :][:64] if len(row) == layout.width]
        plain = (_PLAIN_NUMBERS.fullmatch("\n".join(column)) for column in zip(*below, strict=True))
        self._plain = {at for at, found in enumerate(plain) if found}
        self.notes += cells.notes
        skipped = counted(layout.skipped, self.place)
        self._note(layout.skipped, f"Skipped {skipped} of titles, comments or units.")
        self._note(not layout.header, "Found no header, so the columns are column_1, column_2, ...")
        self._note(self.decimal == ",", "Read commas as decimal marks.")

    def blocks(self, positions: Sequence[int] | None = None) -> Iterator[Block]:
        width, numbers = len(self.names), self._plain.intersection(positions or ())
        for rows in self.cells.rows():
            rows = self._records(rows[np.searchsorted(rows.lines, self._above, "right") :])
            last = rows[-8:].lists() if rows.last else []
            found = _TOTALS.search("\n".join(next(filter(None, row), "").strip() for row in last))
            totals = len(found[0].split("\n")) if found else 0
            self._note(totals, f"Took the last {counted(totals, 'row')} for totals: cluster -1.")
            # Short rows are filled up, which must not take more memory than whole ones would.
            step = max(2 * int(rows.lengths.sum()), limits.BLOCK_CELLS) // width + 1
            for end in range(len(rows), 0, -step)[::-1]:
                part = rows[max(0, end - step) : end]
                cells = part.frame(width, positions or range(width), numbers, self.decimal)
                yield Block(cells, part.lines, rows.share_read, totals * (end == len(rows)))

    def _records(self, rows: TextRows) -> TextRows:
        layout, width = self._layout, len(self.names)
        # In a table of one column, a blank line is how an empty cell is written.
        keep = (rows.lengths > 0) | (width == 1)
        if rows.last and len(rows) and layout.could_end(rows[-1:].lists()[0]):
            end = len(rows) - layout.footer(rows[-_FOOTER_ROWS:].lists())
            keep[end:], footer = False, int(np.count_nonzero(rows.lengths[end:]))
            self._note(footer, f"Skipped {counted(footer, self.place)} below the table.")
        odd = rows.lengths != width if self.separator == WHITESPACE else rows.lengths > width
        firsts = rows.codes[rows.starts]
        odd |= (firsts == ord("#")) | (firsts == ord("`"))
        odd = np.flatnonzero(odd & keep & (rows.lengths > 0))
        for index, row in zip(odd, rows[odd].lists(), strict=True) if len(odd) else ():
            if layout.is_comment(row):
                keep[index] = False
                self._note(1, "Skipped the comments among the rows.")
            elif not layout.fits(row):
                sizes = f"{filled(row)} cells, but the table has {width} columns"
                raise ValueError(f"{self.place} {rows.lines[index]} has {sizes}")
        return rows if keep.all() else rows[keep]

    def _note(self, count: int, sentence: str) -> None:
        if count and sentence not in self.notes:
            self.notes.append(sentence)

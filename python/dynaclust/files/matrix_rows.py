"""The rows of a matrix file as numbers, before anything is known about its shape."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from dynaclust.base.arrays import Floats
from dynaclust.files import limits, numerals
from dynaclust.files.layout import filled
from dynaclust.files.numerals import is_text
from dynaclust.files.separators import is_remark
from dynaclust.files.source import Block, Source
from dynaclust.files.text import WHITESPACE, TextRows, split_rows
from dynaclust.files.typed import TextFile

HEADING_ROWS = 20
_PHYLIP_NAME = 10  # Characters, in the strict form.


@dataclass(frozen=True)
class MatrixRow:
    place: str
    first: str
    values: Floats  # Up to the last cell that is not empty; NaN where a cell is not a number.
    unread: list[tuple[int, str]]  # The first two cells of text, with their columns.
    cells: list[str]  # Kept only for the rows that could be a header.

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


def check_size(items: int) -> None:
    if items > limits.MAX_MATRIX_ITEMS:
        raise ValueError(f"the matrix is above the limit of {limits.MAX_MATRIX_ITEMS:,} items")


def matrix_rows(blocks: Iterable[Block], place: str, decimal: str | None) -> list[MatrixRow]:
    rows: list[MatrixRow] = []
    for block in blocks:
        check_size(max(len(rows), block.cells.width) - HEADING_ROWS)
        firsts = block.cells.to_series().cast(pl.String).fill_null("").str.strip_chars().to_list()
        numbers, unread = numerals.to_numbers(block.cells, decimal)
        words = defaultdict(list)
        for column, row in unread.tolist():
            words[row].append(column)
        for row, values in enumerate(numbers.to_numpy(order="c")):
            first, own, last = firsts[row], words[row], np.flatnonzero(values == values)[-1:]
            if not len(last) and ((is_remark([first]) and len(own) < 3) or not (first or own)):
                continue
            heads = len(rows) < (HEADING_ROWS if own[1:] else 2)
            cells = (
                [str(c).strip() if c is not None else "" for c in block.cells.row(row)]
                if heads
                else []
            )
            faults = [(at, block.cells[row, at] if at else first) for at in own[:2]]
            values, where = values[: max([0, *last, *own[-1:]]) + 1], f"{place} {block.lines[row]}"
            rows.append(MatrixRow(where, first, values, faults, cells[: filled(cells)]))
    return rows


def typed_blocks(pieces: Iterable[TextRows], decimal: str | None) -> Iterator[Block]:
    """Rows of any lengths as rectangles. Those of the heading are kept as text."""
    for number, rows in enumerate(pieces):
        rows = rows[rows.lengths > 0]
        top = enumerate([] if number else rows[:HEADING_ROWS].lists(), 1)
        heading = max((i for i, row in top if i == 1 or any(map(is_text, row[1:3]))), default=0)
        for part, plain in [(rows[:heading], False), (rows[heading:], decimal != ",")]:
            width = int(part.lengths.max(initial=0))
            check_size(max(len(part), width) - HEADING_ROWS)
            if len(part) * width > 4 * part.lengths.sum() + limits.BLOCK_CELLS:
                raise ValueError("the rows' lengths are not those of a square or a triangle")
            if width:
                yield Block(part.frame(width, range(width), range(1, width * plain)), part.lines, 0)


def stored_blocks(source: Source) -> Iterator[Block]:
    """The names and then the rows, with any index first, though pandas stores it last."""
    order = sorted(
        range(len(source.names)), key=lambda at: source.names[at] not in source.set_aside
    )
    names = pl.DataFrame([[source.header[at] for at in order]], orient="row")
    yield Block(names, np.zeros(1, int), 0)
    yield from source.blocks(order)


def phylip_readings(file: TextFile) -> Iterator[Iterator[TextRows]]:
    """With each row on one line: first with names of one word, and then of ten characters."""
    text = "".join(piece for piece, _, _ in file.pieces(limits.BLOCK_BYTES))
    count, *lines = filter(str.strip, re.split("[\r\n]", text))
    starts = [i for i, line in enumerate(lines) if is_text(line.split(None, 1)[0])]
    if len(starts) != int(count):
        starts = [i for i, line in enumerate(lines) if not line[0].isspace()]
    rows = [" ".join(lines[start:end]) for start, end in pairwise([*starts, len(lines)])]
    strict = ('"{}" {}'.format(r[:_PHYLIP_NAME].replace('"', '""'), r[_PHYLIP_NAME:]) for r in rows)
    for spelling in (rows, strict):
        yield split_rows([("\n".join([count, *spelling]), 1.0, True)], WHITESPACE)

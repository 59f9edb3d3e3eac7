"""Distance matrices: square or triangular, with or without names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, pairwise
from math import isqrt
from typing import Any

import numpy as np
import polars as pl

from dynaclust.base.arrays import Floats
from dynaclust.base.runtime import Job
from dynaclust.data.distance_matrix import checked_distances
from dynaclust.files import limits, numerals
from dynaclust.files.arrays import map_array
from dynaclust.files.layout import filled
from dynaclust.files.numerals import is_number, is_text
from dynaclust.files.opening import AnyPath, format_of, naming, open_source, rereadable
from dynaclust.files.separators import is_remark
from dynaclust.files.source import Block, Options, Source
from dynaclust.files.table import read_numbers
from dynaclust.files.text import WHITESPACE, Rows, split_rows
from dynaclust.files.typed import TextFile
from dynaclust.files.workbook import Sheet

_HEADING_ROWS = 20
_PHYLIP_NAME = 10  # Characters, in the strict form.


@dataclass(frozen=True)
class Distances:
    """A square matrix and its items' names, or their numbers from 1. It can be given to `fit`."""

    matrix: Floats
    names: list[str]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self.matrix, dtype) if copy else np.asarray(self.matrix, dtype)

    def __len__(self) -> int:
        return len(self.matrix)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.matrix.shape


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


def read_distances(
    path: AnyPath,
    *,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Distances:
    """A square matrix, a triangle or a column of condensed distances, from any table file."""
    options = Options(separator, decimal, None, encoding, sheet)
    with naming(path), rereadable(path) as file:
        kind = format_of(file)
        if kind == "NumPy":
            return _from_array(map_array(file))
        if kind not in ("text", "workbook"):
            source = open_source(file, options)
            if len(source.names) - len(source.set_aside) == 1:
                return _from_column(source)
            # pandas stores its index after the columns.
            order = np.argsort(
                [name not in source.set_aside for name in source.names], kind="stable"
            ).tolist()
            names = pl.DataFrame([[source.header[at] for at in order]], orient="row")
            return _from_blocks(
                chain([Block(names, np.zeros(1, int), 0)], source.blocks(order)), "row", None
            )
        cells = TextFile(file, options, ragged=True) if kind == "text" else Sheet(file, options)
        top = [row[: filled(row)] for row in cells.top[:_HEADING_ROWS] if filled(row)]
        if len(top) > 2 and len(top[-3]) == len(top[-1]) == max(map(len, top)) < 3:
            return _from_column(open_source(file, options))
        try:
            return _from_blocks(_padded(cells.rows(), cells.decimal), cells.place, cells.decimal)
        except ValueError as error:
            if isinstance(cells, TextFile) and top and " ".join(top[0]).strip().isdecimal():
                return _from_phylip(cells, error)
            raise


def _padded(pieces: Iterable[Rows], decimal: str | None) -> Iterator[Block]:
    """Rows of any lengths as rectangles, with numbers as such below the last line of words."""
    for number, rows in enumerate(pieces):
        rows = rows[rows.lengths > 0]
        _check_size(max(len(rows), width := int(rows.lengths.max(initial=0))) - _HEADING_ROWS)
        top = [] if number else rows[:_HEADING_ROWS].lists()
        heading = max(
            (i for i, row in enumerate(top, 1) if i == 1 or any(map(is_text, row[1:3]))), default=0
        )
        for part, numbers in [
            (rows[:heading], ()),
            (rows[heading:], range(1, width * (decimal != ","))),
        ]:
            if len(part):
                yield Block(part.frame(width, range(width), numbers), part.lines, 0)


def _from_blocks(blocks: Iterable[Block], place: str, decimal: str | None) -> Distances:
    rows: list[MatrixRow] = []
    for block in blocks:
        _check_size(max(len(rows), block.cells.width) - _HEADING_ROWS)
        firsts = block.cells.to_series().cast(pl.String).fill_null("").str.strip_chars()
        numbers, unread = numerals.to_numbers(block.cells, decimal)
        words = defaultdict(list)
        for column, row in unread.tolist():
            words[row].append(column)
        for row, (values, first) in enumerate(
            zip(numbers.to_numpy(order="c"), firsts, strict=True)
        ):
            last = np.flatnonzero(values == values)[-1:].tolist()
            if not last and (
                (is_remark([first]) and len(words[row]) < 3) or not (first or words[row])
            ):
                continue
            typed = block.cells.row(row) if words[row][1:] or len(rows) < 2 else ()
            cells = ["" if cell is None else str(cell).strip() for cell in typed]
            faults = [
                (column, cells[column] if cells else block.cells[row, column])
                for column in words[row][:2]
            ]
            values = values[: max([0, *last, *words[row][-1:]]) + 1]
            heads = cells[: filled(cells)] if len(rows) < _HEADING_ROWS else []
            rows.append(
                MatrixRow(f"{place} {block.lines[row]}", first, values, faults, heads or None)
            )
    return _from_rows(rows)


def _from_phylip(file: TextFile, error: ValueError) -> Distances:
    """A row may run over several lines. Its name is one word, or else ten characters."""
    text = "".join(piece for piece, _, _ in file.pieces(limits.BLOCK_BYTES))
    count, *lines = filter(str.strip, re.split("[\r\n]", text))
    starts = [i for i, line in enumerate(lines) if is_text(line.split(None, 1)[0])]
    if len(starts) != int(count):
        starts = [i for i, line in enumerate(lines) if not line[0].isspace()]
    rows = [" ".join(lines[start:end]) for start, end in pairwise([*starts, len(lines)])]
    strict = ['"{}" {}'.format(r[:_PHYLIP_NAME].replace('"', '""'), r[_PHYLIP_NAME:]) for r in rows]
    for spelling in (rows, strict):
        with suppress(ValueError):
            pieces = split_rows([("\n".join([count, *spelling]), 1.0, True)], WHITESPACE)
            return _from_blocks(_padded(pieces, file.decimal), "line", file.decimal)
    raise error


def _from_column(source: Source) -> Distances:
    parts: list[Floats] = []
    name = [name for name in source.names if name not in source.set_aside][-1]

    def store(frame: pl.DataFrame) -> None:
        parts.append(frame.to_series().to_numpy())
        _check_size(isqrt(2 * sum(map(len, parts))))

    read_numbers(source, [name], Job(1), store)
    return _from_array(np.concatenate(parts))


def _check_size(items: int) -> None:
    if items > limits.MAX_MATRIX_ITEMS:
        raise ValueError(f"the matrix is above the limit of {limits.MAX_MATRIX_ITEMS:,} items")


def _from_array(array: Floats) -> Distances:
    if array.dtype.kind not in "iuf" or not array.size:
        raise ValueError(f"expected distances, not a {array.shape} array of {array.dtype}")
    size = (1 + isqrt(1 + 8 * array.size)) // 2 if array.ndim == 1 else len(array)
    _check_size(size)
    return _checked(np.array(array), _numbered(size))


def _numbered(count: int) -> list[str]:
    return [str(number + 1) for number in range(count)]


def _from_rows(rows: list[MatrixRow]) -> Distances:
    stated, header, body = _split_heading(rows)
    if len(body) < 2:
        raise ValueError("found fewer than two rows of distances")
    named = _has_row_names(body, header, stated)
    for row in body:
        if complaint := row.complaint_after(int(named)):
            raise ValueError(complaint)
    matrix = _assemble(body, int(named))
    names = [row.first for row in body] if named else []
    if header is not None:
        if len(header) not in (len(matrix) - 1, len(matrix), len(matrix) + 1):
            raise ValueError(f"the header has {len(header)} names for {len(matrix)} items")
        matrix, names = _reconcile(matrix, names, header)
    if names and len(names) != len(matrix):
        raise ValueError(f"a triangle of {len(matrix)} items has only {len(names)} names")
    if stated not in (None, len(matrix)):
        raise ValueError(f"the first line promises {stated} items, but there are {len(matrix)}")
    names = names or _numbered(len(matrix))
    return _checked(matrix, names)


def _checked(matrix: Floats, names: list[str]) -> Distances:
    try:
        return Distances(checked_distances(matrix)[0], names)
    except ValueError as error:
        named = re.sub(
            r"(row|column) (\d+)", lambda at: f"{at[1]} {names[int(at[2])]!r}", str(error)
        )
        raise ValueError(named) from None


def _split_heading(rows: list[MatrixRow]) -> tuple[int | None, list[str] | None, list[MatrixRow]]:
    """PHYLIP's count of items, the names above the columns, and the rows below them."""
    stated = None
    if rows and len(rows[0].values) == 1 and rows[0].first == str(len(rows) - 1):
        stated, rows = len(rows) - 1, rows[1:]
    start = next((i for i, row in enumerate(rows) if row.holds_distances), len(rows))
    heading, body = rows[:start], rows[start:]
    if len(body) > 2 and body[0].cells is not None:
        top, below = body[0].cells, [row.first for row in body[1:]]
        counts = top == [str(number) for number in range(len(below))]
        # Names that are numbers run along the top and down the side, above a diagonal of zeros.
        mirrored = top[-len(below) :] == below and 0 in body[1].values[1:2]
        cornered = len(top) == len(below) or not is_number(top[0])
        if (mirrored and cornered) or (counts and len(body[1].values) == len(below)):
            heading, body = [body[0]], body[1:]
    # The first row of a lower triangle without its diagonal is a name alone, as a title is.
    lower = len(body) > 1 and body[0].count == 1 and body[1].count == 2
    if heading and len(heading[-1].values) == 1 and lower and np.nanmax(body[0].values[1:]) != 0:
        body.insert(0, heading.pop())
    headers = [
        row.cells for row in heading if row.cells and len(row.cells) >= max(2, len(body) - 1)
    ]
    return stated, headers[-1] if headers else None, body


def _has_row_names(body: list[MatrixRow], header: list[str] | None, stated: int | None) -> bool:
    firsts = [row.first for row in body]
    if stated is not None or 2 * sum(map(is_text, firsts)) > len(firsts):
        return True
    if header is not None and firsts == header[-len(firsts) :]:
        return True
    if all(row.first and len(row.values) == len(body) + 1 for row in body):
        return True
    return len(body) > 3 and firsts == _numbered(len(body))


def _assemble(body: list[MatrixRow], skip: int) -> Floats:
    """Shapes are told apart by their rows' lengths: all alike, or growing or shrinking by one."""
    runs = [_distances_in(row, skip, index) for index, row in enumerate(body)]
    size, lengths = len(runs), [len(run) for run in runs]
    step = int(np.sign(np.median(np.diff(lengths))))
    if step == 0 and np.median(lengths) >= size - 1:
        for index, row in enumerate(body):
            if lengths[index] == size - 1 and np.isnan(row.values[skip + index :][:1]).all():
                runs[index] = np.insert(runs[index], index, 0)  # An empty diagonal.
    if step == 0 and len(set(lengths)) == 1 and len(runs[0]) != size:
        raise ValueError(f"{size} rows of {lengths[0]} numbers are not a square or a triangle")
    first = {0: size, 1: min(lengths[0], 1), -1: max(lengths[0], size - 1)}[step]
    for index, (row, run) in enumerate(zip(body, runs, strict=True)):
        if len(run) != (due := first + step * index):
            raise ValueError(
                f"{row.place} has {len(run)} distances where {due} are due; "
                f"{size} rows must make a square or a triangle"
            )
    if step == 0:
        return np.array(runs)

    if step < 0:
        runs = [run[::-1] for run in reversed(runs)]  # An upper triangle is a lower one, turned.
    if len(runs[0]) == 0:
        runs = runs[1:]
    elif all(run[-1] == 0 for run in runs):
        runs = [run[:-1] for run in runs[1:]]
    elif all(run[-1] == runs[0][-1] for run in runs) and len(runs) > 2:
        raise ValueError(f"the diagonal is {runs[0][-1]:g}, not 0: are these similarities?")
    matrix = np.zeros((len(runs) + 1, len(runs) + 1))
    for index, run in enumerate(runs, 1):
        matrix[index, :index] = matrix[:index, index] = run
    return matrix if step > 0 else matrix[::-1, ::-1].copy()


def _distances_in(row: MatrixRow, skip: int, diagonal: int) -> Floats:
    """A triangle may be padded with empty cells, but only the diagonal may be a gap."""
    values = row.values[skip:]
    present = np.flatnonzero(~np.isnan(values))
    if len(present) == len(values):
        return values
    if len(present):
        gaps = present[0] + np.flatnonzero(np.isnan(values[present[0] : present[-1]]))
        if len(gaps := gaps[gaps != diagonal]):
            raise ValueError(f"{row.place}, column {skip + gaps[0] + 1} is empty")
    return values[present]


def _reconcile(matrix: Floats, names: list[str], header: list[str]) -> tuple[Floats, list[str]]:
    """The items' names, with the columns in the order of the rows."""
    size = len(matrix)
    if len(names) == size - 1:
        # R prints a triangle without the first item's row or the last item's column.
        return matrix, list(dict.fromkeys(chain(filter(None, header), names)))[-size:]
    top = header[-size:]
    if not names or names == top or len(top) < size or len(set(top)) < size:
        return matrix, names or top
    if set(top) != set(names) or not matrix.diagonal().any():
        return matrix, names  # R and others respell names above the columns.
    position = {name: index for index, name in enumerate(top)}
    return matrix[:, [position[name] for name in names]], names

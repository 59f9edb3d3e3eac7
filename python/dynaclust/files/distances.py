"""Distance matrices: square or triangular, with or without names."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from math import isqrt
from typing import Any

import numpy as np
import polars as pl

from dynaclust.base.arrays import Floats
from dynaclust.base.runtime import Job
from dynaclust.data.distance_matrix import checked_distances
from dynaclust.files.arrays import map_array
from dynaclust.files.layout import filled
from dynaclust.files.matrix_rows import (
    HEADING_ROWS,
    MatrixRow,
    check_size,
    matrix_rows,
    phylip_readings,
    stored_blocks,
    typed_blocks,
)
from dynaclust.files.numerals import is_number, is_text
from dynaclust.files.opening import AnyPath, format_of, naming, open_source, rereadable
from dynaclust.files.source import Options, Source
from dynaclust.files.table import read_numbers
from dynaclust.files.text import TextRows
from dynaclust.files.typed import TextFile, TypedTable
from dynaclust.files.workbook import Sheet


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


def read_distances(
    path: AnyPath,
    *,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Distances:
    """A square matrix, a triangle or a column of condensed distances, from any table file."""
    with naming(path), rereadable(path) as file:
        kind, options = format_of(file), Options(separator, decimal, None, encoding, sheet)
        if kind == "NumPy":
            return _from_array(map_array(file))
        if kind in ("text", "workbook"):
            cells = TextFile(file, options, ragged=True) if kind == "text" else Sheet(file, options)
            return _from_typed(cells, options)
        source = open_source(file, options)
        if len(source.names) - len(source.set_aside) == 1:
            return _from_column(source)
        return _from_rows(matrix_rows(stored_blocks(source), "row", None))


def _from_typed(cells: TextFile | Sheet, options: Options) -> Distances:
    def read(pieces: Iterable[TextRows]) -> Distances:
        return _from_rows(
            matrix_rows(typed_blocks(pieces, cells.decimal), cells.place, cells.decimal)
        )

    top = [row[: filled(row)] for row in cells.top[:HEADING_ROWS] if filled(row)]
    if len(top) > 2 and len(top[-3]) == len(top[-1]) == max(map(len, top)) < min(3, len(top) - 1):
        as_table = TextFile(cells.path, options) if isinstance(cells, TextFile) else cells
        return _from_column(TypedTable(as_table, options))
    try:
        return read(cells.rows())
    except ValueError:
        if isinstance(cells, TextFile) and top and " ".join(top[0]).strip().isdecimal():
            for pieces in phylip_readings(cells):
                with suppress(ValueError):
                    return read(pieces)
        raise


def _from_column(source: Source) -> Distances:
    parts: list[pl.DataFrame] = []

    def store(frame: pl.DataFrame) -> None:
        parts.append(frame)
        check_size(isqrt(2 * sum(map(len, parts))))

    kept, _ = read_numbers(source, source.names * (len(source.names) == 1), Job(1), store)
    if len(kept) > 1:
        raise ValueError("two columns of numbers are not a square, a triangle or one column")
    return _from_array(pl.concat(parts).to_series(*kept.values()).to_numpy())


def _from_array(array: Floats) -> Distances:
    if array.dtype.kind not in "iuf" or not array.size:
        raise ValueError(f"expected distances, not a {array.shape} array of {array.dtype}")
    size = (1 + isqrt(1 + 8 * array.size)) // 2 if array.ndim == 1 else len(array)
    check_size(size)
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
    if len(body) > 2 and body[0].cells:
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
    headers = [row.cells for row in heading if len(row.cells) >= max(2, len(body) - 1)]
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
    if not np.isnan(values).any():
        return values
    if len(present := np.flatnonzero(~np.isnan(values))):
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

"""Distance matrices: square or triangular, with or without names."""

import re
from collections.abc import Iterable, Sequence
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
from dynaclust.files.matrices import HEADING_ROWS, check_size, split_matrix, square
from dynaclust.files.numerals import is_text
from dynaclust.files.opening import AnyPath, format_of, naming, open_source, rereadable
from dynaclust.files.source import Options, Source
from dynaclust.files.table import read_numbers
from dynaclust.files.text import WHITESPACE, TextRows, split_rows
from dynaclust.files.typed import TextFile, TypedTable
from dynaclust.files.workbook import Sheet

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
        is_column = len(source.names) - len(source.set_aside) == 1
        return _from_column(source) if is_column else _from_stored(source)


def _from_typed(cells: TextFile | Sheet, options: Options) -> Distances:
    def read(pieces: Iterable[TextRows]) -> Distances:
        return _named(*split_matrix(pieces, cells.place, cells.decimal))

    top = [row[: filled(row)] for row in cells.top[:HEADING_ROWS] if filled(row)]
    if len(top) > 2 and len(top[-3]) == len(top[-1]) == max(map(len, top)) < min(3, len(top) - 1):
        as_table = TextFile(cells.path, options) if isinstance(cells, TextFile) else cells
        return _from_column(TypedTable(as_table, options))
    try:
        return read(cells.rows())
    except ValueError:
        if isinstance(cells, TextFile) and top and " ".join(top[0]).strip().isdecimal():
            for text in _phylip_readings(cells):
                with suppress(ValueError):
                    return read(split_rows([(text, 1.0, True)], WHITESPACE))
        raise


def _phylip_readings(file: TextFile) -> Iterable[str]:
    """With each row on one line: first with names of one word, and then of ten characters."""
    text = "".join(piece for piece, _, _ in file.pieces(limits.BLOCK_BYTES))
    count, *lines = filter(str.strip, re.split("[\r\n]", text))
    starts = [i for i, line in enumerate(lines) if is_text(line.split(None, 1)[0])]
    if len(starts) != int(count):
        starts = [i for i, line in enumerate(lines) if not line[0].isspace()]
    rows = [" ".join(lines[start:end]) for start, end in pairwise([*starts, len(lines)])]
    strict = ('"{}" {}'.format(r[:_PHYLIP_NAME].replace('"', '""'), r[_PHYLIP_NAME:]) for r in rows)
    return ("\n".join([count, *spelling]) for spelling in (rows, strict))


def _from_stored(source: Source) -> Distances:
    """The items' names are in an index, wherever that is stored, or in a first column of text."""
    check_size(len(source.header) - 1)
    names: list[str] = []
    rows: list[Floats] = []
    side = [at for at, name in enumerate(source.names) if name in source.set_aside][:1]
    for block in source.blocks():
        side = side or [0] * (not block.cells.to_series().dtype.is_numeric())
        names.extend(block.cells[:, side[0]].cast(pl.String).fill_null("") if side else [])
        values = numerals.to_numbers(block.cells.drop(map(str, side)), None)[0]
        rows.extend(values.to_numpy(order="c"))
        check_size(len(rows))
    header = [name for at, name in enumerate(source.header) if at not in side]
    return _named(square(rows, [f"row {at + 1}" for at in range(len(rows))]), names, header)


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


def _named(matrix: Floats, names: list[str], header: Sequence[str]) -> Distances:
    """By the names down the side or along the top, with the columns in the order of the rows."""
    size, top = len(matrix), list(header[-len(matrix) :])
    if header and abs(len(header) - size) > 1:
        raise ValueError(f"the header has {len(header)} names for {size} items")
    if header and len(names) == size - 1:
        # R prints a triangle without the first item's row or the last item's column.
        names = list(dict.fromkeys(chain(filter(None, header), names)))[-size:]
    elif names and sorted(set(top)) == sorted(names) and matrix.diagonal().any():
        position = {name: index for index, name in enumerate(top)}
        matrix = matrix[:, [position[name] for name in names]]
    names = names or top or _numbered(size)
    if len(names) != size:
        raise ValueError(f"a triangle of {size} items has only {len(names)} names")
    return _checked(matrix, names)


def _checked(matrix: Floats, names: list[str]) -> Distances:
    try:
        return Distances(checked_distances(matrix)[0], names)
    except ValueError as error:
        named = re.sub(
            r"(row|column) (\d+)", lambda at: f"{at[1]} {names[int(at[2])]!r}", str(error)
        )
        raise ValueError(named) from None

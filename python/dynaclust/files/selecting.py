"""Choosing a table's rows by an SQL condition."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from dynaclust.base.arrays import Flags
from dynaclust.files import numerals
from dynaclust.files.names import fold, match_columns
from dynaclust.files.source import Block, Source
from dynaclust.files.typed import TypedTable

# A quoted part, or else a word that is no function, no type before its value and no operator.
_BARE_WORD = re.compile(
    r"""(?ix) '[^']*' | "[^"]*"
    | \b (?!(?:and|or|not|in|is|null|between|i?like|as)\b) ([^\W\d]\w*+) (?!\s*['(])"""
)


def _condition(text: str, names: Iterable[str]) -> pl.Expr:
    """A column's name needs no quotation marks for being one of SQL's words, as `cluster` is."""
    known = set(map(fold, names))
    quoted = _BARE_WORD.sub(lambda w: f'"{w[1]}"' if w[1] and fold(w[1]) in known else w[0], text)
    try:
        return pl.sql_expr(quoted)
    except pl.exceptions.PolarsError as error:
        raise ValueError(f"--where is not an SQL condition: {_first_line(error)}") from None


def rows_where(source: Source, text: str) -> Flags:
    """The condition sees its columns whole, so that it may hold a mean or a median."""
    wanted = _condition(text, source.names)
    positions = {
        name: source.names.index(match_columns([name], source.names, source.aliases)[0])
        for name in wanted.meta.root_names()
    }
    parts, is_record = [], []
    for block in source.blocks(sorted(set(positions.values())) or [0]):
        parts.append(block.cells)
        is_record.append(np.arange(len(block.cells)) < len(block.cells) - block.totals)
    if not parts:
        raise ValueError("the table has no rows")
    kept = np.concatenate(is_record)
    cells = pl.concat(parts, how="vertical_relaxed").filter(kept)
    frame = pl.DataFrame({n: _values(cells[str(at)], source, n) for n, at in positions.items()})
    try:
        answers = frame.select(wanted).to_series()
    except pl.exceptions.PolarsError as error:
        raise ValueError(f"--where cannot be worked out: {_first_line(error)}") from None
    if answers.dtype != pl.Boolean:
        raise ValueError(f"--where must be true or false for each row, not {answers.dtype}")
    kept[kept.copy()] = answers.fill_null(False).to_numpy()
    return kept


def _values(cells: pl.Series, source: Source, name: str) -> pl.Series:
    """Typed numbers as numbers, though 007 stays a code. NaN is missing, and not the greatest."""
    if cells.dtype == pl.String and isinstance(source, TypedTable):
        cells = cells.str.strip_chars()
        numbers, unread = numerals.parse(cells, source.decimal)
        if numbers.count() <= len(unread) or cells.str.contains(r"^0[0-9]+$").any():
            return cells.replace("", None)
        if len(unread):
            raise ValueError(
                f"--where, column {name!r}: {numerals.complaint(cells[int(unread[0])])}"
            )
        whole = cells.cast(pl.Int64, strict=False)  # Long identifiers do not fit in a double.
        cells = whole if whole.count() == numbers.count() and source.decimal != "," else numbers
    return cells.fill_nan(None) if cells.dtype.is_float() else cells


def only(blocks: Iterable[Block], kept: Flags | None) -> Iterator[Block]:
    start = 0
    for block in blocks:
        if kept is None:
            yield block
            continue
        own = kept[start : (start := start + len(block.lines))]
        if len(own) < len(block.lines):
            raise ValueError("the input grew while it was being read")
        if own.any() or start == len(kept):  # An output without rows still has its columns.
            yield replace(block, cells=block.cells.filter(own), lines=block.lines[own], totals=0)


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]

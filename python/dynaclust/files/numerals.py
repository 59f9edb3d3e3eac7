"""What counts as a number or as a missing value in a typed cell."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
import polars as pl

from dynaclust.base.arrays import Integers

# fmt: off
MISSING = frozenset({
    "", "na", "n/a", "n.a.", "nan", "-nan", "null", "none", "<na>", "#n/a", "-", "--", "–", "—",
    "?", ".",
})
# fmt: on
_GAPS = " \u00a0\u202f\u2009'’"


def _grammar(mark: str, group: str) -> str:
    groups = f"[1-9][0-9]{{0,2}}(?:[{group}{_GAPS}][0-9]{{3}})+"
    bare = "[.]" if mark == "." else ""
    digits = f"(?:(?:[0-9]+|{groups})(?:[{mark}][0-9]+|{bare})?|[{mark}][0-9]+)"
    return f"(?i)^[-+−]?(?:{digits}(?:e[-+−]?[0-9]+)?|inf|infinity)$"


# By decimal mark. With none known, a point is one, and a comma is not trusted to group thousands.
_GRAMMARS = {".": _grammar(".", ","), ",": _grammar(",", "."), None: _grammar(".", "")}
_POINT, _COMMA = re.compile(_GRAMMARS["."]), re.compile(_GRAMMARS[","])


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in MISSING


def is_number(cell: str) -> bool:
    """With either decimal mark."""
    cell = cell.strip()
    return bool(_POINT.match(cell) or _COMMA.match(cell))


def is_text(cell: str) -> bool:
    return not (is_number(cell) or is_missing(cell))


def find_decimal(rows: Iterable[Sequence[str]], separator: str | None = None) -> str | None:
    """The decimal mark of most cells that can be read in one way only; 1,234 is not one."""
    typed = list(chain.from_iterable(row[:100] for row in rows))
    leads = (bool(_POINT.match(c)) - bool(_COMMA.match(c)) for c in map(str.strip, typed))
    if not any(is_number(cell) for cell in typed if "," in cell):
        return "." if 1 in leads else None
    if lead := sum(leads):
        return "." if lead > 0 else ","
    return "," if separator == ";" else None


def parse(cells: pl.Series, decimal: str | None) -> tuple[pl.Series, Integers]:
    """The cells as doubles, and the positions of those that are neither numbers nor missing."""

    def quickly(cells: pl.Series) -> pl.Series:
        if decimal == ",":  # Swapping in a letter keeps 1.234 away from the quick reading.
            cells = cells.str.replace(".", "x", literal=True).str.replace(",", ".", literal=True)
        return cells.cast(pl.Float64, strict=False)

    values = quickly(cells)
    if values.null_count() == cells.null_count():
        return values, np.empty(0, np.int64)
    unread = (values.is_null() & cells.is_not_null()).arg_true()
    typed = cells.gather(unread).str.strip_chars()
    values.scatter(unread, stripped := quickly(typed))
    unread, typed = unread.filter(stripped.is_null()), typed.filter(stripped.is_null())
    valid = typed.str.contains(_GRAMMARS[decimal])
    group = "." if decimal == "," else ","
    digits = typed.filter(valid).str.replace_all(f"[{group}{_GAPS}]", "")
    digits = digits.str.replace_all("−", "-").str.replace(",", ".")
    values.scatter(unread.filter(valid), digits.cast(pl.Float64))
    words = unread.filter(~valid & ~typed.str.to_lowercase().is_in(list(MISSING)))
    return values, words.to_numpy().astype(np.int64)


def may_hold_numbers(kind: pl.DataType) -> bool:
    return kind.is_numeric() or kind.is_temporal() or kind in (pl.String, pl.Boolean, pl.Null)


def to_numbers(cells: pl.DataFrame, decimal: str | None) -> tuple[pl.DataFrame, Integers]:
    """The cells as floats, and the column and row of each that was not read, by columns."""
    kinds, count = cells.dtypes, len(cells)
    if set(kinds) in ({pl.Float32()}, {pl.Float64()}):
        return cells, np.empty((0, 2), np.int64)
    columns = cells.get_columns()
    typed = [at for at, kind in enumerate(kinds) if kind == pl.String]
    text = pl.concat([pl.Series(dtype=pl.String), *(columns[at] for at in typed)])
    parsed, unread = parse(text, decimal)
    for index, at in enumerate(typed):
        columns[at] = parsed.slice(index * count, count).alias(columns[at].name)
    values = pl.DataFrame([c if c.dtype == pl.Float64 else c.cast(pl.Float64) for c in columns])
    return values, np.column_stack([np.array(typed, np.int64)[unread // count], unread % count])


def count_numerals(cells: pl.Series) -> int:
    """How many cells a person would take for numbers, whether or not `parse` reads them."""
    typed = cells.str.strip_chars()
    either = typed.str.contains(_GRAMMARS["."]) | typed.str.contains(_GRAMMARS[","])
    accounts = typed.str.contains(r"^(\([0-9][0-9.,]*\)|[0-9][0-9.,]*-)$")
    return int((either | accounts).sum())


def complaint(cell: str) -> str:
    """Why a cell was not read."""
    if is_number(cell):
        return f"{cell!r} leaves the decimal mark in doubt; say --decimal point or --decimal comma"
    return f"{cell[:60]!r} is not a number"

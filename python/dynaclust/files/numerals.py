"""What counts as a number or as a missing value in a typed cell."""

import re
from collections.abc import Iterable

import polars as pl

# fmt: off
MISSING = frozenset({
    "", "na", "n/a", "n.a.", "nan", "-nan", "null", "none", "<na>", "#n/a", "-", "--", "–", "—",
    "?", ".",
})
# fmt: on
_GAPS = " \u00a0\u202f\u2009'’"


def _grammar(mark: str, group: str) -> str:
    groups = f"[1-9][0-9]{{0,2}}(?:[{group}{_GAPS}][0-9]{{3}})+"
    digits = f"(?:(?:[0-9]+|{groups})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)"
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


def find_decimal(cells: Iterable[str], separator: str | None = None) -> str | None:
    """The decimal mark of most cells that can be read in one way only; 1,234 is not one."""
    lead = commas = 0
    for cell in cells:
        point, comma = bool(_POINT.match(cell.strip())), bool(_COMMA.match(cell.strip()))
        lead += point - comma
        commas += comma and "," in cell
    if lead:
        return "." if lead > 0 else ","
    return "," if commas and separator == ";" else None


def parse(cells: pl.Series, decimal: str | None) -> tuple[pl.Series, pl.Series]:
    """The cells as doubles, and the positions of those that are neither numbers nor missing."""
    plain = cells
    if decimal == ",":
        # Swapping in a letter keeps 1.234 away from the quick reading.
        plain = cells.str.replace(".", "x", literal=True).str.replace(",", ".", literal=True)
    values = plain.cast(pl.Float64, strict=False)
    if values.null_count() > cells.null_count():
        values = values.fill_null(plain.str.strip_chars().cast(pl.Float64, strict=False))
    if values.null_count() == cells.null_count():
        return values, pl.Series(dtype=pl.UInt32)

    unread = (values.is_null() & cells.is_not_null()).arg_true()
    typed = cells.gather(unread).str.strip_chars()
    valid = typed.str.contains(_GRAMMARS[decimal])
    group = "." if decimal == "," else ","
    digits = typed.filter(valid).str.replace_all(f"[{group}{_GAPS}]", "")
    digits = digits.str.replace_all("−", "-").str.replace(",", ".")
    values.scatter(unread.filter(valid), digits.cast(pl.Float64))
    return values, unread.filter(~valid & ~typed.str.to_lowercase().is_in(list(MISSING)))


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

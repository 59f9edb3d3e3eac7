"""Finding the separator of a text table from its first lines."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

from dynaclust.files.numerals import is_missing, is_number
from dynaclust.files.text import NO_SEPARATOR, WHITESPACE

Row = Sequence[str]
Line = TypeVar("Line", bound=Row)

JUDGED_ROWS, JUDGED_CELLS = 16, 500  # Enough to tell separators and kinds of column apart.
_SEPARATORS = ("\t", ";", "|", ",", WHITESPACE)  # In order of preference.
_QUOTED = re.compile(r'"(?<![^\s,;|]")((?:[^"]|""){0,1000}+)"(?![^\s,;|])')


def is_remark(row: Row) -> bool:
    return bool(row) and row[0].startswith(("#", "`"))


def spread(rows: Sequence[Line]) -> Sequence[Line]:
    """A few rows from all over the sample, among which neither titles nor a footer prevail."""
    plain = [row for row in rows if row and not is_remark(row)]
    rows = plain if any(re.search(r"\d", "".join(row)) for row in plain[1:]) else rows
    return rows[:: -1 - len(rows) // JUDGED_ROWS][::-1]


def rows_of_numbers(rows: Sequence[Row]) -> list[Row]:
    """Those of the length whose rows hold the most numbers, and the least else."""
    counts = [(row, sum(map(is_number, row[:JUDGED_CELLS]))) for row in rows if row]
    weights: Counter[int] = Counter()
    for row, count in counts:
        weights[len(row)] += count**3 * JUDGED_CELLS // len(row[:JUDGED_CELLS])
    width = max(weights, key=lambda width: (weights[width], width), default=0)
    return [row for row, count in counts if count and len(row) == width]


def find_separator(text: str, decimal: str | None, ragged: bool) -> str:
    """The one that gives the most numbers in rows of one width, best under a header."""
    if stated := re.match("sep=(.)\n", text):
        return stated[1]
    text = _QUOTED.sub(lambda cell: "1" if is_number(cell[1]) else "w" * bool(cell[1]), text)
    lines = list(filter(str.strip, text.split("\n")))
    start = next((i for i, line in enumerate(lines) if not is_remark(line)), 0)
    judged, top = spread(lines), lines[max(0, start - 3) : start + JUDGED_ROWS]
    present = [mark for mark in _SEPARATORS if any(mark in line for line in judged)]

    def merit(separator: str) -> tuple[bool, float, bool]:
        mark = None if separator == WHITESPACE else separator
        rows: Sequence[Row] = [line.split(mark) for line in judged]
        rows = rows if ragged else rows_of_numbers(rows)
        cells = [cell.strip() for row in rows for cell in row[:: 1 + len(row) // 40]]
        share = sum(len(cell) for cell in cells if is_number(cell)) / max(1, sum(map(len, cells)))
        if separator == WHITESPACE and (share < 0.7 or "\t" in present):
            share /= 4  # Spaces also occur inside cells, so they must do plainly better.
        if ragged or not rows or len(rows[0]) == 1:
            return False, share * ragged, ragged
        heads = (line.removeprefix("# ").split(mark) for line in top)
        headed = any(len(row) == len(rows[0]) and _are_names(row) for row in heads)
        even = len(rows) / len(judged)
        return share > 0.95 and even > 0.5, share * even * (4 if headed else 1), headed

    merits = {NO_SEPARATOR: (False, 0.0, True)} | {mark: merit(mark) for mark in present}
    best = max(merits, key=lambda mark: merits[mark][:2])
    return best if merits[best][2] or not _is_one_column(lines, best, decimal) else NO_SEPARATOR


def _are_names(row: Row) -> bool:
    words = [cell for cell in row if re.search(r"\w", cell) and not re.search(r"\d[.,;|]\d", cell)]
    return 2 * len(words) >= len(row) and not any(map(is_number, row))


def _is_one_column(lines: Sequence[str], separator: str, decimal: str | None) -> bool:
    """Whether lines such as 12,34 or 1 234, under no header of two names, are single numbers."""
    start = next((i for i, line in enumerate(lines) if is_number(line)), 0)
    tails = [line.strip().partition(separator)[2] for line in lines if is_number(line)]
    if len(tails) <= 0.8 * sum(not is_missing(line) for line in lines[start:]):
        return False
    fractions = re.search(rf"(?m)^-0{separator}|{separator}0\d", "\n".join(lines[start:]))
    if decimal == separator or fractions or not all(tails):
        return True
    # Among so many fractions, one would have begun with a zero.
    if not start or decimal or len({tail for tail in tails if len(tail) > 1}) > 60:
        return False
    if sum(map(len, tails)) < 1.5 * len(tails) and not is_remark(lines[start - 1]):
        return True
    ways = "comma, or --decimal comma" if separator == "," else "space, or tab for one column"
    raise ValueError(f"{lines[start]!r} could be one number or two; say --separator {ways}")

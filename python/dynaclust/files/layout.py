"""Finding a table's separator, header and first row of data from its first lines."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile, pairwise

from dynaclust.files.names import fold
from dynaclust.files.numerals import is_missing, is_number, is_text
from dynaclust.files.text import NO_SEPARATOR, WHITESPACE, split_cells

SAMPLE_LINES = 500
Row = Sequence[str]

_SEPARATORS = ("\t", ";", "|", ",", WHITESPACE, NO_SEPARATOR)  # In order of preference.
_JUDGED_CELLS = 1500  # Enough to tell separators and column kinds apart.
_UNIT = re.compile(
    r"(?i)[\[(].*[\])]|[nµμumck]?(m|s|g|l|v|a|hz|pa|mol|pc)([/^]?\S{0,3}[23²³]|/\w+)?"
    r"|px|pixels?|deg|°[cf]?|rad|mas(/yr)?|mag|%|a\.?u\.?|counts|min|h|yr|units?|-+|"
)
_ASK = "say --header-row N, or --header-row 0 if there is no header"


@dataclass(frozen=True)
class Options:
    """What a user may say about a file, in place of having it found."""

    separator: str | None = None
    decimal: str | None = None
    header_row: int | None = None  # Counted from 1; 0 means that there is no header.
    encoding: str | None = None
    sheet: str | None = None
    wanted: Sequence[str] = ()  # Column names that the header is expected to hold.

    def __post_init__(self) -> None:
        one_byte = self.separator is None or len(self.separator.encode()) == 1
        if not one_byte or self.separator in ('"', "\n", "\r"):
            raise ValueError(f"the separator must be one plain character, not {self.separator!r}")
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"the decimal mark must be '.' or ',', not {self.decimal!r}")
        if self.header_row is not None and self.header_row < 0:
            raise ValueError(f"the header row must be 0 or more, not {self.header_row}")


@dataclass(frozen=True)
class Layout:
    header: tuple[str, ...] | None
    width: int
    first_data: int  # Index of the first row below the header and its units.
    skipped: int  # Rows above that one which hold something but are not the header.


def filled(row: Row) -> int:
    """The row's length without the empty cells at its end."""
    return next((i for i in range(len(row), 0, -1) if row[i - 1].strip()), 0)


def is_remark(row: Row) -> bool:
    """A comment or a code fence. Spreadsheet errors and hex colours also begin with '#'."""
    return bool(row) and bool(re.match(r"#(\s|#|$)|```", row[0]))


def find_separator(lines: Sequence[str], ragged: bool = False) -> str:
    """The separator that gives rows of one width, under a header, with the most numbers."""
    if lines and re.fullmatch(r"sep=.", lines[0]):
        return lines[0][-1]
    lines = [line + "\n" for line in lines if line.strip()]

    def merit(separator: str) -> tuple[bool, bool, bool, float]:
        rows = [row for row in split_cells(lines, separator) if filled(row)]
        body = _judged(rows)
        cells = [cell.strip() for row in body for cell in row[:_JUDGED_CELLS]]
        share = sum(len(c) for c in cells if is_number(c)) / max(1, sum(map(len, cells)))
        if separator == WHITESPACE and (share < 0.7 or "\t" in present):
            share /= 2  # Spaces also occur inside cells, so they must do plainly better.
        if ragged:
            return True, True, True, share
        width = _commonest_width(body)
        if (width == 1) != (separator == NO_SEPARATOR):
            return False, False, False, 0.0
        even = sum(len(row) == width for row in body) >= 0.7 * len(body)
        # Any line of words could head a single column, so its cells must all be numbers.
        headed = (width > 1 or share > 0.9) and any(_could_head(row, width) for row in rows[:20])
        return share > 0, even, headed, share

    present = [s for s in _SEPARATORS if s == NO_SEPARATOR or any(s in line for line in lines)]
    return max(present, key=merit)


def _could_head(row: Row, width: int) -> bool:
    row = _names(row, width)
    words = [cell for cell in row if re.search(r"\w", cell) and not re.search(r"\d[.,;|]\d", cell)]
    return len(row) == width and 2 * len(words) > width and not any(map(is_number, row))


def _judged(rows: Sequence[Row]) -> Sequence[Row]:
    """Rows from the end of the sample, where no title can be."""
    plain = [row for row in rows if not is_remark(row)]
    rows = list(dropwhile(lambda row: not any(map(is_number, row)), plain)) or plain
    return rows[-max(5, _JUDGED_CELLS // len(rows[-1])) :] if rows else rows


def _commonest_width(rows: Sequence[Row]) -> int:
    counts = Counter(map(len, rows))
    return max(counts, key=lambda width: (counts[width], width), default=0)


def find_layout(rows: Sequence[Row], lines: Sequence[int], options: Options) -> Layout:
    """`rows` are the first rows of the file, empty ones too, and `lines` their line numbers."""
    body = _judged([row for row in rows if filled(row)])
    if not body:
        raise ValueError("the file is empty")
    width = _commonest_width(body)
    numeric = [
        column
        for column in range(min(width, _JUDGED_CELLS))
        if _is_numeric([row[column] for row in body if column < len(row)])
    ]
    if options.header_row == 0:
        header = None
    elif options.header_row is not None:
        if options.header_row not in lines:
            raise ValueError(f"line {options.header_row} is not among the first rows of the file")
        header = lines.index(options.header_row)
    elif not numeric:
        raise ValueError("no rows of numbers were found; --separator names an unusual separator")
    else:
        header = _find_header(rows, lines, width, numeric, options.wanted)

    if header is None:
        first = _below_titles(rows, width, numeric)
        names = None
        width = max(width, *map(filled, body))
    else:
        first = header + 1
        names = _names(rows[header], width)
        while first < len(rows) and _is_units(rows[first], numeric):
            first += 1
        short = len(names) == width - 1 and any(filled(row) == width for row in body)
        if short and _are_row_names([row[0] for row in body]):
            names = ("", *names)  # R writes no name above its row names.
        if all(filled(row) > len(names) for row in body):
            raise ValueError(
                f"line {lines[header]} has {len(names)} names, but the rows have {width} cells; "
                "are decimal commas mixed with comma separators? If that line is a title, " + _ASK
            )
        width = max(width, len(names))
        names += ("",) * (width - len(names))
    skipped = sum(filled(row) > 0 for row in rows[:first]) - (header is not None)
    return Layout(names, width, first, skipped)


def _are_row_names(cells: Row) -> bool:
    if all(cell.isdecimal() for cell in cells):
        return all(int(above) < int(below) for above, below in pairwise(cells))
    return all(map(is_text, cells))


def _is_numeric(cells: Row) -> bool:
    return sum(map(is_number, cells)) >= max(1, sum(map(is_text, cells)))


def _count(row: Row, numeric: Sequence[int]) -> tuple[int, int]:
    """The numbers and the texts that a row has in the numeric columns."""
    cells = [row[column] for column in numeric if column < len(row)]
    return sum(map(is_number, cells)), sum(map(is_text, cells))


def _below_titles(rows: Sequence[Row], width: int, numeric: Sequence[int]) -> int:
    return next((i for i, row in enumerate(rows) if not _is_title(row, width, numeric)), len(rows))


def _is_title(row: Row, width: int, numeric: Sequence[int]) -> bool:
    if not filled(row) or is_remark(row):
        return True
    numbers, texts = _count(row, numeric)
    lone = filled(row) == 1 and width > 1 and is_text(row[0])
    return lone or (len(row) != width and texts > numbers)


def _is_units(row: Row, numeric: Sequence[int]) -> bool:
    cells = [row[column].strip() for column in numeric if column < len(row)]
    return any(cells) and all(_UNIT.fullmatch(cell) for cell in cells) and not _is_gap(row, cells)


def _is_gap(row: Row, numeric_cells: Row) -> bool:
    """A named row whose numbers are all dashes is data."""
    named = any(is_text(cell) and not _UNIT.fullmatch(cell.strip()) for cell in row)
    return all(map(is_missing, numeric_cells)) and (named or any(map(is_number, row)))


def _names(row: Row, width: int) -> tuple[str, ...]:
    """A header's cells, without the comment mark that NumPy and others put before them."""
    if is_remark(row):
        bare = row[0].lstrip("# ")
        if bare or len(row) != width:  # Otherwise "#" is the name of the first column.
            row = [bare, *row[1:]] if bare else row[1:]
    return tuple(row[: max(width, filled(row))])


def _find_header(
    rows: Sequence[Row],
    lines: Sequence[int],
    width: int,
    numeric: Sequence[int],
    wanted: Sequence[str],
) -> int | None:
    def is_data(row: Row) -> bool:
        whole = filled(row) <= width <= len(row) or not any(map(is_text, row))
        numbers, texts = _count(row, numeric)
        return 2 * numbers > len(numeric) and not texts and whole and not is_remark(row)

    first_data = next((i for i, row in enumerate(rows) if is_data(row)), len(rows))
    merits = {}
    for index, row in enumerate(rows[:first_data]):
        names = _names(row, width)
        numbers, texts = _count(names if len(names) >= width else ("", *names), numeric)
        if texts <= numbers or (filled(names) == 1 and width > 1):
            continue
        if is_remark(row) and len(names) != width:
            continue
        folded = {fold(name) for name in names if not is_missing(name)}
        merits[index] = (
            bool(wanted) and folded >= set(map(fold, ",".join(wanted).split(","))),
            width - 1 <= len(names) <= width,
            not (index - 1 in merits and _is_units(row, numeric)),
            len(folded),
            not is_remark(row),
        )
    if not merits:
        return _numbered_header(rows, lines, _below_titles(rows, width, numeric), numeric)

    best = max(reversed(merits), key=merits.__getitem__)
    if merits.get(best - 1) == merits[best] and width > 1 and not is_remark(rows[best]):
        raise ValueError(
            f"lines {lines[best - 1]} and {lines[best]} could each be the header; {_ASK}"
        )
    return best


def _numbered_header(
    rows: Sequence[Row], lines: Sequence[int], first: int, numeric: Sequence[int]
) -> int | None:
    """A header such as 0,1,2 or name,2023,2024: rising whole numbers above fractions."""
    below = [row for row in rows[first + 1 : first + 21] if filled(row)]
    if len(below) < 3:
        return None
    top = [rows[first][c].strip() for c in numeric if c < len(rows[first])]
    digits = [int(cell) for cell in top if re.fullmatch("[0-9]{1,9}", cell)]
    if len(digits) < max(2, len(top) - 1) or digits != sorted(set(digits)):
        return None
    cells = [row[c] for row in below for c in numeric[-len(digits) :] if c < len(row)]
    if sum("." in cell or "," in cell for cell in cells) < 0.9 * len(cells):
        return None
    if digits == list(range(len(digits))) or not all(map(is_number, top)):
        return first
    raise ValueError(f"line {lines[first]} could be data or a header of numbers; {_ASK}")

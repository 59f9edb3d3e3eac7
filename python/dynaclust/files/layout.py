"""Telling a table's header and rows from its titles, units, comments and footer."""

import re
import warnings
from collections.abc import Sequence
from itertools import pairwise, takewhile

from dynaclust.files import names as meaning
from dynaclust.files.numerals import is_missing, is_number, is_text
from dynaclust.files.separators import JUDGED_CELLS, Row, is_remark, rows_of_numbers, spread
from dynaclust.files.source import Options
from dynaclust.files.text import WHITESPACE

_RULE = re.compile(r"(?=.*[-=_~*]{3})[-=_+:|~*#\s]*")
# What instruments and spreadsheets put where a measurement failed.
_FAILURE = re.compile(
    r"(?i)\s*([<>≤≥].*+|#[A-Z/0]+[!?]|n[./]?d\.?|missing|failed|err(or)?|bdl|unknown|invalid|nil"
    r"|undetermined|pending|ove?rflo?w|no data|not (detected|measured|available))\s*"
)
_BRACKETED = re.compile(r"\s*[\[(].*[\])]\s*")
_SYMBOL = re.compile(r"\s*(\S{0,9}[/%°µμ^²³]\S*|\w\w?)\s*")
_KEYS = ("id", "name", "sample")
_ASK = "say --header-row N, or --header-row 0 if there is no header"


def filled(row: Row) -> int:
    """The row's length without the empty cells at its end."""
    return next((i for i in range(len(row), 0, -1) if row[i - 1].strip()), 0)


class Layout:
    """Found from the first rows of a file, blank ones too, and their line numbers.

    `first` is the index of the first row below the heading.
    """

    def __init__(self, rows: Sequence[Row], lines: Sequence[int], separator: str, options: Options):
        self._rows, self._lines, self._separator = rows, lines, separator
        if not any(map(filled, rows)):
            raise ValueError("the file is empty")
        if options.header_row and options.header_row not in lines:
            raise ValueError(f"line {options.header_row} is not among the first rows of the file")
        at = lines.index(options.header_row) if options.header_row else None
        body = rows_of_numbers(spread(rows if at is None else rows[at + 1 :]))
        body = body or (rows_of_numbers(rows) if at is None else [[""] * len(rows[at])])
        if not body or not body[0]:
            raise ValueError("no rows of numbers were found; --separator names an unusual one")
        self._body, self.width = body[len(body) // 4 :], len(body[0])
        columns = list(enumerate(zip(*(row[:JUDGED_CELLS] for row in self._body), strict=True)))
        self._numeric = [column for column, cells in columns if _is_numeric(cells)]
        # Text that begins with a digit, such as a date, can have a unit as numbers do.
        worded = (c for c, cells in columns if any(re.match(r"\s*[^\d\s+-]", x) for x in cells))
        self._worded = set(worded).difference(self._numeric)
        if options.header_row is None:
            at = self._find_header(options.wanted)
        self.header = None if at is None else self._header(at)
        self.first = self._below_titles() if at is None else self._below_units(at, options)
        self.skipped = sum(filled(row) > 0 for row in rows[: self.first]) - (at is not None)

    def fits(self, row: Row) -> bool:
        spaced = self._separator == WHITESPACE
        return len(row) == self.width if spaced else filled(row) <= self.width

    def is_comment(self, row: Row) -> bool:
        """A row whose name begins with '#' is told from a comment by its cells."""
        if not is_remark(row) or _FAILURE.fullmatch(row[0]) or is_missing(row[0]):
            return False
        numbers, words = self._count(["", *row[1:]])
        lone = len(row) < self.width or (filled(row) == 1 and 0 in self._numeric)
        return not self.fits(row) or (not numbers and (words > 0 or lone))

    def footer(self, rows: Sequence[Row]) -> int:
        """How many of these last rows are below the table: after a gap, or unlike any row."""
        tail = list(takewhile(self.could_end, reversed(rows)))[::-1]
        for index, (row, below) in enumerate(pairwise([*tail, []])):
            if not filled(row):  # Bare separators are rows, but for those just above a footer.
                begins = any(map(is_text, below)) or not any(tail[index:])
            elif len(row) == self.width:
                begins = 0 in self._numeric and bool(re.search("[:=]", "".join(row[:2])))
            else:
                sentence = " " in row[0].strip() or 0 in self._numeric or not self.fits(row)
                setting = bool(re.search("[:=]", "".join(row[:2])))
                # With many numbers it is a row that has gone wrong, which is an error.
                few = 2 * sum(map(is_number, row)) < len(self._numeric)
                begins = self._is_prose(row) and (setting or (sentence and few))
            if begins:
                return len(tail) - index
        return 0

    def could_end(self, row: Row) -> bool:
        """Whether a line could be in a footer, as prose or as a setting and its value."""
        return self._is_prose(row) or len(row) < 3 <= len(self._body[0])

    def _is_prose(self, row: Row) -> bool:
        if not filled(row) or self.is_comment(row):
            return True
        numbers, words = self._count(row)
        short = len(row) < self.width and not numbers
        return any(map(is_text, row)) if short or not self.fits(row) else words >= max(1, numbers)

    def _count(self, row: Row) -> tuple[int, int]:
        """The numbers and the words that a row has in the numeric columns."""
        cells = [row[column] for column in self._numeric if column < len(row)]
        others = [cell for cell in cells if not is_number(cell)]
        words = sum(not is_missing(cell) and not _FAILURE.fullmatch(cell) for cell in others)
        return len(cells) - len(others), words

    def _is_rule(self, row: Row) -> bool:
        cells = [row[column] for column in self._numeric if column < len(row)]
        return all(map(str.strip, cells)) and bool(_RULE.fullmatch(" ".join(row)))

    def _below_titles(self) -> int:
        def is_title(row: Row) -> bool:
            if len(row) == self.width:
                return self._is_prose(row) and (filled(row) < min(2, self.width) or is_remark(row))
            few = self._separator == WHITESPACE or sum(map(is_number, row)) < len(self._numeric)
            return self._is_prose(row) and (few or len(row) < self.width or is_remark(row))

        titles = list(takewhile(is_title, self._rows))
        while titles and titles[-1] and not filled(titles[-1]):
            titles.pop()  # A row of empty cells.
        return len(titles)

    def _names(self, row: Row) -> Row:
        """A header's cells, without a comment mark before them or quotation marks round all."""
        if re.match("#(?![A-Z])", row[0]) or (row[0], self._separator) == ("%", WHITESPACE):
            bare = row[0].lstrip("#% ")
            if bare or len(row) != self.width:  # Otherwise "#" is the name of the first column.
                row = [bare, *row[1:]] if bare else row[1:] or [""]
        if filled(row) == 1 and len(parts := row[0].split(self._separator)) == self.width:
            row = [part.strip('"') for part in parts]
        if self._separator == WHITESPACE and len(row) > self.width:
            row = re.split(r" (?![\[(])", " ".join(row))  # A unit belongs to the name before it.
        return row[: max(self.width, filled(row))]

    def _find_header(self, wanted: Sequence[str]) -> int | None:
        """The most complete line of words above the first row of numbers."""
        asked = set(map(meaning.fold, ",".join(wanted).split(","))) if wanted else {None}
        merits: dict[int, tuple[int, ...]] = {}
        for index, row in enumerate(self._rows):
            numbers, words = self._count(row)
            whole = (self.fits(row) and len(row) >= self.width) or not any(map(is_text, row))
            if 2 * numbers > len(self._numeric) and whole and not (words or self.is_comment(row)):
                break
            if not filled(row) or self._is_rule(row) or row[0].startswith("`"):
                continue
            names = self._names(row)
            numbers, words = self._count(names if len(names) >= self.width else ("", *names))
            folded = {meaning.fold(name) for name in names if not _BRACKETED.fullmatch(name)}
            lone = filled(names) == 1 < self.width and not folded >= asked
            if (
                words > numbers
                and not lone
                and (len(names) == self.width or row[0][:2].strip() not in ("#", "%"))
            ):
                spaced = {each[-1][:1] == " " for each in (names, self._body[0])}
                merits[index] = (
                    folded >= asked,
                    self.width - 1 <= len(names) <= self.width,
                    sum(not is_missing(name) for name in folded) + (not names[0].strip()),
                    not is_remark(row) and filled(row) > 1,
                    len(spaced) == 1 and not names[0].endswith(":"),
                    any(map(meaning.coordinate, names[:10])) or not folded.isdisjoint(_KEYS),
                )
        if not merits:
            return self._numbered_header(self._below_titles())
        best = max(reversed(merits), key=merits.__getitem__)
        if not (merits[best][0] or merits[best][-1]) and self._is_like_a_row(self._rows[best]):
            raise self._fault(best, f"could be names, or a row with words for numbers; {_ASK}")
        if merits.get(best - 1) != merits[best]:
            return best
        # Of two like lines the second is units, unless the first could as well be a title.
        if self.width == 1 or is_remark(self._rows[best]) or merits.get(best - 2) == merits[best]:
            symbols = all(map(_SYMBOL.fullmatch, self._names(self._rows[best])))
            return best - (symbols and not merits[best][-1])
        return best - 1

    def _is_like_a_row(self, row: Row) -> bool:
        """Whether a cell above a column of text recurs in it, but for its digits, as s1 in s2."""
        for column in self._worded if len(row) == self.width else ():
            own, *others = (re.sub(r"\d+", "0", each[column]) for each in (row, *self._body))
            if is_text(own) and own in others and not meaning.role_of_whole_numbers(own):
                return True
        return False

    def _numbered_header(self, first: int) -> int | None:
        """A header such as 0,1,2 or name,2023,2024: rising numbers, unlike the rows below."""
        row, *below = self._rows[first : first + 20] or [[""]]
        top = [row[column].strip() for column in self._numeric if column < len(row)]
        digits = [int(cell) for cell in top if re.fullmatch("[0-9]{1,9}", cell)]
        counts = bool(digits) and digits == list(range(len(digits)))
        indexed = counts and not row[0] and all(each[0] for each in self._body)  # As pandas has it.
        if meaning.fold(row[0]) in _KEYS:
            self._warn(first, "the header")
        if indexed or meaning.fold(row[0]) in _KEYS:
            return first
        cells = [r[c] for r in below for c in self._numeric[-len(digits) :] if c < len(r)]
        fractions = ["." in cell or "," in cell for cell in cells if is_number(cell)]
        rising = len(digits) >= max(2, len(top) - 1) and digits == sorted(set(digits))
        if not rising or sum(fractions) < max(3 * len(digits), 0.9 * len(fractions)):
            return None
        if not counts and all(map(is_number, top)):
            raise self._fault(first, f"could be data or a header of numbers; {_ASK}")
        self._warn(first, "the header")
        return first

    def _header(self, at: int) -> list[str]:
        names, body = list(self._names(self._rows[at] or [""])), self._body
        if len(names) == self.width - 1 and any(row[-1].strip() for row in body):
            firsts = [row[0] for row in body]
            rising = all(
                a.isdecimal() and b.isdecimal() and int(a) < int(b) for a, b in pairwise(firsts)
            )
            if (
                rising
                or all(map(is_text, firsts))
                or (self._separator == "\t" and "".join(firsts).isdecimal())
            ):
                names.insert(0, "")  # R writes no name above its row names.
        if all(filled(row) > len(names) for row in body):
            why = "are decimal commas mixed with comma separators? If that line is a title"
            sizes = f"{len(names)} names, but the rows have {self.width} cells"
            raise self._fault(at, f"has {sizes}; {why}, {_ASK}")
        if self.width == 1 and re.search(r"\S,\S", names[0]) and "," in body[0][0]:
            raise self._fault(at, "and the rows are quoted whole; save the table in columns")
        self.width = max(self.width, len(names))
        return names + [""] * (self.width - len(names))

    def _below_units(self, at: int, options: Options) -> int:
        """Units are words in the columns of numbers, beside nothing in the columns of words."""
        below = self._rows[at + 1 : at + 4]
        for index, row in enumerate(below, at + 1):
            if row and self._is_rule(row) and not self._count(below[0])[0]:
                return index + 1
        first = at + 1
        for index, row in enumerate(below, at + 1):
            numbers, words = self._count(row)
            if not row or self.is_comment(row):
                continue
            if not words > numbers == sum(cell.strip() == "1" for cell in row):  # 1 is a unit too.
                break
            cells = [row[column] for column in self._worded if column < len(row)]
            named = any(is_text(cell) and "unit" not in cell.lower() for cell in cells)
            if not any(map(_BRACKETED.fullmatch, row)):
                if (named or first > at + 1) and not options.header_row:
                    ask = f"if it is no row, name the header, as in --header-row {self._lines[at]}"
                    raise self._fault(index, f"has words where the rows have numbers; {ask}")
                self._warn(index, "units")
            first = index + 1
        return first

    def _fault(self, index: int, what: str) -> ValueError:
        return ValueError(f"line {self._lines[index]} {what}")

    def _warn(self, index: int, what: str) -> None:
        cells = meaning.listed(self._rows[index], 6)
        warnings.warn(f"took line {self._lines[index]} ({cells}) for {what}", stacklevel=1)


def _is_numeric(cells: Row) -> bool:
    numbers = sum(map(is_number, cells))
    codes = any(re.fullmatch(r"0\d+", cell) for cell in cells if cell[:1] == "0")
    return numbers == len(cells) or (not codes and numbers >= max(1, sum(map(is_text, cells))))

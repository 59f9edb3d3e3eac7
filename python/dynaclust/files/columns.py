"""Deciding which columns are measurements, when the user has not said."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from dynaclust.base.arrays import Floats
from dynaclust.files import names as meaning
from dynaclust.files import numerals

# A column of mostly text is text; one with more numbers than this share has mistakes in it.
_NUMERIC_SHARE = 0.5
_FIRST_ROWS = 200


def reason_at_first_sight(column: pl.Series, names: set[str]) -> str | None:
    """Why the first block of a column rules it out, which saves parsing the rest."""
    if column.dtype == pl.String:
        top = column.head(_FIRST_ROWS).drop_nulls().to_list()
        if top and numerals.is_number(top[0]):
            if any(len(cell) > 1 and cell[0] == "0" and cell.isdigit() for cell in top):
                return "identifier" if all(cell.isdigit() for cell in top) else None
        elif any(map(numerals.is_text, top)) and not numerals.count_numerals(column):
            return "text"
    elif not column.dtype.is_numeric():
        return "not numbers"
    return "uncertainty" if meaning.is_uncertainty(column.name, names) else None


class Census:
    """What each candidate column holds, added up over the blocks of a file."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self.rows = 0
        self.numbers = np.zeros(len(names), dtype=np.int64)
        self.misspelt = np.zeros_like(self.numbers)  # Numbers in a form that was not read.
        self.unread = np.zeros_like(self.numbers)
        self.first_complaint: dict[int, str] = {}
        self._whole = np.ones(len(names), dtype=bool)
        self._counting = self._whole.copy()
        self._varies = ~self._whole
        self._seen = np.full(len(names), np.nan)
        self._last = self._seen.copy()

    def add(self, values: Floats) -> None:
        self.rows += len(values)
        self.numbers += len(values) - np.count_nonzero(np.isnan(values), axis=0)
        # Each question is asked only of the columns for which it is still open.
        for column in np.flatnonzero(self._whole | ~self._varies):
            present = values[:, column][~np.isnan(values[:, column])]
            if not len(present):
                continue
            if np.isnan(self._seen[column]):
                self._seen[column], self._last[column] = present[0], present[0] - 1
            self._varies[column] |= (present != self._seen[column]).any()
            self._whole[column] &= (present == np.floor(present)).all()
            if self._counting[column]:
                with np.errstate(invalid="ignore"):
                    steps = np.diff(present, prepend=self._last[column])
                self._counting[column] = ((steps >= 1) if column == 0 else (steps == 1)).all()
            self._last[column] = present[-1]

    def reason_to_leave_out(self, column: int, unnamed: bool) -> str | None:
        name, whole = self.names[column], self._whole[column]
        numeral = self.numbers[column] + self.misspelt[column]
        if whole and meaning.is_identifier(name):
            return "identifier"
        if whole and meaning.is_label(name):
            return "labels"
        if whole and meaning.words(name)[-1:] == ["date"]:
            return "dates"
        if numeral < _NUMERIC_SHARE * (self.numbers[column] + self.unread[column]):
            return "text"
        if 2 * numeral < self.rows and 2 * numeral < (self.numbers + self.misspelt).max():
            return "mostly empty" if numeral else "empty"
        if self.unread[column] or len(self.names) == 1 or meaning.is_axis(name):
            return None
        # A filtered data frame leaves gaps in its row numbers, but gives them no name.
        gapless = self._last[column] - self._seen[column] + 1 == self.numbers[column]
        if whole and self._counting[column] and self.rows > 3 and (gapless or unnamed):
            return "row numbers"
        return "constant" if self._varies.any() and not self._varies[column] else None

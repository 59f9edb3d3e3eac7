"""Deciding which columns to cluster, when the user has not said."""

import re
import shlex
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import polars as pl

from dynaclust.files import names as meaning
from dynaclust.files import numerals
from dynaclust.files.source import Block, Source

_FIRST_ROWS = 64
# So few whole values, in so many rows, would slice the other columns' clusters into layers.
_FEW_VALUES, _ENOUGH_ROWS = 10, 50
_LEAST_EMBEDDING = 8  # A shorter list, such as a colour or a box, may be beside the point.
_WIDE = 50  # Among more columns than this, such as genes, small counts are measurements.


def reasons_at_first_sight(source: Source, first: dict[str, pl.Series]) -> dict[str, str | None]:
    """Why the first block of each column rules it out, which saves parsing the rest."""
    known = dict(source.set_aside)
    if not source.header[0].strip() and "".join(source.header[1:2]).strip():
        known[source.names[0]] = "index"
    return {name: known.get(name) or _at_first_sight(name, first) for name in first}


def _at_first_sight(name: str, first: dict[str, pl.Series]) -> str | None:
    column = first[name]
    if column.dtype == pl.String:
        top = list(filter(None, column.head(_FIRST_ROWS).to_list()))
        joined = "\n".join(top)
        if re.search(r"(?m)^0\d+$", joined) and not re.search(r"\d[.,]\d", joined):
            return "identifier"
        worded = top and not numerals.is_number(top[0]) and any(map(numerals.is_text, top))
        if worded and not numerals.count_numerals(column):
            return "text"
    elif not column.dtype.is_numeric():
        return "not numbers"
    if re.fullmatch(r"__index_level_\d+__|__null_dask_index__|Unnamed: 0(\.\d+)?", name):
        return "index"
    return "uncertainty" if meaning.is_uncertainty(name, first.keys()) else None


class Census:
    """What each candidate column holds, added up over the blocks of a file."""

    def __init__(self, names: Sequence[str], survey: bool) -> None:
        self.names, self.rows, self._survey = names, 0, survey
        self.complaints: dict[int, str] = {}  # About each column's first cell that was not read.
        # The misspelt cells are numbers in a form that was not read.
        self.numbers, self.unread, self.misspelt = np.zeros((3, len(names)), dtype=np.int64)
        self._whole, self._rising = np.ones((2, len(names)), dtype=bool)
        self._low, self._high = np.full((2, len(names)), np.nan)
        self._sum = np.zeros(len(names))
        # The distinct values of each column, for as long as they are few.
        self._few = {at: np.empty(0) for at in range(len(names)) if len(names) <= _WIDE}

    def count(self, source: Source, block: Block) -> pl.DataFrame:
        """The block's numbers. With no survey, a cell that is not one is an error at once."""
        cells = block.cells
        if block.totals:
            cells = pl.concat([cells[: -block.totals], cells.clear(min(block.totals, len(cells)))])
        values, unread = numerals.to_numbers(cells, source.decimal)
        for at in np.unique(unread[:, 0]).tolist():
            rows = unread[slice(*np.searchsorted(unread[:, 0], [at, at + 1])), 1]
            typed = cells.to_series(at).gather(rows)
            self.unread[at] += len(rows)
            self.misspelt[at] += numerals.count_numerals(typed)
            where = f"{source.place} {block.lines[rows[0]]}, column {self.names[at]!r}"
            self.complaints.setdefault(at, f"{where}: {numerals.complaint(typed[0])}")
            if not self._survey:
                raise ValueError(self.complaints[at])
        self.rows += len(cells)
        if self._survey:
            self._add(values)
        return values

    @np.errstate(invalid="ignore", over="ignore")
    def _add(self, values: pl.DataFrame) -> None:
        columns = [column.to_numpy() for column in values]
        self.numbers += [np.count_nonzero(column == column) for column in columns]
        # The first rows settle most columns: fractions that go up and down are measurements.
        for rows in (slice(_FIRST_ROWS), slice(_FIRST_ROWS, None)):
            ask = np.flatnonzero(self._whole | self._rising)
            if not (part := np.array([columns[at][rows] for at in ask])).size:
                continue
            self._whole[ask] &= ~(part > np.floor(part)).any(axis=1)
            self._rising[ask] &= ~(np.diff(part, prepend=self._high[ask, None]) < 0).any(axis=1)
            self._low[ask] = np.fmin(self._low[ask], np.fmin.reduce(part, axis=1))
            self._high[ask] = np.fmax(self._high[ask], np.fmax.reduce(part, axis=1))
            self._sum[ask] += np.nansum(part, axis=1, dtype=np.float64)
            for at, column in zip(ask.tolist(), part, strict=True):
                if at in self._few:
                    self._few[at] = np.union1d(self._few[at], column[column == column])
                    if len(self._few[at]) > _FEW_VALUES:
                        del self._few[at]

    def reasons_to_leave_out(self) -> dict[str, str | None]:
        """Of every column, with None for those to use. Raises if the choice is in doubt."""
        self._varies, self._fullest = self._high > self._low, (self.numbers + self.misspelt).max()
        self._axes = [place for name in self.names[:_WIDE] if (place := meaning.coordinate(name))]
        reasons = {name: self._reason(at) for at, name in enumerate(self.names)}
        left = {name: at for at, name in enumerate(self.names) if not reasons[name]}
        codes = [name for name, at in left.items() if self._whole[at] and at in self._few]
        fractions = sum(not self._whole[at] for at in left.values())
        if chosen := _coordinates(list(left)):
            if chosen[0].endswith("[0]") and len(chosen) < min(len(left), _LEAST_EMBEDDING):
                raise _doubt([chosen, [name for name in left if name not in chosen]])
            reasons |= dict.fromkeys(left.keys() - chosen, "beside coordinates")
        elif codes and fractions and self.rows >= _ENOUGH_ROWS:
            if 2 * len(codes) > len(left):
                raise _doubt([[name for name in left if name not in codes], list(left)])
            reasons |= dict.fromkeys(codes, "few values")
        for at, complaint in self.complaints.items():
            if not reasons[self.names[at]]:
                raise ValueError(f"{complaint} (--columns can leave it out)")
        return reasons

    def _reason(self, at: int) -> str | None:
        name, whole, count = self.names[at], self._whole[at], self.numbers[at]
        numeral = count + self.misspelt[at]
        if whole and count and (role := meaning.role_of_whole_numbers(name)):
            return role
        if 2 * numeral < count + self.unread[at]:
            return "text"  # With more numbers than this, a column has mistakes in it.
        if 2 * numeral < min(self.rows, self._fullest) or not numeral:
            return "mostly empty" if numeral else "empty"
        if self.unread[at] or len(self.names) == 1:
            return None
        low, high = self._low[at], self._high[at]
        if self._rising[at] and low < high and meaning.words(name) in (["time"], ["timestamp"]):
            return "times"
        # In any order, each of a run of whole numbers once.
        counts = whole and high - low + 1 == count and self._sum[at] == count * (low + high) / 2
        if counts and count > (3 if self._rising[at] else 20):
            axis = meaning.coordinate(name)
            if not (axis and self._axes.count(axis) == 1 < len(self._axes)):
                return "row numbers"
        return "constant" if low == high and self._varies.any() else None


def _coordinates(names: Sequence[str]) -> list[str]:
    """The columns of the table's one space: a plane, the sphere, components or an embedding."""
    axes: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for name in names:
        if place := meaning.coordinate(name):
            axes[place[0]].append((place[1], name))
    spaces = {
        space: [name for _, name in found]
        for space, found in axes.items()
        if len({axis for axis, _ in found} - {"z"}) > 1
    }
    if "plane " in spaces:  # A plain x and y, before any others.
        spaces = {s: found for s, found in spaces.items() if s == "plane " or s[:5] != "plane"}
        spaces["plane "] += [name for name in names if name == "w"]
    if len(spaces) > 1:
        raise _doubt(list(spaces.values()))
    return next(iter(spaces.values()), [])


def _doubt(choices: Sequence[Sequence[str]]) -> ValueError:
    def spelt(names: Sequence[str]) -> str:
        if (len(names) > 5 or "[0]" in names[0]) and meaning.are_components(names):
            return re.sub(r"\[\*\]$", "", re.sub(r"[0-9]+(?=\]?$)", "*", meaning.listed(names[:1])))
        return meaning.listed(names, 30).replace(", ", ",")

    options = " or ".join(f"--columns {shlex.quote(spelt(names))}" for names in choices)
    return ValueError(f"which columns to cluster is in doubt; say {options}")

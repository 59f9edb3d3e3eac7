"""Finding the heading, the names and the shape of a matrix that was typed."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from dynaclust.base.arrays import Floats
from dynaclust.files import limits, numerals
from dynaclust.files.layout import filled
from dynaclust.files.numerals import is_number, is_text
from dynaclust.files.separators import is_remark
from dynaclust.files.text import TextRows

HEADING_ROWS = 20


class _Row(NamedTuple):
    place: str
    first: str
    values: Floats  # Up to the last cell that is not empty; NaN where a cell is not a number.
    words: dict[int, str]  # The first two cells of text, by their columns.
    cells: list[str]  # Kept only for the rows that could be a header.

    @property
    def numbers(self) -> int:
        return int(np.count_nonzero(self.values == self.values))


def check_size(items: int) -> None:
    if items > limits.MAX_MATRIX_ITEMS:
        raise ValueError(f"the matrix is above the limit of {limits.MAX_MATRIX_ITEMS:,} items")


def split_matrix(
    pieces: Iterable[TextRows], place: str, decimal: str | None
) -> tuple[Floats, list[str], list[str]]:
    """The square, the names down its side and those along its top."""
    rows = list(_rows(pieces, place, decimal))
    # PHYLIP begins with the count of items.
    is_counted = bool(rows) and len(rows[0].values) == 1 and rows[0].first == str(len(rows) - 1)
    header, body = _split_heading(rows[is_counted:])
    firsts = [row.first for row in body]
    is_named = (
        is_counted
        or 2 * sum(map(is_text, firsts)) > len(body)
        or firsts == header[-len(body) :]
        or all(row.first and len(row.values) == len(body) + 1 for row in body)
        or (len(body) > 3 and firsts == [str(at + 1) for at in range(len(body))])
    )
    for row in body:
        if wrong := [at for at in row.words if at >= is_named]:
            why = numerals.complaint(row.words[wrong[0]])
            raise ValueError(f"{row.place}, column {wrong[0] + 1}: {why}")
    matrix = square([row.values for row in body], [row.place for row in body], is_named)
    if is_counted and len(matrix) != len(rows) - 1:
        raise ValueError(f"the first line promises {len(rows) - 1} items, not {len(matrix)}")
    return matrix, firsts * is_named, header


def _rows(pieces: Iterable[TextRows], place: str, decimal: str | None) -> Iterator[_Row]:
    """But for comments and empty rows."""
    count = 0
    for piece in pieces:
        piece = piece[piece.lengths > 0]
        check_size(max(count, piece.lengths.max(initial=0)) - HEADING_ROWS)
        cells, edges = piece.cells(), np.append(0, np.cumsum(piece.lengths))
        parsed, unread = numerals.parse(cells, decimal)
        numbers, texts = parsed.to_numpy(), np.split(unread, np.searchsorted(unread, edges[1:]))
        firsts = cells.gather(edges[:-1]).fill_null("").str.strip_chars()
        for at, (first, own) in enumerate(zip(firsts, texts, strict=False)):
            values, own = numbers[edges[at] : edges[at + 1]], (own - edges[at]).tolist()
            is_full = values[-1] == values[-1]
            last = [len(values) - 1] if is_full else np.flatnonzero(values == values)[-1:].tolist()
            if not last and ((is_remark([first]) and len(own) < 3) or not (first or own)):
                continue
            heads = (count := count + 1) <= (HEADING_ROWS if own[1:] else 2)
            top = [cell.strip() for cell in piece[at : at + 1].lists()[0]] if heads else []
            words = {c: cells[int(edges[at] + c)] if c else first for c in own[:2]}
            values = values[: max([0, *last, *own[-1:]]) + 1]
            yield _Row(f"{place} {piece.lines[at]}", first, values, words, top[: filled(top)])


def _split_heading(rows: list[_Row]) -> tuple[list[str], list[_Row]]:
    """The names above the columns, and the rows below them."""

    def holds_distances(row: _Row) -> bool:
        return 2 * row.numbers >= len(row.values) or (row.numbers > 0 and not any(row.words))

    start = next((at for at, row in enumerate(rows) if holds_distances(row)), len(rows))
    heading, body = rows[:start], rows[start:]
    if len(body) > 2 and (top := body[0].cells):
        below = [row.first for row in body[1:]]
        counts = top == [str(number) for number in range(len(below))]
        # Names that are numbers run along the top and down the side, above a diagonal of zeros.
        mirrored = top[-len(below) :] == below and 0 in body[1].values[1:2]
        cornered = len(top) == len(below) or not is_number(top[0])
        if (mirrored and cornered) or (counts and len(body[1].values) == len(below)):
            heading, body = [body[0]], body[1:]
    # The first row of a lower triangle without its diagonal is a name alone, as a title is.
    lower = [len(row.values) for row in [*heading[-1:], *body[:2]]] == [1, 2, 3]
    if lower and body[0].values[1] != 0:
        body.insert(0, heading.pop())
    headers = [row.cells for row in heading if len(row.cells) >= max(2, len(body) - 1)]
    return headers[-1] if headers else [], body


def square(rows: Sequence[Floats], places: Sequence[str], skip: int = 0) -> Floats:
    """Shapes are told apart by their rows' lengths: all alike, or growing or shrinking by one.

    A triangle may be padded with empty cells, but only the diagonal may be a gap.
    """
    if (size := len(rows)) < 2:
        raise ValueError("found fewer than two rows of distances")
    runs = [row[skip:] for row in rows]
    for at in (at for at, run in enumerate(runs) if np.isnan(run).any()):
        present = np.flatnonzero(runs[at] == runs[at])
        gaps = np.setdiff1d(np.arange(*present[[0, -1]]), present) if len(present) else present
        if wrong := [gap for gap in gaps if gap != at]:
            raise ValueError(f"{places[at]}, column {skip + wrong[0] + 1} is empty")
        runs[at] = runs[at][present]
    lengths = list(map(len, runs))
    step = int(np.sign(np.median(np.diff(lengths))))
    for at, row in enumerate(rows if step == 0 else ()):
        if lengths[at] == size - 1 and np.isnan(row[skip + at :][:1]).all():
            runs[at] = np.insert(runs[at], at, 0)  # An empty diagonal.
    first = {0: size, 1: min(lengths[0], 1), -1: max(lengths[0], size - 1)}[step]
    for at, run in enumerate(runs):
        if len(run) != (due := first + step * at):
            raise ValueError(
                f"{places[at]} has {lengths[at]} distances where {due} are due; "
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
    for at, run in enumerate(runs, 1):
        matrix[at, :at] = matrix[:at, at] = run
    return matrix if step > 0 else matrix[::-1, ::-1].copy()

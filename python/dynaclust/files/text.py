"""A text file as rows of cells, a piece at a time."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import mode
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from dynaclust.base.arrays import Flags, Integers
from dynaclust.files import limits
from dynaclust.files.numerals import is_number

WHITESPACE = " "  # As a separator: any run of spaces and tabs.
NO_SEPARATOR = "\x1f"  # For a file of one column.
SAMPLE_BYTES = 1 << 16
# A table has too few words to tell code pages apart, so others need to be named.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "latin-1"]
_FEED, _RETURN, _QUOTE, _TAB, _SPACE = b'\n\r"\t '

Codes = NDArray[np.uint8]
Piece = tuple[str, float, bool]  # Whole lines, the share of the file read, and if it is the last.


@dataclass(frozen=True)
class TextRows:
    """Some of the rows in a text that follows RFC 4180, except that their lengths may differ."""

    codes: Codes
    separator: str
    starts: Integers
    ends: Integers
    lengths: Integers  # In cells; 0 for a blank line.
    lines: Integers  # Where each row begins in the file, counted from 1.
    share_read: float
    last: bool

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, which: Any) -> "TextRows":
        parts = ("starts", "ends", "lengths", "lines")
        return replace(self, **{name: getattr(self, name)[which] for name in parts})

    def _text(self, above: bytes = b"") -> bytes:
        gaps = np.flatnonzero(self.starts[1:] != self.ends[:-1])
        starts = [*self.starts[:1], *self.starts[gaps + 1]]
        ends = [*self.ends[gaps], *self.ends[-1:]]
        return b"".join([above, *(self.codes[a:b].data for a, b in zip(starts, ends, strict=True))])

    def lists(self) -> list[list[str]]:
        """For a closer look at a few rows."""
        csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.MAX_ROW_BYTES))
        rows = csv.reader(io.StringIO(self._text().decode(), newline=""), delimiter=self.separator)
        return [row[:length] for row, length in zip(rows, self.lengths.tolist(), strict=True)]

    def frame(self, width: int, positions: Sequence[int], numbers: Collection[int]) -> pl.DataFrame:
        """Null where a row is short. The columns of `numbers` come as such, if all of them are."""
        # The first line fixes the width, and keeps the text from being taken for an archive.
        text = self._text(b"0" + self.separator.encode() * (width - 1) + b"\n")
        layout: Any = {"has_header": False, "separator": self.separator}
        read = partial(pl.read_csv, text, truncate_ragged_lines=True, **layout)
        schema = {str(at): pl.String for at in range(width)}
        typed = {str(at): pl.Float64 for at in numbers}
        gaps = dict.fromkeys(typed, "NA") if typed and b"NA" in text else None  # It takes time.
        with suppress(pl.exceptions.ComputeError):
            return read(schema=schema | typed, null_values=gaps)[1:, list(positions)]
        return read(schema=schema)[1:, list(positions)]


def encoding_of(path: Path) -> str:
    """Told from the first part of the file that is more than ASCII."""
    import chardet

    with path.open("rb") as file:
        parts = iter(partial(file.read, SAMPLE_BYTES), b"")
        telling = next((p for p in parts if not p.isascii() or b"\0" in p), b"") + next(parts, b"")
    found = chardet.detect(telling, include_encodings=_ENCODINGS, prefer_superset=True)["encoding"]
    if found is None and not telling.isascii():
        raise ValueError("this is not a text table, a workbook, Parquet or a NumPy array")
    return found or "utf-8"


def pieces(path: Path, encoding: str, size: int) -> Iterator[Piece]:
    """The last is never a small remainder, so a footer lies wholly within it."""

    def read() -> str:
        text, rest = file.read(size), file.readline(limits.MAX_ROW_BYTES + 1)
        limits.require_at_most(len(rest), limits.MAX_ROW_BYTES, "bytes in one line")
        return text + rest

    try:
        with path.open("rb") as raw, io.TextIOWrapper(raw, encoding, newline="") as file:
            text = read().removeprefix("\ufeff")
            while len(following := read()) >= size:
                yield text, raw.tell() / path.stat().st_size, False
                text = following
            yield text + following, 1.0, True
    except LookupError:
        raise ValueError(f"{encoding!r} is not a known text encoding") from None
    except UnicodeError:
        raise ValueError(f"this is not all {encoding} text; say which with --encoding") from None


def split_rows(texts: Iterable[Piece], separator: str) -> Iterator[TextRows]:
    """The rows of each piece. One that ends inside quotation marks waits for the next."""
    line, rest = 1, ""
    for piece, share, last in texts:
        text = rest + piece + ("" if piece.endswith(("\n", "\r")) else "\n")
        text = text[5:] if line == 1 and re.match("sep=.[\r\n]", text) else text
        # Python's csv module, in a file that was opened carelessly, ends lines with CR CR LF.
        text = text.replace("\r\r\n", "\r\n") if "\r\r\n" in text[:SAMPLE_BYTES] else text
        text = _well_quoted(text, separator, line, last) if '"' in text else text
        codes = np.frombuffer(text.encode(), np.uint8)
        at, marks, outside = _marks(codes, separator)
        if "\r" in text:
            marks = (codes := _with_feeds(codes, at[(marks == _RETURN) & outside]))[at]
        if separator == WHITESPACE and ("\t" in text or 1 in np.diff(at, prepend=-1)):
            at, marks, outside = _marks(codes := _single_spaced(codes), separator)
        feeds = np.flatnonzero(marks == _FEED)
        lines = np.flatnonzero(np.append(True, outside[feeds]))
        feeds = feeds[lines[1:] - 1]
        cells = np.cumsum((marks == ord(separator)) & outside, dtype=np.int32)[feeds]
        edges, lengths = np.append(0, at[feeds] + 1), np.diff(cells, prepend=0) + 1
        if ((lengths == 1) & (codes[edges[:-1]] <= _SPACE)).any():
            printed = np.maximum.reduceat(codes[: edges[-1]], edges[:-1]) > _SPACE
            lengths *= printed | (lengths > 1)
        yield TextRows(
            codes, separator, edges[:-1], edges[1:], lengths, line + lines[:-1], share, last
        )
        line, rest = line + int(lines[-1]), codes[edges[-1] :].tobytes().decode()
        if len(rest) > limits.MAX_ROW_BYTES:
            raise ValueError(f"line {line} opens a quotation mark that is never closed")


def _marks(codes: Codes, separator: str) -> tuple[Integers, Codes, Flags]:
    """Where the characters that may shape rows are, what they are, and which are not quoted."""
    at = np.flatnonzero((codes <= _QUOTE) | (codes == ord(separator)))
    marks = codes[at]
    return at, marks, _outside(marks)


def _outside(codes: Codes) -> Flags:
    quotes = codes == _QUOTE
    return ~(np.logical_xor.accumulate(quotes) if quotes.any() else quotes)


def _with_feeds(codes: Codes, returns: Integers) -> Codes:
    """In place of the carriage returns that end a line alone."""
    if len(lone := returns[codes.take(returns + 1, mode="clip") != _FEED]):
        codes = codes.copy()
        codes[lone] = _FEED
    return codes


def _single_spaced(codes: Codes) -> Codes:
    gap = ((codes == _SPACE) | (codes == _TAB) | (codes == _RETURN)) & _outside(codes)
    codes = np.where(gap, _SPACE, codes) if (gap & (codes != _SPACE)).any() else codes
    # Keep the last space of a run, unless it ends a line; then drop any that begins one.
    if (spare := gap & np.append((gap | (codes == _FEED))[1:], False)).any():
        codes, gap = codes[~spare], gap[~spare]
    spare = gap & np.append(True, codes[:-1] == _FEED)
    return codes[~spare] if spare.any() else codes


def _well_quoted(text: str, separator: str, line: int, last: bool) -> str:
    """The same cells as RFC 4180 spells them: a stray quotation mark is part of its cell's text."""
    mark = " \\t" if separator == WHITESPACE else f"\\x{ord(separator):02x}"
    end, plain = f"[{mark}\\r\\n]", f"[^{mark}\\r\\n]"
    # Most programs that write tabs know nothing of quoting, so a quoted tab is always suspect.
    unsafe = ["\\t"] if separator == "\t" else ["\\r\\n", mark, "0-9"]
    safe = "".join(f'"(?:[^"{each}]|"")*"|' for each in unsafe) + f'[^"{mark}\\r\\n]*'
    if pl.Series([text]).str.contains(f"^(?:(?:{safe}){end})*$").item():
        return text
    feed, gap = "\n" if "\n" in text else "\r", None if separator == WHITESPACE else separator
    usual = mode(len(each.split(gap)) for each in text.split(feed, 1000) if each.strip())

    def hides_cells(cell: re.Match[str]) -> bool:
        """Whether it holds a whole number or cell, and its lines would be rows without it."""
        inner, (start, stop) = cell["quoted"][1:-1], cell.span("quoted")
        parts = re.split(end, inner) if separator == "\t" or feed in inner else []
        if len(parts) < 2 or not (any(map(is_number, parts)) or inner != inner.strip("\t")):
            return False
        lines = text[text.rfind(feed, 0, start) + 1 : text.find(feed, stop - 1)]
        rows = [len(each.split(gap)) == usual for each in lines.split(feed) if each.strip()]
        return usual > 1 and sum(rows) > len(rows) / 2

    def mended(cell: re.Match[str]) -> str:
        if cell["escaped"]:
            return '"' + cell["escaped"].replace('\\"', '""') + '"'
        if cell["quoted"] and not hides_cells(cell):
            return cell["quoted"]
        if cell["quoted"] and separator != "\t":
            where = line + text.count(feed, 0, cell.start("odd"))
            raise ValueError(f"line {where} has a stray quotation mark, which hides other rows")
        return stray.sub(lambda each: '"' + each[0].replace('"', '""') + '"', cell["odd"])

    stray = re.compile(f'(?<!{plain}){plain}*"{plain}*')
    pad = "" if separator == WHITESPACE else " *+"
    unfinished = "" if last else '|"(?:[^"]|"")*+\\Z'
    escaped = r'"(?P<escaped>[^"\r\n]*\\"(?:\\"|[^"\r\n])*+)"'  # As R's write.table has it.
    quoted = f'(?P<quoted>"(?:[^"]|"")*+"(?={pad}{end}){unfinished})'
    odd = f"{pad}(?:{escaped}(?={pad}{end})|{quoted}){pad}|{plain}*"
    # Cells that need no mending are passed over in the same match, which is far quicker.
    passed = f'(?:(?:[^"{mark}\\r\\n]*+|"[^"\\\\\\t\\r\\n]*+"){end})*+'
    return re.sub(f"({passed})(?P<odd>{odd})", lambda cell: cell[1] + mended(cell), text)

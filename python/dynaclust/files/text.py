"""A text file as rows of cells, a piece at a time."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial, reduce
from pathlib import Path
from statistics import mode
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from dynaclust.base.arrays import Flags, Integers
from dynaclust.base.blocks import blocks
from dynaclust.files import limits
from dynaclust.files.numerals import is_number

WHITESPACE = " "  # As a separator: any run of spaces and tabs.
NO_SEPARATOR = "\x1f"  # For a file of one column.
SAMPLE_BYTES = 1 << 16
_CACHED_BYTES = 1 << 17  # Searched at a time, so that the steps stay in the cache.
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
    breaks: Integers  # Where each cell of the whole text ends.
    starts: Integers
    ends: Integers
    lengths: Integers  # In cells; 0 for a blank line.
    lines: Integers  # Where each row begins in the file, counted from 1.
    share_read: float = 1.0
    last: bool = True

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

    def frame(
        self, width: int, positions: Sequence[int], numbers: Collection[int], decimal: str | None
    ) -> pl.DataFrame:
        """Null where a row is short. The columns of `numbers` come as such, if all of them are."""
        # The first line fixes the width, and keeps the text from being taken for an archive.
        text = self._text(b"0" + self.separator.encode() * (width - 1) + b"\n")
        layout: Any = {"has_header": False, "separator": self.separator, "columns": list(positions)}
        layout |= {"truncate_ragged_lines": True, "decimal_comma": decimal == ","}
        schema = {str(at): pl.String for at in range(width)}
        # Beside decimal commas, polars would still take a point for a decimal mark.
        if numbers and not (decimal == "," and b"." in text):
            typed = {str(at): pl.Float64 for at in numbers}
            gaps = dict.fromkeys(typed, "NA") if b"N" in text else None  # It takes time.
            with suppress(pl.exceptions.ComputeError):
                return pl.read_csv(text, schema=schema | typed, null_values=gaps, **layout)[1:]
        return pl.read_csv(text, schema=schema, **layout)[1:]

    def cells(self) -> pl.Series:
        """Row after row, in one column. No row may be blank."""
        codes = self.codes.copy()
        codes[self.breaks] = _FEED
        text = replace(self, codes=codes)._text(b"0\n")
        layout: Any = {"has_header": False, "separator": self.separator, "infer_schema": False}
        return pl.read_csv(text, **layout).to_series()[1:]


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
        rows, is_plain = _split(text, separator)
        rows = rows if is_plain else _split(_well_quoted(text, separator, line, last), separator)[0]
        yield replace(rows, lines=rows.lines[:-1] + line, share_read=share, last=last)
        line += int(rows.lines[-1])
        rest = rows.codes[rows.ends[-1] if len(rows.ends) else 0 :].tobytes().decode()
        if len(rest) > limits.MAX_ROW_BYTES:
            raise ValueError(f"line {line} opens a quotation mark that is never closed")


def _split(text: str, separator: str) -> tuple[TextRows, bool]:
    """The rows, with the line that follows them, and whether no quotation mark can be a stray."""
    codes = np.frombuffer(text.encode(), np.uint8)
    codes = _with_feeds(codes) if "\r" in text else codes
    codes = _single_spaced(codes) if separator == WHITESPACE else codes
    at = _where(codes, f"\n{separator}" + '"' * (is_quoted := '"' in text))
    marks, is_plain = codes.take(at), True
    if is_quoted:
        quotes, outside = marks == _QUOTE, _outside(marks)
        lines = np.flatnonzero(np.append(True, outside[marks == _FEED]))
        # A mark must be at its cell's edge, and may hide only separators other than tabs.
        pairs, hidden = _kept(at, quotes), _kept(marks, ~outside & ~quotes)
        beside = codes.take(np.append(pairs[::2] - 1, pairs[1::2] + 1)).tobytes()
        strays = beside.translate(None, f'\r\n"{separator}'.encode())
        is_plain = not strays and not (hidden <= _FEED).any()
        at, marks = (_kept(each, outside & ~quotes) for each in (at, marks))
    feeds = np.flatnonzero(marks == _FEED)
    edges, lengths = np.append(0, at.take(feeds) + 1), np.diff(feeds, prepend=-1)
    if (lone := lengths == 1).any() and (codes[edges[:-1][lone]] <= _SPACE).any():
        lengths *= ~lone | (np.maximum.reduceat(codes[: edges[-1]], edges[:-1]) > _SPACE)
    lines = lines if is_quoted else np.arange(len(edges))
    return TextRows(codes, separator, at, edges[:-1], edges[1:], lengths, lines), is_plain


def _where(codes: Codes, characters: str) -> Integers:
    found = []
    for part in blocks(len(codes), _CACHED_BYTES):
        is_one = reduce(np.logical_or, (codes[part] == code for code in characters.encode()))
        found.append(np.flatnonzero(is_one) + part.start)
    return np.concatenate(found)


def _kept(values: NDArray[Any], chosen: Flags) -> NDArray[Any]:
    """`values[chosen]`, in a third of the time."""
    return pl.Series(values).filter(pl.Series(chosen)).to_numpy()


def _outside(codes: Codes) -> Flags:
    quotes = codes == _QUOTE
    return ~(np.logical_xor.accumulate(quotes) if quotes.any() else quotes)


def _with_feeds(codes: Codes) -> Codes:
    """In place of the carriage returns that end a line alone."""
    lone = (codes == _RETURN) & np.append(codes[1:] != _FEED, True)
    return np.where(lone & _outside(codes), _FEED, codes) if lone.any() else codes


def _single_spaced(codes: Codes) -> Codes:
    gap = ((codes == _SPACE) | (codes == _TAB) | (codes == _RETURN)) & _outside(codes)
    codes = np.where(gap, _SPACE, codes) if (gap & (codes != _SPACE)).any() else codes
    # Keep the first space of a run, unless it begins a line; then drop any that ends one.
    if (spare := gap & np.append(True, (gap | (codes == _FEED))[:-1])).any():
        codes = _kept(codes, ~spare)
    spare = (codes == _SPACE) & np.append(codes[1:] == _FEED, False)
    return _kept(codes, ~(spare & _outside(codes))) if spare.any() else codes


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

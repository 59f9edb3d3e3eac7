"""A text file, packed or not, as pieces of whole lines."""

import bz2
import codecs
import csv
import gzip
import lzma
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np

from dynaclust.files import limits

WHITESPACE = " "  # As a separator: any run of spaces and tabs.
NO_SEPARATOR = "\x1f"  # For a file of one column.

_UNPACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh9": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
# A table has too few words to tell code pages apart, so others need to be named.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_NOT_ASCII = re.compile(rb"[^\x01-\x7f]")


class TextFile:
    """Can be read any number of times. `encoding` stays None while the text is plain ASCII."""

    def __init__(self, path: Path, encoding: str | None = None) -> None:
        self.path = path
        self.encoding = encoding
        self.share_read = 0.0
        try:
            "".encode(encoding or "ascii")
        except LookupError:
            raise ValueError(f"{encoding!r} is not a known text encoding") from None

    def pieces(self, size: int | None = None) -> Iterator[bytes]:
        """UTF-8, about `size` bytes at a time, each ending with a line feed."""
        rest = b""
        for chunk in self._as_utf8(size or limits.BLOCK_BYTES):
            text = rest + chunk
            # A final carriage return waits, since a line feed may follow it.
            end = text.rfind(b"\n") + 1 or text.rfind(b"\r", 0, -1) + 1
            rest = text[end:]
            limits.require_at_most(len(rest), limits.MAX_ROW_BYTES, "bytes in one line")
            if end:
                yield _with_line_feeds(text[:end])
        if rest:
            yield _with_line_feeds(rest.removesuffix(b"\r") + b"\n")

    def first_lines(self, count: int) -> list[str]:
        """Up to `count` lines; fewer if they are very long."""
        lines: list[str] = []
        characters = 0
        for piece in self.pieces(1 << 16):
            lines += piece[:-1].decode().split("\n")
            characters += len(piece)
            if len(lines) >= count or (characters > 1 << 17 and len(lines) > 20):
                break
        if any(line.count("\0") > 2 + len(line) // 8 for line in lines[:20]):
            raise ValueError("this is not a text table, a workbook, Parquet or a NumPy array")
        for line in (line for line in lines if len(line) > limits.MAX_COLUMNS):
            cells = max(len(line.split()), *(line.count(mark) + 1 for mark in ",;|\t"))
            limits.require_at_most(cells, limits.MAX_COLUMNS, "columns")
        return lines[:count]

    def _as_utf8(self, size: int) -> Iterator[bytes]:
        decoder = None
        for number, chunk in enumerate(self._chunks(size)):
            if self.encoding is None and chunk.isascii() and b"\0" not in chunk:
                yield chunk
                continue
            self.encoding = self.encoding or _encoding_of(chunk)
            decoder = decoder or codecs.getincrementaldecoder(self.encoding)()
            try:
                text = decoder.decode(chunk, not chunk)
            except UnicodeError:
                raise ValueError(
                    f"this is not all {self.encoding} text; if it is a table, "
                    "name its encoding with --encoding"
                ) from None
            yield (text if number else text.removeprefix("\ufeff")).encode()

    def _chunks(self, size: int) -> Iterator[bytes]:
        """The unpacked bytes, and then one empty chunk."""
        total = max(1, self.path.stat().st_size)
        with self.path.open("rb") as file:
            start = file.peek(8)
            unpackers = (unpack for magic, unpack in _UNPACKERS.items() if start.startswith(magic))
            stream = next(unpackers, lambda plain: plain)(file)
            try:
                while chunk := stream.read(size) + stream.readline(1 << 10):
                    self.share_read = file.tell() / total
                    yield chunk
            except (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile) as error:
                raise ValueError(f"the compressed file is damaged or cut short ({error})") from None
        yield b""


def _encoding_of(chunk: bytes) -> str:
    import chardet

    first = _NOT_ASCII.search(chunk)
    start = chunk.rfind(b"\n", 0, first.start() if first else 0) + 1
    return chardet.detect(chunk[start:], include_encodings=_ENCODINGS)["encoding"] or "utf-8"


def _with_line_feeds(text: bytes) -> bytes:
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def split_cells(lines: Iterable[str], separator: str, strict: bool = False) -> Any:
    """A csv reader over the lines, which also counts them."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_ROW_BYTES))
    if separator == WHITESPACE:
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def single_spaced(text: bytes) -> bytes:
    """Whitespace-separated lines, with exactly one space between cells."""
    codes = np.frombuffer(text.replace(b"\t", b" "), dtype=np.uint8)
    space, feed = codes == ord(" "), codes == ord("\n")
    # Keep the last space of a run, unless it ends a line; then drop any that begins one.
    if (spare := space[:-1] & (space | feed)[1:]).any():
        codes = codes[np.append(~spare, True)]
    if (spare := (codes[1:] == ord(" ")) & (codes[:-1] == ord("\n"))).any():
        codes = codes[np.append(True, ~spare)]
    return codes.tobytes().removeprefix(b" ")


def count_of(character: str, text: bytes) -> int:
    """Several times quicker than `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(text, dtype=np.uint8) == ord(character)))

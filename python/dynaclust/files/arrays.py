"""Tables that are arrays already: NumPy's files, and the columns that a library has read."""

import io
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from dynaclust.base.arrays import unmasked
from dynaclust.base.blocks import blocks
from dynaclust.files import limits
from dynaclust.files.names import unique_names
from dynaclust.files.source import Block, Options, Source

Array = NDArray[Any]


class Sliced(Source):
    """A table of known length, any part of which can be had."""

    def __init__(self, header: Sequence[str], rows: int, derived: Sequence[str] = ()) -> None:
        super().__init__(header, derived)
        self.rows = rows

    @abstractmethod
    def columns(self, positions: Sequence[int], rows: slice) -> list[pl.Series]: ...

    def block_rows(self, positions: Sequence[int]) -> int:
        """Whole rows are in memory, whichever columns are read."""
        lists = sum(self.list_lengths.get(self.names[at], 0) for at in positions)
        return limits.BLOCK_CELLS // (max(len(self.header), len(positions)) + lists)

    def blocks(self, positions: Sequence[int] | None = None) -> Iterator[Block]:
        positions = positions or range(len(self.header))
        for rows in blocks(self.rows, self.block_rows(positions)):
            cells = dict(zip(map(str, positions), self.columns(positions, rows), strict=True))
            yield Block(pl.DataFrame(cells), np.r_[rows] + 1, rows.stop / self.rows)


class Arrays(Sliced):
    """`load` gives an array for each name. It is called for every block, so that the pages of a
    memory map can be let go."""

    def __init__(self, header: Sequence[str], load: Callable[[], Sequence[Array] | Array]) -> None:
        super().__init__(header, len(load()[0]) if header else 0)
        self._load = load
        for name, column in zip(self.names, load(), strict=True):
            if column.ndim == 2 and column.dtype.kind in "iuf":
                self.list_lengths[name] = column.shape[1]

    def columns(self, positions: Sequence[int], rows: slice) -> list[pl.Series]:
        arrays = self._load()
        return [as_series(arrays[at][rows]) for at in positions]


def as_series(values: Array) -> pl.Series:
    """A masked cell is missing."""
    if hasattr(values, "mask") and values.ndim == 1:
        gaps = np.flatnonzero(np.ma.getmaskarray(values))
        return as_series(np.asarray(values)).scatter(gaps, None)
    values = unmasked(values) if values.dtype.kind in "iuf" else np.asarray(values)
    kind = values.dtype.newbyteorder("=")
    if kind.kind in "mM" and np.datetime_data(kind)[0] not in ("ms", "us", "ns"):
        dates = kind.kind == "M" and np.datetime_data(kind)[0] in "YMWD"
        kind = np.dtype("M8[D]" if dates else f"{kind.kind}8[ms]")
    elif kind.kind == "f":
        kind = np.dtype(np.float32 if kind.itemsize <= 4 else np.float64)
    elif kind.kind == "S":
        return pl.Series(np.char.decode(values, errors="backslashreplace"))
    elif kind.kind in "cVO":
        return pl.Series(list(map(_as_text, values.tolist())), dtype=pl.String)
    return pl.Series(np.ascontiguousarray(values, kind))


def _as_text(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return str(value.tolist() if isinstance(value, np.ndarray) else value)


def map_array(path: Path) -> Array:
    try:
        array: Array = np.load(path, mmap_mode="r", max_header_size=limits.MAX_ROW_BYTES)
    except Exception as error:  # NumPy evaluates the header, which can fail in any way.
        raise ValueError(f"this is not a whole NumPy array of numbers ({error})") from None
    return array


def as_npy(array: Array) -> bytes:
    """`np.save` to a real file does not report a disk that fills as it closes."""
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


def numpy_table(path: Path, _: Options) -> Source:
    array = map_array(path)
    if array.ndim == 1 and (names := array.dtype.names):
        return Arrays(names, lambda: list(map(np.asarray(map_array(path)).__getitem__, names)))
    if array.ndim not in (1, 2) or array.dtype.kind not in "biuf":
        raise ValueError(
            f"a table needs rows and columns of numbers, not a {array.shape} array of {array.dtype}"
        )
    width = array.shape[1] if array.ndim == 2 else 1
    limits.require_at_most(width, limits.MAX_COLUMNS, "columns")
    return Arrays(unique_names([""] * width), lambda: np.atleast_2d(np.asarray(map_array(path)).T))

"""Parquet files, folders of them, and NumPy arrays."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from dynaclust.files import limits
from dynaclust.files.names import unique_names
from dynaclust.files.source import Block, Source


class Parquet(Source):
    """A column of lists, such as an embedding, offers its elements as features name[0], ..."""

    def __init__(self, path: Path) -> None:
        files = _parts(path) if path.is_dir() else [path]
        hive = path.is_dir() and "=" in str(files[0].parent.relative_to(path))
        self._frame = pl.scan_parquet(files, glob=False, hive_partitioning=hive)
        schema = self._frame.collect_schema()
        super().__init__(schema.names())
        self._rows = int(self._frame.select(pl.len()).collect().item())
        self._frame = self._frame.rename(dict(zip(self.header, self.names, strict=True)))
        self._lengths: dict[str, int] = {}
        for name, kind in zip(self.names, schema.dtypes(), strict=True):
            if isinstance(kind, pl.List | pl.Array) and kind.inner.is_numeric():
                first = self._frame.select(pl.nth(self.names.index(name))).head(100).collect()
                self._lengths[name] = len(next(iter(first.to_series().drop_nulls()), ()))
        limits.require_at_most(sum(self._lengths.values()), limits.MAX_COLUMNS, "columns")

    @property
    def features(self) -> list[str]:
        return [feature for name in self.names for feature in self._features_of(name)]

    def _features_of(self, name: str) -> list[str]:
        return [f"{name}[{i}]" for i in range(self._lengths.get(name, 0))] or [name]

    def blocks(self, columns: Sequence[str] | None = None) -> Iterator[Block]:
        positions = {name: position for position, name in enumerate(self.names)}
        columns = columns or self.names
        frame = self._frame.select(pl.nth([positions[name] for name in columns]))
        step = max(1, limits.BLOCK_CELLS // sum(self._lengths.get(n) or 1 for n in columns))
        for start in range(0, self._rows, step):
            cells = frame.slice(start, step).collect()
            end = start + len(cells)
            yield Block(cells, np.arange(start + 1, end + 1), end / self._rows)

    def feature_blocks(self, features: Sequence[str]) -> Iterator[Block]:
        wanted = set(features)
        columns = [name for name in self.names if not wanted.isdisjoint(self._features_of(name))]
        for block in self.blocks(columns):
            parts = [part for column in block.cells for part in self._elements(column)]
            yield Block(pl.DataFrame(parts), block.lines, block.share_read)

    def _elements(self, column: pl.Series) -> list[pl.Series]:
        length = self._lengths.get(column.name)
        if not length:
            return [column]
        if isinstance(column.dtype, pl.List):
            if (column.list.len() != length).any():
                raise ValueError(f"the lists in column {column.name!r} differ in length")
            column = column.list.to_array(length)
        return column.arr.to_struct(self._features_of(column.name)).struct.unnest().get_columns()


def _parts(folder: Path) -> list[Path]:
    """In the order that people and Dask number them: part.2 comes before part.10."""

    def order(file: Path) -> list[str]:
        return [piece.zfill(20) for piece in re.split("([0-9]+)", str(file))]

    files = [
        file
        for file in folder.rglob("*")
        if file.suffix.lower() in (".parquet", ".pq")
        and file.is_file()
        and not any(part.startswith((".", "_")) for part in file.relative_to(folder).parts)
    ]
    if not files:
        raise ValueError("this folder holds no .parquet files")
    return sorted(files, key=order)


def map_array(path: Path) -> NDArray[Any]:
    try:
        array: NDArray[Any] = np.load(path, mmap_mode="r", allow_pickle=False)
    except (ValueError, EOFError, OverflowError) as error:
        raise ValueError(f"this is not a whole NumPy array of numbers ({error})") from None
    return array


class NumpyArray(Source):
    def __init__(self, path: Path) -> None:
        self._path = path
        array = map_array(path)
        records = array.dtype.names is not None and array.ndim == 1
        if not records and (array.ndim not in (1, 2) or array.dtype.kind not in "biuf"):
            raise ValueError(
                f"a table needs rows and columns of numbers, not a {array.shape} array "
                f"of {array.dtype}"
            )
        width = array.shape[1] if array.ndim == 2 else 1
        limits.require_at_most(width, limits.MAX_COLUMNS, "columns")
        super().__init__(array.dtype.names or unique_names([""] * width))
        self._rows = len(array) if width else 0

    def blocks(self, columns: Sequence[str] | None = None) -> Iterator[Block]:
        step = max(1, limits.BLOCK_CELLS // max(1, len(self.names)))
        for start in range(0, self._rows, step):
            # A fresh map for each block lets the pages of the last one go.
            rows = map_array(self._path)[start : start + step]
            rows = rows.astype(rows.dtype.newbyteorder("="))
            if rows.dtype.names is None:
                cells = pl.from_numpy(rows.reshape(len(rows), -1), self.names, orient="row")
            else:
                cells = pl.DataFrame(
                    dict(zip(self.names, (rows[n] for n in self.header), strict=True))
                )
            end = start + len(rows)
            yield Block(cells, np.arange(start + 1, end + 1), end / self._rows)

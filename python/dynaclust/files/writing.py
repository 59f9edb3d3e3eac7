"""Writing a table's rows back, as they were typed, with a cluster column."""

import gzip
import io
import json
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

import numpy as np
import polars as pl

from dynaclust.base.arrays import Integers
from dynaclust.base.atomic import check_writable, replacing
from dynaclust.base.runtime import Job
from dynaclust.data.rows import limits
from dynaclust.files import numerals
from dynaclust.files.arrays import as_npy
from dynaclust.files.names import fold, unique_names
from dynaclust.files.opening import naming
from dynaclust.files.source import Block, Labelled, Source
from dynaclust.files.table import with_progress
from dynaclust.files.workbook_writer import check_sheet_size, write_workbook

CLUSTER = "cluster"
_TEXT_SUFFIXES = {".csv": ",", ".tsv": "\t", ".tab": "\t", ".txt": "\t", ".dat": "\t", "": ","}
_LAST = {"ms": 8e15, "us": 8e18, "ns": 1e19}  # polars cannot spell later times.
# pandas counts these periods as NumPy does.
_PERIODS = {"Y-DEC": "Y", "A-DEC": "Y", "M": "M", "D": "D", "h": "h", "min": "m", "s": "s"}


@dataclass(frozen=True)
class Destination:
    """Where the labelled rows go, checked before any work is done. No path is standard output."""

    path: Path | None = None
    kind: str = ".csv"  # A suffix, or "/" for a folder of Parquet files.

    @classmethod
    def named(cls, name: str | None) -> "Destination":
        if name in (None, "-"):
            return cls()
        path = Path(name)
        check_writable(path)
        if name.endswith("/") or path.is_dir():
            if path.exists() and any(path.iterdir()):
                raise ValueError(f"{name} is a folder that is not empty; name a new one or a file")
            return cls(path, "/")
        suffix = Path(path.name.lower().removesuffix(".gz")).suffix
        packed = path.suffix.lower() == ".gz"
        if suffix in _TEXT_SUFFIXES or (suffix in (".xlsx", ".parquet", ".npy") and not packed):
            return cls(path, suffix)
        raise ValueError(
            f"{name}: the output's name must end in .csv, .tsv, .txt (each may add .gz), "
            ".xlsx, .parquet, .npy, or / for a folder of Parquet files"
        )

    def check_room(self, rows: int, columns: int) -> None:
        if self.kind == ".xlsx":
            check_sheet_size(rows + 1, columns + 1)


def output_header(source: Source) -> list[str]:
    """The input's header, in which an earlier cluster column has made way, and then ours."""
    taken = set(map(fold, source.header))
    header = []
    for name in source.header:
        if fold(name) == CLUSTER:
            while fold(name) in taken:
                name = f"{name.strip()}_old"
            taken.add(fold(name))
        header.append(name)
    return [*header, CLUSTER]


def write_labelled(
    source: Source,
    labels: Iterable[Integers],
    destination: Destination,
    job: Job,
    measured: Sequence[str] = (),
) -> None:
    """`labels` come in chunks of any size. `measured` columns are numbers in a typed format."""
    rows = _paired(with_progress(source.blocks(), "writing", job), iter(labels))
    if destination.path is None:
        with naming("standard output"):
            _write_text(sys.stdout.buffer, source, rows, ",")
        sys.stdout.flush()
        return
    with naming(destination.path), replacing(destination.path) as draft:
        if destination.kind == ".xlsx":
            flat = ((replace(b, cells=_spelt_out(source, b)), found) for b, found in rows)
            write_workbook(draft, source, output_header(source), flat, measured)
        elif destination.kind == ".npy":
            draft.write_bytes(as_npy(np.concatenate(list(labels))))
        elif destination.kind == "/":
            draft.mkdir()
            for number, frame in enumerate(_typed_frames(source, rows, measured)):
                frame.write_parquet(draft / f"part-{number:06}.parquet")
        elif destination.kind == ".parquet":
            _write_parquet(draft, _typed_frames(source, rows, measured))
        else:
            # Whoever saves CSV with semicolons has a spreadsheet that expects them.
            separator = _TEXT_SUFFIXES[destination.kind]
            separator = ";" if (separator, source.separator) == (",", ";") else separator
            packed = draft.suffix.lower() == ".gz"
            with draft.open("wb") as plain:
                stream: Any = gzip.GzipFile("", "wb", 1, plain, 0) if packed else plain
                with stream:
                    stream.write(b"\xef\xbb\xbf" * source.byte_order_mark)
                    _write_text(stream, source, rows, separator)


def _paired(blocks: Iterator[Block], labels: Iterator[Integers]) -> Labelled:
    waiting: Integers = np.empty(0, dtype=np.int32)
    for block in blocks:
        count = len(block.lines)
        while len(waiting) < count and (more := next(labels, None)) is not None:
            waiting = np.concatenate([waiting, more], dtype=np.int32)
        if len(waiting) < count:
            raise ValueError("the input grew while it was being read")
        yield block, waiting[:count]
        waiting = waiting[count:]
    if len(waiting) or next(labels, None) is not None:
        raise ValueError("the input shrank while it was being read")


def _frame(columns: Sequence[pl.Series], names: Iterable[object]) -> pl.DataFrame:
    return pl.DataFrame([c.alias(str(name)) for c, name in zip(columns, names, strict=True)])


def _spelt_out(source: Source, block: Block) -> pl.DataFrame:
    """Text has no lists, structures, durations, raw bytes or types of a library's own."""

    def spelt(column: pl.Series, name: str) -> pl.Series:
        kind: Any = column.dtype
        if hasattr(kind, "ext_name"):
            column = column.ext.storage()
            if kind.ext_name() != "pandas.period":
                return spelt(column, name)
            if (unit := _PERIODS.get(json.loads(kind.ext_metadata())["freq"])) is None:
                raise ValueError(f"only .parquet can hold the periods in column {name!r}")
            periods = pl.Series(column.fill_null(0).to_numpy().astype(f"M8[{unit}]").astype(str))
            return periods.set(column.is_null(), None)
        if kind.is_nested():
            texts = [None if value is None else _as_json(value) for value in column.to_list()]
            return pl.Series(texts, dtype=pl.String)
        if kind == pl.Datetime and (column.to_physical().abs() > _LAST[kind.time_unit]).any():
            raise ValueError(f"only .parquet can hold the remote times in column {name!r}")
        if kind == pl.Datetime and (kind.time_zone or "").startswith(("+", "-")):
            return column.to_physical().cast(pl.Datetime(kind.time_unit, "UTC"))
        if kind == pl.Duration:
            return column.dt.to_string()
        return column.bin.encode("hex") if kind == pl.Binary else column

    return _frame(list(map(spelt, block.cells, source.names)), block.cells.columns)


def _as_json(value: object) -> str:
    def other(part: object) -> str:
        return part.hex() if isinstance(part, bytes) else str(part)

    try:
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=other)
    except TypeError:  # A map whose keys JSON does not have.
        return str(value)


def _write_text(file: IO[bytes], source: Source, rows: Labelled, separator: str) -> None:
    def write(columns: Sequence[pl.Series]) -> None:
        # Through Python, a closed pipe or a full disk raises its usual error.
        buffer, frame = io.BytesIO(), _frame(columns, range(len(columns)))
        frame.write_csv(buffer, include_header=False, separator=separator)
        file.write(buffer.getbuffer())

    write([pl.Series([name or None], dtype=pl.String) for name in output_header(source)])
    for block, labels in rows:
        write([*_spelt_out(source, block), pl.Series(labels)])


def _typed_frames(
    source: Source, rows: Labelled, measured: Sequence[str]
) -> Iterator[pl.DataFrame]:
    names, chosen = unique_names(output_header(source)), set(measured)
    for block, labels in rows:
        columns = [
            numerals.parse(cells, source.decimal)[0]
            if name in chosen and cells.dtype == pl.String
            else cells
            for name, cells in zip(source.names, block.cells, strict=True)
        ]
        yield _frame([*columns, pl.Series(labels)], names)


def _write_parquet(path: Path, frames: Iterator[pl.DataFrame]) -> None:
    # polars cannot append to a Parquet file, but it joins files in bounded memory.
    with tempfile.TemporaryDirectory(prefix=".dynaclust-", dir=path.parent) as folder:
        parts: list[pl.LazyFrame] = []
        size = 0.0
        for frame in frames:
            size += frame.estimated_size()
            if size <= limits.SPOOL_BYTES:
                parts.append(frame.lazy())
            else:
                part = Path(folder, str(len(parts)))
                frame.write_parquet(part, compression="uncompressed", statistics=False)
                parts.append(pl.scan_parquet(part, glob=False, hive_partitioning=False))
        pl.concat(parts).sink_parquet(path, compression="snappy")

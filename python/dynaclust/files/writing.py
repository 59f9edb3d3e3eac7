"""Writing a table's rows back, as they were typed, with a cluster column."""

import gzip
import io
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
from dynaclust.files import limits, numerals
from dynaclust.files.names import fold, unique_names
from dynaclust.files.source import Block, Labelled, Source
from dynaclust.files.table import PROGRESS_STEPS, with_progress
from dynaclust.files.workbook_writer import check_sheet_size, write_workbook

CLUSTER = "cluster"
_TEXT_SUFFIXES = {".csv": ",", ".tsv": "\t", ".tab": "\t", ".txt": "\t", ".dat": "\t", "": ","}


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
    job.stage("writing", PROGRESS_STEPS)
    rows = _paired(with_progress(source.blocks(), job), iter(labels))
    if destination.path is None:
        _write_text(sys.stdout.buffer, source, rows, ",")
        sys.stdout.flush()
        return
    with replacing(destination.path) as draft:
        if destination.kind == ".xlsx":
            flat = ((replace(b, cells=_flattened(b.cells)), found) for b, found in rows)
            write_workbook(draft, source, output_header(source), flat)
        elif destination.kind == ".npy":
            with draft.open("wb") as file:
                np.save(file, np.concatenate(list(labels)))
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
                    stream.write(b"\xef\xbb\xbf" * source.needs_byte_order_mark)
                    _write_text(stream, source, rows, separator)


def _paired(blocks: Iterator[Block], labels: Iterator[Integers]) -> Labelled:
    waiting: Integers = np.empty(0, dtype=np.int32)
    for block in blocks:
        count = len(block.cells)
        while len(waiting) < count and (more := next(labels, None)) is not None:
            waiting = np.concatenate([waiting, more], dtype=np.int32)
        if len(waiting) < count:
            raise ValueError("the input grew while it was being read")
        yield block, waiting[:count]
        waiting = waiting[count:]
    if len(waiting) or next(labels, None) is not None:
        raise ValueError("the input shrank while it was being read")


def _with_labels(cells: pl.DataFrame, labels: Integers, names: Sequence[str]) -> pl.DataFrame:
    columns = [*cells.get_columns(), pl.Series(labels)]
    return pl.DataFrame([column.alias(name) for column, name in zip(columns, names, strict=True)])


def _flattened(cells: pl.DataFrame) -> pl.DataFrame:
    """Text has no lists, structures, durations or raw bytes: spell them out."""
    spelt = []
    for column in cells:
        if column.dtype.is_nested():
            wrapped = column.to_frame("v").to_struct(column.name).struct.json_encode()
            spelt.append(wrapped.str.strip_prefix('{"v":').str.strip_suffix("}"))
        elif column.dtype == pl.Duration:
            spelt.append(column.dt.to_string())
        elif column.dtype == pl.Binary:
            spelt.append(column.bin.encode("hex"))
    return cells.with_columns(spelt) if spelt else cells


def _write_text(file: IO[bytes], source: Source, rows: Labelled, separator: str) -> None:
    def write(frame: pl.DataFrame) -> None:
        # Through Python, a closed pipe or a full disk raises its usual error.
        buffer = io.BytesIO()
        frame.write_csv(buffer, include_header=False, separator=separator)
        file.write(buffer.getbuffer())

    header = output_header(source)
    names = unique_names(header)
    write(
        pl.DataFrame([[n or None for n in header]], dict.fromkeys(names, pl.String), orient="row")
    )
    for block, labels in rows:
        write(_with_labels(_flattened(block.cells), labels, names))


def _typed_frames(
    source: Source, rows: Labelled, measured: Sequence[str]
) -> Iterator[pl.DataFrame]:
    names, chosen = unique_names(output_header(source)), set(measured)
    for block, labels in rows:
        numbers = [
            numerals.parse(column, source.decimal)[0]
            for column in block.cells
            if column.name in chosen and column.dtype == pl.String
        ]
        yield _with_labels(block.cells.with_columns(numbers), labels, names)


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

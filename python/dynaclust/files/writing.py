"""Writing a table's rows back, as they were typed, with a cluster column."""

import base64
import csv
import gzip
import io
import json
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import IO, Any

import polars as pl

from dynaclust.base.arrays import Flags
from dynaclust.base.atomic import check_writable, names_a_folder, replacing
from dynaclust.base.runtime import Job
from dynaclust.data.rows import limits
from dynaclust.files import numerals
from dynaclust.files.arrays import as_npy
from dynaclust.files.formats.astronomy import AstropyTable
from dynaclust.files.formats.library import library
from dynaclust.files.formats.maps import GeoJson
from dynaclust.files.formats.point_clouds import Las
from dynaclust.files.names import unique_names
from dynaclust.files.opening import naming
from dynaclust.files.selecting import only
from dynaclust.files.source import Additions, Block, Labelled, Source, making_way
from dynaclust.files.stacked import Stacked
from dynaclust.files.table import with_progress
from dynaclust.files.workbook_writer import check_sheet_size, write_workbook

CLUSTER = "cluster"
_TEXT_SUFFIXES = {".csv": ",", ".tsv": "\t", ".tab": "\t", ".txt": "\t", ".dat": "\t", "": ","}
# The suffixes that are written only from some inputs, and from which.
_OWN_FORMATS = {
    ".h5ad": "an h5ad file",
    **dict.fromkeys(AstropyTable.writes, "a FITS, VOTable or ECSV file"),
    **dict.fromkeys(Las.writes, "a LAS or LAZ file"),
    **dict.fromkeys(GeoJson.writes, "a GeoJSON file"),
}
_UNPACKED_SUFFIXES = (".xlsx", ".parquet", ".geoparquet", ".npy", *_OWN_FORMATS)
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
        if names_a_folder(name):
            if path.exists() and any(path.iterdir()):
                raise ValueError(f"{name} is a folder that is not empty; name a new one or a file")
            return cls(path, "/")
        suffix = Path(path.name.lower().removesuffix(".gz")).suffix
        packed = path.suffix.lower() == ".gz"
        if suffix in _TEXT_SUFFIXES or (suffix in _UNPACKED_SUFFIXES and not packed):
            return cls(path, suffix.replace("geoparquet", "parquet"))
        raise ValueError(
            f"{name}: the output's name must end in .csv, .tsv, .txt (each may add .gz), "
            f"{', '.join(_UNPACKED_SUFFIXES)}, or / for a folder of Parquet files"
        )

    def check(self, source: Source, rows: int, added: int) -> None:
        if isinstance(source, Stacked) and self.kind in (".xlsx", *_OWN_FORMATS):
            raise ValueError(f"{self.path}: pooled files go to a folder/, text or Parquet")
        if self.kind == ".xlsx":
            check_sheet_size(rows + 1, len(source.header) + added)
        if self.kind == ".npy" and added > 1:
            raise ValueError(f"{self.path}: .npy holds the labels alone, and no scores")
        if self.kind in _OWN_FORMATS and self.kind not in source.writes:
            raise ValueError(
                f"{self.path}: {self.kind} is written only from {_OWN_FORMATS[self.kind]}; "
                "try .csv or .parquet"
            )


def output_suffix(name: str) -> str:
    """For the labelled copy of a file so named: its own format, if that is written with rows."""
    suffix = Path(name.lower()).suffix
    return suffix if suffix in {*_TEXT_SUFFIXES, *_UNPACKED_SUFFIXES} - {"", ".npy"} else ".csv"


def write_labelled(
    source: Source,
    labels: Iterable[pl.DataFrame],
    destination: Destination,
    job: Job,
    measured: Sequence[str] = (),
    kept: Flags | None = None,
) -> None:
    """`labels` are the columns to add to the `kept` rows, in chunks of any size.

    `measured` columns are numbers in a typed format.
    """
    first = next(chunks := iter(labels))
    chunks = chain([first], chunks)
    header = [*making_way(source.header, first.columns), *first.columns]
    rows = _paired(only(with_progress(source.blocks(), "writing", job), kept), chunks)
    if destination.path is None:
        with naming("standard output"):
            _write_text(sys.stdout.buffer, source, header, rows, ",")
        sys.stdout.flush()
        return
    with naming(destination.path), replacing(destination.path) as draft:
        if destination.kind in _OWN_FORMATS:
            job.stage("writing")
            added = {column.name: column.to_numpy() for column in pl.concat(chunks)}
            source.write_back(draft, Additions(added, kept))
        elif destination.kind == ".xlsx":
            flat = ((replace(b, cells=_spelt_out(source, b)), found) for b, found in rows)
            write_workbook(draft, source, header, flat, measured)
        elif destination.kind == ".npy":
            draft.write_bytes(as_npy(pl.concat(chunks)[CLUSTER].to_numpy()))
        elif destination.kind == "/":
            draft.mkdir()
            for number, frame in enumerate(_typed_frames(source, header, rows, measured)):
                part = draft / f"part-{number:06}.parquet"
                frame.write_parquet(part, metadata=_metadata(source, frame.schema))
        elif destination.kind == ".parquet":
            _write_parquet(draft, _typed_frames(source, header, rows, measured), source)
        else:
            # Whoever saves CSV with semicolons has a spreadsheet that expects them.
            separator = _TEXT_SUFFIXES[destination.kind]
            separator = ";" if (separator, source.separator) == (",", ";") else separator
            packed = draft.suffix.lower() == ".gz"
            with draft.open("wb") as plain:
                stream: Any = gzip.GzipFile("", "wb", 1, plain, 0) if packed else plain
                with stream:
                    stream.write(b"\xef\xbb\xbf" * source.byte_order_mark)
                    _write_text(stream, source, header, rows, separator)


def _paired(blocks: Iterator[Block], labels: Iterator[pl.DataFrame]) -> Labelled:
    waiting = next(labels)
    for block in blocks:
        count = len(block.lines)
        while len(waiting) < count and (more := next(labels, None)) is not None:
            waiting = waiting.vstack(more)
        if len(waiting) < count:
            raise ValueError("the input grew while it was being read")
        yield block, waiting[:count]
        waiting = waiting[count:]
    if len(waiting) or next(labels, None) is not None:
        raise ValueError("the input shrank while it was being read")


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

    return pl.DataFrame(
        dict(zip(block.cells.columns, map(spelt, block.cells, source.names), strict=True))
    )


def _as_json(value: object) -> str:
    def other(part: object) -> str:
        return part.hex() if isinstance(part, bytes) else str(part)

    try:
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=other)
    except TypeError:  # A map whose keys JSON does not have.
        return str(value)


def _write_text(
    file: IO[bytes], source: Source, header: Sequence[str], rows: Labelled, separator: str
) -> None:
    csv.writer(line := io.StringIO(), delimiter=separator).writerow(header)
    file.write(line.getvalue().removesuffix("\r\n").encode() + b"\n")
    for block, labels in rows:
        added = [_with_commas(c) if source.decimal == "," else c for c in labels]
        # Through Python, a closed pipe or a full disk raises its usual error.
        frame, buffer = _spelt_out(source, block).hstack(added), io.BytesIO()
        frame.write_csv(buffer, include_header=False, separator=separator)
        file.write(buffer.getbuffer())


def _with_commas(column: pl.Series) -> pl.Series:
    return column.cast(pl.String).str.replace(".", ",", literal=True)


def _typed_frames(
    source: Source, header: Sequence[str], rows: Labelled, measured: Sequence[str]
) -> Iterator[pl.DataFrame]:
    names, chosen = unique_names(header), set(measured)
    for block, labels in rows:
        columns = [
            numerals.parse(cells, source.decimal)[0]
            if name in chosen and cells.dtype == pl.String
            else cells
            for name, cells in zip(source.names, block.cells, strict=False)
        ]
        yield pl.DataFrame(dict(zip(names, [*columns, *labels], strict=True)))


def _write_parquet(path: Path, frames: Iterator[pl.DataFrame], source: Source) -> None:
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
        whole = pl.concat(parts, how="vertical_relaxed")
        metadata = _metadata(source, whole.collect_schema())
        whole.sink_parquet(path, compression="snappy", metadata=metadata)


def _metadata(source: Source, schema: pl.Schema) -> dict[str, str]:
    """pyarrow looks for `geo` only in the stored Arrow schema, to which polars does not add it."""
    kept = dict(source.metadata)
    if "geo" in kept:
        with library("GeoParquet", "geo", writing=True):
            import pyarrow as pa

            fields = pa.schema(schema.to_arrow(compat_level=pl.CompatLevel.oldest()), kept)
        kept["ARROW:schema"] = base64.b64encode(fields.serialize()).decode()
    return kept

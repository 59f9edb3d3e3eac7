"""Opening a path or standard input as the format that its first bytes say it is."""

import bz2
import gzip
import lzma
import os
import re
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

import polars as pl

from dynaclust.files import limits
from dynaclust.files.arrays import numpy_table
from dynaclust.files.formats import astronomy, fcs, hdf5, maps, point_clouds
from dynaclust.files.source import Options, Source
from dynaclust.files.typed import TextFile, TypedTable
from dynaclust.files.workbook import Sheet

AnyPath = str | os.PathLike[str]
STANDARD_INPUT = "-"

_UNPACKERS: dict[str, Any] = {"gzip": gzip.open, "bzip2": bz2.open, "xz": lzma.open}
# How each format begins. The first that matches is taken, and anything else is text.
_SIGNATURES = {
    "gzip": rb"\x1f\x8b",
    "bzip2": rb"BZh[1-9](1AY|\x17rE)",
    "xz": rb"\xfd7zXZ",
    "Parquet": rb"PAR1[^ -~\t\r\n]",
    "NumPy": rb"\x93NUMPY",
    "NumPy .npz": rb"PK\x03\x04.{26}[ -~]+\.npy",
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "image": rb"\x89PNG|\xff\xd8\xff|II[*+]\0|MM\0[*+]|GIF8[79]a",
    "FCS": rb"FCS\d\.\d {4}",
    "HDF5": rb"(?!MATLAB)(.{512}|.{1024}|.{2048}|.{4096})?\x89HDF",
    "FITS": rb"SIMPLE  =",
    "LAS or LAZ": rb"LASF.{20}\x01",
    "PLY": rb"ply\s+(format|comment) ",
    "Arrow (or Feather)": rb"ARROW1\0|FEA1.{0,4}\0",
    "SQLite (or GeoPackage)": rb"SQLite format 3",
    "shapefile": rb"\0\0\x27\x0a\0\0",
    "netCDF": rb"CDF[\x01\x02\x05]",
    "MATLAB": rb"MATLAB \d\.\d MAT",
    "R data": rb"(RD[AX]\d\n)?X\n\0\0\0",
    "SPSS": rb"\$FL[23]@",
    "pickle": rb"\x80[\x02-\x05]",
    "PDF": rb"%PDF-",
    "Zstandard, 7z, RAR or tar": rb"\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a|.{257}ustar[\0 ]",
    "Matrix Market": rb"%%MatrixMarket",
    "ARFF": rb"(?i)(\s|%[^\n]*+)*+@relation\s",
    "PCD, E57 or FlatGeobuf": rb"# \.PCD|ASTM-E57|fgb\x03",
    "IPAC": rb"(\\[^\n]*\n)*+\|[^\n]*\n\|[ -]*(char|double|float|int|long|real)\b",
    "ECSV": rb"# %ECSV ",
    "GeoJSON": rb'\s*\{\s*(?=").*?"(FeatureCollection"|features"\s*:\s*\[)',
    "VOTable": rb"\s*(?=<).*?<(\w+:)?VOTABLE\b",
    "JSON": rb'\s*(\{\s*"|\[\s*([\[{]|-?[\d.]+\s*,))',
    "XML (or HTML)": rb"(?i)\s*<(\?xml|!doctype|html|table|stata_dta)\b",
}
# A format is read once it has an adapter here.
_ADAPTERS: dict[str, Callable[[Path, Options], Source]] = {
    "text": lambda path, options: TypedTable(TextFile(path, options), options),
    "workbook": lambda path, options: TypedTable(Sheet(path, options), options),
    "Parquet": maps.parquet,
    "NumPy": numpy_table,
    "FCS": fcs.Fcs,
    "HDF5": hdf5.hdf5,
    "FITS": astronomy.Fits,
    "VOTable": astronomy.votable,
    "ECSV": astronomy.ecsv,
    "LAS or LAZ": point_clouds.Las,
    "PLY": point_clouds.ply,
    "GeoJSON": maps.GeoJson,
}


def format_of(path: Path) -> str:
    if path.is_dir():
        return "Parquet"
    with path.open("rb") as file:
        start = file.read(1 << 16)
    is_wide = start.startswith((b"\xff\xfe", b"\xfe\xff"))  # UTF-16.
    start = start[2:].replace(b"\0", b"") if is_wide else start.removeprefix(b"\xef\xbb\xbf")
    return next((name for name, sign in _SIGNATURES.items() if re.match(sign, start, re.S)), "text")


def open_source(path: Path, options: Options) -> Source:
    name = format_of(path)
    if name == "image":
        raise ValueError("this is an image; `dynaclust segment` reads those")
    if name not in _ADAPTERS:
        raise ValueError(f"{name} files are not read; save the table as CSV or Parquet")
    return _ADAPTERS[name](path, options)


@contextmanager
def rereadable(path: AnyPath) -> Iterator[Path]:
    """The path itself, or a temporary copy of what a pipe or a compressed file holds."""
    with ExitStack() as cleanup:
        file = Path(path)
        if path == STANDARD_INPUT:
            file = _copied(sys.stdin.buffer, cleanup)
        elif not (file.is_file() or file.is_dir()):
            file = _copied(cleanup.enter_context(file.open("rb")), cleanup)
        if unpack := _UNPACKERS.get(format_of(file)):
            try:
                file = _copied(cleanup.enter_context(unpack(file)), cleanup)
            except (EOFError, zlib.error, lzma.LZMAError, OSError) as error:
                if getattr(error, "errno", None):
                    raise
                raise ValueError(f"the compressed file is damaged or cut short ({error})") from None
        yield file


def _copied(stream: IO[bytes], cleanup: ExitStack) -> Path:
    # Windows cannot open a temporary file a second time, nor delete one that is still mapped.
    folder = tempfile.TemporaryDirectory(prefix="dynaclust-", ignore_cleanup_errors=True)
    path, unbroken = Path(cleanup.enter_context(folder), "copy"), 0
    with path.open("wb") as copy:
        while part := stream.read(1 << 20):
            copy.write(part)
            copy.flush()
            # A little compressed text with no line ends could otherwise fill the disk.
            unbroken = 0 if b"\n" in part or b"\r" in part else unbroken + len(part)
            if unbroken > limits.MAX_ROW_BYTES and format_of(path) == "text":
                limits.require_at_most(unbroken, limits.MAX_ROW_BYTES, "bytes in one line")
    return path


@contextmanager
def naming(path: AnyPath) -> Iterator[None]:
    """Put the file's name before the message of any complaint about its contents."""
    name = "standard input" if path == STANDARD_INPUT else os.fspath(path)
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise ValueError(f"{name}: {str(error).splitlines()[0]}") from None

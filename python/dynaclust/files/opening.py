"""Opening a path or standard input as the kind of file that its first bytes say it is."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import polars as pl

from dynaclust.files.binary import NumpyArray, Parquet
from dynaclust.files.delimited import Delimited
from dynaclust.files.layout import Options
from dynaclust.files.source import Source
from dynaclust.files.workbook import Workbook

AnyPath = str | os.PathLike[str]
STANDARD_INPUT = "-"


@contextmanager
def rereadable(path: AnyPath) -> Iterator[Path]:
    """The path itself, or a temporary copy of what a pipe holds."""
    if path != STANDARD_INPUT and (Path(path).is_file() or Path(path).is_dir()):
        yield Path(path)
        return
    with tempfile.NamedTemporaryFile(prefix="dynaclust-") as copy:
        if path == STANDARD_INPUT:
            shutil.copyfileobj(sys.stdin.buffer, copy)
        else:
            with Path(path).open("rb") as pipe:
                shutil.copyfileobj(pipe, copy)
        copy.flush()
        yield Path(copy.name)


@contextmanager
def naming(path: AnyPath) -> Iterator[None]:
    """Put the file's name before the message of any complaint about its contents."""
    name = "standard input" if path == STANDARD_INPUT else os.fspath(path)
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None
    except pl.exceptions.PolarsError as error:
        raise ValueError(f"{name}: {str(error).splitlines()[0]}") from None


def kind_of(path: Path) -> Literal["parquet", "array", "workbook", "text"]:
    if path.is_dir():
        return "parquet"
    with path.open("rb") as file:
        start = file.read(8)
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        raise ValueError("this is an old or encrypted Excel file; save it as .xlsx or CSV")
    if start.startswith((b"\x89PNG", b"\xff\xd8\xff", b"II*\0", b"MM\0*")):
        raise ValueError("this is an image; `dynaclust segment` reads those")
    if start.startswith(b"PAR1") and not start[4:].decode("latin-1").isprintable():
        return "parquet"
    if start.startswith(b"\x93NUMPY"):
        return "array"
    return "workbook" if start.startswith(b"PK\x03\x04") else "text"


def open_source(path: Path, options: Options) -> Source:
    match kind_of(path):
        case "parquet":
            return Parquet(path)
        case "array":
            return NumpyArray(path)
        case "workbook":
            return Workbook(path, options)
        case "text":
            return Delimited(path, options)

"""FITS, VOTable and ECSV tables, through astropy."""

import re
import shutil
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from dynaclust.files.arrays import Array, Arrays
from dynaclust.files.formats.library import Refusal, library, table_number
from dynaclust.files.source import Additions, Options

_FORMATS = {".fits": "fits", ".fit": "fits", ".ecsv": "ascii.ecsv"}
_FORMATS |= dict.fromkeys([".vot", ".votable", ".xml"], "votable")
_BLOCK, _MOST_FIELDS = 2880, 999  # Of FITS.


class AstropyTable(Arrays):
    """It can be written in any of the three formats, with its units and descriptions."""

    writes = tuple(_FORMATS)

    def __init__(self, table: Any) -> None:
        self._table = table
        # Times and sky coordinates are objects, which are stored as several plain columns.
        from astropy.table import represent_mixins_as_columns

        plain = represent_mixins_as_columns(table)
        super().__init__(plain.colnames, lambda: [column.data for column in plain.itercols()])

    def write_back(self, path: Path, additions: Additions) -> None:
        with library(path.suffix, "astronomy", writing=True):
            table = self._table[additions.rows]
            for old, new in additions.renamed(table.colnames).items():
                table.rename_column(old, new)
            table.add_columns(list(additions.columns.values()), names=list(additions.columns))
            table.write(path, format=_FORMATS[path.suffix.lower()])


def ecsv(path: Path, _: Options) -> AstropyTable:
    with library("ECSV", "astronomy"):
        from astropy.table import Table

        gaps = [("", "0"), ("null", "0")]  # The second is Gaia's.
        return AstropyTable(Table.read(path, format="ascii.ecsv", fill_values=gaps))


def votable(path: Path, options: Options) -> AstropyTable:
    with library("VOTable", "astronomy"):
        from astropy.io.votable import parse

        # astropy would fetch whatever address the file names.
        if re.search(rb"""STREAM\s("[^"]*"|'[^']*'|[^>"'])*?href""", path.read_bytes()):
            raise Refusal("this VOTable's rows are at another address; download them")
        with path.open("rb") as file:
            tables = list(parse(file, verify="ignore").iter_tables())
        at = table_number([table.name or "" for table in tables], options.sheet, "VOTable")
        return AstropyTable(tables[at].to_table(use_names_over_ids=True))


class Fits(AstropyTable):
    def __init__(self, path: Path, options: Options) -> None:
        with library("FITS", "astronomy"), warnings.catch_warnings():
            from astropy.io import fits
            from astropy.table import Table

            warnings.filterwarnings("error", "(?s).*(truncated|Error validating header)")
            with fits.open(path, memmap=False, character_as_bytes=True) as units:
                kinds = (fits.BinTableHDU, fits.TableHDU)
                tables = [at for at, unit in enumerate(units) if type(unit) in kinds]
                names = [units[at].name for at in tables]
                self._path, self._at = path, tables[table_number(names, options.sheet, "FITS")]
                super().__init__(Table.read(units[self._at], unit_parse_strict="silent"))

    def write_back(self, path: Path, additions: Additions) -> None:
        """As FITS, every byte is kept. astropy's own way garbles arrays of varying length."""
        if _FORMATS[path.suffix.lower()] != "fits":
            super().write_back(path, additions)
            return
        from astropy.io import fits

        with fits.open(self._path) as units:
            header, place = units[self._at].header.copy(), units[self._at].fileinfo()
        with self._path.open("rb") as old, path.open("wb") as new:
            new.write(old.read(place["hdrLoc"]))
            old.seek(place["datLoc"])
            shape = header["NAXIS2"], header["NAXIS1"]
            rows = np.frombuffer(old.read(shape[0] * shape[1]), np.uint8).reshape(shape)
            heap, rows = old.read(header.get("PCOUNT", 0)), _widened(rows, header, additions)
            new.writelines([header.tostring().encode(), rows.data, heap])
            new.write((b" " if header["XTENSION"] == "TABLE" else b"\0") * (-new.tell() % _BLOCK))
            old.seek(place["datLoc"] + place["datSpan"])
            shutil.copyfileobj(old, new)
        if "CHECKSUM" in header or "DATASUM" in header:
            with fits.open(path) as units, path.open("r+b") as new:
                unit = units[self._at]
                if "DATASUM" in header:
                    unit.add_datasum()
                if "CHECKSUM" in header:
                    unit.add_checksum(override_datasum=True)
                new.seek(place["hdrLoc"])
                new.write(unit.header.tostring().encode())


def _widened(rows: Array, header: Any, additions: Additions) -> Array:
    """The bytes of the kept rows with the added cells, of which the header is told."""
    names = [header.get(f"TTYPE{number + 1}", "") for number in range(header["TFIELDS"])]
    if len(names) + len(additions.columns) > _MOST_FIELDS:
        raise ValueError(f"a FITS table has at most {_MOST_FIELDS} columns")
    for old, new in additions.renamed(names).items():
        header[f"TTYPE{names.index(old) + 1}"] = new
    parts = [rows[additions.rows]]
    for number, (name, values) in enumerate(additions.columns.items(), len(names) + 1):
        is_label = values.dtype.kind == "i"
        if header["XTENSION"] == "TABLE":  # Of text.
            header[f"TBCOL{number}"] = sum(part.shape[1] for part in parts) + 1
            form = "I11" if is_label else "E15.7"
            cells = np.char.mod("%11d" if is_label else "%15.7E", values).astype(f"S{form[1:3]}")
        else:
            form, cells = ("J", values.astype(">i4")) if is_label else ("E", values.astype(">f4"))
        header.update({"TFIELDS": number, f"TTYPE{number}": name, f"TFORM{number}": form})
        parts.append(cells.view(np.uint8).reshape(-1, cells.itemsize))
    widened = np.hstack(parts)
    header["NAXIS2"], header["NAXIS1"] = widened.shape
    if "THEAP" in header:
        header["THEAP"] += widened.size - rows.size
    return widened

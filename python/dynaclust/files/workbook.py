"""Excel and OpenDocument workbooks."""

import csv
import io
import posixpath
import re
import warnings
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import BadZipFile, ZipFile

import numpy as np

from dynaclust.base.report import counted
from dynaclust.files import limits
from dynaclust.files.formats.library import table_number
from dynaclust.files.numerals import find_decimal, is_number
from dynaclust.files.source import Options
from dynaclust.files.text import NO_SEPARATOR, TextRows, split_rows
from dynaclust.files.typed import SAMPLE_ROWS

Place = tuple[int, int]  # A row and a column, from 0.
Format = str | int  # A number format's code, or the number of one built into Excel; 0 is General.
_DAMAGE = (BadZipFile, zlib.error, SyntaxError, LookupError, OSError, NotImplementedError)


class Sheet:
    """The one of the given title or number, or else the first visible one with rows of numbers."""

    place = "row"
    separator = NO_SEPARATOR

    def __init__(self, path: Path, options: Options) -> None:
        from python_calamine import CalamineError, load_workbook

        try:
            data = path.read_bytes()
            archive = ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
            unpacked = sum(member.file_size for member in archive.infolist()) if archive else 0
            limits.require_at_most(unpacked, limits.MAX_WORKBOOK_BYTES, "bytes of workbook")
            book = load_workbook(io.BytesIO(data))
            title, self.corner, self.values = _chosen(book, options.sheet)
            self.markup = Markup(archive, title, self.corner)
            self._keep_as_text(self.markup.uncalculated(), bool(options.wanted))
            zeros = any(re.fullmatch("00+", str(code)) for code in self.markup.codes.values())
            formats = self.markup.formats() if zeros else {}
        except (CalamineError, *_DAMAGE) as error:
            why = "is damaged, encrypted or too large, or is a ZIP or Office file of another kind"
            raise ValueError(f"this workbook {why} ({error})") from None
        others = len(book.sheet_names) > 1
        self.notes = [f"Read the sheet {title!r}; --sheet chooses another."] * others
        texts = ([v for v in row if isinstance(v, str)] for row in self.values[:SAMPLE_ROWS])
        self.decimal = options.decimal or find_decimal(texts)
        text = io.StringIO()
        csv.writer(text, delimiter=NO_SEPARATOR).writerows(
            [_as_typed(v, formats.get((row, at), 0), self.decimal) for at, v in enumerate(values)]
            for row, values in enumerate(self.values)
        )
        rows = next(split_rows([(text.getvalue(), 1.0, True)], NO_SEPARATOR))
        self._rows = replace(rows, lines=np.arange(len(rows)) + self.corner[0] + 1)
        self.sample = self._rows[: SAMPLE_ROWS + (options.header_row or 0)]
        self.top, self.byte_order_mark = self.sample.lists(), not text.getvalue().isascii()

    def rows(self) -> Iterator[TextRows]:
        yield self._rows

    def _keep_as_text(self, formulas: dict[Place, str], columns_named: bool) -> None:
        if not formulas:
            return
        fault = f"{counted(len(formulas), 'formula')} never got a result"
        inside = (0 <= r < len(self.values) and 0 <= c < len(self.values[0]) for r, c in formulas)
        if not (columns_named and all(inside)):
            raise ValueError(f"{fault}; open the workbook in a spreadsheet and save it")
        warnings.warn(f"{fault}; each is kept as text", stacklevel=1)
        for (row, column), text in formulas.items():
            self.values[row][column] = text


class Markup:
    """What calamine does not tell of an .xlsx: number formats, and which cells are formulas."""

    def __init__(self, archive: ZipFile | None, title: str, corner: Place) -> None:
        def part(name: str) -> Element:
            return fromstring(
                archive.read(name) if archive and name in archive.NameToInfo else "<a/>"
            )

        book, styles = part("xl/workbook.xml"), part("xl/styles.xml")
        own = {f.get("numFmtId"): f.get("formatCode") for f in styles.iterfind("{*}numFmts/*")}
        numbers = [style.get("numFmtId", "0") for style in styles.iterfind("{*}cellXfs/*")]
        self.codes = {str(at): own.get(number) or int(number) for at, number in enumerate(numbers)}
        self._pending = book.find("{*}calcPr[@fullCalcOnLoad]") is not None
        self._corner, self._xml = corner, b"<a/>"
        links = [s.attrib.values() for s in book.iterfind("*/{*}sheet") if s.get("name") == title]
        for link in part("xl/_rels/workbook.xml.rels"):
            if archive and link.get("Id") in links[0] and link.attrib["Type"].endswith("sheet"):
                self._xml = archive.read(posixpath.join("/xl", link.attrib["Target"])[1:])

    def formats(self) -> dict[Place, Format]:
        codes = ((at, self.codes.get(cell.get("s", "0"))) for at, cell in self._cells())
        return {at: code for at, code in codes if code}

    def uncalculated(self) -> dict[Place, str]:
        """Programs that cannot calculate store no result, or 0 and a plea to do so on loading."""
        formulas, results = {}, {}
        for at, cell in self._cells() if re.search(rb"[<:]f[ >]", self._xml) else ():
            if len(cell) and cell[0].tag.endswith("}f"):
                formulas[at] = f"={cell[0].text or ''}"
                results[at] = cell.findtext("{*}v") or ("" if cell.get("t") == "str" else None)
        zeros = self._pending and set(results.values()) <= {"0", None}
        return {at: text for at, text in formulas.items() if zeros or results[at] is None}

    def _cells(self) -> Iterator[tuple[Place, Element]]:
        from xlsxwriter.utility import xl_cell_to_rowcol

        for _, element in iterparse(io.BytesIO(self._xml)):
            if element.tag.endswith("}c") and element.get("r"):
                row, column = xl_cell_to_rowcol(element.get("r"))
                yield (row - self._corner[0], column - self._corner[1]), element
            elif element.tag.endswith("}row"):
                element.clear()


def _chosen(book: Any, title: str | None) -> tuple[str, Place, list[list[Any]]]:
    """A sheet's title, the corner of the part of it that is used, and the values there."""

    def read(title: str) -> tuple[str, Place, list[list[Any]]]:
        sheet = book.get_sheet_by_name(title, load_merged_cells=False)
        limits.require_at_most(sheet.height * sheet.width, limits.MAX_WORKBOOK_CELLS, "cells")
        return title, sheet.start or (0, 0), sheet.to_python(preserve_errors=True)

    entries = [entry for entry in book.sheets_metadata if str(entry.typ).endswith("WorkSheet")]
    titles = [entry.name for entry in entries]
    if title is not None:
        return read(titles[table_number(titles, title, "workbook")])
    for found in (read(entry.name) for entry in entries if str(entry.visible).endswith(".Visible")):
        numbered = (row for row in found[2][:SAMPLE_ROWS] if any(map(is_number, map(str, row))))
        if len(list(numbered)) > 2:
            return found
    return read(titles[0])


def _as_typed(value: Any, code: Format, decimal: str | None) -> str:
    if isinstance(value, float):
        text = str(value).removesuffix(".0").replace(".", decimal or ".")
        return text.zfill(len(code)) if isinstance(code, str) and not code.strip("0") else text
    # A spreadsheet's error has its name as its value.
    return str(value).upper() if isinstance(value, bool) else str(getattr(value, "value", value))

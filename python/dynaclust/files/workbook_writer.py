"""Writing labelled rows to an Excel workbook, in which text never becomes a formula."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from dynaclust.files import limits
from dynaclust.files.source import Labelled, Source, TypedSource
from dynaclust.files.workbook import Cell, Workbook

_SHEET_ROWS, _SHEET_COLUMNS, _SHEET_CELL = 1_048_576, 16_384, 32_767  # Excel's limits.
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.([0-9]+)([eE][-+][0-9]{1,2})?)?")


def check_sheet_size(rows: int, columns: int) -> None:
    limits.require_at_most(rows, _SHEET_ROWS, "rows in a workbook (try .csv)")
    limits.require_at_most(columns, _SHEET_COLUMNS, "columns in a workbook (try .csv)")


def write_workbook(path: Path, source: Source, header: Sequence[str], rows: Labelled) -> None:
    import xlsxwriter

    literal = {"strings_to_formulas": False, "strings_to_urls": False, "nan_inf_to_errors": True}
    with tempfile.TemporaryDirectory(prefix="dynaclust-") as scratch:
        settings = {"constant_memory": True, "remove_timezone": True, "tmpdir": scratch}
        book = xlsxwriter.Workbook(path, literal | settings)
        style = cache(lambda code: book.add_format({"num_format": code}))
        sheet = book.add_worksheet("Clusters")
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(header) - 1, 14)
        bold = book.add_format({"bold": True})
        for column, name in enumerate(header):
            sheet.write_string(0, column, name, bold)
        for number, (cells, label) in enumerate(_sheet_rows(source, rows), 1):
            for column, (value, code) in enumerate(cells):
                if isinstance(value, str):
                    limits.require_at_most(len(value), _SHEET_CELL, "characters in a workbook cell")
                    sheet.write_string(number, column, value)
                elif value is not None:
                    sheet.write(number, column, value, style(code))
            sheet.write_number(number, len(header) - 1, label)
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None


def _sheet_rows(source: Source, rows: Labelled) -> Iterator[tuple[Sequence[Cell], int]]:
    for block, labels in rows:
        if isinstance(source, Workbook):
            cells = map(source.stored_row, block.lines)
            yield from zip(cells, labels.tolist(), strict=True)
            continue
        decimal = source.decimal or "."
        typed = isinstance(source, TypedSource)
        for row, label in zip(block.cells.iter_rows(), labels.tolist(), strict=True):
            yield [_from_text(v, decimal) if typed else _from_value(v) for v in row], label


def _from_text(text: str | None, decimal: str) -> Cell:
    """A number if a spreadsheet would show it as it was typed; so 007 stays text."""
    if text is None:
        return Cell()
    pointed = text.replace(".", "x").replace(",", ".") if decimal == "," else text
    number = _PLAIN_NUMBER.fullmatch(pointed.strip())
    if number is None:
        return Cell(text)
    places = len(number[1] or "")
    padded = number[1] and number[1].endswith("0") and places < 15 and not number[2]
    return Cell(float(pointed), "0." + "0" * places if padded else "General")


def _from_value(value: Any) -> Cell:
    if isinstance(value, float) and value != value:
        return Cell()
    if isinstance(value, int) and abs(value) >= 10**15:  # Excel would round an identifier.
        return Cell(str(value))
    codes = {"date": "yyyy-mm-dd", "datetime": "yyyy-mm-dd hh:mm:ss", "time": "hh:mm:ss"}
    return Cell(value, codes.get(type(value).__name__, "General"))

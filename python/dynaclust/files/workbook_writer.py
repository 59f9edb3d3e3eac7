"""Writing labelled rows to an Excel workbook, in which text never becomes a formula."""

import datetime
import math
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

from dynaclust.files import limits
from dynaclust.files.source import Labelled, Source
from dynaclust.files.typed import TypedTable
from dynaclust.files.workbook import Format, Sheet

_SHEET_ROWS, _SHEET_COLUMNS, _SHEET_CELL = 1_048_576, 16_384, 32_767  # Excel's limits.
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.([0-9]+)([eE][-+][0-9]{1,2})?)?")
_TIMES = {
    "date": "yyyy-mm-dd",
    "datetime": "yyyy-mm-dd hh:mm:ss",
    "time": "hh:mm:ss",
    "timedelta": "[h]:mm:ss",
}

Cell = tuple[Any, Format]


class _Exact(float):
    """XlsxWriter prints 16 digits, and a double can need 17."""

    def __format__(self, _: str) -> str:
        return repr(self).removesuffix(".0")


def check_sheet_size(rows: int, columns: int) -> None:
    limits.require_at_most(rows, _SHEET_ROWS, "rows in a workbook (try .csv)")
    limits.require_at_most(columns, _SHEET_COLUMNS, "columns in a workbook (try .csv)")


def write_workbook(
    path: Path, source: Source, header: Sequence[str], rows: Labelled, measured: Sequence[str]
) -> None:
    import xlsxwriter

    with tempfile.TemporaryDirectory(prefix="dynaclust-") as scratch, ExitStack() as cleanup:
        book = xlsxwriter.Workbook(
            path, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        )
        style = cache(lambda code: book.add_format({"num_format": code}))
        sheet = book.add_worksheet("Clusters")
        cleanup.callback(sheet.row_data_fh.close)  # Windows cannot delete an open file.
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(header) - 1, 14)
        bold = book.add_format({"bold": True})
        for column, name in enumerate(header):
            sheet.write_string(0, column, name, bold)
        for number, (cells, added) in enumerate(_sheet_rows(source, rows, measured), 1):
            for column, (value, code) in enumerate(cells):
                if isinstance(value, str) and value:
                    limits.require_at_most(len(value), _SHEET_CELL, "characters in a workbook cell")
                    # XlsxWriter would take this for XML.
                    if value.startswith("<r>") and value.endswith("</r>"):
                        sheet.write_rich_string(number, column, "<", "r", value[2:])
                    else:
                        sheet.write_string(number, column, value)
                elif isinstance(value, float):
                    sheet.write_number(number, column, _Exact(value), style(code))
                elif value not in (None, ""):
                    sheet.write(number, column, value, style(code))
            sheet.write_row(number, len(header) - len(added), [_from_value(v)[0] for v in added])
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None


def _sheet_rows(
    source: Source, rows: Labelled, measured: Sequence[str]
) -> Iterator[tuple[Sequence[Cell], Sequence[float | None]]]:
    typed = source.cells if isinstance(source, TypedTable) else None
    formats = typed.markup.formats() if isinstance(typed, Sheet) else {}
    used = list(map(set(measured).__contains__, source.names))
    for block, labels in rows:
        values = block.cells.iter_rows()
        for row, line, label in zip(values, block.lines.tolist(), labels.rows(), strict=True):
            if isinstance(typed, Sheet):
                at = line - 1 - typed.corner[0]
                stored = enumerate(map(_from_value, typed.values[at][: len(row)]))
                yield [(v, formats.get((at, c), code)) for c, (v, code) in stored], label
            elif typed:
                pairs = zip(row, used, strict=True)
                yield [_from_text(text, source.decimal, own) for text, own in pairs], label
            else:
                yield list(map(_from_value, row)), label


def _from_text(text: str | None, decimal: str | None, measured: bool) -> Cell:
    """A number if a spreadsheet would show it as it was typed; so 007 stays text."""
    pointed = (text or "").replace(".", "x").replace(",", ".") if decimal == "," else text or ""
    number = _PLAIN_NUMBER.fullmatch(pointed.strip())
    if number is None or not (measured or Decimal(pointed) == Decimal(repr(float(pointed)))):
        return text, 0
    places = len(number[1] or "")
    padded = number[1] and number[1].endswith("0") and places < 15 and not number[2]
    return float(pointed), "0." + "0" * places if padded else 0


def _from_value(value: Any) -> Cell:
    """Text for what Excel would change: it has 15 digits, milliseconds, no zones, no old dates."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None if math.isnan(value) else str(value), 0
    if isinstance(value, int | Decimal):
        return value if len(Decimal(value).as_tuple().digits) <= 15 else f"{Decimal(value):f}", 0
    if code := _TIMES.get(type(value).__name__):
        old = isinstance(value, datetime.date) and (value.year, value.month) < (1900, 3)
        lossy = old or getattr(value, "tzinfo", None) or getattr(value, "microsecond", 0) % 1000
        return (value.isoformat(), 0) if lossy else (value, code)
    return getattr(value, "value", value), 0  # A spreadsheet's error, by its name.

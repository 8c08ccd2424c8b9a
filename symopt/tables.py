"""A CSV, xlsx, ods or HTML table as rows of text. Class files and data files both come through here."""

from __future__ import annotations

import csv
import datetime
import io
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

from symopt.evidence import InputError

SEPARATORS = ",;\t"
HEADER_WITHIN = 30  # rows
HTML_SUFFIXES = (".html", ".htm")


class Altered(str):
    """A cell that the spreadsheet holds as a date, a formula or an error, and so not as it was typed."""

    shown = ""  # a formula's last result


class Stored(str):
    """A cell that the spreadsheet holds as a number, so its decimal mark is a point."""


@dataclass(frozen=True)
class Row:
    number: int  # as the spreadsheet or the editor counts it
    cells: list[str]


@dataclass(frozen=True)
class Sheet:
    path: Path
    header: list[str]
    rows: list[Row]  # none is empty or shorter than the header
    separator: str = ""

    @property
    def is_html(self) -> bool:
        return self.path.suffix.lower() in HTML_SUFFIXES

    def error(self, row: Row, problem: str) -> InputError:
        return InputError(f"{self.path}, row {row.number}: {problem}")


def _not_opened(path: Path, error: OSError) -> InputError:
    return InputError(f"{path}: {error.strerror or error}; check the name and the folder")


def read_text(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            text = file.read()
    except UnicodeDecodeError:
        text = "\0"
    except OSError as error:
        raise _not_opened(path, error) from None
    if "\0" in text:
        raise InputError(
            f"{path}: this is not UTF-8 text. Save it again with that encoding (in a spreadsheet, "
            'as "CSV UTF-8" or .xlsx)'
        )
    return text


def read_table(path: Path, is_header: Callable[[list[str]], bool], wanted: str) -> Sheet:
    """The header is the first row that `is_header` accepts, so a title may stand above it."""
    suffix = path.suffix.lower()
    if suffix in (".xls", ".numbers", ".pdf"):
        raise InputError(
            f"{path}: {path.suffix} files are not read. Use CSV, .xlsx or .ods; from Moodle, an HTML table"
        )
    readers = {".xlsx": _workbook, ".xlsm": _workbook, ".ods": _ods_tables} | dict.fromkeys(HTML_SUFFIXES, _html_tables)
    if suffix in readers:
        readings = [(rows, "") for rows in readers[suffix](path)]
    else:
        text = read_text(path)
        readings = [(_csv_rows(path, text, separator), separator) for separator in SEPARATORS]
    found = [(header, rows, separator) for rows, separator in readings if (header := _header(rows, is_header))]
    if not found:
        raise InputError(f"{path}: no header row was found. It needs {wanted}")
    if len(found) > 1 and not found[0][2]:
        raise InputError(
            f"{path}: {len(found)} worksheets or tables have such a header. Keep only the one that is meant"
        )
    header, rows, separator = max(found, key=lambda each: len(each[0]))
    filled = (row for row in rows if any(map(str.strip, row.cells)))
    body = [Row(row.number, row.cells + [""] * (len(header) - len(row.cells))) for row in filled]
    return Sheet(path, header, body, separator)


def _header(rows: Iterator[Row], is_header: Callable[[list[str]], bool]) -> list[str] | None:
    try:
        for _, row in zip(range(HEADER_WITHIN), rows, strict=False):
            cells = [cell.strip().strip("\ufeff\u200b") for cell in row.cells]
            while cells and not cells[-1]:
                cells.pop()
            if is_header(cells):
                return cells
    except InputError:  # the quotes make no sense with this separator
        return None
    return None


def _csv_rows(path: Path, text: str, separator: str) -> Iterator[Row]:
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True, skipinitialspace=True)
    start = 1
    try:
        for cells in reader:
            yield Row(start, cells)
            start = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"{path}, row {start}: a quotation mark is not closed, or text follows it. Inside a quoted cell, "
            'write " twice'
        ) from None


@contextmanager
def _opening_workbook(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise _not_opened(path, error) from None
    except (zipfile.BadZipFile, KeyError, TypeError, ValueError, SyntaxError):
        problem = f"this is not an {path.suffix[1:]} workbook, or it is damaged or has a password"
        raise InputError(f"{path}: {problem}. Save it again") from None


def _workbook(path: Path) -> list[Iterator[Row]]:
    from openpyxl import load_workbook

    with _opening_workbook(path):
        content = path.read_bytes()
        typed = load_workbook(io.BytesIO(content), read_only=True)
        computed = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    visible = (sheet for sheet in typed.worksheets if sheet.sheet_state == "visible")
    return [_worksheet_rows(sheet, computed[sheet.title]) for sheet in visible]


def _worksheet_rows(typed: Any, computed: Any) -> Iterator[Row]:
    typed.reset_dimensions()  # some programs record them wrongly, and rows would be lost
    computed.reset_dimensions()
    results: list[Any] = []
    for number, row in enumerate(typed.iter_rows(), 1):
        cells = [_cell_text(cell) for cell in row]
        for column, cell in enumerate(row):
            if cell.data_type == "f" and isinstance(text := cells[column], Altered):
                results = results or list(computed.iter_rows())
                text.shown = _cell_text(results[number - 1][column])
        yield Row(number, cells)


def _cell_text(cell: Any) -> str:
    value = cell.value
    if cell.data_type in ("f", "e") or isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return Altered(value)
    if isinstance(value, int | float) and not isinstance(value, bool):
        digits = f"{value:.15g}" if isinstance(value, float) else str(value)
        return Stored(digits.zfill(len(cell.number_format)) if re.fullmatch("0+", cell.number_format) else digits)
    if value is None:
        return ""
    # XML cannot hold control characters, so a carriage return is written _x000D_. openpyxl leaves it so.
    return re.sub("_x(00[01][0-9A-F])_", lambda code: chr(int(code[1], 16)), str(value))


def _ods_tables(path: Path) -> list[Iterator[Row]]:
    import odfdo

    with _opening_workbook(path):
        document = odfdo.Document(io.BytesIO(path.read_bytes()))
        return [_ods_rows(table) for table in document.body.tables if document.get_table_displayed(table)]


def _ods_rows(table: Any) -> Iterator[Row]:
    table.rstrip(aggressive=True)  # a formatted sheet repeats its empty row a million times
    for number, row in enumerate(table.iter_rows(), 1):
        yield Row(number, [_ods_text(cell) for cell in row.iter_cells()])


def _ods_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime.date | datetime.timedelta):
        text: str = Altered(value)
    elif isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        shown = cell.inner_text.strip()
        text = Stored(shown if re.fullmatch(f"0+{value}", shown) else value)  # an id may be formatted as 007
    else:
        text = "" if value is None else str(value)
    if not cell.formula:
        return text
    formula = Altered(cell.formula.removeprefix("of:"))
    formula.shown = text
    return formula


def _html_tables(path: Path) -> list[Iterator[Row]]:
    import lxml.html

    text = read_text(path)
    # A spreadsheet writes no th, and a page that it has saved must not pass for the download.
    if not re.search(r"<th[\s>]", text, re.IGNORECASE) or "</table>" not in text.lower():
        raise InputError(
            f"{path}: this page has no whole table with header cells. Download it again, and do not save it in "
            "another program"
        )
    page = lxml.html.document_fromstring(text.encode(), lxml.html.HTMLParser(encoding="utf-8"))
    return [_html_rows(table) for table in page.iter("table")]


def _html_rows(table: Any) -> Iterator[Row]:
    for line_break in table.iter("br"):
        line_break.tail = "\n" + (line_break.tail or "").removeprefix("\n")
    for number, row in enumerate(table.iter("tr"), 1):
        yield Row(number, [str(cell.text_content()) for cell in row.iterchildren("th", "td")])

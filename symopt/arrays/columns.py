"""A table of data as columns of numbers."""

import re

from symopt.evidence import InputError
from symopt.tables import Altered, Row, Sheet, Stored

_NUMBER = re.compile(r"[-+]?(?:[0-9]{1,60}\.?[0-9]{0,60}|\.[0-9]{1,60})(?:[eE][-+]?0?[0-9]{1,2})?")
_WITH_DECIMAL_COMMA = re.compile(r"[-+−]?[0-9]*,[0-9]+(?:[eE].*)?")
_MAYBE_THOUSANDS = re.compile(r"[-+−]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_SWAPPED = str.maketrans(",.", ".,")


def numeric_columns(sheet: Sheet) -> dict[str, list[str]]:
    """Each cell as digits with a decimal point. No row is left out."""
    used = [n for n, name in enumerate(sheet.header) if name or any(row.cells[n].strip() for row in sheet.rows)]
    _check_layout(sheet, used)
    rows = [Row(row.number, [_last_result(row.cells[n]) for n in used]) for row in sheet.rows]
    mark = _decimal_mark(sheet, rows)
    columns: dict[str, list[str]] = {sheet.header[n]: [] for n in used}
    for row in rows:
        for (name, column), cell in zip(columns.items(), row.cells, strict=True):
            digits = cell.strip().replace("−", "-")
            if mark == "," and not isinstance(cell, Stored):
                digits = digits.translate(_SWAPPED)
            if not _NUMBER.fullmatch(digits):
                misspelt = f"{cell.strip()[:40]!r} is not a plain number with the decimal mark {mark!r}"
                problem = misspelt if digits else "the cell is empty"
                raise sheet.error(row, f"in column {name!r}, {problem}. Correct it, or delete the row")
            column.append(digits)
    return columns


def _last_result(cell: str) -> str:
    return cell.shown if isinstance(cell, Altered) and cell.shown else cell


def _check_layout(sheet: Sheet, used: list[int]) -> None:
    path, names = sheet.path, [sheet.header[n] for n in used]
    if all(_NUMBER.fullmatch(name.replace(",", ".")) for name in names):
        raise InputError(f"{path}: its header holds only numbers, so it may be data. Give each column a name in words")
    for place, name in zip(used, names, strict=True):
        if not name or names.count(name) > 1:
            problem = f"two columns are named {name!r}" if name else f"column {place + 1} has no name"
            raise InputError(f"{path}: {problem}. Give each its own, or delete it")
    for row in sheet.rows:
        if any(map(str.strip, row.cells[len(sheet.header) :])):
            cure = "If numbers have decimal commas, save the file with semicolons"
            raise sheet.error(row, f"it has more cells than the header. {cure}")
    if not sheet.rows:
        raise InputError(f"{path}: there are no rows under the header")


def _decimal_mark(sheet: Sheet, rows: list[Row]) -> str:
    """1,234 can be read in two ways, so some other cell has to show which mark the file uses."""
    typed = [(cell.strip(), row) for row in rows for cell in row.cells if not isinstance(cell, Stored)]
    marked = [(cell, row) for cell, row in typed if "," in cell]
    if not marked and sheet.separator == ";":
        marked = [(cell, row) for cell, row in typed if "." in cell]
    telling = [cell for cell, _ in marked if not _MAYBE_THOUSANDS.fullmatch(cell)]
    if marked and not telling:
        cell, row = marked[0]
        cure = "Save the file without thousands marks, or as .xlsx"
        raise sheet.error(row, f"{cell!r} could hold a decimal mark or a thousands mark. {cure}")
    return "," if any(map(_WITH_DECIMAL_COMMA.fullmatch, telling)) else "."

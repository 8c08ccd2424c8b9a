"""Class files that people make themselves: a row for each answer, or a row for each student."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace

from symopt.course.cells import Cell, from_spreadsheet, undecided_between
from symopt.course.files.base import STRAY_CELLS, Export, Script, titled
from symopt.course.students import EMAIL_HEADERS, ID_HEADERS, Columns, Student
from symopt.evidence import InputError

PERSONAL = (*ID_HEADERS, *EMAIL_HEADERS, "name", "full name", "first name", "last name", "surname", "section")


def one_answer_a_row(columns: Columns) -> Export:
    table, place = columns.table, columns.find("answer")
    if place is None:
        raise InputError(f"{table.path}: it has a column named part, and none named answer: add that, or rename it")
    who, scripts, rows = columns.students(*_identifying(columns)), [], dict[str, int]()
    for row in columns.rows:
        cell = from_spreadsheet(row.cells[place])
        if any(map(str.strip, row.cells[len(table.header) :])):  # it was typed without quotation marks
            if place + 1 < len(table.header) or not table.separator:
                raise table.error(row, STRAY_CELLS)
            cell = Cell(f"{table.separator} ".join(row.cells[place:]).rstrip(f"{table.separator} "))
        rows.setdefault(part := columns.text(row, "part"), row.number)
        scripts.append(Script(who[row.number], {part: cell}, row.number))
    return Export("plain", list(rows), _merged(scripts), rows)


def _identifying(columns: Columns) -> list[str]:
    """Beside the student's column, one named id may only number the rows."""
    names = [name for name in ID_HEADERS + EMAIL_HEADERS if name in columns.names]
    numbers_rows = len(names) > 1 and len({columns.text(row, "id") for row in columns.rows}) == len(columns.rows)
    return [name for name in names if not (name == "id" and numbers_rows)]


def students(columns: Columns) -> dict[int, Student]:
    """By row number, in a file with a row for each."""
    who = columns.students(*ID_HEADERS, *EMAIL_HEADERS)
    columns.require_no_namesakes(who)
    return who


def one_student_a_row(columns: Columns) -> Export:
    who = students(columns)
    places = [n for n, name in enumerate(columns.names) if name not in PERSONAL and columns.is_used(n)]
    titles = titled(columns, places)
    scripts = [
        Script(who[row.number], {title: from_spreadsheet(row.cells[n]) for title, n in titles.items()}, row.number)
        for row in columns.rows
    ]
    return Export("plain", list(titles), _merged(scripts))


def _merged(scripts: list[Script]) -> list[Script]:
    """A plain file has no times, so two different answers to one part are left to a person."""
    first: dict[str, Script] = {}
    given: dict[str, dict[str, list[Cell]]] = defaultdict(lambda: defaultdict(list))
    for script in scripts:
        first.setdefault(script.student.id, script)
        for question, cell in script.cells.items():
            if cell.text:
                given[script.student.id][question].append(cell)
    doubt = "the file has two different answers from this student"
    return [
        replace(script, cells={question: undecided_between(cells, doubt) for question, cells in given[id].items()})
        for id, script in first.items()
    ]

"""Class files in, and grade-book uploads out. Each outside system is a module here that defines `SYSTEM`."""

from __future__ import annotations

import importlib
import pkgutil
from collections.abc import Mapping
from pathlib import Path

from symopt.course.files import plain
from symopt.course.files.base import Counted, Export, System, Upload, require_no_stray_cells
from symopt.course.students import EMAIL_HEADERS, ID_HEADERS, Columns, Student, normal
from symopt.evidence import InputError
from symopt.tables import read_table


def systems() -> list[System]:
    modules = (importlib.import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__))
    return [module.SYSTEM for module in modules if hasattr(module, "SYSTEM")]


def uploads() -> dict[str, Upload]:
    return {name: write for system in systems() for name, write in system.uploads.items()}


def _names_students(cells: list[str]) -> bool:
    return any(normal(cell) in ID_HEADERS + EMAIL_HEADERS for cell in cells)


def _is_header(cells: list[str]) -> bool:
    return len(cells) > 1 and (_names_students(cells) or any(system.fit(cells) for system in systems()))


def read_export(path: Path, attempt: Counted = "last", same: Mapping[str, Student] | None = None) -> Export:
    """One script for each student."""
    wanted = (
        "the columns student, part and answer; or student and one for each part; "
        "or to be an untouched export with English headers"
    )
    columns = Columns(read_table(path, _is_header, wanted), same)
    if not columns.rows:
        raise InputError(f"{path}: there are no answers under the header")
    if columns.has("part"):
        return plain.one_answer_a_row(columns)
    require_no_stray_cells(columns.table)
    system = max(systems(), key=lambda each: each.fit(columns.names))
    return system.read(columns, attempt) if system.fit(columns.names) else plain.one_student_a_row(columns)


def read_roster(path: Path) -> list[Student]:
    columns = Columns(read_table(path, _names_students, "a column named student, ID number or email"))
    grade_books = (system.roster(columns) for system in systems() if system.roster)
    students = next(filter(None, grade_books), None) or list(plain.students(columns).values())
    if not students:
        raise InputError(f"{path}: there are no students under the header")
    return list({student.id: student for student in students}.values())

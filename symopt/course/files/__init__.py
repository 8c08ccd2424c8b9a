"""Class files in, and grade-book uploads out. Each outside system is a module here that defines `SYSTEM`."""

from __future__ import annotations

import importlib
import pkgutil
from collections.abc import Mapping
from pathlib import Path

from symopt.course.files import plain
from symopt.course.files.base import Export, Script, System, Total, require_no_stray_cells
from symopt.course.students import Columns, Student, names_students, normal
from symopt.evidence import InputError
from symopt.tables import read_table

__all__ = ["UPLOADS", "Export", "Script", "Total", "read_export"]

_MODULES = [importlib.import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)]
SYSTEMS: list[System] = [module.SYSTEM for module in _MODULES if hasattr(module, "SYSTEM")]
UPLOADS = {name: write for system in SYSTEMS for name, write in system.uploads.items()}


def _is_header(cells: list[str]) -> bool:
    names = set(map(normal, cells))
    return len(cells) > 1 and (names_students(cells) or any(system.recognizes(names) for system in SYSTEMS))


def read_export(path: Path, attempt: str = "last", same: Mapping[str, Student] | None = None) -> Export:
    """One script for each student. `attempt` says which of several counts: the first or the last."""
    wanted = (
        "the columns student, part and answer; or student and one for each part; "
        "or to be an untouched export with English headers"
    )
    columns = Columns(read_table(path, _is_header, wanted), same)
    if not columns.rows:
        raise InputError(f"{path}: there are no answers under the header")
    if "part" in columns.names:
        return plain.one_answer_a_row(columns)
    require_no_stray_cells(columns.table)
    for system in SYSTEMS:
        if system.recognizes(set(columns.names)):
            return system.read(columns, attempt)
    return plain.one_student_a_row(columns)

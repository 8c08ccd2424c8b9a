"""The files that carry a class's totals into a grade book."""

from __future__ import annotations

import html
from collections.abc import Callable
from dataclasses import dataclass

from symopt.course.storage import csv_bytes
from symopt.course.students import Student


@dataclass(frozen=True)
class Total:
    student: Student
    marks: float | None  # None until every part is settled, and without a finished attempt
    comment: str


def _moodle(column: str, totals: list[Total]) -> bytes:
    by_email = all(total.student.email or "@" in total.student.id for total in totals)
    rows: list[list[object]] = [["Email address" if by_email else "ID number", column, f"{column} feedback"]]
    for total in totals:
        name = (total.student.email or total.student.id) if by_email else total.student.id
        # Moodle shows imported feedback as HTML, and feedback may quote a student.
        rows.append([name, "-" if total.marks is None else total.marks, html.escape(total.comment, quote=False)])
    return csv_bytes(rows)


def _canvas(column: str, totals: list[Total]) -> bytes:
    rows: list[list[object]] = [["Student", "ID", "SIS User ID", "SIS Login ID", "Section", column]]
    for total in totals:
        student = total.student
        address = student.id if "@" in student.id else ""
        sis_id = "" if student.id in (address, student.canvas_id) else student.id
        login = student.email or address
        rows.append([student.name or student.id, student.canvas_id, sis_id, login, student.section, total.marks])
    return csv_bytes(rows)


UPLOADS: dict[str, Callable[[str, list[Total]], bytes]] = {"moodle.csv": _moodle, "canvas.csv": _canvas}

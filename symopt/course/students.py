"""Students, as rosters and exports name them."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from symopt.evidence import InputError
from symopt.tables import Altered, Row, Sheet, read_table

ID_HEADERS = ("student", "student id", "id number", "sis id", "sis user id", "student number", "username", "id")
EMAIL_HEADERS = ("email", "email address", "e mail", "sis login id")


@dataclass(frozen=True)
class Student:
    id: str
    name: str = ""
    email: str = ""
    canvas_id: str = ""
    section: str = ""

    @property
    def aliases(self) -> list[str]:
        return [each for each in (self.id, self.email) if each]


def normal(header: str) -> str:
    return " ".join(re.sub(r"[_-]", " ", header).casefold().split())


def clean_id(text: str) -> str:
    """Ids stay text. Only an address ignores case."""
    text = unicodedata.normalize("NFC", text.strip())
    return text.casefold() if re.fullmatch(r"[^@\s]+@[^@\s]+", text) else text


class Columns:
    """Finds columns by their headers. The first of a name counts, since a question may repeat it."""

    def __init__(self, table: Sheet) -> None:
        self.table, self.names = table, [normal(header) for header in table.header]

    def find(self, *names: str) -> int | None:
        return next((self.names.index(name) for name in names if name in self.names), None)

    def text(self, row: Row, *names: str) -> str:
        place = self.find(*names)
        return "" if place is None else row.cells[place].strip()

    def filled(self, *names: str, rows: list[Row] | None = None) -> str:
        """The first of these columns that names somebody in every row."""
        rows = self.table.rows if rows is None else rows
        present = [name for name in names if name in self.names]
        for name in present:
            if all(
                self.text(row, name) not in ("", "-", "anonymous")
                and not isinstance(row.cells[self.names.index(name)], Altered)
                for row in rows
            ):
                return name
        if not present:
            raise InputError(
                f"{self.table.path}: no column says whose answers these are. It needs one named student, "
                "or an email address"
            )
        row = next(
            row
            for row in rows
            if self.text(row, present[0]) in ("", "-", "anonymous")
            or isinstance(row.cells[self.names.index(present[0])], Altered)
        )
        raise self.table.error(
            row,
            f"the column {self.table.header[self.names.index(present[0])]!r} names no student. Fill it in, "
            "or delete the row",
        )

    def student(self, row: Row, by: str) -> Student:
        name = (
            self.text(row, "name", "full name")
            or f"{self.text(row, 'first name')} {self.text(row, 'last name', 'surname')}".strip()
        )
        return Student(
            clean_id(self.text(row, by)),
            name,
            clean_id(self.text(row, *EMAIL_HEADERS)),
            section=self.text(row, "section"),
        )


def names_students(cells: list[str]) -> bool:
    return any(normal(cell) in ID_HEADERS + EMAIL_HEADERS for cell in cells)


def read_roster(path: Path) -> list[Student]:
    table = read_table(path, names_students, "a column named student, ID number or email")
    columns = Columns(table)
    rows = [row for row in table.rows if row.cells[0].strip() != "Points Possible"]
    is_gradebook = columns.find("sis user id") is not None  # there, the column Student holds names
    by = columns.filled(
        *(name for name in ID_HEADERS + EMAIL_HEADERS if not (is_gradebook and name == "student")), rows=rows
    )
    students: dict[str, Student] = {}
    for row in rows:
        student = columns.student(row, by)
        if students.setdefault(student.id, student) != student:
            raise table.error(row, f"two different students have the id {student.id!r}: correct one")
    if not students:
        raise InputError(f"{path}: there are no students under the header")
    return list(students.values())

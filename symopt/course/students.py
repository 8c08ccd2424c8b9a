"""Students, as rosters and exports name them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping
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
        return [each for each in (self.id, self.email, self.canvas_id and f"Canvas {self.canvas_id}") if each]


def normal(header: str) -> str:
    return " ".join(re.sub(r"[_-]", " ", header).casefold().split())


def clean_id(text: str) -> str:
    """Ids stay text. Only an address ignores case."""
    text = unicodedata.normalize("NFC", text.strip())
    return text.casefold() if re.fullmatch(r"[^@\s]+@[^@\s]+", text) else text


def _names_somebody(cell: str) -> bool:
    return any(map(str.isalnum, cell)) and cell.strip() != "anonymous" and not isinstance(cell, Altered)


def _are_different(a: Student, b: Student) -> bool:
    """Two rows with one id. An address is one person's, however they type their name."""
    pairs = [(a.email, b.email), (a.canvas_id, b.canvas_id), *[(a.name, b.name)] * ("@" not in a.id)]
    return any(first and second and normal(first) != normal(second) for first, second in pairs)


class Columns:
    """Finds columns by their headers. The first of a name counts, since a question may repeat it."""

    def __init__(self, table: Sheet, same: Mapping[str, Student] | None = None) -> None:
        self.same = same or {}  # whom an id really stands for
        self.table, self.names = table, [normal(header) for header in table.header]

    def find(self, *names: str) -> int | None:
        return next((self.names.index(name) for name in names if name in self.names), None)

    def text(self, row: Row, *names: str) -> str:
        place = self.find(*names)
        return "" if place is None else row.cells[place].strip()

    def students(self, *names: str, rows: list[Row] | None = None, canvas_id: str = "") -> dict[int, Student]:
        """By row number. Each is named by the first of these columns that their own row fills in, so that one
        student's missing id renames nobody else."""
        places = [self.names.index(name) for name in names if name in self.names]
        if not places:
            raise InputError(
                f"{self.table.path}: no column says whose answers these are. It needs one named student, "
                "or an email address"
            )
        found: dict[int, Student] = {}
        known: dict[str, Student] = {}
        for row in self.table.rows if rows is None else rows:
            named = [row.cells[place] for place in places if _names_somebody(row.cells[place])]
            if not named:
                raise self.table.error(
                    row, f"the column {self.table.header[places[0]]!r} names no student. Fill it in, or delete the row"
                )
            student = found[row.number] = self._student(row, named[0], canvas_id)
            for alias in student.aliases:
                if (earlier := known.setdefault(alias, student)).id != student.id:
                    raise self.table.error(
                        row, f"{alias!r} belongs to both {earlier.id!r} and {student.id!r}: correct one"
                    )
                if _are_different(earlier, student):
                    raise self.table.error(row, f"two different students have the id {student.id!r}: correct one")
        return found

    def _student(self, row: Row, id: str, canvas_id: str) -> Student:
        if clean_id(id) in self.same:
            return self.same[clean_id(id)]
        name = (
            self.text(row, "name", "full name", *["student"] * bool(canvas_id))
            or f"{self.text(row, 'first name')} {self.text(row, 'last name', 'surname')}".strip()
        )
        email = self.text(row, *EMAIL_HEADERS)
        return Student(
            clean_id(id),
            name,
            clean_id(email) if _names_somebody(email) else "",
            self.text(row, canvas_id) if canvas_id else "",
            self.text(row, "section"),
        )


def renaming(earlier: Mapping[str, str], new: Mapping[str, str]) -> dict[str, str]:
    """An id that is paired with nothing, or with itself, stands for itself again."""
    merged = {clean_id(given): clean_id(meant) for given, meant in (*earlier.items(), *new.items())}
    return {given: meant for given, meant in merged.items() if meant not in ("", given)}


def identified(same: Mapping[str, str], expected: list[Student]) -> dict[str, Student]:
    known = {alias: student for student in expected for alias in student.aliases}
    for given, meant in same.items():
        if expected and meant not in known:
            raise InputError(f"--same {given}={meant}: nobody on the roster has the id or the address {meant!r}")
    return {given: known.get(meant, Student(meant)) for given, meant in same.items()}


def names_students(cells: list[str]) -> bool:
    return any(normal(cell) in ID_HEADERS + EMAIL_HEADERS for cell in cells)


def read_roster(path: Path) -> list[Student]:
    table = read_table(path, names_students, "a column named student, ID number or email")
    columns = Columns(table)
    rows = [row for row in table.rows if row.cells[0].strip() != "Points Possible"]
    is_gradebook = columns.find("sis user id") is not None  # there, the column Student holds names
    headers = (name for name in ID_HEADERS + EMAIL_HEADERS if not (is_gradebook and name == "student"))
    students = columns.students(*headers, rows=rows, canvas_id="id" * is_gradebook)
    if not students:
        raise InputError(f"{path}: there are no students under the header")
    return list({student.id: student for student in students.values()}.values())

"""Students, as rosters and exports name them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass

from symopt.evidence import InputError
from symopt.tables import Altered, Row, Sheet, Stored

ID_HEADERS = ("student", "student id", "id number", "sis id", "sis user id", "student number", "username", "id")
EMAIL_HEADERS = ("email", "email address", "e mail", "sis login id")
SPREADSHEET_DIGITS = 15  # a longer number is rounded
_SUMMARY = re.compile(r"(?:(?:grand|sub|class|overall|group) ?)?(?:totals?|averages?|median)(?: ?\(\d+\))?:?")
_SUMMARY_OR_NAME = re.compile(r"(?:sum|mean|count):?")
GRADE_BOOK_ROW = re.compile(r"points possible|muted|manual posting.*")  # under the header of Canvas's


@dataclass(frozen=True)
class Student:
    id: str
    name: str = ""
    email: str = ""
    canvas_id: str = ""
    section: str = ""

    @property
    def address(self) -> str:
        """Canvas's login id stands in `email`, and need not be an address."""
        return next((each for each in (self.email, self.id) if "@" in each), "")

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
    pairs = [(a.email, b.email), (a.canvas_id, b.canvas_id)]
    if "@" not in a.id:
        pairs.append((a.name, b.name))
    return any(first and second and normal(first) != normal(second) for first, second in pairs)


def are_two_people(a: Student, b: Student) -> bool:
    """One id in two files. Each system writes a name in its own order, and may leave out a middle name."""
    if a.address and a.address == b.address:
        return False
    first, second = (set(re.findall(r"\w+", normal(each.name))) for each in (a, b))
    is_named_by_name = " " in a.id
    return not (first <= second or second <= first) or bool(is_named_by_name and a.address and b.address)


def _is_rounded(id: str) -> bool:
    is_too_long = isinstance(id, Stored) and len(id) > SPREADSHEET_DIGITS
    return is_too_long or bool(re.fullmatch(r"\d(?:[.,]\d+)?[eE]\+\d+", id.strip()))


class Columns:
    """Finds columns by their headers. The first of a name counts, since a question may repeat it."""

    def __init__(self, table: Sheet, same: Mapping[str, Student] | None = None) -> None:
        self.same = same or {}  # whom an id really stands for
        self.table, self.names = table, [normal(header) for header in table.header]
        self.rows = [row for row in table.rows if not self._is_about_the_class(row)]

    def _is_about_the_class(self, row: Row) -> bool:
        """Such a row has its label first, or in the place of an id, and names nobody."""
        ids = [id for name in ID_HEADERS + EMAIL_HEADERS if _names_somebody(id := self.text(row, name))]
        labels = map(normal, ids or [next(cell for cell in row.cells if cell.strip())])
        return all(_SUMMARY.fullmatch(label) or GRADE_BOOK_ROW.fullmatch(label) for label in labels)

    def is_used(self, place: int) -> bool:
        return bool(self.names[place]) or any(row.cells[place].strip() for row in self.rows)

    def has(self, *names: str) -> bool:
        return all(name in self.names for name in names)

    def find(self, *names: str) -> int | None:
        return next((self.names.index(name) for name in names if name in self.names), None)

    def text(self, row: Row, *names: str) -> str:
        place = self.find(*names)
        return "" if place is None else row.cells[place].strip()

    def students(self, *names: str, canvas_id: str = "") -> dict[int, Student]:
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
        first_rows: dict[str, Row] = {}
        for row in self.rows:
            named = [row.cells[place] for place in places if _names_somebody(row.cells[place])]
            if not named:
                raise self.table.error(
                    row, f"the column {self.table.header[places[0]]!r} names no student. Fill it in, or delete the row"
                )
            self._require_an_id(row, named[0])
            student = found[row.number] = self._student(row, named[0], canvas_id)
            self._require_one_person(first_rows.setdefault(clean_id(named[0]), row), row, named[0], places)
            for alias in student.aliases:
                if (earlier := known.setdefault(alias, student)).id != student.id:
                    raise self.table.error(
                        row, f"{alias!r} belongs to both {earlier.id!r} and {student.id!r}: correct one"
                    )
                if _are_different(earlier, student):
                    raise self.table.error(row, f"two different students have the id {student.id!r}: correct one")
        return found

    def _require_an_id(self, row: Row, id: str) -> None:
        if _is_rounded(id):
            raise self.table.error(
                row,
                f"a spreadsheet has rounded the id {id.strip()!r}, so students cannot be told apart. "
                "Use the original file, or format that column as text and enter the ids again",
            )
        if _SUMMARY_OR_NAME.fullmatch(normal(id)) and row is self.rows[-1]:
            raise self.table.error(
                row, f"{id.strip()!r} looks like a summary. Delete the row; or, if it is a student's, move it up"
            )

    def _require_one_person(self, earlier: Row, row: Row, id: str, places: list[int]) -> None:
        """Two rows with one id must agree in the other columns that say who it is."""
        if "@" in id:
            return
        for place in places:
            first, second = earlier.cells[place], row.cells[place]
            if _names_somebody(first) and _names_somebody(second) and normal(first) != normal(second):
                header = self.table.header[place]
                raise self.table.error(
                    row,
                    f"two different students have the id {id.strip()!r}: the column {header!r} has {first!r} in row "
                    f"{earlier.number}, and {second!r} here. Correct one; or, if the ids are names, "
                    "call their column name",
                )

    def require_no_namesakes(self, students: Mapping[int, Student]) -> None:
        """For a file with a row for each student, where nothing else shows that a name stands for two."""
        if sum(name in self.names for name in ID_HEADERS + EMAIL_HEADERS) > 1:
            return
        first_rows: dict[str, int] = {}
        for row in self.rows:
            id = students[row.number].id
            if " " in id and first_rows.setdefault(id, row.number) != row.number:
                raise self.table.error(
                    row,
                    f"{id!r} is in row {first_rows[id]} too, and may be two students with one name. "
                    "Name students by an id or an email address, or keep one row",
                )

    def _student(self, row: Row, id: str, canvas_id: str) -> Student:
        if clean_id(id) in self.same:
            return self.same[clean_id(id)]
        whole = self.text(row, "name", "student") if canvas_id else self.text(row, "name", "full name")
        name = whole or f"{self.text(row, 'first name')} {self.text(row, 'last name', 'surname')}".strip()
        email = self.text(row, *EMAIL_HEADERS)
        return Student(
            clean_id(id),
            unicodedata.normalize("NFC", name),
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

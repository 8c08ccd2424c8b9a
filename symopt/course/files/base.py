"""What every outside system's module takes and gives."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from symopt.course.cells import Cell
from symopt.course.students import Columns, Student, normal
from symopt.tables import Sheet

Counted = Literal["first", "last"]  # which of a student's finished attempts
STRAY_CELLS = "it has more cells than the header. Put quotation marks around an answer that holds a comma"


@dataclass
class Script:
    """One attempt by one student."""

    student: Student
    cells: dict[str, Cell]  # by question
    row: int = 0
    note: str = ""
    is_finished: bool = True
    time: str = ""  # or the number of the attempt
    attempted: bool = True


@dataclass
class Export:
    platform: str
    questions: list[str]
    scripts: list[Script]
    rows: dict[str, int] = field(default_factory=dict)  # where a file with one answer in each row first names a part
    split: Callable[[Cell, int], list[Cell]] | None = None  # if the platform may join several answers in one cell
    unordered: list[list[str]] = field(default_factory=list)  # each question's blanks, in no certain order


@dataclass(frozen=True)
class Total:
    student: Student
    marks: float | None  # None until every part is settled, and without a finished attempt
    comment: str


Upload = Callable[[str, list[Total]], bytes]  # takes the name of the grade book's column


@dataclass(frozen=True)
class System:
    signatures: list[set[str]]  # headers, in their normal form: a file with all those of one set is this system's
    read: Callable[[Columns, Counted], Export]
    uploads: Mapping[str, Upload] = field(default_factory=dict)  # by the name of the file
    roster: Callable[[Columns], list[Student] | None] | None = None  # gives None unless the file is its grade book

    def fit(self, headers: Iterable[str]) -> int:
        """How many headers say that a file is this system's."""
        names = set(map(normal, headers))
        return max((len(each) for each in self.signatures if each <= names), default=0)


def titled(columns: Columns, places: Iterable[int]) -> dict[str, int]:
    """The places by title. Headers can repeat, so a later one is numbered."""
    titles: dict[str, int] = {}
    for place in places:
        title = " ".join(columns.table.header[place].split()) or "untitled"
        titles[f"{title} (column {place + 1})" if title in titles else title] = place
    return titles


def require_no_stray_cells(table: Sheet) -> None:
    for row in table.rows:
        if any(map(str.strip, row.cells[len(table.header) :])):
            raise table.error(row, STRAY_CELLS)

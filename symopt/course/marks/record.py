"""The one file of a marks folder that is the truth: what was asked, answered, marked and decided."""

from __future__ import annotations

from dataclasses import dataclass, field

from symopt.course.files.base import Counted
from symopt.course.marks.submissions import Submissions
from symopt.course.sheets.identity import Questions
from symopt.course.storage import Written
from symopt.course.students import Student
from symopt.grading.inputs import Input
from symopt.grading.marking import Verdict
from symopt.render.document import Illustration, Option, Passage

VERSION = 2
SHARED, PERSONAL = (
    "g",
    "p",
)  # how a group id starts; a personal group holds one essay, or one lost answer


@dataclass(frozen=True)
class PartInfo:
    id: str
    marks: float
    fingerprint: str
    input: Input = Input.TEXT


@dataclass(frozen=True)
class Entry:
    student: str
    part: str
    answer: str
    verdict: Verdict
    score: float | None
    read_as: str | None = None
    mistakes: tuple[str, ...] = ()
    feedback: str = ""
    explanation: str = ""
    evidence: str | None = None
    variant: str = ""
    group: str = ""  # of equal answers that need a person, or are incorrect
    decided: str | None = None  # the reason that a person gave, which students do not see
    comment: str = ""  # from that person, for the student


@dataclass(frozen=True)
class Attendance:
    student: Student
    attempted: bool = True
    note: str = ""


@dataclass(frozen=True)
class Printed:
    """A question as a paper has it."""

    number: int  # of its exercise
    letter: str
    statement: tuple[Passage, ...]
    question: tuple[Passage, ...]
    options: tuple[Option, ...] = ()
    rubric: tuple[Passage, ...] = ()  # for markers only
    statement_figure: str = ""  # its name among the record's figures
    question_figure: str = ""


@dataclass(frozen=True)
class Wording:
    statement: str
    question: str
    right_answer: str = ""  # as a sentence
    printed: Printed | None = None  # older records lack it, until the class is marked again


@dataclass(frozen=True)
class Decision:
    part: str
    variant: str
    fingerprint: str  # of the question that it was made for
    answers: list[str]
    students: list[str]  # who gave them; none if version 1 stored it, and it has not met its answers since
    share: float  # of the part's marks
    reason: str
    comment: str = ""
    is_override: bool = False  # it is about one student, and outranks a decision on their group


@dataclass(frozen=True)
class Settings:
    """What a folder remembers of the command line. Paths start at the folder, so that the two can move together."""

    sheet: str = ""
    variants: str = ""
    roster: list[Student] = field(default_factory=list)
    column: str = ""  # in the grade book
    with_keys: bool = False
    attempt: Counted = "last"
    same: dict[str, str] = field(default_factory=dict)  # ids in the file of answers that stand for other ids


@dataclass(frozen=True)
class Record:
    version: int
    title: str
    parts: list[PartInfo]
    students: list[Attendance]
    entries: list[Entry]  # as symopt marked them, before any decision
    wordings: dict[str, dict[str, Wording]]  # by part, then by variant
    settings: Settings = field(default_factory=Settings)
    questions: Questions = field(default_factory=Questions)
    submissions: Submissions = field(default_factory=Submissions)
    decisions: list[Decision] = field(default_factory=list)  # a later one replaces an earlier one
    changed: list[str] = field(default_factory=list)  # by the last command
    files: Written | None = field(default_factory=dict)  # those derived from it; version 1 did not keep them
    figures: dict[str, Illustration] = field(default_factory=dict)  # each once, however many questions show it

    @property
    def out_of(self) -> float:
        return sum(part.marks for part in self.parts)


@dataclass(frozen=True)
class Decisions:
    """A copy in a file of their own, since they are what marking again cannot bring back."""

    version: int
    decisions: list[Decision]


EMPTY = Record(VERSION, "", [], [], [], {})

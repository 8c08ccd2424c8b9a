"""A marks folder as version 1 stored it, and the record that says the same."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field, replace

from symopt.course.cells import Cell
from symopt.course.files.base import Counted, Script
from symopt.course.marks import decisions, record
from symopt.course.marks.record import PERSONAL, SHARED, Attendance, Entry, PartInfo, Settings, Wording
from symopt.course.marks.submissions import UNNAMED, Row, Source, Submissions
from symopt.course.sheets.identity import Asked, AskedPart, Questions
from symopt.grading.marking import Verdict


@dataclass(frozen=True)
class Record:
    title: str
    parts: list[PartInfo]
    students: list[Attendance]
    entries: list[Entry]
    questions: dict[str, dict[str, Wording]] = field(default_factory=dict)
    matching: dict[str, str] = field(default_factory=dict)
    column: str = ""
    with_keys: bool = False
    attempt: Counted = "last"
    same: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Decision:
    part: str
    variant: str
    fingerprint: str
    answers: list[str]
    student: str | None  # None settled every shared group that held one of the answers
    share: float
    reason: str


@dataclass(frozen=True)
class Decisions:
    decisions: list[Decision]


def upgraded_decision(old: Decision, marked: record.Record) -> record.Decision:
    new = record.Decision(old.part, old.variant, old.fingerprint, old.answers, [], old.share, old.reason)
    if old.student:
        return replace(new, students=[old.student], is_override=True)
    if not any((part.id, part.fingerprint) == (old.part, old.fingerprint) for part in marked.parts):
        return new
    alike = [entry for entry in marked.entries if (entry.part, entry.variant) == (old.part, old.variant)]
    groups = {e.group for e in alike if e.answer in old.answers and e.score is None and e.group.startswith(SHARED)}
    members = [entry for entry in alike if entry.group in groups]
    answers = dict.fromkeys([*old.answers, *(entry.answer for entry in members)])
    return replace(new, answers=list(answers), students=[entry.student for entry in members])


def _submissions(old: Record) -> Submissions:
    """Why a cell was in doubt was not kept, so whatever went to review stays there until its file is marked again."""
    by_part = Source(UNNAMED, {part.id: part.id for part in old.parts})
    slots = {part: slot for slot, part in by_part.parts().items()}
    cells: dict[str, dict[str, Cell]] = defaultdict(dict)
    for entry in old.entries:
        doubt = entry.explanation if entry.verdict is Verdict.REVIEW else ""
        cells[entry.student][slots[entry.part]] = Cell(
            entry.answer, doubt, is_personal=entry.group.startswith(PERSONAL)
        )
    # All the answers of an unfinished attempt went to review.
    finished = {entry.student for entry in old.entries if entry.verdict not in (Verdict.REVIEW, Verdict.BLANK)}
    scripts = [
        Script(each.student, cells[each.student.id], note=each.note, is_finished=each.student.id in finished)
        for each in old.students
        if each.attempted
    ]
    return Submissions([by_part, Source(UNNAMED, old.matching)], [Row(0, script) for script in scripts])


def _with_zeros_grouped(entries: list[Entry]) -> list[Entry]:
    """By their text, until the class is marked again."""
    labels = [
        (SHARED, (e.part, e.variant, e.score, decisions.spaced(e.answer)))
        if e.verdict in (Verdict.INCORRECT, Verdict.INVALID) and not e.group
        else None
        for e in entries
    ]
    return decisions.with_groups(entries, labels)


def upgraded(old: Record) -> record.Record:
    exercises: dict[str, Asked] = {}
    for part in old.parts:
        exercise, _, name = part.id.partition(".")
        exercises.setdefault(exercise, Asked(None, {})).parts[name] = AskedPart(part.fingerprint)
    roster = [each.student for each in old.students if not each.attempted]
    return record.Record(
        record.VERSION,
        old.title,
        old.parts,
        old.students,
        _with_zeros_grouped(old.entries),
        old.questions,
        Settings(roster=roster, column=old.column, with_keys=old.with_keys, attempt=old.attempt, same=old.same),
        Questions(exercises),
        _submissions(old),
        files=None,
    )

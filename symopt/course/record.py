"""The outcome of marking a class, and the decisions that people have made on top of it."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from symopt.course.storage import load_stored
from symopt.course.students import Student

RECORD_VERSION = DECISIONS_VERSION = 1
RECORD_FILE, DECISIONS_FILE = "record.json", "decisions.json"
SHARED, PERSONAL = "g", "p"  # how a group id starts; a personal group holds one student, whose answer is lost


@dataclass(frozen=True)
class PartInfo:
    id: str
    marks: float
    fingerprint: str


@dataclass(frozen=True)
class Entry:
    student: str
    part: str
    answer: str
    verdict: str
    score: float | None
    read_as: str | None = None
    mistakes: tuple[str, ...] = ()
    feedback: str = ""
    explanation: str = ""
    evidence: str | None = None
    variant: str = ""
    group: str = ""  # of equal answers that need a person
    decided: str | None = None  # the reason that a person gave


@dataclass(frozen=True)
class Attendance:
    student: Student
    attempted: bool = True
    note: str = ""


@dataclass(frozen=True)
class Wording:
    statement: str
    question: str


@dataclass(frozen=True)
class Record:
    version: int
    title: str
    parts: list[PartInfo]
    students: list[Attendance]
    entries: list[Entry]  # as symopt marked them, before any decision
    questions: dict[str, dict[str, Wording]] = field(default_factory=dict)  # by part, then by variant
    matching: dict[str, str] = field(default_factory=dict)
    column: str = ""  # in the grade book
    with_keys: bool = False
    attempt: str = "last"  # which finished one counts
    same: dict[str, str] = field(default_factory=dict)  # ids in the file of answers that stand for other ids


@dataclass(frozen=True)
class Decision:
    part: str
    variant: str
    fingerprint: str  # of the question that it was made for
    answers: list[str]
    student: str | None  # None settles every student who gave one of the answers
    share: float  # of the part's marks
    reason: str


@dataclass(frozen=True)
class Decisions:
    version: int
    decisions: list[Decision]  # a later one replaces an earlier one


def load_record(folder: Path) -> Record | None:
    return load_stored(folder / RECORD_FILE, Record, RECORD_VERSION) if (folder / RECORD_FILE).exists() else None


def load_decisions(folder: Path | None) -> Decisions:
    if folder is None or not (folder / DECISIONS_FILE).exists():
        return Decisions(DECISIONS_VERSION, [])
    return load_stored(folder / DECISIONS_FILE, Decisions, DECISIONS_VERSION)


def settled(record: Record, decisions: Decisions) -> tuple[list[Entry], list[Decision]]:
    """The entries with the decisions applied, and the decisions that no longer fit any answer."""
    parts = {part.id: part for part in record.parts}
    by_answer: dict[tuple[str, str, str], list[Entry]] = defaultdict(list)
    for entry in record.entries:
        by_answer[entry.part, entry.variant, entry.answer].append(entry)
    by_group: dict[str, Decision] = {}
    by_student: dict[tuple[str, str], Decision] = {}
    unused = []
    for decision in decisions.decisions:
        fits = decision.part in parts and parts[decision.part].fingerprint == decision.fingerprint
        found = [
            entry
            for answer in decision.answers
            for entry in by_answer.get((decision.part, decision.variant, answer), ())
            if fits
        ]
        found = [
            entry
            for entry in found
            if (entry.student == decision.student if decision.student else entry.group.startswith(SHARED))
        ]
        by_group |= {entry.group: decision for entry in found if decision.student is None}
        by_student |= {(entry.student, entry.part): decision for entry in found if decision.student}
        unused += [decision] * (not found)

    def applied(entry: Entry) -> Entry:
        decision = by_student.get((entry.student, entry.part)) or by_group.get(entry.group)
        if decision is None:
            return entry
        verdict, score = (
            "correct" if decision.share == 1 else "incorrect",
            round(decision.share * parts[entry.part].marks, 10),
        )
        feedback = "Marked by your instructor."
        return replace(
            entry,
            verdict=verdict,
            score=score,
            mistakes=() if decision.share == 1 else entry.mistakes,
            feedback=feedback,
            evidence=None,
            decided=decision.reason,
        )

    return list(map(applied, record.entries)), unused


def pile(entries: list[Entry]) -> dict[str, list[Entry]]:
    """What still needs a person, by group, the largest first."""
    groups: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        if entry.score is None:
            groups[entry.group].append(entry)
    return dict(sorted(groups.items(), key=lambda item: -len(item[1])))


def changes(before: list[Entry], after: list[Entry]) -> list[str]:
    def shown(entry: Entry | None) -> str:
        return "absent" if entry is None else entry.verdict + ("" if entry.score is None else f" ({entry.score:g})")

    old, new = ({(entry.student, entry.part): entry for entry in entries} for entries in (before, after))
    pairs = ((place, shown(old.get(place)), shown(new.get(place))) for place in {**new, **old})
    return [f"{student}, {part}: {a} -> {b}" for (student, part), a, b in pairs if a != b]

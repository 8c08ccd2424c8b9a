"""Sums over settled entries: each student's standing, and how each part went. Nothing here touches a file."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from symopt.course.marks import decisions
from symopt.course.marks.decisions import Groups
from symopt.course.marks.record import Attendance, Entry, PartInfo, Record
from symopt.course.students import Student
from symopt.grading.inputs import Input
from symopt.grading.marking import Verdict
from symopt.render.document import Option


@dataclass(frozen=True)
class Standing:
    attendance: Attendance
    entries: list[Entry]
    may_hand_in: bool = False

    @property
    def student(self) -> Student:
        return self.attendance.student

    @property
    def open_parts(self) -> int:
        return sum(entry.score is None for entry in self.entries)

    @property
    def so_far(self) -> float:
        return round(sum(entry.score or 0 for entry in self.entries), 10)

    @property
    def total(self) -> float | None:
        """None until every part is settled and no answer can follow, and for somebody who made no attempt."""
        took_part = self.attendance.attempted or any(entry.decided is not None for entry in self.entries)
        return self.so_far if took_part and not self.open_parts and not self.may_hand_in else None

    @property
    def status(self) -> str:
        if self.open_parts:
            return f"{self.open_parts} to review"
        if self.may_hand_in:
            return "may still hand in"
        return "no attempt" if self.total is None else "final"

    @property
    def comment(self) -> str:
        if self.total is None:
            return "Not final: some answers are still to be reviewed." if self.open_parts else "No attempt."
        notable = (entry for entry in self.entries if entry.verdict is not Verdict.CORRECT or entry.comment)
        return " ".join(f"{e.part}: {e.feedback} {e.comment}".strip() for e in notable) or "All correct."


def standings(record: Record, entries: list[Entry], may_hand_in: Collection[str] = ()) -> list[Standing]:
    own: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        own[entry.student].append(entry)
    return [Standing(each, own[each.student.id], each.student.id in may_hand_in) for each in record.students]


@dataclass(frozen=True)
class Mistake:
    """One way to be wrong: a named mistake, in whichever variant, or else one group of equal answers."""

    codes: tuple[str, ...]
    groups: Groups

    @property
    def count(self) -> int:
        return sum(map(len, self.groups.values()))


@dataclass(frozen=True)
class Summary:
    part: PartInfo
    mean: float | None
    verdicts: Counter[Verdict]
    mistakes: list[Mistake]  # the commonest first
    options: dict[str, int]  # how many chose each, by its label


def _mistakes(entries: list[Entry]) -> list[Mistake]:
    found: dict[object, Mistake] = {}
    wrong = (entry for entry in entries if entry.verdict is Verdict.INCORRECT and entry.group)
    for id, group in decisions.groups(wrong).items():
        codes = group[0].mistakes
        found.setdefault(codes or id, Mistake(codes, {})).groups[id] = group
    return sorted(found.values(), key=lambda mistake: -mistake.count)


def option_counts(options: Iterable[Option], entries: Iterable[Entry]) -> dict[str, int]:
    """Of one part's entries, before any decision. An answer that names options for certain is read as their labels."""
    chosen = Counter(label for e in entries if e.score is not None for label in (e.read_as or "").split(", "))
    return {option.label: chosen[option.label] for option in options}


def _summary(record: Record, part: PartInfo, entries: list[Entry]) -> Summary:
    scores = [entry.score for entry in entries if entry.score is not None]
    mean = sum(scores) / len(scores) if scores else None
    verdicts, mistakes = (
        Counter(entry.verdict for entry in entries),
        [] if part.input is Input.ESSAY else _mistakes(entries),
    )
    printed = next((each.printed for each in record.wordings.get(part.id, {}).values()), None)
    own = (entry for entry in record.entries if entry.part == part.id)
    return Summary(part, mean, verdicts, mistakes, option_counts(printed.options, own) if printed else {})


def summaries(record: Record, entries: list[Entry]) -> list[Summary]:
    present = {each.student.id for each in record.students if each.attempted}
    by_part: dict[str, list[Entry]] = defaultdict(list)
    for entry in (entry for entry in entries if entry.student in present):
        by_part[entry.part].append(entry)
    return [_summary(record, part, by_part[part.id]) for part in record.parts]

"""A person's decisions on groups of answers, and overrides for single students."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from symopt.course import record as records
from symopt.course.publishing import publish
from symopt.course.record import Decision, Entry, Record
from symopt.course.sheet import choose_from
from symopt.course.storage import stored_bytes, write_files
from symopt.course.students import clean_id
from symopt.evidence import InputError


def open_record(folder: Path) -> Record:
    record = records.load_record(folder)
    if record is None:
        raise InputError(f"{folder} holds no marks: run symopt grade with --out {folder} first")
    return record


def _share(ruling: str, marks: float) -> float:
    try:
        points = {"correct": marks, "incorrect": 0.0}[ruling] if ruling.isalpha() else float(ruling)
    except (KeyError, ValueError):
        points = -1.0
    if not 0 <= points <= marks:
        raise InputError(
            f"{ruling!r} is not a mark for this part: give correct, incorrect, or a number from 0 to {marks:g}"
        )
    return points / marks if marks else float(ruling == "correct")


def _decide(
    folder: Path, record: Record, entries: list[Entry], student: str | None, ruling: str, reason: str
) -> list[str]:
    part = next(part for part in record.parts if part.id == entries[0].part)
    answers = list(dict.fromkeys(entry.answer for entry in entries))
    decision = Decision(
        part.id, entries[0].variant, part.fingerprint, answers, student, _share(ruling, part.marks), reason
    )
    before = records.load_decisions(folder)
    after = replace(before, decisions=[*before.decisions, decision])
    write_files({folder / records.DECISIONS_FILE: stored_bytes(after)})
    changed = records.changes(*(records.settled(record, each)[0] for each in (before, after)))
    publish(record, after, folder, changed)
    return changed


def decide_group(folder: Path, group: str, ruling: str, reason: str) -> list[str]:
    """Returns what changed."""
    record = open_record(folder)
    entries = [entry for entry in record.entries if entry.group == group and group]
    if not entries:
        raise InputError(f"{folder} has no group {group!r}: symopt review {folder} lists them")
    return _decide(
        folder, record, entries, entries[0].student if group.startswith(records.PERSONAL) else None, ruling, reason
    )


def override(folder: Path, student: str, part: str, ruling: str, reason: str) -> list[str]:
    record, student = open_record(folder), clean_id(student)
    for name, known in (
        (student, [each.student.id for each in record.students]),
        (part, [each.id for each in record.parts]),
    ):
        if name not in known:
            raise InputError(
                f"{folder} has no {'part' if name is part else 'student'} {name!r}: {choose_from(name, known)}"
            )
    return _decide(
        folder, record, [e for e in record.entries if (e.student, e.part) == (student, part)], student, ruling, reason
    )

"""The files that come out of grading: the marks table, grade-book uploads, feedback pages and the report."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from symopt.course import record as records
from symopt.course.files import UPLOADS, Total
from symopt.course.record import Attendance, Decisions, Entry, PartInfo, Record
from symopt.course.storage import csv_bytes, file_stem, json_bytes, stored_bytes, write_files
from symopt.evidence import InputError
from symopt.render.formats import templates

JSON_VERSION = 1
COMMONEST = 5
VERDICTS = ("correct", "follow-through", "incorrect", "blank", "invalid", "review")


@dataclass(frozen=True)
class Standing:
    attendance: Attendance
    entries: list[Entry]

    @property
    def open_parts(self) -> int:
        return sum(entry.score is None for entry in self.entries)

    @property
    def total(self) -> float | None:
        """None until every part is settled, and for somebody who made no attempt."""
        took_part = self.attendance.attempted or any(entry.decided is not None for entry in self.entries)
        return round(sum(entry.score or 0 for entry in self.entries), 10) if took_part and not self.open_parts else None

    @property
    def status(self) -> str:
        return f"{self.open_parts} to review" if self.open_parts else "no attempt" if self.total is None else "final"

    @property
    def comment(self) -> str:
        if self.total is None:
            return "Not final: some answers are still to be reviewed." if self.open_parts else "No attempt."
        return (
            " ".join(f"{entry.part}: {entry.feedback}" for entry in self.entries if entry.verdict != "correct")
            or "All correct."
        )


def standings(record: Record, entries: list[Entry]) -> list[Standing]:
    own: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        own[entry.student].append(entry)
    return [Standing(each, own[each.student.id]) for each in record.students]


def marks_json(record: Record, entries: list[Entry]) -> dict[str, Any]:
    people = [
        {"student": s.attendance.student.id, "total": s.total, "status": s.status, "note": s.attendance.note}
        for s in standings(record, entries)
    ]
    return {"version": JSON_VERSION, "title": record.title, "marks": list(map(vars, entries)), "students": people}


def _table(record: Record, everyone: list[Standing]) -> bytes:
    header = ["student", "name", *(part.id for part in record.parts), "total", "status", "note"]
    rows = (
        [
            s.attendance.student.id,
            s.attendance.student.name,
            *(e.score for e in s.entries),
            s.total,
            s.status,
            s.attendance.note,
        ]
        for s in everyone
    )
    return csv_bytes([header, *rows], mark_encoding=True)


def summary(part: PartInfo, entries: list[Entry]) -> dict[str, Any]:
    scores = [entry.score for entry in entries if entry.score is not None]
    wrong = [entry for entry in entries if entry.verdict == "incorrect"]
    return {
        "part": part,
        "mean": sum(scores) / len(scores) if scores else None,
        "verdicts": Counter(entry.verdict for entry in entries),
        "mistakes": Counter(code for entry in wrong for code in entry.mistakes).most_common(COMMONEST),
        "answers": Counter(
            (entry.read_as or entry.answer, entry.variant, entry.mistakes) for entry in wrong
        ).most_common(COMMONEST),
    }


def summaries(record: Record, entries: list[Entry]) -> list[dict[str, Any]]:
    present = {each.student.id for each in record.students if each.attempted}
    by_part: dict[str, list[Entry]] = defaultdict(list)
    for entry in (entry for entry in entries if entry.student in present):
        by_part[entry.part].append(entry)
    return [summary(part, by_part[part.id]) for part in record.parts]


def _page(folder: Path, attendance: Attendance) -> Path:
    return folder / "feedback" / f"{file_stem(attendance.student.id)}.html"


def withdraw_pages(before: Record, now: Record, folder: Path) -> None:
    """A page for somebody who is no longer listed would go on showing old marks."""
    for path in {_page(folder, each) for each in before.students} - {_page(folder, each) for each in now.students}:
        path.unlink(missing_ok=True)


def check_folder(folder: Path, inputs: list[Path]) -> None:
    """Refuses to replace a file that grading did not write."""
    is_ours, given = (folder / records.RECORD_FILE).exists(), {path.resolve() for path in inputs}
    for path in (folder / name for name in ("report.html", "marks.csv", *UPLOADS, "marks.json")):
        if path.resolve() in given or (path.exists() and not is_ours):
            raise InputError(f"{path} would be replaced by the marks: move it, or choose another --out")


def publish(record: Record, decisions: Decisions, folder: Path, changed: list[str]) -> None:
    entries, unused = records.settled(record, decisions)
    everyone, page = standings(record, entries), templates().get_template("feedback.html")
    shared = {"record": record, "out_of": sum(part.marks for part in record.parts)}
    files = {_page(folder, s.attendance): page.render(standing=s, **shared).encode() for s in everyone}
    report = (
        templates()
        .get_template("report.html")
        .render(
            everyone=everyone,
            parts=summaries(record, entries),
            pile=records.pile(entries),
            changed=changed,
            unused=unused,
            verdicts=VERDICTS,
            **shared,
        )
    )
    totals = [Total(s.attendance.student, s.total, s.comment) for s in everyone]
    files |= {
        folder / "report.html": report.encode(),
        folder / "marks.csv": _table(record, everyone),
        **{folder / name: write(record.column or record.title, totals) for name, write in UPLOADS.items()},
        folder / "marks.json": json_bytes(marks_json(record, entries)),
        folder / records.RECORD_FILE: stored_bytes(record),
    }
    write_files(files)

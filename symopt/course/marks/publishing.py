"""The files that derive from a record: the marks table, grade-book uploads, feedback pages and the report."""

from __future__ import annotations

from typing import Any

from symopt.course.files import UPLOADS, Total
from symopt.course.marks import decisions, totals
from symopt.course.marks.record import VERSION, Decisions, Entry, Record
from symopt.course.marks.totals import Standing
from symopt.course.storage import csv_bytes, file_stem, json_bytes, stored_bytes
from symopt.render.formats import templates

JSON_VERSION = 1
PAGES, DECISIONS_FILE = "feedback", "decisions.json"


def marks_json(record: Record) -> dict[str, Any]:
    return _as_json(record, decisions.settled(record))


def _as_json(record: Record, entries: list[Entry]) -> dict[str, Any]:
    people = [
        {"student": s.attendance.student.id, "total": s.total, "status": s.status, "note": s.attendance.note}
        for s in totals.standings(record, entries)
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


def derived_files(record: Record) -> dict[str, bytes]:
    """By their paths within the folder."""
    entries = decisions.settled(record)
    everyone, page = totals.standings(record, entries), templates().get_template("feedback.html")
    shared = {"record": record, "out_of": record.out_of}
    pages = {
        f"{PAGES}/{file_stem(s.attendance.student.id)}.html": page.render(standing=s, **shared).encode()
        for s in everyone
    }
    report = (
        templates()
        .get_template("report.html")
        .render(
            everyone=everyone,
            parts=totals.summaries(record, entries),
            pile=decisions.pile(entries),
            unused=decisions.unused(record),
            verdicts=totals.VERDICTS,
            **shared,
        )
    )
    sums = [Total(s.attendance.student, s.total, s.comment) for s in everyone]
    return {
        DECISIONS_FILE: stored_bytes(Decisions(VERSION, record.decisions)),
        "marks.csv": _table(record, everyone),
        **{name: write(record.settings.column or record.title, sums) for name, write in UPLOADS.items()},
        "marks.json": json_bytes(_as_json(record, entries)),
        "report.html": report.encode(),
        **pages,
    }

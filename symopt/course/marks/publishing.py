"""The files that derive from a record: the marks table, grade-book uploads, feedback pages and the report."""

from __future__ import annotations

from typing import Any

from symopt.course.files import uploads
from symopt.course.files.base import Total
from symopt.course.marks import decisions, totals
from symopt.course.marks.record import VERSION, Decisions, Entry, Record
from symopt.course.marks.totals import Standing
from symopt.course.storage import csv_bytes, file_stem, json_bytes, stored_bytes
from symopt.grading.marking import Verdict
from symopt.render.formats import templates

JSON_VERSION = 1
PAGES, DECISIONS_FILE = "feedback", "decisions.json"


def marks_json(record: Record) -> dict[str, Any]:
    return _as_json(record, decisions.settled(record))


def _as_json(record: Record, entries: list[Entry]) -> dict[str, Any]:
    people = [
        {"student": s.student.id, "total": s.total, "status": s.status, "note": s.attendance.note}
        for s in totals.standings(record, entries)
    ]
    return {"version": JSON_VERSION, "title": record.title, "marks": list(map(vars, entries)), "students": people}


def _table(record: Record, everyone: list[Standing]) -> bytes:
    header = ["student", "name", *(part.id for part in record.parts), "total", "status", "note"]
    rows = [
        [s.student.id, s.student.name, *(entry.score for entry in s.entries), s.total, s.status, s.attendance.note]
        for s in everyone
    ]
    return csv_bytes([header, *rows], mark_encoding=True)


def grade_book(record: Record, everyone: list[Standing]) -> dict[str, bytes]:
    """The marks table and each system's upload, by their names."""
    sums = [Total(s.student, s.total, s.comment) for s in everyone]
    column = record.settings.column or record.title
    return {"marks.csv": _table(record, everyone), **{name: write(column, sums) for name, write in uploads().items()}}


def derived_files(record: Record) -> dict[str, bytes]:
    """By their paths within the folder."""
    entries = decisions.settled(record)
    everyone, page = totals.standings(record, entries), templates().get_template("feedback.html")
    shared = {"record": record, "out_of": record.out_of}
    pages = {f"{PAGES}/{file_stem(s.student.id)}.html": page.render(standing=s, **shared).encode() for s in everyone}
    report = templates().get_template("report.html")
    overview = {"parts": totals.summaries(record, entries), "pile": decisions.pile(entries), "verdicts": list(Verdict)}
    return {
        DECISIONS_FILE: stored_bytes(Decisions(VERSION, record.decisions)),
        **grade_book(record, everyone),
        "marks.json": json_bytes(_as_json(record, entries)),
        "report.html": report.render(everyone=everyone, unused=decisions.unused(record), **overview, **shared).encode(),
        **pages,
    }

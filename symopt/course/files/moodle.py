"""Moodle: a quiz's Responses download, and the grade book's import."""

from __future__ import annotations

import html
import re
from dataclasses import replace

from symopt.course.cells import Cell, from_spreadsheet
from symopt.course.files import attempts
from symopt.course.files.base import Counted, Export, Script, System, Total, titled
from symopt.course.storage import csv_bytes
from symopt.course.students import Columns, Student, normal
from symopt.evidence import InputError
from symopt.grading.channels import Channel

NO_ANSWER = "-"
FINISHED = ("finished", "submitted")
NOT_STARTED = ("", "not started")
ESSAY = Channel.FLATTENS_SCRIPTS  # no download tells an essay from a short answer
_STACK_SEED = re.compile(r"Seed: \d+(?:; |$)")
_STACK_INPUT = re.compile(r"(?:^|(?<=; ))(\w+): (.*?) \[(?:score|valid|invalid)\](?=; |$)", re.DOTALL)
_SIGNATURES = [{state, time} for state in ("state", "status") for time in ("started", "started on", "completed")]


def _read(columns: Columns, attempt: Counted) -> Export:
    numbers = {
        n: int(found[1]) for n, name in enumerate(columns.names) if (found := re.fullmatch(r"response (\d+)", name))
    }
    titles = titled(columns, sorted(numbers, key=numbers.__getitem__))
    if not titles:
        raise InputError(
            f"{columns.table.path}: this Moodle report has no responses. Download Results > Responses, "
            "with the response column ticked"
        )
    # Every download but the HTML table passes its cells through PHP's strip_tags.
    channel = Channel.DIRECT if columns.table.is_html else Channel.STRIPS_TAGS
    inputs = {title: _input_names([row.cells[n] for row in columns.rows]) for title, n in titles.items()}
    questions = {title: [f"{title} [{name}]" for name in names] or [title] for title, names in inputs.items()}
    who, scripts = columns.students("id number", "email address", "username"), []
    for row in columns.rows:
        script = _attempt(who[row.number], columns.text(row, "status", "state"))
        for title, n in titles.items():
            script.cells.update(zip(questions[title], _response(row.cells[n], inputs[title], channel), strict=True))
        scripts.append(replace(script, row=row.number, time=columns.text(row, "completed")))
    every_question = [question for each in questions.values() for question in each]
    return Export("Moodle", every_question, attempts.chosen(scripts, attempt))


def _attempt(student: Student, state: str) -> Script:
    if normal(state) in FINISHED:
        return Script(student, {})
    if normal(state) in NOT_STARTED:
        return Script(student, {}, note="no attempt", is_finished=False, attempted=False)
    return Script(student, {}, note=f"the attempt is not finished ({state})", is_finished=False)


def _response(text: str, inputs: list[str], channel: Channel) -> list[Cell]:
    """A cell for each input of a STACK question, or one for any other question."""
    count = len(inputs) or 1
    if text.strip() == NO_ANSWER:
        return [Cell()] * count
    if not text.strip():
        return [_lost("", channel)] * count
    if not inputs and not _STACK_SEED.match(text):
        cell = from_spreadsheet(text) if Channel.STRIPS_TAGS in channel else Cell(text.strip())
        return [cell.through(channel | ESSAY)]
    given = _stack_inputs(text)
    if not given:
        return [_lost(text, channel)] * count
    # STACK leaves out a blank input, and strip_tags may have eaten one.
    missing = _lost("", channel) if Channel.STRIPS_TAGS in channel else Cell()
    return [Cell(given[name], channel=channel) if name in given else missing for name in inputs]


def _lost(text: str, channel: Channel) -> Cell:
    if Channel.STRIPS_TAGS in channel:
        doubt = "this download drops text from a < onwards: download the responses as an HTML table, and grade that"
    else:
        doubt = "the download does not show this answer: look at the attempt in Moodle"
    return Cell(text, doubt, is_personal=True, channel=channel)


def _stack_inputs(text: str) -> dict[str, str]:
    seed = _STACK_SEED.match(text)
    inputs = _STACK_INPUT.findall(text[seed.end() :]) if seed else []
    return {name: re.sub(r"%(e|pi)\b", r"\1", value) for name, value in inputs}


def _input_names(column: list[str]) -> list[str]:
    return sorted({name for text in column for name in _stack_inputs(text)}, key=lambda name: (len(name), name))


def _upload(column: str, totals: list[Total]) -> bytes:
    by_email = all(total.student.address for total in totals)
    rows: list[list[object]] = [["Email address" if by_email else "ID number", column, f"{column} feedback"]]
    for total in totals:
        if total.marks is not None:  # an empty cell or a dash would clear the grade that is there
            name = total.student.address if by_email else total.student.id
            rows.append([name, total.marks, html.escape(total.comment, quote=False)])  # feedback is shown as HTML
    return csv_bytes(rows)


SYSTEM = System(_SIGNATURES, _read, {"moodle.csv": _upload})

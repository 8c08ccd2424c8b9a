"""The content of results.json. Gradescope has no pending state, so a part that needs a person has no score."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from symopt.course.cells import Cell
from symopt.course.marks.record import Entry, Record
from symopt.course.service.examiner import Preview
from symopt.grading.marking import NO_ANSWER, is_blank

Json = dict[str, Any]
OUR_FAILURE = "The autograder did not finish. This is no zero: a person has to mark your answers. Tell your instructor."


def echo(cell: Cell, preview: Preview) -> str:
    if preview.problem:
        return f"This could not be read: {preview.problem}."
    if preview.read_as:
        return f"read as {preview.read_as}"
    return NO_ANSWER if is_blank(cell.text) else "Received as you typed it."


def readable(lines: list[str], is_readable: bool) -> Json:
    """The only test that students see at once, so nothing in it may depend on a key."""
    return _test("Answers readable", "\n".join(lines)) | {
        "status": "passed" if is_readable else "failed",
        "visibility": "visible",
    }


def marked(visible: Json, record: Record, hidden: Collection[str] = ()) -> Json:
    """The keys of the `hidden` parts would give a word problem's function away."""
    marks = {part.id: part.marks for part in record.parts}
    entries = (replace(each, explanation="") if each.part in hidden else each for each in record.entries)
    tests = [_part(entry, marks[entry.part]) for entry in entries]
    return _results(visible, tests, [entry.part for entry in record.entries if entry.score is None])


def unmarked(visible: Json, parts: list[str], reason: str) -> Json:
    return _results(visible, [_waiting(part, f"Not marked: {reason}") for part in parts], parts)


def _test(name: str, output: str) -> Json:
    return {"name": name, "output": output, "output_format": "text", "visibility": "after_published"}


def _waiting(part: str, output: str) -> Json:
    return _test(f"{part} (not marked yet: needs a person)", output) | {"status": "failed", "tags": ["review"]}


def _part(entry: Entry, marks: float) -> Json:
    output = "\n".join(filter(None, [entry.read_as and f"Read as: {entry.read_as}", entry.feedback, entry.explanation]))
    if entry.score is None:
        return _waiting(entry.part, output)
    return _test(entry.part, output) | {"score": entry.score, "max_score": marks}


def _results(visible: Json, parts: list[Json], waiting: list[str]) -> Json:
    tests = [visible, *(test | {"number": str(n)} for n, test in enumerate(parts, 1))]
    if waiting:
        text = f"The total is not final: {', '.join(waiting)} must be marked by a person."
        tests.append(_test("Provisional total", text) | {"status": "failed", "score": 0, "max_score": 0})
    return {
        "version": 1,
        "stdout_visibility": "hidden",
        "test_name_format": "text",
        "tests": tests,
        "extra_data": {"needs_review": waiting},
    }

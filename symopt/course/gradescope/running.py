"""What runs inside Gradescope: marking one submission within its time and memory."""

from __future__ import annotations

import json
import time
from pathlib import Path

from symopt.course.cells import Cell
from symopt.course.files.base import Script
from symopt.course.gradescope import results
from symopt.course.gradescope.results import Json
from symopt.course.gradescope.submission import submitted
from symopt.course.marks.scoring import grade
from symopt.course.service.service import Item, Service
from symopt.course.service.workers import Limits, Stopped
from symopt.course.sheets import assignments, sheet
from symopt.course.storage import json_bytes, write_files
from symopt.course.students import Student, clean_id
from symopt.evidence import InputError
from symopt.grading.inputs import Input
from symopt.tables import read_text

# By default Gradescope gives ten minutes and 768 MB, and a zero to a run that is not over by then.
MARKING_SECONDS = 480
WORKER_MEGABYTES = 450
SHARE = 1 / 6  # of the time that is left, for one task


class _ServiceWithDeadline(Service):
    """One hard answer must leave time for the others."""

    def __init__(self, deadline: float) -> None:
        super().__init__(workers=1, forks=True)
        self.deadline = deadline

    def limits(self, paper: sheet.Sheet) -> Limits:
        own, share = super().limits(paper), int(SHARE * (self.deadline - time.monotonic()))
        if share < 1:
            raise Stopped("the autograder ran out of time")
        return Limits(min(own.seconds, share), min(own.megabytes, WORKER_MEGABYTES))


def _student(root: Path, paper: sheet.Sheet, known: assignments.Assignments | None) -> Student:
    users = json.loads(read_text(root / "submission_metadata.json"))["users"]
    group = [Student(clean_id(user["email"])) for user in users]
    if known and assignments.random_exercises(paper):
        for member in group:
            if not known.find(member):
                raise InputError(
                    f"No paper was handed to {member.id}, so its numbers are unknown. Tell your instructor."
                )
    if len({tuple(assignments.variants_of(paper, known, member).values()) for member in group}) > 1:
        raise InputError("The members of this group have different numbers: submit one by one.")
    return group[0]


def mark_submission(root: Path) -> Json:
    deadline = time.monotonic() + MARKING_SECONDS
    paper = sheet.load(root / "source" / "sheet.toml")
    known = assignments.load_for(paper, root / "source" / "sheet.variants.json")
    essays = [part for each in paper.exercises for part, ask in each.parts.items() if ask.input is Input.ESSAY]
    try:
        student, (cells, remarks) = _student(root, paper, known), submitted(root / "submission", paper.graded, essays)
    except InputError as error:
        return results.unmarked(results.readable([f"Not marked. {error}"], False), paper.graded, str(error))
    variants = assignments.variants_of(paper, known, student)
    items = [Item(part, variant) for exercise, variant in variants.items() for part in exercise.graded]
    cells = dict.fromkeys(paper.graded, Cell()) | cells
    with _ServiceWithDeadline(deadline - MARKING_SECONDS / 2) as service:
        previews = {item.part: service.read(paper, item, cells[item.part]) for item in items}
    with _ServiceWithDeadline(deadline) as service:
        record = grade(paper, [Script(student, cells)], known, service)
    lines = remarks + [f"{part}: {results.echo(cells[part], preview)}" for part, preview in previews.items()]
    is_readable = not remarks and not any(preview.problem for preview in previews.values())
    hidden = [part for exercise in paper.exercises if exercise.form.hide for part in exercise.parts]
    return results.marked(results.readable(lines, is_readable), record, hidden)


def run(root: Path) -> None:
    """If this fails, the results that run_autograder has put there beforehand stay."""
    write_files({root / "results" / "results.json": json_bytes(mark_submission(root))})

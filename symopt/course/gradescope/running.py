"""What runs inside Gradescope: marking one submission within its time and memory."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from symopt.course.files import Script
from symopt.course.gradescope import results
from symopt.course.gradescope.echo import echoes
from symopt.course.gradescope.results import Json
from symopt.course.gradescope.submission import submitted
from symopt.course.marks.scoring import grade
from symopt.course.service.workers import Failure, Workers, workers
from symopt.course.sheets import assignments, sheet
from symopt.course.storage import json_bytes, write_files
from symopt.course.students import Student, clean_id
from symopt.evidence import InputError
from symopt.tables import read_text

# By default Gradescope gives ten minutes and 768 MB, and a zero to a run that is not over by then.
MARKING_SECONDS = 480
WORKER_MEGABYTES = 450


class _WorkersWithDeadline(Workers):
    """Each task gets a share of the time that is left, so that one hard answer leaves time for the others."""

    def __init__(self, inner: Workers, deadline: float) -> None:
        super().__init__(inner.pool, inner.count)
        self.deadline = deadline

    def run(
        self,
        function: Callable[..., Any],
        tasks: Sequence[tuple[Any, ...]],
        seconds: float | Sequence[float],
        label: str = "",
    ) -> list[Any]:
        limits = seconds if isinstance(seconds, Sequence) else [seconds] * len(tasks)
        found = []
        for done, (task, limit) in enumerate(zip(tasks, limits, strict=True)):
            share = (self.deadline - time.monotonic()) // (len(tasks) - done + 2)  # a failed task is tried twice more
            if share < 1:
                found.append(Failure("the autograder ran out of time"))
            else:
                found += super().run(function, [task], min(limit, share))
        return found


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
    parts = [part for _, part, _ in paper.graded()]
    try:
        student, (cells, remarks) = _student(root, paper, known), submitted(root / "submission", parts)
    except InputError as error:
        return results.unmarked(results.readable([f"Not marked. {error}"], False), parts, str(error))
    with workers(1, min(paper.form.megabytes, WORKER_MEGABYTES)) as pool:
        variants = assignments.variants_of(paper, known, student)
        read = echoes(paper, variants, cells, _WorkersWithDeadline(pool, deadline - MARKING_SECONDS / 2))
        record = grade(paper, [Script(student, cells)], known, _WorkersWithDeadline(pool, deadline))
    lines = remarks + [f"{part}: {echo.text}" for part, echo in read.items()]
    is_readable = not remarks and all(echo.is_readable for echo in read.values())
    return results.marked(results.readable(lines, is_readable), record)


def run(root: Path) -> None:
    """If this fails, the results that run_autograder has put there beforehand stay."""
    write_files({root / "results" / "results.json": json_bytes(mark_submission(root))})

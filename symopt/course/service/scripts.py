"""What a worker does with answers: reading one, marking them part by part, and grouping equal ones."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

from symopt.course.cells import Cell
from symopt.course.service.examiner import Preview, examiner_of, without_key
from symopt.course.service.follow_through import Answered, followed
from symopt.course.sheets.sheet import Exercise
from symopt.course.sheets.variants import Variant
from symopt.grading import grouping
from symopt.grading.marking import Mark, Verdict

Answers = tuple[tuple[str, Cell], ...]  # one student's to one exercise, in the order in which they follow through
Marks = dict[str, Mark]  # by part


def preview(exercise: Exercise, part: str, variant: Variant, cell: Cell) -> Preview:
    return examiner_of(exercise, part, variant).read(cell)


def has_key(exercise: Exercise, part: str, variant: Variant) -> bool:
    return examiner_of(exercise, part, variant).key is not None


def solve(exercise: Exercise, parts: list[str], variant: Variant) -> None:
    for part in parts:
        has_key(exercise, part, variant)


@lru_cache(maxsize=4096)
def _answered(exercise: Exercise, part: str, variant: Variant, cell: Cell) -> Answered:
    readings, mark = examiner_of(exercise, part, variant).mark(cell)
    return Answered(part, mark, readings)


def mark_scripts(
    exercise: Exercise, variant: Variant, scripts: list[Answers], keyless: dict[str, str], is_invalid_zero: bool
) -> list[Marks]:
    """`keyless` has the parts whose key is out of reach, and why."""
    says_nothing = [Verdict.BLANK, Verdict.INVALID] if is_invalid_zero else [Verdict.BLANK]

    def marked(answers: Answers) -> Marks:
        marks: Marks = {}
        before: list[Answered] = []
        for part, cell in answers:
            if part in keyless:
                marks[part] = without_key(cell, keyless[part])
                continue
            answer = _answered(exercise, part, variant, cell)
            marks[part] = followed(exercise, variant, answer, before)
            if marks[part].verdict not in says_nothing and has_key(exercise, part, variant):
                before.append(replace(answer, mark=marks[part]))
        return marks

    return list(map(marked, scripts))


def equal_groups(exercise: Exercise, part: str, variant: Variant, cells: list[Cell]) -> list[int]:
    key = examiner_of(exercise, part, variant).key
    if key is None:
        return list(range(len(cells)))
    answers = [_answered(exercise, part, variant, replace(cell, doubt="")) for cell in cells]
    # Equal first readings are not enough, since another reading may be right.
    tagged = [(each.readings.first if each.readings else None, each.mark.verdict) for each in answers]
    return grouping.equal_groups(tagged, key.question)

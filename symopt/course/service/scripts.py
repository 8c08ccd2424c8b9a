"""What a worker does in grading: marking scripts part by part, and grouping equal answers."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

from symopt.course.cells import Cell
from symopt.course.service.follow_through import Answered, followed
from symopt.course.service.solutions import result_and_key
from symopt.course.sheets.sheet import Exercise, Variant, from_source
from symopt.evidence import InputError, Undecided
from symopt.grading import grouping, marking
from symopt.grading.marking import Mark, Verdict, for_review
from symopt.notation.prose import plain


@lru_cache(maxsize=4096)
def _answered(exercise: Exercise, part: str, variant: Variant, cell: Cell) -> Answered:
    result, key = result_and_key(exercise, part, variant)
    if cell.doubt:
        return Answered(part, for_review(cell.doubt), None)
    if key is None:
        assert isinstance(result, Undecided)
        return Answered(part, _without_key(cell, plain(result.reason)), None)
    readings, mark = marking.read_and_mark(cell.text, key, cell.channel)
    return Answered(part, mark, readings)


def _without_key(cell: Cell, reason: str) -> Mark:
    if marking.is_blank(cell.text) and not cell.doubt:
        return Mark(Verdict.BLANK, feedback=marking.NO_ANSWER)
    return for_review(f"the key is undecided: {reason}")


def mark_scripts(
    source: str, place: int, variant: Variant, scripts: list[dict[str, Cell]], keyless: dict[str, str]
) -> list[dict[str, Mark]] | tuple[str, str]:
    """`keyless` gives the parts whose key is out of reach. Returns a part and why, if it cannot be asked."""
    sheet, marked = from_source(source), []
    exercise = sheet.exercises[place]
    says_nothing = [Verdict.BLANK, Verdict.INVALID] if sheet.form.invalid == "zero" else [Verdict.BLANK]
    for script in scripts:
        marks: dict[str, Mark] = {}
        before: list[Answered] = []
        for part, cell in script.items():
            if part in keyless:
                marks[part] = _without_key(cell, keyless[part])
                continue
            try:
                answer = _answered(exercise, part, variant, cell)
            except InputError as error:
                return part, str(error)
            marks[part] = followed(exercise, variant, answer, before)
            if marks[part].verdict not in says_nothing and result_and_key(exercise, part, variant)[1]:
                before.append(replace(answer, mark=marks[part]))
        marked.append(marks)
    return marked


def equal_groups(source: str, place: int, part: str, variant: Variant, cells: list[Cell]) -> list[int]:
    """For each cell, the place of the first one that means the same as an answer to that part."""
    exercise = from_source(source).exercises[place]
    key = result_and_key(exercise, part, variant)[1]
    answers = [_answered(exercise, part, variant, replace(cell, doubt="")) for cell in cells] if key else []
    # Equal first readings are not enough, since another reading may be right.
    tagged = [(each.readings.first if each.readings else None, each.mark.verdict) for each in answers]
    leaders = grouping.equal_groups(tagged, key.question) if key else list(range(len(cells)))
    by_text: dict[str, int] = {}
    return [by_text.setdefault(" ".join(cell.text.split()), n) for cell, n in zip(cells, leaders, strict=True)]

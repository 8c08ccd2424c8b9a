"""A part as a marker needs it: its name, its question with one student's numbers, and its key or rubric."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

from symopt.course.service.service import Item, Refusal
from symopt.course.service.solutions import without_rubric
from symopt.course.sheets.sheet import Sheet as ParsedSheet
from symopt.grading.inputs import Input
from symopt.render import document
from symopt.web import workers
from symopt.web.marker.records import edition_of
from symopt.web.models import Sheet


@dataclass(frozen=True)
class Asked:
    exercise: document.Exercise
    key: document.Text
    rubric: tuple[document.Passage, ...] = ()
    model: tuple[document.Passage, ...] = ()  # the author's solution of a manual part

    @property
    def part(self) -> document.Part:
        return self.exercise.parts[0]


def asked(sheet: Sheet, item: Item) -> Asked:
    """A question that cannot be asked must still get its mark from a person."""
    try:
        return _asked(edition_of(sheet).parsed, item)
    except Refusal as refusal:
        part = document.Part(item.part, document.paragraph(f"This question cannot be asked: {refusal.reason}"))
        return Asked(document.Exercise(item.exercise, (), (part,)), (), ())


@lru_cache(maxsize=1024)
def _asked(sheet: ParsedSheet, item: Item) -> Asked:
    service = workers.service()
    question = service.question(sheet, item)
    if question.parts[0].input is not Input.ESSAY:
        return Asked(question, service.solution(sheet, item, with_steps=False).part.answer)
    rubric = service.rubric(sheet, item)
    return Asked(question, (), rubric, without_rubric(service.solution(sheet, item).part, rubric).passages)


def names(sheet: Sheet) -> dict[str, str]:
    """Each part's number and letter on the paper, with its id."""
    return {
        part: f"{number}({document.letter(place)}) {part}" if len(exercise.parts) > 1 else f"{number} {part}"
        for number, exercise in enumerate(edition_of(sheet).parsed.exercises, 1)
        for place, part in enumerate(exercise.parts)
    }

"""A part as a marker needs it: its name, its question with one student's numbers, and its key or rubric."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

from symopt.course.service.service import Item, Refusal
from symopt.course.sheets.sheet import Sheet as ParsedSheet
from symopt.render import document
from symopt.web import workers
from symopt.web.marker.records import edition_of
from symopt.web.models import Sheet


@dataclass(frozen=True)
class Asked:
    exercise: document.Exercise
    key: document.Text
    rubric: tuple[document.Passage, ...]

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
    key = service.solution(sheet, item, with_steps=False).part.answer
    return Asked(service.question(sheet, item), key, service.rubric(sheet, item))


def names(sheet: Sheet) -> dict[str, str]:
    """Each part's number and letter on the paper, with its id."""
    return {
        part: f"{number}({document.letter(place)}) {part}"
        for number, exercise in enumerate(edition_of(sheet).parsed.exercises, 1)
        for place, part in enumerate(exercise.parts)
    }

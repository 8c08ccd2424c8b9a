"""A student's sheet, as its page shows it."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

from symopt.course.service.service import Item
from symopt.course.service.solutions import without_rubric
from symopt.evidence import InputError
from symopt.grading.inputs import Input
from symopt.render import document
from symopt.render.hints import Hint
from symopt.web import workers
from symopt.web.models import Draw
from symopt.web.student import papers, previews
from symopt.web.student.answers import Sent
from symopt.web.student.outcomes import Outcome, outcomes
from symopt.web.student.stages import Stage
from symopt.web.student.turns import Busy

BETWEEN_OPTIONS = ", "
UNASKED = document.paragraph("This question cannot be asked with your numbers. Please tell your instructor.")
Unsaved = Mapping[str, tuple[Sent, str]]  # by part, what a plain form sent, and why it was not saved


@dataclass(frozen=True)
class Part:
    asked: document.Part
    outcome: Outcome | None  # none where it takes no answer
    text: str = ""
    reading: str = ""  # markup
    notice: str = ""
    hints: tuple[Hint, ...] = ()
    has_more_hints: bool = False
    solution: document.Part | None = None

    @property
    def chosen(self) -> list[str]:
        return self.text.split(BETWEEN_OPTIONS)


@dataclass(frozen=True)
class Exercise:
    asked: document.Exercise
    draw: Draw
    parts: list[Part]


@lru_cache(maxsize=4096)
def _question(edition: int | None, item: Item) -> document.Exercise:
    try:
        return workers.service().question(papers.edition(edition).parsed, item)
    except InputError:  # whose message is for the author, and may show what is hidden
        return document.Exercise(item.exercise, (), (document.Part(item.part, UNASKED),))


@lru_cache(maxsize=1024)
def _hints(edition: int | None, item: Item) -> tuple[Hint, ...]:
    return workers.service().hint(papers.edition(edition).parsed, item)


@lru_cache(maxsize=256)
def _solution(edition: int | None, item: Item) -> document.Part:
    sheet, service = papers.edition(edition).parsed, workers.service()
    solved = service.solution(sheet, item, figures="svg").part
    rubric = service.rubric(sheet, item) if solved.input is Input.ESSAY else ()
    return without_rubric(solved, rubric)


def exercises(stage: Stage, unsaved: Unsaved) -> list[Exercise]:
    draws, sheet = papers.draws_of(stage.paper), stage.paper.sheet
    found, shown = outcomes(stage, list(draws.values())), []
    for id, exercise in papers.exercises(sheet).items():
        asked = [_question(sheet.edition_id, Item(part, draws[id].variant)) for part in exercise.parts]
        parts = [Part(each.parts[0], found.get(each.parts[0].id)) for each in asked]
        parts = [_with_help(_with_answer(each, stage, draws[id], unsaved), stage, draws[id]) for each in parts]
        shown.append(Exercise(max(asked, key=lambda each: len(each.statement)), draws[id], parts))
    return shown


def _with_answer(part: Part, stage: Stage, draw: Draw, unsaved: Unsaved) -> Part:
    last = part.outcome and part.outcome.last
    sent, notice = unsaved.get(part.asked.id) or (Sent(last.text, reading=last.reading) if last else Sent(""), "")
    part = replace(part, text=sent.text, notice=notice)
    if sent.text and part.asked.input is Input.TEXT and part.outcome and part.outcome.is_open:
        with suppress(Busy):
            item, paper = Item(part.asked.id, draw.variant), stage.paper
            preview = previews.read(paper.person_id, paper.sheet.edition_id, item, sent.text)
            return replace(part, reading=previews.markup(preview, sent.text, sent.reading))
    return part


def _with_help(part: Part, stage: Stage, draw: Draw) -> Part:
    edition, item = stage.paper.sheet.edition_id, Item(part.asked.id, draw.variant)
    if part.asked.question == UNASKED:
        return replace(part, outcome=None)
    if stage.is_practice and part.asked.input is not Input.ESSAY:
        count = draw.hints.get(item.part, 0)
        ladder = _hints(edition, item) if count else ()
        part = replace(part, hints=ladder[:count], has_more_hints=not count or count < len(ladder))
    if stage.offers_solutions and item.part in draw.solutions:
        return replace(part, solution=_solution(edition, item), has_more_hints=False)
    return part

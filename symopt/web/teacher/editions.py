"""Adding an edition to a sheet, and moving all that is stored to the ids that its questions have there."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from django.db.models import QuerySet
from pydantic import TypeAdapter

from symopt.course.marks.submissions import Submissions
from symopt.course.sheets import identity
from symopt.course.sheets.identity import Questions
from symopt.course.storage import stored_bytes
from symopt.evidence import InputError
from symopt.web import workers
from symopt.web.models import Answer, Draw, Edition, Image, Person, Sheet
from symopt.web.teacher import drafts
from symopt.web.teacher.drafts import Draft


@dataclass(frozen=True)
class Moves:
    """The id that each exercise and part is to have."""

    exercises: dict[str, str] = field(default_factory=dict)
    parts: dict[str, str] = field(default_factory=dict)

    def exercise(self, id: str) -> str:
        return self.exercises.get(id, id)

    def part(self, id: str) -> str:
        exercise, _, name = id.partition(".")
        return self.parts.get(id, f"{self.exercise(exercise)}.{name}")

    def order(self, draw: Draw, old: Edition) -> tuple[str, ...]:
        """Follow-through keeps the order in which a student met the parts."""
        met = (draw.in_order(each.graded) for each in old.parsed.exercises if each.id == draw.exercise)
        return tuple(map(self.part, next(met, draw.order)))


@dataclass(frozen=True)
class Prepared:
    """All that workers had to find out about a draft, so that publishing it is one short transaction."""

    title: str
    questions: str
    images: dict[str, str]  # each name in the sheet, with that of its file
    moves: Moves = field(default_factory=Moves)
    marked_again: list[str] = field(default_factory=list)


def first_of(sheet: Sheet) -> Prepared:
    reading = Draft.of(sheet).read()
    if not reading.sheet:
        raise InputError(f"The sheet has a mistake, so it cannot be published: {reading.problem}")
    questions = workers.aside("drafts").run(partial(identity.compare, Questions(), reading.sheet)).questions
    return Prepared(drafts.title_of(reading.sheet, sheet), stored_bytes(questions).decode(), reading.images)


def add(sheet: Sheet, prepared: Prepared, by: Person, reason: str = "") -> None:
    """Of the draft, to a sheet that is locked."""
    list(sheet.papers.select_for_update(no_key=True).order_by("pk").values_list("pk"))  # answers on their way wait
    number = sheet.editions.count() + 1
    edition = sheet.editions.create(number=number, text=sheet.draft, questions=prepared.questions, by=by, reason=reason)
    for name, file in prepared.images.items():
        image = sheet.images.get(name=file)
        edition.images.add(image if name == file else Image.objects.create(name=name, content=image.content))
    if sheet.edition:
        _keep_orders(sheet.edition, prepared.moves)
    _move(sheet, prepared.moves, edition)
    Answer.objects.filter(draw__paper__sheet=sheet, counts=True, part__in=prepared.marked_again).update(mark=None)
    sheet.edition, sheet.title = edition, prepared.title
    sheet.save(update_fields=["edition", "title"])


def _keep_orders(old: Edition, moves: Moves) -> None:
    alike, answered = defaultdict(list), Answer.objects.filter(draw__paper__sheet=old.sheet_id).values("draw")
    for draw in Draw.objects.filter(pk__in=answered).only("exercise", "order"):
        alike[moves.order(draw, old)].append(draw.pk)
    for order, draws in alike.items():
        Draw.objects.filter(pk__in=draws).update(order=order)


def _rename(rows: QuerySet[Any], column: str, names: Mapping[str, str]) -> None:
    """In two steps, since two questions may swap their ids."""
    changed = {old: new for old, new in names.items() if old != new}
    for old, new in changed.items():
        rows.filter(**{column: old}).update(**{column: f" {new}"})
    for new in changed.values():
        rows.filter(**{column: f" {new}"}).update(**{column: new})


def _move(sheet: Sheet, moves: Moves, edition: Edition) -> None:
    draws, answers = Draw.objects.filter(paper__sheet=sheet), Answer.objects.filter(draw__paper__sheet=sheet)
    _rename(draws, "exercise", moves.exercises)
    for rows in (answers, sheet.decisions.all()):
        _rename(rows, "part", {part: moves.part(part) for part in rows.values_list("part", flat=True).distinct()})
    if any(old != new for old, new in moves.parts.items()):
        helped = [draw for draw in draws.only("hints", "solutions") if draw.hints or draw.solutions]
        for draw in helped:
            draw.hints = {moves.part(part): count for part, count in draw.hints.items()}
            draw.solutions = list(map(moves.part, draw.solutions))
        Draw.objects.bulk_update(helped, ["hints", "solutions"], batch_size=200)
    for export in sheet.exports.exclude(submissions="").defer("content"):
        moved = TypeAdapter(Submissions).validate_json(export.submissions).renamed(moves.parts)
        sheet.exports.filter(pk=export.pk).update(submissions=stored_bytes(moved, None).decode(), edition=edition)

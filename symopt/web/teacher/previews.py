"""A draft as its students would see it, with its keys or its solutions, for the numbers that its author chooses."""

from __future__ import annotations

import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial

from symopt.course.service import drafts
from symopt.course.service.drafts import Sample
from symopt.course.service.service import Item, Refusal
from symopt.course.sheets.sheet import Exercise, Sheet, SheetForm
from symopt.evidence import InputError
from symopt.render.document import Illustration, Part
from symopt.web import workers
from symopt.web.teacher.drafts import READING_LIMITS

PART_SECONDS = 15  # a validation gives each key the sheet's own limit
PATIENCE_SECONDS = 1.0  # after which what is ready is shown, and the page asks again


@dataclass(frozen=True)
class ShownPart:
    part: Part
    problem: str = ""


@dataclass(frozen=True)
class ShownExercise:
    id: str
    sample: Sample
    illustration: Illustration | None = None
    parts: list[ShownPart] = field(default_factory=list)

    @property
    def numbers(self) -> list[tuple[str, str, list[str]]]:
        return [(name, value, self.sample.choices[name]) for name, value in self.sample.variant]


@lru_cache(maxsize=512)
def _sample(exercise: Exercise, wanted: tuple[tuple[str, str], ...]) -> Sample:
    return workers.aside("drafts").run(partial(drafts.sample, exercise, dict(wanted)), READING_LIMITS)


def _alone(exercise: Exercise, images: Mapping[str, bytes], seconds: float = PART_SECONDS) -> Sheet:
    return Sheet("", SheetForm(seconds=min(seconds, PART_SECONDS), exercise=[{}]), (exercise,), images)


@lru_cache(maxsize=1024)
def _solved(exercise: Exercise, item: Item, with_steps: bool, seconds: float) -> ShownPart:
    """An edit to one exercise leaves all the others ready."""
    try:
        sheet = _alone(exercise, {}, seconds)
        found = workers.aside("drafts").solution(sheet, item, with_steps, "svg" if with_steps else None)
        return ShownPart(found.part, "; ".join(found.faults))
    except Refusal as refusal:
        return ShownPart(Part(item.part, ()), f"It cannot be asked: {refusal.reason}")


@lru_cache(maxsize=64)
def _figure(exercise: Exercise, item: Item, image: bytes) -> Illustration | None:
    sheet = _alone(exercise, {exercise.figures[item.part].image or "": image})
    return workers.aside("drafts").illustration(sheet, item)


def _illustration(sheet: Sheet, exercise: Exercise, item: Item) -> Illustration | None:
    form = exercise.figures.get(item.part)
    return _figure(exercise, item, sheet.images.get(form.image or "", b"")) if form else None


def shown(sheet: Sheet, numbers: Mapping[str, str], with_steps: bool) -> tuple[list[ShownExercise], bool]:
    """What is ready, and whether that is all. `numbers` has keys such as cost.a."""
    end, found = time.monotonic() + PATIENCE_SECONDS, list[ShownExercise]()
    for exercise in sheet.exercises:
        prefix = f"{exercise.id}."
        wanted = tuple((key.removeprefix(prefix), value) for key, value in numbers.items() if key.startswith(prefix))
        try:
            sample = _sample(exercise, wanted)
            if sample.problem:
                found.append(ShownExercise(exercise.id, sample))
                continue
            above = _illustration(sheet, exercise, Item(exercise.id, sample.variant))
            found.append(ShownExercise(exercise.id, sample, above))
            for item in (Item(part, sample.variant) for part in exercise.parts):
                own = _solved(exercise, item, with_steps, sheet.form.seconds)
                part = replace(own.part, illustration=_illustration(sheet, exercise, item))
                found[-1].parts.append(replace(own, part=part))
                if time.monotonic() > end:
                    return found, False
        except InputError as error:
            raise error.within(f"exercise {exercise.id}") from None
    return found, True

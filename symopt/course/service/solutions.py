"""Solving the parts of a sheet, and gathering them into a document."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from symopt.arrays.data import number_tree
from symopt.course.service.workers import Failure, Workers
from symopt.course.sheets.sheet import Exercise, Sheet, Variant, from_source, shown_variant
from symopt.evidence import InputError, Result, Undecided, Unsettled, say
from symopt.grading.keys import Key
from symopt.notation.prose import plain
from symopt.render import document
from symopt.render.authored import authors_text
from symopt.render.document import Document, Part, Passage, Piece, passage, text_of
from symopt.render.statements import statement_steps

JSON_VERSION = 1
Task = tuple[Exercise, str, Variant]


@dataclass(frozen=True)
class Solved:
    part: Part
    fields: dict[str, Any] = field(default_factory=dict)
    digits: int | None = None
    refusal: str | None = None  # why the question cannot be asked


@lru_cache(maxsize=4096)
def result_and_key(exercise: Exercise, part: str, variant: Variant) -> tuple[Result, Key | None]:
    """Raises `InputError` for a question that cannot be asked."""
    ask, setting = exercise.parts[part], exercise.setting(variant)
    try:
        result = ask.result(setting)
        return result, ask.key(setting, result) if ask.is_graded and not isinstance(result, Undecided) else None
    except InputError:
        raise
    except Unsettled as error:
        return Undecided(reason=error.reason), None
    except MemoryError:
        return Undecided(reason=say("it reached the memory limit")), None
    except Exception as error:  # our own bug must not cost the rest of the sheet
        logging.getLogger("symopt").exception("symopt failed on %s, which is left undecided. Please report this.", part)
        return Undecided(reason=say("symopt failed on this part (#1): please report it", type(error).__name__)), None


def _worded(text: str, variant: Variant) -> document.Text:
    return authors_text(text, {name: number_tree(value) for name, value in variant})


def question(exercise: Exercise, part: str, variant: Variant, digits: int | None = None) -> Part:
    ask = exercise.parts[part]
    text = _worded(ask.text, variant) if ask.text else text_of(ask.question(exercise.setting(variant)))
    note = [Piece(f" Give it exactly, or to at least {digits} significant figures.")] if digits else []
    return Part(part, (*text, *note), ask.marks if ask.is_graded else None)


def solve_part(
    source: str, place: int, part: str, variant: Variant, with_steps: bool = True, figures: str | None = None
) -> Solved:
    exercise = from_source(source).exercises[place]
    ask = exercise.parts[part]
    try:
        result, key = result_and_key(exercise, part, variant)
        asked = question(exercise, part, variant, digits := key.digits if key else None)
    except InputError as error:
        return Solved(Part(part, ()), refusal=str(error))
    shown = replace(
        asked, passages=tuple(map(passage, result.steps if with_steps else ())), answer=text_of(result.answer)
    )
    if isinstance(result, Undecided):
        known = [plain(step.text) for step in result.steps]
        return Solved(
            replace(shown, is_undecided=True), {"status": "undecided", "reason": plain(result.reason), "known": known}
        )
    if ask.is_given:
        shown = replace(shown, answer=(*shown.answer, Piece(" (given by the author, not proved)")))
    if figures:
        from symopt.render.plots import figure_for

        shown = replace(shown, figure=figure_for(result, figures))
    return Solved(shown, {"status": "proved", **ask.fields(result), "answer": plain(result.answer)}, digits)


def solve_tasks(
    sheet: Sheet, tasks: list[Task], pool: Workers | None, with_steps: bool = True, figures: str | None = None
) -> dict[Task, Solved]:
    """Without a pool, in this process."""
    calls = [
        (sheet.source, sheet.exercises.index(exercise), part, variant, with_steps, figures)
        for exercise, part, variant in tasks
    ]
    results = (
        pool.run(solve_part, calls, sheet.form.seconds, "Solving") if pool else [solve_part(*call) for call in calls]
    )
    for place, (task, result) in enumerate(zip(tasks, results, strict=True)):
        if isinstance(result, Failure):
            shown = replace(question(*task), answer=(Piece(f"Undecided: {result.reason}."),), is_undecided=True)
            results[place] = Solved(shown, {"status": "undecided", "reason": result.reason})
    return dict(zip(tasks, results, strict=True))


def tasks_for(variants: Mapping[Exercise, Variant]) -> list[Task]:
    return [(exercise, part, variant) for exercise, variant in variants.items() for part in exercise.parts]


def require_askable(sheet: Sheet, solved: Mapping[Task, Solved]) -> None:
    for (exercise, part, variant), each in solved.items():
        if each.refusal:
            raise InputError(f"{sheet.place(exercise, part, variant)}: {each.refusal}")


def statement(exercise: Exercise, variant: Variant) -> tuple[Passage, ...]:
    wording = [Passage(_worded(each, variant)) for each in (exercise.form.text or "").strip().split("\n\n") if each]
    return (*wording, *map(passage, statement_steps(exercise.setting(variant))))


def as_document(
    title: str, variants: Mapping[Exercise, Variant], solved: Mapping[Task, Solved], subtitle: str = ""
) -> Document:
    exercises = (
        document.Exercise(
            exercise.id,
            statement(exercise, variant),
            document.referring_back(solved[exercise, part, variant].part for part in exercise.parts),
        )
        for exercise, variant in variants.items()
    )
    return Document(title, tuple(exercises), subtitle)


def as_json(variants: Mapping[Exercise, Variant], solved: Mapping[Task, Solved]) -> dict[str, Any]:
    def entry(exercise: Exercise, variant: Variant) -> dict[str, Any]:
        parts = [
            {"id": part, "ask": ask.ask, **solved[exercise, part, variant].fields}
            for part, ask in exercise.parts.items()
        ]
        variables = [x.name for x in exercise.setting(variant).problem.variables]
        return {
            "id": exercise.id,
            "variables": variables,
            **({"variant": dict(variant)} if variant else {}),
            "parts": parts,
        }

    return {"version": JSON_VERSION, "exercises": [entry(*item) for item in variants.items()]}


def variant_note(variants: Mapping[Exercise, Variant]) -> str:
    drawn = [f"{exercise.id} with {shown_variant(variant)}" for exercise, variant in variants.items() if variant]
    return f"Variants: {'; '.join(drawn)}." if drawn else ""

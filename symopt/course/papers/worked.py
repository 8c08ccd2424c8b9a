"""Worked solutions to a sheet or to one formula, as a document and as JSON."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from symopt.course.papers.detail import Detail, main_steps
from symopt.course.papers.steps_as_data import hint_text, step_entries
from symopt.course.papers.validation import wording_notes
from symopt.course.service.service import Item, Service
from symopt.course.service.solutions import statement
from symopt.course.sheets import assignments
from symopt.course.sheets.formula import Posing, sheet_for
from symopt.course.sheets.sheet import Exercise, Sheet, load
from symopt.course.sheets.variants import Variant, shown_variant
from symopt.course.storage import write_files
from symopt.course.students import Student, clean_id
from symopt.evidence import InputError
from symopt.render import document, formats
from symopt.render.document import Document, Illustration, Part
from symopt.render.hints import Hint, numbered
from symopt.render.references import referring_back

JSON_VERSION = 1
Variants = Mapping[Exercise, Variant]


@dataclass(frozen=True)
class Request:
    source: str  # a sheet's path, or a formula
    posing: Posing = field(default_factory=Posing)
    out: Path | None = None
    with_steps: bool = True  # a file always has them
    steps_in_json: bool = False
    detail: Detail = Detail.FULL
    fragment: bool = False
    with_figures: bool = True
    student: str | None = None
    variants: Path | None = None


@dataclass(frozen=True)
class Worked:
    document: Document  # empty if no steps were asked for
    json: dict[str, Any]
    notes: list[str]


def solve(request: Request, service: Service) -> Worked:
    out = request.out
    is_sheet = os.path.isfile(request.source) or bool(re.search(r"\.[A-Za-z]{2,5}$", request.source))
    if is_sheet and request.posing != Posing():
        raise InputError(
            "--ask, --domain, --assume and --variables go with a formula: for a sheet, put them in the sheet"
        )
    figures = formats.check_format(out) if out else None
    if request.fragment and (not out or out.suffix != ".tex"):
        raise InputError("--fragment needs --out with a name that ends in .tex")
    sheet = load(Path(request.source)) if is_sheet else sheet_for(request.source, request.posing)
    variants = _variants(request, sheet)
    items, with_steps = items_of(variants), request.with_steps or request.steps_in_json or bool(out)
    solution = partial(
        service.solution, sheet, with_steps=with_steps, figures=figures if request.with_figures else None
    )
    # The parts of one formula share most of their work, so they go to one worker in turn.
    found = service.each(solution, items, "Solving") if is_sheet else map(solution, items)
    solved = dict(zip(items, found, strict=True))
    hinted = items if request.steps_in_json or request.detail is Detail.HINT else []
    hints = {item: service.hint(sheet, item) for item in hinted}
    parts = {item: _at_detail(each.part, request.detail, hints.get(item, ())) for item, each in solved.items()}
    worded = variants if with_steps else {}
    worked = as_document(
        sheet.title, worded, parts, _variant_note(worded), service.illustrations(sheet, worded.items())
    )
    notes = write(worked, out, request.fragment) if out else []
    notes += wording_notes(sheet)
    if undecided := [part.id for part in parts.values() if part.is_undecided]:
        notes.append(f"Undecided: {', '.join(undecided)}")
    fields = {item: each.fields for item, each in solved.items()}
    for item in (item for item in items if request.steps_in_json and not parts[item].is_undecided):
        data = {"hints": list(map(hint_text, hints[item])), "steps": step_entries(solved[item].part.passages)}
        fields[item] = fields[item] | data
    return Worked(worked, _as_json(variants, fields), notes)


def _at_detail(part: Part, detail: Detail, hints: tuple[Hint, ...]) -> Part:
    if detail is Detail.HINT:
        return replace(part, passages=numbered(hints), answer=(), figure=None)
    if detail is Detail.BRIEF:
        return replace(part, passages=main_steps(part.passages))
    return part


def items_of(variants: Variants) -> list[Item]:
    return [Item(part, variant) for exercise, variant in variants.items() for part in exercise.parts]


def as_document(
    title: str, variants: Variants, parts: Mapping[Item, Part], subtitle: str, figures: Mapping[Item, Illustration]
) -> Document:
    def illustrated(item: Item) -> Part:
        return replace(parts[item], illustration=figures.get(item))

    exercises = (
        document.Exercise(
            exercise.id,
            statement(exercise, variant),
            referring_back(illustrated(Item(part, variant)) for part in exercise.parts),
            figures.get(Item(exercise.id, variant)),
        )
        for exercise, variant in variants.items()
    )
    return Document(title, tuple(exercises), subtitle)


def write(worked: Document, out: Path, fragment: bool = False) -> list[str]:
    """Returns what the user should be told."""
    write_files(formats.files(worked, out, fragment))
    return [f"Wrote {out}", *formats.remarks([worked], out)]


def _variants(request: Request, sheet: Sheet) -> Variants:
    if not request.student:
        return {exercise: exercise.variants[0] for exercise in sheet.exercises}
    known = assignments.load_for(sheet, request.variants or assignments.default_path(Path(request.source)))
    return assignments.variants_of(sheet, known, Student(clean_id(request.student)))


def _variant_note(variants: Variants) -> str:
    drawn = [f"{exercise.id} with {shown_variant(variant)}" for exercise, variant in variants.items() if variant]
    return f"Variants: {'; '.join(drawn)}." if drawn else ""


def _as_json(variants: Variants, fields: Mapping[Item, dict[str, Any]]) -> dict[str, Any]:
    def entry(exercise: Exercise, variant: Variant) -> dict[str, Any]:
        variables = list(exercise.subject(variant).variables)
        drawn = {"variant": dict(variant)} if variant else {}
        parts = [{"id": id, "ask": ask.ask, **fields[Item(id, variant)]} for id, ask in exercise.parts.items()]
        return {"id": exercise.id, "variables": variables, **drawn, "parts": parts}

    return {"version": JSON_VERSION, "exercises": [entry(*each) for each in variants.items()]}

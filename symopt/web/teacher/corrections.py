"""Correcting a published sheet. A job works out all that would change; applying its plan is one transaction."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict
from datetime import timedelta
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import Max
from django.urls import reverse
from django.utils import timezone
from pydantic import TypeAdapter

from symopt.course.papers import validation
from symopt.course.sheets import revisions
from symopt.course.sheets.revisions import Choice, Revision
from symopt.course.sheets.sheet import Sheet as ParsedSheet
from symopt.course.sheets.variants import shown_variant
from symopt.course.storage import stored_bytes
from symopt.evidence import InputError
from symopt.web import jobs, workers
from symopt.web.marker import records
from symopt.web.models import Answer, Draw, Event, Job, Person, Sheet
from symopt.web.student import marking
from symopt.web.teacher import drafts, editions, effects
from symopt.web.teacher.drafts import Draft
from symopt.web.teacher.editions import Moves, Prepared
from symopt.web.teacher.effects import Change, Correction

TITLE = "Working out a correction"
MOST_CHANGES = 1000  # that are listed one by one
FRESH = timedelta(minutes=10)  # while a test runs answers never stop coming, and it must still be correctable


def latest(sheet: Sheet) -> Job | None:
    return sheet.jobs.filter(title=TITLE).order_by("pk").last()


def _basis(sheet: Sheet) -> list[object]:
    return [drafts.digest(sheet), sheet.edition_id, sheet.kind, sheet.decisions.count()]


def _last_answer(sheet: Sheet) -> int | None:
    last: int | None = Answer.objects.filter(draw__paper__sheet=sheet).aggregate(last=Max("pk"))["last"]
    return last


def is_current(job: Job, sheet: Sheet) -> bool:
    if not job.result or not job.finished or job.result["basis"] != _basis(sheet):
        return False
    return timezone.now() - job.finished < FRESH or job.result["last_answer"] == _last_answer(sheet)


def start(sheet: Sheet, chosen: Mapping[str, bool], by: Person) -> None:
    with transaction.atomic():
        sheet = sheet.locked()
        job = latest(sheet)
        if (job is None or job.finished or job.problem) and not drafts.is_published(sheet):
            work = partial(_plan, sheet, Draft.of(sheet), chosen, _basis(sheet))
            jobs.start(TITLE, work, by, reverse("teacher:correct", args=[sheet.slug]), sheet)


def _moves(revision: Revision, number: int) -> Moves:
    """A part that left before its exercise was edited is forgotten, and gets an id that no other will ever have."""
    found = revision.comparison
    known = set(found.questions.order(found.questions.exercises))
    return Moves(found.exercises, {old: new if new in known else f"{new}~{number}" for old, new in found.parts.items()})


def _plan(sheet: Sheet, draft: Draft, chosen: Mapping[str, bool], basis: list[object]) -> dict[str, Any]:
    reading, old, last_answer = draft.read(), records.edition_of(sheet), _last_answer(sheet)
    if (new := reading.sheet) is None:
        raise InputError(f"The sheet has a mistake: {reading.problem}")
    revision = workers.aside("jobs").run(partial(revisions.revise, records.questions_of(old), old.parsed, new, chosen))
    questions, moves = revision.comparison.questions, _moves(revision, old.number)
    marking.mark_due(sheet)
    correction = Correction(sheet, new, questions, moves, revision.marked_again)
    holders = correction.holders()
    unaskable = _unaskable(correction, holders)
    marks = [] if unaskable else correction.marks(holders)
    changes = [] if unaskable else list(correction.changes(marks))
    ruled_out, recorded = correction.ruled_out(holders), stored_bytes(questions).decode()
    prepared = Prepared(drafts.title_of(new, sheet), recorded, reading.images, moves, revision.marked_again)
    return {
        "basis": basis,
        "last_answer": last_answer,
        "prepared": asdict(prepared),
        "notes": revision.notes,
        "choices": list(map(asdict, _choices(revision, new, chosen, ruled_out))),
        "unaskable": unaskable,
        "ruled_out": [{"exercise": id, "people": effects.named(people)} for id, people in ruled_out.items()],
        "redrawn": _redrawn(old.parsed, new, moves, holders),
        "marked_again": list(Counter(entry.part for entry in marks).items()),
        "out_of": [_out_of(old.parsed), _out_of(new)],
        **_summary(changes),
    }


def _summary(changes: list[Change]) -> dict[str, object]:
    kinds = Counter((each.part, each.before, each.after) for each in changes)
    return {
        "changed": sum(each.before != each.after for each in changes),
        "lapsed": sum(each.lapsed is not None for each in changes),
        "kinds": [[*kind, count] for kind, count in sorted(kinds.items())],
        "changes": list(map(asdict, sorted(changes, key=lambda each: each.lapsed is None)[:MOST_CHANGES])),
        "unlisted": len(changes[MOST_CHANGES:]),
    }


def _out_of(sheet: ParsedSheet) -> float:
    return sum(exercise.parts[part].marks for exercise in sheet.exercises for part in exercise.graded)


def _unaskable(correction: Correction, holders: dict[str, list[Draw]]) -> list[str]:
    solved = validation.solved(correction.new, correction.items(holders), workers.aside("jobs"))
    return [
        f"{part}{' with ' if variant else ''}{shown_variant(variant)}: {outcome}"
        for part, outcomes in solved.items()
        for variant, outcome in outcomes.items()
        if isinstance(outcome, str)
    ]


def _choices(
    revision: Revision, new: ParsedSheet, chosen: Mapping[str, bool], ruled_out: Mapping[str, object]
) -> list[Choice]:
    """Numbers that are no longer allowed may also be drawn again."""
    changed = {each.place for each in revision.choices}
    unchanged = (each.id for each in new.exercises if each.id not in changed)
    others = [id for id in unchanged if id in ruled_out or chosen.get(id)]
    how = "some students hold numbers that it no longer allows"
    return [*revision.choices, *(Choice(id, how, chosen.get(id, False)) for id in others)]


def _redrawn(
    old: ParsedSheet, new: ParsedSheet, moves: Moves, holders: dict[str, list[Draw]]
) -> list[dict[str, object]]:
    """The exercises whose numbers leave the sheet with them, and who held those."""
    staying = {each.id for each in new.exercises}
    left = {each.id: holders[moves.exercise(each.id)] for each in old.exercises if each.form.random}
    return [
        {"exercise": id, "people": effects.named(draw.paper.person for draw in draws), "is_set_anew": id in staying}
        for id, draws in left.items()
        if draws and moves.exercise(id) not in staying
    ]


def apply(sheet: Sheet, job: Job, by: Person, reason: str) -> None:
    with transaction.atomic():
        sheet = sheet.locked()
        if not job.result or not is_current(job, sheet):
            raise InputError("The draft, the answers or the decisions have changed since. Look again.")
        if job.result["unaskable"]:
            raise InputError("Some students would have a question that cannot be asked.")
        editions.add(sheet, TypeAdapter(Prepared).validate_python(job.result["prepared"]), by, reason)
        counts = f"changed marks: {job.result['changed']}, lapsed decisions: {job.result['lapsed']}"
        Event.objects.create(sheet=sheet, by=by, what=f"Corrected the sheet ({counts})", reason=reason)

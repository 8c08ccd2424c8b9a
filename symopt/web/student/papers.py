"""Which sheets a person has, and with which numbers."""

from __future__ import annotations

import secrets
from functools import lru_cache

from django.db import transaction
from django.db.models import QuerySet

from symopt.course.sheets import assignments
from symopt.course.sheets.sheet import Exercise
from symopt.web.marker import records
from symopt.web.models import Draw, Edition, Kind, Paper, Person, Role, Sheet


def sheets_of(person: Person) -> QuerySet[Sheet]:
    """A guest has only the practice whose link they followed, and only while it is open to anyone."""
    published = Sheet.objects.exclude(edition=None).defer("draft", "file_text")
    return open_practice().filter(papers__person=person) if person.role == Role.GUEST else published


def open_practice() -> QuerySet[Sheet]:
    return Sheet.objects.filter(kind=Kind.PRACTICE).exclude(edition=None).exclude(open_key=None)


@lru_cache(maxsize=256)
def edition(id: int | None) -> Edition:
    """It never changes."""
    return Edition.objects.get(pk=id or 0)


def exercises(sheet: Sheet) -> dict[str, Exercise]:
    return {each.id: each for each in edition(sheet.edition_id).parsed.exercises}


@lru_cache(maxsize=256)
def fingerprints(edition_id: int | None) -> dict[str, str]:
    """Of the parts that take an answer. Another spelling or id changes none."""
    questions = records.questions_of(edition(edition_id))
    return {part: questions.fingerprint(part) for part in edition(edition_id).parsed.graded}


def paper_of(sheet: Sheet, person: Person) -> Paper:
    paper = Paper.objects.get_or_create(sheet=sheet, person=person)[0]
    paper.sheet, paper.person = sheet, person
    return paper


def draws_of(paper: Paper) -> dict[str, Draw]:
    """The latest of each exercise. The first has the numbers that a printed paper would have."""
    latest, on_sheet = {draw.exercise: draw for draw in paper.draws.order_by("round")}, exercises(paper.sheet)
    if not (missing := [each for id, each in on_sheet.items() if id not in latest]):
        return {id: latest[id] for id in on_sheet}
    student = paper.person.as_student
    draws = [Draw(paper=paper, exercise=each.id, values=assignments.drawn(each, student)) for each in missing]
    with transaction.atomic():
        if (sheet := paper.locked().sheet).edition_id == paper.sheet.edition_id:
            Draw.objects.bulk_create(draws, ignore_conflicts=True)
        paper.sheet = sheet
    return draws_of(paper)


def is_latest(draw: Draw) -> bool:
    """Nor has a correction moved it since it was fetched."""
    return Draw.objects.filter(paper=draw.paper_id, exercise=draw.exercise).order_by("round").last() == draw


def draw_afresh(draw: Draw) -> None:
    """Numbers that this person has not had, while there are any. A second click draws no more."""
    variants = exercises(draw.paper.sheet)[draw.exercise].variants
    had = {each.variant for each in draw.paper.draws.filter(exercise=draw.exercise)}
    others = [each for each in variants if each not in had] or [each for each in variants if each != draw.variant]
    with transaction.atomic():
        paper = draw.paper.locked()
        if is_latest(draw):
            draw.answers.update(counts=False)
            paper.draws.create(exercise=draw.exercise, round=draw.round + 1, values=secrets.choice(others or variants))

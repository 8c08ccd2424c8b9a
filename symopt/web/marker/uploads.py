"""Uploading a class file, and confirming which column is which part and which row is whose."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from symopt.course.files import base
from symopt.course.marks import matching
from symopt.course.marks.matching import Matching
from symopt.course.sheets import assignments
from symopt.course.sheets.assignments import Assignments
from symopt.course.students import Student, are_two_people, normal
from symopt.evidence import InputError
from symopt.web import jobs, limits
from symopt.web.access import INSTRUCTORS, Request, allow
from symopt.web.marker import exports, questions, records
from symopt.web.models import Edition, Export, Person, Role, Sheet

NEW, LEAVE_OUT = "new", "-"
MOST_OPTIONS = 20_000  # on one page, in the lists of whom a student may be
SAMPLES = 3


@dataclass(frozen=True)
class Stranger:
    """Somebody in the file who is not, beyond doubt, one student on the roster."""

    field: str
    student: Student
    likely: list[Person]
    chosen: str
    may_join: bool


@allow(INSTRUCTORS, "GET POST", most_bytes=limits.UPLOAD_BYTES)
def upload(request: Request, slug: str) -> HttpResponse:
    sheet, problem = records.published(slug), ""
    if request.method == "POST":
        try:
            if not (file := request.FILES.get("answers")):
                raise InputError("Choose a file.")
            export = Export(sheet=sheet, name=file.name or "answers", content=file.read(), by=request.person)
            exports.read(export)
            export.save()
            return redirect("marker:match", slug, export.pk)
        except InputError as error:
            problem = str(error)
    earlier = sheet.exports.select_related("by").defer("content", "submissions", "people").order_by("-id")
    context = {"sheet": sheet, "problem": problem, "exports": earlier}
    return render(request, "marker/upload.html", context, status=400 if problem else 200)


def _words(name: str) -> frozenset[str]:
    return frozenset(normal(name.replace(",", " ")).split())


def _identify(
    found: base.Export, roster: list[Person], taken_for: dict[str, int | None]
) -> tuple[dict[Student, Person | None], list[Stranger]]:
    by_alias, by_name = defaultdict(list), defaultdict(list)
    for person in roster:
        by_name[_words(person.name)].append(person)
        for alias in person.as_student.aliases:
            by_alias[alias].append(person)
    known: dict[Student, Person | None] = {}
    strangers, ids = [], {person.student_id for person in roster}
    for n, student in enumerate(script.student for script in found.scripts):
        own = list(dict.fromkeys(person for alias in student.aliases for person in by_alias[alias]))
        is_sure = len(own) == 1 and own[0].is_active and not are_two_people(own[0].as_student, student)
        if is_sure and student.id in taken_for:
            is_sure = taken_for[student.id] == own[0].pk and exports.is_named(student, own[0])
        if is_sure:
            known[student] = own[0]
            continue
        earlier = [person for person in roster if person.pk == taken_for.get(student.id)]
        likely = list(dict.fromkeys(earlier + own + (by_name[_words(student.name)] if student.name else [])))
        chosen = str(taken_for[student.id] or LEAVE_OUT) if student.id in taken_for else "" if likely else NEW
        strangers.append(Stranger(f"student-{n}", student, likely, chosen, student.id not in ids))
    return known, strangers


def _person(request: Request, stranger: Stranger, roster: dict[str, Person]) -> Person | None:
    chosen = request.POST.get(stranger.field, "")
    if chosen == LEAVE_OUT:
        return None
    if chosen == NEW and stranger.may_join:
        return Person()
    if chosen not in roster:
        raise InputError(f"Say who {stranger.student.name or stranger.student.id} is.")
    return roster[chosen]


def _matching(request: Request, export: Export, found: base.Export, edition: Edition) -> Matching:
    mapping, columns = {}, dict[str, str]()
    for n, column in enumerate(found.questions):
        parts = [part for part in request.POST.getlist(f"column-{n}") if part]
        if not parts:
            raise InputError(f"Choose a part for the column “{column}”, or leave it out.")
        parts = [part for part in parts if part != LEAVE_OUT]
        for part in parts:
            if part in columns:
                raise InputError(f"{part} is chosen twice: for “{columns[part]}” and for “{column}”.")
            columns[part] = column
        mapping[column] = ",".join(parts)
    if not columns:
        raise InputError("Every column is left out, so there is nothing to mark.")
    return matching.match(found, edition.parsed, Path(export.name), mapping, False, None)


def _handed_out(request: Request, edition: Edition) -> Assignments | None:
    if file := request.FILES.get("variants"):
        return exports.read_variants(edition, file.name or "variants", file.read())
    if assignments.random_exercises(edition.parsed) and request.POST.get("numbers") != "site":
        raise InputError("Choose the variants file, or say that the students had this site's numbers.")
    return None


def _columns(request: Request, sheet: Sheet, found: base.Export, proposed: Matching) -> list[dict[str, Any]]:
    """Where parts outnumber columns, a column may hold several blanks, and gets a list for each."""
    spare = max(len(records.parts_of(sheet)) - len(found.questions), 0) if found.split else 0

    def column(n: int, title: str) -> dict[str, Any]:
        own = (matching.parts_of(proposed[title]) or [LEAVE_OUT]) if title in proposed else [""]
        first, *more = request.POST.getlist(f"column-{n}") or own
        samples, further = matching.commonest(found, title)[:SAMPLES], (more + [""] * spare)[: max(spare, len(more))]
        return {"field": f"column-{n}", "title": title, "samples": samples, "chosen": first, "further": further}

    return [column(n, title) for n, title in enumerate(found.questions)]


@allow(INSTRUCTORS, "GET POST", most_bytes=limits.UPLOAD_BYTES)
def match(request: Request, slug: str, id: int) -> HttpResponse:
    sheet = records.published(slug)
    edition, export = records.edition_of(sheet), get_object_or_404(sheet.exports, pk=id)
    found, (before, taken_for, attempt), problem = exports.read(export), exports.earlier(sheet), ""
    roster = list(Person.objects.filter(role=Role.STUDENT).order_by("name", "student_id"))
    known, strangers = _identify(found, roster, taken_for)
    if request.method == "POST":
        try:
            if request.POST.get("edition") != str(edition.pk):
                raise InputError("The sheet was corrected meanwhile. Check the columns again.")
            by_id = {str(person.pk): person for person in roster}
            choices = exports.Choices(
                edition,
                _matching(request, export, found, edition),
                "first" if request.POST.get("attempt") == "first" else "last",
                known | {each.student: _person(request, each, by_id) for each in strangers},
                _handed_out(request, edition),
            )
        except InputError as error:
            problem = str(error)
        else:
            work, onward = partial(exports.take_in, export, choices), reverse("marker:sheet", args=[slug])
            return redirect("job", jobs.start(f"Marking {export.name}", work, request.person, onward, sheet).pk)
    proposed = matching.proposal(found, edition.parsed, before.confirmed(export.name, found.questions))
    typed_here = records.counted(sheet).filter(export=None, draw__paper__person__in=known.values())
    context = {
        "sheet": sheet,
        "export": export,
        "found": found,
        "problem": problem,
        "columns": _columns(request, sheet, found, proposed),
        "parts": [(part, name) for part, name in questions.names(sheet).items() if part in records.parts_of(sheet)],
        "attempt": request.POST.get("attempt", attempt),
        "known": len(known),
        "strangers": [(each, request.POST.get(each.field, each.chosen)) for each in strangers],
        "roster": [each for each in roster if each.is_active] if len(roster) * len(strangers) <= MOST_OPTIONS else [],
        "is_random": bool(assignments.random_exercises(edition.parsed)),
        "typed_here": typed_here.values("draw__paper").distinct().count(),
    }
    return render(request, "marker/match.html", context, status=400 if problem else 200)

"""One student's script, the overriding of its marks, and the history of every mark."""

from __future__ import annotations

from collections import defaultdict
from datetime import datetime
from typing import NamedTuple

from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from symopt.course.service.service import Item
from symopt.course.sheets import assignments
from symopt.web.access import STAFF, Request, allow
from symopt.web.marker import questions, records
from symopt.web.marker.cases import Case, Ruling, Unmade
from symopt.web.models import Answer, Decision, Mark, Person, Role, Sheet
from symopt.web.pages import refusal
from symopt.web.student import papers

PAGE_LENGTH = 100


class Change(NamedTuple):
    at: datetime
    answer: Answer | None = None
    mark: Mark | None = None
    decision: Decision | None = None
    points: float | None = None


def _points(sheet: Sheet, decision: Decision) -> float | None:
    part = records.parts_of(sheet).get(decision.part)
    return decision.share * part.marks if part else None


def _changes(sheet: Sheet, person: Person) -> dict[str, list[Change]]:
    """By part, the earliest first."""
    found: dict[str, list[Change]] = defaultdict(list)
    answers = Answer.objects.filter(draw__paper__sheet=sheet, draw__paper__person=person)
    exports = answers.select_related("export__by").defer("export__content", "export__submissions", "export__people")
    for answer in exports.order_by("id"):
        found[answer.part].append(Change(answer.received, answer))
    for mark in Mark.objects.filter(answer__in=answers).select_related("answer", "edition__by").order_by("id"):
        found[mark.answer.part].append(Change(mark.at, mark=mark))
    student, theirs = person.as_student.id, sheet.decisions.values_list("id", "students")
    own = sheet.decisions.filter(pk__in=[id for id, students in theirs if student in students])
    for decision in own.select_related("by").order_by("id"):
        found[decision.part].append(Change(decision.at, decision=decision, points=_points(sheet, decision)))
    return {part: sorted(changes, key=lambda each: each.at) for part, changes in found.items()}


@allow(STAFF)
def script(request: Request, slug: str, person: int) -> HttpResponse:
    sheet, student = records.published(slug), get_object_or_404(Person, pk=person, role=Role.STUDENT)
    book, names, changes = records.read(sheet, [student]), questions.names(sheet), _changes(sheet, student)
    variants = {
        exercise.id: book.variants.get((student.pk, exercise.id)) or assignments.drawn(exercise, student.as_student)
        for exercise in records.edition_of(sheet).parsed.exercises
    }
    parts = [
        (names[id], Case(book, [n]), questions.asked(sheet, Item(id, variants[Item(id).exercise])), changes.get(id))
        for n, id in enumerate(part.id for part in book.record.parts)
    ]
    context = {"sheet": sheet, "person": student, "standing": book.standings[0], "record": book.record, "parts": parts}
    return render(request, "marker/script.html", context)


@allow(STAFF, "POST")
def override(request: Request, slug: str, person: int, part: str) -> HttpResponse:
    sheet, student = records.published(slug), get_object_or_404(Person, pk=person, role=Role.STUDENT)
    papers.draws_of(papers.paper_of(sheet, student))  # a decision names the numbers, also where there is no answer
    try:
        with transaction.atomic():
            book = records.read(sheet.locked(), [student], [part])
            if not book.record.entries:
                raise Http404
            Case(book, [0]).decide(Ruling(request.POST), request.person, is_override=True)
    except Unmade as error:
        return refusal(request, error.status, error.title, error.advice)
    messages.success(request, f"The mark for {part} is saved.")
    return redirect(f"{reverse('marker:script', args=[slug, person])}#{part}")


@allow(STAFF)
def history(request: Request, slug: str) -> HttpResponse:
    sheet = records.published(slug)
    made = sheet.decisions.select_related("by").order_by("-id")
    page = Paginator(made, PAGE_LENGTH).get_page(request.GET.get("page"))
    people = {each.student_id: each for each in Person.objects.filter(role=Role.STUDENT)}
    rows = [(each, _points(sheet, each), [people[id] for id in each.students if id in people]) for each in page]
    corrections = sheet.editions.filter(number__gt=1).select_related("by").defer("text", "questions")
    acts = [(each.at, each.by, f"Corrected the sheet (edition {each.number})", each.reason) for each in corrections]
    acts += [(each.at, each.by, each.what, each.reason) for each in sheet.events.select_related("by")]
    acts.sort(key=lambda act: act[0], reverse=True)
    return render(request, "marker/history.html", {"sheet": sheet, "page": page, "rows": rows, "acts": acts})

"""A student's pages. Each reaches its rows through `request.person`."""

from __future__ import annotations

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Count, F
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from symopt.evidence import InputError
from symopt.web import identity, limits
from symopt.web.access import ANYONE, LEARNERS, OpenRequest, Request, allow
from symopt.web.models import Answer, Draw, Paper, Sheet
from symopt.web.pages import refusal
from symopt.web.student import papers, showing
from symopt.web.student.stages import Stage
from symopt.web.student.turns import Busy, Turns

_turns = Turns()


def whole_number(fields: QueryDict, name: str) -> int:
    given = fields.get(name, "")
    if not (given.isascii() and given.isdigit() and len(given) < 10):
        raise InputError("This page is out of date. Reload it, and try again.")
    return int(given)


def _opened(paper: Paper) -> Stage:
    if not (stage := Stage(paper)).has_opened:
        raise Http404
    return stage


def stage_of(request: Request, slug: str) -> Stage:
    return _opened(papers.paper_of(get_object_or_404(papers.sheets_of(request.person), slug=slug), request.person))


def own_draw(request: Request, slug: str, place: str) -> tuple[Stage, Draw]:
    """A form names its draw, so that a page left open cannot answer with other numbers, or for the next user."""
    stage = stage_of(request, slug)
    draw = get_object_or_404(stage.paper.draws, pk=whole_number(request.POST, "draw"))
    exercise = papers.exercises(stage.paper.sheet).get(draw.exercise)
    if not exercise or place not in (exercise.id, *exercise.parts):
        raise InputError("The sheet has changed since this page was loaded. Copy what you typed, and reload it.")
    return stage, draw


def back_to(slug: str, place: str) -> HttpResponse:
    return redirect(f"{reverse('student:sheet', args=[slug])}#{place}")


def busy(request: Request) -> HttpResponse:
    return refusal(request, 429, "Your last requests are still under way", "Try again in a moment.")


@allow(LEARNERS)
def home(request: Request) -> HttpResponse:
    own = {paper.sheet_id: paper for paper in request.person.papers.all()}
    given = Answer.objects.filter(draw__paper__person=request.person, counts=True).exclude(text="")
    answered = dict(given.values_list("draw__paper__sheet").annotate(Count("pk")).order_by())
    rows = []
    for each in papers.sheets_of(request.person).order_by(F("deadline").asc(nulls_last=True), "title"):
        paper, parts = own.get(each.pk) or Paper(), len(papers.fingerprints(each.edition_id))
        paper.sheet = each
        rows.append((Stage(paper), min(answered.get(each.pk, 0), parts), parts))
    rows.sort(key=lambda row: (row[0].is_over, not row[0].has_opened))
    return render(request, "student/home.html", {"rows": rows})


def sheet_page(request: Request, stage: Stage, unsaved: showing.Unsaved) -> HttpResponse:
    try:
        with _turns.of(request.person.pk):
            exercises = showing.exercises(stage, unsaved)
    except Busy:
        return busy(request)
    outcomes = [part.outcome for exercise in exercises for part in exercise.parts if part.outcome]
    scores = [each.entry.score if each.entry else None for each in outcomes]
    context = {
        "stage": stage,
        "sheet": stage.paper.sheet,
        "exercises": exercises,
        "total": sum(filter(None, scores)),
        "unsettled": scores.count(None),
        "out_of": sum(each.marks for each in outcomes),
        "limits": limits,
    }
    return render(request, "student/sheet.html", context)


@allow(LEARNERS)
def sheet(request: Request, slug: str) -> HttpResponse:
    return sheet_page(request, stage_of(request, slug), {})


@allow(ANYONE, "GET POST", limits.ENTRIES)
def open_practice(request: OpenRequest, key: str) -> HttpResponse:
    """Nobody becomes a guest by fetching the link, as robots do."""
    found: Sheet = get_object_or_404(papers.open_practice(), open_key=key)
    _opened(Paper(sheet=found))
    if request.method != "POST" or (request.person and request.person.is_staff):
        return render(request, "student/open.html", {"sheet": found})
    response = redirect("student:sheet", found.slug)
    papers.paper_of(found, request.person or identity.admit_guest(request, response))
    return response


@allow(LEARNERS, "POST", limits.SOLVING)
def hint(request: Request, slug: str, part: str) -> HttpResponse:
    """The form says which hint it asks for, so a double click shows one."""
    stage, draw = own_draw(request, slug, part)
    if not stage.is_practice:
        raise PermissionDenied("Only practice has hints.")
    with transaction.atomic():
        draw = draw.locked()
        shown = draw.hints.get(part, 0)
        draw.hints[part] = shown + 1 if whole_number(request.POST, "hint") > shown else shown
        draw.save(update_fields=["hints"])
    return back_to(slug, part)


@allow(LEARNERS, "POST", limits.SOLVING)
def solution(request: Request, slug: str, part: str) -> HttpResponse:
    stage, draw = own_draw(request, slug, part)
    if not stage.offers_solutions:
        raise PermissionDenied("The solutions are not out yet.")
    with transaction.atomic():
        draw = draw.locked()
        draw.solutions = sorted({*draw.solutions, part})
        draw.save(update_fields=["solutions"])
    return back_to(slug, part)


@allow(LEARNERS, "POST", limits.SOLVING)
def fresh(request: Request, slug: str, exercise: str) -> HttpResponse:
    stage, draw = own_draw(request, slug, exercise)
    if not stage.is_practice:
        raise PermissionDenied("Only practice has fresh numbers.")
    papers.draw_afresh(draw)
    return back_to(slug, exercise)

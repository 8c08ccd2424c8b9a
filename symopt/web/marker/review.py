"""Going through answers one group at a time.

A page holds its queue, as the ids of each group's marks. A keystroke then reads and writes only that group.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from django.db import transaction
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string

from symopt.course.marks import decisions
from symopt.course.marks.record import Entry
from symopt.evidence import InputError
from symopt.grading.inputs import Input
from symopt.grading.marking import Verdict
from symopt.web.access import STAFF, Request, allow
from symopt.web.marker import cases, groups, questions, records, views
from symopt.web.marker.cases import Ruling, Unmade
from symopt.web.marker.records import Book
from symopt.web.pages import refusal

LARGEST_KEY = 9  # a part with more marks has its numbers typed, since 10 would settle two answers


def _book(request: Request, slug: str, with_essays: bool) -> Book:
    sheet, wanted = records.published(slug), request.GET.get("part")
    parts = records.parts_of(sheet)
    if wanted and wanted not in parts:
        raise Http404
    usual = [id for id, part in parts.items() if with_essays or part.input is not Input.ESSAY]
    return records.read(sheet, parts=[wanted] if wanted else usual)


def _by_part(book: Book, found: decisions.Groups) -> list[list[Entry]]:
    order = [part.id for part in book.record.parts]
    return sorted((group for id, group in found.items() if id), key=lambda group: order.index(group[0].part))


def _page(request: Request, book: Book, mode: str, title: str, found: Iterable[list[Entry]]) -> HttpResponse:
    queue, start = list[list[int]](), 0
    for group in found:
        if marks := [own.mark for e in group if (own := book.given.get((e.student, e.part))) and own.mark]:
            start = len(queue) if group[0].group == request.GET.get("group") else start
            queue.append(marks)
    part = questions.names(book.sheet).get(request.GET.get("part", ""))
    context = {"sheet": book.sheet, "mode": mode, "title": title, "part": part, "queue": queue, "start": start}
    if mode == "review" and not queue:
        context["unsettled"] = views.unsettled(records.read(book.sheet))
    return render(request, "marker/queue.html", context)


@allow(STAFF)
def review(request: Request, slug: str) -> HttpResponse:
    book = _book(request, slug, with_essays=False)
    grouping = groups.grouping(book, (Verdict.REVIEW, Verdict.INVALID))
    found = _by_part(book, decisions.pile(decisions.settled(grouping.record)))
    title = "Mark by hand" if any(part.input is Input.ESSAY for part in book.record.parts) else "Review"
    return grouping.detour(request) or _page(request, book, "review", title, found)


@allow(STAFF)
def zeros(request: Request, slug: str) -> HttpResponse:
    book = _book(request, slug, with_essays=False)
    grouping = groups.grouping(book, (Verdict.INCORRECT, Verdict.INVALID))
    found = _by_part(book, decisions.incorrect(decisions.settled(grouping.record)))
    return grouping.detour(request) or _page(request, book, "zeros", "Zeros", found)


@allow(STAFF)
def decided(request: Request, slug: str) -> HttpResponse:
    book, found = _book(request, slug, with_essays=True), defaultdict(list)
    for n, decision in book.in_force.items():
        found[decision].append(book.settled[n])
    return _page(request, book, "decided", "Decided", (found[each] for each in sorted(found, reverse=True)))


def _marks(request: Request) -> list[int]:
    ids = request.POST.get("marks", "").split(",")
    if not all(id.isdecimal() and len(id) < 19 for id in ids):
        raise InputError("The answers were not named. Reload the page.")
    return list(map(int, ids))


@allow(STAFF, "POST")
def card(request: Request, slug: str) -> HttpResponse:
    """It changes nothing. It is posted because a large group would not fit in an address."""
    sheet = records.published(slug)
    case = cases.of_marks(sheet, _marks(request))
    if not case:
        return JsonResponse({"html": render_to_string("marker/card.html"), "is_done": True})
    part, first = case.part, case.entries[0]
    context = {
        "sheet": sheet,
        "case": case,
        "name": questions.names(sheet)[part.id],
        "asked": questions.asked(sheet, case.book.given[first.student, first.part].marked.item),
        "half": part.marks / 2,
        "between": [n for n in range(1, LARGEST_KEY + 1) if n < part.marks <= LARGEST_KEY],
        "has_number_keys": part.marks <= LARGEST_KEY,
    }
    return JsonResponse({"html": render_to_string("marker/card.html", context, request), "is_done": case.is_decided})


@allow(STAFF, "POST")
def settle(request: Request, slug: str) -> HttpResponse:
    sheet = records.published(slug)
    try:
        with transaction.atomic():
            case = cases.of_marks(sheet.locked(), _marks(request))
            if not case:
                raise Unmade(409, "Your mark was not saved", "These answers have been changed or marked again.")
            case.decide(Ruling(request.POST), request.person)
    except Unmade as error:
        return refusal(request, error.status, error.title, error.advice)
    return JsonResponse({"is_saved": True})

"""Releasing a sheet's marks, and its grade-book files."""

from __future__ import annotations

from dataclasses import replace

from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.http import content_disposition_header

from symopt.course.marks import publishing
from symopt.course.marks.record import Settings
from symopt.web.access import INSTRUCTORS, Request, allow
from symopt.web.marker import records, views
from symopt.web.models import Event, Sheet


@transaction.atomic
def _set_released(request: Request, sheet: Sheet, is_released: bool) -> None:
    sheet = sheet.locked()
    if bool(sheet.released) != is_released:
        sheet.released = timezone.now() if is_released else None
        sheet.save(update_fields=["released"])
        what = "Released the marks" if is_released else "Took the release back"
        Event.objects.create(sheet=sheet, by=request.person, what=what)


@allow(INSTRUCTORS, "GET POST")
def release(request: Request, slug: str) -> HttpResponse:
    sheet = records.published(slug)
    if request.method == "POST":
        is_released = "withdraw" not in request.POST
        _set_released(request, sheet, is_released)
        messages.success(request, "The marks are released." if is_released else "The release is taken back.")
        return redirect("marker:release", slug)
    book = records.read(sheet)
    late = [(book.people[id], until) for id, until in book.may_hand_in.items()]
    context = {
        "sheet": sheet,
        "unsettled": views.unsettled(book),
        "cut_off": [person for person, until in late if not until],
        "extended": [(person, until) for person, until in late if until],
        "finals": sum(each.total is not None for each in book.standings),
        "students": len(book.people),
    }
    return render(request, "marker/release.html", context)


@allow(INSTRUCTORS)
def download(request: Request, slug: str) -> HttpResponse:
    book, name = records.read(records.published(slug)), request.GET.get("file", "marks.csv")
    record = replace(book.record, settings=Settings(column=request.GET.get("column", "").strip()))
    if (content := publishing.grade_book(record, book.standings).get(name)) is None:
        raise Http404
    disposition = content_disposition_header(True, f"{slug}-{name}")
    return HttpResponse(content, "text/csv; charset=utf-8", headers={"Content-Disposition": disposition})

"""The pages that belong to no one role."""

from __future__ import annotations

from django.db import DatabaseError
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render

from symopt.web import identity, limits, typesetting, workers
from symopt.web.access import ANYONE, SIGNED_IN, STAFF, OpenRequest, Request, allow
from symopt.web.models import Course, Job, Role

HOMES: dict[str, str] = {Role.INSTRUCTOR: "teacher:home", Role.MARKER: "marker:home"}


@allow(ANYONE, rate=limits.ENTRIES)
def home(request: OpenRequest) -> HttpResponse:
    if request.person:
        return redirect(HOMES.get(request.person.role, "student:home"))
    return render(request, "site/enter.html")


@allow(ANYONE, "GET POST", limits.ENTRIES)
def enter(request: OpenRequest) -> HttpResponse:
    """Some mail scanners run a page's scripts, so a mailed link that works once waits for a click."""
    is_posted = request.method == "POST"
    given = (request.POST if is_posted else request.GET).get("key", "")
    if not given or request.method == "HEAD":
        return render(request, "site/enter.html")
    key = given.strip().rpartition("#")[2].rpartition("=")[2]  # a whole link may have been pasted
    link, response = identity.link_with(key), redirect("home")
    if link and (is_posted or link.works_once):
        displaces = request.person not in (None, link.person)
        if is_posted and (link.works_once or displaces) and "confirmed" not in request.POST:
            return render(request, "site/confirm.html", {"key": key, "person": link.person})
        if identity.exchange(link, request, response):
            return response
    return render(request, "site/enter.html", {"is_refused": True}, status=403)


@allow(SIGNED_IN, "POST")
def leave(request: Request) -> HttpResponse:
    response = redirect("home")
    identity.sign_out(request, response)
    return response


@allow(STAFF)
def job(request: Request, id: int) -> HttpResponse:
    found = get_object_or_404(Job if request.person.is_instructor else Job.objects.filter(by=request.person), pk=id)
    if request.headers.get("Accept") == "application/json":
        is_over = bool(found.finished or found.problem)
        return JsonResponse({"label": found.label, "done": found.done, "total": found.total, "is_over": is_over})
    if found.finished and not found.problem:
        return redirect(found.next_url)
    return render(request, "site/job.html", {"job": found})


@allow(ANYONE, rate=limits.ENTRIES)
def passages_css(request: OpenRequest) -> HttpResponse:
    return HttpResponse(typesetting.style_sheet(), "text/css", headers={"Cache-Control": "max-age=3600"})


@allow(ANYONE, rate=limits.ENTRIES)
def health(request: OpenRequest) -> HttpResponse:
    try:
        is_well = Course.objects.exists() and workers.can_mark()
    except DatabaseError:
        is_well = False
    return HttpResponse("ok\n" if is_well else "not ready\n", "text/plain", 200 if is_well else 503)

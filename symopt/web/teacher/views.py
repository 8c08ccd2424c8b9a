"""The instructor's home: each sheet with its state, and what is to be done next."""

from __future__ import annotations

from dataclasses import dataclass

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from symopt.web.access import INSTRUCTORS, Request, allow
from symopt.web.marker import records
from symopt.web.models import Course, Event, Kind, Person, Role, Sheet
from symopt.web.teacher import drafts, people, terms
from symopt.web.teacher.forms import CourseForm
from symopt.web.teacher.validating import Validation


@dataclass(frozen=True)
class Listed:
    sheet: Sheet
    state: str
    answering: int  # students
    tasks: list[tuple[str, str]]  # each with its address


def _state(sheet: Sheet) -> str:
    if not sheet.edition_id:
        return "Draft"
    if sheet.opens and not terms.is_past(sheet.opens):
        return "Not open yet"
    if sheet.released and sheet.kind != Kind.PRACTICE:
        return "Released"
    return "Closed" if terms.is_past(sheet.deadline) else "Open"


def _tasks(sheet: Sheet, state: str) -> list[tuple[str, str]]:
    """What needs the instructor, with the name of the page for it."""
    validation, found = Validation.of(sheet), []
    if validation.is_running:
        found.append(("It is being validated", "teacher:validate"))
    elif validation.is_current and not validation.has_passed and not drafts.is_published(sheet):
        found.append(("Validation found something", "teacher:validate"))
    elif validation.has_passed and not sheet.edition:
        found.append(("Ready to publish", "teacher:publish"))
    if not sheet.edition:
        return found
    if not drafts.is_published(sheet):
        found.append(("The draft has unpublished changes", "teacher:correct"))
    if waiting := records.waiting(sheet):
        found.append((f"{waiting} to mark", "marker:sheet"))
    elif state == "Closed" and sheet.kind == Kind.TEST:
        found.append(("Ready to release", "marker:release"))
    return found


def _listed(sheet: Sheet) -> Listed:
    state = _state(sheet)
    answering = sheet.papers.filter(person__role=Role.STUDENT, draws__answers__counts=True).distinct().count()
    tasks = [(words, reverse(page, args=[sheet.slug])) for words, page in _tasks(sheet, state)]
    return Listed(sheet, state, answering, tasks)


def _first_steps(request: Request, sheets: list[Sheet], students: int, without_link: int) -> list[dict[str, object]]:
    """Nothing, once all are done."""
    draft = reverse("teacher:write", args=[sheets[0].slug]) if sheets else ""
    steps = [
        ("Name the course, and set its time zone", reverse("teacher:course"), bool(request.person.name)),
        ("Write a sheet, and publish it", draft or "#new-title", any(each.edition_id for each in sheets)),
        ("Import your students", reverse("teacher:students"), students > 0),
        ("Send them their links", reverse("teacher:students") + "#links", students > without_link),
    ]
    if all(is_done for *_, is_done in steps[1:]) or any(each.open_key for each in sheets):
        return []
    due = next(words for words, _, is_done in steps if not is_done)
    return [{"words": words, "url": url, "is_done": is_done, "is_next": words == due} for words, url, is_done in steps]


@allow(INSTRUCTORS)
def home(request: Request) -> HttpResponse:
    sheets, scopes = list(Sheet.objects.select_related("edition").order_by("-pk")), people.link_scopes()
    students, without_link = scopes["all"].count(), scopes["none"].count()
    context = {
        "sheets": list(map(_listed, sheets)),
        "students": students,
        "without_link": without_link,
        "steps": _first_steps(request, sheets, students, without_link),
    }
    return render(request, "teacher/home.html", context)


@allow(INSTRUCTORS, "GET POST")
def course(request: Request) -> HttpResponse:
    initial = vars(Course.objects.get()) | {"name": request.person.name}
    form = CourseForm(request.POST if request.method == "POST" else None, initial=initial)
    if not form.is_valid():
        events = Event.objects.filter(sheet=None).select_related("by").order_by("-pk")[:100]
        context = {"section": "course", "form": form, "events": events}
        return render(request, "teacher/course.html", context, status=400 if form.errors else 200)
    title, zone, name = (form.cleaned_data[each] for each in ("title", "time_zone", "name"))
    with transaction.atomic():
        Course.objects.update(title=title, time_zone=zone)
        Person.objects.filter(pk=request.person.pk).update(name=name)
        if form.has_changed():
            Event.objects.create(by=request.person, what=f"Set the course to {title}, in the time zone {zone}")
    messages.success(request, "The course's settings are saved.")
    return redirect("teacher:home")

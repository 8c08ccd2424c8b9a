"""The pages about students and staff: the roster, links, invitations and extensions."""

from __future__ import annotations

from django.contrib import messages
from django.db import transaction
from django.db.models import Count, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.http import content_disposition_header

from symopt.course.storage import csv_bytes
from symopt.course.students import Student, clean_id
from symopt.evidence import InputError
from symopt.web import identity, limits
from symopt.web.access import INSTRUCTORS, STAFF, Request, allow
from symopt.web.models import Course, Event, Kind, Paper, Person, Role, Sheet
from symopt.web.teacher import roster, terms
from symopt.web.teacher.forms import ExtensionForm, InvitationForm, StudentForm, in_course_time
from symopt.web.teacher.roster import label


def _with_links(people: QuerySet[Person]) -> QuerySet[Person]:
    """Each has how many links were `issued` to them, and how many of those they have `used`."""
    return people.annotate(issued=Count("links"), used=Count("links__used"))


def _students() -> QuerySet[Person]:
    return Person.objects.filter(role=Role.STUDENT).order_by("student_id")


def link_scopes() -> dict[str, QuerySet[Person]]:
    active = _students().filter(is_active=True)
    return {"none": active.filter(links=None), "unused": active.exclude(links__used__isnull=False), "all": active}


def _member(person: int) -> Person:
    return get_object_or_404(Person.objects.exclude(role=Role.GUEST), pk=person)


def _page(request: Request, status: int = 200, **context: object) -> HttpResponse:
    usual = {
        "students": _with_links(_students()),
        "counts": {scope: own.count() for scope, own in link_scopes().items()},
        "form": StudentForm(),
        "section": "students",
    }
    return render(request, "teacher/students.html", usual | context, status=status)


@allow(INSTRUCTORS)
def students(request: Request) -> HttpResponse:
    return _page(request)


@allow(INSTRUCTORS, "POST", limits.SOLVING, limits.UPLOAD_BYTES)
def import_roster(request: Request) -> HttpResponse:
    try:
        if not (file := request.FILES.get("roster")):
            raise InputError("Choose a file first.")
        found = roster.read(str(file.name), file.read())
    except InputError as error:
        return _page(request, 400, problem=str(error))
    return _page(request, outcome=roster.take_in(found, request.person, str(file.name)))


def _refuse_taken(form: StudentForm, own: Person | None) -> None:
    others = {alias: each for each in roster.everyone() if each != own for alias in each.as_student.aliases}
    for name in ("student_id", "email"):
        if other := others.get(clean_id(form.cleaned_data.get(name, ""))):
            form.add_error(name, f"That is {other}'s{'' if other.is_active else ', who was removed'}.")


@allow(INSTRUCTORS, "POST")
def add_student(request: Request) -> HttpResponse:
    form = StudentForm(request.POST)
    if form.is_valid():
        _refuse_taken(form, None)
    if form.errors:
        return _page(request, 400, form=form)
    given = form.cleaned_data
    student = Student(clean_id(given["student_id"]), given["name"], clean_id(given["email"]), "", given["section"])
    for person in roster.take_in([student], request.person, f"the student {student.id}").added:
        messages.success(request, f"{person} is added, and needs a link.")
        return redirect("teacher:person", person.pk)
    return redirect("teacher:students")


def attachment(name: str, content: bytes, kind: str) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(content, f"{kind}; charset=utf-8", headers=headers)


@allow(INSTRUCTORS, "POST")
def links(request: Request) -> HttpResponse:
    with transaction.atomic():
        Course.objects.get().locked()
        if not (people := list(link_scopes().get(request.POST.get("scope", ""), ()))):
            raise InputError("No student needs such a link. Choose another group.")
        identity.revoke(people)
        made = identity.new_links(request, people)
        Event.objects.create(by=request.person, what=f"Made a file of links for {len(people)} of the students")
    rows = [
        (each.student_id, each.name, each.as_student.address, each.section, link)
        for each, link in zip(people, made, strict=True)
    ]
    content = csv_bytes([("student", "name", "email", "section", "link"), *rows], mark_encoding=True)
    return attachment(f"links-{timezone.now():%Y%m%d-%H%M%S}.csv", content, "text/csv")


def _link_page(request: Request, person: Person) -> HttpResponse:
    made, section = identity.new_links(request, [person])[0], "staff" if person.is_staff else "students"
    return render(request, "teacher/link.html", {"person": person, "link": made, "section": section})


@allow(INSTRUCTORS, "POST")
def link(request: Request, person: int) -> HttpResponse:
    """One's own is for another device, and signs nobody out."""
    with transaction.atomic():
        found = _member(person).locked()
        if not found.is_active:
            raise InputError(f"{found} was removed. Bring them back first.")
        if found != request.person:
            identity.revoke([found])
        Event.objects.create(by=request.person, what=f"Made a new link for {label(found)}")
        return _link_page(request, found)


@allow(INSTRUCTORS, "GET POST")
def staff(request: Request) -> HttpResponse:
    form = InvitationForm(request.POST if request.method == "POST" else None)
    members = Person.objects.filter(role__in=STAFF, is_active=True).order_by("role", "pk")
    with transaction.atomic():
        if form.is_valid():
            Course.objects.get().locked()
            if members.filter(name=form.cleaned_data["name"]).exists():
                form.add_error("name", "Somebody of that name is listed already, and can be given a new link there.")
            else:
                invited = Person.objects.create(**form.cleaned_data)
                Event.objects.create(by=request.person, what=f"Invited {invited} as {invited.role}")
                return _link_page(request, invited)
    context = {"section": "staff", "form": form, "members": _with_links(members)}
    return render(request, "teacher/staff.html", context, status=400 if form.errors else 200)


@allow(INSTRUCTORS, "POST")
def membership(request: Request, person: int) -> HttpResponse:
    with transaction.atomic():
        Course.objects.get().locked()
        found = _member(person)
        if found == request.person or not request.person.locked().is_active:
            raise InputError("You cannot remove yourself. Another instructor can.")
        found.is_active = "restore" in request.POST
        found.save(update_fields=["is_active"])
        if not found.is_active:
            identity.revoke([found])
        verb = "Brought back" if found.is_active else "Removed"
        Event.objects.create(by=request.person, what=f"{verb} {label(found)}")
    messages.success(request, f"{verb} {found}." + ("" if found.is_active else " All that they did is kept."))
    return redirect("teacher:staff") if found.is_staff else redirect("teacher:person", found.pk)


def _due() -> QuerySet[Sheet]:
    return Sheet.objects.exclude(edition=None).exclude(deadline=None).exclude(kind=Kind.PRACTICE).order_by("-deadline")


def _student_page(
    request: Request,
    student: Person,
    form: StudentForm | None = None,
    refused: tuple[Sheet, ExtensionForm] | None = None,
) -> HttpResponse:
    extensions = dict(student.papers.values_list("sheet", "extension"))
    deadlines = [
        {
            "sheet": sheet,
            "extension": extensions.get(sheet.pk),
            "is_revealed": terms.shows_solutions(sheet),
            "form": refused[1]
            if refused and refused[0] == sheet
            else ExtensionForm(initial={"until": extensions.get(sheet.pk)}, auto_id=f"{sheet.slug}-%s"),
        }
        for sheet in _due()
    ]
    context = {
        "person": _with_links(_students()).get(pk=student.pk),
        "form": form or _details(student),
        "deadlines": deadlines,
        "section": "students",
    }
    return render(request, "teacher/person.html", context, status=400 if form or refused else 200)


def _details(student: Person, request: Request | None = None) -> StudentForm:
    form = StudentForm(request.POST if request else None, initial=vars(student))
    del form.fields["student_id"]  # decisions and grade books know the student by it
    return form


@allow(INSTRUCTORS, "GET POST")
@in_course_time
def student(request: Request, person: int) -> HttpResponse:
    found = get_object_or_404(Person, pk=person, role=Role.STUDENT)
    if request.method != "POST":
        return _student_page(request, found)
    form = _details(found, request)
    if form.is_valid():
        _refuse_taken(form, found)
    if form.errors:
        return _student_page(request, found, form)
    Person.objects.filter(pk=person).update(**form.cleaned_data | {"email": clean_id(form.cleaned_data["email"])})
    Event.objects.create(by=request.person, what=f"Changed the details of {label(found)}")
    messages.success(request, "The details are saved.")
    return redirect("teacher:person", person)


@allow(INSTRUCTORS, "POST")
@in_course_time
def extend(request: Request, person: int, slug: str) -> HttpResponse:
    found, sheet = get_object_or_404(Person, pk=person, role=Role.STUDENT), get_object_or_404(_due(), slug=slug)
    form = ExtensionForm(request.POST, auto_id=f"{slug}-%s")
    until = form.cleaned_data["until"] if form.is_valid() else None
    if until and sheet.deadline and until <= sheet.deadline:
        form.add_error("until", "It must come after the deadline of the class.")
    if form.errors:
        return _student_page(request, found, refused=(sheet, form))
    what = f"Gave {label(found)} " + (f"until {until:%Y-%m-%d %H:%M %Z}" if until else "the deadline of the class")
    with transaction.atomic():
        paper, _ = Paper.objects.get_or_create(sheet=sheet, person=found)
        Paper.objects.filter(pk=paper.pk).update(extension=until)
        Event.objects.create(sheet=sheet, by=request.person, what=what, reason=form.cleaned_data["reason"])
    messages.success(request, f"{what} for {sheet}.")
    return redirect("teacher:person", person)

"""The pages that lead from a draft to what students see: validating, publishing and correcting."""

from __future__ import annotations

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from symopt.evidence import InputError
from symopt.web import identity, limits
from symopt.web.access import INSTRUCTORS, Request, allow
from symopt.web.models import Kind, Sheet
from symopt.web.teacher import corrections, drafts, editions, terms, validating
from symopt.web.teacher.editor import sheet_at, whole_number
from symopt.web.teacher.forms import TermsForm, in_course_time
from symopt.web.teacher.validating import Validation

USUAL_ATTEMPTS = 3


@allow(INSTRUCTORS, "GET POST")
def validate(request: Request, slug: str) -> HttpResponse:
    sheet = sheet_at(slug)
    if request.method == "POST":
        validating.start(sheet, request.person)
        return redirect("teacher:validate", slug)
    context = {"sheet": sheet, "validation": Validation.of(sheet), "is_published": drafts.is_published(sheet)}
    return render(request, "teacher/validate.html", context)


def _unread_cautions(request: Request, sheet: Sheet, form: TermsForm) -> list[str]:
    """The form that confirms them holds their words, so one that has arisen since is shown in its turn."""
    found = terms.cautions(sheet, form.cleaned_data)
    if not sheet.edition and not (validation := Validation.of(sheet)).has_passed:
        found.append(validation.caution)
    return [] if set(found) <= set(request.POST.getlist("read")) else found


def _set_terms(request: Request, sheet: Sheet, form: TermsForm) -> list[str]:
    """The cautions to confirm first. If there are none, it is done."""
    digest = drafts.digest(sheet)
    if not sheet.edition and request.POST.get("digest") != digest:
        raise InputError("The draft has changed since this page was opened. Look at it, and then publish it.")
    first = None if sheet.edition else editions.first_of(sheet)
    with transaction.atomic():
        sheet = sheet.locked()
        if cautions := _unread_cautions(request, sheet, form):
            return cautions
        terms.apply(sheet, form.cleaned_data, request.person)
        if first and not sheet.edition:
            if drafts.digest(sheet) != digest:
                raise InputError("The draft has just been changed. Look at it, and then publish it.")
            editions.add(sheet, first, request.person)
    messages.success(
        request, "It is published. Students reach it by their personal links." if first else "The settings are saved."
    )
    return []


@allow(INSTRUCTORS, "GET POST")
@in_course_time
def publish(request: Request, slug: str) -> HttpResponse:
    sheet, cautions = sheet_at(slug), []
    initial = (terms.of(sheet) if sheet.edition else {}) | {"attempts": sheet.attempts or USUAL_ATTEMPTS}
    form = TermsForm(request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        try:
            if not (cautions := _set_terms(request, sheet, form)):
                return redirect("teacher:publish", slug)
        except InputError as error:
            form.add_error(None, str(error))
    open_path = reverse("student:open", args=[sheet.open_key]) if sheet.open_key else ""
    context = {
        "sheet": sheet,
        "form": form,
        "cautions": cautions,
        "digest": drafts.digest(sheet),
        "validation": Validation.of(sheet),
        "is_published": drafts.is_published(sheet),
        "open_link": open_path and identity.site_url(request) + open_path,
        "extended": sheet.papers.exclude(extension=None).select_related("person").order_by("person__student_id"),
        "editions": sheet.editions.defer("text", "questions").select_related("by").order_by("-number"),
        "events": sheet.events.select_related("by").order_by("-pk")[:100],
    }
    return render(request, "teacher/publish.html", context, status=400 if form.errors else 200)


@allow(INSTRUCTORS, "GET POST")
def correct(request: Request, slug: str) -> HttpResponse:
    sheet = sheet_at(slug)
    if not sheet.edition:
        return redirect("teacher:publish", slug)
    if request.method == "POST":
        chosen = {name.removeprefix("anew:"): request.POST[name] == "yes" for name in request.POST if "anew:" in name}
        corrections.start(sheet, chosen, request.person)
        return redirect("teacher:correct", slug)
    job = corrections.latest(sheet)
    context = {
        "sheet": sheet,
        "job": job,
        "is_closed": sheet.kind != Kind.PRACTICE and bool(sheet.released or terms.is_past(sheet.deadline)),
        "plan": job.result if job and corrections.is_current(job, sheet) else None,
        "validation": Validation.of(sheet),
        "is_published": drafts.is_published(sheet),
    }
    return render(request, "teacher/correct.html", context)


@allow(INSTRUCTORS, "POST", limits.SOLVING)
def apply(request: Request, slug: str) -> HttpResponse:
    sheet = sheet_at(slug)
    job = get_object_or_404(sheet.jobs, pk=whole_number(request.POST.get("plan")), title=corrections.TITLE)
    reason = request.POST.get("reason", "").replace("\0", "").strip()[:500]
    try:
        if not drafts.is_published(sheet):  # else this is a second click
            if not reason:
                raise InputError("Say why you are correcting the sheet. It is recorded with the marks that change.")
            corrections.apply(sheet, job, request.person, reason)
    except InputError as error:
        messages.error(request, f"Nothing was changed. {error}")
        return redirect("teacher:correct", slug)
    messages.success(request, "The correction is published.")
    return redirect("teacher:publish", slug)

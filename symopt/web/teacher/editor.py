"""The page on which a sheet is written, and the files that go in and out of it."""

from __future__ import annotations

from pathlib import PurePosixPath

from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string

from symopt.course.sheets.images import SUFFIXES
from symopt.course.sheets.starter import EXAMPLES
from symopt.evidence import InputError
from symopt.web import limits
from symopt.web.access import INSTRUCTORS, Request, allow
from symopt.web.models import Event, Sheet
from symopt.web.teacher import drafts, previews
from symopt.web.teacher.drafts import Draft
from symopt.web.teacher.people import attachment

VIEWS = ("paper", "keys", "solutions")


def sheet_at(slug: str) -> Sheet:
    return get_object_or_404(Sheet.objects.select_related("edition"), slug=slug)


def whole_number(text: str | None) -> int:
    if not (text and text.isascii() and text.isdigit() and len(text) < 10):
        raise InputError("This page is out of date. Reload it, and try again.")
    return int(text)


def _uploaded(request: Request) -> tuple[dict[str, str], dict[str, bytes]]:
    """At most one sheet, and any images, by their names."""
    texts, images = {}, {}
    for file in request.FILES.getlist("files"):
        name = str(file.name)
        if name.lower().endswith(SUFFIXES):
            images[name] = file.read()
        elif not name.lower().endswith((".toml", ".txt")):
            raise InputError(f"{name} is neither a sheet (.toml) nor an image (.png or .jpg).")
        else:
            try:
                texts[name] = drafts.storable(file.read().decode("utf-8-sig"))
            except UnicodeDecodeError:
                raise InputError(f"{name} is not UTF-8 text. Save it again with that encoding.") from None
    if len(texts) > 1:
        raise InputError("Upload one sheet at a time, with its images.")
    drafts.check_images(images)
    return texts, images


@allow(INSTRUCTORS, "POST", limits.SOLVING, limits.UPLOAD_BYTES)
def new(request: Request) -> HttpResponse:
    try:
        texts, images = _uploaded(request)
        if "upload" in request.POST and not texts:
            raise InputError("Choose a sheet (.toml), together with any images that it names.")
    except InputError as error:
        messages.error(request, str(error))
        return redirect("teacher:home")
    title = " ".join("".join(filter(str.isprintable, request.POST.get("title", ""))).split())[:200] or "Problem set"
    quoted = title.replace("\\", "\\\\").replace('"', '\\"')
    name, text = texts.popitem() if texts else (f"{title.replace('/', ' ')}.toml", f'title = "{quoted}"\n\n{EXAMPLES}')
    with transaction.atomic():
        sheet = drafts.create(PurePosixPath(name).stem, text)
        drafts.add_images(sheet, images)
    return redirect("teacher:write", sheet.slug)


@allow(INSTRUCTORS)
def write(request: Request, slug: str) -> HttpResponse:
    sheet = sheet_at(slug)
    context = {
        "sheet": sheet,
        "views": VIEWS,
        "view": request.GET["view"] if request.GET.get("view") in VIEWS else VIEWS[0],
        "images": sheet.images.defer("content").order_by("name"),
        "kept": sheet.kept_drafts.defer("text").select_related("by").order_by("-at"),
    }
    return render(request, "teacher/write.html", context)


@allow(INSTRUCTORS, "POST", most_bytes=4 * limits.SHEET_BYTES)
def save(request: Request, slug: str) -> HttpResponse:
    """It reads nothing, so a slow sheet is saved as quickly as any other."""
    sheet, given = sheet_at(slug), request.POST
    revision, text = whole_number(given.get("revision")), drafts.storable(given.get("text", ""))
    if "insists" in given:
        why = "Replaced by a text from another tab or person"
        return JsonResponse({"revision": drafts.replace(sheet, text, request.person, why)})
    return JsonResponse({"revision": drafts.save(sheet, text, revision, request.person, given.get("tab", ""))})


@allow(INSTRUCTORS, rate=limits.PREVIEWS)
def preview(request: Request, slug: str) -> HttpResponse:
    sheet, view = sheet_at(slug), request.GET.get("view")
    reading = Draft.of(sheet).read()
    if not reading.sheet:
        return JsonResponse({"problem": reading.problem, "line": reading.line})
    title = drafts.title_of(reading.sheet, sheet)
    Sheet.objects.filter(pk=sheet.pk, edition=None, revision=sheet.revision).exclude(title=title).update(title=title)
    numbers = {name: request.GET.get(name, "") for name in request.GET}
    try:
        exercises, is_whole = previews.shown(reading.sheet, numbers, view == "solutions")
    except InputError as error:
        return JsonResponse({"problem": str(error), "line": None})
    context = {"exercises": exercises, "is_whole": is_whole, "view": view if view in VIEWS else VIEWS[0]}
    html = render_to_string("teacher/preview.html", context)
    return JsonResponse({"html": html, "is_whole": is_whole, "title": sheet.title if sheet.edition else title})


@allow(INSTRUCTORS, "POST", limits.SOLVING, limits.UPLOAD_BYTES)
def files(request: Request, slug: str) -> HttpResponse:
    sheet = sheet_at(slug)
    try:
        texts, images = _uploaded(request)
        with transaction.atomic():
            drafts.add_images(sheet, images)
            if "remove" in request.POST:
                sheet.images.remove(whole_number(request.POST.get("remove")))
            for name, text in texts.items():
                drafts.replace(sheet, text, request.person, f"Replaced by the upload of {name}")
    except InputError as error:
        messages.error(request, str(error))
    else:
        if texts or images:
            messages.success(request, f"Uploaded {', '.join([*texts, *images])[:300]}.")
    return redirect("teacher:write", slug)


def _text(request: Request, sheet: Sheet) -> tuple[str, str]:
    """The draft, an edition or a kept text, with what its file is called."""
    given = request.POST if request.method == "POST" else request.GET
    if "edition" in given:
        edition = get_object_or_404(sheet.editions, number=whole_number(given.get("edition")))
        return edition.text, f"{sheet.slug}-edition-{edition.number}"
    if "kept" in given:
        return get_object_or_404(sheet.kept_drafts, pk=whole_number(given.get("kept"))).text, f"{sheet.slug}-earlier"
    return sheet.draft, sheet.slug


@allow(INSTRUCTORS, "POST")
def restore(request: Request, slug: str) -> HttpResponse:
    sheet = sheet_at(slug)
    with transaction.atomic():
        drafts.replace(sheet, _text(request, sheet)[0], request.person, "Replaced by an earlier text")
        if "edition" in request.POST:
            drafts.add_images(sheet, Draft.of(sheet.editions.get(number=request.POST["edition"])).images)
    messages.success(request, "That text is now the draft. The one before it is kept under Earlier texts.")
    return redirect("teacher:write", slug)


@allow(INSTRUCTORS)
def download(request: Request, slug: str) -> HttpResponse:
    text, name = _text(request, sheet_at(slug))
    return attachment(f"{name}.toml", text.encode(), "application/toml")


@allow(INSTRUCTORS, "GET POST")
def delete(request: Request, slug: str) -> HttpResponse:
    with transaction.atomic():
        sheet = sheet_at(slug).locked()
        if sheet.edition_id:
            raise Http404
        if request.method != "POST":
            return render(request, "teacher/delete.html", {"sheet": sheet})
        if whole_number(request.POST.get("revision")) != sheet.revision:
            raise InputError("Somebody has changed the draft in the meantime, so it was not deleted.")
        Event.objects.create(by=request.person, what=f"Deleted the draft {sheet}")
        sheet.delete()
    messages.success(request, f"Deleted {sheet}.")
    return redirect("teacher:home")

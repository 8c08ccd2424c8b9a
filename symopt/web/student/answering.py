"""The views behind an answer's form: its preview, sending it, and asking for a mark that is still due."""

from __future__ import annotations

from dataclasses import replace

from django.http import Http404, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from symopt.course.service.service import Item
from symopt.grading.inputs import Input
from symopt.grading.marking import is_blank
from symopt.web import jobs, limits, pages
from symopt.web.access import LEARNERS, Request, allow
from symopt.web.models import Draw
from symopt.web.student import answers, marking, papers, previews, showing
from symopt.web.student.answers import NotSaved, Sent
from symopt.web.student.outcomes import outcomes
from symopt.web.student.stages import Stage
from symopt.web.student.turns import Busy
from symopt.web.student.views import back_to, busy, own_draw, sheet_page, stage_of, whole_number

# Building this as a query set would take as long as all the rest of a preview.
_OWN_DRAW = """SELECT web_draw.*, edition_id FROM web_draw
    JOIN web_paper ON paper_id = web_paper.id JOIN web_sheet ON sheet_id = web_sheet.id
    WHERE web_draw.id = %s AND person_id = %s AND slug = %s AND edition_id IS NOT NULL"""


def _typed(request: Request) -> str:
    text = showing.BETWEEN_OPTIONS.join(request.POST.getlist("text"))
    return text.replace("\r\n", "\n").replace("\0", "").strip()


@allow(LEARNERS, "POST", limits.PREVIEWS)
def preview(request: Request, slug: str, part: str) -> HttpResponse:
    """A draw exists only once its sheet has been opened, so it is all that must be looked up."""
    draw = next(iter(Draw.objects.raw(_OWN_DRAW, [whole_number(request.POST, "draw"), request.person.pk, slug])), None)
    if not draw or draw.exercise != part.partition(".")[0]:
        raise Http404
    text, item = _typed(request)[: limits.ANSWER_LENGTH + 1], Item(part, draw.variant)
    try:
        found = previews.read(request.person.pk, vars(draw)["edition_id"], item, text)
        return JsonResponse({"reading": previews.markup(found, text)})
    except Busy:
        return busy(request)


@allow(LEARNERS, "POST", limits.ANSWERS)
def answer(request: Request, slug: str, part: str) -> HttpResponse:
    stage, draw = own_draw(request, slug, part)
    after, edition = (whole_number(request.POST, name) for name in ("after", "edition"))
    if part not in papers.fingerprints(stage.paper.sheet.edition_id):
        raise Http404
    if edition != stage.paper.sheet.edition_id and not stage.paper.sheet.editions.filter(pk=edition).exists():
        raise Http404
    sent = Sent(_typed(request), after, request.POST.get("reading", ""), edition, stage.now)
    try:
        answers.store(draw, part, _vetted(sent, stage, draw, part))
    except Busy:
        return busy(request)
    except NotSaved as error:
        if pages.wants_json(request):
            return _state(stage, draw, str(error))
        return sheet_page(request, stage, {part: (sent, str(error))})
    if stage.is_test:
        jobs.hasten_chores()
    else:
        marking.mark_soon(draw)
    return _state(stage, draw) if pages.wants_json(request) else back_to(slug, part)


def _vetted(sent: Sent, stage: Stage, draw: Draw, part: str) -> Sent:
    """Where an answer costs an attempt, it must have one meaning. Elsewhere any text is saved."""
    sheet, is_only_saved = stage.paper.sheet, answers.is_only_saved(stage, part)
    input = papers.exercises(sheet)[draw.exercise].parts[part].input
    if len(sent.text) > (longest := limits.ESSAY_LENGTH if input is Input.ESSAY else limits.ANSWER_LENGTH):
        raise NotSaved(f"An answer here may have {longest:,} characters.")
    if is_blank(sent.text) and not is_only_saved:
        raise NotSaved("Give an answer first.")
    if input is not Input.TEXT or (is_only_saved and not sent.reading):
        return replace(sent, reading="")
    preview = previews.read(stage.paper.person_id, sheet.edition_id, Item(part, draw.variant), sent.text)
    if sent.reading in dict(preview.choices):
        return sent
    if (preview.problem or preview.choices) and not is_only_saved:
        advice = "It cannot be read yet." if preview.problem else "Choose what you mean, and check it again."
        raise NotSaved(advice + (" This has cost no attempt." if stage.is_homework and sheet.attempts else ""))
    return replace(sent, reading="")


@allow(LEARNERS)
def marks(request: Request, slug: str, exercise: str) -> HttpResponse:
    stage = stage_of(request, slug)
    if not (draw := papers.draws_of(stage.paper).get(exercise)):
        raise Http404
    return _state(stage, draw)


def _state(stage: Stage, draw: Draw, notice: str = "") -> JsonResponse:
    """Of all the exercise's parts, since one answer may change the marks of others."""
    parts = {
        part: {
            "saved": each.saved,
            "is_open": each.is_open,
            "is_due": each.is_due,
            "outcome": render_to_string("student/outcome.html", {"outcome": each, "stage": stage}).strip(),
        }
        for part, each in outcomes(stage, [draw]).items()
    }
    return JsonResponse({"notice": notice, "draw": draw.pk, "parts": parts})

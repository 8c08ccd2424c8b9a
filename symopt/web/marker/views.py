"""How a sheet went: what is left to do, each part's results, and the students' totals."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from django.db.models import Count
from django.http import Http404, HttpResponse
from django.shortcuts import render

from symopt.course.marks import decisions, totals
from symopt.course.marks.totals import Summary
from symopt.course.service.service import Item
from symopt.course.sheets.variants import shown_variant
from symopt.grading.inputs import Input
from symopt.grading.marking import Verdict
from symopt.web.access import STAFF, Request, allow
from symopt.web.marker import groups, questions, records
from symopt.web.marker.records import Book
from symopt.web.models import Answer, Role, Sheet

MOST_MISTAKES, MOST_EXAMPLES = 12, 3


@dataclass(frozen=True)
class Unsettled:
    """Counts of answers."""

    review: int
    by_hand: list[tuple[str, str, int]]  # each manual part's id and name, with its scripts
    due: int

    def __bool__(self) -> bool:
        return bool(self.review or self.by_hand or self.due)


def unsettled(book: Book) -> Unsettled:
    names, open_ = questions.names(book.sheet), [entry for entry in book.settled if entry.score is None]
    counts = Counter(entry.part for entry in open_ if not book.is_due(entry))
    essays = [(p.id, names[p.id], counts[p.id]) for p in book.record.parts if p.input is Input.ESSAY and counts[p.id]]
    return Unsettled(counts.total() - sum(count for *_, count in essays), essays, len(open_) - counts.total())


def _verdicts(summary: Summary) -> list[tuple[Verdict, int]]:
    return [(verdict, summary.verdicts[verdict]) for verdict in Verdict if summary.verdicts[verdict]]


@allow(STAFF)
def home(request: Request) -> HttpResponse:
    answers = Answer.objects.filter(counts=True, draw__paper__person__role=Role.STUDENT)
    answers = answers.filter(draw__paper__person__is_active=True)
    counts = dict(answers.values_list("draw__paper__sheet").annotate(Count("draw__paper", distinct=True)))
    sheets = Sheet.objects.select_related("edition").exclude(edition=None).order_by("-id")
    rows = [(sheet, counts.get(sheet.pk, 0), records.waiting(sheet)) for sheet in sheets]
    return render(request, "marker/home.html", {"rows": rows})


@allow(STAFF)
def overview(request: Request, slug: str) -> HttpResponse:
    book = records.read(records.published(slug))
    names = questions.names(book.sheet)
    finals = [each.total for each in book.standings if each.total is not None]
    context = {
        "sheet": book.sheet,
        "record": book.record,
        "unsettled": unsettled(book),
        "parts": [(names[each.part.id], each, _verdicts(each)) for each in totals.summaries(book.record, book.settled)],
        "answered": sum(each.attempted for each in book.record.students),
        "finals": len(finals),
        "mean": sum(finals) / len(finals) if finals else None,
    }
    return render(request, "marker/overview.html", context)


@allow(STAFF)
def part(request: Request, slug: str, part: str) -> HttpResponse:
    sheet = records.published(slug)
    if part not in records.parts_of(sheet):
        raise Http404
    book = records.read(sheet, parts=[part])
    grouping = groups.grouping(book, (Verdict.INCORRECT, Verdict.INVALID))
    if detour := grouping.detour(request):
        return detour
    (summary,) = totals.summaries(grouping.record, decisions.settled(grouping.record))
    exercise = next(each for each in records.edition_of(sheet).parsed.exercises if part in each.parts)
    variants = Counter(each.marked.item.variant for each in book.given.values())
    variant = max(sorted(variants), key=variants.__getitem__) if variants else exercise.variants[0]
    asked = questions.asked(sheet, Item(part, variant))
    counts = totals.option_counts(asked.part.options, book.record.entries)
    mistakes = summary.mistakes[:MOST_MISTAKES]
    context = {
        "sheet": sheet,
        "name": questions.names(sheet)[part],
        "summary": summary,
        "answered": summary.verdicts.total(),
        "verdicts": _verdicts(summary),
        "unsettled": unsettled(book),
        "asked": asked,
        "variant": shown_variant(variant),
        "options": [(option, counts[option.label]) for option in asked.part.options],
        "mistakes": [(each, list(each.groups.values())[:MOST_EXAMPLES]) for each in mistakes],
    }
    return render(request, "marker/part.html", context)


@allow(STAFF)
def students(request: Request, slug: str) -> HttpResponse:
    book = records.read(records.published(slug))
    rows = [(book.people[each.student.id], each) for each in book.standings]
    return render(request, "marker/students.html", {"sheet": book.sheet, "record": book.record, "rows": rows})

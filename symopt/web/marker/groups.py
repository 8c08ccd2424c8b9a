"""Groups of equal answers. Comparing is the workers' task, so a job does it, and its findings are stored."""

from __future__ import annotations

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, replace

from django.http import HttpResponse
from django.shortcuts import redirect

from symopt.course.marks import decisions
from symopt.course.marks.grouping import Candidates, grouped
from symopt.course.marks.record import Record
from symopt.grading.marking import Verdict
from symopt.web import jobs, workers
from symopt.web.access import Request
from symopt.web.marker.records import Book, edition_of
from symopt.web.models import Edition, Job, Likeness

_DONE = "compared"  # in a page's address: it is not to wait again for answers that have come meanwhile


@dataclass(frozen=True)
class Grouping:
    """Among answers that are still `uncompared`, only those with the same text share a group."""

    edition: Edition
    record: Record
    uncompared: dict[str, Candidates]  # by their digest

    def compare(self) -> None:
        service, sheet = workers.aside("jobs"), self.edition.parsed
        open_ = list(self.uncompared.values())
        found = service.each(lambda alike: service.equal_groups(sheet, alike.item, alike.cells), open_, "Comparing")
        rows = [Likeness(digest=digest, places=places) for digest, places in zip(self.uncompared, found, strict=True)]
        Likeness.objects.bulk_create(rows, ignore_conflicts=True)

    def detour(self, request: Request) -> HttpResponse | None:
        """To the job that compares what is left, and from there back to this page."""
        if not self.uncompared or _DONE in request.GET:
            return None
        query = request.GET.copy()
        query[_DONE] = "1"
        back = f"{request.path}?{query.urlencode()}"
        running = Job.objects.filter(by=request.person, next_url=back, finished=None).order_by("id").last()
        if not running or running.problem:
            running = jobs.start("Finding the answers that are equal", self.compare, request.person, back)
        return redirect("job", running.pk)


def grouping(book: Book, verdicts: Collection[Verdict] = tuple(Verdict)) -> Grouping:
    """Of the answers with these verdicts. As in a marks folder, those that were decided apart stay apart."""
    edition, uncompared = edition_of(book.sheet), dict[str, Candidates]()
    sources = {exercise.id: exercise.source for exercise in edition.parsed.exercises}

    def stored(wanted: list[Candidates]) -> list[list[int]]:
        digests = [hashlib.sha256(repr((sources[each.item.exercise], each)).encode()).hexdigest() for each in wanted]
        known = {id: row.places for id, row in Likeness.objects.in_bulk(digests, field_name="digest").items()}
        pairs = list(zip(digests, wanted, strict=True))
        uncompared.update((digest, each) for digest, each in pairs if digest not in known)
        return [known.get(digest) or list(range(len(each.cells))) for digest, each in pairs]

    marked = [each.marked for each in book.given.values() if each.mark and each.marked.entry.verdict in verdicts]
    found = {(entry.student, entry.part): entry for entry in grouped(marked, stored)}
    record = replace(book.record, entries=[found.get((e.student, e.part), e) for e in book.record.entries])
    return Grouping(edition, decisions.carried_over(record, record), uncompared)

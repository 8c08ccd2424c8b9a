"""Validation as a job. Its result is of one draft, and counts for as long as that is unchanged."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import urlencode

from django.db import transaction
from django.urls import reverse

from symopt.course.papers import validation
from symopt.course.papers.validation import Finding
from symopt.course.service.drafts import lines
from symopt.course.service.workers import Limits
from symopt.course.sheets.variants import shown_variant
from symopt.evidence import InputError
from symopt.web import jobs, workers
from symopt.web.models import Job, Person, Sheet
from symopt.web.teacher import drafts
from symopt.web.teacher.drafts import Draft

TITLE = "Validating"
MOST_FINDINGS = 8  # that are kept for one part
REPORT_LIMITS = Limits(600, 2000)


@dataclass(frozen=True)
class Validation:
    job: Job | None  # the latest
    is_current: bool  # it has finished, and is of the draft as it is now

    @classmethod
    def of(cls, sheet: Sheet) -> Validation:
        job = sheet.jobs.filter(title=TITLE).order_by("pk").last()
        return cls(job, bool(job and job.result and job.result["digest"] == drafts.digest(sheet)))

    @property
    def is_running(self) -> bool:
        return bool(self.job and not self.job.finished and not self.job.problem)

    @property
    def result(self) -> dict[str, Any]:
        return (self.job and self.job.result) or {}

    @property
    def has_passed(self) -> bool:
        return self.is_current and not self.result["count"]

    @property
    def caution(self) -> str:
        """For whoever publishes a draft that has not passed."""
        if self.is_current:
            return "Validation found something that needs your attention."
        return "This draft has not been validated, so some students may get a question that has no key."


def start(sheet: Sheet, by: Person) -> None:
    """A second click starts no second job."""
    with transaction.atomic():
        sheet = sheet.locked()
        if not Validation.of(sheet).is_running:
            work = partial(_validate, Draft.of(sheet), drafts.digest(sheet))
            jobs.start(TITLE, work, by, reverse("teacher:validate", args=[sheet.slug]), sheet)


def _validate(draft: Draft, digest: str) -> dict[str, Any]:
    service, reading = workers.aside("jobs"), draft.read()
    if (sheet := reading.sheet) is None:
        raise InputError(f"The sheet has a mistake: {reading.problem}")
    outcomes = validation.solved(sheet, service.run(partial(validation.every_item, sheet)), service)
    report = service.run(partial(validation.report_on, sheet, outcomes), REPORT_LIMITS)
    by_place: dict[str, list[Finding]] = defaultdict(list)
    for finding in report.findings:
        by_place[finding.part].append(finding)
    starts = service.run(partial(lines, sheet, list(by_place)), REPORT_LIMITS)
    return {
        "digest": digest,
        "keys": report.keys,
        "proved": report.keys - report.given,
        "given": report.given,
        "count": len(report.findings),
        "remarks": report.remarks,
        "places": [
            {
                "id": place,
                "line": starts[place],
                "findings": [_listed(each, starts[place]) for each in own[:MOST_FINDINGS]],
                "more": len(own[MOST_FINDINGS:]),
            }
            for place, own in by_place.items()
        ],
    }


def _listed(finding: Finding, line: int | None) -> dict[str, str]:
    exercise = finding.part.partition(".")[0]
    query = {f"{exercise}.{name}": value for name, value in finding.variant} | {"view": "keys", "line": line or ""}
    return {"numbers": shown_variant(finding.variant), "problem": finding.problem, "query": urlencode(query)}

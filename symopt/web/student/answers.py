"""Storing an answer: once, in its turn, and within the deadline and the attempts."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from django.db import transaction
from django.utils import timezone
from django.utils.text import Truncator

from symopt.grading.inputs import Input
from symopt.grading.marking import Verdict
from symopt.web.models import Answer, Draw, Sheet
from symopt.web.student import papers
from symopt.web.student.stages import Stage

CHANGED = "This question has changed since the page was loaded. Reload it: what you typed will still be here."


@dataclass(frozen=True)
class Sent:
    text: str
    after: int = 0  # the number of the latest answer that the page knew of, so that no old request replaces a newer
    reading: str = ""
    edition: int | None = None  # that the page showed, if it may not be the latest
    at: datetime = field(default_factory=timezone.now)


class NotSaved(Exception):
    """It has cost nothing. The message is for the student."""


def store(draw: Draw, part: str, sent: Sent) -> Answer:
    """The same answer again is the one that is stored already, even once the deadline has passed."""
    with transaction.atomic():
        stage = Stage(draw.paper.locked(), sent.at)
        sheet, own = stage.paper.sheet, draw.answers.filter(part=part)
        last = own.select_related("mark").order_by("number").last()
        if (
            last
            and (last.text, last.reading) == (sent.text, sent.reading)
            and _is_current(last.edition_id, part, sheet)
        ):
            return last
        _require_room(stage, draw, part, sent, last)
        own.filter(counts=True).update(counts=False)
        _reopen_later_parts(stage, draw, part)
        return draw.answers.create(
            part=part,
            edition=papers.edition(sent.edition or sheet.edition_id),
            number=sent.after + 1,
            text=sent.text,
            reading=sent.reading,
            received=sent.at,
        )


def _require_room(stage: Stage, draw: Draw, part: str, sent: Sent, last: Answer | None) -> None:
    now, seen = (papers.fingerprints(each or stage.paper.sheet.edition_id) for each in (None, sent.edition))
    if not stage.takes_answers:
        raise NotSaved("This sheet has closed.")
    if part not in now or seen.get(part) != now[part] or not papers.is_latest(draw):
        raise NotSaved(CHANGED)
    if stage.is_homework and last and is_right(last):
        raise NotSaved("Your answer is right already.")
    if attempts_left(stage, part, draw.answers.filter(part=part).values_list("edition", flat=True)) == 0:
        raise NotSaved("You have no attempts left.")
    if sent.after != (last.number if last else 0):
        newer = f": “{Truncator(last.text).chars(80)}”" if last else ""
        raise NotSaved(f"A newer answer was saved from another page{newer}. Send this one again to replace it.")


def _reopen_later_parts(stage: Stage, draw: Draw, part: str) -> None:
    """They may follow from this one. In a test, not even the time that this takes depends on their marks."""
    order = draw.in_order(papers.exercises(stage.paper.sheet)[draw.exercise].graded)
    later = draw.answers.filter(part__in=order[order.index(part) + 1 :], counts=True)
    (later if stage.is_test else later.exclude(mark__verdict=Verdict.CORRECT)).update(mark=None)


def _is_current(edition_id: int, part: str, sheet: Sheet) -> bool:
    """Whether that edition asked the question that the part asks now, under any name."""
    return papers.fingerprints(sheet.edition_id).get(part) in papers.fingerprints(edition_id).values()


def is_right(answer: Answer) -> bool:
    return answer.mark is not None and answer.mark.verdict == Verdict.CORRECT


def is_only_saved(stage: Stage, part: str) -> bool:
    """The student learns nothing by sending it, and so may do that any number of times."""
    return stage.is_test or papers.exercises(stage.paper.sheet)[part.partition(".")[0]].parts[part].input is Input.ESSAY


def attempts_left(stage: Stage, part: str, editions: Iterable[int]) -> int | None:
    """Given the edition of each answer so far. Attempts at a question that has since been corrected are given back."""
    sheet = stage.paper.sheet
    if not stage.is_homework or not sheet.attempts or is_only_saved(stage, part):
        return None
    return max(sheet.attempts - sum(_is_current(each, part, sheet) for each in editions), 0)

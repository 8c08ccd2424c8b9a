"""Marking the stored answers whose mark is due: at once for a student who waits, and otherwise as a chore."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial

from django.db import close_old_connections, transaction

from symopt.course.cells import Cell
from symopt.course.marks.scoring import score
from symopt.course.service.scripts import Answers, Marks
from symopt.course.service.service import Response
from symopt.course.sheets.sheet import Exercise
from symopt.evidence import InputError
from symopt.grading import marking
from symopt.grading.marking import Verdict, for_review
from symopt.web import jobs, limits, workers
from symopt.web.models import Answer, Draw, Edition, Kind, Mark, Sheet
from symopt.web.student import papers
from symopt.web.student.turns import Busy, Turns

MOST_HISTORIES = 8
_BETTER = [Verdict.REVIEW, Verdict.FOLLOW_THROUGH, Verdict.CORRECT]  # than any other verdict, and each than the last
_threads = ThreadPoolExecutor(12, "marking")  # each has a connection, and PostgreSQL allows 100 by default
_turns = Turns()
_slow_until: dict[int, float] = {}  # by person


def mark_soon(draw: Draw) -> None:
    """It waits only briefly. Whoever has been slow is left to the chore, and to a worker apart."""
    if not _is_slow(draw.paper.person_id):
        with suppress(TimeoutError):  # the answer is saved all the same, and the chore will meet any failure again
            _threads.submit(_mark_in_thread, draw.pk, draw.paper.person_id).exception(limits.WAITING_SECONDS)


@jobs.chore
def mark_due(sheet: Sheet | None = None) -> None:
    """Those of a test, of a corrected sheet, and any that a server left when it died."""
    due = Answer.objects.filter(counts=True, mark=None)
    due = due.filter(draw__paper__sheet=sheet) if sheet else due
    draws = dict(due.order_by("received").values_list("draw", "draw__paper__person"))
    slow = {person: draw for draw, person in draws.items() if _is_slow(person)}  # one of each, so that others go on
    order = [*(draw for draw, person in draws.items() if sheet or person not in slow), *slow.values()]
    failure = None
    for done, draw in enumerate(order, 1):
        try:
            _mark_in_turn(draw, draws[draw])
        except Exception as error:  # it must not hold up the rest
            failure = error
        jobs.report("Marking", done, len(order))
    if failure:
        raise failure


def _is_slow(person: int) -> bool:
    return _slow_until.get(person, 0) > time.monotonic()


def _mark_in_thread(draw: int, person: int) -> None:
    close_old_connections()
    _mark_in_turn(draw, person)


def _mark_in_turn(draw: int, person: int) -> None:
    with suppress(Busy), _turns.of(person):
        start = time.monotonic()
        _mark(Draw.objects.select_related("paper__sheet").get(pk=draw))
        if time.monotonic() - start > limits.MARKING_SECONDS:
            _slow_until[person] = time.monotonic() + limits.SLOW_LANE_SECONDS


def _mark(draw: Draw) -> None:
    """If an answer or the sheet changes meanwhile, nothing is stored, and the marks are still due."""
    edition, counting = papers.edition(draw.paper.sheet.edition_id), draw.answers.filter(counts=True).order_by("pk")
    given = list(draw.answers.select_related("mark").order_by("pk"))
    answers = [each for each in given if each.counts]
    order, marks = draw.in_order(list(papers.fingerprints(edition.pk))), []
    for answer in sorted(answers, key=lambda each: order.index(each.part) if each.part in order else 0):
        if not answer.mark:
            answer.mark = _row(answer, _best(draw, answer, given), edition)  # for later parts to see
            marks.append(answer.mark)
    if not marks:
        return
    with transaction.atomic():
        is_same_sheet = draw.paper.locked().sheet.edition_id == edition.pk
        now = dict(counting.values_list("pk", "mark"))
        if is_same_sheet and list(now) == [each.pk for each in answers]:
            for mark in (each for each in marks if now[each.answer_id] is None):
                mark.save()
                counting.filter(pk=mark.answer_id).update(mark=mark)


def _best(draw: Draw, answer: Answer, given: list[Answer]) -> marking.Mark:
    sheet = papers.edition(draw.paper.sheet.edition_id).parsed
    service = workers.aside("slow") if _is_slow(draw.paper.person_id) else workers.service()
    mark = partial((workers.aside("jobs") if answer.export_id else service).mark_live, sheet)
    try:
        exercise = sheet.exercise(draw.exercise, draw.variant, [answer.part])
        return best(mark, exercise, draw, answer, given, draw.paper.sheet.kind == Kind.HOMEWORK)
    except (InputError, ValueError) as error:
        return for_review(f"the question cannot be asked as it was: {error}")


def best(
    mark: Callable[[Response, float], Marks],
    exercise: Exercise,
    draw: Draw,
    answer: Answer,
    given: list[Answer],
    is_homework: bool,
) -> marking.Mark:
    """`given` has all answers of the draw, in their order. Nothing is stored, so a correction can try it out."""
    order, marks = draw.in_order(exercise.graded), []
    earlier = order[: order.index(answer.part)]
    seconds = math.inf if answer.export_id else limits.MARKING_SECONDS  # nobody waits for a file's: it has the sheet's
    for history in _histories(answer, earlier, [each for each in given if each.part in earlier], is_homework):
        response = Response(exercise.id, draw.variant, (*history, (answer.part, answer.cell)))
        marks.append(mark(response, seconds)[answer.part])
        if marks[-1].read_as is None or marks[-1].verdict in _BETTER[1:]:
            break
    return max(marks, key=lambda mark: _BETTER.index(mark.verdict) if mark.verdict in _BETTER else -1)


def _histories(answer: Answer, earlier: list[str], given: list[Answer], is_homework: bool) -> Iterator[Answers]:
    """The earlier answers as they stand. In homework also as they have stood, so that mending one costs no marks."""

    def latest(answers: Iterable[Answer]) -> Answers:
        cells = {each.part: _as_earlier(each) for each in answers}
        return tuple((part, cells[part]) for part in earlier if part in cells)

    yield latest(each for each in given if each.counts)
    if is_homework:
        since = [place for place, each in enumerate(given) if each.pk > answer.pk]
        yield from (latest(given[:place]) for place in since[:MOST_HISTORIES])


def _as_earlier(answer: Answer) -> Cell:
    """What could not be read or marked in its time is not tried again."""
    is_unread = answer.mark and answer.mark.verdict == Verdict.REVIEW and answer.mark.read_as is None
    return replace(answer.cell, doubt="it needs a person") if is_unread else answer.cell


def _row(answer: Answer, mark: marking.Mark, edition: Edition) -> Mark:
    ask = next((each.parts[answer.part] for each in edition.parsed.exercises if answer.part in each.parts), None)
    found = {name: value for name, value in asdict(mark).items() if name != "bug"}
    return Mark(answer=answer, edition=edition, score=score(mark, ask, edition.parsed) if ask else None, **found)

"""What has come of a student's answers, with nothing in it that they may not see yet."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, replace

from symopt.course.marks.record import Entry
from symopt.course.sheets.variants import shown_variant
from symopt.grading.marking import Verdict
from symopt.web.marker import records
from symopt.web.models import Answer, Draw
from symopt.web.student import answers, papers
from symopt.web.student.stages import Stage


@dataclass(frozen=True)
class Outcome:
    marks: float
    last: Answer | None
    entry: Entry | None  # none until it is marked, and may be seen
    is_due: bool
    is_only_saved: bool
    attempts_left: int | None
    is_open: bool

    @property
    def saved(self) -> dict[str, str | int]:
        last = self.last or Answer(number=0)
        return {"text": last.text, "reading": last.reading, "after": last.number}


def outcomes(stage: Stage, draws: list[Draw]) -> dict[str, Outcome]:
    """By part."""
    given, exercises = Answer.objects.filter(draw__in=draws), papers.exercises(stage.paper.sheet)
    editions, latest = defaultdict(list), {}
    for part, id, edition in given.order_by("number").values_list("part", "pk", "edition"):
        editions[part].append(edition)
        latest[part] = id
    asks = {
        part: (draw, exercises[draw.exercise].parts[part]) for draw in draws for part in exercises[draw.exercise].graded
    }
    lasts = {each.part: each for each in given.filter(pk__in=latest.values()).select_related("mark")}
    marked = [_entry(stage, draw, part, lasts.get(part)) for part, (draw, _) in asks.items() if stage.shows_marks]
    entries = {each.part: each for each in _decided(stage, [*filter(None, marked)], lasts)}

    def outcome(part: str, marks: float) -> Outcome:
        last, entry, left = lasts.get(part), entries.get(part), answers.attempts_left(stage, part, editions[part])
        is_done = left == 0 or (stage.is_homework and last is not None and answers.is_right(last))
        is_due, is_open = stage.shows_marks and not entry, stage.takes_answers and not is_done
        return Outcome(marks, last, entry, is_due, answers.is_only_saved(stage, part), left, is_open)

    return {part: outcome(part, ask.marks) for part, (_, ask) in asks.items()}


def _entry(stage: Stage, draw: Draw, part: str, answer: Answer | None) -> Entry | None:
    blank = Entry(stage.paper.person.as_student.id, part, "", Verdict.BLANK, 0, variant=shown_variant(draw.variant))
    if not answer or not (mark := answer.mark):
        return None if answer else blank
    verdict = Verdict(mark.verdict)
    explains = verdict in (Verdict.INCORRECT, Verdict.FOLLOW_THROUGH)  # any other's explanation is for markers
    is_told = stage.shows_keys or (stage.is_practice and part in draw.solutions)
    return replace(
        blank,
        answer=answer.text,
        verdict=verdict,
        score=mark.score,
        read_as=mark.read_as,
        feedback=mark.feedback,
        explanation=mark.explanation if explains and is_told else "",
    )


def _decided(stage: Stage, entries: list[Entry], lasts: dict[str, Answer]) -> list[Entry]:
    """Without the reasons, which are for the staff."""
    if not stage.shows_decisions:
        return entries
    student = stage.paper.person.as_student.id
    chosen = {(student, part): answer.received for part, answer in lasts.items() if answer.reading}
    settled = records.with_decisions(stage.paper.sheet, entries, chosen)
    return [replace(entry, decided=entry.decided and "") for entry in settled]

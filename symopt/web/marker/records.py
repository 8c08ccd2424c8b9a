"""The stored answers, marks and decisions as a `Record`, from which `course.marks` derives all the rest."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils import timezone
from pydantic import TypeAdapter

from symopt.caching import cached_property
from symopt.course.cells import Cell
from symopt.course.marks import decisions, record, totals
from symopt.course.marks.grouping import Marked
from symopt.course.marks.record import Attendance, Entry, PartInfo, Record
from symopt.course.service.service import Item
from symopt.course.sheets import identity
from symopt.course.sheets.identity import Questions
from symopt.course.sheets.variants import Variant, shown_variant
from symopt.grading.channels import Channel
from symopt.grading.marking import NO_ANSWER, Verdict
from symopt.web.models import Answer, Decision, Draw, Edition, Kind, Person, Role, Sheet

Place = tuple[str, str]  # a student's id, and a part's
_CELL = ("text", "doubt", "is_personal", "channel", "reading")
_MARK = ("verdict", "score", "read_as", "mistakes", "feedback", "explanation", "evidence", "is_text_lost")
_DECISION = ("part", "variant", "fingerprint", "answers", "students", "share", "reason", "comment", "is_override")
_DUE: tuple[Any, ...] = (Verdict.REVIEW, None, None, [], "", "It is still being marked.", None, False)
_NAMED_IN_A_QUERY = 100  # people; for more, the whole class is fetched


class Given(NamedTuple):
    marked: Marked
    mark: int | None  # the id of the stored one; none while it is due
    received: datetime


class Made(NamedTuple):
    """By whom and when a decision was."""

    by: int
    at: datetime


@dataclass(frozen=True)
class Book:
    """What counts for some people in some parts of a sheet. Its entries are in no groups yet."""

    sheet: Sheet
    record: Record
    people: dict[str, Person]
    given: dict[Place, Given]
    variants: dict[tuple[int, str], Variant]  # by person and exercise
    made: list[Made]  # for each of the record's decisions

    @cached_property
    def settled(self) -> list[Entry]:
        return decisions.settled(self.record)

    @cached_property
    def in_force(self) -> dict[int, int]:
        return decisions.in_force(self.record)

    @cached_property
    def standings(self) -> list[totals.Standing]:
        return totals.standings(self.record, self.settled, self.may_hand_in)

    @cached_property
    def may_hand_in(self) -> dict[str, datetime | None]:
        """Each with their extension, if it still runs. Practice has no end."""
        sheet, now = self.sheet, timezone.now()
        if sheet.kind == Kind.PRACTICE:
            return {}
        is_open = not sheet.released and (not sheet.deadline or now < sheet.deadline)
        extended = dict(sheet.papers.filter(extension__gt=now).values_list("person", "extension"))
        done = set(handed_in().filter(export__sheet=sheet).values_list("draw__paper__person", flat=True).distinct())
        return {
            id: extended.get(person.pk)
            for id, person in self.people.items()
            if person.pk in extended or (is_open and person.pk not in done)
        }

    def is_due(self, entry: Entry) -> bool:
        given = self.given.get((entry.student, entry.part))
        return entry.score is None and given is not None and given.mark is None


def published(slug: str) -> Sheet:
    return get_object_or_404(Sheet.objects.select_related("edition").exclude(edition=None), slug=slug)


def edition_of(sheet: Sheet) -> Edition:
    if sheet.edition is None:
        raise Http404
    return sheet.edition


def roster() -> QuerySet[Person]:
    return Person.objects.filter(role=Role.STUDENT, is_active=True).order_by("name", "student_id")


def counted(sheet: Sheet) -> QuerySet[Answer]:
    return Answer.objects.filter(draw__paper__sheet=sheet, counts=True)


def handed_in() -> QuerySet[Answer]:
    """An export holds a whole attempt, so whoever has one of these is done."""
    return Answer.objects.filter(export__isnull=False, counts=True).exclude(text="")


def questions_of(edition: Edition) -> Questions:
    if edition.questions:
        return TypeAdapter(Questions).validate_json(edition.questions)
    return identity.compare(Questions(), edition.parsed).questions


def parts_of(sheet: Sheet) -> dict[str, PartInfo]:
    edition = edition_of(sheet)
    return _parts(edition, edition.text)


@lru_cache(maxsize=256)
def _parts(edition: Edition, text: str) -> dict[str, PartInfo]:
    questions = questions_of(edition)
    return {
        part: PartInfo(part, exercise.parts[part].marks, questions.fingerprint(part), exercise.parts[part].input)
        for exercise in edition.parsed.exercises
        for part in exercise.graded
    }


def read(sheet: Sheet, people: Collection[Person] | None = None, parts: Collection[str] | None = None) -> Book:
    """By default, of the whole roster and every part. It takes the same few queries for any class."""
    everyone = {person.as_student.id: person for person in (roster() if people is None else people)}
    infos = {id: part for id, part in parts_of(sheet).items() if parts is None or id in parts}
    papers = sheet.papers.filter(Q(person__in=everyone.values()) if len(everyone) <= _NAMED_IN_A_QUERY else Q())
    drawn = _drawn(Draw.objects.filter(paper__in=papers, exercise__in={Item(id).exercise for id in infos}))
    variants = {(person, exercise): variant for person, exercise, variant in drawn.values()}
    answers = Answer.objects.filter(draw__paper__in=papers, counts=True)
    given = _given(answers.filter(part__in=infos), drawn, everyone, infos)

    def entry(student: str, part: str) -> Entry:
        if own := given.get((student, part)):
            return own.marked.entry
        variant = shown_variant(variants.get((everyone[student].pk, Item(part).exercise), ()))
        return Entry(student, part, "", Verdict.BLANK, 0, feedback=NO_ANSWER, variant=variant)

    present = set(answers.values_list("draw__paper__person", flat=True).distinct())
    notes = dict(papers.exclude(note="").values_list("person", "note"))
    students = [Attendance(each.as_student, each.pk in present, notes.get(each.pk, "")) for each in everyone.values()]
    entries = [entry(student, part) for student in everyone for part in infos]
    decided, made = _decisions(sheet, infos, _chosen(given))
    whole = Record(record.VERSION, sheet.title, list(infos.values()), students, entries, {}, decisions=decided)
    return Book(sheet, whole, everyone, given, variants, made)


def _drawn(draws: QuerySet[Draw]) -> dict[int, tuple[int, str, Variant]]:
    """Each one's person, exercise and numbers, the latest round last."""
    rows = draws.order_by("round").values_list("id", "paper__person", "exercise", "values")
    return {id: (person, exercise, tuple((n, value) for n, value in values)) for id, person, exercise, values in rows}


def _given(
    answers: QuerySet[Answer],
    drawn: dict[int, tuple[int, str, Variant]],
    people: dict[str, Person],
    parts: dict[str, PartInfo],
) -> dict[Place, Given]:
    ids, found = {person.pk: id for id, person in people.items()}, {}
    rows = answers.values_list("draw", "part", "mark", "received", *_CELL, *(f"mark__{name}" for name in _MARK))
    for draw, part, mark, received, text, doubt, is_personal, channel, reading, *marking in rows:
        person, _, variant = drawn.get(draw, (0, "", ()))
        if student := ids.get(person):
            verdict, score, read_as, mistakes, feedback, explanation, evidence, is_lost = marking if mark else _DUE
            said = (tuple(mistakes), feedback, explanation, evidence)
            entry = Entry(student, part, text, Verdict(verdict), score, read_as, *said, shown_variant(variant))
            cell = Cell(text, doubt, is_personal, Channel(channel), reading)
            marked = Marked(entry, Item(part, variant), cell, parts[part].input, is_lost)
            found[student, part] = Given(marked, mark, received)
    return found


def _chosen(given: dict[Place, Given]) -> dict[Place, datetime]:
    return {place: each.received for place, each in given.items() if each.marked.cell.reading}


def _decisions(
    sheet: Sheet, parts: Collection[str], chosen: dict[Place, datetime]
) -> tuple[list[record.Decision], list[Made]]:
    """A decision names an answer by its text, so it must be kept from the same text in a reading chosen since."""
    decided, made = [], []
    for row in Decision.objects.filter(sheet=sheet, part__in=parts).order_by("id").values("by", "at", *_DECISION):
        made.append(Made(row.pop("by"), at := row.pop("at")))
        row["students"] = [id for id in row["students"] if chosen.get((id, row["part"]), at) <= at]
        decided.append(record.Decision(**row))
    return decided, made


def with_decisions(sheet: Sheet, entries: list[Entry], chosen: dict[Place, datetime]) -> list[Entry]:
    """`chosen` has the time of each answer for which a reading was chosen."""
    decided, _ = _decisions(sheet, {entry.part for entry in entries}, chosen)
    parts = list(parts_of(sheet).values()) if decided else []
    return decisions.settled(replace(record.EMPTY, parts=parts, entries=entries, decisions=decided))


def waiting(sheet: Sheet) -> int:
    """How many answers need a person. It reads no others, so a page may ask it of every sheet."""
    undecided, parts = counted(sheet).filter(mark__isnull=False, mark__score=None), parts_of(sheet)
    people = {each.as_student.id: each for each in roster().filter(pk__in=undecided.values("draw__paper__person"))}
    if not people:
        return 0
    drawn = _drawn(Draw.objects.filter(pk__in=undecided.values("draw")))
    given = _given(undecided.filter(part__in=parts), drawn, people, parts)
    entries = [each.marked.entry for each in given.values()]
    return sum(entry.score is None for entry in with_decisions(sheet, entries, _chosen(given)))

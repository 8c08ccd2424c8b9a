"""An uploaded class file becomes answers like any others. Which of them count is as in a marks folder."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from django.db import transaction
from django.db.models import Max
from pydantic import TypeAdapter

from symopt.course import storage
from symopt.course.cells import Cell
from symopt.course.files import base, read_export
from symopt.course.files.base import Counted, Script
from symopt.course.marks.matching import Matching, matched_parts
from symopt.course.marks.submissions import Source, Submissions
from symopt.course.service.service import Item
from symopt.course.sheets import assignments, identity
from symopt.course.sheets.assignments import Assignments
from symopt.course.sheets.variants import Variant
from symopt.course.students import Student
from symopt.evidence import InputError
from symopt.web import workers
from symopt.web.marker import groups, records
from symopt.web.models import Answer, Draw, Edition, Event, Export, Paper, Person, Role, Sheet
from symopt.web.student import marking

MOST_NAMED = 8  # students, in a refusal


@dataclass(frozen=True)
class Choices:
    """What the instructor has confirmed."""

    edition: Edition
    matching: Matching
    attempt: Counted
    people: dict[Student, Person | None]  # for each in the file; a person without an id is to join the roster
    handed_out: Assignments | None  # none where the numbers are the site's


class Earlier(NamedTuple):
    """What the files so far held, and what was confirmed for them."""

    submissions: Submissions  # by the parts' present ids
    taken_for: dict[str, int | None]  # by each id in a file, the person's
    attempt: str


@contextmanager
def _as_file(name: str, content: bytes) -> Iterator[Path]:
    """The readers take a path, and go by its suffix. Their refusals then name the file as it was uploaded."""
    suffix = Path(name).suffix
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "upload" + (suffix if suffix[1:].isalnum() and len(suffix) < 10 else ""))
        path.write_bytes(content)
        try:
            yield path
        except InputError as error:
            raise InputError(str(error).replace(str(path), name)) from None


def read(export: Export, attempt: Counted = "last", same: Mapping[str, Student] | None = None) -> base.Export:
    """In a worker, since a small workbook may unpack to any size."""
    with _as_file(export.name, bytes(export.content)) as path:
        return workers.aside("drafts").run(partial(read_export, path, attempt, same))


def read_variants(edition: Edition, name: str, content: bytes) -> Assignments:
    with _as_file(name, content) as path:
        known, changes = workers.aside("drafts").run(partial(assignments.compared, edition.parsed, path))
    if changes:
        raise InputError(
            f"{name} was handed out for other questions than this sheet's:{identity.listed(changes)}\n"
            f"If they have only been corrected, run symopt handout with {identity.as_options('--accept', changes)}, "
            "and choose the file again."
        )
    return known


def earlier(sheet: Sheet) -> Earlier:
    last = sheet.exports.exclude(submissions="").defer("content").order_by("id").last()
    if not last:
        return Earlier(Submissions(), {}, "last")
    return Earlier(TypeAdapter(Submissions).validate_json(last.submissions), last.people, last.attempt)


def take_in(export: Export, choices: Choices) -> None:
    """The answers are all stored, or none is. Marking follows, and goes on after a restart."""
    labels = {
        student.id: Student(str(person.pk) if person and person.pk else f"row:{n}")
        for n, (student, person) in enumerate(choices.people.items())
    }
    found = read(export, choices.attempt, labels)
    with transaction.atomic():
        sheet = export.sheet.locked()
        if sheet.edition != choices.edition:
            raise InputError("The sheet was corrected meanwhile. Match the columns again.")
        count = _store(sheet, export, choices, found, labels)
        what = f"Uploaded {export.name}, with {count} new or changed answer{'s' * (count != 1)}"
        Event.objects.create(sheet=sheet, by=export.by, what=what)
    marking.mark_due(sheet)
    groups.grouping(records.read(sheet)).compare()


def is_named(student: Student, person: Person) -> bool:
    """By their id or address. A Canvas id may have come from a row that was given to them by mistake."""
    return bool({student.id, student.email} & {person.student_id, person.email} - {""})


def _enrolled(student: Student, person: Person) -> Person:
    """A grade book's import needs the address or the Canvas id, which a roster may have lacked.

    A link is mailed to the address, so none is taken from a row that was matched by hand, perhaps by mistake.
    """
    if person.pk is None:
        return Person.objects.get_or_create(
            role=Role.STUDENT,
            student_id=student.id,
            defaults={name: getattr(student, name) for name in ("name", "email", "canvas_id", "section")},
        )[0]
    details = ("name", "canvas_id", "email") if is_named(student, person) else ("name", "canvas_id")
    lacking = [name for name in details if getattr(student, name) and not getattr(person, name)]
    for name in lacking:
        setattr(person, name, getattr(student, name))
    person.save(update_fields=lacking)
    return person


def _store(sheet: Sheet, export: Export, choices: Choices, found: base.Export, labels: dict[str, Student]) -> int:
    """Within the submissions a student is named by their person's id, which no change of the roster touches."""
    people = {student: person and _enrolled(student, person) for student, person in choices.people.items()}
    named = {labels[student.id].id: Student(str(person.pk)) for student, person in people.items() if person}
    scripts = [replace(each, student=named[each.student.id]) for each in found.scripts if each.student.id in named]
    found = replace(found, scripts=scripts)
    before, taken_for, _ = earlier(sheet)
    for student, person in people.items():
        if person and student.canvas_id and (former := taken_for.get(student.id)) and former != person.pk:
            Person.objects.filter(pk=former, canvas_id=student.canvas_id).update(canvas_id="")
    now_taken_for = {student.id: person.pk if person else None for student, person in people.items()}
    mistaken = {str(taken_for[id]) for id, person in now_taken_for.items() if taken_for.get(id, person) != person}
    after = before.identified(export.name, {}, mistaken).merged(Source(export.name, choices.matching), found)

    sheet.exports.update(submissions="")
    export.submissions, export.people = storage.stored_bytes(after, None).decode(), taken_for | now_taken_for
    export.edition, export.attempt = choices.edition, choices.attempt
    export.save(update_fields=["submissions", "people", "edition", "attempt"])
    old, new = ({int(s.student.id): s for s in each.scripts([], choices.attempt)} for each in (before, after))
    return _Update(sheet, export, choices, {p.pk: (s, p) for s, p in people.items() if p}).apply(old, new)


class _Update:
    """Brings the stored answers into line with what the files now hold."""

    def __init__(
        self, sheet: Sheet, export: Export, choices: Choices, in_file: dict[int, tuple[Student, Person]]
    ) -> None:
        self.sheet, self.export, self.choices, self.in_file = sheet, export, choices, in_file
        Paper.objects.bulk_create([Paper(sheet=sheet, person_id=id) for id in in_file], ignore_conflicts=True)
        self.papers = {paper.person_id: paper for paper in sheet.papers.select_for_update(no_key=True).order_by("id")}
        draws = Draw.objects.filter(paper__sheet=sheet).order_by("round")
        self.draws = {(draw.paper_id, draw.exercise): draw for draw in draws}
        self.counted = {(answer.draw_id, answer.part): answer for answer in records.counted(sheet)}

    def apply(self, old: dict[int, Script], new: dict[int, Script]) -> int:
        redrawn = self._draw([id for id in self.in_file if id in new and new[id].attempted])
        added, displaced, touched = [], [], set()
        for id in old.keys() | new.keys():
            for draw, part, cell in self._changes(id, old.get(id), new.get(id), redrawn):
                touched.add(draw.pk)
                if cell is None:
                    _withdraw(draw, part)
                    continue
                added.append((draw, part, cell))
                if current := self.counted.get((draw.pk, part)):
                    displaced.append(current.pk)
            self.papers[id].note = new[id].note if id in new else ""
        Paper.objects.bulk_update(self.papers.values(), ["note"], batch_size=200)
        Answer.objects.filter(pk__in=displaced).update(counts=False)
        Answer.objects.filter(draw__in=touched, counts=True).update(mark=None)  # for their follow-through
        self._add(added)
        return len(added)

    def _handed_out(self, id: int, exercise: str) -> Variant | None:
        known, (student, person) = self.choices.handed_out, self.in_file[id]
        if known is None:
            draw = self.draws.get((self.papers[id].pk, exercise))
            return draw.variant if draw else None
        own = known.find(person.as_student) or known.find(student)
        return tuple(own.values[exercise].items()) if own and exercise in own.values else None

    def _order(self, exercise: str) -> list[str]:
        """Of the papers; or else that of the answers in earlier files."""
        if known := self.choices.handed_out:
            return known.questions.order([exercise])
        uploaded = Draw.objects.filter(exercise=exercise, answers__export__sheet=self.sheet).order_by("pk")
        return uploaded.values_list("order", flat=True).first() or []

    def _draw(self, people: list[int]) -> set[int]:
        """Other numbers than a student has here are a new round. It gives the ids of the new draws."""
        parsed, fresh, former, unknown = self.choices.edition.parsed, [], [], {}
        orders = {exercise.id: self._order(exercise.id) for exercise in parsed.exercises}
        for id in people:
            for exercise in parsed.exercises:
                draw = self.draws.get((self.papers[id].pk, exercise.id))
                variant = self._handed_out(id, exercise.id) if exercise.form.random else ()
                if variant is None:
                    unknown[id] = str(self.in_file[id][1])
                elif not draw or dict(draw.variant) != dict(variant):
                    parsed.exercise(exercise.id, variant, ())  # which refuses other names than its own
                    own = {"round": draw.round + 1 if draw else 1, "values": variant, "order": orders[exercise.id]}
                    fresh.append(Draw(paper=self.papers[id], exercise=exercise.id, **own))
                    former += [draw] if draw else []
        if unknown:
            raise InputError(_without_numbers(list(unknown.values()), self.choices.handed_out is not None))
        Answer.objects.filter(draw__in=former).update(counts=False)
        self.draws |= {(draw.paper_id, draw.exercise): draw for draw in Draw.objects.bulk_create(fresh)}
        return {draw.pk for draw in fresh}

    def _changes(
        self, id: int, old: Script | None, new: Script | None, redrawn: set[int]
    ) -> Iterator[tuple[Draw, str, Cell | None]]:
        """With no cell, an answer is withdrawn. Nothing but a newer answer displaces one that was typed here."""
        before, after = (script.cells if script else {} for script in (old, new))
        matched = matched_parts(self.choices.matching) if id in self.in_file else []
        for part in self.choices.edition.parsed.graded:
            if not (draw := self.draws.get((self.papers[id].pk, Item(part).exercise))):
                continue
            cell, current = after.get(part), self.counted.get((draw.pk, part))
            is_missing = not current and (part in matched or draw.pk in redrawn)
            is_news = (cell != before.get(part) or is_missing) and cell != (current.cell if current else None)
            if is_news and (not current or current.export_id or (cell and cell.text)):
                yield draw, part, cell

    def _add(self, cells: list[tuple[Draw, str, Cell]]) -> None:
        stored = Answer.objects.filter(draw__paper__sheet=self.sheet).values_list("draw", "part")
        numbers = {(draw, part): last for draw, part, last in stored.annotate(Max("number"))}
        Answer.objects.bulk_create(
            Answer(
                draw=draw,
                part=part,
                edition=self.choices.edition,
                number=numbers.get((draw.pk, part), 0) + 1,
                text=cell.text,
                export=self.export,
                doubt=cell.doubt,
                is_personal=cell.is_personal,
                channel=cell.channel.value,
            )
            for draw, part, cell in cells
        )


def _withdraw(draw: Draw, part: str) -> None:
    """It was another student's or another part's, and is still in its file. What was typed here counts again."""
    answers = draw.answers.filter(part=part)
    answers.exclude(export=None).delete()
    if typed := answers.order_by("number").last():
        answers.filter(pk=typed.pk).update(counts=True)


def _without_numbers(names: list[str], has_file: bool) -> str:
    listed = ", ".join(names[:MOST_NAMED]) + (f" and {len(names) - MOST_NAMED} more" if names[MOST_NAMED:] else "")
    source = "The variants file has" if has_file else "This site has handed out"
    return (
        f"{source} no numbers for {listed}, so their answers cannot be marked. Nothing was taken in. "
        "Give the variants file that symopt handout wrote for them, or upload the answers without theirs."
    )

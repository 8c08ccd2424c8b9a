"""The students of the course, from a roster's file. Importing adds and updates, and removes nobody."""

from __future__ import annotations

import tempfile
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from django.db import transaction

from symopt.course.files import read_roster
from symopt.course.students import Student, are_two_people
from symopt.evidence import InputError
from symopt.web import workers
from symopt.web.models import Course, Event, Person, Role

MOST_STUDENTS = 10_000
LONGEST_CELL = 200
DETAILS = {"name": "name", "email": "email", "canvas_id": "Canvas id", "section": "section"}


@dataclass
class Outcome:
    added: list[Person] = field(default_factory=list)
    updated: list[tuple[Person, str]] = field(default_factory=list)
    unchanged: int = 0
    skipped: list[str] = field(default_factory=list)
    absent: list[Person] = field(default_factory=list)  # in the course, and not in the file

    def __str__(self) -> str:
        counts = {"added": len(self.added), "updated": len(self.updated), "unchanged": self.unchanged}
        counts["left out"] = len(self.skipped)
        return ", ".join(f"{count} {what}" for what, count in counts.items() if count)


def read(name: str, content: bytes) -> list[Student]:
    """In a worker, since a small workbook may unpack to any size."""
    suffix = Path(name).suffix
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"roster{suffix if suffix[1:].isalnum() and len(suffix) < 10 else ''}"
        path.write_bytes(content)
        try:
            students = workers.aside("drafts").run(partial(read_roster, path))
        except InputError as error:
            raise InputError(str(error).replace(str(path), name)) from None
    if len(students) > MOST_STUDENTS:
        raise InputError(f"{name} has {len(students)} students, and up to {MOST_STUDENTS} are taken.")
    for student in students:
        if any(len(cell) > LONGEST_CELL or "\0" in cell for cell in vars(student).values()):
            raise InputError(f"{name}: the row of {student.id[:40]!r} has a cell that is too long, or is not text.")
    return students


def everyone() -> list[Person]:
    return list(Person.objects.filter(role=Role.STUDENT).order_by("student_id"))


def label(person: Person) -> str:
    return f"{person} ({person.student_id})" if person.name and person.student_id else str(person)


def _doubt(student: Student, matches: list[Person], taken: set[Person]) -> str:
    """A link opens somebody's answers, so a row is never given to a student whom it may not mean."""
    known = matches[0].as_student
    if len(matches) > 1:
        return f"it matches both {label(matches[0])} and {label(matches[1])}"
    if matches[0] in taken:
        return f"an earlier row is already {label(matches[0])}"
    if known.id == student.id and are_two_people(known, student):
        return f"that id is {known.name or known.address}'s. If this is the same student, correct their name first"
    if known.id != student.id and "@" not in known.id + student.id:
        return f"it has the address or the Canvas id of {label(matches[0])}, and another id"
    return ""


def _update(person: Person, student: Student) -> str:
    """What has changed. An empty cell erases nothing, and the id stays, since decisions name students by it."""
    changes = [] if person.is_active else ["back in the course"]
    for name, words in DETAILS.items():
        old, new = getattr(person, name), getattr(student, name)
        if new and new != old:
            setattr(person, name, new)
            changes.append(f"{words} was {old}, and is now {new}" if old else f"{words} is now {new}")
    if changes:
        person.is_active = True
        person.save(update_fields=["is_active", *DETAILS])
    return "; ".join(changes)


def _new(student: Student) -> Person:
    return Person(role=Role.STUDENT, student_id=student.id, **{name: getattr(student, name) for name in DETAILS})


def take_in(students: list[Student], by: Person, source: str) -> Outcome:
    outcome, taken, named = Outcome(), set[Person](), set[Person]()
    with transaction.atomic():
        Course.objects.get().locked()
        people = everyone()
        known = {alias: person for person in people for alias in person.as_student.aliases}
        known |= {person.student_id: person for person in people}
        for student in students:
            matches = list(dict.fromkeys(known[alias] for alias in student.aliases if alias in known))
            named.update(matches)
            if not matches:
                outcome.added.append(_new(student))
                continue
            if doubt := _doubt(student, matches, taken):
                outcome.skipped.append(f"{label(_new(student))}: {doubt}.")
                continue
            taken.add(matches[0])
            if changes := _update(matches[0], student):
                outcome.updated.append((matches[0], changes))
            else:
                outcome.unchanged += 1
        Person.objects.bulk_create(outcome.added)
        outcome.absent = [person for person in people if person.is_active and person not in named]
        Event.objects.create(by=by, what=f"Took in {source}: {outcome}")
    return outcome

"""Who got which question. It changes only for an exercise that the instructor names."""

from __future__ import annotations

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path

from symopt.course.sheets import identity
from symopt.course.sheets.identity import Asked, Questions
from symopt.course.sheets.sheet import Exercise, Sheet
from symopt.course.sheets.variants import Variant
from symopt.course.storage import Written, load_stored
from symopt.course.students import Student
from symopt.evidence import InputError

VERSION = 2


@dataclass
class Assigned:
    student: Student
    values: dict[str, dict[str, str]] = field(default_factory=dict)  # by exercise, then by name


@dataclass
class Assignments:
    version: int
    questions: Questions
    students: list[Assigned]
    papers: Written | None = field(default_factory=dict)  # by file name; version 1 did not keep them

    def __post_init__(self) -> None:
        self._known = {alias: each for each in self.students for alias in each.student.aliases[::-1]}

    def find(self, student: Student) -> Assigned | None:
        return next((self._known[alias] for alias in student.aliases if alias in self._known), None)


@dataclass
class _Version1:
    exercises: dict[str, str]  # the fingerprint of each that has random values
    students: list[Assigned]


def default_path(sheet: Path) -> Path:
    return sheet.with_suffix(".variants.json")


def random_exercises(sheet: Sheet) -> list[Exercise]:
    return [exercise for exercise in sheet.exercises if exercise.form.random]


def drawn(exercise: Exercise, student: Student) -> Variant:
    digest = hashlib.sha256(f"{exercise.id}\0{exercise.fingerprint()}\0{student.id}".encode()).digest()
    return exercise.variants[int.from_bytes(digest) % len(exercise.variants)]


def _upgraded(old: _Version1, sheet: Sheet) -> Assignments:
    """Version 1 says nothing of exercises without random values, so they are taken as they stand."""
    exercises = {id: Asked(None, {}, fingerprint) for id, fingerprint in old.exercises.items()}
    for exercise in sheet.exercises:
        if not exercise.form.random:
            exercises.setdefault(exercise.id, identity.asked(exercise))
    return Assignments(VERSION, Questions(exercises), old.students, None)


def compared(sheet: Sheet, path: Path) -> tuple[Assignments, dict[str, str]]:
    """What was handed out, under the ids that the sheet has now, and how each exercise has changed since."""
    kinds: dict[int, type[_Version1 | Assignments]] = {1: _Version1, VERSION: Assignments}
    known = load_stored(path, kinds) if path.exists() else Assignments(VERSION, Questions(), [])
    if isinstance(known, _Version1):
        known = _upgraded(known, sheet)
    found = identity.compare(known.questions, sheet)
    students = [
        Assigned(each.student, {found.exercises[id]: own for id, own in each.values.items() if id in found.exercises})
        for each in known.students
    ]
    return Assignments(VERSION, found.questions, students, known.papers), found.changes


def _as_handed_out(sheet: Sheet, path: Path, accept: Collection[str], redraw: Collection[str] = ()) -> Assignments:
    identity.check_named(sheet, [*accept, *redraw])
    known, changes = compared(sheet, path)
    if changes := {id: how for id, how in changes.items() if id not in (*accept, *redraw)}:
        raise InputError(
            f"{path} no longer fits the sheet, which is not as it was handed out:{identity.listed(changes)}\n"
            "Undo the change. Or, if the sheet is now what students answer, give handout or grade "
            f"{identity.as_options('--accept', changes)}, which keeps their numbers; "
            f"handout {identity.as_options('--redraw', changes)} draws new ones"
        )
    known.questions = known.questions.in_order(identity.sheet_order(sheet, [*accept, *redraw]))
    for each in known.students:
        each.values = {id: own for id, own in each.values.items() if id not in redraw}
        for exercise in random_exercises(sheet):
            own = each.values.get(exercise.id)
            if own and own.keys() != dict(exercise.variants[0]).keys():
                raise InputError(
                    f"{path}: exercise {exercise.id} was handed out with the random values {', '.join(own)}. "
                    f"Restore those names, or draw new numbers with handout --redraw {exercise.id}"
                )
    return known


def assign(
    sheet: Sheet, roster: list[Student], path: Path, accept: Collection[str] = (), redraw: Collection[str] = ()
) -> Assignments:
    """What the file already holds, with numbers for new students, new exercises and those to `redraw`."""
    known = _as_handed_out(sheet, path, accept, redraw)
    students = known.students + [Assigned(student) for student in roster if not known.find(student)]
    for student in roster:
        if own := known.find(student):
            name, email = student.name or own.student.name, own.student.email or student.email
            own.student = replace(own.student, name=name, email=email)
    for exercise in random_exercises(sheet):
        for each in students:
            if exercise.id not in each.values:
                each.values[exercise.id] = dict(drawn(exercise, each.student))
    on_paper = [part for exercise in sheet.exercises for part in exercise.parts]
    return replace(known, questions=known.questions.in_order(on_paper), students=students)


def load_for(sheet: Sheet, path: Path, accept: Collection[str] = ()) -> Assignments | None:
    """None where the sheet has no variants and was not handed out."""
    if not path.exists():
        if random_exercises(sheet):
            raise InputError(
                f"{path} is missing, and it says which student got which numbers. Restore it, "
                "or name it with --variants; "
                "if the papers are not out yet, run symopt handout"
            )
        return None
    known = _as_handed_out(sheet, path, accept)
    for exercise in random_exercises(sheet):
        if not any(exercise.id in each.values for each in known.students):
            raise InputError(
                f"{path}: nobody was handed numbers for exercise {exercise.id}. Take it off the sheet, "
                "or run symopt handout again, which keeps all other numbers"
            )
    return known


def variants_of(sheet: Sheet, known: Assignments | None, student: Student) -> dict[Exercise, Variant]:
    own = known and known.find(student)
    if any(not own or exercise.id not in own.values for exercise in random_exercises(sheet)):
        raise InputError(
            f"no paper was handed to {student.id!r}, so their numbers are unknown. "
            f"If the roster names them in another way, grade with --same '{student.id}=THAT ID'; "
            "for a late enrolment, run symopt handout again"
        )
    return {
        exercise: tuple(own.values[exercise.id].items()) if own and exercise.form.random else ()
        for exercise in sheet.exercises
    }

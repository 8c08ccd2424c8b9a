"""Who got which numbers. The file is written once at handing out, and only ever added to."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, field, replace
from pathlib import Path

from symopt.course.sheet import Exercise, Sheet, Variant
from symopt.course.storage import load_stored
from symopt.course.students import Student
from symopt.evidence import InputError

VERSION = 1


@dataclass
class Assigned:
    student: Student
    values: dict[str, dict[str, str]] = field(default_factory=dict)  # by exercise, then by name


@dataclass
class Assignments:
    version: int
    exercises: dict[str, str]  # the fingerprint of each, as it was handed out
    students: list[Assigned]

    def __post_init__(self) -> None:
        self._known = {alias: each for each in self.students for alias in each.student.aliases[::-1]}

    def find(self, student: Student) -> Assigned | None:
        return next((self._known[alias] for alias in student.aliases if alias in self._known), None)


def default_path(sheet: Path) -> Path:
    return sheet.with_suffix(".variants.json")


def random_exercises(sheet: Sheet) -> list[Exercise]:
    return [exercise for exercise in sheet.exercises if exercise.form.random]


def _draw(exercise: Exercise, student: Student) -> Variant:
    digest = hashlib.sha256(f"{exercise.id}\0{exercise.fingerprint()}\0{student.id}".encode()).digest()
    return exercise.variants[int.from_bytes(digest) % len(exercise.variants)]


def recorded(path: Path) -> Assignments:
    return load_stored(path, Assignments, VERSION) if path.exists() else Assignments(VERSION, {}, [])


def assign(sheet: Sheet, roster: list[Student], path: Path) -> Assignments:
    """What the file already holds, with numbers for new students and new exercises."""
    known = recorded(path)
    students = known.students + [Assigned(student) for student in roster if not known.find(student)]
    for student in roster:
        if (own := known.find(student)) and student.email and not own.student.email:
            own.student = replace(own.student, email=student.email)
    for exercise in random_exercises(sheet):
        for each in students:
            drawn = dict(_draw(exercise, each.student))
            if each.values.setdefault(exercise.id, drawn).keys() != drawn.keys():
                raise InputError(
                    f"{path}: exercise {exercise.id} was handed out with the random values "
                    f"{', '.join(each.values[exercise.id])}. "
                    "Restore those names, or give the exercise a new id to draw new numbers"
                )
    return Assignments(VERSION, {e.id: e.fingerprint() for e in random_exercises(sheet)}, students)


def load_for(sheet: Sheet, path: Path) -> Assignments | None:
    """None where the sheet has no variants and none were handed out."""
    if not path.exists():
        if random_exercises(sheet):
            raise InputError(
                f"{path} is missing, and it says which student got which numbers. Restore it, "
                "or name it with --variants; "
                "if the papers are not out yet, run symopt handout"
            )
        return None
    known = load_stored(path, Assignments, VERSION)
    for exercise in sheet.exercises:
        if (exercise.form.random or exercise.id in known.exercises) and known.exercises.get(
            exercise.id
        ) != exercise.fingerprint():
            raise InputError(
                f"{path} no longer fits the sheet: exercise {exercise.id} is not as it was handed out. "
                "Undo the change; "
                "or, if students answered the changed exercise, run symopt handout again, which keeps their numbers"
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

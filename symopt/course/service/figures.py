"""The figure of a question, with one student's numbers."""

from __future__ import annotations

import base64
from contextlib import suppress
from functools import lru_cache

from symopt.asks.base import FigureForm, known_asks
from symopt.asks.scalar.subject import ScalarFunction
from symopt.course.service.examiner import Examiner
from symopt.course.service.solutions import worded
from symopt.course.sheets.figures import window_of
from symopt.course.sheets.sheet import Exercise
from symopt.course.sheets.variants import Variant
from symopt.evidence import InputError
from symopt.notation import tree as t
from symopt.reals.bounds.balls import Uncertain, Undefined, enclose
from symopt.render.document import Illustration


def illustration(form: FigureForm, variant: Variant, kind: str, content: bytes) -> Illustration:
    return Illustration(kind, base64.b64encode(content).decode(), worded(form.description, variant).passages)


def _stationary_points(subject: ScalarFunction) -> list[list[float]]:
    with suppress(InputError, Uncertain, Undefined):
        if key := Examiner(known_asks()["stationary"](ask="stationary"), subject).key:
            repeated = [
                [t.substitute(c, dict.fromkeys(family.counters, turn)) for c in family.point]
                for family in key.places.progressions
                for turn in (t.Negative(t.ONE), t.ONE)
            ]
            return [[float(enclose(c)) for c in point] for point in (*key.places.points, *repeated)]
    return []


@lru_cache(maxsize=256)
def graph(exercise: Exercise, place: str, variant: Variant, solves: bool) -> bytes:
    """With `solves`, a window that is left open is fitted to the stationary points."""
    from symopt.render.pictures import unmarked

    subject = exercise.subject(variant)
    assert isinstance(subject, ScalarFunction)
    window = window_of(exercise.figures[place], subject)
    return unmarked.graph(subject.problem, _stationary_points(subject) if solves and not window else [], window)

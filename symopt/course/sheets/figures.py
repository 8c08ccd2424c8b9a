"""What the figure of a question needs, which is checked before any work starts."""

from __future__ import annotations

import math

from symopt.arrays.data import number_tree
from symopt.asks.base import FigureForm, Maths
from symopt.asks.scalar.subject import ScalarFunction
from symopt.asks.subjects import Subject
from symopt.evidence import InputError
from symopt.notation import tree as t
from symopt.notation.names import vocabulary
from symopt.notation.statement import read_as_author
from symopt.reals.bounds.balls import Uncertain, Undefined, enclose

_WINDOW = (
    "figure: write its window as [left, right], or as [[left, right], [bottom, top]], with the smaller number first"
)


def _end(given: Maths, subject: Subject) -> float:
    words = vocabulary(*subject.given, author=True)
    tree = t.substitute(read_as_author(given, words), subject.given) if isinstance(given, str) else number_tree(given)
    try:
        return math.nan if t.names(tree) else float(enclose(tree))
    except (ArithmeticError, Uncertain, Undefined):
        return math.nan


def window_of(form: FigureForm, subject: Subject) -> list[tuple[float, float]]:
    ranges = [each for each in form.window if isinstance(each, list)]
    ends = [each for each in form.window if not isinstance(each, list)]
    sides = [[_end(end, subject) for end in side] for side in ranges or ([ends] if ends else [])]
    if (ranges and ends) or len(sides) > 2 or not all(len(s) == 2 and -1e100 < s[0] < s[1] < 1e100 for s in sides):
        raise InputError(_WINDOW)
    return [(low, high) for low, high in sides]


def check(form: FigureForm, subject: Subject) -> None:
    if not form.description.strip():
        raise InputError("figure: its description is empty: say what it shows, for those who cannot see it")
    if form.image is not None:
        if form.window:
            raise InputError("figure: a window is for the function's graph: take out either window or image")
        return
    is_drawable = isinstance(subject, ScalarFunction) and not subject.problem.parameters
    if not is_drawable or subject.statement.is_equation or len(subject.variables) > 2:
        raise InputError(
            "figure: a graph needs a function of one or two variables, with numbers for its parameters. "
            'For a picture of your own, add image = "NAME.png"'
        )
    window_of(form, subject)

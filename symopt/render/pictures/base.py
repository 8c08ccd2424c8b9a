"""What can be drawn of a result. Each module of this package registers the results that it draws."""

from __future__ import annotations

from functools import singledispatch

from symopt.calculus.results import Points
from symopt.evidence import InputError, Phrase, Result, maths, say
from symopt.notation.prose import maths_of
from symopt.reals.problem import Problem
from symopt.render.document import Figure, text_of
from symopt.render.pictures.canvas import Picture

LONGEST_IN_CAPTION = 50  # characters of a formula


@singledispatch
def picture_of(result: Result) -> Picture:
    raise InputError("this result has no picture")


@singledispatch
def figure_for(result: Result, kind: str) -> Figure | None:
    """For a worked solution, where a picture adds something. It shows only what the solution speaks of."""
    return None


def is_drawable(problem: Problem, most_variables: int = 2) -> bool:
    return not problem.parameters and len(problem.variables) <= most_variables


def what_is_drawn(problem: Problem) -> Phrase:
    is_short = len(maths_of(problem.tree, latex=False)) <= LONGEST_IN_CAPTION
    function = maths("#1 = #2", problem.label(), problem.tree) if is_short else problem.label()
    return say("the graph of #1" if len(problem.variables) == 1 else "level curves of #1", function)


def new_figure(picture: Picture, kind: str, caption: Phrase, marked: Points | None = None) -> Figure:
    return Figure(kind, picture.content(kind), text_of(caption), marked)

"""The labelled graph that a sketch ends in."""

from __future__ import annotations

import numpy as np
import sympy as sp
from sympy import Expr

from symopt.calculus.limits.asymptotes import Asymptotes
from symopt.calculus.limits.continuity import Discontinuities, discontinuities
from symopt.calculus.results import Points, or_undecided
from symopt.calculus.shape.results import Landmarks
from symopt.calculus.shape.sketch import Sketch
from symopt.evidence import InputError, say
from symopt.notation.from_sympy import as_tree
from symopt.notation.prose import maths_of
from symopt.reals.exact.constants import to_float
from symopt.reals.exact.implicit_numbers import has_closed_form
from symopt.reals.problem import Point, Problem
from symopt.render.document import Figure
from symopt.render.pictures.asymptotes import draw_asymptotes, draw_dots
from symopt.render.pictures.backdrops import draw_graph, window_for
from symopt.render.pictures.base import figure_for, is_drawable, new_figure, picture_of, what_is_drawn
from symopt.render.pictures.canvas import Axes, Picture, as_floats, finished
from symopt.render.pictures.points import Marks, draw_marks

LONGEST_EXACT = 10  # characters of a coordinate in a label
MOST_LABELS = 10
OFFSETS = {"local maximum": (0, 8), "local minimum": (0, -14)}  # in points; others stand to the right


def _coordinate(value: Expr) -> str:
    is_short = has_closed_form(as_tree(value)) and len(maths_of(value, latex=False)) <= LONGEST_EXACT
    return maths_of(value, latex=True) if is_short else f"{to_float(value):.3g}"


def _label(axes: Axes, problem: Problem, point: Point, noun: str) -> None:
    x, y = point[0], problem.signs.tidy(problem.value(point))
    axes.annotate(
        f"$({_coordinate(x)},\\ {_coordinate(y)})$",
        (to_float(x), to_float(y)),
        xytext=OFFSETS.get(noun, (6, 5)),
        textcoords="offset points",
        ha="center" if noun in OFFSETS else "left",
        fontsize="x-small",
        bbox={"facecolor": "white", "alpha": 0.7, "edgecolor": "none", "pad": 0.5},
    )


def _marks(result: Sketch, members: int) -> Marks:
    """With so many members of each family."""

    def points_of(found: Points) -> list[Point]:
        return [*found.points, *(sample for family in found.families for sample in family.samples[::2][:members])]

    marks = {each.noun: points_of(each) for each in result.parts.values() if isinstance(each, Landmarks)}
    special = {point for points in marks.values() for point in points}
    crossings = [*points_of(result.zeros), *([] if result.y_intercept is None else [(sp.S.Zero,)])]
    return marks | {"intercept": [point for point in dict.fromkeys(crossings) if point not in special]}


def _window(problem: Problem, points: list[Point], has_far_lines: bool) -> tuple[float, float]:
    """Wider, if the graph must be seen to near a line."""
    x = as_floats(points, 1)
    if has_far_lines and len(x):
        x = np.concatenate([x, x.mean() + max(np.ptp(x), 2.5) * np.array([[-1], [1]])])
    return window_for(problem, x)[0]


@picture_of.register
def _labelled(result: Sketch) -> Picture:
    if not is_drawable(problem := result.problem):
        raise InputError("a picture needs numbers for the function's parameters")
    marks, picture = _marks(result, 2), Picture()
    asymptotes = [each for each in result.parts.values() if isinstance(each, Asymptotes)]
    breaks, marked = or_undecided(discontinuities)(problem), [point for points in marks.values() for point in points]
    gaps = [point for each in (*asymptotes, breaks) if isinstance(each, Points) for point in each.samples]
    low, high = _window(problem, [*marked, *gaps], any(each.lines for each in asymptotes))
    axes = picture.axes[0]
    picture.set_figheight(3.9)
    draw_graph(axes, problem, as_floats(marked, 1), (low, high))
    axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim())
    for line in (axes.axhline, axes.axvline):
        line(0, color="black", linewidth=0.6, zorder=1)
    for each in asymptotes:
        draw_asymptotes(axes, each, low, high)
    if isinstance(breaks, Discontinuities):
        draw_dots(axes, breaks, low, high)
    draw_marks(axes, problem, marks)
    for noun, point in [(noun, point) for noun, points in _marks(result, 1).items() for point in points][:MOST_LABELS]:
        _label(axes, problem, point, noun)
    return finished(picture)


@figure_for.register
def _figure(result: Sketch, kind: str) -> Figure | None:
    if not is_drawable(result.problem):
        return None
    return new_figure(picture_of(result), kind, say("a sketch of #1.", what_is_drawn(result.problem)))

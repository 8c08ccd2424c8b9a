"""A function with its asymptotes, or with its breaks."""

from __future__ import annotations

import numpy as np
import sympy as sp

from symopt.calculus.families import Lattice
from symopt.calculus.limits.asymptotes import Asymptotes, equation_of
from symopt.calculus.limits.continuity import Discontinuities
from symopt.calculus.limits.one_variable import one_sided_limits
from symopt.calculus.results import Points
from symopt.evidence import InputError, say
from symopt.reals.exact.constants import to_float
from symopt.render.document import Figure
from symopt.render.pictures.backdrops import draw_graph, window_for
from symopt.render.pictures.base import figure_for, is_drawable, new_figure, picture_of, what_is_drawn
from symopt.render.pictures.canvas import ACCENTS, INK, Axes, Picture, as_floats, finished, maths_label

FAR = 8  # how far out a graph is followed, at least, to show it nearing a line
TURNS = range(-12, 13)


def _places(result: Points, low: float, high: float) -> list[sp.Expr]:
    found = [at for (at,) in result.points]
    for family in (each for each in result.families if isinstance(each, Lattice)):
        counts = (sp.Integer(k) for k in TURNS if family.first <= k <= family.last)
        found += [family.point[0].xreplace({family.counters[0]: k}) for k in counts]
    return [at for at in found if low <= to_float(at) <= high]


def _graph(result: Points, is_wide: bool) -> tuple[Picture, float, float]:
    problem, picture = result.problem, Picture()
    if not is_drawable(problem, 1):
        raise InputError("a picture needs numbers for the function's parameters")
    shown = as_floats(result.samples, 1)
    around = np.array([[-FAR], [FAR]]) if is_wide else np.concatenate([shown - 1, shown + 1])
    low, high = window_for(problem, around)[0]
    x = draw_graph(picture.axes[0], problem, shown[:0], (low, high) if low < high else None)
    graph = picture.axes[0].lines[0]
    y = np.array(graph.get_ydata())
    for at in map(to_float, _places(result, x[0], x[-1])):  # however small a jump is, no line crosses it
        y[np.abs(x - at) <= 1.01 * np.diff(x).max()] = np.nan
    graph.set_ydata(y)
    return picture, x[0], x[-1]


def draw_asymptotes(axes: Axes, result: Asymptotes, low: float, high: float) -> None:
    problem, x = result.problem, result.problem.variables[0]
    for count, at in enumerate(_places(result, low, high)):
        label = "asymptotes" if result.families else maths_label(problem.named((at,)))
        axes.axvline(
            to_float(at),
            linestyle="--",
            color=ACCENTS[0],
            linewidth=1.1,
            label=None if count and result.families else label,
        )
    for line, colour in zip(result.lines, ACCENTS[1:], strict=False):
        heights = [to_float(line.xreplace({x: sp.Rational(end)})) for end in (low, high)]
        axes.plot(
            [low, high], heights, "--", color=colour, linewidth=1.1, label=maths_label(equation_of(problem, line))
        )
        bottom, top = axes.get_ylim()
        margin = 0.1 * (top - bottom)
        axes.set_ylim(min(bottom, np.mean(heights) - margin), max(top, np.mean(heights) + margin))


@picture_of.register
def asymptotes_picture(result: Asymptotes) -> Picture:
    picture, low, high = _graph(result, is_wide=result.kind != "vertical")
    draw_asymptotes(picture.axes[0], result, low, high)
    return finished(picture)


def draw_dots(axes: Axes, result: Discontinuities, low: float, high: float) -> None:
    """An open dot is a limit that the graph does not reach, and a full one is the value."""
    problem = result.problem
    for at in _places(result, low, high):
        for value in one_sided_limits(problem, at).values():
            if value is not None and not value.is_infinite:
                axes.plot(to_float(at), to_float(value), "o", color=INK, markerfacecolor="white", markersize=5)
        if problem.contains((at,)):
            height, (bottom, top) = to_float(problem.value((at,))), axes.get_ylim()
            axes.plot(to_float(at), height, "o", color=INK, markersize=5)
            axes.set_ylim(min(bottom, height - 0.1 * (top - bottom)), max(top, height + 0.1 * (top - bottom)))


@picture_of.register
def breaks_picture(result: Discontinuities) -> Picture:
    picture, low, high = _graph(result, is_wide=False)
    for at in _places(result, low, high):
        if any(value is not None and value.is_infinite for value in one_sided_limits(result.problem, at).values()):
            picture.axes[0].axvline(to_float(at), linestyle="--", color=ACCENTS[0], linewidth=1.1)
    draw_dots(picture.axes[0], result, low, high)
    return finished(picture)


@figure_for.register
def _asymptotes_figure(result: Asymptotes, kind: str) -> Figure | None:
    if not is_drawable(result.problem, 1) or not (result.points or result.families or result.lines):
        return None
    caption = say("#1, with its #2 asymptotes.", what_is_drawn(result.problem), result.kind)
    return new_figure(asymptotes_picture(result), kind, caption)


@figure_for.register
def _breaks_figure(result: Discontinuities, kind: str) -> Figure | None:
    if not is_drawable(result.problem, 1) or not (result.points or result.families):
        return None
    return new_figure(breaks_picture(result), kind, say("#1, with its discontinuities.", what_is_drawn(result.problem)))

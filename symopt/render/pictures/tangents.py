"""A graph or a curve with its tangent and its normal, and the tangents that Newton's method follows."""

from __future__ import annotations

import numpy as np

from symopt.arrays.numeric import Numeric
from symopt.calculus.curves.tangents import Tangent
from symopt.descent.roots import RootIterates
from symopt.descent.worked import iterate_name
from symopt.evidence import InputError, say
from symopt.reals.problem import Point, Problem
from symopt.render.document import Figure
from symopt.render.pictures.backdrops import draw_graph
from symopt.render.pictures.base import figure_for, new_figure, picture_of, what_is_drawn
from symopt.render.pictures.canvas import ACCENTS, INK, Axes, Picture, as_floats, finished, maths_label

MOST_TANGENTS = 4
WIDTH = 1.4  # of a window that is drawn to scale, against its height


def _has_numbers(problem: Problem, values: Point) -> bool:
    return not problem.parameters and not any(each.free_symbols for each in values)


def _radius_of_curvature(problem: Problem, a: float, b: float) -> float:
    numeric = Numeric(problem, {})
    across, up = numeric.gradient(a, b)
    along = np.array([up, -across])
    bend = abs(along @ numeric.hessian(a, b) @ along)
    return float(np.hypot(across, up) ** 3 / bend) if bend > 0 else np.inf


def _draw_curve(axes: Axes, problem: Problem, centre: Point, reach: float) -> None:
    numeric, ((a, b),) = Numeric(problem, {}), as_floats([centre], 2)
    x, y = np.meshgrid(a + WIDTH * reach * np.linspace(-1, 1, 400), b + reach * np.linspace(-1, 1, 300))
    z = np.where(numeric.inside(np.stack([x, y], axis=-1)), numeric.value(x, y), np.nan)
    for axis in (0, 1):  # a change of sign across a pole is no part of the curve
        before, after, beyond = (np.roll(z, -n, axis) for n in (-1, 1, 2))
        is_pole = (z * after < 0) & (np.abs(z) > np.abs(before)) & (np.abs(after) > np.abs(beyond)) & (z * before > 0)
        z = np.where(is_pole, np.nan, z)
    axes.contour(x, y, z, levels=[0], colors=INK, linewidths=1.8)
    axes.set(xlabel=maths_label(problem.variables[0]), ylabel=maths_label(problem.variables[1]))
    axes.grid(alpha=0.25)


@picture_of.register
def tangent_picture(result: Tangent) -> Picture:
    if len(result.axes) > 2 or not _has_numbers(result.problem, result.point):
        raise InputError("a picture needs a curve in the plane, with numbers for its parameters")
    picture, ((a, b), (across, up)) = Picture(), as_floats([result.point, result.gradient], 2)
    axes, reach = picture.axes[0], 2.3 * float(np.hypot(a, b)) or 2.0
    if result.curve:
        reach = min(reach, 3 * _radius_of_curvature(result.problem, a, b))
        _draw_curve(axes, result.problem, result.point, reach)
    else:
        reach = max(2.0, abs(a) / 2)
        draw_graph(axes, result.problem, np.array([[a]]), (a - WIDTH * reach, a + WIDTH * reach))
    if result.curve or result.is_normal:  # so that a right angle looks like one
        axes.set(aspect="equal", ylim=(b - reach, b + reach))
    axes.set(xlim=(a - WIDTH * reach, a + WIDTH * reach), ylim=axes.get_ylim())
    lines = {"tangent": (up, -across)} | ({"normal": (across, up)} if result.is_normal else {})
    for (name, (run, rise)), colour in zip(lines.items(), ACCENTS, strict=False):
        size = np.hypot(run, rise)
        axes.axline((a, b), (a + run / size, b + rise / size), color=colour, linewidth=1.2, label=name)
    axes.plot(a, b, "o", color="black", markersize=4)
    return finished(picture)


@figure_for.register
def _tangent_figure(result: Tangent, kind: str) -> Figure | None:
    if len(result.axes) > 2 or not _has_numbers(result.problem, result.point):
        return None
    drawn = say("the curve #1", result.curve.equation) if result.curve else what_is_drawn(result.problem)
    lines = "tangent and normal" if result.is_normal else "tangent"
    return new_figure(tangent_picture(result), kind, say("#1, with its #2 at #3.", drawn, lines, result.point))


@picture_of.register
def newton_picture(result: RootIterates) -> Picture:
    if not _has_numbers(result.problem, (result.path[0].start,)):
        raise InputError("a picture needs numbers for the parameters")
    picture, steps = Picture(), as_floats([(s.start, s.height, s.end) for s in result.path[:MOST_TANGENTS]], 3)
    axes, places = picture.axes[0], np.array([steps[0, 0], *steps[:, 2]])
    margin = 0.3 * np.ptp(places) or 1.0
    draw_graph(axes, result.problem, places[:, None], (places.min() - margin, places.max() + margin))
    low, high = min(0, *steps[:, 1]), max(0, *steps[:, 1])
    room = 0.35 * (high - low) or 1.0
    axes.set_ylim(low - room, high + room)
    axes.axhline(0, color="black", linewidth=0.7)
    for n, (start, height, end) in enumerate(steps):
        axes.plot([start, start], [0, height], ":", color="grey", linewidth=1)
        axes.plot(
            [start, end],
            [height, 0],
            "o-",
            color=ACCENTS[0],
            linewidth=1.2,
            markersize=3,
            label="_" if n else "tangents",
        )
    for n, x in enumerate(places):
        if all(abs(x - earlier) > 0.2 * margin for earlier in places[:n]):
            name = maths_label(iterate_name(result.problem, n))
            axes.annotate(name, (x, 0), xytext=(3, -11), textcoords="offset points", fontsize="small")
    return finished(picture)


@figure_for.register
def _newton_figure(result: RootIterates, kind: str) -> Figure | None:
    if not _has_numbers(result.problem, (result.path[0].start,)):
        return None
    caption = say("#1, with the tangents that Newton's method follows.", what_is_drawn(result.problem))
    return new_figure(newton_picture(result), kind, caption)

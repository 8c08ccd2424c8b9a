"""A function with its stationary points, optimizers or chords."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from symopt.calculus.results import Classified, Convexity, Formula, Optimum, Points, Stationary, Tested
from symopt.calculus.shape.results import Landmarks
from symopt.calculus.stationary.stationary_points import stationary_points
from symopt.evidence import Result, say
from symopt.notation.symbolic import to_sympy
from symopt.reals import domains
from symopt.reals.conditions import Condition
from symopt.reals.exact.polynomials import is_affine
from symopt.reals.problem import Point, Problem
from symopt.reals.systems import solutions
from symopt.render.document import Figure
from symopt.render.pictures.backdrops import draw_backdrop, on_plane
from symopt.render.pictures.base import figure_for, is_drawable, new_figure, picture_of, what_is_drawn
from symopt.render.pictures.canvas import ACCENTS, INK, Axes, Picture, as_floats, finished

MARKERS = {"local minimum": "v", "local maximum": "^", "saddle": "s", "inflection point": "D"}
COLOURS = dict(zip(("minim", "maxim", "saddle", "inflection", "intercept"), ACCENTS, strict=False))
NEARBY = 10
MOST_EDGES = 10
Marks = dict[str, list[Point]]


def _vertices(problem: Problem) -> list[Point]:
    """Where two straight edges of a region in the plane meet."""
    edges = [c.expr for c in problem.constraints if isinstance(c, Condition) and is_affine(c.expr, problem.variables)]
    pairs = itertools.combinations(edges[:MOST_EDGES], 2)
    crossings = (solutions.solve(list(pair), problem.variables, (), problem.signs).points for pair in pairs)
    return [point for points in crossings for point in points if problem.contains(point)]


def _with_rivals(problem: Problem, points: Any) -> Any:
    """A picture that marks the best point should also show the vertices, or nearby stationary points, that it beat."""
    if points.shape[1] == 2 and len(points) and is_affine(problem.expr, problem.variables):
        return np.concatenate([points, as_floats(_vertices(problem), 2)])
    if points.shape[1] > 1 or not len(points) or problem.finite_sets:
        return points
    found = stationary_points(problem)
    rivals = as_floats(found.points if isinstance(found, Stationary) else (), 1)
    return np.concatenate([points, rivals[np.abs(rivals - points.T).min(axis=1) < NEARBY]])


def function_picture(problem: Problem, marks: Marks, showing: Sequence[Point] = ()) -> Picture:
    """`showing` are further points that must be in view."""
    picture, count = Picture(), len(problem.variables)
    axes, marked = picture.axes[0], [point for points in (*marks.values(), showing) for point in points]
    draw_backdrop(axes, problem, _with_rivals(problem, as_floats([] if problem.parameters else marked, count)))
    if count == 1 and problem.finite_sets:
        low, high = axes.get_xlim()
        members = as_floats([(to_sympy(m),) for m in domains.members(*problem.finite_sets.values())[:2000]], 1)
        visible = members[(members[:, 0] >= low) & (members[:, 0] <= high)]
        axes.plot(*on_plane(problem, visible), "o", color=INK, markersize=4)
    draw_marks(axes, problem, marks)
    return finished(picture)


def draw_marks(axes: Axes, problem: Problem, marks: Marks) -> None:
    for (name, points), spare in zip(marks.items(), itertools.cycle(ACCENTS)):
        if points:
            colour = next((own for word, own in COLOURS.items() if word in name), spare)
            x, y = on_plane(problem, as_floats(points, len(problem.variables)))
            axes.plot(x, y, MARKERS.get(name, "o"), color=colour, label=name, clip_on=False, zorder=5)


def _marks(result: Result) -> Marks:
    if isinstance(result, Tested):
        return {"stationary point": [result.point]}
    if not isinstance(result, Points):
        return {}
    sets = [[point] for point in result.points] + [list(family.samples) for family in result.families]
    if isinstance(result, Classified):
        names = [kind if isinstance(kind, str) else "stationary point" for kind in result.kinds + result.family_kinds]
    elif isinstance(result, Landmarks):
        names = [result.noun] * len(sets)
    else:
        names = [result.sense.optimizer if isinstance(result, Optimum) else "stationary point"] * len(sets)
    marks: Marks = {}
    for place, (name, points) in enumerate(zip(names, sets, strict=True)):
        marks.setdefault(str(name) if place < len(result.points) else f"{name} (some of many)", []).extend(points)
    return marks


@picture_of.register
def _with_marks(result: Points | Tested) -> Picture:
    return function_picture(result.problem, _marks(result))


@picture_of.register
def _of_formula(result: Formula) -> Picture:
    problem = result.problem
    return function_picture(problem if result.expr.is_Matrix else problem.with_formula(result.tree, "y"), {})


@picture_of.register
def _with_chords(result: Convexity) -> Picture:
    problem = result.problem
    picture = function_picture(problem, {"ends of a chord": [end for chord in result.chords for end in chord]})
    for chord in result.chords:
        x, y = on_plane(problem, as_floats(chord, len(problem.variables)))
        picture.axes[0].plot(x, y, color=ACCENTS[0], linewidth=1)
    return picture


@figure_for.register
def _figure(result: Classified | Optimum | Landmarks, kind: str) -> Figure | None:
    if not (result.points or result.families) or not is_drawable(result.problem):
        return None
    return new_figure(picture_of(result), kind, say("#1.", what_is_drawn(result.problem)), replace(result, steps=()))


def joined(figures: Sequence[Figure]) -> Figure:
    """One figure with the points of them all. A global optimum is not marked as a local one too."""
    results = [each.marked for each in figures if isinstance(each.marked, Points)]
    problem, marks = results[0].problem, Marks()
    results = [each for each in results if each.problem == problem]
    optima = {point for each in results if isinstance(each, Optimum) for point in each.points}
    for result in results:
        for name, points in _marks(result).items():
            marks.setdefault(name, []).extend(p for p in points if isinstance(result, Optimum) or p not in optima)
    return replace(figures[0], content=function_picture(problem, marks).content(figures[0].format))

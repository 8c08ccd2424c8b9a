"""A graph with what was found about its shape: intervals, values, landmarks, or a chord and its tangents."""

from __future__ import annotations

from typing import Any

import numpy as np

from symopt.calculus.periodic import within
from symopt.calculus.results import Intervals, Points
from symopt.calculus.shape.critical_points import critical_points
from symopt.calculus.shape.domain import domain_of
from symopt.calculus.shape.results import Image, MeanValue
from symopt.evidence import say
from symopt.reals.exact.constants import to_float
from symopt.reals.problem import Point
from symopt.render.document import Figure
from symopt.render.pictures.backdrops import on_plane
from symopt.render.pictures.base import figure_for, is_drawable, new_figure, picture_of, what_is_drawn
from symopt.render.pictures.canvas import ACCENTS, Picture, as_floats, finished
from symopt.render.pictures.points import function_picture


def _spans(result: Intervals) -> list[tuple[float, float]]:
    """A few turns of those that repeat."""
    shifts = to_float(result.period) * np.arange(-6, 7) if result.period else [0.0]
    return [(to_float(each.low) + shift, to_float(each.high) + shift) for each in result.intervals for shift in shifts]


def _finite_ends(result: Intervals) -> list[Point]:
    ends = [end.at for each in result.intervals for end in each.ends if not end.at.is_infinite]
    return [(at + turn * (result.period or 0),) for at in ends for turn in (-1, 0)]


@picture_of.register
def _of_intervals(result: Intervals) -> Picture:
    problem = result.problem
    if not result.quality:
        return function_picture(problem, {})
    picture = function_picture(problem, {}, showing=_finite_ends(result))
    axes, label = picture.axes[0], result.quality
    x, y = np.transpose(axes.lines[0].get_xydata())
    is_marked: Any = np.any([(x >= low) & (x <= high) for low, high in _spans(result)], axis=0)
    axes.plot(x, np.where(is_marked, y, np.nan), color=ACCENTS[0], linewidth=2.6, label=label)
    return finished(picture)


@picture_of.register
def _of_range(result: Image) -> Picture:
    domain, turns = domain_of(result.problem), critical_points(result.problem)
    showing = _finite_ends(domain) if isinstance(domain, Intervals) else []
    showing += turns.samples if isinstance(turns, Points) else []
    picture = function_picture(result.problem, {}, showing)
    axes = picture.axes[0]
    bottom, top = axes.get_ylim()
    for place, (low, high) in enumerate(_spans(result)):
        band = np.clip([low, high], bottom, top)
        axes.axhspan(*band, color=ACCENTS[0], alpha=0.12, label=None if place else "range")
    return finished(picture)


@picture_of.register
def _of_mean_value(result: MeanValue) -> Picture:
    problem, slope = within(result.problem, result.on), result.slope
    ends = [(result.on.low,), (result.on.high,)]
    picture = function_picture(problem, {}, showing=[*ends, *result.points])
    axes, (x, y) = picture.axes[0], on_plane(problem, as_floats(ends, 1))
    axes.plot(x, y, "o-", color=ACCENTS[1], linewidth=1.2, label="chord", clip_on=False)
    reach = np.ptp(x) * np.array([-0.2, 0, 0.2])
    for place, (at, height) in enumerate(zip(*on_plane(problem, as_floats(result.points, 1)), strict=True)):
        line = at + reach, height + to_float(slope) * reach
        axes.plot(*line, "o-", markevery=[1], color=ACCENTS[0], linewidth=1.2, label=None if place else "tangent")
    return finished(picture)


@figure_for.register
def _mean_value_figure(result: MeanValue, kind: str) -> Figure | None:
    if not is_drawable(problem := within(result.problem, result.on)):
        return None
    caption = say("#1, with its chord over #2.", what_is_drawn(problem), result.on)
    return new_figure(picture_of(result), kind, caption)


@figure_for.register
def _intervals_figure(result: Intervals, kind: str) -> Figure | None:
    if not (isinstance(result, Image) or (result.quality and result.intervals)) or not is_drawable(result.problem):
        return None
    marked = say("thick where it is #1", result.quality) if result.quality else "with its range shaded"
    return new_figure(picture_of(result), kind, say("#1, #2.", what_is_drawn(result.problem), marked))

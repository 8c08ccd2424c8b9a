"""A function's graph for a question. It shows no formula and marks no point, so it gives no answer away."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.contour import ContourSet

from symopt.reals.problem import Problem
from symopt.render.pictures.backdrops import draw_contours, draw_graph, window_for
from symopt.render.pictures.canvas import Picture, maths_label

SIZE = (4.2, 2.9)  # in inches: small, so that its numbers can be read on a phone
DPI = 200
Ends = tuple[float, float]


def _rounded(ends: Ends) -> Ends:
    """Outwards, or its middle would tell where a point lies."""
    unit = 10 ** math.floor(math.log10((ends[1] - ends[0]) / 2))
    return unit * math.floor(ends[0] / unit), unit * math.ceil(ends[1] / unit)


def graph(problem: Problem, features: Sequence[Sequence[float]], window: Sequence[Ends]) -> bytes:
    """As PNG. Where the window is not given, it holds the features."""
    picture, points = Picture(), np.array(features).reshape(-1, len(problem.variables))
    picture.set_size_inches(SIZE)
    (axes,) = picture.axes
    if window:
        points = points[(points[:, 0] >= window[0][0]) & (points[:, 0] <= window[0][1])]
    sides = [*window, *map(_rounded, window_for(problem, points)[len(window) :])]
    if len(problem.variables) == 1:
        draw_graph(axes, problem, points, sides[0])
        axes.set(xlim=sides[0], ylim=sides[1] if sides[1:] else axes.get_ylim(), ylabel=maths_label(problem.label()))
        axes.set_autoscale_on(False)
        for line in (axes.axhline, axes.axvline):
            line(0, color="black", linewidth=0.6, zorder=1)
    else:
        draw_contours(axes, problem, points, sides)
        for curves in [each for each in axes.collections if isinstance(each, ContourSet)]:
            if len(levels := list(curves.levels)) > 2:  # not the edge of the domain
                curves.set_alpha(1)
                axes.clabel(curves, levels[::3], fontsize=8, fmt="%.3g")
    return picture.content("png", DPI)

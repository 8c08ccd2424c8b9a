"""A function's graph or its contours, in a window that shows what matters."""

from __future__ import annotations

from typing import Any

import numpy as np

from symopt.arrays.numeric import Numeric, Vectorized
from symopt.calculus.derivatives.smoothness import may_jump
from symopt.calculus.profile import Profile
from symopt.evidence import InputError, Unsettled
from symopt.reals.conditions import Condition
from symopt.reals.problem import Problem
from symopt.render.pictures.canvas import INK, Axes, as_floats, maths_label

MOST_UNEQUAL = 5  # ratio of two ranges that are still drawn to one scale


def window_for(problem: Problem, points: Any) -> list[tuple[float, float]]:
    """Shows the points, and the whole domain where that is bounded."""
    box, found = problem.signs.where(*problem.domain).box, []
    for x, column in zip(problem.variables, points.T, strict=True):
        low, high = box[x][:2] if x in box else (-np.inf, np.inf)
        ends = [end for end in (low, high) if abs(end) < 1e6]
        if len(problem.variables) == 1:
            known = [*column, *(end for end in ends if not len(column) or np.abs(column - end).min() < 30)] or [0.0]
            margin, slack = (0.3 if len(set(column)) > 1 else 1.0) * np.ptp(known) or 2.0, 0.0
        else:
            known = [*column, *ends] or [0.0]
            margin = (0.3 if len(ends) == 2 else 0.6) * np.ptp(known) or max(2.0, 0.6 * abs(known[0]))
            slack = 0.08 * (np.ptp(known) or 1)
        found.append((max(min(known) - margin, low - slack), min(max(known) + margin, high + slack)))
    return found


def _breaks(problem: Problem) -> Any:
    """Poles and kinks belong in the picture too."""
    try:
        profile = Profile(problem)
        cells = [] if profile.period or problem.finite_sets else [cell for cell, _ in profile.open_pieces[:8]]
    except Unsettled:
        cells = []
    return as_floats([(cell.low,) for cell in cells[1:]], 1)


def heights_at(numeric: Numeric, x: Any) -> Any:
    return np.where(numeric.inside(x), numeric.value(x), np.nan)


def _edges(numeric: Numeric, x: Any) -> Any:
    """The ends of the domain that lie between samples, or just beyond the first or last, by bisection."""
    x = np.concatenate([[2 * x[0] - x[1]], x, [2 * x[-1] - x[-2]]])
    is_drawn = np.isfinite(heights_at(numeric, x))
    (places,) = np.nonzero(is_drawn[:-1] != is_drawn[1:])
    inner, outer = x[places + ~is_drawn[places]], x[places + is_drawn[places]]
    for _ in range(30 if len(places) else 0):
        middle = (inner + outer) / 2
        is_inside = np.isfinite(heights_at(numeric, middle))
        inner, outer = np.where(is_inside, middle, inner), np.where(is_inside, outer, middle)
    return inner


def _vertical_range(y: Any, at_edges: Any, marked: Any, reach: float) -> tuple[float, float]:
    """Holds the marks, the turning points and moderate ends of the domain, but not all of a steep rise."""
    finite, rises = y[np.isfinite(y)], np.diff(y)
    bottom, low, high, top = np.percentile(finite, [6, 25, 75, 94])
    is_turn = (rises[:-1] * rises[1:] < 0) & (np.abs(rises[:-1]) + np.abs(rises[1:]) < 0.2 * reach)
    ends = at_edges[(at_edges > bottom - 4 * reach) & (at_edges < top + 4 * reach)]
    spread = 2 * (high - low) or reach
    features = np.array([*marked[np.isfinite(marked)], *y[1:-1][is_turn]])
    others = np.array([max(finite.min(), low - spread), min(finite.max(), high + spread), *ends])
    if len(features) and (relief := np.ptp(features)) > 1e-3 * reach:  # hills and valleys must stay visible
        others = others.clip(features.min() - 5 * relief, features.max() + 5 * relief)
    least, most = min([*features, *others]), max([*features, *others])
    margin = 0.08 * (most - least) or 0.1
    return least - margin, most + margin


def draw_graph(axes: Axes, problem: Problem, points: Any, ends: tuple[float, float] | None = None) -> Any:
    numeric = Numeric(problem, {})
    low, high = ends or window_for(problem, np.concatenate([points, _breaks(problem)]))[0]
    x = np.linspace(low, high, 801)
    bounds = problem.signs.where(*problem.domain).box.get(problem.variables[0], ())
    edges = np.concatenate([_edges(numeric, x), [end for end in (low, high) if end in bounds]])
    x = np.unique(np.concatenate([x, edges]))
    y = heights_at(numeric, x)
    finite = y[np.isfinite(y)]
    if len(finite):
        marked = numeric.value(points[:, 0])
        marked = marked[~(np.abs(marked) > 1e9 * (1 + np.abs(finite).min()))]  # a pole that a float just misses
        reach = np.ptp([*np.percentile(finite, [6, 94]), *marked[np.isfinite(marked)]]) or 1.0
        axes.set_ylim(_vertical_range(y, y[np.isin(x, edges)], marked, reach))
        y[1:][np.abs(np.diff(y)) > 0.6 * reach] = np.nan  # a pole or a jump is not drawn as a line
    for (at,) in _breaks(problem) if may_jump(problem.expr) else ():  # nor is a jump that is small
        y[np.abs(x - at) <= (high - low) / 1500] = np.nan
    axes.plot(x, y, color=INK, linewidth=1.8, label=maths_label(problem.label()))
    axes.set_xlabel(maths_label(problem.variables[0]))
    axes.grid(alpha=0.25)
    return x


def _widened(side: tuple[float, float], least: float) -> tuple[float, float]:
    extra = max(0.0, least - (side[1] - side[0])) / 2
    return side[0] - extra, side[1] + extra


def draw_contours(axes: Axes, problem: Problem, points: Any, window: list[tuple[float, float]] | None = None) -> None:
    numeric = Numeric(problem, {})
    across, up = window or window_for(problem, points)
    width, height = across[1] - across[0], up[1] - up[0]
    if max(width, height) < MOST_UNEQUAL * min(width, height):  # so that circles and right angles look right
        across, up = window or (_widened(across, height), _widened(up, width / 2))
        axes.set_aspect("equal")
    x, y = np.meshgrid(np.linspace(*across, 241), np.linspace(*up, 241))
    z = numeric.value(x, y)
    finite = z[np.isfinite(z)]
    if len(finite) and len(levels := np.unique(np.quantile(finite, np.linspace(0.08, 0.97, 13) ** 1.6))) > 1:
        axes.contour(x, y, z, levels=levels, colors=INK, linewidths=0.6, alpha=0.6, negative_linestyles="solid")
    margins = []
    for condition in (c for c in problem.constraints if isinstance(c, Condition) and c.relation != "!="):
        side = Vectorized(condition.expr, problem.variables, {})(x, y)
        if np.nanmin(side) < 0 < np.nanmax(side):
            axes.contour(x, y, side, levels=[0], colors="black", linewidths=1.2)
        margins.append(-np.abs(side) if condition.relation == "=" else side)
    if margins and np.nanmax(least := np.minimum.reduce(margins)) > 0:
        axes.contourf(x, y, least, levels=[0, np.inf], colors=["#dbeafe"], zorder=0)
    axes.set(xlabel=maths_label(problem.variables[0]), ylabel=maths_label(problem.variables[1]))


def draw_backdrop(axes: Axes, problem: Problem, points: Any) -> None:
    if len(problem.variables) > 2 or problem.parameters:
        raise InputError("a picture needs a function of one or two variables, with numbers for its parameters")
    draw = draw_graph if len(problem.variables) == 1 else draw_contours
    draw(axes, problem, points)


def on_plane(problem: Problem, points: Any) -> tuple[Any, Any]:
    return points[:, 0], Numeric(problem, {}).value(points[:, 0]) if len(problem.variables) == 1 else points[:, 1]

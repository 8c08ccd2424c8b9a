"""The area that an integral measures."""

from __future__ import annotations

from typing import Any

import numpy as np

from symopt.arrays.numeric import Numeric
from symopt.calculus.integrals.definite.integral import Average, Integral
from symopt.evidence import InputError, say
from symopt.reals.exact.constants import to_float
from symopt.render.document import Figure
from symopt.render.pictures.backdrops import draw_graph, heights_at
from symopt.render.pictures.base import figure_for, is_drawable, new_figure, picture_of, what_is_drawn
from symopt.render.pictures.canvas import ACCENTS, INK, Picture, finished

REACHES = 2.0 ** np.arange(-2, 7)


def _has_picture(result: Integral) -> bool:
    is_numeric = not (result.low.free_symbols or result.high.free_symbols)
    return is_drawable(result.problem, 1) and is_numeric and result.low != result.high


def _reach(numeric: Numeric, start: float, side: int) -> float:
    """Towards an infinite end: to where the function has died down, if it soon does."""
    sizes = np.nan_to_num(np.abs(heights_at(numeric, start + side * REACHES[:, None] * np.linspace(0.5, 1, 20)))).max(
        axis=1
    )
    (large,) = np.nonzero(sizes > 0.04 * sizes.max())
    is_dying = len(large) and large[-1] + 1 < len(REACHES)
    return float(start + side * (REACHES[large[-1] + 1] if is_dying else 10))


def _vertical_range(heights: Any) -> tuple[float, float]:
    """Holds the axis and the region, but not all of a pole."""
    low, high = np.percentile(heights, [4, 96]) if len(heights) else (0.0, 0.0)
    reach = 2 * (max(high, 0) - min(low, 0)) or 1.0
    bottom, top = max(heights.min(initial=0), low - reach), min(heights.max(initial=0), high + reach)
    slack = 0.12 * (top - bottom) or 1.0
    return min(bottom, 0) - slack, max(top, 0) + slack


@picture_of.register
def area_picture(result: Integral) -> Picture:
    if not _has_picture(result):
        raise InputError("a picture needs numbers for the parameters, and for the two ends of an interval")
    problem, picture = result.problem, Picture()
    axes, numeric = picture.axes[0], Numeric(problem, {})
    low, high = sorted(map(to_float, (result.low, result.high)))
    start = next((end for end in (low, high) if np.isfinite(end)), 0.0)
    left, right = (end if np.isfinite(end) else _reach(numeric, start, side) for end, side in ((low, -1), (high, 1)))
    margins = [0.12 * (right - left) * np.isfinite(end) for end in (low, high)]
    ends = np.array([[end] for end in (low, high) if np.isfinite(end)]).reshape(-1, 1)
    draw_graph(axes, problem, ends, (left - margins[0], right + margins[1]))
    x = np.linspace(left, right, 1200)
    y = heights_at(numeric, x)
    for side, colour, name in ((1, INK, "above the axis"), (-1, ACCENTS[0], "below the axis")):
        if np.any(side * y > 0):
            axes.fill_between(x, y, where=side * y >= 0, color=colour, alpha=0.25, linewidth=0, label=name)
    axes.axhline(0, color="black", linewidth=0.8)
    if isinstance(result, Average):
        axes.hlines(to_float(result.value), left, right, ACCENTS[1], "dashed", label="average value")
    axes.set_ylim(_vertical_range(y[np.isfinite(y)]))
    return finished(picture)


@figure_for.register
def _figure(result: Integral, kind: str) -> Figure | None:
    if not _has_picture(result):
        return None
    mean = ", and its average value there" if isinstance(result, Average) else ""
    caption = say("#1, shaded from #2 to #3#4.", what_is_drawn(result.problem), result.low, result.high, mean)
    return new_figure(area_picture(result), kind, caption)

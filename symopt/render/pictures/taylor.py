"""A function with its Taylor polynomials."""

from __future__ import annotations

import math

from symopt.calculus.approximation.taylor import Taylor, factorials
from symopt.evidence import say
from symopt.reals.exact.constants import to_float
from symopt.render.document import Figure
from symopt.render.pictures.backdrops import draw_graph
from symopt.render.pictures.base import figure_for, is_drawable, new_figure, picture_of, what_is_drawn
from symopt.render.pictures.canvas import ACCENTS, Picture, as_floats, finished
from symopt.render.pictures.points import function_picture


@picture_of.register
def taylor_picture(result: Taylor, with_lower: bool = True) -> Picture:
    problem, picture = result.problem, Picture()
    if len(problem.variables) > 1 or problem.parameters:
        return function_picture(problem, {"centre": [result.about]})
    axes, centre = picture.axes[0], to_float(result.about[0])
    reach = max(2 + result.degree / 3, abs(centre))
    x = draw_graph(axes, problem, as_floats([result.about], 1), (centre - reach, centre + reach))
    terms = [(len(by), to_float(value) / factorials(by)) for by, value in result.derivatives]
    degrees = [len(by) for by, value in result.derivatives if value != 0 and by] or [0]
    shown = sorted({*degrees[:: math.ceil(len(degrees) / 4)], degrees[-1]}) if with_lower else [result.degree]
    for degree, colour in zip(shown, ACCENTS, strict=False):
        y = sum(coefficient * (x - centre) ** power for power, coefficient in terms if power <= degree)
        axes.plot(x, y, "--", color=colour, linewidth=1.2, label=f"$T_{{{degree}}}$")
    axes.plot(centre, terms[0][1], "o", color="black", markersize=4)
    return finished(picture)


@figure_for.register
def _figure(result: Taylor, kind: str) -> Figure | None:
    problem = result.problem
    if not is_drawable(problem, 1) or not result.expr.free_symbols <= set(problem.variables):
        return None
    caption = say("#1, with its Taylor polynomial.", what_is_drawn(problem))
    return new_figure(taylor_picture(result, with_lower=False), kind, caption)

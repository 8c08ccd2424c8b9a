"""The range of a function of one variable: the values that it takes between its turning points."""

from __future__ import annotations

from functools import lru_cache

from sympy import Expr

from symopt.calculus.derivatives.smoothness import may_jump
from symopt.calculus.optima.optimum import optimum
from symopt.calculus.periodic import examined, period_steps, require_line, shown_part, within
from symopt.calculus.profile import Profile, profile_of
from symopt.calculus.results import MAXIMIZE, MINIMIZE, Reach, or_undecided, settled
from symopt.calculus.shape.results import Image
from symopt.calculus.shape.slopes import TRENDS, Arc, SlopeChart
from symopt.calculus.working.one_variable import domain_steps
from symopt.evidence import Step, Table, Unsettled, maths, say, step
from symopt.reals.exact.constants import tidy
from symopt.reals.line.limits import End
from symopt.reals.line.sets import REALS, Interval, merged, point, united
from symopt.reals.problem import Problem


@lru_cache(maxsize=256)
@or_undecided
def range_of(problem: Problem) -> Image:
    require_line(problem, "the range")
    whole = profile_of(problem)
    try:
        parts, steps = _by_arcs(whole)
    except Unsettled:
        if may_jump(problem.expr):
            raise
        parts, steps = _by_extremes(whole)
    claim = say("The range of #1 is", problem.symbol)
    return Image(problem=problem, claim=claim, intervals=tuple(united(parts, problem.signs)), steps=tuple(steps))


def _by_arcs(whole: Profile) -> tuple[list[Interval], list[Step]]:
    problem, chart = whole.problem, SlopeChart(examined(whole))
    rows, parts = [], []
    for arc in chart.shown_arcs:
        parts.append(values := _values_on(chart, arc))
        ends = [_at_end(chart, arc, end) for end in arc.cell.ends]
        cell = Interval(arc.cell.low, arc.cell.high, *(_reaches(chart, arc, end) for end in arc.cell.ends))
        rows.append((cell, TRENDS[arc.sign], *ends, values))
    for at in chart.points:
        if all(chart.jump(*side) for side in chart.beside(at)) and shown_part(chart.profile, point(at)):
            parts.append(point(chart.value(at)))
            rows.append((point(at), "", "", "", parts[-1]))
    is_repeated = bool(whole.period) and _repeats(whole)
    if whole.period and not is_repeated and (united(parts, problem.signs) != [REALS] or whole.stated != [REALS]):
        raise Unsettled("the values change from one period to the next")
    text = "Where #1 is continuous and monotone, it takes every value between those at the two ends:"
    table = Table(("interval", problem.symbol, "from", "to", "values"), tuple(rows))
    steps = [*period_steps(whole, "The function" if is_repeated else "The slope"), *chart.steps]
    return parts, [*steps, step("shape.values", say(text, problem.symbol), table)]


def _repeats(whole: Profile) -> bool:
    """The slope does, so a period adds a constant on each piece."""
    problem, samples = whole.problem, (cell.sample for cell, _ in whole.one_period.pieces)
    return all(
        problem.signs.is_zero(tidy(problem.value((at + whole.period,)) - problem.value((at,)))) for at in samples
    )


def _reaches(chart: SlopeChart, arc: Arc, end: End) -> bool:
    """Whether the value that the arc tends to at this end is the function's value there."""
    if end.at in chart.points:
        return not chart.jump(arc, end)
    window = chart.profile.window
    return (
        window is not None
        and end.at in (chart.profile.start, window.high)
        and chart.profile.problem.contains((end.at,))
    )


def _height(chart: SlopeChart, arc: Arc, end: End) -> Expr:
    return chart.value(end.at) if _reaches(chart, arc, end) else chart.profile.limit(arc.formula, end)


def _at_end(chart: SlopeChart, arc: Arc, end: End) -> object:
    if _reaches(chart, arc, end):
        return maths("#1 = #2", chart.profile.problem.label((end.at,)), chart.value(end.at))
    return say("the limit #1", _height(chart, arc, end) if arc.sign else _values_on(chart, arc).low)


def _values_on(chart: SlopeChart, arc: Arc) -> Interval:
    if not arc.sign:
        return point(chart.value(arc.cell.sample))
    low, high = arc.cell.ends[:: arc.sign]
    return Interval(
        _height(chart, arc, low), _height(chart, arc, high), _reaches(chart, arc, low), _reaches(chart, arc, high)
    )


def _by_extremes(whole: Profile) -> tuple[list[Interval], list[Step]]:
    """For a continuous function that turns too often to list the turns."""
    problem, parts = whole.problem, []
    if whole.period and whole.one_period.domain != [whole.one_period.window]:
        raise Unsettled("the values change from one period to the next")
    cells = merged(whole.stated if whole.period else whole.line.domain(problem.natural, whole.stated))
    steps = [] if whole.period else domain_steps(whole)
    for cell in cells:
        least, most = (settled(optimum(within(problem, cell), sense)) for sense in (MINIMIZE, MAXIMIZE))
        parts.append(Interval(least.value, most.value, *(each.outcome is Reach.ATTAINED for each in (least, most))))
        steps += [each for each in dict.fromkeys((*least.steps, *most.steps)) if each not in steps]
        text = "#1 is continuous on #2, so it takes every value between its infimum and its supremum there: #3."
        steps.append(step("shape.values", say(text, problem.symbol, cell, parts[-1])))
    return parts, steps

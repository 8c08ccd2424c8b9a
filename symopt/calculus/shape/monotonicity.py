"""The longest intervals on which a function is strictly increasing, or strictly decreasing."""

from __future__ import annotations

import itertools
from functools import lru_cache

from symopt.calculus.periodic import SignProfile, all_intervals, examined, period_steps, require_line, shown_part
from symopt.calculus.results import Intervals, or_undecided
from symopt.calculus.shape.slopes import TRENDS, SlopeChart
from symopt.evidence import Step, listed, say, step
from symopt.reals.line.sets import Interval, point
from symopt.reals.problem import Problem


@lru_cache(maxsize=256)
@or_undecided
def monotone_on(problem: Problem, sign: int) -> Intervals:
    require_line(problem, "where it rises and falls")
    whole = SignProfile(problem)
    chart = SlopeChart(examined(whole))
    intervals, period = all_intervals(whole, _runs(chart, sign))
    return Intervals(
        problem=problem,
        claim=say("#1 is #2 on", problem.symbol, TRENDS[sign]),
        intervals=intervals,
        period=period,
        quality=TRENDS[sign],
        steps=(*period_steps(whole, "The sign of the slope"), *chart.steps, *_meeting_steps(chart, sign)),
    )


def _runs(chart: SlopeChart, sign: int) -> list[Interval]:
    runs: list[Interval] = []
    for arc in (arc for arc in chart.arcs if arc.sign == sign):
        has_low, has_high = (
            end.at in chart.points and chart.rise(arc, end) == end.side * sign for end in arc.cell.ends
        )
        if runs and runs[-1].high == arc.cell.low and runs[-1].has_high and has_low:
            earlier = runs.pop()
            runs.append(Interval(earlier.low, arc.cell.high, earlier.has_low, has_high))
        else:
            runs.append(Interval(arc.cell.low, arc.cell.high, has_low, has_high))
    return runs


def _meeting_steps(chart: SlopeChart, sign: int) -> list[Step]:
    """Whether two neighbouring intervals with this sign make one."""
    problem, ends = chart.profile.problem, {run.high for run in _runs(chart, sign)}
    pairs = itertools.pairwise(arc.cell for arc in chart.arcs if arc.sign == sign)
    meetings = [a.high for a, b in pairs if a.high == b.low and shown_part(chart.profile, point(a.high))]
    reasons = {
        "#1 is not defined at #2, so no interval runs through there.": [x for x in meetings if x not in chart.points],
        "#1 jumps the other way at #2, so no interval runs through there.": [
            x for x in meetings if x in chart.points and x in ends
        ],
        "#1 does not turn back at #2, so the intervals on the two sides join.": [x for x in meetings if x not in ends],
    }
    return [
        step("shape.meeting", say(text, problem.symbol, listed([problem.named((x,)) for x in places])))
        for text, places in reasons.items()
        if places
    ]

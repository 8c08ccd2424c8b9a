"""Whether a function of one variable is even, odd or periodic."""

from __future__ import annotations

from contextlib import suppress

import sympy as sp
from sympy import Expr

from symopt.calculus.profile import profile_of
from symopt.calculus.results import Intervals, valued
from symopt.evidence import Step, Unsettled, say, step
from symopt.reals.exact.constants import between, vanishes
from symopt.reals.exact.decimals import briefly
from symopt.reals.line.sets import REALS, Interval, merged
from symopt.reals.problem import Problem

_SAYS = {
    1: "$#1 = #2$, so #3 is even: its graph is symmetric about the vertical axis.",
    -1: "$#1 = -#2$, so #3 is odd: its graph is symmetric about the origin.",
}
MOST_SAMPLES = 4


def symmetry(problem: Problem, domain: Intervals) -> tuple[int, list[Step]]:
    """1 if it is even and -1 if it is odd. The steps say only what is proved."""
    parity, steps = 0, list[Step]()
    with suppress(Unsettled):
        parity, steps = _parity(problem, domain)
    return parity, steps + _period_steps(problem, domain)


def _parity(problem: Problem, domain: Intervals) -> tuple[int, list[Step]]:
    (x,) = problem.variables
    if not _is_symmetric(problem, domain):
        text = say("The domain is not symmetric about 0, so #1 is neither even nor odd.", problem.symbol)
        return 0, [step("shape.symmetry", text)]
    for sign, template in _SAYS.items():
        if vanishes(problem.expr.xreplace({x: -x}) - sign * problem.expr):
            return sign, [step("shape.symmetry", say(template, problem.label((-x,)), problem.label(), problem.symbol))]
    for at in _samples(domain.intervals[-1]):
        there, opposite = (problem.signs.tidy(problem.value((each,))) for each in (at, -at))
        if not problem.signs.is_zero(there - opposite) and not problem.signs.is_zero(there + opposite):
            values = valued(problem, (at,), briefly(there)), valued(problem, (-at,), briefly(opposite))
            return 0, [
                step("shape.symmetry", say("#1 and #2, so #3 is neither even nor odd.", *values, problem.symbol))
            ]
    return 0, []


def _is_symmetric(problem: Problem, domain: Intervals) -> bool:
    def is_mirror(a: Interval, b: Interval) -> bool:
        shift = problem.signs.tidy(a.low + b.high) if domain.period else sp.S.Zero
        if domain.period and not (shift / domain.period).is_Rational:
            raise Unsettled("the domain could not be compared with its mirror image")
        is_whole = not domain.period or (shift / domain.period).is_Integer
        ends_agree = not problem.signs.compare(a.low, shift - b.high) and not problem.signs.compare(
            a.high, shift - b.low
        )
        return is_whole and ends_agree and (a.has_low, a.has_high) == (b.has_high, b.has_low)

    return all(any(is_mirror(a, b) for b in domain.intervals) for a in domain.intervals)


def _samples(cell: Interval) -> list[Expr]:
    found = [cell.sample]
    while len(found) < MOST_SAMPLES and not cell.is_point:
        found.append(between(found[-1], cell.high))
    return found


def _period_steps(problem: Problem, domain: Intervals) -> list[Step]:
    """The period of the slope, or half of it."""
    whole, (x,) = profile_of(problem), problem.variables
    if not whole.period or merged(whole.stated) != [REALS]:
        return []
    for period in (whole.period / 2, whole.period):
        fits_domain = not domain.period or (period / domain.period).is_Integer
        if fits_domain and vanishes(problem.expr.xreplace({x: x + period}) - problem.expr):
            text = say("$#1 = #2$, so the graph repeats.", problem.label((x + period,)), problem.label())
            return [step("shape.symmetry", text)]
    return []

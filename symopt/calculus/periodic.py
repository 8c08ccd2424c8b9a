"""Looking at one period of a function, and carrying what is found there over the whole line."""

from __future__ import annotations

from dataclasses import replace

import sympy as sp
from sympy import Expr

from symopt.caching import cached_property
from symopt.calculus import families
from symopt.calculus.families import Family
from symopt.calculus.profile import Profile
from symopt.evidence import InputError, Step, Unsettled, say, step
from symopt.notation.from_sympy import from_sympy
from symopt.reals import domains
from symopt.reals.conditions import natural_domain
from symopt.reals.exact.constants import tidy, vanishes
from symopt.reals.exact.polynomials import factors
from symopt.reals.kinks import cusps, kinks
from symopt.reals.line.sets import REALS, Interval, PointSet, merged
from symopt.reals.problem import Point, Problem

EMPTY = "the domain is empty: check its conditions"


class SignProfile(Profile):
    """Only the sign of the derivative needs to repeat, as that of e^(-x) sin x does."""

    @cached_property
    def period(self) -> Expr | None:
        problem, own = self.problem, Profile(self.problem, order=self.order).period
        if own or kinks(problem.expr) or cusps(problem.expr) or not problem.expr.has(sp.sin, sp.cos):
            return own
        parts = [factor for factor, _ in factors(self.slope(problem.expr, self.order))[1] if factor.has(self.x)]
        waves = [each for each in parts if each.has(sp.sin, sp.cos)]
        is_steady = (not natural_domain(each) and problem.signs.never_zero(each) for each in parts if each not in waves)
        return self.period_of(waves) if waves and all(is_steady) else None


def require_line(problem: Problem, what: str) -> None:
    if len(problem.variables) != 1:
        raise InputError(f"{what} is found only for a function of one variable")
    if problem.finite_sets:
        raise InputError("a finite set holds no interval: remove it from the domain")


def within(problem: Problem, cell: Interval) -> Problem:
    bounds = domains.stated(domains.relation(from_sympy(problem.variables[0]), "in", cell.tree))
    return replace(problem, stated=(*problem.stated, *bounds))


def examined(whole: Profile) -> Profile:
    """The part that shows everything."""
    profile = whole.one_period if whole.period else whole
    if not profile.pieces:
        raise InputError(EMPTY)
    return profile


def period_steps(whole: Profile, what: str) -> list[Step]:
    if not whole.period:
        return []
    period = Interval(whole.origin, whole.origin + whole.period, has_low=True)
    return [
        step("period", say("#1 repeats with period #2, so it is enough to look at #3.", what, whole.period, period))
    ]


def shown_part(profile: Profile, cell: Interval) -> Interval | None:
    """The window of a period starts a little early, which a reader need not know."""
    compare, start = profile.problem.signs.compare, profile.start
    if start is None or compare(cell.low, start) >= 0:
        return cell
    return replace(cell, low=start) if compare(cell.high, start) > 0 else None


def all_points(whole: Profile, found: PointSet) -> tuple[tuple[Point, ...], tuple[Family, ...]]:
    """From the interior points of the part that was examined."""
    problem = whole.problem
    if not whole.period:
        stretches = (families.stretch(whole.x, each) for each in found.intervals)
        sequences = (families.of_sequence(problem, each) for each in found.sequences)
        return tuple((at,) for at in found.points), (*stretches, *sequences)
    if found.sequences:
        raise Unsettled("one period holds infinitely many of the points")
    (stated,), once = merged(whole.stated), whole.each_once(found)
    inside = Interval(stated.low, stated.high)
    repeated = (families.repeated_stretch(problem, each, whole.period, inside) for each in once.intervals)
    return (), (*families.repeated(problem, once.points, whole.period, inside), *repeated)


def all_intervals(whole: Profile, found: list[Interval]) -> tuple[tuple[Interval, ...], Expr | None]:
    """From those of the part that was examined; with the shortest period, if they repeat."""
    if not whole.period or not found:
        return tuple(found), None
    if found == [whole.one_period.window]:
        return tuple(merged(whole.stated)), None
    if merged(whole.stated) != [REALS]:
        raise Unsettled("intervals that repeat are listed only on the whole real line")
    *others, last = once = whole.each_once(PointSet(intervals=found)).intervals
    if whole.problem.signs.compare(last.high, whole.origin + whole.period) > 0:
        once = [_moved(last, -whole.period), *others]
    count = next(n for n in range(1, len(once) + 1) if _repeat_after(once, n, whole.period))
    return tuple(once[:count]), whole.period * count / len(once)


def _moved(interval: Interval, shift: Expr) -> Interval:
    return replace(interval, low=tidy(interval.low + shift), high=tidy(interval.high + shift))


def _repeat_after(intervals: list[Interval], count: int, period: Expr) -> bool:
    shift = period * count / len(intervals)
    return len(intervals) % count == 0 and all(
        (a.has_low, a.has_high) == (b.has_low, b.has_high)
        and vanishes(b.low - a.low - shift)
        and vanishes(b.high - a.high - shift)
        for a, b in zip(intervals, intervals[count:], strict=False)
    )

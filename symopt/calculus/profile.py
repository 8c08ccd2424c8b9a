"""A function of one variable, cut into smooth pieces: what stationary points, optima and convexity all start from."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial, reduce

import sympy as sp
from sympy import Expr

from symopt.caching import cached_property
from symopt.calculus.derivatives.smoothness import may_jump, switches
from symopt.reals.conditions import Condition, Constraint
from symopt.reals.exact.constants import vanishes
from symopt.reals.exact.polynomials import (
    derivative,
    in_core_functions,
    simplified,
)
from symopt.reals.line import trigonometric
from symopt.reals.line.cells import Line, Piece
from symopt.reals.line.inversion import undone
from symopt.reals.line.limits import End, T, final_sign, limit
from symopt.reals.line.sets import REALS, Interval, K, PointSet, merged
from symopt.reals.problem import Problem


def _exprs(constraint: Constraint) -> Iterator[Expr]:
    if isinstance(constraint, Condition):
        yield constraint.expr
    else:
        yield from (expr for option in constraint.options for each in option for expr in _exprs(each))


@dataclass(frozen=True)
class Profile:
    problem: Problem
    window: Interval | None = None  # looks at this open part of the domain only
    order: int = 1  # of the derivative whose period counts
    cuts: tuple[Expr, ...] = ()  # ends of the domain that a proof has made, and not the author
    start: Expr | None = None  # of the period, if the window is one

    @cached_property
    def x(self) -> sp.Symbol:
        return self.problem.variables[0]

    @cached_property
    def line(self) -> Line:
        return Line(self.x, self.problem.signs)

    @cached_property
    def stated(self) -> list[Interval]:
        return self.line.domain(self.problem.constraints, [self.window or REALS])

    @cached_property
    def period(self) -> Expr | None:
        """Of the derivative, the kinks and the natural domain, where the stated domain is one unbounded interval."""
        if self.window or not in_core_functions(self.problem.expr).has(sp.sin, sp.cos):
            return None
        if may_jump(self.problem.expr) or (
            not self.problem.natural and vanishes(derivative(self.problem.expr, self.x))
        ):
            return None
        # A kink or an edge need not show in the derivative's formula: that of |x| is 0 the second time.
        slope = reduce(derivative, [self.x] * self.order, self.problem.expr)
        return self.period_of([slope, *switches(self.problem.expr)])

    def period_of(self, formulas: list[Expr]) -> Expr | None:
        """Together with the natural domain, where the stated domain is one unbounded interval."""
        whole = merged(self.stated)
        if len(whole) != 1 or (whole[0].low != -sp.oo and whole[0].high != sp.oo):
            return None
        repeating = [*formulas, *(e for c in replace(self.problem, stated=()).natural for e in _exprs(c))]
        return trigonometric.period(repeating, self.x, self.problem.signs) if repeating else None

    @cached_property
    def origin(self) -> Expr:
        """Where the period that is looked at starts. It follows a phase that holds a parameter."""
        angles = (wave.args[0] for wave in trigonometric.waves(in_core_functions(self.problem.expr), self.x))
        starts = (simplified(self.x - angle / derivative(angle, self.x)) for angle in angles)
        return next((start for start in starts if start.free_symbols and not start.has(self.x)), sp.S.Zero)

    @cached_property
    def one_period(self) -> Profile:
        """More than one period, so that its origin has neighbours on both sides."""
        assert self.period is not None
        # Whether atan(a) lies beyond half a turn is a matter of signs, and beyond a sixteenth it is not.
        margin = self.period / (2 if self.problem.parameters else 16)
        window = Interval(self.origin - margin, self.origin + self.period)
        return Profile(replace(self.problem, stated=()), window, start=self.origin)

    def each_once(self, places: PointSet) -> PointSet:
        """`one_period` starts before the period does, so it may hold a place twice, or an interval's two halves."""
        compare = self.problem.signs.compare
        intervals = [each for each in places.intervals if compare(each.high, self.origin) >= 0]
        if len(intervals) > 1 and compare(intervals[0].low, self.origin) < 0:
            first, *middle, last = intervals
            intervals = [*middle, Interval(last.low, first.high + self.period, last.has_low, first.has_high)]
        return PointSet([at for at in places.points if compare(at, self.origin) >= 0], intervals)

    @cached_property
    def three_periods(self) -> Profile:
        """Of the stated domain: from its end if it has one, and else with the origin's period in the middle."""
        assert self.period is not None
        (stated,) = merged(self.stated)
        if stated.low != -sp.oo:
            start = stated.low
        elif stated.high != sp.oo:
            start = stated.high - 3 * self.period
        else:
            start = self.origin - self.period
        return Profile(self.problem, Interval(start, start + 3 * self.period))

    @property
    def is_partial(self) -> bool:
        """Whether a proof has left out some of the domain, so that no step may call the rest the domain."""
        return bool(self.window or self.cuts)

    @cached_property
    def pieces(self) -> list[Piece]:
        cells = self.line.domain(self.problem.natural, self.stated)
        return [piece for cell in cells for piece in self.line.pieces(self.problem.expr, cell)]

    @cached_property
    def domain(self) -> list[Interval]:
        return merged(cell for cell, _ in self.pieces)

    @property
    def open_pieces(self) -> list[Piece]:
        return [piece for piece in self.pieces if not piece[0].is_point]

    def neighbours(self, at: Expr) -> list[tuple[End, Expr]]:
        """The open pieces that end at the point, as the way to approach it and their formula."""
        return [(end, formula) for cell, formula in self.open_pieces for end in cell.ends[::-1] if end.at == at]

    def piece_around(self, at: Expr) -> Piece | None:
        return next((piece for piece in self.open_pieces if piece[0].surrounds(at, self.problem.signs)), None)

    def limit(self, formula: Expr, end: End) -> Expr:
        return limit(formula, {self.x: end.path()}, self.problem.signs)

    def slope(self, formula: Expr, order: int = 1) -> Expr:
        for _ in range(order):
            formula = simplified(derivative(formula, self.x))
        return formula

    def zeros(self, piece: Piece, order: int = 1) -> PointSet:
        return _zeros(self.line, self.slope(piece[1], order), piece[0])

    def one_sided_slopes(self, at: Expr, value: Expr) -> list[Expr]:
        """At a joint; none at an end."""
        neighbours = self.neighbours(at)
        if len(neighbours) < 2:
            return []
        return [self.limit((formula - value) / (self.x - at), end) for end, formula in neighbours]

    def sequences_towards(self, formula: Expr, end: End) -> Iterator[tuple[Expr, Expr]]:
        """Points that tend to the end as the integer K grows, with the waves constant; and the formula there."""
        formula = in_core_functions(formula)
        angles = [wave.args[0] for wave in trigonometric.waves(formula, self.x)]
        angle = trigonometric.common_angle(angles) if angles else None
        if angle is None or (far := self.limit(angle, end)) not in (sp.oo, -sp.oo):
            return
        near_end = partial(final_sign, curve={self.x: end.path()}, signs=self.problem.signs)
        for phase in (sp.Rational(n, 4) * sp.pi for n in (2, 6, 0, 4, 1, 3, 5, 7)):
            if (term := undone(angle, self.x, phase + 2 * sp.pi * K * sp.sign(far), near_end)) is None:
                return
            fixed = {w: w.func(sp.expand(w.args[0] / angle) * phase) for w in trigonometric.waves(formula, self.x)}
            yield term, formula.xreplace(fixed).xreplace({self.x: term}).xreplace({K: T})


@lru_cache(maxsize=1024)
def _zeros(line: Line, expr: Expr, cell: Interval) -> PointSet:
    return line.zeros(expr, cell)


@lru_cache(maxsize=256)
def profile_of(problem: Problem) -> Profile:
    return Profile(problem)

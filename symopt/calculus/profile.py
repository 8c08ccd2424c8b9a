"""A function of one variable, cut into smooth pieces: what stationary points, optima and convexity all start from."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial, reduce

import sympy as sp
from sympy import Expr

from symopt.caching import cached_property
from symopt.calculus.derivatives.differentiation import differentiate
from symopt.calculus.derivatives.smoothness import may_jump, switches
from symopt.evidence import Phrase, Step, chain, equation, listed, maths, say, step
from symopt.reals.conditions import Condition, Constraint
from symopt.reals.exact.constants import vanishes
from symopt.reals.exact.implicit_numbers import unnamed
from symopt.reals.exact.polynomials import (
    coefficients,
    derivative,
    factored,
    factors,
    in_core_functions,
    simplified,
    size,
)
from symopt.reals.line import trigonometric
from symopt.reals.line.cells import Line, Piece
from symopt.reals.line.inversion import undone
from symopt.reals.line.limits import End, T, final_sign, limit
from symopt.reals.line.sets import REALS, Interval, K, PointSet, merged, union_tree
from symopt.reals.problem import Problem

MOST_OPENED = 20  # the size of a derivative in which sin 2x is written out, to see whether it then factors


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
        whole = merged(self.stated)
        if len(whole) != 1 or (whole[0].low != -sp.oo and whole[0].high != sp.oo):
            return None
        if not self.problem.natural and vanishes(derivative(self.problem.expr, self.x)):
            return None
        if may_jump(self.problem.expr):
            return None
        # A kink or an edge need not show in the derivative's formula: that of |x| is 0 the second time.
        repeating = [
            reduce(derivative, [self.x] * self.order, self.problem.expr),
            *switches(self.problem.expr),
            *(e for c in replace(self.problem, stated=()).natural for e in _exprs(c)),
        ]
        return trigonometric.period(repeating, self.x, self.problem.signs)

    @cached_property
    def origin(self) -> Expr:
        """Where the period that is looked at starts. It follows a phase that holds a parameter."""
        angles = (wave.args[0] for wave in trigonometric.waves(in_core_functions(self.problem.expr), self.x))
        starts = (simplified(self.x - angle / derivative(angle, self.x)) for angle in angles)
        return next((start for start in starts if start.free_symbols and not start.has(self.x)), sp.S.Zero)

    @cached_property
    def one_period(self) -> Profile:
        """A little more than one period, so that its origin has neighbours on both sides."""
        assert self.period is not None
        window = Interval(self.origin - self.period / 16, self.origin + self.period)
        return Profile(replace(self.problem, stated=()), window)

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

    def domain_steps(self) -> list[Step]:
        steps = []
        if self.problem.natural and merged(self.stated) != self.domain and not self.is_partial:
            steps.append(step("domain", say("#1 is defined on #2.", self.problem.symbol, union_tree(self.domain))))
        if len({formula for _, formula in self.open_pieces}) > 1:
            lines = [
                equation(self.problem.label(), maths(r"#1 \ #2 \ #3", f, "on", cell)) for cell, f in self.open_pieces
            ]
            steps.append(step("pieces", "Split the domain where the formula changes:", *lines))
        return steps

    def slope_steps(self, order: int = 1) -> list[Step]:
        if all(formula == self.problem.expr for _, formula in self.open_pieces):
            return list(differentiate(self.problem, (self.x,) * order)[1])
        name = self.problem.label(primes=order)
        lines = [
            equation(name, maths(r"#1 \ #2 \ #3", self.slope(f, order), "on", cell)) for cell, f in self.open_pieces
        ]
        text = "Differentiate twice on each piece:" if order == 2 else "Differentiate on each piece:"
        return [step("diff.pieces", text, *lines)]

    def solving_steps(self, order: int = 1) -> list[Step]:
        """How the zeros of the first or second derivative were found."""
        steps, name = [], self.problem.label(primes=order)
        for formula in dict.fromkeys(formula for _, formula in self.open_pieces):
            pieces = [piece for piece in self.open_pieces if piece[1] == formula]
            found, slope = PointSet.union(self.zeros(piece, order) for piece in pieces), self.slope(formula, order)
            where = say(" on #1", union_tree(merged(cell for cell, _ in pieces))) if pieces != self.open_pieces else ""
            opened = max(slope, sp.expand_trig(slope) if size(slope) < MOST_OPENED else slope, key=_factor_count)
            if not found.intervals and (product := factored(opened)) != slope and _factor_count(opened) != 1:
                steps.append(step("solve.factor", say("Factor#1:", where), chain(name, slope, product)))
            steps.append(step("solve", _zeros_text(self, maths("#1 = 0", name), where, slope, found)))
            roots = [root for point in found.points for root in unnamed(point)]
            if found.searched:
                text = (
                    "Interval arithmetic on small steps, and the growth near the ends, "
                    "show that there is no other solution of #1."
                )
                equations = listed([maths("#1 = 0", each) for each in dict.fromkeys(found.searched)])
                steps.append(step("solve.search", say(text, equations)))
            steps += [step("solve.define", say("#1.", root.definition(self.x))) for root in dict.fromkeys(roots)]
        return steps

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


def _factor_count(expr: Expr) -> int:
    return sum(abs(power) for _, power in factors(expr)[1])


def _scope(profile: Profile) -> str:
    if profile.window:
        return " in one period"
    if profile.cuts:
        return " inside the part that is left"
    return "" if profile.domain == [REALS] else " inside the domain"


def _zeros_text(profile: Profile, claim: object, where: object, slope: Expr, found: PointSet) -> Phrase:
    scope = _scope(profile)
    if found.intervals:
        return say("#1 holds everywhere#2.", claim, where)
    if found.sequences:
        return say("Solve #1#2 for its angle, which is fixed up to whole turns.", claim, where)
    if not found.points:
        return say("#1 has no solution#2.", claim, where or scope)
    degrees = [len(coefficients(f, profile.x) or ()) for f, power in factors(slope)[1] if power > 0]
    how = "By the quadratic formula, " if 3 in degrees and not all(p.is_Rational for p in found.points) else ""
    places = listed([maths("#1 = #2", profile.x, point) for point in found.points])
    return say("#1#2 holds#3 only at #4.", how, claim, where or scope, places)


@lru_cache(maxsize=1024)
def _zeros(line: Line, expr: Expr, cell: Interval) -> PointSet:
    return line.zeros(expr, cell)


@lru_cache(maxsize=256)
def profile_of(problem: Problem) -> Profile:
    return Profile(problem)

"""Curves that leave every closed bounded part of the domain, and the function's limit along them."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import sympy as sp
from flint import arb
from sympy import Expr, Symbol

from symopt.calculus.results import Sense
from symopt.calculus.stationary.definiteness import inertia
from symopt.evidence import Phrase, Unsettled, say
from symopt.notation.names import unused
from symopt.notation.symbolic import symbol
from symopt.reals.bounds import balls, float_intervals
from symopt.reals.conditions import Condition, plain, strictly
from symopt.reals.definedness import is_defined
from symopt.reals.exact.constants import tidy
from symopt.reals.exact.implicit_numbers import evaluator
from symopt.reals.exact.polynomials import coefficients, derivative, expanded, fraction, size
from symopt.reals.line.cells import Line
from symopt.reals.line.inversion import undone
from symopt.reals.line.limits import T, final_sign, limit
from symopt.reals.line.sets import Interval
from symopt.reals.problem import Point, Problem
from symopt.reals.signs import z3_solver
from symopt.reals.systems import solutions

MOST_CURVES = 700
LONGEST_SHOWN = 40
_FAR = (2**10, 2**24)
_MOVES = [
    *map(sp.S, (0, 1)),
    T,
    -T,
    1 / T,
    -sp.S.One,
    -1 / T,
    T**2,
    -(T**2),
    2 * T,
    -2 * T,
    sp.S.Half,
    sp.S(2),
    sp.S(-2),
    T**3,
    -(T**3),
    T**-2,
]
Chart = dict[Symbol, Expr]  # some variables in terms of the others


@dataclass(frozen=True)
class Escape:
    curve: Point
    limit: Expr

    def described(self, problem: Problem) -> Phrase:
        far = symbol(unused("t s u", problem.letters))
        curve = tuple(tidy(c.xreplace({T: far})) for c in self.curve)
        inside = " which stays in the domain for large #1," if problem.domain else ""
        on_curve = problem.expr.xreplace(problem.at(curve))
        shortest = min(on_curve, expanded(on_curve), key=size) if size(on_curve) <= LONGEST_SHOWN else on_curve
        is_shown = shortest.has(far) and size(shortest) <= LONGEST_SHOWN
        return say(
            f"Along $#2 = #3$,{inside} the function is #4, which tends to #5 as $#1 → ∞$."
            if is_shown
            else f"Along $#2 = #3$,{inside} the function tends to #5 as $#1 → ∞$.",
            far,
            problem.variables,
            curve,
            shortest,
            self.limit,
        )


def _solved_for(expr: Expr, x: Symbol) -> list[Expr]:
    by_power = coefficients(fraction(expr)[0], x) or []
    if len(by_power) == 3:
        c, b, a = by_power
        return [(side * sp.sqrt(expanded(b**2 - 4 * a * c)) - b) / (2 * a) for side in (1, -1)]
    if len(by_power) > 1 and not any(by_power[1:-1]) and (len(by_power) == 2 or not by_power[-1].free_symbols):
        return [(-by_power[0] / by_power[-1]) ** sp.Rational(1, len(by_power) - 1)]
    freed = None if by_power else undone(expr, x, sp.S.Zero, lambda _: 1)
    return [] if freed is None else [freed]


def charts(equations: list[Expr], variables: tuple[Symbol, ...]) -> Iterator[Chart]:
    """Formulas that may satisfy the equations. A curve made from one is verified afterwards."""
    if not equations:
        yield {}
        return
    for x in reversed(variables):
        for value in _solved_for(equations[0], x) if equations[0].has(x) else ():
            rest = [e for equation in equations[1:] if (e := equation.xreplace({x: value})) != 0]
            for chart in charts(rest, tuple(other for other in variables if other != x)):
                yield {**chart, x: value.xreplace(chart)}


def inner_point(problem: Problem, conditions: tuple[Condition, ...]) -> Point | None:
    """Some point at which the conditions hold."""
    equations = [c.expr for c in conditions if c.relation == "="]
    trials = [sp.Rational(n) for n in ("1", "0", "1/4", "-1", "2", "1/10", "5")]
    if not equations:
        for point in itertools.islice(itertools.product(trials, repeat=len(problem.variables)), 60):
            if all(c.holds_at(problem.at(point), problem.signs) for c in conditions):
                return point
    found = solutions.solve(
        equations, problem.variables, tuple(c for c in conditions if c.relation != "="), problem.signs
    )
    return next(iter(found.points + [locus.samples[-1] for locus in found.loci]), None)


class Search:
    def __init__(self, problem: Problem, sense: Sense) -> None:
        self.problem, self.sense = problem, sense
        self.conditions = plain(problem.domain)
        self.equations = [c.expr for c in self.conditions if c.relation == "="]
        self.curves = itertools.chain(self._straight(), self._simple(), self._towards_edges(), self._by_leading_terms())
        self.settling: list[tuple[float, Point]] = []

    def unbounded(self, effort: int | None = None) -> Escape | None:
        """Goes on from where the last call stopped."""
        for curve in itertools.islice(self.curves, effort):
            if (values := self._glimpse(curve)) is None:
                continue
            if values[1] < values[0] - 0.5 or self.problem.parameters:
                if (found := self.along(curve)) and found.limit == -self.sense.sign * sp.oo:
                    return found
            elif abs(values[1] - values[0]) < 0.5:
                self.settling.append((float(values[1]), curve))
        return None

    def best_limit(self) -> Escape | None:
        """The best finite limit along the curves that were tried."""
        least = min((value for value, _ in self.settling), default=0.0)
        close = [curve for value, curve in self.settling if value < least + 1e-3]
        return next(filter(None, map(self.along, close[:10])), None)

    def along(self, curve: Point) -> Escape | None:
        at, signs = self.problem.at(curve), self.problem.signs
        try:
            if not all(is_defined(coordinate, signs) for coordinate in curve):
                return None
            for condition in self.conditions:
                on_curve = expanded(condition.expr.xreplace(at)) if condition.relation == "=" else condition.expr
                if final_sign(on_curve, at, signs) not in balls.HOLDS_FOR[condition.relation]:
                    return None
            return Escape(curve, limit(self.problem.expr, at, signs))
        except Unsettled:
            return None

    def _glimpse(self, curve: Point) -> list[balls.Value] | None:
        """The function at two far points of the curve, as a cheap hint."""
        values = []
        try:
            with balls.precision(256):
                for far in _FAR:
                    given = {x.name: arb(1.25) for x in self.problem.parameters}
                    at = given | {
                        x.name: evaluator(c)({**given, T.name: arb(far)}) for x, c in self.problem.at(curve).items()
                    }
                    if any(evaluator(c.expr)(at) < 0 for c in self.conditions if c.relation != "!="):
                        return None
                    values.append(self.sense.sign * arb(evaluator(self.problem.expr)(at)))
        except ArithmeticError:
            return None
        return values

    def _straight(self) -> Iterator[Point]:
        """For a quadratic, the directions in which it curves the wrong way or not at all."""
        problem = self.problem
        rows = [[derivative(derivative(problem.expr, x), y) for x in problem.variables] for y in problem.variables]
        if all(entry.is_number for row in rows for entry in row) and not self.conditions:
            form = inertia(self.sense.sign * sp.Matrix(rows), problem.signs)
            for direction, side in itertools.product(form.falling + form.flat, (1, -1)):
                scale = math.lcm(*(c.q for c in direction if c.is_Rational))
                yield tuple(side * scale * c * T for c in direction)

    def _moves(self, x: Symbol) -> list[Expr]:
        own = [c for c in self.conditions if c.free_symbols == {x}]
        edges = [edge for c in own for edge in _solved_for(c.expr, x) or self._first_zeros(c.expr, x) if edge.is_real]
        near = [edge + side / T for edge in edges for side in (1, -1)] + [
            edge + side for edge in edges for side in (0, 1, -1)
        ]
        return list(dict.fromkeys([*_MOVES[:4], *near, *_MOVES[4:]]))

    def _first_zeros(self, expr: Expr, x: Symbol) -> list[Expr]:
        try:
            cells = Line(x, self.problem.signs).domain([Condition(expr, "=")], [Interval(sp.S(-4), sp.S(4))])
        except Unsettled:
            return []
        return [cell.low for cell in cells]

    def _on_chart(self, chart: Chart) -> Iterator[Point]:
        free = [x for x in self.problem.variables if x not in chart]
        options = [self._moves(x) for x in free]
        for choice in itertools.islice(_by_total([len(each) for each in options]), MOST_CURVES):
            at = {x: each[n] for x, each, n in zip(free, options, choice, strict=True)}
            curve = tuple(chart.get(x, x).xreplace(at) for x in self.problem.variables)
            if any(c.has(T) for c in curve) and not any(c.has(sp.I, sp.zoo, sp.nan) for c in curve):
                yield curve

    def _simple(self) -> Iterator[Point]:
        """Powers of t; also along an edge of the domain, and along the floor of a valley."""
        problem = self.problem
        extras = [c.expr for c in self.conditions if c.relation == ">="] + [
            derivative(problem.expr, x) for x in problem.variables
        ]
        for more in ([], *([extra] for extra in extras)):
            for chart in itertools.islice(charts(self.equations + more, problem.variables), 4):
                yield from self._on_chart(chart)

    def _towards_edges(self) -> Iterator[Point]:
        """Straight lines to points that the domain leaves out."""
        problem = self.problem
        for edge in (c for c in self.conditions if c.relation in (">", "!=")):
            others = tuple(c for c in self.conditions if c != edge and c.relation != "!=")
            try:
                inside, end = (
                    inner_point(problem, each)
                    for each in (strictly(self.conditions), (Condition(edge.expr, "="), *others))
                )
            except Unsettled:
                continue
            if inside and end:
                for side in (1, -1):
                    yield tuple(b + side * (a - b) / T for a, b in zip(inside, end, strict=True))

    def _by_leading_terms(self) -> Iterator[Point]:
        problem, scale = self.problem, sp.Dummy(real=True)
        by_power = coefficients(problem.expr.xreplace({x: scale * x for x in problem.variables}), scale)
        if not by_power or float_intervals.span(self.sense.sign * by_power[-1]).low >= 0:
            return
        if near := z3_solver.proposal([Condition(-self.sense.sign * by_power[-1], ">")]):
            yield tuple(near.get(x, sp.S.Zero) * T for x in problem.variables)


def _by_total(sizes: list[int]) -> Iterator[tuple[int, ...]]:
    """Choices of one index for each size, with the small totals first."""

    def adding_to(total: int, sizes: list[int]) -> Iterator[tuple[int, ...]]:
        if not sizes:
            if total == 0:
                yield ()
            return
        for first in range(min(total, sizes[0] - 1), -1, -1):
            yield from ((first, *rest) for rest in adding_to(total - first, sizes[1:]))

    for total in range(sum(sizes)):
        yield from adding_to(total, sizes)

"""Iterates for exercises: exact while they stay short, and known to any precision after that."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import reduce

import sympy as sp
from flint import arb, ctx, fmpq
from sympy import Expr

from symopt.calculus.derivatives import differentiation, smoothness
from symopt.evidence import InputError, say
from symopt.notation.from_sympy import from_sympy
from symopt.notation.prose import plain
from symopt.notation.symbolic import symbol
from symopt.reals.bounds import balls
from symopt.reals.bounds.balls import Undefined
from symopt.reals.exact.constants import tidy
from symopt.reals.exact.implicit_numbers import Approximated, Isolated, evaluator
from symopt.reals.exact.polynomials import derivative, size
from symopt.reals.line.cells import Line
from symopt.reals.line.sets import merged
from symopt.reals.problem import Point, Problem
from symopt.reals.systems.solutions import determinant

LONGEST = 22  # an iterate with more to read than this is shown as a decimal
MOST_ITERATIONS = 100
MOST_TRIALS = 200
MOST_EXACT_BITS = 20_000  # the digits of exact iterates can multiply at every step
SHOWN_BITS = 53
TIME = symbol("t")


class Computed(Isolated):
    """Computed(digest, earlier, expr): a long expression as one number, so that the next does not hold it all."""

    def __new__(cls, *content: object) -> Computed:
        self = super().__new__(cls, *content)
        self.balls = {}
        return self

    def _hashable_content(self) -> tuple[object, ...]:
        return self.content[:1]

    @property
    def has_known_digits(self) -> bool:
        return balls.is_accurate(balls.enclose(from_sympy(self), SHOWN_BITS), SHOWN_BITS)

    def ball(self) -> balls.Value:
        for each in () if ctx.prec in self.balls else (*self.content[1], self):  # in order, so nothing recurses
            if ctx.prec not in each.balls:
                value = evaluator(each.content[2])({})
                is_short = isinstance(value, fmpq) and value.height_bits() < MOST_EXACT_BITS
                each.balls[ctx.prec] = value if is_short else arb(value)
        return self.balls[ctx.prec]


def _digest(value: Expr) -> str:
    """The same in every process, and whatever was computed before."""
    parts = (each._hashable_content() if each.is_Atom else len(each.args) for each in sp.preorder_traversal(value))
    kinds = (type(each).__name__ for each in sp.preorder_traversal(value))
    return hashlib.sha256(repr([*kinds, *parts]).encode()).hexdigest()


def shortened(value: Expr, earlier: list[Computed]) -> Expr:
    value = value if value.has(Computed) or size(value) > 10 * LONGEST else tidy(value)
    if value.free_symbols or value.is_Atom and not value.is_Rational:
        return value
    if not value.has(Computed) and size(value) <= LONGEST and (not value.is_Rational or value.q < 10**12):
        return value
    earlier.append(Computed(_digest(value), tuple(earlier), value))
    return earlier[-1]


@dataclass(frozen=True)
class Row:
    point: Point
    gradient: Point = ()
    hessian: sp.Matrix | None = None
    sizes: Point = ()
    move: Point = ()  # what Newton's method subtracts
    reached: Point = ()  # the next point, before any bound holds it back
    trials: tuple[tuple[Expr, Point], ...] = ()  # each step size that the line search tried, and where it led


@dataclass(frozen=True)
class Method:
    """With no step and no search, it is Newton's method. The last fields make the variants that students compute."""

    problem: Problem
    start: Point
    iterations: int
    step: Point | None = None  # may hold TIME
    search: tuple[Expr, Expr] | None = None  # the largest step, and the factor that shrinks it
    slopes: Point | None = None  # formulas to use as the gradient
    sign: int = -1
    digits: int | None = None  # to which each iterate is rounded
    finds_zero: bool = False
    long_values: list[Computed] = field(default_factory=list, compare=False, repr=False)

    @property
    def is_newton(self) -> bool:
        return self.step is None and self.search is None

    def rows(self) -> list[Row]:
        if not 1 <= self.iterations <= MOST_ITERATIONS:
            raise InputError(f"iterations must be between 1 and {MOST_ITERATIONS}")
        rows, point = [], self.start
        for t in range(self.iterations + 1):
            if not self.problem.contains(point):
                raise InputError(
                    plain(say("iterate #1, #2, is outside the domain: change the start or the step", str(t), point))
                )
            row, point = self._advance(point, t) if t < self.iterations else (Row(point), point)
            rows.append(row)
        return rows

    def last(self, **changes: object) -> Point:
        return replace(self, long_values=[], **changes).rows()[-1].point  # type: ignore[arg-type]

    def _short(self, value: Expr) -> Expr:
        return shortened(value, self.long_values)

    def _derivative(self, by: tuple[sp.Symbol, ...], point: Point) -> Expr:
        problem = self.problem
        if self.slopes is not None:
            formula = reduce(derivative, by[1:], self.slopes[problem.variables.index(by[0])])
        elif smoothness.is_smooth_at(problem, point):
            formula = differentiation.differentiate(problem, by)[0]
        else:
            return smoothness.derivative_at_joint(problem, by, point)
        return self._short(problem.signs.value_at(formula, problem.at(point)))

    def _advance(self, point: Point, t: int) -> tuple[Row, Point]:
        variables, signs = self.problem.variables, self.problem.signs
        smoothness.require_derivatives_possible(self.problem, point)
        gradient = tuple(self._derivative((x,), point) for x in variables)
        if self.is_newton:
            rows = [[self._derivative((x, y), point) for y in variables] for x in variables]
            rows, gradient = ([[*gradient]], (self.problem.value(point),)) if self.finds_zero else (rows, gradient)
            if signs.is_zero(det := determinant(rows)):
                raise InputError(
                    plain(
                        say("Newton's step is undefined at #1, where the Hessian is singular: change the start", point)
                    )
                )
            move = [determinant([*rows[:n], [*gradient], *rows[n + 1 :]]) / det for n in range(len(point))]
            reached = self._moved(point, move)
            return Row(point, gradient, sp.ImmutableMatrix(rows), move=tuple(move), reached=reached), self._kept(
                reached
            )
        if self.step is not None:
            try:
                sizes = tuple(signs.value_at(each, {TIME: sp.Integer(t)}) for each in self.step)
            except Undefined:
                raise InputError(f"the step has no value at t = {t}: t counts from 0") from None
            if any(not each.free_symbols and signs.sign(each) <= 0 for each in sizes):
                raise InputError(f"the step must be positive, and at t = {t} it is not")
            reached = self._moved(point, [a * g for a, g in zip(sizes, gradient, strict=True)])
            return Row(point, gradient, sizes=sizes, reached=reached), self._kept(reached)
        return self._searched(point, gradient)

    def _searched(self, point: Point, gradient: Point) -> tuple[Row, Point]:
        assert self.search is not None
        problem, (largest, shrink) = self.problem, self.search
        trials = []
        for each in (largest * shrink**n for n in range(MOST_TRIALS)):
            reached = self._moved(point, [each * g for g in gradient])
            trials.append((each, trial := self._kept(reached)))
            is_still = trial == point or all(map(problem.signs.is_zero, gradient))
            if is_still or (
                problem.contains(trial) and problem.signs.sign(problem.value(trial) - problem.value(point)) == self.sign
            ):
                row = Row(point, gradient, sizes=(each,) * len(point), reached=reached, trials=tuple(trials))
                return row, point if is_still else trial
        raise InputError(plain(say("the line search finds no decrease from #1: change the start", point)))

    def _moved(self, point: Point, move: list[Expr]) -> Point:
        return tuple(self._short(c + self.sign * m) for c, m in zip(point, move, strict=True))

    def _kept(self, reached: Point) -> Point:
        """Within the bounds, and rounded if the method rounds."""
        moved = (clamp(c) for c, clamp in zip(reached, projections(self.problem), strict=True))
        return tuple(
            sp.Rational(Approximated(c).decimal(self.digits)) if self.digits and not c.free_symbols else c
            for c in moved
        )


def projections(problem: Problem) -> list[Callable[[Expr], Expr]]:
    """For each variable, the nearest value within its own closed bounds."""

    def onto(x: sp.Symbol) -> Callable[[Expr], Expr]:
        own = [c for c in problem.constraints if c.free_symbols.intersection(problem.variables) == {x}]
        whole = merged(Line(x, problem.signs).domain(own))

        def clamp(value: Expr) -> Expr:
            if len(whole) == 1 and whole[0].has_low and problem.signs.compare(value, whole[0].low) < 0:
                return whole[0].low
            return (
                whole[0].high
                if len(whole) == 1 and whole[0].has_high and problem.signs.compare(value, whole[0].high) > 0
                else value
            )

        return clamp

    return [onto(x) for x in problem.variables]

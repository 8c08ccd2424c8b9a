"""Witnesses against convexity: a chord that lies on the wrong side of the graph, or leaves the domain."""

from __future__ import annotations

import itertools
import random
from collections.abc import Iterable, Iterator
from contextlib import suppress

import sympy as sp
from flint import arb
from sympy import Expr

from symopt.caching import cached_property
from symopt.calculus.convexity.composition import WORD
from symopt.calculus.derivatives import smoothness
from symopt.evidence import Step, Unsettled, equation, maths, say, step
from symopt.reals.bounds import balls
from symopt.reals.conditions import Condition, Constraint, negated, plain, smooth_domain, strictly
from symopt.reals.exact.constants import tidy
from symopt.reals.exact.decimals import with_decimal
from symopt.reals.exact.implicit_numbers import evaluator
from symopt.reals.exact.polynomials import derivative, is_affine, simplified
from symopt.reals.problem import Point, Problem
from symopt.reals.signs import z3_solver
from symopt.reals.signs.positivity import prove
from symopt.reals.systems.solutions import determinant

Chord = tuple[Point, Point]
_COORDINATES = [sp.Rational(n) for n in ("0", "1", "2", "-1", "-2", "1/2", "3", "1/4", "-1/2", "4", "1/8", "-4", "10")]
MOST_POINTS = 40
MOST_KINKS = 6


def midpoint(chord: Chord) -> Point:
    return tuple((a + b) / 2 for a, b in zip(*chord, strict=True))


def around(centre: Point, direction: Point) -> Iterator[Chord]:
    """Ever shorter chords, centred on the point and then beside it."""
    for size in (sp.Rational(1, n) for n in (1, 2, 4, 10, 100, 10**3, 10**4, 10**6, 10**9, 10**14, 10**24)):
        for before, after in ((-1, 1), (0, 2), (-2, 0), (-1, 3), (-3, 1)):
            a, b = (
                tuple(c + move * size * d for c, d in zip(centre, direction, strict=True)) for move in (before, after)
            )
            yield a, b


class Chords:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.values: dict[Point, balls.Value | None] = {}
        self.tests = [balls.tester(c.tree) for c in problem.domain]

    @cached_property
    def _parameters(self) -> dict[str, balls.Value]:
        """Some values that meet the assumptions, for the numerical search."""
        near = z3_solver.proposal(self.problem.signs.constraints) if self.problem.signs.constraints else {}
        return {x.name: evaluator((near or {}).get(x, sp.Rational(5, 4)))({}) for x in self.problem.parameters}

    def _at(self, point: Point) -> dict[str, balls.Value]:
        return self._parameters | {x.name: evaluator(c)(self._parameters) for x, c in self.problem.at(point).items()}

    def _value(self, point: Point) -> balls.Value | None:
        if point not in self.values:
            try:
                with balls.precision(256):
                    at = self._at(point)
                    self.values[point] = (
                        evaluator(self.problem.expr)(at) if all(test(at) for test in self.tests) else None
                    )
            except ArithmeticError:
                self.values[point] = None
        return self.values[point]

    @cached_property
    def points(self) -> list[Point]:
        """Simple points of the domain, the simplest first."""
        count, dice = len(self.problem.variables), random.Random(0)
        small = sorted(itertools.product(range(5), repeat=count), key=sum)[:30] if count <= 4 else []
        drawn = [tuple(dice.randrange(len(_COORDINATES)) for _ in range(count)) for _ in range(150)]
        trials = dict.fromkeys(tuple(_COORDINATES[n] for n in choice) for choice in small + drawn)
        found = list(itertools.islice((p for p in trials if self._value(p) is not None), MOST_POINTS))
        if len(found) < 8 and count > 1:
            found += self._near_a_solution(strictly(plain(self.problem.domain)))
        return found

    def _near_a_solution(self, conditions: Iterable[Condition]) -> list[Point]:
        near = z3_solver.proposal([*self.problem.signs.constraints, *conditions])
        point = tuple(near.get(x, sp.S.One) for x in self.problem.variables) if near is not None else None
        return [point] if point and self._value(point) is not None else []

    def against(self, sign: int, chords: Iterable[Chord]) -> tuple[Chord, Step] | None:
        """The first of the chords that shows the function is not convex (1), or not concave (-1)."""
        for chord in chords:
            a, b, middle = (self._value(point) for point in (*chord, midpoint(chord)))
            with balls.precision(256):
                seems_so = a is not None and b is not None and middle is not None and sign * (2 * middle - a - b) > 0
            if seems_so and (shown := self._verified(sign, chord)):
                return chord, shown
        return None

    def _verified(self, sign: int, chord: Chord) -> Step | None:
        problem, middle = self.problem, midpoint(chord)
        try:
            if not all(map(problem.contains, (*chord, middle))):
                return None
            mean, value = tidy(sum(map(problem.value, chord)) / 2), tidy(problem.value(middle))
            if problem.signs.sign(value - mean) != sign:
                return None
        except Unsettled:
            return None
        text = "#1 is not #2: halfway between #3 and #4, its graph lies #5 the chord."
        average = maths(r"\left(#1 + #2\right)/2", *map(problem.label, chord))

        return step(
            "convex.chord",
            say(text, problem.symbol, WORD[sign], *chord, "above" if sign > 0 else "below"),
            equation(problem.label(middle), with_decimal(value)),
            equation(average, with_decimal(mean)),
        )

    def simple(self) -> Iterator[Chord]:
        pairs = ((b, a) for n, a in enumerate(self.points[:16]) for b in self.points[:n])
        return ((a, b) if a < b else (b, a) for a, b in pairs)

    def by_hessian(self, sign: int, thorough: bool) -> Iterator[Chord]:
        """Short chords in a direction in which the Hessian has the wrong sign."""
        import numpy as np

        variables = self.problem.variables
        rows = [[sign * derivative(derivative(self.problem.expr, x), y) for x in variables] for y in variables]
        for point in self._where_a_minor_is_negative(rows) if thorough else self.points:
            try:
                with balls.precision(128):
                    matrix = np.array(
                        [[float(arb(evaluator(entry)(self._at(point)))) for entry in row] for row in rows]
                    )
            except ArithmeticError:
                continue
            if np.isfinite(matrix).all():
                values, vectors = np.linalg.eigh(matrix)
                for digits in (10, 10**6) if values[0] < -1e-13 * abs(values).max() else ():
                    direction = tuple(sp.Rational(round(c * digits), digits) for c in vectors[:, 0])
                    yield from itertools.islice(around(point, direction), 0, None, 5)

    def along_an_axis(self, sign: int) -> tuple[Chord, Step] | None:
        """On a convex domain: where one second derivative has the wrong sign throughout, a chord is a witness."""
        problem = self.problem
        region = problem.signs.where(*strictly(plain(problem.domain)), *strictly(smooth_domain(problem.expr)))
        formula = smoothness.with_plain_roots(problem.expr, region)
        has_cusp = not all(is_affine(c.expr, problem.variables) for c in smooth_domain(formula))
        is_smooth = not has_cusp and not smoothness.switches(formula)
        for axis, x in enumerate(problem.variables) if is_smooth else ():
            if not prove(-sign * (bend := simplified(derivative(derivative(formula, x), x))), region, True, False):
                continue
            for start in self._scaled_points():
                chord = start, (*start[:axis], 2 * start[axis], *start[axis + 1 :])
                with suppress(Unsettled):
                    ends = (c.holds_at(problem.at(end), problem.signs) for end in chord for c in region.constraints)
                    if not problem.signs.is_zero(start[axis]) and all(ends):
                        relation, side = ("<", "above") if sign > 0 else (">", "below")
                        text = (
                            f"It is not #1: its second derivative in #2 is $#3 {relation} 0$, "
                            "so between #4 and #5 the graph lies #6 the chord."
                        )
                        return chord, step("convex.chord", say(text, WORD[sign], x, bend, *chord, side))
        return None

    def _scaled_points(self) -> Iterator[Point]:
        """Simple points; and some near the origin, in proportion to where a linear condition meets the axes."""
        variables, origin = self.problem.variables, dict.fromkeys(self.problem.variables, sp.S.Zero)
        for edge in (c.expr for c in plain(self.problem.domain) if is_affine(c.expr, variables)):
            if (height := edge.xreplace(origin)) != 0 and all(map(edge.has, variables)):
                # Where a slope may be zero, something larger takes its place.
                slopes = (-derivative(edge, x) for x in variables)
                divisors = (slope if self.problem.signs.never_zero(slope) else 1 + slope**2 for slope in slopes)
                yield tuple(height / divisor / (2 * len(variables)) for divisor in divisors)
        yield from self.points[:8]

    def _where_a_minor_is_negative(self, rows: list[list[Expr]]) -> Iterator[Point]:
        for count in range(1, min(len(rows), 3) + 1):
            for chosen in itertools.combinations(range(len(rows)), count):
                minor = determinant([[rows[i][j] for j in chosen] for i in chosen])
                yield from self._near_a_solution([*strictly(plain(self.problem.domain)), Condition(-minor, ">")])

    def _across(self, conditions: Iterable[Constraint]) -> Iterator[Chord]:
        """Chords of many lengths, centred on a point at which the conditions hold."""
        near = z3_solver.proposal([*self.problem.signs.constraints, *conditions])
        if near is None:
            return
        centre = tuple(near.get(x, sp.S.One) for x in self.problem.variables)
        sizes = (1, sp.Rational(1, 100), 4, 20, 1000, sp.Rational(1, 10**9))
        for axis, size in itertools.product(range(len(centre)), sizes):
            yield next(around(centre, tuple(size * int(n == axis) for n in range(len(centre)))))

    def across_kinks(self) -> Iterator[Chord]:
        roots = [c.expr for c in smooth_domain(self.problem.expr) if c.relation == ">="]
        kinks = [*smoothness.switches(self.problem.expr), *roots][:MOST_KINKS]
        return (chord for kink in kinks for chord in self._across([*self.problem.domain, Condition(kink, "=")]))

    def across_holes(self) -> Iterator[Chord]:
        return (chord for condition in self.problem.domain for chord in self._across(negated(condition)))

    def leaving_the_domain(self, chords: Iterable[Chord]) -> tuple[Chord, Step] | None:
        problem = self.problem
        holes = [c.expr for c in problem.domain if isinstance(c, Condition) and c.relation == "!="]
        holes = [hole for hole in holes if not smoothness.may_jump(hole)]  # the others may skip 0
        for chord in (chord for chord in chords if all(map(problem.contains, chord))):
            signs = [[problem.signs.sign(problem.signs.value_at(hole, problem.at(p))) for p in chord] for hole in holes]
            if any(a != b for a, b in signs) or not problem.contains(midpoint(chord)):
                text = say("The domain is not convex: it holds #1 and #2, but not every point between them.", *chord)
                return chord, step("convex.domain", text)
        return None

"""All zeros of a function of one variable on an open interval where it is smooth."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import sympy as sp
from sympy import Expr, Symbol

from symopt.evidence import Unsettled
from symopt.notation.functions import BY_SYMPY_NAME, Known
from symopt.notation.symbolic import table_formula
from symopt.reals.bounds import float_intervals
from symopt.reals.bounds.balls import Undefined
from symopt.reals.exact import algebraic, constants
from symopt.reals.exact.constants import Signs, tidy
from symopt.reals.exact.polynomials import (
    Ring,
    coefficients,
    derivative,
    expanded,
    factors,
    in_core_functions,
    univariate,
)
from symopt.reals.line import trigonometric
from symopt.reals.line.inversion import undone
from symopt.reals.line.limits import limit
from symopt.reals.line.sets import Interval, K, PointSet, Sequence, cut
from symopt.reals.line.subdivision import isolate
from symopt.reals.systems.elimination import named_kernel, unwrapped, without_radicals

MOST_TURNS = 100


def polynomial_roots(expr: Expr, x: Symbol, signs: Signs) -> list[Expr] | None:
    """The real roots of a polynomial; None if it is zero, or no polynomial, or there is no formula."""
    found: list[Expr] = []
    constant, parts = factors(expr)
    if constant == 0:
        return None
    for factor, power in parts:
        if power > 0 and not factor.has(x) and signs.is_zero(factor):
            return None
        if power > 0 and factor.has(x):
            by_power = coefficients(factor, x)
            roots = None if by_power is None else _roots_by_formula(by_power, x, signs)
            if roots is None:
                return None
            found += roots
    return found


def ratio_roots(expr: Expr, top: Symbol, bottom: Symbol, signs: Signs) -> list[Expr] | None:
    """The values of top/bottom at which a homogeneous polynomial is zero. It must hold a pure power of top."""
    by_power = coefficients(expr, top) or []
    scaled = [expanded(c / bottom ** (len(by_power) - 1 - n)) for n, c in enumerate(by_power)]
    if len(scaled) < 2 or any(c.has(bottom) for c in scaled) or signs.is_zero(scaled[-1]):
        return None
    return polynomial_roots(sp.Add(*(c * top**n for n, c in enumerate(scaled))), top, signs)


def _roots_by_formula(by_power: list[Expr], x: Symbol, signs: Signs) -> list[Expr] | None:
    if all(coefficient.is_Rational for coefficient in by_power):
        return algebraic.roots(univariate(by_power))
    while by_power and signs.is_zero(by_power[-1]):
        by_power = by_power[:-1]
    if len(by_power) < 2:
        return [] if by_power else None
    if len(by_power) == 2:
        return [tidy(-by_power[0] / by_power[1])]
    if (step := math.gcd(*(n for n, coefficient in enumerate(by_power) if coefficient != 0))) > 1:
        inner = _roots_by_formula(by_power[::step], x, signs)
        return None if inner is None else [root for value in inner for root in _nth_roots(value, step, signs)]
    if len(by_power) == 3:
        c, b, a = by_power
        return [signs.tidy((root - b) / (2 * a)) for root in _nth_roots(tidy(b**2 - 4 * a * c), 2, signs)]
    if all(map(algebraic.is_algebraic, by_power)):
        return _checked_candidates(sp.Add(*(c * x**n for n, c in enumerate(by_power))), x, signs)
    return None


def _nth_roots(value: Expr, n: int, signs: Signs) -> list[Expr]:
    direction = signs.sign(value)
    return algebraic.with_signs(signs.tidy((direction * value) ** sp.Rational(1, n)), direction, n)


def _checked_candidates(expr: Expr, x: Symbol, signs: Signs) -> list[Expr] | None:
    """Clearing roots brings in false solutions, so each is put back into the equation."""
    cleared = without_radicals(expr)
    if cleared is None or cleared == expr:
        return None
    # A factor without x stays: for the parameters that make it zero, every x is a candidate.
    live = [f for f, power in factors(cleared)[1] if power > 0]
    if expr.free_symbols != {x}:  # a false factor may need a case split that the true ones do not
        live = [f for f in live if not signs.never_both_zero(f, expr)]
    candidates = polynomial_roots(sp.Mul(*live), x, signs)
    if candidates is None:
        return None

    def solves(candidate: Expr) -> bool:
        try:
            return signs.is_zero(signs.value_at(expr, {x: candidate}))
        except Undefined:
            return False

    return list(filter(solves, candidates))


@dataclass(frozen=True)
class _Search:
    x: Symbol
    cell: Interval
    signs: Signs

    @property
    def _everywhere(self) -> PointSet:
        return PointSet(intervals=[self.cell])

    def zeros(self, expr: Expr) -> PointSet:
        constant, parts = factors(in_core_functions(expr, (self.x,)))
        if constant == 0:
            return self._everywhere
        return PointSet.union(self._of_factor(factor) for factor, power in parts if power > 0)

    def _of_factor(self, expr: Expr) -> PointSet:
        if not expr.has(self.x):
            return self._everywhere if self.signs.is_zero(expr) else PointSet()
        if float_intervals.span(expr, {self.x: self.cell.span}).nonzero:
            return PointSet()
        methods = (self._polynomial, self._one_kernel, self._unwrapped, self._one_angle, self._radicals)
        for method in (*methods, self._hidden_square, self._powers_of_one_base):
            if (found := method(expr)) is not None:
                return found
        if constants.vanishes(expr):
            return self._everywhere
        if expr.free_symbols | self.cell.low.free_symbols | self.cell.high.free_symbols != {self.x}:
            raise Unsettled("there is no formula for the solutions of $#1 = 0$, which holds parameters", expr)
        return PointSet(isolate(expr, self.x, self.cell.low, self.cell.high), searched=[expr])

    def _inside(self, points: list[Expr] | None) -> PointSet | None:
        return None if points is None else PointSet([at for at in points if self.cell.surrounds(at, self.signs)])

    def _polynomial(self, expr: Expr) -> PointSet | None:
        return self._inside(polynomial_roots(expr, self.x, self.signs))

    def _radicals(self, expr: Expr) -> PointSet | None:
        is_algebraic = not any(function.has(self.x) for function in expr.atoms(sp.Function))
        return self._inside(_checked_candidates(expr, self.x, self.signs)) if is_algebraic else None

    def _hidden_square(self, expr: Expr) -> PointSet | None:
        """a + b sqrt(u), where a^2 = b^2 u. On a smooth piece it is 0 throughout, or 2a throughout."""
        ring = Ring([expr])
        for place, root in enumerate(ring.kernels):
            parts = ring.coefficients(ring.ratio(expr)[0], place)
            if not (root.is_Pow and root.exp == sp.S.Half and root.has(self.x) and len(parts) == 2):
                continue
            a, b = parts
            if constants.vanishes(a**2 - b**2 * root.base) and (
                side := self.signs.sign(self.signs.value_at(a * b, {self.x: self.cell.sample}))
            ):
                return self._everywhere if side < 0 else self.zeros(a)
        return None

    def _powers_of_one_base(self, expr: Expr) -> PointSet | None:
        """u^p = c u^k, by logarithms. A line u that has a power on the whole cell is positive there."""
        powers, name = [each for each in expr.atoms(sp.exp) if each.has(self.x)], sp.Dummy(real=True)
        logs = [each for each in expr.atoms(sp.log) if each.has(self.x)]
        if len(powers) != 1 or len(logs) != 1 or len(coefficients(logs[0].args[0], self.x) or []) != 2:
            return None
        line = coefficients(expr.xreplace({powers[0]: name}), name) or []
        if len(line) != 2 or line[1].has(self.x) or not powers[0].has(logs[0]) or line[0].has(logs[0]):
            return None
        degree, base = len(coefficients(line[0], self.x) or []) - 1, logs[0].args[0]
        if degree < 1 or (scale := tidy(-line[0] / line[1] / base**degree)).has(self.x):
            return None
        if self.signs.is_zero(line[1]) or self.signs.is_zero(derivative(base, self.x)):
            return None
        is_possible = self.signs.sign(scale) > 0
        return self.zeros(powers[0].args[0] - degree * logs[0] - sp.log(scale)) if is_possible else PointSet()

    def _unwrapped(self, expr: Expr) -> PointSet | None:
        simpler = unwrapped(expr, [self.x], self.signs)
        return None if simpler is None else self.zeros(simpler)

    def _one_kernel(self, expr: Expr) -> PointSet | None:
        """A polynomial in one function that can be undone, such as e^x or sqrt(1 - x)."""
        ring, name = Ring([expr]), sp.Dummy(real=True)
        kernel, *others = (kernel for kernel in ring.kernels if kernel.has(self.x))
        known = BY_SYMPY_NAME.get(type(kernel).__name__)
        if others or not (kernel.is_Pow or (known and known.inverse)):
            return None
        values = polynomial_roots(named_kernel(expr, ring, kernel, name), name, self.signs)
        if values is None:
            return None
        if kernel.is_Pow or isinstance(kernel, sp.exp):
            values = [value for value in values if self.signs.sign(value) > 0]
        elif known:
            values = [value for value in values if _range(known).surrounds(value, constants.CONSTANT_SIGNS)]
        inner = (table_formula(known.inverse, value) if known else value ** (1 / kernel.exp) for value in values)
        return PointSet.union(self.zeros(kernel.args[0] - self.signs.tidy(each)) for each in inner)

    def _one_angle(self, expr: Expr) -> PointSet | None:
        sine, cosine = sp.Dummy(real=True), sp.Dummy(real=True)
        rewritten = trigonometric.in_one_angle(expr, self.x, sine, cosine)
        parts = rewritten and trigonometric.on_circle(rewritten[1], sine, cosine)
        if not rewritten or not parts or any(part.has(self.x) for part in parts):
            return None
        if parts == (0, 0):
            return self._everywhere
        angles = trigonometric.angles_solving(
            *parts, cosine, lambda e, c: polynomial_roots(e, c, self.signs), self.signs
        )
        if angles is None:
            angles = self._by_tangent(rewritten[1], sine, cosine)
        return None if angles is None else PointSet.union(self._turns(rewritten[0], angle) for angle in angles)

    def _by_tangent(self, expr: Expr, sine: Symbol, cosine: Symbol) -> list[Expr] | None:
        """Where every term has the same degree in the sine and the cosine, as in a sin^3 = b cos^3."""
        slopes = ratio_roots(expr, sine, cosine, self.signs)
        return None if slopes is None else [sp.atan(slope) + turn for slope in slopes for turn in (0, sp.pi)]

    def _turns(self, inner: Expr, angle: Expr) -> PointSet:
        """Where the inner function is the angle plus a whole number of turns."""
        box = {**self.signs.box, self.x: self.cell.span}
        reach = float_intervals.span((inner - angle) / (2 * sp.pi), box)
        if reach.high - reach.low <= MOST_TURNS:
            return self._each_turn(inner, angle, math.ceil(reach.low), math.floor(reach.high))
        level = self.zeros(derivative(inner, self.x))
        if not level.is_finite:
            raise _too_many(inner, angle)
        stops = self.signs.ordered(level.points)
        gaps = (self.signs.value_at(inner, {self.x: stop}) - angle for stop in stops)
        hits = PointSet([stop for stop, gap in zip(stops, gaps, strict=True) if self.signs.is_zero(sp.sin(gap / 2))])
        parts = (replace(self, cell=part) for part in cut(self.cell, stops) if not part.is_point)
        return PointSet.union([hits, *(part._turns_while_monotone(inner, angle) for part in parts)])

    def _each_turn(self, inner: Expr, angle: Expr, first: int, last: int) -> PointSet:
        return PointSet.union(self.zeros(inner - angle - 2 * sp.pi * k) for k in range(first, last + 1))

    def _turns_while_monotone(self, inner: Expr, angle: Expr) -> PointSet:
        x, signs, turns = self.x, self.signs, (inner - angle) / (2 * sp.pi)
        ends = [limit(turns, {x: end.path()}, signs) for end in self.cell.ends]
        low, high = signs.ordered(ends)
        first, last = next_integer(low, signs), -next_integer(-high, signs)
        if last - first <= MOST_TURNS:
            return self._each_turn(inner, angle, int(first), int(last))
        sample = {x: self.cell.sample}
        term = undone(inner, x, angle + 2 * sp.pi * K, lambda base: signs.sign(signs.value_at(base, sample)))
        if term is None or (last - first).is_finite:
            raise _too_many(inner, angle)
        is_linear = not derivative(term, K).has(K)
        return PointSet(sequences=[Sequence(expanded(term) if is_linear else term, first, last, inner, angle)])


def _too_many(inner: Expr, angle: Expr) -> Unsettled:
    return Unsettled("the solutions of $#1 = #2$ are too many to list", inner, angle + 2 * sp.pi * K)


def next_integer(value: Expr, signs: Signs) -> Expr:
    """The least integer above the value."""
    if value == -sp.oo:
        return value
    values = float_intervals.span(value, signs.box)
    if not values.bounded:
        raise Unsettled("the answer depends on the size of #1", value)
    near = round((values.low + values.high) / 2)
    above = near if signs.sign(value - near) < 0 else near + 1
    if not (signs.holds(above - value, ">") and signs.holds(value - above + 1, ">=")):
        raise Unsettled("the answer depends on the size of #1", value)
    return sp.Integer(above)


def _range(known: Known) -> Interval:
    """The ends of each range in the table are multiples of pi/2."""
    low, high = (round(end * 2 / math.pi) * sp.pi / 2 if math.isfinite(end) else sp.S(end) for end in known.values)
    return Interval(low, high)


def zeros(expr: Expr, x: Symbol, cell: Interval, signs: Signs) -> PointSet:
    """Complete, or it raises `Unsettled`. If it holds an interval, that is the whole cell."""
    found = _Search(x, cell, signs).zeros(expr)
    if found.intervals:
        return PointSet(intervals=[cell])
    found.points = signs.ordered(signs.tidy(point) if point.free_symbols else point for point in found.points)
    return found

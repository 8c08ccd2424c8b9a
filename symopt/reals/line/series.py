"""Expansions as t goes to infinity, with a proved bound on what is left out."""

from __future__ import annotations

import math
import sys
from dataclasses import dataclass
from functools import reduce
from itertools import combinations

import sympy as sp
from sympy import Expr

from symopt.evidence import Unsettled
from symopt.notation.functions import BY_SYMPY_NAME
from symopt.notation.symbolic import RealRoot, U, table_formula
from symopt.reals.bounds.balls import HOLDS_FOR
from symopt.reals.bounds.float_intervals import Span, span
from symopt.reals.exact.constants import Signs
from symopt.reals.exact.polynomials import derivative
from symopt.reals.kinks import BRANCHING, Kink, chosen_case
from symopt.reals.line.growth import CONSTANT, LOG, LOG_LOG, Order, T, fastest_first, largest, trend

Term = tuple[Order, Expr]
Rest = tuple[Order, Span]


class TooCoarse(Unsettled):
    """More terms, or a later start, may settle it."""

    def __init__(self) -> None:
        super().__init__("the behaviour near an end of the domain could not be established")


@dataclass(frozen=True)
class Series:
    """Exact terms in falling order, plus a rest that lies within span * order."""

    terms: tuple[Term, ...] = ()
    rest: Rest | None = None


def constant(value: Expr | int) -> Series:
    return Series(((CONSTANT, sp.S(value)),) if value != 0 else ())


VARIABLE = Series(((T, sp.S.One),))


@dataclass
class Expander:
    """Series that hold for all t >= start. With an infinite start, the spans hold in the limit."""

    known: dict[Expr, Series]
    length: int
    start: float
    signs: Signs

    def collect(self, terms: list[Term], rests: list[Rest]) -> Series:
        totals: dict[Order, Expr] = {}
        for order, coefficient in terms:
            if order not in totals:  # 4^t and 2^(2t) are one order, written in two ways
                order = next((o for o in (CONSTANT, *totals) if not trend(order.over(o), self.signs)), order)
            totals[order] = totals.get(order, sp.S.Zero) + coefficient
        falling = fastest_first(self.signs)
        kept = [(order, c if c.is_Atom else sp.expand_mul(c)) for order, c in totals.items()]
        kept = sorted((term for term in kept if term[1] != 0), key=falling)
        rests = rests + [(order, span(c)) for order, c in kept[self.length + 1 :]]
        if not rests:
            return Series(tuple(kept))
        top = min(rests, key=falling)[0]
        kept = kept[: self.length + 1]
        while kept and trend(kept[-1][0].over(top), self.signs) <= 0:
            order, coefficient = kept.pop()
            rests.append((order, span(coefficient)))
        return Series(tuple(kept), (top, self._relative(rests, top)))

    def _relative(self, rests: list[Rest], to: Order) -> Span:
        total = Span(0.0, 0.0)
        for order, values in rests:
            ratio = order.over(to)
            shrunk = Span(0.0, largest(ratio, self.start, self.signs), self.start < math.inf)
            total = total.plus(values.times(shrunk) if trend(ratio, self.signs) else values)
        return total

    def _as_rests(self, series: Series) -> list[Rest]:
        return [(order, span(c)) for order, c in series.terms] + ([series.rest] if series.rest else [])

    def bound(self, series: Series) -> Rest:
        """The whole series as one span times its leading order."""
        rests = self._as_rests(self.pruned(series))
        return (rests[0][0], self._relative(rests, rests[0][0])) if rests else (CONSTANT, Span(0.0, 0.0))

    def values(self, series: Series) -> Span:
        order, values = self.bound(series)
        if trend(order, self.signs) <= 0:
            return self._relative(self._as_rests(self.pruned(series)), CONSTANT)
        if self.start == math.inf:  # the order outgrows any bound, unless the coefficient can be near zero
            huge = sys.float_info.max
            return Span(huge, math.inf) if values.low > 0 else Span(-math.inf, -huge if values.high < 0 else math.inf)
        return values.times(Span(0.0, largest(order.power(-1), self.start, self.signs)).reciprocal())

    def pruned(self, series: Series) -> Series:
        """With a leading coefficient that is not zero."""
        terms = series.terms
        while terms and self.signs.is_zero(terms[0][1]):
            terms = terms[1:]
        return Series(terms, series.rest)

    def sign(self, series: Series) -> int:
        series = self.pruned(series)
        if not series.terms and not series.rest:
            return 0
        if series.terms and self.start == math.inf:
            return self.signs.sign(series.terms[0][1])
        low, high, _ = values = self.bound(series)[1]
        if values.sign is None or (self.start == math.inf and low <= 0 <= high):
            raise TooCoarse
        return values.sign

    def add(self, a: Series, b: Series) -> Series:
        return self.collect([*a.terms, *b.terms], [rest for rest in (a.rest, b.rest) if rest])

    def multiply(self, a: Series, b: Series) -> Series:
        rests = [(a.rest, other) for other in self._as_rests(b)] if a.rest else []
        rests += [(b.rest, other) for other in self._as_rests(Series(a.terms))] if b.rest else []
        terms = [(p.times(q), c * d) for p, c in a.terms for q, d in b.terms]
        return self.collect(terms, [(p.times(q), r.times(s)) for (p, r), (q, s) in rests])

    def of(self, expr: Expr) -> Series:
        if expr not in self.known:
            varies = any(x in self.known for x in expr.free_symbols)
            self.known[expr] = self._expand(expr) if varies else constant(expr)
        return self.known[expr]

    def _expand(self, expr: Expr) -> Series:
        if expr.is_Add and (joined := self._with_waves_joined(expr)) is not None:
            return self.of(joined)
        if expr.is_Add or expr.is_Mul:
            return reduce(self.add if expr.is_Add else self.multiply, map(self.of, expr.args))
        if isinstance(expr, sp.Piecewise):
            return self.of(self._case(expr))
        first = expr.args[0]
        if expr.is_Pow and any(x in self.known for x in expr.exp.free_symbols):
            return self.exp(self.multiply(self.of(expr.exp), self.log(self.of(first))))
        if expr.is_Pow:
            return self.power(self.of(first), expr.exp)
        if isinstance(expr, sp.Abs | RealRoot) and not (inner := self.pruned(self.of(first))).terms and inner.rest:
            order, values = inner.rest  # it may have either sign, but its size is known
            return self._bounded(
                span(expr.func(U, *expr.args[1:]), {U: values}), order.power(1 / sp.Mul(*expr.args[1:]))
            )
        if isinstance(expr, BRANCHING):
            kink = Kink(expr)
            return self.of(kink.branch(self.sign(self.of(kink.first_switch))))
        return self._function(expr, first)

    def _with_waves_joined(self, total: Expr) -> Expr | None:
        """sin A - sin B as a product, where the angles grow: each wave alone is only known to be bounded."""
        terms = (term.as_coeff_Mul() for term in total.args)
        waves = [(c, wave) for c, wave in terms if isinstance(wave, sp.sin | sp.cos)]
        for (c, first), (d, second) in combinations(waves, 2):
            a, b = first.args[0], second.args[0]
            if c + d == 0 and first.func == second.func and self._trend(a) > 0 > self._trend(a - b):
                slope = first.func(U).diff(U).xreplace({U: (a + b) / 2})
                return total - c * first - d * second + 2 * c * slope * sp.sin((a - b) / 2)
        return None

    def _trend(self, expr: Expr) -> int:
        return trend(self.bound(self.of(expr))[0], self.signs)

    def _case(self, cases: Expr) -> Expr:
        case = chosen_case(cases, lambda expr, relation: self.sign(self.of(expr)) in HOLDS_FOR[relation])
        if case is None:
            raise Unsettled("the function is not defined along the way")
        return case

    def _function(self, expr: Expr, argument: Expr) -> Series:
        known, inner = BY_SYMPY_NAME[type(expr).__name__], self.pruned(self.of(argument))
        if known.same_as:
            return self.of(table_formula(known.same_as, argument))
        if known.name in ("exp", "ln"):
            return self.exp(inner) if known.name == "exp" else self.log(inner)
        if known.name in ("asin", "acos") and self.values(inner).size().high >= 1:
            # By atan, which is smooth where these have a vertical tangent.
            arcsine = 2 * sp.atan(argument / (1 + sp.sqrt(1 - argument**2)))
            return self.of(arcsine if known.name == "asin" else sp.pi / 2 - arcsine)
        if trend(self.bound(inner)[0], self.signs) <= 0:
            return self.compose(expr.func(U), inner)
        if known.name == "atan":
            correction = self.compose(-sp.atan(U), self.power(inner, -sp.S.One))
            return self.add(constant(self.sign(inner) * sp.pi / 2), correction)
        return self._bounded(Span(*known.values))

    def _bounded(self, values: Span, order: Order = CONSTANT) -> Series:
        if not values.bounded:
            raise TooCoarse
        return Series((), (order, values))

    def compose(self, outer: Expr, inner: Series) -> Series:
        """Taylor's theorem for outer(U), where the inner series stays bounded."""
        reach = self._relative(self._as_rests(inner), CONSTANT)
        if inner.rest and trend(inner.rest[0], self.signs) == 0:
            return self._bounded(span(outer, {U: reach}))
        centre = dict(inner.terms).get(CONSTANT, sp.S.Zero)
        small = Series(tuple(term for term in inner.terms if term[0] != CONSTANT), inner.rest)
        total, power = Series(), constant(1)
        for n in range(1, self.length + 1):
            total = self.add(total, self.multiply(constant(outer.xreplace({U: centre})), power))
            outer, power = derivative(outer, U) / n, self.multiply(power, small)
        remainder = span(outer, {U: reach.hull(span(centre))})
        return self.add(total, self.multiply(Series((), (CONSTANT, remainder)), power))

    def _split(self, series: Series) -> tuple[Term, Series]:
        """The leading term, and the series divided by it."""
        order, coefficient = series.terms[0]
        ratio = self.multiply(Series(series.terms[1:], series.rest), Series(((order.power(-1), 1 / coefficient),)))
        return (order, coefficient), self.add(constant(1), ratio)

    def power(self, base: Series, exponent: Expr) -> Series:
        if exponent.is_Integer and 0 < exponent <= 4 and (base.terms or not base.rest):
            return reduce(self.multiply, [base] * int(exponent))
        base = self.pruned(base)
        if not base.terms:
            order, values = self.bound(base)
            if exponent.is_negative and values.low <= 0 <= values.high:
                raise TooCoarse
            return self._bounded(span(U**exponent, {U: values}), order.power(exponent)) if base.rest else base
        (order, coefficient), ratio = self._split(base)
        if not exponent.is_Integer and self.sign(base) < 0:
            raise Unsettled("the function is not defined along the way")
        return self.multiply(
            Series(((order.power(exponent), coefficient**exponent),)), self.compose(U**exponent, ratio)
        )

    def log(self, series: Series) -> Series:
        series = self.pruned(series)
        if self.sign(series) <= 0:
            raise Unsettled("the function is not defined along the way")
        if series.terms:
            (order, coefficient), ratio = self._split(series)
            bounded = self.add(constant(sp.log(coefficient)), self.compose(sp.log(U), ratio))
        else:
            order, values = self.bound(series)
            bounded = self._bounded(span(sp.log(U), {U: values}))
        if order.powers[2] != 0:
            raise TooCoarse
        return self.add(
            self.collect([*order.exponent, (LOG, order.powers[0]), (LOG_LOG, order.powers[1])], []), bounded
        )

    def exp(self, series: Series) -> Series:
        growing = [term for term in series.terms if trend(term[0], self.signs) > 0]
        remainder = Series(series.terms[len(growing) :], series.rest)
        if series.rest and trend(series.rest[0], self.signs) > 0:
            # Only an upper bound is left. It is loosened a little, so that it holds before the limit too.
            order, values = self.bound(series)
            if not -math.inf < values.high < 0:
                raise TooCoarse
            return Series((), (self._exponential([(order, sp.Rational(values.high) / 2)]), Span(0.0, 1.0, True)))
        return self.multiply(Series(((self._exponential(growing), sp.S.One),)), self.compose(sp.exp(U), remainder))

    def _exponential(self, terms: list[Term]) -> Order:
        result = CONSTANT
        for order, coefficient in terms:
            if order in (LOG, LOG_LOG):
                result = result.times((T if order == LOG else LOG).power(coefficient))
            elif trend(order.over(LOG), self.signs) > 0:
                result = result.times(Order(exponent=frozenset({(order, coefficient)})))
            else:
                raise TooCoarse
        return result

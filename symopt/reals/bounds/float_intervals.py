"""Interval arithmetic in floats, rounded outwards, for wide and unbounded ranges where balls are too coarse.

A span holds every value that an expression takes on a box, wherever it is defined there.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache, reduce
from math import inf, nextafter
from typing import NamedTuple

import sympy as sp
from flint import arb
from sympy import Expr, Symbol

from symopt.notation.functions import BY_SYMPY_NAME, KNOWN, Known
from symopt.notation.symbolic import RealRoot, table_formula
from symopt.reals.bounds import balls
from symopt.reals.conditions import Condition, Constraint
from symopt.reals.exact.implicit_numbers import evaluator


class Span(NamedTuple):
    low: float
    high: float
    avoids_zero: bool = False  # even where an end is 0

    @property
    def sign(self) -> int | None:
        if self.low > 0 or (self.low == 0 and self.avoids_zero):
            return 1
        return -1 if self.high < 0 or (self.high == 0 and self.avoids_zero) else None

    @property
    def nonzero(self) -> bool:
        return self.avoids_zero or self.low > 0 or self.high < 0

    @property
    def bounded(self) -> bool:
        return -inf < self.low and self.high < inf

    def plus(self, other: Span) -> Span:
        low, high = _sum(self.low, other.low, -inf), _sum(self.high, other.high, inf)
        one_sided = (self.low >= 0 and other.low >= 0) or (self.high <= 0 and other.high <= 0)
        return Span(low, high, one_sided and (self.nonzero or other.nonzero))

    @property
    def _is_whole(self) -> bool:
        """Small whole numbers multiply exactly."""
        return self.low % 1 == 0 == self.high % 1 and self.low > -1e7 and self.high < 1e7

    def times(self, other: Span) -> Span:
        products = [a * b if a and b else 0.0 for a in self[:2] for b in other[:2]]
        low, high = min(products), max(products)
        if not (self._is_whole and other._is_whole):
            low, high = nextafter(low, -inf), nextafter(high, inf)
        if not (self.low < 0 < other.high or other.low < 0 < self.high):
            low = max(low, 0.0)
        if not ((self.high > 0 and other.high > 0) or (self.low < 0 and other.low < 0)):
            high = min(high, 0.0)
        return Span(low, high, self.nonzero and other.nonzero)

    def negated(self) -> Span:
        return Span(-self.high, -self.low, self.avoids_zero)

    def size(self) -> Span:
        return Span(max(0.0, self.low, -self.high), max(self.high, -self.low), self.nonzero)

    def reciprocal(self) -> Span:
        if self.low < 0 < self.high or self.low == self.high == 0:
            return Span(-inf, inf, True)
        if self.high <= 0:
            return self.negated().reciprocal().negated()
        return Span(max(0.0, nextafter(1 / self.high, -inf)), nextafter(1 / self.low, inf) if self.low else inf, True)

    def power(self, exponent: Expr) -> Span:
        """For a rational exponent; a root of a negative number is left out."""
        if exponent < 0:
            return self.power(-exponent).reciprocal()
        if exponent.is_Integer and exponent.p % 2 and self.low < 0:
            return Span(_odd(self.low, exponent).low, _odd(self.high, exponent).high, self.nonzero)
        base = self.size() if exponent.is_Integer else Span(max(0.0, self.low), max(0.0, self.high))
        return Span(_odd(base.low, exponent).low, _odd(base.high, exponent).high, self.nonzero)

    def hull(self, other: Span) -> Span:
        return Span(min(self.low, other.low), max(self.high, other.high), self.nonzero and other.nonzero)

    def meet(self, other: Span) -> Span:
        return Span(max(self.low, other.low), min(self.high, other.high), self.nonzero or other.nonzero)


EVERYTHING = Span(-inf, inf)
Box = Mapping[Symbol, Span]
Enclosure = Callable[[Box], Span]


def _sum(a: float, b: float, outwards: float) -> float:
    """Rounded only if it is not exact, so that 1 + e^x is seen never to be below 1."""
    total = a + b
    return total if total - a == b and total - b == a else nextafter(total, outwards)


def of_ball(ball: balls.Value) -> Span:
    ball = arb(ball)
    if ball.is_zero() or not ball.is_finite():
        return Span(0.0, 0.0) if ball.is_zero() else EVERYTHING
    low, high = float(ball.lower()), float(ball.upper())
    if not (math.isfinite(low) and ball == low):
        low, high = nextafter(low, -inf), nextafter(high, inf)
    return Span(max(low, 0.0) if ball > 0 else low, min(high, 0.0) if ball < 0 else high, bool(ball != 0))


def _odd(x: float, exponent: Expr) -> Span:
    """sign(x) |x|^exponent."""
    if x == 0 or math.isinf(x):
        return Span(x, x)
    size = of_ball(arb(abs(x)) ** (exponent.p if exponent.q == 1 else arb(exponent.p) / exponent.q))
    return size if x > 0 else size.negated()


def _monotone(known: Known, of: Span) -> Span:
    method, (least, most) = getattr(arb, known.arb or known.name), known.values
    start, end = (of_ball(method(arb(x))) if math.isfinite(x) else EVERYTHING for x in of[:2])
    lowest, highest = (start, end) if known.monotone > 0 else (end, start)
    keeps_sign = known.name == "exp" or (of.nonzero and method(arb(0)).is_zero())
    return Span(max(lowest.low, least), min(highest.high, most), keeps_sign)


def _wave(name: str, of: Span) -> Span:
    if not of.high - of.low < 7 or max(-of.low, of.high) > 1e9:
        return Span(-1.0, 1.0)
    low, high, _ = reduce(Span.hull, (of_ball(getattr(arb(x), name)()) for x in of[:2]))
    start, end = (x / math.pi - (0.5 if name == "sin" else 0) for x in of[:2])
    for turn in range(math.ceil(start - 1e-6), math.floor(end + 1e-6) + 1):
        low, high = (-1.0, high) if turn % 2 else (low, 1.0)
    return Span(max(low, -1.0), min(high, 1.0))


@lru_cache(maxsize=8192)
def enclosure(expr: Expr) -> Enclosure:
    if not expr.free_symbols:
        constant = _constant(expr)
        return lambda _: constant
    if expr.is_Symbol:
        return lambda box: box.get(expr, EVERYTHING)
    if isinstance(expr, sp.Piecewise):
        return _folded(Span.hull, [value for value, _ in expr.args])
    if expr.is_Add or expr.is_Mul:
        return _folded(Span.plus if expr.is_Add else Span.times, expr.args)
    if isinstance(expr, sp.Max | sp.Min):
        pick = max if isinstance(expr, sp.Max) else min
        return _folded(lambda a, b: Span(pick(a.low, b.low), pick(a.high, b.high)), expr.args)
    of = enclosure(expr.args[0])
    if expr.is_Pow and expr.exp.is_Rational:
        return lambda box: of(box).power(expr.exp)
    if expr.is_Pow:
        exponent = enclosure(expr.exp)
        return lambda box: _real_power(of(box), exponent(box))
    if isinstance(expr, RealRoot):
        root = 1 / expr.args[1]
        return lambda box: Span(_odd((s := of(box)).low, root).low, _odd(s.high, root).high, s.nonzero)
    apply = _function(BY_SYMPY_NAME[type(expr).__name__])
    return lambda box: apply(of(box))


def _real_power(base: Span, exponent: Span) -> Span:
    low, high, _ = _monotone(KNOWN["exp"], exponent.times(_monotone(KNOWN["ln"], base)))
    return Span(low, high, base.nonzero)


def _constant(expr: Expr) -> Span:
    if expr in (sp.oo, -sp.oo):
        return Span(float(expr), float(expr))
    if expr.has(sp.zoo, sp.nan):
        return EVERYTHING
    try:
        with balls.precision(128):
            return of_ball(evaluator(expr)({}))
    except ArithmeticError:
        return EVERYTHING


def _folded(combine: Callable[[Span, Span], Span], parts: Iterable[Expr]) -> Enclosure:
    enclosures = [enclosure(part) for part in parts]
    return lambda box: reduce(combine, [each(box) for each in enclosures])


def _function(known: Known) -> Callable[[Span], Span]:
    if known.monotone:
        return lambda of: _monotone(known, of)
    if known.name in ("sin", "cos"):
        return lambda of: _wave(known.name, of)
    if known.name == "abs":
        return Span.size
    values, u = Span(*known.values), sp.Dummy(real=True)
    if not known.same_as:
        return lambda _: values
    definition = enclosure(table_formula(known.same_as, u))
    return lambda of: definition({u: of}).meet(values)


def span(expr: Expr, box: Box | None = None) -> Span:
    return enclosure(expr)(box or {})


def open_span(low: Expr, high: Expr) -> Span:
    a, b = span(low).low, span(high).high
    return Span(a, b, a >= 0 or b <= 0)


def rules_out(condition: Condition, box: Box) -> bool:
    values = span(condition.expr, box)
    return values.nonzero if condition.relation == "=" else condition.relation != "!=" and values.sign == -1


def width(side: Span) -> float:
    """Measured so that the far parts of an unbounded side count for less and less."""
    return 4 * (math.atan(side.high / 4) - math.atan(side.low / 4))


def halves(side: Span) -> tuple[Span, Span]:
    """Cut a little off centre, to miss the simple numbers at which things tend to happen."""
    middle = min(max(4 * math.tan(math.atan(side.low / 4) + 0.4921875 * width(side) / 4), side.low), side.high)
    return Span(side.low, middle, side.avoids_zero), Span(middle, side.high, side.avoids_zero)


def bounding_box(constraints: Iterable[Constraint]) -> dict[Symbol, Span]:
    """A box that holds every point at which the constraints hold."""
    box: dict[Symbol, Span] = {}
    sums: list[tuple[tuple[Expr, ...], bool]] = []
    for condition in (c for c in constraints if isinstance(c, Condition)):
        if condition.relation == "!=" and condition.expr.is_Symbol:
            box[condition.expr] = Span(-inf, inf, True)
        for side in {"=": (1, -1), "!=": ()}.get(condition.relation, (1,)):
            sums.append((sp.Add.make_args(side * condition.expr), condition.relation == ">"))
    for _ in range(4):
        before = dict(box)
        for terms, strict in sums:
            _narrow(box, terms, strict)
        if box == before:
            break
    return box


def _narrow(box: dict[Symbol, Span], terms: tuple[Expr, ...], strict: bool) -> None:
    """The terms add up to at least 0, so each is at least minus the most that the others can be."""
    spans = [span(term, box) for term in terms]
    if sum(each.high == inf for each in spans) > 1:
        return
    for place, term in enumerate(terms):
        coefficient, rest = term.as_independent(*term.free_symbols, as_Add=False)
        x, power = rest.as_base_exp()
        if not (x.is_Symbol and power.is_Integer and power > 0):
            continue
        least = -reduce(Span.plus, spans[:place] + spans[place + 1 :], Span(0.0, 0.0)).high
        low, high, nonzero = Span(least, inf, strict and least >= 0).times(span(1 / coefficient))
        low, high = (low, high) if power == 1 else (_odd(low, 1 / power).low, _odd(high, 1 / power).high)
        allowed = Span(low, high, nonzero) if power % 2 else Span(-max(high, 0.0), max(high, 0.0), nonzero)
        narrowed = box.get(x, EVERYTHING).meet(allowed)
        if narrowed.low <= narrowed.high:
            box[x] = narrowed

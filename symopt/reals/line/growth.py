"""Orders of growth as t goes to infinity, such as t^2, ln(t)/t or e^(-t^2)."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cmp_to_key, lru_cache
from typing import Any

import sympy as sp
from flint import arb
from sympy import Expr

from symopt.reals.bounds.float_intervals import Span, of_ball, span
from symopt.reals.exact.constants import Signs

ZERO, ONE = sp.S.Zero, sp.S.One


@dataclass(frozen=True)
class Order:
    """t^a ln(t)^b ln(ln(t))^c exp(sum of coefficient * order), each such order growing faster than ln(t)."""

    powers: tuple[Expr, ...] = (ZERO, ZERO, ZERO)
    exponent: frozenset[tuple[Order, Expr]] = frozenset()

    def times(self, other: Order) -> Order:
        return _product(self, other)

    def power(self, to: Expr | int) -> Order:
        exponent = frozenset((order, c * to) for order, c in self.exponent if to != 0)
        return Order(tuple(power * to for power in self.powers), exponent)

    def over(self, other: Order) -> Order:
        return _quotient(self, other)


@lru_cache(maxsize=8192)
def _product(a: Order, b: Order) -> Order:
    exponent = dict(a.exponent)
    for order, coefficient in b.exponent:
        exponent[order] = exponent.get(order, ZERO) + coefficient
    powers = tuple(p + q for p, q in zip(a.powers, b.powers, strict=True))
    return Order(powers, frozenset(item for item in exponent.items() if item[1] != 0))


@lru_cache(maxsize=8192)
def _quotient(a: Order, b: Order) -> Order:
    return _product(a, b.power(-1))


CONSTANT = Order()
T, LOG, LOG_LOG = Order((ONE, ZERO, ZERO)), Order((ZERO, ONE, ZERO)), Order((ZERO, ZERO, ONE))
EARLIEST = 16.0  # from here on, ln(ln(t)) is above 1


def fastest_first(signs: Signs) -> Callable[[tuple[Order, object]], Any]:
    """A sort key for pairs that start with an order."""

    def compare(a: tuple[Order, object], b: tuple[Order, object]) -> int:
        return trend(b[0].over(a[0]), signs)

    return cmp_to_key(compare)


def _by_speed(order: Order, signs: Signs) -> list[tuple[Order, Expr]]:
    """The terms of its exponent. Those of one order, such as 4^t and 2^(2t), are added up."""
    terms: list[tuple[Order, Expr]] = []
    for own, coefficient in sorted(order.exponent, key=fastest_first(signs)):
        if terms and not trend(own.over(terms[-1][0]), signs):
            coefficient += terms.pop()[1]
        terms.append((own, coefficient))
    return terms


@lru_cache(maxsize=8192)
def trend(order: Order, signs: Signs) -> int:
    """1 if it grows without bound, -1 if it tends to 0, and 0 if it is the constant 1."""
    for coefficient in (*(c for _, c in _by_speed(order, signs)), *order.powers):
        if direction := signs.sign(coefficient):
            return direction
    return 0


@lru_cache(maxsize=8192)
def largest(order: Order, start: float, signs: Signs) -> float:
    """An upper bound for t >= start on an order that does not grow."""
    if trend(order, signs) == 0:
        return 1.0
    if start == math.inf:
        return 0.0
    exponent = [term for term in _by_speed(order, signs) if signs.sign(term[1])]
    if not exponent:
        return _largest_power(order.powers, arb(start), signs)
    (fastest, coefficient), *others = exponent
    rate = span(coefficient)
    for slower, weight in [*others, *((LOG, power) for power in order.powers)]:
        rate = rate.plus(span(weight).times(Span(0.0, largest(slower.over(fastest), start, signs))))
    if rate.high >= 0:
        return math.inf
    return of_ball((arb(rate.high) / largest(fastest.power(-1), start, signs)).exp()).high


def _largest_power(powers: tuple[Expr, ...], start: arb, signs: Signs) -> float:
    if signs.sign(powers[0]) == 0:
        return _largest_power(powers[1:], start.log(), signs)
    a, b = arb(span(powers[0]).high), sum((arb(max(0.0, span(power).high)) for power in powers[1:]), arb(0))
    if not a < 0:
        return math.inf
    logarithm = start.log().max(-b / a)  # t^a ln(t)^b peaks where ln(t) = -b/a
    return of_ball((a * logarithm).exp() * (logarithm**b if b > 0 else 1)).high

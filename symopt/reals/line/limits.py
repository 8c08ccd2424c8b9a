"""Limits and signs near an end of an interval, or along a curve."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar

import sympy as sp
from sympy import Expr, Symbol

from symopt.evidence import Unsettled
from symopt.reals.bounds.float_intervals import Span
from symopt.reals.exact.constants import CONSTANT_SIGNS, Signs, tidy
from symopt.reals.line.growth import CONSTANT, EARLIEST, trend
from symopt.reals.line.series import VARIABLE, Expander, Series, TooCoarse

T = sp.Dummy("_t", positive=True)
Curve = Mapping[Symbol, Expr]  # in T, which goes to infinity
Found = TypeVar("Found")
LENGTHS = (1, 3, 7)


@dataclass(frozen=True)
class End:
    """Approaching `at` from the given side: 1 from above, -1 from below."""

    at: Expr
    side: int

    def path(self, scale: Expr | int = 1) -> Expr:
        return -self.side * T if self.at in (sp.oo, -sp.oo) else self.at + self.side * scale / T


def _expanded(expr: Expr, curve: Curve, start: float, signs: Signs, read: Callable[[Expander, Series], Found]) -> Found:
    """What `read` finds in the expansion, with more terms while they cancel."""
    for length in LENGTHS:
        expander = Expander({T: VARIABLE}, length, start, signs)
        try:
            expander.known.update({x: expander.of(path) for x, path in curve.items()})
            return read(expander, expander.of(expr))
        except TooCoarse:
            continue
    raise TooCoarse


def _read_limit(expander: Expander, series: Series) -> Expr:
    terms = [term for term in series.terms if trend(term[0], expander.signs) >= 0]
    growing = expander.pruned(Series(tuple(term for term in terms if term[0] != CONSTANT)))
    if growing.terms:
        return expander.sign(growing) * sp.oo
    if not series.rest or trend(series.rest[0], expander.signs) < 0:
        return tidy(dict(terms).get(CONSTANT, sp.S.Zero))
    if trend(series.rest[0], expander.signs) == 0:
        raise TooCoarse
    return expander.sign(Series((), series.rest)) * sp.oo


def limit(expr: Expr, curve: Curve, signs: Signs = CONSTANT_SIGNS) -> Expr:
    """Exact, or plus or minus infinity. Raises `Unsettled` where it oscillates."""
    return _expanded(expr, curve, math.inf, signs, _read_limit)


def final_sign(expr: Expr, curve: Curve, signs: Signs = CONSTANT_SIGNS) -> int:
    """The sign that the expression has for all large T."""
    return _expanded(expr, curve, math.inf, signs, Expander.sign)


def is_nonzero(expr: Expr, curve: Curve, signs: Signs = CONSTANT_SIGNS) -> bool:
    """For all large T."""
    return _expanded(expr, curve, math.inf, signs, lambda by, series: bool(by.pruned(series).terms or by.sign(series)))


def leading_power(expr: Expr, curve: Curve, signs: Signs = CONSTANT_SIGNS) -> tuple[Expr, Expr] | None:
    """c and p, if it is c T^p and smaller terms."""

    def read(expander: Expander, series: Series) -> tuple[Expr, Expr] | None:
        if not (terms := expander.pruned(series).terms):
            raise TooCoarse
        order, coefficient = terms[0]
        return None if order.exponent or any(order.powers[1:]) else (coefficient, order.powers[0])

    try:
        return _expanded(expr, curve, math.inf, signs, read)
    except Unsettled:
        return None


def sign_beyond(expr: Expr, curve: Curve) -> tuple[int, int]:
    """A sign, and a start from which on the expression has it."""
    direction = final_sign(expr, curve)
    for doublings in (0, 2, 4, 8, 12, 20, 32, 64):
        start = EARLIEST * 2**doublings
        try:
            _expanded(expr, curve, start, CONSTANT_SIGNS, Expander.sign)
        except TooCoarse:
            continue
        return direction, int(start)
    raise TooCoarse


def values_beyond(expr: Expr, curve: Curve, start: float) -> Span:
    """Holds every value for T >= start."""
    return _expanded(expr, curve, start, CONSTANT_SIGNS, Expander.values)

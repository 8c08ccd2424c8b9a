"""Whether an improper integral converges, by comparing the function with one whose integral is known."""

from __future__ import annotations

from contextlib import suppress

import sympy as sp
from sympy import Expr, Symbol

from symopt.evidence import Step, Unsettled, maths, say, step
from symopt.reals.exact.constants import Signs
from symopt.reals.line.limits import End, final_sign, limit

_EXCESSES = (sp.S.One, sp.S.Half, sp.Rational(1, 10), sp.Rational(1, 1000))


def _distance(x: Symbol, end: End) -> Expr:
    return -end.side * x if end.at.is_infinite else end.side * (x - end.at)


def _approach(x: Symbol, end: End) -> object:
    if end.at.is_infinite:
        return maths("#1 → #2", x, end.at)
    return maths("#1 → #2⁺" if end.side > 0 else "#1 → #2⁻", x, end.at)


def diverging(formula: Expr, x: Symbol, end: End, signs: Signs) -> tuple[Expr, Step] | None:
    """To oo or -oo, where the function keeps its sign and is no smaller than one whose integral diverges."""
    distance, curve = _distance(x, end), {x: end.path()}
    logarithm = sp.log(distance) if end.at.is_infinite else -sp.log(distance)
    for known in (1 / distance, 1 / (distance * logarithm)):
        with suppress(Unsettled):
            if _is_bounded_away(formula / known, curve, signs):
                sign = final_sign(formula, curve, signs)
                text = (
                    "As #1, the function is #2, and in size at least a positive multiple of #3, whose integral "
                    "diverges there. By comparison, so does the function's."
                )
                word = "positive" if sign > 0 else "negative"
                return sign * sp.oo, step("integral.comparison", say(text, _approach(x, end), word, known))
    return None


def _is_bounded_away(ratio: Expr, curve: dict[Symbol, Expr], signs: Signs) -> bool:
    """From 0. One such as 2 + sin(x) has no limit."""
    try:
        value = limit(ratio, curve, signs)
    except Unsettled:
        sign = final_sign(ratio, curve, signs)
        return bool(sign) and final_sign(sign * ratio - sp.Rational(1, 1000), curve, signs) > 0
    return bool(value.is_infinite) or not signs.is_zero(value)


def converging(formula: Expr, x: Symbol, end: End, signs: Signs) -> Step:
    distance = _distance(x, end)
    for excess in _EXCESSES:
        power = 1 + excess if end.at.is_infinite else 1 - excess
        with suppress(Unsettled):
            if not limit(formula * distance**power, {x: end.path()}, signs).is_infinite:
                text = "As #1, the function is in size at most a multiple of #2, so its integral converges there."
                return step("integral.comparison", say(text, _approach(x, end), distance**-power))
    raise Unsettled("it could not be decided whether the integral converges as #1", _approach(x, end))

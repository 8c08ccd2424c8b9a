"""Single values: their size, their order, and whether one is a rounding of another."""

from __future__ import annotations

import math
from contextlib import suppress
from fractions import Fraction

from symopt.evidence import InputError, Unsettled
from symopt.notation import tree as t
from symopt.notation.tree import Node
from symopt.reals.bounds import balls
from symopt.reals.compare import sampling
from symopt.reals.compare.equality import Where, agrees


def infinite(node: Node) -> int:
    return {t.INFINITY: 1, t.MINUS_INFINITY: -1}.get(node, 0) if isinstance(node, t.Constant | t.Negative) else 0


def approximate(node: Node, point: balls.Point | None = None) -> Fraction | None:
    try:
        value = balls.enclose(node, 160, point)
        return Fraction(0) if not (value > 0 or value < 0) else balls.fraction(value)
    except (ArithmeticError, InputError, KeyError):
        return None


def decimals(node: Node) -> list[str]:
    return [each.typed for each in t.walk(node) if isinstance(each, t.Number) and "." in each.typed]


def _unit(value: Fraction, digits: int) -> Fraction:
    """Of the last of so many significant figures."""
    exponent = math.floor(math.log10(abs(value.numerator)) - math.log10(value.denominator) + 1e-13)
    return Fraction(10) ** (exponent + 1 - digits)


def is_right_to(answer: Node, expected: Node, digits: int) -> bool:
    is_fraction = any(isinstance(node, t.Quotient) for node in t.walk(answer))
    given, true = t.rational(answer), approximate(expected)
    if given is None or not true or is_fraction:
        return False
    unit = _unit(true, digits)
    return abs(given - true) <= unit / 2 or round(given / unit) == round(true / unit)


def is_rounded(answer: Node, expected: Node) -> bool:
    """Whether the error is no more than the answer's own decimals allow."""
    if not (typed := decimals(answer)):
        return False
    mantissa, _, exponent = max(typed, key=len).partition("e")
    unit = Fraction(10) ** (int(exponent or 0) - len(mantissa.partition(".")[2]))
    names = sorted(t.names(answer) | t.names(expected))
    point = next(sampling.base_points(names))
    given, true = approximate(answer, point), approximate(expected, point)
    if given is None or not true:
        return False
    if t.rational(answer) is not None:
        is_coarse = abs(given) > abs(true) and abs(true) < 100 * unit  # 1.5 is no rounding of 1.414
        gap = abs(given - true)
        return gap < min(unit, abs(true) / 4) and (gap <= unit / 2 or not is_coarse)
    return (
        unit <= Fraction(1, 100)
        and abs(given - true) < 2 * unit * max(Fraction(1), abs(true))
        and len(mantissa.strip("0.")) > 2
    )


def restates(later: Node, exact: Node, where: Where) -> bool:
    """Whether it is the same value again, perhaps rounded."""
    if not all(isinstance(each, t.ARITHMETIC) for side in (later, exact) for each in t.walk(side)):
        return False
    return agrees(later, exact, where) or is_rounded(later, exact)


def stated_order(low: Node, high: Node, where: Where) -> int:
    """Of an interval's ends. Where the parameters leave that open, they are taken as they are written."""
    try:
        return order(low, high, where)
    except Unsettled:
        if not t.names(low) | t.names(high):
            raise
        return -1


def order(a: Node, b: Node, where: Where) -> int:
    if infinite(a) or infinite(b):
        return max(-1, min(1, infinite(a) - infinite(b)))
    if agrees(a, b, where):
        return 0
    gap = approximate(t.difference(a, b))
    for sign, (larger, smaller) in ((1, (a, b)), (-1, (b, a))) if gap is None else ():
        if agrees(t.Call("abs", (t.difference(larger, smaller),)), t.difference(larger, smaller), where):
            return sign
    if gap is None and where.conditions and t.names(t.difference(a, b)):
        from symopt.grading.reading.solving import sign_of

        with suppress(Unsettled, ArithmeticError):
            return sign_of(t.difference(a, b), where)
    if not gap:
        raise Unsettled("#1 and #2 could not be put in order", a, b)
    return 1 if gap > 0 else -1

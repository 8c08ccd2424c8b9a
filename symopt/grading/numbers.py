"""Comparing single values: exactly, or to a number of significant figures; and their order."""

from __future__ import annotations

import math
from fractions import Fraction

from symopt.evidence import Refuted, Undecided, Unsettled, say
from symopt.grading.keys import Key, Wrong
from symopt.notation import tree as t
from symopt.notation.tree import Node
from symopt.reals import balls, sampling
from symopt.reals.domains import MINUS_INFINITY
from symopt.reals.equality import Comparison, Equal, agrees, equal

ROUNDED = "this is rounded: give the exact value"
ROUNDED_RIGHTLY = Equal(claim=say("it is right to the significant figures that were asked for"), exact=True)


def infinite(node: Node) -> int:
    return 1 if node == t.INFINITY else -1 if node == MINUS_INFINITY else 0


def compare(answer: Node, expected: Node, key: Key, explain: bool = True) -> Comparison:
    if (infinite(answer) or infinite(expected)) and answer != expected:
        return Wrong(witness=say("yours is #1; it should be #2", answer, expected))
    found = equal(answer, expected, key.where, explain)
    if not isinstance(found, Refuted):
        return found
    if key.digits and _is_right_to(answer, expected, key.digits):
        return ROUNDED_RIGHTLY
    if explain and _is_rounded(answer, expected):
        hint = f"this is close, but not right to {key.digits} significant figures" if key.digits else ROUNDED
        return Wrong(witness=found.witness, hint=say(hint), codes=("rounded",))
    return found


def same(answer: Node, expected: Node, key: Key) -> bool:
    found = compare(answer, expected, key, explain=False)
    if isinstance(found, Undecided):
        raise Unsettled("#1", found.reason)
    return isinstance(found, Equal)


def approximate(node: Node, point: balls.Point | None = None) -> Fraction | None:
    try:
        value = balls.enclose(node, 160, point)
        return Fraction(0) if not (value > 0 or value < 0) else balls.fraction(value)
    except (ArithmeticError, KeyError):
        return None


def _unit(value: Fraction, digits: int) -> Fraction:
    """Of the last of so many significant figures."""
    exponent = math.floor(math.log10(abs(value.numerator)) - math.log10(value.denominator) + 1e-13)
    return Fraction(10) ** (exponent + 1 - digits)


def _is_right_to(answer: Node, expected: Node, digits: int) -> bool:
    is_fraction = any(isinstance(node, t.Quotient) for node in t.walk(answer))
    given, true = t.rational(answer), approximate(expected)
    if given is None or not true or is_fraction:
        return False
    unit = _unit(true, digits)
    return abs(given - true) <= unit / 2 or round(given / unit) == round(true / unit)


def _is_rounded(answer: Node, expected: Node) -> bool:
    """Whether the error is no more than the answer's own decimals allow."""
    decimals = [node.typed for node in t.walk(answer) if isinstance(node, t.Number) and "." in node.typed]
    if not decimals:
        return False
    mantissa, _, exponent = max(decimals, key=len).partition("e")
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


def order(a: Node, b: Node, key: Key) -> int:
    if infinite(a) or infinite(b):
        return max(-1, min(1, infinite(a) - infinite(b)))
    if isinstance(equal(a, b, key.where, explain=False), Equal):
        return 0
    gap = approximate(t.difference(a, b))
    for sign, (larger, smaller) in ((1, (a, b)), (-1, (b, a))) if gap is None else ():
        if agrees(t.Call("abs", (t.difference(larger, smaller),)), t.difference(larger, smaller), key.where):
            return sign
    if not gap:
        raise Unsettled("#1 and #2 could not be put in order", a, b)
    return 1 if gap > 0 else -1

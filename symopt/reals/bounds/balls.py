"""A tree's value at a point: an exact rational, or an Arb ball that contains the true value."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cache, partial
from typing import Any

from flint import arb, fmpq, fmpq_poly, fmpz_poly

from symopt.evidence import InputError
from symopt.notation import tree as t
from symopt.notation.functions import KNOWN
from symopt.notation.printer import to_text
from symopt.notation.reader import formula_in_u
from symopt.notation.tree import Node
from symopt.reals.bounds.precision import precision as precision

Value = Any  # fmpq or arb
Point = Mapping[str, Value]
Evaluator = Callable[[Point], Value]
Test = Callable[[Point], bool]

MOST_EXACT_BITS = 1_000_000  # a larger power is a ball
HOLDS_FOR = {"<": (-1,), "<=": (-1, 0), "=": (0,), "!=": (-1, 1), ">=": (0, 1), ">": (1,)}


class Undefined(ArithmeticError):
    """The point is proved to lie outside the domain."""


class Uncertain(ArithmeticError):
    """This precision cannot tell."""


def exact(value: Fraction | float | int) -> Value:
    return fmpq(*value.as_integer_ratio())


def fraction(value: Value) -> Fraction:
    """A rational's value, or a ball's midpoint."""
    if not isinstance(value, arb):
        return Fraction(int(value.p), int(value.q))
    if not value.is_finite():
        raise Uncertain
    mantissa, exponent = map(int, value.mid().man_exp())
    if abs(exponent) > 200_000:
        raise Uncertain
    return Fraction(mantissa << exponent) if exponent >= 0 else Fraction(mantissa, 1 << -exponent)


def sign_of(value: Value) -> int:
    if value > 0:
        return 1
    if value < 0:
        return -1
    if value == 0:
        return 0
    raise Uncertain


def decimal(value: Value, digits: int) -> str:
    """Rounded to significant figures."""
    mantissa, mark, exponent = str(arb(value).str(digits, radius=False)).partition("e")
    if "." in mantissa:
        mantissa = mantissa.rstrip("0").rstrip(".")
    return mantissa + mark + exponent.lstrip("+")


def real_roots(polynomial: fmpz_poly | fmpq_poly) -> list[arb]:
    """Disjoint balls, in rising order if no root is repeated."""
    roots: list[Any] = polynomial.complex_roots()  # the stub leaves out the multiplicities
    return [root.real for root, _ in roots if root.imag == 0]


def is_accurate(value: Value, bits: int) -> bool:
    return isinstance(value, fmpq) or bool(value.rel_accuracy_bits() >= bits)


def evaluator(node: Node) -> Evaluator:
    """Works at the precision that holds when it is called, and raises `Undefined` or `Uncertain`."""
    if type(node) is t.Name:
        return operator.itemgetter(node.name)
    if type(node) is t.Number:
        value = fmpq(*node.value.as_integer_ratio())
        return lambda _: value
    if type(node) not in _BUILDERS or (type(node) is t.Call and node.name not in KNOWN):
        raise InputError(f"{to_text(node)} is not a formula with one real value")
    return _BUILDERS[type(node)](node)


def tester(node: Node) -> Test:
    """Whether a relation, or several joined by and/or, holds at a point."""
    if isinstance(node, t.Joined):
        return partial(_joined, [tester(item) for item in node.items], node.by == "or")
    if not isinstance(node, t.Relation) or not all(sign in HOLDS_FOR for sign in node.signs):
        raise InputError(f"{to_text(node)} is not a condition such as x < 1")
    sides = [evaluator(member) for member in node.members]
    links = [(a, b, HOLDS_FOR[sign]) for a, b, sign in zip(sides, sides[1:], node.signs, strict=False)]
    return lambda point: all(sign_of(a(point) - b(point)) in allowed for a, b, allowed in links)


def _joined(tests: list[Test], deciding: bool, point: Point) -> bool:
    """One true option decides an `or`, and one false part an `and`, even where another has no value."""
    errors: list[ArithmeticError] = []
    for test in tests:
        try:
            if test(point) == deciding:
                return deciding
        except (Undefined, Uncertain) as error:
            errors.append(error)
    if errors:
        raise next((error for error in errors if isinstance(error, Uncertain)), errors[0])
    return not deciding


def _constant(node: t.Constant) -> Evaluator:
    def value(_: Point) -> Value:
        if node.name == "oo":
            raise Undefined
        return arb.pi() if node.name == "pi" else arb.const_e()

    return value


def _negative(node: t.Negative) -> Evaluator:
    of = evaluator(node.of)
    return lambda point: -of(point)


def _folded(combine: Callable[[Value, Value], Value], node: Node) -> Evaluator:
    if len(parts := node.parts) == 2:
        left, right = evaluator(parts[0]), evaluator(parts[1])
        return lambda point: combine(left(point), right(point))
    first, *others = map(evaluator, parts)

    def value(point: Point) -> Value:
        result = first(point)
        for other in others:
            result = combine(result, other(point))
        return result

    return value


def _divide(top: Value, bottom: Value) -> Value:
    if bottom != 0:
        return top / bottom
    raise Undefined if bottom == 0 else Uncertain


def _finite(ball: Value) -> Value:
    if not ball.is_finite():
        raise Uncertain
    return ball


def _positive(ball: Value) -> Value:
    """An exponential too small for Arb must not pass for zero."""
    if not _finite(ball) > 0 and ball.rad() < 1e-300:
        raise Uncertain
    return ball


def _rational_power(base: Value, p: int, q: int) -> Value:
    try:
        sign = sign_of(base)
    except Uncertain:
        if p < 0 or q % 2 == 0:
            raise
        return arb(0, _rational_power(_finite(base).abs_upper(), p, q).upper()) if p else fmpq(1)
    if (sign < 0 and q % 2 == 0) or (sign == 0 and p < 0):
        raise Undefined
    if isinstance(base, fmpq) and (base.height_bits() - 1) * abs(p) > MOST_EXACT_BITS * q:
        base = arb(base)
    if q == 1 or sign == 0:
        return base**p
    if sign < 0:
        return _rational_power(-base, p, q) * (-1 if p % 2 else 1)
    if isinstance(base, fmpq) and q < 100 and (root := fmpq(base.p.root(q), base.q.root(q))) ** q == base:
        return root**p
    return _finite(arb(base).root(q) ** p if q < 100 else arb(base) ** arb(fmpq(p, q)))


def _authors_power(base: Evaluator, exponent: Evaluator, bases: t.Bases) -> Evaluator:
    def value(point: Point) -> Value:
        of, to = base(point), exponent(point)
        sign = sign_of(of)
        is_whole = isinstance(to, fmpq) and to.q == 1
        if (sign == 0 and sign_of(to) <= 0) or (sign < 0 and not (bases.negative and is_whole)):
            raise Undefined
        if isinstance(to, fmpq) and (to.height_bits() < 8 or sign < 0):
            return _rational_power(of, int(to.p), int(to.q))
        return _finite(arb(of) ** arb(to)) if sign else of

    return value


def _power(node: t.Power) -> Evaluator:
    base, exponent = evaluator(node.base), evaluator(node.exponent)
    if node.base == t.E:
        return lambda point: _positive(arb(exponent(point)).exp())
    if node.bases:
        return _authors_power(base, exponent, node.bases)
    if (fixed := t.rational(node.exponent)) is not None:
        p, q = fixed.as_integer_ratio()
        return lambda point: _rational_power(base(point), p, q)
    varies = bool(t.names(node.exponent))

    def value(point: Point) -> Value:
        of, to = base(point), exponent(point)
        sign = sign_of(of)
        if isinstance(to, fmpq) and to.height_bits() < 8 and (sign > 0 or not varies):
            return _rational_power(of, int(to.p), int(to.q))
        if sign > 0:
            return _finite(arb(of) ** arb(to))
        if varies or sign < 0 or sign_of(to) < 0:
            raise Undefined
        return of

    return value


def _root(node: t.Root) -> Evaluator:
    of = evaluator(node.of)
    return lambda point: _rational_power(of(point), 1, node.index)


def _larger(a: Value, b: Value) -> Value:
    if a >= b:
        return a
    return b if b >= a else arb(a).max(arb(b))


def _smaller(a: Value, b: Value) -> Value:
    return -_larger(-a, -b)


@cache
def _domain_test(name: str) -> Test:
    return tester(formula_in_u(KNOWN[name].domain))


def _call(node: t.Call) -> Evaluator:
    known = KNOWN[node.name]
    if known.many:
        return _folded(_larger if node.name == "max" else _smaller, node)
    of = evaluator(node.arguments[0])
    if node.name in ("abs", "sign"):
        keeping_exact = abs if node.name == "abs" else lambda value: fmpq(sign_of(value))
        return lambda point: keeping_exact(of(point))
    method = getattr(arb, known.arb or known.name)
    allowed = _domain_test(node.name) if known.domain else None

    def value(point: Point) -> Value:
        argument = of(point)
        if allowed and not allowed({"u": argument}):
            raise Undefined
        return _finite(method(arb(argument)))

    return value


def _cases(node: t.Cases) -> Evaluator:
    values, tests = [evaluator(value) for value in node.values], [tester(c) for c in node.conditions]

    def value(point: Point) -> Value:
        chosen = next((place for place, test in enumerate(tests) if test(point)), len(tests))
        if chosen == len(values):
            raise Undefined
        return values[chosen](point)

    return value


_BUILDERS: dict[type, Callable[[Any], Evaluator]] = {
    t.Constant: _constant,
    t.Implicit: lambda node: lambda _: node.number.ball(),
    t.Negative: _negative,
    t.Sum: partial(_folded, operator.add),
    t.Product: partial(_folded, operator.mul),
    t.Quotient: partial(_folded, _divide),
    t.Power: _power,
    t.Root: _root,
    t.Call: _call,
    t.Cases: _cases,
}


def enclose(node: Node, bits: int = 64, point: Point | None = None) -> Value:
    """The value to a relative accuracy of `bits`, or as near as a bounded effort comes."""
    value = evaluator(node)
    *lower, highest = (bits + 32, 2 * bits + 256, 8 * bits + 2048)
    for working in lower:
        try:
            with precision(working):
                ball = value(point or {})
        except Uncertain:
            continue
        if is_accurate(ball, bits):
            return ball
    with precision(highest):
        return value(point or {})


def nearest_float(node: Node, point: Point | None = None) -> float:
    value = enclose(node, 80, point)
    try:
        return 0.0 if isinstance(value, arb) and value.contains(0) else float(fraction(value))
    except (OverflowError, Uncertain):
        return math.copysign(math.inf if abs(value) > 1 else 0.0, sign_of(value))

"""Exact identity of two trees, as rational functions of their variables and of what is not rational in them."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

from symopt.notation import tree as t
from symopt.notation.tree import Node

Ratio = tuple[Any, Any]  # numerator and denominator, both fmpq_mpoly

MOST_ATOMS = 24
MOST_PRODUCTS = 20_000  # of terms, in one multiplication
LARGEST_EXPANDED_POWER = 24
LARGEST_POWER = 20_000

_RING = fmpq_mpoly_ctx.get(("a", MOST_ATOMS), "lex")
_GENERATORS = _RING.gens()
_ONE = _RING.constant(1)


class _TooLarge(Exception):
    pass


def identical(left: Node, right: Node) -> bool:
    """True proves them equal wherever both are defined. False proves nothing."""
    atoms = _Atoms()
    try:
        (a, b), (c, d) = atoms.ratio(left), atoms.ratio(right)
        return bool(a == c if b == d else _times(a, d) == _times(c, b))
    except _TooLarge:
        return False


def _times(a: Any, b: Any) -> Any:
    if len(a) * len(b) > MOST_PRODUCTS:
        raise _TooLarge
    return a * b


def _reduced(top: Any, bottom: Any) -> Ratio:
    if bottom.is_zero() or max(top.total_degree(), bottom.total_degree()) > LARGEST_POWER:
        raise _TooLarge
    lead = bottom.leading_coefficient()
    return top / lead, bottom / lead


class _Atoms:
    """Gives each variable, and each function of a given argument, one generator of the ring."""

    def __init__(self) -> None:
        self.keys: list[object] = []

    def atom(self, *key: object) -> Any:
        if key not in self.keys:
            if len(self.keys) == MOST_ATOMS:
                raise _TooLarge
            self.keys.append(key)
        return _GENERATORS[self.keys.index(key)]

    def ratio(self, node: Node) -> Ratio:
        match node:
            case t.Number(value):
                return _RING.constant(fmpq(value.numerator, value.denominator)), _ONE
            case t.Name(name):
                return self.atom(name), _ONE
            case t.Sum(terms):
                top, bottom = self.ratio(terms[0])
                for a, b in map(self.ratio, terms[1:]):
                    same = b == bottom
                    top, bottom = (top + a, b) if same else (_times(top, b) + _times(a, bottom), _times(bottom, b))
                return top, bottom
            case t.Product(factors):
                return self.product(list(map(self.ratio, factors)))
            case t.Negative(of):
                top, bottom = self.ratio(of)
                return -top, bottom
            case t.Quotient(top, bottom):
                return _reduced(*self.product([self.ratio(top), self.ratio(bottom)[::-1]]))
            case t.Power(t.Constant("e"), exponent):
                return self.exponential(self.ratio(exponent))
            case t.Constant("e"):
                return self.exponential((_ONE, _ONE))
            case t.Power(base, exponent) if (power := t.rational(exponent)) is not None:
                return self.power(self.ratio(base), power)
            case t.Root(of, index):
                return self.power(self.ratio(of), Fraction(1, index))
            case t.Call(name, arguments):
                return self.atom(name, *map(self.ratio, arguments)), _ONE
            case t.Power(base, exponent):
                return self.atom("^", self.ratio(base), self.ratio(exponent)), _ONE
        return self.atom(node), _ONE

    def product(self, factors: list[Ratio]) -> Ratio:
        top, bottom = factors[0]
        for a, b in factors[1:]:
            top, bottom = _times(top, a), _times(bottom, b)
        return top, bottom

    def power(self, base: Ratio, exponent: Fraction) -> Ratio:
        if exponent.denominator != 1:
            base = self.atom("root", exponent.denominator, base), _ONE
        count = abs(exponent.numerator)
        top, bottom = (self.whole_power(part, count) for part in base)
        return (top, bottom) if exponent >= 0 else _reduced(bottom, top)

    def whole_power(self, base: Any, count: int) -> Any:
        if count > LARGEST_POWER:
            raise _TooLarge
        if len(base) <= 1:
            return base**count
        if count > LARGEST_EXPANDED_POWER:
            lead = base.leading_coefficient()
            return (lead * self.atom("base", base / lead)) ** count
        result = _ONE
        for _ in range(count):
            result = _times(result, base)
        return result

    def exponential(self, exponent: Ratio) -> Ratio:
        """e^(2x-y) is (e^x)^2/e^y."""
        top, bottom = exponent
        factors = [(_ONE, _ONE)]
        for monomial, coefficient in top.terms():
            base = self.atom("exp", monomial, coefficient.q, bottom)
            factors.append(self.power((base, _ONE), Fraction(int(coefficient.p))))
        return self.product(factors)

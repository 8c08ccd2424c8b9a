"""Exact identity of two trees, as rational functions of their variables and of what is not rational in them."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

from symopt.notation import tree as t
from symopt.notation.functions import KNOWN
from symopt.notation.reader import formula_in_u
from symopt.notation.tree import Node

Ratio = tuple[Any, Any]  # numerator and denominator, both fmpq_mpoly

MOST_ATOMS = 24
MOST_PRODUCTS = 20_000  # of terms, in one multiplication
LARGEST_EXPANDED_POWER = 24
LARGEST_POWER = 20_000

_RING = fmpq_mpoly_ctx.get(("a", MOST_ATOMS + 1), "lex")
_I, *_GENERATORS = _RING.gens()[::-1]  # a later atom leads in the ring's order, so its relation removes it
_ONE = _RING.constant(1)
_HALF = t.Quotient(t.ONE, t.TWO)


class _TooLarge(Exception):
    pass


def identical(left: Node, right: Node) -> bool:
    """True proves them equal wherever both are defined. False proves nothing."""
    atoms = _Atoms()
    return atoms.are_equal(left, right) or (atoms.has_functions and _RelatedAtoms().are_equal(left, right))


def has_zeros_among(formula: Node, others: list[Node], least_order: int = 1) -> bool:
    """Whether each zero and pole of at least that order is a polynomial's, or one that some other formula has."""
    atoms = _RelatedAtoms()

    def factors(node: Node) -> list[tuple[Any, int]]:
        return [pair for part in atoms.ratio(node) for pair in (part % (_I**2 + 1)).factor()[1]]

    def is_plain(factor: Any) -> bool:
        used = [key for key, atom in zip(atoms.keys, _GENERATORS, strict=False) if factor.derivative(str(atom)) != 0]
        return all(key[0] == "name" for key in used) or (len(factor) == 1 and used[0][0] == "exp")

    try:
        own = [factor for factor, order in factors(formula) if order >= least_order and not is_plain(factor)]
        known = [factor for other in others for factor, _ in factors(other)] if own else []
    except _TooLarge:
        return False
    return all(factor in known for factor in own)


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
        self.keys: list[tuple[object, ...]] = []

    @property
    def has_functions(self) -> bool:
        return any(key[0] not in ("name", "exp") for key in self.keys)

    def are_equal(self, left: Node, right: Node) -> bool:
        try:
            (a, b), (c, d) = self.ratio(left), self.ratio(right)
            return self.vanishes(a - c if b == d else _times(a, d) - _times(c, b))
        except _TooLarge:
            return False

    def vanishes(self, polynomial: Any) -> bool:
        return bool(polynomial.is_zero())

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
                return self.atom("name", name), _ONE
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
            base = self.root(base, exponent.denominator)
        count = abs(exponent.numerator)
        top, bottom = (self.whole_power(part, count) for part in base)
        return (top, bottom) if exponent >= 0 else _reduced(bottom, top)

    def root(self, base: Ratio, index: int) -> Ratio:
        return self.atom("root", index, base), _ONE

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


class _RelatedAtoms(_Atoms):
    """Also knows what a root's power is, and writes waves by complex exponentials and maxima by absolute values."""

    def __init__(self) -> None:
        super().__init__()
        self.relations: dict[str, tuple[Any, int, Ratio]] = {}  # an atom, a power, and the value of that power

    def vanishes(self, polynomial: Any) -> bool:
        for name, (atom, power, (top, bottom)) in reversed(self.relations.items()):
            degree = polynomial.degrees()[_RING.variable_to_index(name)]
            scale = self.whole_power(bottom, min(max(degree, 0) // power, LARGEST_EXPANDED_POWER))
            polynomial = _times(polynomial, scale) % (bottom * atom**power - top)
        return bool((polynomial % (_I**2 + 1)).is_zero())

    def related(self, key: tuple[object, ...], power: int, value: Ratio) -> Ratio:
        atom = self.atom(*key)
        self.relations[str(atom)] = (atom, power, value)
        return atom, _ONE

    def root(self, base: Ratio, index: int) -> Ratio:
        return self.related(("root", index, base), index, base)

    def ratio(self, node: Node) -> Ratio:
        match node:
            case t.Call("sin" | "cos" as name, (angle,)):
                top, bottom = self.ratio(angle)
                a, b = self.exponential((_I * top, bottom))
                return (a * a + b * b, 2 * a * b) if name == "cos" else (_I * (b * b - a * a), 2 * a * b)
            case t.Call("abs", (argument,)):
                top, bottom = self.ratio(argument)
                lead = fmpq(1) if top.is_zero() else top.leading_coefficient()
                unit = (top / lead, bottom)
                size = self.related(("abs", unit), 2, self.power(unit, Fraction(2)))
                return size[0] * abs(lead), _ONE
            case t.Call("max" | "min" as name, (a, b)):
                distance = t.Call("abs", (t.difference(a, b),))
                return self.ratio(
                    t.Product((_HALF, t.Sum((a, b, distance if name == "max" else t.Negative(distance)))))
                )
            case t.Call(name, (argument,)) if KNOWN[name].same_as:
                return self.ratio(t.substitute(formula_in_u(KNOWN[name].same_as), {"u": argument}))
        return super().ratio(node)

"""Exact identity of two trees, as rational functions of their variables and of what is not rational in them."""

from __future__ import annotations

from collections.abc import Sequence

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from symopt.notation import tree as t
from symopt.notation.functions import KNOWN
from symopt.notation.reader import formula_in_u
from symopt.notation.tree import Node

Polynomial = fmpq_mpoly
Ratio = tuple[Polynomial, Polynomial]  # numerator and denominator

MOST_ATOMS = 24
MOST_PRODUCTS = 20_000  # of terms, in one multiplication
LARGEST_EXPANDED_POWER = 24
LARGEST_POWER = 20_000

_RING = fmpq_mpoly_ctx.get(("a", MOST_ATOMS + 1), "lex")
_I, *_GENERATORS = _RING.gens()[::-1]  # a later atom leads in the ring's order, so its relation removes it
_ONE = _RING.constant(1)
_I_SQUARED_PLUS_ONE = _I**2 + 1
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

    def factors(node: Node) -> list[tuple[Polynomial, int]]:
        return [pair for part in atoms.ratio(node) for pair in (part % (_I_SQUARED_PLUS_ONE)).factor()[1]]

    def is_plain(factor: Polynomial) -> bool:
        used = [key for key, degree in zip(atoms.keys, _degrees(factor), strict=False) if degree > 0]
        return all(key[0] == "name" for key in used) or (len(factor) == 1 and used[0][0] == "exp")

    try:
        own = [factor for factor, order in factors(formula) if order >= least_order and not is_plain(factor)]
        known = [factor for other in others for factor, _ in factors(other)] if own else []
    except _TooLarge:
        return False
    return all(factor in known for factor in own)


def _degrees(polynomial: Polynomial) -> Sequence[int]:
    """In the order of the atoms."""
    return polynomial.degrees()[-2::-1]


def _times(a: Polynomial, b: Polynomial) -> Polynomial:
    if a is _ONE or b is _ONE:
        return b if a is _ONE else a
    if len(a) * len(b) > MOST_PRODUCTS:
        raise _TooLarge
    return a * b


def _sum(terms: list[Ratio]) -> Ratio:
    top, bottom = terms[0]
    for a, b in terms[1:]:
        top, bottom = (top + a, b) if b == bottom else (_times(top, b) + _times(a, bottom), _times(bottom, b))
    return top, bottom


def _product(factors: list[Ratio]) -> Ratio:
    top, bottom = factors[0] if factors else (_ONE, _ONE)
    for a, b in factors[1:]:
        top = _times(top, a)
        if b is not _ONE:
            bottom = _times(bottom, b)
    return top, bottom


def _reduced(top: Polynomial, bottom: Polynomial) -> Ratio:
    if bottom.is_zero() or max(top.total_degree(), bottom.total_degree()) > LARGEST_POWER:
        raise _TooLarge
    lead = bottom.leading_coefficient()
    return (top, bottom) if lead == 1 else (top / lead, bottom / lead)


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

    def vanishes(self, polynomial: Polynomial) -> bool:
        return bool(polynomial.is_zero())

    def atom(self, *key: object) -> Polynomial:
        if key not in self.keys:
            if len(self.keys) == MOST_ATOMS:
                raise _TooLarge
            self.keys.append(key)
        return _GENERATORS[self.keys.index(key)]

    def ratio(self, node: Node) -> Ratio:
        if type(node) is t.Number:
            return _RING.constant(fmpq(*node.value.as_integer_ratio())), _ONE
        if type(node) is t.Name:
            return self.atom("name", node.name), _ONE
        if type(node) is t.Product:
            return _product(list(map(self.ratio, node.factors)))
        if type(node) is t.Sum:
            return _sum(list(map(self.ratio, node.terms)))
        if type(node) is t.Negative:
            top, bottom = self.ratio(node.of)
            return -top, bottom
        if type(node) is t.Quotient:
            (a, b), (c, d) = self.ratio(node.top), self.ratio(node.bottom)
            return _reduced(_times(a, d), _times(b, c))
        if type(node) is t.Power:
            return self._of_power(node.base, node.exponent)
        if type(node) is t.Root:
            return self.root(self.ratio(node.of), node.index)
        if type(node) is t.Call:
            return self.call(node)
        return self.exponential((_ONE, _ONE)) if node == t.E else (self.atom(node), _ONE)

    def _of_power(self, base: Node, exponent: Node) -> Ratio:
        if base == t.E:
            return self.exponential(self.ratio(exponent))
        if (power := t.rational(exponent)) is None:
            return self.atom("^", self.ratio(base), self.ratio(exponent)), _ONE
        count, index = power.as_integer_ratio()
        return self.power(self.ratio(base) if index == 1 else self.root(self.ratio(base), index), count)

    def call(self, node: t.Call) -> Ratio:
        return self.atom(node.name, *map(self.ratio, node.arguments)), _ONE

    def power(self, base: Ratio, count: int) -> Ratio:
        top, bottom = self.whole_power(base[0], abs(count)), self.whole_power(base[1], abs(count))
        return (top, bottom) if count >= 0 else _reduced(bottom, top)

    def root(self, base: Ratio, index: int) -> Ratio:
        return self.atom("root", index, base), _ONE

    def whole_power(self, base: Polynomial, count: int) -> Polynomial:
        if count > LARGEST_POWER:
            raise _TooLarge
        if base is _ONE:
            return base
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
        factors = []
        for monomial, coefficient in top.terms():
            base = self.atom("exp", monomial, coefficient.q, bottom)
            factors.append(self.power((base, _ONE), int(coefficient.p)))
        return _product(factors)


class _RelatedAtoms(_Atoms):
    """Also knows what a root's power is, and writes waves by complex exponentials and maxima by absolute values."""

    def __init__(self) -> None:
        super().__init__()
        self.relations: dict[int, tuple[int, Ratio]] = {}  # by an atom's place: a power, and the value of that power

    def vanishes(self, polynomial: Polynomial) -> bool:
        for place, (power, (top, bottom)) in reversed(self.relations.items()):
            atom, degree = _GENERATORS[place], _degrees(polynomial)[place]
            scale = self.whole_power(bottom, min(max(degree, 0) // power, LARGEST_EXPANDED_POWER))
            polynomial = _times(polynomial, scale) % (bottom * atom**power - top)
        return bool((polynomial % (_I_SQUARED_PLUS_ONE)).is_zero())

    def related(self, key: tuple[object, ...], power: int, value: Ratio) -> Ratio:
        atom = self.atom(*key)
        self.relations[self.keys.index(key)] = (power, value)
        return atom, _ONE

    def root(self, base: Ratio, index: int) -> Ratio:
        return self.related(("root", index, base), index, base)

    def call(self, node: t.Call) -> Ratio:
        match node:
            case t.Call("sin" | "cos" as name, (angle,)):
                top, bottom = self.ratio(angle)
                a, b = self.exponential((_I * top, bottom))
                return (a * a + b * b, 2 * a * b) if name == "cos" else (_I * (b * b - a * a), 2 * a * b)
            case t.Call("abs", (argument,)):
                top, bottom = self.ratio(argument)
                lead = fmpq(1) if top.is_zero() else top.leading_coefficient()
                unit = (top / lead, bottom)
                size = self.related(("abs", unit), 2, self.power(unit, 2))
                return size[0] * abs(lead), _ONE
            case t.Call("max" | "min" as name, (a, b)):
                distance = t.Call("abs", (t.difference(a, b),))
                return self.ratio(
                    t.Product((_HALF, t.Sum((a, b, distance if name == "max" else t.Negative(distance)))))
                )
            case t.Call(name, (argument,)) if KNOWN[name].same_as:
                return self.ratio(t.substitute(formula_in_u(KNOWN[name].same_as), {"u": argument}))
        return super().call(node)

"""The curvature of products of powers, such as x^0.6 y^0.4, and of roots of sums of powers, such as p-norms."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import sympy as sp
from sympy import Expr, Symbol

from symopt.evidence import Phrase, listed, say

IsNotNegative = Callable[[Expr], bool]


@dataclass(frozen=True)
class Mean:
    """It has the curvature `sign` if each of the parts has the curvature `of_parts`."""

    sign: int
    parts: tuple[Expr, ...]
    of_parts: int
    why: Phrase


def _powers(expr: Expr, holds: IsNotNegative) -> list[tuple[Expr, Expr]]:
    """As bases and exponents, with (xy)^p as x^p y^p where x and y are not negative."""
    found = []
    for base, exponent in (factor.as_base_exp() for factor in sp.Mul.make_args(expr)):
        if base.is_Mul and all(map(holds, base.args)):
            found += [(inner, power * exponent) for inner, power in _powers(base, holds)]
        else:
            found.append((base, exponent))
    return found


def as_mean(expr: Expr, variables: tuple[Symbol, ...], holds: IsNotNegative) -> Mean | None:
    powers = [(base, exponent) for base, exponent in _powers(expr, holds) if base.has(*variables)]
    if not powers or any(exponent.has(*variables) for _, exponent in _powers(expr, holds)):
        return None
    if len(powers) == 1:
        return _root_of_sum(*powers[0], variables, holds)
    bases, exponents = zip(*powers, strict=True)
    if not all(map(holds, bases)):
        return None
    shape = "linear" if all(base in variables for base in bases) else "concave"
    if all(map(holds, exponents)) and holds(1 - sum(exponents)):
        text = (
            "a product of powers of #1. The exponents #2 are at least 0, and their sum is at most 1. "
            "A standard result says that such a product is concave if each base is #3 and not negative, as here"
        )
        return Mean(-1, bases, -1, say(text, listed(bases), listed(exponents), shape))
    if all(holds(-exponent) for exponent in exponents):
        text = (
            "a product of negative powers of #1. "
            "A standard result says that such a product is convex if each base is #2 and positive, as here"
        )
        return Mean(1, bases, -1, say(text, listed(bases), shape))
    return None


def _root_of_sum(base: Expr, exponent: Expr, variables: tuple[Symbol, ...], holds: IsNotNegative) -> Mean | None:
    terms = [term.as_independent(*variables, as_Add=False) for term in sp.Add.make_args(base)]
    powers = [rest.as_base_exp() for _, rest in terms if rest != 1]
    order = powers[0][1]
    if (
        len(terms) < 2
        or order.has(*variables)
        or any(power != order for _, power in powers)
        or sp.cancel(order * exponent) != 1
    ):
        return None
    parts = tuple(part for part, _ in powers)
    if not all(holds(scale) for scale, _ in terms):
        return None
    if not all(map(holds, parts)):
        if not (order.is_Integer and order.is_even and order > 0):
            return None
        parts = tuple(map(sp.Abs, parts))
    if holds(order - 1):
        return Mean(1, parts, 1, say("the #1-norm of convex functions that are not negative", order))
    why = say("a weighted power mean, of an order below 1, of concave functions that are not negative")
    return Mean(-1, parts, -1, why) if holds(1 - order) else None

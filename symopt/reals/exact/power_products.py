"""Products of powers with symbolic exponents, with each base once."""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp
from sympy import Expr

from symopt.evidence import Unsettled
from symopt.reals.exact.constants import Signs
from symopt.reals.exact.polynomials import factored, simplified, size


def has_symbolic_exponent(expr: Expr) -> bool:
    return any(power.exp.free_symbols for power in expr.atoms(sp.Pow))


def _known_sign(expr: Expr, signs: Signs) -> int:
    try:
        return signs.sign(expr)
    except Unsettled:
        return 0


def _powers(expr: Expr, signs: Signs) -> Iterator[tuple[Expr, Expr]]:
    """Bases and exponents with this product. A base whose sign is known is made positive, beside a factor -1."""
    if expr.is_Add:
        expr = collected(expr, signs) if has_symbolic_exponent(expr) else factored(expr)
    if expr.is_Mul:
        for factor in expr.args:
            yield from _powers(factor, signs)
    elif expr.is_Pow:
        yield from _raised(expr.base, expr.exp, signs)
    elif expr != -1 and _known_sign(expr, signs) < 0:
        yield from ((sp.S.NegativeOne, sp.S.One), (-expr, sp.S.One))
    else:
        yield expr, sp.S.One


def _raised(base: Expr, exponent: Expr, signs: Signs) -> list[tuple[Expr, Expr]]:
    parts = list(_powers(base, signs))
    sizes = [(each, power) for each, power in parts if each != -1]
    if exponent.is_Integer:
        return [(each, power * exponent) for each, power in parts]
    is_positive = sp.Mul(*(each**power for each, power in parts if each == -1)) == 1
    if is_positive and all(_known_sign(each, signs) > 0 for each, _ in sizes):
        return [(each, power * exponent) for each, power in sizes]
    return [(base, exponent)]


def _product(expr: Expr, signs: Signs) -> Expr:
    exponents: dict[Expr, Expr] = {}
    loose = []
    for base, power in _powers(expr, signs):
        if _known_sign(base, signs) > 0:
            exponents[base] = exponents.get(base, sp.S.Zero) + power
        else:
            loose.append(base**power)
    bases: dict[Expr, Expr] = {}
    for base, total in exponents.items():
        power = min(factored(total), simplified(total), key=size)
        if power.is_Rational:
            loose.append(base**power)
        elif (opposite := next((each for each in bases if factored(each + power) == 0), None)) is not None:
            bases[opposite] /= base
        else:
            same = next((each for each in bases if factored(each - power) == 0), power)
            bases[same] = bases.get(same, sp.S.One) * base
    forms = ((base**power, (1 / base) ** factored(-power)) for power, base in bases.items())
    return sp.Mul(*loose, *(min(each, key=size) for each in forms))


def collected(expr: Expr, signs: Signs) -> Expr:
    """An equal expression. Terms that differ only by a rational factor become one."""
    if not has_symbolic_exponent(expr):
        return signs.tidy(expr)
    scales: dict[Expr, Expr] = {}
    for term in (_product(each, signs) for each in sp.Add.make_args(expr)):
        ratios = ((each, _product(term / each, signs)) for each in scales if _known_sign(each, signs))
        like, ratio = next((pair for pair in ratios if not has_symbolic_exponent(pair[1])), (term, sp.S.One))
        scales[like] = scales.get(like, sp.S.Zero) + ratio
    return sp.Add(*(term if scale == 1 else _product(term * factored(scale), signs) for term, scale in scales.items()))

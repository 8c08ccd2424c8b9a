"""Simpler equations that keep every solution: without roots, logarithms or exponentials."""

from __future__ import annotations

import math
from collections.abc import Collection

import sympy as sp
from sympy import Expr, Symbol

from symopt.notation.symbolic import RealRoot
from symopt.reals.exact.algebraic import minimal_polynomial
from symopt.reals.exact.constants import Signs
from symopt.reals.exact.implicit_numbers import AlgebraicRoot
from symopt.reals.exact.polynomials import Ring, fraction, rational, size

MOST_RADICALS = 5


def radical_equation(kernel: Expr, name: Symbol) -> Expr | None:
    """A polynomial in `name` that is zero when `name` is the kernel, if the kernel is a root."""
    if isinstance(kernel, AlgebraicRoot):
        return sp.Add(*(rational(c) * name**n for n, c in enumerate(minimal_polynomial(kernel).coeffs())))
    if isinstance(kernel, RealRoot):
        return name ** kernel.args[1] - kernel.args[0]
    if kernel.is_Pow and kernel.exp.is_Rational:
        return name**kernel.exp.q - kernel.base**kernel.exp.p
    return None


def named_kernel(expr: Expr, ring: Ring, kernel: Expr, name: Symbol) -> Expr:
    """The numerator, with the kernel replaced by a name."""
    by_power = ring.coefficients(ring.ratio(expr)[0], ring.kernels.index(kernel))
    return sp.Add(*(coefficient * name**n for n, coefficient in enumerate(by_power)))


def without_radicals(expr: Expr) -> Expr | None:
    """By resultants, so it may have more zeros than the original."""
    name = sp.Dummy(real=True)
    for _ in range(MOST_RADICALS + 1):
        ring = Ring([expr])
        radicals = [kernel for kernel in ring.kernels if radical_equation(kernel, name) is not None]
        if not radicals:
            return expr if expr != 0 else None
        outermost = max(radicals, key=size)
        pair = [named_kernel(expr, ring, outermost, name), radical_equation(outermost, name)]
        ring = Ring(pair, [name])
        first, second = (ring.ratio(each)[0] for each in pair)
        if first.total_degree() * second.total_degree() > 400:
            return None
        expr = fraction(ring.expr(first.resultant(second, 0)))[0]
    return None


def unwrapped(expr: Expr, unknowns: Collection[Symbol], signs: Signs) -> Expr | None:
    """An equation with the same solutions, where this one is a sum of logarithms or of two exponentials.

    It is 1 where there is no solution.
    """
    constant, varying = expr.as_independent(*unknowns, as_Add=True)
    terms = [term.as_independent(*unknowns, as_Add=False) for term in sp.Add.make_args(varying)]
    if all(isinstance(rest, sp.log) for _, rest in terms):
        weights = [coefficient / terms[0][0] for coefficient, _ in terms]
        if all(weight.is_Rational for weight in weights) and signs.sign(terms[0][0]):
            scale = math.lcm(*(weight.q for weight in weights))
            powers = [rest.args[0] ** (weight * scale) for weight, (_, rest) in zip(weights, terms, strict=True)]
            if scale * max(map(abs, weights)) <= 30:
                return sp.Mul(*powers) - sp.exp(sp.expand_mul(-scale * constant / terms[0][0]))
    if constant != 0:
        terms.append((constant, sp.S.One))
    positive = {each.args[0] for each in expr.atoms(sp.log) if each.args[0] in unknowns}
    parts = [[factor.as_base_exp() for factor in sp.Mul.make_args(rest) if rest != 1] for _, rest in terms]
    if len(terms) == 2 and all(base == sp.E or base in positive for part in parts for base, _ in part):
        if signs.sign(terms[0][0]) == 0:
            return None
        if signs.sign(ratio := -terms[1][0] / terms[0][0]) <= 0:
            return sp.S.One
        first, second = (sp.Add(*(power * sp.log(base) for base, power in part)) for part in parts)
        return first - second - sp.log(ratio)
    return None

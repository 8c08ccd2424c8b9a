"""Products as a textbook writes them."""

from __future__ import annotations

import sympy as sp
from sympy import Expr

from symopt.reals.exact.polynomials import expanded, factors

Factors = list[tuple[Expr, int]]


def school_factors(expr: Expr) -> tuple[Expr, Factors]:
    """A constant, and factors with their powers: `2 - x` and not `-(x - 2)`, and `x^3 - 1` left whole."""
    constant, found = factors(expr)
    parts = _with_binomials([each for each in found if each[1] > 0]) + _with_binomials([e for e in found if e[1] < 0])
    odd_sums = [(factor, power) for factor, power in parts if factor.is_Add and power % 2 and factor.free_symbols]
    above = [each for each in odd_sums if each[1] > 0] or odd_sums
    if constant < 0 and len(above) == 1 and _is_difference(above[0][0]):
        return -constant, [
            (-factor, power) if (factor, power) == above[0] else (factor, power) for factor, power in parts
        ]
    return constant, parts


def _is_difference(expr: Expr) -> bool:
    return sorted(term.could_extract_minus_sign() for term in expr.args) == [False, True]


def _with_binomials(parts: Factors) -> Factors:
    """A sum or difference of higher powers is easier to read, and to solve, than its factors."""
    sums = [(factor, power) for factor, power in parts if factor.is_Add]
    is_long = len(sums) > 2 or any(len(factor.args) > 2 for factor, _ in sums)
    if len(sums) < 2 or not is_long or len({power for _, power in sums}) > 1:
        return parts
    whole = expanded(sp.Mul(*(factor for factor, _ in sums)))
    return [*(each for each in parts if each not in sums), (whole, sums[0][1])] if len(whole.args) == 2 else parts


def product_of(constant: Expr, parts: Factors) -> Expr:
    powers = [factor**power for factor, power in parts]
    exponent = sp.Add(*(each.args[0] for each in powers if isinstance(each, sp.exp)))
    rest = sp.Mul(*(each for each in powers if not isinstance(each, sp.exp)), sp.exp(exponent))
    if rest.is_Add and constant != 1:  # SymPy would multiply the constant in
        return sp.Mul(constant, rest, evaluate=False)
    return constant * rest


def factored_form(expr: Expr) -> Expr:
    return product_of(*school_factors(expr))

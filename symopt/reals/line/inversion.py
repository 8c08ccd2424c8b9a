"""Solving for an unknown by undoing one operation at a time."""

from __future__ import annotations

from collections.abc import Callable

import sympy as sp
from sympy import Expr, Symbol

from symopt.notation.functions import BY_SYMPY_NAME
from symopt.notation.symbolic import table_formula
from symopt.reals.exact.polynomials import Ring, coefficients


def undone(expr: Expr, x: Symbol, value: Expr, sign: Callable[[Expr], int]) -> Expr | None:
    """The x at which the expression has the value, if it has it at all. `sign` tells that of a power's base."""
    if expr == x:
        return value
    name = sp.Dummy(real=True)
    ring = Ring([expr - name])
    by_power = coefficients(ring.expr(ring.ratio(expr - name)[0]), x)
    if by_power is not None and len(by_power) == 2:
        return (-by_power[0] / by_power[1]).xreplace({name: value})
    if expr.is_Add or expr.is_Mul:
        constant, rest = expr.as_independent(x, as_Add=expr.is_Add)
        return None if rest == expr else undone(rest, x, value - constant if expr.is_Add else value / constant, sign)
    if expr.is_Pow and expr.exp.is_Rational:
        side = sign(expr.base) if expr.exp.is_Integer else 1
        return undone(expr.base, x, side * (side**expr.exp * value) ** (1 / expr.exp), sign)
    known = BY_SYMPY_NAME.get(type(expr).__name__)
    return undone(expr.args[0], x, table_formula(known.inverse, value), sign) if known and known.inverse else None

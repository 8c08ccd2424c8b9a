"""Equal forms of an expression that floating point handles well: no overflow, and a subgradient at each kink."""

from __future__ import annotations

import sympy as sp
from sympy import Expr, Symbol

from symopt.reals.bounds import float_intervals
from symopt.reals.exact.polynomials import derivative, in_core_functions


class LogSumExp(sp.Function):  # type: ignore[misc]
    """ln(e^a + e^b + ...)"""

    is_real = True


def _logarithm(expr: Expr) -> Expr | None:
    """Of a sum of positive multiples of exponentials."""
    exponents = []
    for term in sp.Add.make_args(in_core_functions(expr) if isinstance(expr, sp.cosh) else expr):
        factors = sp.Mul.make_args(term)
        scale = sp.Mul(*(factor for factor in factors if not isinstance(factor, sp.exp)))
        if scale.free_symbols or float_intervals.span(scale).sign != 1:
            return None
        exponents.append(
            sp.log(scale) + sp.Add(*(without_overflow(f.args[0]) for f in factors if isinstance(f, sp.exp)))
        )
    return LogSumExp(*exponents) if len(exponents) > 1 and expr.free_symbols else None


def _ratio(expr: Expr) -> Expr | None:
    """A quotient of exponentials as one exponential: e^x/(1+e^x) is e^(x - ln(1+e^x))."""
    exponent, others, divides = sp.S.Zero, [], False
    for factor in sp.Mul.make_args(expr):
        base, power = factor.args if factor.is_Pow else (factor, sp.S.One)
        if isinstance(factor, sp.exp):
            exponent += without_overflow(factor.args[0])
        elif power.is_Rational and (logarithm := _logarithm(base)) is not None:
            exponent, divides = exponent + power * logarithm, divides or power < 0
        else:
            others.append(factor)
    if not divides:
        return None
    wide = next((f for f in others if (f.is_Add and f.has(sp.exp)) or _is_sinh_power(f)), None)
    if wide is not None:
        terms = sp.Add.make_args(wide if wide.is_Add else sp.expand(in_core_functions(wide)))
        return sp.Add(*(without_overflow(term * (expr / wide)) for term in terms))
    return sp.Mul(sp.exp(exponent), *map(without_overflow, others))


def _is_sinh_power(expr: Expr) -> bool:
    base, power = expr.as_base_exp()
    return isinstance(base, sp.sinh) and bool(power.is_Integer and power > 0)


def without_overflow(expr: Expr) -> Expr:
    if not isinstance(expr, Expr) or not expr.has(sp.exp, sp.cosh):
        return expr
    if isinstance(expr, sp.Piecewise):
        return sp.Piecewise(*((without_overflow(value), condition) for value, condition in expr.args))
    if expr.is_Mul or expr.is_Pow:
        if (ratio := _ratio(expr)) is not None:
            return ratio
    elif isinstance(expr, sp.log):
        if (logarithm := _logarithm(expr.args[0])) is not None:
            return logarithm
        if (opened := _opened(expr)) != expr:
            return without_overflow(opened)
    arguments = [without_overflow(argument) for argument in expr.args]
    return expr.func(*arguments, evaluate=False) if isinstance(expr, sp.Max | sp.Min) else expr.func(*arguments)


def _opened(expr: Expr) -> Expr:
    """The logarithm of a sigmoid or a softmax, as a difference."""
    inner = expr.args[0]
    if not inner.has(sp.exp):
        return expr
    factors = [f.args if f.is_Pow else (f, 1) for f in sp.Mul.make_args(sp.together(inner) if inner.is_Add else inner)]
    if all(float_intervals.span(base).sign == 1 for base, _ in factors):
        return sp.Add(*(power * sp.log(base) for base, power in factors))
    return expr


def slope(expr: Expr, x: Symbol) -> Expr:
    """The derivative, taking 0 for |u| at u = 0, and so the mean of the two slopes where a max or min ties."""
    return derivative(expr.replace(lambda e: isinstance(e, sp.log), _opened), x, at_kinks=True)

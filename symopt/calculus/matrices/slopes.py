"""The derivative of a coefficient by one of its symbols: the part of matrix calculus that is about numbers."""

from __future__ import annotations

import sympy as sp
from sympy import Expr


def slope(expr: Expr, by: sp.Symbol, keeps_inner: bool = True) -> Expr:
    """Away from kinks. Without `keeps_inner`, the chain rule loses its inner factor."""
    if expr == by or by not in expr.free_symbols:
        return sp.Integer(expr == by)
    if isinstance(expr, sp.Piecewise):
        return sp.Piecewise(*((slope(value, by, keeps_inner), holds) for value, holds in expr.args))
    is_composition = not expr.is_Add and not expr.is_Mul
    shares = (
        _outer(expr, place) * (1 if is_composition and not keeps_inner else slope(inner, by, keeps_inner))
        for place, inner in enumerate(expr.args)
        if by in inner.free_symbols
    )
    return sp.Add(*shares)


def _outer(expr: Expr, place: int) -> Expr:
    """The derivative by one argument. SymPy's own would take the argument of `abs` for complex."""
    own, others = expr.args[place], expr.args[:place] + expr.args[place + 1 :]
    match expr:
        case sp.Add():
            return sp.S.One
        case sp.Mul():
            return sp.Mul(*others)
        case sp.Pow(args=(base, exponent)) if place == 1:
            return expr * sp.log(base)
        case sp.Pow(args=(base, exponent)):
            return exponent * base ** (exponent - 1)
        case sp.Abs():
            return sp.sign(own)
        case sp.sign():
            return sp.S.Zero
        case sp.Max():
            return (1 + sp.sign(own - sp.Max(*others))) / 2
        case sp.Min():
            return (1 + sp.sign(sp.Min(*others) - own)) / 2
    return expr.fdiff(place + 1)


def tidy(expr: Expr) -> Expr:
    """Factored, where that is shorter. It has the same value wherever the expression has one."""
    expr = _without_needless_signs(expr)
    if not expr.atoms(sp.Function) and not sp.denom(sp.together(expr)).has(sp.Add) or expr.has(sp.Piecewise):
        return sp.factor_terms(expr)
    masks: dict[Expr, Expr] = {}
    factored = sp.factor(_masked(expr, masks)).xreplace({mask: hidden for hidden, mask in masks.items()})
    return min(sp.factor_terms(expr), factored, key=sp.count_ops)


def negated(product: Expr) -> Expr | None:
    """With one of its differences turned round, if it has any."""
    factors = sp.Mul.make_args(product)
    for place, factor in enumerate(factors):
        if factor.is_Add and len({term.could_extract_minus_sign() for term in factor.args}) == 2:
            return sp.Mul(*factors[:place], -factor, *factors[place + 1 :])
    return None


def _masked(expr: Expr, masks: dict[Expr, Expr]) -> Expr:
    """A rational function, in which e^(-u) is the reciprocal of e^u."""
    if expr.is_Atom:
        return expr
    if expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer):
        return expr.func(*(_masked(each, masks) for each in expr.args))
    if isinstance(expr, sp.exp) and expr.args[0].could_extract_minus_sign():
        return 1 / _masked(sp.exp(-expr.args[0]), masks)
    return masks.setdefault(expr, sp.Symbol(f"#{len(masks)}"))


def _without_needless_signs(expr: Expr) -> Expr:
    """|u| sign(u) is u, and max(0, u) is already 0 where its slope is."""

    def plainer(product: Expr) -> Expr:
        for factor in product.args:
            base, times = factor.as_base_exp()
            if not times.is_positive:
                continue
            if isinstance(base, sp.Abs) and times == 1 and sp.sign(base.args[0]) in product.args:
                return product / base / sp.sign(base.args[0]) * base.args[0]
            if isinstance(base, sp.Max) and len(base.args) == 2 and base.args[0] == 0:
                return product.xreplace({sp.sign(base.args[1]): sp.S.One})
        return product

    return expr.replace(lambda each: each.is_Mul, plainer) if expr.has(sp.sign) else expr

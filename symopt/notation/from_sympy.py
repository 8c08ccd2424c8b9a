"""SymPy to a tree, arranged as a person writes: falling powers, fractions, and no `+ -3`."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import sympy as sp
from sympy import Expr

from symopt.evidence import InputError
from symopt.notation import tree as t
from symopt.notation.functions import BY_SYMPY_NAME
from symopt.notation.names import GREEK, natural_key
from symopt.notation.symbolic import RealRoot, as_fraction
from symopt.notation.tree import Node

CONSTANTS = {sp.pi: t.PI, sp.E: t.E, sp.oo: t.INFINITY, -sp.oo: t.Negative(t.INFINITY)}


@lru_cache(maxsize=20_000)
def from_sympy(expr: Expr) -> Node:
    if expr.is_Rational:
        return t.number(as_fraction(expr))
    if expr.is_Symbol:
        return t.Name(expr.name)
    if expr.is_Add:
        return _sum(expr)
    if expr.is_Mul or expr.is_Pow:
        return _product(expr)
    if expr in CONSTANTS:
        return CONSTANTS[expr]
    if isinstance(expr, sp.exp):
        return t.Power(t.E, from_sympy(expr.args[0]))
    if isinstance(expr, RealRoot):
        return t.Root(from_sympy(expr.args[0]), int(expr.args[1]))
    if isinstance(expr, sp.Piecewise):
        conditions = tuple(condition_tree(c) for _, c in expr.args if c is not sp.true)
        return t.Cases(tuple(from_sympy(value) for value, _ in expr.args), conditions)
    if hasattr(expr, "ball"):
        return t.Implicit(expr)
    if expr.is_Float:
        return from_sympy(sp.Rational(str(expr)))
    if known := BY_SYMPY_NAME.get(type(expr).__name__):
        return t.Call(known.name, tuple(map(from_sympy, expr.args)))
    raise InputError(f"{type(expr).__name__} is not a real function or number that symopt knows")


def condition_tree(condition: Any) -> Node:
    if isinstance(condition, sp.And | sp.Or):
        return t.Joined(tuple(map(condition_tree, condition.args)), "and" if isinstance(condition, sp.And) else "or")
    if not condition.is_Relational:
        return condition_tree(sp.to_nnf(condition))
    sign = "=" if condition.rel_op == "==" else condition.rel_op
    return t.Relation((from_sympy(condition.lhs), from_sympy(condition.rhs)), (sign,))


def _sum(expr: Expr) -> Node:
    terms = [from_sympy(term) for term in sorted(expr.args, key=_term_order)]
    if len(terms) == 2 and isinstance(terms[0], t.Negative) and not isinstance(terms[1], t.Negative):
        terms.reverse()
    return t.Sum(tuple(terms))


def _term_order(term: Expr) -> tuple[Any, ...]:
    """Terms with functions, then falling degree, then rationals before other constants."""
    if not term.free_symbols:
        return (2, not term.is_Rational, sp.default_sort_key(term))
    powers: list[tuple[Any, float]] = []
    others = []
    for factor in sp.Mul.make_args(term):
        base, exponent = factor.as_base_exp()
        if base.is_Symbol and exponent.is_Rational:
            powers.append((natural_key(base.name), -float(exponent)))
        elif factor.free_symbols:
            others.append(factor)
    is_reciprocal = any(factor.is_Pow and factor.exp.is_negative for factor in others)
    rank = 0 if others else 1
    return (
        1.5 if is_reciprocal else rank,
        sum(power for _, power in powers),
        sorted(powers),
        sp.default_sort_key(others),
    )


def _factor_order(factor: Expr) -> tuple[Any, ...]:
    base, _ = factor.as_base_exp()
    if base.is_Symbol:
        return (2, base.name.partition("_")[0] not in GREEK, natural_key(base.name))
    if isinstance(factor, sp.exp):
        rank = 5.0
    elif base.is_Function and not isinstance(base, RealRoot | sp.Abs):
        rank = 6.0
    elif not factor.free_symbols and not base.is_Add:
        rank = 1.0 if base.is_Rational else 1.5
    else:
        rank = 3.0 if not factor.is_Pow or factor.exp.is_Integer else 4.0
    return (rank, len(base.args), sp.default_sort_key(base))


def _product(expr: Expr) -> Node:
    coefficient, factors = expr.as_coeff_mul(rational=True)
    top, bottom = ([] if n == 1 else [t.number(int(n))] for n in (abs(coefficient.p), coefficient.q))
    for factor in sorted(factors, key=_factor_order):
        if not factor.is_Pow:
            top.append(from_sympy(factor))
        elif factor.exp.is_Rational and factor.exp < 0:
            bottom.append(_power(factor.base, -factor.exp))
        else:
            top.append(_power(factor.base, factor.exp))
    size = t.Quotient(t.product(top), t.product(bottom)) if bottom else t.product(top)
    return t.Negative(size) if coefficient < 0 else size


def _power(base: Expr, exponent: Expr) -> Node:
    if isinstance(base, RealRoot) and exponent.is_Integer and exponent != 1:
        base, exponent = base.args[0], exponent / base.args[1]
    if exponent == 1:
        return from_sympy(base)
    if exponent.is_Rational and exponent.p == 1 and exponent.q <= 3:
        return t.Root(from_sympy(base), int(exponent.q))
    return t.Power(from_sympy(base), from_sympy(exponent))


def as_tree(thing: Any) -> Node:
    """Anything that a step may show: a tree, SymPy, a whole number, a point, or what has a `tree`."""
    if isinstance(thing, Node):
        return thing
    if isinstance(thing, int):
        return t.number(thing)
    if isinstance(thing, tuple):
        return as_tree(thing[0]) if len(thing) == 1 else t.Group(tuple(map(as_tree, thing)), "()")
    if isinstance(thing, sp.MatrixBase):
        return t.Matrix(tuple(map(_presented, thing)), thing.cols)
    return _presented(thing) if isinstance(thing, sp.Basic) else thing.tree


def _presented(expr: Expr) -> Node:
    """Isolated roots are shown by their closed forms, and a constant that has none as one decimal."""
    roots = [atom for atom in expr.atoms() if hasattr(atom, "ball")]
    if not expr.free_symbols and any(root.closed_form is None for root in roots):
        return t.Implicit(expr if expr.is_Atom else roots[0].within(expr))
    return from_sympy(expr.xreplace({root: root.closed_form for root in roots if root.closed_form is not None}))

"""SymPy to a tree, arranged as a person writes: falling powers, fractions, and no `+ -3`."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum, auto
from functools import lru_cache
from typing import Any

import sympy as sp
from sympy import Expr

from symopt.evidence import InputError
from symopt.notation import tree as t
from symopt.notation.functions import BY_SYMPY_NAME
from symopt.notation.names import GREEK, natural_key
from symopt.notation.shorthands import named
from symopt.notation.symbolic import RealRoot, Shorthand, as_fraction
from symopt.notation.tree import Node

LARGEST_UNDER_A_ROOT = 1000
FUNCTION_ORDER = {sp.sin: 0.1, sp.cos: 0.2, sp.sec: 0.3, sp.csc: 0.3, sp.sech: 0.3, sp.csch: 0.3, sp.log: 0.9}
CONSTANTS = {sp.pi: t.PI, sp.E: t.E, sp.oo: t.INFINITY, -sp.oo: t.MINUS_INFINITY}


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
    if _is_reciprocal_of_e(expr):
        return t.Quotient(t.ONE, from_sympy(1 / expr))
    if isinstance(expr, sp.exp):
        return t.Power(t.E, from_sympy(expr.args[0]))
    if isinstance(expr, Shorthand):
        return named(expr.args[0].name, [from_sympy(argument) for argument in expr.args[1:]])
    if isinstance(expr, sp.log):
        return t.Call("ln", (_radicand(expr.args[0]),))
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
    ordered = sorted(expr.args, key=_term_order)
    terms = [from_sympy(term) for term in ordered]
    positive = [term for term in terms if not isinstance(term, t.Negative)]
    # One positive term goes first, as in 1 - x^2 - y^2, unless that would upset falling powers.
    if positive == terms[-1:] and (len(terms) == 2 or not _has_falling_powers(ordered)):
        return t.Sum((terms[-1], *terms[:-1]))
    return t.Sum(tuple(terms))


def _has_falling_powers(terms: list[Expr]) -> bool:
    bases = {term.as_coeff_Mul()[1].as_base_exp()[0] for term in terms if term.free_symbols}
    return len(bases) == 1


def _radicand(expr: Expr) -> Node:
    """What is under a root or in a logarithm does not start with a minus."""
    tree = from_sympy(expr)
    if not isinstance(tree, t.Sum) or not isinstance(tree.terms[0], t.Negative):
        return tree
    if not isinstance(tree.terms[-1], t.Negative):
        return t.Sum(tree.terms[::-1])
    return t.Sum(tuple(sorted(tree.terms, key=lambda term: isinstance(term, t.Negative))))


class _TermKind(IntEnum):
    WITH_FUNCTION = auto()
    POWER = auto()
    FRACTION = auto()
    CONSTANT = auto()
    NEGATIVE_POWER = auto()


def _term_order(term: Expr) -> tuple[Any, ...]:
    """By kind, then by falling degree, and rationals before other constants."""
    if not term.free_symbols:
        return (_TermKind.CONSTANT, not term.is_Rational, term.sort_key())
    powers: list[tuple[Any, float]] = []
    others = []
    for factor in sp.Mul.make_args(term):
        base, exponent = factor.as_base_exp()
        if base.is_Symbol and exponent.is_Rational:
            powers.append((natural_key(base.name), -float(exponent)))
        elif factor.free_symbols:
            others.append(factor)
    degree = -sum(power for _, power in powers)
    if any(factor.is_Pow and factor.exp.is_negative for factor in others):
        kind = _TermKind.FRACTION
    elif others:
        kind = _TermKind.WITH_FUNCTION
    else:
        kind = _TermKind.NEGATIVE_POWER if degree < 0 else _TermKind.POWER
    rates = [factor.args[0].as_coeff_Mul() for factor in others if isinstance(factor, sp.exp)]
    growth = [(unit.sort_key(), -rate) for rate, unit in rates]
    return (kind, -degree, sorted(powers), not growth, growth, len(others), [each.sort_key() for each in others])


def _factor_order(factor: Expr) -> tuple[Any, ...]:
    base, exponent = factor.as_base_exp()
    if base.is_Symbol:
        return (2 if exponent.is_number else 2.5, base.name.partition("_")[0] not in GREEK, natural_key(base.name))
    if isinstance(factor, sp.exp):
        rank = 5.0
    elif isinstance(base, sp.Piecewise):
        rank = 9.0
    elif base.is_Function and not isinstance(base, RealRoot | sp.Abs):
        rank = 6 + FUNCTION_ORDER.get(type(base), 0.5)
    elif base.is_Add and any(each.free_symbols for each in base.atoms(sp.Function) if not isinstance(each, RealRoot)):
        rank = 8.0
    elif not factor.free_symbols and not base.is_Add:
        rank = 1.0 if base.is_Rational else 1.5
    else:
        rank = 3.0 if not factor.is_Pow or factor.exp.is_Integer else 4.0
    # Brackets that differ only in their numbers go by the size of those: (x - 1)(x + 1)(x - 2).
    constant, rest = base.as_coeff_Add()
    slope, unit = rest.as_coeff_Mul()
    return (rank, len(base.args), unit.sort_key(), abs(slope), abs(constant), constant * slope)


def _merged(factors: tuple[Expr, ...]) -> list[Expr]:
    """With one exponential, and one cube root of a number."""
    exponentials = [factor for factor in factors if isinstance(factor, sp.exp) or factor is sp.E]
    roots = [f for f in factors if f.is_Pow and f.base.is_Integer and f.exp.is_Rational and f.exp.q == 3 and f.exp > 0]
    found = list(factors)
    if len(exponentials) > 1:
        exponent = sp.Add(*(each.as_base_exp()[1] for each in exponentials))
        found = [*(each for each in found if each not in exponentials), sp.exp(exponent, evaluate=False)]
    if roots and 0 < (cube := sp.Mul(*(root**3 for root in roots))) <= LARGEST_UNDER_A_ROOT:
        found = [*(each for each in found if each not in roots), sp.Pow(cube, sp.Rational(1, 3), evaluate=False)]
    return found


def _product(expr: Expr) -> Node:
    coefficient, factors = expr.as_coeff_mul(rational=True)
    top = [] if abs(coefficient.p) == 1 else [t.number(abs(int(coefficient.p)))]
    bottom = [] if coefficient.q == 1 else [t.number(int(coefficient.q))]
    merged = _merged(factors)
    for factor in sorted(merged, key=_factor_order) if len(merged) > 1 else merged:
        if _is_reciprocal_of_e(factor):
            bottom.append(from_sympy(1 / factor))
        elif not factor.is_Pow:
            top.append(from_sympy(factor))
        elif factor.exp.is_Rational and factor.exp.p < 0:
            bottom.append(_power(factor.base, -factor.exp))
        else:
            top.append(_power(factor.base, factor.exp))
    size = t.Quotient(t.product(top), t.product(bottom)) if bottom else t.product(top)
    return t.Negative(size) if coefficient.p < 0 else size


def _is_reciprocal_of_e(expr: Expr) -> bool:
    """Or of a whole power of it."""
    return bool(isinstance(expr, sp.exp) and expr.args[0].is_Integer and expr.args[0] < 0)


def _power(base: Expr, exponent: Expr) -> Node:
    if isinstance(base, RealRoot) and exponent.is_Integer and exponent != 1:
        base, exponent = base.args[0], exponent / base.args[1]
    if exponent == 1:
        return from_sympy(base)
    tree = _radicand(base) if exponent.is_Rational and exponent.q % 2 == 0 else from_sympy(base)
    if exponent.is_Rational and exponent.p == 1 and exponent.q <= 3:
        return t.Root(tree, int(exponent.q))
    return t.Power(tree, from_sympy(exponent))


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


def as_column(values: Sequence[Expr]) -> Node:
    """One value stands alone."""
    return as_tree(values[0]) if len(values) == 1 else t.Matrix(tuple(map(as_tree, values)), 1)


@lru_cache(maxsize=4096)
def _presented(expr: Expr) -> Node:
    """Isolated roots are shown by their closed forms, and a constant that has none as one decimal."""
    roots = [atom for atom in expr.atoms() if hasattr(atom, "ball")]
    if not expr.free_symbols and any(root.closed_form is None for root in roots):
        return t.Implicit(expr if expr.is_Atom else roots[0].within(expr))
    if (shared := _shared_denominator(expr)) > 1:
        return t.Quotient(from_sympy(expr * shared), t.number(shared))
    tree = from_sympy(expr.xreplace({root: root.closed_form for root in roots if root.closed_form is not None}))
    return tree if expr.free_symbols else under_one_root(tree)


def _shared_denominator(expr: Expr) -> int:
    """Of a sum of letters such as `a/2 - c/2`, and otherwise 1."""
    terms = [term.as_coeff_Mul(rational=True) for term in expr.args] if expr.is_Add else []
    denominators = {int(number.q) for number, _ in terms}
    return denominators.pop() if len(denominators) == 1 and all(rest.is_Symbol for _, rest in terms) else 1


def under_one_root(node: Node) -> Node:
    """`√a √b` as `√(ab)`. That has a value in more places, so it is only for what is known to have one."""
    node = t.map_children(node, under_one_root)
    if not isinstance(node, t.Product | t.Quotient):
        return node
    sides = (node.top, node.bottom) if isinstance(node, t.Quotient) else (node, t.ONE)
    top, bottom = ([*side.factors] if isinstance(side, t.Product) else [side] for side in sides)
    roots = [each for each in top + bottom if isinstance(each, t.Root)]
    if len(roots) < 2 or any(root.index != roots[0].index for root in roots):
        return node
    above, below = ([each.of for each in side if isinstance(each, t.Root)] for side in (top, bottom))
    inside = t.Quotient(t.product(above), t.product(below)) if below else t.product(above)
    outside = t.product([*(each for each in top if each not in (*roots, t.ONE)), t.Root(inside, roots[0].index)])
    divisors = [each for each in bottom if each not in (*roots, t.ONE)]
    return t.Quotient(outside, t.product(divisors)) if divisors else outside

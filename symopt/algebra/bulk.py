"""How far a formula is from the form that a textbook would box."""

from __future__ import annotations

import math

from sympy import Expr

from symopt.algebra.terms import (
    Term,
    factors_of,
    has_fraction_in_bracket,
    is_polynomial,
    is_sum,
    shorthand,
)
from symopt.notation import tree as t
from symopt.notation.tree import Node
from symopt.reals.exact.polynomials import factors


def bulk(node: Node) -> float:
    """How far a formula is from one that a textbook would box: its length, and more for what looks unfinished."""
    return _bulk(node) * (0.6 if is_polynomial(node) or _has_repeated_factor(node) else 1)


def _has_repeated_factor(node: Node) -> bool:
    """A polynomial such as `(x - 1)(2x + 1)^2`, which is as finished as one that is multiplied out."""
    top, bottom = factors_of(node)
    return not bottom and any(map(has_sum_as_base, top)) and is_factored_polynomial(node)


def _bulk(node: Node, in_fraction: bool = False, in_bracket: bool = False) -> float:
    match node := shorthand(node) or node:
        case t.Negative(of):
            return _bulk(of, in_fraction, in_bracket) + 0.2
        case t.Sum(terms):
            inner = sum(_bulk(term.of if isinstance(term, t.Negative) else term, in_fraction, True) for term in terms)
            is_all_negative = all(isinstance(term, t.Negative) for term in terms)
            return inner + (0.9 if in_bracket else 0) + (0.5 if is_all_negative else 0)
        case t.Product(parts):
            return sum(_bulk(part, in_fraction, in_bracket) + _hidden_number(part) for part in parts)
        case t.Quotient(top, bottom):
            is_coefficient = isinstance(bottom, t.Number) and has_fraction_in_bracket(node)  # written in front
            inner = sum(_bulk(part, in_fraction or not is_coefficient, in_bracket) for part in (top, bottom))
            return inner + _hidden_number(top) + (4.3 if in_fraction else 0.3)
        case t.Power(t.Constant("e"), exponent):
            return 1 + _bulk(exponent)
        case t.Power(base, exponent):
            return _bulk(base, in_fraction) + (0.9 if t.rational(exponent) else _bulk(exponent))
        case t.Root(of):
            return 0.9 + _bulk(of, in_fraction)
    return 1 + sum(map(_bulk, t.children(node)))


def _hidden_number(node: Node) -> float:
    """A bracket such as `2x + 4` in a product looks unfinished."""
    if not is_sum(node):
        return 0
    leads = [next(iter(factors_of(term)[0]), t.ONE) for term in node.terms]
    numbers = [int(lead.value) if isinstance(lead, t.Number) else 1 for lead in leads]
    return 1.2 if math.gcd(*numbers) > 1 else 0


def has_sum_as_base(node: Node) -> bool:
    return isinstance(node, t.Power | t.Root) and isinstance(t.children(node)[0], t.Sum)


def shares_a_factor(expr: Expr) -> bool:
    """Whether two brackets have a factor in common that only factoring them will show."""
    bases = {base for term in expr.args if expr.is_Add for base in Term.of(term).powers} | set(Term.of(expr).powers)
    brackets = [base for base in bases if base.is_Add and base != expr]
    found = [factor for base in brackets for factor, _ in factors(base)[1]] if len(brackets) > 1 else []
    return len(found) > len(set(found))


def may_cancel(expr: Expr) -> bool:
    brackets = {base: n for base, n in Term.of(expr).powers.items() if base.is_Add and n.is_Rational}
    if len({bool(n > 0) for n in brackets.values()}) < 2:
        return False
    above, below = ({f for b, n in brackets.items() if n * side > 0 for f, _ in factors(b)[1]} for side in (1, -1))
    return any(factor.is_Add for factor in above & below)


def is_factored_polynomial(node: Node) -> bool:
    top, bottom = factors_of(node)
    bases = [f.base if isinstance(f, t.Power) and isinstance(f.exponent, t.Number) else f for f in top]
    return any(map(is_sum, bases)) and all(map(is_polynomial, bases)) and not any(map(t.names, bottom))

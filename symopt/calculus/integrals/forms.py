"""Between the formal expressions of the rules, and real formulas as a book writes them."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache

import sympy as sp
from sympy import Expr, Symbol

from symopt.calculus.integrals.proof import holds
from symopt.evidence import Unsettled
from symopt.notation import tree as t
from symopt.notation.from_sympy import from_sympy
from symopt.notation.shorthands import named
from symopt.notation.symbolic import RealRoot, real_power, to_sympy
from symopt.notation.tree import Node
from symopt.reals.conditions import Condition
from symopt.reals.exact.polynomials import factored, simplified, size
from symopt.reals.signs.positivity import Region, prove

MOST_TERMS = 300
HIGHEST_POWER = 16
LARGEST_FACTORED = 40
_OF_RECIPROCAL = {"acos": "asec", "asin": "acsc"}


def formal(expr: Expr) -> Expr:
    rooted = expr.replace(RealRoot, lambda of, index: of ** (1 / index))
    return rooted.replace(sp.log, lambda of: sp.log(of.args[0] if isinstance(of, sp.Abs) and of.free_symbols else of))


def real(expr: Expr) -> Expr:
    return expr.replace(lambda e: e.is_Pow and e.exp.is_Rational and e.exp.q > 2, lambda e: real_power(*e.args))


def has_high_power(expr: Expr) -> bool:
    powers = (each for each in expr.atoms(sp.Pow) if not each.base.is_Atom and not isinstance(each.base, sp.log))
    return any(each.exp.is_Rational and abs(each.exp) > HIGHEST_POWER for each in powers)


def is_never_negative(expr: Expr, region: Region) -> bool:
    try:
        return prove(real(expr), region, decide=False) is not None
    except Unsettled:
        return False


@lru_cache(maxsize=1024)
def _size(inner: Node, region: Region) -> Node:
    expr = to_sympy(inner)
    if isinstance(inner, t.Sum) and len(inner.terms) == 2 and _goes_second(*inner.terms):
        inner = t.Sum(inner.terms[::-1])
    has_root = any(isinstance(node, t.Root) for node in t.walk(inner))
    if is_never_negative(expr, region) or (has_root and holds(Condition(expr, ">="), region)):
        return inner
    return from_sympy(-expr) if expr.is_Add and is_never_negative(-expr, region) else t.Call("abs", (inner,))


def _goes_second(first: Node, second: Node) -> bool:
    """As in x + √(x^2 + 1), and sec x + tan x."""
    is_root = isinstance(first, t.Root) and isinstance(first.of, t.Sum) and isinstance(second, t.Name | t.Product)
    return is_root or (isinstance(second, t.Call) and second.name == "sec")


def written(expr: Expr, region: Region, integrand: Expr = sp.S.Zero) -> Node:
    """A logarithm gets bars unless it needs none. In a variable of which nothing is known, one given is left bare."""
    known = region.parameters
    given = {from_sympy(each) for each in integrand.atoms(sp.log) if known.isdisjoint(each.free_symbols)}

    def finished(node: Node) -> Node:
        inside = t.map_children(node, finished)
        match inside:
            case t.Call("ln", (inner,)) if node not in given:
                return t.Call("ln", (_size(inner, region),))
            case t.Call(name, (t.Quotient(top, bottom),)) if (
                name in _OF_RECIPROCAL and t.names(bottom) and not t.names(top)
            ):
                return named(_OF_RECIPROCAL[name], [bottom if top == t.ONE else t.Quotient(bottom, top)])
            case t.Call("atan" | "asin" as name, (inner,)):
                return t.Call(name, (_as_one_fraction(inner),))
        return inside

    tree = finished(from_sympy(expr))
    return t.Sum(tuple(sorted(tree.terms, key=_is_inverse_function))) if isinstance(tree, t.Sum) else tree


def _is_inverse_function(term: Node) -> bool:
    """Or a multiple of one. A book writes those last."""
    if isinstance(term, t.Negative | t.Product | t.Quotient):
        varying = [part for part in term.parts if t.names(part)]
        return len(varying) == 1 and _is_inverse_function(varying[0])
    return isinstance(term, t.Call) and term.name in ("ln", "asin", "acos", "atan")


def _as_one_fraction(inner: Node) -> Node:
    """(2x + 1)/√3, and not 2√3 (x + 1/2)/3."""
    expr = multiplied_out(to_sympy(inner))
    content, primitive = expr.as_content_primitive(radical=True)
    root, top = primitive.as_independent(*expr.free_symbols, as_Add=False)
    if not top.is_Add and not root.is_Pow:
        return inner
    above, below = (content * root).as_numer_denom()
    if not (divisor := below / above).as_numer_denom()[1] > 1:
        above, below = sp.S.One, divisor
    return from_sympy(above * top) if below == 1 else t.Quotient(from_sympy(above * top), from_sympy(below))


def terms_of(expr: Expr) -> list[Expr]:
    """In the order in which they are printed."""
    tree = from_sympy(expr)
    if not expr.is_Add or not isinstance(tree, t.Sum):
        return [expr]
    return sorted(expr.args, key=lambda term: tree.terms.index(from_sympy(term)))


def spread(factor: Expr, expr: Expr) -> Expr:
    return sp.Add(*(factor * term for term in sp.Add.make_args(expr)))


def multiplied_out(expr: Expr) -> Expr:
    """Its brackets, but not those in denominators, roots or functions. It stays as it is if that gives too much."""
    if expr.is_Add:
        return sp.Add(*map(multiplied_out, expr.args))
    total = sp.S.One
    for factor in sp.Mul.make_args(expr):
        is_bracket = factor.is_Pow and factor.base.is_Add and factor.exp.is_Integer and factor.exp > 0
        base, count = factor.args if is_bracket else (factor, 1)
        terms = sp.Add.make_args(multiplied_out(base) if base.is_Add else base)
        for _ in range(min(count, MOST_TERMS)):
            total = sp.Add(*(spread(term, total) for term in terms))
            if count * len(terms) > MOST_TERMS / 4 or len(sp.Add.make_args(total)) > MOST_TERMS:
                return expr
    return total


def tidied(value: Expr, x: Symbol) -> Expr:
    """It differs by a constant: constant terms are dropped, and so are constant divisors in a logarithm."""
    total = sp.Add(*(_with_bars(_up_to_a_constant(term, x)) for term in sp.Add.make_args(value)))
    varying = sp.Add(*(term for term in sp.Add.make_args(total) if term.has(x)))
    if varying.is_Add and not varying.is_polynomial(x) and size(varying) < LARGEST_FACTORED:
        with suppress(Unsettled):
            return short if size(short := factored(varying)) < 0.55 * size(varying) else varying
    return varying


def _up_to_a_constant(term: Expr, x: Symbol) -> Expr:
    coefficient, rest = term.as_independent(x, as_Add=False)
    if isinstance(rest, sp.atan) and isinstance(rest.args[0], sp.tan):
        return spread(coefficient, rest.args[0].args[0])
    if not isinstance(rest, sp.log):
        return term
    top, bottom = rest.args[0].as_numer_denom()
    if bottom == 1 and not top.is_Pow:
        return term
    above, below = (sp.factor_terms(side).as_independent(x, as_Add=False)[1] for side in (top, bottom))
    base, exponent = (above / below).as_base_exp()
    return coefficient * exponent * sp.log(base) if exponent.is_Rational else coefficient * sp.log(above / below)


def _with_bars(term: Expr) -> Expr:
    """sign(u) u is |u|."""
    powers = term.as_powers_dict()
    for sign in (base for base in powers if isinstance(base, sp.sign)):
        inner = sign.args[0]
        term *= sign ** (powers[sign] % 2 - powers[sign])
        if powers[sign] % 2 and (power := sp.S(powers.get(inner, 0))).is_Integer and power:
            term *= (sp.Abs(inner) / inner) ** sp.sign(power) / sign
    return term


def shortest(expr: Expr) -> Expr:
    """As it is, or else factored. A polynomial is multiplied out if that is not long."""
    if expr.is_polynomial():
        return simplified(expr)
    return min(expr, factored(expr), key=size) if expr.has(sp.Add) else expr

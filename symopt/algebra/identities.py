"""Moves that bring an equation down to one function of the unknown: identities, logarithms and squaring."""

from __future__ import annotations

import itertools

import sympy as sp
from sympy import Expr, Symbol

from symopt.algebra.equation import Equation, Rewritten, Unknown
from symopt.evidence import listed, maths, say
from symopt.notation.functions import BY_SYMPY_NAME
from symopt.notation.symbolic import table_formula
from symopt.reals.exact.polynomials import expanded


def _calls(expr: Expr, x: Symbol, *kinds: type) -> list[Expr]:
    return sorted((each for each in expr.atoms(*kinds) if each.has(x)), key=sp.default_sort_key)


def _by_identities(rule: str, equation: Equation, identities: dict[Expr, Expr]) -> Rewritten | None:
    if not identities:
        return None
    note = listed([maths("#1 = #2", *pair) for pair in identities.items()])
    return Rewritten(rule, (equation.replaced(identities),), note)


def by_definitions(equation: Equation, unknown: Unknown) -> Rewritten | None:
    """Tangents by sines and cosines, and hyperbolic functions by exponentials."""
    rows = ((call, BY_SYMPY_NAME.get(type(call).__name__)) for call in _calls(equation.expr, unknown.x, sp.Function))
    meanings = {call: table_formula(row.same_as, call.args[0]) for call, row in rows if row and row.same_as}
    return _by_identities("equation.definition", equation, meanings)


def double_angle(equation: Equation, unknown: Unknown) -> Rewritten | None:
    waves = _calls(equation.expr, unknown.x, sp.sin, sp.cos)
    identities = {}
    for wave, other in itertools.permutations(waves, 2):
        angle = other.args[0]
        if expanded(wave.args[0] - 2 * angle) != 0:
            continue
        sine, cosine = sp.sin(angle), sp.cos(angle)
        if isinstance(wave, sp.sin):
            identities[wave] = 2 * sine * cosine
        else:
            identities[wave] = 1 - 2 * sine**2 if isinstance(other, sp.sin) else 2 * cosine**2 - 1
    return _by_identities("equation.double-angle", equation, identities)


def _one_angle(expr: Expr, x: Symbol) -> tuple[Expr, Expr, sp.Poly] | None:
    """The sine and the cosine of an angle, if the expression is a polynomial in just those two."""
    waves = _calls(expr, x, sp.sin, sp.cos)
    if len(waves) != 2 or waves[0].args != waves[1].args:
        return None
    sine, cosine = sp.sin(*waves[0].args), sp.cos(*waves[0].args)
    polynomial = expr.as_poly(sine, cosine)
    return (sine, cosine, polynomial) if polynomial and not any(c.has(x) for c in polynomial.coeffs()) else None


def tangent(equation: Equation, unknown: Unknown) -> Rewritten | None:
    """Where all terms have the same degree. The cosine is not 0, or the sine would be too."""
    if (found := _one_angle(equation.expr, unknown.x)) is None:
        return None
    sine, cosine, polynomial = found
    degree = polynomial.total_degree()
    if not polynomial.is_homogeneous or unknown.signs.is_zero(polynomial.coeff_monomial(sine**degree)):
        return None
    divided = sp.Add(*(scale * sp.tan(*sine.args) ** n for (n, _), scale in polynomial.terms()))
    note = say("divide by #1, which is not 0 where this holds", cosine**degree)
    return Rewritten("equation.tangent", (Equation(divided),), note)


def pythagoras(equation: Equation, unknown: Unknown) -> Rewritten | None:
    if (found := _one_angle(equation.expr, unknown.x)) is None:
        return None
    sine, cosine, polynomial = found
    for place, (wave, other) in enumerate([(sine, cosine), (cosine, sine)]):
        if all(powers[place] % 2 == 0 for powers in polynomial.monoms()):
            rewritten = equation.expr.subs(wave**2, 1 - other**2)
            return Rewritten("equation.pythagoras", (Equation(rewritten),), maths("#1 = #2", wave**2, 1 - other**2))
    return None


def one_wave(equation: Equation, unknown: Unknown) -> Rewritten | None:
    """a sin u + b cos u as R sin(u + c)."""
    if (found := _one_angle(equation.expr, unknown.x)) is None or found[2].total_degree() != 1:
        return None
    sine, cosine, polynomial = found
    a, b, c = map(polynomial.coeff_monomial, (sine, cosine, 1))
    wave = unknown.signs.sign(a) * sp.sqrt(a**2 + b**2) * sp.sin(sine.args[0] + sp.atan(b / a), evaluate=False)
    return Rewritten("equation.one-wave", (Equation(wave, -c),), say("write the two waves as one"))


def combine_logarithms(equation: Equation, unknown: Unknown) -> Rewritten | None:
    constant, varying = equation.expr.as_independent(unknown.x, as_Add=True)
    terms = [term.as_coeff_Mul() for term in sp.Add.make_args(varying)]
    if len(terms) < 2 or not all(isinstance(rest, sp.log) for _, rest in terms):
        return None
    inside = sp.Mul(*(rest.args[0] ** scale for scale, rest in terms))
    combined = Equation(sp.log(inside, evaluate=False), -constant)
    return Rewritten("equation.log-laws", (combined,), say("combine the logarithms"), may_gain=True)


def take_logarithms(equation: Equation, unknown: Unknown) -> Rewritten | None:
    """Of two exponentials that are equal."""
    terms = sp.Add.make_args(equation.expr)
    positive = [term for term in terms if term.is_positive]
    negative = [-term for term in terms if term.is_negative]
    if not (len(terms) == 2 and len(positive) == len(negative) == 1):
        return None
    sides = [sp.expand_log(sp.log(side)) for side in (*positive, *negative)]
    if _calls(sp.Add(*sides), unknown.x, sp.log):
        return None
    return Rewritten("equation.logarithms", (Equation(*sides),), say("take logarithms of both sides"))


def square(equation: Equation, unknown: Unknown) -> Rewritten | None:
    """With the terms that hold one square root alone on the left."""
    roots = [each for each in _calls(equation.expr, unknown.x, sp.Pow) if each.exp.is_Rational and each.exp.q == 2]
    if not roots:
        return None
    own = [root for root in roots if root.base == roots[0].base]
    left = sp.Add(*(term for term in sp.Add.make_args(equation.expr) if set(sp.Mul.make_args(term)) & set(own)))
    apart = Equation(left, left - equation.expr)
    if left == 0 or apart.right == 0:
        return None
    if left.could_extract_minus_sign():
        apart = Equation(-apart.left, -apart.right)
    if apart != equation:
        return Rewritten("equation.isolate-root", (apart,), say("put the root on one side"))
    squared = Equation(sp.factor_terms(apart.left) ** 2, sp.expand(apart.right**2))
    return Rewritten("equation.square", (squared,), say("square both sides"), may_gain=True)


def without_absolute_value(equation: Equation, unknown: Unknown) -> Rewritten | None:
    if not (found := _calls(equation.expr, unknown.x, sp.Abs)):
        return None
    options = tuple(equation.replaced({found[0]: side * found[0].args[0]}) for side in (1, -1))
    note = say("#1 is #2 or #3", found[0], found[0].args[0], -found[0].args[0])
    return Rewritten("equation.abs-cases", options, note, may_gain=True)

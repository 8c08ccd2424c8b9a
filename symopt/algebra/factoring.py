"""Moves for sums, products and quotients: clear denominators, factor, split, and the quadratic formula."""

from __future__ import annotations

import math
from collections import defaultdict

import sympy as sp
from sympy import Expr, Symbol

from symopt.algebra.equation import Equation, Rewritten, Unknown
from symopt.algebra.forms import factored_form, product_of, school_factors
from symopt.algebra.undoing import isolated
from symopt.evidence import Phrase, listed, say
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.notation.tree import Node
from symopt.reals.bounds import float_intervals
from symopt.reals.exact.polynomials import Ring, coefficients, expanded, fraction


def _divisors(term: Expr, x: Symbol) -> list[Expr]:
    return [f for f in sp.Mul.make_args(term) if f.is_Pow and f.exp.is_negative and f.base.has(x)]


def clear_denominators(equation: Equation, unknown: Unknown) -> Rewritten | None:
    terms = sp.Add.make_args(equation.expr)
    bottoms = [1 / sp.Mul(*_divisors(term, unknown.x)) for term in terms]
    if all(bottom == 1 for bottom in bottoms):
        return None
    if len(terms) == 1:
        above = (f for f in sp.Mul.make_args(terms[0]) if f not in _divisors(terms[0], unknown.x))
        top = Equation(sp.Mul(*(f for f in above if not f.is_Rational)))
        return Rewritten("equation.numerator", (top,), say("a fraction is 0 only where its numerator is 0"))
    powers: dict[Expr, int] = {}
    for factor, power in (each for bottom in bottoms for each in school_factors(bottom)[1]):
        powers[factor] = max(power, powers.get(factor, 0))
    whole = sp.ilcm(1, *(term.as_coeff_Mul(rational=True)[0].q for term in terms))
    common = product_of(sp.Integer(whole), list(powers.items()))

    def multiplied(side: Expr) -> Expr:
        return sp.Add(*(factored_form(term * common) for term in sp.Add.make_args(side)))

    cleared = Equation(multiplied(equation.left), multiplied(equation.right))
    return Rewritten("equation.clear", (cleared,), say("multiply by #1, which is not 0", common))


def never_zero(expr: Expr, unknown: Unknown) -> Phrase | None:
    """What it is instead, if the signs of its parts or a discriminant show that."""
    direction = 1 if expr.is_Pow and expr.exp.has(unknown.x) else float_intervals.span(expr, unknown.signs.box).sign
    if direction:
        word = "positive" if direction > 0 else "negative"
        return say("#1 here" if unknown.x in unknown.signs.box else "always #1", word)
    match coefficients(expr, unknown.x) if expr.is_Add else None:
        case [c, b, a] if b != 0 and (discriminant := expanded(b**2 - 4 * a * c)).is_negative:
            return say("never 0, as its discriminant is #1", discriminant)
    return None


def rule_out(equation: Equation, unknown: Unknown) -> Rewritten | None:
    if not equation.expr.has(unknown.x):
        return None if unknown.signs.is_zero(equation.expr) else Rewritten("equation.impossible", ())
    if len(terms := coefficients(equation.expr, unknown.x) or []) == 2 and all(each.is_number for each in terms):
        return None  # its solution, and why that does not count, are plainer than its sign
    why = never_zero(equation.expr, unknown) if equation.right == 0 else None
    return Rewritten("equation.impossible", (), say("#1 is #2", equation.expr, why)) if why else None


def split(equation: Equation, unknown: Unknown) -> Rewritten | None:
    """A product is 0 where one of its factors is."""
    scale, rest = equation.left.as_independent(unknown.x, as_Add=False)
    if equation.right != 0 or not rest.is_Mul or unknown.signs.is_zero(scale):
        return None
    options, nonzero = [], defaultdict[Phrase, list[Expr]](list)
    for factor in sorted(rest.args, key=lambda each: (sp.count_ops(each.as_base_exp()[0]), sp.default_sort_key(each))):
        base = factor.base if factor.is_Pow and factor.exp.is_positive and factor.exp.is_number else factor
        if why := never_zero(factor, unknown) or never_zero(base, unknown):
            nonzero[why].append(factor)
        else:
            options.append(isolated(Equation(base), unknown) or Equation(base))
    reasons = [say("#1 #2 #3", listed(own), "are" if own[1:] else "is", why) for why, own in nonzero.items()]
    return Rewritten("equation.split", tuple(options), listed(reasons) if reasons else None)


def factor(equation: Equation, unknown: Unknown) -> Rewritten | None:
    constant, parts = school_factors(equation.expr)
    if sum(abs(power) for each, power in parts if each.has(unknown.x)) < 2:
        return None
    if (product := product_of(sp.Integer(constant.p), parts)) == equation.left or product.is_Add:
        return None
    if equation.right != 0:
        return collect(equation, unknown)
    return Rewritten("equation.factor", (Equation(product),), _how_factored(parts, unknown.x))


def _how_factored(parts: list[tuple[Expr, int]], x: Symbol) -> Phrase:
    """A cubic does not factor at sight."""
    sums = [(each, power) for each, power in parts if each.is_Add and each.has(x)]
    by_power = coefficients(sp.Mul(*(each**power for each, power in sums)), x) or []
    lines = [line for each, _ in sums if len(line := coefficients(each, x) or []) == 2]
    if len(by_power) < 4 or not lines or math.gcd(*(n for n, c in enumerate(by_power) if c != 0)) > 1:
        return say("factor")
    root = min((-b / a for b, a in lines), key=lambda each: (sp.count_ops(each), str(each).lstrip("-")))
    return say("factor: trying small values shows that $#1 = #2$ is a root", x, root)


def collect(equation: Equation, unknown: Unknown) -> Rewritten | None:
    """Everything on the left, multiplied out."""
    wide = sp.expand(equation.expr, power_exp=False, power_base=False, log=False, deep=False)
    if wide.is_polynomial(unknown.x):
        wide = expanded(wide)
        wide = -wide if (coefficients(wide, unknown.x) or [wide])[-1].could_extract_minus_sign() else wide
    if equation in (Equation(wide), isolated(Equation(wide), unknown)):
        return None
    if equation.expr not in (wide, -wide):
        return Rewritten("equation.collect", (Equation(wide),), say("multiply out, and collect terms"))
    note = say("change all signs") if equation.right == 0 else say("bring all terms to one side")
    return Rewritten("equation.collect", (Equation(wide),), note)


def clear_exponentials(equation: Equation, unknown: Unknown) -> Rewritten | None:
    top, bottom = fraction(equation.expr)
    if not bottom.has(unknown.x) or not never_zero(bottom, unknown):
        return None
    return Rewritten("equation.clear", (Equation(top),), say("multiply by #1, which is not 0", bottom))


def quadratic_formula(equation: Equation, unknown: Unknown) -> Rewritten | None:
    """Also for a quadratic in x^2, e^x, sin x and the like."""
    ring = Ring([equation.expr])
    top, bottom = ring.ratio(equation.expr)
    places = [n for n, kernel in enumerate(ring.kernels) if kernel.has(unknown.x)]
    if len(places) != 1 or places[0] in ring.used(bottom):
        return None
    by_power = [each / ring.expr(bottom) for each in ring.coefficients(top, places[0])]
    stride = math.gcd(*(n for n, each in enumerate(by_power) if each != 0))
    if not stride or len(by_power[::stride]) != 3 or unknown.signs.is_zero(by_power[-1]):
        return None
    (c, b, a), thing = by_power[::stride], ring.kernels[places[0]] ** stride
    discriminant = expanded(b**2 - 4 * a * c)
    if unknown.signs.sign(discriminant) < 0:
        return Rewritten("equation.impossible", (), say("the discriminant #1 is negative", discriminant))
    roots = (unknown.signs.tidy((-b + side * sp.sqrt(discriminant)) / (2 * a)) for side in (-1, 1))
    note = say("quadratic formula") if thing == unknown.x else say("quadratic formula, for #1", thing)
    shown = t.Relation((as_tree(thing), _formula(a, b, discriminant)), ("=",))
    return Rewritten("equation.quadratic", tuple(Equation(thing, root) for root in roots), note, shown)


def _formula(a: Expr, b: Expr, discriminant: Expr) -> Node:
    return t.Quotient(t.Sum((as_tree(-b), t.PlusMinus(t.Root(as_tree(discriminant))))), as_tree(2 * a))

"""Integrals over half the line, or all of it, whose values a course takes as known."""

from __future__ import annotations

import sympy as sp
from sympy import Expr, Symbol

from symopt.calculus.integrals.notation import over
from symopt.evidence import Step, chain, maths, say, step
from symopt.notation import tree as t
from symopt.notation.names import unused
from symopt.notation.symbolic import U, symbol, table_formula
from symopt.reals.exact.constants import Signs, vanishes
from symopt.reals.exact.polynomials import coefficients, simplified
from symopt.reals.line.sets import Interval

FROM_ZERO = {
    "sin(u)/u": sp.pi / 2,
    "sin(u)^2/u^2": sp.pi / 2,
    "(1 - cos(u))/u^2": sp.pi / 2,
    "sin(u^2)": sp.sqrt(2 * sp.pi) / 4,
    "cos(u^2)": sp.sqrt(2 * sp.pi) / 4,
    "cos(u)/(1 + u^2)": sp.pi / (2 * sp.E),
    "u sin(u)/(1 + u^2)": sp.pi / (2 * sp.E),
    "u/(e^u - 1)": sp.pi**2 / 6,
    "u^3/(e^u - 1)": sp.pi**4 / 15,
}
Known = tuple[Expr, Expr, Expr, Expr]  # c, k, g and the integral of g from 0 on, for a function c g(k x)


def known_integral(formula: Expr, x: Symbol, cell: Interval, signs: Signs) -> tuple[Expr, list[Step]] | None:
    """By moving and stretching the variable, term by term."""
    sides = [side for side, end in ((1, cell.high), (-1, cell.low)) if end.is_infinite]
    if not sides:
        return None
    finite_ends = [end for end in (cell.low, cell.high) if not end.is_infinite]
    centre = finite_ends[0] if finite_ends else _centre(formula, x)
    taken = {each.name for each in formula.free_symbols | centre.free_symbols}
    size = symbol(unused("t s", taken))
    halves = [formula.xreplace({x: centre + side * size}) for side in sides]
    halves = [half.replace(sp.exp, lambda power: sp.exp(sp.expand(power))) for half in halves]
    groups = [_terms(half, size, signs) for half in halves]
    if not all(groups):
        return None
    folded = sp.expand_mul(sp.Add(*halves))
    if not (terms := _terms(folded, size, signs) if folded != 0 else []) and folded != 0:
        return None
    is_plain = sides == [1] and centre == 0
    v, u = x if is_plain else size, symbol(unused("u v", taken))
    value = signs.tidy(sp.Add(*(c * area / k for c, k, _, area in terms)))
    whole, steps = over(folded.xreplace({size: v}), v, t.ZERO, sp.oo), []
    if not is_plain:
        moves = [maths("#1 = #2", x, centre + side * v) for side in sides]
        how = "Each half converges. Put #1 in one and #2 in the other, and add them:" if sides[1:] else "Put #1:"
        steps.append(step("integral.fold", say(how, *moves), chain(over(formula, x, cell.low, cell.high), whole)))
    for c, k, g, area in terms:
        own, standard = c * g.xreplace({U: k * v}), over(g.xreplace({U: u}), u, t.ZERO, sp.oo)
        text = say(
            "It is known that $#1 = #2$. So:" if k == 1 else "It is known that $#1 = #2$. With $#3 = #4$:",
            standard,
            area,
            u,
            k * v,
        )
        scaled = [] if c / k == 1 else [maths("#1 · #2", signs.tidy(c / k), area)]
        steps.append(
            step("integral.known", text, chain(over(own, v, t.ZERO, sp.oo), *scaled, signs.tidy(c * area / k)))
        )
    return value, steps


def _centre(formula: Expr, x: Symbol) -> Expr:
    """Of a Gaussian."""
    exponent = sp.Add(*(each.args[0] for each in formula.atoms(sp.exp)))
    by_power = coefficients(exponent, x) if exponent.has(x) else None
    return simplified(-by_power[1] / (2 * by_power[2])) if by_power and len(by_power) == 3 else sp.S.Zero


def _terms(formula: Expr, x: Symbol, signs: Signs) -> list[Known]:
    """Empty unless each is known."""
    if whole := _in_table(formula, x, signs):
        return [whole]
    parts = sp.Add.make_args(sp.expand(formula, power_exp=False, log=False))
    found = [_of_gamma(term, x, signs) or _in_table(term, x, signs) for term in parts]
    return [each for each in found if each] if all(found) else []


def _of_gamma(term: Expr, x: Symbol, signs: Signs) -> Known | None:
    """c x^s e^(-r x^m), where the gamma function has a closed form."""
    factors = sp.Mul.make_args(term)
    shift, exponent = sp.expand(sp.Add(*(f.args[0] for f in factors if isinstance(f, sp.exp)))).as_independent(
        x, as_Add=True
    )
    c, s = sp.Mul(*(f for f in factors if not isinstance(f, sp.exp))).as_coeff_exponent(x)
    rate, m = sp.factor_terms(-exponent).as_coeff_exponent(x)
    if c.has(x) or rate.has(x) or not (m.is_Rational and s.is_Rational and m > 0 and s > -1):
        return None
    if not (2 * (s + 1) / m).is_Integer or signs.sign(rate) <= 0:
        return None
    k = signs.tidy(rate ** (1 / m))
    return c * sp.exp(shift) / k**s, k, U**s * sp.exp(-(U**m)), sp.gamma((s + 1) / m) / m


def _in_table(term: Expr, x: Symbol, signs: Signs) -> Known | None:
    for call in sorted(term.atoms(sp.sin, sp.cos, sp.exp), key=sp.default_sort_key):
        rate, power = call.args[0].as_coeff_exponent(x)
        if rate.has(x) or power not in (1, 2) or signs.sign(rate) <= 0:
            continue
        k = rate ** (1 / power)
        for text, area in FROM_ZERO.items():
            own = table_formula(text, k * x)
            if not (c := simplified(term / own)).has(x) and vanishes(term - c * own):
                return c, k, table_formula(text, U), area
    return None

"""Equations in the sine and cosine of one angle, and the periods of functions."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from fractions import Fraction

import sympy as sp
from sympy import Expr, Symbol

from symopt.reals.exact import constants
from symopt.reals.exact.constants import CONSTANT_SIGNS, Signs, tidy
from symopt.reals.exact.implicit_numbers import Isolated
from symopt.reals.exact.polynomials import coefficients, derivative, expanded, fraction, in_core_functions, size

MOST_MULTIPLE = 12
Roots = Callable[[Expr, Symbol], list[Expr] | None]


def waves(expr: Expr, x: Symbol) -> list[Expr]:
    return sorted((wave for wave in expr.atoms(sp.sin, sp.cos) if wave.has(x)), key=sp.default_sort_key)


def common_angle(angles: list[Expr]) -> Expr | None:
    """The largest angle of which all are whole multiples."""
    ratios = [expanded(angle / angles[0]) for angle in angles]
    if not all(ratio.is_Rational for ratio in ratios):
        return None
    unit = sp.Rational(math.gcd(*(r.p for r in ratios)), math.lcm(*(r.q for r in ratios)))
    return angles[0] * unit if max(abs(ratio) for ratio in ratios) / unit <= MOST_MULTIPLE else None


def in_one_angle(expr: Expr, x: Symbol, sine: Symbol, cosine: Symbol) -> tuple[Expr, Expr] | None:
    """An angle, and the expression in its sine and cosine."""
    found = waves(expr, x)
    if not found:
        return None
    for angles in ([w.args[0] for w in found], [expanded(w.args[0]).as_independent(x, as_Add=True)[1] for w in found]):
        if (angle := common_angle(angles)) is not None:
            theta = sp.Dummy(real=True)
            multiples = {
                wave: sp.expand_trig(wave.func(expanded(own / angle) * theta + expanded(wave.args[0] - own)))
                for wave, own in zip(found, angles, strict=True)
            }
            return angle, expr.xreplace(multiples).xreplace({sp.sin(theta): sine, sp.cos(theta): cosine})
    return None


def on_circle(expr: Expr, sine: Symbol, cosine: Symbol) -> tuple[Expr, Expr] | None:
    """A and B, in the cosine alone, such that the numerator is A + B sine."""
    by_power = coefficients(fraction(expr)[0], sine)
    if by_power is None:
        return None
    even, odd = (sp.Add(*(c * (1 - cosine**2) ** n for n, c in enumerate(by_power[start::2]))) for start in (0, 1))
    return expanded(even), expanded(odd)


def angles_solving(even: Expr, odd: Expr, cosine: Symbol, roots: Roots, signs: Signs) -> list[Expr] | None:
    """The angles in one turn at which even + odd * sine is zero."""
    if odd == 0:
        norm = even
    elif even == 0:
        norm = odd * (1 - cosine**2)
    else:
        norm = even**2 - (1 - cosine**2) * odd**2
    cosines = roots(expanded(norm), cosine)
    if cosines is None:
        return None
    angles = []
    for c in cosines:
        if signs.sign(square := tidy(1 - c**2)) < 0:
            continue
        a, b = (signs.value_at(part, {cosine: c}) for part in (even, odd))
        for s in dict.fromkeys(signs.tidy(side * sp.sqrt(square)) for side in (1, -1)):
            if odd == 0 or (even == 0 and (s == 0 or signs.is_zero(b))) or signs.is_zero(a + b * s):
                angles.append(_angle(s, c, signs))
    return angles


def _angle(sine: Expr, cosine: Expr, signs: Signs) -> Expr:
    """In its plainest form."""
    if not (sine + cosine).free_symbols:
        turns = math.atan2(constants.to_float(sine), constants.to_float(cosine)) / math.pi
        near = Fraction(turns).limit_denominator(48)
        guess = sp.Rational(near) * sp.pi
        if abs(near - turns) < 1e-12 and signs.is_zero(sp.cos(guess) - cosine):
            return guess
    right = signs.sign(cosine) > 0
    forms = [
        sp.asin(sine) if right else sp.pi - sp.asin(sine),
        signs.sign(sine) * sp.acos(cosine),
        sp.atan(signs.tidy(sine / cosine)) + (0 if right else sp.pi),
    ]
    return min(forms, key=lambda form: (form.has(Isolated), size(form)))


def period(exprs: Iterable[Expr], x: Symbol, signs: Signs = CONSTANT_SIGNS) -> Expr | None:
    """A common period, if x occurs in them only in sines and cosines of linear angles."""
    rates = []
    for expr in map(in_core_functions, exprs):
        linear = [wave for wave in waves(expr, x) if derivative(wave.args[0], x).free_symbols <= signs.parameters]
        if expr.xreplace({wave: sp.Dummy() for wave in linear}).has(x):
            return None
        rates += [derivative(wave.args[0], x) for wave in linear]
    rate = common_angle(rates) if rates else None
    return 2 * sp.pi / (direction * rate) if rate is not None and (direction := signs.sign(rate)) else None

"""Moves for an equation that holds the unknown in one place: isolate it, and undo what was done to it."""

from __future__ import annotations

import sympy as sp
from sympy import Expr

from symopt.algebra.equation import Equation, Rewritten, Unknown
from symopt.evidence import Phrase, say
from symopt.notation.functions import BY_SYMPY_NAME
from symopt.notation.symbolic import RealRoot, table_formula
from symopt.reals.exact.polynomials import expanded
from symopt.reals.line.sets import K

ROOTS = {2: "square", 3: "cube"}
RECIPROCALS = {sp.sec: sp.cos, sp.csc: sp.sin, sp.cot: sp.tan}


def isolated(equation: Equation, unknown: Unknown) -> Equation | None:
    """With the one thing that holds the unknown alone on the left."""
    constant, varying = equation.expr.as_independent(unknown.x, as_Add=True)
    if varying.is_Add and (collected := sp.factor_terms(varying)).is_Mul:
        varying = collected
    scale, thing = varying.as_independent(unknown.x, as_Add=False)
    if thing.is_Add or thing.is_Mul or not thing.has(unknown.x) or unknown.signs.is_zero(scale):
        return None
    if constant == 0 and thing.is_Pow and thing.exp.is_Integer and thing.exp > 0:
        return Equation(thing.base)
    value = -constant / scale
    return Equation(thing, expanded(value) if value.has(K) else unknown.signs.tidy(value))


def isolate(equation: Equation, unknown: Unknown) -> Rewritten | None:
    found = isolated(equation, unknown)
    if not found or found == equation:
        return None
    constant, varying = equation.expr.as_independent(unknown.x, as_Add=True)
    if equation.left.has(unknown.x) and equation.right.has(unknown.x):
        side = -1 if varying.could_extract_minus_sign() else 1
        return Rewritten("equation.gather", (Equation(side * varying, -side * constant),), say("collect terms"))
    return Rewritten("equation.isolate", (found,))


def undo(equation: Equation, unknown: Unknown) -> Rewritten | None:
    thing, value = equation.left, equation.right
    if value.has(unknown.x):
        return None
    if isinstance(thing, sp.exp) or (thing.is_Pow and not thing.base.has(unknown.x)):
        return _logarithms(thing, value, unknown)
    if thing.is_Pow and not thing.exp.has(unknown.x):
        return _roots(thing, value, unknown)
    if isinstance(thing, RealRoot):
        return _raised(thing.args[0], value, thing.args[1], unknown)
    if isinstance(thing, sp.Abs):
        return _both_signs("equation.abs", thing, thing.args[0], value, None, unknown)
    if isinstance(thing, sp.sin | sp.cos | sp.tan | sp.sec | sp.csc | sp.cot):
        return _angles(thing, value, unknown)
    known = BY_SYMPY_NAME.get(type(thing).__name__)
    if not known or not known.inverse:
        return None
    inner = Equation(thing.args[0], unknown.signs.tidy(table_formula(known.inverse, value)))
    is_logarithm = isinstance(thing, sp.log)
    note = say("exponentiate both sides") if is_logarithm else say("apply #1 to both sides", known.inverse[:-3])
    return Rewritten("equation.invert", (inner,), note, may_gain=not is_logarithm)


def _impossible(why: Phrase) -> Rewritten:
    return Rewritten("equation.impossible", (), why)


def _logarithms(power: Expr, value: Expr, unknown: Unknown) -> Rewritten:
    base, exponent = power.as_base_exp()
    if unknown.signs.sign(value) <= 0:
        return _impossible(say("#1 is always positive", power))
    solved = Equation(exponent, unknown.signs.tidy(sp.log(value) / sp.log(base)))
    return Rewritten("equation.logarithms", (solved,), say("take logarithms"))


def _roots(power: Expr, value: Expr, unknown: Unknown) -> Rewritten | None:
    base, n = power.args
    direction = unknown.signs.sign(value)
    if not direction:
        return Rewritten("equation.isolate", (Equation(base),)) if unknown.signs.sign(n) > 0 else None
    if not n.is_Integer:
        return (
            _raised(base, value, 1 / n, unknown) if direction > 0 else _impossible(say("#1 is never negative", power))
        )
    size = (direction * value) ** (1 / n)
    note = say("take the #1 root", ROOTS.get(int(n), f"{n}th"))
    if n % 2:
        return Rewritten("equation.root", (Equation(base, direction * unknown.signs.tidy(size)),), note)
    return _both_signs("equation.root", power, base, direction * unknown.signs.tidy(size), note, unknown)


def _raised(base: Expr, value: Expr, exponent: Expr, unknown: Unknown) -> Rewritten:
    note = (
        say("#1 both sides", ROOTS[exponent])
        if exponent in ROOTS
        else say("raise both sides to the power #1", exponent)
    )
    return Rewritten("equation.power", (Equation(base, unknown.signs.tidy(value**exponent)),), note)


def _both_signs(rule: str, whole: Expr, inner: Expr, size: Expr, note: Phrase | None, unknown: Unknown) -> Rewritten:
    if unknown.signs.sign(size) < 0:
        return _impossible(say("#1 is never negative", whole))
    return Rewritten(rule, tuple(dict.fromkeys([Equation(inner, -size), Equation(inner, size)])), note)


def _angles(wave: Expr, value: Expr, unknown: Unknown) -> Rewritten:
    (angle,), signs = wave.args, unknown.signs
    if isinstance(wave, sp.cot) and signs.is_zero(value):
        return Rewritten("equation.reciprocal", (Equation(sp.cos(angle)),))
    if type(wave) in RECIPROCALS:
        if signs.is_zero(value):
            return _impossible(say("#1 is never 0", wave))
        return Rewritten("equation.reciprocal", (Equation(RECIPROCALS[type(wave)](angle), signs.tidy(1 / value)),))
    if not isinstance(wave, sp.tan) and signs.sign(1 - value**2) < 0:
        return _impossible(say("#1 lies between $-1$ and $1$", wave))
    if isinstance(wave, sp.tan):
        angles = [sp.atan(value) + sp.pi * K]
    elif value == 0:
        angles = [sp.pi * K if isinstance(wave, sp.sin) else sp.pi / 2 + sp.pi * K]
    else:
        first = sp.asin(value) if isinstance(wave, sp.sin) else sp.acos(value)
        second = sp.pi - first if isinstance(wave, sp.sin) else -first
        angles = [each + 2 * sp.pi * K for each in ([first] if value**2 == 1 else [first, second])]
    return Rewritten("equation.angles", tuple(Equation(angle, each) for each in angles), say("for any integer $k$"))

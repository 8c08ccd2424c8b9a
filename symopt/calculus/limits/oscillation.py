"""Sequences along which a formula that oscillates has a limit."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import sympy as sp
from sympy import Expr

from symopt.calculus.limits.approach import Approach, is_infinite
from symopt.calculus.limits.rewriting import by_sine_and_cosine
from symopt.evidence import Phrase, Step, Unsettled, say, step
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.notation.names import unused
from symopt.notation.symbolic import symbol
from symopt.reals.conditions import Constraint
from symopt.reals.exact.polynomials import expanded
from symopt.reals.line import trigonometric
from symopt.reals.line.inversion import undone

PHASES = [sp.Rational(n, 4) * sp.pi for n in (0, 2, 4, 6, 1, 3, 5, 7)]


@dataclass(frozen=True)
class Subsequence:
    """The points at which an angle that grows without bound has one phase, and the limit along them."""

    points: Phrase
    value: Expr


def subsequences(expr: Expr, domain: Sequence[Constraint], way: Approach) -> Iterator[Subsequence]:
    """For one side. The angle is continuous there, so it takes each phase again and again."""
    expr = by_sine_and_cosine(expr)
    waves = [wave for wave in trigonometric.waves(expr, way.x) if is_infinite(way.value(wave.args[0]))]
    angle = trigonometric.common_angle([wave.args[0] for wave in waves]) if waves else None
    if angle is None or angle.has(sp.sign, sp.Piecewise):
        return
    n = symbol(unused("n k m", {each.name for each in expr.free_symbols}))
    for phase in PHASES:
        fixed = _at_phase(waves, angle, phase)
        formula = expr.xreplace(fixed)
        try:
            if formula.has(sp.zoo, sp.nan, sp.I) or not way.meets(c.replaced(fixed) for c in domain):
                continue
            yield Subsequence(
                _points(angle, phase + 2 * sp.pi * n * sp.sign(way.value(angle)), n, way), way.limit(formula)
            )
        except Unsettled:
            continue


def _at_phase(waves: list[Expr], angle: Expr, phase: Expr) -> dict[Expr, Expr]:
    """The value of every trigonometric function of the waves' angles, since the domain may hold any of them."""
    functions = (sp.sin, sp.cos, sp.tan, sp.cot, sp.sec, sp.csc)
    return {f(wave.args[0]): f(expanded(wave.args[0] / angle) * phase) for wave in waves for f in functions}


def _points(angle: Expr, turns: Expr, n: Expr, way: Approach) -> Phrase:
    term = undone(angle, way.x, turns, lambda base: way.sign(base) or 0)
    return say("$#1 = #2$, for large whole #3,", *((angle, turns) if term is None else (way.x, term)), n)


def two_sequences(tree: t.Node, expr: Expr, domain: Sequence[Constraint], way: Approach) -> Step | None:
    """Shows that there is no limit from this side."""
    found: list[Subsequence] = []
    for each in subsequences(expr, domain, way):
        if other := next((earlier for earlier in found if way.differ(earlier.value, each.value)), None):
            text = say(
                "As #1, #2 oscillates. Along the points #3 it tends to #4, but along #5 it tends to #6."
                " Two sequences give different values, so there is no limit.",
                way.shown, tree, other.points, as_tree(other.value), each.points, as_tree(each.value),
            )  # fmt: skip
            return step("limit.oscillation", text)
        found.append(each)
    return None

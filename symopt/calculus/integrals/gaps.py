"""A formula may fail where the integrand is continuous. It is then rewritten, or joined from pieces."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import sympy as sp
from sympy import Expr, Symbol

from symopt.algebra.forms import factored_form
from symopt.calculus.integrals.forms import multiplied_out
from symopt.calculus.integrals.identity import WAVES
from symopt.calculus.profile import Profile
from symopt.evidence import Unsettled
from symopt.reals.bounds.balls import Undefined
from symopt.reals.conditions import Condition
from symopt.reals.exact.constants import tidy
from symopt.reals.exact.polynomials import coefficients, expanded, factored, factors, in_core_functions
from symopt.reals.line import trigonometric
from symopt.reals.line.cells import Line, Piece
from symopt.reals.line.limits import End, limit
from symopt.reals.line.sets import Interval, PointSet
from symopt.reals.problem import Problem
from symopt.reals.signs.positivity import Region


def zeros_in_domain(formula: Expr, problem: Problem) -> list[Expr] | None:
    """None unless they are known, and finitely many."""
    profile = Profile(problem)
    with suppress(Unsettled):
        return _zeros(formula, profile)
    with suppress(Unsettled):
        edges = [each.expr if isinstance(each, Condition) else profile.x for each in problem.natural]
        if (period := trigonometric.period([formula, *edges], profile.x, problem.signs)) is not None:
            window = Profile(replace(problem, stated=()), Interval(-period / 16, period))
            return None if _zeros(formula, window) else []
    return None


def _zeros(formula: Expr, profile: Profile) -> list[Expr]:
    line = profile.line
    cells = line.domain([Condition(formula, "=")], line.domain(profile.problem.natural, profile.stated))
    found = PointSet.of(cells)
    if not found.is_finite:
        raise Unsettled("#1 is zero on a whole interval", formula)
    return found.points


def gapless_forms(value: Expr, x: Symbol, signs: Region) -> Iterator[Expr]:
    """Each has the same derivative, and may have a value where tangents and secants have none."""
    tangents = {each for each in value.atoms(sp.tan) if each.has(x)}
    terms = sp.Add.make_args(value)
    if len(tangents) == 1:
        tangent = tangents.pop()
        terms = sp.Add.make_args(sp.Add(*(_without_tangent(term, tangent, x, signs) for term in terms)))
    waves = [term for term in terms if term.has(*WAVES) and not term.has(sp.log, sp.atan, sp.sign)]
    others, fractions = sp.Add(*terms) - sp.Add(*waves), in_core_functions(sp.Add(*waves))
    yield others + factored(fractions)
    for angle in {wave.args[0] for wave in fractions.atoms(sp.sin, sp.cos)}:
        for kept, other in itertools.permutations((sp.sin(angle), sp.cos(angle))):
            mirrored = fractions.xreplace({other: -other})
            halves = (
                factored(half).subs(other**2, 1 - kept**2)
                for half in (fractions + mirrored, (fractions - mirrored) / other)
            )
            even, odd = map(factored, halves)
            yield others + even / 2 + factored_form(odd * other / 2)


def _without_tangent(term: Expr, tangent: Expr, x: Symbol, signs: Region) -> Expr:
    coefficient, rest = term.as_independent(x, as_Add=False)
    angle, u = tangent.args[0], sp.Dummy("u", real=True)
    if not isinstance(rest, sp.log | sp.atan) or (inner := rest.args[0].xreplace({tangent: u})).has(x):
        return term
    if isinstance(rest, sp.log):
        parts = factors(inner.xreplace({u: sp.sin(angle) / sp.cos(angle)}))[1]
        logs = (power * sp.log(_on_circle(factor, angle)) for factor, power in parts if factor.has(x))
        return sp.Add(*(coefficient * each for each in logs))
    found = coefficients(inner, u)
    if found is None or len(found) != 2 or not (side := signs.strict_sign(found[1])):
        return term
    return coefficient * side * angle + coefficient * side * _turn_beyond(side * found[1], side * found[0], angle)


def _on_circle(expr: Expr, angle: Expr) -> Expr:
    return sp.S.One if expr == sp.sin(angle) ** 2 + sp.cos(angle) ** 2 else expr


def _turn_beyond(a: Expr, b: Expr, angle: Expr) -> Expr:
    """arctan(a tan h + b) - h for a > 0, up to a constant: the argument of 1 + w e^(-2ih), where |w| < 1."""
    if a == 1 and b == 0:
        return sp.S.Zero
    p, q, level = 1 - a**2 + b**2, 2 * a * b, (1 + a) ** 2 + b**2  # w = (p + iq)/level
    scale = p if p != 0 else q
    p, q, level = (tidy(each / scale) for each in (p, q, level))
    sine, cosine = sp.sin(2 * angle), sp.cos(2 * angle)
    return sp.atan((q * cosine - p * sine) / (level + p * cosine + q * sine))


def joined(pieces: Sequence[Piece], problem: Problem) -> tuple[Expr, list[Piece]]:
    """One function from formulas on open cells, and those formulas with the constants that make it continuous."""
    shifted, line = [pieces[0]], Profile(problem).line
    for cell, formula in pieces[1:]:
        before, earlier = shifted[-1]
        if before.high == cell.low:
            left, right = _limit(earlier, before.ends[1], line), _limit(formula, cell.ends[0], line)
            if left.is_finite is not False and right.is_finite is not False:
                formula += line.signs.tidy(left - right)
        shifted.append((cell, formula))
    pairs = zip([None, *shifted], [*shifted, None], strict=True)
    found = (case for before, after in pairs for case in _cases(before, after, line))
    cases = [(value, at) for value, at in found if not isinstance(at, sp.Eq) or problem.contains((at.rhs,))]
    return sp.Piecewise(*cases, (shifted[-1][1], True)), shifted


def _limit(formula: Expr, end: End, line: Line) -> Expr:
    return limit(formula, {line.x: end.path()}, line.signs)


def _reaches(formula: Expr, at: Expr, value: Expr, line: Line) -> bool:
    try:
        return line.signs.is_zero(line.value(formula, at) - value)
    except Undefined:
        return False


def _cases(before: Piece | None, after: Piece | None, line: Line) -> Iterator[tuple[Expr, Expr]]:
    """The case for the earlier piece, and one for each end here at which no formula gives the limit."""
    x = line.x
    is_joint = before is not None and after is not None and before[0].high == after[0].low
    if before is not None and (at := before[0].high) != sp.oo:
        formula, value = before[1], _limit(before[1], before[0].ends[1], line)
        is_reached = value.is_finite is not False and _reaches(formula, at, value, line)
        if after is not None:
            yield formula, (x <= at if is_reached else x < at)
        if value.is_finite is not False:
            if not is_reached and not (is_joint and after is not None and _reaches(after[1], at, value, line)):
                yield value, sp.Eq(x, at)
            if is_joint:
                return
    if after is not None and (at := after[0].low) != -sp.oo:
        value = _limit(after[1], after[0].ends[0], line)
        if value.is_finite is not False and not _reaches(after[1], at, value, line):
            yield value, sp.Eq(x, at)


def with_bars(pieces: Sequence[Piece], x: Symbol) -> Expr | None:
    """Pieces that meet, and differ by polynomials, as one formula with absolute values."""
    total = multiplied_out((pieces[0][1] + pieces[-1][1]) / 2)
    for (before, left), (after, right) in itertools.pairwise(pieces):
        gap = (x - after.low).as_content_primitive()[1]
        if before.high != after.low or not (multiple := expanded((right - left) / (2 * gap))).is_polynomial(x):
            return None
        total += sp.Mul(*factored(multiple).as_coeff_Mul(), sp.Abs(gap))
    return sp.Add(*(term for term in sp.Add.make_args(total) if term.has(x)))

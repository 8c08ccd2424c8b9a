"""Convexity in one variable: the sign of the second derivative on each piece, and the slopes at each joint."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

import sympy as sp
from sympy import Expr

from symopt.calculus.derivatives.smoothness import may_jump
from symopt.calculus.periodic import shown_part
from symopt.calculus.profile import Profile
from symopt.calculus.working.one_variable import (
    MOST_COLUMNS,
    domain_steps,
    has_one_formula,
    signs_in_words,
    slope_steps,
    table_of_signs,
    zero_steps,
)
from symopt.evidence import Step, Table, Unsettled, say, step
from symopt.reals.bounds import float_intervals
from symopt.reals.exact.constants import between
from symopt.reals.line import trigonometric
from symopt.reals.line.sets import Interval
from symopt.reals.signs.positivity import prove

_SIGNS = {1: "positive", -1: "negative", 0: "zero"}
MOST_SAMPLES = 4


@dataclass(frozen=True)
class Bend:
    """How the graph bends on a cell: a set of the signs 1 (upwards) and -1 that occur there."""

    cell: Interval
    signs: frozenset[int]
    note: object = None
    partly_flat: bool = False
    is_strict: bool = False  # whether the second derivative has one sign all over an open cell
    is_jump: bool = False


def bends(profile: Profile) -> list[Bend]:
    found = []
    for piece in profile.pieces:
        cell, formula = piece
        if cell.is_point:
            found.append(_at_joint(profile, cell, formula))
        elif sign := _plain_sign(profile, cell, profile.slope(formula, 2)):
            is_strict = float_intervals.span(profile.slope(formula, 2), {profile.x: cell.span}).nonzero
            note = _SIGNS[sign] if is_strict else "never " + _SIGNS[-sign]
            found.append(Bend(cell, frozenset({sign}), note, bool(profile.problem.parameters), is_strict))
        else:
            signed = profile.line.signed_by(profile.slope(formula, 2), cell, profile.zeros(piece, 2))
            found += [
                Bend(part, frozenset({sign} - {0}), None if part.is_point else _SIGNS[sign], not sign, bool(sign))
                for part, sign in signed
            ]
    return found


def is_bent(profile: Profile, cell: Interval, curvature: Expr) -> bool:
    """Whether some point shows, for all the parameters, that the second derivative has only isolated zeros on the cell.

    Raises `Unsettled` where that depends on them.
    """
    doubts, at = [], cell.sample
    for _ in range(MOST_SAMPLES):
        try:
            if not profile.problem.signs.is_zero(profile.line.value(curvature, at)):
                return True
        except Unsettled as doubt:
            doubts.append(doubt)
        at = between(at, cell.high)
    if doubts:
        raise doubts[0]
    return False


def require_bent(profile: Profile, found: Iterable[Bend]) -> None:
    """Parameters that made a piece straight would make it both convex and concave."""
    for bend in (bend for bend in found if bend.partly_flat and bend.signs and not bend.cell.is_point):
        formula = next(formula for cell, formula in profile.open_pieces if cell == bend.cell)
        if not is_bent(profile, bend.cell, profile.slope(formula, 2)):
            raise Unsettled("it could not be decided whether the graph is straight on #1", bend.cell)


def _plain_sign(profile: Profile, cell: Interval, curvature: Expr) -> int:
    """A sign that the second derivative has except at isolated points, if that is easily shown."""
    signs = profile.problem.signs
    if curvature == 0 or (not profile.problem.parameters and not is_bent(profile, cell, curvature)):
        return 0
    values = float_intervals.span(curvature, {**signs.box, profile.x: cell.span})
    if values.low >= 0 or values.high <= 0:
        return 1 if values.low >= 0 else -1
    if not profile.problem.parameters:
        return _repeating_sign(profile, cell, curvature)
    region = signs.where(*profile.line.inside(cell))
    return next((side for side in (1, -1) if prove(side * curvature, region)), 0)


def _repeating_sign(profile: Profile, cell: Interval, curvature: Expr) -> int:
    """On an unbounded piece, one period shows every sign of a second derivative that repeats."""
    is_unbounded = cell.low == -sp.oo or cell.high == sp.oo
    if not is_unbounded or (period := trigonometric.period([curvature], profile.x)) is None:
        return 0
    found = {sign for _, sign in profile.line.signed(curvature, Interval(sp.S.Zero, period))} - {0}
    return found.pop() if len(found) == 1 else 0


def _at_joint(profile: Profile, cell: Interval, value: Expr) -> Bend:
    at, compare = cell.low, profile.problem.signs.compare
    neighbours = profile.neighbours(at)
    jumps = [
        compare(value, profile.limit(formula, end)) for end, formula in neighbours if may_jump(profile.problem.expr)
    ]
    if any(jumps):
        return Bend(cell, frozenset(jumps if len(neighbours) == 1 else (1, -1)), "a jump", is_jump=True)
    if len(neighbours) < 2:
        return Bend(cell, frozenset())
    left, right = (profile.limit(profile.slope(formula), end) for end, formula in neighbours)
    # An infinite slope on both sides is a vertical tangent, which no convex or concave graph has inside its domain.
    signs = {1, -1} if left == right and left.is_infinite else {compare(right, left)} - {0}
    return Bend(cell, frozenset(signs), say("the slope goes from #1 to #2", left, right))


def bend_steps(profile: Profile, found: list[Bend]) -> list[Step]:
    steps, name = domain_steps(profile) + slope_steps(profile, 2), profile.problem.label(primes=2)
    is_cut = sum(not bend.cell.is_point for bend in found) > len(profile.open_pieces)
    found = [replace(bend, cell=cell) for bend in found if (cell := shown_part(profile, bend.cell))]
    rows = tuple((bend.cell.low if bend.cell.is_point else bend.cell, bend.note) for bend in found if bend.note)
    if len(rows) == 1:
        return [*steps, step("convex.sign", say("#1 is #2 on #3.", name, rows[0][1], rows[0][0]))]
    stretches = [bend for bend in found if not bend.cell.is_point]
    shown, finding = Table((profile.x, name), rows), None
    with suppress(Unsettled):
        if is_cut:
            steps += zero_steps(profile, 2)
        is_smooth = all(bend.is_strict for bend in stretches) and not any(b.signs for b in found if b.cell.is_point)
        if has_one_formula(profile) and is_smooth and len(stretches) <= MOST_COLUMNS:
            signed = [(bend.cell, min(bend.signs)) for bend in stretches]
            shown = table_of_signs(profile, 2, signed, {1: "convex", -1: "concave"})
            finding = signs_in_words(name, signed)
    return [*steps, Step("convex.sign", say("Find the sign of #1 on each interval:", name), (shown,), finding=finding)]


def convex_intervals(found: list[Bend], sign: int) -> list[Interval]:
    """The longest intervals on which the graph never bends against the sign."""
    runs: list[Interval] = []
    points = {bend.cell.low: bend for bend in found if bend.cell.is_point}

    def belongs(at: Expr) -> bool:
        return at in points and (not points[at].is_jump or points[at].signs == {sign})

    for bend in (bend for bend in found if not bend.cell.is_point and -sign not in bend.signs):
        low, high = bend.cell.low, bend.cell.high
        if runs and runs[-1].high == low and low in points and -sign not in points[low].signs:
            low = runs.pop().low
        runs.append(Interval(low, high, belongs(low), belongs(high)))
    return runs

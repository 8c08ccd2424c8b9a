"""What a stationary point is: by the second-derivative test, and by other means where that is inconclusive."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import sympy as sp
from sympy import Expr

from symopt.calculus.derivatives import differentiation, smoothness
from symopt.calculus.profile import Profile, profile_of
from symopt.calculus.results import Kind
from symopt.calculus.stationary.definiteness import Inertia, inertia
from symopt.calculus.stationary.one_variable import FLAT, kind_by_sides
from symopt.evidence import Phrase, Step, Table, Unsettled, equation, maths, say, step
from symopt.notation.names import unused
from symopt.notation.symbolic import symbol
from symopt.reals.bounds import float_intervals
from symopt.reals.conditions import Condition, natural_domain, smooth_domain
from symopt.reals.exact.constants import Signs, tidy
from symopt.reals.exact.polynomials import derivative, factored, factors, simplified
from symopt.reals.line.limits import T, final_sign
from symopt.reals.line.series import TooCoarse
from symopt.reals.problem import Point, Problem
from symopt.reals.signs.positivity import prove
from symopt.reals.systems.solutions import Locus, determinant, solve

Kinds = list[tuple[Locus | Point, Kind | Phrase]]
_BY_SIGN = {1: Kind.MINIMUM, -1: Kind.MAXIMUM, 0: Kind.INCONCLUSIVE}
_SIGN = {1: ">", -1: "<", 0: "="}
MOST_CORRECTIONS = 5
FAR = sp.Integer(2**60)
ALONG, ACROSS = sp.Rational(1, 2**16), sp.Rational(1, 2**400)


def hessian_at(problem: Problem, point: Point) -> sp.Matrix:
    count = len(point)
    pairs = itertools.combinations_with_replacement(range(count), 2)
    at = problem.at(point)
    entries = {
        (i, j): differentiation.differentiate(problem, (problem.variables[i], problem.variables[j]))[0]
        for i, j in pairs
    }
    values = {place: problem.signs.value_at(entry, at) for place, entry in entries.items()}
    return sp.ImmutableMatrix(count, count, lambda i, j: values[min(i, j), max(i, j)])


def second_derivative_test(problem: Problem, point: Point) -> tuple[Kind, list[Step]]:
    signs, place = problem.signs, problem.named(point)
    if len(point) == 1:
        value = differentiation.value_at(problem, problem.variables * 2, point)
        sign = signs.sign(value)
        shown = maths(f"#1 = #2 {_SIGN[sign]} 0" if sign else "#1 = #2", problem.label(point, 2), value)
        return _BY_SIGN[sign], [step("kind.test", say("#1, so #2.", shown, _verdict(_BY_SIGN[sign], place)))]
    if not smoothness.is_smooth_at(problem, point):
        raise Unsettled("the Hessian is not found where the formula changes, as at #1", place)
    matrix = hessian_at(problem, point)
    kind, why = kind_by_hessian(matrix, signs)
    entries = equation(maths("∇^{2}#1", problem.label(point)), matrix.applyfunc(tidy))
    verdict = step("kind.test", say("#1, so #2.", why, _verdict(kind, place)))
    return kind, [step("kind.hessian", say("At #1 the Hessian is", place), entries), verdict]


def kind_by_hessian(matrix: sp.Matrix, signs: Signs) -> tuple[Kind, Phrase]:
    if matrix.rows == 2:
        det = determinant(matrix.tolist())
        if not (sign := signs.sign(det)):
            return Kind.INCONCLUSIVE, say("Its determinant is $#1$", 0)
        why = say(f"Its determinant is $#1 {_SIGN[sign]} 0$", tidy(det))
        if sign < 0:
            return Kind.SADDLE, why
        first = signs.sign(matrix[0, 0])
        return _BY_SIGN[first], say("#1 and its first entry is #2", why, "positive" if first > 0 else "negative")
    found = inertia(matrix, signs)
    counts = (len(found.rising), len(found.falling), len(found.flat))
    why = say("It has #1 positive, #2 negative and #3 zero eigenvalues, as completing squares shows", *counts)
    if found.rising and found.falling:
        return Kind.SADDLE, why
    if found.flat:
        return Kind.INCONCLUSIVE, why
    return Kind.MINIMUM if found.rising else Kind.MAXIMUM, why


def _verdict(kind: Kind, place: object) -> Phrase:
    return say("the test is inconclusive") if kind is Kind.INCONCLUSIVE else say("#1 is #2", place, kind.described)


def kinds_in_a_table(problem: Problem, points: list[Point]) -> tuple[list[Kind], list[Step]]:
    """Of smooth points in the plane, as a course sets them out."""
    rows, kinds, further = [], [], []
    for point in points:
        matrix = hessian_at(problem, point).applyfunc(tidy)
        kind = kind_by_hessian(matrix, problem.signs)[0]
        rows.append((point, matrix[0, 0], matrix[1, 1], matrix[0, 1], tidy(determinant(matrix.tolist())), kind.value))
        if kind is Kind.INCONCLUSIVE:
            kind, reason, _ = _degenerate(problem, point)
            further.append(replace(reason, text=say("Look more closely at #1. #2", point, reason.text)))
        kinds.append(kind)
    x, y = problem.variables
    xx, yy, xy = (differentiation.label(problem, by) for by in ((x, x), (y, y), (x, y)))
    text = (
        "Let $D = #1 · #2 - (#3)^{2}$, the Hessian's determinant. A point is a saddle if $D < 0$. "
        "If $D > 0$, it is a local minimum where $#1 > 0$, and a local maximum where $#1 < 0$."
    )
    table = Table((problem.variables, xx, yy, xy, maths("D"), "kind"), tuple(rows))
    return kinds, [step("kind.table", say(text, xx, yy, xy), table), *further]


def kind_of(problem: Problem, point: Point, profile: Profile | None = None) -> tuple[Kind, list[Step]]:
    steps: list[Step] = []
    if smoothness.is_smooth_at(problem, point):
        kind, tested = second_derivative_test(problem, point)
        steps += tested
        if kind is not Kind.INCONCLUSIVE:
            return kind, steps
    if len(point) == 1:
        kind, reason = kind_by_sides(profile or profile_of(problem), point[0])
    else:
        kind, reason, _ = _degenerate(problem, point)
    return kind, [*steps, reason]


class _CloserLook(NamedTuple):
    kind: Kind
    reason: Step
    curves: tuple[Point, ...] = ()  # into a saddle as T grows, along which the Hessian does not show the change


def moves_from_saddle(problem: Problem, point: Point) -> list[Point]:
    """Short moves along the curves that show it, where the Hessian does not."""
    is_smooth = smoothness.is_smooth_at(problem, point)
    if is_smooth and kind_by_hessian(hessian_at(problem, point).applyfunc(tidy), problem.signs)[0] is Kind.SADDLE:
        return []
    curves = _degenerate(problem, point).curves
    return [tuple((c - start).xreplace({T: FAR}) for c, start in zip(curve, point, strict=True)) for curve in curves]


def moves_from_saddles(problem: Problem, locus: Locus) -> Iterator[Point]:
    """From each sample along a factor that changes its sign, away from the other factors' zeros, and just across."""
    rise = problem.expr - locus.restricted(problem.expr, problem.signs)
    odd = [f for f, n in factors(rise)[1] if n % 2 and locus.restricted(f, problem.signs) == 0]
    for factor, sample in itertools.product(odd, locus.samples):
        for x in _monotone_in(problem, factor)[:1]:
            start = problem.at(sample)
            along = {y: c + ALONG / sp.prime(n + 5) for n, (y, c) in enumerate(start.items()) if y != x}
            with suppress(Unsettled):
                on_it = solve([factor.xreplace(along)], (x,), (), problem.signs).points
                for (value,), side in itertools.product(on_it, (1, -1)):
                    yield tuple(along.get(y, value + side * ACROSS) - c for y, c in start.items())


@lru_cache(maxsize=64)
def _degenerate(problem: Problem, point: Point) -> _CloserLook:
    is_smooth = smoothness.is_smooth_at(problem, point)
    form = inertia(hessian_at(problem, point), problem.signs) if is_smooth else None
    rise = problem.expr - problem.value(point)
    for sign in (1, -1):
        if reason := prove(sign * rise, problem.signs.where(*problem.domain), decide=False):
            return _CloserLook(_BY_SIGN[sign], _one_sided(problem, point, sign, "anywhere", reason))
    if form and len(form.flat) == 1 and (found := _along_valley(problem, point, form)):
        return found
    seen: dict[int, Point] = {}
    for path in _paths(point, form):
        with suppress(TooCoarse):  # the function may be constant along it
            seen.setdefault(final_sign(rise, problem.at(path), problem.signs), path)
        if 1 in seen and -1 in seen:
            return _CloserLook(Kind.SADDLE, _two_curves(problem, rise, seen[1], seen[-1]), (seen[1], seen[-1]))
    for radius, sign in itertools.product((sp.Rational(1, 4), sp.Rational(1, 256)), (1, -1)):
        near = [Condition(radius + side * (x - c), ">=") for x, c in problem.at(point).items() for side in (1, -1)]
        if -sign not in seen and (reason := prove(sign * rise, problem.signs.where(*problem.domain, *near))):
            where = say("within #1 of it in each coordinate", radius)
            return _CloserLook(_BY_SIGN[sign], _one_sided(problem, point, sign, where, reason))
    raise Unsettled(
        "the second-derivative test is inconclusive at #1, and no other argument was found", problem.named(point)
    )


def _one_sided(problem: Problem, point: Point, sign: int, where: object, reason: Step) -> Step:
    words = ("below" if sign > 0 else "above", problem.label(point), where, _BY_SIGN[sign].described)
    return step("kind.sign", say("The function does not go #1 #2 #3, so this is #4.", *words), substeps=(reason,))


def _in_small_t(problem: Problem, path: Point) -> tuple[sp.Symbol, Point]:
    small = symbol(unused("t s u", problem.letters))
    return small, tuple(tidy(c.xreplace({T: 1 / small})) for c in path)


def _two_curves(problem: Problem, rise: Expr, up: Point, down: Point) -> Step:
    (small, higher), (_, lower) = _in_small_t(problem, up), _in_small_t(problem, down)
    changes = [tidy(rise.xreplace(problem.at(path))) for path in (higher, lower)]
    text = (
        "Along #2 the function changes by #4, and along #3 by #5. For small $#1 > 0$ the first is positive and the "
        "second negative, so this is a saddle point."
    )
    return step("kind.curves", say(text, small, higher, lower, *changes))


def _paths(point: Point, form: Inertia | None) -> Iterator[Point]:
    moves = [0, 1 / T, -1 / T, 2 / T, -2 / T, T**-2, -(T**-2), T**-3, -(T**-3)]
    directions = [tuple(c / T for c in v) for v in (form.rising + form.falling if form else ())]
    ranked = sorted(itertools.product(range(len(moves)), repeat=len(point)), key=sum)[1:120] if len(point) < 5 else []
    for move in [*directions, *(tuple(moves[n] for n in choice) for choice in ranked)]:
        yield tuple(c + m for c, m in zip(point, move, strict=True))


def _along_valley(problem: Problem, point: Point, form: Inertia) -> _CloserLook | None:
    """With one flat direction, the function along the floor of the valley decides (the splitting lemma)."""
    sign, steep = (1, form.rising) if form.rising else (-1, form.falling)
    matrix, h = hessian_at(problem, point), sp.Dummy(real=True)
    slopes = sp.Matrix([derivative(problem.expr, x) for x in problem.variables])
    floor = sp.Matrix(point) + sp.Matrix(form.flat[0]) * h

    def coefficient(expr: Expr, order: int) -> Expr:
        along = expr.xreplace(problem.at(tuple(floor)))
        for n in range(order):
            along = derivative(along, h) / (n + 1)
        return tidy(problem.signs.value_at(along, {h: sp.S.Zero}))

    for order in range(2, MOST_CORRECTIONS + 2):
        for v in map(sp.Matrix, steep):
            floor -= v * tidy(coefficient(v.dot(slopes), order) / (v.T * matrix * v)[0]) * h**order
        # The floor is now right up to h^order, and so the function on it up to h^(2 order + 1).
        for power in range(3 if order == 2 else 2 * order, 2 * order + 2):
            if direction := problem.signs.sign(leading := coefficient(problem.expr, power)):
                small, path = _in_small_t(problem, tuple(floor.xreplace({h: 1 / T})))
                kind = _BY_SIGN[sign] if power % 2 == 0 and direction == sign else Kind.SADDLE
                text = say(
                    "Moving sideways off the curve #1, the function #2. Along the curve it changes like #3. "
                    "So this is #4.",
                    path,
                    "rises" if sign > 0 else "falls",
                    leading * small**power,
                    kind.described,
                )
                both_ways = tuple(tuple(floor.xreplace({h: side / T})) for side in (1, -1))
                return _CloserLook(kind, step("kind.valley", text), both_ways)
    return None


def kinds_along(problem: Problem, locus: Locus) -> tuple[Kinds, list[Step]]:
    """The locus, cut into parts whose points are of one kind."""
    if not locus.equations:
        return [(locus, FLAT)], []
    switches, on_it = smoothness.switches(problem.expr), problem.signs.where(*locus.conditions)
    level = locus.restricted(problem.expr, problem.signs)
    if switches:
        level = on_it.value_at(level, {x: x for x in problem.variables})
    rise, region = problem.expr - level, problem.signs.where(*problem.domain)
    if not level.free_symbols.isdisjoint(problem.variables):
        raise Unsettled("the value of the function along a curve of stationary points could not be found")
    for sign in (1, -1):
        if reason := prove(sign * rise, region, decide=False):
            words = (level, "below" if sign > 0 else "above", _BY_SIGN[sign].described)
            text = say("On this set the function is #1, and it never goes #2 that, so each point is #3.", *words)
            return [(locus, _BY_SIGN[sign])], [step("kind.sign", text, substeps=(reason,))]
    if not all(on_it.strict_sign(locus.restricted(switch, problem.signs)) for switch in switches):
        raise Unsettled("the kind of the stationary points along a kink could not be established")
    if bent := _by_bending(problem, locus):
        return [(locus, bent[0])], [bent[1]]
    return _by_factoring(problem, locus, level)


def _by_bending(problem: Problem, locus: Locus) -> tuple[Kind, Step] | None:
    """Across a smooth hypersurface of stationary points, the Hessian's trace is its only nonzero eigenvalue."""
    if len(locus.equations) != 1:
        return None
    region = problem.signs.where(*locus.conditions, *(Condition(e, "=") for e in locus.branch.equations))
    steepness = sp.Add(*(derivative(locus.equations[0], x) ** 2 for x in problem.variables))
    trace = sp.Add(*(derivative(derivative(problem.expr, x), x) for x in problem.variables))
    steepness, trace = (locus.restricted(each, problem.signs) for each in (steepness, trace))
    if not prove(steepness, region, strict=True) or not (sign := region.strict_sign(trace, decide=False)):
        return None
    text = (
        "The function is constant on this set, "
        f"and across it the second derivative is $#1 {_SIGN[sign]} 0$, so each point is #2."
    )
    return _BY_SIGN[sign], step("kind.across", say(text, trace, _BY_SIGN[sign].described))


def _monotone_in(problem: Problem, factor: Expr) -> list[sp.Symbol]:
    return [x for x in problem.variables if float_intervals.span(derivative(factor, x)).nonzero]


def _changes_sign_across(problem: Problem, rise: Expr, factor: Expr, power: int) -> bool:
    """For an odd power of the factor. The rest may hide it once more, as x^2 - 2 hides x - sqrt(2).

    A factor that is monotone in one variable is zero on a connected surface. If the rest is not zero at one point of
    it, then there are such points near every other.
    """
    if not rise.is_polynomial() or not _monotone_in(problem, factor):
        return False
    apart = solve([factor], problem.variables, (Condition(simplified(rise / factor**power), "!="),), problem.signs)
    return bool(apart.loci)


def _is_crossed(problem: Problem, locus: Locus, factor: Expr, rest: Expr) -> bool:
    """Whether, all along the locus, the factor has a gradient and the rest is not zero."""
    region = problem.signs.where(*locus.conditions, *(Condition(e, "=") for e in locus.equations))
    steepness = sp.Add(*(derivative(factor, x) ** 2 for x in problem.variables))
    if smooth_domain(factor) or natural_domain(rest := simplified(rest)):
        return False
    return all(region.strict_sign(locus.restricted(each, problem.signs)) for each in (steepness, rest))


def _by_factoring(problem: Problem, locus: Locus, level: Expr) -> tuple[Kinds, list[Step]]:
    rise = problem.expr - level
    vanishing = [(f, n) for f, n in factors(rise)[1] if n > 0 and locus.restricted(f, problem.signs) == 0]
    rest = tidy(rise / sp.Mul(*(f**n for f, n in vanishing)))
    shown = equation(maths("#1 - #2", problem.label(), level) if level else problem.label(), factored(rise))
    for factor, power in vanishing:
        if power % 2 and (
            _changes_sign_across(problem, rise, factor, power)
            or _is_crossed(problem, locus, factor, rise / factor**power)
        ):
            text = say("The factor #1 changes its sign at each of these points, so they are saddle points:", factor)
            return [(locus, Kind.SADDLE)], [step("kind.factor", text, shown)]
    if not vanishing or any(power % 2 for _, power in vanishing):
        raise Unsettled("the kind of the points on a curve of stationary points could not be established")
    reason = step(
        "kind.factor", "What is zero on this set is a square, so the other factors give the sign nearby:", shown
    )
    on_locus = locus.restricted(rest, problem.signs)
    if sign := problem.signs.where(*locus.conditions).strict_sign(on_locus):
        return [(locus, _BY_SIGN[sign])], [reason]
    turning = solve([*locus.equations, rest], problem.variables, locus.conditions, problem.signs)
    if turning.loci:
        raise Unsettled("the kind of the points on a curve of stationary points could not be established")
    stretches: Kinds = [
        (each, _BY_SIGN[sign]) for sign in (1, -1) for each in _part_of(problem, locus, Condition(sign * rest, ">"))
    ]
    closer = [kind_of(problem, point) for point in turning.points]
    text = say(
        "On this set they come to #1. Where that is positive there are minima, and where it is negative maxima.",
        on_locus,
    )
    return (
        [*stretches, *zip(turning.points, (kind for kind, _ in closer), strict=True)],
        [reason, step("kind.sign", text), *(each for _, steps in closer for each in steps)],
    )


def _part_of(problem: Problem, locus: Locus, condition: Condition) -> list[Locus | Point]:
    found = solve([*locus.equations], problem.variables, (*locus.conditions, condition), problem.signs)
    return [*found.points, *found.loci]

"""The global optimum in one variable: compare stationary points, kinks, ends and limits."""

from __future__ import annotations

import itertools
import math
from contextlib import suppress
from dataclasses import replace

import sympy as sp
from sympy import Expr

from symopt.calculus import families
from symopt.calculus.derivatives.smoothness import may_jump
from symopt.calculus.families import Family, Stretch
from symopt.calculus.optima.candidates import Candidate, best, table
from symopt.calculus.profile import Profile
from symopt.calculus.results import Optimum, Reach, Sense, Stopped, without_optimum
from symopt.calculus.working.one_variable import (
    corner_steps,
    domain_steps,
    signs_of_slope,
    slope_steps,
    slope_table,
    zero_steps,
)
from symopt.calculus.working.values import limit_sentence, limit_steps, value_step
from symopt.evidence import Phrase, Step, Unsettled, listed, maths, say, step
from symopt.notation.from_sympy import from_sympy
from symopt.notation.tree import Joined, Node
from symopt.reals.bounds import float_intervals
from symopt.reals.domains import relation
from symopt.reals.exact.constants import between, tidy, vanishes
from symopt.reals.exact.polynomials import size
from symopt.reals.line.cells import Piece
from symopt.reals.line.limits import End, T, limit, values_beyond
from symopt.reals.line.series import TooCoarse
from symopt.reals.line.sets import Interval, K, PointSet, merged, point
from symopt.reals.line.subdivision import Oscillates
from symopt.reals.signs.positivity import prove

LONGEST_PLAIN = 12  # the size of a second derivative whose sign is seen at a glance


def _approach(profile: Profile, end: End) -> Phrase:
    if end.at.is_infinite:
        return maths("#1 → #2", profile.x, end.at)
    return maths("#1 → #2^{+}" if end.side > 0 else "#1 → #2^{-}", profile.x, end.at)


def _open_ends(profile: Profile) -> list[tuple[End, Expr]]:
    """The ends of pieces at which the function's limit need not be one of its values."""
    included = set() if may_jump(profile.problem.expr) else {cell.low for cell, _ in profile.pieces if cell.is_point}
    window = (profile.window.low, profile.window.high) if profile.window else ()
    ends = [(end, formula) for cell, formula in profile.open_pieces for end in cell.ends]
    return [(end, formula) for end, formula in ends if end.at not in included and end.at not in window]


def optimum_on_line(profile: Profile, sense: Sense) -> Optimum:
    problem = profile.problem
    if profile.period:
        return _periodic(profile, sense)
    if not profile.pieces:
        return without_optimum(
            problem, sense, Reach.INFEASIBLE, [step("domain.empty", "No number meets all the conditions.")]
        )
    steps, limits, wild = domain_steps(profile), {}, []
    for end, formula in _open_ends(profile):
        if formula.has(sp.sin, sp.cos) and vanishes(profile.slope(formula)):
            continue  # it is constant, however it is written
        try:
            value = profile.limit(formula, end)
        except TooCoarse:
            wild.append((end, formula))
            if escape := _escape_by_sequence(profile, formula, end, sense):
                return without_optimum(problem, sense, Reach.UNBOUNDED, [*steps, escape])
            continue
        if value == -sense.sign * sp.oo:
            text = limit_sentence(profile, end, _approach(profile, end), value)
            return without_optimum(problem, sense, Reach.UNBOUNDED, [*steps, step("optimum.unbounded", text)])
        limits[end] = Candidate(value, "limit", approach=_approach(profile, end))
    if wild or any(_has_endless_zeros(profile, piece) for piece in profile.open_pieces):
        with suppress(Unsettled):
            return _by_cutting_tails(profile, sense)
        return _at_a_plain_bound(profile, sense)
    try:
        return _compared(profile, sense, steps, limits)
    except Unsettled as error:
        raise Stopped(error, steps) from None


def _has_endless_zeros(profile: Profile, piece: Piece) -> bool:
    try:
        return bool(profile.zeros(piece).sequences)
    except Oscillates:
        return True


def _candidates(profile: Profile, limits: dict[End, Candidate]) -> list[Candidate]:
    """From left to right."""
    found, signs = [], profile.problem.signs
    for piece in profile.pieces:
        cell, formula = piece
        if cell.is_point:
            found.append(Candidate(signs.tidy(formula), _why_cut(profile, cell.low, formula), (cell.low,)))
            continue
        if (zeros := profile.zeros(piece)).intervals:
            value = tidy(profile.line.value(formula, cell.sample))
            inner = [Candidate(value, "constant", family=families.stretch(profile.x, cell))]
        else:
            inner = [Candidate(signs.tidy(profile.line.value(formula, x)), "stationary", (x,)) for x in zeros.points]
        start, end = map(limits.get, cell.ends)
        found += filter(None, [start, *inner, end])
    return found


def _why_cut(profile: Profile, at: Expr, value: Expr) -> str:
    if at in profile.cuts:
        return "end of the part that is left"
    with suppress(Unsettled):
        if not (slopes := profile.one_sided_slopes(at, value)):
            return "end of the domain"
        if profile.problem.signs.compare(*slopes) or slopes[0].is_infinite:
            return "no derivative"
        if slopes[0] == 0:
            return "stationary"
    return "the formula changes"


def _compared(profile: Profile, sense: Sense, steps: list[Step], limits: dict[End, Candidate]) -> Optimum:
    problem = profile.problem
    if profile.open_pieces:
        steps += slope_steps(profile) + zero_steps(profile)
    if (limits or problem.parameters) and (turn := _one_turn(profile, sense)):
        at, reasons = turn
        value = problem.signs.tidy(profile.line.value(profile.open_pieces[0][1], at))
        there = value_step(problem, (at,), value)
        return _optimum_at(PointSet([at]), profile, sense, value, [*steps, *reasons, there])
    candidates = _candidates(profile, limits)
    steps += corner_steps(profile) + limit_steps(
        profile, {end: (each.approach, each.value) for end, each in limits.items()}
    )
    steps.append(table(problem, _in_one_period(profile, candidates), _why_compare(profile, bool(limits))))
    leaders = best(candidates, sense, problem)
    places, value = PointSet.of(filter(None, map(_place, leaders))), leaders[0].value
    how = "." if places else ", but it is only a limit: no point has this value."
    steps.append(step("optimum.best", say("The #1 of these is #2#3", sense.least, value, how)))
    return _optimum_at(places, profile, sense, value, steps)


def _in_one_period(profile: Profile, candidates: list[Candidate]) -> list[Candidate]:
    """The window starts early, and what lies there comes again a period later."""
    if profile.start is None:
        return candidates
    return [c for c in candidates if not c.point or profile.problem.signs.compare(c.point[0], profile.start) >= 0]


def _why_compare(profile: Profile, has_limits: bool) -> Phrase:
    symbol = profile.problem.symbol
    if has_limits or profile.is_partial or len(profile.domain) > 1:
        what, slope = "values and limits" if has_limits else "values", profile.problem.label(primes=1)
        return say("#1 keeps its sign between the candidates below, so compare the #2 of #3", slope, what, symbol)
    kinds = "a stationary point, a point with no derivative," if len(profile.open_pieces) > 1 else "a stationary point"
    text = "#1 is continuous on #2, so it has a maximum and a minimum, each at #3 or an end. Compare the values"
    return say(text, symbol, profile.domain[0], kinds)


def _optimum_at(places: PointSet, profile: Profile, sense: Sense, value: Expr, steps: list[Step]) -> Optimum:
    stretches = (families.stretch(profile.x, interval) for interval in places.intervals)
    return Optimum(
        problem=profile.problem,
        sense=sense,
        value=value,
        steps=tuple(steps),
        outcome=Reach.ATTAINED if places else Reach.NOT_ATTAINED,
        points=tuple((at,) for at in places.points),
        families=(*stretches, *(families.of_sequence(profile.problem, each) for each in places.sequences)),
    )


def _place(candidate: Candidate) -> Interval | None:
    if isinstance(candidate.family, Stretch):
        return candidate.family.interval
    return point(candidate.point[0]) if candidate.point else None


def _one_turn(profile: Profile, sense: Sense) -> tuple[Expr, list[Step]] | None:
    """The optimizer, where a simple second derivative or the signs of the first show it without any limit."""
    problem, pieces = profile.problem, profile.open_pieces
    if profile.is_partial or len(pieces) != 1 or len(profile.domain) != 1 or may_jump(problem.expr):
        return None
    (cell, formula), level = pieces[0], profile.zeros(pieces[0]).points
    curvature = sense.sign * profile.slope(formula, 2)
    is_plain = float_intervals.span(curvature, {**problem.signs.box, profile.x: cell.span}).low >= 0
    is_simple = is_plain and size(curvature) < LONGEST_PLAIN
    if level and not problem.parameters and not is_simple and (turn := _by_signs(profile, sense)):
        return turn
    region = problem.signs.where(*profile.line.inside(cell))
    if len(level) != 1:
        return None
    if not (is_plain or (problem.parameters and prove(curvature, region))):
        with suppress(Unsettled):
            return _by_signs(profile, sense) if problem.parameters else None
        return None
    claim = f"$#1 {sense.at_least} 0$ on the whole domain, so #2 is #3, and its stationary point is the global #4."
    reason = step("optimum.convex", say(claim, problem.label(primes=2), problem.symbol, sense.convex, sense.optimizer))
    return level[0], [*(each for each in slope_steps(profile, 2) if each not in slope_steps(profile)), reason]


def _by_signs(profile: Profile, sense: Sense) -> tuple[Expr, list[Step]] | None:
    """Where the slope changes its sign just once."""
    problem, signed = profile.problem, signs_of_slope(profile) or []
    runs = [(sign, list(run)) for sign, run in itertools.groupby(signed, key=lambda each: each[1])]
    if [sign for sign, _ in runs] != [-sense.sign, sense.sign]:
        return None
    at, ways = runs[0][1][-1][0].high, ("decreases", "increases")[:: sense.sign]
    text = "So #1 #2 up to #4 and #3 after it, which makes this point the global #5."
    reason = step("optimum.turn", say(text, problem.symbol, *ways, problem.named((at,)), sense.optimizer))
    return at, [slope_table(profile, signed), reason]


def _escape_by_sequence(profile: Profile, formula: Expr, end: End, sense: Sense) -> Step | None:
    (k,) = families.counters(profile.problem, 1)
    for term, along in profile.sequences_towards(formula, end):
        if (value := limit(along, {}, profile.problem.signs)) == -sense.sign * sp.oo:
            text = "At the points $#1 = #2$, $#3 → #4$ as the integer #5 grows."
            return step(
                "optimum.unbounded", say(text, profile.x, term.xreplace({K: k}), profile.problem.label(), value, k)
            )
    return None


def _by_cutting_tails(profile: Profile, sense: Sense) -> Optimum:
    """Where the function oscillates towards an end, it is bounded there and solved on what is left."""
    problem = profile.problem
    if problem.parameters or profile.window:
        raise Unsettled("the function oscillates, and its optimum could not be confined")
    ends = [(end, f) for end, f in _open_ends(profile) if next(profile.sequences_towards(f, end), None)]
    tails = [(end, formula, _tail(profile, end)) for end, formula in ends]
    for start in (16, 64, 256) if tails else ():
        edges = [(end, path.xreplace({T: sp.Integer(start)})) for end, _, path in tails]
        cuts = tuple(_cut_off(profile, end, edge) for end, edge in edges)
        inner = optimum_on_line(
            Profile(replace(problem, stated=problem.stated + cuts), cuts=tuple(edge for _, edge in edges)), sense
        )
        level = float_intervals.span(sense.sign * inner.value).high
        if all(values_beyond(sense.sign * f, {profile.x: path}, start).low > level for _, f, path in tails):
            places = listed([say("between #1 and #2", edge, end.at) for end, edge in edges])
            text = "Bounding its terms shows that #1 stays short of #2 #3, so only the rest of the domain matters."
            cutting = step("optimum.tails", say(text, problem.symbol, inner.value, places))
            return replace(inner, problem=problem, steps=(*domain_steps(profile), cutting, *inner.steps))
    raise Unsettled("the function could not be bounded towards its ends")


def _tail(profile: Profile, end: End) -> Expr:
    """A path to the end that stays inside its piece."""
    middle = next(cell for cell, _ in profile.open_pieces if end in cell.ends).sample
    return end.path() + middle if end.at.is_infinite else end.path(between(sp.S.Zero, 4 * abs(middle - end.at)))


def _at_a_plain_bound(profile: Profile, sense: Sense) -> Optimum:
    """A function such as a square or a sine is least wherever it reaches its obvious bound."""
    problem = profile.problem
    least = min(float_intervals.span(sense.sign * f, {profile.x: cell.span}).low for cell, f in profile.pieces)
    if math.isfinite(least) and least * 64 % 1 == 0:
        bound = sense.sign * sp.Rational(least)
        if places := PointSet.union(profile.line.zeros(formula - bound, cell) for cell, formula in profile.pieces):
            text = f"$#1 {sense.at_least} #2$ everywhere, so the #3s are the solutions of $#1 = #2$."
            reason = step("optimum.bound", say(text, problem.label(), bound, sense.optimizer))
            return _optimum_at(places, profile, sense, bound, [reason])
    raise Unsettled("the function oscillates towards an end of its domain, and its optimum could not be confined")


def _periodic(profile: Profile, sense: Sense) -> Optimum:
    problem, period, window = profile.problem, profile.period, profile.one_period
    assert period is not None
    (stated,) = merged(profile.stated)
    if not window.open_pieces:
        raise Unsettled("the function is defined only at isolated points")
    # The slope repeats, so each piece moves by a constant. Across a gap, that constant can change.
    samples = [cell.sample for cell, _ in window.open_pieces] + [each.low for each in window.domain if each.is_point]
    drifts = {at: tidy(problem.value((at + period,)) - problem.value((at,))) for at in samples}
    if any(problem.signs.sign(drift) for drift in drifts.values()):
        return _drifting(profile, sense, drifts)
    inner = optimum_on_line(window, sense)
    stretches = [each.interval for each in inner.families if isinstance(each, Stretch)]
    if len(stretches) < len(inner.families):
        raise Unsettled("one period holds infinitely many optimizers")
    places = profile.each_once(PointSet([at for (at,) in inner.points], stretches))
    sets: list[Family] = [*families.repeated(problem, places.points, period, stated)]
    for each in places.intervals:
        if each == window.window:
            sets.append(families.stretch(profile.x, stated))
        else:
            sets.append(families.repeated_stretch(problem, each, period, stated))
    repeats = step("period", say("The function repeats with period #1, so it is enough to look at one period.", period))
    return replace(inner, problem=problem, points=(), families=tuple(sets), steps=(repeats, *inner.steps))


def _drifting(profile: Profile, sense: Sense, drifts: dict[Expr, Expr]) -> Optimum:
    """`drifts` holds a point of each piece of one period, and what a period adds to the function there."""
    problem, period = profile.problem, profile.period
    assert period is not None
    (stated,), (k,) = merged(profile.stated), families.counters(problem, 1)
    directions = {at: sense.sign * problem.signs.sign(drift) for at, drift in drifts.items()}
    better_end = {1: stated.low, -1: stated.high}
    for at, direction in directions.items():
        if direction and better_end[direction] == -direction * sp.oo:
            text = "From each of the points $#1 = #2$ to the next, as the integer #3 grows, the function changes by #4."
            moves = step("period", say(text, profile.x, at - direction * period * k, k, -direction * drifts[at]))
            escape = step("optimum.unbounded", say("Along them, $#1 → #2$.", problem.label(), -sense.sign * sp.oo))
            return without_optimum(problem, sense, Reach.UNBOUNDED, [moves, escape])
    direction, *others = set(directions.values())
    if others:
        raise Unsettled("the function repeats on some of its pieces and not on the others")
    changes = listed([*dict.fromkeys(drifts.values())], " or ")
    moves = step("period", say("Moving #1 by #2 changes the function by #3.", profile.x, period, changes))
    edge = better_end[direction] + direction * period
    first = _cut_off(profile, End(direction * sp.oo, -direction), edge)
    inner = optimum_on_line(Profile(replace(problem, stated=(*problem.stated, first)), cuts=(edge,)), sense)
    return replace(
        inner, problem=problem, steps=(moves, step("period", "So only the first period matters."), *inner.steps)
    )


def _cut_off(profile: Profile, end: End, edge: Expr) -> Node:
    """The condition that leaves out what lies strictly between the edge and the end."""
    x = from_sympy(profile.x)
    kept = relation(x, ">=" if end.side > 0 else "<=", from_sympy(edge))
    if end.at.is_infinite:
        return kept
    return Joined((relation(x, "<=" if end.side > 0 else ">=", from_sympy(end.at)), kept), "or")

"""The global optimum in one variable: compare stationary points, kinks, ends and limits."""

from __future__ import annotations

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
from symopt.calculus.results import Optimum, Reach, Sense, Stopped, valued, without_optimum
from symopt.evidence import Phrase, Step, Unsettled, listed, maths, say, step
from symopt.notation.from_sympy import from_sympy
from symopt.notation.tree import Joined, Node
from symopt.reals.bounds import float_intervals
from symopt.reals.domains import relation
from symopt.reals.exact.constants import between, tidy, vanishes
from symopt.reals.line.cells import Piece
from symopt.reals.line.limits import End, T, limit, values_beyond
from symopt.reals.line.series import TooCoarse
from symopt.reals.line.sets import Interval, K, PointSet, merged, point
from symopt.reals.line.subdivision import Oscillates
from symopt.reals.signs.positivity import prove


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
    steps, limits, wild = profile.domain_steps(), [], []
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
            text = say("As #1, $#2 → #3$.", _approach(profile, end), problem.label(), value)
            return without_optimum(problem, sense, Reach.UNBOUNDED, [*steps, step("optimum.unbounded", text)])
        limits.append(Candidate(value, "limit", approach=_approach(profile, end)))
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


def _candidates(profile: Profile) -> list[Candidate]:
    found, signs = [], profile.problem.signs
    for piece in profile.pieces:
        cell, formula = piece
        if cell.is_point:
            found.append(Candidate(signs.tidy(formula), _why_cut(profile, cell.low), (cell.low,)))
        elif (zeros := profile.zeros(piece)).intervals:
            value = tidy(profile.line.value(formula, cell.sample))
            found.append(Candidate(value, "constant", family=families.stretch(profile.x, cell)))
        else:
            found += [
                Candidate(signs.tidy(profile.line.value(formula, at)), "stationary", (at,)) for at in zeros.points
            ]
    return found


def _why_cut(profile: Profile, at: Expr) -> str:
    if at in profile.cuts:
        return "end of the part that is left"
    return "the formula changes" if len(profile.neighbours(at)) == 2 else "end of the domain"


def _compared(profile: Profile, sense: Sense, steps: list[Step], limits: list[Candidate]) -> Optimum:
    problem = profile.problem
    if profile.open_pieces:
        steps += profile.slope_steps() + profile.solving_steps()
    if reason := _by_convexity(profile, sense):
        places = profile.zeros(profile.open_pieces[0])
        value = problem.signs.tidy(profile.line.value(profile.open_pieces[0][1], places.points[0]))
        there = step("optimum.value", say("There #1.", valued(problem, (places.points[0],), value)))
        return _optimum_at(places, profile, sense, value, [*steps, *profile.slope_steps(2)[1:], reason, there])
    candidates = _candidates(profile) + limits
    text = "The function is monotone between one candidate and the next, so compare their values"
    steps.append(table(problem, candidates, f"{text} and the limits at the open ends" if limits else text))
    leaders = best(candidates, sense, problem)
    places, value = PointSet.of(filter(None, map(_place, leaders))), leaders[0].value
    how = "." if places else ", but it is only a limit: no point has this value."
    steps.append(step("optimum.best", say("The #1 of these is #2#3", sense.least, value, how)))
    return _optimum_at(places, profile, sense, value, steps)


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


def _by_convexity(profile: Profile, sense: Sense) -> Step | None:
    problem, pieces = profile.problem, profile.open_pieces
    if profile.is_partial or len(pieces) != 1 or len(profile.domain) != 1 or may_jump(problem.expr):
        return None
    if len(profile.zeros(pieces[0]).points) != 1:
        return None
    cell, formula = pieces[0]
    curvature = sense.sign * profile.slope(formula, 2)
    is_plain = float_intervals.span(curvature, {**problem.signs.box, profile.x: cell.span}).low >= 0
    if not is_plain and not (problem.parameters and prove(curvature, problem.signs.where(*profile.line.inside(cell)))):
        return None
    text = f"$#1 {sense.at_least} 0$ on the whole domain, so #2 is #3, and its stationary point is the global #4."
    return step("optimum.convex", say(text, problem.label(primes=2), problem.symbol, sense.convex, sense.optimizer))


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
            return replace(inner, problem=problem, steps=(*profile.domain_steps(), cutting, *inner.steps))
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
    sets += [families.repeated_stretch(problem, each, period, stated) for each in places.intervals]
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

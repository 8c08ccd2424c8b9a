"""The global optimum in several variables: list the candidates on every face, then show that the best is global."""

from __future__ import annotations

import itertools
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

import sympy as sp

from symopt.calculus import families
from symopt.calculus.convexity.several_variables import convex_domain, is_curved
from symopt.calculus.derivatives import smoothness
from symopt.calculus.derivatives.differentiation import partial_steps
from symopt.calculus.families import Curve
from symopt.calculus.optima import existence, lagrange
from symopt.calculus.optima.candidates import Candidate, best, table
from symopt.calculus.optima.escape_curves import Search, inner_point
from symopt.calculus.optima.faces import candidates_on_faces, require_described, searched_faces
from symopt.calculus.optima.one_variable import optimum_on_line
from symopt.calculus.optima.reductions import by_equalities, reductions
from symopt.calculus.profile import profile_of
from symopt.calculus.results import Optimum, Reach, Sense, Stopped, valued, without_optimum
from symopt.calculus.stationary.several_variables import period_steps, periods, smooth_stationary
from symopt.calculus.working.faces import face_steps
from symopt.calculus.working.systems import gradient_zero_steps
from symopt.calculus.working.values import value_step
from symopt.evidence import Step, Unsettled, say, step
from symopt.notation import tree as t
from symopt.reals.conditions import Condition, plain, smooth_domain, strictly
from symopt.reals.line.limits import T
from symopt.reals.problem import Point, Problem
from symopt.reals.signs import z3_solver
from symopt.reals.systems import solutions

QUICK_CURVES = 60
MOST_REDUCTIONS = 2


def optimum_in_space(problem: Problem, sense: Sense) -> Optimum:
    steps: list[Step] = []
    try:
        return _optimum(problem, sense, steps)
    except Unsettled as error:
        if (found := _by_reduction(problem, sense)) is not None:
            return found
        raise Stopped(error, steps) from None


@lru_cache(maxsize=64)
def _by_reduction(problem: Problem, sense: Sense) -> Optimum | None:
    with suppress(Unsettled):
        for reduction in itertools.islice(reductions(problem, sense), MOST_REDUCTIONS):
            smaller = reduction.smaller
            with suppress(Unsettled, ArithmeticError):
                is_line = len(smaller.variables) == 1
                found = optimum_on_line(profile_of(smaller), sense) if is_line else optimum_in_space(smaller, sense)
                return reduction.lifted(found)
    return None


def _optimum(problem: Problem, sense: Sense, steps: list[Step]) -> Optimum:
    compact, search = existence.by_compactness(problem, sense), Search(problem, sense)

    def unbounded(effort: int | None = None) -> Optimum | None:
        if compact or not (escape := search.unbounded(effort)):
            return None
        return without_optimum(problem, sense, Reach.UNBOUNDED, [step("optimum.unbounded", escape.described(problem))])

    if (found := unbounded(QUICK_CURVES)) is not None or (found := _by_convexity(problem, sense)) is not None:
        return found
    if not compact and (found := _with_the_edges(problem, sense)) is not None:
        return found
    try:
        candidates = candidates_on_faces(problem)
        if any(each.approach for each in candidates):
            require_described(best(candidates, sense, problem))
    except Unsettled:
        if (found := unbounded()) is not None or (not compact and (found := _by_confining(problem, sense)) is not None):
            return found
        raise
    steps += _listing_steps(problem, candidates)
    leaders = best(candidates, sense, problem)
    point = next(filter(None, (c.family.samples[0] if c.family else c.point for c in leaders)), None)
    if point and (reasons := [compact] if compact else _why_global(problem, sense, leaders, point)):
        return _attained(problem, sense, leaders, [*steps, *reasons])
    has_equality = any(c.relation == "=" for c in plain(problem.domain))
    if point and has_equality and (found := _by_reduction(problem, sense)) is not None:
        return found
    if point and (reason := existence.by_growth(problem, sense, point) or existence.by_boxes(problem, sense, point)):
        return _attained(problem, sense, leaders, [*steps, reason])
    if not point and (
        compact or (problem.domain and z3_solver.impossible([*problem.signs.constraints, *problem.domain]))
    ):
        why = (
            "A closed bounded domain with a point in it would have a candidate, so it is empty."
            if compact
            else "A decision procedure (z3) shows that no point meets all the conditions."
        )
        return without_optimum(problem, sense, Reach.INFEASIBLE, [step("domain.empty", why)])
    if (found := unbounded()) is not None or (found := _by_reduction(problem, sense)) is not None:
        return found
    escape = search.best_limit()
    if escape and (not point or sense.sign * problem.signs.compare(escape.limit, leaders[0].value) < 0):
        if reason := existence.by_bound(problem, sense, escape.limit, None, decide=True):
            steps += [
                step("optimum.limit", escape.described(problem)),
                reason,
                step("optimum.best", "No candidate has this value."),
            ]
            return Optimum(
                problem=problem, sense=sense, outcome=Reach.NOT_ATTAINED, value=escape.limit, steps=tuple(steps)
            )
    elif point and (reason := existence.by_bound(problem, sense, leaders[0].value, point, decide=True)):
        return _attained(problem, sense, leaders, [*steps, reason])
    if (found := _by_closing(problem, sense, search)) is not None:
        return found
    known = say("the best candidate value is #1, but ", leaders[0].value) if leaders else "there is no candidate, and "
    raise Unsettled("#1the behaviour far out or near an open edge of the domain could not be established", known)


def _listing_steps(problem: Problem, candidates: list[Candidate]) -> list[Step]:
    steps = [*period_steps(problem), *face_steps(problem, searched_faces(problem))]
    if not candidates:
        return [*steps, step("optimum.none", "There is no candidate.")]
    if len(candidates) == 1 and (only := candidates[0].point):
        text = say("This is the only candidate, with #1.", valued(problem, only, candidates[0].value))
        return [*steps, step("optimum.only", text).establishing(say("the only candidate is #1", problem.named(only)))]
    return [*steps, table(problem, candidates, "Compare the values at these candidates")]


def _why_global(problem: Problem, sense: Sense, leaders: list[Candidate], point: Point) -> list[Step]:
    # Edges are worked without multipliers, so a reason that needs none comes first.
    is_on_edge = any(Condition(each, "=") not in problem.domain for each in leaders[0].active)
    if is_on_edge and (growth := existence.by_growth(problem, sense, point)):
        return [growth]
    if not _lie_apart(problem, leaders) and (reasons := _by_multipliers(problem, sense, leaders[0], point)):
        return reasons
    bound = existence.by_bound(problem, sense, leaders[0].value, point, decide=False)
    return [bound] if bound else []


def _lie_apart(problem: Problem, leaders: list[Candidate]) -> bool:
    """Whether they are several isolated points. In a convex problem, the points between them would be as good."""
    points = [each.point for each in leaders if each.point]
    return not problem.parameters and len(points) == len(leaders) and len(solutions.distinct(points, problem.signs)) > 1


def _by_multipliers(problem: Problem, sense: Sense, leader: Candidate, point: Point) -> list[Step]:
    multipliers = lagrange.multipliers(problem, leader)
    if multipliers is None or not convex_domain(problem):
        return []
    if not (reason := is_curved(problem, sense.sign, decide=False)):
        return []
    weights = dict(zip(leader.active, multipliers, strict=True))
    equalities = [c.expr for c in plain(problem.domain) if c.relation == "="]
    signed = [weight for constraint, weight in weights.items() if constraint not in equalities]
    if not all(problem.signs.holds(sense.sign * weight, ">=") for weight in signed):
        return []
    steps = list(reason.after_gradient)
    text = "Since #1 is #2 and the constraints describe a convex set, Lagrange's condition gives the global #3."
    if signed:
        steps += lagrange.no_better_direction(problem, sense, point, weights)
        text = "Since #1 is #2 and the region is convex, such a point gives the global #3."
    return [*steps, step("optimum.convex", say(text, problem.symbol, sense.convex, sense.optimum))]


def _by_convexity(problem: Problem, sense: Sense) -> Optimum | None:
    """As in the lectures: convex and stationary means global."""
    conditions = plain(problem.domain)
    if smoothness.switches(problem.expr) or periods(problem) or any(c.relation == "=" for c in conditions):
        return None
    if not (reason := is_curved(problem, sense.sign, decide=False)) or not convex_domain(problem):
        return None
    conditions = tuple(dict.fromkeys(conditions + smooth_domain(problem.expr)))
    found = smooth_stationary(problem, inside := strictly(conditions))
    if not found.points and not found.loci or (inside != conditions and not reason.strict):
        return None
    point = found.points[0] if found.points else found.loci[0].samples[0]
    value, sets = problem.signs.tidy(problem.value(point)), [families.curve(problem, locus) for locus in found.loci]
    text = say(
        "Since #1 is #2#3, a stationary point#5 is a global #4.",
        problem.symbol,
        "strictly " if reason.strict else "",
        sense.convex,
        sense.optimizer,
        " inside the region" if problem.stated else "",
    )
    lead = "Inside the region, set the gradient to zero:" if problem.stated else "Set the gradient to zero:"
    steps = [
        *partial_steps(problem),
        *gradient_zero_steps(problem, inside, found, lead),
        *reason.after_gradient,
        step("optimum.convex", text),
        value_step(problem, point, value),
    ]
    return Optimum(
        problem=problem,
        sense=sense,
        outcome=Reach.ATTAINED,
        value=value,
        points=tuple(found.points),
        families=tuple(sets),
        steps=tuple(steps),
    )


def _attained(problem: Problem, sense: Sense, leaders: list[Candidate], steps: list[Step]) -> Optimum:
    signs = problem.signs
    require_described(leaders)
    loci = solutions.widest([c.family.locus for c in leaders if isinstance(c.family, Curve)], signs)
    points = [
        p
        for p in solutions.distinct([c.point for c in leaders if c.point], signs)
        if not any(each.contains(p, signs) for each in loci)
    ]
    loci, points = families.with_their_ends(problem, loci, points)
    text = say("So the #1 is the #2 candidate value, #3.", sense.optimum, sense.least, leaders[0].value)
    if any(each.rule == "optimum.only" for each in steps):
        text = say("So the #1 is #2.", sense.optimum, leaders[0].value)
    steps += [step("optimum.best", text), *lagrange.values_at(problem, [c for c in leaders if c.point in points])]
    sets = [families.curve(problem, locus, periods(problem)) for locus in loci]
    if periods(problem):
        sets, points = [families.lifted(problem, point, periods(problem)) for point in points] + sets, []
    return Optimum(
        problem=problem,
        sense=sense,
        outcome=Reach.ATTAINED,
        value=leaders[0].value,
        points=tuple(points),
        families=tuple(sets),
        steps=tuple(steps),
    )


def _by_confining(problem: Problem, sense: Sense) -> Optimum | None:
    """Candidates that cannot be listed everywhere can often be listed where an optimum must lie."""
    inside = inner_point(problem, plain(problem.domain))
    origin = (sp.S.Zero,) * len(problem.variables)
    for start in (origin, inside):
        if not start or not problem.contains(start):
            continue
        if found := existence.within_a_cube(problem, sense, start):
            confined, reason = found
            candidates = candidates_on_faces(confined)
            steps = [reason, *_listing_steps(confined, candidates)]
            return replace(_attained(confined, sense, best(candidates, sense, confined), steps), problem=problem)
    return None


def _closed(problem: Problem) -> Problem:
    """With the strict inequalities made weak."""
    weak = {"<": "<=", ">": ">="}
    stated = (
        replace(c, signs=(weak.get(c.signs[0], c.signs[0]),)) if isinstance(c, t.Relation) else c
        for c in problem.stated
    )
    return replace(problem, stated=tuple(stated))


def _with_the_edges(problem: Problem, sense: Sense) -> Optimum | None:
    """On a constraint that ends at open edges, as a budget line does, an optimum exists once those are included."""
    closed = _closed(problem)
    has_equality = any(c.relation == "=" for c in plain(problem.domain))
    if closed == problem or not has_equality or not existence.by_compactness(closed, sense):
        return None
    is_on_segment = len(problem.variables) == 2 and any(each.is_linear for each in by_equalities(problem))
    if is_on_segment and problem.expr.is_polynomial() and (found := _by_reduction(problem, sense)) is not None:
        return found
    with suppress(Unsettled):
        wider = optimum_in_space(closed, sense)
        if wider.points and not wider.families and all(map(problem.contains, wider.points)):
            first = step("optimum.closure", "First enlarge the domain by its boundary, so that an optimum must exist.")
            last = step(
                "optimum.best", "This optimum is not on the boundary that was added, so it solves the problem as posed."
            )
            return replace(wider, problem=problem, steps=(first, *wider.steps, last))
    return None


def _by_closing(problem: Problem, sense: Sense, search: Search) -> Optimum | None:
    """Solves it on the closed domain, then looks at which optimizers are really there."""
    closed = _closed(problem)
    if (
        closed == problem
        or not existence.is_closed(closed)
        or not (inside := inner_point(problem, plain(problem.domain)))
    ):
        return None
    wider = optimum_in_space(closed, sense)
    if wider.outcome is not Reach.ATTAINED:
        return None
    text = "First allow equality in the strict inequalities. On that larger domain, the #1 is #2."
    steps = [step("optimum.closure", say(text, sense.optimum, wider.value), substeps=wider.steps)]
    if leaders := [c for c in candidates_on_faces(problem) if not problem.signs.compare(c.value, wider.value)]:
        return _attained(
            problem, sense, leaders, [*steps, table(problem, leaders, "It is reached in the domain itself")]
        )
    for end in [*wider.points, *(family.samples[0] for family in wider.families)]:
        if escape := search.along(tuple(b + (a - b) / T for a, b in zip(inside, end, strict=True))):
            steps += [
                step(
                    "optimum.limit", say("No point of the domain itself has this value. #1", escape.described(problem))
                )
            ]
            return Optimum(
                problem=problem, sense=sense, outcome=Reach.NOT_ATTAINED, value=wider.value, steps=tuple(steps)
            )
    return None

"""The optimum on a finite set, by comparing values."""

from __future__ import annotations

import itertools
import math
from dataclasses import replace

import sympy as sp
from sympy import Expr

from symopt.calculus.derivatives.smoothness import may_jump
from symopt.calculus.optima.candidates import MOST_ROWS, Candidate, best
from symopt.calculus.profile import Profile
from symopt.calculus.results import Optimum, Reach, Sense, without_optimum
from symopt.calculus.working.one_variable import (
    slope_steps,
    zero_steps,
)
from symopt.evidence import Step, Table, Unsettled, say, step
from symopt.notation.from_sympy import from_sympy
from symopt.notation.symbolic import to_sympy
from symopt.reals import domains
from symopt.reals.bounds import balls
from symopt.reals.exact.constants import tidy
from symopt.reals.exact.decimals import with_decimal
from symopt.reals.exact.implicit_numbers import evaluator
from symopt.reals.line.sets import PointSet
from symopt.reals.line.zeros import next_integer
from symopt.reals.problem import Point, Problem

FEW = 12


def optimum_on_finite_set(problem: Problem, sense: Sense) -> Optimum:
    if len(problem.finite_sets) < len(problem.variables):
        raise Unsettled("the continuous variables could not be optimized for every choice of the finite ones")
    points, steps = _near_turning_points(problem) or _every_member(problem, sense)
    candidates = [Candidate(tidy(problem.value(p)), "member", p) for p in points if problem.contains(p)]
    if not candidates:
        return without_optimum(
            problem, sense, Reach.INFEASIBLE, [step("domain.empty", "No member meets all the conditions.")]
        )
    leaders = best(candidates, sense, problem)
    steps += _comparison(problem, sense, candidates, leaders)
    optimizers = tuple(leader.point for leader in leaders if leader.point)
    return Optimum(
        problem=problem,
        sense=sense,
        outcome=Reach.ATTAINED,
        value=leaders[0].value,
        points=optimizers,
        steps=tuple(steps),
    )


def _comparison(problem: Problem, sense: Sense, candidates: list[Candidate], leaders: list[Candidate]) -> list[Step]:
    def shown(value: Expr) -> object:
        return problem.in_own_style(value) if value.is_Rational else with_decimal(value)

    rows = tuple((tuple(map(problem.in_own_style, c.point or ())), shown(c.value)) for c in candidates[:MOST_ROWS])
    text = "Evaluate #1 at each of these points"
    if len(candidates) > MOST_ROWS:
        text += f" (the first {MOST_ROWS} of {len(candidates)} are shown)"
    return [
        step("optimum.table", say(text + ":", problem.symbol), Table((problem.variables, problem.label()), rows)),
        step("optimum.best", say("The #1 of these values is #2.", sense.least, shown(leaders[0].value))),
    ]


def _near_turning_points(problem: Problem) -> tuple[list[Point], list[Step]] | None:
    """In a long run of equal steps, only the members next to a turning point or an end can be optimal."""
    (x, listed), *others = problem.finite_sets.items()
    run = domains.progression(listed)
    if others or run is None or run[2] <= FEW or problem.parameters:
        return None
    gap, count = sp.Rational(abs(run[1])), run[2]
    first = sp.Rational(min(run[0], run[0] + run[1] * (count - 1)))
    ends = (
        domains.relation(from_sympy(x), sign, from_sympy(end))
        for sign, end in ((">=", first), ("<=", first + gap * (count - 1)))
    )
    profile = Profile(replace(problem, stated=(*ends, *problem.relations)))
    try:
        found = PointSet.union(map(profile.zeros, profile.open_pieces))
        turning: list[Expr] = [end for cell, _ in profile.pieces for end in (cell.low, cell.high)]
        if not found.is_finite:
            return None
        places, is_continuous = set(), not problem.natural and not may_jump(problem.expr)
        for at in turning + found.points:
            above = int(next_integer((at - first) / gap, problem.signs))
            if not problem.signs.is_zero(first + gap * (above - 1) - at):
                places |= {above - 1, above}
            elif is_continuous and problem.contains((at,)):
                places.add(above - 1)
            else:
                places |= {above - 2, above - 1, above}
        steps = [step("optimum.relax", say("First let #1 take every real value between the ends of the set.", x))]
        steps += slope_steps(profile) + zero_steps(profile)
    except Unsettled:
        return None
    steps.append(
        step(
            "optimum.neighbours",
            "Between these points and the ends, the function only rises or only falls. "
            "So only the members of the set at them, or on either side of them, can be best.",
        )
    )
    return [(first + gap * n,) for n in sorted(places) if 0 <= n < count], steps


def _every_member(problem: Problem, sense: Sense) -> tuple[list[Point], list[Step]]:
    axes = [list(dict.fromkeys(map(to_sympy, domains.members(problem.finite_sets[x])))) for x in problem.variables]
    count = math.prod(map(len, axes))
    if count > domains.MOST_MEMBERS:
        raise Unsettled("the set has more than #1 members to compare", domains.MOST_MEMBERS)
    points = list(itertools.product(*map(problem.signs.ordered, axes)))
    if count <= MOST_ROWS or problem.parameters:
        text = "The domain is a finite set, so no derivative is needed: compare the values at its points."
        return points, [step("optimum.finite", text)]
    tests, value = [balls.tester(c) for c in problem.relations], balls.evaluator(problem.tree)
    scored, unsure = [], []
    with balls.precision(128):
        for point in points:
            at = {x.name: evaluator(c)({}) for x, c in problem.at(point).items()}
            try:
                if all(test(at) for test in tests):
                    scored.append((sense.sign * value(at), point))
            except balls.Uncertain:
                unsure.append(point)
            except balls.Undefined:
                continue
        least = min((score for score, _ in scored), default=0)
        contenders = [point for score, point in scored if not score > least] + unsure
    return contenders, [
        step(
            "optimum.enumerate",
            say("A computer search through all #1 points of the set leaves only those below.", count),
        )
    ]

"""The optimum of a linear or convex piecewise-linear problem, worked by hand if it is small, and certified."""

from __future__ import annotations

import itertools
import math
from dataclasses import replace

import sympy as sp
from flint import fmpq_mat

from symopt.calculus import families
from symopt.calculus.families import Curve, Family
from symopt.calculus.results import Optimum, Reach, Sense, without_optimum
from symopt.evidence import Phrase, Step, Unsettled, listed, say, step
from symopt.linear import solving
from symopt.linear.certificates import bound, contradiction
from symopt.linear.goal import Goal, Worked
from symopt.linear.program import Certificate, Infeasible, Optimal, Program, Unbounded, Values, variable
from symopt.linear.projection import projected
from symopt.linear.reformulation import Reformulation
from symopt.linear.simplex import by_simplex
from symopt.linear.vertices import by_vertices
from symopt.notation import tree as t
from symopt.notation.from_sympy import from_sympy
from symopt.reals.bounds.balls import exact, fraction
from symopt.reals.conditions import Condition, from_trees, plain
from symopt.reals.exact.decimals import briefly
from symopt.reals.line.sets import Interval
from symopt.reals.problem import Point, Problem
from symopt.reals.systems.equations import Branch
from symopt.reals.systems.solutions import Locus

MOST_ROWS = 20
MOST_BASES = 500
_STRICTLY = {
    Reach.ATTAINED: "Of the points with this value, keep those that meet the strict inequalities.",
    Reach.NOT_ATTAINED: (
        "Every point with this value breaks a strict inequality, though feasible points come arbitrarily close."
    ),
    Reach.UNBOUNDED: "The same holds in that direction from a point that meets the strict inequalities.",
    Reach.INFEASIBLE: "Then no point meets the strict inequalities either.",
}


def _point(found: Reformulation, values: Values) -> Point:
    return tuple(map(sp.Rational, found.back(values)))


def linear_optimum(problem: Problem, sense: Sense, found: Reformulation) -> Optimum:
    """The certificate decides. A small program is also worked by hand, and then its steps are the proof."""
    goal, proof = Goal(found.program, sense.sign, problem.symbol), solving.solve(found.program)
    result = replace(_certified(problem, sense, found, proof), certificate=_certificate(goal, proof))
    worked = _by_hand(problem, goal, found)
    if worked is None or (result.outcome is Reach.INFEASIBLE and not isinstance(proof, Infeasible)):
        return replace(result, steps=(*found.steps, *result.steps))
    if not worked.agrees_with(proof, goal):
        raise Unsettled("two methods disagree about this linear program")
    steps = list(worked.steps)
    if _has_strict(found.program):
        steps.insert(0, step("lp.strict", "For now, allow equality in the strict inequalities."))
        steps.append(step("lp.strict", _STRICTLY[result.outcome]))
    return replace(result, steps=tuple(steps))


def _certificate(goal: Goal, proof: Certificate) -> Step | None:
    if isinstance(proof, Unbounded):
        return None
    return bound(goal, proof) if isinstance(proof, Optimal) else contradiction(goal.program, proof)


def _has_strict(program: Program) -> bool:
    return any(row.relation == ">" for row in program.rows)


def _by_hand(problem: Problem, goal: Goal, found: Reformulation) -> Worked | None:
    if goal.program.variables != found.originals or not goal.function.weights or not goal.program.is_short:
        return None
    return by_vertices(goal, problem) if len(problem.variables) == 2 else by_simplex(goal)


def _certified(problem: Problem, sense: Sense, found: Reformulation, proof: Certificate) -> Optimum:
    program = found.program
    if isinstance(proof, Infeasible):
        return without_optimum(problem, sense, Reach.INFEASIBLE, [contradiction(program, proof)])
    inside = solving.strictly_inside(program) if _has_strict(program) else proof.point
    if inside is None:
        text = (
            "A solver shows that the strict inequalities cannot all hold by a positive margin, so no point meets them."
        )
        return without_optimum(problem, sense, Reach.INFEASIBLE, [step("lp.strict", text)])
    if isinstance(proof, Optimal):
        return _bounded(problem, sense, found, proof)
    ray = _point(found, proof.ray)
    text = (
        "A solver proposes a ray, which the constraints confirm: from #1, every step in the direction #2 "
        "stays feasible, and each such step changes the objective by #3."
    )
    start, rate = problem.named(_point(found, inside)), t.number(sense.sign * program.objective.along(proof.ray))
    reason = step("lp.ray", say(text, start, ray if len(ray) <= MOST_ROWS else problem.named(ray), rate))
    return without_optimum(problem, sense, Reach.UNBOUNDED, [reason])


def _bounded(problem: Problem, sense: Sense, found: Reformulation, proof: Optimal) -> Optimum:
    goal, proposed = Goal(found.program, sense.sign, problem.symbol), _point(found, proof.point)
    value = sp.Rational(goal.function.at(proof.point))
    text = (
        "For this linear program, a solver proposes #1, with the value #2. "
        "It also proposes a multiplier for each constraint, and these prove that no point does better."
    )
    where = problem.named(proposed) if len(proposed) <= MOST_ROWS else "a vertex"
    steps: tuple[Step, ...] = (step("lp.solver", say(text, where, briefly(value))), bound(goal, proof))
    result = Optimum(problem=problem, sense=sense, outcome=Reach.ATTAINED, value=value)
    face = solving.optimal_face(found.program, proof)
    best = solving.strictly_inside(face) if _has_strict(found.program) else proof.point
    if best is None:
        ending = step("lp.strict", _STRICTLY[Reach.NOT_ATTAINED])
        return replace(result, outcome=Reach.NOT_ATTAINED, steps=(*steps, ending))
    point, other = _point(found, best), solving.another_point(face, best, found.originals)
    if not problem.contains(point) or problem.value(point) != value:
        raise Unsettled("the program's optimum does not check out on the original problem")
    tight = "A feasible point has this value exactly when each constraint in the table holds with equality."
    if other is None:
        return replace(result, points=(point,), steps=(*steps, step("lp.unique", f"{tight} Only one point does.")))
    samples = tuple(
        tuple(a + (b - a) * share for a, b in zip(point, _point(found, other), strict=True))
        for share in (0, sp.S.Half, sp.Rational(1, 4))
    )
    if any(proof.multipliers):
        steps += (step("lp.many", say(f"{tight} Many points do, such as #1.", problem.named(samples[1]))),)
    return replace(result, families=(_optimal_set(problem, found, face, value, samples),), steps=steps)


def _optimal_set(
    problem: Problem, found: Reformulation, face: Program, value: sp.Rational, samples: tuple[Point, ...]
) -> Family:
    if len(problem.variables) == 1:
        ends = [solving.solve(replace(face, objective=variable(found.originals[0]) * sign)) for sign in (1, -1)]
        low, high = (
            _point(found, end.point)[0] if isinstance(end, Optimal) else far
            for end, far in zip(ends, (-sp.oo, sp.oo), strict=True)
        )
        return families.stretch(
            problem.variables[0],
            Interval(low, high, *(end.is_finite and problem.contains((end,)) for end in (low, high))),
        )
    rows = projected(face, found.originals)
    if rows is None and face.variables == found.originals:
        rows = list(face.rows)
    if rows is not None:
        conditions = plain(from_trees(row.tree for row in rows))
        tight = "all the constraints met, and those with a multiplier met with equality"
        described: object = listed([*conditions]) if len(conditions) <= MOST_ROWS else tight
    else:
        conditions = (
            Condition(problem.expr - value, "=", t.Relation((problem.tree, from_sympy(value)), ("=",))),
            *plain(problem.constraints),
        )
        described = listed([*conditions])
    equations = tuple(c.expr for c in conditions if c.relation == "=")
    locus = Locus(
        problem.variables,
        Branch(free=problem.variables, equations=equations),
        tuple(c for c in conditions if c.relation != "="),
        samples,
    )
    statement = say("every point with #1", described) if conditions else say("every point")
    return Curve(_by_corners(found, face) or statement, samples, locus, conditions)


def corners(program: Program) -> list[Values]:
    """The vertices, by trying each set of rows; for small programs."""
    found: list[Values] = []
    for rows in itertools.combinations(program.rows, len(program.variables)):
        matrix = solving.matrix_of([row.side for row in rows], program.variables)
        if matrix.det():
            values = matrix.solve(fmpq_mat([[exact(-row.side.constant)] for row in rows])).entries()
            point = dict(zip(program.variables, map(fraction, values), strict=True))
            if program.allows(point) and point not in found:
                found.append(point)
    return found


def _by_corners(found: Reformulation, face: Program) -> Phrase | None:
    if math.comb(len(face.rows), len(face.variables)) > MOST_BASES or any(row.relation == ">" for row in face.rows):
        return None
    goals = (variable(name) * sign for name in found.originals for sign in (1, -1))
    if not all(isinstance(solving.solve(replace(face, objective=goal)), Optimal) for goal in goals):
        return None
    points = sorted({_point(found, corner) for corner in corners(face)})
    if len(points) == 2:
        return say("every point of the segment from #1 to #2", *points)
    return say("every weighted average of #1", listed([*points])) if points else None

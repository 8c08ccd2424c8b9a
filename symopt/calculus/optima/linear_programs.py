"""The optimum of a linear or convex piecewise-linear problem, with its certificate as the steps."""

from __future__ import annotations

import itertools
import math
from dataclasses import replace
from fractions import Fraction

import sympy as sp
from flint import fmpq_mat

from symopt.calculus import families
from symopt.calculus.families import Curve, Family
from symopt.calculus.results import Optimum, Reach, Sense, without_optimum
from symopt.evidence import Phrase, Step, Table, Unsettled, listed, say, step
from symopt.linear import solving
from symopt.linear.program import Affine, Infeasible, Optimal, Program, Unbounded, Values, variable
from symopt.linear.projection import projected
from symopt.linear.reformulation import Reformulation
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
MOST_TERMS = 8  # of a constraint that a table shows
MOST_BASES = 500


def _point(found: Reformulation, values: Values) -> Point:
    return tuple(map(sp.Rational, found.back(values)))


def _multipliers(program: Program, multipliers: tuple[Fraction, ...]) -> Table:
    def shown(place: int) -> object:
        row = program.rows[place]
        is_short = len(row.side.weights) <= MOST_TERMS
        return t.Relation((row.side.tree, t.ZERO), (row.relation,)) if is_short else f"number {place + 1}"

    used = [(place, multiplier) for place, multiplier in enumerate(multipliers) if multiplier]
    rows = tuple((shown(place), briefly(sp.Rational(multiplier))) for place, multiplier in used[:MOST_ROWS])
    if len(used) > MOST_ROWS:
        rows += ((f"and {len(used) - MOST_ROWS} more", ""),)
    return Table(("constraint", "multiplier"), rows)


def linear_optimum(problem: Problem, sense: Sense, found: Reformulation) -> Optimum:
    program, steps = found.program, list(found.steps)
    solved, has_strict = solving.solve(program), any(row.relation == ">" for row in program.rows)
    if isinstance(solved, Infeasible):
        total = program.combined(solved.multipliers) or Affine()
        text = say(
            "These multiples of the constraints add up to $#1 ≥ 0$, which is false, so no point meets them all:",
            total.tree,
        )
        return without_optimum(
            problem,
            sense,
            Reach.INFEASIBLE,
            [*steps, step("lp.farkas", text, _multipliers(program, solved.multipliers))],
        )
    inside = solving.strictly_inside(program) if has_strict else solved.point
    if inside is None:
        text = say(
            "The largest margin by which all the strict inequalities can hold at once is 0, so no point meets them all."
        )
        return without_optimum(problem, sense, Reach.INFEASIBLE, [*steps, step("lp.strict", text)])
    if isinstance(solved, Unbounded):
        rate = t.number(sense.sign * program.objective.along(solved.ray))
        text = say(
            "From #1, every step in the direction #2 stays feasible, and each such step changes the objective by #3.",
            problem.named(_point(found, inside)),
            _point(found, solved.ray)
            if len(found.originals) <= MOST_ROWS
            else problem.named(_point(found, solved.ray)),
            rate,
        )
        return without_optimum(problem, sense, Reach.UNBOUNDED, [*steps, step("lp.ray", text)])
    value = sp.Rational(sense.sign * program.objective.at(solved.point))
    steps += _certificate(problem, sense, found, solved, value)
    face = solving.optimal_face(program, solved)
    best = solving.strictly_inside(face) if has_strict else solved.point
    if best is None:
        steps.append(
            step(
                "lp.strict",
                "Every point with this value breaks a strict inequality, "
                "though feasible points come arbitrarily close.",
            )
        )
        return Optimum(problem=problem, sense=sense, outcome=Reach.NOT_ATTAINED, value=value, steps=tuple(steps))
    point, other = _point(found, best), solving.another_point(face, best, found.originals)
    if not problem.contains(point) or problem.value(point) != value:
        raise Unsettled("the program's optimum does not check out on the original problem")
    result = Optimum(problem=problem, sense=sense, outcome=Reach.ATTAINED, value=value)
    if other is None:
        return replace(
            result, points=(point,), steps=(*steps, step("lp.unique", "No other feasible point has this value."))
        )
    samples = tuple(
        tuple(a + (b - a) * share for a, b in zip(point, _point(found, other), strict=True))
        for share in (0, sp.S.Half, sp.Rational(1, 4))
    )
    steps.append(step("lp.many", say("The optimum is not unique: #1 has the same value.", problem.named(samples[1]))))
    return replace(result, families=(_optimal_set(problem, found, face, value, samples),), steps=tuple(steps))


def _certificate(
    problem: Problem, sense: Sense, found: Reformulation, solved: Optimal, value: sp.Rational
) -> list[Step]:
    program, point = found.program, _point(found, solved.point)
    gap = program.combined(solved.multipliers) or Affine()
    shown = say("$#1 ≥ 0$", gap.tree) if len(gap.weights) <= MOST_ROWS else "a bound on the objective"
    steps = [
        step(
            "lp.vertex",
            say(
                "This is a linear program. The simplex method ends at #1, with the value #2.",
                problem.named(point) if len(point) <= MOST_ROWS else "a vertex",
                briefly(value),
            ),
        )
    ]
    if any(solved.multipliers):
        text = say(
            f"These multiples of the constraints add up to #1. So $#2 {sense.at_least} #3$ at every feasible point:",
            shown,
            problem.symbol,
            briefly(value),
        )
        steps.append(step("lp.dual", text, _multipliers(program, solved.multipliers)))
    return steps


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
    rows = face.rows if face.variables == found.originals else projected(face, found.originals)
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

"""Separate points at which a function of several variables has no gradient, such as the tip of a cone."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from sympy import Expr

from symopt.calculus.derivatives.smoothness import switches
from symopt.calculus.results import Kind
from symopt.calculus.stationary.several_variables import inner_edge_points, periods
from symopt.evidence import Step, Unsettled, listed, maths, say, step
from symopt.reals.conditions import Condition, plain, strictly
from symopt.reals.exact.polynomials import is_affine
from symopt.reals.interior import NEARBY
from symopt.reals.kinks import cusps
from symopt.reals.line.limits import T, final_sign, limit
from symopt.reals.problem import Point, Problem
from symopt.reals.signs.positivity import prove
from symopt.reals.systems import solutions


def singular_points(problem: Problem, stationary: Sequence[Point]) -> list[Point]:
    """The interior ones."""
    if problem.finite_sets:
        return []
    found = solutions.Solutions()
    for edge in dict.fromkeys([*switches(problem.expr), *cusps(problem.expr)]):
        if edge.has(*problem.variables):
            found.include(_inner_zeros(problem, edge))
    if found.loci or (found.points and periods(problem)):
        raise Unsettled("the gradient may fail to exist at infinitely many points")
    suspects = solutions.distinct([*stationary, *found.points], problem.signs)
    points = [each for each in suspects if each not in stationary and problem.is_interior(each)]
    for each in points:
        if not _lacks_a_partial(problem, each):
            raise Unsettled("it could not be decided whether there is a gradient at #1", problem.named(each))
    return points


def _inner_zeros(problem: Problem, edge: Expr) -> solutions.Solutions:
    conditions = plain(problem.domain)
    if Condition(edge, ">=") in conditions:
        return inner_edge_points(problem, Condition(edge, ">="), conditions)
    if problem.signs.where(*conditions).never_zero(edge):
        return solutions.Solutions()
    loose = tuple(c for c in conditions if c.relation != "=")
    stated = strictly(c for c in loose if is_affine(c.expr, problem.variables))
    return solutions.solve([edge], problem.variables, (*loose, *stated), problem.signs)


def _lacks_a_partial(problem: Problem, point: Point) -> bool:
    at, change = problem.at(point), problem.expr - problem.value(point)
    for x in at:
        left, right = (limit(side * change * T, at | {x: at[x] + side / T}, problem.signs) for side in (-1, 1))
        if left.is_infinite or problem.signs.compare(left, right):
            return True
    return False


def singular_steps(problem: Problem, points: list[Point]) -> list[Step]:
    text = say("At #1 a partial derivative does not exist.", listed([problem.named(each) for each in points]))
    return [step("joint.kink", text)] if points else []


def kind_of_singular(problem: Problem, point: Point) -> tuple[Kind, Step]:
    at, change, place = problem.at(point), problem.expr - problem.value(point), problem.named(point)
    gap = maths("#1 - #2", problem.label(), problem.label(point))
    moves = (each for each in itertools.product((0, 1, -1), repeat=len(point)) if any(each))
    rays = ({x: c + d / T for (x, c), d in zip(at.items(), move, strict=True)} for move in moves)
    signs = {final_sign(change, ray, problem.signs) for ray in rays} - {0}
    if len(signs) == 2:
        return Kind.SADDLE, step("kind.sign", say("#1 takes both signs near #2, so it is no optimum.", gap, place))
    near = problem.signs.where(*(Condition(NEARBY + side * (x - c), ">") for x, c in at.items() for side in (1, -1)))
    for sign in signs:
        if prove(sign * change, near):
            kind, relation = (Kind.MINIMUM, "≥") if sign > 0 else (Kind.MAXIMUM, "≤")
            return kind, step("kind.sign", say(f"$#1 {relation} 0$ near #2, so it is #3.", gap, place, kind.described))
    raise Unsettled("the kind of the point #1 could not be established", place)

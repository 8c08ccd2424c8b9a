"""The slopes of a differentiable function at a point, and its derivative in a direction."""

from __future__ import annotations

import sympy as sp
from sympy import Expr

from symopt.calculus.curves.level_sets import are_all_zero, refusal, wrong_point
from symopt.calculus.derivatives import differentiation, smoothness
from symopt.calculus.results import Formula, or_undecided
from symopt.evidence import Step, Undecided, Unsettled, chain, equation, maths, say, step
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.reals.line.limits import End, limit
from symopt.reals.problem import Point, Problem


def slopes_at(problem: Problem, at: Point) -> tuple[Point, tuple[Step, ...]]:
    """Refuses a point where the function is not differentiable, though it may have partial derivatives."""
    is_single = len(at) == 1
    found = (
        differentiation.derivative(problem, problem.variables, at)
        if is_single
        else differentiation.gradient(problem, at)
    )
    if isinstance(found, Undecided):
        raise Unsettled("#1", found.reason)
    slopes = (found.expr,) if is_single else tuple(found.expr)
    linear = problem.value(at) + sum(m * (x - c) for m, (x, c) in zip(slopes, problem.at(at).items(), strict=True))
    smoothness.require_approximation(problem, at, linear, 1)
    return slopes, found.steps


def vertical_tangent(problem: Problem, at: Point) -> Step | None:
    """Where a function of one variable is continuous, and its difference quotient tends to ∞ or to -∞."""
    smoothness.require_derivatives_possible(problem, at)
    if len(at) > 1 or smoothness.is_smooth_at(problem, at):
        return None
    (x,), (centre,), rise = problem.variables, at, problem.expr - problem.value(at)
    paths = [{x: End(centre, side).path()} for side in (-1, 1)]
    if not all(limit(rise, path, problem.signs) == 0 for path in paths):
        raise wrong_point("#1 is not continuous at #2", problem.symbol, problem.named(at))
    left, right = (limit(rise / (x - centre), path, problem.signs) for path in paths)
    if left != right or left not in (sp.oo, -sp.oo):
        return None
    text = (
        "#1 is continuous at #2, and its difference quotient #3 tends to #4 from both sides: the tangent is vertical."
    )
    return step("tangent.vertical", say(text, problem.symbol, problem.named(at), rise / (x - centre), left))


def length(problem: Problem, vector: Point) -> Expr:
    return problem.signs.tidy(sp.sqrt(problem.signs.tidy(sum(c**2 for c in vector))))


@or_undecided
def directional_derivative(problem: Problem, at: Point, direction: Point) -> Formula:
    signs = problem.signs
    if are_all_zero(direction, signs):
        raise refusal("direction: the zero vector has no direction")
    (slopes, steps), size = slopes_at(problem, at), length(problem, direction)
    unit = tuple(signs.tidy(c / size) for c in direction)
    value = signs.tidy(sum(m * c for m, c in zip(slopes, unit, strict=True)))
    u = t.Name(problem.fresh("u v d").name)
    name = maths(r"D_{#1}\,#2", u, problem.label(at))
    text = say("The vector #1 has length #2, so the unit vector in its direction is", direction, size)
    if size == 1:
        text = say("The direction is a unit vector already:")
    products = t.total([t.Product((as_tree(m), as_tree(c))) for m, c in zip(slopes, unit, strict=True)])
    last = (
        step("directional.unit", text, equation(u, unit)),
        step("directional.dot", "Take the dot product of the gradient with it:", chain(name, products, value)),
    )
    return Formula(
        problem=problem, label=name, expr=value, tree=as_tree(value), where=problem.where_parameters, steps=steps + last
    )

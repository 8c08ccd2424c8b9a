"""Lagrange's multipliers at a candidate."""

from __future__ import annotations

import itertools
from collections import defaultdict
from functools import partial, reduce

from sympy import Expr

from symopt.calculus.derivatives import smoothness
from symopt.calculus.optima.candidates import Candidate
from symopt.calculus.results import Sense
from symopt.evidence import Step, equation, listed, maths, say, step
from symopt.notation.names import unused
from symopt.notation.symbolic import symbol
from symopt.reals.conditions import plain
from symopt.reals.exact.polynomials import derivative
from symopt.reals.problem import Point, Problem
from symopt.reals.systems import solutions


def _gradient_at(problem: Problem, expr: Expr, point: Point) -> Point:
    return tuple(problem.signs.value_at(derivative(expr, x), problem.at(point)) for x in problem.variables)


def multipliers(problem: Problem, candidate: Candidate) -> list[Expr] | None:
    """Such that the gradient is their combination of the tight constraints' gradients."""
    if not candidate.point or not candidate.active or not smoothness.is_smooth_at(problem, candidate.point):
        return None
    signs = problem.signs
    try:
        slope, *normals = (_gradient_at(problem, each, candidate.point) for each in (problem.expr, *candidate.active))
    except ArithmeticError:
        return None
    for columns in itertools.combinations(range(len(slope)), len(normals)):
        square = [[normal[j] for j in columns] for normal in normals]
        if not signs.is_zero(det := solutions.determinant(square)):
            swapped = ([*square[:n], [slope[j] for j in columns], *square[n + 1 :]] for n in range(len(normals)))
            return [signs.tidy(solutions.determinant(rows) / det) for rows in swapped]
    return None


def no_better_direction(problem: Problem, sense: Sense, point: Point, weights: dict[Expr, Expr]) -> Step:
    """The KKT condition, by directions: courses differ on a multiplier's sign. `weights` are by tight constraint."""

    def shown(expr: Expr) -> Point:
        return tuple(map(problem.signs.tidy, _gradient_at(problem, expr, point)))

    terms = [
        maths(
            "#1 · #2" if weight.is_Rational and sense.sign * weight >= 0 else "(#1) · #2",
            sense.sign * weight,
            shown(sense.sign * constraint),
        )
        for constraint, weight in weights.items()
    ]
    line = equation(
        maths("∇#1 = #2", problem.label(point), shown(problem.expr)), reduce(partial(maths, "#1 + #2"), terms)
    )
    way, change = ("into", "fall") if sense.sign > 0 else ("out of", "rise")
    text = "At #1, the gradient is a multiple of the boundary's normal that points #2 the region, "
    text += "and the factor is not negative. "
    if len(terms) > 1:
        text = "At #1, the gradient combines the normals of the constraints that hold with equality. "
        text += "Each inequality's normal points #2 the region, and its factor is not negative. "
    text += "So #3 does not start to #4 in any direction that stays in the region:"
    return step("optimum.normals", say(text, point, way, problem.symbol, change), line)


def values_at(problem: Problem, optimizers: list[Candidate]) -> list[Step]:
    """The multiplier of a single equality, which courses ask for and interpret."""
    equalities = tuple(c.expr for c in plain(problem.domain) if c.relation == "=")
    places = defaultdict[Expr, list[Point]](list)
    for each in optimizers if len(equalities) == 1 else ():
        if each.point and each.active == equalities and (found := multipliers(problem, each)):
            places[found[0]].append(each.point)
    taken = {problem.name, *(x.name for x in problem.variables + problem.parameters)}
    letter = symbol(unused("lambda mu nu", taken))
    values = [say("$#1 = #2$ at #3", letter, value, listed(own)) for value, own in places.items()]
    return (
        [step("optimum.multipliers", say("By Lagrange's condition, #1.", listed(values, ", and ")))] if values else []
    )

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
from symopt.notation import tree as t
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


def no_better_direction(problem: Problem, sense: Sense, point: Point, weights: dict[Expr, Expr]) -> list[Step]:
    """The KKT condition. `weights` are the multipliers, by tight constraint."""

    def gradient(expr: Expr) -> Point:
        return tuple(map(problem.signs.tidy, _gradient_at(problem, expr, point)))

    letter, is_single = problem.fresh("h q g").name, len(weights) == 1
    lines, terms = [], []
    for place, (constraint, weight) in enumerate(weights.items(), 1):
        name, own = t.Name(letter if is_single else f"{letter}_{place}"), sense.sign * constraint
        lines.append(equation(maths(r"#1 = #2, \ ∇#1", name, own), gradient(own)))
        terms.append(maths("(#1) ∇#2" if _needs_brackets(sense.sign * weight) else "#1 ∇#2", sense.sign * weight, name))
    combination = reduce(partial(maths, "#1 + #2"), terms)
    lines.append(equation(maths("∇#1 = #2", problem.symbol, gradient(problem.expr)), combination))
    relation, way, change = ("≥", "into", "fall") if sense.sign > 0 else ("≤", "out of", "rise")
    form = maths(f"#1 {relation} 0", t.Name(letter if is_single else f"{letter}_i"))
    lead = "Check the multiplier at #1. Write the constraint as #2, so that its gradient points #3 the region:"
    verdict = say("The multiplier #1 is not negative", sense.sign * next(iter(weights.values())))
    if not is_single:
        lead = (
            "Check the multipliers of the constraints whose boundaries meet at #1. "
            "Write each inequality as #2, so that its gradient points #3 the region:"
        )
        verdict = say("No inequality has a negative multiplier")
    text = "#1, so #2 does not start to #3 in any direction that stays in the region."
    return [
        step("optimum.normals", say(lead, point, form, way), *lines),
        step("optimum.directions", say(text, verdict, problem.symbol, change)),
    ]


def _needs_brackets(factor: Expr) -> bool:
    return bool(factor.is_Add or factor.could_extract_minus_sign())


def values_at(problem: Problem, optimizers: list[Candidate]) -> list[Step]:
    """The multiplier of a single equality, which courses ask for and interpret."""
    equalities = tuple(c.expr for c in plain(problem.domain) if c.relation == "=")
    places = defaultdict[Expr, list[Point]](list)
    for each in optimizers if len(equalities) == 1 else ():
        if each.point and each.active == equalities and (found := multipliers(problem, each)):
            places[found[0]].append(each.point)
    letter = problem.fresh("lambda mu nu")
    values = [say("$#1 = #2$ at #3", letter, value, listed(own)) for value, own in places.items()]
    return (
        [step("optimum.multipliers", say("By Lagrange's condition, #1.", listed(values, ", and ")))] if values else []
    )

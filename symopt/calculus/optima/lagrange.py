"""Lagrange's multipliers at a candidate."""

from __future__ import annotations

import itertools
from collections import defaultdict

from sympy import Expr

from symopt.calculus.derivatives import smoothness
from symopt.calculus.optima.candidates import Candidate
from symopt.evidence import Step, equation, listed, maths, say, step
from symopt.notation import tree as t
from symopt.notation.names import unused
from symopt.notation.symbolic import symbol
from symopt.reals.conditions import plain
from symopt.reals.exact.polynomials import derivative
from symopt.reals.problem import Point, Problem
from symopt.reals.systems import solutions


def _letters(problem: Problem) -> tuple[Expr, Expr]:
    """For a constraint and for its multiplier."""
    taken = {problem.name, *(x.name for x in problem.variables + problem.parameters)}
    return symbol(unused("g h q", taken)), symbol(unused("lambda mu nu", taken))


def multipliers(problem: Problem, candidate: Candidate) -> list[Expr] | None:
    """Such that the gradient is their combination of the tight constraints' gradients."""
    if not candidate.point or not candidate.active or not smoothness.is_smooth_at(problem, candidate.point):
        return None
    at, signs = problem.at(candidate.point), problem.signs
    try:
        slope, *normals = (
            [signs.value_at(derivative(e, x), at) for x in problem.variables] for e in (problem.expr, *candidate.active)
        )
    except ArithmeticError:
        return None
    for columns in itertools.combinations(range(len(slope)), len(normals)):
        square = [[normal[j] for j in columns] for normal in normals]
        if not signs.is_zero(det := solutions.determinant(square)):
            swapped = ([*square[:n], [slope[j] for j in columns], *square[n + 1 :]] for n in range(len(normals)))
            return [signs.tidy(solutions.determinant(rows) / det) for rows in swapped]
    return None


def multiplier_steps(problem: Problem, candidate: Candidate) -> list[Step]:
    if not (found := multipliers(problem, candidate)):
        return []
    g, letter = _letters(problem)
    names = [t.Name(f"{letter.name}_{n + 1}" if len(found) > 1 else letter.name) for n in range(len(found))]
    shown = [
        equation(maths(r"#1 = #2 \ #3 \ #4", name, value, "for", g), constraint)
        for name, value, constraint in zip(names, found, candidate.active, strict=True)
    ]
    return [step("optimum.multipliers", say("The multipliers at #1 are:", candidate.point), *shown)]


def values_at(problem: Problem, optimizers: list[Candidate]) -> list[Step]:
    """The multiplier of a single equality, which courses ask for and interpret."""
    equalities = tuple(c.expr for c in plain(problem.domain) if c.relation == "=")
    places = defaultdict[Expr, list[Point]](list)
    for each in optimizers if len(equalities) == 1 else ():
        if each.point and each.active == equalities and (found := multipliers(problem, each)):
            places[found[0]].append(each.point)
    values = [say("$#1 = #2$ at #3", _letters(problem)[1], value, listed(own)) for value, own in places.items()]
    return [step("optimum.multipliers", say("The multiplier is #1.", listed(values, ", and ")))] if values else []

"""Lagrange's condition as a worked solution shows it, and the multipliers at a candidate."""

from __future__ import annotations

import itertools

import sympy as sp
from sympy import Expr

from symopt.calculus.derivatives import smoothness
from symopt.calculus.optima.candidates import Candidate
from symopt.evidence import Step, equation, maths, say, step
from symopt.notation import tree as t
from symopt.notation.names import unused
from symopt.notation.symbolic import symbol
from symopt.reals.conditions import Condition, plain
from symopt.reals.exact.polynomials import derivative, factored, simplified
from symopt.reals.problem import Problem
from symopt.reals.systems import solutions

MOST_WRITTEN = 5  # constraints whose equations are shown


def _letters(problem: Problem) -> tuple[Expr, Expr]:
    """For a constraint and for its multiplier."""
    taken = {problem.name, *(x.name for x in problem.variables + problem.parameters)}
    return symbol(unused("g h q", taken)), symbol(unused("lambda mu nu", taken))


def condition_steps(problem: Problem) -> list[Step]:
    conditions = plain(problem.domain)
    edges = [c for c in conditions if c.relation in ("=", ">=") and Condition(c.expr, ">") not in conditions]
    if not edges:
        return []
    text = (
        "Where a constraint $#2 = 0$ is tight, an optimum needs Lagrange's condition $∇#1 = #3∇#2$, "
        "with one multiplier for each tight constraint, or else gradients of the constraints that are dependent."
    )
    equalities = [c for c in edges if c.relation == "="]
    alone = [] if len(equalities) > 1 else equalities or edges  # those that can be the only tight one
    has_corner = problem.expr.has(sp.Abs, sp.Max, sp.Min) or smoothness.may_jump(problem.expr)
    written = [c for c in alone if not has_corner and not smoothness.switches(c.expr)][:MOST_WRITTEN]
    general = step("optimum.lagrange", say(text, problem.symbol, *_letters(problem)))
    return [general, *(each for edge in written for each in _equations(problem, edge))]


def _equations(problem: Problem, edge: Condition) -> list[Step]:
    g, multiplier = _letters(problem)
    slopes, normals = ([simplified(derivative(e, x)) for x in problem.variables] for e in (problem.expr, edge.expr))
    lines = [equation(slope, multiplier * normal) for slope, normal in zip(slopes, normals, strict=True)]
    text = say("For #1 alone, $#2 = #3$, and the condition is:", edge, g, edge.expr)
    steps = [step("optimum.lagrange", text, *lines)]
    if len(slopes) == 2 and 0 not in normals and (crossed := factored(solutions.determinant([slopes, normals]))) != 0:
        text = say("Eliminate #1, and solve what is left together with the constraint:", multiplier)
        steps.append(step("optimum.lagrange", text, equation(crossed, 0)))
    return steps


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

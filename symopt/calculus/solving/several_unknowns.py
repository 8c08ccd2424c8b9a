"""Systems of equations, within any inequalities."""

from __future__ import annotations

from symopt.algebra.equation import Equation
from symopt.algebra.systems import numbered, solved_system
from symopt.calculus import families
from symopt.calculus.solving.solution_sets import SolutionSet, by_algorithm, same_points
from symopt.evidence import Step, Unsettled, say, step
from symopt.notation import tree as t
from symopt.notation.symbolic import to_sympy
from symopt.reals.bounds.balls import Undefined
from symopt.reals.conditions import Condition, plain
from symopt.reals.kinks import BRANCHING
from symopt.reals.problem import Problem
from symopt.reals.systems import solutions


def in_several_unknowns(problem: Problem) -> SolutionSet:
    conditions = plain(problem.constraints)
    equations = [each for each in conditions if each.relation == "="]
    others = tuple(each for each in conditions if each.relation != "=")
    if not equations:
        raise Unsettled("inequalities are solved only for one unknown")
    if kinked := next((each for each in equations if each.expr.has(*BRANCHING)), None):
        raise Unsettled("there is no method for a system that holds #1, whose formula changes", kinked)
    found = solutions.solve([each.expr for each in equations], problem.variables, others, problem.signs)
    algorithm = "elimination, and an interval search that encloses each solution" if found.searched else "elimination"
    return SolutionSet(
        problem=problem,
        points=tuple(found.points),
        families=tuple(families.curve(problem, locus) for locus in found.loci),
        steps=_school_steps(problem, equations, others, found) or (by_algorithm(say(algorithm)),),
    )


def _school_steps(
    problem: Problem, conditions: list[Condition], others: tuple[Condition, ...], found: solutions.Solutions
) -> tuple[Step, ...] | None:
    """None unless school moves lead to the points that the algorithms found."""
    equations = [Equation(*map(to_sympy, t.children(each.tree))) for each in conditions]
    try:
        school = solved_system(equations, problem.variables, problem.signs, others)
        if found.loci or school.curves or not same_points(school.points, found.points, problem.signs):
            return None
    except (Unsettled, Undefined):
        return None
    return (step("solutions.system", "Number the equations:", *(e.shown for e in numbered(equations))), *school.steps)

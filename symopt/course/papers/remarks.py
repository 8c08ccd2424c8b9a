"""Things in an exercise that are allowed, and have proved keys, but are often not what its author meant."""

from __future__ import annotations

import re
from collections.abc import Iterator

from symopt.course.sheets.sheet import Exercise
from symopt.evidence import Unsettled
from symopt.notation import tree as t
from symopt.notation.printer import to_text
from symopt.notation.symbolic import to_sympy
from symopt.reals.problem import Problem
from symopt.reals.signs import z3_solver
from symopt.reals.signs.positivity import prove

_TWO_READINGS = re.compile(r"/\d+[A-Za-z]|e\^-?\d+[A-Za-z]")


def remarks(exercise: Exercise) -> Iterator[str]:
    setting = exercise.setting(exercise.variants[0])
    problem = setting.problem
    if found := _TWO_READINGS.search(str(exercise.form.function or "")):
        yield f"{found[0]} can be read in two ways, and the function is read as {to_text(problem.tree)}"
    if problem.parameters and t.names(problem.tree).isdisjoint(x.name for x in problem.variables):
        yield f"the function holds none of its variables, so it is constant in {problem.variables[0]}"
    try:
        if problem.constraints and z3_solver.impossible([*problem.signs.constraints, *problem.domain]):
            yield "no point meets all the conditions of the domain"
        if len(problem.variables) > 1:
            yield from _negative_bases(problem)
    except Unsettled:
        return


def _negative_bases(problem: Problem) -> Iterator[str]:
    """A product such as x^(1/3) y^(2/3) is seldom meant to have values below 0."""
    region = problem.signs.where(*problem.domain)
    for power in (node for node in t.walk(problem.tree) if isinstance(node, t.Power)):
        exponent = t.rational(power.exponent)
        is_odd_root = exponent is not None and exponent.denominator > 1 and exponent.denominator % 2
        if is_odd_root and not power.bases and not prove(to_sympy(power.base), region):
            base = to_text(power.base)
            yield f"{to_text(power)} is an odd root, so {base} may be negative: if not, add {base} >= 0 to the domain"

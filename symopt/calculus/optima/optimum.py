"""The global minimum or maximum, by the method that suits the problem."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache

from symopt.calculus.optima.finite_sets import optimum_on_finite_set
from symopt.calculus.optima.linear_programs import linear_optimum
from symopt.calculus.optima.one_variable import optimum_on_line
from symopt.calculus.optima.plain_bounds import at_a_simple_point
from symopt.calculus.optima.several_variables import optimum_in_space
from symopt.calculus.optima.strategies.order import by_any_strategy
from symopt.calculus.profile import profile_of
from symopt.calculus.results import Optimum, Sense, or_undecided
from symopt.evidence import Undecided, Unsettled
from symopt.linear.reformulation import NotLinear, reformulate
from symopt.reals.kinks import kinks
from symopt.reals.problem import Problem

MOST_KINKS = 8  # in one variable; with more, a linear program is shorter than a list of pieces


@lru_cache(maxsize=256)
@or_undecided
def optimum(problem: Problem, sense: Sense) -> Optimum:
    return by_any_strategy(_directly, problem, sense)


def optimal_value(problem: Problem, sense: Sense) -> Optimum | Undecided:
    """It need not wait for a description of all the optimizers."""
    found = optimum(problem, sense)
    if isinstance(found, Undecided):
        with suppress(Unsettled, ArithmeticError):
            return at_a_simple_point(problem, sense)
    return found


def _directly(problem: Problem, sense: Sense) -> Optimum:
    if problem.finite_sets:
        return optimum_on_finite_set(problem, sense)
    try:
        program = reformulate(problem, sense.sign)
    except NotLinear:
        program = None
    if program and (len(problem.variables) > 1 or len(kinks(problem.expr)) > MOST_KINKS):
        return linear_optimum(problem, sense, program)
    if len(problem.variables) == 1:
        return optimum_on_line(profile_of(problem), sense)
    return optimum_in_space(problem, sense)

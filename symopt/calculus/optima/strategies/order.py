"""The order in which the strategies for an optimum are tried. Each may pose simpler problems to all of them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import lru_cache, partial

import sympy as sp

from symopt.calculus.optima.strategies import alternatives, inner_expressions, separation
from symopt.calculus.optima.strategies.damped_waves import by_damping, by_first_period
from symopt.calculus.optima.strategies.distances import by_distances
from symopt.calculus.optima.strategies.logarithms import by_logarithms
from symopt.calculus.optima.strategies.power_means import by_power_means
from symopt.calculus.optima.strategies.radial import by_radius
from symopt.calculus.optima.strategies.subproblems import Solve
from symopt.calculus.results import Optimum, Sense, Stopped
from symopt.evidence import Unsettled
from symopt.reals.conditions import Condition
from symopt.reals.exact.constants import OpenSign
from symopt.reals.exact.power_products import has_symbolic_exponent
from symopt.reals.problem import Problem

Strategy = Callable[[Problem, Sense, Solve], Optimum | None]  # None, or `Unsettled`, where it does not apply
DEEPEST = 4
ON_A_LINE: tuple[Strategy, ...] = (by_logarithms, by_damping, by_first_period, inner_expressions.by_rising_function)
IN_SPACE: tuple[Strategy, ...] = (
    alternatives.by_alternatives,
    by_power_means,
    separation.by_separable_sum,
    separation.by_separable_product,
    inner_expressions.by_inner_expression,
    by_radius,
    inner_expressions.by_rising_function,
    separation.by_elimination,
    separation.one_at_a_time,
    alternatives.by_walls,
    alternatives.by_sides_of_a_kink,
)


def _before(problem: Problem) -> tuple[Strategy, ...]:
    """Those that see at a glance what the search for candidates would labour over."""
    if len(problem.variables) == 1 or problem.finite_sets:
        return ()
    if any(isinstance(c, Condition) and has_symbolic_exponent(c.expr) for c in problem.constraints):
        return (by_power_means,)
    return (by_distances, by_radius) if any(each.exp == sp.S.Half for each in problem.expr.atoms(sp.Pow)) else ()


def _after(problem: Problem) -> tuple[Strategy, ...]:
    if problem.finite_sets:
        return (alternatives.by_members,)
    return (separation.by_tied_exponents, *(ON_A_LINE if len(problem.variables) == 1 else IN_SPACE))


def by_any_strategy(directly: Solve, problem: Problem, sense: Sense, depth: int = 0) -> Optimum:
    """If all fail, the reason is the direct method's, unless only another names a sign that would settle it."""
    doubts: list[Unsettled] = []

    def first_of(strategies: Iterable[Strategy]) -> Optimum | None:
        for strategy in strategies if depth < DEEPEST else ():
            try:
                if (found := strategy(problem, sense, partial(_remembered, directly, depth=depth + 1))) is not None:
                    return found
            except (Unsettled, ArithmeticError) as error:
                doubts.extend(filter(None, [_open_sign(error, problem)]))
        return None

    if (found := first_of(_before(problem))) is not None:
        return found
    try:
        return directly(problem, sense)
    except (Unsettled, ArithmeticError) as error:
        if (found := first_of(_after(problem))) is not None:
            return found
        if doubts and not _open_sign(error, problem):
            raise doubts[0] from None
        raise


def _open_sign(error: Exception, problem: Problem) -> OpenSign | None:
    first = error.first if isinstance(error, Stopped) else error
    return first if isinstance(first, OpenSign) and first.expr.free_symbols <= set(problem.parameters) else None


_remembered = lru_cache(maxsize=256)(by_any_strategy)

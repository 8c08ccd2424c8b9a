"""When school moves and an algorithm should find the same solutions, and what happens if they do not."""

from __future__ import annotations

import logging
from collections.abc import Sequence

from sympy import Expr

from symopt.notation.prose import plain
from symopt.reals.conditions import natural_domain
from symopt.reals.problem import Point, Problem


def disagrees(problem: Problem) -> bool:
    """Reports the fault, and says that the working must not be printed. The key still gets its second opinion."""
    message = "School moves and an algorithm differ on %s, so the working is left out. Please report this."
    logging.getLogger("symopt.second_opinion.working").error(message, plain(problem.tree))
    return False


def have_meaning(problem: Problem, formulas: Sequence[Expr], points: Sequence[Point]) -> bool:
    """An algorithm may find a point where a formula for a slope fails. No moves on that formula lead there."""
    needs = [need for formula in formulas for need in natural_domain(formula)]
    return all(need.holds_at(problem.at(point), problem.signs) for point in points for need in needs)

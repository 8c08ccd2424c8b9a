"""Linear equations whose coefficients are exact constants, or formulas in parameters."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import sympy as sp
from sympy import Expr

from symopt.reals.exact.constants import Signs


@dataclass(frozen=True)
class LinearSolution:
    values: tuple[Expr, ...]  # of one solution
    is_determined: tuple[bool, ...]  # whether an unknown has that value in all of them


def linear_solution(augmented: Sequence[Sequence[Expr]], signs: Signs) -> LinearSolution | None:
    """Each row ends in its right side. None if the rows contradict each other."""
    pending, count = [list(map(signs.tidy, row)) for row in augmented], len(augmented[0]) - 1
    reduced: dict[int, list[Expr]] = {}  # by their pivots' columns

    def cleared(row: list[Expr], column: int) -> list[Expr]:
        return [signs.tidy(a - row[column] * b) for a, b in zip(row, reduced[column], strict=True)]

    for column in range(count):
        simplest_first = sorted(pending, key=lambda row: bool(row[column].free_symbols))
        if pivot := next((row for row in simplest_first if not signs.is_zero(row[column])), None):
            pending.remove(pivot)
            reduced[column] = [signs.tidy(each / pivot[column]) for each in pivot]
            reduced |= {own: cleared(row, column) for own, row in reduced.items() if own != column}
            pending = [cleared(row, column) for row in pending]
    if not all(signs.is_zero(row[-1]) for row in pending):
        return None
    free = [column for column in range(count) if column not in reduced]
    return LinearSolution(
        tuple(reduced[n][-1] if n in reduced else sp.S.Zero for n in range(count)),
        tuple(n in reduced and all(signs.is_zero(reduced[n][each]) for each in free) for n in range(count)),
    )

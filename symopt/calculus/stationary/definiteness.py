"""The signs of a quadratic form, by completing squares, with a direction for each sign."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import sympy as sp
from sympy import Expr

from symopt.reals.exact.constants import Signs, tidy

Vector = tuple[Expr, ...]


@dataclass(frozen=True)
class Inertia:
    """Directions, together a basis, along which the form is positive, negative and zero."""

    rising: tuple[Vector, ...]
    falling: tuple[Vector, ...]
    flat: tuple[Vector, ...]


def inertia(matrix: sp.Matrix, signs: Signs) -> Inertia:
    @cache
    def form(a: sp.ImmutableMatrix, b: sp.ImmutableMatrix) -> Expr:
        value = (a.T * matrix * b)[0]
        return value if value.is_number else tidy(value)

    pending = [sp.ImmutableMatrix.eye(matrix.rows)[:, n] for n in range(matrix.rows)]
    found: dict[int, list[Vector]] = {1: [], -1: [], 0: []}
    while pending:
        pivot = pending.pop(0)
        if signs.is_zero(form(pivot, pivot)):
            partner = next((other for other in pending if not signs.is_zero(form(pivot, other))), None)
            if partner is None:
                found[0].append(tuple(pivot))
                continue
            pivot = next(p for p in (pivot + partner, pivot - partner) if not signs.is_zero(form(p, p)))
        size = form(pivot, pivot)
        found[signs.sign(size)].append(tuple(pivot))
        pending = [other - pivot * (form(pivot, other) / size) for other in pending]
    return Inertia(tuple(found[1]), tuple(found[-1]), tuple(found[0]))

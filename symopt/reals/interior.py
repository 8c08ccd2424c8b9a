"""Whether constraints that hold at a point hold all around it."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence

import sympy as sp

from symopt.evidence import Unsettled
from symopt.reals.bounds.balls import HOLDS_FOR
from symopt.reals.conditions import Condition, Constraint, Either, negated
from symopt.reals.exact.constants import Substitution
from symopt.reals.line.limits import Curve, T, final_sign
from symopt.reals.signs import z3_solver
from symopt.reals.signs.positivity import Region, prove

NEARBY = sp.Rational(1, 10**6)
MOST_WITH_DIAGONALS = 4  # variables


def holds_around(constraints: Sequence[Constraint], at: Substitution, signs: Region) -> bool:
    """Each constraint must be defined wherever those before it hold."""
    for constraint in constraints:
        if _has_room(constraint, at, signs):
            continue
        if not all(_holds_along(constraint, ray, signs) for ray in _rays(at)):
            return False
        if len(at) > 1 and not _holds_nearby(constraint, at, signs):
            raise Unsettled("it could not be decided whether #1 holds all around the point", constraint)
    return True


def _has_room(constraint: Constraint, at: Substitution, signs: Region) -> bool:
    """What is continuous, and not zero at the point, keeps its sign nearby."""
    if isinstance(constraint, Either):
        return any(all(_has_room(each, at, signs) for each in option) for option in constraint.options)
    if constraint.free_symbols.isdisjoint(at):
        return constraint.holds_at(at, signs)
    if constraint.relation == "=" or constraint.expr.has(sp.sign, sp.Piecewise):
        return False
    return Condition(constraint.expr, constraint.relation.replace(">=", ">")).holds_at(at, signs)


def _rays(at: Substitution) -> Iterator[Curve]:
    for count in range(1, (len(at) if len(at) <= MOST_WITH_DIAGONALS else 1) + 1):
        for moving, sides in itertools.product(
            itertools.combinations(at, count), itertools.product((1, -1), repeat=count)
        ):
            yield {**at, **{x: at[x] + side / T for x, side in zip(moving, sides, strict=True)}}


def _holds_along(constraint: Constraint, ray: Curve, signs: Region) -> bool:
    if isinstance(constraint, Either):
        return any(all(_holds_along(each, ray, signs) for each in option) for option in constraint.options)
    return final_sign(constraint.expr, ray, signs) in HOLDS_FOR[constraint.relation]


def _holds_nearby(constraint: Constraint, at: Substitution, signs: Region) -> bool:
    cube = signs.where(*(Condition(NEARBY + side * (x - c), ">") for x, c in at.items() for side in (1, -1)))
    if isinstance(constraint, Condition) and constraint.relation == ">=" and prove(constraint.expr, cube):
        return True
    return z3_solver.impossible([*cube.constraints, *negated(constraint)])

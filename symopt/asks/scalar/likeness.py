"""Whether a wrong derivative is recognisably an attempt at this function, and leaves real work to do."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum, auto

import sympy as sp
from sympy import Expr, Symbol

MOST_OPERATIONS = 60  # in a formula that is multiplied out


class Likeness(Enum):
    UNRELATED = auto()
    SKETCHY = auto()  # it has the right shape, or one right term in many
    ALIKE = auto()


def likeness(believed: Sequence[Expr], true: Sequence[Expr], variables: tuple[Symbol, ...]) -> Likeness:
    yours, keys = (_terms(entries, variables) for entries in (believed, true))
    shared = sum(place in keys and keys[place] in (scale, -scale) for place, scale in yours.items())
    if 2 * shared >= max(len(yours), len(keys)) or _features(believed, variables) & _features(true, variables):
        return Likeness.ALIKE
    return Likeness.SKETCHY if shared or yours.keys() == keys.keys() else Likeness.UNRELATED


def _terms(entries: Sequence[Expr], variables: tuple[Symbol, ...]) -> dict[tuple[int, Expr], Expr]:
    """The coefficient of each kind of term in each entry."""
    found: dict[tuple[int, Expr], Expr] = {}
    for place, entry in enumerate(entries):
        is_small = sp.count_ops(entry) <= MOST_OPERATIONS and all(n < 20 for n in _exponents(entry))
        for term in sp.Add.make_args(sp.expand(entry) if is_small else entry) if entry != 0 else ():
            scale, shape = term.as_independent(*variables, as_Add=False)
            found[place, shape] = found.get((place, shape), 0) + scale
    return found


def _exponents(expr: Expr) -> list[Expr]:
    return [abs(power.exp) for power in expr.atoms(sp.Pow) if power.exp.is_Rational]


def _features(entries: Sequence[Expr], variables: tuple[Symbol, ...]) -> set[Expr]:
    """What nobody writes without having read the function: its functions, and the sums that it has powers of."""
    calls = {each for entry in entries for each in entry.atoms(sp.Function)}
    bases = {each.base for entry in entries for each in entry.atoms(sp.Pow) if each.base.is_Add}
    return {each for each in calls | bases if each.has(*variables)}


def as_hard(believed: Expr, true: Expr, variables: tuple[Symbol, ...]) -> bool:
    """Polynomials must have the same degree; anything else must not have become a polynomial."""
    if believed in variables and believed != true:
        return False  # a bare variable leaves nothing to solve
    if true.is_polynomial(*variables) and believed.is_polynomial(*variables):
        is_same_degree = sp.total_degree(believed, *variables) == sp.total_degree(true, *variables)
        return bool(is_same_degree) and (believed != 0 or true == 0)
    return not believed.is_polynomial(*variables) and not true.is_polynomial(*variables)


def leaves_equations(believed: Sequence[Expr], true: Sequence[Expr], variables: tuple[Symbol, ...]) -> bool:
    """False for slopes such as (2x, 2y), whose zero needs no solving, where the true ones do."""

    def are_monomials(entries: Sequence[Expr]) -> bool:
        return all(each.is_polynomial(*variables) and sp.Poly(each, *variables).is_monomial for each in entries)

    return are_monomials(true) or not are_monomials(believed)

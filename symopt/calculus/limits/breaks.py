"""The places where a function of one variable may break: separate ones, and those that a periodic part repeats."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import sympy as sp
from sympy import Expr

from symopt.algebra.terms import is_product, is_sum, summands
from symopt.calculus.families import Lattice, repeated
from symopt.calculus.limits.approach import is_infinite
from symopt.calculus.limits.forms import Ratio
from symopt.calculus.profile import Profile, profile_of
from symopt.evidence import InputError, Unsettled
from symopt.notation import tree as t
from symopt.notation.symbolic import to_sympy
from symopt.notation.tree import Node
from symopt.reals import domains
from symopt.reals.line import trigonometric
from symopt.reals.line.sets import Interval, cut, merged, point
from symopt.reals.line.zeros import MOST_TURNS, next_integer
from symopt.reals.problem import Problem

Test = Callable[[Problem, Expr], bool]  # whether a function breaks at a place, in the way that is sought


@dataclass(frozen=True)
class Breaks:
    """`examined` are places to work through, and `points` and `families` those that pass the test."""

    examined: tuple[Expr, ...]
    points: tuple[Expr, ...]
    families: tuple[Lattice, ...] = ()
    wave: Problem | None = None  # the periodic part
    period: Expr | None = None
    in_a_period: tuple[Expr, ...] = ()  # places of the periodic part to work through


def breaks(problem: Problem, test: Test) -> Breaks:
    if len(problem.variables) != 1 or problem.finite_sets:
        raise InputError("this needs a function of one variable, on one or more intervals")
    try:
        joints = _joints(profile_of(problem))
    except Unsettled:
        if (parts := _periodic_part(problem)) is None:
            raise
        return _repeating(problem, *parts, test)
    return Breaks(tuple(joints), tuple(at for at in joints if test(problem, at)))


def _joints(profile: Profile) -> list[Expr]:
    """Between them it is one elementary formula, and so is continuous."""
    ends = (end for cell, _ in profile.open_pieces for end in (cell.low, cell.high))
    return [end for end in dict.fromkeys(ends) if not is_infinite(end)]


def _period(tree: Node, problem: Problem) -> Expr | None:
    sides = (side for need in domains.requirements(tree) for side in _sides(need))
    return trigonometric.period([to_sympy(tree), *sides], problem.variables[0], problem.signs)


def _sides(condition: Node) -> Iterator[Expr]:
    relations = (each for each in t.walk(condition) if isinstance(each, t.Relation))
    return (to_sympy(member) for relation in relations for member in relation.members)


def _periodic_part(problem: Problem) -> tuple[Problem, Problem, Expr] | None:
    """A periodic function, the rest that is added to it or multiplies it, and the period."""
    tree = problem.tree

    def sorted_out(parts: tuple[Node, ...], repeats: bool) -> tuple[Node, ...]:
        return tuple(part for part in parts if (_period(part, problem) is not None) == repeats)

    if _period(tree, problem) is not None:
        wave, rest = tree, t.number(1)
    elif is_sum(tree):
        wave, rest = (t.total(sorted_out(tuple(summands(tree)), repeats)) for repeats in (True, False))
    else:
        ratio = Ratio.of(tree)
        wave = Ratio(ratio.sign, sorted_out(ratio.top, True), sorted_out(ratio.bottom, True)).tree
        rest = Ratio(1, sorted_out(ratio.top, False), sorted_out(ratio.bottom, False)).tree
    period = _period(wave, problem)
    return None if period is None else (replace(problem, tree=wave, stated=()), replace(problem, tree=rest), period)


def _repeating(problem: Problem, wave: Problem, rest: Problem, period: Expr, test: Test) -> Breaks:
    """Where the rest is continuous, and as a factor is not 0, the function breaks as its periodic part does."""
    signs, profile = problem.signs, profile_of(rest)
    window = Interval(-period / 16, period)
    own = [at for at in _joints(Profile(wave, window)) if signs.compare(at, sp.S.Zero) >= 0 and at != period]
    starts = [at for at in own if test(wave, at)]
    special = signs.ordered([*_joints(profile), *(_zeros(profile) if is_product(problem.tree) else ())])
    points = [at for at in special if test(problem, at)]
    repeats = [at for at in special if any(signs.is_zero(sp.sin(sp.pi * (at - start) / period)) for start in starts)]
    cells = [cell for cell, _ in profile.open_pieces]
    bridges = [point(a.high) for a, b in zip(cells, cells[1:], strict=False) if a.high == b.low]
    whole = merged(sorted([*cells, *bridges], key=lambda cell: (_place(cell.low, special), not cell.is_point)))
    left_out = [at for at in repeats if at not in points]
    parts = [part for each in whole for part in cut(each, [at for at in left_out if each.surrounds(at, signs)])]
    families: list[Lattice] = []
    for part in (part for part in parts if not part.is_point):
        points = [at for at in points if at not in repeats or not part.surrounds(at, signs)]
        if is_infinite(part.low) or is_infinite(part.high):
            families += repeated(problem, starts, period, part)
        else:
            points += [at for start in starts for at in _turns_within(part, start, period, problem)]
    return Breaks(tuple(special), tuple(signs.ordered(points)), tuple(families), wave, period, tuple(own))


def _place(end: Expr, rising: list[Expr]) -> int:
    return rising.index(end) if end in rising else -1


def _zeros(profile: Profile) -> list[Expr]:
    found = [profile.line.zeros(formula, cell) for cell, formula in profile.open_pieces]
    if not all(each.is_finite for each in found):
        raise Unsettled("a factor is 0 at infinitely many points")
    return [at for each in found for at in each.points]


def _turns_within(cell: Interval, start: Expr, period: Expr, problem: Problem) -> list[Expr]:
    first = next_integer((cell.low - start) / period, problem.signs)
    last = -next_integer((start - cell.high) / period, problem.signs)
    if last - first > MOST_TURNS:
        raise Unsettled("the places are too many to list")
    return [start + k * period for k in range(first, last + 1)]

"""Whether a formula has a value on the whole of its stated domain."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import sympy as sp

from symopt.calculus.profile import profile_of
from symopt.evidence import Unsettled
from symopt.notation import tree as t
from symopt.reals.conditions import negated
from symopt.reals.problem import Point, Problem
from symopt.reals.signs import z3_solver

MOST_TRIED = 125


def gap_in(problem: Problem) -> Point | None:
    """A point of the stated domain at which it has no value, or None if there is none. May raise `Unsettled`."""
    given = [*problem.signs.constraints, *problem.constraints]
    if all(z3_solver.impossible([*given, *negated(need)]) for need in problem.natural):
        return None
    whole = replace(problem, tree=t.ZERO)
    for point in _suspects(problem):
        with suppress(Unsettled):
            if whole.contains(point) and not problem.contains(point):
                return point
    if len(problem.variables) == 1 and profile_of(problem).domain == profile_of(whole).domain:
        return None
    raise Unsettled("it is not settled whether #1 has a value on the whole domain", problem.tree)


def _suspects(problem: Problem) -> Iterator[Point]:
    numbers = [*map(sp.Integer, (0, 1, -1, 2, -2)), sp.pi / 2]
    yield from itertools.islice(itertools.product(numbers, repeat=len(problem.variables)), MOST_TRIED)
    if len(problem.variables) == 1:
        intervals = (*profile_of(problem).domain, *profile_of(problem).stated)
        ends = [end for each in intervals for end in (each.low, each.high) if not end.is_infinite]
        between = ((a + b) / 2 for a, b in itertools.combinations(ends, 2))
        yield from ((x,) for x in (*ends, *between, *(end + step for end in ends for step in (1, -1))))

"""The optimal value alone: a simple point that has it, and a proof that no point is better."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from contextlib import suppress

import sympy as sp
from flint import arb

from symopt.calculus.optima.existence import by_bound
from symopt.calculus.results import Optimum, Reach, Sense
from symopt.calculus.working.values import value_step
from symopt.evidence import Unsettled
from symopt.reals.exact.implicit_numbers import evaluator
from symopt.reals.problem import Point, Problem

MOST_POINTS = 1000
MOST_TRIED = 3
_SIMPLE = (*map(sp.S, (0, 1, -1, 2)), sp.pi / 2, sp.pi, -sp.pi / 2, sp.S.Half, sp.S(-2))


def _promising(problem: Problem, sense: Sense) -> Iterator[Point]:
    """Simple points of the domain, the best first as far as floats tell."""
    given = {x.name: arb(1.25 + n / 8) for n, x in enumerate(problem.parameters)}
    trials = {c: evaluator(c)(given) for c in (*_SIMPLE, *problem.parameters)}
    scored = []
    for point in itertools.islice(itertools.product(trials, repeat=len(problem.variables)), MOST_POINTS):
        at = given | {x.name: trials[c] for x, c in problem.at(point).items()}
        with suppress(ArithmeticError):
            scored.append((round(sense.sign * float(evaluator(problem.expr)(at)), 9), point))
    for _, point in sorted(scored, key=lambda each: each[0]):
        with suppress(Unsettled):
            if problem.contains(point):
                yield point


def at_a_simple_point(problem: Problem, sense: Sense) -> Optimum:
    for point in itertools.islice(_promising(problem, sense), MOST_TRIED if problem.parameters else 1):
        value = problem.signs.tidy(problem.value(point))
        if reason := by_bound(problem, sense, value, point, decide=True):
            steps = (reason, value_step(problem, point, value))
            return Optimum(
                problem=problem, sense=sense, outcome=Reach.ATTAINED, value=value, example=point, steps=steps
            )
    raise Unsettled("no simple point was shown to be best")

"""`sketch`, which is only worked."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from symopt.asks.base import Ask, known_asks, written
from symopt.asks.scalar import claims, points
from symopt.asks.scalar.base import FunctionAsk
from symopt.asks.scalar.intervals import as_places
from symopt.asks.scalar.subject import ScalarFunction
from symopt.calculus.shape.sketch import Sketch, sketch
from symopt.evidence import InputError, Phrase, Result, say
from symopt.notation.from_sympy import as_tree
from symopt.notation.prose import maths_of, plain
from symopt.second_opinion.claims import Refutable
from symopt.second_opinion.shape import Symmetric, Zeros


def _ask(name: str) -> Ask:
    return known_asks()[name](ask=name)


class SketchOf(FunctionAsk):
    names = ("sketch",)
    is_graded = False

    def idea(self) -> Phrase:
        return say("What can the function itself tell you about its graph, and what can its first two derivatives?")

    def question(self, subject: ScalarFunction) -> Phrase:
        if len(subject.variables) != 1:
            raise InputError("a sketch needs a function of one variable: `plot` draws the level curves of two")
        text = "Sketch the graph of #1, using its domain, intercepts, symmetry, asymptotes, monotonicity and concavity."
        return say(text, subject.problem.symbol)

    def solve(self, subject: ScalarFunction) -> Result:
        return sketch(subject.problem)

    def claims(self, subject: ScalarFunction, result: Sketch) -> Iterable[Refutable]:
        posed, zeros = claims.posed(subject.problem), result.zeros
        yield Zeros(posed, points.places_of(zeros) | as_places(zeros.intervals))
        if result.parity:
            yield Symmetric(posed, result.parity)
        for name, part in result.parts.items():
            yield from _ask(name).claims(subject, part)

    def fields(self, result: Sketch) -> dict[str, Any]:
        return {
            "exact": plain(result.answer),
            "latex": maths_of(result.answer, latex=True),
            "zeros": points.point_fields(result.zeros),
            "y-intercept": None if result.y_intercept is None else written(as_tree(result.y_intercept)),
            "symmetry": {1: "even", -1: "odd"}.get(result.parity),
            **{name: _ask(name).fields(part) for name, part in result.parts.items()},
        }

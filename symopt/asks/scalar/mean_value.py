"""`mean-value`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from symopt.asks.base import Maths, written
from symopt.asks.beliefs import Belief, Beliefs
from symopt.asks.scalar import claims, points
from symopt.asks.scalar.base import FunctionAsk, new_question
from symopt.asks.scalar.believed_derivatives import Slopes
from symopt.asks.scalar.believed_points import common_zeros
from symopt.asks.scalar.monotonicity import believed_slope
from symopt.asks.scalar.subject import ScalarFunction
from symopt.calculus.periodic import require_line, within
from symopt.calculus.shape.mean_value import letter_for, mean_value
from symopt.calculus.shape.results import MeanValue
from symopt.evidence import Phrase, Result, Unsettled, say
from symopt.grading.answers import Value
from symopt.grading.keys import Key, Mistake
from symopt.grading.kinds.points import PointsAnswer
from symopt.grading.questions import Question
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.reals.exact.polynomials import derivative
from symopt.reals.line.sets import Interval
from symopt.reals.problem import Problem
from symopt.second_opinion.claims import Claim


def _inside(result: MeanValue) -> Problem:
    return within(result.problem, Interval(result.on.low, result.on.high))


class MeanValuePoints(FunctionAsk):
    names = ("mean-value",)
    mistake_codes = ("outside-interval", "value-for-point")
    on: list[Maths] | str

    def _interval(self, subject: ScalarFunction) -> Interval:
        require_line(subject.problem, "the point of the mean value theorem")
        return subject.box(self.on, "on")[0]

    def idea(self) -> Phrase:
        return say("Where is the tangent parallel to the chord between the two ends?")

    def question(self, subject: ScalarFunction) -> Phrase:
        problem, on = subject.problem, self._interval(subject)
        text = "Find every #1 in #2 that satisfies the conclusion of the mean value theorem for #3 on #4."
        return say(text, letter_for(problem, on), Interval(on.low, on.high), problem.symbol, on)

    def expects(self, subject: ScalarFunction) -> Question:
        on = self._interval(subject)
        names = subject.names | {x.name for x in on.low.free_symbols | on.high.free_symbols}
        return new_question(subject, PointsAnswer(any_letter=True), names=names, called="value|points?")

    def solve(self, subject: ScalarFunction) -> Result:
        return mean_value(subject.problem, self._interval(subject))

    def claims(self, subject: ScalarFunction, result: MeanValue) -> Iterable[Claim]:
        """They are the stationary points of the function less its chord, whose slope is worked out afresh."""
        tree, (x,) = subject.problem.tree, subject.variables
        low, high = as_tree(result.on.low), as_tree(result.on.high)
        rise = t.difference(t.substitute(tree, {x: high}), t.substitute(tree, {x: low}))
        tilted = t.difference(tree, t.Product((t.Quotient(rise, t.difference(high, low)), t.Name(x))))
        return claims.of_stationary(replace(result, problem=replace(_inside(result), tree=tilted)))

    def fields(self, result: MeanValue) -> dict[str, Any]:
        return points.point_fields(result) | {"slope": written(as_tree(result.slope))}

    def key(self, subject: ScalarFunction, result: MeanValue) -> Key:
        return self.new_key(subject, result, points.places_of(result), shown=result.answer)

    def mistakes(self, subject: ScalarFunction, result: MeanValue) -> Iterator[Mistake]:
        problem = subject.problem
        with suppress(Unsettled):
            if every := common_zeros(problem, (derivative(problem.expr, problem.variables[0]) - result.slope,), True):
                what = say("keep only the solutions inside the open interval")
                yield Mistake("outside-interval", points.places(every), what)
        what = say("this is the slope of the chord, not the point where the graph has it")
        yield Mistake("value-for-point", points.places([(result.slope,)]), what)

    def follows_from(self) -> tuple[type[Belief], ...]:
        return (Slopes,)

    def follows(self, subject: ScalarFunction, result: MeanValue, beliefs: Beliefs) -> Iterable[Value]:
        own = believed_slope(subject.problem, beliefs)
        found = () if own is None else common_zeros(_inside(result), (own - result.slope,))
        return [points.places(found)] if found and len(found) == len(result.points) else []

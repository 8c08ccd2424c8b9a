"""`directional-derivative`, `inverse-derivative` and `newton-root`: numbers that come from a function's slopes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pydantic import StrictInt
from sympy import Expr

from symopt.asks.base import DEFAULT_DIGITS, Maths, Place
from symopt.asks.beliefs import Belief, Beliefs
from symopt.asks.scalar import claims, level_sets, points
from symopt.asks.scalar.base import FunctionAsk, new_question
from symopt.asks.scalar.believed_derivatives import Slopes, believed_slopes
from symopt.asks.scalar.subject import ScalarFunction
from symopt.calculus.curves.implicit import partials
from symopt.calculus.derivatives import directional, inverse
from symopt.calculus.derivatives.inverse import InverseDerivative
from symopt.calculus.results import Formula
from symopt.descent import roots
from symopt.descent.roots import RootIterates
from symopt.descent.worked import iterate_name
from symopt.evidence import InputError, Phrase, Result, Unsettled, maths, say
from symopt.grading.answers import Value
from symopt.grading.keys import Key, Mistake
from symopt.grading.kinds.formula import NumberAnswer
from symopt.grading.questions import Question
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.notation.names import unused
from symopt.notation.tree import Node
from symopt.reals.problem import Point, Problem
from symopt.second_opinion import claims as second_opinion
from symopt.second_opinion.curves import OneToOne, RateAlong, TangentMeetsAxis


def _in_one_variable(problem: Problem) -> Problem:
    if len(problem.variables) > 1:
        raise InputError(f"it needs a function of one variable, and this has {', '.join(map(str, problem.variables))}")
    return problem


class FromSlopes(FunctionAsk):
    """Slips in differentiating, and a student's own derivatives, lead to other answers by the same method."""

    def _by(self, subject: ScalarFunction, result: Any, slopes: Point) -> list[Node]:
        """The answers that these formulas for the derivatives lead to."""
        raise NotImplementedError

    def mistakes(self, subject: ScalarFunction, result: Any) -> Iterator[Mistake]:
        for code, slopes, what in level_sets.faulty_gradients(result.problem, None):
            yield from (Mistake(code, value, what) for value in self._by(subject, result, slopes))

    def follows_from(self) -> tuple[type[Belief], ...]:
        return (Slopes,)

    def follows(self, subject: ScalarFunction, result: Any, beliefs: Beliefs) -> Iterable[Value]:
        slopes = result.problem == subject.underlying and believed_slopes(result.problem, beliefs)
        return self._by(subject, result, slopes) if slopes else ()


class Directional(FromSlopes):
    names = ("directional-derivative",)
    mistake_codes = ("not-normalized",)
    at: Place
    direction: Place

    def _posed(self, subject: ScalarFunction) -> tuple[Point, Point]:
        return subject.point(self.at, "at"), subject.point(self.direction, "direction")

    def idea(self) -> Phrase:
        return say("The gradient gives the rate of change along any vector of unit length.")

    def question(self, subject: ScalarFunction) -> Phrase:
        problem, (at, direction) = subject.problem, self._posed(subject)
        text = "Find the directional derivative of #1 at #2, along the unit vector in the direction of #3."
        return say(text, problem.symbol, problem.named(at), direction)

    def expects(self, subject: ScalarFunction) -> Question:
        question = new_question(subject, NumberAnswer(), called="value|(directional )?derivative", is_at_a_point=True)
        at, direction = self._posed(subject)
        return level_sets.with_letters(level_sets.asked_at(question, subject.problem.at(at)), direction)

    def solve(self, subject: ScalarFunction) -> Result:
        return directional.directional_derivative(subject.problem, *self._posed(subject))

    def claims(self, subject: ScalarFunction, result: Formula) -> Iterable[second_opinion.Claim]:
        at, direction = map(claims.coordinates, self._posed(subject))
        length = t.Root(t.total([t.Power(c, t.TWO) for c in direction]))
        return [RateAlong(claims.posed(subject.problem), at, direction, t.Product((result.tree, length)))]

    def _by(self, subject: ScalarFunction, result: Formula, slopes: Point) -> list[Node]:
        at, direction = self._posed(subject)
        change = sum(m * c for m, c in zip(slopes, direction, strict=True))
        found = level_sets.evaluated(subject.problem, [change / directional.length(subject.problem, direction)], at)
        return list(map(as_tree, found or ()))

    def mistakes(self, subject: ScalarFunction, result: Formula) -> Iterator[Mistake]:
        length = directional.length(subject.problem, self._posed(subject)[1])
        for value in (result.expr * length, result.expr / length):
            yield Mistake("not-normalized", as_tree(value), say("the direction was not scaled to unit length"))
        yield from super().mistakes(subject, result)


class Inverse(FromSlopes):
    names = ("inverse-derivative",)
    mistake_codes = ("inverse-point", "reciprocal")
    at: Maths

    def idea(self) -> Phrase:
        return say("The graph of the inverse is a mirror image. Which point of the function's graph matches this one?")

    def question(self, subject: ScalarFunction) -> Phrase:
        problem = _in_one_variable(subject.problem)
        name = inverse.label(problem, subject.number(self.at, "at"))
        return say("Find #1, the derivative of the inverse function.", name)

    def expects(self, subject: ScalarFunction) -> Question:
        question = new_question(subject, NumberAnswer(), called="value|slope|derivative", is_at_a_point=True)
        return level_sets.asked_at(question, {subject.problem.variables[0]: subject.number(self.at, "at")})

    def solve(self, subject: ScalarFunction) -> Result:
        return inverse.inverse_derivative(_in_one_variable(subject.problem), subject.number(self.at, "at"))

    def claims(self, subject: ScalarFunction, result: InverseDerivative) -> Iterable[second_opinion.Claim]:
        posed, level = claims.posed(subject.problem), as_tree(subject.number(self.at, "at"))
        return [OneToOne(posed), RateAlong(posed, (as_tree(result.source),), (result.tree,), t.ONE, level)]

    def _by(self, subject: ScalarFunction, result: InverseDerivative, slopes: Point) -> list[Node]:
        return list(map(as_tree, level_sets.evaluated(subject.problem, [1 / slopes[0]], (result.source,)) or ()))

    def mistakes(self, subject: ScalarFunction, result: InverseDerivative) -> Iterator[Mistake]:
        if result.expr != 0:
            yield Mistake("reciprocal", as_tree(1 / result.expr), say("this is the slope of the function itself"))
        elsewhere = replace(result, source=subject.number(self.at, "at"))
        for value in self._by(subject, elsewhere, partials(subject.problem)):
            yield Mistake("inverse-point", value, say("the slope was taken at the value, and not where that is taken"))
        yield from super().mistakes(subject, result)


class NewtonRoot(FromSlopes):
    names = ("newton-root",)
    start: Maths
    iterations: StrictInt = 1

    def _problem(self, subject: ScalarFunction) -> Problem:
        if not subject.statement.equation:
            return _in_one_variable(subject.problem)
        problem = level_sets.level_set(subject).problem
        return _in_one_variable(replace(problem, name=unused("f g h", set(subject.names))))

    def idea(self) -> Phrase:
        return say("Replace the graph by its tangent at the current point. Where does that meet the axis?")

    def question(self, subject: ScalarFunction) -> Phrase:
        problem, count = self._problem(subject), "one step" if self.iterations == 1 else f"{self.iterations} steps"
        function = maths("#1 = #2", problem.label(), problem.tree) if subject.statement.equation else problem.symbol
        first, last = (iterate_name(problem, n) for n in (0, self.iterations))
        text = "Starting from $#1 = #2$, take #3 of Newton's method towards a zero of #4, and give #5."
        return say(text, first, subject.number(self.start, "start"), count, function, last)

    def expects(self, subject: ScalarFunction) -> Question:
        question = new_question(subject, NumberAnswer(), iterate=self.iterations, called="iterate|value|root|zero")
        return level_sets.with_letters(question, [subject.number(self.start, "start")])

    def solve(self, subject: ScalarFunction) -> Result:
        start = subject.number(self.start, "start")
        return roots.newton_root(self._problem(subject), start, self.iterations, self.digits or DEFAULT_DIGITS)

    def claims(self, subject: ScalarFunction, result: RootIterates) -> Iterable[second_opinion.Claim]:
        steps = dict.fromkeys(result.path[n] for n in (0, self.iterations // 2, -1))
        return [
            TangentMeetsAxis(claims.posed(result.problem), as_tree(each.start), as_tree(each.end)) for each in steps
        ]

    def fields(self, result: RootIterates) -> dict[str, Any]:
        iterates = [points.nearest_float(each.end) for each in result.path]
        return super().fields(result) | {"value": iterates[-1], "iterates": iterates}

    def _last(self, result: RootIterates, slope: Expr | None, digits: int | None = None, more: int = 0) -> list[Node]:
        with suppress(InputError, Unsettled, ArithmeticError):
            path = roots.newton_steps(result.problem, result.path[0].start, self.iterations + more, slope, digits)
            return [as_tree(path[-1].end)]
        return []

    def _by(self, subject: ScalarFunction, result: RootIterates, slopes: Point) -> list[Node]:
        return [
            each for digits in (None, self.digits or DEFAULT_DIGITS) for each in self._last(result, slopes[0], digits)
        ]

    def key(self, subject: ScalarFunction, result: RootIterates) -> Key:
        digits = self.digits or DEFAULT_DIGITS
        return self.new_key(subject, result, result.tree, digits=digits, also=tuple(self._last(result, None, digits)))

    def mistakes(self, subject: ScalarFunction, result: RootIterates) -> Iterator[Mistake]:
        for value in [*(as_tree(each.end) for each in result.path[:-1]), *self._last(result, None, more=1)]:
            yield Mistake("step-count", value, say("this is the iterate after another number of steps"))
        for value in self._last(result, -partials(result.problem)[0]):
            yield Mistake("step-sign", value, say("the step goes the wrong way"))
        yield from super().mistakes(subject, result)

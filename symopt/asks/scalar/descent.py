"""`gradient-descent`, `newton`, `best-step` and `stable-steps`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import sympy as sp
from pydantic import StrictInt

from symopt.asks.base import DEFAULT_DIGITS, Maths, Options, Place, exact_text
from symopt.asks.beliefs import Belief, Beliefs
from symopt.asks.scalar import claims, points
from symopt.asks.scalar.base import FunctionAsk, new_question
from symopt.asks.scalar.believed_derivatives import (
    SecondDerivatives,
    Slopes,
    believed_hessian,
    believed_slopes,
)
from symopt.asks.scalar.subject import ScalarFunction
from symopt.calculus.derivatives import differentiation
from symopt.calculus.results import Formula, Intervals
from symopt.descent import step_sizes, worked
from symopt.descent.exact import TIME, Method
from symopt.evidence import InputError, Phrase, Result, Undecided, Unsettled, maths, say
from symopt.grading.answers import (
    Places,
    Range,
    Value,
)
from symopt.grading.keys import Key, Mistake
from symopt.grading.kinds.formula import NumberAnswer
from symopt.grading.kinds.intervals import IntervalsAnswer
from symopt.grading.kinds.matrix import PointAnswer
from symopt.grading.questions import Question
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_column, as_tree
from symopt.notation.symbolic import symbol
from symopt.notation.tree import Node
from symopt.reals.bounds.balls import Undefined
from symopt.reals.domains import relation
from symopt.second_opinion import claims as second_opinion
from symopt.second_opinion import descent
from symopt.second_opinion.derivatives import Derivatives
from symopt.second_opinion.optima import Infimum

STEP_SIZE = "step( size)?|learning rate|value"


def _variant(method: Method, **changes: object) -> list[Node]:
    """The last iterate of a changed method, if that one runs."""
    try:
        return [as_column(method.last(**changes))]
    except (InputError, Unsettled, ArithmeticError):
        return []


class Newton(FunctionAsk):
    names = ("newton",)
    mistake_codes = ("step-sign", "step-count", "root-newton")
    start: Place
    iterations: StrictInt = 1

    def method(self, subject: ScalarFunction) -> Method:
        return Method(subject.problem, subject.point(self.start, "start"), self.iterations)

    def _described(self, method: Method) -> Phrase:
        return say("Newton's method for minimizing #1 (finding a stationary point)", method.problem.symbol)

    def idea(self) -> Phrase:
        return say("Each step uses only the derivatives at the current point. Which update does the method make?")

    def question(self, subject: ScalarFunction) -> Phrase:
        method, problem = self.method(subject), subject.problem
        count = "one step" if self.iterations == 1 else f"{self.iterations} steps"
        bounds = " Move any point beyond a bound back onto it." if problem.constraints else ""
        first, last = (worked.iterate_name(problem, n) for n in (0, self.iterations))
        return say(
            "Starting from $#1 = #2$, take #3 of #4, and give #5.#6",
            first,
            worked.as_given(method, method.start),
            count,
            self._described(method),
            last,
            bounds,
        )

    def expects(self, subject: ScalarFunction) -> Question:
        count = len(subject.problem.variables)
        kind = NumberAnswer() if count == 1 else PointAnswer(count)
        return new_question(subject, kind, iterate=self.iterations, called="iterate|value")

    def solve(self, subject: ScalarFunction) -> Result:
        return worked.iterate(self.method(subject))

    def claims(self, subject: ScalarFunction, result: worked.Iterates) -> Iterable[second_opinion.Claim]:
        method, path = result.method, list(map(claims.coordinates, result.path))
        search = (as_tree(method.search[0]), as_tree(method.search[1])) if method.search else None
        for n in dict.fromkeys([0, self.iterations // 2, self.iterations - 1]):
            sizes = method.step and tuple(as_tree(each.xreplace({TIME: sp.Integer(n)})) for each in method.step)
            yield descent.Step(claims.posed(subject.problem), path[n], path[n + 1], sizes or None, search)

    def fields(self, result: worked.Iterates) -> dict[str, Any]:
        last = result.path[-1]
        return super().fields(result) | {
            "exact": exact_text(as_tree(last)),
            "value": list(map(points.nearest_float, last)),
        }

    def key(self, subject: ScalarFunction, result: worked.Iterates) -> Key:
        digits = self.digits or DEFAULT_DIGITS
        rounded_on_the_way = tuple(_variant(result.method, digits=digits))
        return self.new_key(subject, result, as_column(result.path[-1]), digits=digits, also=rounded_on_the_way)

    def mistakes(self, subject: ScalarFunction, result: worked.Iterates) -> Iterator[Mistake]:
        method = result.method
        for value in _variant(method, sign=1):
            yield Mistake("step-sign", value, say("the step goes the wrong way"))
        for value in [*map(as_column, result.path[1:-1]), *_variant(method, iterations=self.iterations + 1)]:
            yield Mistake("step-count", value, say("this is the iterate after another number of steps"))
        if method.is_newton and len(method.start) == 1:
            for value in _variant(method, finds_zero=True):
                yield Mistake("root-newton", value, say("this seeks a zero of the function, not of its derivative"))

    def follows_from(self) -> tuple[type[Belief], ...]:
        return (Slopes,)

    def follows(self, subject: ScalarFunction, result: worked.Iterates, beliefs: Beliefs) -> Iterable[Value]:
        slopes = believed_slopes(subject.problem, beliefs)
        roundings = (None, self.digits or DEFAULT_DIGITS) if slopes else ()
        found = []
        for digits in roundings:
            with suppress(InputError, Undefined):  # the student's gradient leads nowhere
                found.append(as_column(result.method.last(slopes=slopes, digits=digits)))
        return found


class Search(Options):
    max: Maths
    shrink: Maths


class GradientDescent(Newton):
    names = ("gradient-descent",)
    step: Place | None = None
    line_search: Search | None = None

    def method(self, subject: ScalarFunction) -> Method:
        problem, start = subject.problem, subject.point(self.start, "start")
        if (self.step is None) == (self.line_search is None):
            raise InputError("give either step, or line-search = { max = 1, shrink = 0.5 }")
        if self.line_search is None:
            return Method(
                problem, start, self.iterations, step=subject.point(self.step, "step", [TIME.name], spread=True)
            )
        largest, shrink = (
            subject.number(each, "line-search") for each in (self.line_search.max, self.line_search.shrink)
        )
        if not (largest.is_positive and shrink.is_positive and (1 - shrink).is_positive):
            raise InputError("line-search: max must be positive, and shrink between 0 and 1")
        return Method(problem, start, self.iterations, search=(largest, shrink))

    def _described(self, method: Method) -> Phrase:
        if method.search:
            text = (
                "gradient descent with a line search that tries #1 first and multiplies the step by #2 until "
                "the value falls"
            )
            return say(text, *map(worked.decimal, method.search))
        sizes = tuple(map(worked.decimal, method.step or ()))
        if any(each.has(TIME) for each in method.step or ()):
            n = worked.counter(method.problem)
            schedule = tuple(each.xreplace({TIME: symbol(n)}) for each in dict.fromkeys(method.step or ()))
            return say(f"gradient descent with $η_{{{n}}} = #1$ for ${n} = 0, 1, …$", schedule)
        several = len(set(sizes)) > 1
        return say(
            "gradient descent with #1",
            say("the step sizes #1, one for each coordinate", sizes) if several else maths("η = #1", sizes[0]),
        )


class BestStep(FunctionAsk):
    names = ("best-step",)
    start: Place

    def idea(self) -> Phrase:
        return say("Along the direction of the step, the value depends only on the step size. Where is it lowest?")

    def question(self, subject: ScalarFunction) -> Phrase:
        start = subject.point(self.start, "start")
        return say(
            "From #1, which step size #3 minimizes #2 along the negative gradient?",
            subject.problem.named(start),
            subject.problem.symbol,
            step_sizes.step_size(subject.problem, start),
        )

    def expects(self, subject: ScalarFunction) -> Question:
        return new_question(subject, NumberAnswer(), called=STEP_SIZE)

    def solve(self, subject: ScalarFunction) -> Result:
        return step_sizes.best_step(subject.problem, subject.point(self.start, "start"))

    def claims(self, subject: ScalarFunction, result: Formula) -> Iterable[second_opinion.Claim]:
        problem, start = subject.problem, subject.point(self.start, "start")
        posed, eta = claims.posed(problem), t.Name(step_sizes.step_size(problem, start).name)
        slopes = {x.name: as_tree(differentiation.value_at(problem, (x,), start)) for x in problem.variables}
        yield Derivatives(posed, tuple(((x,), slope) for x, slope in slopes.items()), claims.coordinates(start))
        moves = (t.Product((eta, slope)) for slope in slopes.values())
        ray = dict(zip(slopes, map(t.difference, claims.coordinates(start), moves), strict=True))
        formula, *conditions = (t.substitute(tree, ray) for tree in posed.trees)
        along = replace(
            posed, formula=formula, variables=(eta.name,), conditions=(relation(eta, ">"), *conditions), members=()
        )
        yield Infimum(along, 1, t.substitute(formula, {eta.name: result.tree}), Places(((result.tree,),)))

    def mistakes(self, subject: ScalarFunction, result: Formula) -> Iterator[Mistake]:
        yield Mistake("step-sign", t.Negative(result.tree), say("the step goes along the gradient, not against it"))

    def follows_from(self) -> tuple[type[Belief], ...]:
        return (Slopes, SecondDerivatives)

    def follows(self, subject: ScalarFunction, result: Formula, beliefs: Beliefs) -> Iterable[Value]:
        problem, start = subject.problem, subject.point(self.start, "start")
        slopes = tuple(
            problem.signs.value_at(each, problem.at(start)) for each in believed_slopes(problem, beliefs) or ()
        )
        found = step_sizes.best_step(problem, start, slopes) if slopes else None
        if isinstance(found, Undecided):
            raise Unsettled("#1", found.reason)
        steps = [found.tree] if found is not None else []
        if (own := believed_hessian(problem, beliefs)) is not None and own.free_symbols.isdisjoint(problem.variables):
            g = sp.Matrix(slopes or [differentiation.value_at(problem, (x,), start) for x in problem.variables])
            if problem.signs.sign(bend := (g.T * own * g)[0]) > 0:  # the best step on the student's own quadratic
                steps.append(as_tree(g.dot(g) / bend))
        return steps


class StableSteps(FunctionAsk):
    names = ("stable-steps",)
    goes_by_cases = True

    def idea(self) -> Phrase:
        return say("Does each step bring the point nearer to the stationary point?")

    def question(self, subject: ScalarFunction) -> Phrase:
        return say(
            "For which step sizes #2 does gradient descent on #1 converge from every start?",
            subject.problem.symbol,
            step_sizes.step_size(subject.problem),
        )

    def expects(self, subject: ScalarFunction) -> Question:
        eta = step_sizes.step_size(subject.problem).name
        names = subject.names - {x.name for x in subject.problem.variables} | {eta}
        kind = IntervalsAnswer(any_letter=True, wants_solved=True)
        return new_question(subject, kind, variables=(eta,), names=names, called=STEP_SIZE)

    def solve(self, subject: ScalarFunction) -> Result:
        return step_sizes.stable_steps(subject.problem)

    def claims(self, subject: ScalarFunction, result: Intervals) -> Iterable[second_opinion.Claim]:
        end = as_tree(result.intervals[0].high) if result.intervals else None
        return [descent.StableSteps(claims.posed(subject.problem), end)]

    def key(self, subject: ScalarFunction, result: Intervals) -> Key:
        found = Places(ranges=tuple(map(points.as_range, result.intervals)))
        reaching_down = [Places(ranges=(Range(t.MINUS_INFINITY, each.high, False, False),)) for each in found.ranges]
        doubtful = tuple(
            (each, "the upper end is right, but it does not say that the step is positive") for each in reaching_down
        )
        return self.new_key(subject, result, found, doubtful=doubtful)

    def follows_from(self) -> tuple[type[Belief], ...]:
        return (Slopes, SecondDerivatives)

    def follows(self, subject: ScalarFunction, result: Intervals, beliefs: Beliefs) -> Iterable[Value]:
        own, signs = believed_hessian(subject.problem, beliefs), subject.problem.signs
        eigenvalues = step_sizes.eigenvalues_of(own, signs) if own is not None and result.intervals else []
        if not eigenvalues or signs.sign(eigenvalues[0]) <= 0:
            return []
        return [Places(ranges=(Range(t.ZERO, as_tree(2 / eigenvalues[-1]), False, False),))]

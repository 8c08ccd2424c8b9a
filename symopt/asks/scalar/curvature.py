"""`convexity` and `convex-on`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from sympy import Expr

from symopt.asks.base import in_words
from symopt.asks.beliefs import Belief, Beliefs
from symopt.asks.scalar import claims
from symopt.asks.scalar.base import FunctionAsk, new_question
from symopt.asks.scalar.believed_derivatives import (
    SecondDerivatives,
    Slopes,
    believed_hessian,
)
from symopt.asks.scalar.points import as_range
from symopt.asks.scalar.subject import ScalarFunction
from symopt.asks.terms import CURVATURES
from symopt.calculus.convexity.curvature import convex_on, convexity
from symopt.calculus.convexity.several_variables import convex_domain
from symopt.calculus.derivatives.differentiation import hessian
from symopt.calculus.derivatives.smoothness import switches
from symopt.calculus.profile import profile_of
from symopt.calculus.results import Convexity, Formula, Intervals
from symopt.calculus.stationary.definiteness import inertia
from symopt.evidence import Phrase, Result, say
from symopt.grading.answers import (
    Claim,
    Places,
    Value,
    Word,
)
from symopt.grading.keys import Key, Mistake
from symopt.grading.kinds.intervals import IntervalsAnswer
from symopt.grading.kinds.word import WordAnswer
from symopt.grading.questions import Question
from symopt.notation.from_sympy import as_tree
from symopt.notation.tree import Negative
from symopt.reals.conditions import Condition
from symopt.reals.exact.constants import vanishes
from symopt.reals.line.cells import Line
from symopt.reals.line.sets import Interval, merged
from symopt.reals.problem import Problem
from symopt.second_opinion import claims as second_opinion
from symopt.second_opinion import curvature


def _where_not_negative(problem: Problem, curvature: Expr) -> list[Interval]:
    cells = Line(problem.variables[0], problem.signs).domain([*problem.domain, Condition(curvature, ">=")])
    return [each for each in merged(cells) if not each.is_point]


def _misleading_hessian(problem: Problem, beliefs: Beliefs) -> Any:
    """The student's second derivatives, if they are wrong and nothing else decides the curvature."""
    own, true = believed_hessian(problem, beliefs), hessian(problem)
    if own is None or switches(problem.expr) or not isinstance(true, Formula):
        return None
    return None if all(map(vanishes, own - true.expr)) else own


class Curvature(FunctionAsk):
    names = ("convexity",)

    def idea(self) -> Phrase:
        return say("Which way does the graph bend, and does it bend that way on the whole domain?")

    def question(self, subject: ScalarFunction) -> Phrase:
        return say("Is #1 convex, concave, both, or neither?", subject.problem.symbol)

    def expects(self, subject: ScalarFunction) -> Question:
        return new_question(subject, WordAnswer(topic=CURVATURES))

    def solve(self, subject: ScalarFunction) -> Result:
        return convexity(subject.problem)

    def claims(self, subject: ScalarFunction, result: Convexity) -> Iterable[second_opinion.Claim]:
        posed, chords = (
            claims.posed(subject.problem),
            tuple((claims.coordinates(a), claims.coordinates(b)) for a, b in result.chords),
        )
        for sign, word in ((1, "convex"), (-1, "concave")):
            holds = result.curvature in (word, "affine")
            yield (
                curvature.Curved(posed, sign, bool(result.strict))
                if holds
                else curvature.NotCurved(posed, sign, chords)
            )
        if result.strict is False:
            assert result.straight
            yield curvature.NotStrictly(
                posed, (claims.coordinates(result.straight[0]), claims.coordinates(result.straight[1]))
            )

    def fields(self, result: Convexity) -> dict[str, Any]:
        return {"curvature": result.curvature.value, "strict": result.strict, **in_words(result.curvature.value)}

    def key(self, subject: ScalarFunction, result: Convexity) -> Key:
        return self.new_key(subject, result, Word(result.curvature.replace("affine", "both")))

    def confirms(self, subject: ScalarFunction, result: Convexity, said: Claim) -> bool:
        return said == Word(result.curvature, "strictly") and result.strict is True

    def follows_from(self) -> tuple[type[Belief], ...]:
        return (Slopes, SecondDerivatives)

    def follows(self, subject: ScalarFunction, result: Convexity, beliefs: Beliefs) -> Iterable[Value]:
        problem, own = subject.problem, _misleading_hessian(subject.problem, beliefs)
        is_solid = all(isinstance(c, Condition) and c.relation != "=" for c in problem.domain)
        if own is None or not is_solid or not convex_domain(problem):
            return []
        if own.free_symbols.isdisjoint(problem.variables):
            form = inertia(own, problem.signs)
            holds = (not form.falling, not form.rising)
        elif len(problem.variables) == 1:
            holds = (
                _where_not_negative(problem, own[0]) == profile_of(problem).domain,
                _where_not_negative(problem, -own[0]) == profile_of(problem).domain,
            )
        else:
            return []
        return [Word({(True, False): "convex", (False, True): "concave"}.get(holds, "neither"))]


class ConvexOn(FunctionAsk):
    names = ("convex-on",)

    def idea(self) -> Phrase:
        return say("Where does the slope rise? The second derivative tells you.")

    def question(self, subject: ScalarFunction) -> Phrase:
        return say("On which intervals is #1 convex?", subject.problem.symbol)

    def expects(self, subject: ScalarFunction) -> Question:
        return new_question(
            subject, IntervalsAnswer(wants_solved=True, loose_ends=True), called="intervals?|convex|concave up"
        )

    def solve(self, subject: ScalarFunction) -> Result:
        return convex_on(subject.problem)

    def claims(self, subject: ScalarFunction, result: Intervals) -> Iterable[second_opinion.Claim]:
        return [curvature.ConvexOn(claims.posed(subject.problem), self.key(subject, result).places)]

    def fields(self, result: Intervals) -> dict[str, Any]:
        return super().fields(result) | ({"period": str(result.period)} if result.period else {})

    def key(self, subject: ScalarFunction, result: Intervals) -> Key:
        period = as_tree(result.period) if result.period else None
        found = Places(ranges=tuple(map(as_range, result.intervals)), has_more=period is not None, period=period)
        return self.new_key(subject, result, found, shown=result.answer)

    def mistakes(self, subject: ScalarFunction, result: Intervals) -> Iterator[Mistake]:
        other = convex_on(subject.problem.with_formula(Negative(subject.problem.tree)))
        if isinstance(other, Intervals) and other.intervals and not result.period:
            concave = Places(ranges=tuple(map(as_range, other.intervals)))
            yield Mistake("sign", concave, say("check the sign of the second derivative"))

    def follows_from(self) -> tuple[type[Belief], ...]:
        return (Slopes, SecondDerivatives)

    def follows(self, subject: ScalarFunction, result: Intervals, beliefs: Beliefs) -> Iterable[Value]:
        own = _misleading_hessian(subject.problem, beliefs)
        found = [] if own is None or result.period else _where_not_negative(subject.problem, own[0])
        ends = [
            sum(end.is_finite is True for each in side for end in (each.low, each.high))
            for side in (found, result.intervals)
        ]
        return [Places(ranges=tuple(map(as_range, found)))] if found and ends[0] == ends[1] else []

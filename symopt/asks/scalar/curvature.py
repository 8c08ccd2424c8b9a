"""`convexity`, `convex-on` and `concave-on`."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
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
from symopt.asks.scalar.intervals import WhereSigned, as_places, where_not_negative
from symopt.asks.scalar.subject import ScalarFunction
from symopt.asks.terms import CURVATURES
from symopt.calculus.convexity.curvature import convexity, curved_on
from symopt.calculus.convexity.several_variables import convex_domain
from symopt.calculus.derivatives.differentiation import hessian
from symopt.calculus.derivatives.smoothness import switches
from symopt.calculus.profile import profile_of
from symopt.calculus.results import Convexity, Formula, Intervals
from symopt.calculus.stationary.definiteness import inertia
from symopt.calculus.working.one_variable import has_one_formula
from symopt.evidence import Phrase, Result, say
from symopt.grading.answers import (
    Claim,
    Value,
    Word,
    described,
)
from symopt.grading.keys import Key
from symopt.grading.kinds.word import WordAnswer
from symopt.grading.questions import Question
from symopt.reals.conditions import Condition
from symopt.reals.exact.constants import vanishes
from symopt.reals.problem import Problem
from symopt.second_opinion import claims as second_opinion
from symopt.second_opinion import curvature


def misleading_hessian(problem: Problem, beliefs: Beliefs) -> Any:
    """The student's second derivatives, if they are wrong and nothing else decides the curvature."""
    own, true = believed_hessian(problem, beliefs), hessian(problem)
    if own is None or switches(problem.expr) or not isinstance(true, Formula):
        return None
    return None if all(map(vanishes, own - true.expr)) else own


class Curvature(FunctionAsk):
    names = ("convexity",)
    goes_by_cases = True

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

    def key_in_a_case(self, subject: ScalarFunction, result: Convexity) -> Key:
        """Where a convex function turns concave it is both, and either case may take that in."""
        key = self.key(subject, result)
        return replace(key, also=(Word("convex"), Word("concave"))) if key.value == Word("both") else key

    def worded(self, subject: ScalarFunction, value: Value) -> Phrase:
        rest = {"both": " convex and concave", "neither": " convex nor concave"}.get(str(described(value)), "")
        return say("#1 is #2#3", subject.problem.symbol, described(value), rest)

    def confirms(self, subject: ScalarFunction, result: Convexity, said: Claim) -> bool:
        return said == Word(result.curvature, "strictly") and result.strict is True

    def follows_from(self) -> tuple[type[Belief], ...]:
        return (Slopes, SecondDerivatives)

    def follows(self, subject: ScalarFunction, result: Convexity, beliefs: Beliefs) -> Iterable[Value]:
        problem, own = subject.problem, misleading_hessian(subject.problem, beliefs)
        is_solid = all(isinstance(c, Condition) and c.relation != "=" for c in problem.domain)
        if own is None or not is_solid or not convex_domain(problem):
            return []
        if own.free_symbols.isdisjoint(problem.variables):
            form = inertia(own, problem.signs)
            holds = (not form.falling, not form.rising)
        elif len(problem.variables) == 1:
            holds = (
                where_not_negative(problem, own[0]) == profile_of(problem).domain,
                where_not_negative(problem, -own[0]) == profile_of(problem).domain,
            )
        else:
            return []
        return [Word({(True, False): "convex", (False, True): "concave"}.get(holds, "neither"))]


class CurvedOn(WhereSigned):
    names = ("convex-on", "concave-on")
    derivative = "second derivative"
    predicates = {1: "convex|concave up(?:wards?)?|cc?u", -1: "concave(?: down(?:wards?)?)?|cc?d"}

    def idea(self) -> Phrase:
        return say("Where does the slope #1? The second derivative tells you.", "rise" if self.sign > 0 else "fall")

    def question(self, subject: ScalarFunction) -> Phrase:
        problem = subject.problem
        remark = "" if has_one_formula(profile_of(problem)) else " A straight piece counts."
        word = "convex" if self.sign > 0 else "concave (concave down)"
        return say("On which intervals is #1 #2?#3", problem.symbol, word, remark)

    def where(self, problem: Problem, sign: int) -> Result:
        return curved_on(problem, sign)

    def claims(self, subject: ScalarFunction, result: Intervals) -> Iterable[second_opinion.Claim]:
        return [
            curvature.ConvexOn(claims.posed(subject.problem), as_places(result.intervals, result.period), self.sign)
        ]

    def follows_from(self) -> tuple[type[Belief], ...]:
        return (Slopes, SecondDerivatives)

    def believed(self, problem: Problem, beliefs: Beliefs) -> Expr | None:
        own = misleading_hessian(problem, beliefs)
        return None if own is None else own[0]

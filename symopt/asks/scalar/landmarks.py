"""`critical`, `local-min`, `local-max` and `inflection`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from sympy import Expr

from symopt.asks.beliefs import Belief, Beliefs
from symopt.asks.scalar import claims, points
from symopt.asks.scalar.base import FunctionAsk, about_points
from symopt.asks.scalar.believed_derivatives import SecondDerivatives, Slopes
from symopt.asks.scalar.believed_points import common_zeros, zeros_of_slopes
from symopt.asks.scalar.curvature import misleading_hessian
from symopt.asks.scalar.intervals import where_not_negative
from symopt.asks.scalar.monotonicity import believed_slope
from symopt.asks.scalar.stationary import StationaryPoints, values_for_points
from symopt.asks.scalar.subject import ScalarFunction
from symopt.asks.terms import CALCULUS
from symopt.calculus.periodic import require_line
from symopt.calculus.results import Points
from symopt.calculus.shape.critical_points import KINDS, critical_points, local_optima
from symopt.calculus.shape.inflection import inflection_points
from symopt.calculus.shape.results import Landmarks
from symopt.calculus.stationary.stationary_points import stationary_points
from symopt.evidence import Phrase, Result, Unsettled, say
from symopt.grading.answers import Claim, Coordinates, Places, Value, Word
from symopt.grading.keys import Key, Mistake
from symopt.grading.kinds.classification import ClassifiedPoints
from symopt.grading.questions import Question
from symopt.reals.exact.polynomials import derivative
from symopt.reals.problem import Problem
from symopt.second_opinion import claims as second_opinion
from symopt.second_opinion import shape
from symopt.second_opinion.posed import Posed

INFLECTION = "(?:points? of )?infle[xc]t?ions?(?: points?)?|pois?|ips?"
TERMS = replace(
    CALCULUS,
    nouns=f"{INFLECTION}|{CALCULUS.nouns}",
    adjectives=r"local|loc\.?|relative|rel\.?|(?:it|[a-z]) has|there (?:is|are)",
    things=f"(?:{INFLECTION}|relative (?:m|extrem)\\w+|{CALCULUS.things})",
)


def _claimed(found: Points) -> tuple[Posed, Places, tuple[Coordinates, ...]]:
    samples = tuple(claims.coordinates(each) for family in found.families for each in family.samples[:2])
    return claims.posed(found.problem), points.places_of(found), samples


def _mistaken_for(code: str, other: Result, what: Phrase) -> Iterator[Mistake]:
    if isinstance(other, Points) and (other.points or other.families):
        yield Mistake(code, points.places_of(other), what)


def _sign_changes(problem: Problem, expr: Expr | None, towards: tuple[int, ...], true: Points) -> list[Value]:
    """Where a student's own derivative changes to one of these signs, if there are as many as there should be."""
    if expr is None or true.families or not true.points:
        return []
    sides = {sign: where_not_negative(problem, sign * expr) for sign in (1, -1)}
    found = [
        (after.low,)
        for sign in towards
        for after in sides[sign]
        if any(before.high == after.low for before in sides[-sign]) and problem.contains((after.low,))
    ]
    return [points.places(found)] if len(found) == len(true.points) else []


def _are_all(said: Claim, word: str) -> bool:
    return isinstance(said, ClassifiedPoints) and all(kind == Word(word) for _, kind in said.parts)


class Critical(StationaryPoints):
    names = ("critical",)
    mistake_codes = (*StationaryPoints.mistake_codes, "stationary-only")

    def idea(self) -> Phrase:
        return say("Where is the slope zero, and where does it fail to exist?")

    def question(self, subject: ScalarFunction) -> Phrase:
        text = "Find all critical points of #1: the interior points of its domain where the #2 is 0 or does not exist."
        return say(text, subject.problem.symbol, "derivative" if len(subject.variables) == 1 else "gradient")

    def solve(self, subject: ScalarFunction) -> Result:
        return critical_points(subject.problem)

    def claims(self, subject: ScalarFunction, result: Points) -> Iterable[second_opinion.Claim]:
        return [shape.CriticalPoints(*_claimed(result))]

    def mistakes(self, subject: ScalarFunction, result: Points) -> Iterator[Mistake]:
        if isinstance(level := stationary_points(subject.problem), Points) and points.places_of(
            level
        ) != points.places_of(result):
            yield Mistake("stationary-only", points.places_of(level), say("a point with no derivative is critical too"))
        yield from super().mistakes(subject, result)

    def follows(self, subject: ScalarFunction, result: Points, beliefs: Beliefs) -> Iterable[Value]:
        level, own = stationary_points(subject.problem), zeros_of_slopes(subject.problem, beliefs)
        if not own or not isinstance(level, Points):
            return []
        return [points.places([*own, *(each for each in result.points if each not in level.points)])]


class LandmarksAsk(FunctionAsk):
    goes_by_cases = True

    def fields(self, result: Landmarks) -> dict[str, Any]:
        return points.point_fields(result)

    def key(self, subject: ScalarFunction, result: Landmarks) -> Key:
        found = points.places_of(result)
        strict = ((replace(found, ranges=()), "it leaves out where the graph is flat"),) if found.ranges else ()
        return self.new_key(subject, result, found, shown=result.answer, doubtful=points.without_bounds(found) + strict)


class LocalOptima(LandmarksAsk):
    names = ("local-min", "local-max")
    mistake_codes = ("max-for-min", "value-for-point", "untested")

    @property
    def sign(self) -> int:
        return 1 if self.ask == "local-min" else -1

    def idea(self) -> Phrase:
        return say("Where can the graph turn, and what does it do on each side of those points?")

    def question(self, subject: ScalarFunction) -> Phrase:
        return say(
            "At which interior points of its domain does #1 have a #2?", subject.problem.symbol, KINDS[self.sign].value
        )

    def expects(self, subject: ScalarFunction) -> Question:
        stem = self.ask.removeprefix("local-")
        called = rf"{stem}\w*( points?)?( at)?|{stem}\w* value at"
        return replace(about_points(subject, called), terms=TERMS)

    def solve(self, subject: ScalarFunction) -> Result:
        return local_optima(subject.problem, self.sign)

    def claims(self, subject: ScalarFunction, result: Landmarks) -> Iterable[second_opinion.Claim]:
        yield shape.LocalMinima(*_claimed(result), self.sign)
        if (found := result.classified) is not None:
            yield from claims.of_stationary(found, found.kinds + found.family_kinds)

    def mistakes(self, subject: ScalarFunction, result: Landmarks) -> Iterator[Mistake]:
        problem = subject.problem
        what = say("check which way the function turns there")
        yield from _mistaken_for("max-for-min", local_optima(problem, -self.sign), what)
        yield from _mistaken_for("untested", critical_points(problem), say("each critical point needs a test"))
        yield from values_for_points(result)

    def confirms(self, subject: ScalarFunction, result: Landmarks, said: Claim) -> bool:
        return _are_all(said, KINDS[self.sign].removeprefix("local "))

    def follows_from(self) -> tuple[type[Belief], ...]:
        return (Slopes,)

    def follows(self, subject: ScalarFunction, result: Landmarks, beliefs: Beliefs) -> Iterable[Value]:
        return _sign_changes(subject.problem, believed_slope(subject.problem, beliefs), (self.sign,), result)


class Inflection(LandmarksAsk):
    names = ("inflection",)
    mistake_codes = ("value-for-point", "untested", "wrong-order")

    def idea(self) -> Phrase:
        return say("Which way does the graph bend on each part of its domain?")

    def question(self, subject: ScalarFunction) -> Phrase:
        require_line(subject.problem, "a point of inflection")
        text = "Find all inflection points of #1: where it is continuous and its concavity changes."
        return say(text, subject.problem.symbol)

    def expects(self, subject: ScalarFunction) -> Question:
        return replace(about_points(subject, f"({INFLECTION})( at)?"), terms=TERMS)

    def solve(self, subject: ScalarFunction) -> Result:
        return inflection_points(subject.problem)

    def claims(self, subject: ScalarFunction, result: Landmarks) -> Iterable[second_opinion.Claim]:
        return [shape.InflectionPoints(*_claimed(result))]

    def mistakes(self, subject: ScalarFunction, result: Landmarks) -> Iterator[Mistake]:
        problem, (x,) = subject.problem, subject.problem.variables
        with suppress(Unsettled):
            if zeros := common_zeros(problem, (derivative(derivative(problem.expr, x), x),)):
                what = say(
                    "a zero of the second derivative counts only if the sign changes there, and other points may"
                )
                yield Mistake("untested", points.places(zeros), what)
        what = say("these are the zeros of the first derivative, not of the second")
        yield from _mistaken_for("wrong-order", stationary_points(problem), what)
        yield from values_for_points(result)

    def confirms(self, subject: ScalarFunction, result: Landmarks, said: Claim) -> bool:
        """The reader takes "inflection" beside a point for the kind that is no optimum."""
        return _are_all(said, "saddle")

    def follows_from(self) -> tuple[type[Belief], ...]:
        return (Slopes, SecondDerivatives)

    def follows(self, subject: ScalarFunction, result: Landmarks, beliefs: Beliefs) -> Iterable[Value]:
        own = misleading_hessian(subject.problem, beliefs)
        return _sign_changes(subject.problem, None if own is None else own[0], (1, -1), result)

"""`stationary`, `second-derivative-test` and `classify`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, ClassVar

import sympy as sp

from symopt.asks.base import Place, in_words
from symopt.asks.beliefs import Belief, Beliefs, Earlier
from symopt.asks.scalar import claims, points
from symopt.asks.scalar.base import FunctionAsk, about_function, about_points, new_question
from symopt.asks.scalar.believed_derivatives import (
    SecondDerivatives,
    Slopes,
    believed_slopes,
    stated_hessian,
)
from symopt.asks.scalar.believed_points import (
    StationaryAt,
    believed_stationary,
    common_zeros,
    wrong_points,
    zeros_of_slopes,
)
from symopt.asks.scalar.subject import ScalarFunction
from symopt.asks.terms import KINDS_OF_POINT
from symopt.calculus.optima.optimum import optimum
from symopt.calculus.results import MAXIMIZE, MINIMIZE, Classified, Kind, Optimum, Points
from symopt.calculus.stationary import classification, stationary_points
from symopt.evidence import Phrase, Result, Unsettled, listed, say
from symopt.grading.answers import (
    Claim,
    Places,
    Value,
    Word,
)
from symopt.grading.keys import Key, Mistake
from symopt.grading.kinds.classification import VARIES, ClassificationAnswer, ClassifiedPoints
from symopt.grading.kinds.word import WordAnswer
from symopt.grading.questions import Question
from symopt.reals.bounds.balls import Undefined
from symopt.reals.compare.equality import Equal
from symopt.reals.exact.polynomials import derivative
from symopt.reals.problem import Point, Problem
from symopt.second_opinion import claims as second_opinion
from symopt.second_opinion.stationary import PointKind, StationaryPoint


def word(kind: Kind | Phrase) -> Word:
    return Word(kind.value.removeprefix("local ")) if isinstance(kind, Kind) else VARIES


def _believed_kinds(problem: Problem, point: Point, beliefs: Beliefs) -> set[Kind]:
    """The second-derivative test at the student's point, by each second derivative that they may have used."""
    stated = stated_hessian(beliefs)
    is_right = stated.is_whole and stated.hessian is None
    slopes, variables = None if is_right else believed_slopes(problem, beliefs), problem.variables
    sources = [] if stated.hessian is None else [stated.hessian]
    for first in filter(None, [slopes, None if sources else tuple(derivative(problem.expr, x) for x in variables)]):
        sources.append(sp.Matrix([[derivative(slope, x) for x in variables] for slope in first]))
    found = set()
    for matrix in sources:
        try:
            at_point = matrix.applyfunc(lambda entry: problem.signs.value_at(entry, problem.at(point)))
            found.add(classification.kind_by_hessian((at_point + at_point.T) / 2, problem.signs)[0])
        except Undefined:
            continue
    return found


def _confirms(problem: Problem, found: Iterable[tuple[Point, Kind]], said: Claim) -> bool:
    """Whether each point of that kind is also a global optimum, or a strict one, as the answer adds."""
    if not isinstance(said, Word):
        return False
    own = [(point, kind) for point, kind in found if word(kind).word == said.word and kind is not Kind.SADDLE]
    if not own or (
        "strictly" in said.qualifier and any(classification.second_derivative_test(problem, p)[0] != k for p, k in own)
    ):
        return False
    best = optimum(problem, MINIMIZE if own[0][1] is Kind.MINIMUM else MAXIMIZE) if "global" in said.qualifier else None
    return best is None or (isinstance(best, Optimum) and all(point in best.points for point, _ in own))


def _classified(result: Classified) -> ClassifiedPoints:
    sets = [points.places([point]) for point in result.points] + [points.places((), [f]) for f in result.families]
    return ClassifiedPoints(tuple(zip(sets, map(word, result.kinds + result.family_kinds), strict=True)))


def values_for_points(result: Points) -> Iterator[Mistake]:
    problem = result.problem
    if result.points and not result.families and len(problem.variables) == 1:
        values = points.places((problem.value(point),) for point in result.points)
        what = say("these are values of #1, not the points where it has them", problem.symbol)
        yield Mistake("value-for-point", values, what)


_DESCRIBED = {"minimum": "a local minimum", "maximum": "a local maximum", "saddle": "a saddle point"}


class StationaryPoints(FunctionAsk):
    names = ("stationary",)
    goes_by_cases = True
    mistake_codes: ClassVar[tuple[str, ...]] = ("solved-f-zero", "value-for-point")

    def idea(self) -> Phrase:
        return say("Where is the slope zero?")

    def question(self, subject: ScalarFunction) -> Phrase:
        return say("Find all stationary points of #1.", subject.problem.symbol)

    def expects(self, subject: ScalarFunction) -> Question:
        return about_points(subject, "(stationary|critical) (points?|numbers?|values?)( at)?")

    def solve(self, subject: ScalarFunction) -> Result:
        return stationary_points.stationary_points(subject.problem)

    def claims(self, subject: ScalarFunction, result: Points) -> Iterable[second_opinion.Claim]:
        return claims.of_stationary(result)

    def fields(self, result: Points) -> dict[str, Any]:
        return points.point_fields(result)

    def key(self, subject: ScalarFunction, result: Points) -> Key:
        found = points.places_of(result)
        return self.new_key(subject, result, found, shown=result.answer, doubtful=points.without_bounds(found))

    def mistakes(self, subject: ScalarFunction, result: Points) -> Iterator[Mistake]:
        problem = subject.problem
        if len(problem.variables) > 1:
            return
        what = say("these are the zeros of #1, not of its derivative", problem.symbol)
        with suppress(Unsettled):  # a mistake that cannot be worked out is not named
            for roots in filter(None, (common_zeros(problem, (problem.expr,), edges) for edges in (False, True))):
                yield Mistake("solved-f-zero", points.places(roots), what)
        yield from values_for_points(result)

    def confirms(self, subject: ScalarFunction, result: Points, said: Claim) -> bool:
        """The kinds that an answer gives with its points."""
        ask = Classify(ask="classify")
        found = ask.result(subject)
        if not isinstance(said, ClassifiedPoints) or not isinstance(found, Classified):
            return False
        return isinstance(ask.key(subject, found).compare(said), Equal)

    def gives(self) -> type[Belief]:
        return StationaryAt

    def belief(self, subject: ScalarFunction, earlier: Earlier, beliefs: Beliefs) -> Belief:
        own = wrong_points(subject.problem, earlier, beliefs)
        return StationaryAt(own, is_guess=bool(own) and not (earlier.is_explained or beliefs.show_work))

    def follows_from(self) -> tuple[type[Belief], ...]:
        return (Slopes,)

    def follows(self, subject: ScalarFunction, result: Points, beliefs: Beliefs) -> Iterable[Value]:
        found = zeros_of_slopes(subject.problem, beliefs)
        return [points.places(found)] if found else []


class SecondDerivativeTest(FunctionAsk):
    names = ("second-derivative-test",)
    at: Place | None = None

    def _point(self, subject: ScalarFunction) -> Point | None:
        return None if self.at is None else subject.point(self.at, "at")

    def _place(self, subject: ScalarFunction) -> object:
        return subject.problem.named(point) if (point := self._point(subject)) else None

    def idea(self) -> Phrase:
        return say("Where the slope is zero, which way does the graph bend?")

    def question(self, subject: ScalarFunction) -> Phrase:
        text = "What does the second-derivative test say about #1: minimum, maximum, saddle, or inconclusive?"
        return say(text, self._place(subject) or "the stationary point")

    def expects(self, subject: ScalarFunction) -> Question:
        return new_question(subject, WordAnswer(topic=KINDS_OF_POINT))

    def solve(self, subject: ScalarFunction) -> Result:
        return stationary_points.second_derivative_test(subject.problem, self._point(subject))

    def claims(self, subject: ScalarFunction, result: Any) -> Iterable[second_opinion.Claim]:
        return [
            StationaryPoint(
                claims.posed(subject.problem), claims.coordinates(result.point), PointKind[result.kind.name], True
            )
        ]

    def fields(self, result: Any) -> dict[str, Any]:
        return in_words(word(result.kind).word)

    def key(self, subject: ScalarFunction, result: Any) -> Key:
        return self.new_key(subject, result, word(result.kind))

    def confirms(self, subject: ScalarFunction, result: Any, said: Claim) -> bool:
        return _confirms(subject.problem, [(result.point, result.kind)], said)

    def follows_from(self) -> tuple[type[Belief], ...]:
        return (Slopes, SecondDerivatives, StationaryAt)

    def follows(self, subject: ScalarFunction, result: Any, beliefs: Beliefs) -> Iterable[Value]:
        own = believed_stationary(subject.problem, beliefs) if self.at is None else None
        return map(word, _believed_kinds(subject.problem, own[0] if own else result.point, beliefs))


class Classify(SecondDerivativeTest):
    names = ("classify",)
    goes_by_cases = True
    mistake_codes = ("max-for-min",)

    def question(self, subject: ScalarFunction) -> Phrase:
        if place := self._place(subject):
            return say("Is #1 a local minimum, a local maximum or a saddle point?", place)
        return say(
            "Classify each stationary point of #1 as a local minimum, a local maximum or a saddle point.",
            subject.problem.symbol,
        )

    def expects(self, subject: ScalarFunction) -> Question:
        return about_function(subject, ClassificationAnswer(len(subject.problem.variables)))

    def solve(self, subject: ScalarFunction) -> Result:
        return stationary_points.classify(subject.problem, self._point(subject))

    def claims(self, subject: ScalarFunction, result: Classified) -> Iterable[second_opinion.Claim]:
        return claims.of_stationary(result, result.kinds + result.family_kinds, is_complete=self.at is None)

    def fields(self, result: Classified) -> dict[str, Any]:
        fields = points.point_fields(result)
        for entry, kind in zip(fields["points"] + fields["families"], result.kinds + result.family_kinds, strict=True):
            entry["kind"] = kind.value if isinstance(kind, Kind) else "varies"
        return fields

    def worded(self, subject: ScalarFunction, value: Value) -> Phrase:
        parts = value.parts if isinstance(value, ClassifiedPoints) else ()
        said = [
            say("there is #1 at #2", _DESCRIBED.get(kind.word, "a change of kind"), self._named(subject, places))
            for places, kind in parts
        ]
        return listed(said, ", and ") if said else say("there is no stationary point")

    def _named(self, subject: ScalarFunction, places: Places) -> object:
        return super().worded(subject, places) if places.is_finite else say("each point of #1", places.described)

    def key(self, subject: ScalarFunction, result: Classified) -> Key:
        return self.new_key(subject, result, _classified(result), shown=result.answer)

    def mistakes(self, subject: ScalarFunction, result: Classified) -> Iterator[Mistake]:
        opposite = {Word("minimum"): Word("maximum"), Word("maximum"): Word("minimum")}
        swapped = tuple((places, opposite.get(kind, kind)) for places, kind in _classified(result).parts)
        what = say("check what the sign of the second derivative means")
        yield Mistake("max-for-min", ClassifiedPoints(swapped), what)

    def confirms(self, subject: ScalarFunction, result: Classified, said: Claim) -> bool:
        return not result.families and _confirms(subject.problem, zip(result.points, result.kinds, strict=True), said)

    def follows(self, subject: ScalarFunction, result: Classified, beliefs: Beliefs) -> Iterable[Value]:
        own = (believed_stationary(subject.problem, beliefs) if self.at is None else None) or result.points
        options = [sorted(_believed_kinds(subject.problem, point, beliefs) - {Kind.INCONCLUSIVE}) for point in own]
        if result.families or not all(options):
            return []
        return [
            ClassifiedPoints(
                tuple((points.places([point]), word(each[n])) for point, each in zip(own, options, strict=True))
            )
            for n in (0, -1)
        ]

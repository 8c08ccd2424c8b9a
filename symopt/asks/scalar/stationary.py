"""`stationary`, `second-derivative-test` and `classify`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import sympy as sp

from symopt.asks.base import Ask, Beliefs, Earlier, Place, about_function, about_points, in_words, new_question
from symopt.asks.scalar import claims, points
from symopt.asks.scalar.derivatives import believed_slopes, made_trivial
from symopt.asks.scalar.likeness import leaves_equations
from symopt.asks.scalar.subject import Setting
from symopt.asks.terms import KINDS_OF_POINT
from symopt.calculus.optima.optimum import optimum
from symopt.calculus.results import MAXIMIZE, MINIMIZE, Classified, Kind, Optimum, Stationary
from symopt.calculus.stationary import classification, stationary_points
from symopt.evidence import Phrase, Result, Unsettled, say
from symopt.grading.answers import (
    Claim,
    Value,
    Word,
)
from symopt.grading.keys import Key, Mistake
from symopt.grading.kinds.classification import VARIES, ClassificationAnswer, ClassifiedPoints
from symopt.grading.kinds.word import WordAnswer
from symopt.grading.questions import Question
from symopt.reals.bounds.balls import Undefined
from symopt.reals.compare.equality import Equal
from symopt.reals.conditions import Condition, natural_domain, plain, strictly
from symopt.reals.exact.polynomials import derivative
from symopt.reals.line.cells import Line
from symopt.reals.problem import Point, Problem
from symopt.reals.systems import solutions
from symopt.second_opinion import claims as second_opinion
from symopt.second_opinion.stationary import StationaryPoint


def word(kind: Kind | Phrase) -> Word:
    return Word(kind.value.removeprefix("local ")) if isinstance(kind, Kind) else VARIES


def _zeros(problem: Problem, exprs: Point, with_edges: bool = False) -> tuple[Point, ...] | None:
    """The common zeros inside the domain, if they are finitely many."""
    domain = (
        problem.domain if with_edges else (strictly([c])[0] if isinstance(c, Condition) else c for c in problem.domain)
    )
    needs = (*domain, *(need for expr in exprs for need in natural_domain(expr)))
    if len(problem.variables) == 1:
        cells = Line(problem.variables[0], problem.signs).domain([*needs, Condition(exprs[0], "=")])
        return tuple((cell.low,) for cell in cells) if all(cell.is_point for cell in cells) else None
    found = solutions.solve(list(exprs), problem.variables, plain(needs), problem.signs)
    return None if found.loci else tuple(found.points)


def believed_points(problem: Problem, beliefs: Beliefs, earlier: Earlier) -> tuple[Point, ...] | None:
    """A student's wrong points. The origin is what one answers without reading, so it needs a known cause."""
    own = None if made_trivial(problem, beliefs) else points.believed(problem, earlier.wrong)
    is_origin = own is not None and all(c == 0 for point in own for c in point)
    return None if is_origin and not earlier.is_explained else own


def believed_stationary(problem: Problem, beliefs: Beliefs) -> tuple[Point, ...] | None:
    """The student's own points, or those of their own derivative, if there are as many as there should be."""
    slopes = None if beliefs.knows_stationary else believed_slopes(problem, beliefs)
    true_slopes = [derivative(problem.expr, x) for x in problem.variables]
    if slopes and not leaves_equations(slopes, true_slopes, problem.variables):
        return None
    true = stationary_points.stationary_points(problem) if beliefs.stationary or slopes else None
    if not isinstance(true, Stationary) or true.families or not true.points:
        return None
    found = beliefs.stationary or (slopes and _zeros(problem, slopes))
    return found if found and len(found) == len(true.points) else None


def _believed_kinds(problem: Problem, point: Point, beliefs: Beliefs) -> set[Kind]:
    """The second-derivative test at the student's point, by each second derivative that they may have used."""
    is_right = beliefs.knows_curvature and beliefs.curvature is None
    slopes, variables = None if is_right else believed_slopes(problem, beliefs), problem.variables
    sources = [beliefs.curvature] if beliefs.curvature is not None else []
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


class StationaryPoints(Ask):
    names = ("stationary",)
    mistake_codes = ("solved-f-zero", "value-for-point")

    def question(self, setting: Setting) -> Phrase:
        return say("Find all stationary points of #1.", setting.problem.symbol)

    def expects(self, setting: Setting) -> Question:
        return about_points(setting, "(stationary|critical) (points?|numbers?)( at)?")

    def solve(self, setting: Setting) -> Result:
        return stationary_points.stationary_points(setting.problem)

    def claims(self, setting: Setting, result: Stationary) -> Iterable[second_opinion.Claim]:
        return claims.of_stationary(result)

    def fields(self, result: Stationary) -> dict[str, Any]:
        return points.point_fields(result)

    def key(self, setting: Setting, result: Stationary) -> Key:
        found = points.places(result.points, result.families)
        return self.new_key(setting, result, found, shown=result.answer, doubtful=points.without_bounds(found))

    def mistakes(self, setting: Setting, result: Stationary) -> Iterator[Mistake]:
        problem = setting.problem
        if len(problem.variables) > 1:
            return
        what = say("these are the zeros of #1, not of its derivative", problem.symbol)
        with suppress(Unsettled):  # a mistake that cannot be worked out is not named
            for roots in filter(None, (_zeros(problem, (problem.expr,), edges) for edges in (False, True))):
                yield Mistake("solved-f-zero", points.places(roots), what)
        if result.points and not result.families:
            values = points.places((problem.value(point),) for point in result.points)
            what = say("these are values of #1, not the points where it has them", problem.symbol)
            yield Mistake("value-for-point", values, what)

    def confirms(self, setting: Setting, result: Stationary, said: Claim) -> bool:
        """The kinds that an answer gives with its points."""
        ask = Classify(ask="classify")
        found = ask.result(setting)
        if not isinstance(said, ClassifiedPoints) or not isinstance(found, Classified):
            return False
        return isinstance(ask.key(setting, found).compare(said), Equal)

    def gives(self) -> str:
        return "stationary"

    def remember(self, setting: Setting, beliefs: Beliefs, earlier: Earlier) -> Beliefs:
        own = believed_points(setting.problem, beliefs, earlier)
        is_guess = own is not None and not (earlier.is_explained or beliefs.has_attempted)
        return beliefs.updated(stationary=own, knows_stationary=True, is_stationary_guessed=is_guess)

    def builds_on(self) -> tuple[str, ...]:
        return ("slopes",)

    def follows(self, setting: Setting, result: Stationary, beliefs: Beliefs) -> Iterable[Value]:
        found = believed_stationary(setting.problem, beliefs.updated(stationary=None, knows_stationary=False))
        return [points.places(found)] if found else []


class SecondDerivativeTest(Ask):
    names = ("second-derivative-test",)
    at: Place | None = None

    def _point(self, setting: Setting) -> Point | None:
        return None if self.at is None else setting.point(self.at, "at")

    def _place(self, setting: Setting) -> object:
        return setting.problem.named(point) if (point := self._point(setting)) else None

    def question(self, setting: Setting) -> Phrase:
        text = "What does the second-derivative test say about #1: minimum, maximum, saddle, or inconclusive?"
        return say(text, self._place(setting) or "the stationary point")

    def expects(self, setting: Setting) -> Question:
        return new_question(setting, WordAnswer(topic=KINDS_OF_POINT))

    def solve(self, setting: Setting) -> Result:
        return stationary_points.second_derivative_test(setting.problem, self._point(setting))

    def claims(self, setting: Setting, result: Any) -> Iterable[second_opinion.Claim]:
        return [
            StationaryPoint(
                claims.posed(setting.problem), claims.coordinates(result.point), word(result.kind).word, True
            )
        ]

    def fields(self, result: Any) -> dict[str, Any]:
        return in_words(word(result.kind).word)

    def key(self, setting: Setting, result: Any) -> Key:
        return self.new_key(setting, result, word(result.kind))

    def confirms(self, setting: Setting, result: Any, said: Claim) -> bool:
        return _confirms(setting.problem, [(result.point, result.kind)], said)

    def builds_on(self) -> tuple[str, ...]:
        return ("slopes", "curvature", "stationary")

    def follows(self, setting: Setting, result: Any, beliefs: Beliefs) -> Iterable[Value]:
        own = believed_stationary(setting.problem, beliefs) if self.at is None else None
        return map(word, _believed_kinds(setting.problem, own[0] if own else result.point, beliefs))


class Classify(SecondDerivativeTest):
    names = ("classify",)
    mistake_codes = ("max-for-min",)

    def question(self, setting: Setting) -> Phrase:
        if place := self._place(setting):
            return say("Is #1 a local minimum, a local maximum or a saddle point?", place)
        return say(
            "Classify each stationary point of #1 as a local minimum, a local maximum or a saddle point.",
            setting.problem.symbol,
        )

    def expects(self, setting: Setting) -> Question:
        return about_function(setting, ClassificationAnswer(len(setting.problem.variables)))

    def solve(self, setting: Setting) -> Result:
        return stationary_points.classify(setting.problem, self._point(setting))

    def claims(self, setting: Setting, result: Classified) -> Iterable[second_opinion.Claim]:
        return claims.of_stationary(result, result.kinds + result.family_kinds, is_complete=self.at is None)

    def fields(self, result: Classified) -> dict[str, Any]:
        fields = points.point_fields(result)
        for entry, kind in zip(fields["points"] + fields["families"], result.kinds + result.family_kinds, strict=True):
            entry["kind"] = kind.value if isinstance(kind, Kind) else "varies"
        return fields

    def key(self, setting: Setting, result: Classified) -> Key:
        return self.new_key(setting, result, _classified(result), shown=result.answer)

    def mistakes(self, setting: Setting, result: Classified) -> Iterator[Mistake]:
        opposite = {Word("minimum"): Word("maximum"), Word("maximum"): Word("minimum")}
        swapped = tuple((places, opposite.get(kind, kind)) for places, kind in _classified(result).parts)
        what = say("check what the sign of the second derivative means")
        yield Mistake("max-for-min", ClassifiedPoints(swapped), what)

    def confirms(self, setting: Setting, result: Classified, said: Claim) -> bool:
        return not result.families and _confirms(setting.problem, zip(result.points, result.kinds, strict=True), said)

    def follows(self, setting: Setting, result: Classified, beliefs: Beliefs) -> Iterable[Value]:
        own = (believed_stationary(setting.problem, beliefs) if self.at is None else None) or result.points
        options = [sorted(_believed_kinds(setting.problem, point, beliefs) - {Kind.INCONCLUSIVE}) for point in own]
        if result.families or not all(options):
            return []
        return [
            ClassifiedPoints(
                tuple((points.places([point]), word(each[n])) for point, each in zip(own, options, strict=True))
            )
            for n in (0, -1)
        ]

"""`argmin`, `argmax`, `min` and `max`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from symopt.asks.base import exact_text
from symopt.asks.beliefs import Belief, Beliefs, Earlier
from symopt.asks.scalar import claims, points
from symopt.asks.scalar.base import FunctionAsk, about_function, about_points
from symopt.asks.scalar.believed_derivatives import (
    Slopes,
)
from symopt.asks.scalar.believed_points import (
    Maximizers,
    Minimizers,
    StationaryAt,
    WrongPoints,
    believed_stationary,
    wrong_points,
)
from symopt.asks.scalar.subject import ScalarFunction
from symopt.asks.terms import INFEASIBLE
from symopt.calculus.optima.candidates import Candidate, best
from symopt.calculus.optima.optimum import optimal_value, optimum
from symopt.calculus.profile import profile_of
from symopt.calculus.results import MAXIMIZE, MINIMIZE, Classified, Kind, Optimum, Reach, Sense, Stationary
from symopt.calculus.stationary.stationary_points import classify, stationary_points
from symopt.evidence import Phrase, Result, say
from symopt.grading.answers import (
    NONE,
    Claim,
    Places,
    Value,
    Word,
    described,
)
from symopt.grading.keys import Key, Mistake
from symopt.grading.kinds.classification import ClassifiedPoints
from symopt.grading.kinds.formula import NumberAnswer
from symopt.grading.questions import Question
from symopt.notation.from_sympy import as_tree
from symopt.reals.exact.constants import tidy
from symopt.reals.problem import Point, Problem
from symopt.second_opinion import claims as second_opinion


def _best_of(problem: Problem, sense: Sense, among: Iterable[Point]) -> tuple[Point, ...]:
    candidates = [Candidate(tidy(problem.value(point)), "", point) for point in among if problem.contains(point)]
    return tuple(leader.point for leader in best(candidates, sense, problem) if leader.point)


class Optimize(FunctionAsk):
    names = ("argmin", "argmax", "min", "max")
    goes_by_cases = True
    mistake_codes = ("not-attained", "value-for-point", "endpoint-ignored", "max-for-min", "local-for-global")

    @property
    def sense(self) -> Sense:
        return MINIMIZE if self.ask.endswith("min") else MAXIMIZE

    @property
    def wants_points(self) -> bool:
        return self.ask.startswith("arg")

    @property
    def _belief(self) -> type[WrongPoints]:
        return Minimizers if self.sense is MINIMIZE else Maximizers

    def idea(self) -> Phrase:
        return say(
            "Where can the best value lie? Think of level points inside the domain, and of its edges and corners."
        )

    def question(self, subject: ScalarFunction) -> Phrase:
        wanted = (
            f"all global {self.sense.optimizer}s" if self.wants_points else f"the global {self.sense.optimum} value"
        )
        return say("Find #1 of #2, or say that there is none.", wanted, subject.problem.symbol)

    def expects(self, subject: ScalarFunction) -> Question:
        short = self.ask[-3:]
        if not self.wants_points:
            return about_function(subject, NumberAnswer(), called=f"value|{short}(imum)?( value)?")
        place = f"(arg ?)?{short}(imum|ima|imi[sz]ers?)?( points?)?( at)?|{short}(imum)? value at"
        return about_points(subject, place)

    def solve(self, subject: ScalarFunction) -> Result:
        return (optimum if self.wants_points else optimal_value)(subject.problem, self.sense)

    def claims(self, subject: ScalarFunction, result: Optimum) -> Iterable[second_opinion.Claim]:
        return [claims.of_optimum(result)]

    def fields(self, result: Optimum) -> dict[str, Any]:
        value = {"exact": exact_text(as_tree(result.value)), "value": points.nearest_float(result.value)}
        if result.example:
            (example,) = points.point_fields(replace(result, points=(result.example,)))["points"]
            return {"outcome": result.outcome.value, **value, "example": example}
        return {"outcome": result.outcome.value, **value, **points.point_fields(result)}

    def _answer(self, problem: Problem, optimizers: tuple[Point, ...]) -> Value:
        return points.places(optimizers) if self.wants_points else as_tree(tidy(problem.value(optimizers[0])))

    def key(self, subject: ScalarFunction, result: Optimum) -> Key:
        value, also, doubtful = as_tree(result.value), list[Value](), list[tuple[Value, str]]()
        if result.outcome is Reach.UNBOUNDED:
            also += [Word("unbounded"), Word(f"unbounded {self.sense.below}")]
            also += [] if self.wants_points else [value]
        elif result.outcome is not Reach.ATTAINED:
            also += [INFEASIBLE] if result.outcome is Reach.INFEASIBLE else []
            doubtful.append((Word("unbounded"), "there is indeed no optimum, but the function is not unbounded"))
        right: Value = value if result.outcome is Reach.ATTAINED else NONE
        if self.wants_points:
            right = points.places_of(result)
            doubtful += points.without_bounds(right)
        return self.new_key(subject, result, right, shown=result.answer, also=tuple(also), doubtful=tuple(doubtful))

    def worded(self, subject: ScalarFunction, value: Value) -> Phrase:
        if value in (NONE, Places()):
            return say("there is no #1", self.sense.optimum)
        if isinstance(value, Places) and value.is_finite:
            return say("the #1 is at #2", self.sense.optimum, super().worded(subject, value))
        return say("the #1 is #2#3", self.sense.optimum, "taken on " if self.wants_points else "", described(value))

    def confirms(self, subject: ScalarFunction, result: Optimum, said: Claim) -> bool:
        """That each point is called what it was asked to be."""
        plain = (Word(self.sense.optimum), Word(self.sense.optimum, "global"))
        return isinstance(said, ClassifiedPoints) and all(kind in plain for kind in said.kinds)

    def mistakes(self, subject: ScalarFunction, result: Optimum) -> Iterator[Mistake]:
        problem, value = result.problem, as_tree(result.value)
        if result.outcome is Reach.NOT_ATTAINED and not self.wants_points:
            yield Mistake("not-attained", value, say("no point of the domain has this value"))
        if result.outcome is Reach.ATTAINED and self.wants_points and not result.families:
            yield Mistake(
                "value-for-point",
                Places(((value,),)),
                say("this is a value of the function, not a point where it has that value"),
            )
        elif len(problem.variables) == 1 and len(result.points) == 1:
            yield Mistake(
                "value-for-point", as_tree(result.points[0]), say("this is a point, not the function's value there")
            )
        if problem.constraints or problem.finite_sets:
            for scope in (problem, replace(problem, stated=())):
                inner = stationary_points(scope)
                if isinstance(inner, Stationary) and (leaders := _best_of(scope, self.sense, inner.points)):
                    yield Mistake(
                        "endpoint-ignored",
                        self._answer(scope, leaders),
                        say("the limits of the domain were not taken into account"),
                    )
        else:
            yield from self._local_optima(problem)
        other = optimum(problem, MAXIMIZE if self.sense is MINIMIZE else MINIMIZE)
        if isinstance(other, Optimum) and other.points and not other.families:
            yield Mistake(
                "max-for-min", self._answer(problem, other.points), say("this is about the #1", other.sense.optimum)
            )

    def _local_optima(self, problem: Problem) -> Iterator[Mistake]:
        found, wanted = classify(problem), Kind.MINIMUM if self.sense is MINIMIZE else Kind.MAXIMUM
        for point, kind in zip(found.points, found.kinds, strict=True) if isinstance(found, Classified) else ():
            if kind is wanted and point not in getattr(optimum(problem, self.sense), "points", ()):
                yield Mistake("local-for-global", self._answer(problem, (point,)), say("this is only a #1", kind.value))

    def gives(self) -> type[Belief] | None:
        return self._belief if self.wants_points else None

    def belief(self, subject: ScalarFunction, earlier: Earlier, beliefs: Beliefs) -> Belief:
        return self._belief(wrong_points(subject.problem, earlier, beliefs))

    def may_be_guessed(self, beliefs: Beliefs) -> bool:
        """Copying a point takes no work, but putting it into the function does."""
        stationary = beliefs.latest(StationaryAt)
        return beliefs.are_sketchy or (self.wants_points and stationary is not None and stationary.is_guess)

    def follows_from(self) -> tuple[type[Belief], ...]:
        return (Slopes, StationaryAt) if self.wants_points else (Slopes, StationaryAt, self._belief)

    def follows(self, subject: ScalarFunction, result: Optimum, beliefs: Beliefs) -> Iterable[Value]:
        problem, stated = subject.problem, beliefs.latest(self._belief)
        if result.outcome is not Reach.ATTAINED:
            return []
        if stated and not self.wants_points:
            own = list(stated.points)
        else:
            level = believed_stationary(problem, beliefs)
            if not level or problem.finite_sets or (len(problem.variables) > 1 and problem.constraints):
                return []
            joints = (
                [(cell.low,) for cell, _ in profile_of(problem).pieces if cell.is_point]
                if len(problem.variables) == 1 and not profile_of(problem).period
                else []
            )
            own = [*level, *joints]
        leaders = _best_of(problem, self.sense, own)
        return [self._answer(problem, leaders)] if leaders else []

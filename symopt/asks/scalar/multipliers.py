"""`multipliers`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Literal

from symopt.asks.beliefs import Belief, Beliefs
from symopt.asks.scalar import claims, level_sets
from symopt.asks.scalar.base import FunctionAsk, new_question
from symopt.asks.scalar.believed_derivatives import Slopes, believed_slopes
from symopt.asks.scalar.believed_points import Maximizers, Minimizers, WrongPoints
from symopt.asks.scalar.subject import ScalarFunction
from symopt.calculus.curves.implicit import partials
from symopt.calculus.optima.multipliers import Constraints, Multipliers, multipliers_at_optimum
from symopt.calculus.results import MAXIMIZE, MINIMIZE, Sense
from symopt.evidence import InputError, Phrase, Result, listed, maths, say
from symopt.grading.answers import Value
from symopt.grading.keys import Mistake
from symopt.grading.kinds.formula import NumberAnswer
from symopt.grading.kinds.matrix import VectorAnswer
from symopt.grading.questions import Question
from symopt.notation.from_sympy import as_column, as_tree
from symopt.second_opinion import claims as second_opinion
from symopt.second_opinion.curves import Balanced


class LagrangeMultipliers(FunctionAsk):
    names = ("multipliers",)
    goal: Literal["min", "max"] = "min"

    @property
    def _sense(self) -> Sense:
        return {"min": MINIMIZE, "max": MAXIMIZE}[self.goal]

    def idea(self) -> Phrase:
        return say("Find the optimum first. There, compare the function's gradient with those of the constraints.")

    def question(self, subject: ScalarFunction) -> Phrase:
        own = Constraints.of(subject.problem)
        functions = [maths("#1 = #2", *pair) for pair in zip(own.functions, own.formulas, strict=True)]
        text = "Find #1 such that #2 at the #3, where #4."
        return say(text, listed(own.multipliers), own.condition, self._sense.optimum, listed(functions))

    def expects(self, subject: ScalarFunction) -> Question:
        names = tuple(each.name for each in Constraints.of(subject.problem).multipliers)
        kind = NumberAnswer() if len(names) == 1 else VectorAnswer(len(names))
        return new_question(subject, kind, variables=names, quantity=names[0], called="(lagrange )?multipliers?|value")

    def solve(self, subject: ScalarFunction) -> Result:
        if self.goal not in ("min", "max"):
            raise InputError("goal must be min or max")
        return multipliers_at_optimum(subject.problem, self._sense)

    def claims(self, subject: ScalarFunction, result: Multipliers) -> Iterable[second_opinion.Claim]:
        formulas, posed = tuple(Constraints.of(subject.problem).formulas), claims.posed(subject.problem)
        point, values = map(claims.coordinates, (result.point, result.values))
        return [claims.of_optimum(result.optimum), Balanced(posed, point, formulas, values)]

    def mistakes(self, subject: ScalarFunction, result: Multipliers) -> Iterator[Mistake]:
        with suppress(InputError):
            other = multipliers_at_optimum(subject.problem, MAXIMIZE if self.goal == "min" else MINIMIZE)
            if isinstance(other, Multipliers):
                yield Mistake("max-for-min", other.tree, say("this belongs to the #1", other.optimum.sense.optimum))
        if len(result.values) == 1:
            yield Mistake("value-for-point", as_tree(result.optimum.value), say("this is the optimal value"))

    @property
    def _optima(self) -> type[WrongPoints]:
        return Minimizers if self.goal == "min" else Maximizers

    def follows_from(self) -> tuple[type[Belief], ...]:
        return Slopes, self._optima

    def follows(self, subject: ScalarFunction, result: Multipliers, beliefs: Beliefs) -> Iterator[Value]:
        """At the student's own optimum, or else the true one, wherever their gradient has multipliers."""
        problem, stated = subject.problem, beliefs.latest(self._optima)
        formulas = believed_slopes(problem, beliefs) or partials(problem)
        for point in filter(problem.contains, stated.points if stated and stated.points else [result.point]):
            with suppress(InputError):
                if slopes := level_sets.evaluated(problem, formulas, point):
                    yield as_column(Constraints.of(problem).at(point, slopes)[0])

"""`value`: the function at a point, or its formula, which in a word problem is the student's model."""

from __future__ import annotations

from collections.abc import Iterable

from symopt.asks.base import Place
from symopt.asks.beliefs import Belief, Beliefs, Earlier
from symopt.asks.scalar import claims
from symopt.asks.scalar.base import FunctionAsk, new_question
from symopt.asks.scalar.believed_models import OwnModel, belief_in
from symopt.asks.scalar.subject import ScalarFunction
from symopt.calculus import evaluation
from symopt.calculus.results import Formula
from symopt.evidence import Phrase, Result, say
from symopt.grading.keys import Key
from symopt.grading.kinds.formula import FormulaAnswer, NumberAnswer
from symopt.grading.questions import Question
from symopt.grading.reading.own_function import by_name
from symopt.reals.problem import Point
from symopt.second_opinion.claims import Refutable
from symopt.second_opinion.values import ValueAt


class FunctionValue(FunctionAsk):
    names = ("value",)
    at: Place | None = None

    def _point(self, subject: ScalarFunction) -> Point | None:
        return None if self.at is None else subject.point(self.at, "at")

    def idea(self) -> Phrase:
        if self.at is None:
            return say("Write the quantity in any letters, and then use what is given to remove the extra ones.")
        return say("Put the point in for the variable, wherever that stands.")

    def question(self, subject: ScalarFunction) -> Phrase:
        task = "Find a formula for #1." if self.at is None else "Find #1."
        return say(task, subject.problem.label(self._point(subject)))

    def expects(self, subject: ScalarFunction) -> Question:
        kind = FormulaAnswer() if self.at is None else NumberAnswer()
        return new_question(subject, kind, called="value", unworked=by_name(subject.problem.name, subject.variables))

    def solve(self, subject: ScalarFunction) -> Result:
        at = self._point(subject)
        return evaluation.formula(subject.problem) if at is None else evaluation.value(subject.problem, at)

    def claims(self, subject: ScalarFunction, result: Formula) -> Iterable[Refutable]:
        at = self._point(subject)
        return [ValueAt(claims.posed(subject.problem), claims.coordinates(at), result.tree)] if at else []

    def key(self, subject: ScalarFunction, result: Formula) -> Key:
        return self.new_key(subject, result, result.tree, where=result.where)

    def gives(self) -> type[Belief] | None:
        return OwnModel if self.at is None else None

    def belief(self, subject: ScalarFunction, earlier: Earlier, beliefs: Beliefs) -> Belief:
        return belief_in(subject, earlier)

"""What the asks about one scalar function share."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, ClassVar

from symopt.asks.base import Ask
from symopt.asks.cases.result import by_cases
from symopt.asks.scalar.believed_models import OwnModel
from symopt.asks.scalar.subject import ScalarFunction
from symopt.asks.terms import CALCULUS
from symopt.evidence import Phrase, Result, Undecided, Unsettled, listed, maths, say
from symopt.grading.answers import Places, Value, described, point_tree
from symopt.grading.keys import Key
from symopt.grading.kinds.base import AnswerKind
from symopt.grading.kinds.points import PointsAnswer
from symopt.grading.questions import Question
from symopt.notation.names import Definition
from symopt.notation.tree import Name
from symopt.reals.domains import requirements
from symopt.second_opinion.claims import Refutable


class FunctionAsk(Ask):
    about_a = ScalarFunction
    goes_by_cases: ClassVar[bool] = False  # where its answer depends on the parameters

    def derived(self, subject: ScalarFunction) -> tuple[Result, Iterable[Refutable]]:
        found, claims = super().derived(subject)
        if not isinstance(found, Undecided) or not self.goes_by_cases:
            return found, claims
        try:
            return by_cases(self, subject, found.reason)
        except Unsettled as error:
            return replace(found, reason=error.reason), ()

    def follows_a_model(self, subject: ScalarFunction) -> bool:
        return self.gives() is not OwnModel

    def key_in_a_case(self, subject: ScalarFunction, result: Any) -> Key:
        return self.key(subject, result)

    def worded(self, subject: ScalarFunction, value: Value) -> Phrase:
        """An answer that was merged from cases, as a clause."""
        if isinstance(value, Places) and value.points and value.is_finite:
            names = point_tree(tuple(map(Name, self.expects(subject).variables)))
            return listed([maths("#1 = #2", names, point_tree(point)) for point in value.points])
        return say("there is no such point") if value == Places() else say("the answer is #1", described(value))


def new_question(subject: ScalarFunction, kind: AnswerKind, **more: Any) -> Question:
    question = Question(kind, CALCULUS, subject.variables, subject.names, subject.underlying.where_parameters)
    return replace(question, let=subject.statement.let, data=subject.data_names, **more)


def about_function(subject: ScalarFunction, kind: AnswerKind, **more: Any) -> Question:
    """For an answer that may use the function, or give its values beside its points."""
    problem, question = subject.problem, new_question(subject, kind, **more)
    edges = (*problem.relations, *requirements(problem.tree))
    return replace(question, function=Definition(problem.name, question.variables, problem.tree), edges=edges)


def about_points(subject: ScalarFunction, called: str) -> Question:
    return about_function(subject, PointsAnswer(len(subject.problem.variables)), called=called)

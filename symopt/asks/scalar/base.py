"""What the asks about one scalar function share."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from symopt.asks.base import Ask
from symopt.asks.scalar.subject import ScalarFunction
from symopt.asks.terms import CALCULUS
from symopt.grading.kinds.base import AnswerKind
from symopt.grading.kinds.points import PointsAnswer
from symopt.grading.questions import Question
from symopt.notation.names import Definition
from symopt.reals.domains import requirements


class FunctionAsk(Ask):
    about_a = ScalarFunction


def new_question(subject: ScalarFunction, kind: AnswerKind, **more: Any) -> Question:
    return replace(
        Question(kind, CALCULUS, subject.variables, subject.names, subject.underlying.where_parameters), **more
    )


def about_function(subject: ScalarFunction, kind: AnswerKind, **more: Any) -> Question:
    """For an answer that may use the function, or give its values beside its points."""
    problem, question = subject.problem, new_question(subject, kind, **more)
    edges = (*problem.relations, *requirements(problem.tree))
    return replace(question, function=Definition(problem.name, question.variables, problem.tree), edges=edges)


def about_points(subject: ScalarFunction, called: str) -> Question:
    return about_function(subject, PointsAnswer(len(subject.problem.variables)), called=called)

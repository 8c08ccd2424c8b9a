"""What the asks about a function in letters share."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from symopt.asks.base import Ask
from symopt.asks.matrices.subject import MatrixFunction
from symopt.asks.terms import CALCULUS
from symopt.grading.kinds.base import AnswerKind
from symopt.grading.kinds.in_letters import InLetters
from symopt.grading.questions import Question


class MatrixAsk(Ask):
    about_a = MatrixFunction


def new_question(subject: MatrixFunction, kind: AnswerKind, **more: Any) -> Question:
    return replace(Question(kind, CALCULUS, subject.variables, subject.names), **more)


def formula_question(
    subject: MatrixFunction, *, either_way: bool = False, unknowns: tuple[str, ...] = (), **more: Any
) -> Question:
    """With `either_way`, a row is as good as the column. For several `unknowns`, the key is a group of formulas."""
    return new_question(subject, InLetters(model=subject.model, either_way=either_way, unknowns=unknowns), **more)

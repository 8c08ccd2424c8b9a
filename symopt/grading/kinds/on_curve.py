"""A formula in x and y that matters only on a curve."""

from __future__ import annotations

from dataclasses import dataclass

from symopt.grading.keys import Key
from symopt.grading.kinds.formula import FormulaAnswer
from symopt.grading.questions import Question
from symopt.grading.reading import spellings
from symopt.notation import tree as t
from symopt.notation.tree import Node
from symopt.reals.compare.curves import equal_on
from symopt.reals.compare.equality import Comparison


@dataclass(frozen=True)
class OnCurveAnswer(FormulaAnswer):
    zero: Node = t.ZERO  # on the curve

    def rewrites(self, question: Question) -> list[spellings.Rewrite]:
        """`y(x)` is read as a product, but may mean y."""
        x, y = question.variables
        return [*spellings.table((rf"{y}\({x}\)", f"({y})")), *super().rewrites(question)]

    def compare(self, answer: Node, expected: Node, key: Key, explain: bool) -> Comparison:
        return equal_on(self.zero, key.question.variables, answer, expected, key.where, explain)

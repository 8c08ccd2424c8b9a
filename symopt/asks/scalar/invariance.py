"""`invariance`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from symopt.asks.base import Ask, in_words, new_question
from symopt.asks.scalar import claims
from symopt.asks.scalar.subject import Setting
from symopt.asks.terms import YES_OR_NO
from symopt.calculus.optima.invariance import constant_name, invariance, shift_and_scale
from symopt.calculus.results import Invariance
from symopt.evidence import InputError, Phrase, Result, say
from symopt.grading.answers import (
    Word,
)
from symopt.grading.keys import Key
from symopt.grading.kinds.word import WordAnswer
from symopt.grading.questions import Question
from symopt.notation import tree as t
from symopt.notation.tree import Node
from symopt.second_opinion import claims as second_opinion
from symopt.second_opinion import optima


class SameMinimizers(Ask):
    names = ("invariance",)
    other: str | None = None

    def _other(self, setting: Setting) -> Node:
        try:
            tree = setting.formula(self.other or "")
            setting.problem.with_formula(tree).check()
        except InputError as error:
            raise error.within("other") from None
        return tree

    def question(self, setting: Setting) -> Phrase:
        problem = setting.problem
        if self.other is None:
            text = (
                r"For a constant $#2 > 0$, do $#1 + #2$, $#1 - #2$ and $#2\,#1$ have the same minimizers as #1? "
                r"Answer yes or no."
            )
            return say(text, problem.symbol, constant_name(problem))
        tree = self._other(setting)
        shown = t.replaced(tree, problem.tree, problem.symbol) if problem.name in self.other else tree
        return say("Does #1 have the same minimizers as #2? Answer yes or no.", shown, problem.symbol)

    def expects(self, setting: Setting) -> Question:
        return new_question(setting, WordAnswer(topic=YES_OR_NO))

    def solve(self, setting: Setting) -> Result:
        return (
            shift_and_scale(setting.problem)
            if self.other is None
            else invariance(setting.problem, self._other(setting))
        )

    def claims(self, setting: Setting, result: Invariance) -> Iterable[second_opinion.Claim]:
        yield from map(claims.of_optimum, result.minima)
        if result.same:
            other = (
                t.Sum((t.Product((t.TWO, setting.problem.tree)), t.ONE)) if self.other is None else self._other(setting)
            )
            yield optima.SameMinimizers(claims.posed(setting.problem), other)

    def fields(self, result: Invariance) -> dict[str, Any]:
        return in_words("yes" if result.same else "no")

    def key(self, setting: Setting, result: Invariance) -> Key:
        return self.new_key(setting, result, Word("yes" if result.same else "no"), shown=result.answer)

"""`invariance`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from symopt.asks.base import in_words
from symopt.asks.scalar import claims
from symopt.asks.scalar.base import FunctionAsk, new_question
from symopt.asks.scalar.subject import ScalarFunction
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


class SameMinimizers(FunctionAsk):
    names = ("invariance",)
    other: str | None = None

    def _other(self, subject: ScalarFunction) -> Node:
        try:
            tree = subject.formula(self.other or "")
            subject.problem.with_formula(tree).check()
        except InputError as error:
            raise error.within("other") from None
        return tree

    def idea(self) -> Phrase:
        return say(
            "Does the change keep the order of the values? If one point is lower than another, is it so afterwards?"
        )

    def question(self, subject: ScalarFunction) -> Phrase:
        problem = subject.problem
        if self.other is None:
            text = (
                r"For a constant $#2 > 0$, do $#1 + #2$, $#1 - #2$ and $#2\,#1$ have the same minimizers as #1? "
                r"Answer yes or no."
            )
            return say(text, problem.symbol, constant_name(problem))
        tree = self._other(subject)
        shown = t.replaced(tree, problem.tree, problem.symbol) if problem.name in self.other else tree
        return say("Does #1 have the same minimizers as #2? Answer yes or no.", shown, problem.symbol)

    def expects(self, subject: ScalarFunction) -> Question:
        return new_question(subject, WordAnswer(topic=YES_OR_NO))

    def solve(self, subject: ScalarFunction) -> Result:
        return (
            shift_and_scale(subject.problem)
            if self.other is None
            else invariance(subject.problem, self._other(subject))
        )

    def claims(self, subject: ScalarFunction, result: Invariance) -> Iterable[second_opinion.Claim]:
        yield from map(claims.of_optimum, result.minima)
        if result.same:
            other = (
                t.Sum((t.Product((t.TWO, subject.problem.tree)), t.ONE)) if self.other is None else self._other(subject)
            )
            yield optima.SameMinimizers(claims.posed(subject.problem), other)

    def fields(self, result: Invariance) -> dict[str, Any]:
        return in_words("yes" if result.same else "no")

    def key(self, subject: ScalarFunction, result: Invariance) -> Key:
        return self.new_key(subject, result, Word("yes" if result.same else "no"), shown=result.answer)

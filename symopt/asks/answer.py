"""`answer`: a question whose key the author supplies."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from pydantic import Field

from symopt.asks.authored_keys import authored_key
from symopt.asks.base import Ask, Maths
from symopt.asks.function_calls import calls_in, worked_out
from symopt.asks.subjects import Subject
from symopt.evidence import InputError, Phrase, Result, say, step
from symopt.grading.answers import Range, described
from symopt.grading.keys import Key
from symopt.grading.questions import Question
from symopt.grading.reading.quantities import holds_units
from symopt.grading.units import authors_units
from symopt.notation import tree as t
from symopt.notation.filling import neat
from symopt.notation.from_sympy import as_tree
from symopt.notation.prose import maths_of, plain
from symopt.notation.symbolic import to_sympy
from symopt.notation.tree import Node
from symopt.reals.problem import check_constants
from symopt.second_opinion import claims as second_opinion


@dataclass(frozen=True, kw_only=True)
class Given(Result):
    key: Key
    has_values: bool = False  # random ones or data, which leave arithmetic such as 2*3 in it

    @property
    def answer(self) -> Phrase:
        shown = described(self.key.value)
        return say("#1", _worked_out(shown) if self.has_values else shown)


def _worked_out(shown: object) -> object:
    match shown:
        case Phrase(template, arguments):
            return Phrase(template, tuple(map(_worked_out, arguments)))
        case Node():
            return _tidied(shown)
    return _tidied(shown.tree) if isinstance(shown, Range) else shown


def _tidied(node: Node) -> Node:
    """A number that stands alone keeps its digits."""
    if isinstance(node.of if isinstance(node, t.Negative) else node, t.Number):
        return neat(node)
    if not t.names(node) and all(isinstance(each, t.ARITHMETIC) for each in t.walk(node)):
        return as_tree(to_sympy(node))
    return neat(t.map_children(node, _tidied))


class AuthorsAnswer(Ask):
    names = ("answer",)
    is_given = True
    given: Maths = Field(alias="key")
    kind: str | None = None
    also: list[Maths] = []

    def _key(self, subject: Subject) -> Key:
        key = self._read(str(self.given), subject)
        try:
            others = [self._read(str(each), subject, key) for each in self.also]
        except InputError as error:
            raise InputError(f"also: {str(error).removeprefix('key: ')}") from None
        names = key.question.names.union(*(each.question.names for each in others))
        question = replace(key.question, names=names, let=subject.statement.let)
        question = replace(question, unworked=calls_in(str(self.given), subject))
        return replace(key, question=question, also=(*key.also, *(each.value for each in others)))

    def _read(self, text: str, subject: Subject, like: Key | None = None) -> Key:
        self._refuse_units_in(text, subject)
        kind = self.kind or next(iter(like.question.kind.names if like else ()), None)
        conditions, let = subject.where.conditions, (*calls_in(text, subject), *subject.statement.let)
        work = partial(worked_out, subject=subject)
        key = authored_key(
            text, kind, subject.variables, conditions, self.digits, subject.given, subject.names, let, work
        )
        formulas = [key.value] if isinstance(key.value, Node) else [c for point in key.places.points for c in point]
        for formula in formulas:
            for entry in formula.entries if isinstance(formula, t.Matrix) else [formula]:
                if t.INFINITY not in t.walk(entry):
                    check_constants(entry)
        return key

    def _refuse_units_in(self, text: str, subject: Subject) -> None:
        """They would be read as letters, and the right number marked wrong."""
        letters = frozenset({*subject.statement.variables, *subject.names, *subject.given})
        if self.units and holds_units(text, authors_units(self.units), letters):
            raise InputError(f"key: {text!r} holds units: leave them out, or list that letter in variables")

    def question(self, subject: Subject) -> Phrase:
        self._key(subject)
        return say("Give your answer.")

    def expects(self, subject: Subject) -> Question:
        """The author's key is all that says which kind of answer is wanted, and in which letters."""
        return self._key(subject).question

    def solve(self, subject: Subject) -> Result:
        note = step("given", "This key is the author's own, and was not derived.")
        return Given(
            key=self._key(subject), has_values=bool(subject.given) or self.follows_a_model(subject), steps=(note,)
        )

    def faults(self, subject: Subject, key: Key) -> Iterable[str]:
        values = [key.value, *key.also[len(key.also) - len(self.also) :]]
        for n, value in enumerate(values):
            if any(key.matches(value, earlier) for earlier in values[:n]):
                yield f"also: {self.also[n - 1]} equals the key, or one before it"

    def follows_a_model(self, subject: Subject) -> bool:
        return bool(calls_in(str(self.given), subject))

    def claims(self, subject: Subject, result: Given) -> Iterable[second_opinion.Claim]:
        """An author's key is given, and is not called proved."""
        return ()

    def fields(self, result: Given) -> dict[str, Any]:
        return {"source": "author", "exact": plain(result.answer), "latex": maths_of(result.answer, latex=True)}

    def key(self, subject: Subject, result: Given) -> Key:
        return result.key

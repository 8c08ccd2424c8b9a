"""A formula, or a number."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import ClassVar

from symopt.evidence import Phrase
from symopt.grading import diagnosis
from symopt.grading.answers import (
    NONE,
    Value,
)
from symopt.grading.comparing import formulas
from symopt.grading.keys import Key, Mistake
from symopt.grading.kinds.base import AnswerKind
from symopt.grading.questions import Question
from symopt.grading.reading import (
    alternatives,
    cases,
    endings,
    function_values,
    labels,
    maths,
    own_function,
    values,
)
from symopt.grading.reading.readings import Reading
from symopt.notation import tree as t
from symopt.notation.names import Vocabulary
from symopt.notation.tree import Node
from symopt.reals.compare.equality import Comparison

_EVERYWHERE = re.compile(r",? \(?for (?:all|any|every)(?: real)? [a-z]\)?\.?\s*$")

_NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMBER_WORD = re.compile(
    rf"(?i)((?:^|=|\b(?:is|equals|to|approaches|minus|negative) )\s*)({'|'.join(_NUMBERS)})(?=\.?\s*$)"
)


@dataclass(frozen=True)
class FormulaAnswer(AnswerKind):
    names: ClassVar[tuple[str, ...]] = ("expression",)

    def read(self, text: str, question: Question) -> Iterator[Reading]:
        usual = text if self.is_constant else cases.tabled(_EVERYWHERE.sub("", text), question.names)
        return super().read(usual, question)

    def separated(self, text: str, question: Question, known: Vocabulary, even_unspaced: bool) -> str:
        """The last member is marked either way, unless a point may come with it."""
        may_give_a_point = question.function and not question.order
        return super().separated(text, question, known, even_unspaced) if may_give_a_point else text

    def of_tree(self, tree: Node, question: Question) -> Iterator[Reading]:
        yield from function_values.readings(tree, question)
        yield from (maths.reading(other, question) for other in alternatives.of_a_value(tree, question))

    def value_of(self, tree: Node, question: Question) -> Value:
        value = self._given_in(endings.last_result(endings.checked(tree, question), question), question)
        return NONE if value == t.Group((), "{}") else own_function.put_in(values.formula(value), question)

    def _given_in(self, line: Node, question: Question) -> Node:
        """`1/x, x > 0` is a formula with one case: right if that case covers the key's domain."""
        match values.items(line, (",", ";", "where")):
            case [formula, domain] if t.names(domain) <= question.names and _is_a_domain(domain):
                return t.Cases((values.last_member(formula),), (domain,))
        return values.last_member(line)

    def caveat(self, tree: Node, question: Question) -> Phrase | None:
        return labels.misnomer(labels.other_quantity(tree, question))

    def compare(self, answer: Node, expected: Node, key: Key, explain: bool) -> Comparison:
        return formulas.compare(answer, expected, key, explain)

    def mistakes(self, answer: Node, expected: Node) -> Iterable[Mistake]:
        return diagnosis.wrong_factor(answer, expected)


@dataclass(frozen=True)
class NumberAnswer(FormulaAnswer):
    names = ("number",)
    is_constant = True

    def respelt(self, text: str, question: Question) -> str:
        text = _NUMBER_WORD.sub(lambda found: found[1] + str(_NUMBERS.index(found[2].lower())), text)
        return super().respelt(text, question)

    def _given_in(self, line: Node, question: Question) -> Node:
        last = values.last_member(line)
        is_unknown = isinstance(last, t.Name) and (last.name in question.variables or last.name not in question.names)
        return t.children(line)[-2] if is_unknown and values.is_chain(line) else last  # 2.5 = w


def _is_a_domain(node: Node) -> bool:
    options = values.items(node, ("or", "and"))
    return all(isinstance(each, t.Relation) and set(each.signs) <= {"<", "<=", "!=", ">=", ">"} for each in options)

"""The kind of the one stationary point of a function in letters. The point may come with it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from symopt.evidence import Unsettled
from symopt.grading.answers import Misshapen, Places, Value, Word, differs
from symopt.grading.keys import Key
from symopt.grading.kinds.base import AnswerKind
from symopt.grading.kinds.classification import ClassifiedPoints, split_kinds
from symopt.grading.kinds.in_letters import InLetters
from symopt.grading.kinds.word import confirmed
from symopt.grading.questions import Question
from symopt.grading.reading.readings import Reading
from symopt.notation.tree import Node
from symopt.reals.compare.equality import Comparison, Equal


def classified(point: Node, kind: Word) -> ClassifiedPoints:
    return ClassifiedPoints(((Places(((point,),)), kind),))


@dataclass(frozen=True, kw_only=True)
class ClassifiedInLetters(AnswerKind):
    value_type = ClassifiedPoints

    point: InLetters

    def read(self, text: str, question: Question) -> Iterator[Reading]:
        if (said := self.in_words(text, question)) is not None:
            yield Reading(said)
            return
        (place, kind), *others = split_kinds(text, question.terms)
        if others:
            raise Unsettled("it names several kinds of point")
        if not place:
            yield Reading(ClassifiedPoints(lone_kind=kind))
            return
        about_point = replace(question, kind=self.point)
        for each in self.point.read(self.point.respelt(place, about_point), about_point):
            yield replace(each, value=classified(each.value, kind) if isinstance(each.value, Node) else None, tree=None)

    def value_of(self, tree: Node, question: Question) -> Value:
        raise Misshapen("say which kind of point it is")

    def compare(self, answer: ClassifiedPoints, expected: ClassifiedPoints, key: Key, explain: bool) -> Comparison:
        if answer.words != expected.words:
            return differs(answer, expected)
        for (yours,), (right,) in zip(answer.places.points, expected.places.points, strict=False):
            if not isinstance(found := self.point.compare(yours, right, key, explain), Equal):
                return found
        return confirmed(answer.kinds[0], key)

"""One word, such as "convex" or "yes"."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from symopt.evidence import Unsettled
from symopt.grading.answers import (
    Misshapen,
    Value,
    Word,
    differs,
)
from symopt.grading.keys import Key
from symopt.grading.kinds.base import AnswerKind
from symopt.grading.kinds.written import Written
from symopt.grading.questions import Question
from symopt.grading.reading import (
    words,
)
from symopt.grading.reading.readings import Reading
from symopt.grading.terms import Topic
from symopt.notation.tree import Node
from symopt.reals.compare.equality import IDENTICAL, Comparison


@dataclass(frozen=True)
class WordAnswer(AnswerKind):
    names = ("word",)
    value_type = Word

    topic: Topic | None = None  # without one, any word may be the answer

    def read(self, text: str, question: Question) -> Iterator[Reading]:
        if self.topic is None:
            yield Reading(Word(words.plain_words(text)))
        else:
            yield Reading(words.read_word(text, self.topic, question.terms))

    def value_of(self, tree: Node, question: Question) -> Value:
        raise Misshapen("a word is expected here")

    def compare(self, answer: Word, expected: Word, key: Key, explain: bool) -> Comparison:
        if answer.word == expected.word:
            return IDENTICAL if answer == expected else confirmed(answer, key)
        if self.topic is None:
            raise Unsettled("it is another word than the key, and may mean the same")
        return differs(answer, expected)

    @classmethod
    def key_for(cls, written: Written) -> Key:
        question = Question(cls(topic=words.topic_of(written.text, written.terms)), written.terms)
        word = next(question.kind.read(written.text, question)).value
        assert word is not None
        return Key(question, word)


def confirmed(word: Word, key: Key) -> Comparison:
    if word.qualifier and not key.scheme.confirms(word):
        raise Unsettled('it is right apart from the further claim "#1", which is not confirmed', word.qualifier)
    return IDENTICAL

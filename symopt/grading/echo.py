"""How a text will be read, with no key to go by."""

from __future__ import annotations

from collections.abc import Sequence

from symopt.evidence import Unreadable, Unsettled, listed, say
from symopt.grading.answers import (
    described,
)
from symopt.grading.questions import Question, Shape
from symopt.grading.reading import remarks, spellings, words
from symopt.notation.lexer import Choices
from symopt.notation.names import Vocabulary, canonical
from symopt.notation.reader import read, second_readings


def readings(text: str, variables: Sequence[str] | None) -> list[object]:
    """The reading that is marked, then any others."""
    if len(text) > 1 and (said := _in_words(text)):
        return [said]
    question = Question(Shape.EXPRESSION, names=frozenset(map(canonical, variables or ())))
    text = remarks.without_opening(spellings.in_usual_spelling(text, question), question)
    text = (
        remarks.without_remarks(remarks.without_preamble(text, question)[0], question)[0]
        if not words.names_a_kind(text)
        else text
    )
    known = Vocabulary(question.names, new_letters=0 if variables else 3)
    choices = Choices()
    try:
        first = read(text, known, choices)
    except Unreadable as error:
        try:
            kinds = words.split_kinds(text)
        except (Unreadable, Unsettled):
            raise error from None
        return [listed([say("#1: #2", read(place, known), described(kind)) for place, kind in kinds], ", ")]
    return list(dict.fromkeys([first, *second_readings(text, known, choices.places)]))


def _in_words(text: str) -> object:
    if words.says_none(text):
        return "none"
    for topic in words.CHOICES:
        try:
            return described(words.read_word(text, topic))
        except (Unreadable, Unsettled):
            continue
    return None

"""How a text will be read, with no key to go by."""

from __future__ import annotations

from collections.abc import Sequence

from symopt.evidence import Unreadable, Unsettled, listed, say
from symopt.grading.answers import (
    described,
)
from symopt.grading.kinds.classification import split_kinds
from symopt.grading.kinds.formula import FormulaAnswer
from symopt.grading.questions import Question
from symopt.grading.reading import remarks, spellings, words
from symopt.grading.terms import Terms
from symopt.notation.choices import Choices
from symopt.notation.names import Vocabulary, canonical
from symopt.notation.reader import read, second_readings


def readings(text: str, variables: Sequence[str] | None, terms: Terms) -> list[object]:
    """The reading that is marked, then any others."""
    if len(text) > 1 and (said := _in_words(text, terms)):
        return [said]
    question = Question(FormulaAnswer(), terms, names=frozenset(map(canonical, variables or ())))
    text = remarks.without_opening(spellings.in_usual_spelling(spellings.squeezed(text)), question)
    if not words.kinds_of_point(text, terms):
        text = remarks.without_remarks(remarks.without_preamble(text, question)[0], question)[0]
    known = Vocabulary(question.names, new_letters=0 if variables else 3)
    choices = Choices()
    try:
        first = read(text, known, choices)
    except Unreadable as error:
        try:
            kinds = split_kinds(text, terms)
        except (Unreadable, Unsettled):
            raise error from None
        return [listed([say("#1: #2", read(place, known), described(kind)) for place, kind in kinds], ", ")]
    return list(dict.fromkeys([first, *second_readings(text, known, choices.places)]))


def _in_words(text: str, terms: Terms) -> object:
    if words.says_none(text, terms):
        return "none"
    for topic in terms.topics:
        try:
            return described(words.read_word(text, topic, terms))
        except (Unreadable, Unsettled):
            continue
    return None

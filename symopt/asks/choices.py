"""`choice`, `true-false` and `manual`: questions that the author words and settles."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from string import ascii_lowercase
from typing import Any, Self

from pydantic import Field, PrivateAttr, StrictBool

from symopt.asks.base import Ask, Maths, in_words
from symopt.asks.subjects import Subject
from symopt.asks.terms import CALCULUS
from symopt.evidence import InputError, Phrase, Result, say
from symopt.grading.answers import Value, described
from symopt.grading.inputs import Input
from symopt.grading.keys import Key
from symopt.grading.kinds.choice import FALSE, TRUE, ChoiceAnswer, Chosen, TruthAnswer
from symopt.grading.questions import Question
from symopt.grading.reading.options import Option, label, letters_in
from symopt.notation.prose import plain
from symopt.second_opinion.claims import Refutable


@dataclass(frozen=True, kw_only=True)
class Stated(Result):
    said: Phrase

    @property
    def answer(self) -> Phrase:
        return self.said


class AuthorsQuestion(Ask):
    is_given = True

    def claims(self, subject: Subject, result: Stated) -> Iterable[Refutable]:
        return ()


class Choice(AuthorsQuestion):
    names = ("choice",)

    options: list[Maths] = Field(min_length=2, max_length=len(ascii_lowercase))
    given: str | list[str] = Field(alias="key")
    _printed: tuple[Option, ...] = PrivateAttr(default=())

    @property
    def input(self) -> Input:
        return Input.SEVERAL_OPTIONS if isinstance(self.given, list) else Input.ONE_OPTION

    def as_printed(self, options: Iterable[Option]) -> Self:
        """An answer is read by the options as one student's paper has them."""
        found = self.model_copy()
        found._printed = tuple(options)
        return found

    @property
    def _offered(self) -> tuple[Option, ...]:
        return self._printed or tuple(Option((str(each),)) for each in self.options)

    @property
    def chosen(self) -> Chosen:
        places: set[int] = set()
        for each in [self.given] if isinstance(self.given, str) else self.given or [""]:
            found = letters_in(each)
            if not found or len(found) > 1 or max(found) >= len(self.options):
                last = ascii_lowercase[len(self.options) - 1]
                raise InputError(
                    f'key: {each!r} names no option: give a letter from a to {last}, or a list such as ["a", "b"]'
                )
            places |= found
        return Chosen(frozenset(places))

    def question(self, subject: Subject) -> Phrase:
        for place in (n for n, each in enumerate(self.options) if not str(each).strip()):
            raise InputError(f"options: {label(place)} is empty: fill it in, or take it out")
        self.solve(subject)
        return say("Choose all that apply." if self.input is Input.SEVERAL_OPTIONS else "Choose one.")

    def idea(self) -> Phrase:
        return say("Take the options in turn, and test each against the definitions.")

    def expects(self, subject: Subject) -> Question:
        kind = ChoiceAnswer(offered=self._offered, takes_several=self.input is Input.SEVERAL_OPTIONS)
        return Question(kind, CALCULUS)

    def solve(self, subject: Subject) -> Result:
        return Stated(said=say("#1", self.chosen.described))

    def key(self, subject: Subject, result: Stated) -> Key:
        return Key(self.expects(subject), self.chosen)

    def fields(self, result: Stated) -> dict[str, Any]:
        letters = [ascii_lowercase[place] for place in sorted(self.chosen.which)]
        options = [each.spellings[0] for each in self._offered]
        return {"source": "author", **in_words(", ".join(letters)), "key": letters, "options": options}

    def faults(self, subject: Subject, key: Key) -> Iterator[str]:
        """Two spellings of one formula may both be right, as in "which of these equal sin 2x?"."""
        for (m, a), (n, b) in itertools.combinations(enumerate(self._offered), 2):
            if a.is_like(b) or (not {m, n} <= self.chosen.which and a.equals(b.tree)):
                yield f"the options {label(m)} {a.spellings[0]} and {label(n)} {b.spellings[0]} are equal"


class TrueOrFalse(AuthorsQuestion):
    names = ("true-false",)

    given: StrictBool = Field(alias="key")

    @property
    def input(self) -> Input:
        return Input.TRUE_FALSE

    @property
    def _value(self) -> Value:
        return TRUE if self.given else FALSE

    def question(self, subject: Subject) -> Phrase:
        return say("True or false?")

    def idea(self) -> Phrase:
        return say("Try the statement on some simple cases, and go back to the definitions of its terms.")

    def expects(self, subject: Subject) -> Question:
        return Question(TruthAnswer(), CALCULUS)

    def solve(self, subject: Subject) -> Result:
        return Stated(said=say("#1", described(self._value)))

    def key(self, subject: Subject, result: Stated) -> Key:
        return Key(self.expects(subject), self._value)

    def fields(self, result: Stated) -> dict[str, Any]:
        return {"source": "author", **in_words(plain(result.answer)), "key": self.given}


class Manual(AuthorsQuestion):
    names = ("manual",)

    rubric: str | list[str] = []

    @property
    def input(self) -> Input:
        return Input.ESSAY

    @property
    def rubric_text(self) -> str:
        """In Markdown."""
        return self.rubric if isinstance(self.rubric, str) else "\n".join(f"- {each}" for each in self.rubric)

    def question(self, subject: Subject) -> Phrase:
        return say("Write out your answer.")

    def idea(self) -> Phrase:
        return say("Write down what is given and what is wanted, with the definitions of their terms.")

    def solve(self, subject: Subject) -> Result:
        return Stated(said=say("A person marks this part."))

    def fields(self, result: Stated) -> dict[str, Any]:
        return {"source": "author"}

"""The points at which a function breaks, each perhaps with the kind of its break."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from symopt.grading.answers import Composite, Places, Value, places_in
from symopt.grading.kinds.points import PointsAnswer
from symopt.grading.questions import Question
from symopt.grading.reading import words
from symopt.grading.reading.readings import Reading

_KIND = (
    r"(?:an? )?(?:vertical )?(non-?removable|removable|jump|infinite|oscillating|essential|hole|pole|asymptote|va)s?"
    r"(?: discontinuit(?:y|ies))?"
)
_BESIDE = re.compile(rf"(?i)\({_KIND}\)|\b{_KIND}(?: at\b|:)|(?:[,:]| is)? ?\b{_KIND}\b(?! at\b| disc|:)")
_NOWHERE = (
    r"(?:(?:it|[a-z]|the function) is |none[,;:] (?:it is )?)?(?:continuous(?: everywhere)?|everywhere continuous)"
)


@dataclass(frozen=True)
class KindsOfBreak(Composite):
    """In the order in which they were written."""

    points: Places
    words: tuple[str, ...]

    @property
    def described(self) -> object:
        return ", ".join(self.words)


@dataclass(frozen=True)
class BreaksAnswer(PointsAnswer):
    def respelt(self, text: str, question: Question) -> str:
        text = re.sub(r"(?i)^\s*(?:(?:it|[a-z]) is )?(?:discontinuous|not continuous)(?: only)? at\b", "", text)
        return super().respelt(text, question)

    def read(self, text: str, question: Question) -> Iterator[Reading]:
        said = tuple("".join(each).lower() for each in _BESIDE.findall(text))
        for reading in super().read(_BESIDE.sub(lambda found: " " * len(found[0]), text), question):
            yield replace(reading, claim=KindsOfBreak(places_in(reading.value), said)) if said else reading

    def in_words(self, text: str, question: Question) -> Value | None:
        return self.nothing if re.fullmatch(_NOWHERE, words.plain_words(text)) else super().in_words(text, question)

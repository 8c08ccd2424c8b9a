"""Separate points, perhaps with a family or a curve among them."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace

from symopt.evidence import Undecided, Unreadable, say
from symopt.grading.kinds.classification import ClassifiedPoints, classified_readings
from symopt.grading.kinds.point_set import PointSetAnswer, tuples_in
from symopt.grading.kinds.written import Written
from symopt.grading.questions import Question
from symopt.grading.reading import (
    function_values,
    spellings,
    words,
)
from symopt.grading.reading.readings import Reading

_WITHOUT_A_BOUND = spellings.table((r"[,;]\s*[^,;=]*[<>≤≥][^,;]*$", ""))  # x = 3, x > 0


@dataclass(frozen=True)
class PointsAnswer(PointSetAnswer):
    names = ("set", "points")

    def respelt(self, text: str, question: Question) -> str:
        return spellings.with_origin(super().respelt(function_values.with_each_value(text), question), self.dimension)

    def rewrites(self, question: Question) -> list[spellings.Rewrite]:
        return super().rewrites(question) + (_WITHOUT_A_BOUND if self.dimension == 1 else [])

    def of_maths(self, text: str, question: Question) -> Iterator[Reading]:
        readings = super().of_maths(text, question)
        try:
            return itertools.chain([next(readings)], readings)
        except Unreadable:
            if not words.kinds_of_point(text, question.terms):
                raise
            return _with_kinds(text, question)

    @classmethod
    def _has_coordinates(cls, written: Written) -> bool:
        return written.stated_kind == "points" or bool(tuples_in(written.tree))

    @classmethod
    def _dimension(cls, written: Written, variables: tuple[str, ...]) -> int:
        """As a set, a lone `(1, 2)` is an interval."""
        tuples = tuples_in(written.tree)
        if written.stated_kind == "points":
            return len(tuples[0].items) if tuples else max(1, len(variables))
        return len(tuples[0].items) if tuples and tuples[0] != written.tree else 1


def _with_kinds(text: str, question: Question) -> Iterator[Reading]:
    """`x = 1 (min)`, where only the points were asked for."""
    for reading in classified_readings(text, question):
        if not isinstance(said := reading.value, ClassifiedPoints):
            yield reading
        elif said.lone_kind:
            yield Reading(fault=Undecided(reason=say("it names a kind of point, and no point could be read in it")))
        else:
            yield replace(reading, value=said.places, claim=said)
            yield from (Reading(said.of_kind(word)) for word in said.words)  # the minimum at 1, and the maximum at -1

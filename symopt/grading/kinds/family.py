"""A point for each whole number, such as `pi/2 + 2 pi k`."""

from __future__ import annotations

from dataclasses import dataclass

from symopt.grading.kinds.point_set import PointSetAnswer, free_letters
from symopt.grading.kinds.written import Written
from symopt.grading.questions import Question
from symopt.grading.reading.places import PlaceReader


@dataclass(frozen=True)
class FamilyAnswer(PointSetAnswer):
    names = ("family",)

    def _reader(self, question: Question) -> PlaceReader:
        return PlaceReader(question, self.dimension, wants_family=True)

    @classmethod
    def _counters(cls, written: Written) -> set[str]:
        return free_letters(written)

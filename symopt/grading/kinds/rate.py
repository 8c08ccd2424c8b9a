"""A rate of change, whose sign may be given in words."""

from __future__ import annotations

from dataclasses import dataclass

from symopt.grading.kinds.formula import NumberAnswer
from symopt.grading.questions import Question
from symopt.grading.reading import spellings

_AT = r"(?:at|by)(?: (?:a|the) rate of)? (?=[^-+−]+$)"
_SPELLINGS = spellings.table(
    (rf"(?i)^\s*(?:it is )?(?:increasing|rising|growing) {_AT}", ""),
    (rf"(?i)^\s*(?:it is )?(?:decreasing|falling|dropping|shrinking) {_AT}", "-"),
    (r"\\dot\s*(?:\{(\\?[A-Za-z]+)\}|(\\?[A-Za-z]+))(?=\s*=)", r"\1\2'"),
)


@dataclass(frozen=True)
class RateAnswer(NumberAnswer):
    def respelt(self, text: str, question: Question) -> str:
        return spellings.applied(_SPELLINGS, super().respelt(text, question))

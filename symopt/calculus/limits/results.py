"""The value of a limit."""

from __future__ import annotations

from dataclasses import dataclass

from sympy import Expr

from symopt.evidence import Phrase, Result, maths, say
from symopt.notation import tree as t


@dataclass(frozen=True, kw_only=True)
class Limit(Result):
    label: t.Limit
    value: Expr | None  # a number, or plus or minus infinity; None where there is no limit

    @property
    def answer(self) -> Phrase:
        return say("#1 does not exist.", self.label) if self.value is None else maths("#1 = #2", self.label, self.value)

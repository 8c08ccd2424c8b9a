"""`answer`: a question whose key the author supplies."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from pydantic import Field

from symopt.asks.base import Ask, Maths
from symopt.asks.setting import Setting
from symopt.evidence import Phrase, Result, say, step
from symopt.grading.answers import (
    described,
)
from symopt.grading.authored import authored_key
from symopt.grading.keys import Key
from symopt.notation import tree as t
from symopt.notation.prose import maths_of, plain
from symopt.notation.tree import Node
from symopt.reals.problem import check_constants
from symopt.second_opinion import claims as second_opinion


@dataclass(frozen=True, kw_only=True)
class Given(Result):
    key: Key

    @property
    def answer(self) -> Phrase:
        return say("#1", described(self.key.value))


class AuthorsAnswer(Ask):
    names = ("answer",)
    given: Maths = Field(alias="key")
    kind: str | None = None

    def _key(self, setting: Setting) -> Key:
        problem = setting.problem
        variables = [x.name for x in problem.variables] if setting.has_function else None
        key = authored_key(
            str(self.given),
            self.kind,
            variables,
            problem.where.conditions,
            self.digits,
            setting.given,
            setting.names if variables else (),
        )
        formulas = [key.value] if isinstance(key.value, Node) else [c for point in key.places.points for c in point]
        for formula in formulas:
            for entry in formula.entries if isinstance(formula, t.Matrix) else [formula]:
                if t.INFINITY not in t.walk(entry):
                    check_constants(entry)
        return key

    def question(self, setting: Setting) -> Phrase:
        self._key(setting)
        return say("Give your answer.")

    def solve(self, setting: Setting) -> Result:
        return Given(
            key=self._key(setting), steps=(step("given", "This key is the author's own, and was not derived."),)
        )

    def claims(self, setting: Setting, result: Given) -> Iterable[second_opinion.Claim]:
        """An author's key is given, and is not called proved."""
        return ()

    def fields(self, result: Given) -> dict[str, Any]:
        return {"exact": plain(result.answer), "latex": maths_of(result.answer, latex=True)}

    def key(self, setting: Setting, result: Given) -> Key:
        return result.key

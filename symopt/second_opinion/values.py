"""A claim about a function's value at a point, against its formula."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from flint import arb

from symopt.evidence import Phrase, say
from symopt.grading.answers import Coordinates
from symopt.notation.tree import Node
from symopt.second_opinion.claims import Claim
from symopt.second_opinion.function import Function


@dataclass(frozen=True)
class ValueAt(Claim):
    at: Coordinates
    value: Node

    def objections(self, f: Function) -> Iterator[Phrase]:
        point = f.point(self.at)
        if objection := f.outside_domain(point):
            yield objection
        elif not arb(f.formula_at(point)).overlaps(arb(f.number(self.value))):
            yield say("the function has another value at #1", f.shown(point))

"""The claim that a rewritten problem stands for the original, against points of the rewritten one."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from flint import arb

from symopt.evidence import Phrase, say
from symopt.second_opinion.claims import Claim, confirmed
from symopt.second_opinion.floats import Array
from symopt.second_opinion.function import Function
from symopt.second_opinion.optima import MARGIN
from symopt.second_opinion.posed import Posed
from symopt.second_opinion.search import Search


@dataclass(frozen=True)
class LeadsBack(Claim):
    """Each point of the program gives a point of the problem, where `sign` times the function is no larger."""

    program: Posed
    way_back: Posed  # its conditions are the problem's variables, as formulas in the program's
    sign: int

    def objections(self, f: Function) -> Iterator[Phrase]:
        search = Search(Function(self.program, f.values))
        points = search.points[np.abs(search.points).max(axis=1) < 1e4]
        back = np.stack([search.f.vectorized(each)(points) for each in self.way_back.conditions], axis=1)
        excess = np.nan_to_num(self.sign * f(back) - search.f(points), nan=1)
        yield from confirmed(points[excess > 1e-6][:4], partial(self._astray, f, search))

    def _astray(self, f: Function, search: Search, near: Array) -> Phrase | None:
        point = search.exact(near)
        value, back = search.f.at(point), tuple(search.f.number(each, point) for each in self.way_back.conditions)
        is_exact = not any(search.f.residuals(point))
        if (is_exact and f.is_outside(back)) or arb(self.sign * f.at(back) - value) > MARGIN:
            return say("the program has a point that stands for #1, where the problem is not as good", f.shown(back))
        return None

"""The claim that a rewritten problem stands for the original, against points of the rewritten one."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np
from flint import arb

from symopt.evidence import Phrase, say
from symopt.grading.answers import Coordinates
from symopt.notation import tree as t
from symopt.notation.tree import Node
from symopt.second_opinion import differences
from symopt.second_opinion.claims import Claim, confirmed
from symopt.second_opinion.floats import Array
from symopt.second_opinion.function import Function, Point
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


@dataclass(frozen=True)
class Tangents(Claim):
    """Each condition is the tangent of one of the problem's, or cuts off none of its points.

    With an `underestimate` the program is a lower bound: no condition cuts off a point, and that is nowhere larger.
    """

    about: Coordinates
    conditions: tuple[Node, ...]
    underestimate: Node | None = None

    def objections(self, f: Function) -> Iterator[Phrase]:
        search, about = Search(f), f.point(self.about)
        points = search.points[np.abs(search.points).max(axis=1) < 1e4]
        stated = [node for each in f.conditions for node in t.walk(each) if isinstance(node, t.Relation)]
        promised = [c for c in self.conditions if self.underestimate or not _may_be_tangent(f, c, stated, about)]
        if self.underestimate:
            promised.append(t.Relation((self.underestimate, f.formula), ("<=",)))
        for condition in promised:
            excess = np.nan_to_num(f.vectorized(_excess(condition))(points))
            yield from confirmed(points[excess > 1e-6][:4], partial(_broken, search, condition))


def _excess(condition: Node) -> Node:
    """Positive only where it fails."""
    assert isinstance(condition, t.Relation)
    gap = t.difference(*condition.members)
    return {"<": gap, ">": t.Negative(gap), "=": t.Call("abs", (gap,))}[condition.signs[0][0]]


def _broken(search: Search, condition: Node, near: Array) -> Phrase | None:
    f, point = search.f, search.exact(near)
    f.at(point)
    if arb(f.number(_excess(condition), point)) > MARGIN:
        return say("#1 fails at the feasible point #2", condition, f.shown(point))
    return None


def _may_be_tangent(f: Function, condition: Node, stated: list[t.Relation], about: Point) -> bool:
    def value_and_slopes(relation: Node, sign: int = 1) -> list[arb]:
        gap = partial(f.number, t.difference(*t.children(relation)))
        slopes = (differences.derivative(gap, about, [axis]) for axis in range(f.dimension))
        return [arb(sign * each) for each in (gap(about), *slopes)]

    with suppress(ArithmeticError):
        own = value_and_slopes(condition)
        rivals = (value_and_slopes(each, sign) for each in stated for sign in (1, -1))
        return any(not any(map(differences.differs, own, rival)) for rival in rivals)
    return True

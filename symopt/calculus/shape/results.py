"""What the questions about a graph's shape return."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from sympy import Expr, Symbol

from symopt.calculus import families
from symopt.calculus.results import Classified, Intervals, Points
from symopt.evidence import Phrase, listed, maths, say
from symopt.reals.line.sets import Interval, union_tree


@dataclass(frozen=True, kw_only=True)
class RealSet(Intervals):
    """The union of its intervals, some of which may be single points."""

    @property
    def answer(self) -> Phrase:
        if not self.period:
            return say("#1 #2.", self.claim, self.tree)
        (k,) = families.counters(self.problem, 1)
        shift = self.period * k
        moved = (replace(each, low=each.low + shift, high=each.high + shift) for each in self.intervals)
        return say("#1 the union of #2 over all integers #3.", self.claim, union_tree(moved), k)


class Domain(RealSet): ...


class Image(RealSet): ...


@dataclass(frozen=True, kw_only=True)
class Landmarks(Points):
    """All the points of one kind."""

    noun: str
    classified: Classified | None = field(default=None, repr=False)  # the stationary points, if they were chosen from

    @property
    def answer(self) -> Phrase:
        return listed(places) if (places := self._places()) else say("There is no #1.", self.noun)


@dataclass(frozen=True, kw_only=True)
class MeanValue(Points):
    on: Interval
    slope: Expr
    letter: Symbol  # by which the question calls the points

    @property
    def answer(self) -> Phrase:
        places = [maths("#1 = #2", self.letter, point) for point in self.points]
        return listed([*places, *(family.statement for family in self.families)])

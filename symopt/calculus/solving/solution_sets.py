"""All real values of the unknowns at which some conditions hold."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from symopt.calculus.results import Points
from symopt.evidence import Phrase, Step, listed, maths, say, step
from symopt.reals.exact.decimals import readable
from symopt.reals.line.sets import REALS, Interval, union_tree
from symopt.reals.problem import Point
from symopt.reals.signs.positivity import Region


@dataclass(frozen=True, kw_only=True)
class SolutionSet(Points):
    """The union of its points, its families and its intervals."""

    intervals: tuple[Interval, ...] = ()  # in one unknown

    @property
    def answer(self) -> Phrase:
        unknowns = self.problem.variables
        if self.intervals == (REALS,):
            return say("Every real #1 is a solution.", unknowns)
        places = [maths("#1 = #2", unknowns, _readable(point)) for point in self.points]
        places += [maths("#1 ∈ #2", unknowns, union_tree(self.intervals))] if self.intervals else []
        places += [family.statement for family in self.families]
        return listed(places, ", or " if self.families else " or ") if places else say("There is no real solution.")


def _readable(point: Point) -> object:
    return readable(point[0]) if len(point) == 1 else point


def same_points(some: Sequence[Point], others: Sequence[Point], signs: Region) -> bool:
    def is_among(point: Point, points: Sequence[Point]) -> bool:
        return point in points or any(all(signs.is_zero(a - b) for a, b in zip(point, p, strict=True)) for p in points)

    return all(is_among(each, others) for each in some) and all(is_among(each, some) for each in others)


def by_algorithm(algorithm: Phrase) -> Step:
    return step("solutions.algorithm", say("No school method was found for this. It was settled by #1.", algorithm))

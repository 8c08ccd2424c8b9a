"""The values that calculus returns. Each holds its answer and the steps that establish it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import sympy as sp
from sympy import Expr

from symopt.calculus.families import Family
from symopt.evidence import Phrase, Result, Step, Undecided, Unsettled, listed, maths, say
from symopt.notation.tree import Node
from symopt.reals.bounds.balls import Uncertain, Undefined
from symopt.reals.compare.equality import ANYWHERE, Where
from symopt.reals.exact.decimals import readable
from symopt.reals.line.sets import Interval, union_tree
from symopt.reals.problem import Point, Problem

Arguments = ParamSpec("Arguments")
Found = TypeVar("Found", bound=Result)


class Stopped(Unsettled):
    """Carries what was established before a method gave up."""

    def __init__(self, error: Unsettled, steps: list[Step]) -> None:
        super().__init__("#1", error.reason)
        self.steps = (*steps, *getattr(error, "steps", ()))
        self.first: Unsettled = getattr(error, "first", error)


def or_undecided(method: Callable[Arguments, Found]) -> Callable[Arguments, Found | Undecided]:
    @wraps(method)
    def attempt(*arguments: Arguments.args, **options: Arguments.kwargs) -> Found | Undecided:
        try:
            return method(*arguments, **options)
        except Unsettled as error:
            return Undecided(reason=error.reason, steps=getattr(error, "steps", ()))
        except (Uncertain, Undefined):
            return Undecided(reason=say("a value that the proof needs is too large, too small or undefined"))

    return attempt


def settled(found: Found | Undecided) -> Found:
    """For a method that builds on another's result."""
    if isinstance(found, Undecided):
        raise Stopped(Unsettled("#1", found.reason), list(found.steps))
    return found


@dataclass(frozen=True, kw_only=True)
class Formula(Result):
    problem: Problem = field(repr=False)
    label: object
    expr: Any  # a SymPy expression or matrix
    tree: Node = field(repr=False)  # as it is shown
    where: Where = field(default=ANYWHERE, repr=False)
    proviso: Phrase = Phrase("")

    @property
    def answer(self) -> Phrase:
        return say("$#1 = #2$#3", self.label, self.tree, self.proviso)


class Kind(StrEnum):
    MINIMUM = "local minimum"
    MAXIMUM = "local maximum"
    SADDLE = "saddle"
    INCONCLUSIVE = "inconclusive"  # said only by the second-derivative test

    @property
    def described(self) -> str:
        return {Kind.SADDLE: "a saddle point", Kind.INCONCLUSIVE: "inconclusive"}.get(self, f"a {self}")


@dataclass(frozen=True, kw_only=True)
class Points(Result):
    problem: Problem = field(repr=False)
    points: tuple[Point, ...] = ()
    families: tuple[Family, ...] = ()

    @property
    def samples(self) -> list[Point]:
        """The separate points, and some members of each family."""
        return [*self.points, *(sample for family in self.families for sample in family.samples)]

    def _places(self) -> list[object]:
        return [*map(self.problem.named, self.points), *(family.statement for family in self.families)]


@dataclass(frozen=True, kw_only=True)
class Stationary(Points):
    @property
    def answer(self) -> Phrase:
        return listed(places) if (places := self._places()) else say("There is no stationary point.")


@dataclass(frozen=True, kw_only=True)
class Classified(Stationary):
    kinds: tuple[Kind, ...]  # of the points
    family_kinds: tuple[Kind | Phrase, ...] = ()  # a phrase where the points are not of just one kind
    moves: tuple[Point, ...] = field(default=(), repr=False)  # short ones, that show the degenerate saddles

    @property
    def answer(self) -> Phrase:
        kinds = [kind.value if isinstance(kind, Kind) else kind for kind in self.kinds + self.family_kinds]
        parts = [say("#1: #2", *pair) for pair in zip(self._places(), kinds, strict=True)]
        return Phrase("; ".join(f"#{n + 1}" for n in range(len(parts))), tuple(parts)) if parts else super().answer


@dataclass(frozen=True, kw_only=True)
class Tested(Result):
    problem: Problem = field(repr=False)
    point: Point
    kind: Kind

    @property
    def answer(self) -> Phrase:
        if self.kind is Kind.INCONCLUSIVE:
            return say("At #1 the test is inconclusive.", self.problem.named(self.point))
        return say("#1 is #2.", self.problem.named(self.point), self.kind.described)


class Reach(StrEnum):
    ATTAINED = "attained"
    NOT_ATTAINED = "not attained"
    UNBOUNDED = "unbounded"
    INFEASIBLE = "infeasible"


@dataclass(frozen=True)
class Sense:
    """Maximizing c is minimizing -c, so one method serves both, with these words."""

    sign: int
    optimum: str
    optimizer: str
    bound: str
    least: str
    below: str
    convex: str
    at_least: str


MINIMIZE = Sense(1, "minimum", "minimizer", "infimum", "smallest", "below", "convex", "≥")
MAXIMIZE = Sense(-1, "maximum", "maximizer", "supremum", "largest", "above", "concave", "≤")


@dataclass(frozen=True, kw_only=True)
class Optimum(Points):
    sense: Sense = field(repr=False)
    outcome: Reach
    value: Expr  # the infimum or supremum
    certificate: Step | None = field(default=None, repr=False)  # a linear program's multiples of its constraints
    example: Point | None = None  # one optimizer, where only the value was asked and they are not all known

    @property
    def answer(self) -> Phrase:
        sense = self.sense
        if self.example:
            text = "The #1 is #2, for example at #3."
            return say(text, sense.optimum, readable(self.value), self.problem.named(self.example))
        if self.outcome is Reach.ATTAINED:
            return say(
                "The #1 is #2, at #3.",
                sense.optimum,
                readable(self.value),
                listed(self._places(), ", and at " if self.families else " and "),
            )
        why = {
            Reach.NOT_ATTAINED: say("the #1 is #2, and it is not attained", sense.bound, self.value),
            Reach.UNBOUNDED: say("#1 is unbounded #2", self.problem.symbol, sense.below),
            Reach.INFEASIBLE: say("the domain is empty"),
        }
        return say("There is no #1: #2.", sense.optimum, why[self.outcome])


def without_optimum(problem: Problem, sense: Sense, outcome: Reach, steps: list[Step]) -> Optimum:
    value = sense.sign * (sp.oo if outcome is Reach.INFEASIBLE else -sp.oo)
    return Optimum(problem=problem, sense=sense, outcome=outcome, value=value, steps=tuple(steps))


class Curvature(StrEnum):
    AFFINE = "affine"
    CONVEX = "convex"
    CONCAVE = "concave"
    NEITHER = "neither"


@dataclass(frozen=True, kw_only=True)
class Convexity(Result):
    problem: Problem = field(repr=False)
    curvature: Curvature
    strict: bool | None = None  # None where that is not established
    chords: tuple[tuple[Point, Point], ...] = ()  # the witnesses
    straight: tuple[Point, Point] | None = field(default=None, repr=False)  # a flat chord, or one parallel to it

    @property
    def answer(self) -> Phrase:
        return say("#1 is #2.", self.problem.symbol, self._described)

    @property
    def _described(self) -> str:
        if self.curvature is Curvature.AFFINE:
            return "affine, so both convex and concave"
        if self.curvature is Curvature.NEITHER:
            return "neither convex nor concave"
        if self.strict is None:
            return self.curvature.value
        return f"strictly {self.curvature}" if self.strict else f"{self.curvature}, but not strictly"


@dataclass(frozen=True, kw_only=True)
class Intervals(Result):
    """Several intervals, each of which has the property by itself."""

    problem: Problem = field(repr=False)
    claim: Phrase
    intervals: tuple[Interval, ...]
    period: Expr | None = None  # with which the intervals repeat
    if_none: Phrase | None = None  # the answer where there is no interval
    quality: str = ""  # of the graph on them, such as "increasing"

    @property
    def tree(self) -> Node:
        return union_tree(self.intervals)

    @property
    def answer(self) -> Phrase:
        if self.if_none and not self.intervals:
            return self.if_none
        where = listed([*self.intervals], " and on ") if self.intervals else say("no interval")
        repeated = say(", and on these moved by any whole multiple of #1", self.period) if self.period else ""
        return say("#1 #2#3.", self.claim, where, repeated)


@dataclass(frozen=True, kw_only=True)
class Invariance(Result):
    same: bool
    detail: Phrase
    minima: tuple[Optimum, ...] = field(default=(), repr=False)  # of the two functions, where they were needed

    @property
    def answer(self) -> Phrase:
        return say("#1: #2.", "Yes" if self.same else "No", self.detail)


def valued(problem: Problem, point: Point, value: Expr) -> Phrase:
    return maths("#1 = #2", problem.label(point), value)

"""The answers about a function in vectors and matrices. A point has a tree for each variable."""

from __future__ import annotations

from dataclasses import dataclass, field

from symopt.calculus.results import Curvature, Kind, Reach, Sense
from symopt.evidence import Phrase, Result, listed, maths, say
from symopt.notation import tree as t
from symopt.notation.matrices.model import Model
from symopt.notation.tree import Node
from symopt.reals.matrix_values import Instance

Point = tuple[Node, ...]


def named(model: Model, point: Point) -> Phrase:
    return listed([maths("#1 = #2", t.Name(name), at) for name, at in zip(model.variables, point, strict=True)])


@dataclass(frozen=True, kw_only=True)
class InLetters(Result):
    model: Model = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Located(InLetters):
    points: tuple[Point, ...] = ()
    as_worked: tuple[Node, ...] = field(default=(), repr=False)  # the points as the steps write them, for hints

    @property
    def _places(self) -> Phrase:
        return listed([named(self.model, each) for each in self.points], ", and at ")


@dataclass(frozen=True, kw_only=True)
class Stationary(Located):
    @property
    def answer(self) -> Phrase:
        return self._places if self.points else say("There is no stationary point.")


@dataclass(frozen=True, kw_only=True)
class Classified(Stationary):
    kind: Kind | None = None  # None where there is no point

    @property
    def answer(self) -> Phrase:
        return say("#1: #2", self._places, self.kind.value) if self.kind else super().answer


@dataclass(frozen=True, kw_only=True)
class Optimum(Located):
    sense: Sense = field(repr=False)
    outcome: Reach = Reach.ATTAINED
    value: Node | None = None  # None where the function is unbounded
    remark: Phrase = Phrase("")

    @property
    def answer(self) -> Phrase:
        sense = self.sense
        if self.outcome is Reach.ATTAINED:
            return say("The #1 is #2, at #3.#4", sense.optimum, self.value, self._places, self.remark)
        if self.outcome is Reach.UNBOUNDED:
            return say("There is no #1: #2 is unbounded #3.", sense.optimum, t.Name(self.model.name), sense.below)
        return say("There is no #1: the #2 is #3, and it is not attained.", sense.optimum, sense.bound, self.value)


@dataclass(frozen=True, kw_only=True)
class Convexity(InLetters):
    curvature: Curvature
    strict: bool | None = None  # None where that is not established
    chords: tuple[tuple[tuple[Instance, Instance], int], ...] = field(default=(), repr=False)  # as (ends, side)

    @property
    def answer(self) -> Phrase:
        words = {
            Curvature.AFFINE: "affine, so both convex and concave",
            Curvature.NEITHER: "neither convex nor concave",
        }
        plain = f"strictly {self.curvature}" if self.strict else self.curvature.value
        return say("#1 is #2.", t.Name(self.model.name), words.get(self.curvature, plain))


@dataclass(frozen=True, kw_only=True)
class Stepped(InLetters):
    """The next iterate, or the best step size."""

    label: object
    tree: Node

    @property
    def answer(self) -> Phrase:
        return maths("#1 = #2", self.label, self.tree)

"""The values that answers and keys are made of, and what can be wrong with one."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from operator import or_

from symopt.evidence import Phrase, Refuted, listed, say
from symopt.notation import tree as t
from symopt.notation.tree import Node

Coordinates = tuple[Node, ...]


def point_tree(point: Coordinates) -> Node:
    return point[0] if len(point) == 1 else t.Group(point, "()")


@dataclass(frozen=True)
class Range:
    low: Node
    high: Node
    has_low: bool
    has_high: bool

    @property
    def tree(self) -> Node:
        return t.Group((self.low, self.high), ("[" if self.has_low else "(") + ("]" if self.has_high else ")"))


@dataclass(frozen=True)
class Progression:
    """A point for each whole value of the counters."""

    point: Coordinates
    counters: tuple[str, ...]
    first: int | None = None
    last: int | None = None


@dataclass(frozen=True)
class Parametric:
    """A point for each real value of the parameters, within the bounds."""

    point: Coordinates
    parameters: tuple[str, ...]
    bounds: tuple[Node, ...] = ()


@dataclass(frozen=True)
class Places:
    """A set of points: the union of everything here."""

    points: tuple[Coordinates, ...] = ()
    ranges: tuple[Range, ...] = ()
    progressions: tuple[Progression, ...] = ()
    loci: tuple[tuple[Node, ...], ...] = ()  # each is some conditions on the variables
    curves: tuple[Parametric, ...] = ()
    has_more: bool = False  # a key's further points, which no answer can be compared with
    period: Node | None = None  # by whose whole multiples a key's ranges repeat

    def __or__(self, other: Places) -> Places:
        return Places(
            self.points + other.points,
            self.ranges + other.ranges,
            self.progressions + other.progressions,
            self.loci + other.loci,
            self.curves + other.curves,
            self.has_more or other.has_more,
        )

    @property
    def is_finite(self) -> bool:
        return not (self.ranges or self.progressions or self.loci or self.curves or self.has_more)


def union(parts: Iterable[Places]) -> Places:
    return reduce(or_, parts, Places())


@dataclass(frozen=True)
class Word:
    word: str
    qualifier: str = ""  # "strictly" or "global": a further claim


NONE = Word("none")
INFEASIBLE = Word("infeasible")
Kinds = tuple[tuple[Places | None, Word], ...]  # None where a kind is given without a point
Value = Node | Places | Word | Kinds


@dataclass(frozen=True)
class Remainder:
    """The `O(x^3)` or `o(x^2)` that ends a polynomial."""

    size: Node
    is_little: bool


Claim = Word | Kinds | Remainder  # what an answer says beyond what was asked


def places_in(value: Value) -> Places:
    """All the points that a value speaks of."""
    if isinstance(value, tuple):
        return union(places for places, _ in value if places)
    return value if isinstance(value, Places) else Places()


def described(value: Value) -> object:
    match value:
        case Word(word, qualifier):
            return f"{qualifier} {word}".strip()
        case Places():
            parts: list[object] = [*map(point_tree, value.points), *value.ranges]
            parts += [
                say("#1 for integer #2#3", point_tree(p.point), listed([*map(t.Name, p.counters)]), _scope(p))
                for p in value.progressions
            ]
            parts += [listed([*conditions]) for conditions in value.loci]
            parts += [listed([point_tree(curve.point), *curve.bounds], " with ") for curve in value.curves]
            return listed(parts, " or " if value.loci else ", ") if parts else "none"
        case t.Cases((formula,), (condition,)):
            return say("#1 for #2", formula, condition)
        case tuple():
            kinds = [
                say("#1: #2", described(places), described(kind)) if places else described(kind)
                for places, kind in value
            ]
            return listed(kinds, ", ") if kinds else "none"
    return t.Group(value.entries, "()") if isinstance(value, t.Matrix) and value.columns == 1 else value


def _scope(progression: Progression) -> str:
    return "".join(
        f" {word} {end}" for word, end in (("from", progression.first), ("up to", progression.last)) if end is not None
    )


@dataclass(frozen=True, kw_only=True)
class Wrong(Refuted):
    """`witness` may give the key away. `hint` never does."""

    hint: Phrase | None = None
    codes: tuple[str, ...] = ()


class Misshapen(Exception):
    """The answer is readable, but is not the kind of thing that was asked for."""

    def __init__(self, template: str, *arguments: object, code: str | None = None) -> None:
        self.fault = Wrong(
            witness=say(template, *arguments), hint=say(template, *arguments), codes=(code,) if code else ()
        )

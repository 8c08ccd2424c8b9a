"""The values that answers and keys are made of, and what can be wrong with one."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import reduce
from operator import or_
from typing import Any, TypeVar, cast

from symopt.evidence import Phrase, Refuted, listed, say
from symopt.notation import tree as t
from symopt.notation.tree import Node

Coordinates = tuple[Node, ...]
Part = TypeVar("Part")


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

    @property
    def described(self) -> Phrase:
        ends = (("from", self.first), ("up to", self.last))
        scope = "".join(f" {word} {end}" for word, end in ends if end is not None)
        return say("#1 for integer #2#3", point_tree(self.point), listed([*map(t.Name, self.counters)]), scope)


@dataclass(frozen=True)
class Parametric:
    """A point for each real value of the parameters, within the bounds."""

    point: Coordinates
    parameters: tuple[str, ...]
    bounds: tuple[Node, ...] = ()


class Composite(ABC):
    """A value that is no formula."""

    @property
    @abstractmethod
    def described(self) -> object: ...

    @property
    def places(self) -> Places:
        """All the points that it speaks of."""
        return Places()


Value = Node | Composite


@dataclass(frozen=True)
class Places(Composite):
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

    @property
    def places(self) -> Places:
        return self

    @property
    def trees(self) -> list[Node]:
        """Its coordinates and intervals."""
        points = (*self.points, *(each.point for each in self.progressions))
        return [c for point in points for c in point] + [each.tree for each in self.ranges]

    @property
    def described(self) -> object:
        parts: list[object] = [*map(point_tree, self.points), *self.ranges]
        parts += [family.described for family in self.progressions]
        parts += [listed([*conditions]) for conditions in self.loci]
        parts += [listed([point_tree(curve.point), *curve.bounds], " with ") for curve in self.curves]
        return listed(parts, " or " if self.loci else ", ") if parts else "none"


def union(parts: Iterable[Places]) -> Places:
    return reduce(or_, parts, Places())


@dataclass(frozen=True)
class Word(Composite):
    word: str
    qualifier: str = ""  # a further claim, such as "strictly"

    @property
    def described(self) -> str:
        return f"{self.qualifier} {self.word}".strip()


NONE = Word("none")


@dataclass(frozen=True)
class CaseTable(Composite):
    """Values with conditions on the parameters. A last value with no condition holds otherwise."""

    values: tuple[Value, ...]
    conditions: tuple[Node, ...]
    is_ordered: bool = False  # only the first value whose condition holds is meant

    @property
    def described(self) -> object:
        whens = [*(say("if #1", each) for each in self.conditions), "otherwise"]
        rows = [say("#1 #2", described(value), when) for value, when in zip(self.values, whens, strict=False)]
        return say("; ".join(f"#{n + 1}" for n in range(len(rows))), *rows)


def with_formulas(value: Part, change: Callable[[Node], Node]) -> Part:
    """The same value, with each of its formulas changed."""
    part: Any = value
    if isinstance(part, Node):
        part = change(part)
    elif isinstance(part, tuple):
        part = tuple(with_formulas(each, change) for each in part)
    elif is_dataclass(part) and not isinstance(part, type):
        part = replace(part, **{f.name: with_formulas(getattr(part, f.name), change) for f in fields(part)})
    return cast(Part, part)


def formulas_in(value: object) -> list[Node]:
    if isinstance(value, Node):
        return [value]
    parts = tuple(getattr(value, f.name) for f in fields(value)) if is_dataclass(value) else value
    return [tree for part in parts for tree in formulas_in(part)] if isinstance(parts, tuple) else []


@dataclass(frozen=True)
class Remainder:
    """The `O(x^3)` or `o(x^2)` that ends a polynomial."""

    size: Node
    is_little: bool


Claim = Composite | Remainder  # what an answer says beyond what was asked


def places_in(value: Value | None) -> Places:
    return value.places if isinstance(value, Composite) else Places()


def described(value: Value) -> object:
    match value:
        case Composite():
            return value.described
        case t.Cases((formula,), (condition,)):
            return say("#1 for #2", formula, condition)
    return t.Group(value.entries, "()") if isinstance(value, t.Matrix) and value.columns == 1 else value


@dataclass(frozen=True, kw_only=True)
class Wrong(Refuted):
    """`witness` may give the key away. `hint` never does."""

    hint: Phrase | None = None
    codes: tuple[str, ...] = ()


def differs(answer: Value, expected: Value) -> Wrong:
    return Wrong(witness=say("yours is #1; it should be #2", described(answer), described(expected)))


class Misshapen(Exception):
    """The answer is readable, but is not the kind of thing that was asked for."""

    def __init__(self, template: str, *arguments: object, code: str | None = None) -> None:
        self.fault = Wrong(
            witness=say(template, *arguments), hint=say(template, *arguments), codes=(code,) if code else ()
        )

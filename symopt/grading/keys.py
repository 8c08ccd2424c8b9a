"""What an answer is compared with, and the values that answers and keys are made of."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import reduce
from operator import or_

from symopt.evidence import Phrase, Refuted, listed, say
from symopt.notation import tree as t
from symopt.notation.tree import Node
from symopt.reals.equality import ANYWHERE, Where


class Shape(StrEnum):
    EXPRESSION = "expression"
    NUMBER = "number"
    SET = "set"
    POINT = "point"
    POINTS = "points"
    VECTOR = "vector"
    MATRIX = "matrix"
    INTERVAL = "interval"
    EQUATION = "equation"
    FAMILY = "family"
    WORD = "word"
    KINDS = "kinds"


SETS = (Shape.SET, Shape.POINTS, Shape.INTERVAL, Shape.FAMILY)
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
        return t.Group((self.low, self.high), "(["[self.has_low] + ")]"[self.has_high])


@dataclass(frozen=True)
class Progression:
    """A point for each whole value of the counters."""

    point: Coordinates
    counters: tuple[str, ...]
    first: int | None = None
    last: int | None = None


@dataclass(frozen=True)
class Places:
    """A set of points: the union of everything here."""

    points: tuple[Coordinates, ...] = ()
    ranges: tuple[Range, ...] = ()
    progressions: tuple[Progression, ...] = ()
    loci: tuple[tuple[Node, ...], ...] = ()  # each is some conditions on the variables
    has_more: bool = False  # a key's further points, which no answer can be compared with
    period: Node | None = None  # by whose whole multiples a key's ranges repeat

    def __or__(self, other: Places) -> Places:
        return Places(
            self.points + other.points,
            self.ranges + other.ranges,
            self.progressions + other.progressions,
            self.loci + other.loci,
            self.has_more or other.has_more,
        )

    @property
    def is_finite(self) -> bool:
        return not (self.ranges or self.progressions or self.loci or self.has_more)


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


@dataclass(frozen=True)
class Mistake:
    """What a faulty method leads to. `what` describes the fault, and does not give the key away."""

    code: str
    value: Value
    what: Phrase


@dataclass(frozen=True)
class Key:
    shape: Shape
    value: Value
    variables: tuple[str, ...] = ()  # the coordinates of a point
    names: frozenset[str] = frozenset()  # every name that an answer may use
    where: Where = ANYWHERE
    digits: int | None = None
    also: tuple[Value, ...] = ()  # further answers that are right
    doubtful: tuple[tuple[Value, str], ...] = ()  # answers that a person should look at, and why
    loose_ends: bool = False  # an interval's closed end may be given as open
    wants_solved: bool = (
        False  # finding the interval is the task, so a bare inequality such as 6x - 6 > 0 is not enough
    )
    iterate: int = 0  # its number, if earlier iterates may be listed before it
    graph: Node | None = None  # the function, whose values may be given along with its points
    called: str = ""  # a pattern for words that may introduce the answer, such as "derivative is"
    shown: Phrase | None = None
    form: Callable[[Node], Phrase | None] | None = field(default=None, compare=False)  # names a fault of form
    confirms: Callable[[Word], bool] | None = field(default=None, compare=False)  # proves a qualifier
    mistakes: Callable[[], Iterable[Mistake]] | None = field(default=None, compare=False)

    @property
    def places(self) -> Places:
        """All the points that the key speaks of."""
        if isinstance(self.value, tuple):
            return union(places for places, _ in self.value if places)
        return self.value if isinstance(self.value, Places) else Places()

    def expecting(self, value: Value) -> Key:
        return replace(self, value=value, also=(), doubtful=(), shown=None)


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


MISTAKE_CODES = (
    *("chain-rule", "product-rule", "quotient-rule", "power-rule", "exponential-rule", "constant-term"),
    *("integrated", "wrong-order", "wrong-variable"),
    *(
        "solved-f-zero",
        "missing-point",
        "extra-point",
        "endpoint-ignored",
        "value-for-point",
        "max-for-min",
        "not-attained",
        "local-for-global",
    ),
    *(
        "taylor-factorial",
        "taylor-centre",
        "taylor-degree",
        "taylor-constant",
        "step-sign",
        "step-count",
        "root-newton",
    ),
    *("sign", "constant-factor", "swapped", "rounded", "unevaluated"),
)

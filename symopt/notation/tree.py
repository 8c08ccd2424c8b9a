"""The immutable tree that the reader builds. It keeps a formula as typed: `x/x` stays `x/x`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from operator import attrgetter
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from symopt.pickling import Verbatim

if TYPE_CHECKING:
    from flint import arb, fmpq


@dataclass(frozen=True, slots=True)
class Node:
    branches: ClassVar[tuple[str, ...]] = ()  # the fields that hold a node, or those that hold a tuple of nodes
    parts: ClassVar[tuple[Node, ...]] = ()  # the nodes in them


@dataclass(frozen=True, slots=True)
class Number(Node):
    value: Fraction  # never negative
    typed: str = field(default="", compare=False)  # `0.50` or `3!`, where that is not the plain value

    def __hash__(self) -> int:
        return hash(self.value.numerator)  # a Fraction's own hash is slow


@dataclass(frozen=True, slots=True)
class Name(Node):
    name: str


@dataclass(frozen=True, slots=True)
class Constant(Node):
    name: str  # "pi", "e" or "oo"


class Enclosable(Protocol):
    def ball(self) -> arb | fmpq: ...
    def decimal(self, digits: int) -> str: ...


@dataclass(frozen=True, slots=True)
class Implicit(Node, Verbatim):
    """An exact number with no closed form, known to any precision."""

    number: Enclosable


@dataclass(frozen=True, slots=True)
class Negative(Node):
    of: Node
    branches = ("of",)


@dataclass(frozen=True, slots=True)
class PlusMinus(Node):
    of: Node
    plus_first: bool = True
    branches = ("of",)


@dataclass(frozen=True, slots=True)
class Sum(Node):
    terms: tuple[Node, ...]
    called: str = field(default="", compare=False)  # the author's name for this formula: see `shorthands`
    branches = ("terms",)


@dataclass(frozen=True, slots=True)
class Product(Node):
    factors: tuple[Node, ...]
    branches = ("factors",)


@dataclass(frozen=True, slots=True)
class Quotient(Node):
    top: Node
    bottom: Node
    called: str = field(default="", compare=False)
    branches = ("top", "bottom")


@dataclass(frozen=True, slots=True)
class Bases:
    """What an author's power takes beside positive bases."""

    zero: bool | None = None  # None: where the exponent is positive
    negative: bool = False  # the exponent is a parameter that is assumed whole
    parity: int | None = None  # of such an exponent, where all its values agree


@dataclass(frozen=True, slots=True)
class Power(Node):
    base: Node
    exponent: Node
    bases: Bases | None = None  # None: a rational exponent gives the real root, and one with a name needs base > 0
    called: str = field(default="", compare=False)
    branches = ("base", "exponent")


@dataclass(frozen=True, slots=True)
class Root(Node):
    """The real root: an odd root of a negative number is negative."""

    of: Node
    index: int = 2
    branches = ("of",)


@dataclass(frozen=True, slots=True)
class Call(Node):
    name: str
    arguments: tuple[Node, ...]
    called: str = field(default="", compare=False)
    branches = ("arguments",)


@dataclass(frozen=True, slots=True)
class Applied(Node):
    """A use of a named function whose formula has not been put in yet."""

    name: str
    arguments: tuple[Node, ...]
    branches = ("arguments",)


@dataclass(frozen=True, slots=True)
class Cases(Node):
    """The first value whose condition holds. A last value with no condition holds otherwise."""

    values: tuple[Node, ...]
    conditions: tuple[Node, ...]
    branches = ("values", "conditions")


@dataclass(frozen=True, slots=True)
class Relation(Node):
    members: tuple[Node, ...]
    signs: tuple[str, ...]  # = != < <= > >= in ~=
    branches = ("members",)


@dataclass(frozen=True, slots=True)
class Joined(Node):
    items: tuple[Node, ...]
    by: str  # , ; and or union minus line where
    branches = ("items",)


@dataclass(frozen=True, slots=True)
class Group(Node):
    """A point, a vector, an interval or a set: which one depends on what was asked."""

    items: tuple[Node, ...]
    brackets: str  # "()", "[)", "{}", ...
    branches = ("items",)


@dataclass(frozen=True, slots=True)
class Matrix(Node):
    entries: tuple[Node, ...]
    columns: int
    branches = ("entries",)

    @property
    def rows(self) -> list[tuple[Node, ...]]:
        return [self.entries[i : i + self.columns] for i in range(0, len(self.entries), self.columns)]


@dataclass(frozen=True, slots=True)
class Word(Node):
    word: str  # "reals", "integers" or "..."


@dataclass(frozen=True, slots=True)
class Label(Node):
    """What an answer is called, such as `f'(x)` or `w*`. It has no value."""

    text: str


@dataclass(frozen=True, slots=True)
class Derivative(Node):
    """A derivative that is written down and not carried out."""

    of: Node
    by: str  # empty for a prime
    order: int = 1
    partial: bool = False
    branches = ("of",)


@dataclass(frozen=True, slots=True)
class Limit(Node):
    """A limit that is written down and not taken."""

    of: Node
    by: tuple[str, ...]
    to: Node
    side: int = 0  # 1 from the right, -1 from the left
    branches = ("of", "to")


@dataclass(frozen=True, slots=True)
class Integral(Node):
    """An integral that is written down and not worked out."""

    pieces: tuple[Node, ...]  # the function, its variable, and the two ends if it has any
    branches = ("pieces",)


@dataclass(frozen=True, slots=True)
class Evaluation(Node):
    """`[F]_a^b`, before the ends are put in."""

    of: Node
    low: Node
    high: Node
    branches = ("of", "low", "high")


@dataclass(frozen=True, slots=True)
class Indexed(Node):
    name: str
    index: Node
    branches = ("index",)


@dataclass(frozen=True, slots=True)
class IndexSum(Node):
    body: Node
    index: str
    first: Node
    last: Node
    branches = ("body", "first", "last")


@dataclass(frozen=True, slots=True)
class Norm(Node):
    of: Node
    order: str = "2"  # "1", "2", "oo", or "F" for Frobenius's
    branches = ("of",)


@dataclass(frozen=True, slots=True)
class Transpose(Node):
    of: Node
    branches = ("of",)


@dataclass(frozen=True, slots=True)
class Identity(Node):
    size: int | str | None = None  # None until its neighbours settle it


@dataclass(frozen=True, slots=True)
class Ones(Node):
    """A column of ones."""

    size: int | str | None = None


def _getter_of_parts(kind: type[Node]) -> Callable[[Node], tuple[Node, ...]]:
    held: Callable[[Node], Any] = attrgetter(*kind.branches)
    hold_tuples = kind.__annotations__[kind.branches[0]] != "Node"
    if len(kind.branches) == 1:
        return held if hold_tuples else lambda node: (held(node),)
    return (lambda node: sum(held(node), ())) if hold_tuples else held


for _kind in Node.__subclasses__():
    if _kind.branches:
        _kind.parts = property(_getter_of_parts(_kind))  # type: ignore[assignment]

ARITHMETIC = (Number, Name, Constant, Implicit, Negative, Sum, Product, Quotient, Power, Root, Call)
UNEVALUATED = (Derivative, Limit, Integral, Evaluation)
INDEXING = (IndexSum, Indexed, Norm, Transpose)
ZERO, ONE, TWO = (Number(Fraction(n)) for n in range(3))
E, PI, INFINITY = Constant("e"), Constant("pi"), Constant("oo")
MINUS_INFINITY = Negative(INFINITY)
DOT, ENTRYWISE = Word("·"), Word("⊙")  # among a product's factors, until their shapes say what is meant


def number(value: Fraction | int) -> Node:
    """A rational as a person writes it."""
    top, bottom = int(value.numerator), int(value.denominator)
    size: Node = Number(Fraction(abs(top)))
    if bottom != 1:
        size = Quotient(size, Number(Fraction(bottom)))
    return Negative(size) if top < 0 else size


def decimal(digits: str) -> Node:
    """A number that is shown with exactly these digits."""
    size = Number(abs(Fraction(digits)), digits.lstrip("-").replace("e+", "e"))
    return Negative(size) if digits.startswith("-") else size


def total(terms: Sequence[Node]) -> Node:
    if len(terms) > 1:
        return Sum(tuple(terms))
    return terms[0] if terms else ZERO


def product(factors: Sequence[Node]) -> Node:
    if len(factors) > 1:
        return Product(tuple(factors))
    return factors[0] if factors else ONE


def difference(left: Node, right: Node) -> Node:
    return left if right == ZERO else Sum((left, Negative(right)))


def applied(name: str, variables: Iterable[str]) -> Applied:
    """`f(x, y)`."""
    return Applied(name, tuple(map(Name, variables)))


def children(node: Node) -> list[Node]:
    return list(node.parts)


def walk(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        pending += node.parts


def node_count(node: Node) -> int:
    return sum(1 for _ in walk(node))


def map_children(node: Node, change: Callable[[Node], Node]) -> Node:
    if not node.branches:
        return node
    order: tuple[str, ...] = node.__match_args__
    fields = [getattr(node, name) for name in order]
    for branch in node.branches:
        place = order.index(branch)
        held = fields[place]
        fields[place] = tuple(map(change, held)) if isinstance(held, tuple) else change(held)
    return type(node)(*fields)


def substitute(node: Node, values: Mapping[str, Node]) -> Node:
    if not values:
        return node
    if isinstance(node, Name):
        return values.get(node.name, node)
    if isinstance(node, IndexSum) and node.index in values:
        values = {name: value for name, value in values.items() if name != node.index}
    return map_children(node, lambda child: substitute(child, values))


def replaced(node: Node, old: Node, new: Node) -> Node:
    return new if node == old else map_children(node, lambda child: replaced(child, old, new))


def with_bare_powers(node: Node) -> Node:
    """The same formula, without the record of which bases its powers take."""
    node = map_children(node, with_bare_powers)
    return replace(node, bases=None) if isinstance(node, Power) else node


def spelling(*trees: Node) -> tuple[str, ...]:
    """What equality leaves out: how each number was typed, and what each part was called."""
    return tuple(node.typed if isinstance(node, Number) else name_of(node) for tree in trees for node in walk(tree))


def name_of(node: Node) -> str:
    return getattr(node, "called", "")


def with_name(node: Node, name: str) -> Node:
    return replace(node, called=name) if isinstance(node, Sum | Quotient | Power | Call) else node


def head(node: Node) -> Node:
    """Equal for nodes that differ only in their parts."""
    return map_children(node, lambda _: ZERO)


def unordered(node: Node) -> object:
    """Equal for trees that differ only in the order and grouping of terms and factors."""
    if not isinstance(node, Sum | Product):
        return head(node), tuple(map(unordered, children(node)))
    parts = children(node)
    while nested := next((part for part in parts if type(part) is type(node)), None):
        parts.remove(nested)
        parts += children(nested)
    return type(node), frozenset(Counter(map(unordered, parts)).items())


def names(node: Node) -> set[str]:
    """The free names: an index that a sum binds is not among them."""
    found, pending = set(), [node]
    for each in pending:  # grows as it goes
        if type(each) is IndexSum:
            found |= names(each.body) - {each.index}
            pending += (each.first, each.last)
            continue
        pending += each.parts
        if type(each) is Name or type(each) is Indexed:
            found.add(each.name)
    return found


def rational(node: Node) -> Fraction | None:
    """The value, when it comes from numbers by arithmetic and small whole powers alone."""
    if type(node) is Number:
        return node.value
    if not isinstance(node, (Negative, Sum, Product, Quotient, Power)):
        return None
    values = []
    for part in node.parts:
        if (inner := rational(part)) is None:
            return None
        values.append(inner)
    return _arithmetic(node, values)


def _arithmetic(node: Node, values: list[Fraction]) -> Fraction | None:
    first, last = values[0], values[-1]
    match node:
        case Negative():
            return -first
        case Sum():
            return sum(values, Fraction(0))
        case Quotient():
            return first / last if last else None
        case Power():
            bits = max(first.numerator.bit_length(), first.denominator.bit_length())
            usable = last.denominator == 1 and bits * abs(last) <= 100_000 and (first or last >= 0)
            return first ** int(last) if usable else None
    for value in values[1:]:
        first *= value
    return first

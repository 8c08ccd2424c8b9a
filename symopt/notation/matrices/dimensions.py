"""The shape of every part of a formula in vectors and matrices, and the one form that such a tree takes.

Vectors are columns. A product keeps its order, and each run in it that is one number, such as a^T x, is a product of
its own. A number that is added to a vector is added to each entry, and 0 fits every shape.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import NamedTuple

from symopt.evidence import InputError, Unsettled
from symopt.notation import tree as t
from symopt.notation.functions import KNOWN
from symopt.notation.matrices import synonyms
from symopt.notation.names import FREE_INDICES
from symopt.notation.printer import to_text
from symopt.notation.shape_check import NUMBER as NUMBER
from symopt.notation.shape_check import Shape as Shape
from symopt.notation.shape_check import Size as Size
from symopt.notation.tree import Node

INVERSE = t.number(-1)
_ORDERS: dict[Node, str] = {t.ONE: "1", t.TWO: "two", t.INFINITY: "oo"}  # of a matrix, norm(A, 2) is not Frobenius's


class Misfit(InputError):
    """Sizes that do not fit."""


class Shaped(NamedTuple):
    node: Node
    shape: Shape

    def __str__(self) -> str:
        return f"{to_text(self.node)} is {described(self.shape)}"


def size_tree(size: Size) -> Node:
    return t.number(size) if isinstance(size, int) else t.Name(size)


def described(shape: Shape) -> str:
    sizes = ("any" if _is_open(size) else str(size) for size in (1 if each is None else each for each in shape))
    return "a number" if shape == NUMBER else "×".join(sizes)


def _is_open(size: Size | None) -> bool:
    return isinstance(size, str) and size.startswith("?")


@dataclass(frozen=True)
class Dimensions:
    shapes: Mapping[str, Shape] = field(hash=False)  # any other name is a number
    is_lenient: bool = False  # as in NumPy, `p(1 - p)` goes entry by entry, and the first x of `x·A·x` is a row

    @property
    def sizes(self) -> list[Size]:
        return list(dict.fromkeys(size for shape in self.shapes.values() for size in shape.sizes))

    def array(self, name: str) -> str:
        """What an index after this name runs through: `x_i` is row i of X when there is no vector x."""
        is_row = self.shapes.get(name, NUMBER) == NUMBER and self.shapes.get(name.upper(), NUMBER).is_matrix
        return name.upper() if is_row else name

    def shape(self, node: Node) -> Shape:
        return self.shaped(node).shape

    def checked(self, node: Node, like: Shape = NUMBER) -> Node:
        """An identity or a vector of ones takes its size from its neighbours, or else from `like`."""
        return self.shaped(node, like).node

    def shaped(self, node: Node, like: Shape = NUMBER) -> Shaped:
        """Raises `Misfit`, or `Unsettled` for notation that has no certain meaning."""
        check = _Check(self)
        node, shape = check.read(node)
        if not check.opened:
            return Shaped(node, shape)
        for own, wanted in zip(shape.sizes, like.sizes, strict=False):
            check.fits(own, wanted)
        return Shaped(check.with_sizes(node), Shape(*map(check.settled, shape)))

    def length(self, body: Node, index: str) -> Size | None:
        """Of what the index runs through."""
        entries = [each for each in _free_entries(body, index) if each.index == t.Name(index)]
        lengths = {self.shapes[self.array(each.name)].rows: each for each in entries}
        if len(lengths) > 1:
            (a, first), (b, second), *_ = lengths.items()
            raise Misfit(f"{index} runs up to {a} in {to_text(first)}, but up to {b} in {to_text(second)}")
        return next(iter(lengths), None)


def _free_entries(node: Node, index: str) -> list[t.Indexed]:
    if isinstance(node, t.IndexSum) and node.index == index:
        return []
    own = [node] if isinstance(node, t.Indexed) and index in t.names(node.index) else []
    return own + [entry for part in node.parts for entry in _free_entries(part, index)]


@dataclass
class _Check:
    """An open size, such as that of I, is `?n` until it meets another."""

    dimensions: Dimensions
    opened: int = 0
    met: dict[Size | None, Size | None] = field(default_factory=dict)

    def settled(self, size: Size | None) -> Size | None:
        return self.settled(self.met[size]) if size in self.met else size

    def fits(self, a: Size | None, b: Size | None) -> bool:
        a, b = self.settled(a), self.settled(b)
        if a == b or None in (a, b) or not (_is_open(a) or _is_open(b)):
            return a == b
        self.met.update({a: b} if _is_open(a) else {b: a})
        return True

    def are_alike(self, a: Shape, b: Shape) -> bool:
        return all(map(self.fits, a, b))

    def with_sizes(self, node: Node) -> Node:
        if isinstance(node, t.Identity | t.Ones):
            size, sizes = self.settled(node.size), self.dimensions.sizes
            if _is_open(size):
                size = sizes[0] if len(sizes) == 1 else None
            return replace(node, size=size)
        return t.map_children(node, self.with_sizes)

    def misfit(self, node: Node, *parts: Shaped, cure: str = "") -> Misfit:
        shown = (str(Shaped(each.node, Shape(*map(self.settled, each.shape)))) for each in parts)
        return Misfit(f"the sizes in {to_text(node)} do not fit: {', and '.join(shown)}{cure and '. ' + cure}")

    def read(self, node: Node) -> Shaped:
        match node:
            case t.Number() | t.Constant() | t.Label():
                return Shaped(node, NUMBER)
            case t.Name(name):
                return self._name(name)
            case t.Identity(size) | t.Ones(size):
                if size is None or _is_open(size):
                    self.opened += 1
                    size = f"?{self.opened}"
                return Shaped(replace(node, size=size), Shape(size, size if isinstance(node, t.Identity) else None))
            case t.Indexed(name, index):
                if (shape := self.dimensions.shapes.get(self.dimensions.array(name), NUMBER)) == NUMBER:
                    raise Misfit(f"{name} is one number, and has no entry {to_text(node)}")
                return Shaped(t.Indexed(name, self._number(index, node)), Shape(shape.columns))
            case t.IndexSum():
                return self._index_sum(node)
            case t.Transpose(t.ONE):
                return self.read(t.Transpose(t.Ones()))
            case t.Transpose(of):
                return _transposed(self.read(of))
            case t.Product(factors):
                return self._product(node, factors)
            case t.Power():
                return self._power(node)
            case t.Call("abs", (t.Call("abs", (of,)),)) | t.Call("norm", (of,)):
                return self._norm(t.Norm(of))
            case t.Call("norm", (of, order)) if order in _ORDERS:
                return self._norm(t.Norm(of, _ORDERS[order]))
            case t.Norm():
                return self._norm(node)
            case t.Group((left, right), "<>") | t.Call("dot", (left, right)):
                return self._dot(self.read(left), self.read(right), node)
            case t.Group((only,), "{}"):
                return self.read(only)
            case t.Call(name, arguments) if name not in KNOWN:
                return self._operation(node, name, arguments)
            case t.Relation((member, t.Group(_, "{}")), ("in",)):
                return Shaped(replace(node, members=(self.read(member).node, node.members[1])), NUMBER)
            case t.Relation((member, t.Group((low, high), ends)), ("in",)):
                return self.read(t.Relation((low, member, high), tuple("<" if each in "()" else "<=" for each in ends)))
            case t.Negative() | t.Sum() | t.Quotient() | t.Root() | t.Call() | t.Relation() | t.Applied():
                return self._entrywise(node, [*map(self.read, node.parts)])
            case t.Cases() | t.Joined():
                parts = [*map(self.read, node.parts)]
                shown = parts[: len(node.values)] if isinstance(node, t.Cases) else []
                return Shaped(_rebuilt(node, parts), self._common(node, shown))
        raise Unsettled("#1 could not be understood within a formula in vectors and matrices", node)

    def _number(self, part: Node, whole: Node) -> Node:
        if (found := self.read(part)).shape != NUMBER:
            raise self.misfit(whole, found, cure="A number is needed there")
        return found.node

    def _name(self, name: str) -> Shaped:
        shapes, (stem, _, index) = self.dimensions.shapes, name.partition("_")
        if name in shapes:
            return Shaped(t.Name(name), shapes[name])
        if stem in ("I", "ones") and stem not in shapes:
            size = int(index) if index.isdigit() else index or None
            return self.read(t.Identity(size) if stem == "I" else t.Ones(size))
        if not index or shapes.get(self.dimensions.array(stem), NUMBER) == NUMBER:
            return Shaped(t.Name(name), NUMBER)
        if len(index) > 1 and not index.isdigit():
            raise Unsettled("#1 has two indices, and an entry takes one: use rows, as in x_i", t.Name(name))
        return self.read(t.Indexed(stem, t.number(int(index)) if index.isdigit() else t.Name(index)))

    def _index_sum(self, node: t.IndexSum) -> Shaped:
        body, shape = self.read(node.body)
        length, last = self.dimensions.length(body, node.index), node.last
        if last == t.Word("..."):
            if length is None:
                raise Unsettled("nothing says how far #1 runs: give the sum both its ends", t.Name(node.index))
            last = size_tree(length)
        elif length is not None and last != size_tree(length) and last in map(size_tree, self.dimensions.sizes):
            raise Misfit(f"the sum runs up to {to_text(last)}, but what it adds up has {length} entries")
        return Shaped(t.IndexSum(body, node.index, self._number(node.first, node), self._number(last, node)), shape)

    def _common(self, node: Node, parts: Sequence[Shaped]) -> Shape:
        first, *others = [each for each in parts if each.shape != NUMBER] or [Shaped(node, NUMBER)]
        for other in others:
            if not self.are_alike(first.shape, other.shape):
                raise self.misfit(node, first, other)
        return first.shape

    def _entrywise(self, node: Node, parts: list[Shaped]) -> Shaped:
        shape = self._common(node, parts)
        if isinstance(node, t.Call) and KNOWN[node.name].many and len(parts) < 2:
            raise Unsettled("#1 needs two or more values", node)
        matrix = next((each for each in parts if each.shape.is_matrix and not _goes_by_entries(each.node)), None)
        if matrix and isinstance(node, t.Root):
            raise Unsettled("a root of a matrix, as in #1, is not read here", node)
        if matrix and isinstance(node, t.Quotient) and parts[1].shape != NUMBER and matrix is parts[1]:
            raise self.misfit(node, matrix, cure="Nothing can be divided by a matrix")
        if matrix and isinstance(node, t.Sum):
            for number in (each for each in parts if each.shape == NUMBER and t.rational(each.node) != 0):
                raise self.misfit(node, matrix, number)
        return Shaped(_rebuilt(node, parts), shape)

    def _power(self, node: t.Power) -> Shaped:
        match node.exponent:
            case t.Transpose(of) if t.rational(of) is not None:  # A^{-1}^T
                return self.read(t.Transpose(t.Power(node.base, of)))
            case t.Negative(t.Transpose(of)) if t.rational(of) is not None:
                return self.read(t.Transpose(t.Power(node.base, t.Negative(of))))
            case t.Word("†"):
                return self.read(t.Call("pinv", (node.base,)))
        base, exponent = self.read(node.base), self.read(node.exponent)
        if base.shape.is_matrix:
            if (power := t.rational(exponent.node)) is None or power.denominator != 1:
                raise Unsettled("a matrix takes only a whole number as its power, and #1 has another", node)
            if not self.fits(*base.shape):
                raise self.misfit(node, base, cure="Only a square matrix has powers or an inverse")
        return Shaped(_rebuilt(node, [base, exponent]), self._common(node, [base, exponent]))

    def _norm(self, node: t.Norm) -> Shaped:
        of, shape = self.read(node.of)
        if shape.is_matrix and node.order not in ("2", "F"):
            raise Unsettled("of the norms of the matrix #1, only Frobenius's is read here: write the subscript F", of)
        of_vector = node.order if node.order in ("1", "oo") else "2"
        return Shaped(t.Norm(of, "F" if shape.is_matrix else of_vector), NUMBER)

    def _operation(self, node: Node, name: str, arguments: tuple[Node, ...]) -> Shaped:
        if name == "odot":
            return self._odot(node, [*map(self.read, arguments)])
        if name in synonyms.OF_TWO and len(arguments) == 2:
            return self.read(synonyms.OF_TWO[name](*arguments))
        if name in synonyms.OF_TWO:
            raise Unsettled("#1 could not be understood: #2 takes two values", node, name)
        if len(arguments) != 1:
            raise Unsettled("#1 could not be understood: #2 takes one value", node, name)
        if name in synonyms.OF_ONE:
            return self.read(synonyms.OF_ONE[name](*arguments))
        if name in ("mean", "median", "total"):
            return self._over_entries(node, name, arguments[0])
        of = self.read(arguments[0])
        if name == "transpose":
            return _transposed(of)
        if name == "pinv":
            return Shaped(t.Call(name, (of.node,)), of.shape.transposed)
        if name == "diag" and of.shape == NUMBER and any(_free_entries(of.node, index) for index in FREE_INDICES):
            raise Unsettled("#1 gives a diagonal by one of its entries: write the vector", node)
        if name == "diag" and len(of.shape.sizes) == 1:
            return Shaped(t.Call(name, (of.node,)), Shape(*of.shape.sizes * 2))
        if not self.fits(*of.shape):
            raise self.misfit(node, of, cure="A square matrix is needed there")
        if name == "inv":
            return Shaped(t.Power(of.node, INVERSE), of.shape)
        return Shaped(t.Call(name, (of.node,)), Shape(of.shape.rows) if name == "diag" else NUMBER)

    def _over_entries(self, node: Node, name: str, argument: Node) -> Shaped:
        """A mean or a sum. In `mean(xy)`, the vectors are multiplied entry by entry."""
        if isinstance(argument, t.Name):
            argument = t.Name(self.dimensions.array(argument.name))
        try:
            of = self.read(argument)
        except Misfit:
            of = self.read(_by_entries(argument))
        of = _transposed(of) if of.shape.is_row else of
        for index in FREE_INDICES:
            if name == "mean" and (length := self.dimensions.length(of.node, index)):
                count = size_tree(length)
                return Shaped(t.Quotient(t.IndexSum(of.node, index, t.ONE, count), count), of.shape)
        if name != "mean" and of.shape.is_matrix:
            raise Unsettled("#1 may run over the rows or over all the entries: a vector is needed there", node)
        if of.shape == NUMBER:
            raise self.misfit(node, of, cure="A vector is needed there")
        if name == "total":
            return Shaped(t.Product((t.Transpose(t.Ones(of.shape.rows)), of.node)), NUMBER)
        return Shaped(t.Call(name, (of.node,)), Shape(of.shape.columns))

    def _product(self, node: Node, factors: Sequence[Node]) -> Shaped:
        """Factors that stand side by side bind more tightly than a dot, and that more tightly than ⊙."""
        if t.ENTRYWISE in factors:
            return self._odot(node, [self._product(node, run) for run in _split(factors, t.ENTRYWISE)])
        match factors:
            case t.Quotient(top, bottom), t.DOT, *_ if t.DOT in top.parts and self.read(bottom).shape != NUMBER:
                raise Unsettled("it is not certain where the denominator of #1 ends: put it in brackets", node)
        chain: list[Shaped] = []
        for run in _split(factors, t.DOT):
            parts = self._factors(run)
            if chain and (left := self._column(node, chain)):
                if right := self._column(node, parts):
                    chain, parts = [], [self._dot(left, right, node)]
                elif self.dimensions.is_lenient and parts[0].shape.is_matrix:
                    chain = [_transposed(left)]
            chain += parts
        return self._chain(node, chain)

    def _factors(self, run: Sequence[Node]) -> list[Shaped]:
        """The 1 of `X^T 1` and of `1 1^T` is a vector of ones."""
        parts: list[Shaped] = []
        for factor, following in zip(run, [*run[1:], None], strict=True):
            wants_a_column = (parts and parts[-1].shape.columns is not None) or following == t.Transpose(t.ONE)
            parts.append(self.read(t.Ones() if factor == t.ONE and wants_a_column else factor))
        return parts

    def _column(self, node: Node, parts: list[Shaped]) -> Shaped | None:
        try:
            product = self._chain(node, parts)
        except Misfit:
            return None
        return product if product.shape.is_column else None

    def _chain(self, node: Node, parts: Sequence[Shaped]) -> Shaped:
        kept: list[Shaped] = []
        for part in parts:
            if self.dimensions.is_lenient and part.shape.is_column and kept and kept[-1].shape == part.shape:
                part = self._odot(node, [kept.pop(), part])
            kept.append(part)
            rows = [place for place, each in enumerate(kept) if each.shape.is_row]
            if part.shape.is_column and rows:
                kept[rows[-1] :] = [self._multiplied(node, kept[rows[-1] :])]
        return self._multiplied(node, kept)

    def _multiplied(self, node: Node, parts: list[Shaped]) -> Shaped:
        arrays = [each for each in parts if each.shape != NUMBER]
        for left, right in zip(arrays, arrays[1:], strict=False):
            if not self.fits(left.shape.columns, right.shape.rows):
                raise self.misfit(node, left, right)
        shape = Shape(arrays[0].shape.rows, arrays[-1].shape.columns) if arrays else NUMBER
        return Shaped(t.product([each.node for each in parts]), shape)

    def _dot(self, left: Shaped, right: Shaped, node: Node) -> Shaped:
        left, right = (_transposed(each) if each.shape.is_row else each for each in (left, right))
        if isinstance(node, t.Call) and not (left.shape.is_column and right.shape.is_column):
            return self._chain(node, [left, right])
        if not self.are_alike(left.shape, right.shape):
            raise self.misfit(node, left, right)
        product = t.Product((_transposed(left).node, right.node))
        return Shaped(t.Call("tr", (product,)) if left.shape.is_matrix else product, NUMBER)

    def _odot(self, node: Node, parts: list[Shaped]) -> Shaped:
        arrays = [each.node for each in parts if each.shape != NUMBER]
        while arrays[1:]:
            arrays[:2] = [t.Call("odot", tuple(arrays[:2]))]
        numbers = [each.node for each in parts if each.shape == NUMBER]
        return Shaped(t.product(numbers + arrays), self._common(node, parts))


def _transposed(of: Shaped) -> Shaped:
    return of if of.shape == NUMBER else Shaped(t.Transpose(of.node), of.shape.transposed)


def _rebuilt(node: Node, parts: Sequence[Shaped]) -> Node:
    found = iter(parts)
    return t.map_children(node, lambda _: next(found).node)


def _split(factors: Sequence[Node], sign: Node) -> list[list[Node]]:
    return [list(run) for is_sign, run in groupby(factors, lambda each: each == sign) if not is_sign]


def _by_entries(node: Node) -> Node:
    node = t.map_children(node, _by_entries)
    return t.Call("odot", tuple(each for each in node.parts if each != t.DOT)) if isinstance(node, t.Product) else node


def _goes_by_entries(node: Node) -> bool:
    """A matrix such as exp(Z), to which a number may be added, as it is in the sigmoid."""
    match node:
        case t.Power(t.E) | t.Quotient(t.Number()):
            return True
        case t.Negative() | t.Sum():
            return any(map(_goes_by_entries, node.parts))
    return isinstance(node, t.Call) and node.name in KNOWN

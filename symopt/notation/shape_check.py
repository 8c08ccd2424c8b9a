"""Whether a formula is sound matrix algebra, once it is said which of its variables are vectors."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise, permutations
from typing import NamedTuple

from symopt.evidence import InputError
from symopt.notation import tree as t
from symopt.notation.entries import free_index
from symopt.notation.printer import to_text
from symopt.notation.statement import Statement
from symopt.notation.tree import Node

Size = int | str  # a number, or the name of the vector variable whose length it is
DECLARE = "Give each vector its length in shapes, as in { w = [3] }, and a number none, as in { b = [] }"


class Shape(NamedTuple):
    rows: Size | None = None
    columns: Size | None = None

    @property
    def sizes(self) -> list[Size]:
        return [size for size in self if size is not None]

    @property
    def is_matrix(self) -> bool:
        return len(self.sizes) == 2

    @property
    def is_square(self) -> bool:
        return self.is_matrix and self.rows == self.columns

    @property
    def transposed(self) -> Shape:
        return Shape(self.columns, self.rows)

    @property
    def is_column(self) -> bool:
        return self.rows is not None and self.columns is None

    @property
    def is_row(self) -> bool:
        return self.rows is None and self.columns is not None


NUMBER = Shape()


def _is_model(node: Node, statement: Statement) -> bool:
    """A product of data and a variable, such as Xw."""
    pairs = permutations(node.parts, 2) if isinstance(node, t.Product) else ()
    return any(_has_data(a, statement) and t.names(b) & {*statement.variables} for a, b in pairs)


def _has_data(node: Node, statement: Statement) -> bool:
    names = (each.name for each in map(statement.entry, t.walk(node)) if each)
    return any(statement.array(name) is not None for name in names) or not t.names(node).isdisjoint(statement.data)


def _pieces(node: Node, statement: Statement) -> Iterator[Node]:
    """What a sum adds up, however it is bracketed and scaled."""
    if isinstance(node, t.Sum | t.Negative | t.Product | t.Quotient) and not _is_model(node, statement):
        for part in node.parts:
            yield from _pieces(part, statement)
    else:
        yield node


def beside_models(tree: Node, statement: Statement, with_target: bool = False) -> set[Node]:
    """What may be an intercept, as b is in Xw + b. A target is data that the model is to fit, as y is in Xw + b - y."""
    found: set[Node] = set()
    for node in (each for each in t.walk(tree) if isinstance(each, t.Sum)):
        pieces = list(_pieces(node, statement))
        models = [each for each in pieces if any(_is_model(part, statement) for part in t.walk(each))]
        others = [each for each in pieces if each not in models]
        if models and (not with_target or any(_has_data(each, statement) for each in others)):
            found.update(each for each in others if not _has_data(each, statement))
    return found


@dataclass
class ShapeCheck:
    """It refuses what does not fit by its kind. Sizes that must be equal are only collected, in `links`."""

    statement: Statement
    vectors: frozenset[str]
    intercepts: set[Node]
    links: list[tuple[Size, Size, Node]] = field(default_factory=list)
    measured: set[str] = field(default_factory=set)  # the vectors that stand whole in a norm or an inner product
    unmarked: set[Node] = field(default_factory=set)  # inner products with no transpose
    doubt: str = ""  # why it must be refused, though it is sound
    passed: int = 0  # how many parts were found sound

    def run(self) -> None:
        statement = self.statement
        if self.shape(statement.formula, frozenset()) != NUMBER:
            raise InputError(
                f"{to_text(statement.formula)} is a vector, and a function needs one value: take a norm or a sum"
            )
        for condition in (*statement.domain, *statement.assumptions):
            self.shape(condition, frozenset(filter(None, [free_index(condition)])))

    def shape(self, node: Node, indices: frozenset[str]) -> Shape:
        if entry := self.statement.entry(node):
            return Shape(*getattr(self.statement.array(entry.name), "shape", ())[1:])
        match node:
            case t.Name(name) if name in indices:
                return NUMBER
            case t.Name(name) if name in self.vectors:
                return Shape(name)
            case t.Name(name):
                return Shape(*getattr(self.statement.data.get(name), "shape", ()))
            case t.IndexSum(body, index):
                return self.shape(body, indices | {index})
        found = self._combined(node, [self.shape(part, indices) for part in node.parts], indices)
        self.passed += 1
        return found

    def _combined(self, node: Node, shapes: list[Shape], indices: frozenset[str]) -> Shape:
        if set(shapes) - {NUMBER} and not isinstance(node, t.Product | t.Quotient):
            self._doubt_products_in(node)
        match node:
            case t.Norm(of):
                return self._norm(node, of, shapes[0], indices)
            case t.Transpose(of) if shapes == [NUMBER]:
                raise InputError(
                    f"{to_text(of)} is a number in {to_text(node)}: give the vector in data, or write a sum"
                )
            case _ if isinstance(node, t.Joined) or set(shapes) <= {NUMBER}:
                return NUMBER
            case t.Transpose():
                return shapes[0].transposed
            case t.Power(_, t.Name("t")) if "t" not in indices:
                raise InputError(f"{to_text(node)} may be a power or a transpose: write ^T, or give t another name")
            case t.Negative():
                return shapes[0]
            case t.Product():
                self._check_scales(node, shapes, indices)
                return self._product(node, [shape for shape in shapes if shape != NUMBER])
            case t.Quotient() if shapes[1] == NUMBER:
                return shapes[0]
            case t.Quotient() if shapes[1].is_row:
                raise InputError(
                    f"{to_text(node)} divides by a transposed vector: put the whole denominator in brackets"
                )
            case t.Cases() | t.Matrix() | t.Call("max" | "min", (_,)):
                raise InputError(f"{to_text(node)} takes numbers, and not a vector: name its entries")
            case t.Sum() | t.Relation(_, ("=",)):
                self._check_spreading(node, shapes, indices)
        return self._entrywise(node, shapes)

    def _entrywise(self, node: Node, shapes: list[Shape]) -> Shape:
        if any(shape.is_matrix for shape in shapes):
            if not isinstance(node, t.Sum | t.Relation):
                raise InputError(
                    f"{to_text(node)} is a function of a matrix: write it as a product, or give it in data"
                )
            if not all(shape.is_matrix or part == t.ZERO for part, shape in zip(node.parts, shapes, strict=True)):
                raise InputError(f"{to_text(node)} mixes a matrix with a number or a vector: give each matrix in data")
        arrays = [shape for shape in shapes if shape != NUMBER]
        for left, right in pairwise(arrays):
            self.links += [(a, b, node) for a, b in zip(left.sizes, right.sizes, strict=True)]
        return next((shape for shape in arrays if shape.is_row), arrays[0])

    def _product(self, node: Node, arrays: list[Shape]) -> Shape:
        """Each run from a row to a column is one number. So is u v, as the whole product."""
        chain: list[Shape] = []
        for right in arrays:
            if chain and (left := chain[-1]).columns is not None and right.rows is not None:
                self._multiply(left.columns, right.rows, node)
                chain[-1] = Shape(left.rows, right.columns)
            else:
                chain.append(right)
            chain = [shape for shape in chain if shape != NUMBER]
        match chain:
            case []:
                return NUMBER
            case [only]:
                return only
            case [left, right] if left.is_column and right.is_row:
                return Shape(left.rows, right.columns)
            case [left, right] if left.is_column and right.is_column:
                self._multiply(left.sizes[0], right.sizes[0], node)
                self._check_inner_product(node)
                return NUMBER
        raise InputError(f"it is not clear which vectors in {to_text(node)} multiply each other: write u^T v")

    def _check_inner_product(self, node: Node) -> None:
        """Within a norm, a condition or a vector, u v may as well be meant entry by entry."""
        around = (each for each in t.walk(self.statement.formula) if isinstance(each, t.Norm | t.Transpose))
        self.unmarked.add(node)
        self._doubt_products_in(*around, *self.statement.trees[1:])

    def _doubt_products_in(self, *trees: Node) -> None:
        if node := next((each for tree in trees for each in t.walk(tree) if each in self.unmarked), None):
            self.doubt = (
                f"it is not clear how the vectors in {to_text(node)} multiply: "
                "write u^T v for the inner product, or u_i v_i for each entry"
            )

    def _multiply(self, left: Size, right: Size, node: Node) -> None:
        self.links.append((left, right, node))
        self.measured.update(size for size in (left, right) if isinstance(size, str) and _has_transpose(node))

    def _norm(self, node: Node, inner: Node, shape: Shape, indices: frozenset[str]) -> Shape:
        if shape.is_matrix:
            raise InputError(f"{to_text(inner)} is a matrix, which has several norms: write the one you mean as a sum")
        if shape == NUMBER and not t.names(inner) and t.E in t.walk(inner):
            raise InputError(f"e is Euler's number in {to_text(node)}: for a vector, name it as a variable")
        is_residual = any(_is_model(part, self.statement) for part in t.walk(inner))
        if shape == NUMBER and not is_residual and (name := self._undeclared_number(inner)):
            raise InputError(f"it is not clear whether {name} is a vector in {to_text(node)}. {DECLARE}")
        if shape == NUMBER and (name := self._without_values(inner, indices)) and not is_residual:
            raise InputError(f"{name} has no values in {to_text(node)}: give it in data, or make it the variable")
        self.measured.update(size for size in shape.sizes if isinstance(size, str))
        return NUMBER

    def _without_values(self, node: Node, indices: frozenset[str]) -> str | None:
        statement = self.statement
        letters = {each.name for each in t.walk(node) if isinstance(each, t.Name) and not statement.entry(each)}
        return min(letters - {*statement.variables, *statement.data, *statement.shapes, *indices}, default=None)

    def _undeclared_number(self, node: Node) -> str | None:
        """A variable that is taken for one number, though nobody has said that it is."""
        names = {each.name for each in t.walk(node) if isinstance(each, t.Name)}
        return None if self.statement.shapes else min(names & {*self.statement.variables} - self.vectors, default=None)

    def _check_spreading(self, node: Node, shapes: list[Shape], indices: frozenset[str]) -> None:
        """A number that is added to every entry is a constant or an intercept, unless `shapes` has spoken."""
        if self.statement.shapes:
            return
        for term, shape in zip(node.parts, shapes, strict=True):
            pieces = {piece for piece in _pieces(term, self.statement) if t.names(piece)}
            is_intercept = pieces <= self.intercepts and all(map(self._varies, pieces))
            if shape == NUMBER and not is_intercept and not any(each.is_matrix for each in shapes):
                term = term.of if isinstance(term, t.Negative) else term
                raise InputError(self._cure_of_spreading(term, node, indices))

    def _cure_of_spreading(self, term: Node, node: Node, indices: frozenset[str]) -> str:
        if name := self._without_values(term, indices):
            return f"values are needed for {name} in {to_text(node)}: give it in data, or make it a number in shapes"
        return f"it is not clear whether {to_text(term)} is a vector in {to_text(node)}. {DECLARE}"

    def _varies(self, node: Node) -> bool:
        return not t.names(self.statement.entry(node) or node).isdisjoint(self.statement.variables)

    def _check_scales(self, node: Node, shapes: list[Shape], indices: frozenset[str]) -> None:
        """What follows a row or a matrix is meant as a vector, and a capital before a vector as a matrix."""
        statement = self.statement
        known = {*statement.variables, *statement.data, *statement.shapes, *indices}
        for before, factor, shape in zip([NUMBER, *shapes], node.parts, shapes, strict=False):
            if shape != NUMBER:
                continue
            if before.columns is not None and (name := self._undeclared_number(factor)):
                raise InputError(f"it is not clear whether {name} is a vector in {to_text(node)}. {DECLARE}")
            letters = (each.name for each in t.walk(factor) if isinstance(each, t.Name) and not statement.entry(each))
            if name := next((each for each in letters if each[0].isupper() and each not in known), None):
                raise InputError(
                    f"{name} has no values in {to_text(node)}: give the matrix in data, "
                    f"or say in shapes that it is one number, as in {{ {name} = [] }}"
                )


def _has_transpose(node: Node) -> bool:
    return any(isinstance(part, t.Transpose) for part in node.parts)

"""A function of vectors and matrices in letters, with all that is assumed of them. Every tree in it is checked."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from symopt.caching import cached_property
from symopt.evidence import InputError, Unsettled
from symopt.notation import letting
from symopt.notation import tree as t
from symopt.notation.filling import filled_in
from symopt.notation.functions import KNOWN
from symopt.notation.matrices import properties
from symopt.notation.matrices.dimensions import NUMBER, Dimensions, Misfit, Shape, Size
from symopt.notation.matrices.spelling import with_matrices
from symopt.notation.names import FREE_INDICES, Vocabulary, vocabulary
from symopt.notation.printer import to_text
from symopt.notation.prose import plain
from symopt.notation.statement import Statement, read_as_author
from symopt.notation.tree import Node

if TYPE_CHECKING:
    from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Model:
    statement: Statement
    dimensions: Dimensions  # which knows the names of `let` too
    let: Mapping[str, Node]  # each may use those before it

    @classmethod
    def of(cls, statement: Statement) -> Model:
        shapes = {name: _shape(name, sizes) for name, sizes in statement.shapes.items()}
        for name, array in statement.data.items():
            if shapes.setdefault(name, Shape(*array.shape)) != Shape(*array.shape):
                raise InputError(f"shapes and data give {name} different sizes: give its sizes as numbers")
        shapes |= {name: NUMBER for name in statement.variables if name not in shapes}
        let: dict[str, Node] = {}
        model = cls(statement, Dimensions(shapes), let)
        for named in filter(letting.is_plain, statement.let):
            with _at(f"let, {named.name}"):
                let[named.name] = model.checked(named.body)
                shapes[named.name] = model.dimensions.shape(let[named.name])
        model._check()
        return model

    @property
    def name(self) -> str:
        return self.statement.name

    @property
    def variables(self) -> tuple[str, ...]:
        return self.statement.variables

    @property
    def data(self) -> Mapping[str, NDArray[Any]]:
        return self.statement.data

    @property
    def label(self) -> Node:
        return t.applied(self.name, self.variables)

    @cached_property
    def named(self) -> Node:
        """The function, with the names of `let` kept."""
        with _at("function"):
            return self.checked(self.statement.named or self.statement.formula)

    @cached_property
    def tree(self) -> Node:
        with _at("function"):
            return self.expanded(self.named)

    @cached_property
    def domain(self) -> tuple[Node, ...]:
        with _at("domain"):
            return tuple(map(self._condition, self.statement.domain))

    @cached_property
    def assumptions(self) -> tuple[Node, ...]:
        with _at("assume"):
            return tuple(map(self._condition, self.statement.assumptions))

    @cached_property
    def letters(self) -> dict[str, Shape]:
        """The variables, the parameters and the data."""
        shapes, sizes = self.dimensions.shapes, self.dimensions.sizes
        used = {name for tree in (self.tree, *self.domain, *self.assumptions) for name in t.names(tree)}
        used |= {name for body in self.let.values() for name in t.names(body)}
        free = {index for tree in (*self.domain, *self.assumptions) for index in self.free_indices(tree)}
        names = {*shapes, *map(self.dimensions.array, used)} - {*self.let, *sizes, *free}
        return {name: shapes.get(name, NUMBER) for name in sorted(names)}

    @cached_property
    def names(self) -> frozenset[str]:
        """Those that have a value."""
        sizes = (size for size in self.dimensions.sizes if isinstance(size, str))
        return frozenset((*self.letters, *sizes, *self.let))

    @cached_property
    def words(self) -> Vocabulary:
        arrays = (name for name, shape in self.dimensions.shapes.items() if shape.is_matrix)
        return letting.with_let(with_matrices(vocabulary(*self.names), arrays), self.statement.let)

    @property
    def authors_words(self) -> Vocabulary:
        return replace(
            self.words, declared=self.words.declared.union(self.statement.values), new_letters=4, author=True
        )

    def has(self, name: str, wanted: str) -> bool:
        """Whether this property of a matrix is assumed, or follows from those that are."""
        stated = (each for own, each in self.statement.properties if own == name)
        return wanted in properties.implied(stated, self.dimensions.shapes.get(name, NUMBER).is_square)

    def read(self, text: str) -> Node:
        """An author's option."""
        tree = read_as_author(text, self.authors_words)
        with _at(text):
            return self.checked(filled_in(tree, self.statement.values))

    def checked(self, node: Node) -> Node:
        """A name of `let` that takes an argument or an index is put in."""
        return self.dimensions.checked(self._without_calls(node))

    def as_typed(self, node: Node) -> Node:
        """Checked, with all the names of `let` kept."""
        shapes = dict(self.dimensions.shapes)
        for named in (each for each in self.statement.let if not each.variables and not letting.is_plain(each)):
            (stem, _, index), body = named.name.partition("_"), self.checked(named.body)
            shapes[stem] = Shape(self.dimensions.length(body, index), self.dimensions.shape(body).rows)
        try:
            return Dimensions(shapes).checked(node)
        except (Misfit, Unsettled):  # a named function need not go entry by entry
            return node

    def _without_calls(self, node: Node) -> Node:
        return letting.put_in(node, tuple(each for each in self.statement.let if not letting.is_plain(each)))

    def expanded(self, node: Node) -> Node:
        """Without the names of `let`."""
        if isinstance(node, t.Name) and node.name in self.let:
            return self.expanded(self.let[node.name])
        if isinstance(node, t.Indexed) and (name := self.dimensions.array(node.name)) in self.let:
            return self.dimensions.checked(self._entry(self.expanded(t.Name(name)), node.index))
        return t.map_children(node, self.expanded) if self.let else node

    def free_indices(self, node: Node) -> list[str]:
        """Those that stand outside a sum. A condition then holds for each."""
        indices = {name for each in t.walk(node) if isinstance(each, t.Indexed) for name in t.names(each.index)}
        return sorted(indices & t.names(node) - {*self.dimensions.sizes})

    def _entry(self, vector: Node, index: Node) -> Node:
        shape = self.dimensions.shape
        match vector:
            case _ if shape(vector) == NUMBER:
                return vector
            case t.Ones():
                return t.ONE
            case t.Name(name):
                is_row = self.dimensions.array(name.lower()) == name
                return t.Indexed(name.lower() if is_row else name, index)
            case t.Product(factors):
                place = next(n for n, each in enumerate(factors) if shape(each) != NUMBER)
                entry = self._entry(factors[place], index)
                if shape(vector).is_column:
                    return t.Product((*factors[:place], t.Transpose(entry), *factors[place + 1 :]))
            case t.Call("odot", factors) if shape(vector).is_column:
                return t.Product(tuple(self._entry(each, index) for each in factors))
            case t.Sum() | t.Negative() | t.Quotient() | t.Power() | t.Root() | t.Call() if shape(vector).is_column:
                if not isinstance(vector, t.Call) or vector.name in KNOWN:
                    return t.map_children(vector, lambda part: self._entry(part, index))
        raise Unsettled("an entry of #1 cannot be written with one index: name the entry itself in let", vector)

    def _condition(self, node: Node) -> Node:
        condition = self.expanded(self.checked(node))
        relations = [each for each in t.walk(condition) if isinstance(each, t.Relation)]
        if not isinstance(condition, t.Relation | t.Joined) or not relations:
            raise InputError(f"{to_text(node)} is not a condition such as lambda > 0, or S symmetric")
        for relation in (each for each in relations if {"<", ">", "<=", ">="} & {*each.signs}):
            if any(self.dimensions.shape(each).is_matrix for each in relation.members):
                raise InputError(f"{to_text(relation)} compares a matrix: write it in words, as S positive definite")
        if not {*FREE_INDICES}.issuperset(self.free_indices(condition)):
            raise InputError(f"a condition for every entry has the index i, j or k, and {to_text(node)} has another")
        return condition

    def _used_as_arrays(self, node: Node) -> list[Node]:
        """What is written as an array would be: transposed, measured, added to one, or a capital beside one."""
        if isinstance(node, t.Norm):
            return [node.of]
        if not isinstance(node, t.Sum | t.Product) or all(self.dimensions.shape(e) == NUMBER for e in node.parts):
            return []
        if isinstance(node, t.Sum):
            return [each.of if isinstance(each, t.Negative) else each for each in node.terms]
        return [each for each in node.factors if isinstance(each, t.Name) and each.name[0].isupper()]

    def _check_declared(self) -> None:
        """A letter that `shapes` leaves out is a number, and must not pass for one where an array may be meant."""
        typed = (node for tree in self.statement.trees for node in t.walk(tree))
        suspects = [node.of for node in typed if isinstance(node, t.Transpose)]
        suspects += [
            each for tree in (self.tree, *self.domain) for node in t.walk(tree) for each in self._used_as_arrays(node)
        ]
        for total in (each for each in t.walk(self.tree) if isinstance(each, t.IndexSum)):
            for stem, _, index in sorted(name.partition("_") for name in t.names(total.body)):
                if index == total.index:
                    raise InputError(f"{stem}_{index} is an entry of {stem}: give the sizes of {stem} in shapes")
        undeclared = self.letters.keys() - self.dimensions.shapes.keys()
        for name in sorted({each.name for each in suspects if isinstance(each, t.Name)} & undeclared):
            raise InputError(
                f"{name} may be an array: give its sizes in shapes, or none for a number, as in {name} = []"
            )

    def _functions_of_squares(self, node: Node) -> list[Node]:
        """Such as the e^A of tr(e^A), by which a book means the matrix exponential."""
        match node:
            case t.Sum() | t.Product() | t.Negative() | t.Transpose():
                return [each for part in node.parts for each in self._functions_of_squares(part)]
            case t.Power(t.E) | t.Call("ln" | "sin" | "cos") if self.dimensions.shape(node).is_square:
                return [node]
        return []

    def _check(self) -> None:
        self._check_declared()
        if (shape := self.dimensions.shape(self.tree)) != NUMBER:
            kind = "matrix" if shape.is_matrix else "vector"
            raise Misfit(f"{to_text(self.named)} is a {kind}, and a function needs one value: take a norm or a sum")
        for call in (each for each in t.walk(self.tree) if isinstance(each, t.Call) and each.name in ("tr", "det")):
            for part in self._functions_of_squares(call.arguments[0]):
                raise InputError(f"{to_text(part)} would be taken entry by entry: a function of a matrix is not read")
        for index in self.free_indices(self.tree):
            raise InputError(f"the index {index} stands outside its sum: put all that is summed in brackets")
        for node in (each for tree in (self.tree, *self.domain, *self.assumptions) for each in t.walk(tree)):
            if isinstance(node, t.Identity | t.Ones) and node.size is None:
                raise InputError(f"nothing says how large {to_text(node)} is: write its size, as in {to_text(node)}_n")
            if isinstance(node, t.Name) and self.dimensions.array(node.name) != node.name not in self.variables:
                raise InputError(f"{node.name} is not in shapes: write {node.name}_i for a row of {node.name.upper()}")
        for name in {*self.dimensions.sizes} & self.dimensions.shapes.keys():
            raise InputError(f"{name} is both a size and a variable or an array: rename one of them")
        for name, stated in self.statement.properties:
            shape = self.letters.get(name, NUMBER)
            if not (shape.is_square if stated in properties.OF_SQUARES else shape.is_matrix):
                kind = "square matrix" if stated in properties.OF_SQUARES else "matrix"
                raise InputError(f"assume: '{name} {stated}' needs {name} to be a {kind} in shapes")


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except Unsettled as error:
        raise InputError(f"{place}: {plain(error.reason)}") from None
    except Misfit as error:
        raise error.within(place) from None


def _shape(name: str, sizes: tuple[Node, ...]) -> Shape:
    found: list[Size] = []
    for size in sizes:
        value = t.rational(size)
        if not isinstance(size, t.Name) and (value is None or value.denominator != 1 or value < 1):
            raise InputError(f"shapes: a size of {name} is a letter or a whole number, and {to_text(size)} is neither")
        found.append(size.name if isinstance(size, t.Name) else int(value or 0))
    return Shape(*found[:1]) if found[1:] == [1] else Shape(*found)

"""Sums over an index, norms and products with data: their shapes, and small ones written out term by term."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from symopt.evidence import InputError
from symopt.notation import tree as t
from symopt.notation.filling import neat
from symopt.notation.printer import to_text
from symopt.notation.statement import Statement
from symopt.notation.tree import Node

MOST_TERMS = 3_000  # written out, counting each entry of the data that is used
MOST_COORDINATES = 60
Shape = tuple[int, ...]


class TooLarge(InputError):
    """Exact methods write a sum out, and this one is too long for that."""


def is_indexed(statement: Statement) -> bool:
    kinds = (t.IndexSum, t.Indexed, t.Norm, t.Transpose)
    trees = (statement.formula, *statement.domain)
    return bool(statement.data) or any(isinstance(node, kinds) for tree in trees for node in t.walk(tree))


def has_vectors(statement: Statement) -> bool:
    return is_indexed(statement) and bool(Shapes.of(statement).last)


def whole_number(node: Node, indices: dict[str, int]) -> int:
    value = t.rational(t.substitute(node, {name: t.number(n) for name, n in indices.items()}))
    if value is None or value.denominator != 1:
        missing = ", ".join(sorted(t.names(node) - set(indices)))
        raise InputError(f"{to_text(node)} must be a whole number" + (f": give {missing} in data" if missing else ""))
    return int(value)


@dataclass
class Shapes:
    """Finds which variables are vectors, and how long, from how the formula uses them."""

    statement: Statement
    first: dict[str, int] = field(default_factory=dict)  # a vector variable's lowest index: 1, or 0
    last: dict[str, int] = field(default_factory=dict)
    fixed: dict[str, int] = field(default_factory=dict)  # lengths that the data dictate

    @classmethod
    def of(cls, statement: Statement) -> Shapes:
        shapes = cls(statement)
        shapes._scan(statement.formula, [{}])
        for node in (each for each in t.walk(statement.formula) if isinstance(each, t.Norm | t.Transpose)):
            shapes._size_alone(node)
        for name, length in shapes.fixed.items():
            if shapes.first.setdefault(name, 1) != 1 or shapes.last.get(name, 0) > length:
                raise InputError(
                    f"shape mismatch: the data give {name} {length} entries, but an index goes beyond them"
                )
            shapes.last[name] = length
        return shapes

    def length(self, name: str) -> int:
        return self.last[name] - self.first[name] + 1

    def array(self, name: str) -> Any:
        """The data that a name stands for: `x_i` is row i of X when there is no x."""
        data = self.statement.data
        return data.get(name, data.get(name.upper()) if name not in self.statement.variables else None)

    def entry(self, node: Node) -> t.Indexed | None:
        """`x_i`, and `x_1` too when x is an array or a vector variable."""
        if isinstance(node, t.Name) and node.name not in (*self.statement.variables, *self.statement.data):
            stem, _, index = node.name.partition("_")
            if index.isdigit() and (stem in self.statement.variables or self.array(stem) is not None):
                return t.Indexed(stem, t.number(int(index)))
        return node if isinstance(node, t.Indexed) else None

    def _scan(self, node: Node, corners: list[dict[str, int]]) -> None:
        if isinstance(node, t.IndexSum):
            ends = [{**c, node.index: whole_number(end, c)} for c in corners for end in (node.first, node.last)]
            if any(a[node.index] <= b[node.index] for a, b in zip(ends[::2], ends[1::2], strict=True)):
                self._scan(node.body, ends)
        elif entry := self.entry(node):
            self._reach(entry, [whole_number(entry.index, corner) for corner in corners])
        else:
            for child in t.children(node):
                self._scan(child, corners)
            self._link(node)

    def _size_alone(self, node: Node) -> None:
        """A variable in a norm is a vector. Where nothing else gives its length, d does."""
        names = t.names(node)
        own = sorted(names.intersection(self.statement.variables))
        is_sized = any(name in self.last or name in self.fixed or self.array(name) is not None for name in names)
        if is_sized or not own or any(map(self.entry, t.walk(node))):
            return
        if "d" not in self.statement.values:
            raise InputError(f"nothing says how long {own[0]} is in {to_text(node)}: give its length as d in data")
        self.fixed |= dict.fromkeys(own, whole_number(self.statement.values["d"], {}))

    def _reach(self, entry: t.Indexed, places: list[int]) -> None:
        name, array = entry.name, self.array(entry.name)
        if name in self.statement.variables and min(places) >= 0:
            self.first[name] = min(self.first.get(name, 1), *places)
            self.last[name] = max(self.last.get(name, 0), *places)
        elif name not in self.statement.variables and array is None:
            raise InputError(f"{to_text(entry)} needs values: give {name} in data, or name it as a variable")
        elif min(places) < 1 or max(places) > len(array):
            has = "starts at 0 or 1" if array is None else f"has entries 1 to {len(array)}"
            raise InputError(
                f"shape mismatch: the index of {to_text(entry)} runs from {min(places)} to {max(places)}, "
                f"but {name} {has}"
            )

    def _data_shape(self, node: Node) -> Shape | None:
        if isinstance(node, t.Negative):
            return self._data_shape(node.of)
        if isinstance(node, t.Transpose):
            return (self._data_shape(node.of) or ())[::-1] or None
        entry = self.entry(node)
        array = (
            self.array(entry.name)
            if entry
            else self.statement.data.get(node.name)
            if isinstance(node, t.Name)
            else None
        )
        return None if array is None else tuple(array.shape[1:] if entry else array.shape) or None

    def _link(self, node: Node) -> None:
        """A variable that multiplies data, or is added to them, is a vector of the matching length."""
        if not isinstance(node, t.Product | t.Sum):
            return
        parts = t.children(node)
        for left, right in zip(parts, parts[1:], strict=False):
            for variable, other, axis in ((right, left, -1), (left, right, 0)):
                bare = variable.of if isinstance(variable, t.Transpose | t.Negative) else variable
                shape = self._data_shape(other)
                if not (shape and isinstance(bare, t.Name) and bare.name in self.statement.variables):
                    continue
                # In Xw + b - y, b is one number that is added to every entry.
                is_alone = len(t.names(node) & set(self.statement.variables)) == 1
                is_inner = is_alone if isinstance(node, t.Sum) else len(shape) == 2 or isinstance(left, t.Transpose)
                if is_inner and self.fixed.setdefault(bare.name, shape[axis]) != shape[axis]:
                    raise InputError(
                        f"shape mismatch in {to_text(node)}: "
                        f"{bare.name} would need both {self.fixed[bare.name]} and {shape[axis]} entries"
                    )


Entries = Any  # a Node, a list of them, or a list of such lists


@dataclass
class _Writer:
    shapes: Shapes
    terms: int = 0

    def count(self, more: int) -> None:
        self.terms += more
        if self.terms > MOST_TERMS:
            raise TooLarge(
                f"exact methods write sums out, up to {MOST_TERMS} terms; this one is for numerical methods only"
            )

    def numbers(self, array: Any) -> Entries:
        if getattr(array, "ndim", 0):
            return [self.numbers(row) for row in array]
        self.count(1)
        if isinstance(array, Node):
            return array
        value = Fraction(str(array))
        return t.decimal(str(array)) if "." in str(array) and value.denominator != 1 else t.number(value)

    def coordinates(self, name: str) -> list[Node]:
        if self.shapes.length(name) > MOST_COORDINATES:
            raise TooLarge(
                f"exact methods take up to {MOST_COORDINATES} coordinates; {name} is for numerical methods only"
            )
        return [t.Name(f"{name}_{n}") for n in range(self.shapes.first[name], self.shapes.last[name] + 1)]

    def write(self, node: Node, indices: dict[str, int]) -> Entries:
        if entry := self.shapes.entry(node):
            place, array = whole_number(entry.index, indices), self.shapes.array(entry.name)
            return t.Name(f"{entry.name}_{place}") if array is None else self.numbers(array[place - 1])
        match node:
            case t.Name(name) if name in indices:
                return t.number(indices[name])
            case t.Name(name) if name in self.shapes.last:
                return self.coordinates(name)
            case t.Name(name) if name in self.shapes.statement.data:
                return self.numbers(self.shapes.statement.data[name])
            case t.IndexSum(body, index, first, last):
                places = range(whole_number(first, indices), whole_number(last, indices) + 1)
                self.count(len(places))
                return self.entrywise(node, [self.write(body, {**indices, index: n}) for n in places], t.total)
            case t.Transpose(of):
                inner = self.write(of, indices)
                is_matrix = isinstance(inner, list) and isinstance(inner[0], list)
                return [list(column) for column in zip(*inner, strict=True)] if is_matrix else inner
            case t.Power(t.Norm(of, "2") | t.Call("abs", (t.Call("abs", (of,)),)), t.TWO):
                return t.total([t.Power(each, t.TWO) for each in _as_list(self.write(of, indices))])
            case t.Norm(of, order):
                return _norm(_as_list(self.write(of, indices)), order)
            case t.Call("abs", (t.Call("abs", (of,)),)):
                return _norm(_as_list(self.write(of, indices)), "2")
            case t.Product(factors):
                return self.product(node, [self.write(factor, indices) for factor in factors])

        def rebuilt(parts: list[Node]) -> Node:
            remaining = iter(parts)
            return t.map_children(node, lambda _: next(remaining))

        return self.entrywise(node, [self.write(child, indices) for child in t.children(node)], rebuilt)

    def entrywise(self, node: Node, parts: list[Entries], build: Any) -> Entries:
        lengths = {len(part) for part in parts if isinstance(part, list)}
        if len(lengths) > 1:
            raise InputError(
                f"shape mismatch in {to_text(node)}: its parts have {' and '.join(map(str, sorted(lengths)))} entries"
            )
        if not lengths:
            return neat(build(parts))
        return [
            self.entrywise(node, [p[n] if isinstance(p, list) else p for p in parts], build)
            for n in range(lengths.pop())
        ]

    def product(self, node: Node, factors: list[Entries]) -> Entries:
        scalars = [factor for factor in factors if not isinstance(factor, list)]
        arrays = [factor for factor in factors if isinstance(factor, list)]
        while len(arrays) > 1:
            inner = self.dot(node, arrays.pop(-2), arrays.pop())
            (arrays if isinstance(inner, list) else scalars).append(inner)
        return self.entrywise(node, scalars + arrays, t.product)

    def dot(self, node: Node, left: list[Entries], right: list[Entries]) -> Entries:
        if isinstance(left[0], list):
            return [self.dot(node, row, right) for row in left]
        if len(left) != len(right):
            raise InputError(f"shape mismatch in {to_text(node)}: {len(left)} entries meet {len(right)}")
        self.count(len(left))
        products = [self.entrywise(node, [a, b], t.product) for a, b in zip(left, right, strict=True)]
        return self.entrywise(node, products, t.total)


def _as_list(entries: Entries) -> list[Node]:
    return [each for entry in entries for each in _as_list(entry)] if isinstance(entries, list) else [entries]


def _norm(entries: list[Node], order: str) -> Node:
    sizes: list[Node] = [t.Call("abs", (each,)) for each in entries]
    if order == "2" and len(entries) > 1:
        return t.Root(t.total([t.Power(each, t.TWO) for each in entries]))
    return t.Call("max", tuple(sizes)) if order == "oo" and len(sizes) > 1 else t.total(sizes)


def written_out(statement: Statement) -> Statement:
    """The same function of scalar variables, with no sums, norms or data left in it."""
    if not is_indexed(statement):
        return statement
    writer = _Writer(Shapes.of(statement))
    variables = [
        x
        for name in statement.variables
        for x in (writer.coordinates(name) if name in writer.shapes.last else [t.Name(name)])
    ]
    formula = writer.write(statement.formula, {})
    if isinstance(formula, list):
        raise InputError(
            f"{to_text(statement.formula)} is a vector, and a function needs one value: take a norm or a sum"
        )
    domain = tuple(each for condition in statement.domain for each in _as_list(writer.write(condition, {})))
    return replace(statement, formula=formula, variables=tuple(map(to_text, variables)), domain=domain, data={})

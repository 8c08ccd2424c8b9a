"""Small sums over an index, norms and products with data, written out term by term."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from symopt.evidence import InputError
from symopt.notation import tree as t
from symopt.notation.entries import free_index
from symopt.notation.filling import neat
from symopt.notation.printer import to_text
from symopt.notation.shapes import MOST_TERMS, Shapes, is_indexed, whole_number
from symopt.notation.statement import Statement
from symopt.notation.tree import Node

MOST_COORDINATES = 60


class TooLarge(InputError):
    """Exact methods write a sum out, and this one is too long for that."""


Entries = Any  # a Node, a list of them, or a list of such lists


class _Row(list[Node]):
    """A transposed vector."""


def _is_matrix(entries: Entries) -> bool:
    return isinstance(entries, list) and isinstance(entries[0], list)


def _is_column(entries: Entries) -> bool:
    return not _is_matrix(entries) and not isinstance(entries, _Row)


def _transposed(entries: Entries) -> Entries:
    if _is_matrix(entries):
        return [list(column) for column in zip(*entries, strict=True)]
    if isinstance(entries, _Row):
        return list(entries)
    return _Row(entries) if isinstance(entries, list) else entries


def _inner_product(arrays: list[Entries]) -> slice | None:
    """The first run of factors from a row to a column, which is one number."""
    vectors = [n for n, each in enumerate(arrays) if not _is_matrix(each)]
    runs = (slice(a, b + 1) for a, b in itertools.pairwise(vectors) if not isinstance(arrays[b], _Row))
    return next((run for run in runs if isinstance(arrays[run.start], _Row)), None)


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
        if entry := self.shapes.statement.entry(node):
            place, array = whole_number(entry.index, indices), self.shapes.statement.array(entry.name)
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
                return _transposed(self.write(of, indices))
            case t.Power(t.Norm(of, "2"), t.TWO):
                return t.total([t.Power(each, t.TWO) for each in self.vector(of, indices)])
            case t.Norm(of, order):
                return _norm(self.vector(of, indices), order)
            case t.Product(factors):
                return self.product(node, [self.write(factor, indices) for factor in factors])

        def rebuilt(parts: list[Node]) -> Node:
            remaining = iter(parts)
            return t.map_children(node, lambda _: next(remaining))

        return self.entrywise(node, [self.write(child, indices) for child in t.children(node)], rebuilt)

    def for_each_index(self, condition: Node) -> list[Node]:
        index = free_index(condition)
        settings = [{index: n} for n in self.shapes.places(condition)] if index else [{}]
        return [each for indices in settings for each in self.conditions(condition, indices)]

    def conditions(self, node: Node, indices: dict[str, int]) -> list[Node]:
        """All of these hold. Vectors are compared in every entry, but differ if they do in one."""

        def all_of(parts: Iterable[Node]) -> list[Node]:
            return [each for part in parts for each in self.conditions(part, indices)]

        def is_vector(part: Node) -> bool:
            return isinstance(self.write(part, indices), list)

        match node:
            case t.Joined(parts, "or"):
                options = (self.conditions(part, indices) for part in parts)
                return [t.Joined(tuple(t.Joined((*each,), "and") if each[1:] else each[0] for each in options), "or")]
            case t.Joined(parts, "and" | "," | ";"):
                return all_of(parts)
            case t.Relation(members, signs) if "!=" in signs and signs[1:]:
                links = zip(itertools.pairwise(members), signs, strict=True)
                return all_of(t.Relation(pair, (sign,)) for pair, sign in links)
            case t.Relation((left, t.Group(members, "{}")), ("in",)) if any(map(is_vector, members)):
                return all_of([t.Joined(tuple(t.Relation((left, each), ("=",)) for each in members), "or")])
            case t.Relation((left, right), ("!=",)) if is_vector(node) and t.names(node) & self.shapes.last.keys():
                gaps = _as_list(self.write(left if right == t.ZERO else t.difference(left, right), indices))
                return [t.Relation((t.total([t.Power(gap, t.TWO) for gap in gaps]), t.ZERO), (">",))]
        return _as_list(self.write(node, indices))

    def vector(self, node: Node, indices: dict[str, int]) -> list[Node]:
        """The entries inside a norm."""
        return _as_list(self.write(node, indices))

    def entrywise(self, node: Node, parts: list[Entries], build: Any) -> Entries:
        lengths = {len(part) for part in parts if isinstance(part, list)}
        if len(lengths) > 1:
            raise InputError(
                f"shape mismatch in {to_text(node)}: its parts have {' and '.join(map(str, sorted(lengths)))} entries"
            )
        if not lengths:
            return neat(build(parts))
        entries = [
            self.entrywise(node, [p[n] if isinstance(p, list) else p for p in parts], build)
            for n in range(lengths.pop())
        ]
        return _Row(entries) if any(isinstance(part, _Row) for part in parts) else entries

    def product(self, node: Node, factors: list[Entries]) -> Entries:
        scalars = [factor for factor in factors if not isinstance(factor, list)]
        arrays = [factor for factor in factors if isinstance(factor, list)]
        while run := _inner_product(arrays):
            scalars += self.multiplied(node, arrays[run])
            del arrays[run]
        return self.entrywise(node, scalars + self.multiplied(node, arrays), t.product)

    def multiplied(self, node: Node, arrays: list[Entries]) -> list[Entries]:
        """The factors that are left. They are taken from the right, where a vector keeps the products small."""
        arrays, scalars = list(arrays), list[Entries]()
        for n in range(1, len(arrays) - 1):
            if _is_column(arrays[n]) and not isinstance(arrays[n + 1], _Row):  # as in Aw · a
                return self.multiplied(node, self.multiplied(node, arrays[: n + 1]) + arrays[n + 1 :])
        while len(arrays) > 1:
            inner = self.times(node, arrays.pop(-2), arrays.pop())
            (arrays if isinstance(inner, list) else scalars).append(inner)
        return scalars + arrays

    def times(self, node: Node, left: list[Entries], right: list[Entries]) -> Entries:
        if isinstance(right, _Row) and _is_column(left):
            self.count(len(left) * len(right))
            return [self.entrywise(node, [entry, list(right)], t.product) for entry in left]
        found = self.dot(node, left, right)
        return _Row(found) if isinstance(left, _Row) and _is_matrix(right) else found

    def dot(self, node: Node, left: list[Entries], right: list[Entries]) -> Entries:
        if _is_matrix(left):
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
    variables = _as_list([writer.write(t.Name(name), {}) for name in statement.variables])
    formula = writer.write(statement.formula, {})
    domain, assumptions = (
        tuple(each for condition in conditions for each in writer.for_each_index(condition))
        for conditions in (statement.domain, statement.assumptions)
    )
    names = tuple(map(to_text, variables))
    if twice := next((name for name, count in Counter(names).items() if count > 1), None):
        raise InputError(f"{twice} is both a variable and an entry of a vector: leave it out of the variables")
    return replace(
        statement, formula=formula, variables=names, domain=domain, assumptions=assumptions, data={}, shapes={}
    )

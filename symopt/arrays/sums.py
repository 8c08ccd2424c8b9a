"""A function of vectors as an outer formula in a few sums, each with one summand, however many terms it has."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr, Symbol

from symopt.arrays.program import Array
from symopt.caching import cached_property
from symopt.evidence import InputError
from symopt.notation import tree as t
from symopt.notation.printer import to_text
from symopt.notation.shapes import Shapes, whole_number
from symopt.notation.statement import Statement
from symopt.notation.symbolic import symbol, to_sympy
from symopt.notation.tree import Node


class NotVectorized(InputError):
    """The formula can be evaluated only by writing it out."""


@dataclass(frozen=True, eq=False)
class Input:
    """What one symbol of a summand is for each term: fixed numbers, or a linear function of the variables."""

    written: Node
    numbers: Array = field(default_factory=lambda: np.zeros(0))
    place: slice | None = None  # the coordinates that it reads; one of them stands for every term
    matrix: Array | None = None  # which multiplies those coordinates
    variable: str = ""
    transposed: Node | None = None  # how the matrix's transpose, or a row of it, is written

    @property
    def is_one_number(self) -> bool:
        """Whether it varies, and is the same for every term."""
        if self.matrix is not None:
            return len(self.matrix) == 1
        return self.place is not None and self.place.stop - self.place.start == 1

    def read(self, w: Array) -> Array:
        if self.place is None:
            return self.numbers
        return w[self.place] if self.matrix is None else self.matrix @ w[self.place]

    def add_back(self, weights: Any, rows: slice, total: Array) -> None:
        """Adds the transposed map, applied to one weight for each of these terms."""
        assert self.place is not None
        own, count = total[self.place], rows.stop - rows.start
        if self.matrix is not None and len(self.matrix) > 1:
            own += np.broadcast_to(weights, count) @ self.matrix[rows]
        elif self.matrix is not None:
            own += np.broadcast_to(weights, count).sum() * self.matrix[0]
        elif len(own) > 1:
            own[rows] += weights
        else:
            own += np.broadcast_to(weights, count).sum()


@dataclass(eq=False)
class Sum:
    index: str = ""  # empty where it comes from a norm or a product of vectors
    first: int = 1
    count: int | None = None
    written: Node = t.ZERO
    summand: Expr = sp.S.Zero
    inputs: dict[Symbol, Input] = field(default_factory=dict)

    @property
    def varying(self) -> list[Symbol]:
        return [x for x, each in self.inputs.items() if each.place is not None]


class Decomposition:
    def __init__(self, statement: Statement) -> None:
        self.statement, self.shapes = statement, Shapes.of(statement)
        self.sums: dict[Symbol, Sum] = {}
        self.outer = to_sympy(self._outer(statement.formula))

    @cached_property
    def places(self) -> dict[str, slice]:
        """Where each variable lies in a point."""
        found, start = {}, 0
        for name in self.statement.variables:
            found[name] = slice(start, start + (self.shapes.length(name) if name in self.shapes.last else 1))
            start = found[name].stop
        return found

    def _array(self, name: str) -> Array:
        return np.asarray(self.statement.array(name), dtype=float)

    def _rank(self, node: Node) -> int:
        """0 for a number, 1 for a vector and 2 for a matrix."""
        if entry := self.statement.entry(node):
            return max(0, getattr(self.statement.array(entry.name), "ndim", 0) - 1)
        match node:
            case t.Name(name):
                return 1 if name in self.shapes.last else np.ndim(self.statement.data.get(name, 0))
            case t.Norm():
                return 0
            case t.Product(factors):
                ranks = [rank for rank in map(self._rank, factors) if rank]
                return max(0, sum(ranks) - 2 * len(ranks[1:]))
        return max(map(self._rank, t.children(node)), default=0)

    def _outer(self, node: Node) -> Node:
        match node:
            case t.IndexSum(body, index, first, last):
                start = whole_number(first, {})
                return self._sum(Sum(index, start, max(0, whole_number(last, {}) - start + 1), node), body)
            case t.Power(t.Norm(of, "2"), t.TWO):
                return self._sum(Sum(written=node), t.Power(of, t.TWO))
            case t.Norm(of, "2"):
                return t.Root(self._outer(t.Power(t.Norm(of), t.TWO)))
            case t.Norm(of, "1"):
                return self._sum(Sum(written=node), t.Call("abs", (of,)))
            case t.Product(factors) if any(map(self._rank, factors)) and not self._rank(node):
                left, *right = (factor for factor in factors if self._rank(factor))
                sides = (left.of if isinstance(left, t.Transpose) else left, t.product(right))
                scalars = [self._outer(factor) for factor in factors if not self._rank(factor)]
                written = t.Product((t.Transpose(sides[0]), *right))
                return t.product([*scalars, self._sum(Sum(written=written), *sides)])
            case t.Name() | t.Indexed() if self._is_input(node) and not self._rank(node):
                return self._sum(Sum(count=1, written=node), node)
        if self._rank(node) or isinstance(node, t.Norm):
            raise NotVectorized(
                f"{to_text(node)} cannot be vectorized: use sums, ‖v‖, ‖v‖_1 or u^T v to get one number"
            )
        return t.map_children(node, self._outer)

    def _is_input(self, node: Node) -> bool:
        return bool(self.statement.entry(node)) or (
            isinstance(node, t.Name) and node.name in (*self.places, *self.statement.data)
        )

    def _sum(self, new: Sum, *factors: Node) -> Node:
        for name, known in self.sums.items():
            if known.written == new.written:
                return t.Name(name.name)
        new.summand = to_sympy(t.product([self._term(factor, new) for factor in factors]))
        new.count = 1 if new.count is None else new.count  # the norm of one number
        self.sums[symbol(f"_S{len(self.sums)}")] = new
        return t.Name(f"_S{len(self.sums) - 1}")

    def _input(self, within: Sum, count: int | None, new: Input) -> Node:
        if count is not None and within.count not in (None, count):
            raise InputError(
                f"shape mismatch in {to_text(within.written)}: {to_text(new.written)} has {count} entries, "
                f"and the rest has {within.count}"
            )
        within.count = within.count if count is None else count
        name = next(
            (x for x, known in within.inputs.items() if known.written == new.written), symbol(f"_a{len(within.inputs)}")
        )
        within.inputs.setdefault(name, new)
        return t.Name(name.name)

    def _rows(self, entry: t.Indexed, within: Sum, lowest: int) -> tuple[slice, int | None]:
        """The entries that an index such as i + 1 runs through, and their number if it runs at all."""
        start, following = (whole_number(entry.index, {within.index: within.first + n}) - lowest for n in (0, 1))
        if following - start not in (0, 1) or not is_linear_index(entry.index):
            raise NotVectorized(f"the index of {to_text(entry)} must be a number, or the sum's index plus a number")
        count = within.count if following > start else None
        return slice(start, start + (1 if count is None else count)), count

    def _term(self, node: Node, within: Sum) -> Node:
        if (entry := self.statement.entry(node)) and not self._rank(node):
            rows, count = self._rows(entry, within, self.shapes.first.get(entry.name, 1))
            if entry.name not in self.places:
                return self._input(within, count, Input(node, self._array(entry.name)[rows]))
            start = self.places[entry.name].start
            place = slice(start + rows.start, start + rows.stop)
            return self._input(within, count, Input(node, place=place, variable=entry.name))
        if entry and not within.index:
            row = self._array(entry.name)[whole_number(entry.index, {}) - 1]
            return self._input(within, len(row), Input(node, row))
        match node:
            case t.Name(name) if name == within.index:
                indices = np.arange(within.first, within.first + (within.count or 0), dtype=float)
                return self._input(within, None, Input(node, indices))
            case t.Name(name) if name in self.places and not (within.index and self._rank(node)):
                length = self.shapes.length(name) if self._rank(node) else None
                return self._input(within, length, Input(node, place=self.places[name], variable=name))
            case t.Name(name) if self._rank(node) == 1 and not within.index:
                return self._input(within, len(self._array(name)), Input(node, self._array(name)))
            case t.Group((inner,)):
                return self._term(inner, within)
            case t.Product(factors) if (mapped := self._mapped(factors, within)) is not None:
                return mapped
            case t.Product(factors) if sum(self._rank(factor) > 0 for factor in factors) > 1:
                raise _not_a_summand(node, within)
            case t.Name() | t.Indexed() | t.IndexSum() | t.Norm() | t.Transpose() if self._rank(node) or node.branches:
                raise _not_a_summand(node, within)
        return t.map_children(node, lambda child: self._term(child, within))

    def _mapped(self, factors: tuple[Node, ...], within: Sum) -> Node | None:
        """A product that holds X w, x_i^T w or w^T x_i."""
        arrays = [factor for factor in factors if self._rank(factor)]
        bare = [factor.of if isinstance(factor, t.Transpose) else factor for factor in arrays]
        vector = next((each for each in bare if isinstance(each, t.Name) and each.name in self.shapes.last), None)
        if len(arrays) != 2 or not isinstance(vector, t.Name):
            return None
        place = 1 - bare.index(vector)
        other, count = bare[place], None
        is_outer = isinstance(arrays[1], t.Transpose) and not isinstance(arrays[0], t.Transpose)
        if (entry := self.statement.entry(other)) and not is_outer:
            rows, count = self._rows(entry, within, 1)
            matrix, transposed = self._array(entry.name)[rows], other
        elif isinstance(other, t.Name) and self._rank(other) == 2 and not within.index:
            is_turned = isinstance(arrays[place], t.Transpose) != (place == 1)  # w^T A has the entries of A^T w
            arrays = [t.Transpose(other) if is_turned else other, vector]
            matrix = self._array(other.name).T if is_turned else self._array(other.name)
            count, transposed = len(matrix), other if is_turned else t.Transpose(other)
        else:
            return None
        new = Input(t.Product(tuple(arrays)), place=self.places[vector.name], variable=vector.name)
        scalars = [self._term(factor, within) for factor in factors if not self._rank(factor)]
        return t.product([*scalars, self._input(within, count, replace(new, matrix=matrix, transposed=transposed))])


def _not_a_summand(node: Node, within: Sum) -> NotVectorized:
    return NotVectorized(
        f"{to_text(node)} cannot be vectorized inside {to_text(within.written)}: "
        f"a summand may hold w_i, w_{{i+1}}, y_i and x_i^T w"
    )


def is_linear_index(index: Node) -> bool:
    return all(isinstance(node, t.Name | t.Number | t.Sum | t.Negative) for node in t.walk(index))

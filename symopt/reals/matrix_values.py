"""The value of a checked formula in vectors and matrices: exact rationals, and balls where it is transcendental."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from typing import Any

from flint import arb, arb_mat, fmpq, fmpq_mat

from symopt.evidence import Unsettled
from symopt.notation import tree as t
from symopt.notation.functions import KNOWN
from symopt.notation.matrices.dimensions import Size
from symopt.notation.tree import Node
from symopt.reals.bounds import balls
from symopt.reals.bounds.balls import Uncertain, Undefined, Value

Grid = list[list[Value]]  # its rows. A number is 1×1, and a vector one column.
MOST_TERMS = 10_000  # of a sum, with those of the sums within it
LARGEST_POWER = 64  # of a matrix


@dataclass(frozen=True, eq=False)
class Instance:
    """Values for the letters. Its methods raise `Undefined`, or `Uncertain` at the precision that holds."""

    sizes: Mapping[str, int]  # and the indices of the sums that are under way
    values: Mapping[str, Grid]
    repeats: int = 1  # how often the sums that are under way take what is evaluated

    def having(self, values: Mapping[str, Grid]) -> Instance:
        return replace(self, values={**self.values, **values})

    def at(self, index: str, place: int, count: int = 1) -> Instance:
        return type(self)({**self.sizes, index: place}, self.values, self.repeats * count)

    def length(self, size: Size | None) -> int:
        if isinstance(size, str) and size not in self.sizes:
            raise Undefined
        return self.sizes[size] if isinstance(size, str) else size or 1

    def value(self, node: Node) -> Grid:
        match node:
            case t.Name(name):
                return [[self.number(self.sizes[name])]] if name in self.sizes else self.values[name]
            case t.Product(factors):
                return reduce(self.product, map(self.value, factors))
            case t.Transpose(of):
                return transposed(self.value(of))
            case t.Sum(terms):
                return entrywise(self.total, [*map(self.value, terms)])
            case t.Indexed(name, index):
                rows, place = self.values.get(name) or self.values[name.upper()], self._whole(index)
                if not 1 <= place <= len(rows):
                    raise Undefined
                return [[entry] for entry in rows[place - 1]]
            case t.IndexSum(body, index, first, last):
                if len(places := range(self._whole(first), self._whole(last) + 1)) * self.repeats > MOST_TERMS:
                    raise Unsettled("a sum in it has more than #1 terms", str(MOST_TERMS))
                summands = [self.at(index, place, len(places)).value(body) for place in places]
                return entrywise(self.total, summands or [[[self.number(0)]]])
            case t.Identity(size):
                return self._diagonal([self.number(1)] * self.length(size))
            case t.Ones(size):
                return [[self.number(1)] for _ in range(self.length(size))]
            case t.Norm(of, order):
                return [[self._norm(entries(self.value(of)), order)]]
            case t.Cases():
                return self.chosen(node)
            case t.Call(name, arguments) if name not in KNOWN:
                return self._operation(name, [*map(self.value, arguments)])
        template, varying = _template(node)
        parts = [*map(self.value, varying)]
        if isinstance(node, t.Power) and varying == (node.base,) and min(len(parts[0]), len(parts[0][0])) > 1:
            return self._power(parts[0], int(t.rational(node.exponent) or 0))
        return entrywise(self.function(template), parts)

    def holds(self, condition: Node) -> bool:
        """In every entry; for `!=`, in at least one."""
        if isinstance(condition, t.Joined):
            return (any if condition.by == "or" else all)(map(self.holds, condition.items))
        if not isinstance(condition, t.Relation):
            raise Unsettled("#1 is not a condition", condition)
        return all(self._is_related(*link) for link in links(condition))

    def _is_related(self, left: Node, sign: str, right: Node) -> bool:
        if sign == "in" and isinstance(right, t.Group):
            options = [self.value(each)[0][0] for each in right.items]
            return all(any(each == option for option in options) for each in entries(self.value(left)))
        if sign not in balls.HOLDS_FOR:
            raise Unsettled("#1 is not a condition", t.Relation((left, right), (sign,)))
        gaps = entries(self.value(t.Sum((left, t.Negative(right)))))
        return (any if sign == "!=" else all)(balls.sign_of(gap) in balls.HOLDS_FOR[sign] for gap in gaps)

    def product(self, left: Grid, right: Grid) -> Grid:
        if len(left) == len(left[0]) == 1 or len(right) == len(right[0]) == 1:
            return entrywise(self.times, [left, right])
        columns = transposed(right)
        return [[self.inner(row, column) for column in columns] for row in left]

    def _whole(self, node: Node) -> int:
        value = Instance(self.sizes, {}).value(node)[0][0] if t.names(node) <= self.sizes.keys() else None
        if not isinstance(value, fmpq) or value.q != 1:
            raise Undefined
        return int(value.p)

    def _diagonal(self, along: Sequence[Value]) -> Grid:
        zero = self.number(0)
        return [[zero] * place + [entry] + [zero] * (len(along) - place - 1) for place, entry in enumerate(along)]

    def _norm(self, of: list[Value], order: str) -> Value:
        if order in ("2", "F"):
            return self.function(t.Root(_SLOT))(self.inner(of, of))
        sizes = [*map(self.function(t.Call("abs", (_SLOT,))), of)]
        larger = self.function(t.Call("max", (_SLOT, t.Name("1"))))
        return self.total(*sizes) if order == "1" else reduce(larger, sizes)

    def _power(self, base: Grid, exponent: int) -> Grid:
        if abs(exponent) > LARGEST_POWER:
            raise Unsettled("a matrix in it has a power above #1", str(LARGEST_POWER))
        factors = [self.inverse(base) if exponent < 0 else base] * abs(exponent)
        return reduce(self.product, factors) if factors else self._diagonal([self.number(1)] * len(base))

    def _operation(self, name: str, arguments: list[Grid]) -> Grid:
        of = arguments[0]
        match name:
            case "odot":
                return reduce(lambda left, right: entrywise(self.times, [left, right]), arguments)
            case "tr":
                return [[self.total(*(row[place] for place, row in enumerate(of)))]]
            case "diag" if min(len(of), len(of[0])) == 1:
                return self._diagonal(entries(of))
            case "diag":
                return [[row[place]] for place, row in enumerate(of)]
            case "mean":
                return [[self.times(self.total(*column), self.number(fmpq(1, len(of))))] for column in transposed(of)]
            case "median":
                return [[self.median(entries(of))]]
            case "det":
                return [[self.determinant(of)]]
        return self.pseudoinverse(of)

    # The arithmetic of entries.

    def number(self, value: int | fmpq) -> Value:
        return fmpq(value)

    def total(self, *terms: Value) -> Value:
        return sum(terms[1:], terms[0])

    def times(self, left: Value, right: Value) -> Value:
        return left * right

    def inner(self, left: Sequence[Value], right: Sequence[Value]) -> Value:
        return sum(map(operator.mul, left, right))

    def function(self, template: Node) -> Callable[..., Value]:
        """Its arguments are named 0, 1, ... in the template."""
        return _function(template)

    def chosen(self, cases: t.Cases) -> Grid:
        place = next((n for n, each in enumerate(cases.conditions) if self.holds(each)), len(cases.conditions))
        if place == len(cases.values):
            raise Undefined
        return self.value(cases.values[place])

    def median(self, of: list[Value]) -> Value:
        ordered = sorted(_exact([of]).entries())
        return (ordered[(len(of) - 1) // 2] + ordered[len(of) // 2]) / 2

    def determinant(self, of: Grid) -> Value:
        return (fmpq_mat(of) if is_exact(of) else arb_mat(of)).det()

    def inverse(self, of: Grid) -> Grid:
        try:
            return list((fmpq_mat(of) if is_exact(of) else arb_mat(of)).inv().tolist())
        except ZeroDivisionError:
            raise Undefined if is_exact(of) else Uncertain from None

    def pseudoinverse(self, of: Grid) -> Grid:
        """With the rows R that span those of A, it is R^T (R A^T A R^T)^-1 R A^T."""
        matrix = _exact(of)
        reduced, rank = matrix.rref()
        if not rank:
            return transposed(of)
        span = fmpq_mat(reduced.tolist()[:rank]).transpose()
        image = matrix * span
        return list((span * (image.transpose() * image).inv() * image.transpose()).tolist())


_SLOT = t.Name("0")


def _exact(grid: Grid) -> Any:
    if not is_exact(grid):
        raise Uncertain
    return fmpq_mat(grid)


def is_exact(grid: Grid) -> bool:
    return not any(isinstance(entry, arb) for entry in entries(grid))


def entries(grid: Grid) -> list[Value]:
    return [entry for row in grid for entry in row]


def transposed(grid: Grid) -> Grid:
    return [*map(list, zip(*grid, strict=True))]


def entrywise(function: Callable[..., Value], grids: Sequence[Grid]) -> Grid:
    """A number among them stands in every entry."""
    rows, columns = max(((len(each), len(each[0])) for each in grids), default=(1, 1))
    if rows == columns == 1:
        return [[function(*[each[0][0] for each in grids])]]
    spread = [[each[0] * columns] * rows if len(each) == len(each[0]) == 1 else each for each in grids]
    return [[*map(function, *alike)] for alike in zip(*spread, strict=True)]


def links(relation: t.Relation) -> Iterator[tuple[Node, str, Node]]:
    return zip(relation.members, relation.signs, relation.members[1:], strict=False)


@lru_cache(maxsize=4096)
def _template(node: Node) -> tuple[Node, tuple[Node, ...]]:
    """The top of the tree as a function of one number for each part that varies, and those parts."""
    varying: list[Node] = []

    def slot(part: Node) -> Node:
        if part == t.E or t.rational(part) is not None:
            return part
        varying.append(part)
        return t.Name(str(len(varying) - 1))

    return t.map_children(node, slot), tuple(varying)


@lru_cache(maxsize=1024)
def _function(template: Node) -> Callable[..., Value]:
    evaluate, slots = balls.evaluator(template), [str(n) for n in range(len(template.parts))]
    return lambda *arguments: evaluate(dict(zip(slots, arguments, strict=False)))


def differ(left: Grid, right: Grid) -> bool:
    """Whether they are proved to."""
    return any(entries(entrywise(operator.ne, [left, right])))


def as_tree(grid: Grid, digits: int = 6) -> Node:
    """To show."""
    shown = [
        t.number(balls.fraction(each))
        if isinstance(each, fmpq) and each.height_bits() < 32
        else t.decimal(balls.decimal(each, digits) if each != 0 else "0")
        for each in entries(grid)
    ]
    return t.Matrix(tuple(shown), len(grid[0])) if shown[1:] else shown[0]

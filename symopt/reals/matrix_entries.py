"""A formula in vectors and matrices, written out entry by entry on an instance whose variables stay letters."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from flint import fmpq

from symopt.evidence import Unsettled
from symopt.notation import tree as t
from symopt.notation.tree import Node
from symopt.reals.bounds import balls
from symopt.reals.bounds.balls import Undefined
from symopt.reals.matrix_values import Grid, Instance, entries, entrywise, links

LARGEST_EXPANDED = 4  # of a matrix of formulas whose determinant is taken
_NUMBERS = Instance({}, {})


@dataclass(frozen=True, eq=False)
class WrittenOut(Instance):
    """Every entry is a tree. Arithmetic on rationals is carried out."""

    @classmethod
    def of(cls, instance: Instance, letters: Mapping[str, Grid]) -> WrittenOut:
        return cls(instance.sizes, {name: _trees(grid) for name, grid in instance.values.items()} | dict(letters))

    def conditions(self, condition: Node) -> Node:
        if isinstance(condition, t.Joined):
            return t.Joined(tuple(map(self.conditions, condition.items)), "or" if condition.by == "or" else "and")
        assert isinstance(condition, t.Relation)
        return t.Joined(tuple(self._related(*link) for link in links(condition)), "and")

    def _related(self, left: Node, sign: str, right: Node) -> Node:
        if sign not in balls.HOLDS_FOR:
            raise Unsettled("#1 cannot be written out", t.Relation((left, right), (sign,)))
        related = entrywise(lambda *sides: t.Relation(sides, (sign,)), [self.value(left), self.value(right)])
        return t.Joined(tuple(entries(related)), "or" if sign == "!=" else "and")

    def number(self, value: int | fmpq) -> Node:
        return t.number(balls.fraction(fmpq(value)))

    def total(self, *terms: Node) -> Node:
        return _folded(t.total([term for term in terms if term != t.ZERO]))

    def times(self, left: Node, right: Node) -> Node:
        if t.ZERO in (left, right) and all(t.rational(each) is not None or not each.parts for each in (left, right)):
            return t.ZERO
        return _folded(t.product([each for each in (left, right) if each != t.ONE]))

    def inner(self, left: Sequence[Node], right: Sequence[Node]) -> Node:
        return self.total(*map(self.times, left, right))

    def function(self, template: Node) -> Callable[..., Node]:
        def applied(*arguments: Node) -> Node:
            match t.substitute(template, {str(place): each for place, each in enumerate(arguments)}):
                case t.Power(t.Root(t.Sum(terms) as squares, 2), t.TWO) if all(map(_is_a_square, terms)):
                    return squares
                case other:
                    return _folded(other)

        return applied

    def chosen(self, cases: t.Cases) -> Grid:
        conditions = tuple(map(self.conditions, cases.conditions))
        return entrywise(lambda *values: t.Cases(values, conditions), [*map(self.value, cases.values)])

    def median(self, of: list[Node]) -> Node:
        return self.number(_NUMBERS.median(_rationals([of])[0]))

    def determinant(self, of: Grid) -> Node:
        if _is_rational(of):
            return self.number(_NUMBERS.determinant(_rationals(of))) if of else t.ONE
        if len(of) > LARGEST_EXPANDED:
            raise Unsettled("a matrix of formulas in it is too large to invert")
        return self.inner(of[0], [self._cofactor(of, 0, column) for column in range(len(of))])

    def inverse(self, of: Grid) -> Grid:
        if _is_rational(of):
            return _trees(_NUMBERS.inverse(_rationals(of)))
        if (determinant := self.determinant(of)) == t.ZERO:
            raise Undefined
        places = range(len(of))
        return [[t.Quotient(self._cofactor(of, column, row), determinant) for column in places] for row in places]

    def pseudoinverse(self, of: Grid) -> Grid:
        return _trees(_NUMBERS.pseudoinverse(_rationals(of)))

    def _cofactor(self, of: Grid, row: int, column: int) -> Node:
        minor = self.determinant([each[:column] + each[column + 1 :] for each in of[:row] + of[row + 1 :]])
        return _folded(t.Negative(minor)) if (row + column) % 2 else minor


def _is_a_square(node: Node) -> bool:
    return isinstance(node, t.Number) or (isinstance(node, t.Product) and node.factors == node.factors[:1] * 2)


def _folded(node: Node) -> Node:
    return node if (value := t.rational(node)) is None else t.number(value)


def _is_rational(grid: Grid) -> bool:
    return all(t.rational(each) is not None for each in entries(grid))


def _rationals(grid: Grid) -> Grid:
    if not _is_rational(grid):
        raise Unsettled("it cannot be written out entry by entry")
    return [[balls.exact(t.rational(each) or 0) for each in row] for row in grid]


def _trees(grid: Grid) -> Grid:
    return [[t.number(balls.fraction(each)) for each in row] for row in grid]

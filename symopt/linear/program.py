"""A linear program in exact rationals, and the certificates that settle it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from symopt.notation import tree as t
from symopt.notation.tree import Node

Values = Mapping[str, Fraction]
LARGEST_BY_HAND = 10**7


@dataclass(frozen=True)
class Affine:
    weights: Values = field(default_factory=dict)  # none is zero
    constant: Fraction = Fraction(0)

    def __add__(self, other: Affine) -> Affine:
        return combination([(Fraction(1), self), (Fraction(1), other)])

    def __sub__(self, other: Affine) -> Affine:
        return combination([(Fraction(1), self), (Fraction(-1), other)])

    def __mul__(self, scale: Fraction | int) -> Affine:
        return combination([(Fraction(scale), self)])

    def along(self, direction: Values) -> Fraction:
        return sum((weight * direction.get(name, 0) for name, weight in self.weights.items()), Fraction(0))

    def at(self, point: Values) -> Fraction:
        return self.along(point) + self.constant

    @property
    def tree(self) -> Node:
        def term(name: str, weight: Fraction) -> Node:
            size = t.Name(name) if abs(weight) == 1 else t.product([t.number(abs(weight)), t.Name(name)])
            return t.Negative(size) if weight < 0 else size

        terms = [term(*item) for item in self.weights.items()]
        if self.constant > 0 and all(weight < 0 for weight in self.weights.values()):
            return t.total([t.number(self.constant), *terms])
        return t.total([*terms, t.number(self.constant)] if self.constant else terms)


def variable(name: str) -> Affine:
    return Affine({name: Fraction(1)})


def constant(value: Fraction | int) -> Affine:
    return Affine({}, Fraction(value))


def combination(parts: Iterable[tuple[Fraction, Affine]]) -> Affine:
    weights: dict[str, Fraction] = {}
    total = Fraction(0)
    for scale, part in parts:
        total += scale * part.constant
        for name, weight in part.weights.items() if scale else ():
            weights[name] = weights.get(name, 0) + scale * weight
    return Affine({name: weight for name, weight in weights.items() if weight}, total)


@dataclass(frozen=True)
class Row:
    """`side relation 0`."""

    side: Affine
    relation: str = ">="  # >= > =

    def holds(self, point: Values) -> bool:
        """A strict row counts as weak here."""
        return self.side.at(point) == 0 if self.relation == "=" else self.side.at(point) >= 0

    @property
    def tree(self) -> Node:
        flip = -1 if next(iter(self.side.weights.values()), 0) < 0 else 1
        sign = self.relation.replace(">", "<") if flip < 0 else self.relation
        return t.Relation(((Affine(self.side.weights) * flip).tree, t.number(-flip * self.side.constant)), (sign,))


@dataclass(frozen=True)
class Program:
    """Minimize the objective. No variable has a sign unless a row gives it one."""

    variables: tuple[str, ...]
    objective: Affine
    rows: tuple[Row, ...]

    @property
    def is_short(self) -> bool:
        """Whether its numbers are ones to work with by hand."""
        sides = (self.objective, *(row.side for row in self.rows))
        numbers = (each for side in sides for each in (*side.weights.values(), side.constant))
        return all(abs(each.numerator) * each.denominator <= LARGEST_BY_HAND for each in numbers)

    def allows(self, point: Values) -> bool:
        return all(row.holds(point) for row in self.rows)

    def combined(self, multipliers: tuple[Fraction, ...]) -> Affine | None:
        """The weighted sum of the rows, which is never negative on the feasible set; None for a wrong sign."""
        pairs = list(zip(multipliers, self.rows, strict=True))
        is_valid = all(multiplier >= 0 or row.relation == "=" for multiplier, row in pairs)
        return combination((multiplier, row.side) for multiplier, row in pairs) if is_valid else None


@dataclass(frozen=True)
class Optimal:
    point: Values
    multipliers: tuple[Fraction, ...]

    def proves(self, program: Program) -> bool:
        gap = program.objective - constant(program.objective.at(self.point))
        return program.allows(self.point) and program.combined(self.multipliers) == gap


@dataclass(frozen=True)
class Unbounded:
    point: Values
    ray: Values

    def proves(self, program: Program) -> bool:
        stays = all(Row(Affine(row.side.weights), row.relation).holds(self.ray) for row in program.rows)
        return program.allows(self.point) and stays and program.objective.along(self.ray) < 0


@dataclass(frozen=True)
class Infeasible:
    multipliers: tuple[Fraction, ...]

    def proves(self, program: Program) -> bool:
        total = program.combined(self.multipliers)
        return total is not None and not total.weights and total.constant < 0


Certificate = Optimal | Unbounded | Infeasible

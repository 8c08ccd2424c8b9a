"""The real line cut into points and open intervals, on each of which a function has one smooth formula."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import sympy as sp
from sympy import Expr, Symbol

from symopt.evidence import Unsettled
from symopt.reals.bounds import float_intervals
from symopt.reals.bounds.balls import HOLDS_FOR
from symopt.reals.conditions import Condition, Constraint, from_boolean, natural_domain
from symopt.reals.exact.constants import Signs
from symopt.reals.kinks import Kink, cusps, kinks
from symopt.reals.line.sets import REALS, Interval, PointSet, cut
from symopt.reals.line.zeros import zeros

Piece = tuple[Interval, Expr]


def _require_real(condition: Condition) -> None:
    if condition.expr.has(sp.I, sp.zoo, sp.nan):
        raise Unsettled("a condition has no real value")


@dataclass(frozen=True)
class Line:
    x: Symbol
    signs: Signs

    def value(self, expr: Expr, at: Expr) -> Expr:
        return self.signs.value_at(expr, {self.x: at})

    def zeros(self, expr: Expr, cell: Interval) -> PointSet:
        if cell.is_point:
            return PointSet([cell.low] if self.signs.is_zero(self.value(expr, cell.low)) else [])
        return zeros(expr, self.x, cell, self.signs)

    def inside(self, cell: Interval) -> list[Condition]:
        return [Condition(gap, ">") for gap in (self.x - cell.low, cell.high - self.x) if not gap.has(sp.oo)]

    def domain(self, constraints: Iterable[Constraint], within: Iterable[Interval] = (REALS,)) -> list[Interval]:
        """The cells on which the constraints hold."""
        cells, constraints = list(within), list(constraints)
        for each in (c for c in constraints if isinstance(c, Condition)):
            _require_real(each)
        needs = ((*natural_domain(c.expr, (self.x,)), c) if isinstance(c, Condition) else (c,) for c in constraints)
        for constraint in dict.fromkeys(itertools.chain.from_iterable(needs)):
            cells = [part for cell in cells for part, holds in self._partition(constraint, cell) if holds]
        return cells

    def _partition(self, constraint: Constraint, cell: Interval) -> list[tuple[Interval, bool]]:
        if isinstance(constraint, Condition):
            _require_real(constraint)
            return [(part, sign in HOLDS_FOR[constraint.relation]) for part, sign in self.signed(constraint.expr, cell)]
        parts = [(cell, False)]
        for option in constraint.options:
            parts = [
                new for part, holds in parts for new in ([(part, True)] if holds else self._all_hold(option, part))
            ]
        return parts

    def _all_hold(self, constraints: Iterable[Constraint], cell: Interval) -> list[tuple[Interval, bool]]:
        parts = [(cell, True)]
        for each in constraints:
            parts = [
                new for part, holds in parts for new in (self._partition(each, part) if holds else [(part, False)])
            ]
        return parts

    def signed(self, expr: Expr, cell: Interval) -> Iterator[tuple[Interval, int]]:
        """The cell cut where the expression, which is defined on it, changes its sign."""
        for part, formula in self.pieces(expr, cell):
            if part.is_point or not formula.has(self.x):
                yield part, self.signs.sign(formula)
            elif sign := float_intervals.span(formula, {self.x: part.span}).sign:
                yield part, sign
            else:
                yield from self.signed_by(formula, part, self.zeros(formula, part))

    def signed_by(self, formula: Expr, cell: Interval, found: PointSet) -> list[tuple[Interval, int]]:
        if found.sequences:
            raise Unsettled("#1 changes its sign infinitely often", formula)
        if found.intervals:
            return [(cell, 0)]
        parts = cut(cell, found.points)
        return [(part, 0 if part.is_point else self.signs.sign(self.value(formula, part.sample))) for part in parts]

    def pieces(self, expr: Expr, cell: Interval) -> Iterator[Piece]:
        """A smooth formula for each open part of the cell, and the value at each point between them."""
        if cell.is_point:
            yield cell, self.value(expr, cell.low)
            return
        own = [kink for kink in kinks(expr) if kink.node.has(self.x)]
        if not own:
            yield from self._without_cusps(expr, cell)
            return
        outermost = own[-1]  # what it holds may be defined only on its own branch
        for part, formula in self._branches(outermost, cell):
            yield from self.pieces(expr if part.is_point else outermost.resolved(expr, formula), part)

    def _branches(self, kink: Kink, cell: Interval) -> list[Piece]:
        if kink.has_cases:
            parts = self._all_hold(from_boolean(kink.node.args[0][1]), cell)
            return [(part, kink.case(holds)) for part, holds in parts]
        return [(part, kink.branch(sign)) for part, sign in self.signed(kink.first_switch, cell)]

    def _without_cusps(self, expr: Expr, cell: Interval) -> list[Piece]:
        points: list[Expr] = []
        for formula in (cusp for cusp in cusps(expr) if cusp.has(self.x)):
            found = self.zeros(formula, cell)
            if not found.is_finite:
                raise Unsettled("#1 is zero at infinitely many points", formula)
            points += found.points
        return [
            (part, self.value(expr, part.low) if part.is_point else expr)
            for part in cut(cell, self.signs.ordered(points))
        ]

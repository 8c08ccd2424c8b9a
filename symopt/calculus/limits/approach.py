"""A variable on its way to a place, and the proved facts about formulas along that way."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

import sympy as sp
from sympy import Expr, Symbol

from symopt.caching import cached_property
from symopt.evidence import Phrase, Unsettled, maths
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.notation.symbolic import to_sympy
from symopt.notation.tree import Node
from symopt.reals.bounds.balls import HOLDS_FOR, Uncertain, Undefined
from symopt.reals.conditions import Condition, Constraint
from symopt.reals.exact.constants import OpenSign, Signs, vanishes
from symopt.reals.kinks import BRANCHING
from symopt.reals.line.limits import End, final_sign, is_nonzero, limit

SIDES = {-1: "left", 1: "right"}


def is_infinite(value: Expr | None) -> bool:
    return value in (sp.oo, -sp.oo)


def sides_of(at: Expr, side: int = 0) -> tuple[int, ...]:
    if is_infinite(at):
        return (-1,) if at == sp.oo else (1,)
    return (side,) if side else (-1, 1)


@dataclass(frozen=True)
class Approach:
    """A fact is None where it differs between the sides, or is not established."""

    x: Symbol
    at: Expr
    sides: tuple[int, ...]
    signs: Signs
    is_wary: bool = False  # a fact that fails where a formula in the parameters is 0 raises `OpenSign`

    @property
    def is_far(self) -> bool:
        return is_infinite(self.at)

    @property
    def side(self) -> int:
        """As it is written."""
        return 0 if self.is_far else sum(self.sides)

    @cached_property
    def each_side(self) -> list[Approach]:
        return [replace(self, sides=(side,)) for side in self.sides]

    @property
    def curve(self) -> dict[Symbol, Expr]:
        """Of its first side."""
        return {self.x: End(self.at, self.sides[0]).path()}

    @property
    def shown(self) -> Phrase:
        return maths("#1 → #2", self.x, maths("{#1}" + {-1: "⁻", 0: "", 1: "⁺"}[self.side], self.at))

    def of(self, tree: Node) -> t.Limit:
        return t.Limit(tree, (self.x.name,), as_tree(self.at), self.side)

    def moves(self, tree: Node) -> bool:
        return self.x.name in t.names(tree)

    def limit(self, expr: Expr) -> Expr:
        """From its first side. Raises `Unsettled` where it oscillates."""
        return _limit(self.each_side[0], expr)

    def value(self, formula: Expr | Node) -> Expr | None:
        return _value(self, formula)

    def sign(self, expr: Expr) -> int | None:
        sign = self._common(lambda way: sp.Integer(final_sign(expr, way.curve, self.signs)))
        return None if sign is None else int(sign)

    @staticmethod
    def agree(a: Expr, b: Expr) -> bool:
        return bool(a == b) or (not is_infinite(a) and not is_infinite(b) and vanishes(a - b))

    def differ(self, a: Expr, b: Expr) -> bool:
        """Raises `OpenSign` where that depends on the parameters."""
        return bool(a != b) and (is_infinite(a) or is_infinite(b) or not self.signs.is_zero(a - b))

    def is_finite(self, formula: Expr | Node) -> bool:
        return self.value(formula) not in (None, sp.oo, -sp.oo)

    def is_unbounded(self, formula: Expr | Node) -> bool:
        """Whether its size tends to infinity."""
        expr = _expr(formula)
        if expr.free_symbols - {self.x} and self.value(expr) is None:  # a parameter may leave its sign open
            return self.is_never_zero(expr) and self.value(1 / expr) == 0
        return all(is_infinite(way.value(expr)) for way in self.each_side)

    def is_never_zero(self, expr: Expr) -> bool:
        """Near the place. Its sign may be open."""
        return all(
            way._common(lambda way: sp.Integer(is_nonzero(expr, way.curve, self.signs))) for way in self.each_side
        )

    def is_regular(self, formula: Expr | Node) -> bool:
        """Whether it tends to a number other than 0."""
        return self.is_finite(formula) and self.value(formula) != 0

    def meets(self, constraints: Iterable[Constraint]) -> bool:
        """Whether they hold near the end on its first side, but for isolated points."""
        return all(map(self._meets, constraints))

    def _meets(self, constraint: Constraint) -> bool:
        if not isinstance(constraint, Condition):
            return any(map(self.meets, constraint.options))
        if not constraint.expr.has(self.x):
            return self.signs.holds(constraint.expr, constraint.relation)
        if constraint.relation == "!=" and self._is_one_formula(constraint.expr):
            return not vanishes(constraint.expr)
        return final_sign(constraint.expr, self.curve, self.signs) in HOLDS_FOR[constraint.relation]

    def _is_one_formula(self, expr: Expr) -> bool:
        """A root or an arc may hide a kink, and so be 0 on one side alone."""
        has_roots = any(power.base.has(self.x) and not power.exp.is_Integer for power in expr.atoms(sp.Pow))
        return not has_roots and not expr.has(*BRANCHING, sp.asin, sp.acos, sp.atan)

    def _common(self, fact: Callable[[Approach], Expr]) -> Expr | None:
        try:
            first, *others = map(fact, self.each_side)
        except OpenSign as doubt:
            if self.is_wary and not self.signs.never_zero(doubt.expr):
                raise
            return None
        except (Unsettled, Uncertain, Undefined):
            return None
        return first if all(self.agree(other, first) for other in others) else None


@lru_cache(maxsize=4096)
def _expr(formula: Expr | Node) -> Expr:
    return to_sympy(formula) if isinstance(formula, Node) else formula


@lru_cache(maxsize=4096)
def _value(way: Approach, formula: Expr | Node) -> Expr | None:
    return way._common(lambda side: _limit(side, _expr(formula)))


@lru_cache(maxsize=4096)
def _limit(way: Approach, expr: Expr) -> Expr:
    if not expr.has(way.x):
        return way.signs.tidy(expr)
    if not way.is_far and expr.is_polynomial(way.x):
        return way.signs.tidy(expr.xreplace({way.x: way.at}))
    if not way.is_far and expr.free_symbols | way.at.free_symbols == {way.x} and not expr.has(sp.sign, sp.Piecewise):
        with suppress(Undefined):  # it is continuous wherever it has a value
            return way.signs.tidy(way.signs.value_at(expr, {way.x: way.at}))
    return way.signs.tidy(limit(expr, way.curve, way.signs))

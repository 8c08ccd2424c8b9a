"""An equation in one unknown, and what a move makes of it."""

from __future__ import annotations

from dataclasses import dataclass

import sympy as sp
from sympy import Expr, Symbol

from symopt.caching import cached_property
from symopt.evidence import Phrase
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.notation.tree import Node
from symopt.reals.exact.constants import Signs
from symopt.reals.line.sets import K


@dataclass(frozen=True)
class Equation:
    left: Expr
    right: Expr = sp.S.Zero

    @cached_property
    def expr(self) -> Expr:
        """What must be 0."""
        return self.left - self.right if self.right != 0 else self.left

    @property
    def tree(self) -> Node:
        return t.Relation((as_tree(self.left), _with_turns_last(self.right)), ("=",))

    def replaced(self, values: dict[Expr, Expr]) -> Equation:
        return Equation(self.left.xreplace(values), self.right.xreplace(values))


@dataclass(frozen=True)
class Unknown:
    x: Symbol
    signs: Signs  # of the parameters

    def has_solved(self, equation: Equation) -> bool:
        return equation.left == self.x and not equation.right.has(self.x)


@dataclass(frozen=True)
class Rewritten:
    """Every solution of the equation solves one of the options."""

    rule: str
    options: tuple[Equation, ...]
    note: Phrase | None = None
    shown: Node | None = None  # a line on the way to the options
    may_gain: bool = False  # an option may have further solutions, so each has to be checked


def _with_turns_last(value: Expr) -> Node:
    start, turns = value.as_independent(K, as_Add=True)
    if start == 0 or turns == 0:
        return as_tree(value)
    return t.Sum((as_tree(start), as_tree(turns)))


def either(options: list[Equation]) -> list[Node]:
    """Values that differ only in one sign are written once, with ±."""
    found, pending = [], list(options)
    while pending:
        first = pending.pop(0)
        twins = (each for each in pending if each.left == first.left and _plus_or_minus(first.right, each.right))
        if twin := next(twins, None):
            pending.remove(twin)
        both = twin and _plus_or_minus(first.right, twin.right)
        found.append(t.Relation((as_tree(first.left), both), ("=",)) if both else first.tree)
    return found


def _plus_or_minus(a: Expr, b: Expr) -> Node | None:
    if a == -b:
        return t.PlusMinus(as_tree(b if a.could_extract_minus_sign() else a))
    if not all(each.has(sp.Pow) and each.is_number for each in (a, b)):
        return None
    centre, gap = sp.expand((a + b) / 2), sp.expand((a - b) / 2)
    if not centre.is_Rational or gap.is_Add:
        return None
    bottom = sp.ilcm(centre.q, gap.as_coeff_Mul()[0].q)
    top = t.Sum((as_tree(centre * bottom), t.PlusMinus(as_tree(abs(gap) * bottom))))
    return top if bottom == 1 else t.Quotient(top, t.number(bottom))


def any_of(trees: list[Node]) -> Node:
    return t.Joined(tuple(trees), "or") if len(trees) > 1 else trees[0]

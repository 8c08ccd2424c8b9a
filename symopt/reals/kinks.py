"""Where an expression may stop being smooth: at a change of formula, or at a cusp."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from dataclasses import dataclass

import sympy as sp
from sympy import Expr
from sympy.logic.boolalg import Boolean

from symopt.notation.symbolic import RealRoot

BRANCHING = (sp.Abs, sp.sign, sp.Max, sp.Min, sp.Piecewise, RealRoot)


@dataclass(frozen=True)
class Kink:
    """A part of an expression that chooses between formulas: one of `BRANCHING`."""

    node: Expr

    @property
    def has_cases(self) -> bool:
        return isinstance(self.node, sp.Piecewise)

    @property
    def switches(self) -> list[Expr]:
        """The choice can change only where one of these is zero."""
        if self.has_cases:
            return [each.lhs - each.rhs for _, condition in self.node.args for each in condition.atoms(sp.Rel)]
        if isinstance(self.node, sp.Max | sp.Min):
            return [a - b for a, b in itertools.combinations(self.node.args, 2)]
        return [self.node.args[0]]

    @property
    def first_switch(self) -> Expr:
        """For a kink without cases."""
        first, *others = self.node.args
        return first - others[0] if isinstance(self.node, sp.Max | sp.Min) else first

    def branch(self, sign: int) -> Expr:
        """What is left of it where its first switch has this sign."""
        node, (first, *others) = self.node, self.node.args
        if isinstance(node, sp.Max | sp.Min):
            winner = first if sign == (1 if isinstance(node, sp.Max) else -1) else others[0]
            return node.func(winner, *others[1:], evaluate=False)
        if isinstance(node, RealRoot):
            return sign * (sign * first) ** (1 / others[0])
        return sign * first if isinstance(node, sp.Abs) else sp.Integer(sign)

    def case(self, first_holds: bool) -> Expr:
        """What is left of its cases inside its domain, given whether the first condition holds."""
        (value, _), *others = self.node.args
        if first_holds or not others:
            return value
        return sp.Piecewise(*others, evaluate=False) if len(others) > 1 else others[0][0]

    def resolved(self, expr: Expr, formula: Expr) -> Expr:
        """The expression with the formula in the kink's place. Inside the domain, a power of 0 is 0."""
        return expr.xreplace({self.node: formula}).replace(lambda e: e.is_Pow and e.base == 0, lambda e: e.base)


def kinks(expr: Expr) -> list[Kink]:
    """Each comes after those that it holds."""
    return [Kink(node) for node in sp.postorder_traversal(expr) if isinstance(node, BRANCHING) and node.free_symbols]


def chosen_case(cases: Expr, holds: Callable[[Expr, str], bool]) -> Expr | None:
    """The formula of the first case that applies. `holds` tells whether a formula has a relation to 0."""

    def is_true(condition: Boolean) -> bool:
        if condition.is_Relational:
            return holds(condition.lhs - condition.rhs, condition.rel_op.replace("==", "="))
        if isinstance(condition, sp.And | sp.Or):
            return (all if isinstance(condition, sp.And) else any)(map(is_true, condition.args))
        return bool(condition)

    # SymPy writes a condition that has cases of its own as an if-then-else.
    return next((value for value, condition in cases.args if is_true(sp.to_nnf(condition, simplify=False))), None)


def cusps(expr: Expr) -> list[Expr]:
    """Where one of these is zero, a formula with no kink may still have no derivative."""
    bases = [power.base for power in expr.atoms(sp.Pow) if not power.exp.is_Integer]
    arcs = [1 - arc.args[0] ** 2 for arc in expr.atoms(sp.asin, sp.acos)]
    found = [*bases, *arcs, *(arc.args[0] - 1 for arc in expr.atoms(sp.acosh))]
    return sorted({each for each in found if each.free_symbols}, key=sp.default_sort_key)

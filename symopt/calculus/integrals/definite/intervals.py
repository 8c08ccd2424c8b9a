"""A function on the interval over which it is integrated, cut where it has no value or changes its formula."""

from __future__ import annotations

from dataclasses import dataclass

from sympy import Expr, Symbol

from symopt.caching import cached_property
from symopt.calculus.integrals.definite.fundamental import value_at
from symopt.calculus.integrals.notation import over
from symopt.calculus.profile import Profile
from symopt.evidence import CannotBeAsked, say
from symopt.notation.prose import plain
from symopt.notation.symbolic import RealRoot
from symopt.notation.tree import Node
from symopt.reals.kinks import kinks
from symopt.reals.line.cells import Piece
from symopt.reals.line.limits import End
from symopt.reals.line.sets import Interval, merged
from symopt.reals.problem import Problem


@dataclass(frozen=True)
class Definite:
    problem: Problem
    cell: Interval  # with its ends in rising order
    digits: int

    @property
    def x(self) -> Symbol:
        return self.problem.variables[0]

    @property
    def label(self) -> Node:
        return over(self.problem.tree, self.x, self.cell.low, self.cell.high)

    @cached_property
    def profile(self) -> Profile:
        return Profile(self.problem, self.cell)

    @cached_property
    def has_branches(self) -> bool:
        return any(not isinstance(kink.node, RealRoot) and kink.node.has(self.x) for kink in kinks(self.problem.expr))

    @cached_property
    def pieces(self) -> list[Piece]:
        """On each the function is continuous, with one formula."""
        profile, compare = self.profile, self.problem.signs.compare
        cells = merged(profile.line.domain(self.problem.natural, profile.stated))
        stops = [self.cell.low, *(end for cell in cells for end in (cell.low, cell.high)), self.cell.high]
        for low, high in zip(stops[::2], stops[1::2], strict=True):
            if compare(low, high):
                refusal = say("#1 is not defined on #2", self.problem.symbol, Interval(low, high))
                raise CannotBeAsked(f"on: {plain(refusal)}", ": choose an interval within its domain")
        return profile.open_pieces if self.has_branches else [(cell, self.problem.expr) for cell in cells]

    @cached_property
    def improper_ends(self) -> list[tuple[Expr, End]]:
        ends = ((formula, end) for cell, formula in self.pieces for end in cell.ends)
        return [
            (formula, end) for formula, end in ends if value_at(formula, self.x, end.at, self.problem.signs) is None
        ]

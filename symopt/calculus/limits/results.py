"""The value of a limit."""

from __future__ import annotations

from dataclasses import dataclass, field

from sympy import Expr

from symopt.evidence import Phrase, Result, maths, say
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.reals.problem import Point, Problem


@dataclass(frozen=True, kw_only=True)
class Limit(Result):
    label: t.Limit
    value: Expr | None  # a number, or plus or minus infinity; None where there is no limit
    paths: tuple[Limit, ...] = field(default=(), repr=False)  # along which it differs, in several variables

    @property
    def tree(self) -> t.Node | None:
        return None if self.value is None else as_tree(self.value)

    @property
    def answer(self) -> Phrase:
        return say("#1 does not exist.", self.label) if self.value is None else maths("#1 = #2", self.label, self.value)


def label_of(problem: Problem, at: Point, side: int = 0) -> t.Limit:
    names = tuple(x.name for x in problem.variables)
    return t.Limit(t.applied(problem.name, names), names, as_tree(at), side)

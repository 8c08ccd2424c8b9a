"""An antiderivative, with its proof and its worked solution."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import sympy as sp
from sympy import Expr

from symopt.calculus.integrals.notation import integral
from symopt.calculus.integrals.proof import proved_breaks
from symopt.evidence import InputError, Phrase, Result, Unsettled, equation, maths, step
from symopt.notation import tree as t
from symopt.notation.from_sympy import from_sympy
from symopt.notation.symbolic import to_sympy
from symopt.notation.tree import Node
from symopt.reals.problem import Problem


class NotElementary(Unsettled):
    """No formula in the usual functions is an antiderivative."""


@dataclass(frozen=True, kw_only=True)
class Antiderivative(Result):
    """It is right on each interval on which the integrand is continuous and none of `breaks` is zero."""

    problem: Problem
    expr: Expr
    tree: Node
    breaks: tuple[Expr, ...] = ()

    @property
    def constant(self) -> Node:
        return _constant(self.problem)

    @property
    def answer(self) -> Phrase:
        whole = integral(self.problem.tree, self.problem.variables[0])
        return maths("#1 = #2", whole, t.Sum((self.tree, self.constant)))


def _constant(problem: Problem) -> Node:
    used = {each.name for each in (*problem.variables, *problem.parameters)}
    return t.Name(next(name for name in ("C", "K", "c", "C_0") if name not in used))


@lru_cache(maxsize=256)
def antiderivative(problem: Problem) -> Antiderivative:
    """In the first variable."""
    x = problem.variables[0]
    found = sp.integrate(problem.expr, x, conds="none").replace(sp.log, lambda inner: sp.log(sp.Abs(inner)))
    try:
        tree = from_sympy(found)
    except InputError:
        raise Unsettled("no antiderivative was found") from None
    breaks = proved_breaks(to_sympy(tree), problem.expr, x, problem.signs.where(*problem.domain))
    line = equation(integral(problem.tree, x), t.Sum((tree, _constant(problem))))
    steps = (step("integral.algorithm", "Computer algebra gives this, and differentiating confirms it:", line),)
    return Antiderivative(problem=problem, expr=to_sympy(tree), tree=tree, breaks=breaks, steps=steps)

"""A student's inequalities as conditions for the solvers. Only this part of reading needs SymPy."""

from __future__ import annotations

import sympy as sp

from symopt.evidence import Unsettled
from symopt.grading.answers import Places, Range
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.notation.symbolic import to_sympy
from symopt.notation.tree import Node
from symopt.reals import domains
from symopt.reals.compare.equality import Where
from symopt.reals.conditions import Condition, Constraint, from_trees
from symopt.reals.exact.constants import CONSTANT_SIGNS, Signs
from symopt.reals.line.cells import Line
from symopt.reals.line.sets import merged
from symopt.reals.signs.positivity import Region

MOST_DEGREE = 24


def _degree(node: Node) -> float:
    inner = [_degree(child) for child in t.children(node)]
    if isinstance(node, t.Power):
        return inner[0] * max(1.0, abs(float(t.rational(node.exponent) or 1))) + inner[1]
    return (
        sum(inner) if isinstance(node, t.Product | t.Quotient) else max(inner, default=float(isinstance(node, t.Name)))
    )


def constraints(conditions: list[Node] | tuple[Node, ...]) -> tuple[Constraint, ...]:
    if any(_degree(condition) > MOST_DEGREE for condition in conditions):
        raise Unsettled("an equation has too high a degree to be solved")
    found = from_trees(need for each in conditions for need in domains.with_requirements(each))
    if any(isinstance(c, Condition) and c.expr.has(sp.I, sp.zoo, sp.nan, sp.oo) for c in found):
        raise Unsettled("a part of it has no real value")
    return found


def _assumed(where: Where) -> Signs:
    return Region(from_trees(where.conditions)) if where.conditions else CONSTANT_SIGNS


def sign_of(formula: Node, where: Where) -> int:
    """For all the values that its letters may take."""
    if _degree(formula) > MOST_DEGREE:
        raise Unsettled("#1 has too high a degree for its sign to be found", formula)
    return _assumed(where).sign(to_sympy(formula))


def on_a_line(conditions: list[Node], x: Node, where: Where) -> Places:
    """Of `where`, only what it says of the parameters is used."""
    signs = _assumed(Where(tuple(each for each in where.conditions if x not in t.walk(each))))
    whole = merged(Line(to_sympy(x), signs).domain(constraints(conditions)))
    return Places(
        ranges=tuple(Range(as_tree(each.low), as_tree(each.high), each.has_low, each.has_high) for each in whole)
    )

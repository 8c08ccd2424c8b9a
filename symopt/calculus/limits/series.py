"""The last resort for a limit: the expansions by which it was proved."""

from __future__ import annotations

import sympy as sp
from sympy import Expr

from symopt.calculus.limits.approach import Approach
from symopt.calculus.limits.forms import Form, Ratio, form_of
from symopt.calculus.limits.routes import Route, written_out
from symopt.evidence import Move, Step, chain, equation, maths, say, step
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.notation.tree import Node
from symopt.reals.line.limits import leading_power


def has_one_expansion(tree: Node, way: Approach) -> bool:
    """Whether its series starts alike on every side."""
    return all(len({_leading_term(part, each) for each in way.each_side}) == 1 for part in Ratio.of(tree).sides)


def by_series(tree: Node, value: Expr, way: Approach) -> list[Step]:
    sides = Ratio.of(tree).sides
    leading = [_leading_term(side, way) for side in sides]
    if form_of(tree, way) in (None, Form.UNSTEADY) or None in leading:
        text = say(
            "No school method was found for this limit. An asymptotic expansion as #1, with a proved bound on its"
            " remainder, gives",
            way.shown,
        )
        return [step("limit.algorithm", text, chain(way.of(tree), value))]
    pairs = [(side, term) for side, term in zip(sides, leading, strict=True) if side != term]
    shown = (equation(side, maths("#1 + …", term)) for side, term in pairs)
    aside = step("limit.series", "Expand in series, up to the first term that does not cancel:", *shown)
    top, bottom = map(as_tree, leading)
    kept = Move("limit.leading", way.of(top if bottom == t.ONE else t.Quotient(top, bottom)), say("keep those terms"))
    return written_out(tree, way, Route((aside, kept, Move("limit.value", as_tree(value)))))


def _leading_term(expr: Expr, way: Approach) -> Expr | None:
    if (found := leading_power(expr, way.curve, way.signs)) is None:
        return None
    coefficient, power = found
    base, sign, power = (way.x, sp.sign(way.at), power) if way.is_far else (way.x - way.at, way.sides[0], -power)
    coefficient = way.signs.tidy(coefficient)
    return coefficient * sign**power * base**power if power.is_Integer else coefficient * (sign * base) ** power

"""What faulty ways of differentiating lead to."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce

import sympy as sp
from sympy import Expr, Symbol

from symopt.calculus.derivatives import differentiation
from symopt.calculus.derivatives.rules import SLIPS, Engine
from symopt.evidence import Phrase, say
from symopt.grading.keys import Mistake
from symopt.notation import tree as t
from symopt.notation.from_sympy import from_sympy
from symopt.notation.symbolic import to_sympy
from symopt.notation.tree import Node
from symopt.reals.exact.polynomials import coefficients, derivative
from symopt.reals.problem import Point, Problem

MOST_PLACES = 12
By = tuple[Symbol, ...]


def _at(tree: Node, problem: Problem, at: Point | None) -> Node:
    return tree if at is None else t.substitute(tree, {x.name: from_sympy(c) for x, c in problem.at(at).items()})


def slips(problem: Problem, entries: list[By]) -> Iterator[tuple[str, list[Node], Phrase]]:
    """Each faulty rule, at each place and at all of them, in the last differentiation or the first."""
    order = len(entries[0])
    for stage in dict.fromkeys((order - 1, 0)):
        sources = [differentiation.derivative_tree(problem, by[:stage]) if stage else problem.tree for by in entries]
        engines = [Engine(by[stage].name) for by in entries]
        visited = [
            (engine, visit) for engine, source in zip(engines, sources, strict=True) for visit in engine.visits(source)
        ]
        for slip in SLIPS:
            likely = (visit[0] for engine, visit in visited if engine.may_slip(slip, *visit))
            spots = list(dict.fromkeys(likely))[:MOST_PLACES]
            for spot in [*spots, None] if len(spots) > 1 else spots:
                trees = [engine.derive(source, slip, spot) for engine, source in zip(engines, sources, strict=True)]
                if stage < order - 1:
                    trees = [
                        from_sympy(reduce(derivative, by[1:], expr))
                        for by, tree in zip(entries, trees, strict=True)
                        if not (expr := to_sympy(tree)).has(sp.zoo, sp.nan, sp.I)
                    ]
                if len(trees) == len(entries):
                    yield (
                        slip.code,
                        trees,
                        say(slip.what, spot) if spot else say(slip.what + ", and likewise elsewhere", spots[0]),
                    )


def _antiderivative(expr: Expr, x: Symbol) -> Expr | None:
    """Of a sum of powers, exponentials, sines and cosines of linear expressions."""
    if expr.has(sp.Piecewise):
        return None
    terms, wide = [], sp.expand(expr) if expr.is_polynomial(x) and not expr.is_Pow else expr
    for term in sp.Add.make_args(wide) if wide != 0 else ():
        scale, rest = term.as_independent(x, as_Add=False)
        if (found := _simple_antiderivative(rest, x)) is None:
            return None
        terms.append(scale * found)
    return sp.Add(*terms)


def _simple_antiderivative(term: Expr, x: Symbol) -> Expr | None:
    base, exponent = (x, sp.S.Zero) if term == 1 else term.as_base_exp()
    if isinstance(term, sp.sin | sp.cos):
        inner, outer = term.args[0], -term.fdiff()
    elif exponent.has(x):
        inner, outer = exponent, term / sp.log(base)
    else:
        inner, outer = base, sp.log(base) if exponent == -1 else base ** (exponent + 1) / (exponent + 1)
    line = coefficients(inner, x) or []
    return outer / line[1] if len(line) == 2 and not (base.has(x) and exponent.has(x)) else None


def mistakes(problem: Problem, entries: list[By], columns: int | None, at: Point | None) -> Iterator[Mistake]:
    def value(trees: list[Node]) -> Node:
        placed = [_at(tree, problem, at) for tree in trees]
        return placed[0] if columns is None else t.Matrix(tuple(placed), columns)

    def exactly(by: By) -> Node:
        return from_sympy(reduce(derivative, by, problem.expr))

    yield from (Mistake(code, value(trees), what) for code, trees, what in slips(problem, entries))
    if at is not None:
        general = [exactly(by) for by in entries]
        yield Mistake(
            "unevaluated",
            general[0] if columns is None else t.Matrix(tuple(general), columns),
            say("the point has not been put in"),
        )
    if columns is not None:
        return
    (by,) = entries
    for order in {len(by) - 1, len(by) + 1, 1} - {len(by)}:
        what = "this is the derivative of another order" if order else "this is the function itself"
        yield Mistake("wrong-order", value([exactly((by * 2 + by)[:order])]), say(what))
    for x in (x for x in problem.variables + problem.parameters if x != by[-1]):
        for other in dict.fromkeys([(*by[:-1], x), (x,) * len(by)]):
            yield Mistake(
                "wrong-variable", value([exactly(other)]), say("this is the derivative with respect to #1", x)
            )
    if (integral := _antiderivative(problem.expr, by[0])) is not None:
        for constant in ([], [t.Name("C")], [t.Name("c")]):
            yield Mistake(
                "integrated",
                value([t.total([from_sympy(integral), *constant])]),
                say("the function was integrated, not differentiated"),
            )

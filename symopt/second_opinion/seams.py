"""A function exactly on one of its edges. No point in floats or balls is on a curve, so the edge is written as 0."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import replace

from flint import arb

from symopt.notation import tree as t
from symopt.notation.tree import Node
from symopt.reals.bounds.balls import Uncertain
from symopt.second_opinion.function import Function, Point, edges_of

MOST_SEAMS = 3


def _with_zero(node: Node, edge: Node) -> Node:
    if node == edge:
        return t.ZERO
    if not isinstance(node, t.Relation):
        return t.map_children(node, lambda child: _with_zero(child, edge))
    links = []
    for (a, b), sign in zip(itertools.pairwise(node.members), node.signs, strict=True):
        is_tight = edge in (t.difference(a, b), t.difference(b, a))
        links.append(t.Relation((t.ZERO, t.ZERO) if is_tight else (_with_zero(a, edge), _with_zero(b, edge)), (sign,)))
    return t.Joined(tuple(links), "and") if links[1:] else links[0]


def _where_zero(f: Function, edge: Node, *more: Node) -> Function:
    formula, *bounds = (_with_zero(each, edge) for each in (f.formula, *f.bounds))
    equations = [each for each in f.conditions if each not in f.bounds]
    return Function(replace(f.posed, formula=formula, conditions=(*bounds, *equations, *more)), f.values)


def seams(f: Function) -> Iterator[Function]:
    """The function on each curve or surface where its cases meet."""
    cases = (node for node in t.walk(f.formula) if isinstance(node, t.Cases) and len(node.values) > 1)
    found = (edge for each in cases for c in each.conditions for node in t.walk(c) for edge in edges_of(node))
    for edge in [each for each in dict.fromkeys(found) if t.names(each)][:MOST_SEAMS] if f.dimension > 1 else ():
        yield _where_zero(f, edge, t.Relation((edge, t.ZERO), ("=",)))


def is_outside_on_edges(f: Function, point: Point, within: float) -> bool:
    """Whether the point is outside the domain, if it is taken to be on each edge that it is so near."""

    def tight(g: Function) -> Node | None:
        for edge in g.edges:
            try:
                if abs(arb(g.number(edge, point))) < within:
                    return edge
            except ArithmeticError:
                continue
        return None

    while (edge := tight(f)) is not None:
        f = _where_zero(f, edge)
        if edge in f.edges:  # it is not written out, as the cosine in a tangent is not
            raise Uncertain
    return f.is_outside(point)

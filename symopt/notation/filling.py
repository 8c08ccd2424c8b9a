"""Putting numbers in for names, and tidying what that leaves: `1*x + -3` becomes `x - 3`."""

from __future__ import annotations

import math
from collections.abc import Mapping

from symopt.notation import tree as t
from symopt.notation.input_limits import check_size
from symopt.notation.shorthands import as_called, named
from symopt.notation.tree import Node


def filled_in(node: Node, values: Mapping[str, Node]) -> Node:
    if not values:
        return node
    check_size(t.substitute(node, values))
    return _filled(node, values)


def _filled(node: Node, values: Mapping[str, Node]) -> Node:
    if not t.names(node) & values.keys():
        return node
    if isinstance(node, t.Name):
        return values[node.name]
    if isinstance(node, t.IndexSum):
        unbound = {name: value for name, value in values.items() if name != node.index}
        first, last = (_filled(end, values) for end in (node.first, node.last))
        return t.IndexSum(_filled(node.body, unbound), node.index, first, last)
    if call := as_called(node):
        return named(call.name, [_filled(argument, values) for argument in call.arguments])
    return neat(t.map_children(node, lambda child: _filled(child, values)))


def neat_throughout(node: Node) -> Node:
    return node if isinstance(node, t.Derivative) else neat(t.map_children(node, neat_throughout))


def _unsigned(node: Node) -> tuple[int, Node]:
    return (-1, node.of) if isinstance(node, t.Negative) else (1, node)


def _signed(sign: int, node: Node) -> Node:
    inner, size = _unsigned(node)
    return t.Negative(size) if sign * inner < 0 and size != t.ZERO else size


def neat(node: Node) -> Node:
    """Tidies the top of a tree whose branches are tidy. It never changes where the formula is defined."""
    match node:
        case t.Negative(of):
            return _signed(-1, of)
        case t.Sum() | t.Product() | t.Power() if (value := t.rational(node)) is not None and value.denominator == 1:
            return t.number(value)
        case t.Sum(terms):
            return t.total([term for term in terms if term != t.ZERO])
        case t.Product(factors):
            signs, sizes = zip(*map(_unsigned, factors), strict=True)
            scale = math.prod(size.value for size in sizes if isinstance(size, t.Number) and not size.typed)
            if scale == 0 and all(map(_is_polynomial, sizes)):
                return t.ZERO
            others = [size for size in sizes if not isinstance(size, t.Number) or size.typed]
            return _signed(math.prod(signs), t.product(others if scale == 1 else [t.number(scale), *others]))
        case t.Quotient(top, bottom):
            (a, above), (b, below) = _unsigned(top), _unsigned(bottom)
            return _signed(a * b, above if below == t.ONE else t.Quotient(above, below))
        case t.Power(base, t.ONE):
            return base
    return node


def _is_polynomial(node: Node) -> bool:
    if isinstance(node, t.Power) and not (isinstance(node.exponent, t.Number) and node.exponent.value.denominator == 1):
        return False
    is_arithmetic = isinstance(node, t.Number | t.Name | t.Sum | t.Negative | t.Product | t.Power)
    return is_arithmetic and all(map(_is_polynomial, node.parts))

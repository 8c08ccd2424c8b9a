"""Showing that a function is bounded below, by intervals whose ends may be infinite. Balls cannot be that wide."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np

from symopt.notation import tree as t
from symopt.notation.functions import KNOWN
from symopt.notation.reader import formula_in_u
from symopt.notation.tree import Node
from symopt.second_opinion import floats
from symopt.second_opinion.floats import Array

MOST_BOXES = 4000
ROUNDS = 40
Span = tuple[Any, Any]  # the lower and upper ends, for many boxes at once
Boxes = dict[str, Span]


def stays_above(formula: Node, conditions: list[Node], variables: tuple[str, ...], bound: float) -> bool:
    """Splits space until every box is outside the domain or has only values of at least the bound."""
    low, high = np.full((1, len(variables)), -np.inf), np.full((1, len(variables)), np.inf)
    conditions = [*conditions, *_needs(formula)]
    for _ in range(ROUNDS):
        boxes = {name: (low[:, n], high[:, n]) for n, name in enumerate(variables)}
        is_open = ~(_span(formula, boxes)[0] >= bound) & np.ones(len(low), dtype=bool)
        for condition in conditions:
            is_open &= _may_hold(condition, boxes)
        low, high = low[is_open], high[is_open]
        if not 0 < len(low) * 2 ** len(variables) <= MOST_BOXES:
            return not len(low)
        for axis in range(len(variables)):
            low, high = _halved(low, high, axis)
    return False


def _needs(node: Node) -> Iterator[Node]:
    """Some of the conditions under which the formula has a value."""
    match node:
        case t.Cases(values, conditions):
            if len(values) == len(conditions):
                yield t.Joined(conditions, "or")
            return
        case t.Root(of, index) if index % 2 == 0:
            yield t.Relation((of, t.ZERO), (">=",))
        case t.Call(name, (argument,)) if KNOWN[name].domain:
            yield t.substitute(formula_in_u(KNOWN[name].domain), {"u": argument})
    for child in t.children(node):
        yield from _needs(child)


def _halved(low: Array, high: Array, axis: int) -> tuple[Array, Array]:
    """By angle, so that an unbounded side is cut too."""
    middle = np.tan((np.arctan(low[:, axis]) + np.arctan(high[:, axis])) / 2)
    upper, lower = low.copy(), high.copy()
    upper[:, axis] = lower[:, axis] = np.clip(middle, low[:, axis], high[:, axis])
    return np.vstack([low, upper]), np.vstack([lower, high])


def _may_hold(condition: Node, boxes: Boxes) -> Any:
    if isinstance(condition, t.Joined):
        options = (_may_hold(each, boxes) for each in condition.items)
        return reduce(np.logical_or if condition.by == "or" else np.logical_and, options)
    if not isinstance(condition, t.Relation) or len(condition.signs) > 1 or condition.signs == ("!=",):
        return True
    low, high = _span(t.difference(*condition.members), boxes)
    is_too_high, is_too_low = low > 1e-9, high < -1e-9
    return ~{"<": is_too_high, ">": is_too_low, "=": is_too_high | is_too_low}[condition.signs[0][0]]


def _span(node: Node, boxes: Boxes) -> Span:
    low, high = _unchecked(node, boxes)
    return np.where(np.isnan(low), -np.inf, low), np.where(np.isnan(high), np.inf, high)


def _unchecked(node: Node, boxes: Boxes) -> Span:
    if isinstance(node, t.Name):
        return boxes[node.name]
    if not t.names(node) and not isinstance(node, t.Cases):
        return (np.float64(floats.constant(node)),) * 2
    parts = [_span(child, boxes) for child in (node.values if isinstance(node, t.Cases) else t.children(node))]
    (low, high), lows, highs = parts[0], *zip(*parts, strict=True)
    match node:
        case t.Negative():
            return -high, -low
        case t.Sum():
            return sum(lows), sum(highs)
        case t.Product():
            return reduce(_times, parts)
        case t.Quotient():
            return _times(parts[0], _power(parts[1], Fraction(-1)))
        case t.Root(_, index):
            return _power(parts[0], Fraction(1, index))
        case t.Power(_, exponent) if (power := t.rational(exponent)) is not None:
            return _power(parts[0], power)
        case t.Power():
            low, high = _times(parts[1], (np.log(np.maximum(low, 0)), np.log(high)))
            return np.exp(low), np.exp(high)
        case t.Cases():
            return reduce(np.minimum, lows), reduce(np.maximum, highs)
        case t.Call("abs"):
            return _size(parts[0])
    assert isinstance(node, t.Call)
    known = KNOWN[node.name]
    if known.many:
        return reduce(getattr(np, known.numpy), lows), reduce(getattr(np, known.numpy), highs)
    if known.monotone > 0:
        return getattr(np, known.numpy)(low), getattr(np, known.numpy)(high)
    return known.values


def _times(a: Span, b: Span) -> Span:
    corners = [np.where((x == 0) | (y == 0), 0, x * y) for x in a for y in b]
    return reduce(np.minimum, corners), reduce(np.maximum, corners)


def _size(span: Span) -> Span:
    low, high = span
    return np.maximum(0, np.maximum(low, -high)), np.maximum(-low, high)


def _power(base: Span, exponent: Fraction) -> Span:
    is_odd = exponent.numerator % 2 and exponent.denominator % 2
    low, high = base if is_odd else _size(base)
    if exponent >= 0:
        return floats.real_power(low, exponent), floats.real_power(high, exponent)
    has_pole = (low <= 0) & (high >= 0) if is_odd else False
    smallest, largest = floats.real_power(high, exponent), floats.real_power(low, exponent)
    return np.where(has_pole, -np.inf, smallest), np.where(has_pole, np.inf, largest)

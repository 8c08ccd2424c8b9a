"""How coefficients are written: as decimals for an author who does so, and never as a fraction around another."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

from symopt.algebra.simplifying import Derivation
from symopt.algebra.terms import factors_of, has_decimal, has_fraction_in_bracket, one_fraction, shorthand
from symopt.notation import tree as t
from symopt.notation.tree import Node

MOST_PLACES, LARGEST = 6, 10**12
ABOUT_FRACTIONS = ("algebra.common-denominator", "algebra.compound-fraction", "algebra.cancel", "algebra.split")


def writes_decimals(formula: Node) -> bool:
    """Whether it has a decimal, and divides by no number."""
    bottoms = (node.bottom for node in t.walk(formula) if isinstance(node, t.Quotient))
    return has_decimal(formula) and all(map(t.names, bottoms))


def in_decimals(derivation: Derivation) -> Derivation:
    """Exactly the same numbers. A working whose moves speak of fractions keeps them."""
    if any(move.rule in ABOUT_FRACTIONS for move in derivation.lines):
        return derivation
    return _restyled(derivation, with_decimals)


def with_fractions_in_front(derivation: Derivation) -> Derivation:
    """`x(2 - x/2)/2` is written `(1/2) x (2 - x/2)`."""
    return _restyled(derivation, _fraction_in_front)


def _restyled(derivation: Derivation, style: Callable[[Node], Node]) -> Derivation:
    lines = []
    for move in derivation.lines:
        assert isinstance(move.line, Node)
        note = move.note and replace(
            move.note, arguments=tuple(style(a) if isinstance(a, Node) else a for a in move.note.arguments)
        )
        lines.append(replace(move, line=style(move.line), note=note))
    reached = replace(derivation.reached, tree=style(derivation.tree))
    return Derivation(style(derivation.start), tuple(lines), reached)


def _fraction_in_front(node: Node) -> Node:
    if shorthand(node):
        return node
    node = t.map_children(node, _fraction_in_front)
    if not (isinstance(node, t.Quotient) and isinstance(node.bottom, t.Number) and has_fraction_in_bracket(node)):
        return node
    (above, top), (below, bottom) = map(_numbers_apart, factors_of(node))
    if bottom or not below:
        return node
    whole = t.product([t.Quotient(t.number(above), t.number(below)), *top])
    return t.Negative(whole) if isinstance(one_fraction(node), t.Negative) else whole


def with_decimals(node: Node) -> Node:
    """Each fraction whose numbers make a short decimal, with that decimal in front."""
    if shorthand(node):
        return node
    node = t.map_children(node, with_decimals)
    if not isinstance(node, t.Quotient):
        return node
    (above, top), (below, bottom) = map(_numbers_apart, factors_of(node))
    if below in (0, 1) or not 0 < (size := above / below) < LARGEST or 10**MOST_PLACES % size.denominator:
        return node
    coefficient = t.decimal(f"{Decimal(size.numerator) / size.denominator:f}")
    whole = one_fraction(t.Quotient(t.product([coefficient, *top]), t.product(bottom)))
    return t.Negative(whole) if isinstance(one_fraction(node), t.Negative) else whole


def _numbers_apart(factors: list[Node]) -> tuple[Fraction, list[Node]]:
    number = math.prod((each.value for each in factors if isinstance(each, t.Number)), start=Fraction(1))
    return number, [each for each in factors if not isinstance(each, t.Number)]

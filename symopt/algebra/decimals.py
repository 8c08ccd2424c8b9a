"""Coefficients as decimals, for an author who writes them that way."""

from __future__ import annotations

import math
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

from symopt.algebra.simplifying import Derivation
from symopt.algebra.terms import factors_of, has_decimal, one_fraction, shorthand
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
    lines = []
    for move in derivation.lines:
        assert isinstance(move.line, Node)
        note = move.note and replace(
            move.note, arguments=tuple(with_decimals(a) if isinstance(a, Node) else a for a in move.note.arguments)
        )
        lines.append(replace(move, line=with_decimals(move.line), note=note))
    reached = replace(derivation.reached, tree=with_decimals(derivation.tree))
    return Derivation(with_decimals(derivation.start), tuple(lines), reached)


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

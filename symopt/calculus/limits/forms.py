"""The form that a formula takes in the limit, such as 0/0: what keeps the limit laws from settling it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum

import sympy as sp
from sympy import Expr

from symopt.algebra.terms import factors_of, is_product, is_sum, one_fraction, summands
from symopt.calculus.limits.approach import Approach, is_infinite
from symopt.evidence import Phrase, maths
from symopt.notation import tree as t
from symopt.notation.from_sympy import from_sympy
from symopt.notation.symbolic import to_sympy
from symopt.notation.tree import Node


class Form(Enum):
    ZEROS = (r"\frac{0}{0}", "the top and the bottom both tend to 0")
    INFINITIES = (r"\frac{∞}{∞}", "the top and the bottom both grow without bound")
    PRODUCT = ("0 · ∞", "one factor tends to 0 while another grows without bound")
    DIFFERENCE = ("∞ - ∞", "terms of opposite signs grow without bound")
    ONE_TO_INFINITY = ("1^{∞}", "the base tends to 1 while the exponent grows without bound")
    ZERO_TO_ZERO = ("0^{0}", "the base and the exponent both tend to 0")
    INFINITY_TO_ZERO = ("∞^{0}", "the base grows without bound while the exponent tends to 0")
    UNSTEADY = ("", "a part of it has no limit")

    @property
    def symbol(self) -> Phrase:
        return maths(self.value[0])

    @property
    def meaning(self) -> str:
        return self.value[1]


RATIOS = (Form.ZEROS, Form.INFINITIES, Form.PRODUCT)
POWERS = (Form.ONE_TO_INFINITY, Form.ZERO_TO_ZERO, Form.INFINITY_TO_ZERO)


@dataclass(frozen=True)
class Ratio:
    """A formula as its sign, and its factors above and below the line."""

    sign: int
    top: tuple[Node, ...]
    bottom: tuple[Node, ...]

    @classmethod
    def of(cls, tree: Node) -> Ratio:
        top, bottom = factors_of(tree)
        return cls(-1 if isinstance(one_fraction(tree), t.Negative) else 1, tuple(top), tuple(bottom))

    @property
    def tree(self) -> Node:
        size = t.Quotient(t.product(self.top), t.product(self.bottom)) if self.bottom else t.product(self.top)
        return t.Negative(size) if self.sign < 0 else size

    @property
    def sides(self) -> tuple[Expr, Expr]:
        return self.sign * to_sympy(t.product(self.top)), to_sympy(t.product(self.bottom))

    @property
    def factors(self) -> list[tuple[Node, int]]:
        """Each with its exponent, 1 or -1."""
        return [*((each, 1) for each in self.top), *((each, -1) for each in self.bottom)]

    def times(self, factor: Node, exponent: int = 1) -> Ratio:
        if factor == t.ONE:
            return self
        return replace(self, top=(*self.top, factor)) if exponent > 0 else replace(self, bottom=(*self.bottom, factor))

    def replacing(self, old: Node, new: Node) -> Ratio:
        top, bottom = (tuple(new if each == old else each for each in side) for side in (self.top, self.bottom))
        return Ratio(self.sign, top, bottom)


def quotient(top: Expr, bottom: Expr) -> Node:
    """With nothing cancelled."""
    return from_sympy(top) if bottom == 1 else t.Quotient(from_sympy(top), from_sympy(bottom))


def _is_plain_quotient(tree: Node, way: Approach) -> bool:
    """Its top and bottom settle it as they stand, whatever their own factors do."""
    return isinstance(tree, t.Quotient) and way.is_regular(tree.bottom) and way.is_finite(tree.top)


def operands(tree: Node, way: Approach) -> list[Node]:
    if is_product(tree) and not _is_plain_quotient(tree, way):
        return [factor for factor, _ in Ratio.of(tree).factors]
    return list(summands(tree)) if is_sum(tree) else t.children(tree)


def form_of(tree: Node, way: Approach) -> Form | None:
    """None where the limits of its operands give its own."""
    if not way.moves(tree) or isinstance(tree, t.Name) or _is_plain_quotient(tree, way):
        return None
    if isinstance(tree, t.Cases) or any(
        way.value(each) is None and not way.is_unbounded(each) for each in operands(tree, way)
    ):
        return Form.UNSTEADY
    if is_product(tree):
        return _of_ratio(Ratio.of(tree), way)
    match tree:
        case t.Sum():
            large = [term for term in summands(tree) if way.is_unbounded(term)]
            values = ({side.value(term) for term in large} for side in way.each_side)
            return Form.DIFFERENCE if large[1:] and any(each not in ({sp.oo}, {-sp.oo}) for each in values) else None
        case t.Power(base, exponent) if way.moves(base) and way.moves(exponent):
            return _of_power(way.value(base), way.value(exponent), way.is_unbounded(exponent))
        case t.Call("sign", (argument,)) if way.value(argument) == 0:
            return Form.UNSTEADY
    return None if way.value(tree) is not None or way.is_unbounded(tree) else Form.UNSTEADY


def _of_ratio(ratio: Ratio, way: Approach) -> Form | None:
    zeros = {exponent for factor, exponent in ratio.factors if way.value(factor) == 0}
    infinities = {exponent for factor, exponent in ratio.factors if way.is_unbounded(factor)}
    if zeros & infinities:
        return Form.PRODUCT
    if len(zeros) == 2:
        return Form.ZEROS
    return Form.INFINITIES if len(infinities) == 2 else None


def _of_power(base: Expr | None, exponent: Expr | None, is_unbounded: bool) -> Form | None:
    if base == 1 and is_unbounded:
        return Form.ONE_TO_INFINITY
    if exponent == 0 and (base == 0 or is_infinite(base)):
        return Form.ZERO_TO_ZERO if base == 0 else Form.INFINITY_TO_ZERO
    return None


def hard_parts(tree: Node, way: Approach) -> Iterator[Node]:
    """The outermost parts that the limit laws do not settle."""
    if form_of(tree, way):
        yield tree
    elif way.moves(tree):
        yield from (part for operand in operands(tree, way) for part in hard_parts(operand, way))

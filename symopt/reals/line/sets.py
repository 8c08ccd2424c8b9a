"""Sets of real numbers: intervals, sequences, and unions of those and of single points."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cmp_to_key

import sympy as sp
from sympy import Expr, Symbol

from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.reals.bounds.float_intervals import Span, open_span
from symopt.reals.exact.constants import Signs, between
from symopt.reals.exact.polynomials import derivative, expanded, simplified
from symopt.reals.line import trigonometric
from symopt.reals.line.limits import End

K = sp.Symbol("k", integer=True)


@dataclass(frozen=True)
class Interval:
    low: Expr
    high: Expr
    has_low: bool = False
    has_high: bool = False

    @property
    def is_point(self) -> bool:
        return bool(self.low == self.high)

    @property
    def ends(self) -> tuple[End, End]:
        return End(self.low, 1), End(self.high, -1)

    @property
    def closed_ends(self) -> list[End]:
        return [end for end, is_closed in zip(self.ends, (self.has_low, self.has_high), strict=True) if is_closed]

    @property
    def sample(self) -> Expr:
        return self.low if self.is_point else between(self.low, self.high)

    @property
    def span(self) -> Span:
        """Holds its inner points."""
        return open_span(self.low, self.high)

    def surrounds(self, at: Expr, signs: Signs) -> bool:
        return signs.compare(self.low, at) < 0 < signs.compare(self.high, at)

    @property
    def tree(self) -> t.Node:
        if self.is_point:
            return t.Group((as_tree(self.low),), "{}")
        brackets = ("[" if self.has_low else "(") + ("]" if self.has_high else ")")
        return t.Group((as_tree(self.low), as_tree(self.high)), brackets)


def point(at: Expr) -> Interval:
    return Interval(at, at, True, True)


REALS = Interval(-sp.oo, sp.oo)


def cut(cell: Interval, points: list[Expr]) -> list[Interval]:
    """An open interval and rising points inside it, as alternating intervals and points."""
    pairs = itertools.pairwise([cell.low, *points, cell.high])
    return [each for low, high in pairs for each in (point(low), Interval(low, high))][1:]


def merged(cells: Iterable[Interval]) -> list[Interval]:
    """Cells in rising order, joined where they touch."""
    joined: list[Interval] = []
    for cell in cells:
        if joined and joined[-1].high == cell.low and (joined[-1].has_high or cell.has_low):
            joined[-1] = Interval(joined[-1].low, cell.high, joined[-1].has_low, cell.has_high)
        else:
            joined.append(cell)
    return joined


def united(intervals: list[Interval], signs: Signs) -> list[Interval]:
    """In any order, and they may overlap."""

    def order(a: Interval, b: Interval) -> int:
        return signs.compare(a.low, b.low) or b.has_low - a.has_low

    joined: list[Interval] = []
    for each in sorted(intervals, key=cmp_to_key(order)):
        gap = signs.compare(each.low, joined[-1].high) if joined else 1
        if gap > 0 or (gap == 0 and not each.has_low and not joined[-1].has_high):
            joined.append(each)
        elif (beyond := signs.compare(each.high, joined[-1].high)) > 0 or (beyond == 0 and each.has_high):
            joined[-1] = replace(joined[-1], high=each.high, has_high=each.has_high)
    return joined


def union_tree(intervals: Iterable[Interval]) -> t.Node:
    parts = tuple(interval.tree for interval in intervals)
    if not parts:
        return t.Group((), "{}")
    return t.Joined(parts, "union") if len(parts) > 1 else parts[0]


@dataclass(frozen=True)
class Sequence:
    """The points `term`, for the integers K from `first` to `last`, at least one of which is infinite."""

    term: Expr
    first: Expr
    last: Expr
    angle: Expr  # a function of the variable
    phase: Expr  # the angle's value at these points, but for K whole turns

    def substituted(self, expr: Expr, x: Symbol) -> Expr:
        """The expression at these points, with the sines and cosines of the angle worked out."""
        fixed = {}
        for wave in trigonometric.waves(expr, x):
            if (rate := simplified(derivative(wave.args[0], x) / derivative(self.angle, x))).is_Rational:
                shift = expanded(wave.args[0] - rate * self.angle)
                fixed[wave] = wave.func(sp.expand(rate * (self.phase + 2 * sp.pi * K) + shift))
        return expr.xreplace(fixed).xreplace({x: self.term})


@dataclass
class PointSet:
    """The union of its points, its intervals and its sequences."""

    points: list[Expr] = field(default_factory=list)
    intervals: list[Interval] = field(default_factory=list)
    sequences: list[Sequence] = field(default_factory=list)
    searched: list[Expr] = field(default_factory=list)  # equations that needed subdivision

    @classmethod
    def of(cls, cells: Iterable[Interval]) -> PointSet:
        """From cells in rising order."""
        joined = merged(cells)
        return cls([each.low for each in joined if each.is_point], [each for each in joined if not each.is_point])

    @classmethod
    def union(cls, sets: Iterable[PointSet]) -> PointSet:
        found = cls()
        for each in sets:
            found.points += each.points
            found.intervals += each.intervals
            found.sequences += each.sequences
            found.searched += each.searched
        return found

    @property
    def is_finite(self) -> bool:
        return not self.intervals and not self.sequences

    def __bool__(self) -> bool:
        return bool(self.points) or not self.is_finite

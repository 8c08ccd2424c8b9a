"""Claims about tangents, slopes along curves, multipliers and Newton's steps, against differences."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from flint import arb

from symopt.evidence import Phrase, say
from symopt.grading.answers import Coordinates
from symopt.notation import tree as t
from symopt.notation.tree import Node
from symopt.reals.bounds.balls import Uncertain, Value
from symopt.second_opinion import differences
from symopt.second_opinion.claims import Claim, confirmed
from symopt.second_opinion.function import Function, Point, as_exact, moved, shown
from symopt.second_opinion.search import Search

MOST_POINTS = 5
MOST_SECANTS = 30


def _slopes(formula: differences.Formula, point: Point, side: int = 1) -> list[Value]:
    return [differences.derivative(formula, point, [axis], side) for axis in range(len(point))]


def _do_not_cancel(terms: Sequence[Value]) -> bool:
    return bool(abs(sum(terms, arb(0))) > 1e-7 * sum(map(abs, terms), arb(0)) + 1e-20)


def _is_not_zero(value: Value) -> bool:
    return bool(abs(arb(value)) > 1e-30)


@dataclass(frozen=True)
class Touching(Claim):
    """The zeros of `flat` are the tangent, or the normal, at a zero of the formula."""

    at: Coordinates
    flat: Node
    is_normal: bool

    def objections(self, f: Function) -> Iterator[Phrase]:
        point, flat = f.point(self.at), partial(f.number, self.flat)
        if _is_not_zero(f.formula_at(point)) or _is_not_zero(flat(point)):
            yield say("#1 is not on both the curve and the line", f.shown(point))
        own = _slopes(flat, point)
        own = [own[1], -own[0]] if self.is_normal else own
        for side in (1, -1):
            true = _slopes(f.formula_at, point, side)
            if not all(each.is_finite() for each in true):
                true = [arb(0 if each.is_finite() else 1) for each in true]
            pairs = itertools.combinations(zip(true, own, strict=True), 2)
            if all(each == 0 for each in own) or any(_do_not_cancel([a * d, -b * c]) for (a, b), (c, d) in pairs):
                yield say("at #1, the direction is another", f.shown(point))


@dataclass(frozen=True)
class RateAlong(Claim):
    """At a point where the formula has the value `level`, it changes at this rate for this velocity."""

    at: Coordinates
    velocity: Coordinates
    rate: Node
    level: Node | None = None

    def objections(self, f: Function) -> Iterator[Phrase]:
        point, velocity = f.point(self.at), f.point(self.velocity)
        if self.level is not None and _is_not_zero(f.formula_at(point) - f.number(self.level)):
            yield say("at #1, the formula is #2", f.shown(point), shown(f.formula_at(point)))
        sizes = [arb(v * m) for v, m in zip(velocity, differences.gradient(f, point), strict=True)]
        for side in (1, -1):
            found = differences.derivative(lambda s: f.formula_at(moved(point, velocity, s[0])), (arb(0),), [0], side)
            noise = sum(map(abs, sizes), arb(0))
            if not found.is_finite() or _do_not_cancel([found, -arb(f.number(self.rate)), noise, -noise]):
                yield say("at #1, the rate of change is #2", f.shown(point), shown(found))


@dataclass(frozen=True)
class OneToOne(Claim):
    def objections(self, f: Function) -> Iterator[Phrase]:
        """Three close points at which it turns back, with no edge between them."""
        x = np.unique(Search(f).points[:, 0].round(3))
        rises = np.diff(f(x[:, None]))
        turns = (x[n : n + 3] for n in np.nonzero(rises[:-1] * rises[1:] < 0)[0][:MOST_POINTS])
        yield from confirmed(turns, partial(self._turn, f))

    def _turn(self, f: Function, three: Sequence[float]) -> Phrase | None:
        span = (arb(three[0]).union(arb(three[2])),)
        if not arb(f.at(span)).is_finite() or any(arb(f.number(edge, span)).contains(0) for edge in f.edges):
            return None
        a, b, c = (f.at(as_exact(np.array([x]))) for x in three)
        return say("it turns back near #1", shown(arb(three[1]))) if (b - a) * (c - b) < 0 else None


@dataclass(frozen=True)
class AlongCurve(Claim):
    """A derivative of the second variable by the first. The curve is the formula's zeros, and also a condition."""

    order: int
    value: Node
    at: Coordinates | None = None

    @property
    def bits(self) -> int:
        return differences.bits_for(self.order) + 64

    def objections(self, f: Function) -> Iterator[Phrase]:
        if self.at is not None:
            if _is_not_zero(f.formula_at(point := f.point(self.at))):
                yield say("#1 is not on the curve", f.shown(point))
            yield from confirmed([point], partial(self._differing, f))
            return
        found = Search(f).points
        found = found[(np.abs(found).max(axis=1) < 200) & (np.abs(found - found.round(2)).min(axis=1) > 1e-6)]
        yield from confirmed(map(as_exact, found[:: len(found) // MOST_POINTS + 1]), partial(self._differing, f))

    def _differing(self, f: Function, near: Point) -> Phrase | None:
        point = (near[0], self._height(f, near[1], near))
        if f.is_on_an_edge(point, 1e-6) or not abs(differences.derivative(f.formula_at, point, [1])) > 1e-6:
            return None
        found = differences.derivative(partial(self._height, f, point[1]), point[:1], [0] * self.order)
        if found.is_finite() and differences.differs(found, f.number(self.value, point)):
            return say("at #1, the derivative is #2", f.shown(point), shown(found))
        return None

    def _height(self, f: Function, guess: Value, point: Point) -> Value:
        """Of the curve, by the secant method."""
        x, a, b = arb(point[0]).mid(), arb(guess).mid(), (arb(guess) + 2.0**-70).mid()
        accuracy = arb(2) ** (64 - self.bits) * (1 + abs(a))
        for _ in range(MOST_SECANTS):
            if abs(b - a) < accuracy:
                return arb(b, accuracy)
            low, high = f.formula_at((x, a)), f.formula_at((x, b))
            if not abs(b - guess) < 1e-3 or arb(high - low).contains(0):
                break
            a, b = b, (b - high * (b - a) / (high - low)).mid()
        raise Uncertain


@dataclass(frozen=True)
class Balanced(Claim):
    """At the point, the gradient is this combination of the constraints' gradients."""

    at: Coordinates
    constraints: tuple[Node, ...]
    multipliers: Coordinates

    def objections(self, f: Function) -> Iterator[Phrase]:
        point = f.point(self.at)
        weighted = zip(f.point(self.multipliers), self.constraints, strict=True)
        terms = [[-weight * m for m in _slopes(partial(f.number, g), point)] for weight, g in weighted if weight != 0]
        for x, parts in zip(f.variables, zip(differences.gradient(f, point), *terms, strict=True), strict=True):
            if _do_not_cancel(parts):
                yield say("at #1, the derivatives by #2 do not balance", f.shown(point), t.Name(x))


@dataclass(frozen=True)
class TangentMeetsAxis(Claim):
    start: Node
    end: Node

    def objections(self, f: Function) -> Iterator[Phrase]:
        start, end = f.point((self.start, self.end))
        (slope,) = differences.gradient(f, (start,))
        if slope != 0 and _do_not_cancel([arb(start), -f.formula_at((start,)) / slope, -arb(end)]):
            yield say("the tangent at #1 does not meet the axis at #2", f.shown((start,)), shown(end))

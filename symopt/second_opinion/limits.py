"""Limits, breaks and asymptotes, tried by going very near. No sample proves a limit, so only a plain trend objects."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from flint import arb, fmpq

from symopt.evidence import Phrase, say
from symopt.grading.answers import Coordinates, Places
from symopt.notation import tree as t
from symopt.notation.functions import TRIGONOMETRIC
from symopt.notation.tree import Node
from symopt.reals.bounds.balls import Value
from symopt.second_opinion.claims import Claim
from symopt.second_opinion.function import Function, Point, moved, shown
from symopt.second_opinion.sets import ClaimedSet

BITS = 5000
DISTANCES = [fmpq(137, 100 * 2**depth) for depth in (50, 100, 200, 400)]
MOST_SUSPECTS = 12
_FAR = {t.INFINITY: 1, t.MINUS_INFINITY: -1}


@dataclass(frozen=True)
class _Trend:
    """Values along one way, each much nearer to its end than the last."""

    values: Sequence[arb]

    @property
    def spread(self) -> arb:
        return abs(self.values[-1] - self.values[-2]) + abs(self.values[-1] - self.values[-3])

    @property
    def has_settled(self) -> bool:
        return bool(self.spread < 1e-12 * (1 + abs(self.values[-1])) and abs(self.values[-1]) < 1e30)

    @property
    def blows_up(self) -> int:
        """The sign with which it does, or 0."""
        pairs = list(itertools.pairwise(self.values))
        return next((s for s in (1, -1) if all(s * b > 1.9 * s * a > 10 for a, b in pairs)), 0)

    def leaves(self, value: Value) -> bool:
        gap = abs(self.values[-1] - value)
        return bool(self.spread * 10**6 < gap and gap > 1e-30) or bool(self.blows_up and gap > 2 * abs(value))

    def contradicts(self, claimed: Node, f: Function) -> bool:
        if claimed not in _FAR:
            return self.leaves(f.number(claimed))
        return self.has_settled or self.blows_up == -_FAR[claimed]


def _trend(value: Callable[[fmpq], Value]) -> _Trend | None:
    """None where the way leaves the domain, or the values cannot be had."""
    try:
        return _Trend([arb(value(distance)) for distance in DISTANCES])
    except ArithmeticError:
        return None


def _towards(f: Function, point: Point, direction: Sequence[int]) -> _Trend | None:
    return _trend(lambda distance: f.at(tuple(map(arb, moved(point, [*map(fmpq, direction)], distance)))))


def _far(value: Callable[[arb], Value], sign: int) -> _Trend | None:
    return _trend(lambda distance: value(arb(sign / distance)))


def _sides(f: Function, at: Value) -> list[_Trend]:
    return [trend for side in (-1, 1) if (trend := _towards(f, (at,), (side,)))]


def _oscillates(f: Function, near: Iterable[Value]) -> bool:
    """Whether the angle of one of its waves is huge at one of the places. Then a few samples may miss what matters."""
    angles = (
        node.arguments[0] for node in t.walk(f.formula) if isinstance(node, t.Call) and node.name in TRIGONOMETRIC
    )
    for angle, x in itertools.product(angles, near):
        with suppress(ArithmeticError):
            if abs(arb(f.number(angle, (arb(x),)))) > 100:
                return True
    return False


def _beside(at: Value) -> list[Value]:
    return [at + side * DISTANCES[-1] for side in (1, -1)]


@dataclass(frozen=True)
class _Near(Claim):
    @property
    def bits(self) -> int:
        return BITS


@dataclass(frozen=True)
class Tends(_Near):
    at: Coordinates
    side: int
    value: Node | None  # None: there is no limit

    def objections(self, f: Function) -> Iterator[Phrase]:
        trends = self._trends(f)
        if self.value is not None:
            wrong = (each for each in trends if each and each.contradicts(self.value, f))
            yield from (say("very near there, the function is #1", shown(each.values[-1])) for each in wrong)
        elif f.dimension == 1 and (known := [each for each in trends if each]) == trends:
            at = self.at[0]
            if _oscillates(f, [_FAR[at] / DISTANCES[-1]] if at in _FAR else _beside(f.number(at))):
                return
            if all(each.has_settled for each in known) and abs(known[0].values[-1] - known[-1].values[-1]) < 1e-40:
                yield say("the function settles at #1", shown(known[0].values[-1]))
            elif known[0].blows_up and known[0].blows_up == known[-1].blows_up:
                yield say("the function grows without bound, with one sign")

    def _trends(self, f: Function) -> list[_Trend | None]:
        if self.at[0] in _FAR:
            return [_far(lambda x: f.at((x,)), _FAR[self.at[0]])]
        all_around = (-1, 1) if f.dimension == 1 else (0, 3, -2)
        steps = (self.side,) if self.side else all_around
        directions = filter(any, itertools.product(steps, repeat=f.dimension))
        return [_towards(f, f.point(self.at), direction) for direction in itertools.islice(directions, 12)]


def _zeros_of_edges(f: Function) -> Iterator[Value]:
    """Simple numbers at which the formula may break, and places where an edge changes its sign."""
    twelfths, grid = np.arange(-120, 121), np.linspace(-20.03, 20.01, 801)
    for edge in f.edges:
        floats = f.vectorized(edge)
        for unit, ball in ((1.0, fmpq(1)), (np.pi, arb.pi())):
            (places,) = np.nonzero(np.abs(floats(twelfths[:, None] * unit / 12) + 0 * twelfths) < 1e-12)
            yield from (ball * int(n) / 12 for n in sorted(twelfths[places], key=abs)[:4] if n or unit == 1)
        values = floats(grid[:, None]) + 0 * grid
        for place in np.nonzero(values[:-1] * values[1:] < 0)[0][:3]:
            if (zero := _by_secants(f, edge, grid[place], grid[place + 1])) is not None:
                yield zero


def _by_secants(f: Function, edge: Node, low: float, high: float) -> arb | None:
    a, b = arb(low), arb(high)
    try:
        for _ in range(24):
            if abs(b - a) < arb(2) ** -1000:
                return b
            before, last = (arb(f.number(edge, (x,))) for x in (a, b))
            a, b = b, (b - last * (b - a) / (last - before)).mid()
    except ArithmeticError:
        pass
    return None


@dataclass(frozen=True)
class BreaksAt(_Near):
    """These are all its discontinuities, or all its poles."""

    places: Places
    samples: tuple[Node, ...]  # some of them
    only_poles: bool

    def objections(self, f: Function) -> Iterator[Phrase]:
        for at in map(f.number, self.samples[:MOST_SUSPECTS]):
            if self._is_harmless(f, at):
                yield say("the function does not break so at #1", f.shown((at,)))
        claimed = ClaimedSet(self.places, f)
        for at in itertools.islice(_zeros_of_edges(f), MOST_SUSPECTS):
            if claimed.lacks(np.array([[float(arb(at))]]), 1e-9)[0] and self._breaks(f, at):
                yield say("the function breaks at #1 too", f.shown((at,)))

    def _is_harmless(self, f: Function, at: Value) -> bool:
        sides = _sides(f, at)
        if len(sides) < 2 or not all(each.has_settled for each in sides):
            return False
        value = _value(f, at)
        return self.only_poles or (value is not None and all(abs(each.values[-1] - value) < 1e-40 for each in sides))

    def _breaks(self, f: Function, at: Value) -> bool:
        sides, value = _sides(f, at), _value(f, at)
        if self.only_poles:
            return any(each.blows_up for each in sides) and not _oscillates(f, _beside(at))
        if value is not None:
            return any(each.leaves(value) for each in sides)
        if len(sides) < 2 or _oscillates(f, _beside(at)):
            return False
        return (isinstance(at, fmpq) and f.is_outside((at,))) or sides[0].leaves(sides[1].values[-1])


def _value(f: Function, at: Value) -> Value | None:
    """Only at a place that is known exactly."""
    try:
        return f.at((at,)) if isinstance(at, fmpq) else None
    except ArithmeticError:
        return None


@dataclass(frozen=True)
class FarLines(_Near):
    """These are all its horizontal asymptotes, or all its slant ones."""

    lines: tuple[Node, ...]
    are_slant: bool

    def objections(self, f: Function) -> Iterator[Phrase]:
        def stays_away(line: Node, sign: int) -> bool:
            gap = _far(lambda x: f.at((x,)) - f.number(line, (x,)), sign)
            return gap is not None and gap.leaves(fmpq(0))

        ends = [sign for sign in (1, -1) if not f.is_outside((arb(sign / DISTANCES[-1]),))]
        for line in self.lines:
            if all(stays_away(line, sign) for sign in ends):
                yield say("the function stays away from the line #1", line)
        for sign in ends:
            if self._has_line(f, sign) and all(stays_away(line, sign) for line in self.lines):
                end = t.INFINITY if sign > 0 else t.MINUS_INFINITY
                yield say("the function has a further asymptote towards #1", end)

    def _has_line(self, f: Function, sign: int) -> bool:
        """The line through the points at x and 2x settles."""
        slope = _far(lambda x: (f.at((2 * x,)) - f.at((x,))) / x, sign)
        intercept = _far(lambda x: 2 * f.at((x,)) - f.at((2 * x,)), sign)
        if not (slope and intercept and slope.has_settled and intercept.has_settled):
            return False
        is_steady = not _oscillates(f, [sign / DISTANCES[-1]])
        return is_steady and bool(abs(slope.values[-1]) > 1e-30) == self.are_slant

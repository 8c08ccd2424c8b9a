"""Claims about convexity, against chords: long ones, short ones, and ones across every kink."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from flint import arb, fmpq

from symopt.evidence import Phrase, say
from symopt.grading.answers import Coordinates, Places, Range
from symopt.notation import tree as t
from symopt.reals.bounds import balls
from symopt.reals.bounds.balls import Value
from symopt.second_opinion import differences
from symopt.second_opinion.claims import PLATEAU_BITS, Claim, confirmed
from symopt.second_opinion.floats import Array
from symopt.second_opinion.function import Function, Point, as_exact, as_floats, moved, simple
from symopt.second_opinion.optima import MARGIN
from symopt.second_opinion.seams import is_outside_on_edges
from symopt.second_opinion.search import Search
from symopt.second_opinion.sets import bounds_of

MOST_SUSPECTS = 6
WORDS = {1: "convex", -1: "concave"}
Chord = tuple[Point, Point]


def _chords(search: Search) -> Array:
    """The ends of each are in the domain."""
    f, points, dice = search.f, search.points, search.dice
    if not len(points):
        return np.empty((0, 2, f.dimension))
    centres = np.vstack([points, *[search.on_edges] * 6])
    if f.equations or f.members:
        halves = points[dice.integers(len(points), size=len(centres))] - centres
        halves *= np.exp(dice.uniform(-7, 0, size=(len(centres), 1))) if not f.members else 0
    else:
        halves = search.jittered(np.zeros((1, f.dimension)), len(centres), 1e-3, 2)
    short = np.stack([centres - halves, centres + halves], axis=1)
    chords = np.vstack([short, points[dice.integers(len(points), size=(len(points), 2))]])
    inside: Array = chords[~np.isnan(f(chords)).any(axis=1)]
    return inside


def _rises(f: Function, chords: Array) -> Array:
    """Of the graph above the middle of each chord, against the size of the rounding errors."""
    ends, middle = f(chords), f(chords.mean(axis=1))
    for equation in f.equations:
        middle = np.where(np.abs(f.vectorized(equation)(chords.mean(axis=1))) < 1e-7, middle, np.nan)
    sizes = np.abs(ends).sum(axis=1) + 1e-3 * (1 + np.abs(chords).max(axis=(1, 2))) ** 2
    rises: Array = (middle - ends.mean(axis=1)) / sizes
    return rises


def _suspects(f: Function, chords: Array, sign: int) -> Array:
    """Those that leave the domain or bend the wrong way."""
    rises = sign * _rises(f, chords)
    worst = np.argsort(-np.nan_to_num(rises))[:MOST_SUSPECTS]
    return np.vstack([chords[worst[rises[worst] > 1e-13]], chords[np.isnan(rises)][:MOST_SUSPECTS]])


def _rise(f: Function, chord: Chord) -> Value | None:
    """None where the middle is outside the domain."""
    ends, middle = f.at(chord[0]) + f.at(chord[1]), tuple((a + b) / 2 for a, b in zip(*chord, strict=True))
    return None if f.is_outside(middle) else arb(f.at(middle) - ends / 2)


def _against(search: Search, sign: int, near: Array) -> Phrase | None:
    f, chord = search.f, (search.exact(near[0]), search.exact(near[1]))
    rise = _rise(f, chord)
    if rise is None:
        return say("the domain does not hold the middle of the chord from #1 to #2", *map(f.shown, chord))
    if sign * rise > (MARGIN if f.equations else 0):
        return say("the chord from #1 to #2 shows that it is not #3 there", *map(f.shown, chord), WORDS[sign])
    return None


@dataclass(frozen=True)
class Curved(Claim):
    """Convex, or with the sign -1 concave."""

    sign: int
    is_strict: bool = False

    def objections(self, f: Function) -> Iterator[Phrase]:
        search = Search(f)
        chords = _chords(search)
        yield from confirmed(_suspects(f, chords, self.sign), partial(_against, search, self.sign))
        if self.is_strict:
            lengths = np.abs(chords[:, 0] - chords[:, 1]).max(axis=1)
            is_flat = (np.abs(_rises(f, chords)) < 1e-14) & (lengths > 0.05) & (np.abs(chords).max(axis=(1, 2)) < 30)
            flat = chords[is_flat]
            yield from confirmed(flat[np.argsort(np.abs(flat).max(axis=(1, 2)))][:2], partial(_flat, search))


def _flat(search: Search, near: Array) -> Phrase | None:
    chord = (search.exact(near[0]), search.exact(near[1]))
    with balls.precision(PLATEAU_BITS):
        rise = _rise(search.f, chord)
    is_flat = rise is not None and search.f.looks_zero(rise, chord[0] + chord[1])
    return say("the graph is straight from #1 to #2", *map(search.f.shown, chord)) if is_flat else None


@dataclass(frozen=True)
class NotStrictly(Claim):
    """It needs a chord on the graph: the prover's, or one in the same direction that fits into the domain."""

    chord: tuple[Coordinates, Coordinates]

    def objections(self, f: Function) -> Iterator[Phrase]:
        a, b = map(f.point, self.chord)
        if _may_be_flat(f, (a, b)):
            return
        search, way = Search(f), tuple(y - x for x, y in zip(a, b, strict=True))
        shifts = as_floats(way) / (1 + np.abs(as_floats(way)).max())
        for length in (1e-2, 1e-7, 1e-12):
            fits = ~np.isnan(f(search.points + length * shifts) + f(search.points - length * shifts))
            for near in search.points[fits][:MOST_SUSPECTS]:
                with suppress(ArithmeticError):
                    start = search.exact(near)
                    step = balls.exact(length / (1 + np.abs(as_floats(way)).max()))
                    if _may_be_flat(f, (start, moved(start, way, step))):
                        return
        if len(search.points):
            yield say("no chord shows that its graph is straight anywhere")


def _may_be_flat(f: Function, chord: Chord) -> bool:
    try:
        rise = _rise(f, chord)
    except ArithmeticError as error:
        return isinstance(error, balls.Uncertain)
    return any(arb(x - y) != 0 for x, y in zip(*chord, strict=True)) and rise is not None and not abs(rise) > 1e-60


@dataclass(frozen=True)
class NotCurved(Claim):
    """No counterexample can refute this. So it needs a chord that shows it: the prover's, or one that is found here."""

    sign: int
    chords: tuple[tuple[Coordinates, Coordinates], ...] = ()

    def objections(self, f: Function) -> Iterator[Phrase]:
        if f.members or any(self._may_show(f, chord) for chord in self.chords):
            return
        search = Search(f)
        shown = (_may_be_against(search, self.sign, near) for near in _suspects(f, _chords(search), self.sign))
        if len(search.points) > 1 and not any(shown) and not _may_have_hole(search):
            yield say("no chord shows that it is not #1", WORDS[self.sign])

    def _may_show(self, f: Function, chord: tuple[Coordinates, Coordinates]) -> bool:
        try:
            a, b = map(f.point, chord)
            low, high = f.at(a), f.at(b)
            for share in (fmpq(1, 2), fmpq(1, 8), fmpq(7, 8), fmpq(1, 2**30), 1 - fmpq(1, 2**30)):
                inner = tuple(x + share * (y - x) for x, y in zip(a, b, strict=True))
                if f.is_outside(inner) or not self.sign * (f.at(inner) - low - share * (high - low)) <= 0:
                    return True
        except ArithmeticError as error:
            return isinstance(error, balls.Uncertain)
        return False


def _may_be_against(search: Search, sign: int, near: Array) -> bool:
    """Rounding errors make suspects of straight chords."""
    try:
        return _against(search, sign, near) is not None
    except ArithmeticError as error:
        return isinstance(error, balls.Uncertain)


def _may_have_hole(search: Search) -> bool:
    """A point on an edge that may be outside the domain, with points of the domain on both sides."""
    f, centres = search.f, search.on_edges
    if any(isinstance(node, t.Quotient) and t.names(node.bottom) for each in f.equations for node in t.walk(each)):
        return True  # y/x = 2 lacks one point, which no search along it meets
    halves = 1e-4 * search.dice.normal(size=centres.shape)
    between = centres[~np.isnan(f(centres + halves) + f(centres - halves))]
    return any(_may_be_outside(f, each) for each in between[:40])


def _may_be_outside(f: Function, near: Array) -> bool:
    if None not in map(simple, map(float, near)):
        return f.is_outside(as_exact(near))
    try:
        return is_outside_on_edges(f, as_exact(near), within=1e-8)
    except balls.Uncertain:
        return True


@dataclass(frozen=True)
class ConvexOn(Claim):
    """On each of these intervals, and nowhere else. With the sign -1, concave."""

    places: Places
    sign: int = 1

    def objections(self, f: Function) -> Iterator[Phrase]:
        period = f.nearest_float(self.places.period) if self.places.period else 0.0
        for each in self.places.ranges:
            for turns in (0, 1, -1, -4) if self.places.period else (0,):
                shift = t.Product((t.number(turns), self.places.period or t.ZERO))
                yield from self._within(f, each, shift)
        points = Search(f).points
        points = points[np.abs(points[:, 0]) < 1e3]
        for each in self.places.ranges:
            low, high = f.nearest_float(each.low) - 1e-3, f.nearest_float(each.high) + 1e-3
            x = low + (points[:, 0] - low) % period if period else points[:, 0]
            points = points[(x < low) | (x > high)]
        for edge in f.edges:
            points = points[np.abs(f.vectorized(edge)(points)) > 1e-6]
        is_short = points[:, 0] == np.round(points[:, 0], 6)  # there the curvature may just touch 0
        points = points[~is_short]
        rises = self.sign * _rises(f, points[:, None] + np.array([[-1e-3], [1e-3]]))
        suspects = (
            points[np.argsort(np.nan_to_num(rises, nan=1))[:2]],
            points[(np.abs(rises) < 1e-15) & (np.abs(points[:, 0]) < 30)][:2],
        )
        yield from confirmed(np.vstack(suspects), partial(_curved_around, f, self.sign))

    def _within(self, f: Function, interval: Range, shift: t.Node) -> Iterator[Phrase]:
        x, bounds = t.Name(f.variables[0]), bounds_of(interval, f, shift)
        part = Function(replace(f.posed, conditions=(*f.posed.conditions, *bounds)), f.values)
        yield from Curved(self.posed, self.sign).objections(part)
        claimed = Function(replace(f.posed, formula=x, conditions=bounds), f.values)
        points = Search(claimed).points
        strays = map(as_exact, points[np.isnan(f(points))][:MOST_SUSPECTS])
        yield from confirmed(strays, partial(_outside, f, claimed))


def _outside(f: Function, claimed: Function, point: Point) -> Phrase | None:
    claimed.at(point)
    return f.outside_domain(point)


def _curved_around(f: Function, sign: int, near: Array) -> Phrase | None:
    point = as_exact(near)
    f.at(point)
    with balls.precision(PLATEAU_BITS):
        bend = differences.quotient(f.formula_at, tuple(map(arb, point)), [0, 0], differences.STEPS[1])
    is_curved = sign * bend > 0 or f.looks_zero(bend, point)
    return say("it is #1 around #2 too", WORDS[sign], f.shown(point)) if is_curved else None

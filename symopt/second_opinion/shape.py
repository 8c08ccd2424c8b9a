"""Claims about a graph's shape: its domain and range, where it rises, and where it turns or bends the other way."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from flint import arb, fmpq

from symopt.evidence import Phrase, say
from symopt.grading.answers import Coordinates, Places
from symopt.notation import tree as t
from symopt.reals.bounds import balls
from symopt.second_opinion import differences, enclosures
from symopt.second_opinion.claims import Claim, confirmed
from symopt.second_opinion.derivatives import directions
from symopt.second_opinion.floats import Array
from symopt.second_opinion.function import Function, Point, as_exact, moved, shown
from symopt.second_opinion.search import Search
from symopt.second_opinion.sets import ClaimedSet
from symopt.second_opinion.stationary import MOST_CHECKED, MOST_SUSPECTS, NoOtherStationaryPoint, is_interior

GRID = np.linspace(-12, 12, 769)
BESIDE = fmpq(1, 2**40)


class _Ranges:
    """The claimed intervals in floats; several turns of those that repeat."""

    def __init__(self, places: Places, f: Function) -> None:
        self.period = f.nearest_float(places.period) if places.period else 0.0
        ends = [f.nearest_float(end) for each in places.ranges for end in (each.low, each.high)]
        self.ends: Array = np.array(ends).reshape(-1, 2)

    def depths(self, x: Array) -> Array:
        """How far each number is inside each interval, against its own size. Negative outside."""
        low, high = self.ends.T
        x = x[:, None]
        folded = low + (x - low) % self.period if self.period else x
        depths = np.minimum(folded - low, high - folded)
        found: Array = np.fmax(depths, folded - low - (self.period or np.inf)) / (1 + np.abs(x))
        return found

    def hold(self, x: Array) -> Array:
        return np.asarray((self.depths(x) > 1e-9).any(axis=1))

    def lack(self, x: Array) -> Array:
        return np.asarray((self.depths(x) < -1e-9).all(axis=1))

    def samples(self, f: Function) -> Array:
        """In rising order, inside the domain or not."""
        search = Search(f, list(self.ends.reshape(-1, 1)))
        x = np.unique(np.concatenate([GRID, search.points[:, 0], search.on_edges[:, 0]]))
        near: Array = x[np.abs(x) < 1e4]
        return near


def _few(x: Array) -> list[Point]:
    """The smallest, and some from all over."""
    x = x[np.argsort(np.abs(x))]
    return [as_exact(np.array([each])) for each in (*x[:2], *x[2 :: max(1, len(x) // MOST_SUSPECTS)])]


def _finite_ends(places: Places, f: Function) -> Iterator[tuple[balls.Value, bool]]:
    ends = (end for each in places.ranges for end in ((each.low, each.has_low), (each.high, each.has_high)))
    return ((f.number(end), is_closed) for end, is_closed in ends if np.isfinite(f.nearest_float(end)))


def _is_inside(f: Function, point: Point) -> Phrase:
    f.at(point)
    return say("#1 is in the domain too", f.shown(point))


def _strays(f: Function, places: Places, ranges: _Ranges, x: Array) -> Iterator[Phrase]:
    closed = [(end,) for end, is_closed in _finite_ends(places, f) if is_closed]
    undefined = x[ranges.hold(x) & np.isnan(f(x[:, None]))]
    return confirmed([*closed, *_few(undefined)], f.outside_domain)


@dataclass(frozen=True)
class DefinedOn(Claim):
    places: Places

    def objections(self, f: Function) -> Iterator[Phrase]:
        ranges = _Ranges(self.places, f)
        x = ranges.samples(f)
        yield from _strays(f, self.places, ranges, x)
        left_out = [(end,) for end, is_closed in _finite_ends(self.places, f) if not is_closed]
        defined = x[ranges.lack(x) & ~np.isnan(f(x[:, None]))]
        yield from confirmed([*left_out, *_few(defined)], partial(_is_inside, f))


@dataclass(frozen=True)
class TakesValues(Claim):
    """These, and no others."""

    places: Places

    def objections(self, f: Function) -> Iterator[Phrase]:
        ranges, search = _Ranges(self.places, f), Search(f)
        x = np.concatenate([GRID, search.points[:, 0], *(search.lowest(sign)[:, 0] for sign in (1, -1))])
        x = x[np.isfinite(f(x[:, None])) & (np.abs(x) < 1e4)]
        y = f(x[:, None])
        yield from confirmed(_few(x[ranges.lack(y)]), partial(self._beyond, f))
        for end in (end for end, is_closed in _finite_ends(self.places, f) if not is_closed):
            yield from confirmed(_few(x[y == float(end)]), partial(_attains, f, end))
        for low, high in ranges.ends if len(y) else ():
            yield from _unreached(f, y, low, high)

    def _beyond(self, f: Function, point: Point) -> Phrase | None:
        value = arb(f.at(point))

        def is_past(end: t.Node, side: int) -> bool:
            return bool(np.isfinite(f.nearest_float(end)) and side * (value - f.number(end)) > 0)

        is_beyond = all(is_past(each.low, -1) or is_past(each.high, 1) for each in self.places.ranges)
        return say("the value at #1 is #2", f.shown(point), shown(value)) if is_beyond else None


def _attains(f: Function, value: balls.Value, point: Point) -> Phrase | None:
    return say("the value at #1 is #2", f.shown(point), shown(value)) if arb(f.at(point) - value) == 0 else None


def _unreached(f: Function, values: Array, low: float, high: float) -> Iterator[Phrase]:
    """Numbers near the ends and in the middle of an interval, from which the function provably stays away."""
    first, last = np.clip([low, high], values.min() - 2 - abs(values.min()), values.max() + 2 + abs(values.max()))
    reach = min(last - first, 1 + min(abs(first), abs(last))) / 20
    for value in np.round([first + reach, (first + last) / 2, last - reach], 6):
        if low < value < high and abs(value) < 1e6 and (gap := np.abs(values - value).min()) > reach / 4:
            yield from _never_near(f, float(value), gap / 4)


def _never_near(f: Function, value: float, gap: float) -> Iterator[Phrase]:
    distance = t.Call("abs", (t.difference(f.formula, t.number(balls.fraction(balls.exact(value)))),))
    if enclosures.stays_above(distance, f.conditions, f.variables, gap):
        yield say("the function never takes the value #1", shown(arb(value)))


@dataclass(frozen=True)
class MonotoneOn(Claim):
    """Strictly increasing on each of these intervals, and nowhere else. With the sign -1, decreasing."""

    places: Places
    sign: int

    def objections(self, f: Function) -> Iterator[Phrase]:
        ranges = _Ranges(self.places, f)
        x = ranges.samples(f)
        yield from _strays(f, self.places, ranges, x)
        y = self.sign * f(x[:, None])
        for low, high in ranges.ends:
            for shift in ranges.period * np.array([0, 1, -2] if ranges.period else [0]):
                is_inner = (x > low + shift + 1e-9) & (x < high + shift - 1e-9) & ~np.isnan(y)
                own, rises = x[is_inner], np.nan_to_num(np.diff(y[is_inner]), nan=1)
                worst = [n for n in np.argsort(rises)[:MOST_SUSPECTS] if rises[n] <= 0]
                pairs = [tuple(as_exact(own[n : n + 2])) for n in worst]
                yield from confirmed(pairs, partial(self._out_of_order, f))
        slopes = self.sign * (f(x[:, None] + 1e-6) - f(x[:, None] - 1e-6))
        yield from confirmed(_few(x[ranges.lack(x) & (slopes > 0)]), partial(self._is_monotone_around, f))

    def _out_of_order(self, f: Function, pair: Point) -> Phrase | None:
        a, b = ((each,) for each in pair)
        if pair[0] < pair[1] and arb(self.sign * (f.at(b) - f.at(a))) <= 0:
            return say("the values at #1 and #2 are out of order", f.shown(a), f.shown(b))
        return None

    def _is_monotone_around(self, f: Function, point: Point) -> Phrase | None:
        slopes = [differences.derivative(f.at, point, [0], side) for side in (1, -1)]
        is_steady = all(each.is_finite() and self.sign * each > 0 for each in slopes)
        return say("it moves that way around #1 too", f.shown(point)) if is_steady else None


@dataclass(frozen=True)
class Landmarks(Claim):
    """All the interior points of some kind. `samples` are of the set's infinite parts."""

    places: Places
    samples: tuple[Coordinates, ...] = ()

    def objections(self, f: Function) -> Iterator[Phrase]:
        claimed = ClaimedSet(self.places, f)
        points = [f.point(each) for each in (*self.places.points, *self.samples)[:MOST_CHECKED]]
        yield from confirmed(points, partial(self._is_none, f))
        edges = Search(f).on_edges
        short = edges[(np.abs(edges - np.round(edges, 4)).max(axis=1) < 1e-11) & (np.abs(edges).max(axis=1) < 1e3)]
        suspects = np.vstack([np.zeros((1, f.dimension)), short[:MOST_CHECKED]])
        yield from confirmed(map(as_exact, suspects[claimed.lacks(suspects, 1e-6)]), partial(self._is_missing, f))
        yield from self.others(f, claimed)

    def is_one(self, f: Function, point: Point) -> bool | None:
        """Of an interior point. None, or `Uncertain`, where the values beside it do not tell."""
        raise NotImplementedError

    def others(self, f: Function, claimed: ClaimedSet) -> Iterator[Phrase]:
        """Those at which the formula is smooth."""
        raise NotImplementedError

    def _is_none(self, f: Function, point: Point) -> Phrase | None:
        if not is_interior(f, point):
            return say("#1 is not an interior point of the domain", f.shown(point))
        return say("#1 is no such point", f.shown(point)) if self.is_one(f, point) is False else None

    def _is_missing(self, f: Function, point: Point) -> Phrase | None:
        return (
            say("#1 is such a point too", f.shown(point)) if is_interior(f, point) and self.is_one(f, point) else None
        )


@dataclass(frozen=True)
class CriticalPoints(Landmarks):
    def is_one(self, f: Function, point: Point) -> bool | None:
        axes = [[axis] for axis in range(f.dimension)]
        pairs = [[differences.derivative(f.formula_at, point, axis, side) for side in (1, -1)] for axis in axes]
        if any(not a.is_finite() or not b.is_finite() or abs(a - b) > 1e-6 * abs(a) for a, b in pairs):
            return True
        is_level = all(a == 0 and b == 0 for a, b in pairs)
        if is_level:
            return None  # a plateau may look so
        return False if f.dimension == 1 or not f.is_on_an_edge(point) else None

    def others(self, f: Function, claimed: ClaimedSet) -> Iterator[Phrase]:
        return NoOtherStationaryPoint(self.posed, self.places).objections(f)


@dataclass(frozen=True)
class LocalMinima(Landmarks):
    """With the sign -1, local maxima."""

    sign: int = 1

    def is_one(self, f: Function, point: Point) -> bool | None:
        centre = f.formula_at(point)
        rises = [arb(self.sign * (f.at(moved(point, way, BESIDE)) - centre)) for way in directions(f.dimension)]
        if any(each < 0 for each in rises):
            return False
        return f.dimension == 1 and all(each > 0 for each in rises) or None

    def others(self, f: Function, claimed: ClaimedSet) -> Iterator[Phrase]:
        return _sign_changes(f, claimed, 1, (self.sign,)) if f.dimension == 1 else iter(())


@dataclass(frozen=True)
class InflectionPoints(Landmarks):
    def is_one(self, f: Function, point: Point) -> bool | None:
        sides = [moved(point, (side,), BESIDE) for side in (-1, 1)]
        left, right = (_derivative(f, each, 2) for each in sides)
        if left * right > 0:
            return False
        is_continuous = all(abs(arb(f.at(each) - f.at(point))) < 1e-9 for each in sides)
        return bool(left * right < 0) and is_continuous or None

    def others(self, f: Function, claimed: ClaimedSet) -> Iterator[Phrase]:
        return _sign_changes(f, claimed, 2, (1, -1))


def _derivative(f: Function, point: Point, order: int) -> arb:
    return arb(differences.quotient(f.formula_at, tuple(map(arb, point)), [0] * order, fmpq(1, 2**90)))


def _sign_changes(f: Function, claimed: ClaimedSet, order: int, towards: tuple[int, ...]) -> Iterator[Phrase]:
    """Short intervals that hold no claimed point, across which a derivative changes to one of these signs."""
    x, gap = GRID + 1 / 1024, GRID[1] - GRID[0]
    signs = np.sign(np.diff(f((x[:, None] + 1e-3 * np.arange(order + 1))[..., None]), order))[:, 0]
    starts = x[:-1][(signs[:-1] == -signs[1:]) & np.isin(signs[1:], towards)]
    starts = starts[claimed.lacks(starts[:, None] + gap / 2, gap)] if len(starts) else starts

    def changes(start: Point) -> Phrase | None:
        end = moved(start, (1,), balls.exact(gap))
        before, after = (_derivative(f, each, order) for each in (start, end))
        is_whole = arb(f.at((arb(start[0]).union(arb(end[0])),))).is_finite()
        if is_whole and any(sign * before < 0 < sign * after for sign in towards):
            return say("there is another between #1 and #2", f.shown(start), f.shown(end))
        return None

    return confirmed(_few(starts), changes)


@dataclass(frozen=True)
class Zeros(Claim):
    places: Places

    def objections(self, f: Function) -> Iterator[Phrase]:
        def is_no_zero(point: Point) -> Phrase | None:
            return f.outside_domain(point) or (say("#1 is no zero", f.shown(point)) if arb(f.at(point)) != 0 else None)

        yield from confirmed(map(f.point, self.places.points[:MOST_CHECKED]), is_no_zero)
        yield from _sign_changes(f, ClaimedSet(self.places, f), 0, (1, -1))


@dataclass(frozen=True)
class Symmetric(Claim):
    """Even, or with the sign -1 odd."""

    sign: int

    def objections(self, f: Function) -> Iterator[Phrase]:
        def breaks_it(point: Point) -> Phrase | None:
            value, mirrored = f.at(point), (-point[0],)
            is_broken = f.is_outside(mirrored) or arb(f.at(mirrored) - self.sign * value) != 0
            return say("the symmetry fails at #1", f.shown(point)) if is_broken else None

        x = np.concatenate([GRID[:, None], Search(f).points])
        yield from confirmed(_few(x[~np.isnan(f(x)) & ~np.isclose(f(-x), self.sign * f(x)), 0]), breaks_it)

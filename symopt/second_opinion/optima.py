"""Claims about global optima, against a search for a better point, or for another as good."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from flint import arb

from symopt.evidence import Phrase, say
from symopt.grading.answers import Coordinates, Places
from symopt.notation import tree as t
from symopt.notation.tree import Node
from symopt.reals.bounds import balls
from symopt.reals.bounds.balls import Uncertain, Undefined, Value
from symopt.second_opinion import enclosures
from symopt.second_opinion.claims import BITS, PLATEAU_BITS, Claim, confirmed
from symopt.second_opinion.floats import Array
from symopt.second_opinion.function import Function, Point, as_floats, shown
from symopt.second_opinion.seams import seams
from symopt.second_opinion.search import Search, distinct
from symopt.second_opinion.sets import ClaimedSet
from symopt.second_opinion.stationary import LARGEST_DIMENSION, MOST_CHECKED, MOST_SUSPECTS, regular_stationary_point

MARGIN = 1e-20  # for a point that is on the domain's equations only to 30 digits


@dataclass(frozen=True)
class EmptyDomain(Claim):
    def objections(self, f: Function) -> Iterator[Phrase]:
        search = Search(f)
        yield from confirmed(search.points[:MOST_SUSPECTS], partial(_inside, search))


def _inside(search: Search, near: Array) -> Phrase:
    search.f.at(point := search.exact(near))
    return say("#1 is in the domain", search.f.shown(point))


@dataclass(frozen=True)
class Infimum(Claim):
    """Of `sign` times the function: the function's own value there, which may be infinite, and where it has it."""

    sign: int
    value: Node
    places: Places = Places()
    samples: tuple[Coordinates, ...] = ()  # of its infinite parts

    def objections(self, f: Function) -> Iterator[Phrase]:
        claimed, value = ClaimedSet(self.places, f), f.nearest_float(self.value)
        search = Search(f, list(claimed.listed))
        lowest = search.lowest(self.sign)
        if not np.isinf(value):
            try:
                exact = f.number(self.value)
            except Undefined:  # even where the domain is empty, as the key should then say so
                yield say("the key has no value")
                return
            points = [f.point(each) for each in (*self.places.points, *self.samples)[:MOST_CHECKED]]
            yield from confirmed(points, partial(self._not_attained, f, exact))
            tried = np.vstack([lowest, search.points])  # the very lowest may be outside by a rounding error
            better = tried[self.sign * (f(tried) - value) < -1e-11 * abs(value)][: len(lowest) + MOST_SUSPECTS]
            yield from confirmed(better, lambda near: self._better(f, exact, search.exact(near)))
            ties = _ties(search, claimed, lowest, value)
            yield from confirmed(ties, lambda locate: self._tie(f, p) if claimed.lacks_point(p := locate()) else None)
            yield from confirmed(claimed.ends_left_out(), partial(self._tie, f))
            yield from claimed.strays()
            for seam in seams(f):
                yield from self._better_on(Search(seam), exact)
        if self.places == Places() and len(lowest):
            yield from self._never_approached(f, lowest, value)

    def _better_on(self, search: Search, value: Value) -> Iterator[Phrase]:
        lowest = search.lowest(self.sign)
        better = lowest[self.sign * (search.f(lowest) - float(value)) < -1e-9]
        return confirmed(better, lambda near: self._better(search.f, value, search.exact(near)))

    def _not_attained(self, f: Function, value: Value, point: Point) -> Phrase | None:
        if objection := f.outside_domain(point):
            return objection
        own = f.formula_at(point)
        return say("the value at #1 is #2", f.shown(point), shown(own)) if arb(own - value) != 0 else None

    def _better(self, f: Function, value: Value, point: Point) -> Phrase | None:
        own = f.at(point)
        if arb(self.sign * (value - own)) > (MARGIN if f.equations else 0):
            return say("the value at #1 is #2, which is better", f.shown(point), shown(own))
        return None

    def _tie(self, f: Function, point: Point) -> Phrase | None:
        """A point that was polished must tie to 45 digits, and an exact one to as many as are worked out."""
        is_polished = any(not isinstance(x, arb) and x.q > 2**64 for x in point)
        if is_polished and (f.equations or f.is_on_an_edge(point)):
            return None
        is_short = not is_polished and not any(isinstance(x, arb) for x in point)
        with balls.precision(PLATEAU_BITS if is_short else BITS):
            gap = arb(f.at(point) - f.number(self.value))
        place = point if is_short else ()
        is_tie = abs(gap) < 1e-45 if is_polished else f.looks_zero(gap, place)
        return say("#1 has the best value too", f.shown(point)) if is_tie else None

    def _never_approached(self, f: Function, lowest: Array, value: float) -> Iterator[Phrase]:
        least = np.min(self.sign * f(lowest))
        bound = least - 1 - abs(least) if np.isinf(value) else (least + self.sign * value) / 2
        is_suspect = abs(least) < 1e4 and least - self.sign * value > 1e-2 * (1 + abs(least))
        formula = f.formula if self.sign > 0 else t.Negative(f.formula)
        if is_suspect and enclosures.stays_above(formula, f.conditions, f.variables, bound):
            yield say("the function never passes #1", shown(arb(self.sign * float(bound))))


def _ties(search: Search, claimed: ClaimedSet, lowest: Array, value: float) -> Iterator[partial[Point]]:
    """Ways to find points that may be as good: short ones, mirror images of the claimed ones, and stationary ones."""
    f = search.f

    def as_good(points: Array, tolerance: float) -> Array:
        is_good = np.abs(f(points) - value) <= tolerance * (1 + abs(value))
        if not is_good.any():
            return points[:0]
        found = distinct(points[is_good], 2)
        found = found[claimed.lacks(found, 1e-3)]
        return found[np.argsort(np.abs(np.abs(found).max(axis=1) - 1))][:MOST_SUSPECTS]

    points = np.vstack([np.round(lowest, 1), np.round(lowest, 2), search.points])
    short = np.round(points * 360) / 360
    short = short[(np.abs(short - points).max(axis=1) < 1e-9) & (np.abs(short).max(axis=1) <= 1e6)]
    yield from (partial(search.exact, near) for near in as_good(short, 1e-12))
    if f.dimension <= 3:
        for point in map(f.point, claimed.places.points[:2]):
            reflections = itertools.product((1, -1), repeat=len(point))
            for order, signs in itertools.product(itertools.permutations(point), reflections):
                image = tuple(arb(sign * x) for sign, x in zip(signs, order, strict=True))
                if len(as_good(as_floats(image)[None], 1e-12)):
                    yield partial(tuple, image)
    if f.dimension <= LARGEST_DIMENSION:
        yield from (partial(regular_stationary_point, f, near) for near in as_good(lowest, 1e-5))


@dataclass(frozen=True)
class SameMinimizers(Claim):
    other: Node

    def objections(self, f: Function) -> Iterator[Phrase]:
        g = Function(replace(f.posed, formula=self.other), f.values)
        for own, rival in ((Search(f), Search(g)), (Search(g), Search(f))):
            best, rivals_best = own.lowest(1), rival.lowest(1)
            if len(best) and len(rivals_best):
                points = np.vstack([np.round(best, 2), best, own.points[:20]])
                values = np.nan_to_num(own.f(points), nan=np.inf)
                candidates = points[values == values.min()]
                worst = candidates[np.nan_to_num(rival.f(candidates), nan=np.inf).argmax()]
                pair = (worst, rivals_best[rival.f(rivals_best).argmin()])
                yield from confirmed([pair], partial(_minimizes_only_one, own, rival))


def _minimizes_only_one(own: Search, rival: Search, pair: tuple[Array, Array]) -> Phrase | None:
    point, f = own.exact(pair[0]), own.f
    value = f.at(point)
    if isinstance(value, arb) and not value.is_exact():
        raise Uncertain
    is_beaten = rival.f.is_outside(point) or arb(rival.f.at(point) - rival.f.at(rival.exact(pair[1]))) > MARGIN
    is_float = balls.exact(float(value)) == value  # rounding would hide a value just above the least
    if is_beaten and is_float and enclosures.stays_above(f.formula, f.conditions, f.variables, float(value)):
        return say("#1 minimizes only one of the two", f.shown(point))
    return None

"""A claimed set of points: some of its members, and whether a point is surely not among them."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from symopt.evidence import Phrase
from symopt.grading.answers import Places, Progression, Range
from symopt.notation import tree as t
from symopt.second_opinion import floats
from symopt.second_opinion.claims import confirmed
from symopt.second_opinion.floats import Array
from symopt.second_opinion.function import Function, Point
from symopt.second_opinion.posed import put_in
from symopt.second_opinion.search import Search

MOST_STRAYS = 4


def bounds_of(interval: Range, f: Function, shift: t.Node = t.ZERO) -> tuple[t.Node, ...]:
    """An interval as conditions on the variable."""
    x = t.Name(f.variables[0])
    ends = ((interval.low, ">=" if interval.has_low else ">"), (interval.high, "<=" if interval.has_high else "<"))
    return tuple(
        t.Relation((x, t.Sum((end, shift))), (sign,)) for end, sign in ends if np.isfinite(f.nearest_float(end))
    )


class ClaimedSet:
    def __init__(self, places: Places, f: Function) -> None:
        self.places, self.f = places, f
        listed = [[f.nearest_float(c) for c in point] for point in places.points]
        self.listed: Array = np.array(listed).reshape(-1, f.dimension)

    def lacks(self, points: Array, tolerance: float) -> Array:
        """False for all if the set has members that it does not list."""
        places, f = self.places, self.f
        gaps = tolerance * (1 + np.abs(points).max(axis=1))
        found = np.full(len(points), not places.has_more)
        for members in (self.listed, *map(self._members, places.progressions)):
            if len(members):
                found &= np.abs(points[:, None] - members[None]).max(axis=2).min(axis=1) > gaps
        for family in places.progressions:  # beyond the members that were worked out, nothing is known
            sizes = np.abs(self._members(family)).max(axis=1)
            own = np.abs(points).max(axis=1)
            found &= (own < np.nanmax(sizes) / 3) & ((own > np.nanmin(sizes)) | (np.nanmax(sizes) > 20))
        for each in places.ranges:
            low, high = f.nearest_float(each.low), f.nearest_float(each.high)
            found &= (points[:, 0] < low - gaps) | (points[:, 0] > high + gaps)
        for locus in places.loci:
            found &= np.any([self._breaks(condition, points, gaps) for condition in locus], axis=0)
        return found

    def lacks_point(self, point: Point) -> bool:
        return bool(self.lacks(np.array([[float(x) for x in point]]), 1e-9)[0])

    def ends_left_out(self) -> Iterator[Point]:
        """The open ends of its intervals, which `lacks` cannot tell from the points beside them."""
        if self.places.has_more or self.places.progressions:
            return
        f, ends = self.f, [end for r in self.places.ranges for end in ((r.low, r.has_low), (r.high, r.has_high))]
        held = [*self.listed[:, 0], *(f.nearest_float(end) for end, is_closed in ends if is_closed)]
        for end, _ in ends:
            if np.isfinite(near := f.nearest_float(end)) and not np.isclose(held, near).any():
                yield f.point((end,))

    def strays(self) -> Iterator[Phrase]:
        """Members of its infinite parts that are not in the domain."""
        f = self.f
        if not f.edges:
            return
        sets = [*self.places.loci, *(bounds_of(each, f) for each in self.places.ranges)]
        for conditions in sets:
            own = Function(replace(f.posed, formula=t.ZERO, conditions=conditions), f.values)
            search = Search(own, also_on=f.edges)
            points = search.points[np.abs(search.points).max(axis=1) < 1e3]
            suspects = points[np.isnan(f(points))]
            spread = suspects[:: max(1, len(suspects) // MOST_STRAYS)]
            yield from confirmed(spread, partial(self._stray, search))
        for family in self.places.progressions:
            if len(family.counters) == 1:
                counts = self._counts(family)[np.isnan(f(self._members(family))), 0]
                yield from confirmed(counts[np.argsort(np.abs(counts))][:MOST_STRAYS], partial(self._stray_at, family))

    def _stray(self, search: Search, near: Array) -> Phrase | None:
        """A point that is only close to a curve may be on the wrong side of an edge that is as close."""
        f = self.f
        search.f.at(point := search.exact(near))
        if all(each == 0 for each in search.f.residuals(point)):
            return f.outside_domain(point)
        alone = (Function(replace(f.posed, formula=t.ZERO, conditions=(each,)), f.values) for each in f.bounds)
        is_clear = not f.equations and not f.is_on_an_edge(point)
        tests = [f] if is_clear else [each for each in alone if not each.is_on_an_edge(point)]
        return next(filter(None, (each.outside_domain(point) for each in tests)), None)

    def _stray_at(self, family: Progression, count: float) -> Phrase | None:
        put = {family.counters[0]: t.number(int(count))}
        return self.f.outside_domain(self.f.point([t.substitute(each, put) for each in family.point]))

    def _counts(self, family: Progression) -> Array:
        reach, centre = {1: 400, 2: 20}.get(len(family.counters), 6), family.first or family.last or 0
        first = centre - reach if family.first is None else family.first
        counts = range(first, 1 + (centre + reach if family.last is None else family.last))
        choices = itertools.product(counts, repeat=len(family.counters))
        return np.array(list(itertools.islice(choices, 5000)), dtype=float)

    def _members(self, family: Progression) -> Array:
        grid = self._counts(family)
        coordinates = (floats.vectorized(put_in(c, self.f.values), family.counters) for c in family.point)
        return np.stack([each(grid) for each in coordinates], axis=1)

    def _breaks(self, condition: t.Node, points: Array, gaps: Array) -> Array:
        if not isinstance(condition, t.Relation) or condition.signs == ("!=",):
            return np.zeros(len(points), dtype=bool)
        excess = self.f.vectorized(t.difference(*condition.members))(points)
        broken: Array = {"=": np.abs(excess), "<": excess, ">": -excess}[condition.signs[0][0]] > gaps
        return broken

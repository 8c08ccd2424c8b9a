"""Claims about derivatives and Taylor polynomials, against differences."""

from __future__ import annotations

import random
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from flint import arb, fmpq

from symopt.evidence import Phrase, say
from symopt.grading.answers import Coordinates
from symopt.notation import tree as t
from symopt.notation.tree import Node
from symopt.reals.bounds import balls
from symopt.reals.bounds.balls import Undefined
from symopt.second_opinion import differences
from symopt.second_opinion.claims import Claim, confirmed
from symopt.second_opinion.differences import STEPS
from symopt.second_opinion.function import Function, Point, as_exact, moved, shown, simple
from symopt.second_opinion.posed import put_in
from symopt.second_opinion.search import Search, distinct

MOST_ENTRIES = 9
Entry = tuple[tuple[str, ...], Node]  # the names to differentiate by, and the result


def directions(dimension: int) -> list[tuple[int, ...]]:
    """Along the axes and between them, both ways."""
    dice = random.Random(0)
    found = [tuple(int(i == axis) for i in range(dimension)) for axis in range(min(dimension, 4))]
    found += [
        (1,) * dimension,
        *(tuple(dice.choice([-3, -2, -1, 1, 2, 3]) for _ in range(dimension)) for _ in range(6)),
    ]
    return [(1,), (-1,)] if dimension == 1 else [*found, *(tuple(-c for c in each) for each in found)]


def has_gap_beside(f: Function, point: Point) -> bool:
    """Whether the formula has no value just beside the point. At an end, no derivative exists."""
    for direction in directions(f.dimension):
        try:
            f.formula_at(moved(point, direction, STEPS[0]))
        except ArithmeticError as error:
            if isinstance(error, Undefined):
                return True
    return False


@dataclass(frozen=True)
class Derivatives(Claim):
    """Formulas that hold wherever they have a value and the provisos hold, or with `at` the values at one point."""

    entries: tuple[Entry, ...]
    at: Coordinates | None = None
    provisos: tuple[Node, ...] = ()

    @property
    def bits(self) -> int:
        return differences.bits_for(len(self.entries[0][0]))

    def objections(self, f: Function) -> Iterator[Phrase]:
        entries = random.Random(0).sample(self.entries, min(len(self.entries), MOST_ENTRIES))
        if self.at is not None:
            point = f.point(self.at)
            if f.is_outside(point) or has_gap_beside(f, point):
                yield say("#1 is not inside the domain", f.shown(point))
            yield from confirmed(entries, partial(self._from_both_sides, f, point))
            return
        search, count = Search(_without_equations(f)), 8 if f.size < 100 else 2
        for point in map(as_exact, _spread(search, count)):
            yield from confirmed(entries, partial(self._on_a_piece, f, point))
        for point in map(as_exact, _on_kinks(search, count)):
            yield from confirmed(entries, partial(self._on_a_kink, search.f, point))

    def _on_a_piece(self, f: Function, point: Point, entry: Entry) -> Phrase | None:
        ahead = self._measured(f, point, entry[0], 1)
        with suppress(Undefined):
            if not differences.differs(ahead, f.number(entry[1], point)):
                return None
        if differences.differs(ahead, self._measured(f, point, entry[0], -1)):
            return None  # too near a kink
        return _found(f, point, ahead)

    def _on_a_kink(self, f: Function, point: Point, entry: Entry) -> Phrase | None:
        f.at(point)
        f.number(entry[1], point)  # a formula claims nothing where it has no value
        named = dict(zip(f.variables, point, strict=True))
        if not all(balls.tester(put_in(each, f.values))(named) for each in self.provisos) or has_gap_beside(f, point):
            return None
        return self._from_both_sides(f, point, entry)

    def _from_both_sides(self, f: Function, point: Point, entry: Entry) -> Phrase | None:
        by, claimed = entry
        for order in range(1, len(by)):  # the second differences of |x| are 0 on both sides
            with suppress(balls.Uncertain):
                if differences.differs(*(self._measured(f, point, by[:order], side) for side in (1, -1))):
                    return say("at #1, there is no derivative of order #2", f.shown(point), order)
        sides = [self._measured(f, point, by, side) for side in (1, -1)]
        try:
            value = f.number(claimed, point)
        except Undefined:
            return _found(f, point, sides[0])
        return next((_found(f, point, each) for each in sides if differences.differs(each, value)), None)

    def _measured(self, f: Function, point: Point, by: tuple[str, ...], side: int) -> balls.Value:
        moving = tuple(name for name in dict.fromkeys(by) if name not in f.variables)  # parameters
        fixed = {name: value for name, value in f.values.items() if name not in moving}
        names, formula = (
            (*f.variables, *moving),
            balls.evaluator(put_in(self.posed.formula, fixed) if moving else f.formula),
        )
        whole = (*point, *(balls.exact(f.values[name]) for name in moving))
        axes = list(map(names.index, by))
        return differences.derivative(lambda p: formula(dict(zip(names, p, strict=True))), whole, axes, side)


def _found(f: Function, point: Point, measured: balls.Value) -> Phrase:
    found = shown(measured) if measured.is_finite() else "no finite value"
    return say("at #1, differences give #2 for the derivative", f.shown(point), found)


def _without_equations(f: Function) -> Function:
    if not f.equations and not f.members:
        return f
    return Function(replace(f.posed, conditions=tuple(f.bounds), members=()), f.values)


def _on_kinks(search: Search, count: int) -> np.ndarray:
    """Short points at which an edge is 0. Rounding finds those where it only touches 0, as Newton's method does not."""
    f, points = search.f, np.vstack([search.on_edges, np.round(search.points * 4) / 4])
    points = points[np.abs(points).max(axis=1) < 1e3]
    is_on = np.zeros(len(points), dtype=bool)
    for edge in f.edges[:20]:
        is_on |= np.abs(f.vectorized(edge)(points)) < 1e-12
    found = distinct(points[is_on & ~np.isnan(f(points))], 11)
    return np.array([point for point in found if all(simple(x) is not None for x in point)][:count])


def _spread(search: Search, count: int) -> list[np.ndarray]:
    """Points in general position, one from each piece that the edges cut the domain into."""
    f, points = search.f, search.points
    points = points[(np.abs(points).max(axis=1) < 1e3) & (points != np.round(points, 9)).all(axis=1)]
    edges = np.array([f.vectorized(edge)(points) for edge in f.edges[:20]]).reshape(len(f.edges[:20]), len(points))
    is_clear = ~((np.abs(edges) < 1e-4) & (edges != 0)).any(axis=0)  # max(x, 0) is 0 on a whole piece
    pieces = np.vstack([edges > 0, points.T[:2] > 0]).T[is_clear]
    return list(points[is_clear][np.unique(pieces, axis=0, return_index=True)[1]][:count]) if is_clear.any() else []


@dataclass(frozen=True)
class Approximation(Claim):
    """A polynomial whose error shrinks faster than the distance to that power, and stays within a bound on a box."""

    about: Coordinates
    degree: int
    polynomial: Node
    box: tuple[tuple[Node, Node], ...] = ()
    bound: Node | None = None

    @property
    def bits(self) -> int:
        return differences.bits_for(self.degree)

    def objections(self, f: Function) -> Iterator[Phrase]:
        error = t.difference(f.formula, self.polynomial)
        about = f.point(self.about)
        if objection := f.outside_domain(about):
            yield objection
        f.number(self.polynomial, about)
        yield from confirmed(directions(f.dimension)[:14], partial(self._along, f, error, about))
        if self.bound is not None:
            ends = np.array([[f.nearest_float(end) for end in side] for side in self.box])
            shares = np.random.default_rng(0).uniform(-0.1, 1.1, size=(400, f.dimension)).clip(1e-9, 1 - 1e-9)
            points = ends[:, 0] + shares * (ends[:, 1] - ends[:, 0])
            worst = as_exact(points[np.nan_to_num(np.abs(f.vectorized(error)(points))).argmax()])
            if abs(arb(f.number(error, worst))) > f.number(self.bound) * (1 + fmpq(1, 10**6)):
                yield say("at #1, the error is larger than the bound", f.shown(worst))

    def _along(self, f: Function, error: Node, about: Point, direction: tuple[int, ...]) -> Phrase | None:
        start = tuple(map(arb, about))
        coarse, fine = (abs(arb(f.number(error, moved(start, direction, h)))) / h**self.degree for h in STEPS)
        if fine > 0 and fine > coarse * fmpq(999, 1000):
            return say("in the direction #1, the error does not shrink fast enough", direction)
        return None

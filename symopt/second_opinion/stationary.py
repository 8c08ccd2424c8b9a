"""Claims about stationary points and their kinds, against differences and a search for one more."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import partial

import numpy as np
from flint import arb, fmpq

from symopt.evidence import Phrase, say
from symopt.grading.answers import Coordinates, Places
from symopt.reals.bounds import balls
from symopt.reals.bounds.balls import Uncertain
from symopt.second_opinion import differences
from symopt.second_opinion.claims import PLATEAU_BITS, Claim, confirmed
from symopt.second_opinion.derivatives import directions
from symopt.second_opinion.differences import STEPS
from symopt.second_opinion.floats import Array
from symopt.second_opinion.function import ON_A_CURVE, Function, Point, as_exact, as_floats, moved
from symopt.second_opinion.seams import seams
from symopt.second_opinion.search import Search, distinct, jacobian, polished, solved
from symopt.second_opinion.sets import ClaimedSet

MOST_SUSPECTS = 5
MOST_CHECKED = 12
SADDLE_BITS = 1500
SEAM_STEPS = (2.0**-20, 2.0**-30)
LARGEST_DIMENSION = 8  # for anything that needs the Hessian


class PointKind(StrEnum):
    MINIMUM = auto()
    MAXIMUM = auto()
    SADDLE = auto()
    INCONCLUSIVE = auto()


def _slope_at(f: Function, point: Point) -> Phrase | None:
    def along(direction: tuple[int, ...], length: Point) -> balls.Value:
        return f.formula_at(moved(point, direction, length[0]))

    slopes = (differences.derivative(partial(along, each), (fmpq(0),), [0]) for each in directions(f.dimension))
    return say("the slope at #1 is not 0", f.shown(point)) if any(each != 0 for each in slopes) else None


def is_interior(f: Function, point: Point) -> bool:
    around = [point, *(moved(point, direction, STEPS[0]) for direction in directions(f.dimension))]
    if f.members or any(map(f.is_outside, around)):
        return False
    return all(f.looks_zero(residual, each) for each in around for residual in f.residuals(each))


def float_gradient(f: Function, points: Array) -> Array:
    steps = 1e-5 * (1 + np.abs(points))
    shifts = steps[..., None, :] * np.eye(f.dimension)
    above, below = (f.anywhere(points[..., None, :] + shift) for shift in (shifts, -shifts))
    slopes: Array = (above - below) / (2 * steps)
    return slopes


def regular_stationary_point(f: Function, near: Array) -> Point:
    """To 30 digits. Raises `Uncertain` unless there is one with a regular Hessian."""

    def gradient(point: Point) -> list[balls.Value]:
        start, step = tuple(map(arb, point)), fmpq(1, 2**140)
        return [differences.quotient(f.formula_at, start, [axis], step) for axis in range(f.dimension)]

    if f.is_on_an_edge(as_exact(near), within=1e-4):  # differences across the edge would pass for a Hessian
        raise Uncertain
    hessian = jacobian(partial(float_gradient, f), near[None], 1e-3)[1][0]
    return polished(gradient, hessian, as_exact(near))


@dataclass(frozen=True)
class StationaryPoint(Claim):
    """`by_hessian` says that the Hessian shows its kind, or is inconclusive.

    No counterexample can refute a saddle. So it needs a higher and a lower value close by: at the end of one of the
    prover's short `moves`, or found here.
    """

    point: Coordinates
    kind: PointKind | None = None
    by_hessian: bool = False
    moves: tuple[Coordinates, ...] = ()

    def objections(self, f: Function) -> Iterator[Phrase]:
        point = f.point(self.point)
        if not is_interior(f, point):
            yield say("#1 is not an interior point of the domain", f.shown(point))
        yield from confirmed([point], partial(_slope_at, f))
        yield from confirmed(_beside_on_seams(f, point), partial(self._on_a_seam, f, point))
        if self.kind and f.dimension <= LARGEST_DIMENSION:
            yield from confirmed([point], lambda p: self._other_kind(f, p))

    def _on_a_seam(self, f: Function, point: Point, beside: tuple[Function, Point, Point]) -> Phrase | None:
        seam, *near = beside
        coarse, fine = (arb(seam.at(each) - f.formula_at(point)) for each in near)
        if abs(fine) > 1e-20 and abs(fine) > abs(coarse) * SEAM_STEPS[1] / SEAM_STEPS[0] * 0.99:
            return say("where the cases meet, the slope at #1 is not 0", f.shown(point))
        sign = {PointKind.MINIMUM: 1, PointKind.MAXIMUM: -1, None: 0}.get(self.kind, 0)
        if sign * coarse < -ON_A_CURVE and sign * fine < -ON_A_CURVE:
            return say("where the cases meet, values beside #1 show that it is no local #2", f.shown(point), self.kind)
        return None

    def _may_be_saddle(self, f: Function, axes: Array) -> bool:
        """`axes` are the Hessian's. A change too small to be told from 0 counts only along the prover's moves."""
        with balls.precision(SADDLE_BITS):
            point, signs = f.point(self.point), set(_changes_nearby(f, f.point(self.point)))
            lines = directions(f.dimension)
            own = [moved(point, as_exact(axis), fmpq(1, 2**30)) for axis in axes]
            # Just off a line on which the function is constant.
            own += [moved(moved(point, a, fmpq(1, 2**20)), b, fmpq(1, 2**200)) for a in lines for b in lines[:4]]
            given = [moved(point, f.point(move), fmpq(1)) for move in self.moves]
            for near in own + given:
                try:
                    signs.add(balls.sign_of(f.at(near) - f.formula_at(point)))
                except ArithmeticError as error:
                    if isinstance(error, Uncertain) and any(near is each for each in given):
                        return True
        for seam, near, _ in _beside_on_seams(f, point):
            with suppress(ArithmeticError):
                signs.add(balls.sign_of(seam.at(near) - f.formula_at(point)))
        return {1, -1} <= signs

    def _other_kind(self, f: Function, point: Point) -> Phrase | None:
        try:
            sizes, axes = np.linalg.eigh(differences.hessian(f, point))
        except Uncertain:
            sizes, axes = np.zeros(f.dimension), np.eye(f.dimension)
        is_kinked = f.dimension > 1 and not self.by_hessian and f.is_on_an_edge(point)  # there may be no Hessian
        if is_kinked or any(_beside_on_seams(f, point)):  # differences miss the formula on a curve
            sizes = np.zeros(f.dimension)
        signs = set(np.where(np.abs(sizes) > 1e-6 * np.abs(sizes).max(), np.sign(sizes), 0))
        if {1, -1} <= signs or 0 not in signs:
            seen = PointKind.SADDLE if {1, -1} <= signs else {1: PointKind.MINIMUM, -1: PointKind.MAXIMUM}[signs.pop()]
            return say("the Hessian at #1 is that of a #2", f.shown(point), seen) if seen != self.kind else None
        if self.by_hessian:
            is_flat = f.dimension == 1 and differences.derivative(f.formula_at, point, [0, 0]) == 0
            return say("the second derivative there is 0") if is_flat and self.kind != PointKind.INCONCLUSIVE else None
        changes = set(_changes_nearby(f, point))
        if (self.kind == PointKind.MINIMUM and -1 in changes) or (self.kind == PointKind.MAXIMUM and 1 in changes):
            return say("values just beside #1 show that it is no local #2", f.shown(point), self.kind)
        if self.kind == PointKind.SADDLE and f.dimension == 1 and changes in ({1}, {-1}):
            return say("the function moves the same way on both sides of #1", f.shown(point))
        is_unshown = self.kind == PointKind.SADDLE and f.dimension > 1 and not {1, -1} <= changes
        if is_unshown and not self._may_be_saddle(f, axes.T):
            return say("no two values just beside #1 show that it is a saddle", f.shown(point))
        return None


def _beside_on_seams(f: Function, point: Point) -> Iterator[tuple[Function, Point, Point]]:
    """Each seam through the point, with a near and a nearer point of it, in several directions."""
    for seam in seams(f):
        centre, found = as_floats(point), []
        slopes = jacobian(partial(_residuals, seam), centre[None])
        if not np.abs(slopes[0]).max() < 1e-12 or not np.isfinite(slopes[1]).all():
            continue
        start = tuple(arb(x).mid().fmpq() for x in point)
        for tangent, side in itertools.product(np.linalg.svd(slopes[1][0])[2][1:], (1, -1)):
            with suppress(ArithmeticError):
                guesses = (moved(start, as_exact(side * tangent), balls.exact(step)) for step in SEAM_STEPS)
                near, nearer = (polished(seam.residuals, slopes[1][0], each) for each in guesses)
                if not seam.is_on_an_edge(near):
                    found.append((seam, near, nearer))
        yield from found


def _residuals(f: Function, points: Array) -> Array:
    return np.stack([f.vectorized(each)(points) for each in f.equations], axis=-1)


def _changes_nearby(f: Function, point: Point) -> Iterator[int | None]:
    """The sign of the change along lines and parabolas, where two small distances agree on it."""
    centre, lines = f.formula_at(point), directions(f.dimension)
    bends = [fmpq(n, 2) for n in (0, 1, 2, 3, 5)] if f.dimension > 1 else [fmpq(0)]
    for line, across, bend in itertools.product(lines, lines[:2] + lines[len(lines) // 2 :][:2], bends):
        near = (moved(moved(point, line, h), across, bend * h * h) for h in (fmpq(1, 2**30), fmpq(1, 2**40)))
        try:
            signs = {balls.sign_of(f.at(each) - centre) for each in near}
        except ArithmeticError:
            signs = set()
        yield signs.pop() if len(signs) == 1 else None


@dataclass(frozen=True)
class NoOtherStationaryPoint(Claim):
    places: Places

    def objections(self, f: Function) -> Iterator[Phrase]:
        if f.members or f.dimension > LARGEST_DIMENSION:
            return
        claimed = ClaimedSet(self.places, f)
        yield from claimed.strays()
        points = Search(f, list(claimed.listed)).points
        points = points[np.abs(points).max(axis=1) < 1e4]
        level = points[np.abs(float_gradient(f, points)).max(axis=1) < 1e-9]
        starts = points[:: max(1, len(points) // (150 if f.dimension <= 2 else 50))]
        ends = solved(lambda each: float_gradient(f, each), starts, step=1e-3, accuracy=1e-7, rounds=20)
        short = np.round(np.vstack([level, ends]), 3)
        short = short[np.abs(short).max(axis=1) <= 30]
        short = short[np.abs(float_gradient(f, short)).max(axis=1) < 1e-7]
        for found, locate in ((short, _short_stationary_point), (ends, regular_stationary_point)):
            suspects = distinct(found[claimed.lacks(found, 1e-5) & ~np.isnan(f(found))], 2)
            suspects = suspects[np.argsort(np.abs(np.abs(suspects).max(axis=1) - 1))][:MOST_SUSPECTS]
            yield from confirmed(suspects, partial(_missing, f, claimed, locate))
        yield from confirmed(claimed.ends_left_out(), partial(_missing_end, f))


def _missing_end(f: Function, end: Point) -> Phrase | None:
    f.at(end)
    if isinstance(end[0], arb) or not is_interior(f, end):
        return None
    return say("#1 is stationary too", f.shown(_short_stationary_point(f, as_floats(end))))


def _short_stationary_point(f: Function, near: Array) -> Point:
    """One with short coordinates, where the slopes are 0, or shrink with the step as no plateau's do."""
    point = as_exact(near)
    with balls.precision(PLATEAU_BITS):
        start = tuple(map(arb, point))
        centre = f.formula_at(start)
        for direction in directions(f.dimension)[:16]:
            coarse, fine = (abs(arb(f.formula_at(moved(start, direction, h)) - centre)) / h for h in STEPS)
            if not (fine < coarse / 1000 or f.looks_zero(fine, point)):
                raise Uncertain
    return point


def _missing(
    f: Function, claimed: ClaimedSet, locate: Callable[[Function, Array], Point], near: Array
) -> Phrase | None:
    f.at(point := locate(f, near))
    if f.is_on_an_edge(point):  # there the partial derivatives alone prove nothing
        if any(x.q >= 10_000 for x in point):
            return None
        _short_stationary_point(f, as_floats(point))
    if is_interior(f, point) and claimed.lacks_point(point):
        return say("#1 is stationary too", f.shown(point))
    return None

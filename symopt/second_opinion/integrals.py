"""Claims about antiderivatives, against differences, and about integrals, against quadrature."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from flint import arb

from symopt.evidence import Phrase, say
from symopt.notation import tree as t
from symopt.notation.tree import Node
from symopt.reals.bounds import balls
from symopt.reals.bounds.balls import Undefined
from symopt.second_opinion import differences
from symopt.second_opinion.claims import Claim, confirmed
from symopt.second_opinion.floats import Array
from symopt.second_opinion.function import Function, Point, as_exact, shown, simple

SHELLS = 44  # each is half as near to an end as the last, or twice as far out
TOLERANCE = 1e-6
_GRID = np.linspace(-13.01, 12.97, 2601)
_SPREAD = np.array([sign * size for size in (0.071, 0.43, 0.93, 1.37, 2.3, 4.1, 7.7, 31.3) for sign in (1, -1)])
Heights = Callable[[Array], Array]


@dataclass(frozen=True)
class Antiderivative(Claim):
    """It has the function as its derivative, and neither a gap nor a jump where the function is continuous."""

    formula: Node

    def objections(self, f: Function) -> Iterator[Phrase]:
        inside = _GRID[np.isfinite(f(_GRID[:, None]))]
        places = np.concatenate([_SPREAD, inside[:: len(inside) // 3 + 1] + 1e-3])
        yield from confirmed((as_exact(x) for x in places[:, None]), partial(self._slope, f))
        yield from confirmed(self._steps(f), partial(self._jump, f))

    def _slope(self, f: Function, point: Point) -> Phrase | None:
        height = f.at(point)
        try:
            slopes = [differences.derivative(partial(f.number, self.formula), point, [0], side) for side in (1, -1)]
        except Undefined:
            return say("at #1, the antiderivative has no value", f.shown(point))
        if all(differences.differs(slope, height) for slope in slopes) and abs(slopes[0] - height) > 1e-20:
            return say("at #1, differences give #2 for its derivative", f.shown(point), shown(slopes[0]))
        return None

    def _steps(self, f: Function) -> Iterator[tuple[float, float]]:
        """Tiny intervals on which it rises by more than the function accounts for."""
        values = f.vectorized(self.formula)

        def excess(x: Array) -> Array:
            heights = np.abs(f(x[:, None]))
            allowed = 2 * np.diff(x) * (heights[1:] + heights[:-1])
            return np.asarray(np.nan_to_num(np.abs(np.diff(values(x[:, None]))) - allowed))

        for place in np.argsort(-(found := excess(_GRID)))[:4]:
            low, high = _GRID[place : place + 2]
            for _ in range(5 if found[place] > TOLERANCE else 0):
                x = np.linspace(low, high, 32)
                low, high = x[excess(x).argmax() :][:2]
            yield low, high

    def _jump(self, f: Function, ends: tuple[float, float]) -> Phrase | None:
        low, high = map(balls.exact, ends)
        steepest = abs(arb(f.at((arb(low).union(high),)))).upper()
        if abs(arb(f.number(self.formula, (high,)) - f.number(self.formula, (low,)))) > 2 * steepest * (high - low):
            return say("near #1, the antiderivative jumps", f.shown((low,)))
        return None


@dataclass(frozen=True)
class Integral(Claim):
    low: Node
    high: Node
    value: Node | None  # None if it diverges, but to neither oo nor -oo

    def objections(self, f: Function) -> Iterator[Phrase]:
        low, high = f.nearest_float(self.low), f.nearest_float(self.high)
        if self.value is not None and self.value not in (t.INFINITY, t.MINUS_INFINITY):
            f.number(self.value)
        claimed = np.nan if self.value is None else f.nearest_float(self.value) * (1 if low <= high else -1)
        if not abs(high - low) > 1e-9:
            return
        stops = _stops(f, min(low, high), max(low, high))
        if _refuting(lambda x: f.anywhere(x[..., None]), stops, claimed) is None:
            return
        if (measured := _refuting(np.vectorize(partial(_in_balls, f)), stops, claimed)) is not None:
            measured = measured if low < high else -measured
            found = shown(arb(measured)) if np.isfinite(measured) else "no finite value"
            yield say("quadrature gives #1 for the integral", found)


def _in_balls(f: Function, x: float) -> float:
    try:
        return float(arb(f.formula_at((arb(x),))))
    except ArithmeticError:
        return np.nan


def _stops(f: Function, low: float, high: float) -> list[float]:
    """The ends, and the poles and kinks that a scan finds between them."""
    x = np.linspace(max(low, min(high, 0) - 50), min(high, max(low, 0) + 50), 1999)
    found = {0.0} if low == -np.inf and high == np.inf else set()
    for edge in map(f.vectorized, f.edges[:20]):
        sizes = np.abs(edge(x[:, None]))
        (dips,) = np.nonzero((sizes[1:-1] < sizes[:-2]) & (sizes[1:-1] <= sizes[2:]))
        for near in (x[place : place + 3] for place in dips[:40]):
            for _ in range(12):
                near = np.linspace(near[0], near[-1], 33)
                least = np.nan_to_num(np.abs(edge(near[:, None])), nan=np.inf).argmin()
                near = near[np.clip([least - 1, least, least + 1], 0, 32)]
            middle = round(float(near[1]), 15)
            found.add(round(middle, 6) if abs(middle - round(middle, 6)) < 1e-9 else float(simple(middle) or middle))
    return [low, *sorted(each for each in found if low + 1e-9 < each < high - 1e-9), high]


def _refuting(heights: Heights, stops: list[float], claimed: float) -> float | None:
    """The measured value, if it is clear and is not the claimed one. It is not a number for oo - oo."""
    parts = [_towards(heights, *half) for ends in itertools.pairwise(stops) for half in _halves(*ends)]
    measured, error, mass = np.sum(parts, axis=0)
    if np.isinf([part[0] for part in parts]).any():
        is_clear = np.isfinite(claimed) or (error < np.inf and not np.array_equal(measured, claimed, equal_nan=True))
        return measured if is_clear else None
    is_clear = error < TOLERANCE * mass / 10
    return measured if is_clear and not abs(measured - claimed) < TOLERANCE * mass else None


def _halves(low: float, high: float) -> list[tuple[float, float]]:
    """Each is a start inside, and an end."""
    if low == -np.inf:
        middle = high - 1
    elif high == np.inf:
        middle = low + 1
    else:
        middle = (low + high) / 2
    return [(middle, low), (middle, high)]


def _towards(heights: Heights, start: float, end: float) -> tuple[float, float, float]:
    """The integral between the two, an estimate of its error, and its size without cancellation."""
    doubling = 2.0 ** np.arange(SHELLS + 1)
    if np.isinf(end):
        bounds = start + np.sign(end) * (doubling - 1)
    else:
        distances = (start - end) / doubling
        bounds = end + distances[np.abs(distances) > 1e-9 * abs(end)]  # floats are coarse beside a large end
    coarse, shells = (_gauss(heights, bounds, panels) for panels in (2, 3))
    count = int(np.cumprod(np.isfinite(coarse + shells)).sum())
    if count < 6:
        return 0.0, np.inf, 0.0
    is_whole, shells, coarse = count == len(shells), shells[:count], coarse[:count]
    ratios, mass = shells[-5:] / shells[-6:-1], np.abs(shells).sum()
    is_steady = is_whole and count > 20 and np.allclose(coarse[-6:], shells[-6:], rtol=1e-4, atol=0)
    if is_steady and (np.all(np.abs(ratios - 1) < 1e-5) or np.all(ratios > 1.2)):
        return np.sign(shells[-1]) * np.inf, 0.0, 0.0
    error = np.abs(shells - coarse).sum()
    if np.all((ratios > 0) & (ratios < 0.9)):
        tails = shells[-1] * ratios / (1 - ratios)
        return shells.sum() + tails[-1], error + 10 * np.ptp(tails), mass
    return shells.sum(), error + 1e3 * np.abs(shells[-2:]).sum(), mass


_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(14)


def _gauss(heights: Heights, bounds: Array, panels: int) -> Array:
    """The integral over each shell."""
    shares = ((np.arange(panels)[:, None] + (_NODES + 1) / 2) / panels).ravel()
    widths = np.diff(bounds)
    sums = heights(bounds[:-1, None] + widths[:, None] * shares) @ np.tile(_WEIGHTS, panels)
    return np.asarray(sums * np.abs(widths) / (2 * panels))

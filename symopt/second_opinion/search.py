"""Points of a domain, in floats: near edges, across kinks and far out; and descent from the best of them."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np
from flint import arb

from symopt.caching import cached_property
from symopt.notation.tree import Node
from symopt.reals.bounds import balls
from symopt.reals.bounds.balls import Uncertain, Value
from symopt.second_opinion.floats import Array
from symopt.second_opinion.function import ON_A_CURVE, Function, Point, as_exact, as_floats
from symopt.second_opinion.posed import literals

MOST_EDGES = 10
System = Callable[[Array], Array]  # the residuals of some equations, in the last axis


class Search:
    def __init__(self, f: Function, landmarks: Sequence[Array] = (), also_on: Sequence[Node] = ()) -> None:
        """`landmarks` are the points that the claim speaks of. `also_on` are searched as edges are."""
        self.edges = [*f.edges, *also_on][:MOST_EDGES]
        self.f, self.dice = f, np.random.default_rng(f.size)
        self.landmarks = [each for each in landmarks if np.isfinite(each).all()][:12]
        self.effort = float(np.clip(600 / (f.size * f.dimension), 0.05, 1))  # a large problem gets fewer points

    def _count(self, count: int) -> int:
        return max(8, int(count * self.effort))

    def jittered(self, centres: Array, count: int, smallest: float, largest: float) -> Array:
        chosen = centres[self.dice.integers(len(centres), size=count)]
        radii = np.exp(self.dice.uniform(np.log(smallest), np.log(largest), size=(count, 1)))
        moved: Array = chosen + radii * self.dice.normal(size=chosen.shape)
        return moved

    @cached_property
    def _scattered(self) -> Array:
        n, count = self.f.dimension, self._count(400)
        numbers = [sign * float(x) for x in literals((self.f.formula, *self.f.conditions))[:12] for sign in (1, -1)]
        whole = self.dice.choice([0, 0, 0, 1, 1, -1, 2, -2, 0.5, -0.5, 3, -3, *numbers], size=(count // 2, n))
        centres = np.vstack([np.zeros((1, n)), *self.landmarks])
        near = self.jittered(centres, count, 0.2, 12)
        far = self.jittered(centres[:1], count // 2, 10, 1e6) * self.dice.choice([1, 1, 1e-3, 0], size=(count // 2, n))
        return np.vstack([whole, near, np.abs(near[::3]), self.jittered(whole, count // 2, 1e-3, 3), far])

    @cached_property
    def on_edges(self) -> Array:
        """Zeros of each formula that bounds the domain or makes a kink, and of pairs of them."""
        edges, found = self.edges, [np.empty((0, self.f.dimension))]
        pairs = list(itertools.combinations(edges, 2)) if self.f.dimension > 1 + len(self.f.equations) else []
        for chosen in [*((edge,) for edge in edges), *pairs[: self._count(2 * MOST_EDGES)]]:
            starts = self._scattered[self.dice.integers(len(self._scattered), size=self._count(60 // len(chosen) ** 2))]
            found.append(solved(self._system([*chosen, *self.f.equations]), starts))
        return distinct(np.vstack(found), 11)

    def _system(self, formulas: list[Node]) -> System:
        parts = list(map(self.f.vectorized, formulas))
        return lambda points: np.stack([each(points) for each in parts], axis=-1)

    @cached_property
    def _equations(self) -> System:
        return self._system(self.f.equations)

    def onto_domain(self, points: Array) -> Array:
        """Onto its equations and finite sets. Some points may be lost."""
        points = solved(self._equations, points) if self.f.equations else points.copy()
        for axis, own in self.f.members.items():
            points[:, axis] = own.nearest(points[:, axis])
        return points

    @cached_property
    def points(self) -> Array:
        """All of them are in the domain."""
        found, count = [self._scattered, *(each[None] for each in self.landmarks)], self._count(300)
        if len(self.on_edges):
            found += [self.on_edges, self.jittered(self.on_edges, count, 1e-9, 3)]
        if self.landmarks:
            found.append(self.jittered(np.array(self.landmarks), count // 2, 1e-4, 1))
        inside = self._inside(np.vstack(found))
        return np.vstack([inside, self._inside(self._between(inside, count))]) if len(inside) else inside

    def _between(self, points: Array, count: int) -> Array:
        """They fill a small domain, of which only the edges were found."""
        a, b = (points[self.dice.integers(len(points), size=count)] for _ in range(2))
        mixed: Array = a + self.dice.uniform(size=(count, 1)) * (b - a)
        return mixed

    def _inside(self, points: Array) -> Array:
        points = self.onto_domain(points)
        inside: Array = points[~np.isnan(self.f(points))]
        return inside

    def lowest(self, sign: int) -> Array:
        """Low points of `sign` times the function, from several places and sizes, each improved by descent."""
        points = self.points[np.argsort(sign * self.f(self.points))]
        if not len(points):
            return points
        sizes = np.abs(points).max(axis=1)
        by_size = [points[sizes <= size][:1] for size in (3, 30, 1e3)]  # rounding errors far out must not hide the rest
        best = np.vstack([distinct(points[: len(points) // 6 + 1], 0)[:8], *by_size])
        for reach in np.geomspace(1, 1e-4, 4 if self.f.equations else self._count(12)):
            best = self._improved(best, sign, reach)
        return best

    def _improved(self, best: Array, sign: int, reach: float) -> Array:
        moves = self.jittered(np.zeros((1, self.f.dimension)), 24 * len(best), reach / 30, reach)
        trials = self.onto_domain(
            np.repeat(best, 24, axis=0) * (1 + moves * self.dice.uniform(size=(len(moves), 1))) + moves
        )
        if not len(trials):
            return best
        owners = np.abs(trials[:, None] - best[None]).sum(axis=2).argmin(axis=1)
        values = sign * self.f(np.vstack([best, trials]))
        so_far, tried = values[: len(best)], values[len(best) :]
        own = np.where((owners == np.arange(len(best))[:, None]) & ~np.isnan(tried), tried, np.inf)
        is_better = own.min(axis=1) < so_far
        return np.where(is_better[:, None], trials[own.argmin(axis=1)], best)

    def exact(self, point: Array) -> Point:
        """A point for ball arithmetic, on the domain's equations to 30 digits."""
        found = list(as_exact(point))
        for axis, own in self.f.members.items():
            found[axis] = self.f.number(own.exact(point[axis]))
        if all(each == 0 for each in self.f.residuals(tuple(found))):
            return tuple(found)
        near = polished(self.f.residuals, jacobian(self._equations, point[None])[1][0], tuple(found))
        if self.f.is_on_an_edge(near):  # it may stand for a point of the curve that the domain leaves out
            raise Uncertain
        return near


def distinct(points: Array, decimals: int) -> Array:
    """In their order, without those that round to an earlier one."""
    rounded = np.round(points, decimals) + 0.0
    firsts = np.sort(np.unique(rounded @ np.sqrt(np.arange(2, points.shape[1] + 2)), return_index=True)[1])
    return (rounded if decimals > 8 else points)[firsts]


def jacobian(system: System, points: Array, step: float = 1e-7) -> tuple[Array, Array]:
    """The residuals, and their slopes by forward differences."""
    steps = step * (1e-2 + np.abs(points))
    shifts = np.vstack([np.zeros(points.shape[1]), np.eye(points.shape[1])])
    values = system(points[:, None] + steps[:, None] * shifts)
    return values[:, 0], ((values[:, 1:] - values[:, :1]) / steps[:, :, None]).transpose(0, 2, 1)


def solved(system: System, points: Array, step: float = 1e-7, accuracy: float = 1e-13, rounds: int = 24) -> Array:
    """Where Newton's method ends from each point, if it does."""
    found = [points[:0]]
    for _ in range(rounds):
        residuals, slopes = jacobian(system, points, step)
        gram = slopes @ slopes.transpose(0, 2, 1)
        gram += np.eye(gram.shape[1]) * (1e-14 * np.trace(gram, axis1=1, axis2=2)[:, None, None] + 1e-300)
        is_usable = np.isfinite(gram).all(axis=(1, 2)) & np.isfinite(residuals).all(axis=1)
        points, residuals, slopes, gram = (each[is_usable] for each in (points, residuals, slopes, gram))
        weights = residuals[..., None] / gram if gram.shape[1] == 1 else np.linalg.solve(gram, residuals[..., None])
        moves = (slopes * weights).sum(axis=1)
        points = points - moves
        is_still = np.abs(moves).max(axis=1) <= accuracy * (1 + np.abs(points).max(axis=1))
        found.append(points[is_still & (np.abs(residuals).max(axis=1) < 1e-6)])
        points = points[~is_still]
        if len(points) <= sum(map(len, found)) // 8:
            break
    return np.vstack(found)


def polished(residuals: Callable[[Point], list[Value]], slopes: Array, point: Point) -> Point:
    """Newton's method in high precision, with slopes from floats. Raises `Uncertain` unless the solution is regular."""
    with suppress(np.linalg.LinAlgError):
        sizes = np.linalg.svd(slopes, compute_uv=False)
        inverse = np.linalg.pinv(slopes)
        if not sizes.min() > 1e-6 * max(1, sizes.max()):
            raise Uncertain
        for _ in range(12):
            errors = residuals(point)
            if all(abs(arb(each)) < ON_A_CURVE / 1e6 for each in errors):
                return point
            moves = inverse @ as_floats(tuple(errors))
            if not np.isfinite(moves).all():
                break
            point = tuple(x - balls.exact(float(move)) for x, move in zip(point, moves, strict=True))
    raise Uncertain

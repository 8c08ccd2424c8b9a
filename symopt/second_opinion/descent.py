"""Claims about steps of descent, against gradients and Hessians from differences."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from flint import arb, fmpq

from symopt.evidence import Phrase, say
from symopt.grading.answers import Coordinates
from symopt.notation.tree import Node
from symopt.second_opinion import differences
from symopt.second_opinion.claims import Claim, confirmed
from symopt.second_opinion.floats import Array
from symopt.second_opinion.function import Function, Point, as_exact, as_floats, shown
from symopt.second_opinion.stationary import LARGEST_DIMENSION

MOST_TRIALS = 200


@dataclass(frozen=True)
class Step(Claim):
    """With `sizes` for each coordinate, or a line `search` from a largest step with a factor, or else Newton's."""

    start: Coordinates
    end: Coordinates
    sizes: Coordinates | None = None
    search: tuple[Node, Node] | None = None

    def objections(self, f: Function) -> Iterator[Phrase]:
        start, end = f.point(self.start), f.point(self.end)
        if objection := f.outside_domain(end):
            yield objection
        yield from confirmed([start], lambda _: self._elsewhere(f, start, as_floats(end)))

    def _elsewhere(self, f: Function, start: Point, end: Array) -> Phrase | None:
        here, gradient = as_floats(start), as_floats(tuple(differences.gradient(f, start)))
        unseen = 1e-200 if gradient.all() else 1e-15  # differences take a very small slope for 0
        for move in self._moves(f, start, gradient):
            if not np.isfinite([*move, *here]).all() or f.is_outside(as_exact(here - move)):
                return None  # the point is moved back onto a bound
            if np.abs(here - move - end).max() <= 1e-6 * (np.abs(move).max() + np.abs(here).max()) + unseen:
                return None
            if not self.search or arb(f.at(as_exact(here - move)) - f.at(start)) < -1e-9 * (1 + abs(arb(f.at(start)))):
                return say("the step from #1 leads to #2", f.shown(start), f.shown(as_exact(here - move)))
        return None

    def _moves(self, f: Function, start: Point, gradient: Array) -> Iterator[Array]:
        if self.sizes:
            yield as_floats(f.point(self.sizes)) * gradient
        elif self.search:
            largest, factor = map(f.nearest_float, self.search)
            yield from (largest * factor**n * gradient for n in range(MOST_TRIALS))
        elif f.dimension <= LARGEST_DIMENSION and np.linalg.cond(hessian := differences.hessian(f, start)) < 1e6:
            yield np.linalg.solve(hessian, gradient)


@dataclass(frozen=True)
class StableSteps(Claim):
    """Descent on a quadratic converges from every start for the positive steps below `end`; None if for none."""

    end: Node | None

    def objections(self, f: Function) -> Iterator[Phrase]:
        if f.dimension > LARGEST_DIMENSION:
            return
        point = tuple(fmpq(n + 1, 4) for n in range(f.dimension))
        gradient, hessian = as_floats(tuple(differences.gradient(f, point))), differences.hessian(f, point)
        sizes, axes = np.linalg.eigh(hessian)
        is_flat = np.abs(sizes) <= 1e-12 * np.abs(sizes).max()
        if not (is_flat | (np.abs(sizes) > 1e-7 * np.abs(sizes).max())).all():
            return
        is_level = np.abs(gradient @ axes) <= 1e-9 * np.abs(gradient).max()
        has_minimum = np.where(is_flat, is_level, sizes > 0).all()
        if has_minimum != (self.end is not None):
            yield say("the quadratic has a minimum" if has_minimum else "the quadratic has no minimum")
        elif self.end is not None and not np.isclose(2 / f.nearest_float(self.end), sizes[-1], rtol=1e-6, atol=0):
            yield say("the Hessian's largest eigenvalue is #1", shown(arb(float(sizes[-1]))))

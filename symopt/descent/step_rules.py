"""How far to go in a direction. Each rule returns the next position."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from symopt.arrays.program import Array
from symopt.descent.state import Halt, Position, Stop
from symopt.evidence import InputError

MOST_TRIALS = 5000


class StepRule:
    searches = True  # whether it insists on a decrease

    def advance(self, here: Position, direction: Array, t: int) -> Position:
        raise NotImplementedError


@dataclass(frozen=True)
class Schedule(StepRule):
    """A step size, or one for each coordinate, for each iteration t = 0, 1, 2, ..."""

    size: Callable[[int], float | Array]
    searches = False

    def advance(self, here: Position, direction: Array, t: int) -> Position:
        size = self.size(t)
        if not np.all((np.asarray(size) >= 0) & np.isfinite(size)) or not np.any(size):
            raise InputError(f"a step size must be positive, and at t = {t} it is {size}")
        return here.moved(size * direction)


@dataclass(frozen=True)
class LineSearch(StepRule):
    """From the largest step, shrink until the value falls; start again at each iteration."""

    max: float = 1.0
    shrink: float = 0.5

    def __post_init__(self) -> None:
        if not (0 < self.max < np.inf and 0 < self.shrink < 1):
            raise InputError("a line search needs max > 0, and shrink between 0 and 1")

    def _trials(self, here: Position, direction: Array) -> Iterator[Position]:
        for count in range(MOST_TRIALS):
            trial = here.moved(self.max * self.shrink**count * direction)
            if np.array_equal(trial.point, here.point):
                break
            yield trial
        raise Halt(Stop.NO_DESCENT)

    def advance(self, here: Position, direction: Array, t: int) -> Position:
        return next(trial for trial in self._trials(here, direction) if self._accepts(here, trial))

    def _accepts(self, here: Position, trial: Position) -> bool:
        return here.change_to(trial) < 0


@dataclass(frozen=True)
class Armijo(LineSearch):
    """A line search that asks for the share `c` of the decrease that the gradient promises."""

    c: float = 1e-4

    def _accepts(self, here: Position, trial: Position) -> bool:
        return here.change_to(trial) < min(0.0, self.c * float(here.gradient @ (trial.point - here.point)))


@dataclass(frozen=True)
class BestStep(StepRule):
    """The first minimum along the direction, to full precision: the best step if the function is convex."""

    def advance(self, here: Position, direction: Array, t: int) -> Position:
        def slope_at(size: float) -> float:
            """Positive wherever the step has gone too far."""
            there = here.moved(size * direction)
            moving = (
                direction
                if not here.land.bounds
                else np.where(there.point == here.point + size * direction, direction, 0.0)
            )
            slope = float(there.gradient @ moving)
            return slope if here.change_to(there) <= 0 and np.isfinite(slope) and moving.any() else np.inf

        low, high = 0.0, 1.0
        falling, rising = slope_at(low), slope_at(high)
        while rising < 0:
            if high > 1e100:
                raise Halt(Stop.DIVERGED)
            low, high, falling, rising = high, 4 * high, rising, slope_at(4 * high)
        start = falling
        for count in range(200):
            use_secant = count % 2 == 0 and np.isfinite(rising) and rising > falling
            size = low + (high - low) * (falling / (falling - rising) if use_secant else 0.5)
            slope = slope_at(size)
            if abs(slope) <= 1e-13 * abs(start) or not low < size < high:
                if np.isfinite(slope):
                    low = size
                elif here.change_to(here.moved(high * direction)) < 0:
                    low = high
                break
            low, high, falling, rising = (size, high, slope, rising) if slope < 0 else (low, size, falling, slope)
        there = here.moved(low * direction)
        if not here.change_to(there) < 0:
            raise Halt(Stop.NO_DESCENT)
        return there

"""Where a run stands, and the reasons for which it can stop."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from symopt.arrays.numeric import Objective
from symopt.arrays.program import Array
from symopt.caching import cached_property


class Stop(StrEnum):
    SMALL_GRADIENT = "small gradient"
    STEP_LIMIT = "step limit"
    DIVERGED = "divergence"
    LEFT_DOMAIN = "left the domain"
    SINGULAR_HESSIAN = "singular Hessian"
    NO_DESCENT = "no descent"


class Halt(Exception):
    def __init__(self, stop: Stop) -> None:
        self.stop = stop


@dataclass(frozen=True)
class Landscape:
    """The function to be minimized: the objective, or its negative."""

    objective: Objective
    sign: int
    bounds: tuple[Array, Array] | None

    def at(self, point: Array) -> Position:
        return Position(self, np.clip(point, *self.bounds) if self.bounds else point)


@dataclass(frozen=True, eq=False)
class Position:
    land: Landscape
    point: Array

    @cached_property
    def value(self) -> float:
        """Not a number outside the domain."""
        objective = self.land.objective
        return (
            self.land.sign * float(np.ravel(objective.value(self.point))[0])
            if objective.contains(self.point)
            else np.nan
        )

    @cached_property
    def gradient(self) -> Array:
        gradient = self.land.objective.gradient(self.point)
        return gradient if self.land.sign > 0 else -gradient

    @cached_property
    def free(self) -> Array | None:
        """1 for each coordinate that no bound holds back; None if that is all of them."""
        if not self.land.bounds:
            return None
        low, high = self.land.bounds
        held = ((self.point <= low) & (self.gradient > 0)) | ((self.point >= high) & (self.gradient < 0))
        return (~held).astype(float) if held.any() else None

    @cached_property
    def slope(self) -> Array:
        """The part of the gradient that the bounds let it follow."""
        return self.gradient if self.free is None else np.where(self.free, self.gradient, 0.0)

    def moved(self, by: Array) -> Position:
        return self.land.at(self.point + by)

    def change_to(self, other: Position) -> float:
        """Where rounding hides the change in value, the gradients at both ends still show it."""
        change = other.value - self.value
        if abs(change) <= 8 * np.finfo(float).eps * abs(self.value) and np.linalg.norm(self.slope) < 1e-4 * (
            1 + abs(self.value)
        ):
            return float((self.gradient + other.gradient) @ (other.point - self.point)) / 2
        return change

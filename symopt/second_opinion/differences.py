"""Derivatives by differences in high precision. One counts only where two very small steps give the same."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
from flint import arb, fmpq

from symopt.reals.bounds.balls import Uncertain, Value
from symopt.second_opinion.floats import Array
from symopt.second_opinion.function import Function, Point, moved

STEPS = (fmpq(1, 2**50), fmpq(1, 2**80))
Formula = Callable[[Point], Value]


def bits_for(order: int) -> int:
    return 80 * order + 224


def quotient(f: Formula, point: Point, axes: Sequence[int], step: Value) -> Value:
    """A one-sided difference quotient: by each axis in turn, to the side that the step's sign gives."""
    counts, total = Counter(axes), fmpq(0)
    for offsets in itertools.product(*(range(count + 1) for count in counts.values())):
        along = dict(zip(counts, offsets, strict=True))
        weight = math.prod((-1) ** (counts[axis] - n) * math.comb(counts[axis], n) for axis, n in along.items())
        total += weight * f(moved(point, [along.get(axis, 0) for axis in range(len(point))], step))
    return arb(total / step ** len(axes))


def derivative(f: Formula, point: Point, axes: Sequence[int], side: int = 1) -> Value:
    """Exactly 0 if the quotients shrink with the step, and infinite if they grow. Raises `Uncertain` if unclear."""
    point = tuple(map(arb, point))
    coarse, fine = (quotient(f, point, axes, side * step) for step in STEPS)
    if abs(fine - coarse) < 1e-9 * abs(fine):
        return fine
    if abs(fine) < 1e-3 * abs(coarse) or (coarse.contains(0) and abs(fine) < 1e-30):
        return arb(0)
    if abs(fine) > 1e2 * abs(coarse) and abs(fine) > 1e3:
        return arb.pos_inf()
    raise Uncertain


def differs(measured: Value, claimed: Value) -> bool:
    claimed = arb(claimed)
    if not measured.is_finite() or claimed == arb.pos_inf():
        return True
    return bool(abs(measured - claimed) > 1e-7 * (abs(measured) + abs(claimed)) + (1e-20 if measured == 0 else 0))


def gradient(f: Function, point: Point) -> list[Value]:
    found = [derivative(f.formula_at, point, [axis]) for axis in range(f.dimension)]
    if not all(each.is_finite() for each in found):
        raise Uncertain
    return found


def hessian(f: Function, point: Point) -> Array:
    found = np.zeros((f.dimension, f.dimension))
    for i, j in itertools.combinations_with_replacement(range(f.dimension), 2):
        ahead, behind = (derivative(f.formula_at, point, [i, j], side) for side in (1, -1))
        if differs(ahead, behind) or not np.isfinite(float(ahead)):
            raise Uncertain
        found[i, j] = found[j, i] = float(ahead)
    return found

"""Which way to go: down the gradient, or to the stationary point of the quadratic model."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from symopt.arrays.program import Array
from symopt.descent.state import Halt, Position, Stop

MOST_DENSE = 200  # variables; above this the Hessian is only multiplied by, never formed
MOST_PRODUCTS = 2000
Direction = Callable[[Position, bool], Array]  # the flag asks for a direction in which the value falls


def gradient(here: Position, must_descend: bool) -> Array:
    return -here.slope


def dense_hessian(here: Position) -> Array:
    size = len(here.point)
    return here.land.sign * np.reshape(here.land.objective.hessian(here.point), (size, size))


def newton(here: Position, must_descend: bool) -> Array:
    if len(here.point) > MOST_DENSE:
        return _by_conjugate_gradients(here, must_descend)
    free = np.arange(len(here.point)) if here.free is None else np.flatnonzero(here.free)
    hessian = dense_hessian(here)[np.ix_(free, free)]
    if not np.isfinite(hessian).all():
        raise Halt(Stop.SINGULAR_HESSIAN)
    scale = np.sqrt(np.abs(np.diag(hessian)))  # so that a change of units does not look like singularity
    scale[scale == 0] = 1
    values, vectors = np.linalg.eigh(hessian / scale / scale[:, None])
    if np.abs(values).min() <= 1e-14 * np.abs(values).max():
        if must_descend:
            return -here.slope
        raise Halt(Stop.SINGULAR_HESSIAN)
    direction = np.zeros(len(here.point))
    direction[free] = (
        -vectors @ (vectors.T @ (here.slope[free] / scale) / (np.abs(values) if must_descend else values)) / scale
    )
    return direction


def _by_conjugate_gradients(here: Position, must_descend: bool) -> Array:
    times = here.land.objective.hessian_times(here.point)
    direction, residual = np.zeros(len(here.point)), -here.slope
    search, left = residual, float(residual @ residual)
    start, largest = left, 0.0
    wanted = start * (min(0.01, start) if must_descend else 1e-20)
    for _ in range(MOST_PRODUCTS):
        image = here.land.sign * times(search) * (1 if here.free is None else here.free)
        curvature, length = float(search @ image), float(search @ search)
        largest = max(largest, abs(curvature) / length)
        if must_descend and not curvature > 0:
            return direction if direction.any() else search
        if not abs(curvature) > 1e-14 * largest * length:
            break
        direction, residual = direction + left / curvature * search, residual - left / curvature * image
        left, before = float(residual @ residual), left
        if left <= wanted:
            break
        search = residual + left / before * search
    if left > 1e-4 * start and not must_descend:
        raise Halt(Stop.SINGULAR_HESSIAN)
    return direction

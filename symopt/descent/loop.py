"""The one loop behind every method: a direction, a step rule, and an honest reason to stop."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from symopt.arrays.numeric import Numeric, Objective
from symopt.arrays.program import Array
from symopt.descent.directions import MOST_DENSE, Direction, dense_hessian, newton
from symopt.descent.state import Halt, Landscape, Position, Stop
from symopt.descent.step_rules import StepRule
from symopt.evidence import InputError, Phrase, Result, Table, say, step

MOST_TRACED = 10  # variables; with more, the iterates are not kept
ESCAPED = 1e100
FADED = 1e-150  # a gradient of this size is about to underflow, and its being 0 would prove nothing
QUIET_SECONDS = 2.0

_WHY = {
    Stop.STEP_LIMIT: "it reached the step limit",
    Stop.DIVERGED: "it diverged; a smaller step may help, unless the function is unbounded",
    Stop.LEFT_DOMAIN: "the next step left the domain",
    Stop.SINGULAR_HESSIAN: "the Hessian is singular",
    Stop.NO_DESCENT: "no step lowers the value (no descent)",
}


@dataclass(frozen=True, kw_only=True, eq=False)
class Run(Result):
    method: str
    point: Array
    values: Array  # at the start, and after each step
    gradient_sizes: Array
    stop: Stop
    kind: str | None = None  # of the point, where the Hessian there tells
    path: Array | None = field(default=None, repr=False)
    objective: Objective = field(repr=False)

    @property
    def converged(self) -> bool:
        return self.stop is Stop.SMALL_GRADIENT

    @property
    def iterations(self) -> int:
        return len(self.values) - 1

    @property
    def value(self) -> float:
        return float(self.values[-1])

    @property
    def answer(self) -> Phrase:
        count = "1 step" if self.iterations == 1 else f"{self.iterations} steps"
        state = (
            f"{_shown(self.point)}, with value {self.value:.10g} and a gradient of size {self.gradient_sizes[-1]:.2g}"
        )
        if not self.converged:
            return say(
                "#1 did not converge: after #2, #3. It stopped at #4.", self.method, count, _WHY[self.stop], state
            )
        kind = f" The Hessian there indicates a {self.kind}." if self.kind else ""
        return say("#1 converged (small gradient) after #2, to #3.#4", self.method, count, state, kind)


def _shown(point: Array) -> str:
    numbers = [f"{c + 0.0:.10g}" for c in point[:6]]
    if len(point) > 6:
        numbers.append(f"... {len(point)} in all")
    return numbers[0] if len(point) == 1 else f"({', '.join(numbers)})"


def _start(land: Landscape, start: ArrayLike) -> Position:
    try:
        point = np.array(np.broadcast_to(np.asarray(start, dtype=float), land.objective.size))
    except (TypeError, ValueError):
        raise InputError(f"shape mismatch: start must be one number, or {land.objective.size} of them") from None
    here = land.at(point)
    if not np.isfinite(here.value) or np.isnan(here.gradient).any():
        raise InputError("the function or its gradient has no value at start: choose a point inside the domain")
    return here


def follow(
    objective: Objective,
    start: ArrayLike,
    method: str,
    direction: Direction,
    rule: StepRule,
    iterations: int,
    tolerance: float,
    maximize: bool,
) -> Run:
    if iterations < 0 or iterations % 1 != 0:
        raise InputError("iterations must be a whole number, and not negative")
    iterations = int(iterations)
    here = _start(Landscape(objective, -1 if maximize else 1, objective.bounds()), start)
    values, sizes, path, progress = list[float](), list[float](), list[Array](), _Progress(iterations)
    with np.errstate(all="ignore"):
        try:
            for t in range(iterations + 1):
                values.append(here.land.sign * here.value)
                sizes.append(float(np.linalg.norm(here.slope)))
                if objective.size <= MOST_TRACED:
                    path.append(here.point)
                progress.show(t, values[-1], sizes[-1])
                if sizes[-1] == 0 and (t and sizes[-2] < min(FADED, tolerance) or _has_underflowed(here)):
                    raise Halt(Stop.DIVERGED)
                if sizes[-1] == 0 or (sizes[-1] <= tolerance and _is_at_rest(here, direction, rule, t, tolerance)):
                    raise Halt(Stop.SMALL_GRADIENT)
                if t == iterations:
                    raise Halt(Stop.STEP_LIMIT)
                here = _checked(rule.advance(here, direction(here, rule.searches), t))
        except Halt as halt:
            stop = Stop.DIVERGED if halt.stop is Stop.STEP_LIMIT and _is_running_away(sizes) else halt.stop
        finally:
            progress.end()
        kind = _kind(here) if stop is Stop.SMALL_GRADIENT else None
    shown = sorted({*range(min(len(values), 6)), len(values) - 1})
    rows = tuple((str(t), _shown(path[t]) if path else "", f"{values[t]:.10g}", f"{sizes[t]:.2g}") for t in shown)
    return Run(
        method=method,
        point=here.point,
        values=np.array(values),
        gradient_sizes=np.array(sizes),
        stop=stop,
        kind=kind,
        path=np.array(path) if path else None,
        objective=objective,
        steps=(
            step(
                "descent.run",
                "The first iterates, and the last:",
                Table(("t", "point", "value", "gradient size"), rows),
            ),
        ),
    )


def _is_at_rest(here: Position, direction: Direction, rule: StepRule, t: int, tolerance: float) -> bool:
    """Far out on ln x or on a plateau the gradient is small too, but the next step, or Newton's, is long."""
    moves: list[Callable[[], Position]] = [lambda: rule.advance(here, direction(here, rule.searches), t)]
    if len(here.point) <= MOST_TRACED:
        moves.append(lambda: here.moved(newton(here, False)))
    for move in moves:
        with suppress(Halt):
            if np.abs(move().point - here.point).max() > tolerance**0.5 * (1 + np.abs(here.point).max()):
                return False
    return True


def _has_underflowed(here: Position) -> bool:
    """Whether a gradient of 0 only means that everything there is too small for a float."""
    if here.free is not None or len(here.point) > MOST_TRACED or dense_hessian(here).any():
        return False
    objective = here.land.objective
    return isinstance(objective, Numeric) and objective.has_slope_at(here.point)


def _checked(there: Position) -> Position:
    if not np.abs(there.point).max() < ESCAPED:
        raise Halt(Stop.DIVERGED)
    if np.isnan(there.value):
        raise Halt(Stop.LEFT_DOMAIN)
    if not np.isfinite(there.value) or not np.isfinite(there.slope).all():
        raise Halt(Stop.DIVERGED if abs(there.value) > ESCAPED else Stop.LEFT_DOMAIN)
    return there


def _is_running_away(sizes: list[float]) -> bool:
    return len(sizes) > 10 and sizes[-1] > 1e6 * sizes[0] and bool(np.all(np.diff(sizes[-10:]) > 0))


def _kind(here: Position) -> str | None:
    """Told only where the Hessian is clearly not singular, and still the same one Newton step further on."""
    if len(here.point) > MOST_DENSE or here.free is not None:
        return None
    hessian = dense_hessian(here)
    values = np.linalg.eigvalsh(hessian) if np.isfinite(hessian).all() else np.zeros(1)
    if not np.abs(values).min() > 1e-9 * np.abs(values).max():
        return None
    beyond = dense_hessian(here.moved(-np.linalg.solve(hessian, here.slope).astype(float)))
    if not np.linalg.norm(beyond - hessian) < 0.1 * np.abs(values).min():
        return None
    signs = set(np.sign(here.land.sign * values))
    if len(signs) == 2:
        return "saddle"
    return "local minimum" if signs == {1} else "local maximum"


class _Progress:
    def __init__(self, iterations: int) -> None:
        self.iterations, self.due, self.shown = iterations, time.monotonic() + QUIET_SECONDS, False

    def show(self, t: int, value: float, size: float) -> None:
        if time.monotonic() > self.due:
            print(
                f"\rstep {t} of at most {self.iterations}: value {value:.6g}, gradient {size:.2g}  ",
                end="",
                file=sys.stderr,
            )
            self.due, self.shown = time.monotonic() + 0.5, True

    def end(self) -> None:
        if self.shown:
            print(file=sys.stderr)

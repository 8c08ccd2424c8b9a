"""The numerical methods and regression, as public functions."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from symopt.api.function import Function
from symopt.api.results import Fit, Run, Undecided, displayed, displayed_or_undecided
from symopt.arrays.columns import numeric_columns
from symopt.arrays.data import checked_array
from symopt.arrays.numeric import Objective, Vectorized
from symopt.arrays.program import Array
from symopt.calculus.matrices.numeric import MatrixNumeric
from symopt.calculus.results import or_undecided
from symopt.descent import directions
from symopt.descent.exact import TIME
from symopt.descent.loop import follow
from symopt.descent.step_rules import Armijo, Schedule, StepRule
from symopt.evidence import InputError
from symopt.linear import regression
from symopt.notation.names import vocabulary
from symopt.notation.statement import read_as_author
from symopt.notation.symbolic import to_sympy
from symopt.tables import read_table

if TYPE_CHECKING:
    from symopt.render.pictures.canvas import Picture

TOLERANCE = 1e-8
StepSize: TypeAlias = ArrayLike | StepRule | Callable[[int], float | Array] | Sequence[str | float]


def _schedule(text: str) -> Vectorized:
    return Vectorized(to_sympy(read_as_author(text, vocabulary("t", author=True))), [TIME], {})


def _rule(step: StepSize, size: int) -> StepRule:
    if isinstance(step, StepRule):
        return step
    if isinstance(step, str):
        step = _schedule(step)
    if callable(step):
        return Schedule(step)
    if isinstance(step, list | tuple) and any(isinstance(each, str) for each in step) and len(step) == size:
        schedules = [_schedule(str(each)) for each in step]
        return Schedule(lambda t: np.array([each(t) for each in schedules]))
    try:
        sizes = np.asarray(step, dtype=float)
    except (TypeError, ValueError):
        raise InputError("step must be a number, one for each coordinate, a formula in t, or a step rule") from None
    if sizes.shape not in ((), (size,)):
        raise InputError(f"shape mismatch: step must be one number, or one for each of the {size} coordinates")
    return Schedule(lambda _: sizes)


def _posed(function: Function | str, start: ArrayLike, step: StepSize) -> tuple[Objective, ArrayLike, StepRule]:
    function = function if isinstance(function, Function) else Function(function)
    objective = function.to_numpy()
    if isinstance(objective, MatrixNumeric):
        start = np.ravel(start) if [np.shape(start)] == objective.axes else start
    elif isinstance(start, str):
        start = [float(c) for c in function.scalar.point(start, "start", spread=True)]
    return objective, start, _rule(step, objective.size)


def gradient_descent(
    function: Function | str,
    start: ArrayLike = 0,
    step: StepSize | None = None,
    iterations: int = 10_000,
    tolerance: float = TOLERANCE,
    maximize: bool = False,
) -> Run:
    """`step` is a number, one per coordinate, a formula in t, `LineSearch`, `Armijo` (default) or `BestStep`."""
    objective, start, rule = _posed(function, start, Armijo() if step is None else step)
    name = "Gradient ascent" if maximize else "Gradient descent"
    return displayed(follow(objective, start, name, directions.gradient, rule, iterations, tolerance, maximize), Run)


def newton(
    function: Function | str,
    start: ArrayLike = 0,
    step: StepSize = 1.0,
    iterations: int = 100,
    tolerance: float = TOLERANCE,
    maximize: bool = False,
) -> Run:
    """Undamped by default, so it goes to maxima and saddles too. With a line search it only goes downhill."""
    objective, start, rule = _posed(function, start, step)
    run = follow(objective, start, "Newton's method", directions.newton, rule, iterations, tolerance, maximize)
    return displayed(run, Run)


def compare_runs(runs: Mapping[str, Run] | Sequence[Run]) -> Picture:
    """One picture of several runs on the same function."""
    from symopt.render.pictures.descent import runs_picture

    named = runs if isinstance(runs, Mapping) else {f"{n}: {run.method}": run for n, run in enumerate(runs, 1)}
    if not named:
        raise InputError("give one or more runs to compare")
    return runs_picture(dict(named))


def fit(data: str | PathLike[str] | Mapping[str, ArrayLike], target: str, loss: str = "l2") -> Fit | Undecided:
    """Regression of one column on all the others and an intercept. `data` is a CSV or xlsx file, or columns by name."""
    if isinstance(data, str | PathLike):
        wanted = target.strip().casefold()
        table = read_table(Path(data), lambda cells: wanted in map(str.casefold, cells), f"a column named {target!r}")
        columns: dict[str, Any] = numeric_columns(table)
        target = target if target in columns else next(name for name in columns if name.casefold() == wanted)
    else:
        columns = {str(name): checked_array(str(name), column) for name, column in data.items()}
        if target not in columns:
            raise InputError(f"there is no column {target!r}: choose from {', '.join(columns)}")
        if len(shapes := {column.shape for column in columns.values()}) > 1 or len(*shapes) > 1:
            raise InputError(
                "shape mismatch: " + ", ".join(f"{name} has shape {column.shape}" for name, column in columns.items())
            )
    return displayed_or_undecided(or_undecided(regression.fit)(columns, target, loss), Fit)

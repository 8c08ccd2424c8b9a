"""The paths that numerical methods take."""

from __future__ import annotations

from typing import Any

import numpy as np

from symopt.arrays.numeric import Numeric
from symopt.descent.loop import Run
from symopt.descent.worked import Iterates
from symopt.evidence import say
from symopt.reals.problem import Problem
from symopt.render.document import Figure
from symopt.render.pictures.backdrops import draw_backdrop, on_plane
from symopt.render.pictures.base import figure_for, is_drawable, new_figure, picture_of, what_is_drawn
from symopt.render.pictures.canvas import ACCENTS, Axes, Picture, as_floats, finished


def _before_escape(path: Any) -> Any:
    return path[np.abs(path - path[0]).max(axis=1) < 50 * (1 + np.abs(path[0]).max())]


def _paths(axes: Axes, problem: Problem, paths: dict[str, Any]) -> None:
    near = {name: _before_escape(path) for name, path in paths.items()}
    draw_backdrop(axes, problem, np.concatenate(list(near.values())))
    for (name, path), colour in zip(near.items(), ACCENTS, strict=False):
        x, y = on_plane(problem, path)
        axes.plot(x, y, "o-" if len(path) < 60 else "-", color=colour, markersize=3.5, linewidth=1, label=name)
        axes.annotate("start", (x[0], y[0]), xytext=(4, 5), textcoords="offset points", fontsize="small")


def runs_picture(runs: dict[str, Run]) -> Picture:
    """The paths, for one or two variables, and the distance from the best value against the iteration."""
    first = next(iter(runs.values()))
    problem = first.objective.problem if isinstance(first.objective, Numeric) and first.objective.size <= 2 else None
    picture = Picture(2 if problem and not problem.parameters else 1)
    names = {name + ("" if run.converged else f" (stopped: {run.stop})"): run for name, run in runs.items()}
    if problem and not problem.parameters:
        _paths(picture.axes[0], problem, {name: run.path for name, run in names.items()})
    ends = [run.value for run in runs.values() if run.converged]
    is_shared = bool(ends) and np.ptp(ends) <= 1e-6 * (1 + abs(ends[0]))
    for (name, run), colour in zip(names.items(), ACCENTS, strict=False):
        errors = np.abs(run.values - ends[0]) if is_shared else run.gradient_sizes
        errors = np.maximum(errors, 1e-17 * (1 + abs(run.values[0])))
        picture.axes[-1].semilogy(errors, ".-" if len(errors) < 60 else "-", color=colour, label=name)
    lengths = [run.iterations for run in runs.values()]
    if max(lengths) > 50 * max(1, min(lengths)):
        picture.axes[-1].set_xscale("symlog", linthresh=10)
        picture.axes[-1].set_xlim(left=0)
    picture.axes[-1].set(xlabel="iteration", ylabel="error in the value" if is_shared else "size of the gradient")
    picture.axes[-1].grid(alpha=0.25)
    return finished(picture)


@picture_of.register
def _of_run(result: Run) -> Picture:
    return runs_picture({result.method: result})


@picture_of.register
def _of_iterates(result: Iterates) -> Picture:
    problem, path, picture = result.problem, result.path, Picture()
    _paths(picture.axes[0], problem, {"iterates": as_floats(() if problem.parameters else path, len(path[0]))})
    return finished(picture)


@figure_for.register
def _figure(result: Iterates, kind: str) -> Figure | None:
    problem = result.problem
    if not is_drawable(problem) or not result.expr.free_symbols <= set(problem.variables):
        return None
    return new_figure(picture_of(result), kind, say("#1, with the iterates.", what_is_drawn(problem)))

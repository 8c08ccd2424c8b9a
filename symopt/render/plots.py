"""Pictures of functions, Taylor polynomials, descent paths and fits."""

from __future__ import annotations

import io
import itertools
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure as Canvas

from symopt.arrays.numeric import Numeric, Vectorized
from symopt.calculus.approximation.taylor import Taylor, factorials
from symopt.calculus.profile import Profile
from symopt.calculus.results import Classified, Convexity, Formula, Intervals, Optimum, Points, Stationary, Tested
from symopt.calculus.stationary.stationary_points import stationary_points
from symopt.descent.loop import Run
from symopt.descent.worked import Iterates
from symopt.evidence import InputError, Phrase, Result, Unsettled, maths, say
from symopt.linear.regression import Fit, fit
from symopt.notation.prose import maths_of
from symopt.notation.symbolic import to_sympy
from symopt.reals import domains
from symopt.reals.conditions import Condition
from symopt.reals.exact.constants import to_float
from symopt.reals.exact.polynomials import is_affine
from symopt.reals.problem import Point, Problem
from symopt.reals.systems import solutions
from symopt.render.document import Figure, text_of

INK, ACCENTS = "#1f4e79", ("#c2410c", "#15803d", "#7e22ce", "#b45309", "#0e7490", "#be185d")
MARKERS = {"local minimum": "v", "local maximum": "^", "saddle": "s"}
COLOURS = dict(zip(("minim", "maxim", "saddle"), ACCENTS, strict=False))
LOSSES = {"l2": ("o", r"least squares ($\ell_2$)"), "l1": ("x", r"least absolute error ($\ell_1$)")}
NEARBY = 10
MOST_EDGES = 10
LONGEST_BESIDE = 24  # characters of a label in a legend that stands beside its axes
LONGEST_IN_CAPTION = 50  # characters of a formula
MOST_UNEQUAL = 5  # ratio of two ranges that are still drawn to one scale
Axes = Any
Marks = dict[str, list[Point]]


class Picture(Canvas):
    """A Matplotlib figure that shows itself in a notebook, without pyplot."""

    def __init__(self, panels: int = 1) -> None:
        super().__init__(figsize=(5.6 * panels, 3.1), layout="constrained")
        for axes in self.subplots(1, panels, squeeze=False)[0]:
            axes.spines[["top", "right"]].set_visible(False)

    def content(self, kind: str) -> bytes:
        undated: dict[str, Any] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}
        with rc_context({"svg.hashsalt": "symopt"}), io.BytesIO() as buffer:
            self.savefig(buffer, format=kind, dpi=130, metadata=undated.get(kind), bbox_inches="tight")
            return buffer.getvalue()

    def _repr_png_(self) -> bytes:
        return self.content("png")


def _label(thing: object) -> str:
    return "$" + maths_of(thing, latex=True) + "$"


def _floats(points: Sequence[Point], count: int) -> Any:
    return np.array([[to_float(c) for c in point] for point in points]).reshape(-1, count)


def _window(problem: Problem, points: Any) -> list[tuple[float, float]]:
    """Shows the points, and the whole domain where that is bounded."""
    box, found = problem.signs.where(*problem.domain).box, []
    for x, column in zip(problem.variables, points.T, strict=True):
        low, high = box[x][:2] if x in box else (-np.inf, np.inf)
        ends = [end for end in (low, high) if abs(end) < 1e6]
        if len(problem.variables) == 1:
            known = [*column, *(end for end in ends if not len(column) or np.abs(column - end).min() < 30)] or [0.0]
            margin, slack = (0.3 if len(set(column)) > 1 else 1.0) * np.ptp(known) or 2.0, 0.0
        else:
            known = [*column, *ends] or [0.0]
            margin = (0.3 if len(ends) == 2 else 0.6) * np.ptp(known) or max(2.0, 0.6 * abs(known[0]))
            slack = 0.08 * (np.ptp(known) or 1)
        found.append((max(min(known) - margin, low - slack), min(max(known) + margin, high + slack)))
    return found


def _breaks(problem: Problem) -> Any:
    """Poles and kinks belong in the picture too."""
    try:
        profile = Profile(problem)
        cells = [] if profile.period or problem.finite_sets else [cell for cell, _ in profile.open_pieces[:8]]
    except Unsettled:
        cells = []
    return _floats([(cell.low,) for cell in cells[1:]], 1)


def _heights(numeric: Numeric, x: Any) -> Any:
    return np.where(numeric.inside(x), numeric.value(x), np.nan)


def _edges(numeric: Numeric, x: Any) -> Any:
    """The ends of the domain that lie between samples, or just beyond the first or last, by bisection."""
    x = np.concatenate([[2 * x[0] - x[1]], x, [2 * x[-1] - x[-2]]])
    is_drawn = np.isfinite(_heights(numeric, x))
    (places,) = np.nonzero(is_drawn[:-1] != is_drawn[1:])
    inner, outer = x[places + ~is_drawn[places]], x[places + is_drawn[places]]
    for _ in range(30 if len(places) else 0):
        middle = (inner + outer) / 2
        is_inside = np.isfinite(_heights(numeric, middle))
        inner, outer = np.where(is_inside, middle, inner), np.where(is_inside, outer, middle)
    return inner


def _vertical_range(y: Any, at_edges: Any, marked: Any, reach: float) -> tuple[float, float]:
    """Holds the marks, the turning points and moderate ends of the domain, but not all of a steep rise."""
    finite, rises = y[np.isfinite(y)], np.diff(y)
    bottom, low, high, top = np.percentile(finite, [6, 25, 75, 94])
    is_turn = (rises[:-1] * rises[1:] < 0) & (np.abs(rises[:-1]) + np.abs(rises[1:]) < 0.2 * reach)
    ends = at_edges[(at_edges > bottom - 4 * reach) & (at_edges < top + 4 * reach)]
    spread = 2 * (high - low) or reach
    features = np.array([*marked[np.isfinite(marked)], *y[1:-1][is_turn]])
    others = np.array([max(finite.min(), low - spread), min(finite.max(), high + spread), *ends])
    if len(features) and (relief := np.ptp(features)) > 1e-3 * reach:  # hills and valleys must stay visible
        others = others.clip(features.min() - 5 * relief, features.max() + 5 * relief)
    least, most = min([*features, *others]), max([*features, *others])
    margin = 0.08 * (most - least) or 0.1
    return least - margin, most + margin


def _graph(axes: Axes, problem: Problem, points: Any, ends: tuple[float, float] | None = None) -> Any:
    numeric = Numeric(problem, {})
    low, high = ends or _window(problem, np.concatenate([points, _breaks(problem)]))[0]
    x = np.linspace(low, high, 801)
    bounds = problem.signs.where(*problem.domain).box.get(problem.variables[0], ())
    edges = np.concatenate([_edges(numeric, x), [end for end in (low, high) if end in bounds]])
    x = np.unique(np.concatenate([x, edges]))
    y = _heights(numeric, x)
    finite = y[np.isfinite(y)]
    if len(finite):
        marked = numeric.value(points[:, 0])
        reach = np.ptp([*np.percentile(finite, [6, 94]), *marked[np.isfinite(marked)]]) or 1.0
        axes.set_ylim(_vertical_range(y, y[np.isin(x, edges)], marked, reach))
        y[1:][np.abs(np.diff(y)) > 0.6 * reach] = np.nan  # a pole or a jump is not drawn as a line
    axes.plot(x, y, color=INK, linewidth=1.8, label=_label(problem.label()))
    axes.set_xlabel(_label(problem.variables[0]))
    axes.grid(alpha=0.25)
    return x


def _widened(side: tuple[float, float], least: float) -> tuple[float, float]:
    extra = max(0.0, least - (side[1] - side[0])) / 2
    return side[0] - extra, side[1] + extra


def _contours(axes: Axes, problem: Problem, points: Any) -> None:
    numeric = Numeric(problem, {})
    across, up = _window(problem, points)
    width, height = across[1] - across[0], up[1] - up[0]
    if max(width, height) < MOST_UNEQUAL * min(width, height):  # so that circles and right angles look right
        across, up = _widened(across, height), _widened(up, width / 2)
        axes.set_aspect("equal")
    x, y = np.meshgrid(np.linspace(*across, 241), np.linspace(*up, 241))
    z = numeric.value(x, y)
    finite = z[np.isfinite(z)]
    if len(finite) and len(levels := np.unique(np.quantile(finite, np.linspace(0.08, 0.97, 13) ** 1.6))) > 1:
        axes.contour(x, y, z, levels=levels, colors=INK, linewidths=0.6, alpha=0.6, negative_linestyles="solid")
    margins = []
    for condition in (c for c in problem.constraints if isinstance(c, Condition) and c.relation != "!="):
        side = Vectorized(condition.expr, problem.variables, {})(x, y)
        if np.nanmin(side) < 0 < np.nanmax(side):
            axes.contour(x, y, side, levels=[0], colors="black", linewidths=1.2)
        margins.append(-np.abs(side) if condition.relation == "=" else side)
    if margins and np.nanmax(least := np.minimum.reduce(margins)) > 0:
        axes.contourf(x, y, least, levels=[0, np.inf], colors=["#dbeafe"], zorder=0)
    axes.set(xlabel=_label(problem.variables[0]), ylabel=_label(problem.variables[1]))


def _backdrop(axes: Axes, problem: Problem, points: Any) -> None:
    if len(problem.variables) > 2 or problem.parameters:
        raise InputError("a picture needs a function of one or two variables, with numbers for its parameters")
    draw = _graph if len(problem.variables) == 1 else _contours
    draw(axes, problem, points)


def _on_plane(problem: Problem, points: Any) -> tuple[Any, Any]:
    return points[:, 0], Numeric(problem, {}).value(points[:, 0]) if len(problem.variables) == 1 else points[:, 1]


def _finished(picture: Picture) -> Picture:
    """A legend stands outside its axes, where its markers cannot be taken for data."""
    for axes in picture.axes:
        if labels := axes.get_legend_handles_labels()[1]:
            if len(picture.axes) == 1 and max(map(len, labels)) <= LONGEST_BESIDE:
                axes.legend(fontsize="small", loc="upper left", bbox_to_anchor=(1.03, 1))
            else:
                axes.legend(fontsize="small", loc="lower left", bbox_to_anchor=(0, 1))
    return picture


def _vertices(problem: Problem) -> list[Point]:
    """Where two straight edges of a region in the plane meet."""
    edges = [c.expr for c in problem.constraints if isinstance(c, Condition) and is_affine(c.expr, problem.variables)]
    pairs = itertools.combinations(edges[:MOST_EDGES], 2)
    crossings = (solutions.solve(list(pair), problem.variables, (), problem.signs).points for pair in pairs)
    return [point for points in crossings for point in points if problem.contains(point)]


def _with_rivals(problem: Problem, points: Any) -> Any:
    """A picture that marks the best point should also show the vertices, or nearby stationary points, that it beat."""
    if points.shape[1] == 2 and len(points) and is_affine(problem.expr, problem.variables):
        return np.concatenate([points, _floats(_vertices(problem), 2)])
    if points.shape[1] > 1 or not len(points) or problem.finite_sets:
        return points
    found = stationary_points(problem)
    rivals = _floats(found.points if isinstance(found, Stationary) else (), 1)
    return np.concatenate([points, rivals[np.abs(rivals - points.T).min(axis=1) < NEARBY]])


def function_picture(problem: Problem, marks: Marks) -> Picture:
    picture, count = Picture(), len(problem.variables)
    axes, marked = picture.axes[0], [point for points in marks.values() for point in points]
    _backdrop(axes, problem, _with_rivals(problem, _floats([] if problem.parameters else marked, count)))
    if count == 1 and problem.finite_sets:
        low, high = axes.get_xlim()
        members = _floats([(to_sympy(m),) for m in domains.members(*problem.finite_sets.values())[:2000]], 1)
        visible = members[(members[:, 0] >= low) & (members[:, 0] <= high)]
        axes.plot(*_on_plane(problem, visible), "o", color=INK, markersize=4)
    for (name, points), spare in zip(marks.items(), itertools.cycle(ACCENTS)):
        if points:
            colour = next((own for word, own in COLOURS.items() if word in name), spare)
            x, y = _on_plane(problem, _floats(points, count))
            axes.plot(x, y, MARKERS.get(name, "o"), color=colour, label=name, clip_on=False, zorder=5)
    return _finished(picture)


def taylor_picture(result: Taylor, with_lower: bool = True) -> Picture:
    problem, picture = result.problem, Picture()
    if len(problem.variables) > 1 or problem.parameters:
        return function_picture(problem, {"centre": [result.about]})
    axes, centre = picture.axes[0], to_float(result.about[0])
    reach = max(2 + result.degree / 3, abs(centre))
    x = _graph(axes, problem, _floats([result.about], 1), (centre - reach, centre + reach))
    terms = [(len(by), to_float(value) / factorials(by)) for by, value in result.derivatives]
    degrees = [len(by) for by, value in result.derivatives if value != 0 and by] or [0]
    shown = sorted({*degrees[:: math.ceil(len(degrees) / 4)], degrees[-1]}) if with_lower else [result.degree]
    for degree, colour in zip(shown, ACCENTS, strict=False):
        y = sum(coefficient * (x - centre) ** power for power, coefficient in terms if power <= degree)
        axes.plot(x, y, "--", color=colour, linewidth=1.2, label=f"$T_{{{degree}}}$")
    axes.plot(centre, terms[0][1], "o", color="black", markersize=4)
    return _finished(picture)


def _before_escape(path: Any) -> Any:
    return path[np.abs(path - path[0]).max(axis=1) < 50 * (1 + np.abs(path[0]).max())]


def _paths(axes: Axes, problem: Problem, paths: dict[str, Any]) -> None:
    near = {name: _before_escape(path) for name, path in paths.items()}
    _backdrop(axes, problem, np.concatenate(list(near.values())))
    for (name, path), colour in zip(near.items(), ACCENTS, strict=False):
        x, y = _on_plane(problem, path)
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
    return _finished(picture)


def fit_picture(result: Fit) -> Picture:
    """Both fits, so that the pull of an outlier shows."""
    fits = {norm: result if norm == result.norm else fit(result.columns, result.target, norm) for norm in ("l2", "l1")}
    columns = {name: np.asarray(column, dtype=float) for name, column in result.columns.items()}
    y, picture = columns.pop(result.target), Picture()
    axes, dots = picture.axes[0], dict[str, Any](markersize=4, rasterized=len(y) > 2000)
    for (norm, each), colour in zip(fits.items(), ACCENTS, strict=False):
        fitted = np.full(len(y), each.weights["intercept"]) + sum(each.weights[name] * x for name, x in columns.items())
        marker, label = LOSSES[norm]
        if len(columns) == 1:
            (x,) = columns.values()
            axes.plot(np.sort(x), fitted[np.argsort(x)], color=colour, label=label)
        else:
            axes.plot(np.arange(1, len(y) + 1), y - fitted, marker, color=colour, label=label, **dots)
    if len(columns) == 1:
        axes.plot(*columns.values(), y, "o", color=INK, **dots)
    axes.set_xlabel(next(iter(columns)) if len(columns) == 1 else "observation", parse_math=False)
    axes.set_ylabel(result.target if len(columns) == 1 else "residual", parse_math=False)
    axes.grid(alpha=0.25)
    return _finished(picture)


def _marks(result: Result) -> Marks:
    if isinstance(result, Tested):
        return {"stationary point": [result.point]}
    if not isinstance(result, Points):
        return {}
    sets = [[point] for point in result.points] + [list(family.samples) for family in result.families]
    if isinstance(result, Classified):
        names = [kind if isinstance(kind, str) else "stationary point" for kind in result.kinds + result.family_kinds]
    else:
        names = [result.sense.optimizer if isinstance(result, Optimum) else "stationary point"] * len(sets)
    marks: Marks = {}
    for place, (name, points) in enumerate(zip(names, sets, strict=True)):
        marks.setdefault(str(name) if place < len(result.points) else f"{name} (some of many)", []).extend(points)
    return marks


def picture_of(result: Result) -> Picture:
    match result:
        case Run():
            return runs_picture({result.method: result})
        case Fit():
            return fit_picture(result)
        case Taylor():
            return taylor_picture(result)
        case Iterates(problem=problem, path=path):
            picture = Picture()
            _paths(picture.axes[0], problem, {"iterates": _floats(() if problem.parameters else path, len(path[0]))})
            return _finished(picture)
        case Formula(problem=problem, tree=tree, expr=expr) if not expr.is_Matrix:
            return function_picture(problem.with_formula(tree, "y"), {})
        case Convexity(problem=problem, chords=chords):
            picture = function_picture(problem, {"ends of a chord": [end for chord in chords for end in chord]})
            for chord in chords:
                x, y = _on_plane(problem, _floats(chord, len(problem.variables)))
                picture.axes[0].plot(x, y, color=ACCENTS[0], linewidth=1)
            return picture
        case Points() | Tested() | Intervals() | Formula():
            return function_picture(result.problem, _marks(result))
    raise InputError("this result has no picture")


def figure_for(result: Result, kind: str) -> Figure | None:
    """For a worked solution, where a picture adds something. It shows only what the solution speaks of."""
    match result:
        case Taylor() | Iterates() if result.expr.free_symbols <= set(result.problem.variables):
            most_variables = 1 if isinstance(result, Taylor) else 2
        case Classified() | Optimum() if result.points or result.families:
            most_variables = 2
        case _:
            return None
    if result.problem.parameters or len(result.problem.variables) > most_variables:
        return None
    picture = taylor_picture(result, with_lower=False) if isinstance(result, Taylor) else picture_of(result)
    marked = replace(result, steps=()) if isinstance(result, Points) else None
    return Figure(kind, picture.content(kind), text_of(_caption(result)), marked)


def _caption(result: Taylor | Iterates | Points) -> Phrase:
    problem = result.problem
    is_short = len(maths_of(problem.tree, latex=False)) <= LONGEST_IN_CAPTION
    function = maths("#1 = #2", problem.label(), problem.tree) if is_short else problem.label()
    drawn = say("the graph of #1" if len(problem.variables) == 1 else "level curves of #1", function)
    if isinstance(result, Taylor):
        return say("#1, with its Taylor polynomial.", drawn)
    return say("#1, with the iterates." if isinstance(result, Iterates) else "#1.", drawn)


def joined(figures: Sequence[Figure]) -> Figure:
    """One figure with the points of them all. A global optimum is not marked as a local one too."""
    results = [each.marked for each in figures if isinstance(each.marked, Points)]
    problem, marks = results[0].problem, Marks()
    results = [each for each in results if each.problem == problem]
    optima = {point for each in results if isinstance(each, Optimum) for point in each.points}
    for result in results:
        for name, points in _marks(result).items():
            marks.setdefault(name, []).extend(p for p in points if isinstance(result, Optimum) or p not in optima)
    return replace(figures[0], content=function_picture(problem, marks).content(figures[0].format))

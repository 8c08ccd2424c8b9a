"""Tangent lines and planes, and normal lines, to graphs and to level sets."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import sympy as sp
from sympy import Expr, Symbol

from symopt.calculus.curves import implicit
from symopt.calculus.curves.level_sets import LevelSet, Values, combination, differentiated, leibniz
from symopt.calculus.derivatives import differentiation
from symopt.calculus.derivatives.directional import slopes_at, vertical_tangent
from symopt.calculus.results import or_undecided
from symopt.calculus.working.values import put_in
from symopt.evidence import Chain, Phrase, Result, Step, chain, equation, maths, say, step
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.notation.names import unused
from symopt.notation.prose import plain
from symopt.notation.tree import Node
from symopt.reals.domains import relation
from symopt.reals.problem import Point, Problem
from symopt.reals.signs.positivity import Region


@dataclass(frozen=True, kw_only=True)
class Tangent(Result):
    """A tangent line or plane, or a normal line."""

    problem: Problem = field(repr=False)
    curve: LevelSet | None = field(repr=False)  # None for the graph of the problem's function
    axes: tuple[Symbol, ...] = field(repr=False)
    point: Point
    gradient: Point  # a vector at right angles to the curve or surface
    is_normal: bool
    tree: t.Relation

    @property
    def answer(self) -> Phrase:
        return maths("#1", self.tree)


def perpendicular(gradient: Sequence[Expr]) -> Point:
    across, up = gradient
    return up, -across


def _never_zero(value: Expr, signs: Region) -> bool:
    return signs.never_zero(value) if value.free_symbols else not signs.is_zero(value)


def _polynomial(axes: Sequence[Symbol], scales: Sequence[Expr], constant: Expr) -> Node:
    """With the terms in the order of the axes."""
    terms = [scale * x for scale, x in zip(scales, axes, strict=False)]
    return t.total([as_tree(each) for each in (*terms, *sp.Add.make_args(constant)) if each != 0])


def _finished(axes: Sequence[Symbol], point: Point, normal: Point, signs: Region, is_graph: bool) -> t.Relation:
    """Solved for the last variable in it; but a surface's plane, or a line that may be vertical, in general form."""
    level = signs.tidy(sum(m * c for m, c in zip(normal, point, strict=True)))
    *others, last = (n for n, m in enumerate(normal) if m.free_symbols or not signs.is_zero(m))
    is_solved = is_graph or len(axes) == 2 or not others
    if is_solved and (not others or _never_zero(normal[last], signs)):
        slopes = [signs.tidy(-m / normal[last]) for m in normal[:last]]
        height = signs.tidy(level / normal[last]) if others else point[last]
        return relation(as_tree(axes[last]), "=", _polynomial(axes, slopes, height))
    scale = sp.gcd_list([m.as_content_primitive()[0] for m in normal if m != 0])
    scale = -scale if normal[others[0]].could_extract_minus_sign() else scale
    return relation(_polynomial(axes, [m / scale for m in normal], sp.S.Zero), "=", as_tree(level / scale))


def _shift(x: Symbol, centre: Expr) -> Node:
    return t.total([as_tree(x), *(as_tree(each) for each in sp.Add.make_args(-centre) if each != 0)])


def _shifts(axes: Sequence[Symbol], point: Point, scales: Sequence[Expr]) -> Phrase:
    """Such as 2(x - 1) + 3(y + 2)."""
    shifts = (maths("#1" if c == 0 else r"\left(#1\right)", _shift(x, c)) for x, c in zip(axes, point, strict=True))
    return combination(zip(scales, shifts, strict=False))


def _line_steps(axes: Sequence[Symbol], point: Point, gradient: Point, is_normal: bool, signs: Region) -> list[Step]:
    (x, y), (across, up), steps = axes, perpendicular(gradient) if is_normal else gradient, []
    name = "normal" if is_normal else "tangent"
    if not up.free_symbols and signs.is_zero(up):
        lead = "The tangent is horizontal, so the normal is" if is_normal else "So the tangent is"
        return [step("tangent.upright", say(f"{lead} the vertical line through #1.", point))]
    if not _never_zero(up, signs):
        text = say(f"The {name} passes through #1 at right angles to the vector #2:", point, (across, up))
        return [step("tangent.line", text, equation(_shifts(axes, point, (across, up)), 0))]
    slope = signs.tidy(-across / up)
    if is_normal and slope == 0:
        return [step("tangent.upright", say("The tangent is vertical, so the normal is horizontal through #1.", point))]
    if is_normal:
        text = say("The normal is at right angles to the tangent, so its slope is the negative reciprocal, #1.", slope)
        steps.append(step("tangent.reciprocal", text))
    text = say(f"The {name} passes through #1 with slope #2:", point, slope)
    rise = _shift(x, point[0]) if slope == 1 else _shifts(axes, point, [slope])
    return [*steps, step("tangent.line", text, equation(_shift(y, point[1]), rise))]


def _ending(steps: Sequence[Step], found: t.Relation) -> tuple[Step, ...]:
    last = [plain(member) for line in steps[-1].shown if isinstance(line, Chain) for member in line.members]
    if last == [*map(plain, found.members)] or not last:
        return tuple(steps)
    return *steps, step("tangent.simplify", "Simplify:", Chain(found.members, identity=False))


@or_undecided
def to_graph(problem: Problem, height: Symbol, at: Point, is_normal: bool) -> Tangent:
    signs, vertical = problem.signs, vertical_tangent(problem, at)
    axes, point = (*problem.variables, height), (*at, value := signs.tidy(problem.value(at)))
    line = chain(problem.label(at), *put_in(problem, at, value), value)
    steps = [step("tangent.point", "Find the height of the graph at the point:", line)]
    gradient: Point
    if vertical:
        gradient, steps = (sp.S.One, sp.S.Zero), [*steps, vertical]
    else:
        slopes, working = slopes_at(problem, at)
        gradient, steps = (*(-slope for slope in slopes), sp.S.One), [*steps, *working]
    if len(at) == 1:
        steps += _line_steps(axes, point, gradient, is_normal, signs)
    else:
        text = say("The tangent plane passes through #1, with the partial derivatives as its slopes:", point)
        rise = _shifts(axes, point, [-m for m in gradient[:-1]])
        steps.append(step("tangent.plane", text, equation(_shift(height, value), rise)))
    tree = _finished(axes, point, perpendicular(gradient) if is_normal else gradient, signs, is_graph=True)
    return Tangent(
        problem=problem,
        curve=None,
        axes=axes,
        point=point,
        gradient=gradient,
        is_normal=is_normal,
        tree=tree,
        steps=_ending(steps, tree),
    )


def _slope_steps(curve: LevelSet, point: Point, gradient: Point) -> list[Step]:
    problem = curve.problem
    x, y = problem.variables
    if _never_zero(gradient[1], problem.signs):
        return implicit.value_at(curve, 1, point)[1]
    if gradient[1].free_symbols:
        return _gradient_steps(curve, point, gradient)
    text = "At #1, the factor of #2 is 0 and the other terms are not. Differentiate with respect to #3 instead:"
    line = differentiated(curve.equation, {x: leibniz(x, y), y: None})
    return [
        *implicit.differentiating(curve),
        step("tangent.sideways", say(text, problem.named(point), leibniz(y, x), y), line),
        step("tangent.sideways", say("At the point, this gives $#1 = 0$.", leibniz(x, y))),
    ]


def _gradient_steps(curve: LevelSet, point: Point, gradient: Point) -> list[Step]:
    problem = curve.problem
    level = replace(problem, name=unused("F G H", problem.letters))
    text = say("The equation says that $#1 = 0$, where", level.label())
    at_point = chain(maths("∇#1", level.label(point)), gradient)
    return [
        step("tangent.level", text, chain(level.label(), level.tree)),
        *differentiation.partial_steps(level),
        step("diff.at", say("Put in #1:", problem.named(point)), at_point),
    ]


@or_undecided
def to_level_set(curve: LevelSet, known: Values, is_normal: bool) -> Tangent:
    problem, (point, finding) = curve.problem, curve.only_point(known)
    axes, signs, gradient = problem.variables, problem.signs, curve.normal(point)
    if len(axes) == 2:
        steps = [*_slope_steps(curve, point, gradient), *_line_steps(axes, point, gradient, is_normal, signs)]
    else:
        text = say("The tangent plane passes through #1 at right angles to the gradient:", point)
        plane = step("tangent.plane", text, equation(_shifts(axes, point, gradient), 0))
        steps = [*_gradient_steps(curve, point, gradient), plane]
    tree = _finished(axes, point, perpendicular(gradient) if is_normal else gradient, signs, is_graph=False)
    return Tangent(
        problem=problem,
        curve=curve,
        axes=axes,
        point=point,
        gradient=gradient,
        is_normal=is_normal,
        tree=tree,
        steps=_ending([*finding, *steps], tree),
    )

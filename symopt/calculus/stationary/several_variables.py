"""Stationary points in several variables."""

from __future__ import annotations

import itertools
from dataclasses import dataclass, field
from functools import lru_cache

import sympy as sp
from sympy import Expr, Symbol

from symopt.calculus.convexity.several_variables import around_interior, convex_domain, is_curved
from symopt.calculus.derivatives import smoothness
from symopt.calculus.derivatives.differentiation import partial_steps
from symopt.calculus.derivatives.smoothness import Part
from symopt.calculus.optima.escape_curves import inner_point
from symopt.calculus.working.systems import by_algorithm, gradient_zero_steps
from symopt.evidence import Step, Unsettled, listed, say, step
from symopt.reals.conditions import Condition, plain, smooth_domain, strictly
from symopt.reals.exact.polynomials import derivative, is_affine
from symopt.reals.line import trigonometric
from symopt.reals.line.limits import T, limit
from symopt.reals.problem import Point, Problem
from symopt.reals.signs.directions import is_negligible
from symopt.reals.signs.positivity import Region, prove
from symopt.reals.systems import krawczyk, solutions
from symopt.reals.systems.solutions import Locus, Solutions


@lru_cache(maxsize=256)
def periods(problem: Problem) -> dict[Symbol, Expr]:
    """Of the variables in which the function repeats, and that the stated domain leaves free."""
    exprs = [problem.expr, *(condition.expr for condition in plain(problem.natural))]
    free = (x for x in problem.variables if not any(x in c.free_symbols for c in problem.constraints))
    found = {x: trigonometric.period(exprs, x) for x in free if problem.expr.has(sp.sin, sp.cos, sp.tan)}
    return {x: period for x, period in found.items() if period is not None}


def one_period(problem: Problem) -> tuple[Condition, ...]:
    return tuple(c for x, period in periods(problem).items() for c in (Condition(x, ">="), Condition(period - x, ">")))


def critical(problem: Problem, formula: Expr, active: tuple[Expr, ...], conditions: tuple[Condition, ...]) -> Solutions:
    """Where the active expressions are zero, and the gradients of these and of the formula are dependent.

    That is Lagrange's condition, together with the points at which it cannot be applied.
    """
    return _critical(problem, formula, active, Region(conditions))  # as a key, a region also holds how they were typed


@lru_cache(maxsize=512)
def _critical(problem: Problem, formula: Expr, active: tuple[Expr, ...], region: Region) -> Solutions:
    equations = [*active, *_dependence((formula, *active), problem.variables)]
    return solutions.solve(equations, problem.variables, one_period(problem) + plain(region.constraints), problem.signs)


def _dependence(exprs: tuple[Expr, ...], variables: tuple[Symbol, ...]) -> list[Expr]:
    """These are all zero exactly where the gradients are dependent."""
    return solutions.minors(sp.Matrix([[derivative(expr, x) for x in variables] for expr in exprs]), len(exprs))


def smooth_stationary(problem: Problem, conditions: tuple[Condition, ...]) -> Solutions:
    """A strictly convex function has at most one stationary point, so finding one is enough."""
    slopes = [derivative(problem.expr, x) for x in problem.variables]
    is_tangled = all(
        len(slope.free_symbols) > 1 and len(slope.atoms(sp.exp)) > 1 for slope in slopes
    )  # no formula is likely
    if is_tangled and (found := _only_stationary(problem, slopes, conditions)):
        return found
    try:
        return critical(problem, problem.expr, (), conditions)
    except Unsettled:
        if found := _only_stationary(problem, slopes, conditions):
            return found
        raise


def _only_stationary(problem: Problem, slopes: list[Expr], conditions: tuple[Condition, ...]) -> Solutions | None:
    shapes = (is_curved(problem, sign, decide=False) for sign in (1, -1))
    if problem.parameters or not any(shape and shape.strict for shape in shapes) or not convex_domain(problem):
        return None
    start = inner_point(problem, conditions)
    only = krawczyk.one_solution(slopes, list(problem.variables), start) if start else None
    return (
        Solutions([only], searched=True)
        if only and all(c.holds_at(problem.at(only), problem.signs) for c in conditions)
        else None
    )


@dataclass
class Flat:
    points: list[Point] = field(default_factory=list)
    loci: list[Locus] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)


def period_steps(problem: Problem) -> list[Step]:
    text = say("The function repeats, so it is enough to look at #1.", listed([*one_period(problem)]))
    return [step("period", text)] if periods(problem) else []


def flat_places(problem: Problem) -> Flat:
    conditions = plain(problem.domain)
    if equalities := [c for c in conditions if c.relation == "="]:
        thin = next((c for c in equalities if _has_no_interior(problem, c, conditions)), None)
        if thin is None:
            raise Unsettled("the interior of the set #1 could not be found", equalities[0])
        return Flat(steps=[step("interior.none", say("With #1 the domain has no interior point.", thin))])
    parts, inside = smoothness.smooth_parts(problem.expr), strictly(conditions)
    found = Solutions()
    for part in parts:
        smooth = strictly(smooth_domain(part.formula)) if not part.kinks else ()
        needs = tuple(dict.fromkeys(inside + part.conditions + smooth))
        own = (
            smooth_stationary(problem, needs) if len(parts) == 1 else critical(problem, part.formula, part.kinks, needs)
        )
        found.include(_level_on_kink(problem, part, own, parts, needs) if part.kinks else own)
    on_pieces = Solutions(list(found.points), list(found.loci), found.searched)
    cusps = [
        c
        for part in parts
        if not part.kinks
        for c in smooth_domain(part.formula)
        if c.expr not in [each.expr for each in part.conditions]
    ]
    for edge in dict.fromkeys(c for c in (*conditions, *cusps) if c.relation == ">="):
        found.include(_level_among(problem, inner_edge_points(problem, edge, conditions), parts))
    points = solutions.distinct(found.points, problem.signs)
    found = Solutions(points, solutions.widest(found.loci, problem.signs), found.searched)
    steps = [*partial_steps(problem), *period_steps(problem)]
    if len(parts) > 1:
        text = "Set the gradient to zero on each smooth piece, and check the points where the formula changes."
        steps += [step("pieces", text), by_algorithm(problem, "all of this", found)]
    else:
        smooth = strictly(smooth_domain(problem.expr))
        steps += gradient_zero_steps(problem, (*one_period(problem), *inside, *smooth), on_pieces)
        if extra := [point for point in points if point not in on_pieces.points]:
            text = "The formula for the gradient fails at #1, but the slopes there are 0 too."
            steps.append(step("joint.level", say(text, listed([problem.named(point) for point in extra]))))
    return Flat(points, found.loci, steps)


def _has_no_interior(problem: Problem, equality: Condition, conditions: tuple[Condition, ...]) -> bool:
    """An equation can hold on an open set, as sqrt(x^2) = x does. Its gradient is then zero all over that set."""
    others = tuple(c for c in conditions if c.relation != "=")
    region = problem.signs.where(*others)
    if any(region.never_zero(derivative(equality.expr, x)) for x in problem.variables):
        return True
    return all(
        locus.branch.values
        or any(e.is_polynomial() and e.free_symbols <= {*problem.variables} for e in locus.equations)
        for locus in _level_zeros(problem, equality.expr, others).loci
    )


def inner_edge_points(problem: Problem, edge: Condition, conditions: tuple[Condition, ...]) -> Solutions:
    """Where g >= 0 is tight, a point can be interior only if g is least there, as under sqrt(x^2 + y^2)."""
    others = around_interior((c for c in conditions if c != edge), problem.variables)
    if prove(edge.expr, problem.signs.where(*others), strict=True, decide=False):
        return Solutions()
    return _level_zeros(problem, edge.expr, others)


def _level_zeros(problem: Problem, expr: Expr, conditions: tuple[Condition, ...]) -> Solutions:
    """The zeros at which it is stationary, on a smooth piece or along a kink."""
    found, conditions = Solutions(), one_period(problem) + conditions
    for part in smoothness.smooth_parts(expr):
        equations = [part.formula, *part.kinks, *_dependence((part.formula, *part.kinks), problem.variables)]
        found.include(solutions.solve(equations, problem.variables, conditions + part.conditions, problem.signs))
    return found


def _level_on_kink(
    problem: Problem, kink: Part, candidates: Solutions, parts: list[Part], needs: tuple[Condition, ...]
) -> Solutions:
    """Where a kink is a smooth border of two pieces, the function is stationary just if both formulas are."""
    (switch, *others), variables = kink.kinks, problem.variables
    above, below = (_beside(kink, Condition(side * switch, ">"), parts) for side in (1, -1))
    crossing = dict.fromkeys(c.expr for further in above for c in further)
    is_border = not others and above and above.keys() == below.keys() and not smoothness.may_jump(problem.expr)
    is_smooth = is_border and not any(map(smooth_domain, (switch, *crossing, *above.values(), *below.values())))
    if not is_smooth or all(_is_crease(problem, locus, parts) for locus in candidates.loci):
        return _level_among(problem, candidates, parts)

    def on_it(equations: list[Expr], further: tuple[Condition, ...] = ()) -> Solutions:
        return solutions.solve([switch, *equations], variables, one_period(problem) + needs + further, problem.signs)

    found = Solutions()
    for further, formula in above.items():
        found.include(on_it([derivative(each, x) for each in (formula, below[further]) for x in variables], further))
    for singular in ([derivative(switch, x) for x in variables], *([each] for each in crossing)):
        found.include(_level_among(problem, on_it(singular), parts))
    return found


def _beside(kink: Part, side: Condition, parts: list[Part]) -> dict[tuple[Condition, ...], Expr]:
    """The formulas on one side of a kink, by the further conditions under which each holds."""
    own = {*kink.conditions, side}
    beside = (part for part in parts if not part.kinks and own <= set(part.conditions))
    return {tuple(c for c in part.conditions if c not in own): part.formula for part in beside}


def _level_among(problem: Problem, candidates: Solutions, parts: list[Part]) -> Solutions:
    """Those of the points on a kink or a cusp at which the function is differentiable with a zero gradient."""
    if not all(_is_crease(problem, locus, parts) for locus in candidates.loci):
        raise Unsettled("it could not be decided whether the function is differentiable all along a kink")
    return Solutions([point for point in candidates.points if _is_level(problem, point, parts)])


def _is_crease(problem: Problem, locus: Locus, parts: list[Part]) -> bool:
    """Whether a piece that borders on the whole locus has a slope there that is never zero."""
    signs, region = problem.signs, problem.signs.where(*locus.conditions)
    for part in (part for part in parts if not part.kinks):
        sides = [(c.expr, locus.restricted(c.expr, signs)) for c in part.conditions]
        tight = [side for side, on_locus in sides if on_locus == 0]
        borders = len(tight) == 1 and is_affine(tight[0], problem.variables)
        if borders and all(
            on_locus == 0 or prove(on_locus, region, strict=True, decide=False) for _, on_locus in sides
        ):
            slopes = (derivative(part.formula, x) for x in problem.variables)
            if any(region.never_zero(locus.restricted(slope, signs)) for slope in slopes if slope.is_polynomial()):
                return True
    return False


def _is_level(problem: Problem, point: Point, parts: list[Part]) -> bool:
    signs, at, value = problem.signs, problem.at(point), problem.value(point)
    if not problem.is_interior(point):
        return False
    for direction in itertools.product((0, 1, -1), repeat=len(point)):
        ray = {x: c + d / T for (x, c), d in zip(at.items(), direction, strict=True)}
        if signs.compare(limit((problem.expr - value) * T, ray, signs), sp.S.Zero):
            return False
    if is_negligible(problem.expr - value, at, 1) or _pieces_are_level(problem, point, parts):
        return True
    raise Unsettled("it could not be decided whether the function is differentiable at #1", problem.named(point))


def _pieces_are_level(problem: Problem, point: Point, parts: list[Part]) -> bool:
    signs, at, value = problem.signs, problem.at(point), problem.value(point)

    def touches(part: Part) -> bool:
        closure = (*(Condition(c.expr, ">=") for c in part.conditions), *(Condition(e, "=") for e in part.kinks))
        return all(c.holds_at(at, signs) for c in closure)

    touching = filter(touches, parts)
    checks = [e for part in touching for e in (part.formula - value, *(derivative(part.formula, x) for x in at))]
    return all(Condition(check, "=").holds_at(at, signs) for check in checks)

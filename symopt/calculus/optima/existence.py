"""Reasons why the best candidate is the global optimum, in several variables."""

from __future__ import annotations

import itertools
import math
from dataclasses import replace

import sympy as sp
from sympy import Expr, Symbol

from symopt.calculus.derivatives.smoothness import may_jump
from symopt.calculus.results import Sense
from symopt.calculus.stationary.definiteness import inertia
from symopt.calculus.stationary.several_variables import one_period
from symopt.evidence import Step, say, step
from symopt.notation import tree as t
from symopt.notation.functions import BY_SYMPY_NAME
from symopt.reals.bounds import float_intervals
from symopt.reals.bounds.float_intervals import Span, halves, width
from symopt.reals.conditions import Condition, Constraint, Either, natural_domain, plain
from symopt.reals.exact.polynomials import Ring, coefficients, expanded, in_core_functions, is_affine
from symopt.reals.problem import Point, Problem
from symopt.reals.signs import z3_solver
from symopt.reals.signs.directions import Limits, in_every_direction
from symopt.reals.signs.positivity import Region, prove

MOST_BOXES = 2500
RADII = (1, 2, 3, 5, 10, 20, 50)


def open_edges(problem: Problem) -> list[Condition]:
    """The strict conditions that are not shown to hold at every limit point of the domain.

    A weak condition holds at a limit point only if it is defined there: ln(x) <= 1 says nothing about x = 0.
    """
    conditions, closed = plain(problem.domain), problem.signs

    def follows(c: Constraint) -> bool:
        if isinstance(c, Either):
            return any(all(map(follows, option)) for option in c.options)
        if c.relation in (">=", "="):
            return True
        decide = bool(c.expr.is_polynomial())
        return bool(closed.strict_sign(c.expr, decide) if c.relation == "!=" else prove(c.expr, closed, True, decide))

    def stays_defined(c: Condition) -> bool:
        return all(map(follows, natural_domain(c.expr, problem.variables)))

    weak = [c for c in conditions if c.relation in (">=", "=")]
    while usable := [c for c in weak if c not in closed.constraints and stays_defined(c)]:
        closed = closed.where(*usable)
    return [c for c in conditions if c not in weak and not (stays_defined(c) and follows(c))]


def is_closed(problem: Problem) -> bool:
    """Whether the domain is closed and the function continuous on it."""
    exprs = (problem.expr, *(c.expr for c in plain(problem.domain)))
    return not any(map(may_jump, exprs)) and not open_edges(problem)


def is_bounded(problem: Problem) -> bool:
    region = problem.signs.where(*problem.domain, *one_period(problem))
    loose = [x for x in problem.variables if not region.box.get(x, float_intervals.EVERYTHING).bounded]
    if not loose or not all(any(x in c.free_symbols for c in problem.constraints + problem.natural) for x in loose):
        return not loose
    linear = all(is_affine(c.expr, problem.variables) for c in plain(problem.domain))
    if linear and len(problem.domain) + sum(c.relation == "=" for c in plain(problem.domain)) <= len(loose):
        return False
    if problem.parameters:
        return all(any(_caps(problem, c, x, region) for c in plain(problem.domain)) for x in loose)
    if len(problem.variables) > 1 and len(region.constraints) == 1 and _has_odd_degree(*region.constraints):
        return False
    return z3_solver.impossible([*region.constraints, Condition(sp.Add(*(x**2 for x in loose)) - 10**12, ">")])


def _has_odd_degree(constraint: Constraint) -> bool:
    """A polynomial of odd degree in one variable takes every value, for almost all values of the others."""
    if isinstance(constraint, Either) or not constraint.expr.is_polynomial():
        return False
    ring = Ring([constraint.expr])
    degrees = ring.ratio(constraint.expr)[0].degrees()
    return any(kernel.is_Symbol and degree % 2 for kernel, degree in zip(ring.kernels, degrees, strict=False))


def _caps(problem: Problem, condition: Condition, x: Symbol, region: Region) -> bool:
    """Whether it caps a sum of terms that are bounded below, one of which grows with x, as x^2 + y^2 <= r does."""
    if condition.relation == "!=":
        return False
    for side in (1, -1) if condition.relation == "=" else (-1,):
        terms = [
            term.as_independent(*problem.variables, as_Add=False)
            for term in sp.Add.make_args(expanded(side * condition.expr))
        ]
        varying = [(scale, rest) for scale, rest in terms if rest != 1]
        grows = any(rest.as_base_exp()[0] == x and rest.is_polynomial() for _, rest in varying)
        if grows and all(
            float_intervals.span(rest, region.box).low > -math.inf and prove(scale, problem.signs, True, False)
            for scale, rest in varying
        ):
            return True
    return False


def by_compactness(problem: Problem, sense: Sense) -> Step | None:
    if not (is_closed(problem) and is_bounded(problem)):
        return None
    where = "One period of the domain" if one_period(problem) else "The domain"
    return step(
        "optimum.compact",
        say("#1 is closed and bounded, and #2 is continuous, so a #3 exists.", where, problem.symbol, sense.optimum),
    )


def core(expr: Expr, variables: tuple[Symbol, ...]) -> Expr:
    """An expression of which this one is a rising function, as sqrt(u) is of u."""
    _, varying = expr.as_independent(*variables, as_Add=True)
    scale, rest = varying.as_independent(*variables, as_Add=False)
    sign, known = float_intervals.span(scale).sign, BY_SYMPY_NAME.get(type(rest).__name__)
    if sign and known and known.monotone and not known.many:
        return core(sign * known.monotone * rest.args[0], variables)
    if (
        sign
        and rest.is_Pow
        and rest.exp.is_Rational
        and (not rest.exp.is_Integer or float_intervals.span(rest.base).sign == 1)
    ):
        return core(sign * sp.sign(rest.exp) * rest.base, variables)
    return expr


def by_bound(problem: Problem, sense: Sense, value: Expr, point: Point | None, decide: bool) -> Step | None:
    """A proof that the function never passes the value, which it has at the point if one is given."""
    region, goal = problem.signs.where(*problem.domain), sense.sign * problem.expr
    attempts = [[goal - sense.sign * value]]
    if point:
        groups = _separate(core(goal, problem.variables), problem.variables)
        attempts.append([group - problem.signs.value_at(group, problem.at(point)) for group in groups])
    for claims in dict.fromkeys(map(tuple, attempts)):
        reasons = list(itertools.takewhile(bool, (prove(claim, region, decide=decide) for claim in claims)))
        if len(reasons) == len(claims):
            text = say(f"$#1 {sense.at_least} #2$ on the whole domain.", problem.label(), value)
            return step("optimum.bound", text, substeps=tuple(filter(None, reasons)))
    return None


def _separate(expr: Expr, variables: tuple[Symbol, ...]) -> list[Expr]:
    """Sums of terms, no two of which share a variable."""
    groups: list[Expr] = []
    for term in sp.Add.make_args(expr):
        linked = [group for group in groups if group.free_symbols & term.free_symbols & set(variables)]
        groups = [group for group in groups if group not in linked] + [sp.Add(term, *linked)]
    return groups


def by_growth(problem: Problem, sense: Sense, point: Point) -> Step | None:
    """Far away in every direction, the function is worse than at the point."""
    if problem.parameters or not is_closed(problem) or len(problem.variables) > 5:
        return None
    if (square := _definite_part(problem, sense)) is not None:
        why = "The terms of degree 2, #1, are #2 except at the origin, and far from it they outweigh the rest"
        if expanded(problem.expr) == square:
            why = "Away from the origin, #1 is #2, and its size grows as the square of the distance"
        text = ", so $#3 → #4$. As #3 is continuous and the region includes its boundary, a #5 exists. "
        text = why + text + "It must be at a candidate."
        sign = "positive" if sense.sign > 0 else "negative"
        return step("optimum.growth", say(text, square, sign, problem.symbol, sense.sign * sp.oo, sense.optimum))
    goal = in_core_functions(core(sense.sign * problem.expr, problem.variables), problem.variables)
    level = float_intervals.span(problem.signs.value_at(goal, problem.at(point))).high
    for weights in dict.fromkeys([(1,) * len(point), _weights(goal, problem.variables)]):
        if _beyond_every_face(problem, goal, weights, level):
            text = (
                "Far out in the domain, the leading terms make #1 #3 than at the best candidate. "
                "So a #2 exists, and it must lie at a candidate."
            )
            worse = "larger" if sense.sign > 0 else "smaller"
            return step("optimum.growth", say(text, problem.symbol, sense.optimum, worse))
    return None


def _definite_part(problem: Problem, sense: Sense) -> Expr | None:
    """The terms of degree 2 of a quadratic, if they make it worse in every direction."""
    if not problem.expr.is_polynomial() or (terms := sp.Poly(problem.expr, *problem.variables)).total_degree() != 2:
        return None
    square = sp.Poly({powers: c for powers, c in terms.terms() if sum(powers) == 2}, *problem.variables).as_expr()
    found = inertia(sp.hessian(sense.sign * square, problem.variables), problem.signs)
    return None if found.falling or found.flat else square


def within_a_cube(problem: Problem, sense: Sense, point: Point) -> tuple[Problem, Step] | None:
    """The problem on an open cube outside which the function is worse than at the point."""
    if problem.parameters or not is_closed(problem):
        return None
    goal = core(sense.sign * problem.expr, problem.variables)
    level = float_intervals.span(problem.signs.value_at(goal, problem.at(point))).high
    for radius in RADII:
        slabs = [{x: side} for x in problem.variables for side in (Span(radius, math.inf), Span(-math.inf, -radius))]
        if all(float_intervals.span(goal, slab).low > level for slab in slabs):
            sides = [
                t.Relation((t.Name(x.name), t.number(end)), (sign,))
                for x in problem.variables
                for end, sign in ((-radius, ">"), (radius, "<"))
            ]
            text = (
                "Where a coordinate has size #1 or more, interval arithmetic shows that #2 is #3 than at #4. "
                "So a #5 exists, and its coordinates lie between #6 and #1."
            )
            worse = "larger" if sense.sign > 0 else "smaller"
            why = step(
                "optimum.cube",
                say(text, t.number(radius), problem.symbol, worse, point, sense.optimizer, t.number(-radius)),
            )
            return replace(problem, stated=(*problem.stated, *sides)), why
    return None


def _weights(goal: Expr, variables: tuple[Symbol, ...]) -> tuple[int, ...]:
    """Rates at which the highest pure powers of the variables grow alike."""
    axes = [goal.xreplace({y: sp.S.Zero for y in variables if y != x}) for x in variables]
    degrees = [
        max(1, len(coefficients(axis, x) or ()) - 1) if axis.is_polynomial() else 1
        for axis, x in zip(axes, variables, strict=True)
    ]
    return tuple(math.lcm(*degrees) // degree for degree in degrees)


def _beyond_every_face(problem: Problem, goal: Expr, weights: tuple[int, ...], level: float) -> bool:
    conditions = [c for c in plain(problem.domain) if c.relation != "!="]
    sides = [side * c.expr for c in conditions for side in ((1, -1) if c.relation == "=" else (1,))]
    goal = expanded(goal) if goal.is_polynomial() and weights != (1,) * len(weights) else goal

    def is_worse_or_outside(limits: Limits) -> bool:
        return limits(goal, 0).low > level or any(limits(side, 0).high < 0 for side in sides)

    return in_every_direction(dict.fromkeys(problem.variables, sp.S.Zero), weights, is_worse_or_outside)


def by_boxes(problem: Problem, sense: Sense, point: Point) -> Step | None:
    """Near the open edges of the domain and far away, the function is worse than at the point."""
    conditions = plain(problem.domain)
    if problem.parameters or any(may_jump(e) for e in (problem.expr, *(c.expr for c in conditions))):
        return None
    goal = core(sense.sign * problem.expr, problem.variables)
    level = float_intervals.span(problem.signs.value_at(goal, problem.at(point))).high
    box, edges = Region(conditions + one_period(problem)).box, open_edges(problem)
    pending = [{x: box.get(x, float_intervals.EVERYTHING) for x in problem.variables}]
    for _ in range(MOST_BOXES):
        if not pending:
            text = (
                "Interval arithmetic shows that #1 stays away from its best candidate value near the open edges of "
                "the domain and far out. So a #2 exists."
            )
            return step("optimum.boxes", say(text, problem.symbol, sense.optimum))
        box = pending.pop()
        closure = {x: Span(side.low, side.high) for x, side in box.items()}
        is_safe = all(side.bounded for side in box.values()) and all(
            _clear_of_zero(float_intervals.span(c.expr, closure)) for c in edges
        )
        if (
            is_safe
            or float_intervals.span(goal, box).low > level
            or any(float_intervals.rules_out(c, box) for c in conditions)
        ):
            continue
        x = max(box, key=lambda x: width(box[x]))
        if width(box[x]) < 1e-5:
            break
        pending += [{**box, x: half} for half in halves(box[x])]
    return None


def _clear_of_zero(values: Span) -> bool:
    return values.low > 0 or values.high < 0

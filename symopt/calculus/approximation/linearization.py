"""The linear program that approximates a problem about a point."""

from __future__ import annotations

from dataclasses import replace

from sympy import Expr

from symopt.calculus.approximation.taylor import taylor
from symopt.calculus.convexity.curvature import convexity
from symopt.calculus.results import Convexity, Curvature, or_undecided
from symopt.evidence import InputError, Undecided, Unsettled, equation, listed, say, step
from symopt.linear.forms import Rewritten
from symopt.notation.from_sympy import from_sympy
from symopt.notation.tree import Node
from symopt.reals.conditions import Condition, plain
from symopt.reals.exact.polynomials import expanded, is_affine
from symopt.reals.problem import Point, Problem


def _tangent(problem: Problem, about: Point) -> tuple[Node, Expr]:
    found = taylor(problem, about, 1)
    if isinstance(found, Undecided):
        raise Unsettled("#1", found.reason)
    return found.tree, expanded(found.expr)


def _curves(problem: Problem, way: Curvature) -> bool | None:
    found = convexity(problem)
    return found.curvature in (way, Curvature.AFFINE) if isinstance(found, Convexity) else None


@or_undecided
def linearize(problem: Problem, about: Point) -> Rewritten:
    # A constraint such as y >= 1/x brings x != 0 with it, which its tangent does not need.
    constraints = [c for c in plain(problem.constraints) if c.relation != "!=" or c.typed in problem.stated]
    if problem.finite_sets or any(c.relation == "!=" for c in constraints):
        raise InputError("a linear program has no place for a finite set or for !=: remove it from the domain")
    whole = replace(problem, stated=())
    tree, objective = _tangent(whole, about)
    steps = [
        step(
            "lp.tangent",
            say("Replace the objective by its first-order Taylor polynomial about #1:", problem.named(about)),
            equation(problem.label(), tree, "≈"),
        )
    ]
    linear = tuple(c.tree for c in constraints if is_affine(c.expr, problem.variables))
    on_linear = replace(problem, stated=linear if problem.contains(about) else ())
    checks: list[tuple[object, bool | None]] = [
        (say("#1 is convex", problem.symbol), _curves(on_linear, Curvature.CONVEX))
    ]
    conditions = []
    for condition in constraints:
        if condition.tree in linear:
            conditions.append(condition.tree)
            continue
        side = from_sympy(-condition.expr)
        conditions.append(Condition(-_tangent(whole.with_formula(side), about)[1], condition.relation).tree)
        steps.append(
            step("lp.tangent", "Do the same in the constraint:", equation(condition, conditions[-1], "becomes"))
        )
        is_bound = condition.relation != "=" and _curves(on_linear.with_formula(side), Curvature.CONVEX)
        checks.append((say("#1 has the form $g ≤ 0$ with a convex $g$", condition), is_bound))
    if failed := [claim for claim, holds in checks if holds is False]:
        steps.append(step("lp.approximation", say("It is not true that #1.", listed(failed, " or that "))))
        note = say(" This is only an approximation near the point, and need not bound the minimum.")
    elif any(holds is None for _, holds in checks):
        note = say(" This is an approximation near the point; whether it is also a bound is undecided.")
    else:
        steps.append(
            step(
                "lp.bound",
                say("A convex function lies above its tangents, and #1.", listed([claim for claim, _ in checks])),
            )
        )
        note = say(" Its optimal value is a true lower bound on the minimum.")
    return Rewritten(objective=from_sympy(objective), conditions=tuple(conditions), note=note, steps=tuple(steps))

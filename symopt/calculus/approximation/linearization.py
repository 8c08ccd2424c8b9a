"""The linear program that approximates a problem about a point."""

from __future__ import annotations

from dataclasses import replace

from sympy import Expr

from symopt.calculus.approximation.taylor import taylor
from symopt.calculus.convexity.curvature import convexity
from symopt.calculus.derivatives import differentiation
from symopt.calculus.results import Convexity, Curvature, Formula, or_undecided
from symopt.evidence import InputError, Phrase, Step, Undecided, Unsettled, chain, equation, listed, maths, say, step
from symopt.linear.forms import Rewritten
from symopt.notation import tree as t
from symopt.notation.from_sympy import from_sympy
from symopt.notation.tree import Node
from symopt.reals.conditions import Condition, from_trees, plain
from symopt.reals.exact.polynomials import expanded, is_affine
from symopt.reals.problem import Point, Problem


def _tangent(problem: Problem, about: Point, text: Phrase) -> tuple[Step, Expr]:
    found = taylor(problem, about, 1)
    if isinstance(found, Undecided):
        raise Unsettled("#1", found.reason)
    (_, value), *slopes = found.derivatives
    gradient = differentiation.gradient(problem)
    label = problem.label(about, 1) if len(about) == 1 else maths("∇#1", problem.label(about))
    formulas = tuple(gradient.expr) if isinstance(gradient, Formula) else ()
    general = problem.label(primes=1) if len(about) == 1 else maths("∇#1", problem.label())
    tangent = expanded(found.expr)
    shown = (
        equation(problem.label(about), value),
        *([equation(general, formulas)] if formulas else []),
        equation(label, tuple(slope for _, slope in slopes)),
        chain(maths("#1 ≈ #2", problem.label(), found.tree), *([tangent] if from_sympy(tangent) != found.tree else [])),
    )
    return step("lp.tangent", text, *shown), tangent


def _curves(problem: Problem, way: Curvature) -> bool | None:
    found = convexity(problem)
    return found.curvature in (way, Curvature.AFFINE) if isinstance(found, Convexity) else None


def _constraints(problem: Problem) -> list[Condition]:
    """Those that were stated, and the linear bounds that they bring with them, as ln(x) <= 1 does x > 0.

    A tangent needs nothing else that they require, and the tangent of x^2 + y^2 >= 0 would cut off feasible points.
    """
    stated, found = plain(from_trees(problem.relations)), []
    for each in (c for c in problem.constraints if isinstance(c, Condition)):
        is_linear = is_affine(each.expr, problem.variables)
        if each in stated or (is_linear and each.free_symbols and each.relation != "!="):
            is_disguised = is_linear and not _is_written_as_linear(each.tree, {x.name for x in problem.variables})
            found.append(Condition(expanded(each.expr), each.relation) if is_disguised else each)
    return found


def _is_written_as_linear(tree: Node, variables: set[str]) -> bool:
    def is_curved(node: Node) -> bool:
        if isinstance(node, t.Product):
            return sum(bool(t.names(factor) & variables) for factor in node.factors) > 1
        if isinstance(node, t.Quotient):
            return bool(t.names(node.bottom) & variables)
        return isinstance(node, t.Power | t.Root | t.Call) and bool(t.names(node) & variables)

    return not any(map(is_curved, t.walk(tree)))


@or_undecided
def linearize(problem: Problem, about: Point) -> Rewritten:
    constraints = _constraints(problem)
    if problem.finite_sets or any(c.relation == "!=" for c in constraints):
        raise InputError("a linear program has no place for a finite set or for !=: remove it from the domain")
    whole = replace(problem, stated=())
    text = say("Replace the objective by its first-order Taylor polynomial about #1:", problem.named(about))
    first, objective = _tangent(whole, about, text)
    steps, g = [first], problem.fresh("g h q").name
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
        own, sign = whole.with_formula(side, g), {">=": "≤", ">": "<", "=": "="}[condition.relation]
        text = say(f"Write #1 as $#2 = #3 {sign} 0$, and do the same:", condition, own.label(), side)
        replacing, tangent = _tangent(own, about, text)
        conditions.append(Condition(-tangent, condition.relation).tree)
        steps += [replacing, step("lp.constraint", say("So this constraint becomes #1.", conditions[-1]))]
        is_bound = condition.relation != "=" and _curves(on_linear.with_formula(side), Curvature.CONVEX)
        checks.append((say("#1 bounds a convex function from above", condition), is_bound))
    if failed := [claim for claim, holds in checks if holds is False]:
        text = say(
            "Tangents are sure to give a lower bound only for convex functions. Here it is not true that #1.",
            listed(failed, " or that "),
        )
        steps.append(step("lp.approximation", text))
        note = say(" This is only an approximation near the point, and need not bound the minimum.")
    elif any(holds is None for _, holds in checks):
        note = say(" This is an approximation near the point; whether it is also a bound is undecided.")
    else:
        text = say(
            "Here #1. A convex function lies on or above its tangents, so each feasible point is feasible "
            "in the linear program too, and its value there is no larger.",
            listed([claim for claim, _ in checks], ", and "),
        )
        steps.append(step("lp.bound", text))
        note = say(" Its optimal value is a true lower bound on the minimum.")
    return Rewritten(
        objective=from_sympy(objective),
        conditions=tuple(conditions),
        note=note,
        is_lower_bound=all(holds for _, holds in checks),
        steps=tuple(steps),
    )

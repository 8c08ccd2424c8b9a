"""Derivatives of y by x along a curve in the plane."""

from __future__ import annotations

from dataclasses import dataclass, field

import sympy as sp
from sympy import Expr

from symopt.calculus.curves.level_sets import (
    LevelSet,
    Values,
    combination,
    differentiated,
    leibniz,
    refusal,
    wrong_point,
)
from symopt.calculus.derivatives import smoothness
from symopt.calculus.results import Formula, or_undecided
from symopt.evidence import Chain, Phrase, Step, chain, equation, listed, maths, say, step
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.notation.prose import plain
from symopt.reals.compare.curves import points_on
from symopt.reals.compare.equality import Where
from symopt.reals.conditions import Condition
from symopt.reals.exact.polynomials import derivative, expanded, factored, factors, fraction, simplified, size
from symopt.reals.problem import Point, Problem
from symopt.reals.signs import z3_solver

LONGEST_PUT_IN = 60  # nodes


@dataclass(frozen=True, kw_only=True)
class ImplicitDerivative(Formula):
    point: Point | None = field(default=None, repr=False)


def partials(problem: Problem) -> tuple[Expr, ...]:
    return tuple(simplified(derivative(problem.expr, x)) for x in problem.variables)


def differentiating(curve: LevelSet) -> list[Step]:
    """Up to the equation that is left to solve for dy/dx."""
    (x, y), (across, up) = curve.problem.variables, partials(curve.problem)
    slope = leibniz(y, x)
    text = "Differentiate both sides with respect to #1. Since #2 depends on #1, the chain rule brings a factor #3:"
    first = differentiated(curve.equation, {x: None, y: slope})
    sign = -1 if all(term.could_extract_minus_sign() for term in sp.Add.make_args(up)) else 1
    collected = equation(combination([(sign * up, slope)]), simplified(-sign * across))
    steps = [step("implicit.differentiate", say(text, x, y, slope), first)]
    if _printed(first) != _printed(collected):
        steps.append(step("implicit.collect", say("Collect the terms with #1 on one side:", slope), collected))
    return steps


def _printed(line: Chain) -> list[str]:
    return sorted(map(plain, line.members))


def _one_fraction(formula: Expr) -> Expr:
    short, whole = simplified(formula), factored(formula)
    return whole if fraction(short)[1].free_symbols and size(whole) < 2 * size(short) else short


def along(formula: Expr, slope: Expr, problem: Problem) -> Expr:
    """The derivative by x of a formula in x and y."""
    x, y = problem.variables
    return _one_fraction(derivative(formula, x) + derivative(formula, y) * slope)


def _shortened(formula: Expr, problem: Problem) -> Expr:
    """On the curve, the numerator may lose any multiple of the equation's difference."""
    zero, (scale, parts) = fraction(problem.expr)[0], factors(formula)

    def shortest(factor: Expr) -> Expr:
        ratios = (a / b for a in sp.Add.make_args(factor) for b in sp.Add.make_args(zero))
        multiples = (
            each * zero for each in ratios if each.is_polynomial() and not each.as_numer_denom()[1].free_symbols
        )
        return min([factor, *(expanded(factor - each) for each in multiples)], key=size)

    sums = sp.Mul(*(each**power for each, power in parts if power > 0 and each.is_Add))
    rest = sp.Mul(*(each**power for each, power in parts if power < 0 or not each.is_Add))
    return min(formula, _one_fraction(scale * rest * shortest(expanded(sums))), key=size)


def _formulas(curve: LevelSet, order: int) -> tuple[Expr, list[Step]]:
    problem = curve.problem
    (x, y), (across, up) = problem.variables, partials(problem)
    found = slope = _one_fraction(-across / up)
    steps = differentiating(curve)
    if up not in (1, -1):
        steps.append(step("implicit.solve", say("Solve for #1:", leibniz(y, x)), chain(leibniz(y, x), slope)))
    steps[-1] = steps[-1].establishing(maths("#1 = #2", leibniz(y, x), slope))
    for count in range(2, order + 1):
        name = leibniz(y, x, count)
        terms = [(simplified(derivative(found, x)), None), (simplified(derivative(found, y)), leibniz(y, x))]
        text = say("Differentiate again, with #1 still depending on #2:", y, x)
        steps.append(step("implicit.again", text, chain(name, combination(terms))))
        has_slope, found = found.has(y), along(found, slope, problem)
        if has_slope:
            text = say("Put in the formula for #1, and simplify:", leibniz(y, x))
            steps.append(step("implicit.substitute", text, chain(name, found)))
        if (short := _shortened(found, problem)) != found:
            steps.append(step("implicit.shorten", say("Use #1:", curve.equation), chain(name, short)))
            found = short
    return found, steps


def _has_branch(curve: LevelSet, where: Where) -> bool:
    """Whether a point is found near which the curve is a graph. Refuses one that is proved to have none."""
    problem = curve.problem
    x, y = problem.variables
    if next(points_on(problem.tree, (x.name, y.name), where), None):
        return True
    on_it = [*problem.signs.constraints, *problem.domain, Condition(problem.expr, "=")]
    if z3_solver.impossible(on_it):
        raise refusal("no point in the domain satisfies #1", curve.equation)
    if z3_solver.impossible([*on_it, Condition(partials(problem)[1], "!=")]):
        raise refusal("differentiating #1 determines #2 at none of its points", curve.equation, leibniz(y, x))
    return False


def label(curve: LevelSet, order: int) -> Phrase:
    x, y = curve.problem.variables
    return leibniz(y, x, order)


def _require_both(curve: LevelSet) -> None:
    curve.require_alone()
    if partials(curve.problem)[1] == 0:
        raise refusal(
            "#1 does not depend on #2, so it has no #3", curve.equation, curve.problem.variables[1], label(curve, 1)
        )


@or_undecided
def implicit_derivative(curve: LevelSet, order: int) -> ImplicitDerivative:
    _require_both(curve)
    problem = curve.problem
    kinks = [Condition(switch, "!=") for switch in smoothness.typed_switches(problem)]
    regular = (each.tree for each in (*kinks, Condition(partials(problem)[1], "!=")))
    where = Where((*problem.where.conditions, *regular), problem.where.defined)
    provisos: list[object] = [*kinks]
    if not _has_branch(curve, where):
        provisos.append(say("the equation makes #2 a differentiable function of #1", *problem.variables))
    found, steps = _formulas(curve, order)
    return ImplicitDerivative(
        problem=problem,
        label=label(curve, order),
        expr=found,
        tree=as_tree(found),
        where=where,
        proviso=say(" where #1", listed(provisos)) if provisos else say(""),
        steps=tuple(steps),
    )


@or_undecided
def implicit_derivative_at(curve: LevelSet, order: int, known: Values) -> ImplicitDerivative:
    _require_both(curve)
    problem, (point, finding) = curve.problem, curve.only_point(known)
    if problem.signs.is_zero(curve.normal(point)[1]):
        text = "the tangent at #1 is vertical, so #2 does not exist there"
        raise wrong_point(text, problem.named(point), label(curve, order))
    value, steps = value_at(curve, order, point)
    return ImplicitDerivative(
        problem=problem,
        label=label(curve, order),
        expr=value,
        tree=as_tree(value),
        where=problem.where_parameters,
        point=point,
        steps=(*finding, *steps),
    )


def value_at(curve: LevelSet, order: int, point: Point) -> tuple[Expr, list[Step]]:
    """At a smooth point whose tangent is not vertical."""
    problem, (formula, steps) = curve.problem, _formulas(curve, order)
    value = problem.signs.tidy(problem.signs.value_at(formula, problem.at(point)))
    put_in = t.substitute(as_tree(formula), {x.name: as_tree(c) for x, c in problem.at(point).items()})
    between = [put_in] if put_in != as_tree(value) and t.node_count(put_in) <= LONGEST_PUT_IN else []
    line = chain(label(curve, order), *between, value)
    return value, [*steps, step("diff.at", say("Put in #1:", problem.named(point)), line)]

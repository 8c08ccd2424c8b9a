"""Variables that can be optimized apart: in a separable sum or product, or one after another."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial

import sympy as sp
from sympy import Expr, Symbol

from symopt.calculus.optima.candidates import Candidate, best
from symopt.calculus.optima.reductions import by_equalities
from symopt.calculus.optima.strategies import subproblems
from symopt.calculus.optima.strategies.subproblems import Solve, binding, concluded, paired, posed, solved, stating
from symopt.calculus.results import MAXIMIZE, MINIMIZE, Optimum, Reach, Sense
from symopt.evidence import Step, Unsettled, listed, maths, say, step
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.reals.conditions import Condition
from symopt.reals.exact.polynomials import coefficients, fraction, simplified
from symopt.reals.exact.power_products import collected
from symopt.reals.problem import Problem


def _linked(variables: tuple[Symbol, ...], exprs: Iterable[Expr]) -> set[Symbol]:
    """The first variable, and those that a chain of these expressions joins to it."""
    group, uses = {variables[0]}, [expr.free_symbols & set(variables) for expr in exprs]
    while more := {x for each in uses if each & group for x in each} - group:
        group |= more
    return group


def _halves(problem: Problem, parts: list[Expr], join: type[Expr]) -> tuple[Problem, Problem] | None:
    conditions = binding(problem)
    group = _linked(problem.variables, [*parts, *(c.expr for c in conditions)])
    if len(group) == len(problem.variables):
        return None

    def half(is_first: bool, name: Symbol) -> Problem:
        expr = join(*(part for part in parts if part.has(*group) == is_first))
        own = (c for c in conditions if c.expr.has(*group) == is_first)
        return posed(problem, expr, (x for x in problem.variables if (x in group) == is_first), own, name.name)

    first = problem.fresh("g h f")
    return half(True, first), half(False, problem.fresh("h f g", first.name))


def by_separable_sum(problem: Problem, sense: Sense, solve: Solve) -> Optimum | None:
    if not (halves := _halves(problem, list(sp.Add.make_args(problem.expr)), sp.Add)):
        return None
    first, second = (solve(half, sense) for half in halves)
    if Reach.INFEASIBLE in (first.outcome, second.outcome):
        return None
    text = "$#1 = #2 + #3$, and these terms share no variable and no constraint. So take each by itself."
    value = problem.signs.tidy(first.value + second.value)
    steps = [
        step("strategy.separate", say(text, problem.label(), *(half.label() for half in halves))),
        *(solved(say("Take #1.", stating(each.problem)), each) for each in (first, second)),
        step("optimum.best", say("The #1 of the sum is #2, and it needs that of both terms.", sense.bound, value)),
    ]
    return concluded(problem, sense, value, paired(problem, first, second), steps)


def _factors(expr: Expr) -> list[Expr]:
    """An exponential of a sum is a product."""
    parts = sp.Mul.make_args(sp.factor_terms(expr))
    split = (map(sp.exp, sp.Add.make_args(each.exp)) if isinstance(each, sp.exp) else [each] for each in parts)
    return list(itertools.chain.from_iterable(split))


def _times(a: Expr, b: Expr, problem: Problem) -> Expr:
    """Of two ends of ranges, where 0 times infinity is 0."""
    if {a, b}.isdisjoint((sp.oo, -sp.oo)):
        return problem.signs.tidy(a * b)
    sign = problem.signs.sign(a) * problem.signs.sign(b)
    return sign * sp.oo if sign else sp.S.Zero


def by_separable_product(problem: Problem, sense: Sense, solve: Solve) -> Optimum | None:
    """A product is linear in each factor, so unless it is 0 it is best only where both are at an extreme."""
    shift, product = problem.expr.as_independent(*problem.variables, as_Add=True)
    if not (halves := _halves(problem, _factors(product), sp.Mul)):
        return None
    ranges = [[solve(half, each) for each in (MINIMIZE, MAXIMIZE)] for half in halves]
    if any(low.outcome is Reach.INFEASIBLE for low, _ in ranges):
        return None
    pairs = list(itertools.product(*ranges))
    corners = [Candidate(_times(a.value, b.value, problem), n) for n, (a, b) in enumerate(pairs)]
    endless = [each for each in corners if each.value == -sense.sign * sp.oo]
    leaders = endless or best([each for each in corners if each.value != sense.sign * sp.oo], sense, problem)
    extreme = leaders[0].value
    if not endless and problem.signs.is_zero(extreme):
        places = subproblems.level_set(problem, [product], binding(problem))
        where = "A point has this value only if a factor is 0 there."
    else:
        winners = (pair for pair, corner in zip(pairs, corners, strict=True) if corner in leaders)
        places = [place for pair in winners for place in paired(problem, *pair)]
        where = "A point has this value only if both factors are at those ends."
    text = "#1 is the product of #2 and #3, which share no variable and no constraint. Find the range of each."
    ends = "A product is extreme at ends of the two ranges, and the #1 product of such ends is #2. #3"
    steps = [
        step("strategy.separate", say(text, product, *(half.label() for half in halves))),
        *(each for low, high in ranges for each in subproblems.range_steps(low, high)),
        step("optimum.best", say(ends, sense.least, extreme, where)),
    ]
    return concluded(problem, sense, extreme if endless else problem.signs.tidy(extreme + shift), places, steps)


def by_elimination(problem: Problem, sense: Sense, solve: Solve) -> Optimum | None:
    """With a constraint that can be solved for a variable."""
    reduction = next(by_equalities(problem), None)
    return None if reduction is None else reduction.lifted(solve(reduction.smaller, sense))


def by_tied_exponents(problem: Problem, sense: Sense, solve: Solve) -> Optimum | None:
    """An assumption such as 1/p + 1/q = 1 gives one exponent in terms of another."""
    exponents = [x for x in problem.parameters if any(power.exp.has(x) for power in problem.expr.atoms(sp.Pow))]
    ties = (c for c in problem.signs.constraints if isinstance(c, Condition) and c.relation == "=")
    for tie, x in itertools.product(ties, reversed(exponents)):
        by_power = coefficients(fraction(tie.expr)[0], x) or []
        if len(by_power) == 2 and problem.signs.strict_sign(by_power[1]) and tie.typed in problem.assumed:
            value = simplified(-by_power[0] / by_power[1])
            put = partial(t.substitute, values={x.name: as_tree(value)})
            assumed = tuple(put(each) for each in problem.assumed if each != tie.typed)
            tied = replace(problem, tree=put(problem.tree), stated=tuple(map(put, problem.stated)), assumed=assumed)
            found = solve(tied.with_formula(tied.tree), sense)
            given = step("reduce.parameter", say("Since #1, $#2 = #3$.", tie, x, value))
            return replace(found, problem=problem, steps=(given, *found.steps))
    return None


def one_at_a_time(problem: Problem, sense: Sense, solve: Solve) -> Optimum | None:
    """The best value of one variable, with the others as parameters, leaves a function of those."""
    conditions = binding(problem)
    for x in reversed(problem.variables) if all(c.relation != "=" for c in conditions) else ():
        with suppress(Unsettled):
            inner = solve(posed(problem, problem.expr, (x,), conditions), sense)
            if inner.outcome is Reach.NOT_ATTAINED or (len(inner.points) == 1 and not inner.families):
                return _then_the_others(problem, inner, solve)
    return None


def _then_the_others(problem: Problem, inner: Optimum, solve: Solve) -> Optimum:
    (x,), sense = inner.problem.variables, inner.sense
    others, conditions = [y for y in problem.variables if y != x], [c for c in binding(problem) if not c.expr.has(x)]
    left = collected(inner.value, inner.problem.signs)
    outer = solve(posed(problem, left, others, conditions, problem.fresh("g h f").name), sense)
    steps: list[Step] = [
        solved(say("First hold #1 fixed, and let only #2 vary.", listed(others), x), inner, "strategy.inner"),
        solved(say("That leaves #1.", stating(outer.problem)), outer),
    ]
    if not inner.points:
        text = "So #1 has the same #2, and no point attains it, since another value of #3 is always better."
        steps.append(step("optimum.best", say(text, problem.symbol, sense.bound, x)))
        return concluded(problem, sense, outer.value, [], steps)
    (value,) = inner.points[0]
    steps += (
        [step("reduce.back", say("Then #1.", maths("#1 = #2", x, value)))] if outer.outcome is Reach.ATTAINED else []
    )
    places = subproblems.lifted(problem, outer, {x: value})
    places = [tuple(collected(c, problem.signs) for c in p) if isinstance(p, tuple) else p for p in places]
    return concluded(problem, sense, collected(outer.value, problem.signs), places, steps)

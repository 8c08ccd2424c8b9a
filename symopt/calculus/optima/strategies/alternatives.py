"""A domain that is a union: the optimum is the best of those on its parts."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace

import sympy as sp

from symopt.calculus.derivatives.smoothness import may_jump
from symopt.calculus.optima.candidates import Candidate, best
from symopt.calculus.optima.strategies.subproblems import (
    Place,
    Solve,
    binding,
    concluded,
    lifted,
    places_of,
    posed,
    solved,
    stating,
)
from symopt.calculus.results import Optimum, Reach, Sense, without_optimum
from symopt.evidence import Phrase, Step, listed, maths, say, step
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.notation.symbolic import RealRoot, to_sympy
from symopt.notation.tree import Node
from symopt.reals import domains
from symopt.reals.conditions import Condition, from_trees
from symopt.reals.exact.polynomials import factors
from symopt.reals.kinks import kinks
from symopt.reals.powers import substituted
from symopt.reals.problem import Problem

MOST_MEMBERS = 64
MOST_FACTORS = 3
Part = tuple[Step, Optimum, list[Place]]


def _best_part(problem: Problem, sense: Sense, lead: Phrase, parts: list[Part]) -> Optimum:
    steps = [step("strategy.cases", lead), *(shown for shown, _, _ in parts)]
    feasible = [Candidate(found.value, places) for _, found, places in parts if found.outcome is not Reach.INFEASIBLE]
    if not feasible:
        return without_optimum(problem, sense, Reach.INFEASIBLE, [*steps, step("domain.empty", "No case has a point.")])
    if any(found.outcome is Reach.UNBOUNDED for _, found, _ in parts):
        return without_optimum(problem, sense, Reach.UNBOUNDED, steps)
    leaders = best(feasible, sense, problem)
    places = [place for _, _, own in parts if any(each.why is own for each in leaders) for place in own]
    how = "." if places else ", but no point has this value."
    steps.append(step("optimum.best", say("The #1 of these is #2#3", sense.least, leaders[0].value, how)))
    return concluded(problem, sense, leaders[0].value, places, steps)


def _restricted(problem: Problem, stated: list[Node]) -> Problem | None:
    """None where a condition without a variable fails."""
    own = {x.name for x in problem.variables}
    fixed = (need for each in stated if not t.names(each) & own for need in domains.with_requirements(each))
    if not all(each.holds_at({}, problem.signs) for each in from_trees(fixed)):
        return None
    return replace(problem, stated=tuple(each for each in stated if t.names(each) & own))


def _options(condition: Node) -> list[list[Node]]:
    """The ways to meet an `or`, or a condition on a product."""
    if isinstance(condition, t.Joined) and condition.by == "or":
        return [domains.stated(item) for item in condition.items]
    if not isinstance(condition, t.Relation) or domains.is_finite_set(condition):
        return []
    (only,) = from_trees([condition])
    if not isinstance(only, Condition) or only.relation == "!=" or domains.requirements(condition):
        return []
    constant, parts = factors(only.expr)
    if sum(power for _, power in parts) < 2 or len(parts) > MOST_FACTORS or not only.expr.is_polynomial():
        return []
    if only.relation == "=":
        return [[Condition(factor, "=").tree] for factor, _ in parts]
    if any(power % 2 == 0 for _, power in parts):
        return []
    choices = (sides for sides in itertools.product((1, -1), repeat=len(parts)) if math.prod(sides) * constant > 0)
    return [[Condition(s * f, only.relation).tree for s, (f, _) in zip(each, parts, strict=True)] for each in choices]


def by_alternatives(problem: Problem, sense: Sense, solve: Solve) -> Optimum | None:
    for condition in problem.stated:
        if options := _options(condition):
            others, parts = [each for each in problem.stated if each != condition], []
            for option in options:
                if case := _restricted(problem, [*option, *others]):
                    found = solve(case, sense)
                    parts.append((solved(say("Suppose that #1.", listed(option)), found), found, places_of(found)))
            lead = say(
                "The condition #1 holds just where #2.", condition, listed([*map(listed, options)], ", or where ")
            )
            return _best_part(problem, sense, lead, parts)
    return None


def by_members(problem: Problem, sense: Sense, solve: Solve) -> Optimum | None:
    """Where some variables are continuous, and the others take finitely many values."""
    axes = [list(dict.fromkeys(domains.members(each))) for each in problem.finite_sets.values()]
    if not 0 < len(axes) < len(problem.variables) or math.prod(map(len, axes)) > MOST_MEMBERS:
        return None
    lead = say("There are few choices of #1. Solve the problem for each.", listed([*problem.finite_sets]))
    return _best_part(problem, sense, lead, list(_for_each_member(problem, sense, solve, axes)))


def _for_each_member(problem: Problem, sense: Sense, solve: Solve, axes: list[list[Node]]) -> Iterator[Part]:
    free = tuple(x for x in problem.variables if x not in problem.finite_sets)
    for members in itertools.product(*axes):
        put = {x.name: member for x, member in zip(problem.finite_sets, members, strict=True)}
        values = dict(zip(problem.finite_sets, map(to_sympy, members), strict=True))
        settled = (c for c in problem.domain if c.free_symbols.isdisjoint(free))
        if not all(c.holds_at(values, problem.signs) for c in settled):
            continue
        smaller = replace(problem, tree=substituted(problem.tree, put), variables=free)
        if case := _restricted(smaller, [substituted(each, put) for each in problem.relations]):
            found, fixed = solve(case, sense), listed([maths("#1 = #2", *pair) for pair in values.items()])
            yield solved(say("For #1, #2.", fixed, stating(case)), found), found, lifted(problem, found, values)


def by_walls(problem: Problem, sense: Sense, solve: Solve) -> Optimum | None:
    """A power with a symbolic exponent has a logarithm only where its base is positive, so 0 is a case of its own."""
    bases = {power.base for power in problem.expr.atoms(sp.Pow) if power.exp.free_symbols}
    region = problem.signs.where(*problem.domain)
    x = next((x for x in reversed(problem.variables) if x in bases and not region.never_zero(x)), None)
    if x is None or Condition(x, ">=") not in problem.domain:
        return None
    conditions, others = binding(problem), [y for y in problem.variables if y != x]
    if any(c.expr.has(x) and c.expr != x for c in conditions) or Condition(x, "=") in conditions:
        return None
    formula, rest = problem.signs.value_at(problem.expr, {x: sp.S.Zero}), [c for c in conditions if c.expr != x]
    wall = solve(posed(problem, formula, others, rest), sense)
    inside = solve(posed(problem, problem.expr, problem.variables, (*rest, Condition(x, ">"))), sense)
    parts = [
        (solved(say("For $#1 = 0$, #2.", x, stating(wall.problem)), wall), wall, lifted(problem, wall, {x: sp.S.Zero})),
        (solved(say("Suppose that $#1 > 0$.", x), inside), inside, places_of(inside)),
    ]
    return _best_part(problem, sense, say("Take $#1 = 0$ and $#1 > 0$ in turn.", x), parts)


def by_sides_of_a_kink(problem: Problem, sense: Sense, solve: Solve) -> Optimum | None:
    """The function is continuous, so both sides may include the kink."""
    kink = next(iter(kinks(problem.expr)), None)
    if not kink or may_jump(problem.expr) or problem.expr.has(RealRoot):
        return None
    if len(problem.variables) == 1 or not kink.first_switch.has(*problem.variables):
        return None
    parts = []
    for sign in (1, -1):
        side, formula = Condition(sign * kink.first_switch, ">="), kink.resolved(problem.expr, kink.branch(sign))
        stated = (*problem.stated, *(each.tree for each in problem.natural), side.tree)
        case = replace(problem, stated=stated).with_formula(as_tree(formula))
        found = solve(case, sense)
        parts.append((solved(say("Where #1, the function is #2.", side, formula), found), found, places_of(found)))
    return _best_part(problem, sense, say("Take each side of the kink in #1 by itself.", kink.node), parts)

"""Simpler problems that a strategy poses, and the way back from their optimizers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

import sympy as sp
from sympy import Expr, Symbol

from symopt.calculus import families
from symopt.calculus.derivatives.smoothness import switches
from symopt.calculus.families import Curve, Family, Lattice, Stretch
from symopt.calculus.results import Optimum, Reach, Sense
from symopt.evidence import Phrase, Step, Unsettled, listed, maths, say, step
from symopt.notation.from_sympy import as_tree
from symopt.reals.conditions import Condition, Constraint, plain
from symopt.reals.problem import Point, Problem
from symopt.reals.signs.positivity import Region, prove
from symopt.reals.systems import solutions
from symopt.reals.systems.equations import Branch
from symopt.reals.systems.solutions import Locus

Solve = Callable[[Problem, Sense], Optimum]  # or it raises `Unsettled`
Place = Point | Family


def follows(constraint: Constraint, region: Region) -> bool:
    if constraint in region.constraints:
        return True
    if not isinstance(constraint, Condition):
        return any(all(follows(each, region) for each in option) for option in constraint.options)
    sides = {"!=": (1, -1), "=": ()}.get(constraint.relation, (1,))
    return any(prove(side * constraint.expr, region, constraint.relation != ">=") for side in sides)


def binding(problem: Problem) -> tuple[Condition, ...]:
    """The conditions of the domain, without those that always hold."""
    return tuple(c for c in plain(problem.domain) if not follows(c, problem.signs))


def posed(
    problem: Problem, expr: Expr, variables: Iterable[Symbol], conditions: Iterable[Condition], name: str | None = None
) -> Problem:
    """Another function, on exactly the points that meet the conditions. Those without a variable are assumed."""
    variables, conditions = tuple(variables), tuple(conditions)
    stated = [c for c in conditions if not c.free_symbols.isdisjoint(variables)]
    assumed = (*problem.assumed, *(c.tree for c in (*problem.signs.constraints, *conditions) if c not in stated))
    frame = replace(
        problem, variables=variables, stated=tuple(c.tree for c in stated), assumed=tuple(dict.fromkeys(assumed))
    )
    found, region = frame.with_formula(as_tree(expr), name), problem.signs.where(*conditions)
    if not all(follows(need, region) for need in (*found.natural, *found.signs.constraints)):
        raise Unsettled("#1 may be undefined in a part of the domain", expr)
    return found


def solved(lead: Phrase, found: Optimum, rule: str = "strategy.part") -> Step:
    """A subproblem's answer, with its working below it."""
    return step(rule, say("#1 #2", lead, found.answer), substeps=found.steps)


def range_steps(low: Optimum, high: Optimum) -> tuple[Step, Step]:
    """The minimum and the maximum of one function, with no working shown twice."""
    further = tuple(each for each in high.steps if each not in low.steps)
    return solved(say("Take #1.", stating(low.problem)), low), step("strategy.part", high.answer, substeps=further)


def stating(problem: Problem) -> Phrase:
    where = say(" where #1", listed(problem.stated)) if problem.stated else ""
    return say("$#1 = #2$#3", problem.label(), problem.tree, where)


def concluded(problem: Problem, sense: Sense, value: Expr, places: Iterable[Place], steps: Iterable[Step]) -> Optimum:
    """The value is the infimum or supremum, and the places are all that have it."""
    places, signs = list(places), problem.signs
    sets = [each for each in places if isinstance(each, Family)]
    curves = [each.locus for each in sets if isinstance(each, Curve)]
    points = solutions.distinct((each for each in places if isinstance(each, tuple)), signs)
    loci, points = families.with_their_ends(problem, solutions.widest(curves, signs), points)
    others = {each.statement: each for each in sets if not isinstance(each, Curve)}
    missed = {-sense.sign * sp.oo: Reach.UNBOUNDED, sense.sign * sp.oo: Reach.INFEASIBLE}
    return Optimum(
        problem=problem,
        sense=sense,
        outcome=Reach.ATTAINED if places else missed.get(value, Reach.NOT_ATTAINED),
        value=value,
        points=tuple(points),
        families=(*(families.curve(problem, locus) for locus in loci), *others.values()),
        steps=tuple(steps),
    )


def places_of(found: Optimum) -> list[Place]:
    return [*found.points, *found.families]


def level_set(problem: Problem, equations: list[Expr], conditions: Iterable[Condition]) -> list[Place]:
    conditions = tuple(conditions)
    if any(map(switches, (*equations, *(c.expr for c in conditions)))):
        raise Unsettled("the optimizers lie on a set with kinks, which could not be described")
    equations = [*equations, *(c.expr for c in conditions if c.relation == "=")]
    others = tuple(c for c in conditions if c.relation != "=")
    found = solutions.solve(equations, problem.variables, others, problem.signs)
    return [*found.points, *(families.curve(problem, locus) for locus in found.loci)]


def bounds_of(x: Expr, low: Expr, high: Expr, has_low: bool, has_high: bool) -> tuple[Condition, ...]:
    ends = ((x - low, low, has_low), (high - x, high, has_high))
    return tuple(Condition(gap, ">=" if closed else ">") for gap, end, closed in ends if end not in (sp.oo, -sp.oo))


def _as_locus(family: Family, variables: tuple[Symbol, ...]) -> Locus | None:
    if not isinstance(family, Stretch):
        return family.locus if isinstance(family, Curve) else None
    cell = family.interval
    bounds = bounds_of(variables[0], cell.low, cell.high, cell.has_low, cell.has_high)
    return Locus(variables, Branch(free=variables), bounds, family.samples)


def lifted(problem: Problem, found: Optimum, values: Mapping[Symbol, Expr]) -> list[Place]:
    """The optimizers of a problem in fewer variables, where the others have these values in terms of them."""
    return [_lifted(problem, found.problem.variables, place, values) for place in places_of(found)]


def _lifted(problem: Problem, own: tuple[Symbol, ...], place: Place, values: Mapping[Symbol, Expr]) -> Place:
    signs = problem.signs

    def whole(point: Point) -> Point:
        at = dict(zip(own, point, strict=True))
        return tuple(at[x] if x in at else signs.tidy(signs.value_at(values[x], at)) for x in problem.variables)

    if isinstance(place, tuple):
        return whole(place)
    if isinstance(place, Lattice):
        return families.lattice(problem, whole(place.point), place.counters, place.first, place.last)
    samples = tuple(map(whole, place.samples))
    if locus := _as_locus(place, own):
        more = {x: signs.value_at(value, locus.branch.values) for x, value in values.items()}
        branch = replace(locus.branch, values=locus.branch.values | more)
        return families.curve(problem, Locus(problem.variables, branch, locus.conditions, samples))
    fixed = listed([maths("#1 = #2", x, value) for x, value in values.items()])
    return Family(say("#1, with #2", place.statement, fixed), samples)


def paired(problem: Problem, first: Optimum, second: Optimum) -> list[Place]:
    """Each optimizer of one problem beside each of another, which has the other variables."""
    found = [place for point in first.points for place in lifted(problem, second, first.problem.at(point))]
    for family in first.families:
        found += [_lifted(problem, first.problem.variables, family, second.problem.at(p)) for p in second.points]
        found += [_product(problem, (first.problem, family), (second.problem, each)) for each in second.families]
    return found


def _product(problem: Problem, first: tuple[Problem, Family], second: tuple[Problem, Family]) -> Family:
    (left, one), (right, other) = first, second
    pairs = (left.at(a) | right.at(b) for a, b in zip(one.samples, other.samples, strict=False))
    samples = tuple(tuple(at[x] for x in problem.variables) for at in pairs)
    a, b = _as_locus(one, left.variables), _as_locus(other, right.variables)
    if not a or not b:
        return Family(say("#1, and independently #2", one.statement, other.statement), samples)
    branch = Branch(
        a.branch.values | b.branch.values, a.branch.free + b.branch.free, a.branch.equations + b.branch.equations
    )
    return families.curve(problem, Locus(problem.variables, branch, a.conditions + b.conditions, samples))

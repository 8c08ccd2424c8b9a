"""Limits in several variables: two paths that disagree, or a reason that covers every path."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import sympy as sp
from sympy import Expr, Symbol

from symopt.calculus.limits.all_paths import Near
from symopt.calculus.limits.approach import Approach
from symopt.calculus.limits.one_variable import worked_limit
from symopt.calculus.limits.results import Limit, label_of
from symopt.evidence import InputError, Step, Unsettled, chain, listed, maths, say, step
from symopt.notation import tree as t
from symopt.notation.filling import filled_in
from symopt.notation.from_sympy import as_tree
from symopt.notation.prose import plain
from symopt.reals.conditions import Condition
from symopt.reals.exact.polynomials import coefficients, factors, simplified
from symopt.reals.problem import Point, Problem

MOST_VARIABLES = 4
HIGHEST_BEND = 6  # the power of a path


@dataclass(frozen=True)
class _Path:
    """The other variables as formulas in one of them, and the limit along that way."""

    others: dict[Symbol, Expr]
    way: Approach
    value: Expr | None


def limit_in_several(problem: Problem, at: Point) -> Limit:
    if problem.finite_sets:
        raise InputError("a limit needs a domain with intervals, and this one holds only separate points")
    if len(at) > MOST_VARIABLES:
        raise Unsettled("there is no method for a limit in more than #1 variables", MOST_VARIABLES)
    with suppress(Unsettled):
        _require_nearby_points(problem, at)
    label, paths = label_of(problem, at), _paths(problem, at)
    if (first := next(paths, None)) is None:
        raise Unsettled("no path to #1 within the domain was found", problem.named(at))
    if first.value is not None and (steps := Near(problem, at, label, first.value).proof()):
        return Limit(label=label, value=first.value, steps=tuple(steps))
    for path in itertools.chain([first], paths):
        if path.value is None:
            return _without_limit(problem, label, [path], "So there is no limit along this path, and none at all.")
        if first.value is not None and path.way.differ(first.value, path.value):
            return _without_limit(problem, label, [first, path], "Two paths disagree, so there is no limit.")
    raise Unsettled("every path that was tried gives #1, but that does not prove the limit", first.value)


def _require_nearby_points(problem: Problem, at: Point) -> None:
    for bound in (c for c in problem.domain if isinstance(c, Condition) and c.relation in (">", ">=")):
        if bound.expr.is_polynomial() and Condition(-bound.expr, ">").holds_at(problem.at(at), problem.signs):
            raise InputError(
                plain(say("the function is not defined near #1, so it has no limit there", problem.named(at)))
            )


def _curves(problem: Problem, at: Point) -> Iterator[tuple[Symbol, dict[Symbol, Expr]]]:
    """Lines, then parabolas and steeper curves, then curves that hug one on which a denominator is 0."""
    centre = problem.at(at)
    for power, slopes in ((1, (0,)), (1, (1, 0, -1, 2)), *((n, (1, 0, -1)) for n in range(2, 5))):
        for x in centre:
            others = [y for y in centre if y != x]
            for chosen in itertools.product(slopes, repeat=len(others)):
                yield x, {y: centre[y] + m * (x - centre[x]) ** power for y, m in zip(others, chosen, strict=True)}
    for x in centre:  # slower than any power
        yield x, {y: centre[y] + 1 / sp.log(sp.Abs(x - centre[x])) for y in centre if y != x}
    below = (power.base for power in problem.expr.atoms(sp.Pow) if power.exp.is_negative)
    edges = sorted({factor for base in below for factor, _ in factors(base)[1]}, key=sp.default_sort_key)
    for edge, (x, y) in itertools.product(edges, itertools.permutations(centre, 2)):
        fixed = {z: centre[z] for z in centre if z not in (x, y)}
        by_power = coefficients(edge.xreplace(fixed), y) or []
        if len(by_power) == 2 and (zero := simplified(-by_power[0] / by_power[1])).xreplace(centre) == centre[y]:
            yield from ((x, {**fixed, y: zero + (x - centre[x]) ** n}) for n in range(2, HIGHEST_BEND + 1))


def _paths(problem: Problem, at: Point) -> Iterator[_Path]:
    """Those in the domain along which the limit is settled."""
    seen = []
    for x, others in _curves(problem, at):
        if others in seen or (expr := problem.expr.xreplace(others)).has(sp.zoo, sp.nan, sp.I):
            continue
        seen.append(others)
        for way in Approach(x, problem.at(at)[x], (-1, 1), problem.signs).each_side[::-1]:
            try:
                if way.meets(c.replaced(others) for c in problem.domain):
                    value = way.value(expr)
                    yield _Path(others, way, _along(problem, others, way).value if value is None else value)
            except Unsettled:
                continue


def _along(problem: Problem, others: dict[Symbol, Expr], way: Approach) -> Limit:
    tree = filled_in(t.with_bare_powers(problem.tree), {y.name: as_tree(each) for y, each in others.items()})
    return worked_limit(tree, [c.replaced(others) for c in problem.domain], way)


def _without_limit(problem: Problem, label: t.Limit, paths: list[_Path], verdict: str) -> Limit:
    steps, limits = list[Step](), []
    for path in paths:
        found, formula = _along(problem, path.others, path.way), simplified(problem.expr.xreplace(path.others))
        along = listed([maths("#1 = #2", y, each) for y, each in path.others.items()])
        value = problem.label(tuple(path.others.get(x, x) for x in problem.variables))
        if formula.has(path.way.x):
            steps += [step("limit.path", say("Along #1:", along), chain(value, found.label.of)), *found.steps]
        else:
            steps.append(step("limit.path", say("Along #1:", along), chain(value, found.label.of, formula)))
        limits.append(replace(found, steps=()))
    return Limit(label=label, value=None, paths=tuple(limits), steps=(*steps, step("limit.paths", verdict)))

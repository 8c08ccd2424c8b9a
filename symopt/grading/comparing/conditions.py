"""Equations and inequalities as sets. This is the one comparison that needs the solvers."""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp
from sympy import Symbol

from symopt.evidence import Unsettled, maths, say
from symopt.grading.answers import (
    Parametric,
    Places,
    Wrong,
)
from symopt.grading.keys import Key
from symopt.grading.reading.solving import constraints
from symopt.notation import tree as t
from symopt.notation.names import natural_key
from symopt.notation.symbolic import symbol, to_sympy
from symopt.notation.tree import Node
from symopt.reals import domains
from symopt.reals.compare.equality import IDENTICAL, Comparison
from symopt.reals.conditions import Condition, Constraint, Either, from_trees, negated, plain
from symopt.reals.exact.constants import CONSTANT_SIGNS, vanishes
from symopt.reals.exact.polynomials import coefficients
from symopt.reals.signs import z3_solver
from symopt.reals.signs.positivity import Region, prove
from symopt.reals.systems import solutions

Option = tuple[Constraint, ...]
Point = dict[Symbol, sp.Expr]


def _without_parameters(curve: Parametric, variables: tuple[str, ...]) -> tuple[Node, ...]:
    """The conditions for a curve such as (t, 3 - 2t), with any bounds on its parameter."""
    new = {symbol(name): sp.Dummy(real=True) for name in curve.parameters}
    equations = (symbol(name) - to_sympy(c).xreplace(new) for name, c in zip(variables, curve.point, strict=True))
    conditions = [
        *(Condition(equation, "=") for equation in equations),
        *(c.replaced(new) for c in plain(constraints(curve.bounds))),
    ]
    for parameter in new.values():
        lines = (coefficients(c.expr, parameter) or [] for c in conditions if c.relation == "=")
        line = next((each for each in lines if len(each) == 2 and each[1].is_number), None)
        if line is None:
            raise Unsettled("the curve could not be turned into equations")
        conditions = [
            Condition(sp.expand(c.expr.xreplace({parameter: -line[0] / line[1]})), c.relation) for c in conditions
        ]
    return tuple(c.tree for c in conditions if c != Condition(sp.S.Zero, "="))


def _options(places: Places, variables: tuple[str, ...]) -> list[Option]:
    if places.progressions:
        raise Unsettled("a family cannot be compared with an equation")
    names = [t.Name(name) for name in variables]
    loci: list[tuple[Node, ...]] = [
        tuple(domains.relation(x, "=", c) for x, c in zip(names, point, strict=True)) for point in places.points
    ]
    loci += [tuple(domains.stated(domains.relation(names[0], "in", each.tree))) for each in places.ranges]
    loci += [_without_parameters(curve, variables) for curve in places.curves]
    return [constraints(conditions) for conditions in (*loci, *places.loci)]


def compare_as_conditions(answer: Places, expected: Places, key: Key) -> Comparison:
    if (
        stray := {name for locus in answer.loci for condition in locus for name in t.names(condition)}
        - key.question.names
    ):
        fault = say("this exercise has no #1", t.Name(min(stray)))
        return Wrong(witness=fault, hint=fault)
    yours, keys = (_options(places, key.question.variables) for places in (answer, expected))
    given = from_trees(key.where.conditions)
    used = {x for option in yours + keys for c in option for x in c.free_symbols} | set(
        map(symbol, key.question.variables)
    )
    unknowns = tuple(sorted(used | {x for c in given for x in c.free_symbols}, key=lambda x: natural_key(x.name)))
    doubt = None
    for own, others, misfit in (
        (keys, yours, "should fit yours, but does not"),
        (yours, keys, "fits yours, but should not"),
    ):
        for option in own:
            try:
                point = _escaping_point(given + option, others, unknowns)
            except Unsettled as error:
                doubt = error
                continue
            if point is not None:
                return Wrong(
                    witness=say("#1 #2", maths("#1 = #2", unknowns, tuple(point[x] for x in unknowns)), misfit)
                )
    if doubt:
        raise doubt
    return IDENTICAL


def _escaping_point(option: Option, others: list[Option], unknowns: tuple[Symbol, ...]) -> Point | None:
    """A point that meets the option and none of the others. None proves that there is no such point."""

    def escapes(point: Point) -> bool:
        return not any(all(c.holds_at(point, CONSTANT_SIGNS) for c in other) for other in others)

    outside = negated(Either(tuple(others))) if others else ()
    try:
        found = _solved(option, unknowns)
    except Unsettled:
        found = None
    if found is not None:
        points = (dict(zip(unknowns, point, strict=True)) for point in _spread(found))
        if (witness := next(filter(escapes, points), None)) is not None:
            return witness
        if all(any(_lies_in(locus, other) for other in others) for locus in found.loci):
            return None
    if z3_solver.impossible([*option, *outside]):
        return None
    near = dict.fromkeys(unknowns, sp.S.Zero) | (z3_solver.proposal([*option, *outside]) or {})
    for free in unknowns:
        for point in _spread(
            _solved((*option, *(Condition(x - near[x], "=") for x in unknowns if x != free)), unknowns)
        ):
            if escapes(witness := dict(zip(unknowns, point, strict=True))):
                return witness
    if all(c.holds_at(near, CONSTANT_SIGNS) for c in option) and escapes(near):
        return near
    raise Unsettled("the two sets of solutions could not be compared")


def _solved(option: Option, unknowns: tuple[Symbol, ...]) -> solutions.Solutions:
    conditions = plain(option)
    if any(c.expr.has(sp.Abs, sp.Max, sp.Min, sp.sign, sp.Piecewise) for c in conditions) and len(unknowns) > sum(
        c.relation == "=" for c in conditions
    ):
        raise Unsettled("the two sets of solutions could not be compared")
    equations = [c.expr for c in conditions if c.relation == "="]
    return solutions.solve(equations, unknowns, tuple(c for c in conditions if c.relation != "="), Region())


def _spread(found: solutions.Solutions) -> Iterator[solutions.Point]:
    yield from found.points
    yield from (sample for locus in found.loci for sample in locus.samples)


def _lies_in(locus: solutions.Locus, option: Option) -> bool:
    region = Region((*locus.conditions, *(Condition(e, "=") for e in locus.branch.equations)))

    def holds(constraint: Constraint) -> bool:
        if isinstance(constraint, Either):
            return False
        left = locus.restricted(constraint.expr, Region())
        if constraint.relation == "=":
            return vanishes(left)
        return any(
            prove(side * left, region, constraint.relation != ">=")
            for side in ((1, -1) if constraint.relation == "!=" else (1,))
        )

    return all(map(holds, option))

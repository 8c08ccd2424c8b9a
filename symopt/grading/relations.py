"""Equations and inequalities as sets. This is the one part of marking that needs the solvers."""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp
from sympy import Symbol

from symopt.evidence import Unsettled, maths, say
from symopt.grading.keys import Coordinates, Key, Places, Range, Wrong
from symopt.notation import tree as t
from symopt.notation.arrange import as_tree
from symopt.notation.names import natural_key
from symopt.notation.symbolic import symbol, to_sympy
from symopt.notation.tree import Node
from symopt.reals import decision, domains, solutions
from symopt.reals.cells import Line, merged
from symopt.reals.conditions import Condition, Constraint, Either, from_trees, negated, plain
from symopt.reals.constants import CONSTANT_SIGNS, vanishes
from symopt.reals.equality import IDENTICAL, Comparison
from symopt.reals.polynomials import coefficients
from symopt.reals.positivity import Region, prove

Option = tuple[Constraint, ...]
Point = dict[Symbol, sp.Expr]
MOST_DEGREE = 24


def _degree(node: Node) -> float:
    inner = [_degree(child) for child in t.children(node)]
    if isinstance(node, t.Power):
        return inner[0] * max(1.0, abs(float(t.rational(node.exponent) or 1))) + inner[1]
    return (
        sum(inner) if isinstance(node, t.Product | t.Quotient) else max(inner, default=float(isinstance(node, t.Name)))
    )


def _constraints(conditions: list[Node] | tuple[Node, ...]) -> Option:
    if any(_degree(condition) > MOST_DEGREE for condition in conditions):
        raise Unsettled("an equation has too high a degree to be solved")
    found = from_trees(need for each in conditions for need in (*domains.requirements(each), each))
    if any(isinstance(c, Condition) and c.expr.has(sp.I, sp.zoo, sp.nan, sp.oo) for c in found):
        raise Unsettled("a part of it has no real value")
    return found


def on_a_line(conditions: list[Node], x: Node) -> Places:
    whole = merged(Line(to_sympy(x), CONSTANT_SIGNS).domain(_constraints(conditions)))
    return Places(
        ranges=tuple(Range(as_tree(each.low), as_tree(each.high), each.has_low, each.has_high) for each in whole)
    )


def without_parameters(
    point: Coordinates, free: list[str], variables: tuple[str, ...], bounds: list[Node]
) -> tuple[Node, ...]:
    """The conditions for a curve such as (t, 3 - 2t), with any bounds on its parameter."""
    new = {symbol(name): sp.Dummy(real=True) for name in free}
    equations = (symbol(name) - to_sympy(c).xreplace(new) for name, c in zip(variables, point, strict=True))
    conditions = [
        *(Condition(equation, "=") for equation in equations),
        *(c.replaced(new) for c in plain(_constraints(bounds))),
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
    return [_constraints(conditions) for conditions in (*loci, *places.loci)]


def compare_as_conditions(answer: Places, expected: Places, key: Key) -> Comparison:
    if stray := {name for locus in answer.loci for condition in locus for name in t.names(condition)} - key.names:
        fault = say("this exercise has no #1", t.Name(min(stray)))
        return Wrong(witness=fault, hint=fault)
    yours, keys = (_options(places, key.variables) for places in (answer, expected))
    given = from_trees(key.where.conditions)
    used = {x for option in yours + keys for c in option for x in c.free_symbols} | set(map(symbol, key.variables))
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
    if decision.impossible([*option, *outside]):
        return None
    near = dict.fromkeys(unknowns, sp.S.Zero) | (decision.proposal([*option, *outside]) or {})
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

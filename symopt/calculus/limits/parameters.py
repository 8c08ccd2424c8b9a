"""A limit for all the values of its parameters: case by case where a sign matters, if one formula covers the cases."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import sympy as sp
from sympy import Expr, Symbol

from symopt.calculus.limits.approach import Approach
from symopt.calculus.limits.results import Limit
from symopt.evidence import InputError, Step, maths, say, step
from symopt.notation import tree as t
from symopt.notation.filling import filled_in
from symopt.notation.from_sympy import as_tree
from symopt.notation.symbolic import to_sympy
from symopt.notation.tree import Node
from symopt.reals.bounds.balls import Undefined
from symopt.reals.conditions import Condition, Constraint
from symopt.reals.exact.constants import OpenSign
from symopt.reals.exact.polynomials import coefficients
from symopt.reals.signs import z3_solver
from symopt.reals.signs.positivity import Region

MOST_SPLITS = 4


@dataclass(frozen=True)
class Posed:
    tree: Node
    domain: tuple[Constraint, ...]
    way: Approach

    @property
    def region(self) -> Region:
        return self.way.signs if isinstance(self.way.signs, Region) else Region()

    def where(self, condition: Condition) -> Posed:
        return replace(self, way=replace(self.way, signs=self.region.where(condition)))

    def with_value(self, parameter: Symbol, value: Expr) -> Posed:
        given = {parameter: value}
        region = Region(tuple(c for c in (c.replaced(given) for c in self.region.constraints) if c.free_symbols))
        way = replace(self.way, at=self.way.at.xreplace(given), signs=region)
        tree = filled_in(t.with_bare_powers(self.tree), {parameter.name: as_tree(value)})
        return Posed(tree, tuple(c.replaced(given) for c in self.domain), way)


Work = Callable[[Posed], Limit]


def for_all_parameters(posed: Posed, work: Work, splits: int = 0) -> Limit:
    try:
        return work(posed)
    except OpenSign as doubt:
        found = _split(posed, doubt.expr, work, splits + 1) if splits < MOST_SPLITS else None
        if found is None:
            raise
        return found


def _split(posed: Posed, switch: Expr, work: Work, splits: int) -> Limit | None:
    def is_possible(condition: Condition) -> bool:
        return not z3_solver.impossible([*posed.region.constraints, condition])

    def within(condition: Condition) -> Limit:
        found = for_all_parameters(posed.where(condition), work, splits)
        return replace(found, steps=(step("limit.case", say("Let #1.", condition)), *found.steps))

    if posed.region.never_zero(switch) or not is_possible(Condition(switch, "=")):
        above, below = within(Condition(switch, ">")), within(Condition(-switch, ">"))
        return replace(above, steps=above.steps + below.steps) if _agree(above.value, below.value) else None
    if (root := _root(switch)) is None:
        return None
    general = within(Condition(switch, "!="))
    special = _at_root(posed, general, *root, lambda each: for_all_parameters(each, work, splits))
    return None if special is None else replace(general, steps=(*general.steps, special))


def _root(switch: Expr) -> tuple[Symbol, Expr] | None:
    """The value of one parameter that makes it 0."""
    switch = switch.args[0] if isinstance(switch, sp.Abs) else switch
    switch = switch.args[0] - 1 if isinstance(switch, sp.log) else switch
    for parameter in sorted(switch.free_symbols, key=str):
        by_power = coefficients(switch, parameter) or []
        if len(by_power) == 2 and by_power[1].is_number:
            return parameter, -by_power[0] / by_power[1]
    return None


def _at_root(posed: Posed, general: Limit, parameter: Symbol, root: Expr, work: Work) -> Step | None:
    """None where the general formula fails there."""
    special, case = posed.with_value(parameter, root), maths("#1 = #2", parameter, root)
    try:
        found = None if to_sympy(special.tree).has(sp.zoo, sp.nan) else work(special)
    except InputError:
        found = None
    if found is None:
        return step("limit.case", say("For #1 the function is not defined there.", case))
    try:
        expected = None if general.value is None else special.region.value_at(general.value, {parameter: root})
    except Undefined:
        return None
    if not _agree(expected, found.value):
        return None
    return step("limit.case", say("The result holds for #1 too.", case), substeps=found.steps)


def _agree(a: Expr | None, b: Expr | None) -> bool:
    return a is b if a is None or b is None else Approach.agree(a, b)

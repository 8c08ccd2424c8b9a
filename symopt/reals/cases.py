"""The values of the parameters, cut into cases by the signs that something depends on."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import sympy as sp
from sympy import Expr, Symbol

from symopt.evidence import Unsettled
from symopt.notation import tree as t
from symopt.notation.filling import filled_in
from symopt.notation.from_sympy import as_tree
from symopt.notation.symbolic import to_sympy
from symopt.notation.tree import Node
from symopt.reals import domains
from symopt.reals.compare.equality import Where
from symopt.reals.conditions import Condition, from_trees, natural_domain
from symopt.reals.exact.constants import CONSTANT_SIGNS, OpenSign
from symopt.reals.exact.implicit_numbers import has_closed_form
from symopt.reals.exact.polynomials import coefficients, fraction
from symopt.reals.line.cells import Line
from symopt.reals.signs import z3_solver
from symopt.reals.signs.positivity import Region, prove

RELATIONS = {(-1,): "<", (0,): "=", (1,): ">", (-1, 0): "<=", (0, 1): ">=", (-1, 1): "!="}


@dataclass(frozen=True)
class Switch:
    """Two things whose order matters. The left one is a parameter, wherever their tie can be solved for one."""

    left: Expr
    right: Expr

    def condition(self, *signs: int) -> t.Relation:
        """That left minus right has one of these signs."""
        return domains.relation(as_tree(self.left), RELATIONS[tuple(sorted(signs))], as_tree(self.right))


@dataclass(frozen=True)
class Case:
    """A tie takes one parameter away, so that what is true only there needs no reasoning about equations."""

    region: Region  # of the parameters that are left
    choices: tuple[tuple[Switch, int], ...] = ()
    values: tuple[tuple[Symbol, Expr], ...] = ()  # of the others

    @property
    def conditions(self) -> list[Node]:
        return [switch.condition(sign) for switch, sign in self.choices]

    @property
    def is_tie(self) -> bool:
        return any(sign == 0 for _, sign in self.choices)

    @property
    def where(self) -> Where:
        return Where(tuple(each.tree for each in self.region.constraints))

    @property
    def given(self) -> dict[str, Node]:
        return {x.name: as_tree(value) for x, value in self.values}

    def put_in(self, tree: Node) -> Node:
        """Tidying would turn x^p into x where p = 1, and forget which bases the power takes."""
        has_rule = any(isinstance(n, t.Power) and t.names(n.exponent) & self.given.keys() for n in t.walk(tree))
        return t.substitute(tree, self.given) if has_rule else filled_in(tree, self.given)

    def sign(self, expr: Expr) -> int:
        return self.region.sign(expr.xreplace(dict(self.values)))

    def split(self, expr: Expr) -> list[Case]:
        """Cases that cover this one, and bring the sign of the expression nearer to being known. The tie is last."""
        switch = next((each for each in self._switches(expr) if self._is_open(each)), None)
        parts = [self._with(switch, sign) for sign in (1, -1, 0)] if switch else []
        if not any(parts):
            raise Unsettled("the values of the parameters for which #1 is positive could not be found", expr)
        return [part for part in parts if part]

    def _is_open(self, switch: Switch) -> bool:
        try:
            self.sign(switch.left - switch.right)
        except OpenSign:
            return all(switch != known for known, _ in self.choices)
        return False

    def _switches(self, expr: Expr) -> Iterator[Switch]:
        for kink in sorted(expr.atoms(sp.Abs), key=sp.default_sort_key):
            yield from self._switches(kink.args[0])
        parameters = sorted(expr.free_symbols, key=str)
        if len(parameters) == 1:
            yield from (Switch(parameters[0], end) for end in self._sign_changes(expr, parameters[0]))
            return
        top, bottom = fraction(expr)
        if bottom.free_symbols:
            yield from self._switches(bottom)
        lines = [(x, line) for x in parameters if len(line := coefficients(top, x) or []) == 2]
        for x, (constant, slope) in sorted(lines, key=lambda each: len(each[1][1].free_symbols)):
            if not self.region.never_zero(slope) and not self.region.strict_sign(slope):
                yield from self._switches(slope)
            else:
                yield Switch(x, self.region.tidy(-constant / slope))
                return
        if top.is_polynomial() and not prove(top, self.region) and not prove(-top, self.region):
            constant, varying = top.as_coeff_Add()
            yield Switch(varying, -constant)
        yield from (Switch(x, sp.S.Zero) for x in parameters)

    def _sign_changes(self, expr: Expr, x: Symbol) -> list[Expr]:
        line, own = Line(x, CONSTANT_SIGNS), [c for c in self.region.constraints if c.free_symbols == {x}]
        cells = [part for cell in line.domain([*own, *natural_domain(expr)]) for part, _ in line.signed(expr, cell)]
        ends = dict.fromkeys(end for cell in cells for end in (cell.low, cell.high) if end not in (sp.oo, -sp.oo))
        return [end for end in ends if has_closed_form(as_tree(end))]

    def _with(self, switch: Switch, sign: int) -> Case | None:
        """None where no values of the parameters are left."""
        region, choices = self.region.where(*from_trees([switch.condition(sign)])), (*self.choices, (switch, sign))
        if z3_solver.impossible(region.constraints):
            return None
        if sign or not switch.left.is_Symbol:
            return Case(region, choices, self.values)
        tie = {switch.left: switch.right}
        left = [each.replaced(tie) for each in self.region.constraints]
        if any(isinstance(each, Condition) and each.expr.has(sp.zoo, sp.nan) for each in left):
            return None  # an assumption has no value
        if not all(each.free_symbols or each.holds_at({}, CONSTANT_SIGNS) for each in left):
            return None
        values = (*((x, value.xreplace(tie)) for x, value in self.values), *tie.items())
        return Case(Region(tuple(dict.fromkeys(each for each in left if each.free_symbols))), choices, values)

    def holds(self, condition: Node) -> bool:
        """Throughout the case, or nowhere in it. Raises `OpenSign` otherwise."""
        constraints = from_trees([self.resolved(self.put_in(condition))])
        return all(each.holds_at({}, self.region) for each in constraints)

    def resolved(self, tree: Node, variables: frozenset[str] = frozenset()) -> Node:
        """With the branch that each max, min, abs, sign and 0^a of the parameters takes here. May raise `OpenSign`."""
        tree = t.map_children(tree, lambda child: self.resolved(child, variables))
        if not isinstance(tree, t.Call | t.Power) or t.names(tree) & variables:
            return tree
        if isinstance(tree, t.Power):
            is_of_zero = t.names(tree.exponent) and to_sympy(tree.base) == 0
            return t.ZERO if is_of_zero and self.region.sign(to_sympy(tree.exponent)) > 0 else tree
        first, *others = tree.arguments
        if tree.name == "sign":
            return t.number(self.region.sign(to_sympy(first)))
        if tree.name not in ("abs", "max", "min"):
            return tree
        for other in [t.Negative(first)] if tree.name == "abs" else others:
            lead = (to_sympy(other) - to_sympy(first)) * (-1 if tree.name == "min" else 1)
            first = other if Condition(lead, ">=").holds_at({}, self.region) else first
        return first

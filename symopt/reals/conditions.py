"""Conditions on SymPy expressions, such as the constraints of a domain."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import sympy as sp
from sympy import Expr, Symbol

from symopt.evidence import Unsettled
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree, condition_tree, from_sympy
from symopt.notation.symbolic import to_sympy
from symopt.notation.tree import Node
from symopt.reals import domains
from symopt.reals.bounds.balls import Undefined
from symopt.reals.exact.constants import Signs, Substitution

_MIRRORED = {">": "<", ">=": "<=", "=": "=", "!=": "!="}


@dataclass(frozen=True)
class Condition:
    """`expr relation 0`."""

    expr: Expr
    relation: str  # > >= = !=
    typed: Node | None = field(default=None, compare=False, repr=False)

    @property
    def free_symbols(self) -> set[Symbol]:
        return set(self.expr.free_symbols)

    @property
    def tree(self) -> Node:
        if self.typed:
            return self.typed
        constant, varying = self.expr.as_independent(*self.free_symbols, as_Add=True)
        if all(term.could_extract_minus_sign() for term in sp.Add.make_args(varying)):
            return domains.relation(as_tree(-varying), _MIRRORED[self.relation], as_tree(constant))
        return domains.relation(as_tree(varying), self.relation, as_tree(-constant))

    def replaced(self, values: Substitution) -> Condition:
        expr = self.expr.xreplace(dict(values))
        return self if expr == self.expr else Condition(expr, self.relation)

    def holds_at(self, point: Substitution, signs: Signs) -> bool:
        try:
            return signs.holds(signs.value_at(self.expr, point), self.relation)
        except Undefined:
            return False


@dataclass(frozen=True)
class Either:
    """At least one option holds, and an option is several constraints that all hold."""

    options: tuple[tuple[Constraint, ...], ...]

    @property
    def free_symbols(self) -> set[Symbol]:
        return {x for option in self.options for constraint in option for x in constraint.free_symbols}

    @property
    def tree(self) -> Node:
        return domains.all_of(domains.any_of([[c.tree for c in option] for option in self.options]))

    def replaced(self, values: Substitution) -> Either:
        return Either(tuple(tuple(c.replaced(values) for c in option) for option in self.options))

    def holds_at(self, point: Substitution, signs: Signs) -> bool:
        return any(all(c.holds_at(point, signs) for c in option) for option in self.options)


Constraint = Condition | Either


def as_typed(constraints: Iterable[Constraint]) -> tuple[object, ...]:
    """What their equality leaves out."""
    return tuple(
        tuple(map(as_typed, each.options))
        if isinstance(each, Either)
        else each.typed and (each.typed, t.spelling(each.typed))
        for each in constraints
    )


def from_trees(conditions: Iterable[Node]) -> tuple[Constraint, ...]:
    found: list[Constraint] = []
    for node in map(domains.spelt_out, conditions):
        if isinstance(node, t.Joined) and node.by == "or":
            found.append(Either(tuple(from_trees([item]) for item in node.items)))
        elif isinstance(node, t.Joined):
            found += from_trees(node.items)
        else:
            assert isinstance(node, t.Relation)
            (left, right), (sign,) = map(to_sympy, node.members), node.signs
            flipped = sign[0] == "<"
            found.append(Condition(right - left if flipped else left - right, sign.replace("<", ">"), node))
    return tuple(dict.fromkeys(found))


def from_boolean(condition: Any) -> tuple[Constraint, ...]:
    """The condition of one case of a `Piecewise`."""
    if condition is sp.true:
        return ()
    return from_trees([condition_tree(condition)])


@lru_cache(maxsize=2048)
def natural_domain(expr: Expr, variables: tuple[Symbol, ...] | None = None) -> tuple[Constraint, ...]:
    """Told the variables, it lets the base of a power be 0 where an exponent that holds none of them is positive."""
    tree = from_sympy(expr)
    return from_trees(domains.requirements(tree if variables is None else _with_zero_bases(tree, variables)))


def _with_zero_bases(node: Node, variables: tuple[Symbol, ...]) -> Node:
    node = t.map_children(node, lambda child: _with_zero_bases(child, variables))
    if not isinstance(node, t.Power) or not t.names(node.base):
        return node
    names = t.names(node.exponent)
    return replace(node, bases=t.Bases()) if names and names.isdisjoint(x.name for x in variables) else node


def smooth_domain(expr: Expr) -> tuple[Condition, ...]:
    """Where these hold strictly, a formula with no `abs`, `max`, odd root or case is smooth."""
    roots = (p.base for p in sp.postorder_traversal(expr) if p.is_Pow and not p.exp.is_Integer and p.base.free_symbols)
    needs = plain(natural_domain(expr))
    return tuple(
        dict.fromkeys([*needs, *(Condition(base, ">=") for base in roots if Condition(base, ">") not in needs)])
    )


def negated(constraint: Constraint) -> tuple[Constraint, ...]:
    if isinstance(constraint, Either):
        return tuple(Either(tuple(map(negated, option))) for option in constraint.options)
    return (Condition(-constraint.expr, {">": ">=", ">=": ">", "=": "!=", "!=": "="}[constraint.relation]),)


def plain(constraints: Iterable[Constraint]) -> tuple[Condition, ...]:
    """For the methods that need conditions which all hold."""
    constraints = tuple(constraints)
    for constraint in constraints:
        if isinstance(constraint, Either):
            raise Unsettled("in several variables there is no method for a domain such as #1", constraint)
    return tuple(c for c in constraints if isinstance(c, Condition))


def strictly(conditions: Iterable[Condition]) -> tuple[Condition, ...]:
    return tuple(Condition(c.expr, ">") if c.relation == ">=" else c for c in conditions)

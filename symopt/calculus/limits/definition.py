"""The working of a derivative from its definition, as the limit of a difference quotient."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import sympy as sp
from sympy import Symbol

from symopt.algebra.terms import is_sum, summands
from symopt.calculus.limits.approach import Approach
from symopt.calculus.limits.branches import on_branch
from symopt.calculus.limits.forms import Form, Ratio
from symopt.calculus.limits.one_variable import ELEMENTARY, worked_limit
from symopt.calculus.limits.rewriting import line
from symopt.calculus.limits.routes import Route, Search
from symopt.calculus.profile import profile_of
from symopt.calculus.results import Formula
from symopt.evidence import Step, Unsettled, chain, equation, say, step
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.notation.symbolic import to_sympy
from symopt.notation.tree import Node
from symopt.reals.conditions import Condition, Constraint, smooth_domain, strictly
from symopt.reals.exact.constants import OpenSign
from symopt.reals.kinks import kinks
from symopt.reals.problem import Point, Problem
from symopt.reals.signs.positivity import Region


@dataclass(frozen=True)
class _Generic(Region):
    """Leaves aside the points at which a coefficient happens to be 0. The key does not rest on this: it is proved by
    the rules, and each move of the working is an identity wherever both sides have values."""

    def is_zero(self, expr: sp.Expr) -> bool:
        try:
            return super().is_zero(expr)
        except OpenSign:
            return False


@dataclass
class _Quotients:
    """Difference quotients at one point, and the move that takes one apart."""

    x: Symbol
    h: Symbol
    centre: dict[str, Node]
    functions: dict[Node, Node] = field(default_factory=dict)  # of the quotients that have been written

    def moved(self, function: Node) -> Node:
        start, h = self.centre[self.x.name], t.Name(self.h.name)
        return t.substitute(function, {**self.centre, self.x.name: h if start == t.ZERO else t.Sum((start, h))})

    def of(self, function: Node, value: Node | None = None) -> Node:
        change = t.difference(self.moved(function), value or t.substitute(function, self.centre))
        self.functions[tree := t.Quotient(change, t.Name(self.h.name))] = function
        return tree

    def apart(self, tree: Node, form: Form, way: Approach) -> Iterator[Route]:
        if (function := self.functions.get(tree)) is not None and (opened := self._opened(function)) != tree:
            has_product = any(len(self._parted(term)[1].top) > 1 for term in summands(function))
            note = "subtract and add a mixed product, and regroup" if has_product else "take the terms one at a time"
            yield Route((line("terms", way, opened, note),))

    def _opened(self, function: Node) -> Node:
        """Its quotient, in terms of those of its terms and factors."""
        if is_sum(function):
            return t.total([self._opened(term) for term in summands(function) if self._varies(term)])
        fixed, varying = self._parted(function)
        if len(varying.factors) < 2 or not varying.top:
            size = self._opened(varying.tree) if is_sum(varying.tree) else self.of(varying.tree)
        else:
            first, rest = varying.top[0], replace(varying, top=varying.top[1:]).tree
            start = t.substitute(first, self.centre)
            size = t.Sum((t.Product((self._opened(first), self.moved(rest))), t.Product((start, self._opened(rest)))))
        scale = t.substitute(replace(fixed, sign=1).tree, self.centre)
        size = size if scale == t.ONE else t.Product((scale, size))
        return t.Negative(size) if fixed.sign < 0 else size

    def _varies(self, tree: Node) -> bool:
        return self.x.name in t.names(tree)

    def _parted(self, term: Node) -> tuple[Ratio, Ratio]:
        """Its constant factors with its sign, and the others."""
        ratio = Ratio.of(term)
        fixed, varying = (
            [tuple(each for each in side if self._varies(each) == moves) for side in (ratio.top, ratio.bottom)]
            for moves in (False, True)
        )
        return Ratio(ratio.sign, *fixed), Ratio(1, *varying)


def by_definition(found: Formula, x: Symbol, at: Point | None) -> Formula:
    """The same derivative, with the working of its difference quotient."""
    problem = found.problem
    h = problem.fresh("h k t")
    point = at or problem.variables
    quotients = _Quotients(x, h, {y.name: as_tree(c) for y, c in problem.at(point).items()})
    named = t.applied(problem.name, (y.name for y in problem.variables))
    opening = equation(found.label, t.Limit(quotients.of(named), (h.name,), t.ZERO))
    try:
        steps = _at_point(problem, quotients, at, found) if at else _everywhere(problem, quotients)
    except Unsettled:
        lead = "Elementary moves did not settle this limit, so the rules of differentiation give its value."
        steps = [step("limit.algorithm", lead), *found.steps]
    conclusion = step(
        "limit.derivative",
        say("Therefore,#1," if found.proviso.template else "Therefore", found.proviso),
        chain(found.label, found.tree),
    )
    return replace(found, steps=(step("limit.definition", "By definition,", opening), *steps, conclusion))


def _at_point(problem: Problem, quotients: _Quotients, at: Point, found: Formula) -> list[Step]:
    value, way = problem.value(at), Approach(quotients.h, sp.S.Zero, (-1, 1), problem.signs)
    quotient = quotients.of(t.with_bare_powers(problem.tree), as_tree(value))
    worked = worked_limit(quotient, (), way, (*ELEMENTARY, quotients.apart))
    if worked.value is None or not way.agree(worked.value, found.expr):
        raise Unsettled("the difference quotient was not settled")
    return [step("limit.start", say("Here $#1 = #2$.", problem.label(at), value)), *worked.steps]


def _everywhere(problem: Problem, quotients: _Quotients) -> list[Step]:
    steps: list[Step] = []
    for conditions, lead in _regions(problem):
        way = Approach(quotients.h, sp.S.Zero, (-1, 1), _Generic((*problem.signs.constraints, *conditions)))
        function = _formula_within(problem, way)
        quotient = quotients.of(function)
        if (own := Search(way, (*ELEMENTARY, quotients.apart)).steps(quotient)) is None:
            raise Unsettled("the difference quotient was not settled")
        steps += [
            *([step("limit.case", say("#1, where $#2 = #3$.", lead, problem.label(), function))] if lead else []),
            *own,
        ]
    return steps


def _regions(problem: Problem) -> list[tuple[list[Constraint], object]]:
    """Open sets on each of which the function has one formula, and the words for each if there are several."""
    if not kinks(problem.expr):
        needs = [c for c in problem.domain if isinstance(c, Condition) and c.relation != "="]
        return [([*strictly([*needs, *smooth_domain(problem.expr)])], None)]
    if len(problem.variables) > 1:
        raise Unsettled("the function has several pieces")
    profile = profile_of(problem)
    return [([*profile.line.inside(cell)], say("Take #1 in #2", profile.x, cell)) for cell, _ in profile.open_pieces]


def _formula_within(problem: Problem, way: Approach) -> Node:
    """Its branches are chosen at x + h, so that they are those of the whole region."""
    tree, x = t.with_bare_powers(problem.tree), problem.variables[0]
    if not kinks(to_sympy(tree)):
        return tree
    moved = t.Sum((t.Name(x.name), t.Name(way.x.name)))
    return t.replaced(on_branch(t.substitute(tree, {x.name: moved}), way)[0], moved, t.Name(x.name))

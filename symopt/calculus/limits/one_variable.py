"""Limits in one variable. A series with a proved remainder gives the value, and school methods give the working."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from sympy import Expr, Symbol

from symopt.calculus.limits import rewriting, theorems
from symopt.calculus.limits.approach import SIDES, Approach, sides_of
from symopt.calculus.limits.branches import on_branch
from symopt.calculus.limits.forms import hard_parts
from symopt.calculus.limits.oscillation import two_sequences
from symopt.calculus.limits.parameters import Posed, for_all_parameters
from symopt.calculus.limits.results import Limit, label_of
from symopt.calculus.limits.routes import Method, Search
from symopt.calculus.limits.series import by_series, has_one_expansion
from symopt.evidence import InputError, Step, Unsettled, say, step
from symopt.notation.from_sympy import as_tree
from symopt.notation.prose import plain
from symopt.notation.symbolic import to_sympy
from symopt.notation.tree import Node
from symopt.reals import domains
from symopt.reals.conditions import Constraint, from_trees
from symopt.reals.exact.constants import CONSTANT_SIGNS, OpenSign, Signs
from symopt.reals.problem import Problem

ELEMENTARY: tuple[Method, ...] = (
    theorems.squeeze,
    rewriting.by_exponentials,
    rewriting.common_denominator,
    rewriting.leading_terms,
    rewriting.cancel,
    rewriting.conjugate,
    rewriting.simplify,
    theorems.standard_limits,
    rewriting.combine_logarithms,
    rewriting.difference_formula,
    theorems.logarithms,
)
METHODS = (*ELEMENTARY, theorems.growth, theorems.lhopital)


def limit_of(formula: Expr | Node, x: Symbol, at: Expr, side: int = 0, signs: Signs = CONSTANT_SIGNS) -> Limit:
    """Within the formula's own domain. `side` is -1 from the left, 1 from the right, and 0 for both."""
    tree = as_tree(formula)
    domain = tuple(c for c in from_trees(domains.requirements(tree)) if x in c.free_symbols)
    return worked_limit(tree, domain, Approach(x, at, sides_of(at, side), signs))


def limit_at(problem: Problem, at: Expr, side: int = 0) -> Limit:
    """Within the problem's domain."""
    way = Approach(problem.variables[0], at, sides_of(at, side), problem.signs)
    if problem.finite_sets:
        raise InputError("a limit needs a domain with intervals, and this one holds only separate points")
    found = worked_limit(problem.tree, problem.domain, way)
    return replace(found, label=label_of(problem, (at,), way.side))


def worked_limit(tree: Node, domain: Sequence[Constraint], way: Approach, methods: Sequence[Method] = METHODS) -> Limit:
    def attempt(way: Approach) -> Limit:
        return for_all_parameters(Posed(tree, tuple(domain), way), lambda posed: _Work(posed, methods).limit())

    try:
        return attempt(replace(way, is_wary=True))
    except OpenSign:  # the value may need fewer cases than its working would like
        return attempt(way)


@lru_cache(maxsize=1024)
def one_sided_limits(problem: Problem, at: Expr) -> Mapping[int, Expr | None]:
    """From each side that the domain reaches."""
    way = Approach(problem.variables[0], at, (-1, 1), problem.signs)
    values = {side: replace(way, sides=(side,)).value(problem.expr) for side in reached_sides(problem.domain, way)}
    return {side: limit_at(problem, at, side).value if value is None else value for side, value in values.items()}


def reached_sides(domain: Sequence[Constraint], way: Approach) -> tuple[int, ...]:
    return tuple(each.sides[0] for each in way.each_side if each.meets(domain))


@dataclass(frozen=True)
class _Work:
    posed: Posed
    methods: Sequence[Method]

    def limit(self) -> Limit:
        tree, asked = self.posed.tree, self.posed.way
        way = replace(asked, sides=reached_sides(self.posed.domain, asked))
        if not way.sides:
            raise InputError(plain(say("the function is not defined as #1, so it has no limit there", asked.shown)))
        value, steps = self._from_all_sides(way)
        if way != asked:
            text = say(
                "Near #1 the function is defined only to the #2, so the limit is one-sided.", way.at, SIDES[way.side]
            )
            steps.insert(0, step("limit.domain", text))
        return Limit(label=asked.of(tree), value=value, steps=tuple(steps))

    def _from_all_sides(self, way: Approach) -> tuple[Expr | None, list[Step]]:
        tree, values = self.posed.tree, list[Expr]()
        for side in way.each_side[::-1]:
            try:
                values.insert(0, side.limit(to_sympy(tree)))
            except OpenSign:
                raise
            except Unsettled:
                branch, steps = on_branch(tree, side)
                if not (oscillation := two_sequences(branch, to_sympy(branch), self.posed.domain, side)):
                    raise
                return None, [*steps, oscillation]
        exists = not way.differ(values[0], values[-1])
        if exists and way.sides[1:] and (both := self._by_school_methods(way)):
            return values[0], both
        worked = [self._by_school_methods(side) for side in way.each_side]
        if exists and not any(worked) and has_one_expansion(tree, way):
            return values[0], self._by_series(way, values[0])
        sides = zip(worked, way.each_side, values, strict=True)
        steps = [each for own, side, value in sides for each in own or self._by_series(side, value)]
        if way.sides[1:]:
            verdict = (
                "The two sides agree, so the limit is #1." if exists else "The two sides differ, so there is no limit."
            )
            steps.append(step("limit.sides", say(verdict, values[0])))
        return values[0] if exists else None, steps

    def _branch(self, way: Approach) -> tuple[Node, list[Step]]:
        tree = self.posed.tree
        is_plain = not any(hard_parts(tree, way)) and way.is_finite(tree)
        return (tree, []) if is_plain else on_branch(tree, way)

    def _by_school_methods(self, way: Approach) -> list[Step] | None:
        tree, steps = self._branch(way)
        found = Search(way, self.methods).steps(tree)
        return found and steps + found

    def _by_series(self, way: Approach, value: Expr) -> list[Step]:
        tree, steps = self._branch(way)
        return steps + by_series(tree, value, way)

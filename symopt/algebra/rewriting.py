"""Simplify, factor or multiply out a formula, line by line."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import sympy as sp

from symopt.algebra import function_moves, sum_moves
from symopt.algebra.simplifying import Derivation, assumptions, followed, simplification
from symopt.algebra.sum_moves import FACTORING, PartMove
from symopt.algebra.terms import factors_of, is_sum, sums_in
from symopt.evidence import InputError, Move, Phrase, Result, Unsettled, Working, listed, say, step
from symopt.notation import tree as t
from symopt.notation.authors_notation import Notation
from symopt.notation.prose import plain
from symopt.notation.symbolic import to_sympy
from symopt.notation.tree import Node
from symopt.reals import domains
from symopt.reals.conditions import Condition, Constraint, from_trees, negated
from symopt.reals.exact.constants import Signs
from symopt.reals.exact.polynomials import factors
from symopt.reals.problem import check_constants
from symopt.reals.signs import z3_solver

MOST_ROUNDS = 30


@dataclass(frozen=True, kw_only=True)
class Rewriting(Result):
    """An equal formula. It may have a value where the given one has none; `proviso` then leaves those points out."""

    given: Node = field(repr=False)
    tree: Node
    proviso: tuple[Node, ...] = ()

    @property
    def answer(self) -> Phrase:
        return say("#1 for #2", self.tree, listed(self.proviso)) if self.proviso else say("#1", self.tree)


def simplify(tree: Node, signs: Signs) -> Rewriting:
    return _result("algebra.simplify", "Simplify", simplification(_begun(tree), signs), signs)


def factor(tree: Node, signs: Signs) -> Rewriting:
    """Over the rationals. A sum of fractions is first put over one denominator."""
    moves = (
        sum_moves.common_factor,
        sum_moves.common_denominator,
        *FACTORING,
        sum_moves.by_algorithm,
        sum_moves.multiply_out,
    )
    return _result("algebra.factor", "Factor", _exhausted(_begun(tree), moves, _brackets).checked(signs), signs)


def expansion(tree: Node, signs: Signs) -> Derivation:
    moves = (partial(function_moves.separate_logarithms, signs=signs), sum_moves.multiply_out)
    return _exhausted(_begun(tree), moves, lambda whole: [whole]).checked(signs)


def expand(tree: Node, signs: Signs) -> Rewriting:
    """Multiplies out every bracket that is not under a root or in a function, and separates logarithms."""
    current = expansion(tree, signs)
    try:
        sum_moves.multiply_out(current.tree)
    except Unsettled as error:
        raise InputError(plain(error.reason)) from None
    return _result("algebra.expand", "Multiply out", current, signs)


def _begun(tree: Node) -> Derivation:
    if to_sympy(tree).has(sp.I, sp.zoo, sp.nan):
        raise InputError(f"{plain(tree)} has no real value")
    check_constants(tree)
    return Derivation.of(tree)


def _exhausted(current: Derivation, moves: Sequence[PartMove], parts: Callable[[Node], list[Node]]) -> Derivation:
    """Makes the first move that applies to one of the parts, for as long as that gives something new."""
    seen = {current.tree}
    while len(seen) < MOST_ROUNDS:
        following = next(followed(current, moves, parts(current.tree)), current)
        if following.tree in seen:
            break
        seen.add((current := following).tree)
    return current


def _brackets(tree: Node) -> list[Node]:
    """The sums that are factors, and first of all those in the denominators of a sum of fractions."""
    if is_sum(tree):
        below = [factor for term in tree.terms for factor in factors_of(term)[1]]
        return [*(each for factor in below for each in _brackets(factor)), tree]
    if isinstance(tree, t.Power):
        power = t.rational(tree.exponent)
        return _brackets(tree.base) if power and power.denominator == 1 else []
    own = [factor for side in factors_of(tree) for factor in side if factor != tree and sums_in(factor)]
    return [each for factor in own for each in _brackets(factor)]


def _needs(tree: Node) -> Iterator[Constraint]:
    """Where the formula is defined, with a denominator taken factor by factor."""
    for need in from_trees(domains.requirements(tree)):
        if isinstance(need, Condition) and need.relation == "!=":
            yield from (Condition(factor, "!=") for factor, power in factors(need.expr)[1] if power > 0)
        else:
            yield need


def _lost(before: Node, after: Node, signs: Signs) -> list[Node]:
    """The conditions that the first formula needs, and that the second does not show any more."""
    kept = [*_needs(after), *assumptions(signs)]
    lost = (need for need in dict.fromkeys(_needs(before)) if need not in kept and need.free_symbols)
    return [need.tree for need in lost if not z3_solver.impossible([*kept, *negated(need)])]


def _with_provisos(derivation: Derivation, signs: Signs) -> Iterator[Move]:
    before = derivation.start
    for move in derivation.lines:
        assert isinstance(move.line, Node)
        if lost := _lost(before, move.line, signs):
            proviso = say("for #1", listed(lost))
            yield replace(move, note=say("#1, #2", move.note, proviso) if move.note else proviso)
        else:
            yield move
        before = move.line


def _result(rule: str, task: str, derivation: Derivation, signs: Signs) -> Rewriting:
    derivation = derivation.in_notation(Notation(derivation.start))
    given, moves = derivation.start, tuple(_with_provisos(derivation, signs))
    shown = step(rule, f"{task}:", Working(given, moves, "=")) if moves else step(rule, "No move changes this formula.")
    proviso = tuple(_lost(given, derivation.tree, signs))
    return Rewriting(given=given, tree=derivation.tree, proviso=proviso, steps=(shown,))

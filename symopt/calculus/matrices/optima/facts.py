"""What the assumptions prove: the sign of a number or of every entry, and that a matrix is definite or invertible."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import IntEnum

import sympy as sp
from sympy import Expr, Symbol

from symopt.algebra.matrices import forms as m
from symopt.algebra.matrices import operations
from symopt.algebra.matrices.forms import Atom, Chain, Factor, Form
from symopt.algebra.matrices.reading import Letters, form_of, letters_of, without_sigmoid
from symopt.algebra.matrices.rewriting import multiplied_out, unindexed
from symopt.caching import cached_property
from symopt.calculus.matrices.optima.entries import INDEX, entry, split, stand_ins, with_one_index
from symopt.evidence import Unsettled
from symopt.notation import tree as t
from symopt.notation.functions import KNOWN
from symopt.notation.matrices import properties
from symopt.notation.matrices.model import Model
from symopt.notation.names import FREE_INDICES
from symopt.notation.symbolic import symbol
from symopt.notation.tree import Node
from symopt.reals import domains
from symopt.reals.conditions import Condition, Constraint, Either
from symopt.reals.signs.positivity import Region, prove


class Level(IntEnum):
    """How far a number is proved to be positive, or a matrix positive definite."""

    OPEN = 0
    WEAK = 1
    STRICT = 2


@dataclass(frozen=True, eq=False)
class Facts:
    model: Model
    granted: tuple[Constraint, ...] = ()  # beside the assumptions

    def given(self, *constraints: Constraint) -> Facts:
        return replace(self, granted=self.granted + constraints)

    def where(self, *conditions: Node) -> Facts:
        return self.given(*self._usable(conditions))

    def _usable(self, conditions: Iterable[Node]) -> list[Constraint]:
        found: list[Constraint] = []
        for tree in conditions:
            with suppress(Unsettled):  # a fact that goes unused proves nothing false
                found += [each for condition in (tree, *_range_of(tree)) for each in self.constraints(condition)]
        return found

    @cached_property
    def letters(self) -> Letters:
        return letters_of(self.model)

    def form(self, node: Node) -> Form:
        return form_of(with_one_index(node), self.letters)

    @cached_property
    def indices(self) -> set[str]:
        """The letters that may be an index: a parameter k is none."""
        return {INDEX, *(name for name in FREE_INDICES if name not in self.model.letters)}

    def varies(self, node: Node) -> bool:
        return not set(map(self.model.dimensions.array, t.names(node))).isdisjoint(self.model.variables)

    @cached_property
    def domain(self) -> tuple[Node, ...]:
        """What is said of a variable, among the assumptions too."""
        return tuple(filter(self.varies, self._stated))

    @cached_property
    def _stated(self) -> list[Node]:
        return [each for tree in (*self.model.domain, *self.model.assumptions) for each in domains.stated(tree)]

    def own_requirements(self, node: Node) -> list[Node]:
        """Of the entries, for the node to have a value."""
        if isinstance(node, t.Call) and node.name not in KNOWN:
            return []
        if isinstance(node, t.Power) and self.model.dimensions.shape(node.base).is_matrix:
            if (t.rational(node.exponent) or 0) >= 0:
                return []
            return [domains.relation(t.Call("det", (node.base,)), "!=")]
        if isinstance(node, t.Power) and self.varies(node.base) and self._is_a_count(node.exponent):
            self._require_positive(node)
        if isinstance(node, t.Quotient) and not t.rational(node.bottom):  # a^T x is 0 though neither factor is
            return [self._of_each_entry(domains.relation(node.bottom, "!="))]
        return [self._of_each_entry(each) for each in domains.own_requirement(node)]

    def _is_a_count(self, exponent: Node) -> bool:
        """A whole number that depends on the sizes, such as n - 1."""
        names = t.names(exponent)
        if not names or not names <= {*self.model.dimensions.sizes}:
            return False
        return bool(self.form(exponent).value.subs({symbol(each): sp.Dummy(integer=True) for each in names}).is_integer)

    def _require_positive(self, power: t.Power) -> None:
        """u^n has values for u <= 0 too, which the methods for real exponents would pass over."""
        if not self.where(*self.domain).proves(positive := domains.relation(power.base, ">")):
            raise Unsettled("#1 is taken only where #2: add that to the domain", power, positive)

    def _of_each_entry(self, condition: Node) -> Node:
        """`!=` between vectors asks less."""
        match condition:
            case t.Relation((left, right), ("!=",)) if self.model.dimensions.shape(left).sizes:
                return domains.relation(t.Call("abs", (t.difference(left, right),)), ">")
        return condition

    def requirements(self, node: Node) -> list[Node]:
        if isinstance(node, t.Cases):
            raise Unsettled("no method here takes a function that is given by cases")
        return [*(each for part in node.parts for each in self.requirements(part)), *self.own_requirements(node)]

    def constraints(self, condition: Node) -> list[Constraint]:
        """One on a vector, or with a free index, is about entry i."""
        if isinstance(condition, t.Joined):
            parts = [tuple(self.constraints(item)) for item in condition.items]
            return [Either(tuple(parts))] if condition.by == "or" else [each for part in parts for each in part]
        if domains.is_finite_set(condition):
            return self.constraints(domains.spelt_out(condition))
        assert isinstance(condition, t.Relation)
        (left, right), (sign,) = condition.members, condition.signs
        gap = t.difference(right, left) if sign[0] == "<" else t.difference(left, right)
        if len(free := self.model.free_indices(gap)) == 1:
            gap = t.substitute(gap, {free[0]: t.Name(INDEX)})
        form = self.form(gap)
        if sign == "!=" and not form.is_scalar:
            return [Condition(operations.squared_norm(form).value, ">")]
        return [Condition(without_sigmoid(entry(form)), sign.replace("<", ">"))]

    @cached_property
    def _given(self) -> list[Constraint]:
        """Each also with its sums split. What holds for every entry holds for their sum."""
        found = [*self._usable(each for each in self._stated if not self.varies(each)), *self.granted]
        for each in [each for each in found if isinstance(each, Condition)]:
            found.append(Condition(split(each.expr), each.relation))
            if each.relation != "!=" and len(sizes := _sizes_of_entries(each.expr)) == 1:
                found.append(
                    Condition(split(operations.summed(m.scalar(each.expr), INDEX, sizes.pop()).value), each.relation)
                )
        sizes = {size for size in self.model.dimensions.sizes if isinstance(size, str)}
        return [*dict.fromkeys(found), *(Condition(symbol(size) - 1, ">=") for size in sorted(sizes))]

    def known(self, symbols: Iterable[Symbol]) -> list[Constraint]:
        """All that bears on these letters and atoms."""
        near = set(symbols)
        own = [fact for atom in stand_ins(near) for fact in self._of_atom(atom)]
        while more := {x for each in self._given if each.free_symbols & near for x in each.free_symbols} - near:
            near |= more
        return list(dict.fromkeys([*own, *(each for each in self._given if each.free_symbols & near)]))

    def _of_atom(self, atom: Atom) -> Iterator[Condition]:
        levels = {1: Level.WEAK if atom.is_nonnegative else Level.OPEN, -1: Level.OPEN}
        match atom.meaning:
            case m.Total(body, index, size):
                levels = {side: self.level(side * body) for side in levels}
                weights, rest = operations.split_off(body, lambda factor: self.level(factor) < Level.STRICT)
                if levels[1] is Level.WEAK and weights != 1 and self.level(rest):  # positive weights keep it positive
                    levels[1] = max(Level.WEAK, self.level(operations.summed(m.scalar(rest), index, size).value))
            case m.Trace(chain) if len(chain) > 2 or chain[0].shape[0] != 1:
                levels[1] = self._of_chain(chain)
            case m.Determinant(of):
                levels[1] = self.definiteness(of)
                if self.is_invertible(of):
                    yield Condition(atom, "!=")
        for side, level in levels.items():
            if level:
                yield Condition(side * atom, ">" if level is Level.STRICT else ">=")

    def level(self, expr: Expr) -> Level:
        expr, found = without_sigmoid(sp.S(expr)), Level.OPEN
        for each in dict.fromkeys([expr, split(expr)]):
            known = self.known(each.free_symbols)
            plain = stand_ins(x for part in (each, *known) for x in part.free_symbols)
            region = Region(tuple(fact.replaced(plain) for fact in known))
            if prove(each.xreplace(plain), region, True):
                return Level.STRICT
            found = Level.WEAK if found or prove(each.xreplace(plain), region) else found
        return found

    def sign(self, expr: Expr, at_least: Level = Level.STRICT) -> int:
        """0 if it is not known."""
        return next((side for side in (1, -1) if self.level(side * expr) >= at_least), 0)

    def holds(self, constraint: Constraint) -> bool:
        if isinstance(constraint, Either):
            return any(all(map(self.holds, option)) for option in constraint.options)
        if constraint.relation == "!=":
            return self.level(constraint.expr**2) is Level.STRICT or bool(self.sign(constraint.expr))
        wanted = {">": Level.STRICT, ">=": Level.WEAK}.get(constraint.relation)
        return wanted is not None and self.level(constraint.expr) >= wanted

    def proves(self, *conditions: Node) -> bool:
        return all(self.holds(each) for condition in conditions for each in self.constraints(condition))

    def definiteness(self, matrix: Form) -> Level:
        found = self._of_terms(matrix := unindexed(matrix))
        return (
            found if found is Level.STRICT else max(found, self._of_terms(_bounded_below(multiplied_out(matrix), self)))
        )

    def _of_terms(self, matrix: Form) -> Level:
        levels = [min(self.level(scale), self._of_chain(chain)) for chain, scale in matrix.terms]
        return max(levels, default=Level.WEAK) if all(levels) else Level.OPEN

    def _of_chain(self, chain: Chain) -> Level:
        if not chain:
            return Level.STRICT
        if len(chain) > 1:
            inner = self._of_chain(chain[1:-1]) if chain[0] == chain[-1].T else Level.OPEN
            return inner if inner is Level.STRICT and self.is_injective(chain[-1]) else min(inner, Level.WEAK)
        match chain[0].core:
            case m.Letter(name) if self.model.has(name, properties.SEMIDEFINITE):
                return Level.STRICT if self.model.has(name, properties.DEFINITE) else Level.WEAK
            case m.Bracket(of) | m.Summed(of):
                return self._of_terms(of)
            case m.Inverse(of):
                return Level.STRICT if self.definiteness(of) is Level.STRICT else Level.OPEN
            case m.Diagonal(of):
                return self.level(entry(of))
        return Level.OPEN

    def is_injective(self, factor: Factor) -> bool:
        """Whether its columns are independent."""
        match factor.core:
            case _ if factor.shape[1] == 1:
                return self.level(operations.squared_norm(m.of_factors((factor,))).value) is Level.STRICT
            case m.Letter(name):
                return self.model.has(name, properties.ROW_RANK if factor.flipped else properties.COLUMN_RANK)
            case m.Diagonal(of):
                return self.holds(Condition(entry(of), "!="))
            case m.Bracket(of) | m.Inverse(of):
                return self.is_invertible(of)
        return False

    def is_invertible(self, matrix: Form) -> bool:
        if matrix.rows != matrix.columns or matrix.is_zero:
            return False
        if Level.STRICT in (self.definiteness(matrix), self.definiteness(-matrix)):
            return True
        (chain, scale), *others = matrix.terms
        return not others and self.holds(Condition(scale, "!=")) and all(map(self.is_injective, chain))


def _bounded_below(matrix: Form, facts: Facts) -> Form:
    """By Cauchy–Schwarz, what a term -B^T u u^T B takes away is at most ‖u‖² B^T B."""

    def bound(chain: Chain, scale: Expr) -> Form:
        root = m.gram_root(chain)
        if not root or root[0].shape[0] != 1 or not facts.level(-scale):
            return Form(*matrix.shape, ((chain, scale),))
        rest = m.of_chain(root[1:], root[0].shape[1], matrix.columns)
        return (rest.T * rest).scaled(scale * operations.squared_norm(m.of_factors(root[:1]).T).value)

    return m.added((bound(*term) for term in matrix.terms), matrix.shape)


def _range_of(condition: Node) -> list[Node]:
    """The bounds that a list of numbers, as in `y_i in {0, 1}`, implies."""
    if not domains.is_finite_set(condition):
        return []
    member, listed = condition.parts
    values = [value for each in domains.members(listed) if (value := t.rational(each)) is not None]
    if len(values) < len(domains.members(listed)):
        return []
    return [
        domains.relation(member, ">=", t.number(min(values))),
        domains.relation(member, "<=", t.number(max(values))),
    ]


def _sizes_of_entries(expr: Expr) -> set[m.Size]:
    """Those that the index runs through."""
    chains = (atom.meaning.chain for atom in m.atoms_in(expr) if isinstance(atom.meaning, m.Trace))
    cores = (factor.core for chain in chains for factor in chain)
    return {core.size for core in cores if isinstance(core, m.Unit) and core.index == INDEX}

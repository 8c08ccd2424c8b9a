"""A sum in which each entry of the vector has a term of its own: each entry is then optimized alone."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import sympy as sp
from sympy import Expr

from symopt.algebra.matrices import forms as m
from symopt.algebra.matrices import operations
from symopt.algebra.matrices.stacking import Stacking
from symopt.algebra.matrices.writing import tree_of, value_tree
from symopt.calculus.matrices.optima.entries import INDEX, as_sums, entry
from symopt.calculus.matrices.optima.facts import Facts
from symopt.calculus.matrices.optima.quadratics import NotQuadratic
from symopt.calculus.matrices.optima.reduction import Reduction
from symopt.calculus.matrices.optima.sums import with_domain
from symopt.evidence import Step, chain, say, step
from symopt.notation import tree as t
from symopt.notation.names import unused
from symopt.notation.symbolic import symbol
from symopt.notation.tree import Node
from symopt.reals.conditions import Condition


@dataclass(frozen=True)
class Separated:
    facts: Facts
    reduction: Reduction
    rest: Expr  # the part of the function that is constant

    @classmethod
    def of(cls, facts: Facts, stated: Sequence[Node]) -> Separated:
        model, (name, *others) = facts.model, facts.model.variables
        vector = facts.form(t.Name(name))
        if others or vector.columns != 1:
            raise NotQuadratic
        facts, domain = with_domain(facts, stated)
        function, own, u = as_sums(facts.form(model.tree).value), entry(vector), symbol(unused("u z s", {*model.names}))
        varying = [atom for atom in m.atoms_in(function) if name in atom.names]
        totals = {x: x.meaning for x in varying if isinstance(x.meaning, m.Total)}
        if len(totals) < len(varying) or any(
            (each.index, each.size) != (INDEX, vector.rows) for each in totals.values()
        ):
            raise NotQuadratic
        term = sp.Add(*(sp.diff(function, x) * each.body for x, each in totals.items())).xreplace({own: u})
        domain = [each.replaced({own: u}) for each in domain]
        used = {letter for each in (term, *domain) for x in each.free_symbols for letter in m.names_in(x)}
        if used & {name, *facts.indices} - {INDEX} or not all(isinstance(each, Condition) for each in domain):
            raise NotQuadratic
        whole = symbol(unused("g h p", {*model.names, model.name}))
        reduction = Reduction.of_tree(facts, t.Name(whole.name), {whole: term}, (u,), domain, whole.name)
        return cls(facts, reduction, function.xreplace(dict.fromkeys(totals, sp.S.Zero)))

    @property
    def size(self) -> m.Size:
        return self.facts.letters[self.facts.model.variables[0]].rows

    def in_atoms(self, value: Expr) -> Expr:
        return value.xreplace({letter: atom for atom, letter in self.reduction.plain.items()})

    def vector(self, each: Expr) -> Node:
        return tree_of(Stacking(INDEX, self.size).vector(self.in_atoms(each)))

    def total(self, each: Expr) -> Node:
        return value_tree(self.rest + operations.summed(m.scalar(self.in_atoms(each)), INDEX, self.size).value)

    @property
    def first_step(self) -> Step:
        problem, each = self.reduction.problem, t.Indexed(self.facts.model.variables[0], t.Name(INDEX))
        text = "Each entry has a term of its own, so take one at a time. With $#1 = #2$, its term is"
        line = chain(problem.label(), self.reduction.tree(problem.tree))
        return step("sums.separate", say(text, problem.variables[0], each), line)

"""A scalar problem whose parameters stand for sums and entries, with the way back from its results and steps."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from sympy import Expr, Symbol

from symopt.algebra.matrices.reading import without_sigmoid
from symopt.algebra.matrices.writing import value_tree
from symopt.calculus.matrices.optima.entries import stand_ins
from symopt.calculus.matrices.optima.facts import Facts
from symopt.calculus.results import Stopped
from symopt.evidence import Chain, Move, Phrase, Result, Step, Table, Undecided, Unsettled, Working
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.notation.statement import Statement
from symopt.notation.tree import Node
from symopt.reals.conditions import Constraint
from symopt.reals.problem import Problem

Found = TypeVar("Found", bound=Result)


@dataclass(frozen=True)
class Reduction:
    problem: Problem
    meanings: Mapping[str, Node]  # of the letters that stand in
    plain: Mapping[Symbol, Expr]  # what each atom is in those letters

    @classmethod
    def of(
        cls,
        name: str,
        tree: Node,
        unknowns: Sequence[Symbol],
        conditions: Iterable[Constraint],
        plain: Mapping[Symbol, Expr],
        meanings: Mapping[str, Node],
    ) -> Reduction:
        trees = tuple(dict.fromkeys(each.tree for each in (c.replaced(plain) for c in conditions) if each.free_symbols))
        statement = Statement(name, tree, tuple(x.name for x in unknowns), trees)
        return cls(Problem.of(statement), meanings, plain)

    @classmethod
    def of_tree(
        cls,
        facts: Facts,
        tree: Node,
        values: Mapping[Symbol, Expr],
        unknowns: Sequence[Symbol],
        domain: Sequence[Constraint],
        name: str,
    ) -> Reduction:
        """The values, which may hold atoms, are put into the tree."""
        values = {x: without_sigmoid(value) for x, value in values.items()}
        used = {x for each in (*values.values(), *domain) for x in each.free_symbols} - {*unknowns}
        conditions = [*domain, *facts.known(used)]
        plain = stand_ins([*used, *(x for each in conditions for x in each.free_symbols)])
        tree = t.substitute(tree, {x.name: as_tree(value.xreplace(plain)) for x, value in values.items()})
        return cls.of(name, tree, unknowns, conditions, plain, meanings_of(plain))

    def tree(self, thing: object) -> Node:
        return t.substitute(as_tree(thing), self.meanings)

    def steps(self, steps: Iterable[Step]) -> tuple[Step, ...]:
        return tuple(map(self.shown, steps))

    def settled(self, found: Found | Undecided) -> Found:
        if isinstance(found, Undecided):
            raise Stopped(Unsettled("#1", self.shown(found.reason)), [])
        return found

    def shown(self, thing: Any) -> Any:
        """Any piece of a solution, with each letter that stands in replaced by its meaning."""

        def each(things: tuple[Any, ...]) -> tuple[Any, ...]:
            return tuple(map(self.shown, things))

        match thing:
            case None | str():
                return thing
            case Step(rule, text, shown, substeps, finding):
                return Step(rule, self.shown(text), each(shown), each(substeps), self.shown(finding))
            case Phrase(template, arguments):
                return Phrase(template, each(arguments))
            case Chain(members):
                return replace(thing, members=each(members))
            case Working(start, moves, sign):
                return Working(self.shown(start), each(moves), sign)
            case Move(rule, line, note):
                return Move(rule, self.shown(line), self.shown(note))
            case Table(header, rows):
                return Table(each(header), tuple(map(each, rows)))
        return self.tree(thing)


def meanings_of(plain: Mapping[Symbol, Symbol]) -> dict[str, Node]:
    found = {}
    for atom, letter in plain.items():
        try:
            found[letter.name] = value_tree(atom)
        except Unsettled:  # an entry of a matrix
            found[letter.name] = t.Name(f"c_{len(found) + 1}")
    return found

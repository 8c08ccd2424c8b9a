"""Naming the assumption that a proof lacks, by trying the proof again with each of the usual ones."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import TypeVar

from symopt.calculus.matrices.optima.facts import Facts
from symopt.evidence import Phrase, Unsettled, listed, say
from symopt.notation import tree as t
from symopt.notation.matrices import properties
from symopt.notation.matrices.model import Model
from symopt.notation.printer import to_text
from symopt.notation.tree import Node
from symopt.reals.domains import relation

Found = TypeVar("Found")
MOST_TRIALS = 40


class Lacking(Unsettled):
    """A further assumption might settle it."""


@dataclass(frozen=True)
class _Assumption:
    name: str
    said: str | Node  # a property, or a condition

    @property
    def text(self) -> str:
        return f"{self.name} {self.said}" if isinstance(self.said, str) else to_text(self.said)

    @property
    def demand(self) -> Phrase:
        if not isinstance(self.said, str):
            return say("#1 is needed", self.said)
        return say(
            "#1 must #2 #3", t.Name(self.name), "be" if self.said in properties.OF_SQUARES else "have", self.said
        )


def _usual(facts: Facts) -> Iterator[_Assumption]:
    """The weakest first. None contradicts what is assumed."""
    model = facts.model
    used = {model.dimensions.array(name) for tree in (model.tree, *facts.domain) for name in t.names(tree)}
    for name, shape in sorted(model.letters.items(), key=lambda item: not item[1].is_matrix):
        if name not in used or name in model.variables:
            continue
        if shape.is_matrix:
            square = (properties.SEMIDEFINITE, properties.INVERTIBLE, properties.DEFINITE)
            usual = square if shape.is_square else (properties.COLUMN_RANK, properties.ROW_RANK)
            yield from (_Assumption(name, each) for each in usual if not model.has(name, each))
            continue
        each_entry = t.Indexed(name, t.Name("i")) if shape.sizes else t.Name(name)
        conditions = [relation(t.Name(name), "!=")] if shape.sizes else []
        if not facts.proves(relation(each_entry, "<=")):
            conditions += [relation(each_entry, ">="), relation(each_entry, ">")]
        yield from (_Assumption(name, each) for each in conditions if not facts.proves(each))


def _assuming(model: Model, more: tuple[_Assumption, ...]) -> Facts:
    stated = tuple((each.name, each.said) for each in more if isinstance(each.said, str))
    conditions = (each.said for each in more if not isinstance(each.said, str))
    statement = replace(model.statement, properties=(*model.statement.properties, *stated))
    return Facts(Model.of(statement)).where(*conditions)


def lacking(facts: Facts, suffices: Callable[[Facts], object]) -> Phrase | None:
    """One or two further assumptions with which the method succeeds."""
    usual = list(_usual(facts))
    pairs = (pair for pair in combinations(usual, 2) if pair[0].name != pair[1].name)
    for more in [*((each,) for each in usual), *pairs][:MOST_TRIALS]:
        try:
            if suffices(_assuming(facts.model, more)) is None:
                continue
        except Unsettled:
            continue
        texts = listed([f"'{each.text}'" for each in more])
        return say("#1: add #2 to assume", listed([each.demand for each in more]), texts)
    return None


def naming_what_lacks(facts: Facts, method: Callable[[Facts], Found]) -> Found:
    try:
        return method(facts)
    except Lacking as error:
        if cure := lacking(facts, method):
            raise Unsettled("#1 (#2)", cure, error.reason) from None
        raise

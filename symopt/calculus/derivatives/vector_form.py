"""The gradient of a function of vectors, in the function's own notation."""

from __future__ import annotations

from dataclasses import dataclass, field, fields

from symopt.arrays.sums import Decomposition, NotVectorized
from symopt.arrays.written import written_gradient
from symopt.calculus.results import Formula
from symopt.evidence import Phrase, Result, say
from symopt.notation.shapes import has_vectors
from symopt.notation.statement import Statement

MOST_SHOWN_ENTRIES = 6


@dataclass(frozen=True, kw_only=True)
class VectorGradient(Formula):
    vector_form: Phrase

    @property
    def answer(self) -> Phrase:
        if len(self.problem.variables) > MOST_SHOWN_ENTRIES:
            return self.vector_form
        return say("#1, that is #2", self.vector_form, super().answer)


@dataclass(frozen=True, kw_only=True)
class LargeGradient(Result):
    """Of a function that is too large to write out, so that it has no entries."""

    statement: Statement = field(repr=False)
    vector_form: Phrase

    @property
    def answer(self) -> Phrase:
        return self.vector_form


def large_gradient(statement: Statement) -> LargeGradient:
    form, steps = written_gradient(Decomposition(statement))
    return LargeGradient(statement=statement, vector_form=form, steps=steps)


def with_vector_form(entries: Result, statement: Statement) -> Result:
    """The gradient that was found entry by entry, led by its vector form where it has one."""
    if not isinstance(entries, Formula) or not has_vectors(statement):
        return entries
    try:
        form, steps = written_gradient(Decomposition(statement))
    except NotVectorized:
        return entries
    found = {each.name: getattr(entries, each.name) for each in fields(entries) if each.name != "steps"}
    return VectorGradient(**found, vector_form=form, steps=steps + entries.steps)

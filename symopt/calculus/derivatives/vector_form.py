"""The gradient of a function of vectors with data, in the function's own notation."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field, fields

from symopt.arrays.sums import Decomposition, NotVectorized
from symopt.arrays.written import WrittenGradient, written_gradient
from symopt.calculus.matrices.differentiation import derivatives
from symopt.calculus.results import Formula
from symopt.evidence import InputError, Phrase, Result, Unsettled, say
from symopt.notation import tree as t
from symopt.notation.matrices.dimensions import Dimensions, Shape
from symopt.notation.matrices.model import Model
from symopt.notation.shapes import Shapes, has_vectors
from symopt.notation.statement import Statement
from symopt.notation.tree import Node

MOST_SHOWN_ENTRIES = 6


@dataclass(frozen=True, kw_only=True)
class VectorGradient(Formula):
    vector_form: Phrase
    formulas: dict[str, Node] = field(repr=False, compare=False)  # those in the vector form, by variable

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


def in_letters(statement: Statement) -> Model | None:
    """The same function, of arrays that have their sizes and no numbers."""
    shapes = Shapes.of(statement)
    sizes = {name: (shapes.length(name),) for name in shapes.last} | {x: a.shape for x, a in statement.data.items()}
    declared = {name: tuple(map(t.number, own)) for name, own in sizes.items()}
    if 0 not in shapes.first.values() and all(1 not in own for own in sizes.values()):
        with suppress(InputError, Unsettled):
            formula = _with_dots(statement.formula, Dimensions({name: Shape(*own) for name, own in sizes.items()}))
            return Model.of(Statement(statement.name, formula, statement.variables, shapes=declared, in_letters=True))
    return None


def _with_dots(node: Node, dimensions: Dimensions) -> Node:
    """With data, `u v` is the inner product."""
    node = t.map_children(node, lambda part: _with_dots(part, dimensions))
    if isinstance(node, t.Product):
        shapes = [(place, shape) for place, each in enumerate(node.factors) if (shape := dimensions.shape(each)).sizes]
        if shapes[1:] and shapes[0][1].is_column and shapes[-1][1].is_column and not shapes[1][1].is_row:
            return t.Product((*node.factors[: shapes[1][0]], t.DOT, *node.factors[shapes[1][0] :]))
    return node


def _written(statement: Statement) -> WrittenGradient:
    """Entries such as w_1 and w_{i+1} are beyond matrix algebra, and go coordinate by coordinate."""
    if model := in_letters(statement):
        with suppress(Unsettled):
            found = derivatives(model, [(name,) for name in statement.variables], None)
            return WrittenGradient(found.stated, found.steps, {name: tree for (name,), tree in found.entries.items()})
    return written_gradient(Decomposition(statement))


def large_gradient(statement: Statement) -> LargeGradient:
    form, steps, _ = _written(statement)
    return LargeGradient(statement=statement, vector_form=form, steps=steps)


def with_vector_form(entries: Result, statement: Statement) -> Result:
    """The gradient that was found entry by entry, led by its vector form where it has one."""
    if not isinstance(entries, Formula) or not has_vectors(statement):
        return entries
    try:
        form, steps, formulas = _written(statement)
    except NotVectorized:
        return entries
    found = {each.name: getattr(entries, each.name) for each in fields(entries) if each.name != "steps"}
    return VectorGradient(**found, vector_form=form, formulas=formulas, steps=steps + entries.steps)

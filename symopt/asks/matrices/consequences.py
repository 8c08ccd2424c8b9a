"""What a faulty method, or a student's own earlier answer, makes of an optimum."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import sympy as sp

from symopt.algebra.matrices import forms as m
from symopt.algebra.matrices import operations
from symopt.algebra.matrices.forms import Form
from symopt.algebra.matrices.rewriting import linear_in, multiplied_out, substituted, unindexed
from symopt.algebra.matrices.writing import tree_of, value_tree
from symopt.asks.beliefs import Belief, Beliefs, Earlier
from symopt.asks.matrices.believed_derivatives import believed
from symopt.calculus.matrices.differentiation import variable_of, worked_derivative
from symopt.calculus.matrices.optima.entries import split
from symopt.calculus.matrices.optima.facts import Facts
from symopt.calculus.matrices.optima.results import Point
from symopt.evidence import InputError, Phrase, Unsettled, say
from symopt.notation import tree as t
from symopt.notation.matrices.dimensions import INVERSE, size_tree
from symopt.notation.matrices.model import Model
from symopt.notation.matrices.properties import COLUMN_RANK
from symopt.notation.symbolic import symbol
from symopt.notation.tree import Node


@dataclass(frozen=True)
class BestPoint(Belief):
    """A stationary point or an optimizer."""

    ask: str
    point: Point | None  # None where it was right, or cannot be used


def belief_in_point(model: Model, ask: str, earlier: Earlier) -> BestPoint:
    """A wrong point is no attempt unless it depends on the data."""
    wrong = earlier.wrong
    parts = wrong.items if isinstance(wrong, t.Group) else (wrong,)
    point = tuple(each for each in parts if isinstance(each, Node))
    with suppress(InputError, Unsettled):
        point = tuple(model.checked(model.expanded(each)) for each in point)
        names = {model.dimensions.array(name) for each in point for name in t.names(each)}
        fits = [model.dimensions.shape(each) for each in point] == [model.letters[x] for x in model.variables]
        if fits and names and names <= model.names - {*model.variables}:
            return BestPoint(ask, point, shows_work=earlier.is_explained, is_sketchy=not earlier.is_explained)
    return BestPoint(ask, None, shows_work=earlier.is_right)


def value_at(model: Model, point: Point) -> Node:
    facts = Facts(model)
    return tree_of(substituted(facts.form(model.tree), dict(zip(model.variables, map(facts.form, point), strict=True))))


def believed_zeros(model: Model, beliefs: Beliefs) -> list[Point]:
    """Of the student's own gradient, if it is wrong."""
    own = [believed(model, beliefs, (name,)) for name in model.variables]
    if not any(own):
        return []
    slopes = [each or worked_derivative(model, (name,)).form for each, name in zip(own, model.variables, strict=True)]
    if all(each.is_scalar for each in slopes):
        return _zeros_of_numbers(model, slopes)
    if slopes[1:]:
        raise Unsettled("it is not worked out for several vectors")
    (name,), variable = model.variables, variable_of(model, model.variables[0])
    if (linear := linear_in(unindexed(multiplied_out(slopes[0])), name)) is None or linear[0].columns != variable.rows:
        raise Unsettled("the zeros of that gradient were not found")
    return [(tree_of(operations.inverse(linear[0]) * -linear[1]),)]


def _zeros_of_numbers(model: Model, slopes: Sequence[Form]) -> list[Point]:
    unknowns = [symbol(name) for name in model.variables]
    tops = [sp.numer(sp.together(split(each.value))) for each in slopes]
    is_split = not any(atom.names & {*model.variables} for top in tops for atom in m.atoms_in(top))
    if not is_split or not all(top.is_polynomial(*unknowns) and sp.total_degree(top, *unknowns) <= 3 for top in tops):
        raise Unsettled("the zeros of that derivative were not found")
    found = sp.solve(tops, unknowns, dict=True, check=False, simplify=False, cubics=False)
    real = (each for each in found if each.keys() == {*unknowns} and not any(v.has(sp.I) for v in each.values()))
    return [tuple(value_tree(each[x]) for x in unknowns) for each in real]


def slips_in_solving(model: Model, point: Node) -> Iterator[tuple[str, Node, Phrase]]:
    if (bare := _without_inverses(point)) != point:
        yield "lost-inverse", bare, say("a matrix was moved to the other side of the equation without being inverted")
    if isinstance(point, t.Product) and isinstance(first := point.factors[0], t.Power) and first.exponent == INVERSE:
        moved = t.Product((*point.factors[1:], first))
        yield "product-order", moved, say("the inverse multiplies from the wrong side")
    if any(isinstance(node, t.IndexSum) or getattr(node, "name", "") == "mean" for node in t.walk(point)):
        for size in map(size_tree, model.dimensions.sizes):
            what = say("a factor #1 was lost: a constant that is added up #1 times is multiplied by #1", size)
            yield from (("lost-count", each, what) for each in (t.Product((size, point)), t.Quotient(point, size)))
    if not model.dimensions.shape(point).sizes and t.names(point):
        yield "reciprocal", t.Quotient(t.ONE, point), say("the fraction is upside down")
    if isinstance(point, t.Call) and point.name == "median":
        yield "mean-for-median", t.Call("mean", point.arguments), say("this minimizes the squares of the distances")


def _without_inverses(node: Node) -> Node:
    node = t.map_children(node, _without_inverses)
    return node.base if isinstance(node, t.Power) and node.exponent == INVERSE else node


def simpler_problems(model: Model) -> Iterator[tuple[str, Model, Phrase]]:
    """Those that a student solves who overlooks something."""
    statement = model.statement
    if statement.domain:
        what = say("the constraint was not taken into account")
        yield "endpoint-ignored", Model.of(replace(statement, domain=())), what
    *others, last = model.tree.terms if isinstance(model.tree, t.Sum) else (model.tree,)
    arrays = {model.dimensions.array(name) for name in t.names(last)} & Facts(model).letters.keys()
    if others and Facts(model).varies(last) and arrays <= {*model.variables}:  # a penalty
        ranked = ((name, COLUMN_RANK) for name, shape in model.letters.items() if shape.is_matrix)
        rest = replace(statement, formula=t.total(others), named=None, properties=(*statement.properties, *ranked))
        yield "term-ignored", Model.of(rest), say("the term #1 was left out", last)

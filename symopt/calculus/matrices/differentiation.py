"""A derivative, a gradient or a Hessian of a function of vectors and matrices, with its steps."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import sympy as sp

from symopt.algebra.matrices import forms as m
from symopt.algebra.matrices.forms import Form
from symopt.algebra.matrices.reading import form_of, letters_of
from symopt.algebra.matrices.rewriting import multiplied_out, substituted
from symopt.algebra.matrices.writing import tree_of
from symopt.calculus.matrices.derivatives import Rules, finished
from symopt.calculus.matrices.provisos import provisos
from symopt.calculus.matrices.working import Derivation
from symopt.evidence import Phrase, Result, Step, Unsettled, chain, listed, maths, say, step
from symopt.notation import tree as t
from symopt.notation.matrices.dimensions import Misfit
from symopt.notation.matrices.model import Model
from symopt.notation.matrices.properties import SYMMETRIC
from symopt.notation.tree import Node

By = tuple[str, ...]  # the variables, in the order in which the function is differentiated by them


class Worked(NamedTuple):
    form: Form  # without the names of `let`
    steps: tuple[Step, ...]


@dataclass(frozen=True, kw_only=True)
class MatrixDerivative(Result):
    model: Model = field(repr=False)
    entries: dict[By, Node]
    at: Node | None
    tree: Node
    stated: Phrase
    arrays: Mapping[str, Any] = field(default_factory=dict, repr=False, compare=False)  # numbers for its letters

    @property
    def answer(self) -> Phrase:
        return self.stated


def variable_of(model: Model, name: str) -> Form:
    return form_of(t.Name(name), letters_of(model, free=[name]))


def label(model: Model, by: By, at: Node | None = None) -> Phrase:
    name, variables = t.Name(model.name), [t.Name(each) for each in by]
    applied = model.label if at is None else t.Applied(model.name, (at,))
    order, is_alone = f"^{{{len(by)}}}" if by[1:] else "", model.variables == by[:1] and len({*by}) == 1
    if len({*by}) == 1 and not variable_of(model, by[0]).is_scalar:
        return maths(f"∇{order}#1" if is_alone else f"∇_{{#2}}{order}\\,#1", applied, variables[0])
    if is_alone and len(by) <= 3:
        return maths("#1" + "'" * len(by) + "(#2)", name, at or variables[0])
    below = f"∂#2{order}" if len({*by}) == 1 else " ".join(f"∂#{place + 2}" for place in reversed(range(len(by))))
    return maths(rf"\frac{{∂{order}#1}}{{{below}}}", name, *variables)


@lru_cache(maxsize=256)
def worked_derivative(model: Model, by: By) -> Worked:
    """By one vector it is the gradient, and by it twice the Hessian. Raises `Unsettled`."""
    before, called = worked_derivative(model, by[:-1]) if by[1:] else None, label(model, by)
    found, steps = _shortest(model, by, before.form if before else form_of(model.tree, letters_of(model, free=by)))
    if before:
        steps = before.steps + steps
    elif model.named != model.tree:
        with suppress(Unsettled):
            short, steps = _once(model, by, form_of(model.named, letters_of(model, keeps_names=True, free=by)))
            if tree_of(short) != tree_of(found):
                steps += (step("matrix.names", "Written out, this is:", chain(called, tree_of(found))),)
    if model.has(by[-1], SYMMETRIC):
        free, found = found, finished(substituted(found, {by[-1]: letters_of(model)[by[-1]]}))
        text = "Each entry of #1 was moved alone, as if #1 were any matrix. As it is symmetric:"
        if tree_of(free) != tree_of(found):
            steps += (step("matrix.symmetric", say(text, t.Name(by[-1])), chain(called, tree_of(found))),)
    return Worked(found, (*steps[:-1], steps[-1].establishing(maths("#1 = #2", called, tree_of(found)))))


def _shortest(model: Model, by: By, form: Form) -> Worked:
    """Sums within sums are multiplied out first, where nothing else works or that is much shorter."""
    ways = []
    if _has_nested_sums(tree_of(form)):
        with suppress(Unsettled):
            found, steps = _once(model, by, wide := multiplied_out(form))
            first = step("matrix.expand", "Multiply out, and split the sums:", chain(tree_of(form), tree_of(wide)))
            ways.append(Worked(found, (first, *steps)))
    try:
        direct = _once(model, by, form)
    except Unsettled:
        if not ways:
            raise
        return ways[0]
    return next((each for each in ways if 3 * _size(each.form) < 2 * _size(direct.form)), direct)


def _has_nested_sums(tree: Node) -> bool:
    bodies = (each.body for each in t.walk(tree) if isinstance(each, t.IndexSum))
    return any(isinstance(each, t.IndexSum) for body in bodies for each in t.walk(body))


def _size(form: Form) -> int:
    return len([*t.walk(tree_of(form))])


def _once(model: Model, by: By, form: Form) -> Worked:
    """The last of the differentiations."""
    rules, called = Rules(variable_of(model, by[-1])), label(model, by)
    derivation = Derivation(rules, {*model.names, model.name})
    if not by[1:] or (form.is_scalar and rules.variable.is_scalar):
        return Worked(finished(rules.gradient(form.value)), tuple(derivation.of_value(form.value, called)))
    return Worked(finished(rules.jacobian(form)), tuple(derivation.of_jacobian(form, called)))


def at_point(model: Model, form: Form, at: Node) -> Form:
    (name,), point = model.variables, form_of(at, letters_of(model))
    variable = variable_of(model, name)
    found = substituted(form, {name: point * m.ones(*variable.shape) if point.is_scalar else point})
    if any(scale.has(sp.zoo, sp.nan, sp.I) for _, scale in found.terms):
        raise Unsettled("the formula has no value at the point")
    return finished(found)


def gathered(trees: list[Node], columns: int | None) -> Node:
    """One formula, one for each variable, or with `columns` a matrix of blocks."""
    if len(trees) == 1:
        return trees[0]
    return t.Matrix(tuple(trees), columns) if columns else t.Group(tuple(trees), "()")


def _readable(model: Model, tree: Node) -> Node:
    try:
        model.dimensions.shape(tree)
    except Misfit:
        raise Unsettled("the result takes a matrix entry by entry in a way that has no notation here") from None
    return tree


def derivatives(model: Model, entries: list[By], columns: int | None, at: Node | None = None) -> MatrixDerivative:
    steps, trees, lines, conditions = list[Step](), {}, [], []
    function = form_of(model.tree, letters_of(model))
    for by in entries:
        form, own = worked_derivative(model, by)
        if by[::-1] in trees:
            form = worked_derivative(model, by[::-1]).form.T
            own = (step("matrix.mixed", "The Hessian is symmetric:", chain(label(model, by), tree_of(form))),)
        steps += [each for each in own if each not in steps]
        conditions += provisos(function, by)
        if at is not None:
            if provisos(function, by):
                raise Unsettled("the function has kinks, and the point may be on one")
            at_point(model, function, at)  # which must have a value there
            form = at_point(model, form, at)
            steps.append(step("matrix.at", "Put in the point:", chain(label(model, by, at), tree_of(form))))
        trees[by] = _readable(model, tree_of(form))
        lines.append(maths("#1 = #2", label(model, by, at), trees[by]))
    tree = gathered(list(trees.values()), columns)
    stated = maths("∇^{2}#1 = #2", model.label, tree) if isinstance(tree, t.Matrix) else listed(lines)
    if conditions and at is None:
        where = listed(list(dict.fromkeys(conditions)))
        steps.append(step("matrix.proviso", say("This holds where #1. Elsewhere the rules do not apply.", where)))
        stated = say("#1, where #2", stated, where)
    return MatrixDerivative(model=model, entries=trees, at=at, tree=tree, stated=stated, steps=tuple(steps))

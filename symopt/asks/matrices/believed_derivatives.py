"""A student's own gradient or Hessian, where later answers may follow from it."""

from __future__ import annotations

from dataclasses import dataclass

from symopt.algebra.matrices.forms import Form
from symopt.algebra.matrices.reading import form_of, letters_of
from symopt.algebra.matrices.rewriting import linear_in, multiplied_out
from symopt.asks.beliefs import Belief, Beliefs, Earlier
from symopt.calculus.matrices.derivatives import Rules
from symopt.calculus.matrices.differentiation import By, variable_of, worked_derivative
from symopt.evidence import InputError, Unsettled
from symopt.notation import tree as t
from symopt.notation.matrices.model import Model
from symopt.notation.tree import Node


@dataclass(frozen=True)
class Gradients(Belief):
    entries: tuple[tuple[By, Form | None], ...]  # None where it was right, or cannot be used


@dataclass(frozen=True)
class Hessians(Gradients):
    pass


def belief_in(model: Model, entries: list[By], earlier: Earlier) -> Gradients:
    """A wrong answer that no slip explains is an attempt if it has all the arrays that the right one has."""
    kind, wrong = Gradients if len(entries[0]) == 1 else Hessians, earlier.wrong
    parts = t.children(wrong) if entries[1:] and isinstance(wrong, t.Group | t.Matrix) else [wrong]
    if not isinstance(wrong, Node) or len(parts) != len(entries):
        return kind(tuple((by, None) for by in entries), shows_work=earlier.is_right)
    true = [worked_derivative(model, by).form for by in entries]
    own = [_usable(model, *each) for each in zip(parts, true, strict=True)]
    arrays = {name for form in true for name in form.names} & letters_of(model).keys()
    used = {name for form in own if form for name in form.names}
    if None in own or not (earlier.is_explained or arrays <= used):
        return kind(tuple((by, None) for by in entries))
    is_attempt = earlier.is_explained or bool(arrays - {*model.variables})
    return kind(tuple(zip(entries, own, strict=True)), shows_work=is_attempt, is_sketchy=not is_attempt)


def _usable(model: Model, answer: object, true: Form) -> Form | None:
    """If it has the right shape, and leaves the task as hard as it was."""
    if not isinstance(answer, Node):
        return None
    try:
        own = form_of(model.checked(model.expanded(answer)), letters_of(model))
        own = own.T if own.shape != true.shape and 1 in own.shape else own
        is_as_hard = all(_degree(own, name) == _degree(true, name) for name in model.variables)
    except (InputError, Unsettled):
        return None
    return own if own.shape == true.shape and own.names <= model.names and is_as_hard and not own.is_zero else None


def _degree(form: Form, name: str) -> int:
    """0, 1, or 2 for all that is not linear."""
    if name not in multiplied_out(form).names:
        return 0
    return 1 if linear_in(form, name) else 2


def stated(beliefs: Beliefs, by: By) -> Form | None:
    """What the student last gave for this derivative, if it is wrong and can be used."""
    return {own: form for each in beliefs.every(Gradients) for own, form in each.entries}.get(by)


def believed(model: Model, beliefs: Beliefs, by: By) -> Form | None:
    """That, or if they gave none, the derivative of their own gradient."""
    if any(own == by for each in beliefs.every(Gradients) for own, _ in each.entries) or not by[1:]:
        return stated(beliefs, by)
    before = believed(model, beliefs, by[:-1])
    return before and Rules(variable_of(model, by[-1])).jacobian(before)

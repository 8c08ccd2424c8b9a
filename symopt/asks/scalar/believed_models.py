"""A student's own model of a word problem, where later answers may follow from it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from symopt.asks.beliefs import Belief, Earlier
from symopt.asks.scalar.believed_derivatives import real_formulas
from symopt.asks.scalar.likeness import Likeness, as_hard, leaves_equations, likeness
from symopt.asks.scalar.subject import ScalarFunction
from symopt.evidence import InputError
from symopt.notation import tree as t
from symopt.notation.indexed import written_out
from symopt.notation.tree import Node


@dataclass(frozen=True)
class OwnModel(Belief):
    formula: Node | None = None  # None if it was right, is no attempt at this problem, or makes it easier
    domain: tuple[Node, ...] = ()  # if the student gave one


def belief_in(subject: ScalarFunction, earlier: Earlier) -> OwnModel:
    formula, domain, problem = earlier.wrong, tuple[Node, ...](), subject.problem
    if isinstance(formula, t.Cases) and len(formula.values) == 1:
        domain, formula = formula.conditions, formula.values[0]
    if not isinstance(formula, Node) or not (own := real_formulas(subject, formula, 1)):
        return OwnModel()
    true, variables = [problem.expr], problem.variables
    alike = Likeness.ALIKE if earlier.is_explained else likeness(own, true, variables)
    if alike is Likeness.UNRELATED or not (
        as_hard(own[0], true[0], variables) and leaves_equations(own, true, variables)
    ):
        return OwnModel()
    return OwnModel(formula, domain, shows_work=alike is Likeness.ALIKE, is_sketchy=alike is Likeness.SKETCHY)


def as_modelled(subject: ScalarFunction, model: OwnModel) -> Iterator[ScalarFunction]:
    """On the author's domain, and on the student's, which without one is all that the formula allows."""
    if model.formula is None:
        return
    statement = replace(written_out(subject.statement), formula=model.formula, named=None)
    for domain in dict.fromkeys((statement.domain, model.domain)):
        with suppress(InputError):
            yield ScalarFunction.of(replace(statement, domain=domain))

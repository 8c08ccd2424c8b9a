"""One step of gradient descent or of Newton's method from a point in letters, and the best step size."""

from __future__ import annotations

import math
from dataclasses import dataclass

from symopt.algebra.matrices import forms as m
from symopt.algebra.matrices import operations
from symopt.algebra.matrices.forms import Form
from symopt.algebra.matrices.rewriting import substituted, unindexed
from symopt.algebra.matrices.writing import tree_of
from symopt.caching import cached_property
from symopt.calculus.matrices.derivatives import finished
from symopt.calculus.matrices.differentiation import label, worked_derivative
from symopt.calculus.matrices.optima.composition import is_smooth
from symopt.calculus.matrices.optima.facts import Facts, Level
from symopt.calculus.matrices.optima.missing import Lacking, naming_what_lacks
from symopt.calculus.matrices.optima.quadratics import NotQuadratic, Quadratic, definite_side, definite_step
from symopt.calculus.matrices.optima.results import Stepped
from symopt.calculus.results import or_undecided
from symopt.evidence import Phrase, Step, Unsettled, chain, equation, maths, say, step
from symopt.notation import tree as t
from symopt.notation.matrices.model import Model
from symopt.notation.tree import Node


@dataclass(frozen=True)
class Start:
    model: Model  # of one variable
    point: Node

    @property
    def name(self) -> str:
        return self.model.variables[0]

    @cached_property
    def facts(self) -> Facts:
        return Facts(self.model)

    @property
    def following(self) -> Phrase:
        return maths("#1⁺", t.Name(self.name))

    def at(self, form: Form) -> Form:
        """A number stands for every entry."""
        variable, point = self.facts.form(t.Name(self.name)), self.facts.form(self.point)
        if point == variable:
            return form
        return finished(substituted(form, {self.name: point * m.ones(*variable.shape) if point.is_scalar else point}))

    def derivative(self, order: int) -> tuple[Form, tuple[Step, ...]]:
        """At any point."""
        if self.facts.domain:
            raise Unsettled("a step in letters is taken only where there is no constraint")
        return worked_derivative(self.model, (self.name,) * order)

    def label(self, order: int) -> Phrase:
        return label(self.model, (self.name,) * order, self.point)

    def moved(self, factors: list[Node], slopes: Form) -> Node:
        """Less the factors times the gradient there."""
        here, along = self.at(self.facts.form(t.Name(self.name))), tree_of(self.at(slopes))
        is_negative = isinstance(along, t.Negative)
        along = along.parts[0] if is_negative else along
        parts = [*factors, *(along.factors if isinstance(along, t.Product) else [along])]
        numbers = [value for each in parts if (value := t.rational(each)) is not None]
        scale = [t.number(math.prod(numbers))] if math.prod(numbers) != 1 else []
        move = t.product([*scale, *(each for each in parts if t.rational(each) is None)])
        move = move if is_negative else t.Negative(move)
        return self.model.checked(move if here.is_zero else t.Sum((tree_of(here), move)))


def descended(start: Start, rate: Node, slopes: Form) -> Node:
    return start.moved([rate], slopes)


def by_newton(start: Start, slopes: Form, bends: Form) -> Node:
    there = start.at(bends if bends.is_scalar else unindexed(bends))
    return start.moved([tree_of(operations.inverse(there))], slopes)


@or_undecided
def descent_step(start: Start, rate: Node) -> Stepped:
    slopes, steps = start.derivative(1)
    tree = descended(start, rate, slopes)
    update = maths(
        "#1 - #2 #3", start.point, t.Group((rate,), "()") if isinstance(rate, t.Sum) else rate, start.label(1)
    )
    where = "" if is_smooth(start.model.tree) else ", wherever there is one"
    last = step("descent.step", say("Step against the gradient#1:", where), chain(start.following, update, tree))
    return Stepped(model=start.model, label=start.following, tree=tree, steps=(*steps, last))


def _quadratic(facts: Facts) -> Quadratic:
    if not is_smooth(facts.model.tree) or any(map(facts.varies, facts.requirements(facts.model.tree))):
        raise NotQuadratic
    return Quadratic.of(facts, facts.form(facts.model.tree), facts.model.variables[0])


@or_undecided
def newton_step(start: Start) -> Stepped:
    if not is_smooth(start.model.tree):
        raise Unsettled("Newton's method needs a Hessian at every point, and this function may have a kink")
    slopes, (bends, steps) = start.derivative(1)[0], start.derivative(2)

    def invertible(facts: Facts) -> bool:
        inside = facts.where(*facts.requirements(facts.model.tree))
        if not inside.is_invertible(start.at(bends)):
            raise Lacking(
                "the step needs #1 to be #2", start.label(2), "other than 0" if bends.is_scalar else "invertible"
            )
        return True

    naming_what_lacks(start.facts, invertible)
    tree = by_newton(start, slopes, bends)
    template = r"#1 - \frac{#3}{#2}" if bends.is_scalar else "#1 - #2^{-1} #3"
    update = maths(template, start.point, start.label(2), start.label(1))
    steps += (step("descent.step", "Newton's step is", chain(start.following, update, tree)),)
    try:
        tree = tree_of(_quadratic(start.facts).point)
    except Unsettled:
        return Stepped(model=start.model, label=start.following, tree=tree, steps=steps)
    text = "Multiply out. The start cancels, since on a quadratic one step reaches the stationary point:"
    last = step("descent.cancel", text, equation(start.following, tree))
    return Stepped(model=start.model, label=start.following, tree=tree, steps=(*steps, last))


def along_gradient(start: Start, slopes: Form, bends: Form) -> Node:
    """The best step size on a quadratic."""
    g = start.at(slopes)
    return tree_of(m.scalar(operations.squared_norm(g).value / (g.T * bends * g).value))


def _strictly_convex(facts: Facts) -> Quadratic:
    found = _quadratic(facts)
    if found.variable.columns != 1:
        raise Unsettled("the best step is found for a number or a vector only")
    if definite_side(facts, found.matrix) != 1:
        raise Lacking("the method needs the Hessian #1 to be positive definite", tree_of(found.matrix))
    return found


@or_undecided
def best_step(start: Start, size: Node) -> Stepped:
    slopes, steps = start.derivative(1)
    bends = naming_what_lacks(start.facts, _strictly_convex).matrix
    tree, name = along_gradient(start, slopes, bends), t.Name(start.model.name)
    lead = say(
        "The Hessian is the constant $H = #1$. With $g = #2$, the function along the step is",
        tree_of(bends),
        start.label(1),
    )
    parabola = equation(
        maths("#1(#2 - #3 g)", name, start.point, size),
        maths(r"#1(#2) - #3 gᵀg + \frac{1}{2} #3^{2} gᵀHg", name, start.point, size),
    )
    steps += (
        step("descent.line", lead, parabola),
        definite_step(start.facts, bends, 1, Level.STRICT, t.Name("H")),
        step("descent.vertex", "The parabola is lowest at its vertex:", chain(size, maths(r"\frac{gᵀg}{gᵀHg}"), tree)),
    )
    return Stepped(model=start.model, label=size, tree=tree, steps=steps)

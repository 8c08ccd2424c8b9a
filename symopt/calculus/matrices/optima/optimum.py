"""Stationary points and global optima, by the method that suits the function."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import sympy as sp

from symopt.algebra.matrices import forms as m
from symopt.algebra.matrices import operations
from symopt.algebra.matrices.forms import Form
from symopt.algebra.matrices.rewriting import substituted
from symopt.algebra.matrices.writing import tree_of
from symopt.calculus import results as scalar
from symopt.calculus.matrices.derivatives import gradient
from symopt.calculus.matrices.differentiation import worked_derivative
from symopt.calculus.matrices.optima.affine import spread_over
from symopt.calculus.matrices.optima.constraints import Found, constrained, with_known_signs
from symopt.calculus.matrices.optima.facts import Facts, Level
from symopt.calculus.matrices.optima.lagrange import by_a_multiplier
from symopt.calculus.matrices.optima.median import at_the_median, data_of_median
from symopt.calculus.matrices.optima.missing import Lacking, naming_what_lacks
from symopt.calculus.matrices.optima.quadratics import NotQuadratic, Quadratic, definite_step, tidied
from symopt.calculus.matrices.optima.reduction import Reduction
from symopt.calculus.matrices.optima.results import Classified, Optimum, Point, Stationary
from symopt.calculus.matrices.optima.separable import Separated
from symopt.calculus.matrices.optima.sums import Split
from symopt.calculus.optima.optimum import optimum as scalar_optimum
from symopt.calculus.results import Kind, Reach, Sense, or_undecided
from symopt.calculus.stationary import stationary_points as scalar_points
from symopt.evidence import Step, Undecided, Unsettled, chain, equation, say, step
from symopt.notation import tree as t
from symopt.notation.matrices.model import Model
from symopt.notation.tree import Node
from symopt.reals.problem import Problem

ScalarMethod = Callable[[Problem, Sense], scalar.Optimum | Undecided]


def _is_of_numbers(model: Model) -> bool:
    return not any(model.letters[name].sizes for name in model.variables)


def _listed(found: scalar.Points, tree: Callable[[object], Node]) -> tuple[Point, ...]:
    if found.families:
        raise Unsettled("there are infinitely many such points")
    return tuple(tuple(map(tree, point)) for point in found.points)


def _as_worked(found: scalar.Points, reduction: Reduction) -> tuple[Node, ...]:
    """With the formula for each case, where there are several."""
    values = [each for point in found.points for each in point]
    pieces = [piece for each in values for call in each.atoms(sp.Max, sp.Min) for piece in call.args]
    return tuple(map(reduction.tree, [*values, *pieces]))


def _require_everywhere(facts: Facts) -> None:
    if not facts.proves(*filter(facts.varies, facts.requirements(facts.model.tree))):
        raise NotQuadratic


class _Eliminated:
    """The point where the gradient of a quadratic is 0, found for one variable at a time, the numbers first."""

    def __init__(self, facts: Facts, function: Node) -> None:
        _require_everywhere(facts)
        model, rest = facts.model, facts.form(function)
        self.facts, self.stages, self.is_own = facts, list[Quadratic](), function == model.tree
        for name in sorted(model.variables, key=lambda name: len(model.letters[name].sizes)):
            if self.stages:
                rest = substituted(rest, {self.stages[-1].name: self.stages[-1].point})
            self.stages.append(Quadratic.of(facts, rest, name))
            whole = Quadratic.of(facts, facts.form(function), name) if self.stages[1:] else self.stages[0]
            if (whole.matrix.names | self.stages[-1].matrix.names) & {*model.variables}:
                raise NotQuadratic

    @property
    def side(self) -> int:
        sides = {stage.side for stage in self.stages}
        return sides.pop() if len(sides) == 1 else 0

    @property
    def point(self) -> Point:
        found: dict[str, Form] = {}
        for stage in reversed(self.stages):
            found[stage.name] = substituted(stage.point, found) if found else stage.point
        return tuple(tree_of(found[name]) for name in self.facts.model.variables)

    def slope_steps(self, stage: Quadratic) -> tuple[Node, list[Step]]:
        if self.is_own and stage is self.stages[0]:
            found, steps = worked_derivative(self.facts.model, (stage.name,))
            return tree_of(found), list(steps)
        slopes = tree_of(gradient(stage.function, stage.variable))
        lead = "The gradient of #2 in #1 is" if stage is self.stages[0] else "Put this in. The gradient in #1 is then"
        return slopes, [
            step("quadratic.gradient", say(lead, t.Name(stage.name), tree_of(stage.function)), chain(slopes))
        ]

    def steps(self) -> list[Step]:
        found: list[Step] = []
        for stage in self.stages:
            slopes, steps = self.slope_steps(stage)
            found += steps + stage.solving_steps(slopes)
        return found


def _level_entries(separated: Separated) -> tuple[Stationary, Kind | None]:
    """The point is of the kind that each of its entries is."""
    found = separated.reduction.settled(scalar_points.classify(separated.reduction.problem))
    if len(points := _listed(found, separated.vector)) > 1:
        raise Unsettled("each entry has several stationary values")
    steps = (separated.first_step, *separated.reduction.steps(found.steps))
    model, worked = separated.facts.model, _as_worked(found, separated.reduction)
    return Stationary(model=model, points=points, as_worked=worked, steps=steps), next(iter(found.kinds), None)


def _level_points(facts: Facts) -> tuple[Stationary, Kind | None]:
    """With the kind of the point, where that is known."""
    model = facts.model
    if facts.domain:
        raise Unsettled("stationary points in vectors are found only where there is no constraint")
    try:
        found = _Eliminated(facts, model.tree)
    except NotQuadratic:
        return _level_entries(Separated.of(facts, ()))
    first = found.stages[0]
    if first.matrix.is_zero and facts.level(operations.squared_norm(first.constant).value) is Level.STRICT:
        steps = (*found.slope_steps(first)[1], step("quadratic.none", "This is never 0."))
        return Stationary(model=model, steps=steps), None
    kind = {1: Kind.MINIMUM, -1: Kind.MAXIMUM}.get(found.side)
    return Stationary(model=model, points=(found.point,), steps=tuple(found.steps())), kind


@or_undecided
def stationary(model: Model) -> Stationary:
    facts = Facts(model)
    if not _is_of_numbers(model):
        return naming_what_lacks(facts, _level_points)[0]
    split = Split.of(facts)
    found = split.settled(scalar_points.stationary_points(split.reduction.problem))
    points, steps = _listed(found, split.reduction.tree), tuple(split.steps(found.steps))
    return Stationary(model=model, points=points, as_worked=_as_worked(found, split.short), steps=steps)


def _classified(facts: Facts) -> Classified:
    found, kind = _level_points(facts)
    if not found.points:
        return Classified(model=facts.model, steps=found.steps)
    if kind is None:
        raise Lacking("the kind of the point depends on whether the Hessian is definite")
    if found.steps[0].rule == "sums.separate":
        return Classified(model=facts.model, points=found.points, kind=kind, steps=found.steps)
    side, word = ("positive", "convex") if kind is Kind.MINIMUM else ("negative", "concave")
    text = say(
        "The Hessian is #1 definite, so #2 is strictly #3, and this point is #4.",
        side,
        t.Name(facts.model.name),
        word,
        kind.described,
    )
    return Classified(model=facts.model, points=found.points, kind=kind, steps=(*found.steps, step("kind.test", text)))


@or_undecided
def classify(model: Model) -> Classified:
    facts = Facts(model)
    if not _is_of_numbers(model):
        return naming_what_lacks(facts, _classified)
    split = Split.of(facts)
    found = split.settled(scalar_points.classify(split.reduction.problem))
    points, kind = _listed(found, split.reduction.tree), next(iter(found.kinds), None)
    if len({*found.kinds}) > 1:
        raise Unsettled("there are stationary points of several kinds")
    return Classified(model=model, points=points, kind=kind, steps=tuple(split.steps(found.steps)))


@or_undecided
def optimum(model: Model, sense: Sense, of_numbers: ScalarMethod = scalar_optimum) -> Optimum:
    facts = Facts(model)
    if _is_of_numbers(model):
        name = data_of_median(facts, sense)
        return at_the_median(facts, name, sense) if name else _of_split(Split.of(facts), sense, of_numbers)
    try:
        return naming_what_lacks(facts, lambda each: _of_quadratic(each, sense))
    except Unsettled as error:
        others: tuple[Callable[[], Optimum], ...] = (
            lambda: _of_entries(Separated.of(facts, facts.domain), sense, of_numbers),
            lambda: _of_found(model, sense, by_a_multiplier(facts, sense)),
        )
        reasons = [error]
        for method in others:
            try:
                return method()
            except Unsettled as other:
                reasons.append(other)
        raise next((each for each in reasons if not isinstance(each, NotQuadratic)), error) from None


def _of_found(model: Model, sense: Sense, found: Found, before: Sequence[Step] = ()) -> Optimum:
    return _valued(model, sense, ((tree_of(found.point),),), tree_of(found.value), [*before, *found.steps])


def _valued(model: Model, sense: Sense, points: tuple[Point, ...], value: Node, steps: Sequence[Step]) -> Optimum:
    last = step("optimum.value", "The value there is", equation(model.label, value))
    kept = (each for each in steps if each.rule != last.rule)
    return Optimum(model=model, sense=sense, points=points, value=value, steps=(*kept, last))


def _without_optimum(
    model: Model, found: scalar.Optimum, value: Callable[[object], Node], steps: list[Step]
) -> Optimum:
    if found.outcome is Reach.INFEASIBLE:
        raise Unsettled("the domain is empty")
    bound = value(found.value) if found.outcome is Reach.NOT_ATTAINED else None
    return Optimum(model=model, sense=found.sense, outcome=found.outcome, value=bound, steps=tuple(steps))


def _of_split(split: Split, sense: Sense, method: ScalarMethod) -> Optimum:
    model, reduction = split.facts.model, split.reduction
    found = split.settled(method(reduction.problem, sense))
    if found.outcome is not Reach.ATTAINED:
        return _without_optimum(model, found, reduction.tree, split.steps(found.steps))
    best = _valued(model, sense, _listed(found, reduction.tree), split.value(found.value), split.steps(found.steps))
    return replace(best, as_worked=_as_worked(found, split.short))


def _of_entries(separated: Separated, sense: Sense, method: ScalarMethod) -> Optimum:
    model, reduction = separated.facts.model, separated.reduction
    found = reduction.settled(method(reduction.problem, sense))
    steps = [separated.first_step, *reduction.steps(found.steps)]
    if found.outcome is not Reach.ATTAINED:
        return _without_optimum(model, found, separated.total, steps)
    if len(points := _listed(found, separated.vector)) > 1:
        raise Unsettled("each entry has several best values")
    best = _valued(model, sense, points, separated.total(found.value), steps)
    return replace(best, as_worked=_as_worked(found, reduction))


def _peeled(node: Node, facts: Facts) -> tuple[Node, Callable[[Node], Node]] | None:
    """What a strictly increasing function is applied to, and that function."""
    inner: Node
    match node:
        case t.Norm(_, "2" | "F"):
            return t.Power(node, t.TWO), t.Root
        case t.Power(t.Norm(_, "2" | "F") as of, power) if power != t.TWO and (t.rational(power) or 0) > 0:
            inner = of
        case t.Root(of) | t.Power(t.E, of) | t.Call("ln" | "exp", (of,)):
            inner = of
        case t.Sum(terms) if len(own := [*filter(facts.varies, terms)]) == 1:
            inner = own[0]
        case t.Product() | t.Quotient() if (spread := spread_over(node, facts)) and all(
            (form := facts.form(each)).is_scalar and facts.sign(form.value) > 0 for each in spread[1]
        ):
            inner = spread[0]
        case _:
            return None
    core, outer = _peeled(inner, facts) or (inner, lambda value: value)
    return core, lambda value: t.map_children(node, lambda part: outer(value) if part == inner else part)


def _of_quadratic(facts: Facts, sense: Sense) -> Optimum:
    model = facts.model
    try:
        return _of_plain_quadratic(facts, model.tree, sense)
    except NotQuadratic:
        if not (peeled := _peeled(model.tree, facts)):
            raise
    core, outer = peeled
    found = _of_plain_quadratic(facts, core, sense)
    if found.value is None:
        raise NotQuadratic
    text = say(
        "#1 is a strictly increasing function of #2, so the two have the same #3s.",
        t.Name(model.name),
        core,
        sense.optimizer,
    )
    value = tree_of(tidied(m.scalar(with_known_signs(facts, facts.form(outer(found.value)).value))))
    return _valued(model, sense, found.points, value, [step("optimum.monotone", text), *found.steps])


def _of_plain_quadratic(facts: Facts, function: Node, sense: Sense) -> Optimum:
    model, found = facts.model, _Eliminated(facts, function)
    first, name = found.stages[0], t.Name(model.name) if function == model.tree else function
    if facts.domain:
        if facts.domain[1:] or found.stages[1:]:
            raise Unsettled("in vectors, the methods take one constraint on one vector")
        best = constrained(first, facts.domain[0], sense)
        steps = found.slope_steps(first)[1] if any(each.rule == "optimum.lagrange" for each in best.steps) else []
        return _of_found(model, sense, best, steps)
    if found.side == sense.sign:
        reason = "The Hessian is #1 definite, so #2 is strictly #3, and this point is its one global #4."
        why = say(reason, "positive" if sense.sign > 0 else "negative", name, sense.convex, sense.optimizer)
        return _valued(
            model, sense, (found.point,), tree_of(found.stages[-1].value), [*found.steps(), step("optimum.convex", why)]
        )
    slopes = found.slope_steps(first)[1]
    if first.side == -sense.sign:
        steps = [*slopes, definite_step(facts, first.matrix, first.side, Level.STRICT)]
        text = say("That is the Hessian, so along every line #1 is a parabola that is unbounded #2.", name, sense.below)
    elif first.matrix.is_zero and facts.level(operations.squared_norm(first.constant).value) is Level.STRICT:
        steps, text = slopes, say("This is constant and not 0, so along it #1 is unbounded #2.", name, sense.below)
    else:
        wanted = "positive" if sense.sign > 0 else "negative"
        raise Lacking(
            "there is exactly one #1 only if #2 is #3 definite",
            sense.optimizer,
            tree_of(found.stages[-1].matrix),
            wanted,
        )
    return Optimum(model=model, sense=sense, outcome=Reach.UNBOUNDED, steps=(*steps, step("optimum.unbounded", text)))


def is_at_a_level_point(found: Optimum) -> bool:
    """Whether setting the gradient to 0 is what finds it."""
    level = stationary(found.model)
    return isinstance(level, Stationary) and bool(found.points) and {*found.points} <= {*level.points}

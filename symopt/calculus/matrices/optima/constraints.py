"""A linear or quadratic function of a vector under one constraint: equations, a half-space, a ball or a sphere."""

from __future__ import annotations

from dataclasses import dataclass

import sympy as sp
from sympy import Expr

from symopt.algebra.matrices import forms as m
from symopt.algebra.matrices import operations
from symopt.algebra.matrices.forms import Form
from symopt.algebra.matrices.rewriting import collected, linear_in, multiplied_out, same, substituted, unindexed
from symopt.algebra.matrices.writing import tree_of, value_tree
from symopt.calculus.matrices.optima.facts import Facts, Level
from symopt.calculus.matrices.optima.missing import Lacking
from symopt.calculus.matrices.optima.quadratics import Quadratic, tidied
from symopt.calculus.results import Sense
from symopt.evidence import Step, Unsettled, chain, equation, maths, say, step
from symopt.notation import tree as t
from symopt.notation.names import unused
from symopt.notation.symbolic import extremum
from symopt.notation.tree import Node
from symopt.reals.domains import relation


@dataclass(frozen=True)
class Found:
    point: Form
    value: Form
    steps: list[Step]


def constrained(goal: Quadratic, condition: Node, sense: Sense) -> Found:
    facts = goal.facts
    if not isinstance(condition, t.Relation) or condition.signs[0] not in ("=", "<=", ">="):
        raise Unsettled("no method here takes the constraint #1", condition)
    (low, high), is_equation = condition.members, condition.signs == ("=",)
    if condition.signs == (">=",) or (is_equation and not facts.varies(low)):
        low, high = high, low
    if isinstance(low, t.Norm) and low.order in ("2", "F") and not facts.varies(high):
        if not facts.proves(relation(high, ">")):
            raise Lacking("the radius #1 must be positive", high)
        low, high = t.Power(low, t.TWO), t.Power(high, t.TWO)
    excess = facts.form(t.difference(low, high))
    if excess.columns == 1 and goal.variable.columns == 1 and (linear := linear_in(unindexed(excess), goal.name)):
        if is_equation or excess.is_scalar:
            return _on_a_flat(goal, linear[0], -linear[1], is_equation, sense)
    elif excess.is_scalar and goal.variable.columns == 1:
        return _on_a_ball(goal, Quadratic.of(facts, excess, goal.name), is_equation, sense)
    raise Unsettled("no method here takes the constraint #1", condition)


def _require_curved(goal: Quadratic, sense: Sense) -> None:
    if goal.side != sense.sign:
        raise Lacking("the method needs the function to be strictly #1", sense.convex)


def _on_a_flat(goal: Quadratic, rows: Form, target: Form, is_equation: bool, sense: Sense) -> Found:
    """Where `rows · variable` equals the target, or is at most the target."""
    facts, variable = goal.facts, goal.variable
    _require_curved(goal, sense)
    scale = goal.matrix.as_term[1]
    direction = operations.inverse(goal.matrix.scaled(1 / scale)) * rows.T
    gram = rows * direction
    if not facts.is_invertible(gram):
        raise Lacking("the method needs #1 to be #2", tree_of(gram), "other than 0" if gram.is_scalar else "invertible")
    shortfall = collected(tidied(multiplied_out(target - rows * goal.point)))
    name = unused("mu nu lambda", {*facts.model.names})
    multiplier, weights = (
        m.letter(name, rows.rows) if rows.rows != 1 else facts.form(t.Name(name)),
        operations.inverse(gram),
    )
    if not is_equation:
        shortfall = m.scalar(_at_most_zero(facts, shortfall.value))
    found = tidied(weights * shortfall)
    point = goal.point + direction * found
    value = goal.value + (shortfall.T * found).scaled(scale / 2)
    text = "At a point where the gradient is a combination of the constraint's, with the multiplier #1,"
    slopes = goal.matrix * variable + goal.constant
    steps = [
        step(
            "optimum.lagrange",
            say(text, t.Name(name)),
            equation(tree_of(slopes), tree_of((rows.T * multiplier).scaled(scale))),
            equation(tree_of(variable), tree_of(goal.point + direction * multiplier)),
        )
    ]
    met = equation(tree_of(tidied(rows * goal.point) + gram * multiplier), tree_of(target))
    if is_equation:
        steps.append(
            step("constraint.multiplier", "Put this into the constraint:", met, equation(t.Name(name), tree_of(found)))
        )
    else:
        text = "If #1 meets the constraint, then $#2 = 0$. Otherwise the constraint holds with equality. Together:"
        lead = say(text, tree_of(goal.point), t.Name(name))
        steps.append(step("constraint.multiplier", lead, equation(t.Name(name), tree_of(found))))
    text = "The function is strictly #1 and the constraint is linear, so this gives the one #2:"
    last = step("optimum.convex", say(text, sense.convex, sense.optimizer), equation(tree_of(variable), tree_of(point)))
    return Found(point, tidied(value), [*goal.why_definite, *steps, last])


def _at_most_zero(facts: Facts, value: Expr) -> Expr:
    side = facts.sign(value, Level.WEAK)
    return {1: sp.S.Zero, -1: value}.get(side, -extremum(sp.Max, [sp.S.Zero, -value]))


def with_known_signs(facts: Facts, value: Expr) -> Expr:
    """Without the absolute values that the assumptions make needless."""
    return value.replace(sp.Abs, lambda inside: (facts.sign(inside, Level.WEAK) * inside) or sp.Abs(inside))


def _root(facts: Facts, square: Expr) -> Expr:
    return with_known_signs(facts, sp.sqrt(square))


def _on_a_ball(goal: Quadratic, ball: Quadratic, is_sphere: bool, sense: Sense) -> Found:
    """With z measured from a centre, z^T M z is the square of the radius, or at most that."""
    facts = goal.facts
    if ball.side != 1:
        raise Lacking("the method needs the constraint to describe a ball or an ellipsoid")
    metric, centre = tidied(ball.matrix.scaled(sp.S.Half)), ball.point
    if facts.level(square := -ball.value.value) < Level.STRICT:
        raise Lacking("the square of the radius, #1, must be positive", value_tree(square))
    bend = sp.S.Zero if goal.matrix.is_zero else goal.matrix.terms[0][1] / metric.terms[0][1]
    if not same(goal.matrix, metric.scaled(bend)):
        raise Unsettled("on a ball, a quadratic has no formula for its optimum unless its level sets are balls too")
    slope = collected(tidied(multiplied_out(goal.matrix * centre + goal.constant)))
    scale = slope.as_term[1] if not slope.is_zero and slope.as_term[1].is_number else sp.S.One
    bare, radius = slope.scaled(1 / scale), _root(facts, square)
    direction = operations.inverse(metric) * bare
    length = sp.sqrt((bare.T * direction).value)
    if not is_sphere and facts.sign(bend) == sense.sign:
        return _projected(
            goal, ball, direction.scaled(-sp.sign(scale / facts.sign(bend))), length, abs(scale / bend), radius, sense
        )
    if not is_sphere and not facts.level(-sense.sign * bend):
        raise Lacking("the answer depends on the sign of #1", value_tree(bend))
    if slope.is_zero:
        raise Unsettled("every point of the boundary is a #1, so no one formula gives it", sense.optimizer)
    if facts.level(length**2) < Level.STRICT:
        raise Lacking("there is one #1 only if #2 is not 0", sense.optimizer, tree_of(bare))
    side = -sense.sign * sp.sign(scale)
    point = centre + direction * (side * radius / length)
    at_centre = substituted(goal.function, {goal.name: centre}).value
    value = tidied(m.scalar(at_centre + bend * square / 2 - sense.sign * abs(scale) * radius * length))
    away = goal.variable - centre
    steps = []
    if not goal.matrix.is_zero:
        split = m.scalar(at_centre) + slope.T * away + (away.T * metric * away).scaled(bend / 2)
        text = "About the centre, the last term is #1 on the boundary#2:"
        inside = "" if is_sphere else ", and no better inside"
        steps.append(
            step(
                "constraint.centre",
                say(text, value_tree(bend * square / 2), inside),
                chain(facts.model.label, tree_of(split)),
            )
        )
    size = sp.sqrt((away.T * metric * away).value)
    line = maths(
        "#1 ≤ #2 ≤ #3", t.Call("abs", (tree_of(bare.T * away),)), value_tree(length * size), value_tree(length * radius)
    )
    inner = say(" for the inner product that #1 defines", tree_of(metric)) if metric.terms[0][0] else ""
    text = "By the Cauchy–Schwarz inequality#4, #1. Both are equalities only on the boundary, with #2 parallel to #3."
    steps.append(step("constraint.cauchy", say(text, line, tree_of(away), tree_of(direction), inner)))
    lead = say("Of those two points, the #1 is", sense.optimizer)
    return Found(point, value, [*steps, step("optimum.best", lead, equation(tree_of(goal.variable), tree_of(point)))])


def _projected(
    goal: Quadratic, ball: Quadratic, towards: Form, length: Expr, scale: Expr, radius: Expr, sense: Sense
) -> Found:
    """The free optimum is the centre plus `scale · towards`, and `length` is that of `towards`."""
    facts = goal.facts
    scale = _root(facts, scale**2)
    distance = scale * length
    side = facts.sign(distance**2 - radius**2, Level.WEAK) or facts.sign(distance - radius, Level.WEAK)
    reach = {1: distance, -1: radius}.get(side, extremum(sp.Max, [radius, distance]))
    point = ball.point + towards * (scale * radius / reach)
    bend = goal.matrix.terms[0][1] / ball.matrix.terms[0][1]
    value = m.scalar(goal.value.value + bend * (reach - radius) ** 2)
    first = "Without the constraint the #1 is #2, and the function gets worse with the distance from that point."
    second = (
        "It lies at the distance #1 from the centre. If that is at most #2, it is the answer. Otherwise, by the "
        "triangle inequality, the nearest point is where the segment from the centre to it leaves the ball. So"
    )
    steps = [
        step("constraint.free", say(first, sense.optimizer, tree_of(goal.point))),
        step(
            "constraint.nearest",
            say(second, value_tree(distance), value_tree(radius)),
            equation(tree_of(goal.variable), tree_of(point)),
        ),
    ]
    return Found(point, value, steps)

"""A point at which two formulas differ, in words."""

from __future__ import annotations

from flint import arb, fmpq

from symopt.evidence import Phrase, Refuted, listed, maths, say
from symopt.notation import tree as t
from symopt.notation.tree import Node
from symopt.reals.bounds import balls
from symopt.reals.bounds.balls import Point, Uncertain, Undefined, Value


def of_formulas(answer: Node, key: Node, point: Point, bits: int) -> Refuted:
    should = balls.enclose(key, point=point)
    try:
        return of_values(balls.enclose(answer, bits, point), should, point)
    except Uncertain:
        return Refuted(witness=say("#1yours is not #2", at(point), _shown(should)))
    except Undefined:
        return Refuted(witness=say("#1yours has no real value; it should be #2", at(point), _shown(should)))


def of_values(yours: Value, should: Value, point: Point) -> Refuted:
    given, true = _shown(yours), _shown(should)
    if given == true:
        return Refuted(witness=say("#1both are about #2, but they differ in later digits", at(point), true))
    return Refuted(witness=say("#1yours is #2; it should be #3", at(point), given, true))


def at(point: Point) -> Phrase:
    coordinates = [maths("#1 = #2", t.Name(name), _shown(x)) for name, x in point.items()]
    if not coordinates:
        return say("")
    return say("at #1 ", listed(coordinates, ", ") if coordinates[1:] else coordinates[0])


def _shown(value: Value) -> Node | str:
    if isinstance(value, fmpq) and value.height_bits() < 30 and value.q < 10_000:
        return t.number(balls.fraction(value))
    ball = arb(value)
    if ball.rel_accuracy_bits() > 40:
        return balls.decimal(ball, 10)
    if abs(value) < 1e-100:
        return "0"
    return f"between {balls.decimal(ball.lower(), 3)} and {balls.decimal(ball.upper(), 3)}"

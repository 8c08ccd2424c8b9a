"""Inequalities in one variable as intervals."""

from __future__ import annotations

from dataclasses import replace

from symopt.evidence import InputError, Unsettled
from symopt.grading import numbers
from symopt.grading.answers import (
    Places,
    Range,
)
from symopt.grading.questions import Question
from symopt.grading.reading import values
from symopt.notation import tree as t
from symopt.notation.tree import Node
from symopt.reals import domains

EVERYTHING = Range(domains.MINUS_INFINITY, t.INFINITY, False, False)
COUNTERS = set("jklmn")
MOST_DEGREE = 100  # a fractional power p/q counts as p times q
_FLIPPED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


def checked(relation: Node) -> list[Node]:
    """A student's relation as conditions between two formulas."""
    try:
        conditions = [domains.spelt_out(each) for each in domains.stated(relation)]
    except InputError:
        raise Unsettled("#1 could not be understood as an equation or an inequality", relation) from None
    powers = (
        t.rational(each.exponent) for each in t.walk(relation) if isinstance(each, t.Power) and t.names(each.base)
    )
    if any(
        power and power.denominator > 1 and abs(power.numerator) * power.denominator > MOST_DEGREE for power in powers
    ):
        raise Unsettled("#1 has a power that is too hard to solve for", relation)
    return [t.map_children(each, values.formula) if isinstance(each, t.Relation) else each for each in conditions]


def solved(conditions: list[Node], x: Node, question: Question) -> Places:
    match conditions:
        case [t.Relation((a, b), ("!=",))] if (
            a == x and len(own := t.names(b) - question.names) == 1 and own <= COUNTERS
        ):
            return Places(ranges=(_between_members(b, own.pop(), question),))
    found = EVERYTHING
    for condition in conditions:
        match condition:
            case t.Relation((a, b), (sign,)) if (
                sign in _FLIPPED and x in (a, b) and x not in t.walk(b if a == x else a)
            ):
                found = _narrowed(found, *((b, sign) if a == x else (a, _FLIPPED[sign])), question)
            case _:
                from symopt.grading.reading.solving import on_a_line

                return on_a_line(conditions, x)
    order = numbers.order(found.low, found.high, question.where)
    return Places(ranges=(found,) if order < 0 or (order == 0 and found.has_low and found.has_high) else ())


def _between_members(member: Node, counter: str, question: Question) -> Range:
    """`x != k pi` holds between one member and the next."""
    following = t.substitute(member, {counter: t.Sum((t.Name(counter), t.ONE))})
    low, high = (member, following)[:: numbers.order(following, member, question.where) or 1]
    return Range(low, high, False, False)


def _narrowed(found: Range, end: Node, sign: str, question: Question) -> Range:
    if sign[0] == ">":
        change = numbers.order(end, found.low, question.where)
        return replace(found, low=end, has_low=sign == ">=") if change > 0 or (change == 0 and sign == ">") else found
    change = numbers.order(end, found.high, question.where)
    return replace(found, high=end, has_high=sign == "<=") if change < 0 or (change == 0 and sign == "<") else found


def is_unsolved(answer: Node, question: Question) -> bool:
    """Whether its last inequality holds the variable in a formula other than x, |x| or |x - a|."""
    relations = [
        each for each in t.walk(values.items(answer, ("line", "where", ","))[-1]) if isinstance(each, t.Relation)
    ]
    x = t.Name(question.variables[0])

    def is_bare(side: Node) -> bool:
        match side:
            case t.Call("abs", (t.Sum((first, shift)),)):
                return first == x and x.name not in t.names(shift)
        return side in (x, t.Call("abs", (x,))) or x.name not in t.names(side)

    return not all(is_bare(side) for each in relations for side in each.members)

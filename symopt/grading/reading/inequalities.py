"""Inequalities in one variable as intervals."""

from __future__ import annotations

import itertools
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
from symopt.reals.compare.equality import agrees

EVERYTHING = Range(t.MINUS_INFINITY, t.INFINITY, False, False)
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
    if families := _excluded_families(conditions, x, question):
        return Places(ranges=_between_members(families, question))
    found = EVERYTHING
    for condition in conditions:
        match condition:
            case t.Relation((a, b), (sign,)) if (
                sign in _FLIPPED and x in (a, b) and x not in t.walk(b if a == x else a)
            ):
                found = _narrowed(found, *((b, sign) if a == x else (a, _FLIPPED[sign])), question)
            case _:
                from symopt.grading.reading.solving import on_a_line

                return on_a_line(conditions, x, question.where)
    order = numbers.stated_order(found.low, found.high, question.where)
    return Places(ranges=(found,) if order < 0 or (order == 0 and found.has_low and found.has_high) else ())


def _excluded_families(conditions: list[Node], x: Node, question: Question) -> list[Node]:
    """Those of `x != k pi, x != 1 + k pi`, if that is all that the conditions say."""
    sides = [each.members for each in conditions if isinstance(each, t.Relation) and each.signs == ("!=",)]
    letters = {frozenset(t.names(right) - question.names) for _, right in sides}
    has_one_counter = len(letters) == 1 and len(own := letters.pop()) == 1 and own <= COUNTERS
    is_all = len(sides) == len(conditions) and all(left == x for left, _ in sides)
    return [right for _, right in sides] if has_one_counter and is_all else []


def _between_members(families: list[Node], question: Question) -> tuple[Range, ...]:
    """The gaps that families with the same step leave, from a member of the first to its next."""
    (counter,), first = t.names(families[0]) - question.names, families[0]

    def moved(family: Node, turns: int) -> Node:
        return t.substitute(family, {counter: t.Sum((t.Name(counter), t.number(turns)))})

    start, end = (first, moved(first, 1))[:: numbers.order(moved(first, 1), first, question.where) or 1]
    step, inner = t.difference(end, start), {}
    for family in families[1:]:
        turns = numbers.approximate(t.substitute(t.Quotient(t.difference(family, start), step), {counter: t.ZERO}))
        if turns is None or not agrees(
            t.difference(moved(family, 1), family), t.difference(moved(first, 1), first), question.where
        ):
            raise Unsettled("the families #1 and #2 could not be put in order", first, family)
        if share := round(turns, 20) % 1:
            inner[share] = t.difference(family, t.Product((t.number(round(turns, 20) // 1), step)))
    ends = [start, *(inner[share] for share in sorted(inner)), end]
    return tuple(Range(low, high, False, False) for low, high in itertools.pairwise(ends))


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

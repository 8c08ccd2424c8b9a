"""Naming the mistake behind a wrong answer, and finding the first line of working that does not follow."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import replace

from symopt.evidence import InputError, Phrase, Refuted, Unsettled, listed, say
from symopt.grading import comparison, numbers
from symopt.grading.answers import (
    Misshapen,
    Places,
    Value,
)
from symopt.grading.keys import Key, Mistake
from symopt.grading.questions import SETS, Shape
from symopt.grading.reading import values
from symopt.grading.reading.meanings import value_of
from symopt.notation import tree as t
from symopt.notation.tree import Node
from symopt.reals.compare import sampling

MOST_STEPS = 12


def mistakes(answer: Value, key: Key) -> list[Mistake]:
    """Each reproduces the student's answer. One code is given once."""
    found: dict[str, Mistake] = {}
    for mistake in itertools.chain(key.mistakes() if key.mistakes else (), _general(answer, key)):
        if mistake.code not in found and comparison.matches(answer, mistake.value, key):
            found[mistake.code] = mistake
    return list(found.values())


def _general(answer: Value, key: Key) -> Iterator[Mistake]:
    expected, swapped, flipped = key.value, say("the components are out of order"), say("the sign is wrong")
    if isinstance(expected, Places) and expected.is_finite and expected.points:
        yield Mistake("sign", Places(tuple(tuple(map(t.Negative, point)) for point in expected.points)), flipped)
        if len(expected.points[0]) > 1:
            yield Mistake("swapped", Places(tuple(point[::-1] for point in expected.points)), swapped)
    if (
        not isinstance(expected, Node)
        or not isinstance(answer, Node)
        or isinstance(answer, t.Matrix) != isinstance(expected, t.Matrix)
    ):
        return
    if isinstance(expected, t.Matrix):
        orders = (
            itertools.permutations(expected.entries)
            if expected.columns == 1 and len(expected.entries) <= 4
            else [expected.entries[::-1]]
        )
        yield from (
            Mistake("swapped", replace(expected, entries=entries), swapped)
            for entries in orders
            if entries != expected.entries
        )
    yours, keys = (each.entries if isinstance(each, t.Matrix) else (each,) for each in (answer, expected))
    point = next(sampling.base_points(sorted(t.names(answer) | t.names(expected))))
    ratios = (numbers.approximate(t.Quotient(a, b), point) for a, b in zip(yours, keys, strict=False))
    ratio = next(filter(None, ratios), None)
    factor = ratio and ratio.limit_denominator(200)
    if (
        ratio
        and factor
        and factor != 1
        and abs(ratio - factor) < 1e-20
        and (factor == -1 or t.names(expected) or len(keys) > 1)
    ):
        scaled = tuple(t.Product((t.number(factor), each)) for each in keys)
        value = replace(expected, entries=scaled) if isinstance(expected, t.Matrix) else scaled[0]
        yield (
            Mistake("sign", value, flipped)
            if factor == -1
            else Mistake("constant-factor", value, say("it is off by a constant factor"))
        )


def stray_names(answer: Value, key: Key) -> Phrase | None:
    trees = (
        [answer]
        if isinstance(answer, Node)
        else [c for point in (*answer.points, *(each.point for each in answer.curves)) for c in point]
        if isinstance(answer, Places)
        else []
    )
    stray = sorted({name for tree in trees for name in t.names(tree)} - key.question.names)
    return say("this exercise has no #1", listed([*map(t.Name, stray)], " or ")) if stray else None


def broken_step(node: Node, key: Key) -> Phrase | None:
    """In `a = b = c`, or in the lines of an equation being solved."""
    if not isinstance(node, t.Relation | t.Joined):
        return None
    lines = [_without_label(line) for line in values.lines(node)[:MOST_STEPS]]
    is_solving = key.question.shape in (*SETS, Shape.EQUATION)
    judge = replace(key, question=replace(key.question, shape=Shape.EQUATION), digits=None) if is_solving else key
    for before, after in _equations(lines, key) if is_solving else _links(lines):
        try:
            found = comparison.compare(
                value_of(after, judge.question), judge.expecting(value_of(before, judge.question)), False
            )
        except (Misshapen, Unsettled, InputError):
            continue
        if isinstance(found, Refuted):
            return say("#1 does not follow from #2", after, before)
    return None


def _equations(lines: list[Node], key: Key) -> list[tuple[Node, Node]]:
    """Lines that should have the same solutions. Solving one factor at a time is no such series."""
    options = [values.items(line, ("or", ",") if len(key.question.variables) == 1 else ("or",)) for line in lines]
    if len(lines) < 2 or len(key.question.variables) != 1 and key.question.shape is not Shape.EQUATION:
        return []
    if not all(values.is_chain(each) and t.names(each) <= key.question.names for own in options for each in own):
        return []
    is_solved = [all(isinstance(t.children(each)[0], t.Name) for each in own) for own in options]
    if key.question.shape in SETS and (
        any(is_solved[:-1]) or key.digits or key.places.ranges or key.places.progressions
    ):
        return []
    return list(itertools.pairwise(t.Joined(tuple(own), "or") for own in options))


def _links(lines: list[Node]) -> Iterator[tuple[Node, Node]]:
    """Neighbours in the last chain. A formula that is set equal to a number is an equation, and not a step."""
    chain = lines[-1]
    if isinstance(chain, t.Relation) and values.is_chain(chain):
        for before, sign, after in list(zip(chain.members, chain.signs, chain.members[1:], strict=False))[:MOST_STEPS]:
            is_name = isinstance(before, t.Label | t.Name) or isinstance(after, t.Name)
            if sign == "=" and not is_name and t.names(before) == t.names(after):
                yield before, after


def _without_label(line: Node) -> Node:
    if isinstance(line, t.Relation) and isinstance(line.members[0], t.Label) and len(line.members) > 2:
        return t.Relation(line.members[1:], line.signs[1:])
    return line

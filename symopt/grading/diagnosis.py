"""Naming the mistake behind a wrong answer."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import replace

from symopt.evidence import Phrase, listed, say
from symopt.grading import numbers
from symopt.grading.answers import (
    Value,
    places_in,
)
from symopt.grading.keys import Key, Mistake
from symopt.notation import tree as t
from symopt.notation.tree import Node
from symopt.reals.compare import sampling

GENERAL_MISTAKES = (
    "missing-point",
    "extra-point",
    "sign",
    "constant-factor",
    "swapped",
    "rounded",
    "unevaluated",
    "missing-case",
    "shape",
    "units",
)


def mistakes(answer: Value, key: Key) -> list[Mistake]:
    """Each reproduces the student's answer. One code is given once."""
    kind, found = key.question.kind, dict[str, Mistake]()
    are_alike = isinstance(answer, kind.value_type) and isinstance(key.value, kind.value_type)
    for mistake in itertools.chain(key.scheme.mistakes(), kind.mistakes(answer, key.value) if are_alike else ()):
        if mistake.code not in found and key.matches(answer, mistake.value):
            found[mistake.code] = mistake
    return list(found.values())


def wrong_sign(value: Value) -> Mistake:
    return Mistake("sign", value, say("the sign is wrong"))


def out_of_order(value: Value) -> Mistake:
    return Mistake("swapped", value, say("the components are out of order"))


def wrong_factor(answer: Node, expected: Node) -> Iterator[Mistake]:
    """Of a formula, or of all the entries of a matrix. Any number is a multiple of any other, so that says nothing."""
    yours, keys = (each.entries if isinstance(each, t.Matrix) else (each,) for each in (answer, expected))
    used = t.names(expected)
    point = next(sampling.base_points(sorted(t.names(answer) | used)))
    ratios = (numbers.approximate(t.Quotient(a, b), point) for a, b in zip(yours, keys, strict=False))
    ratio = next(filter(None, ratios), None)
    if ratio is None or (factor := ratio.limit_denominator(200)) in (0, 1) or abs(ratio - factor) >= 1e-20:
        return
    scaled = tuple(t.Product((t.number(factor), each)) for each in keys)
    value = replace(expected, entries=scaled) if isinstance(expected, t.Matrix) else scaled[0]
    if factor == -1:
        yield wrong_sign(value)
    elif used or len(keys) > 1:
        yield Mistake("constant-factor", value, say("it is off by a constant factor"))


def stray_names(answer: Value, key: Key) -> Phrase | None:
    places = places_in(answer)
    coordinates = [c for point in (*places.points, *(each.point for each in places.curves)) for c in point]
    trees = [answer] if isinstance(answer, Node) else coordinates
    used = {name for tree in trees for name in t.names(tree) - key.question.kind.own_letters(tree, key.question)}
    stray = sorted(used - key.question.names)
    return say("this exercise has no #1", listed([*map(t.Name, stray)], " or ")) if stray else None

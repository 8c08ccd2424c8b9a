"""Answers that give a point together with the function's value there: `(3, -25)`, `f(3) = -25`, or `65 at x = 5`.

The part that was not asked for is set aside only where it is true.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from symopt.evidence import Unreadable, Unsettled
from symopt.grading import numbers
from symopt.grading.answers import (
    Coordinates,
    Places,
    Value,
)
from symopt.grading.questions import Question
from symopt.grading.reading import maths, values
from symopt.grading.reading.places import PlaceReader
from symopt.grading.reading.readings import Reading
from symopt.notation import tree as t
from symopt.notation.names import Vocabulary
from symopt.notation.reader import read
from symopt.notation.tree import Node

UNCONFIRMED = "it gives values or reasons along with the points, and they could not be confirmed"
_BRACKETS = r"(?:\\left)?\((?:[^()]|\([^()]*\))*\)"
_SHARED_VALUE = re.compile(
    rf"\b(([A-Za-z]'*){_BRACKETS})\s*=\s*((?:\2{_BRACKETS}\s*=\s*)+)([^,;=\n]+?)(?=[,;\n]| and |$)"
)


@dataclass
class _Given:
    points: list[Node] = field(default_factory=list)
    paired: list[tuple[Coordinates, Node]] = field(default_factory=list)
    applied: list[tuple[Coordinates, Node]] = field(default_factory=list)  # as in f(3) = -25
    heights: list[Node] = field(default_factory=list)  # each belongs to some of the points


def with_each_value(text: str) -> str:
    """`f(-1) = f(1) = 2` as `f(-1) = 2, f(1) = 2`."""

    def apart(found: re.Match[str]) -> str:
        labels = [found[1], *found[3].split("=")[:-1]]
        return ", ".join(f"{label.strip()} = {found[4]}" for label in labels)

    return _SHARED_VALUE.sub(apart, text)


def names_no_coordinate(label: Node, question: Question) -> bool:
    """The `c(w)` or `y` of `c(w) = 1/2` or `y = 3`, beside the points."""
    if isinstance(label, t.Label):
        return "(" in label.text or values.coordinate_named(label, question.variables) is None
    stems = [name.partition("_")[0] for name in question.variables]
    return isinstance(label, t.Name) and label.name.partition("_")[0] not in stems


def _given(node: Node, question: Question) -> _Given:
    given, size = _Given(), len(question.variables)
    if isinstance(node, t.Group) and node.brackets == "{}":
        node = t.Joined(node.items, ",")
    if isinstance(node, t.Joined) and node.items and not isinstance(node.items[0], t.Relation | t.Joined):
        first, *rest = node.items
        if node.by == "where" or (not question.kind.lists_points and all(map(values.is_chain, rest))):
            given.heights, node = [first], t.Joined(tuple(rest), ",")
    parts = values.items(node, (",", ";", "and", "or", "where", "line"))
    for part in (choice for each in parts for choice in values.sign_choices(each)):
        last = values.last_member(part)
        if isinstance(last, t.Group) and last.brackets == "()" and len(last.items) == size + 1:
            *point, height = map(values.formula, last.items)
            given.paired.append((tuple(point), height))
        elif values.is_chain(part) and names_no_coordinate(t.children(part)[0], question) and not values.grid(last):
            given.heights.append(last)
            given.applied += [(point, last) for point in _arguments(t.children(part)[0], question)]
        else:
            given.points.append(part)
    if question.kind.lists_points and not given.points and not given.paired:
        given.paired = given.applied
    return given


def _arguments(label: Node, question: Question) -> list[Coordinates]:
    """The points that `f(3)`, `f(±1)` or `f(1, 2)` names."""
    assert question.function is not None
    found = re.fullmatch(rf"(\w+)\s*({_BRACKETS})", label.text.strip()) if isinstance(label, t.Label) else None
    if not found or found[1] not in (question.function.name, "f", "y"):
        return []
    try:
        inner = read(found[2], Vocabulary(question.names, several=True))
    except Unreadable:
        return []
    choices = values.sign_choices(inner) if t.names(inner).isdisjoint(question.variables) else []
    return [tuple(map(values.formula, each.items if isinstance(each, t.Group) else [each])) for each in choices]


def _is_height(height: Node, point: Coordinates, question: Question) -> bool:
    assert question.function is not None
    if len(point) != len(question.variables) or not all(t.names(each) <= question.names for each in point):
        return False
    true = t.substitute(question.function.body, dict(zip(question.variables, point, strict=True)))
    return numbers.restates(values.formula(height), true, question.where)


def readings(tree: Node, question: Question) -> Iterator[Reading]:
    """Without the part that was not asked for, if there is one and it is true; and as it stands."""
    is_list = isinstance(tree, t.Joined | t.Group | t.Relation | t.PlusMinus | t.Product)
    shortened = Reading()
    if is_list and question.function and not question.order:
        shortened = maths.valued(tree, question, partial(_set_aside, question=question))
    if shortened.value is None:
        yield maths.reading(tree, question)
    else:
        yield shortened
        yield replace(maths.reading(tree, question), is_usual=True)


def _set_aside(node: Node, question: Question) -> Value:
    """The points without the values, or the value without the points, whichever was asked for."""
    given = _given(node, question)
    if not given.paired and not given.heights:
        raise Unsettled(UNCONFIRMED)
    reader = PlaceReader(question, len(question.variables))
    found = reader.read(t.Joined(tuple(given.points), ",")) if given.points else Places()
    points = (*found.points, *(point for point, _ in given.paired))
    is_true = [[_is_height(height, point, question) for point in points] for height in given.heights]
    if found.is_finite and points and all(_is_height(height, point, question) for point, height in given.paired):
        if question.kind.lists_points and all(map(any, is_true)):
            return Places(points)
        if not question.kind.lists_points and not given.paired and all(map(all, is_true)):
            return values.formula(given.heights[0])
    raise Unsettled(UNCONFIRMED)

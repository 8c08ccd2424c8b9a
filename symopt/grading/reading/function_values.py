"""Answers that give a point together with the function's value there: `(3, -25)`, or `65 at x = 5`.

The part that was not asked for is set aside only where it is true.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from symopt.evidence import Unsettled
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
from symopt.notation.tree import Node

UNCONFIRMED = "it gives values or reasons along with the points, and they could not be confirmed"


@dataclass
class _Given:
    points: list[Node] = field(default_factory=list)
    paired: list[tuple[Coordinates, Node]] = field(default_factory=list)
    heights: list[Node] = field(default_factory=list)  # each belongs to some of the points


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
        else:
            given.points.append(part)
    return given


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

"""Answers that give a point together with the function's value there: `(3, -25)`, or `65 at x = 5`.

The part that was not asked for is set aside only where it is true.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from symopt.evidence import Unsettled
from symopt.grading import numbers
from symopt.grading.keys import Coordinates, Key, Places, Shape, Wrong
from symopt.grading.reading import values
from symopt.grading.reading.places import PlaceReader
from symopt.notation import tree as t
from symopt.notation.tree import Node
from symopt.reals.equality import Equal

UNCONFIRMED = "it gives values or reasons along with the points, and they could not be confirmed"


@dataclass
class _Given:
    points: list[Node] = field(default_factory=list)
    paired: list[tuple[Coordinates, Node]] = field(default_factory=list)
    heights: list[Node] = field(default_factory=list)  # each belongs to some of the points


def names_no_coordinate(label: Node, key: Key) -> bool:
    """The `c(w)` or `y` of `c(w) = 1/2` or `y = 3`, beside the points."""
    if isinstance(label, t.Label):
        return "(" in label.text or values.coordinate_named(label, key.variables) is None
    stems = [name.partition("_")[0] for name in key.variables]
    return isinstance(label, t.Name) and label.name.partition("_")[0] not in stems


def _given(node: Node, key: Key) -> _Given:
    given, size = _Given(), len(key.variables)
    if isinstance(node, t.Group) and node.brackets == "{}":
        node = t.Joined(node.items, ",")
    if isinstance(node, t.Joined) and node.by == "where" and not isinstance(node.items[0], t.Relation | t.Joined):
        given.heights, node = [node.items[0]], node.items[1]
    parts = values.items(node, (",", ";", "and", "or", "where", "line"))
    for part in (choice for each in parts for choice in values.sign_choices(each)):
        last = values.last_member(part)
        if isinstance(last, t.Group) and last.brackets == "()" and len(last.items) == size + 1:
            *point, height = map(values.formula, last.items)
            given.paired.append((tuple(point), height))
        elif values.is_chain(part) and names_no_coordinate(t.children(part)[0], key) and not values.grid(last):
            given.heights.append(last)
        else:
            given.points.append(part)
    return given


def _is_height(height: Node, point: Coordinates, key: Key) -> bool:
    assert key.graph is not None
    if len(point) != len(key.variables) or not all(t.names(each) <= key.names for each in point):
        return False
    true = t.substitute(key.graph, dict(zip(key.variables, point, strict=True)))
    found = numbers.compare(values.formula(height), true, key)
    return isinstance(found, Equal) or (isinstance(found, Wrong) and "rounded" in found.codes)


def _points(given: _Given, key: Key) -> tuple[Coordinates, ...]:
    reader = PlaceReader(replace(key, shape=Shape.POINTS, value=Places()), len(key.variables))
    found = reader.read(t.Joined(tuple(given.points), ",")) if given.points else Places()
    if key.graph is None or not found.is_finite:
        raise Unsettled(UNCONFIRMED)
    return (*found.points, *(point for point, _ in given.paired))


def are_given(node: Node, key: Key) -> bool:
    """Whether something stands beside the points: a value, or a reason."""
    given = _given(node, key)
    labels = (each for each in t.walk(node) if isinstance(each, t.Label))
    has_reason = any("(" in each.text for each in labels) or any(isinstance(n, t.Derivative) for n in t.walk(node))
    return has_reason or bool(given.heights and given.points) or bool(given.paired and not key.places.ranges)


def places(node: Node, key: Key) -> Places:
    given = _given(node, key)
    points = _points(given, key)
    if not (
        (given.paired or given.heights)
        and all(_is_height(height, point, key) for point, height in given.paired)
        and all(any(_is_height(height, point, key) for point in points) for height in given.heights)
    ):
        raise Unsettled(UNCONFIRMED)
    return Places(points)


def value(node: Node, key: Key) -> Node:
    given = _given(node, key)
    points = _points(given, key)
    if given.paired or not points or not given.heights:
        raise Unsettled(UNCONFIRMED)
    if not all(_is_height(height, point, key) for point in points for height in given.heights):
        raise Unsettled(UNCONFIRMED)
    return values.formula(given.heights[0])

"""Readings that a person might accept: the answer with a remark beside it, or written in another habit.

They earn no mark. If only such a reading is right, the answer goes to review.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from symopt.grading import numbers
from symopt.grading.keys import SETS, Key, Places, Shape, Wrong
from symopt.grading.reading import values
from symopt.grading.reading.heights import names_no_coordinate
from symopt.grading.reading.places import PlaceReader
from symopt.notation import tree as t
from symopt.notation.tree import Node
from symopt.reals.equality import Equal

_LISTS = (",", ";", "and", "where")


def as_sets(node: Node, reader: PlaceReader) -> Iterator[Callable[[], Places]]:
    key, last = reader.key, values.lines(node)[-1]
    for habit in ("brackets_list", "and_is_or", "keeps_lines"):
        yield partial(replace(reader, **{habit: True}).read, node)  # type: ignore[arg-type]
    yield partial(reader.read, last)
    parts = values.items(last, _LISTS)
    used = {name for part in parts if not isinstance(part, t.Relation) for name in t.names(part)} - key.names
    kept = [
        part
        for part in parts
        if not isinstance(part, t.Relation) or t.names(part) & used or not names_no_coordinate(part.members[0], key)
    ]
    if kept and len(kept) < len(parts):
        yield partial(reader.read, t.Joined(tuple(kept), ","))
    groups = (each for each in t.walk(last) if isinstance(each, t.Group) and each.brackets == "()")
    on_graph = [each.items[:-1] for each in groups if len(each.items) == reader.dimension + 1]
    if on_graph and key.shape is not Shape.INTERVAL:
        points = (t.Group(point, "()") if len(point) > 1 else point[0] for point in on_graph)
        yield partial(reader.read, t.Joined(tuple(points), ","))


def trees(node: Node, key: Key) -> Iterator[Node]:
    last = values.lines(node)[-1]
    yield from _before_the_end(last, key)
    if key.shape in SETS:
        return
    yield from _one_of_several(node, key)
    if isinstance(value := values.last_member(last), t.Sum) and t.names(value.terms[-1]) & ({"O", "o"} - key.names):
        yield t.total(list(value.terms[:-1]))  # 1 + x + O(x^2)
    if key.graph and isinstance(value, t.Group) and len(value.items) == len(key.variables) + 1:  # (x, f(x))
        yield value.items[-1]
    flat = values.items(value, (",",)) if not isinstance(value, t.Group) else list(value.items)
    if key.shape is Shape.MATRIX and isinstance(key.value, t.Matrix) and len(flat) == len(key.value.entries):
        yield t.Matrix(tuple(flat), key.value.columns)
    if not isinstance(last, t.Relation):
        return
    first = last.members[0]
    if key.shape is Shape.EQUATION:
        if isinstance(first, t.Label):  # f(x) for y
            yield from (t.Relation((t.Name(name), last.members[-1]), ("=",)) for name in key.variables)
    elif not values.is_chain(last):  # f''(x) = 4 > 0
        yield last.members[next(n for n, sign in enumerate(last.signs) if sign not in ("=", "~="))]
    elif isinstance(first, t.Sum) and first.terms[0] == t.Name("y") and "y" not in key.names:  # y - 1 = 2(x - 3)
        yield t.difference(last.members[-1], t.total(list(first.terms[1:])))


def _before_the_end(line: Node, key: Key) -> Iterator[Node]:
    """A chain that goes on to a rounding of its value, to `= 0`, or to its own label."""

    def shortened(node: Node) -> Node:
        if isinstance(node, t.Joined):
            return t.map_children(node, shortened)
        if not isinstance(node, t.Relation) or not values.is_chain(node):
            return node
        *earlier, final = node.members
        ends = t.children(final) if isinstance(final, t.Group | t.Matrix) else [final]
        is_set_to_zero = key.shape not in SETS and all(each == t.ZERO for each in ends) and t.names(earlier[-1])
        is_label = any(isinstance(each, t.Label) for each in t.walk(final))
        if not (is_set_to_zero or is_label or (final != earlier[-1] and _restates(final, earlier[-1], key))):
            return node
        return t.Relation(tuple(earlier), node.signs[:-1]) if earlier[1:] else earlier[0]

    if key.shape is not Shape.EQUATION and (shorter := shortened(line)) != line:
        yield shorter


def _restates(later: Node, exact: Node, key: Key) -> bool:
    """Whether it is the same value again, perhaps rounded."""
    sides = (each for side in (later, exact) for each in t.walk(side))
    if not all(isinstance(each, values.ARITHMETIC) for each in sides):
        return False
    found = numbers.compare(later, exact, key)
    return isinstance(found, Equal) or (isinstance(found, Wrong) and "rounded" in found.codes)


def _one_of_several(node: Node, key: Key) -> Iterator[Node]:
    lines = values.lines(node)
    labelled = [line for line in lines if values.is_chain(line) and isinstance(t.children(line)[0], t.Label)]
    if len({t.children(line)[0] for line in labelled}) == len(lines) > 1:  # f'(x) = ..., and below it f''(x) = ...
        yield from labelled
    first, *others = values.items(lines[-1], (*_LISTS, "or"))
    if others and all(_restates(values.last_member(each), values.last_member(first), key) for each in others):
        yield first  # 7/3 or 2.33
    first, *others = values.items(lines[-1], _LISTS)
    parts = [first, *(option for part in others for option in values.items(part, ("or",)))]
    remarks = [part for part in parts if isinstance(part, t.Relation)]
    is_pair = key.shape in (Shape.VECTOR, Shape.POINT) and len(remarks) == len(parts) == 2
    if is_pair and not values.are_named(parts, key.variables):
        yield t.Group(tuple(map(values.last_member, parts[::-1])), "()")
    if others and len(remarks) >= len(parts) - 1:
        yield from parts

"""Readings that a person might accept: the answer with a remark beside it, or written in another habit.

They earn no mark. If only such a reading is right, the answer goes to review.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from symopt.grading import numbers
from symopt.grading.answers import Misshapen
from symopt.grading.questions import SETS, Question, Shape
from symopt.grading.reading import own_function, remarks, values
from symopt.grading.reading.function_values import names_no_coordinate
from symopt.grading.reading.places import Habit, PlaceReader, is_about_a_derivative
from symopt.notation import tree as t
from symopt.notation.filling import neat
from symopt.notation.tree import Node

_LISTS = (",", ";", "and", "where")


def place_readers(question: Question) -> Iterator[PlaceReader]:
    return (PlaceReader(question, habit) for habit in Habit if habit is not Habit.SEPARATE_SIGNS)


def trees(node: Node, question: Question) -> Iterator[Node]:
    last = values.lines(node)[-1]
    yield from _before_the_end(last, question)
    if (exact := remarks.without_restatements(node, question)) is not node:
        yield exact
    if question.shape in SETS:
        yield from _points_alone(node, question)
        return
    yield from _one_of_several(node, question)
    yield from _in_the_questions_letters(last, question)
    with suppress(Misshapen):
        if (swapped := own_function.put_in(last, question, swapped=True)) is not last:
            yield swapped
    value = values.last_member(last)
    if question.function and isinstance(value, t.Group) and len(value.items) == len(question.variables) + 1:
        yield value.items[-1]  # (x, f(x))
    flat = values.items(value, (",",)) if not isinstance(value, t.Group) else list(value.items)
    if question.shape is Shape.MATRIX and len(flat) == question.rows * question.columns:
        yield t.Matrix(tuple(flat), question.columns)
    if isinstance(last, t.Relation):
        yield from _of_an_equation(last, question) if question.shape is Shape.EQUATION else _within(last, question)
    elif question.shape is Shape.EQUATION:  # only its right side
        yield from (t.Relation((t.Name(x), last), ("=",)) for x in question.variables if x not in t.names(last))


def _of_an_equation(equation: t.Relation, question: Question) -> Iterator[Node]:
    first, last = equation.members[0], equation.members[-1]
    if isinstance(first, t.Label):  # f(x) for y
        yield from (t.Relation((t.Name(name), last), ("=",)) for name in question.variables)
    elif values.is_chain(equation):  # (y - 3)/(x - 1) = 2 is a line but for one point
        (a, b), (c, d) = ((s.top, s.bottom) if isinstance(s, t.Quotient) else (s, t.ONE) for s in (first, last))
        if t.names(b) or t.names(d):
            yield t.Relation((neat(t.Product((a, d))), neat(t.Product((c, b)))), ("=",))


def _within(relation: t.Relation, question: Question) -> Iterator[Node]:
    first = relation.members[0]
    if not values.is_chain(relation):  # f''(x) = 4 > 0
        yield relation.members[next(n for n, sign in enumerate(relation.signs) if sign not in ("=", "~="))]
        if not question.order:  # f(x) >= 3, for the minimum
            yield relation.members[-1]
    elif isinstance(first, t.Sum) and first.terms[0] == t.Name("y") and "y" not in question.names:  # y - 1 = 2(x - 3)
        yield t.difference(relation.members[-1], t.total(list(first.terms[1:])))


def _in_the_questions_letters(line: Node, question: Question) -> Iterator[Node]:
    """`2x` where the variable is w, `(2x, 2y)` where they are w_1 and w_2, or y for the function."""
    value = line if question.shape is Shape.EQUATION else values.last_member(line)
    used = t.names(value)
    strays, unused = sorted(used - question.names), [name for name in question.variables if name not in used]
    if len(strays) == len(unused) > 1:
        yield t.substitute(value, dict(zip(strays, map(t.Name, unused), strict=True)))
    elif len(strays) == 1:
        yield from (t.substitute(value, {strays[0]: t.Name(name)}) for name in unused)
    if strays == ["y"] and question.function and question.order and not question.is_at_a_point:
        yield t.substitute(value, {"y": question.function.body})


def _points_alone(node: Node, question: Question) -> Iterator[Node]:
    """Without earlier lines, checks, and values of the function or its derivatives."""
    last = values.lines(node)[-1]
    if last is not node:
        yield last
    every = values.items(node, (*_LISTS, "line"))
    if (others := [part for part in every if not _is_a_check(part)]) and others != every:
        yield t.Joined(tuple(others), ",")
    parts = values.items(last, _LISTS)
    used = {name for part in parts if not isinstance(part, t.Relation) for name in t.names(part)} - question.names
    kept = [
        part
        for part in parts
        if not isinstance(part, t.Relation)
        or t.names(part) & used
        or not names_no_coordinate(part.members[0], question)
    ]
    if kept and len(kept) < len(parts):
        yield t.Joined(tuple(kept), ",")
    groups = (each for each in t.walk(last) if isinstance(each, t.Group) and each.brackets == "()")
    on_graph = [each.items[:-1] for each in groups if len(each.items) == question.rows + 1]
    if on_graph and question.shape is not Shape.INTERVAL:
        yield t.Joined(tuple(t.Group(point, "()") if len(point) > 1 else point[0] for point in on_graph), ",")


def _is_a_check(part: Node) -> bool:
    """`f''(2) > 0`, `2x - 4 = 0` or `2*2 - 4 = 0`, beside the points."""
    is_equation = values.is_chain(part) and not isinstance(t.children(part)[0], t.Name | t.Label | t.Group)
    return is_equation or is_about_a_derivative(part)


def _before_the_end(line: Node, question: Question) -> Iterator[Node]:
    """A chain that goes on to a rounding of its value, to `= 0`, or to its own label."""

    def shortened(node: Node) -> Node:
        if isinstance(node, t.Joined):
            return t.map_children(node, shortened)
        if not isinstance(node, t.Relation) or not values.is_chain(node):
            return node
        *earlier, final = node.members
        ends = t.children(final) if isinstance(final, t.Group | t.Matrix) else [final]
        is_set_to_zero = question.shape not in SETS and all(each == t.ZERO for each in ends) and t.names(earlier[-1])
        is_label = any(isinstance(each, t.Label | t.Derivative) for each in t.walk(final))
        is_rounding = numbers.decimals(final) and numbers.restates(final, earlier[-1], question.where)
        if not (is_set_to_zero or is_label or is_rounding):
            return node
        return t.Relation(tuple(earlier), node.signs[:-1]) if earlier[1:] else earlier[0]

    if question.shape is not Shape.EQUATION and (shorter := shortened(line)) != line:
        yield shorter


def _one_of_several(node: Node, question: Question) -> Iterator[Node]:
    lines = values.lines(node)
    heads = [t.children(line)[0] if isinstance(line, t.Relation) else None for line in lines]
    for place, line in enumerate(lines[:-1]):  # f'(x) = ..., and below it only other things, such as f''(x) = ...
        if all(head not in (None, heads[place]) for head in heads[place + 1 :]):
            yield line
    first, *others = values.items(lines[-1], _LISTS)
    parts = [first, *(option for part in others for option in values.items(part, ("or",)))]
    relations = [part for part in parts if isinstance(part, t.Relation)]
    is_pair = question.shape in (Shape.VECTOR, Shape.POINT) and len(relations) == len(parts) == 2
    if is_pair and not values.are_named(parts, question.variables):
        yield t.Group(tuple(map(values.last_member, parts[::-1])), "()")
    if others and len(relations) >= len(parts) - 1:
        yield from parts

"""Readings that a person might accept: the answer with a remark beside it, or written in another habit.

They earn no mark. If only such a reading is right, the answer goes to review.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from symopt.grading import numbers
from symopt.grading.answers import Misshapen
from symopt.grading.questions import Question
from symopt.grading.reading import own_function, remarks, values
from symopt.grading.reading.function_values import names_no_coordinate
from symopt.grading.reading.places import is_about_a_derivative
from symopt.notation import tree as t
from symopt.notation.tree import Node

_LISTS = (",", ";", "and", "where")


def shortened(tree: Node, question: Question) -> Iterator[Node]:
    """Without what follows the value, or says it again."""
    last = values.lines(tree)[-1]
    if (shorter := _before_the_end(last, question)) != last:
        yield shorter
    if (exact := remarks.without_restatements(tree, question)) is not tree:
        yield exact


def of_a_value(tree: Node, question: Question) -> Iterator[Node]:
    last = values.lines(tree)[-1]
    value = values.last_member(last)
    yield from shortened(tree, question)
    yield from one_of_several(tree)
    yield from in_the_questions_letters(value, question)
    with suppress(Misshapen):
        if (swapped := own_function.put_in(last, question, swapped=True)) is not last:
            yield swapped
    if question.function and isinstance(value, t.Group) and len(value.items) == len(question.variables) + 1:
        yield value.items[-1]  # (x, f(x))
    if isinstance(last, t.Relation):
        yield from _within(last, question)


def _within(relation: t.Relation, question: Question) -> Iterator[Node]:
    first = relation.members[0]
    if not values.is_chain(relation):  # f''(x) = 4 > 0
        yield relation.members[next(n for n, sign in enumerate(relation.signs) if sign not in ("=", "~="))]
        if not question.order:  # f(x) >= 3, for the minimum
            yield relation.members[-1]
    elif isinstance(first, t.Sum) and first.terms[0] == t.Name("y") and "y" not in question.names:  # y - 1 = 2(x - 3)
        yield t.difference(relation.members[-1], t.total(list(first.terms[1:])))


def in_the_questions_letters(value: Node, question: Question) -> Iterator[Node]:
    """`2x` where the variable is w, `(2x, 2y)` where they are w_1 and w_2, or y for the function."""
    used = t.names(value)
    strays, unused = sorted(used - question.names), [name for name in question.variables if name not in used]
    if len(strays) == len(unused) > 1:
        yield t.substitute(value, dict(zip(strays, map(t.Name, unused), strict=True)))
    elif len(strays) == 1:
        yield from (t.substitute(value, {strays[0]: t.Name(name)}) for name in unused)
    if strays == ["y"] and question.function and question.order and not question.is_at_a_point:
        yield t.substitute(value, {"y": question.function.body})


def points_alone(node: Node, question: Question) -> Iterator[Node]:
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


def _is_a_check(part: Node) -> bool:
    """`f''(2) > 0`, `2x - 4 = 0` or `2*2 - 4 = 0`, beside the points."""
    is_equation = values.is_chain(part) and not isinstance(t.children(part)[0], t.Name | t.Label | t.Group)
    return is_equation or is_about_a_derivative(part)


def _before_the_end(node: Node, question: Question) -> Node:
    """Of a chain that goes on to a rounding of its value, to `= 0`, or to its own label."""
    if isinstance(node, t.Joined):
        return t.map_children(node, lambda part: _before_the_end(part, question))
    if not isinstance(node, t.Relation) or not values.is_chain(node):
        return node
    *earlier, final = node.members
    ends = t.children(final) if isinstance(final, t.Group | t.Matrix) else [final]
    is_set_to_zero = not question.kind.lists_points and all(each == t.ZERO for each in ends) and t.names(earlier[-1])
    is_label = any(isinstance(each, (t.Label, *t.UNEVALUATED)) for each in t.walk(final))
    is_rounding = (
        question.kind.is_scalar and numbers.decimals(final) and numbers.restates(final, earlier[-1], question.where)
    )
    if not (is_set_to_zero or is_label or is_rounding):
        return node
    return t.Relation(tuple(earlier), node.signs[:-1]) if earlier[1:] else earlier[0]


def one_of_several(node: Node) -> Iterator[Node]:
    lines = values.lines(node)
    heads = [t.children(line)[0] if isinstance(line, t.Relation) else None for line in lines]
    for place, line in enumerate(lines[:-1]):  # f'(x) = ..., and below it only other things, such as f''(x) = ...
        if all(head not in (None, heads[place]) for head in heads[place + 1 :]):
            yield line
    parts = last_parts(node)
    is_list = len(values.items(lines[-1], _LISTS)) > 1
    if is_list and sum(not isinstance(part, t.Relation) for part in parts) <= 1:
        yield from parts


def last_parts(node: Node) -> list[Node]:
    first, *others = values.items(values.lines(node)[-1], _LISTS)
    return [first, *(option for part in others for option in values.items(part, ("or",)))]

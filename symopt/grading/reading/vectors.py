"""The coordinates of a vector or a point, however they are set out."""

from __future__ import annotations

from symopt.grading.answers import (
    Misshapen,
)
from symopt.grading.questions import Question
from symopt.grading.reading import (
    values,
)
from symopt.notation import tree as t
from symopt.notation.tree import Node


def parts(node: Node, question: Question, has_rows: bool = False) -> list[Node]:
    """The coordinates, or the rows, where they are given one by one; otherwise the last line alone."""
    lines, count = values.lines(node), len(question.variables)
    final = lines[-1]
    found = values.items(final, (",", ";", "and"))
    if len(found) == 1 and len(lines) > 1:
        last = values.grid(values.last_member(final))
        is_one_part = last and last.columns == 1 if has_rows else last is None and len(lines) >= count > 1
        if is_one_part:
            found = list(lines[-count:] if count > 1 else lines)
    inside = t.children(final) if isinstance(final, t.Group | t.Matrix) else []
    if len(found) == 1 and inside and all(map(values.is_chain, inside)):
        found = list(inside)
    if question.iterate and all(values.is_chain(part) and values.grid(values.last_member(part)) for part in found):
        return found[-1:]  # w_1 = (0.4, 0.9), w_2 = (0.63, 1.4)
    return found


def gathered(given: list[Node], question: Question) -> t.Matrix:
    """A column, or a matrix if that is what the parts give."""
    if len(given) == 1:
        last = values.last_member(given[0])
        return _by_names(given[0], question) or values.grid(last) or t.Matrix((last,), 1)
    if (found := values.grid(t.Group(tuple(values.in_order(given, question.variables)), "()"))) is None:
        raise Misshapen("a vector is expected here")
    return found


def of_formulas(grid: t.Matrix) -> t.Matrix:
    return t.Matrix(tuple(map(values.formula, grid.entries)), 1 if grid.columns == len(grid.entries) else grid.columns)


def _by_names(node: Node, question: Question) -> t.Matrix | None:
    """`(y, x) = (2, 1)`, or `x = y = 1`."""
    if not values.is_chain(node) or len(question.variables) < 2:
        return None
    assert isinstance(node, t.Relation)
    wanted, first, last = question.variables, node.members[0], values.last_member(node)
    named = [values.coordinate_named(member, wanted) for member in node.members]
    if set(named) >= set(wanted) and named[-1] is None and not values.grid(last):
        return t.Matrix((last,) * len(wanted), 1)
    grid = values.grid(last)
    if isinstance(first, t.Group) and grid and len(first.items) == len(grid.entries) == len(wanted):
        pairs: list[Node] = [t.Relation(pair, ("=",)) for pair in zip(first.items, grid.entries, strict=True)]
        return t.Matrix(tuple(values.in_order(pairs, question.variables)), 1)
    return None

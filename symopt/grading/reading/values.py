"""From a tree to the formula or the entries that it gives, leaving labels and working behind."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator

from symopt.evidence import InputError, Unsettled
from symopt.grading.answers import (
    Misshapen,
)
from symopt.notation import tree as t
from symopt.notation.indexed import written_out
from symopt.notation.input_limits import check_size
from symopt.notation.names import GREEK_LETTERS
from symopt.notation.statement import Statement
from symopt.notation.tree import Node
from symopt.reals.bounds.balls import HOLDS_FOR

MOST_SIGNS = 4
_COMPUTED = {*t.ARITHMETIC, t.Applied}


def is_chain(node: Node) -> bool:
    return isinstance(node, t.Relation) and all(sign in ("=", "~=") for sign in node.signs)


def last_member(node: Node) -> Node:
    """Of `a = b = c`."""
    return t.children(node)[-1] if is_chain(node) else node


def letters_in_values(node: Node) -> set[str]:
    """Names that are computed with, as k is in `pi k`, and not only named, as in `k = 1` or `k > 0`."""
    is_value = isinstance(node, t.Sum | t.Product | t.Quotient | t.Negative | t.Group)
    return t.names(node) if is_value and not any(isinstance(each, t.Relation) for each in t.walk(node)) else set()


def lines(node: Node) -> tuple[Node, ...]:
    return node.items if isinstance(node, t.Joined) and node.by == "line" else (node,)


def items(node: Node, by: tuple[str, ...] = (",", ";", "and", "or", "line")) -> list[Node]:
    return (
        [inner for item in node.items for inner in items(item, by)]
        if isinstance(node, t.Joined) and node.by in by
        else [node]
    )


def formula(node: Node) -> Node:
    """The node, if it has one real value. What is only partly a formula is left to a person."""
    pending = [node]
    while pending:
        each = pending.pop()
        if type(each) in _COMPUTED:
            pending += each.parts
        elif isinstance(each, t.Cases):
            conditions = [inner for condition in each.conditions for inner in items(condition)]
            if not all(isinstance(c, t.Relation) and set(c.signs) <= HOLDS_FOR.keys() for c in conditions):
                raise Unsettled("a condition of its cases could not be understood")
            pending += [*each.values, *(side for condition in conditions for side in t.children(condition))]
        elif isinstance(each, t.UNEVALUATED):
            operation = type(each).__name__.lower()
            raise Misshapen("the #1 is written down, but not carried out", operation, code="unevaluated")
        elif isinstance(each, t.Norm):
            return formula(t.replaced(node, each, t.Call("abs", (each.of,))))
        elif isinstance(each, t.Group) and len(each.items) == 1 and each is not node:
            return formula(t.replaced(node, each, each.items[0]))  # braces as brackets
        elif isinstance(each, t.IndexSum):
            return formula(_sums_written_out(node))
        elif isinstance(each, t.PlusMinus) or (each is node and not isinstance(each, t.Word | t.Indexed)):
            raise Misshapen("one formula or number is expected here, and #1 is not one", node)
        else:
            raise Unsettled("#1 could not be understood within a formula", each)
    return node


def _sums_written_out(node: Node) -> Node:
    try:
        found = written_out(Statement("c", node, ())).formula
        check_size(found)
    except InputError as error:
        raise Unsettled("its sum could not be written out (#1)", str(error)) from None
    return found


def sign_choices(node: Node, linked: bool = True) -> list[Node]:
    """`1 ± 2` as its two values. Linked signs all go the same way."""
    count = sum(isinstance(each, t.PlusMinus) for each in t.walk(node))
    if not count:
        return [node]
    ways = (
        [(True,) * count, (False,) * count]
        if linked or count > MOST_SIGNS
        else itertools.product((True, False), repeat=count)
    )

    def chosen(each: Node, way: Iterator[bool]) -> Node:
        each = t.map_children(each, lambda child: chosen(child, way))
        if not isinstance(each, t.PlusMinus):
            return each
        return each.of if next(way) == each.plus_first else t.Negative(each.of)

    return [chosen(node, iter(way)) for way in ways]


def grid(node: Node) -> t.Matrix | None:
    """A vector as one column, or a matrix; None for a single value."""
    match node:
        case t.Matrix():
            return node
        case t.Group(parts, brackets) if parts and brackets in ("()", "[]", "<>"):
            rows = [grid(part) for part in parts]
            if not any(rows):
                return t.Matrix(tuple(map(last_member, parts)), 1)
            if len({len(row.entries) if row else 0 for row in rows}) > 1:
                raise Misshapen("the rows of the matrix differ in length")
            flat = tuple(entry for row in rows if row for entry in row.entries)
            return t.Matrix(flat, len(flat) // len(rows))
        case t.Transpose(of) | t.Derivative(of, "") if inner := grid(of):
            return t.Matrix(
                tuple(entry for column in zip(*inner.rows, strict=True) for entry in column), len(inner.rows)
            )
        case t.Negative() | t.Product() | t.Quotient() | t.Sum():
            return _entrywise(node)
    return None


def _entrywise(node: Node) -> t.Matrix | None:
    parts = t.children(node)
    grids = [grid(part) for part in parts]
    found = [each for each in grids if each]
    if not found:
        return None
    is_sum = isinstance(node, t.Sum) and len(found) == len(parts) and len({len(each.entries) for each in found}) == 1
    if not is_sum and (len(found) > 1 or isinstance(node, t.Sum) or (isinstance(node, t.Quotient) and grids[1])):
        raise Misshapen("work #1 out to a single vector or matrix", node, code="unevaluated")

    def entry(place: int) -> Node:
        chosen = iter([each.entries[place] if each else part for each, part in zip(grids, parts, strict=True)])
        return t.map_children(node, lambda _: next(chosen))

    return t.Matrix(tuple(map(entry, range(len(found[0].entries)))), found[0].columns)


def coordinate_named(label: Node, variables: tuple[str, ...]) -> str | None:
    """The variable that `y`, `y_0`, `y_min`, `df/dy`, `D_y f` or `f_y` is about."""
    if isinstance(label, t.Name) and label.name in variables:
        return label.name
    if not isinstance(label, t.Label | t.Name):
        return None
    text = label.text if isinstance(label, t.Label) else label.name
    text = re.sub(r"\(.*\)|\\(?:partial|[dt]?frac|ast|star|hat|bar|text|mathrm)|min|max|opt|[\\{}\s_*^]", "", text)
    text = "".join(GREEK_LETTERS.get(character, character) for character in text)
    found = [name for name in variables if re.search(re.escape(name.replace("_", "")) + r"[0-9fcgFL]?$", text)]
    return max(found, key=len, default=None)


def _names_given(parts: list[Node], variables: tuple[str, ...]) -> list[str | None]:
    return [coordinate_named(part.members[0], variables) if isinstance(part, t.Relation) else None for part in parts]


def are_named(parts: list[Node], variables: tuple[str, ...]) -> bool:
    return all(_names_given(parts, variables))


def in_order(parts: list[Node], variables: tuple[str, ...]) -> list[Node]:
    """The values of `y=2, x=1` in the order of the variables; without such names, as they come."""
    names = _names_given(parts, variables)
    if sorted(map(str, names)) == sorted(variables):
        parts = [parts[names.index(name)] for name in variables]
    elif all(names) and len(parts) == len(variables):
        raise Unsettled("it names one coordinate twice, so it is not certain which value is which")
    return [last_member(part) for part in parts]

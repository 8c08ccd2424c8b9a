"""From a tree to the formula, vector or matrix that it gives, leaving labels and working behind."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator

from symopt.evidence import InputError, Unsettled
from symopt.grading.keys import Key, Misshapen
from symopt.notation import tree as t
from symopt.notation.indexed import written_out
from symopt.notation.limits import check_size
from symopt.notation.names import GREEK_LETTERS
from symopt.notation.statement import Statement
from symopt.notation.tree import Node

MOST_SIGNS = 4
ARITHMETIC = (
    t.Number,
    t.Name,
    t.Constant,
    t.Implicit,
    t.Negative,
    t.Sum,
    t.Product,
    t.Quotient,
    t.Power,
    t.Root,
    t.Call,
)


def is_chain(node: Node) -> bool:
    return isinstance(node, t.Relation) and all(sign in ("=", "~=") for sign in node.signs)


def last_member(node: Node) -> Node:
    """Of `a = b = c`. A decimal that follows an exact value after ≈ only illustrates it."""
    if not is_chain(node):
        return node
    assert isinstance(node, t.Relation)
    members, signs = list(node.members), list(node.signs)
    while len(members) > 1 and signs.pop() == "~=" and not isinstance(members[-2], t.Label | t.Name):
        members.pop()
    return members[-1]


def lines(node: Node) -> tuple[Node, ...]:
    return node.items if isinstance(node, t.Joined) and node.by == "line" else (node,)


def items(node: Node, by: tuple[str, ...] = (",", ";", "and", "or", "line")) -> list[Node]:
    return (
        [inner for item in node.items for inner in items(item, by)]
        if isinstance(node, t.Joined) and node.by in by
        else [node]
    )


def formula(node: Node) -> Node:
    """The node, if it has one real value."""
    pending = [node]
    while pending:
        each = pending.pop()
        if isinstance(each, t.Derivative):
            raise Misshapen("the derivative is written down, but not carried out", code="unevaluated")
        if isinstance(each, t.Cases):
            pending += each.values
        elif isinstance(each, ARITHMETIC):
            pending += t.children(each) if each.branches else ()
        elif isinstance(each, t.Norm):
            return formula(_bars_as_sizes(node))
        elif isinstance(each, t.IndexSum):
            return formula(_sums_written_out(node))
        else:
            raise Misshapen("one formula or number is expected here, and #1 is not one", each)
    return node


def _bars_as_sizes(node: Node) -> Node:
    node = t.map_children(node, _bars_as_sizes)
    return t.Call("abs", (node.of,)) if isinstance(node, t.Norm) else node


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
        return (
            (each.of if next(way) == each.plus_first else t.Negative(each.of))
            if isinstance(each, t.PlusMinus)
            else each
        )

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
            entries = tuple(entry for row in rows if row for entry in row.entries)
            return t.Matrix(entries, len(entries) // len(rows))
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
    """The variable that `y`, `y_0`, `df/dy` or `f_y` is about."""
    if isinstance(label, t.Name) and label.name in variables:
        return label.name
    text = label.text if isinstance(label, t.Label) else label.name if isinstance(label, t.Name) else ""
    text = "".join(
        GREEK_LETTERS.get(c, c) for c in re.sub(r"\(.*\)|\\partial|\\[dt]?frac|[\\{}\s_*^]|ast|star", "", text)
    )
    plain = {name.replace("_", ""): name for name in variables}
    found = [
        name
        for spelt, name in plain.items()
        if text.endswith(spelt) or re.fullmatch(re.escape(spelt) + r"\d|" + re.escape(spelt), text)
    ]
    return max(found, key=len, default=None)


def in_order(parts: list[Node], variables: tuple[str, ...]) -> list[Node]:
    """The values of `y=2, x=1` in the order of the variables; without such names, as they come."""
    names = [coordinate_named(part.members[0], variables) if isinstance(part, t.Relation) else None for part in parts]
    if sorted(map(str, names)) == sorted(variables):
        parts = [parts[names.index(name)] for name in variables]
    return [last_member(part) for part in parts]


def vector(node: Node, key: Key) -> t.Matrix:
    parts = items(lines(node)[-1], (",", ";", "and"))
    if len(lines(node)) == len(key.variables) > 1 and not grid(last_member(parts[-1])) and len(parts) == 1:
        parts = list(lines(node))
    if len(parts) == 1 and isinstance(parts[0], t.Group) and all(map(is_chain, parts[0].items)):
        parts = list(parts[0].items)
    if len(parts) > 1:
        found = grid(t.Group(tuple(in_order(parts, key.variables)), "()"))
    else:
        found = _by_names(parts[0], key) or grid(last_member(parts[0])) or t.Matrix((last_member(parts[0]),), 1)
    if found is None:
        raise Misshapen("a vector is expected here")
    return t.Matrix(tuple(map(formula, found.entries)), 1 if found.columns == len(found.entries) else found.columns)


def _by_names(node: Node, key: Key) -> t.Matrix | None:
    """`(y, x) = (2, 1)`, or `x = y = 1`."""
    if not is_chain(node) or len(key.variables) < 2:
        return None
    assert isinstance(node, t.Relation)
    wanted, first, last = [t.Name(name) for name in key.variables], node.members[0], last_member(node)
    if all(name in node.members for name in wanted) and last not in wanted:
        return t.Matrix((last,) * len(wanted), 1)
    values = grid(last)
    if isinstance(first, t.Group) and values and set(first.items) == set(wanted) and len(values.entries) == len(wanted):
        return t.Matrix(tuple(values.entries[first.items.index(name)] for name in wanted), 1)
    return None

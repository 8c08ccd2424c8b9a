"""Functions that stand for a formula, such as `sigmoid` and `log_4`.

The tree holds the formula, so nothing that computes needs to know of them. Its top node also records what the author
`called` it, and it is printed by that name for as long as it still has the formula's shape.
"""

from __future__ import annotations

from collections.abc import Sequence

from symopt.notation import tree as t
from symopt.notation.functions import FORMULAS
from symopt.notation.reader import formula_in_u
from symopt.notation.tree import Node


def named(name: str, arguments: Sequence[Node]) -> Node:
    return t.with_name(t.substitute(formula_in_u(FORMULAS[name]), dict(zip("uv", arguments, strict=False))), name)


def as_called(node: Node) -> t.Call | None:
    """The name and the arguments. Such a call is only for show: the name need not be in the table of functions."""
    name, found = t.name_of(node), dict[str, Node]()
    if name and _matches(formula_in_u(FORMULAS[name]), node, found):
        return t.Call(name, tuple(found[letter] for letter in sorted(found)))
    return None


def _matches(pattern: Node, node: Node, found: dict[str, Node]) -> bool:
    if isinstance(pattern, t.Name):
        return found.setdefault(pattern.name, node) == node
    if type(pattern) is not type(node) or t.head(pattern) != t.head(node):
        return False
    return all(_matches(own, part, found) for own, part in zip(pattern.parts, node.parts, strict=True))

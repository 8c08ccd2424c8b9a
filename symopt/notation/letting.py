"""An exercise's `let`: names for parts of its function, such as `r`, `r_i` or `s(z)`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from symopt.evidence import InputError
from symopt.notation import tree as t
from symopt.notation.input_limits import check_size
from symopt.notation.names import FREE_INDICES, Definition, Vocabulary, canonical
from symopt.notation.tree import Node

Let = tuple[Definition, ...]  # each may use those before it


def heads(let: Iterable[str]) -> Let:
    """Each with its own use in place of a formula."""
    found = []
    for head in let:
        name, *variables = (canonical(each) for each in re.split(r"[(,]", head.strip().removesuffix(")")))
        use = t.applied(name, variables) if variables else t.Name(name)
        found.append(Definition(name, tuple(variables), use))
    return tuple(found)


def head_of(named: Definition) -> Node:
    return t.applied(named.name, named.variables) if named.variables else t.Name(named.name)


def with_let(words: Vocabulary, let: Let) -> Vocabulary:
    """A text is read with the names, for which `put_in` then gives the formulas."""
    if not let:
        return words
    calls = tuple(replace(each, body=head_of(each)) for each in let if each.variables)
    return replace(words, declared=words.declared | {e.name for e in let}, definitions=words.definitions + calls)


def read_let(let: Mapping[str, object], words: Vocabulary, read: Callable[[str, Vocabulary], Node]) -> Let:
    """In an order in which each uses only those before it."""
    pending = [
        replace(head, body=read(str(text), replace(words, declared=words.declared.union(head.variables))))
        for head, text in zip(heads(let), let.values(), strict=True)
    ]
    ordered: list[Definition] = []
    while pending:
        ready = next((each for each in pending if not any(uses(each.body, other) for other in pending)), None)
        if ready is None:
            raise InputError(f"let: {pending[0].name} is defined by itself, or by a name that is")
        pending.remove(ready)
        ordered.append(ready)
    return tuple(ordered)


def is_plain(named: Definition) -> bool:
    """It takes no argument and no index."""
    return not named.variables and named.name.partition("_")[2] not in FREE_INDICES


def uses(node: Node, named: Definition) -> bool:
    return any(_meant(each, named) is not None for each in t.walk(node))


def put_in(node: Node, let: Let) -> Node:
    for named in reversed(let):
        node = _put_in(node, named)
        check_size(node)
    return node


def _put_in(node: Node, named: Definition) -> Node:
    node = t.map_children(node, lambda child: _put_in(child, named))
    return _meant(node, named) or node


def _meant(node: Node, named: Definition) -> Node | None:
    stem, _, index = named.name.partition("_")
    if named.variables:
        is_call = isinstance(node, t.Applied) and node.name == named.name
        return t.substitute(named.body, dict(zip(named.variables, node.parts, strict=True))) if is_call else None
    if is_plain(named):
        return named.body if node == t.Name(named.name) else None
    entry = _as_entry(node, FREE_INDICES)
    if not isinstance(entry, t.Indexed) or entry.name != stem:
        return None
    return t.substitute(_with_entries(named.body, index), {index: entry.index})


def _as_entry(node: Node, indices: Iterable[str]) -> Node:
    stem, _, index = node.name.partition("_") if isinstance(node, t.Name) else ("", "", "")
    return t.Indexed(stem, t.Name(index)) if index in indices else node


def _with_entries(node: Node, index: str) -> Node:
    return _as_entry(t.map_children(node, lambda child: _with_entries(child, index)), [index])

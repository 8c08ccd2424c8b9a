"""Which of an author's subscripted letters are entries of a vector, and conditions that hold for each entry."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from symopt.evidence import InputError
from symopt.notation import tree as t
from symopt.notation.names import FREE_INDICES, Vocabulary, natural_key
from symopt.notation.printer import to_text
from symopt.notation.tree import Node


def _numbered(names: Collection[str]) -> dict[str, list[str]]:
    """The numbers that each letter has, as in x_1 + x_2."""
    found = dict[str, list[str]]()
    for name in sorted(names, key=natural_key):
        if parts := re.fullmatch(r"(\w+)_(\d+)", name):
            found.setdefault(parts[1], []).append(parts[2])
    return found


def with_numbered_entries(formula: Node, variables: Collection[str]) -> Node:
    """The w_1 and w_2 of a function of w are its entries, unless w itself is there too, as x is beside x_0."""
    names = t.names(formula)
    numbered = [(stem, n) for stem, ns in _numbered(names).items() if stem in {*variables} - names for n in ns]
    for stem, n in numbered:
        if len(n) > 1 and (stem, "9") not in numbered and not any(isinstance(e, t.INDEXING) for e in t.walk(formula)):
            raise InputError(f"{stem}_{n} may have two indices, and an entry takes one: name each variable")
    own = {f"{stem}_{n}": t.Indexed(stem, t.number(int(n))) for stem, n in numbered}
    return t.substitute(formula, {name: entry for name, entry in own.items() if name not in variables})


def for_each_number(condition: Node, unknowns: Collection[str], taken: Collection[str]) -> list[Node]:
    """Beside x_1 and x_2, both `x_i >= 0` and `x >= 0` bound each. The names in `taken` mean something else."""
    numbered = _numbered(unknowns)
    for name in sorted(t.names(condition) - {*taken}):
        stem, _, index = name.partition("_")
        numbers = [] if stem in taken else numbered.get(stem, [])
        if not numbers or index.isdigit() or len(index) > 1 or (index not in FREE_INDICES and not numbers[1:]):
            continue
        if index not in ("", *FREE_INDICES) or not _is_a_bound_on(name, condition):
            raise InputError(
                f"{to_text(condition)} speaks of the vector {stem}: make {stem} the variable, or name its entries"
            )
        return [t.substitute(condition, {name: t.Name(f"{stem}_{n}")}) for n in numbers]
    return [condition]


def _is_a_bound_on(name: str, condition: Node) -> bool:
    """By numbers alone."""
    if not isinstance(condition, t.Relation) or not {"<", "<=", ">", ">=", "in"}.issuperset(condition.signs):
        return False
    return all(each == t.Name(name) or not t.names(each) for each in condition.members)


def check_indices(formula: Node, conditions: Sequence[Node], declared: Collection[str]) -> None:
    """An index means nothing outside its sum, and a condition for each i cannot be narrowed by another, as i >= 2."""
    summed = {node.index for node in t.walk(formula) if isinstance(node, t.IndexSum)}
    if loose := min(summed & t.names(formula) - {*declared}, default=None):
        raise InputError(f"the index {loose} stands outside its sum: put all that is summed in brackets")
    relations = [node for tree in conditions for node in t.walk(tree) if isinstance(node, t.Relation)]
    indices = {index for each in relations for index in _subscripts(each)} & {*FREE_INDICES} - {*declared}
    for relation in relations:
        if t.names(relation) & indices - _subscripts(relation):
            raise InputError(f"{to_text(relation)} cannot limit an index: write the condition for each entry")


def _subscripts(node: Node) -> set[str]:
    """The free ones, whether they are read as part of a name or as an index."""
    indices = {name for each in t.walk(node) if isinstance(each, t.Indexed) for name in t.names(each.index)}
    return indices & t.names(node) | {name.partition("_")[2] for name in t.names(node)}


def check_superscripts(text: str) -> None:
    if found := re.search(r"\b(?!e\^)\w+\}?\^\{\(\w\)\}", text):
        raise InputError(f"{found[0]} would be read as a power: for an entry or a row, write a subscript, as in x_i")


def check_powers_of_t(tree: Node) -> None:
    """Where T has a value, the x^T of x^T w is a power to the reader, and a transpose to a person."""
    for factor in (each for node in t.walk(tree) if isinstance(node, t.Product) for each in node.factors[:-1]):
        if isinstance(factor, t.Power) and factor.exponent == t.Name("T") and t.names(factor.base):
            raise InputError(f"{to_text(factor)} may be a power or a transpose: write ^\\top, or give T another name")


def array_names(trees: list[Node], variables: Iterable[str], data: Mapping[str, Any]) -> set[str]:
    """The names that have entries, or may have."""
    nodes = [node for tree in trees for node in t.walk(tree)]
    has_vectors = bool(data) or any(isinstance(node, t.Norm | t.Transpose) for node in nodes)
    indexed = {node.name for node in nodes if isinstance(node, t.Indexed)}
    return indexed | {*data, *map(str.lower, data)} | set(variables if has_vectors else ())


def with_norms(node: Node) -> Node:
    """`||v||` is read as bars within bars."""
    match node:
        case t.Call("abs", (t.Call("abs", (of,)),)):
            return t.Norm(with_norms(of))
    return t.map_children(node, with_norms)


def variables_in(trees: Sequence[Node], data: Mapping[str, Any], vectors: set[str]) -> tuple[str, ...]:
    """Every name that has no values. An entry counts as its vector."""
    rows = {node.name for tree in trees for node in t.walk(tree) if isinstance(node, t.Indexed)}
    found = {name for tree in trees for name in t.names(tree)} - {*data} - {n for n in rows if n.upper() in data}
    indices = set(map(free_index, trees[1:]))
    whole = {stem if (stem := name.partition("_")[0]) in vectors else name for name in found - indices}
    return tuple(sorted((name for name in whole if name.partition("_")[0] not in data), key=natural_key))


def with_entries(node: Node, arrays: set[str], words: Vocabulary) -> Node:
    """Outside a sum, `w_n` is still entry n of w, and no new letter."""
    if not isinstance(node, t.Name):
        return t.map_children(node, lambda child: with_entries(child, arrays, words))
    stem, _, index = node.name.partition("_")
    is_entry = stem in arrays and len(index) == 1 and index.isalpha() and node.name not in words.declared
    return t.Indexed(stem, t.Name(index)) if is_entry else node


def free_index(condition: Node) -> str | None:
    """The i of `y_i w_i >= 0`, where nothing gives it a value. The condition then holds for each i."""
    indices = {node.index for node in t.walk(condition) if isinstance(node, t.Indexed)}
    has_sum = any(isinstance(node, t.IndexSum) for node in t.walk(condition))
    index = indices.pop() if len(indices) == 1 and not has_sum else None
    return index.name if isinstance(index, t.Name) and index.name in FREE_INDICES else None


def as_bound(condition: Node, data: Mapping[str, Any]) -> Node:
    """`w_i >= 0` is `w >= 0`."""
    if not free_index(condition) or not isinstance(condition, t.Relation) or "!=" in condition.signs:
        return condition
    if any(t.names(each) and not isinstance(each, t.Indexed) for each in condition.members):
        return condition
    if sum(isinstance(each, t.Indexed) for each in condition.members) > 1:
        return condition  # their indices may start at different places
    if any(isinstance(each, t.Indexed) and each.name.upper() in data for each in condition.members):
        return condition  # x_i may be a row of X
    return t.map_children(condition, lambda each: t.Name(each.name) if isinstance(each, t.Indexed) else each)

"""Where working ends: the part of a text that gives one formula, vector or matrix."""

from __future__ import annotations

from symopt.evidence import Unsettled
from symopt.grading import numbers
from symopt.grading.questions import Question
from symopt.grading.reading import (
    labels,
    values,
)
from symopt.notation import tree as t
from symopt.notation.names import natural_key
from symopt.notation.tree import Node


def checked(node: Node, question: Question) -> Node:
    """Without letters of the student's own. Raises `Unsettled` if it may end in another thing than was asked for."""
    node = _with_own_letters_put_in(node, question)
    last = values.lines(node)[-1]
    if question.order > 1 and _uses_a_lower_derivative(values.last_member(last), question):
        raise Unsettled("it is written with a lower derivative of the function")
    counts = [count for each in values.items(node) if (count := _count_of(each, question))] if question.iterate else []
    if question.iterate in counts and counts[-1] != question.iterate:
        raise Unsettled("it does not end with the iterate that was asked for")
    return node


def last_result(node: Node, question: Question) -> Node:
    """The last line, or its last equation if the others lead up to that."""
    if not isinstance(node, t.Joined):
        return node
    last = values.lines(node)[-1]
    if _are_one_value(options := values.items(last, (",", ";", "or")), question):
        return options[0]
    parts = values.items(last, (",", ";"))
    are_steps = all(map(values.is_chain, parts)) and len({t.children(part)[0] for part in parts}) == len(parts)
    return parts[-1] if are_steps and (len(parts) == 1 or _is_working(parts[-2], parts[-1], question)) else last


def _with_own_letters_put_in(node: Node, question: Question) -> Node:
    """`2e^u where u = 2x`."""
    if not isinstance(node, t.Joined):
        return node
    meant: dict[str, Node] = {}
    rest = []
    for part in values.items(node, (",", ";", "where", "line")):
        match part:
            case t.Relation((t.Name(name), value), ("=",)) if name not in question.names | meant.keys():
                meant[name] = value
            case _:
                rest.append(part)
    is_used = rest and meant and t.names(values.last_member(rest[-1])) >= meant.keys()
    return t.substitute(values.last_member(rest[-1]), meant) if is_used else node


def _uses_a_lower_derivative(node: Node, question: Question) -> bool:
    """As `3f'(x)` does for a second derivative."""
    texts = [each.text for each in t.walk(node) if isinstance(each, t.Label)]
    return bool(texts) and all(0 < text.count("'") < question.order for text in texts)


def _are_one_value(options: list[Node], question: Question) -> bool:
    """`7/3 or 2.33`, or `2x - 6 or 2(x - 3)`."""
    if not question.kind.is_scalar:  # AB and BA would pass for one value
        return False
    first, *others = map(values.last_member, options)
    is_restated = all(each != first and numbers.restates(each, first, question.where) for each in others)
    return bool(others) and is_restated


def _count_of(node: Node, question: Question) -> int | None:
    """The 2 of `w_2 = 1.6`, unless that names a coordinate."""
    name = t.children(node)[0] if values.is_chain(node) else None
    is_whole = len(question.variables) == 1 or values.grid(values.last_member(node))
    count = name.name.partition("_")[2] if isinstance(name, t.Name) and is_whole else ""
    return int(count) if count.isdigit() else None


def _is_working(before: Node, final: Node, question: Question) -> bool:
    """`4w = 10, w = 5/2`, `f'(x) = 2x, f'(3) = 6` or `w_1 = 1, w_2 = 1.6`, and not a choice of answers."""
    if t.names(values.last_member(before)) - t.names(values.last_member(final)):
        return True
    first, second = (t.children(each)[0] for each in (before, final))
    if any(isinstance(each, t.Integral | t.Evaluation) for each in t.walk(second)):
        return True  # du = 2x dx, and then the integral
    if question.quantity and labels.is_about_another(first, question):
        return not labels.is_about_another(second, question)  # y = 8, dy/dt = -3/4
    if isinstance(first, t.Label) and isinstance(second, t.Label) and second.text.replace("'", "", 1) == first.text:
        return True  # f'(x) = ..., f''(x) = ...
    if isinstance(first, t.Name) and isinstance(second, t.Name):
        return bool(question.iterate) and natural_key(first.name) < natural_key(second.name)
    return not isinstance(first, t.Name | t.Label)

"""Finding the first step of a student's working that does not follow."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from symopt.evidence import InputError, Phrase, Refuted, Unsettled, say
from symopt.grading.answers import (
    Misshapen,
)
from symopt.grading.keys import Key
from symopt.grading.questions import Question
from symopt.grading.reading import (
    values,
)
from symopt.notation import tree as t
from symopt.notation.tree import Node

MOST_STEPS = 12
Link = tuple[Node, Node]


def first_broken(steps: Iterable[Link], key: Key) -> Phrase | None:
    """Each step is read and compared as an answer to the key's question would be."""
    for before, after in steps:
        try:
            given, earlier = (key.question.kind.value_of(each, key.question) for each in (after, before))
            found = key.expecting(earlier).compare(given, explain=False)
        except (Misshapen, Unsettled, InputError):
            continue
        if isinstance(found, Refuted):
            return say("#1 does not follow from #2", after, before)
    return None


def links(tree: Node) -> Iterator[Link]:
    """Neighbours in the last chain. A formula that is set equal to a number is an equation, and not a step."""
    chain = _lines(tree)[-1]
    if isinstance(chain, t.Relation) and values.is_chain(chain):
        for before, sign, after in list(zip(chain.members, chain.signs, chain.members[1:], strict=False))[:MOST_STEPS]:
            is_name = isinstance(before, t.Label | t.Name) or isinstance(after, t.Name)
            if sign == "=" and not is_name and t.names(before) == t.names(after):
                yield before, after


def equations(tree: Node, question: Question) -> list[t.Joined]:
    """The lines, each with its alternatives, if there are several and all are equations."""
    joints = ("or", ",") if len(question.variables) == 1 else ("or",)
    lines = [t.Joined(tuple(values.items(line, joints)), "or") for line in _lines(tree)]
    options = (each for line in lines for each in line.items)
    return lines if lines[1:] and all(values.is_chain(e) and t.names(e) <= question.names for e in options) else []


def _lines(tree: Node) -> list[Node]:
    return [_without_label(line) for line in values.lines(tree)[:MOST_STEPS]]


def _without_label(line: Node) -> Node:
    if isinstance(line, t.Relation) and isinstance(line.members[0], t.Label) and len(line.members) > 2:
        return t.Relation(line.members[1:], line.signs[1:])
    return line

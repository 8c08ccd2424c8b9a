"""From a text that holds only maths to its trees, and from a tree to a reading."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from symopt.evidence import InputError, Undecided, Unreadable, Unsettled, say
from symopt.grading.answers import (
    Misshapen,
    Value,
)
from symopt.grading.questions import Question
from symopt.grading.reading import (
    own_function,
    remarks,
)
from symopt.grading.reading.data_names import DataNames
from symopt.grading.reading.inequalities import COUNTERS
from symopt.grading.reading.readings import Reading
from symopt.notation import letting
from symopt.notation import tree as t
from symopt.notation.choices import Choices
from symopt.notation.names import Vocabulary
from symopt.notation.reader import read, second_readings
from symopt.notation.tree import Node


def of_text(text: str, question: Question) -> Iterator[Reading]:
    """What looks like a new equation, as in `y=2x=1`, may just as well be a factor."""
    if question.data and (tree := question.data.tree_of(text)):
        yield from _in_data_names(tree, question.data, question)
        return
    known = question.kind.vocabulary(letting.with_let(_vocabulary(text, question), question.let))
    parted, spaced = (question.kind.separated(text, question, known, even_unspaced) for even_unspaced in (True, False))
    yield from _of_separated(parted, question, known)
    for other in dict.fromkeys(each for each in (spaced, text) if each != parted):
        with suppress(Unreadable):
            yield replace(next(_of_separated(other, question, known)), is_usual=other == spaced)


def _in_data_names(tree: Node, data: DataNames, question: Question) -> Iterator[Reading]:
    try:
        entries = data.written_out(tree)
    except Misshapen as error:
        yield Reading(tree=tree, fault=error.fault)
    else:
        yield from question.kind.of_tree(entries, question)


def _vocabulary(text: str, question: Question) -> Vocabulary:
    return Vocabulary(
        question.names,
        several=question.kind.lists_points,
        definitions=own_function.definitions(text, question),
        iterates=bool(question.iterate),
        counters=frozenset(COUNTERS if question.kind.lists_points else ()),
    )


def _of_separated(text: str, question: Question, known: Vocabulary) -> Iterator[Reading]:
    kind, choices = question.kind, Choices()
    text, *rivals = kind.listed(text, question)
    first = kind.parse(text, known, choices)
    yield from kind.of_tree(_without_let(first, question), question)
    for other in second_readings(text, known, choices.places):
        for place, each in enumerate(kind.of_tree(_without_let(other, question), question)):
            yield replace(each, is_usual=False, is_offered=not place and _lengths(other) == _lengths(first))
    for rival in rivals:
        with suppress(Unreadable):
            yield reading(read(rival, known), question)


def _lengths(tree: Node) -> list[int]:
    """Of its lists in brackets. Nobody need be asked whether `(3,1)` is 3.1."""
    return [len(t.children(each)) for each in t.walk(tree) if isinstance(each, t.Group | t.Matrix)]


def _without_let(tree: Node, question: Question) -> Node:
    """A student may say again what a name stands for, as in `2rx where r = wx - y`."""
    tree = letting.put_in(tree, question.let)
    match tree:
        case t.Joined((value, t.Relation((name, meaning), ("=",))), "where" | ",") if question.let and name == meaning:
            return value
    return tree


def reading(tree: Node, question: Question, meaning: Callable[[Node], Value] | None = None) -> Reading:
    found = valued(tree, question, meaning or partial(question.kind.value_of, question=question))
    return found if found.caveat else found.doubted(question.kind.caveat(found.tree or tree, question))


def valued(tree: Node, question: Question, meaning: Callable[[Node], Value]) -> Reading:
    node, caveat = remarks.without_roundings(tree, question)
    try:
        value, remainder = meaning(node), None
        own_function.require_worked_out(value, question)
    except Misshapen as error:
        return Reading(tree=node, fault=error.fault)
    except Unsettled as error:
        return Reading(tree=node, fault=Undecided(reason=error.reason))
    except InputError as error:
        return Reading(tree=node, fault=Undecided(reason=say("#1", str(error))))
    if isinstance(value, Node):
        value, remainder = remarks.without_remainder(value, question)
    return Reading(value, node, caveat=caveat, claim=remainder)

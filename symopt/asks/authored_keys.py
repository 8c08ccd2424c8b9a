"""Keys that an author writes out, for `symopt.check` and for the ask `answer`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from symopt.evidence import InputError, Unsettled
from symopt.grading.answers import (
    INFEASIBLE,
    NONE,
    Misshapen,
    Places,
)
from symopt.grading.keys import Key
from symopt.grading.marking import Mark, mark
from symopt.grading.questions import SETS, Question, Shape
from symopt.grading.reading import values, words
from symopt.grading.reading.meanings import value_of
from symopt.grading.reading.places import PlaceReader
from symopt.notation import tree as t
from symopt.notation.names import Vocabulary, canonical, natural_key, split_run
from symopt.notation.prose import plain
from symopt.notation.statement import read_as_author
from symopt.notation.tree import Node
from symopt.reals import domains
from symopt.reals.compare.equality import Where

KINDS = [shape.value for shape in Shape if shape is not Shape.KINDS]


def _shape_of(node: Node) -> Shape:
    """For a key that comes without its kind."""
    value = (
        values.last_member(node) if not isinstance(node, t.Relation) or isinstance(node.members[0], t.Label) else node
    )
    match value:
        case t.Group(parts, "{}") | t.Joined(parts, "," | "or" | "and"):
            return Shape.POINTS if any(isinstance(part, t.Group) for part in parts) else Shape.SET
        case t.Group(ends, brackets) if brackets in ("(]", "[)") or any(t.INFINITY in t.walk(end) for end in ends):
            return Shape.INTERVAL
        case t.Joined() | t.Word():
            return Shape.INTERVAL
        case t.Relation():
            return Shape.EQUATION if values.is_chain(value) else Shape.INTERVAL
    if len(values.sign_choices(value)) > 1:
        return Shape.SET
    grid = values.grid(value)
    return Shape.EXPRESSION if grid is None else Shape.VECTOR if 1 in (grid.columns, len(grid.rows)) else Shape.MATRIX


def authored_key(
    text: str,
    kind: str | None = None,
    variables: Sequence[str] | None = None,
    domain: Iterable[str | Node] = (),
    digits: int | None = None,
    given: Mapping[str, Node] | None = None,
    parameters: Iterable[str] = (),
) -> Key:
    if kind is not None and kind not in KINDS:
        raise InputError(f"kind {kind!r} is not known: use one of {', '.join(KINDS)}")
    declared = tuple(map(canonical, variables or ()))
    known = Vocabulary(frozenset((*declared, *parameters, *(given or ()))), 4, author=True, several=kind in SETS)
    conditions = [
        c for each in domain for c in domains.stated(each if isinstance(each, Node) else read_as_author(each, known))
    ]
    where = Where(tuple(map(domains.spelt_out, conditions)))
    asked = Question(Shape(kind or "set"), declared, known.declared, where)
    if worded := _in_words(text, kind, asked):
        return worded
    try:
        node = t.substitute(read_as_author(text, known), given or {})
        question = _question(node, kind, asked, set(parameters))
        value = _places(node, question) if question.shape in SETS else value_of(node, question)
    except (Misshapen, Unsettled) as error:
        reason = error.reason if isinstance(error, Unsettled) else error.fault.witness
        raise InputError(f"key: {plain(reason)}; check the key and its kind") from None
    except InputError as error:
        raise error.within("key") from None
    if isinstance(value, t.Matrix):
        question = replace(question, rows=len(value.rows), columns=value.columns)
    return Key(question, value, where, digits)


def _in_words(text: str, kind: str | None, asked: Question) -> Key | None:
    if (is_infeasible := words.says_infeasible(text)) or (len(text) > 2 and words.says_none(text)):
        rows = len(asked.variables) if asked.shape is Shape.POINTS else 1
        none = Key(replace(asked, rows=rows or 1), Places() if asked.shape in SETS else NONE, asked.where)
        if is_infeasible:
            return replace(none, also=(INFEASIBLE,))
        return replace(none, doubtful=((INFEASIBLE, "the key says that there is none, but not why"),))
    if kind != Shape.WORD and (kind is not None or not _is_word(text, asked.names)):
        return None
    topic = words.topic_of(text) or ""
    word = words.read_word(text, topic)
    return Key(Question(Shape.WORD, topic=topic), word, confirms=lambda said: said == word)


def _is_word(text: str, names: frozenset[str]) -> bool:
    """`no` and `diverges` are words. `xy`, `theta`, `sin x` and a run of the question's own letters are formulas."""
    runs = text.strip().removesuffix(".").split()
    if not runs or not all(run.isascii() and run.isalpha() for run in runs) or len(text.strip()) == 1:
        return False
    if all(split_run(run, names, 0) and (len(run) > 1 or run in names) for run in runs):
        return words.topic_of(text) is not None and text.strip() in ("min", "max")
    pieces = (split_run(run, names, len(run)) or () for run in runs if re.fullmatch(r"[A-Z]?[a-z]{3,}", run))
    is_spelt_out = any(len(each) >= 4 and re.search("[aeiou]", "".join(each)) for each in pieces)
    return is_spelt_out or words.topic_of(text) is not None


def _question(node: Node, kind: str | None, asked: Question, parameters: set[str]) -> Question:
    shape, declared = Shape(kind) if kind else _shape_of(node), asked.variables
    used = {name for tree in (node, *asked.where.conditions) for name in t.names(tree)}
    if shape not in SETS:
        coordinates = declared or tuple(sorted(used, key=natural_key))
        return Question(shape, coordinates, asked.names | used, asked.where)
    counters = _counters(node, used - parameters, declared) if kind and shape is not Shape.INTERVAL else set()
    if shape is not Shape.FAMILY:
        counters = counters & set("kn") if t.PI in t.walk(node) else set()
    coordinates, pairs = declared or tuple(sorted(_subjects(node), key=natural_key)), _pairs(node)
    if shape is not Shape.POINTS and not (shape is Shape.SET and pairs):
        constants = t.names(node) - _subjects(node)  # the L of (0, 2/L), even if it is listed as a variable
        coordinates = tuple(name for name in coordinates if name not in constants) or (*sorted(_subjects(node)),)
    rows = 1
    if pairs and shape is not Shape.INTERVAL and (shape is not Shape.SET or pairs[0] != node):
        rows = len(pairs[0].items)
    elif shape is Shape.POINTS:
        rows = max(1, len(coordinates))
    any_letter = not set(coordinates) & set(declared)
    return Question(shape, coordinates, (asked.names | used) - counters, asked.where, rows, any_letter=any_letter)


def _subjects(node: Node) -> set[str]:
    """The x of `x = 1` or `0 < x < 1`."""
    relations = (
        each for each in t.walk(node) if isinstance(each, t.Relation) and t.Word("integers") not in each.members
    )
    return {
        name
        for each in relations
        for side in (each.members[:1] if values.is_chain(each) else each.members[1:-1] or each.members)
        for name in t.names(side)
    }


def _counters(node: Node, used: set[str], declared: tuple[str, ...]) -> set[str]:
    free = used - _subjects(node)
    return (free - set(declared)) or (free & set("kmn"))


def _pairs(node: Node) -> list[t.Group]:
    groups = (each for each in t.walk(node) if isinstance(each, t.Group))
    return [each for each in groups if each.brackets in ("()", "[]") and len(each.items) > 1]


def _places(node: Node, question: Question) -> Places:
    places = PlaceReader(question).read(node)
    if places.loci and not question.variables:
        raise Misshapen("name the variables of its equation")
    return places


def check(
    answer: str,
    key: str,
    kind: str | None = None,
    variables: Sequence[str] | None = None,
    domain: str | Iterable[str] | None = None,
    digits: int | None = None,
) -> Mark:
    """Marks one answer against a key. A bad key raises `InputError`; a bad answer never raises."""
    conditions = [domain] if isinstance(domain, str) else domain or ()
    names = variables.replace(",", " ").split() if isinstance(variables, str) else variables
    return mark("" if answer is None else str(answer), authored_key(str(key), kind, names, conditions, digits))

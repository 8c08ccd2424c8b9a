"""Keys that an author writes out, for `symopt.check` and for the ask `answer`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from symopt.evidence import InputError, Unsettled
from symopt.grading.keys import INFEASIBLE, NONE, SETS, Key, Misshapen, Places, Progression, Shape
from symopt.grading.marking import Mark, mark
from symopt.grading.reading import values, words
from symopt.grading.reading.inequalities import EVERYTHING
from symopt.grading.reading.places import PlaceReader
from symopt.grading.reading.readings import value_of
from symopt.notation import tree as t
from symopt.notation.names import Vocabulary, canonical, natural_key
from symopt.notation.prose import plain
from symopt.notation.statement import read_as_author
from symopt.notation.tree import Node
from symopt.reals import domains
from symopt.reals.equality import Where

KINDS = [shape.value for shape in Shape if shape not in (Shape.WORD, Shape.KINDS)]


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
    if (is_infeasible := words.says_infeasible(text)) or (len(text) > 2 and words.says_none(text)):
        shape = Shape(kind or "set")
        none = Key(shape, Places() if shape in SETS else NONE, declared, known.declared, where)
        if is_infeasible:
            return replace(none, also=(INFEASIBLE,))
        return replace(none, doubtful=((INFEASIBLE, "the key says that there is none, but not why"),))
    try:
        node = t.substitute(read_as_author(text, known), given or {})
        shape = Shape(kind) if kind else _shape_of(node)
        used = {name for tree in (node, *conditions) for name in t.names(tree)}
        counters = (
            _counters(node, used - {*parameters}, declared)
            if shape in (Shape.FAMILY, Shape.SET, Shape.POINTS) and kind
            else set()
        )
        counters = counters if shape is Shape.FAMILY else counters & set("kn") if t.PI in t.walk(node) else set()
        is_about_points = shape in SETS and not declared
        coordinates = declared or tuple(sorted(_subjects(node) if is_about_points else used, key=natural_key))
        if shape in SETS and shape is not Shape.POINTS and not (shape is Shape.SET and _pairs(node)):
            parameters = t.names(node) - _subjects(node)  # the L of (0, 2/L), even if it is listed as a variable
            coordinates = tuple(name for name in coordinates if name not in parameters) or (*sorted(_subjects(node)),)
        key = Key(shape, Places(), coordinates, frozenset({*known.declared, *used} - counters), where, digits)
        return replace(key, value=_places(node, key, counters) if shape in SETS else value_of(node, key))
    except (Misshapen, Unsettled) as error:
        reason = error.reason if isinstance(error, Unsettled) else error.fault.witness
        raise InputError(f"key: {plain(reason)}; check the key and its kind") from None
    except InputError as error:
        raise error.within("key") from None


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


def _places(node: Node, key: Key, counters: set[str]) -> Places:
    pairs = _pairs(node)
    count = (
        1
        if key.shape is Shape.INTERVAL
        else len(pairs[0].items)
        if pairs and (key.shape is not Shape.SET or pairs[0] != node)
        else 1
    )
    if key.shape is Shape.POINTS and not pairs:
        count = max(1, len(key.variables))
    hint = (
        Places(progressions=(Progression((t.ZERO,), ()),))
        if counters
        else Places(ranges=(EVERYTHING,))
        if key.shape is Shape.INTERVAL
        else Places()
    )
    return PlaceReader(replace(key, value=hint), count).read(node)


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

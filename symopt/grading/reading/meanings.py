"""What a tree means, given the kind of answer that was asked for."""

from __future__ import annotations

from symopt.evidence import Unsettled
from symopt.grading import numbers
from symopt.grading.answers import NONE, Misshapen, Places, Value
from symopt.grading.questions import GRIDS, SETS, Question, Shape
from symopt.grading.reading import own_function, values
from symopt.grading.reading.inequalities import checked
from symopt.grading.reading.places import PlaceReader
from symopt.notation import tree as t
from symopt.notation.names import natural_key
from symopt.notation.tree import Node


def value_of(node: Node, question: Question) -> Value:
    """Raises `Misshapen` for another kind of thing, and `Unsettled` where the meaning is not certain."""
    if question.shape in SETS:
        return PlaceReader(question).read(node)
    if question.shape is Shape.EQUATION:
        return _equation(values.lines(node)[-1])
    node = _with_own_letters_put_in(node, question)
    last = values.lines(node)[-1]
    if question.order > 1 and _uses_a_lower_derivative(values.last_member(last), question):
        raise Unsettled("it is written with a lower derivative of the function")
    counts = [count for each in values.items(node) if (count := _count_of(each, question))] if question.iterate else []
    if question.iterate in counts and counts[-1] != question.iterate:
        raise Unsettled("it does not end with the iterate that was asked for")
    if question.shape in GRIDS:
        return own_function.put_in(values.vector(node, question), question)
    parts = values.items(last, (",", ";"))
    if _are_one_value(options := values.items(last, (",", ";", "or")), question):
        last, parts = options[0], options[:1]
    if all(map(values.is_chain, parts)) and len({t.children(part)[0] for part in parts}) == len(parts):
        last = parts[-1] if len(parts) == 1 or _is_working(parts[-2], parts[-1], question) else last
    value = values.last_member(last)
    is_unknown = isinstance(value, t.Name) and (value.name in question.variables or value.name not in question.names)
    if question.shape is Shape.NUMBER and values.is_chain(last) and is_unknown:
        value = t.children(last)[-2]  # 2.5 = w
    if value == t.Group((), "{}"):
        return NONE
    return own_function.put_in(values.formula(_with_its_domain(last, question) or value), question)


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
    labels = [each.text for each in t.walk(node) if isinstance(each, t.Label)]
    return bool(labels) and all(0 < text.count("'") < question.order for text in labels)


def _are_one_value(options: list[Node], question: Question) -> bool:
    """`7/3 or 2.33`, or `2x - 6 or 2(x - 3)`."""
    first, *others = map(values.last_member, options)
    is_restated = all(each != first and numbers.restates(each, first, question.where) for each in others)
    return bool(others) and is_restated


def _with_its_domain(line: Node, question: Question) -> Node | None:
    """`1/x, x > 0` is a formula with one case: right if that case covers the key's domain."""
    parts = values.items(line, (",", ";", "where"))
    if question.shape is not Shape.EXPRESSION or len(parts) != 2 or not t.names(parts[1]) <= question.names:
        return None
    options = values.items(parts[1], ("or", "and"))
    if not all(isinstance(each, t.Relation) and set(each.signs) <= {"<", "<=", "!=", ">=", ">"} for each in options):
        return None
    return t.Cases((values.last_member(parts[0]),), (parts[1],))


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
    if isinstance(first, t.Label) and isinstance(second, t.Label) and second.text.replace("'", "", 1) == first.text:
        return True  # f'(x) = ..., f''(x) = ...
    if isinstance(first, t.Name) and isinstance(second, t.Name):
        return bool(question.iterate) and natural_key(first.name) < natural_key(second.name)
    return not isinstance(first, t.Name | t.Label)


def _equation(node: Node) -> Places:
    loci = []
    for option in (each for item in values.items(node, ("or",)) for each in values.sign_choices(item)):
        parts = values.items(option, (",", "and"))
        if not all(isinstance(part, t.Relation) for part in parts):
            raise Misshapen("an equation is expected here")
        loci.append(tuple(condition for part in parts for condition in checked(_ends(part))))
    return Places(loci=tuple(loci))


def _ends(node: Node) -> Node:
    """`y = a = b` says that y is b."""
    if values.is_chain(node) and len(members := t.children(node)) > 2 and not isinstance(members[1], t.Name):
        return t.Relation((members[0], members[-1]), ("=",))
    return node

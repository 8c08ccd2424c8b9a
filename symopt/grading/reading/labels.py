"""Whether what stands before the `=` or in the inequality could name the thing that was asked for."""

from __future__ import annotations

import re

from symopt.evidence import Phrase, say
from symopt.grading.questions import Question
from symopt.grading.reading import values
from symopt.grading.reading.inequalities import COUNTERS
from symopt.notation import tree as t
from symopt.notation.tree import Node
from symopt.reals.compare.equality import agrees

_PRIMED = re.compile(r"(?P<name>[A-Za-z])(?P<primes>'*)(?:\^\{?\((?P<order>\d+)\)\}?)?(?:\(.*\))?(?:\|.*|at.*)?")
_LEIBNIZ = re.compile(r"(?:frac)?[(d]?d\^?(?P<order>\d)?[A-Za-z]?\)?/?\(?d")
_DIFFERENTIATED = re.compile(r"(?:frac)?\(?d\^?\d?(?P<top>[A-Za-z]+?)\)?/?\(?d|(?P<primed>[A-Za-z]+)'")
_PRIMES = {"′": "'", "’": "'", "`": "'", "´": "'", "″": "''", '"': "''", "²": "2", "³": "3", "∂": "d"}


def misnomer(name: Node | None) -> Phrase | None:
    return say("it is given as #1, which is not what was asked for", name) if name else None


def other_unknown(tree: Node, question: Question) -> Node | None:
    """The y of `y = 1` or `y > 0`, or the `f(x)` of `f(x) = 3`, where x is sought."""
    line = values.lines(tree)[-1]
    stems = {name.partition("_")[0] for name in question.variables}
    relations = [each for each in t.walk(line) if isinstance(each, t.Relation)]
    counters = COUNTERS & {name for each in t.walk(line) for name in values.letters_in_values(each)}
    counters |= {name for each in t.walk(line) if isinstance(each, t.Group) for name in values.letters_in_values(each)}
    known = question.names | counters
    if question.function and question.function.name != "c" and len(stems) == 1:
        known |= {"c"}  # as books call a critical number
    for relation in relations:
        if values.is_chain(relation) and isinstance(relation.members[-1], t.Group | t.Matrix | t.Joined | t.Word):
            continue  # a point or a set may have any name
        if stems & {name.partition("_")[0] for name in t.names(relation)}:
            continue
        first = relation.members[0]
        if isinstance(first, t.Label) and values.is_chain(relation) and re.fullmatch(r"\w\^?\(.*\)", _plain(first)):
            return first
        subjects = t.names(first) if values.is_chain(relation) else t.names(relation)
        if strangers := subjects - known:
            return t.Name(min(strangers))
    return None


def other_quantity(tree: Node, question: Question) -> Node | None:
    """What the last line gives the value of, if that is not what was asked for."""
    chain = values.items(values.lines(tree)[-1], (",", ";"))[-1]
    if question.iterate or not isinstance(chain, t.Relation) or not values.is_chain(chain):
        return None
    first, last = chain.members[0], chain.members[-1]
    if question.quantity and (is_about_another(first, question) or _is_unsolved(first, question)):
        return first
    if isinstance(first, t.Label):
        return first if question.order and _order(first, question) not in (None, question.order) else None
    if isinstance(first, t.Name):
        return first if question.function and first.name in question.variables else None
    if not isinstance(first, t.Derivative) and _is_a_name(first, question):
        return first
    if not all(isinstance(each, t.ARITHMETIC) for side in (first, last) for each in t.walk(side)):
        return None
    is_equation = (t.names(first) - t.names(last)) & set(question.variables)
    return first if is_equation and not agrees(first, last, question.where) else None


def is_about_another(label: Node, question: Question) -> bool:
    """A variable itself, or the derivative of another one: `dx/dy` for dy/dx."""
    if isinstance(label, t.Label) and (found := _DIFFERENTIATED.match(_plain(label))):
        return (found["top"] or found["primed"]) in question.names - {question.quantity}
    return isinstance(label, t.Name) and label.name in question.names


def _is_unsolved(side: Node, question: Question) -> bool:
    """The derivative that was asked for is only a part of it, as of `2y dy/dx`."""
    inner = (each.of for each in t.walk(side) if isinstance(each, t.Derivative) and each is not side)
    for each in inner:
        found = _DIFFERENTIATED.match(_plain(each)) if isinstance(each, t.Label) else None
        if each == t.Name(question.quantity) or (found and found["top"] == question.quantity):
            return True
    return False


def _is_a_name(node: Node, question: Question) -> bool:
    """Perhaps among numbers, as in `-y` or `2f'(x) + 1`. The `2/L` of a step size is working."""
    if isinstance(node, t.Derivative | t.Negative | t.Sum | t.Product | t.Quotient):
        first, *others = sorted(t.children(node), key=lambda each: t.rational(each) is not None)
        is_divisor = isinstance(node, t.Quotient) and first is node.bottom
        is_alone = len(others) < 2 and None not in map(t.rational, others)  # 30 x 40 is a product of numbers
        return is_alone and not is_divisor and _is_a_name(first, question)
    return isinstance(node, t.Label | t.Applied) or (isinstance(node, t.Name) and node.name not in question.names)


def _plain(label: t.Label) -> str:
    text = label.text.replace("\\partial", "d").replace("\\prime", "'").translate(str.maketrans(_PRIMES))
    text = re.sub(r"\\(?:left\.?|right|[Bb]igg?r?|mathrm|text)|\\[dt]?(?=frac)|[\\{}\s]", "", text)
    return re.sub(r"\^(?=')", "", text)


def _order(label: t.Label, question: Question) -> int | None:
    """Of the derivative that a label names, where that is plain."""
    text = _plain(label)
    if found := _LEIBNIZ.match(text):
        return int(found["order"] or 1) if len(question.variables) == 1 or question.quantity else None
    if not (found := _PRIMED.fullmatch(text)):
        return None
    order = int(found["order"] or len(found["primes"]))
    return order if order or (question.function and found["name"] == question.function.name) else None

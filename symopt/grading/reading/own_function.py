"""The function's name standing for it within a derivative, as in `f(x)(1 - f(x))`."""

from __future__ import annotations

from symopt.grading.answers import Misshapen
from symopt.grading.questions import Question
from symopt.notation import tree as t
from symopt.notation.names import Definition
from symopt.notation.tree import Node


def definitions(text: str, question: Question) -> tuple[Definition, ...]:
    """Each use is read as a call, to be put in later. A bare c is more likely a constant than the function."""
    function = question.function
    if function is None or not question.order or function.name in question.names or function.name not in text:
        return ()
    if function.name == "c" and "c(" not in text.replace("\\left", ""):
        return ()
    return (Definition(function.name, function.variables, _call(function)),)


def _call(function: Definition) -> t.Applied:
    return t.Applied(function.name, tuple(map(t.Name, function.variables)))


def put_in(node: Node, question: Question, swapped: bool = False) -> Node:
    """A sum in the brackets is a factor, as in `f(1 - f)`, and anything else an argument; or the other way round."""
    function = question.function
    if function is None or not any(isinstance(each, t.Applied) for each in t.walk(node)):
        return node
    if not isinstance(node, t.Applied):
        return t.map_children(node, lambda child: put_in(child, question, swapped))
    if question.is_at_a_point or not any(map(t.names, node.arguments)):
        raise Misshapen("work out the value of #1 there", t.Name(function.name), code="unevaluated")
    arguments = [put_in(each, question, swapped) for each in node.arguments]
    if len(arguments) == 1 and node != _call(function) and isinstance(node.arguments[0], t.Sum) != swapped:
        return t.Product((function.body, *arguments))
    return t.substitute(function.body, dict(zip(function.variables, arguments, strict=True)))

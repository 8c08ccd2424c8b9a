"""The function's name standing for it within a derivative, as in `f(x)(1 - f(x))`."""

from __future__ import annotations

from symopt.grading.answers import Misshapen, Value, formulas_in
from symopt.grading.questions import Question
from symopt.notation import tree as t
from symopt.notation.names import Definition
from symopt.notation.tree import Node

MOST_PRIMES = 4


def definitions(text: str, question: Question) -> tuple[Definition, ...]:
    """Each use is read as a call, to be put in later. A bare c is more likely a constant than the function."""
    own = [question.function] if question.function and question.order else []
    return tuple(
        Definition(each.name, each.variables, _call(each))
        for each in (*own, *question.unworked)
        if each.name not in question.names and each.name in text
        if (each in own and each.name != "c") or f"{each.name}(" in text.replace("\\left", "")
    )


def by_name(name: str, variables: tuple[str, ...]) -> tuple[Definition, ...]:
    """A function and its first derivatives, each with its own use in place of a formula."""
    names = [name + "'" * order for order in range(MOST_PRIMES + 1 if len(variables) == 1 else 1)]
    return tuple(Definition(each, variables, t.applied(each, variables)) for each in names)


def require_worked_out(value: Value, question: Question) -> None:
    names = {each.name for each in question.unworked}
    nodes = (node for tree in formulas_in(value) for node in t.walk(tree)) if names else ()
    if any(isinstance(node, t.Applied) and node.name in names for node in nodes):
        raise Misshapen("the function's name is no answer: work it out", code="unevaluated")


def _call(function: Definition) -> t.Applied:
    return t.applied(function.name, function.variables)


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

"""An exercise's function within what its author writes, as in `f'(2) + f(1)`."""

from __future__ import annotations

import re

from symopt.asks.scalar.subject import ScalarFunction
from symopt.asks.subjects import Subject
from symopt.calculus import evaluation
from symopt.calculus.derivatives import differentiation
from symopt.calculus.results import settled
from symopt.grading.reading.own_function import by_name
from symopt.notation import tree as t
from symopt.notation.letting import Let
from symopt.notation.symbolic import to_sympy
from symopt.notation.tree import Node


def calls_in(text: str, subject: Subject) -> Let:
    """The function and its derivatives by name, if the text uses any of them other than as a label."""
    name = subject.statement.name
    if not isinstance(subject, ScalarFunction) or subject.statement.is_equation or name in subject.names:
        return ()
    is_used = re.search(rf"{re.escape(name)}'*(?:\\left)?\(", text.rpartition("=")[2])
    return by_name(name, subject.variables) if is_used and name not in subject.given else ()


def worked_out(node: Node, subject: Subject) -> Node:
    """At a point, a derivative is proved to exist: its formula may have a value where it does not."""
    node = t.map_children(node, lambda child: worked_out(child, subject))
    if not isinstance(node, t.Applied) or not isinstance(subject, ScalarFunction):
        return node
    problem, order = subject.problem, node.name.count("'")
    is_a_point = t.names(node).isdisjoint(subject.variables)
    at = tuple(map(to_sympy, node.arguments)) if is_a_point else None
    if order:
        tree = settled(differentiation.derivative(problem, problem.variables * order, at)).tree
    else:
        tree = settled(evaluation.value(problem, at)).tree if at else problem.tree
    return tree if at else t.substitute(tree, dict(zip(subject.variables, node.arguments, strict=True)))

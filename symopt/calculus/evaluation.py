"""A function's value at a point, or its formula."""

from __future__ import annotations

from symopt.calculus.results import Formula, or_undecided
from symopt.evidence import InputError, chain, equation, say, step
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.notation.prose import plain
from symopt.reals.problem import Point, Problem

MOST_SHOWN_NODES = 200


def formula(problem: Problem) -> Formula:
    label, tree = problem.label(), problem.tree
    steps = (step("value.formula", "The function is", equation(label, tree)),)
    return Formula(problem=problem, label=label, expr=problem.expr, tree=tree, where=problem.where, steps=steps)


@or_undecided
def value(problem: Problem, at: Point) -> Formula:
    if not problem.contains(at):
        raise InputError(f"{plain(problem.named(at))} is not in the domain, so the function has no value there")
    label, expr = problem.label(at), problem.signs.tidy(problem.value(at))
    put_in = t.substitute(problem.tree, {x.name: as_tree(c) for x, c in problem.at(at).items()})
    nodes = list(t.walk(put_in))
    is_plain = len(nodes) <= MOST_SHOWN_NODES and not any(isinstance(node, t.Cases | t.Implicit) for node in nodes)
    line = chain(label, put_in, expr) if is_plain else chain(label, expr)
    steps = (step("diff.at", say("Put in #1:", problem.named(at)), line),)
    return Formula(
        problem=problem, label=label, expr=expr, tree=as_tree(expr), where=problem.where_parameters, steps=steps
    )

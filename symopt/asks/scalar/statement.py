"""How an exercise states its function, and what in it an author may not have meant."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from symopt.arrays.data import number_tree
from symopt.evidence import Chain, Step, Unsettled, equation, listed, say, step
from symopt.notation import tree as t
from symopt.notation.letting import head_of
from symopt.notation.printer import to_text
from symopt.notation.statement import Statement
from symopt.notation.symbolic import to_sympy
from symopt.reals.problem import Problem
from symopt.reals.signs import z3_solver
from symopt.reals.signs.positivity import prove

LARGEST_MATRIX = (20, 10)  # a larger one is given row by row, so that it can run over pages
_TWO_READINGS = re.compile(r"/\d+[A-Za-z]|e\^-?\d+[A-Za-z]")


def statement_steps(statement: Statement, problem: Problem) -> list[Step]:
    head = Problem(problem.name, statement.formula, tuple(map(t.Name, statement.variables))).label()
    steps = [step("statement", "Consider the function", equation(head, statement.named or statement.formula))]
    if statement.equation:
        steps = [step("statement", "Consider the equation", Chain(statement.equation.members, identity=False))]
    steps += let_steps([(head_of(each), each.body) for each in statement.let])
    conditions = [c for c in (*statement.domain, *statement.assumptions) if t.names(c)]
    conditions += problem.cuts_by_powers
    if conditions:
        steps.append(step("statement", say("where #1.", listed(conditions))))
    steps += data_steps(statement)
    is_written_out = t.with_bare_powers(problem.tree) != t.with_bare_powers(statement.formula)
    if is_written_out and not statement.equation and t.node_count(problem.tree) < 300:
        steps.append(step("statement", "Written out, this is", equation(problem.label(), problem.tree)))
    if len(problem.variables) > len(statement.variables) or len(problem.variables) > 6:
        steps.append(step("statement", say("Give coordinates in the order #1.", listed([*problem.variables], ", "))))
    return steps


def let_steps(meanings: list[tuple[t.Node, t.Node]]) -> list[Step]:
    return [step("statement", "with", *(equation(*each) for each in meanings))] if meanings else []


def data_steps(statement: Statement) -> list[Step]:
    shown = [line for name, array in statement.data.items() for line in _data(t.Name(name), array.tolist())]
    return [step("statement", "The data are:", *shown)] if shown else []


def _data(name: t.Name, values: list[Any]) -> list[Chain]:
    def in_brackets(numbers: list[Any]) -> t.Node:
        return t.Group(tuple(map(number_tree, numbers)), "()")

    if not isinstance(values[0], list):
        return [equation(name, in_brackets(values))]
    if len(values) <= LARGEST_MATRIX[0] and len(values[0]) <= LARGEST_MATRIX[1]:
        return [equation(name, t.Matrix(tuple(number_tree(each) for row in values for each in row), len(values[0])))]
    return [equation(say("row #1 of #2", str(n), name), in_brackets(row)) for n, row in enumerate(values, 1)]


def remarks_on(text: str, problem: Problem) -> Iterator[str]:
    if found := _TWO_READINGS.search(text):
        yield f"{found[0]} can be read in two ways, and the function is read as {to_text(problem.tree)}"
    if problem.parameters and t.names(problem.tree).isdisjoint(x.name for x in problem.variables):
        yield f"the function holds none of its variables, so it is constant in {problem.variables[0]}"
    try:
        if problem.constraints and z3_solver.impossible([*problem.signs.constraints, *problem.domain]):
            yield "no point meets all the conditions of the domain"
        if len(problem.variables) > 1:
            yield from _negative_bases(problem)
    except Unsettled:
        return


def _negative_bases(problem: Problem) -> Iterator[str]:
    """A product such as x^(1/3) y^(2/3) is seldom meant to have values below 0."""
    region = problem.signs.where(*problem.domain)
    for power in (node for node in t.walk(problem.tree) if isinstance(node, t.Power)):
        exponent = t.rational(power.exponent)
        is_odd_root = exponent is not None and exponent.denominator > 1 and exponent.denominator % 2
        if is_odd_root and not power.bases and not prove(to_sympy(power.base), region):
            base = to_text(power.base)
            yield f"{to_text(power)} is an odd root, so {base} may be negative: if not, add {base} >= 0 to the domain"

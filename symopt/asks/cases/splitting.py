"""Asking a question again in each case, wherever a prover stops at a sign that the parameters leave open."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import sympy as sp
from sympy import Expr, Symbol

from symopt.asks.scalar.subject import ScalarFunction
from symopt.evidence import InputError, Phrase, Result, Undecided, Unsettled, listed
from symopt.grading.keys import Key
from symopt.notation import tree as t
from symopt.notation.symbolic import symbol, to_sympy
from symopt.notation.tree import Node
from symopt.reals import domains
from symopt.reals.cases import Case
from symopt.reals.conditions import Condition, from_trees
from symopt.reals.exact.constants import OpenSign
from symopt.reals.exact.polynomials import coefficients, derivative, factors
from symopt.reals.problem import Problem

if TYPE_CHECKING:
    from symopt.asks.scalar.base import FunctionAsk

MOST_CASES = 48
MOST_VARIABLES = 3  # for the minors of a Hessian


@dataclass(frozen=True)
class Solved:
    case: Case
    subject: ScalarFunction = field(repr=False)
    result: Result
    key: Key = field(repr=False)


def solved_cases(ask: FunctionAsk, subject: ScalarFunction, reason: Phrase) -> list[Solved]:
    """They cover all the values that the parameters may take. `reason` is why it is undecided as a whole."""
    parameters = set(map(symbol, subject.names | ask.expects(subject).names)) - set(subject.problem.variables)
    pending = _split(Case(subject.problem.signs), subject.problem, parameters, reason)
    found: list[Solved] = []
    while pending:
        if len(found) + len(pending) > MOST_CASES:
            raise Unsettled("#1 (it takes more than #2 cases)", reason, str(MOST_CASES))
        case, problem = pending.pop(0), subject.problem
        try:
            if own := _restricted(subject, case):
                problem = own.problem
                found.append(_solved(ask, own, case))
        except InputError as error:
            raise Unsettled("where #1, it cannot be asked: #2", listed(case.conditions), str(error)) from None
        except Unsettled as error:
            pending[:0] = _split(case, problem, parameters, error.reason)
    if not found:
        raise Unsettled("#1", reason)
    return found


def _solved(ask: FunctionAsk, subject: ScalarFunction, case: Case) -> Solved:
    result = ask.solve(subject)
    if isinstance(result, Undecided):
        raise Unsettled("#1", result.reason)
    return Solved(case, subject, result, ask.key_in_a_case(subject, result))


def _restricted(subject: ScalarFunction, case: Case) -> ScalarFunction | None:
    """None where the formula has no value anywhere, so that the parameters may not take these values."""
    problem = subject.problem
    formula = case.put_in(problem.tree)
    try:
        replace(problem, tree=formula, stated=(), assumed=()).check()
    except InputError:
        return None
    statement = replace(
        subject.statement,
        formula=formula,
        variables=subject.variables,
        domain=tuple(kept for each in problem.stated for kept in _still_stated(each, case, problem)),
        assumptions=case.where.conditions,
        values={**subject.given, **case.given},
        data={},
        shapes={},
    )
    return ScalarFunction.of(statement)


def _still_stated(condition: Node, case: Case, problem: Problem) -> list[Node]:
    """Where a = 0, the condition a x >= b is true or false, and must not pass for an assumption."""
    tied = case.put_in(condition)
    if tied == condition or any(each.free_symbols & set(problem.variables) for each in from_trees([tied])):
        return [tied]
    return [] if case.holds(condition) else [domains.relation(t.ZERO, ">")]


def _split(case: Case, problem: Problem, parameters: set[Symbol], reason: Phrase) -> list[Case]:
    for doubt in itertools.chain(_doubts(reason), _suspects(problem)):
        for expr in _in_parameters(doubt, doubt.free_symbols - parameters):
            with suppress(Unsettled, InputError):  # it may have no value in this case
                try:
                    case.sign(expr)
                except OpenSign as error:
                    return case.split(error.expr)
    raise Unsettled("where #1, #2", listed(case.conditions), reason) if case.choices else Unsettled("#1", reason)


def _doubts(reason: object) -> Iterator[Expr]:
    """What a reason speaks of. Mostly that is the very formula whose sign was open."""
    if isinstance(reason, Expr):
        yield reason
    elif isinstance(reason, Condition):
        yield reason.expr
    elif isinstance(reason, t.Relation) and len(reason.members) == 2:
        yield to_sympy(t.difference(*reason.members))
    elif isinstance(reason, Phrase):
        for each in reason.arguments:
            yield from _doubts(each)


def _suspects(problem: Problem) -> Iterator[Expr]:
    """For a method that gave up without naming a sign: what decides the curvature, and then each parameter."""
    variables = problem.variables
    if problem.parameters and len(variables) <= MOST_VARIABLES and problem.expr.is_polynomial(*variables):
        hessian = sp.Matrix([[derivative(derivative(problem.expr, x), y) for x in variables] for y in variables])
        if hessian.free_symbols.isdisjoint(variables):
            yield from (sp.expand(hessian[:n, :n].det()) for n in range(len(variables), 0, -1))
    yield from problem.parameters


def _in_parameters(expr: Expr, variables: set[Symbol]) -> Iterator[Expr]:
    """Itself; or, if it holds variables, the coefficients of its factors."""
    own = sorted(variables & expr.free_symbols, key=str)
    if not own:
        yield from [expr] if expr.free_symbols else []
        return
    for factor, _ in factors(expr)[1]:
        for coefficient in reversed(coefficients(factor, own[0]) or []):
            yield from _in_parameters(coefficient, variables)

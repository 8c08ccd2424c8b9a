"""An exercise's function or equation as a level set, and reading values by name from its options."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

import sympy as sp
from sympy import Expr, Symbol

from symopt.asks.scalar import derivative_mistakes
from symopt.asks.scalar.subject import ScalarFunction
from symopt.calculus.curves.level_sets import LevelSet
from symopt.evidence import InputError, Phrase, Unsettled
from symopt.grading.questions import Question
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.notation.names import canonical, unused
from symopt.notation.symbolic import symbol, to_sympy
from symopt.reals.domains import relation
from symopt.reals.problem import Point, Problem


def height(subject: ScalarFunction) -> Symbol:
    """The axis along which a function's values are drawn."""
    letter = subject.statement.letter
    usual = "y z w" if len(subject.variables) == 1 else "z w y"
    return symbol(letter if letter in ("x", "y", "z") else unused(usual, set(subject.names)))


def level_set(subject: ScalarFunction, dependent: str = "", moving: Iterable[str] = ()) -> LevelSet:
    """The equation, or else a function's graph. Parameters that are `moving` become variables."""
    statement = replace(subject.statement, variables=subject.variables)
    variables, equation = list(subject.variables), statement.equation
    if equation is None:
        variables.append(dependent or statement.letter or height(subject).name)
        variables = sorted(variables) if set(variables) <= set("xyz") else variables
        equation = relation(t.Name(dependent or statement.letter or height(subject).name), "=", subject.problem.tree)
    variables += [name for name in moving if name in subject.names and name not in variables]
    problem = Problem.of(replace(statement, formula=t.difference(*equation.members), variables=tuple(variables)))
    return LevelSet(problem, equation)


def variable(name: object, option: str, curve: LevelSet) -> Symbol:
    if (found := symbol(canonical(str(name)))) not in curve.problem.variables:
        raise InputError(f"{option}: {name} is not a variable; use {' or '.join(map(str, curve.problem.variables))}")
    return found


def values_given(subject: ScalarFunction, given: object, option: str, curve: LevelSet) -> dict[Symbol, Expr]:
    """By name, or in order. The last may be left out."""
    variables = curve.problem.variables
    if isinstance(given, Mapping):
        found = {variable(name, option, curve): subject.number(value, option) for name, value in given.items()}
    else:
        parts = subject.coordinates(given, option)
        if len(parts) not in (len(variables), len(variables) - 1):
            names = ", ".join(map(str, variables))
            raise InputError(f"{option}: give {len(variables)} coordinates, for {names}; there are {len(parts)}")
        found = {x: subject.number(part, option) for x, part in zip(variables, parts, strict=False)}
    if clash := [x for value in found.values() for x in variables if value.has(x)]:
        raise InputError(f"{option}: it must be a number, and cannot hold the variable {clash[0]}")
    return found


def with_letters(question: Question, values: Iterable[Expr]) -> Question:
    """An answer may use those of a point such as x = a."""
    return replace(question, names=question.names | {x.name for value in values for x in value.free_symbols})


def asked_at(question: Question, place: Mapping[Symbol, Expr]) -> Question:
    coordinates = tuple((x.name, as_tree(value)) for x, value in place.items())
    return with_letters(replace(question, place=coordinates), place.values())


def evaluated(problem: Problem, formulas: Iterable[Expr], at: Point | None) -> Point | None:
    """A student's formulas, at the point if there is one. None where they have no real value."""
    with suppress(ArithmeticError, Unsettled):
        found = tuple(problem.signs.value_at(each, problem.at(at)) if at else each for each in formulas)
        return None if any(each.has(sp.I, sp.zoo, sp.nan) for each in found) else found
    return None


def faulty_gradients(problem: Problem, at: Point | None) -> Iterator[tuple[str, Point, Phrase]]:
    """What each slip in differentiating leads to."""
    for code, trees, what in derivative_mistakes.slips(problem, [(x,) for x in problem.variables]):
        if slopes := evaluated(problem, map(to_sympy, trees), at):
            yield code, slopes, what

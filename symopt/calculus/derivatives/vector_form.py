"""The gradient of a function of vectors, in the function's own notation."""

from __future__ import annotations

import itertools
import random
from dataclasses import dataclass, field, fields

import sympy as sp

from symopt.arrays.sums import Decomposition, NotVectorized
from symopt.arrays.written import written_gradient
from symopt.calculus.results import Formula
from symopt.evidence import InputError, Phrase, Result, say
from symopt.notation import tree as t
from symopt.notation.indexed import entries_of
from symopt.notation.shapes import has_vectors
from symopt.notation.statement import Statement
from symopt.notation.symbolic import to_sympy
from symopt.notation.tree import Node

MOST_SHOWN_ENTRIES = 6
DIGITS, STEP = 60, sp.Rational(1, 10**25)


@dataclass(frozen=True, kw_only=True)
class VectorGradient(Formula):
    vector_form: Phrase

    @property
    def answer(self) -> Phrase:
        if len(self.problem.variables) > MOST_SHOWN_ENTRIES:
            return self.vector_form
        return say("#1, that is #2", self.vector_form, super().answer)


@dataclass(frozen=True, kw_only=True)
class LargeGradient(Result):
    """Of a function that is too large to write out, so that it has no entries."""

    statement: Statement = field(repr=False)
    vector_form: Phrase

    @property
    def answer(self) -> Phrase:
        return self.vector_form


def large_gradient(statement: Statement) -> LargeGradient:
    form, steps, _ = written_gradient(Decomposition(statement))
    return LargeGradient(statement=statement, vector_form=form, steps=steps)


def _is_refuted(gradient: Node, variable: str, statement: Statement) -> bool:
    """Whether it misses the written-out function's slope, at one general point and in one general direction."""
    try:
        (function,), coordinates, slopes = (
            [to_sympy(each) for each in entries_of(node, statement)]
            for node in (statement.formula, t.Name(variable), gradient)
        )
    except InputError:
        return False
    if len(slopes) not in (1, len(coordinates)):
        return True
    draw = random.Random(0).uniform
    letters = sorted(sp.Tuple(function, *coordinates, *slopes).free_symbols, key=str)
    point = {x: sp.Float(draw(0.1, 0.9), DIGITS) for x in letters}
    direction = {x: sp.Float(draw(0.5, 1.5), DIGITS) for x in coordinates}
    moved = point | {x: point[x] + STEP * along for x, along in direction.items()}
    measured = ((function.xreplace(moved) - function.xreplace(point)) / STEP).evalf(DIGITS)
    shares = zip(direction.values(), itertools.cycle(slopes))
    claimed = sp.Add(*(along * each.xreplace(point) for along, each in shares)).evalf(DIGITS)
    return bool(measured.is_Float and claimed.is_comparable and abs(measured - claimed) > 1e-9 * (1 + abs(measured)))


def with_vector_form(entries: Result, statement: Statement) -> Result:
    """The gradient that was found entry by entry, led by its vector form where it has one."""
    if not isinstance(entries, Formula) or not has_vectors(statement):
        return entries
    try:
        form, steps, formulas = written_gradient(Decomposition(statement))
    except NotVectorized:
        return entries
    if any(_is_refuted(formula, variable, statement) for variable, formula in formulas.items()):
        return entries
    found = {each.name: getattr(entries, each.name) for each in fields(entries) if each.name != "steps"}
    return VectorGradient(**found, vector_form=form, steps=steps + entries.steps)

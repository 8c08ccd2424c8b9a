"""A tree whose sizes have been checked, as a form."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from functools import reduce
from operator import mul
from typing import Any

import sympy as sp
from sympy import Expr

from symopt.algebra.matrices import forms as m
from symopt.algebra.matrices import operations
from symopt.algebra.matrices.forms import Form, Size
from symopt.algebra.matrices.rewriting import unindexed
from symopt.evidence import Unsettled
from symopt.notation import tree as t
from symopt.notation.functions import KNOWN
from symopt.notation.matrices.dimensions import NUMBER
from symopt.notation.matrices.model import Model
from symopt.notation.matrices.properties import SYMMETRIC
from symopt.notation.shorthands import as_called
from symopt.notation.symbolic import RELATIONS, from_parts, symbol
from symopt.notation.tree import Node

Letters = Mapping[str, Form]
HIGHEST_POWER = 8


class Sigmoid(sp.Function):  # type: ignore[misc]
    """Kept whole, since a course gives its derivative in terms of itself."""

    is_real = is_positive = True

    def fdiff(self, argindex: int = 1) -> Expr:
        return self * (1 - self)


def without_sigmoid(expr: Expr) -> Expr:
    return expr.replace(Sigmoid, lambda u: 1 / (1 + sp.exp(-u)))


def letters_of(model: Model, keeps_names: bool = False, free: Collection[str] = ()) -> dict[str, Form]:
    """Each entry of a `free` letter may move alone, even if it is assumed symmetric."""
    letters = {
        name: m.letter(name, shape.rows or 1, shape.columns or 1, name not in free and model.has(name, SYMMETRIC))
        for name, shape in model.dimensions.shapes.items()
        if shape != NUMBER and name not in model.let
    }
    for name, body in model.let.items():
        form = form_of(body, letters)
        letters[name] = m.named(form, name) if keeps_names else form
    return letters


def form_of(node: Node, letters: Letters) -> Form:
    """A name that is not among the letters is a scalar."""

    def read(part: Node) -> Form:
        return form_of(part, letters)

    match node:
        case t.Name(name):
            return letters.get(name) or m.scalar(symbol(name))
        case t.Identity(size) if size:
            return m.identity(size)
        case t.Ones(size) if size:
            return m.ones(size)
        case t.Indexed(name, t.Name(index)) if array := letters.get(name) or letters.get(name[0].upper() + name[1:]):
            return array.T * m.unit(index, array.rows)
        case t.IndexSum(body, index, t.ONE, t.Name() | t.Number() as last):
            return operations.summed(read(body), index, last.name if isinstance(last, t.Name) else int(last.value))
        case t.Negative(of):
            return -read(of)
        case t.Transpose(of):
            return read(of).T
        case t.Sum(terms):
            return _sum(list(map(read, terms)))
        case t.Product(factors):
            return reduce(mul, map(read, factors))
        case t.Norm(of, "2" | "F"):
            return m.scalar(sp.sqrt(operations.squared_norm(read(of)).value))
        case t.Norm(of, "1"):
            return _sum_of_entries(operations.entrywise(sp.Abs, read(of)))
        case t.Call(name, arguments) if name in _OF_ARRAYS:
            return _OF_ARRAYS[name](*map(read, arguments))
        case t.Cases(values, conditions):
            tests = [*(_condition(each, letters) for each in conditions), True]
            return m.scalar(sp.Piecewise(*zip((read(each).value for each in values), tests, strict=False)))
    if not isinstance(node, t.ARITHMETIC) or (isinstance(node, t.Call) and node.name not in KNOWN):
        raise Unsettled("the rules of matrix algebra do not cover $#1$", node)
    if (called := as_called(node)) and called.name == "sigmoid":
        return operations.entrywise(Sigmoid, read(called.arguments[0]))
    return _arithmetic(node, list(map(read, node.parts)))


def _arithmetic(node: Node, parts: list[Form]) -> Form:
    match node, parts:
        case t.Quotient(), [top, bottom] if bottom.is_scalar:
            return top * m.scalar(1 / bottom.value)
        case t.Power(), [base, times] if base.rows == base.columns != 1 and times.value.is_Integer:
            if abs(times.value) > HIGHEST_POWER:
                raise Unsettled("the power $#1$ is too high to write out", node)
            factors = [operations.inverse(base) if times.value < 0 else base] * abs(times.value)
            return reduce(Form.__mul__, factors, m.identity(base.rows))
    return operations.entrywise(
        lambda *values: from_parts(node, dict(zip(node.parts, values, strict=True)).__getitem__), *parts
    )


def _sum(terms: list[Form]) -> Form:
    """A number is added to each entry."""
    shape = next((term.shape for term in terms if not term.is_scalar), (1, 1))
    return m.added((term * m.ones(*shape) if term.is_scalar else term for term in terms), shape)


def _condition(node: Node, letters: Letters) -> Any:
    match node:
        case t.Relation(members, signs) if all(sign in RELATIONS for sign in signs):
            sides = [form_of(member, letters).value for member in members]
            return sp.And(*(RELATIONS[s](a, b) for s, a, b in zip(signs, sides, sides[1:], strict=False)))
        case t.Joined(items, "and" | "," | "or" as by):
            return (sp.Or if by == "or" else sp.And)(*(_condition(item, letters) for item in items))
    raise Unsettled("the rules of matrix algebra do not cover $#1$", node)


def _sum_of_entries(form: Form) -> Form:
    return m.ones(form.rows).T * form * m.ones(form.columns)


def _mean(form: Form) -> Form:
    """Of the entries of a vector or the rows of a matrix. For a letter, it is the sum that a book would write."""
    size: Size = form.rows if form.rows != 1 else form.columns
    total = operations.summed((form.T if form.rows != 1 else form) * m.unit("i", size), "i", size)
    is_letter = len(form.names) == 1 and all(isinstance(x.core, m.Letter) for x in form.as_term[0])
    return (total if is_letter else unindexed(total)) * m.scalar(1 / m.size_value(size))


def diagonal_of(matrix: Form) -> Form:
    """The vector of the entries on the diagonal."""

    def one(chain: m.Chain) -> Form:
        for place, factor in enumerate(chain):
            if factor.shape[1] == 1:
                return operations.entrywise(mul, m.of_factors(chain[: place + 1]), m.of_factors(chain[place + 1 :]).T)
        masked = (
            operations.entrywise(mul, m.of_factors(chain), m.identity(matrix.rows))
            if chain
            else m.identity(matrix.rows)
        )
        return masked * m.ones(matrix.rows)

    return m.added((one(chain).scaled(scale) for chain, scale in matrix.terms), (matrix.rows, 1))


def _diag(form: Form) -> Form:
    return (
        diagonal_of(form) if form.rows == form.columns else operations.diagonal(form if form.columns == 1 else form.T)
    )


_OF_ARRAYS: dict[str, Callable[..., Form]] = {
    "tr": operations.trace,
    "det": operations.determinant,
    "diag": _diag,
    "mean": _mean,
    "odot": lambda *factors: operations.entrywise(sp.Mul, *factors),
}

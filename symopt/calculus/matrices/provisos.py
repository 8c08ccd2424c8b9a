"""Where a derivative's formula may fail though the function has a value: at kinks, and at singular matrices."""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp
from sympy import Expr

from symopt.algebra.matrices import forms as m
from symopt.algebra.matrices.forms import Form
from symopt.algebra.matrices.rewriting import Rewriting
from symopt.algebra.matrices.writing import tree_of, value_tree
from symopt.evidence import Phrase, maths, say
from symopt.notation import tree as t


class _Coefficients(Rewriting):
    """Those at every depth, with the indices of the sums."""

    def __init__(self, form: Form) -> None:
        self.found: list[Expr] = []
        self.indices: set[str] = set()
        self.form(form)

    def value(self, expr: Expr) -> Expr:
        self.found.append(expr)
        return super().value(expr)

    def summed(self, body: Form, index: str, size: m.Size) -> Form:
        self.indices.add(index)
        return super().summed(body, index, size)


def provisos(function: Form, by: tuple[str, ...]) -> list[Phrase]:
    """Where these all hold, the function has this derivative, and the rules give it."""
    inside, found = _Coefficients(function), []
    for expr in inside.found:
        for proviso, about in _provisos(expr, len(by)):
            if names := m.names_in(about) & {*by} and m.names_in(about):
                indices = [t.Name(index) for index in sorted(names & inside.indices)]
                found.append(say("#1 for every #2", proviso, indices[0]) if indices else proviso)
    return list(dict.fromkeys(found))


def _provisos(expr: Expr, order: int, power: Expr = sp.S.One) -> Iterator[tuple[Phrase, Expr]]:
    """A high enough power smooths the kink of |u| or max(0, u)."""
    is_smoothed = bool(power.is_number and power > order)
    match expr:
        case sp.Pow(args=(base, exponent)):
            is_whole_or_high = exponent.is_Integer or (exponent.is_number and not 0 < exponent < order)
            if not is_whole_or_high and not base.is_positive and not isinstance(base, sp.Abs):
                yield _not_zero(base), base
            yield from _provisos(base, order, exponent)
            yield from _provisos(exponent, order)
            return
        case sp.log(args=(m.Atom(),)):
            return
        case sp.Abs(args=(inner,)) if not is_smoothed:
            yield _not_zero(inner), inner
        case sp.sign(args=(inner,)):
            yield _not_zero(inner), inner
        case sp.Max(args=(first, second)) | sp.Min(args=(first, second)):
            if not (is_smoothed and first == 0):
                yield _not_zero(second - first), expr
        case sp.Max() | sp.Min():
            yield say("no two arguments of #1 are equal", value_tree(expr)), expr
        case sp.Piecewise():
            yield say("the argument is not where two cases meet"), expr
        case m.Atom(meaning=m.Determinant(of)) if not power.is_negative:
            yield say("#1 is invertible", tree_of(of)), expr
    for part in expr.args:
        yield from _provisos(part, order)


def _not_zero(expr: Expr) -> Phrase:
    match expr:
        case m.Atom(meaning=m.Trace(chain)) if root := m.gram_root(chain):
            return maths("#1 ≠ 0", tree_of(m.of_factors(root)))
    return say("no entry of #1 is 0", value_tree(expr)) if m.entries_in(expr) else maths("#1 ≠ 0", value_tree(expr))

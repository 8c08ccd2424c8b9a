"""Formulas in terms of entries and sums of entries, and plain letters for them, which the scalar provers need."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

import sympy as sp
from sympy import Expr, Symbol

from symopt.algebra.matrices import forms as m
from symopt.algebra.matrices import operations
from symopt.algebra.matrices.forms import Atom, Form
from symopt.algebra.matrices.rewriting import Rewriting, multiplied_out
from symopt.notation import tree as t
from symopt.notation.symbolic import symbol
from symopt.notation.tree import Node

INDEX = "i"
STAND_IN = "zzzzz"  # sorts after every letter, and is no name that can be typed


def with_one_index(node: Node) -> Node:
    """Each sum runs over i where it can, so that equal sums are spelt alike."""
    node = t.map_children(node, with_one_index)
    if not isinstance(node, t.IndexSum) or INDEX in t.names(node.body):
        return node
    inner = (each for each in t.walk(node.body) if isinstance(each, t.IndexSum))
    if any(node.index in t.names(each) for each in inner):
        return node
    return replace(node, body=t.substitute(node.body, {node.index: t.Name(INDEX)}), index=INDEX)


def entry(form: Form) -> Expr:
    """Entry i of a vector, or entry i, j of a matrix."""
    form = form.T if form.rows == 1 else form
    row = form if form.is_scalar else m.unit(INDEX, form.rows).T * form
    return (row if row.is_scalar else row * m.unit("j", row.columns)).value


class _Summing(Rewriting):
    def atom(self, atom: Atom) -> Expr:
        match atom.meaning:
            case m.Trace((row, *middle, column)) if INDEX not in atom.names and row.shape[0] == 1:
                weights = [each.core.of for each in middle if isinstance(each.core, m.Diagonal)]
                if len(weights) == len(middle):
                    vectors = (m.of_factors((row,)), *weights, m.of_factors((column,)))
                    product = sp.Mul(*(entry(self.form(each)) for each in vectors))
                    return operations.summed(m.scalar(product), INDEX, column.shape[0]).value
        return super().atom(atom)


def as_sums(expr: Expr) -> Expr:
    """With each inner product of two vectors written as a sum."""
    return _Summing().value(expr)


def split(expr: Expr) -> Expr:
    """With every sum split as far as it goes."""
    return multiplied_out(m.scalar(as_sums(multiplied_out(m.scalar(expr)).value))).value


def stand_ins(symbols: Iterable[Symbol]) -> dict[Symbol, Symbol]:
    """A plain letter for each atom."""
    atoms = sorted({each for each in symbols if isinstance(each, Atom)}, key=lambda atom: atom.name)
    return {atom: symbol(f"{STAND_IN}_{place}") for place, atom in enumerate(atoms)}

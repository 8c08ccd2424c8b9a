"""Integrals and differentials as a step shows them."""

from __future__ import annotations

from collections.abc import Sequence

from sympy import Expr, Symbol

from symopt.evidence import Phrase, maths
from symopt.notation import tree as t
from symopt.notation.prose import tree_of
from symopt.notation.tree import Node


def integral(body: object, x: Symbol) -> Node:
    return t.Integral((tree_of(body), tree_of(x)))


def over(body: object, x: object, low: object, high: object) -> t.Integral:
    return t.Integral((tree_of(body), tree_of(x), tree_of(low), tree_of(high)))


def between(body: object, low: object, high: object) -> t.Evaluation:
    return t.Evaluation(tree_of(body), tree_of(low), tree_of(high))


def differential(slope: object, x: Symbol) -> Phrase:
    """`2x dx`."""
    tree = tree_of(slope)
    if tree in (t.ONE, t.Negative(t.ONE)):
        return maths("d#1" if tree == t.ONE else "-d#1", x)
    return maths(r"\left(#1\right)\,d#2" if isinstance(tree, t.Sum) else r"#1\,d#2", tree, x)


def combination(multiples: Sequence[tuple[Expr, Node]]) -> Node:
    """A sum of them, in the order given."""
    terms: list[Node] = []
    for coefficient, tree in multiples:
        if isinstance(tree, t.Negative):
            coefficient, tree = -coefficient, tree.of
        size = -coefficient if coefficient.could_extract_minus_sign() else coefficient
        multiple = tree if size == 1 else t.Product((tree_of(size), tree))
        if size != coefficient:
            terms.append(t.Negative(multiple))
        else:
            terms += multiple.terms if isinstance(multiple, t.Sum) else [multiple]
    return t.total(terms)


def plus(value: Node, constant: Node) -> Node:
    terms = value.terms if isinstance(value, t.Sum) else (value,)
    return t.total([*(term for term in terms if term != t.ZERO), constant])

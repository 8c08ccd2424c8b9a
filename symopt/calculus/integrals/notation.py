"""Integrals and differentials as a step shows them."""

from __future__ import annotations

from collections.abc import Sequence

import sympy as sp
from sympy import Expr, Symbol

from symopt.evidence import Phrase, maths
from symopt.notation import tree as t
from symopt.notation.prose import tree_of
from symopt.notation.tree import Node


def _as_factor(tree: Node) -> Phrase:
    return maths(r"\left(#1\right)" if isinstance(tree, t.Sum | t.Negative) else "#1", tree)


def integral(body: object, x: Symbol) -> Phrase:
    return maths(r"∫ #1\,d#2", _as_factor(tree_of(body)), x)


def differential(slope: object, x: Symbol) -> Phrase:
    """`2x dx`."""
    tree = tree_of(slope)
    if tree in (t.ONE, t.Negative(t.ONE)):
        return maths("d#1" if tree == t.ONE else "-d#1", x)
    return maths(r"#1\,d#2", _as_factor(tree) if isinstance(tree, t.Sum) else tree, x)


def combination(terms: Sequence[tuple[Expr, Phrase | Node]]) -> Phrase:
    """A sum of multiples, in the order given."""
    template, arguments = "", list[object]()
    for coefficient, thing in terms:
        if isinstance(thing, t.Negative):
            coefficient, thing = -coefficient, thing.of
        is_negative = coefficient.could_extract_minus_sign()
        size = -coefficient if is_negative else coefficient
        shown = _as_factor(thing) if isinstance(thing, Node) and coefficient != 1 else thing
        if size is not sp.S.One:
            shown = maths(r"#1\,#2" if isinstance(shown, Phrase) else "#1 · #2", _as_factor(tree_of(size)), shown)
        arguments.append(shown)
        sign = (" - " if is_negative else " + ") if template else ("-" if is_negative else "")
        template += f"{sign}#{len(arguments)}"
    return maths(template or "0", *arguments)

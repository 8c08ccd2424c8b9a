"""Definite integrals, and antiderivatives between two ends, as trees."""

from __future__ import annotations

from symopt.notation import tree as t
from symopt.notation.prose import tree_of


def over(body: object, x: object, low: object, high: object) -> t.Integral:
    return t.Integral((tree_of(body), tree_of(x), tree_of(low), tree_of(high)))


def between(body: object, low: object, high: object) -> t.Evaluation:
    return t.Evaluation(tree_of(body), tree_of(low), tree_of(high))

"""Operations on arrays that are short for a formula in the others."""

from __future__ import annotations

from collections.abc import Callable

from symopt.notation import tree as t
from symopt.notation.tree import Node


def _of(name: str, *arguments: Node) -> Node:
    return t.Call(name, arguments)


def _covariance(u: Node, v: Node) -> Node:
    return _of("mean", _of("odot", *(t.difference(each, _of("mean", each)) for each in (u, v))))


OF_ONE: dict[str, Callable[[Node], Node]] = {
    "softmax": lambda v: t.Quotient(t.Power(t.E, v), _of("total", t.Power(t.E, v))),
    "dsigmoid": lambda v: t.Quotient(t.Power(t.E, v), t.Power(t.Sum((t.ONE, t.Power(t.E, v))), t.TWO)),
    "adj": lambda a: t.Product((_of("det", a), _of("inv", a))),
    "cof": lambda a: t.Transpose(_of("adj", a)),
    "square": lambda v: _of("odot", v, v),
    "var": lambda v: _covariance(v, v),
}
OF_TWO: dict[str, Callable[[Node, Node], Node]] = {
    "outer": lambda u, v: t.Product((u, t.Transpose(v))),
    "solve": lambda a, b: t.Product((_of("inv", a), b)),
    "multiply": lambda u, v: _of("odot", u, v),
    "cov": _covariance,
}

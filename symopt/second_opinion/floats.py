"""A formula at many points at once, in floating point. Where it has no value, it is not a number."""

from __future__ import annotations

import operator
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symopt.notation import tree as t
from symopt.notation.functions import KNOWN
from symopt.notation.reader import formula_in_u
from symopt.notation.tree import Node
from symopt.reals.bounds import balls

Array = NDArray[Any]  # points have a row each
Vectorized = Callable[[Array], Any]
RELATIONS = {
    "<": np.less, "<=": np.less_equal, "=": np.equal, ">=": np.greater_equal, ">": np.greater,
    "!=": lambda a, b: (a < b) | (a > b),
}  # fmt: skip


def constant(node: Node) -> float:
    if node in (t.INFINITY, t.MINUS_INFINITY):
        return np.inf if node == t.INFINITY else -np.inf
    try:
        return balls.nearest_float(node)
    except ArithmeticError:
        return np.nan


def vectorized(node: Node, variables: tuple[str, ...]) -> Callable[[Array], Array]:
    value = _built(node, variables)

    def finite(points: Array) -> Array:
        found = value(points) + np.zeros(points.shape[:-1])
        return np.where(np.isfinite(found), found, np.nan)

    return finite


def tester(node: Node, variables: tuple[str, ...]) -> Vectorized:
    if isinstance(node, t.Joined):
        tests = [tester(item, variables) for item in node.items]
        join = operator.or_ if node.by == "or" else operator.and_
        return lambda points: reduce(join, (each(points) for each in tests))
    assert isinstance(node, t.Relation)
    sides = [_built(member, variables) for member in node.members]
    links = list(zip(map(RELATIONS.__getitem__, node.signs), sides, sides[1:], strict=False))
    return lambda points: reduce(operator.and_, (holds(a(points), b(points)) for holds, a, b in links))  # type: ignore[operator]


def real_power(base: Array, exponent: Fraction) -> Array:
    if exponent == 2:
        return base * base
    size = np.abs(base) ** float(exponent)
    if exponent.denominator % 2 == 0:
        return np.where(base >= 0, size, np.nan)
    return np.copysign(size, base) if exponent.numerator % 2 else size


def _built(node: Node, variables: tuple[str, ...]) -> Vectorized:
    if isinstance(node, t.Name):
        place = variables.index(node.name)
        return lambda points: points[..., place]
    if isinstance(node, t.Number | t.Constant | t.Implicit):
        value = np.float64(node.value if isinstance(node, t.Number) and node.value < 1e300 else constant(node))
        return lambda _: value
    if isinstance(node, t.Cases):
        return _cases(node, variables)
    if isinstance(node, t.Call) and not KNOWN[node.name].numpy:
        return _built(t.substitute(formula_in_u(KNOWN[node.name].same_as), {"u": node.arguments[0]}), variables)
    first, *others = (_built(child, variables) for child in t.children(node))
    match node:
        case t.Negative():
            return lambda points: -first(points)
        case t.Root(_, index):
            return lambda points: real_power(first(points), Fraction(1, index))
        case t.Power(t.Constant("e"), _):
            return lambda points: np.exp(others[0](points))
        case t.Power(_, exponent) if (power := t.rational(exponent)) is not None:
            return lambda points: real_power(first(points), power)
        case t.Power():
            return lambda points: np.where((base := first(points)) >= 0, base ** others[0](points), np.nan)
        case t.Call("ln"):
            return lambda points: np.log(np.where((of := first(points)) > 0, of, np.nan))
        case t.Call(name, (_,)):
            return lambda points: getattr(np, KNOWN[name].numpy)(first(points))
    arithmetic = {t.Sum: operator.add, t.Product: operator.mul, t.Quotient: _divided}
    combine = getattr(np, KNOWN[node.name].numpy) if isinstance(node, t.Call) else arithmetic[type(node)]
    return lambda points: reduce(combine, (each(points) for each in others), first(points))


def _divided(top: Any, bottom: Any) -> Any:
    return top / np.where(bottom == 0, np.nan, bottom)


def _cases(node: t.Cases, variables: tuple[str, ...]) -> Vectorized:
    values, tests = [_built(each, variables) for each in node.values], [tester(c, variables) for c in node.conditions]

    def value(points: Array) -> Array | float:
        found = values[-1](points) if len(values) > len(tests) else np.nan
        for test, own in reversed(list(zip(tests, values, strict=False))):
            found = np.where(test(points), own(points), found)
        return found

    return value

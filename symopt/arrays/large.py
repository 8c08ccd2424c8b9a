"""The value, gradient and Hessian products of a function of long vectors, at the cost of hand-written NumPy."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import sympy as sp
from numpy.typing import ArrayLike
from sympy import Expr, Symbol

from symopt.arrays.numeric import parameter_values
from symopt.arrays.program import Array, Program
from symopt.arrays.stable import slope
from symopt.arrays.sums import Decomposition, Sum
from symopt.evidence import InputError
from symopt.notation import tree as t
from symopt.notation.printer import to_text
from symopt.notation.statement import Statement
from symopt.reals import domains
from symopt.reals.bounds.balls import nearest_float

MOST_DENSE = 3000
BLOCK = 16_000
PEAK = sp.Symbol("_peak", real=True)  # the largest exponent of a sum, which is taken out of each term


class _Smooth:
    """One formula with its first and second derivatives by some of its inputs."""

    def __init__(
        self, expr: Expr, inputs: list[Symbol], varying: list[Symbol], parameters: Mapping[str, float]
    ) -> None:
        self.expr, self.varying = expr, varying
        self.parameters = parameter_values([expr], inputs, parameters)
        self.inputs = [*inputs, *self.parameters]
        self.programs: dict[int, Program] = {}

    def at(self, order: int, values: list[Any]) -> list[Any]:
        if order not in self.programs:
            exprs = [self.expr]
            for _ in range(order):
                exprs = [slope(each, x) for each in exprs for x in self.varying]
            self.programs[order] = Program(exprs, self.inputs, at_kinks=order > 0)
        return self.programs[order](*values, *self.parameters.values())


class LargeNumeric:
    def __init__(self, statement: Statement, parameters: Mapping[str, float]) -> None:
        self.parameters = parameters
        self.parts = parts = Decomposition(statement)
        self.size = max(place.stop for place in parts.places.values())
        self.sums = list(parts.sums.values())
        # A sum of exponentials reaches the outer formula as its logarithm, which does not overflow.
        logged = [
            name
            for name, own in parts.sums.items()
            if isinstance(own.summand, sp.exp) and own.count and not slope(parts.outer, name).is_number
        ]
        outer = sp.powsimp(parts.outer.xreplace({name: sp.exp(name) for name in logged})) if logged else parts.outer
        self.outer = _Smooth(outer, list(parts.sums), list(parts.sums), parameters)
        self.is_plain_sum = not logged and all(slope(outer, name).is_number for name in parts.sums)
        self.is_logged = np.array([name in logged for name in parts.sums])
        self.inner: list[_Smooth] = []
        self.exponents: dict[int, _Smooth] = {}
        for n, own in enumerate(self.sums):
            summand, inputs = own.summand, list(own.inputs)
            if self.is_logged[n]:
                self.exponents[n] = _Smooth(summand.args[0], inputs, [], parameters)
                summand, inputs = sp.exp(summand.args[0] - PEAK), [*inputs, PEAK]
            self.inner.append(_Smooth(summand, inputs, own.varying, parameters))

    def __reduce__(self) -> tuple[Any, ...]:
        return LargeNumeric, (self.parts.statement, self.parameters)

    def _point(self, w: ArrayLike) -> Array:
        point = np.asarray(w, dtype=float)
        if point.shape[-1:] != (self.size,) and not (self.size == 1 and point.ndim == 0):
            raise InputError(
                f"shape mismatch: a point has {self.size} coordinates, and this array has shape {point.shape}"
            )
        return np.atleast_1d(point)

    def _inputs(self, w: Array) -> list[list[Any]]:
        inputs = [[each.read(w) for each in own.inputs.values()] for own in self.sums]
        for n, exponent in self.exponents.items():
            inputs[n].append(np.max(exponent.at(0, inputs[n])[0]))
        return inputs

    def _outer(self, order: int, inputs: list[list[Any]]) -> Any:
        """The outer formula, or its derivatives by the sums as they are computed: without their peaks."""
        triples = zip(self.sums, self.inner, inputs, strict=True)
        totals = [np.broadcast_to(inner.at(0, values)[0], own.count or 0).sum() for own, inner, values in triples]
        rates = np.ones(len(totals))
        for n in self.exponents:
            rates[n], totals[n] = 1 / totals[n], inputs[n][-1] + np.log(totals[n])
        if order == 0:
            return self.outer.at(0, totals)[0]
        slopes = np.array(self.outer.at(1, totals), dtype=float)
        if order == 1:
            return slopes * rates
        couplings = np.reshape(self.outer.at(2, totals), (len(totals), len(totals)))
        return (couplings - np.diag(np.where(self.is_logged, slopes, 0))) * np.outer(rates, rates)

    def value(self, w: ArrayLike) -> Array | float:
        point = self._point(w)
        if point.ndim > 1:
            return np.apply_along_axis(self.value, -1, point)
        return float(self._outer(0, self._inputs(point)))

    __call__ = value

    def _add_back(self, own: Sum, weights: list[Any], scale: float, total: Array, rows: slice | None = None) -> None:
        for x, each in zip(own.varying, weights, strict=True):
            own.inputs[x].add_back(each if scale == 1 else scale * each, rows or slice(0, own.count or 0), total)

    def gradient(self, w: ArrayLike) -> Array:
        point = self._point(w)
        if point.ndim > 1:
            return np.apply_along_axis(self.gradient, -1, point)
        inputs, total = self._inputs(point), np.zeros(self.size)
        scales = self.outer.at(1, [0.0] * len(inputs)) if self.is_plain_sum else self._outer(1, inputs)
        for own, inner, values, scale in zip(self.sums, self.inner, inputs, scales, strict=True):
            for rows in _blocks(own):
                block = [each[rows] if np.size(each) > 1 else each for each in values]
                self._add_back(own, inner.at(1, block), scale, total, rows)
        return total

    def hessian_times(self, w: Array) -> Callable[[Array], Array]:
        """Multiplies by the Hessian at w without ever forming it."""
        inputs = self._inputs(self._point(w))
        scales, couplings = self._outer(1, inputs), self._outer(2, inputs)
        firsts, seconds = (
            [inner.at(order, values) for inner, values in zip(self.inner, inputs, strict=True)] for order in (1, 2)
        )

        def times(v: Array) -> Array:
            moves = [[own.inputs[x].read(v) for x in own.varying] for own in self.sums]
            total = np.zeros(self.size)
            for own, second, move, scale in zip(self.sums, seconds, moves, scales, strict=True):
                rows = [second[n * len(move) : (n + 1) * len(move)] for n in range(len(move))]
                self._add_back(own, [_weighted(row, move) for row in rows], scale, total)
            if not self.is_plain_sum:
                changes = [
                    np.broadcast_to(_weighted(a, b), own.count or 0).sum()
                    for own, a, b in zip(self.sums, firsts, moves, strict=True)
                ]
                for own, first, scale in zip(self.sums, firsts, couplings @ changes, strict=True):
                    self._add_back(own, first, scale, total)
            return total

        return times

    def hessian(self, w: ArrayLike) -> Array:
        if self.size > MOST_DENSE:
            raise InputError(
                f"a Hessian is formed for up to {MOST_DENSE} variables: use hessian_times(w)(v) to multiply by it"
            )
        return np.array(list(map(self.hessian_times(self._point(w)), np.eye(self.size))))

    def bounds(self) -> tuple[Array, Array] | None:
        return stated_bounds(self.parts.statement, self.parts.places, self.size)

    def contains(self, w: Array) -> bool:
        return True  # outside its natural domain the value is not a number, which the loop notices


def stated_bounds(statement: Statement, places: Mapping[str, slice], size: int) -> tuple[Array, Array] | None:
    assumed = (tree for tree in statement.assumptions if t.names(tree) & {*statement.variables})
    conditions = [each for tree in (*statement.domain, *assumed) for each in domains.stated(tree)]
    low, high = np.full(size, -np.inf), np.full(size, np.inf)
    tighter: np.ufunc
    for condition in conditions:
        match condition:
            case t.Relation((t.Name(name), end), (">=",)) | t.Relation((end, t.Name(name)), ("<=",)):
                ends, tighter = low, np.maximum
            case t.Relation((t.Name(name), end), ("<=",)) | t.Relation((end, t.Name(name)), (">=",)):
                ends, tighter = high, np.minimum
            case _:
                name, end = "", t.ZERO
        if name not in places or t.names(end):
            shown = to_text(condition)
            raise InputError(f"for vectors, descent keeps to bounds such as w >= 0, and {shown} is not one")
        ends[places[name]] = tighter(ends[places[name]], nearest_float(end))
    return (low, high) if conditions else None


def _blocks(own: Sum) -> list[slice]:
    """A block's intermediate arrays stay in the processor's cache."""
    count = own.count or 0
    return [slice(start, min(start + BLOCK, count)) for start in range(0, count, BLOCK)]


def _weighted(weights: list[Any], values: list[Any]) -> Any:
    return sum(weight * value for weight, value in zip(weights, values, strict=True) if np.ndim(weight) or weight)

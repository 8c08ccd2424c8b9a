"""The value, gradient and Hessian of a function of a few variables, over arrays of points."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

import numpy as np
import sympy as sp
from flint import arb
from numpy.typing import ArrayLike, NDArray
from sympy import Expr, Symbol

from symopt.arrays.program import Array, Program
from symopt.arrays.stable import slope
from symopt.caching import cached_property
from symopt.evidence import InputError
from symopt.notation.names import canonical
from symopt.reals.conditions import Condition, Constraint
from symopt.reals.exact.implicit_numbers import evaluator
from symopt.reals.exact.polynomials import coefficients, derivative
from symopt.reals.problem import Problem


class Objective(Protocol):
    """What the numerical methods need. A point is an array of `size` numbers."""

    @property
    def size(self) -> int: ...
    def value(self, w: ArrayLike) -> Array | float: ...
    def gradient(self, w: ArrayLike) -> Array: ...
    def hessian(self, w: ArrayLike) -> Array: ...
    def hessian_times(self, w: Array) -> Callable[[Array], Array]: ...
    def bounds(self) -> tuple[Array, Array] | None: ...
    def contains(self, w: Array) -> bool: ...


def parameter_values(
    exprs: Sequence[Expr], variables: Sequence[Symbol], given: Mapping[str, float]
) -> dict[Symbol, float]:
    values = {canonical(name.rstrip("_")): float(value) for name, value in given.items()}
    needed = sorted({x for expr in exprs for x in expr.free_symbols} - set(variables), key=str)
    if missing := [x.name for x in needed if x.name not in values]:
        raise InputError(f"numbers are needed for {', '.join(missing)}: give them as in data={{{missing[0]!r}: 1}}")
    return {x: values[x.name] for x in needed}


class Vectorized:
    """A formula, or a vector or matrix of them, as a function of an array of points.

    With several variables, the last axis holds the coordinates, or they are given one by one.
    With one variable, every entry is a point.
    """

    def __init__(
        self, exprs: Any, variables: Sequence[Symbol], parameters: Mapping[str, float], at_kinks: bool = False
    ) -> None:
        entries = list(exprs) if isinstance(exprs, sp.MatrixBase) else [exprs]
        self.shape = tuple(n for n in getattr(exprs, "shape", ()) if n > 1)
        self.count, self.parameters = len(variables), parameter_values(entries, variables, parameters)
        self.program = Program(entries, [*variables, *self.parameters], at_kinks)

    def __call__(self, *point: ArrayLike) -> Array:
        coordinates = [np.asarray(each, dtype=float) for each in point or [0.0] * self.count]
        if len(coordinates) == 1 < self.count and coordinates[0].shape[-1:] == (self.count,):
            coordinates = list(np.moveaxis(coordinates[0], -1, 0))
        if len(coordinates) != self.count:
            raise InputError(f"shape mismatch: a point has {self.count} coordinates, which go on the last axis")
        points = np.broadcast_shapes(*(each.shape for each in coordinates))
        result = np.empty((*points, len(self.program.outputs)))
        for place, values in enumerate(self.program(*coordinates, *self.parameters.values())):
            result[..., place] = values
        return result.reshape(points + self.shape)[()]


class Numeric:
    def __init__(self, problem: Problem, parameters: Mapping[str, float]) -> None:
        self.problem, self.parameters, self.size = problem, parameters, len(problem.variables)
        self._value = Vectorized(problem.expr, problem.variables, parameters)

    def __reduce__(self) -> tuple[Any, ...]:
        return Numeric, (self.problem, self.parameters)

    @cached_property
    def _slopes(self) -> list[Expr]:
        return [slope(self.problem.expr, x) for x in self.problem.variables]

    @cached_property
    def _gradient(self) -> Vectorized:
        return Vectorized(sp.Matrix(self._slopes), self.problem.variables, self.parameters, at_kinks=True)

    @cached_property
    def _hessian(self) -> Vectorized:
        variables = self.problem.variables
        rows = sp.Matrix(self.size, self.size, lambda i, j: slope(self._slopes[min(i, j)], variables[max(i, j)]))
        return Vectorized(rows, variables, self.parameters, at_kinks=True)

    def value(self, *w: ArrayLike) -> Array:
        return self._value(*w)

    __call__ = value

    def gradient(self, *w: ArrayLike) -> Array:
        return self._gradient(*w)

    def hessian(self, *w: ArrayLike) -> Array:
        return self._hessian(*w)

    def hessian_times(self, w: Array) -> Callable[[Array], Array]:
        return np.reshape(self.hessian(w), (self.size, self.size)).dot

    def has_slope_at(self, w: Array) -> bool:
        """By ball arithmetic, in which nothing underflows."""
        given = parameter_values(self._slopes, self.problem.variables, self.parameters)
        at = {x.name: arb(float(c)) for x, c in (*given.items(), *zip(self.problem.variables, w, strict=True))}
        try:
            return any(evaluator(derivative(self.problem.expr, x))(at) != 0 for x in self.problem.variables)
        except (ArithmeticError, KeyError):
            return False

    def _bound(self, constraint: Constraint) -> tuple[int, bool, float] | None:
        """For `w >= a` or `w <= b`: which variable, whether it is bounded from below, and by what."""
        own = constraint.free_symbols.intersection(self.problem.variables)
        if not isinstance(constraint, Condition) or constraint.relation != ">=" or len(own) != 1:
            return None
        by_power = coefficients(constraint.expr, x := own.pop()) or []
        if len(by_power) != 2:
            return None
        b, a = Vectorized(sp.Matrix(by_power), [x], self.parameters)(0.0)
        return self.problem.variables.index(x), a > 0, 0.0 - b / a  # never -0.0, whose reciprocal is -inf

    def bounds(self) -> tuple[Array, Array] | None:
        if self.problem.finite_sets or any(
            isinstance(c, Condition) and c.relation == "=" for c in self.problem.constraints
        ):
            raise InputError(
                "descent keeps to bounds such as w >= 0, and not to equalities or finite sets: use minimize for these"
            )
        found = [bound for bound in map(self._bound, self.problem.constraints) if bound]
        low, high = np.full(self.size, -np.inf), np.full(self.size, np.inf)
        for place, from_below, end in found:
            if from_below:
                low[place] = max(low[place], end)
            else:
                high[place] = min(high[place], end)
        return (low, high) if found else None

    @cached_property
    def _tests(self) -> list[Vectorized]:
        def holds(constraint: Constraint) -> sp.Basic:
            if isinstance(constraint, Condition):
                return sp.Rel(constraint.expr, 0, {"=": "=="}.get(constraint.relation, constraint.relation))
            return sp.Or(*(sp.And(*map(holds, option)) for option in constraint.options))

        others = [c for c in self.problem.constraints if not self._bound(c)] + list(self.problem.natural)
        return [
            Vectorized(sp.Piecewise((1, holds(c)), (0, True)), self.problem.variables, self.parameters) for c in others
        ]

    def inside(self, w: ArrayLike) -> NDArray[np.bool_]:
        """For each point, whether it meets the conditions other than the bounds."""
        return np.asarray(np.logical_and.reduce([test(w) == 1 for test in self._tests]))

    def contains(self, w: Array) -> bool:
        return bool(np.all(self.inside(w)))

"""The value, gradient and Hessian of a function of vectors and matrices in NumPy, by the derived formulas."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from symopt.algebra.matrices import forms as m
from symopt.algebra.matrices import operations
from symopt.algebra.matrices.forms import Form
from symopt.algebra.matrices.reading import form_of, letters_of
from symopt.algebra.matrices.rewriting import unindexed
from symopt.arrays.data import checked_array
from symopt.arrays.large import MOST_DENSE, stated_bounds
from symopt.arrays.program import Array
from symopt.caching import cached_property
from symopt.calculus.matrices.compiling import MatrixProgram, RowShifting
from symopt.calculus.matrices.derivatives import Rules
from symopt.evidence import InputError, Unsettled
from symopt.notation import tree as t
from symopt.notation.matrices.model import Model
from symopt.notation.matrices.properties import SYMMETRIC
from symopt.notation.names import canonical
from symopt.notation.prose import plain
from symopt.reals.bounds.balls import nearest_float


def given_values(model: Model, parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Every letter but the variables, and every size. Arrays say how large their sizes are."""
    typed = {**model.data, **{canonical(name.rstrip("_")): value for name, value in parameters.items()}}
    numbers = {name: tree for name, tree in model.statement.values.items() if not t.names(tree)}
    given: dict[str, Any] = {name: nearest_float(tree) for name, tree in numbers.items()}
    given |= {name: float(value) for name, value in typed.items() if np.ndim(value) == 0}
    for name, shape in model.letters.items():
        if name in model.variables or name not in typed:
            continue
        sizes = [size for size in (shape.rows, shape.columns) if size is not None]
        array = np.asarray(checked_array(name, typed[name]) if sizes else typed[name], dtype=float)
        wanted = [given.setdefault(x, n) if isinstance(x, str) else x for x, n in zip(sizes, array.shape, strict=False)]
        if array.ndim != len(sizes) or tuple(wanted) != array.shape:
            raise InputError(f"shape mismatch: {name} has shape {array.shape}, which does not fit {sizes} and the rest")
        if model.has(name, SYMMETRIC) and not np.allclose(array, array.T, rtol=1e-10, atol=1e-14 * np.abs(array).max()):
            raise InputError(f"{name} is assumed symmetric, and its numbers are not")
        given[name] = array[()]
    needed = [*model.letters, *sorted(size for size in model.dimensions.sizes if isinstance(size, str))]
    if missing := [name for name in needed if name not in given and name not in model.variables]:
        raise InputError(f"numbers are needed for {', '.join(missing)}: give them in data")
    return given


class MatrixNumeric:
    """A point holds the variables one after the other, a matrix row by row. A lone matrix may keep its shape."""

    def __init__(self, model: Model, parameters: Mapping[str, Any]) -> None:
        self.model, self.parameters, self.given = model, parameters, given_values(model, parameters)
        letters = letters_of(model, free=model.variables)
        self.variables = [form_of(t.Name(name), letters) for name in model.variables]
        self.axes = [tuple(int(self.given.get(str(n), n)) for n in x.shape if n != 1) for x in self.variables]
        ends = np.cumsum([0, *map(math.prod, self.axes)]).tolist()
        self.places, self.size = dict(zip(model.variables, map(slice, ends, ends[1:]), strict=True)), ends[-1]
        self._rows = RowShifting()
        try:
            self.function = self._rows.form(unindexed(form_of(model.tree, letters)))
            self.slopes = [Rules(x).gradient(self.function.value) for x in self.variables]
        except Unsettled as error:
            raise InputError(f"the function does not convert to NumPy: {plain(error.reason)}") from None
        self._value, self._gradient = self._program([self.function]), self._program(self.slopes)

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_statement, (self.model.statement, self.parameters)

    def _program(self, forms: list[Form], *more: str) -> MatrixProgram:
        return MatrixProgram(forms, [*self.model.variables, *more], self.given, self._rows)

    def parts(self, w: ArrayLike) -> list[Any]:
        """The variables at a point."""
        point = np.asarray(w, dtype=float)
        if [point.shape] == self.axes:
            return [point]
        if point.shape != (self.size,):
            raise InputError(
                f"shape mismatch: a point has {self.size} coordinates, and this array has shape {point.shape}"
            )
        return [point[place].reshape(axes) for place, axes in zip(self.places.values(), self.axes, strict=True)]

    def _is_many(self, w: ArrayLike) -> bool:
        return np.ndim(w) > 1 and [np.shape(w)] != self.axes

    def value(self, w: ArrayLike) -> Array | float:
        if self._is_many(w):
            return np.apply_along_axis(self.value, -1, w)
        return float(self._value(*self.parts(w))[0])

    __call__ = value

    def gradient(self, w: ArrayLike) -> Array:
        if self._is_many(w):
            return np.apply_along_axis(self.gradient, -1, w)
        return self._joined(self._gradient, self._gradient(*self.parts(w))).reshape(np.shape(w))

    def _joined(self, program: MatrixProgram, parts: list[Any]) -> Array:
        """Never an input or the data itself."""
        if not parts[1:] and program.calls and program.calls[-1][2] == program.outputs[0]:
            return np.ravel(parts[0])
        return np.concatenate([np.ravel(part) for part in parts])

    @cached_property
    def _times(self) -> MatrixProgram:
        """The Hessian times v is the gradient of v^T times the gradient."""
        names = [f"_v{place}" for place in range(len(self.variables))]
        moves = [m.letter(name, *x.shape) for name, x in zip(names, self.variables, strict=True)]
        along = m.added((operations.trace(v.T * g) for v, g in zip(moves, self.slopes, strict=True)), (1, 1))
        return self._program([Rules(x).gradient(along.value) for x in self.variables], *names)

    def hessian_times(self, w: ArrayLike) -> Callable[[Array], Array]:
        """Multiplies by the Hessian at w without ever forming it."""
        times = self._times.with_first(*self.parts(w))
        return lambda v: np.concatenate([np.ravel(part) for part in times(*self.parts(v))])

    @cached_property
    def _hessian(self) -> MatrixProgram | None:
        if not self.variables[1:]:
            with suppress(Unsettled):
                return self._program([Rules(self.variables[0]).jacobian(self.slopes[0])])
        return None

    def hessian(self, w: ArrayLike) -> Array:
        if self.size > MOST_DENSE:
            raise InputError(
                f"a Hessian is formed for up to {MOST_DENSE} variables: use hessian_times(w)(v) to multiply by it"
            )
        if self._hessian is None:
            return np.array(list(map(self.hessian_times(w), np.eye(self.size))))
        return self._joined(self._hessian, self._hessian(*self.parts(w))).reshape(self.size, self.size)

    def bounds(self) -> tuple[Array, Array] | None:
        return stated_bounds(self.model.statement, self.places, self.size)

    def contains(self, w: Array) -> bool:
        return True  # outside its natural domain the value is not a number, which the loop notices


def _from_statement(statement: Any, parameters: Mapping[str, Any]) -> MatrixNumeric:
    return MatrixNumeric(Model.of(statement), parameters)

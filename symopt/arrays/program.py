"""Expressions as a list of NumPy calls, with shared parts computed once. No text is ever run."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np
import sympy as sp
from numpy.typing import NDArray
from sympy import Expr, Symbol

from symopt.arrays.stable import LogSumExp, without_overflow
from symopt.notation.functions import BY_SYMPY_NAME
from symopt.notation.symbolic import RealRoot, table_formula
from symopt.reals.exact.constants import to_float

Array = NDArray[np.float64]
REUSED_FROM = 4096  # entries; below this, a new array costs less than the check

_ARITHMETIC = {np.add, np.subtract, np.multiply, np.divide, np.square, np.sqrt, np.exp, np.log, np.logaddexp}
_TESTS = {
    "<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal, "==": np.equal, "!=": np.not_equal,
}  # fmt: skip


def _real_root(x: Any, index: float) -> Any:
    return np.cbrt(x) if index == 3 else np.sign(x) * np.abs(x) ** (1 / index)


def _zero_over_zero_is_zero(top: Any, bottom: Any) -> Any:
    return np.where((top == 0) & (bottom == 0), 0.0, np.divide(top, bottom))


_FOLDED: dict[type, Any] = {sp.And: np.logical_and, sp.Or: np.logical_or, LogSumExp: np.logaddexp, RealRoot: _real_root}


class Program:
    """With `at_kinks`, 0/0 under a square root counts as 0, which is a subgradient of a length at the origin."""

    def __init__(self, outputs: Sequence[Expr], inputs: Sequence[Symbol], at_kinks: bool = False) -> None:
        self.at_kinks = at_kinks
        self.slots: dict[object, int] = {x: n for n, x in enumerate(inputs)}
        self.initial: list[Any] = [None] * len(inputs)
        self.count = len(inputs)
        self.calls: list[tuple[Callable[..., Any], tuple[int, ...], int]] = []
        self.outputs = [self._slot(without_overflow(output)) for output in outputs]
        last_use = {slot: n for n, (_, arguments, _) in enumerate(self.calls) for slot in arguments}
        computed = {target for _, _, target in self.calls} - set(self.outputs)
        self.dying = [
            [s for s in set(arguments) if s in computed and last_use[s] == n]
            for n, (_, arguments, _) in enumerate(self.calls)
        ]

    def __call__(self, *inputs: Any) -> list[Any]:
        values = [*inputs, *self.initial[self.count :]]
        shapes = {np.shape(each) for each in inputs if np.size(each) > 1}
        shape = shapes.pop() if len(shapes) == 1 and max(map(np.size, inputs)) >= REUSED_FROM else None
        with np.errstate(all="ignore"):
            for (function, arguments, target), dying in zip(self.calls, self.dying, strict=True):
                given = [values[slot] for slot in arguments]
                spare = values[dying[0]] if dying and shape and function in _ARITHMETIC else None
                # An array that is not needed again takes the result, if it is a full array of floats.
                is_spare = isinstance(spare, np.ndarray) and spare.shape == shape and spare.dtype == np.float64
                values[target] = function(*given, out=spare) if is_spare else function(*given)
                for slot in dying:
                    values[slot] = None
        return [values[slot] for slot in self.outputs]

    def _new(self, key: object, value: Any = None) -> int:
        self.slots[key] = len(self.initial)
        self.initial.append(value)
        return self.slots[key]

    def _call(self, function: Callable[..., Any], *arguments: int) -> int:
        if (function, arguments) not in self.slots:
            self.calls.append((function, arguments, self._new((function, arguments))))
        return self.slots[function, arguments]

    def _fold(self, function: Callable[..., Any], parts: Sequence[Expr]) -> int:
        return reduce(lambda a, b: self._call(function, a, b), map(self._slot, parts))

    def _slot(self, expr: Any) -> int:
        if expr not in self.slots:
            if expr is sp.true:
                return self._new(expr, True)
            if not expr.free_symbols and not expr.has(LogSumExp):
                return self._new(expr, np.nan if expr is sp.nan else to_float(expr))
            self.slots[expr] = self._compiled(expr)
        return self.slots[expr]

    def _compiled(self, expr: Any) -> int:
        if expr.is_Add:
            return self._sum(expr)
        if expr.is_Mul or (expr.is_Pow and expr.exp.is_negative and expr.exp.is_Rational):
            return self._product(expr)
        if expr.is_Pow:
            if expr.exp in (3, 4):  # far quicker than a general power
                return self._call(np.multiply, self._slot(expr.base**2), self._slot(expr.base ** (expr.exp - 2)))
            special = {2: np.square, sp.S.Half: np.sqrt}.get(expr.exp)
            return self._call(special, self._slot(expr.base)) if special else self._fold(np.power, expr.args)
        if isinstance(expr, sp.Piecewise):
            otherwise = self._slot(sp.nan)
            for value, condition in reversed(expr.args):
                applies = self._slot(sp.to_nnf(condition, simplify=False))
                otherwise = self._call(np.where, applies, self._slot(value), otherwise)
            return otherwise
        if expr.is_Relational:
            return self._fold(_TESTS[expr.rel_op], expr.args)
        if type(expr) in _FOLDED:
            return self._fold(_FOLDED[type(expr)], expr.args)
        known = BY_SYMPY_NAME[type(expr).__name__]
        if not known.numpy:
            return self._slot(without_overflow(table_formula(known.same_as, expr.args[0])))
        function = getattr(np, known.numpy)
        return self._fold(function, expr.args) if known.many else self._call(function, self._slot(expr.args[0]))

    def _sum(self, expr: Expr) -> int:
        first, *others = sorted(expr.args, key=lambda term: term.as_coeff_Mul()[0] == -1)
        total = self._slot(first)
        for term in others:
            subtracts = term.as_coeff_Mul()[0] == -1
            total = self._call(np.subtract if subtracts else np.add, total, self._slot(-term if subtracts else term))
        return total

    def _product(self, expr: Expr) -> int:
        factors = sp.Mul.make_args(expr)
        below = [1 / f for f in factors if f.is_Pow and f.exp.is_Rational and f.exp < 0]
        above = [f for f in factors if not (f.is_Pow and f.exp.is_Rational and f.exp < 0)]
        top = self._fold(np.multiply, above[::-1] or [sp.S.One])
        if not below:
            return top
        has_root = any(f.is_Pow and not f.exp.is_Integer for f in below)
        divide = _zero_over_zero_is_zero if self.at_kinks and has_root else np.divide
        return self._call(divide, top, self._fold(np.multiply, below))

"""Forms as NumPy calls. A chain is multiplied from its narrow end, so a gradient never forms X^T X."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import sympy as sp
from sympy import Expr

from symopt.algebra.matrices import forms as m
from symopt.algebra.matrices import operations
from symopt.algebra.matrices.forms import Atom, Chain, Factor, Form, Size
from symopt.algebra.matrices.reading import without_sigmoid
from symopt.algebra.matrices.rewriting import Rewriting, unindexed, unnamed
from symopt.arrays.program import Array, Program
from symopt.arrays.stable import without_overflow
from symopt.evidence import InputError
from symopt.notation.symbolic import symbol


class _Shifting(Rewriting):
    """Takes e^(max v) out of each e^v that is added up. In a softmax it cancels, and nothing overflows."""

    def __init__(self) -> None:
        self.peaks: dict[Expr, sp.Symbol] = {}

    def atom(self, atom: Atom) -> Expr:
        if isinstance(atom.meaning, m.Trace):
            for factor in atom.meaning.chain:
                if isinstance(factor.core, m.Entrywise) and isinstance(factor.core.formula, sp.exp):
                    self.peaks.setdefault(factor.core.formula.args[0], symbol(f"_peak{len(self.peaks)}"))
        return super().atom(atom)

    def core(self, core: m.Core) -> Form:
        if not isinstance(core, m.Entrywise):
            return super().core(core)
        shifted = {sp.exp(power): sp.exp(power - peak) * sp.exp(peak) for power, peak in self.peaks.items()}
        return super().core(m.Entrywise(core.formula.xreplace(shifted), core.rows, core.columns))


class RowShifting(Rewriting):
    """Takes e^p out of the sum of each row of e^P. That holds for any p, so a derivative may keep it fixed."""

    def __init__(self) -> None:
        self.peaks: dict[Form, str] = {}

    def atom(self, atom: Atom) -> Expr:
        match atom.meaning:
            case m.Entry(Form(rows, columns, (((first, *rest), _),))) if rest and 1 not in first.shape:
                if isinstance(formula := operations.entry_of(m.of_factors((first,))), sp.exp):
                    power = self.form(operations.of_entries(formula.args[0], *first.shape))
                    peak = m.letter(self.peaks.setdefault(power, f"_peaks{len(self.peaks)}"), rows)
                    lowered = operations.entrywise(sp.exp, power - peak * m.ones(power.columns).T)
                    sums = lowered * self.chain(tuple(rest), power.columns)
                    return sp.exp(operations.entry_of(peak * m.ones(columns).T)) * operations.entry_of(sums)
        return super().atom(atom)


def _row_maxima(matrix: Array) -> Any:
    return matrix.max(axis=1)


def _turned_times(matrix: Array, operand: Array) -> Any:
    return matrix.T @ operand


def _turned(matrix: Array) -> Array:
    return matrix.T.copy()  # a view would be overwritten along with its source


def _rows_scaled(weights: Array, operand: Array) -> Array:
    return (weights * operand.T).T


def _solved(matrix: Array, operand: Array) -> Any:
    try:
        return np.linalg.solve(matrix, operand)
    except np.linalg.LinAlgError:
        return np.full_like(operand, np.nan)


def _log_determinant(matrix: Array) -> Any:
    sign, size = np.linalg.slogdet(matrix)
    return size + np.log(sign)


class MatrixProgram(Program):
    """A vector has one axis, whether it is a row or a column. `given` holds the data, the parameters and the sizes."""

    def __init__(
        self, outputs: Sequence[Form], inputs: Sequence[str], given: Mapping[str, Any], rows: RowShifting
    ) -> None:
        self.given, shifting = given, _Shifting()
        self.row_peaks = {name: power for power, name in rows.peaks.items()}
        forms = [unindexed(unnamed(each)) for each in outputs]
        for each in forms:
            shifting.form(each)  # only to find the sums
        forms = list(map(shifting.form, forms))
        self.peaks = {peak: power for power, peak in shifting.peaks.items()}
        super().__init__([self._formula(each) for each in forms], list(map(symbol, inputs)), at_kinks=True)

    def with_first(self, *first: Any) -> Callable[..., list[Any]]:
        """As a function of the other inputs. What does not depend on those is computed now."""
        values, waiting, later = [*first, *self.initial[len(first) :]], {*range(len(first), self.count)}, []
        with np.errstate(all="ignore"):
            for function, arguments, target in self.calls:
                if waiting.isdisjoint(arguments):
                    values[target] = function(*(values[slot] for slot in arguments))
                else:
                    waiting.add(target)
                    later.append((function, arguments, target))

        def rest(*others: Any) -> list[Any]:
            own = [*first, *others, *values[self.count :]]
            with np.errstate(all="ignore"):
                for function, arguments, target in later:
                    own[target] = function(*(own[slot] for slot in arguments))
            return [own[slot] for slot in self.outputs]

        return rest

    def _formula(self, form: Form) -> Expr:
        formula = without_sigmoid(operations.entry_of(form))
        return formula if form.is_scalar or m.entries_in(formula) else formula + Atom(m.Entry(m.zero(*form.shape)))

    def _length(self, size: Size) -> int:
        return int(self.given[size]) if isinstance(size, str) else size

    def _constant(self, make: Callable[..., Array], *sizes: Size) -> int:
        key, axes = (make, sizes), [self._length(size) for size in sizes if size != 1]
        return self.slots.get(key) or self._new(key, make(axes if axes[1:] else axes[0]))

    def _dense(self, form: Form) -> int:
        return self._slot(without_overflow(self._formula(form)))

    def _compiled(self, expr: Any) -> int:
        match expr:
            case Atom():
                return self._atom(expr)
            case sp.Symbol() if expr in self.peaks:
                return self._call(np.max, self._slot(without_sigmoid(self.peaks[expr])))
            case sp.Symbol() if expr.name in self.row_peaks:
                return self._call(_row_maxima, self._dense(self.row_peaks[expr.name]))
            case sp.Symbol():
                return self._new(("given", expr), self.given[expr.name])
            case sp.log(args=(Atom(meaning=m.Determinant(of)),)):
                return self._call(_log_determinant, self._dense(of))
            case sp.log(args=(sp.Mul() as inner,)) if powers := [x for x in inner.args if isinstance(x, sp.exp)]:
                return self._slot(powers[0].args[0] + sp.log(sp.Mul(*(x for x in inner.args if x != powers[0]))))
        return super()._compiled(expr)

    def _atom(self, atom: Atom) -> int:
        match atom.meaning:
            case m.Entry(of):
                return self._chain(of.terms[0][0], of.rows) if of.terms else self._constant(np.zeros, *of.shape)
            case m.Determinant(of):
                return self._call(np.linalg.det, self._dense(of))
            case m.Trace(chain) if root := m.gram_root(chain):
                return self._call(np.vdot, *[self._chain(root, root[0].shape[0])] * 2)
            case m.Trace((factor,)):
                return self._call(np.sum if factor.shape == (1, 1) else np.trace, self._factor(factor))
            case m.Trace((Factor(m.Entrywise(sp.S.One, _, 1), True), *rest)):
                return self._call(np.sum, self._chain(tuple(rest), rest[0].shape[0]))
            case m.Trace((first, *rest)):
                return self._call(np.vdot, self._factor(first.T), self._chain(tuple(rest), rest[0].shape[0]))
        raise InputError("a sum in the function cannot be vectorized: write it with matrices")

    def _chain(self, chain: Chain, rows: Size) -> int:
        if not chain:
            return self._constant(np.eye, rows)
        for place, factor in enumerate(chain[:-1], 1):
            if factor.shape[1] == 1:
                sides = chain[:place], m.transposed(chain[place:])
                return self._call(np.outer, *(self._chain(side, side[0].shape[0]) for side in sides))
        columns = chain[-1].shape[1]
        ends_diagonally = isinstance(chain[-1].core, m.Diagonal) and not isinstance(chain[0].core, m.Diagonal)
        is_wide = self._length(rows) < self._length(columns) and not isinstance(chain[0].core, m.Diagonal)
        if chain[1:] and (is_wide or ends_diagonally):
            return self._call(_turned, self._times(m.transposed(chain[1:]), self._factor(chain[0].T)))
        return self._times(chain[:-1], self._factor(chain[-1]))

    def _factor(self, factor: Factor) -> int:
        match factor.core:
            case m.Letter(name):
                slot = self._slot(symbol(name))
            case m.Inverse(of):
                slot = self._call(_solved, self._dense(of), self._constant(np.eye, of.rows))
            case m.Diagonal(of):
                slot = self._call(np.diag, self._dense(of))
            case m.Entrywise(sp.S.One, rows, columns):
                slot = self._constant(np.ones, rows, columns)
            case m.Bracket() | m.Entrywise():
                slot = self._dense(m.of_core(factor.core))
            case _:
                raise InputError("a sum in the function cannot be vectorized: write it with matrices")
        return self._call(_turned, slot) if factor.flipped and 1 not in factor.shape else slot

    def _times(self, chain: Chain, operand: int) -> int:
        for factor in reversed(chain):
            operand = self._applied(factor, operand)
        return operand

    def _applied(self, factor: Factor, operand: int) -> int:
        match factor.core:
            case m.Diagonal(of):
                return self._call(_rows_scaled, self._dense(of), operand)
            case m.Inverse(of):
                return self._call(_solved, self._dense(of.T if factor.flipped else of), operand)
            case m.Bracket(of) if of.rows == of.columns:  # such as X^T X + I, which may be far larger than X
                return self._spread(of.T if factor.flipped else of, operand)
        return self._call(_turned_times if factor.flipped else np.matmul, self._factor(Factor(factor.core)), operand)

    def _spread(self, matrix: Form, operand: int) -> int:
        def term(chain: Chain, scale: Expr) -> int:
            is_outer = any(1 in factor.shape for factor in chain)
            found = self._call(np.matmul, self._chain(chain, 0), operand) if is_outer else self._times(chain, operand)
            return found if scale == 1 else self._call(np.multiply, self._dense(m.scalar(scale)), found)

        first, *others = (term(*each) for each in matrix.terms)
        for other in others:
            first = self._call(np.add, first, other)
        return first

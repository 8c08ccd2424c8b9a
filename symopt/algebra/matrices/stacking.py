"""What depends on an index, for all of its values at once: the y_i as the vector y, and the x_i as the rows of X."""

from __future__ import annotations

from dataclasses import dataclass
from operator import mul

from sympy import Expr

from symopt.algebra.matrices import forms as m
from symopt.algebra.matrices import operations
from symopt.algebra.matrices.forms import Atom, Chain, Factor, Form, Size
from symopt.evidence import Unsettled


@dataclass(frozen=True)
class Stacking:
    index: str
    size: Size

    def total(self, term: Form) -> Form:
        """The sum of c_i u_i is U^T c, and that of c_i u_i v_i^T is U^T diag(c) V."""
        ((chain, scale),) = term.terms
        weights = self.vector(scale)
        if self.index not in m.names_of(chain):
            return m.of_chain(chain, *term.shape) * (m.ones(self.size).T * weights)
        if term.rows == 1:
            return self.total(term.T).T
        joint = next((place for place, factor in enumerate(chain, 1) if factor.shape[1] == 1), None)
        if joint is None:
            raise self._refusal()
        left, right = chain[:joint], m.transposed(chain[joint:])
        if self.index not in m.names_of(left):
            return self.total(term.T).T
        if self.index not in m.names_of(right):
            return self._rows_of(left).T * weights * m.of_chain(chain[joint:], 1, term.columns)
        return self._rows_of(left).T * operations.diagonal(weights) * self._rows_of(right)

    def vector(self, value: Expr) -> Form:
        formula = value.xreplace(
            {x: operations.entry_of(self._of_atom(x)) for x in m.atoms_in(value) if self.index in x.names}
        )
        if self.index in m.names_in(formula):
            raise self._refusal()
        return operations.of_entries(formula, self.size)

    def _of_atom(self, atom: Atom) -> Form:
        match atom.meaning:
            case m.Trace((Factor(m.Bracket(of)),)) if of.is_scalar:
                return self.vector(of.value)
            case m.Trace(chain) if chain[1:] and chain[0].shape[0] == 1:
                cut = 2 if isinstance(chain[0].core, m.Unit) and chain[2:] else 1
                left, right = m.transposed(chain[:cut]), chain[cut:]
                for own, other in ((left, right), (right, left)):
                    if self.index not in m.names_of(other):
                        return self._rows_of(own) * m.of_factors(other)
                products = operations.entrywise(mul, self._rows_of(left), self._rows_of(right))
                return products * m.ones(products.columns)
        raise self._refusal()

    def _rows(self, column: Form) -> Form:
        terms = (operations.diagonal(self.vector(scale)) * self._rows_of(chain) for chain, scale in column.terms)
        return m.added(terms, (self.size, column.rows))

    def _rows_of(self, chain: Chain) -> Form:
        """The matrix that has this column as its row at each index."""
        if self.index not in m.names_of(chain):
            return m.ones(self.size) * m.of_factors(chain).T
        if self.index in m.names_of(chain[:-1]) or chain[-1].flipped:
            raise self._refusal()
        length = chain[-1].shape[0]
        match chain[-1].core:
            case m.Unit(_, self.size):
                rows = m.identity(self.size)
            case m.Bracket(of):
                rows = self._rows(of)
            case m.Entrywise(formula):
                rows = operations.of_entries(formula.xreplace(self._spread(formula, length)), self.size, length)
            case _:
                raise self._refusal()
        if self.index in rows.names:
            raise self._refusal()
        return rows * m.of_chain(chain[:-1], chain[0].shape[0], length).T

    def _spread(self, formula: Expr, length: Size) -> dict[Atom, Expr]:
        numbers = (x for x in m.atoms_in(formula) if self.index in x.names and not isinstance(x.meaning, m.Entry))
        spread = {x: self._of_atom(x) * m.ones(length).T for x in numbers}
        spread |= {x: self._rows(of) for x, of in m.entries_in(formula).items()}
        return {x: operations.entry_of(rows) for x, rows in spread.items()}

    def _refusal(self) -> Unsettled:
        return Unsettled("a sum over #1 is no product of matrices", self.index)

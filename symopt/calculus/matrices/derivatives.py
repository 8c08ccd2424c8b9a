"""Gradients, Jacobians and Hessians of forms.

A gradient is passed back from the outside inwards: `back(U, G)` is the gradient of tr(G^T U) with G held fixed. That
gives `X^T (Xw - y)` as it stands, and never a product of two matrices that the function did not have.
"""

from __future__ import annotations

from dataclasses import dataclass

import sympy as sp
from sympy import Expr

from symopt.algebra.matrices import forms as m
from symopt.algebra.matrices import operations
from symopt.algebra.matrices.forms import Atom, Chain, Core, Form
from symopt.algebra.matrices.reading import diagonal_of
from symopt.algebra.matrices.rewriting import collected, substituted, unindexed
from symopt.calculus.matrices.slopes import negated, slope, tidy
from symopt.evidence import Unsettled
from symopt.notation.names import unused
from symopt.notation.symbolic import symbol


@dataclass(frozen=True)
class Rules:
    """For derivatives by one variable. A mistake is a subclass with one faulty rule."""

    variable: Form

    @property
    def name(self) -> str:
        (name,) = self.variable.names
        return name

    def varying(self, expr: Expr) -> list[Expr]:
        """The symbols through which a coefficient depends on the variable."""
        own = [symbol(self.name)] if symbol(self.name) in expr.free_symbols else []
        return own + [atom for atom in m.atoms_in(expr) if self.name in atom.names]

    def slope(self, expr: Expr, by: Expr) -> Expr:
        return tidy(slope(expr, by))

    def gradient(self, value: Expr) -> Form:
        shares = (self.of_symbol(each) * self.slope(value, each) for each in self.varying(value))
        return m.added(shares, self.variable.shape)

    def of_symbol(self, atom: Expr) -> Form:
        match atom.meaning if isinstance(atom, Atom) else None:
            case m.Trace((m.Factor(m.Bracket(of)),)) if of.is_scalar and not of.value.is_Atom:  # a name, such as p
                found = self.gradient(of.value)
                return Form(*found.shape, tuple((chain, x.xreplace({of.value: atom})) for chain, x in found.terms))
            case m.Trace(chain):
                return self.through_chain(chain, m.identity(chain[0].shape[0]))
            case m.Determinant(of) as whole:
                return self.into(whole, of, operations.inverse(of).T * atom)
            case m.Total(body, index, size):
                return _summed(self.gradient(body), index, size)
        return m.scalar(1)

    def back(self, form: Form, outer: Form) -> Form:
        found = m.zero(*self.variable.shape)
        for chain, scale in form.terms:
            found += self.through_chain(chain, outer) * scale
            if self.varying(scale):
                found += self.gradient(scale) * operations.trace(outer.T * m.of_chain(chain, *form.shape))
        return found

    def places(self, chain: Chain) -> list[int]:
        return [place for place, factor in enumerate(chain) if self.name in factor.names]

    def through_chain(self, chain: Chain, outer: Form) -> Form:
        """The product rule: each factor in turn, with the others held fixed."""
        passed: dict[Core, Form] = {}
        for place in self.places(chain):
            factor = chain[place]
            before = m.of_chain(chain[:place], outer.rows, factor.shape[0])
            share = self.between(before, outer, m.of_chain(chain[place + 1 :], factor.shape[1], outer.columns))
            share = share.T if factor.flipped else share
            passed[factor.core] = passed.get(factor.core, m.zero(*share.shape)) + share
        return m.added((self.through_core(*each) for each in passed.items()), self.variable.shape)

    def between(self, before: Form, outer: Form, after: Form) -> Form:
        return before.T * outer * after.T

    def through_core(self, core: Core, outer: Form) -> Form:
        match core:
            case m.Bracket(of):
                return self.into(core, of, outer)
            case m.Inverse(of):
                return self.into(core, of, -operations.inverse(of).T * outer * operations.inverse(of).T)
            case m.Diagonal(of):
                return self.into(core, of, diagonal_of(outer))
            case m.Entrywise(formula):
                shares = (self._through_entries(core, inner, outer) for inner in self.varying(formula))
                return m.added(shares, self.variable.shape)
            case m.Summed(of, index, size):
                if index in outer.names:
                    raise Unsettled("two sums, one within the other, have the same index")
                return _summed(self.back(of, outer), index, size)
        return outer

    def into(self, whole: Core | m.Determinant, inner: Form, outer: Form) -> Form:
        """The chain rule, once the gradient by the inner part of the whole is known."""
        return self.back(inner, outer)

    def _through_entries(self, core: m.Entrywise, inner: Expr, outer: Form) -> Form:
        slopes = self.slope(core.formula, inner)
        if operand := m.entries_in(core.formula).get(inner):
            return self.into(
                core, operand, operations.of_entries(slopes * sp.factor_terms(operations.entry_of(outer)), *outer.shape)
            )
        return self.of_symbol(inner) * operations.trace(outer.T * operations.of_entries(slopes, *outer.shape))

    def jacobian(self, vector: Form) -> Form:
        """A row for each entry of the column, and a column for each entry of the variable."""
        if vector.columns != 1 or self.variable.columns != 1:
            raise Unsettled("the derivative of a matrix, or of a vector by a matrix, is no matrix")
        found = m.zero(vector.rows, self.variable.rows)
        for chain, scale in vector.terms:
            for place in self.places(chain):
                before = m.of_chain(chain[:place], vector.rows, chain[place].shape[0])
                found += before * self._jacobian_at(chain[place:]) * scale
            found += m.of_chain(chain, vector.rows, 1) * self.gradient(scale).T
        return found

    def _jacobian_at(self, chain: Chain) -> Form:
        """With all but the first factor held fixed."""
        if chain[1:]:
            return self._jacobian_of_matrix(chain[0], m.of_factors(chain[1:]))
        rows = chain[0].shape[0]
        match chain[0].core:
            case m.Bracket(of):
                return self.jacobian(of)
            case m.Summed(of, index, size):
                return _summed(self.jacobian(of), index, size)
            case m.Entrywise(formula):
                shares = (self._jacobian_through(formula, inner, rows) for inner in self.varying(formula))
                return m.added(shares, (rows, self.variable.rows))
        return m.identity(rows)

    def _jacobian_of_matrix(self, factor: m.Factor, fixed: Form) -> Form:
        def times(matrix: Form, vector: Form) -> Form:
            name, matrix = unused("#", {*matrix.names}), matrix.T if factor.flipped else matrix
            spread = (Form(*matrix.shape, (term,)) * m.letter(name, vector.rows) for term in matrix.terms)
            return substituted(self.jacobian(m.added(spread, (matrix.rows, 1))), {name: vector})

        match factor.core:
            case m.Diagonal(of):
                return operations.diagonal(fixed) * self.jacobian(of)
            case m.Bracket(of):
                return times(of, fixed)
            case m.Inverse(of):
                return -m.of_factors((factor,)) * times(of, m.of_factors((factor,)) * fixed)
            case m.Summed(of, index, size) if index not in fixed.names:
                return _summed(times(of, fixed), index, size)
        raise Unsettled("no rule gives the second derivative of a matrix that depends on the variable entry by entry")

    def _jacobian_through(self, formula: Expr, inner: Expr, rows: m.Size) -> Form:
        slopes = operations.of_entries(self.slope(formula, inner), rows)
        operand = m.entries_in(formula).get(inner)
        return operations.diagonal(slopes) * self.jacobian(operand) if operand else slopes * self.of_symbol(inner).T


def _summed(body: Form, index: str, size: m.Size) -> Form:
    return unindexed(operations.summed(tidied(body), index, size), only_units=True)


def tidied(form: Form) -> Form:
    return Form(*form.shape, tuple((chain, each) for chain, scale in form.terms if (each := tidy(scale)) != 0))


def finished(form: Form) -> Form:
    """With a common factor taken out, unless that is only a number: `(A + A^T) x`, but `2 X^T X + 2 λ I`."""
    terms = (_with_minus_inside(*term) for term in tidied(form).terms)
    form = m.added((Form(*form.shape, (term,)) for term in terms), form.shape)
    if len(form.terms) < 2:
        return form
    shorter, bracketed = collected(form), Form(*form.shape, (form.as_term,))
    brackets = (each.core.of for chain, _ in shorter.terms for each in chain if isinstance(each.core, m.Bracket))
    needs_identity = any(not chain for of in brackets for chain, _ in of.terms)
    if needs_identity or len(shorter.terms[0][0]) < 2 or shorter.terms[1:]:
        return form if form.as_term[1].is_number else bracketed
    return shorter


def _with_minus_inside(chain: Chain, scale: Expr) -> m.Term:
    """The sum of (p_i - y_i) x_i, and not minus that of (y_i - p_i) x_i."""
    if not scale.could_extract_minus_sign():
        return chain, scale
    match [factor.core for factor in chain], [each for each in sp.Mul.make_args(scale) if isinstance(each, Atom)]:
        case [m.Summed(Form(rows, columns, ((inner, weight),)), index, size)], _ if turned := negated(weight):
            body = Form(rows, columns, ((inner, turned),))
            return (m.Factor(m.Summed(body, index, size), chain[0].flipped),), -scale
        case [], [Atom(meaning=m.Total(weight, index, size)) as atom] if turned := negated(weight):
            return chain, -scale / atom * Atom(m.Total(turned, index, size))
    return chain, scale


def gradient(function: Form, variable: Form) -> Form:
    """It has the variable's shape. Each entry of the variable moves alone, so its letter must not be symmetric."""
    return finished(Rules(variable).gradient(function.value))


def jacobian(vector: Form, variable: Form) -> Form:
    return finished(Rules(variable).jacobian(vector))


def hessian(function: Form, variable: Form) -> Form:
    return jacobian(Rules(variable).gradient(function.value), variable)

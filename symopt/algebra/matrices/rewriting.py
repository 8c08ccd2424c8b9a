"""Multiplying out, collecting, substituting, and turning sums over an index into matrix products."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from itertools import product
from operator import mul

import sympy as sp
from sympy import Expr

from symopt.algebra.matrices import forms as m
from symopt.algebra.matrices import operations
from symopt.algebra.matrices.forms import Atom, Chain, Core, Factor, Form, Size
from symopt.algebra.matrices.stacking import Stacking
from symopt.evidence import Unsettled
from symopt.notation.symbolic import symbol

MOST_TERMS = 400


class Rewriting:
    """Builds a form again from its innermost parts outwards. A subclass changes some of them on the way."""

    def form(self, form: Form) -> Form:
        terms = (self.chain(chain, form.rows).scaled(self.value(scale)) for chain, scale in form.terms)
        return m.added(terms, form.shape)

    def chain(self, chain: Chain, rows: Size) -> Form:
        return reduce(self.times, map(self.factor, chain)) if chain else m.identity(rows)

    def times(self, left: Form, right: Form) -> Form:
        return left * right

    def factor(self, factor: Factor) -> Form:
        found = self.core(factor.core)
        return found.T if factor.flipped else found

    def core(self, core: Core) -> Form:
        match core:
            case m.Bracket(of, name):
                inside = self.form(of)
                return m.named(of, name) if name and inside == of else inside
            case m.Inverse(of):
                return operations.inverse(self.form(of))
            case m.Entrywise(formula, rows, columns):
                return operations.of_entries(self.value(formula), rows, columns)
            case m.Diagonal(of):
                return operations.diagonal(self.form(of))
            case m.Summed(of, index, size):
                return self.summed(of, index, size)
        return m.of_core(core)

    def summed(self, body: Form, index: str, size: Size) -> Form:
        return operations.summed(self.form(body), index, size)

    def value(self, expr: Expr) -> Expr:
        return expr.xreplace({atom: self.atom(atom) for atom in m.atoms_in(expr)})

    def atom(self, atom: Atom) -> Expr:
        match atom.meaning:
            case m.Trace(chain):
                return operations.trace(self.chain(chain, 1)).value
            case m.Determinant(of):
                return operations.determinant(self.form(of)).value
            case m.Total(body, index, size):
                return self.summed(m.scalar(body), index, size).value
        return operations.entry_of(self.form(atom.meaning.of))


@dataclass
class _Substituting(Rewriting):
    values: Mapping[str, Form]

    def core(self, core: Core) -> Form:
        return self.values.get(core.name, m.of_core(core)) if isinstance(core, m.Letter) else super().core(core)

    def value(self, expr: Expr) -> Expr:
        numbers = {symbol(name): form.value for name, form in self.values.items() if form.is_scalar}
        return expr.xreplace(numbers | {atom: self.atom(atom) for atom in m.atoms_in(expr)})


def substituted(form: Form, values: Mapping[str, Form]) -> Form:
    """The values may have no free index."""
    return _Substituting(values).form(form)


class _Unnaming(Rewriting):
    def core(self, core: Core) -> Form:
        return self.form(core.of) if isinstance(core, m.Bracket) else super().core(core)


def unnamed(form: Form) -> Form:
    """With the author's names replaced by what they stand for."""
    return _Unnaming().form(form)


class _MultiplyingOut(_Unnaming):
    def form(self, form: Form) -> Form:
        terms = [(chain, _expanded(scale)) for chain, scale in super().form(form).terms]
        terms.sort(key=lambda term: (-len(term[0]), [factor.key for factor in term[0]]))
        return Form(*form.shape, tuple(term for term in terms if term[1] != 0))

    def times(self, left: Form, right: Form) -> Form:
        pairs = _all_pairs(left.terms, right.terms)
        terms = (m.of_chain(a + b, left.rows, right.columns).scaled(c * d) for (a, c), (b, d) in pairs)
        return m.added(terms, (left.rows, right.columns))

    def core(self, core: Core) -> Form:
        found = super().core(core)
        return self.form(found) if isinstance(core, m.Inverse) and _has_bare_bracket(found) else found

    def summed(self, body: Form, index: str, size: Size) -> Form:
        pieces = [(chain, each) for chain, scale in self.form(body).terms for each in sp.Add.make_args(scale)]
        return m.added((_summed_inside(chain, each, body, index, size) for chain, each in pieces), body.shape)


def _has_bare_bracket(form: Form) -> bool:
    return any(isinstance(factor.core, m.Bracket) for chain, _ in form.terms for factor in chain)


def _summed_inside(chain: Chain, scale: Expr, body: Form, index: str, size: Size) -> Form:
    """By the index i where that is free, so that like sums collect."""
    term = Form(*body.shape, ((chain, scale),))
    if index != "i":
        with suppress(Unsettled):
            return _Reindexing(index).form(operations.summed(term, index, size))
    return operations.summed(term, index, size)


@dataclass
class _Reindexing(Rewriting):
    """Renames the index of one sum that holds no other."""

    old: str
    is_inside: bool = False

    def summed(self, body: Form, index: str, size: Size) -> Form:
        if self.is_inside or (index == self.old and "i" in body.names):
            raise Unsettled("the index is taken")
        if index != self.old:
            return operations.summed(body, index, size)
        return operations.summed(_Reindexing(index, is_inside=True).form(body), "i", size)

    def core(self, core: Core) -> Form:
        if self.is_inside and isinstance(core, m.Unit) and core.index == self.old:
            return m.unit("i", core.size)
        return super().core(core)

    def value(self, expr: Expr) -> Expr:
        return super().value(expr).xreplace({symbol(self.old): symbol("i")} if self.is_inside else {})


def _all_pairs(left: tuple[Expr, ...], right: tuple[Expr, ...]) -> list[tuple[Expr, Expr]]:
    if len(left) * len(right) > MOST_TERMS:
        raise Unsettled("there are too many terms to multiply out")
    return list(product(left, right))


def _expanded(expr: Expr) -> Expr:
    """Denominators and the arguments of functions stay as they are."""
    if expr.is_Add:
        return sp.Add(*map(_expanded, expr.args))
    if expr.is_Mul:
        factors = list(map(_expanded, expr.args))
    elif expr.is_Pow and expr.base.is_Add and expr.exp.is_Integer and 1 < expr.exp < MOST_TERMS:
        factors = [_expanded(expr.base)] * int(expr.exp)
    else:
        return expr
    return reduce(lambda a, b: sp.Add(*(x * y for x, y in _all_pairs(*map(sp.Add.make_args, (a, b))))), factors)


def multiplied_out(form: Form) -> Form:
    """With no brackets, sums split, like terms collected, and the longest chains first."""
    return _MultiplyingOut().form(form)


def same(left: Form, right: Form) -> bool:
    """True is a proof, wherever both have a value. False is none."""
    if left.shape != right.shape:
        return False
    rest = multiplied_out(unindexed(multiplied_out(left - right)))
    return all(sp.cancel(scale) == 0 for _, scale in rest.terms)


def collected(form: Form) -> Form:
    """With the factors that all terms share taken out, on the left and on the right."""
    if len(form.terms) < 2:
        return Form(*form.shape, tuple((chain, sp.factor_terms(scale)) for chain, scale in form.terms))
    chains = [chain for chain, _ in form.terms]
    left = _shared_start(chains)
    right = m.transposed(_shared_start([m.transposed(chain[len(left) :]) for chain in chains]))
    rows, columns = left[-1].shape[1] if left else form.rows, right[0].shape[0] if right else form.columns
    middles = (
        m.of_chain(chain[len(left) : len(chain) - len(right)], rows, columns).scaled(sp.factor_terms(scale))
        for chain, scale in form.terms
    )
    middle = m.added(middles, (rows, columns))
    if not left and not right:
        return middle if middle.as_term[1] in (1, -1) else Form(*form.shape, (middle.as_term,))
    return reduce(mul, [*map(m.of_factors, filter(None, [left])), middle, *map(m.of_factors, filter(None, [right]))])


def _shared_start(chains: list[Chain]) -> Chain:
    shortest = min(chains, key=len)
    differs = (place for place, factor in enumerate(shortest) if any(chain[place] != factor for chain in chains))
    return shortest[: next(differs, len(shortest))]


def linear_in(form: Form, name: str) -> tuple[Form, Form] | None:
    """A and b, both free of the letter, such that the form is A times the letter, plus b."""
    slopes, rest = [], []
    for chain, scale in multiplied_out(form).terms:
        for piece in sp.Add.make_args(scale):
            term = Form(*form.shape, ((chain, piece),))
            if name not in term.names:
                rest.append(term)
            elif (slope := _before_letter(term, name)) and name not in slope.names:
                slopes.append(slope)
            else:
                return None
    if not slopes:
        return None
    return multiplied_out(m.added(slopes, slopes[0].shape)), m.added(rest, form.shape)


def _before_letter(term: Form, name: str) -> Form | None:
    """What multiplies the letter in one term, if the letter can be brought to its end."""

    def ends_in_letter(chain: Chain) -> bool:
        return (
            bool(chain) and isinstance(chain[-1].core, m.Letter) and name in chain[-1].names and not chain[-1].flipped
        )

    ((chain, scale),) = term.terms
    if ends_in_letter(chain):
        return m.of_chain(chain[:-1], term.rows, chain[-1].shape[0]).scaled(scale)
    constant, varying = operations.split_off(scale, lambda factor: name in m.names_in(factor))
    rest = Form(*term.shape, ((chain, constant),))
    if varying == symbol(name):
        return rest
    match [factor.core for factor in chain], getattr(varying, "meaning", None):
        case [m.Summed(of, index, size)], None if varying == 1 and len(of.terms) == 1:
            inner = _before_letter(of, name)
            return inner and operations.summed(inner, index, size).scaled(constant)
        case _, m.Total(body, index, size) if term.columns == 1:
            inner = _before_letter(m.scalar(body), name)
            return inner and rest * operations.summed(inner, index, size)
        case _, m.Trace(inside) if term.columns == 1 and inside[0].shape[0] == 1:
            row = next(filter(ends_in_letter, (inside, m.transposed(inside))), None)
            return rest * m.of_factors(row[:-1]) if row else None
    return None


@dataclass
class _Unindexing(Rewriting):
    only_units: bool

    def summed(self, body: Form, index: str, size: Size) -> Form:
        def one(term: Form) -> Form:
            if not self.only_units or _has_bare_unit(term.terms[0][0], index):
                with suppress(Unsettled):
                    return Stacking(index, size).total(term)
            return operations.summed(term, index, size)

        return m.added((one(Form(*body.shape, (term,))) for term in self.form(body).terms), body.shape)


def _has_bare_unit(chain: Chain, index: str) -> bool:
    """A unit vector that picks no row of a matrix, and so has no name in a book."""
    ends = [side[0] for side in (chain, m.transposed(chain)) if side]
    return any(isinstance(end.core, m.Unit) and index in end.names and not end.flipped for end in ends)


def unindexed(form: Form, only_units: bool = False) -> Form:
    """Sums over an index as matrix products, where they can be. With `only_units`, just those that must be."""
    return _Unindexing(only_units).form(form)

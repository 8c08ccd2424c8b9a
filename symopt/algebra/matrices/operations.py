"""Operations on forms beyond sums and products: trace, determinant, inverse, sums over an index, and by entries."""

from __future__ import annotations

from collections.abc import Callable

import sympy as sp
from sympy import Expr

from symopt.algebra.matrices.forms import (
    Atom,
    Bracket,
    Chain,
    Determinant,
    Diagonal,
    Entry,
    Entrywise,
    Factor,
    Form,
    Inverse,
    Size,
    Summed,
    Total,
    Trace,
    added,
    cancelled,
    entries_in,
    identity,
    names_in,
    of_core,
    of_factors,
    ones,
    scalar,
    size_value,
    spelling_rank,
    transposed,
)
from symopt.evidence import Unsettled


def trace(form: Form) -> Form:
    if form.rows != form.columns:
        raise Unsettled("only a square matrix has a trace")
    return scalar(sp.Add(*(scale * _trace(chain, form.rows) for chain, scale in form.terms)))


def _trace(chain: Chain, size: Size) -> Expr:
    match chain:
        case ():
            return size_value(size)
        case (Factor(Bracket(of, "")),):
            return trace(of).value
        case (Factor(Diagonal(of)),):
            return (ones(size).T * of).value
    turns = [chain[place:] + chain[:place] for place in range(len(chain))]
    for turn in turns:
        if turn[0].shape[0] == 1 or cancelled(turn) != turn:
            return trace(of_factors(turn)).value
    return Atom(Trace(min(turns + [transposed(turn) for turn in turns], key=spelling_rank)))


def squared_norm(form: Form) -> Form:
    """The sum of the squares of the entries."""
    return trace(form.T * form)


def determinant(form: Form) -> Form:
    return form if form.is_scalar else scalar(Atom(Determinant(form)))


def inverse(form: Form) -> Form:
    if form.is_zero or form.rows != form.columns:
        raise Unsettled("a matrix that has no inverse is inverted")
    chain, scale = form.as_term
    match chain:
        case ():
            found = identity(form.rows)
        case (Factor(_, True),):
            found = inverse(of_factors(chain).T).T
        case (Factor(Inverse(of)),):
            found = of
        case (Factor(Bracket(of, "")),) if of.as_term[1] == 1:
            found = of_core(Inverse(of))
        case _:
            found = of_core(Inverse(of_factors(chain)))
    return found * scalar(1 / scale)


def diagonal(vector: Form) -> Form:
    """The matrix with this vector on its diagonal."""
    if vector.is_scalar or vector.is_zero:
        return identity(vector.rows).scaled(vector.value if vector.is_scalar else 0)
    chain, scale = vector.as_term
    bare = of_factors(chain)
    return (identity(vector.rows) if bare == ones(vector.rows) else of_core(Diagonal(bare))).scaled(scale)


def summed(form: Form, index: str, size: Size) -> Form:
    """From 1 to the size. Constant factors go in front."""

    def one(chain: Chain, scale: Expr) -> Form:
        constant, varying = split_off(sp.factor_terms(scale), lambda factor: index in names_in(factor))
        body = Form(*form.shape, ((chain, varying),))
        if index not in body.names:
            return body.scaled(constant * size_value(size))
        if form.is_scalar:
            return scalar(constant * Atom(Total(varying, index, size)))
        return of_core(Summed(body, index, size)).scaled(constant)

    return added((one(*term) for term in form.terms), form.shape)


def split_off(product: Expr, is_kept: Callable[[Expr], bool]) -> tuple[Expr, Expr]:
    """The other factors, and those that are kept."""
    kept, others = sp.sift(sp.Mul.make_args(product), lambda factor: bool(is_kept(factor)), binary=True)
    return sp.Mul(*others), sp.Mul(*kept)


def entry_of(form: Form) -> Expr:
    """Each entry in turn, as a formula for `of_entries`. A scalar is the same for all."""

    def one(chain: Chain) -> Expr:
        match chain:
            case (Factor(Entrywise(formula), flipped),):
                return formula.xreplace({x: entry_of(of.T) for x, of in entries_in(formula).items() if flipped})
            case (Factor(Bracket(of, ""), flipped),):
                return entry_of(of.T if flipped else of)
        return Atom(Entry(Form(*form.shape, ((chain, sp.S.One),))))

    return form.value if form.is_scalar else sp.Add(*(scale * one(chain) for chain, scale in form.terms))


def of_entries(formula: Expr, rows: Size, columns: Size = 1) -> Form:
    if (rows, columns) == (1, 1):
        return scalar(formula)
    if rows == 1:
        return of_entries(formula.xreplace({x: entry_of(of.T) for x, of in entries_in(formula).items()}), columns).T

    def one(term: Expr) -> Form:
        scale, rest = split_off(term, lambda factor: bool(entries_in(factor)))
        if rest.is_Add:
            return of_entries(rest, rows, columns) * scalar(scale)
        return (entries_in(rest).get(rest) or of_core(Entrywise(rest, rows, columns))).scaled(scale)

    terms = sorted(sp.Add.make_args(formula), key=lambda term: term.could_extract_minus_sign())
    return added(map(one, terms), (rows, columns))


def entrywise(function: Callable[..., Expr], *forms: Form) -> Form:
    shapes = {form.shape for form in forms} - {(1, 1)}
    if len(shapes) > 1:
        raise Unsettled("vectors of different sizes are combined entry by entry")
    return of_entries(function(*map(entry_of, forms)), *(shapes.pop() if shapes else (1, 1)))

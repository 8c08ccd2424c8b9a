"""A shaped expression: a sum of scalar coefficients times ordered chains of factors.

A coefficient is a SymPy expression. What SymPy cannot hold, such as `a^T x` or `det A`, is an `Atom` in it. Entries and
rows are products with a unit vector: `y_i` is `e_i^T y`, and `x_i` is `X^T e_i`.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import sympy as sp
from sympy import Expr

from symopt.caching import cached_property
from symopt.evidence import Unsettled
from symopt.notation.symbolic import symbol

Size = str | int
Shape = tuple[Size, Size]


@dataclass(frozen=True)
class Letter:
    name: str
    rows: Size
    columns: Size
    is_symmetric: bool = False


@dataclass(frozen=True)
class Unit:
    index: str
    size: Size


@dataclass(frozen=True)
class Bracket:
    """A sum that is not multiplied out, or what an author has given a name."""

    of: Form
    name: str = ""


@dataclass(frozen=True)
class Inverse:
    of: Form


@dataclass(frozen=True)
class Entrywise:
    formula: Expr  # in atoms that mean an `Entry`. The formula 1 is the vector or matrix of ones.
    rows: Size
    columns: Size


@dataclass(frozen=True)
class Diagonal:
    of: Form


@dataclass(frozen=True)
class Summed:
    of: Form
    index: str
    size: Size


Core = Letter | Unit | Bracket | Inverse | Entrywise | Diagonal | Summed


@dataclass(frozen=True)
class Factor:
    core: Core
    flipped: bool = False

    @cached_property
    def shape(self) -> Shape:
        match self.core:
            case Letter(_, rows, columns) | Entrywise(_, rows, columns):
                pass
            case Unit(_, size):
                rows, columns = size, 1
            case Diagonal(of):
                rows = columns = of.rows
            case Bracket(of) | Inverse(of) | Summed(of):
                rows, columns = of.shape
        return (columns, rows) if self.flipped else (rows, columns)

    @cached_property
    def is_symmetric(self) -> bool:
        """As far as its spelling shows."""
        match self.core:
            case Letter(is_symmetric=True) | Diagonal():
                return True
            case Bracket(of) | Inverse(of) | Summed(of):
                return of.rows == of.columns and dict(of.terms) == dict(of.T.terms)
            case Entrywise(formula, rows, columns):
                return rows == columns and all(of == of.T for of in entries_in(formula).values())
        return self.shape == (1, 1)

    @property
    def T(self) -> Factor:
        return self if self.is_symmetric else Factor(self.core, not self.flipped)

    @cached_property
    def names(self) -> frozenset[str]:
        match self.core:
            case Letter(name) | Unit(name):
                return frozenset([name])
            case Entrywise(formula):
                return names_in(formula)
            case Summed(of, index):
                return of.names - {index}
        return self.core.of.names

    @cached_property
    def key(self) -> str:
        return repr(self.core) + ("'" if self.flipped else "")

    def __repr__(self) -> str:
        return self.key


Chain = tuple[Factor, ...]
Term = tuple[Chain, Expr]


@dataclass(frozen=True)
class Trace:
    """Also the one entry of a chain that is 1 by 1."""

    chain: Chain


@dataclass(frozen=True)
class Determinant:
    of: Form


@dataclass(frozen=True)
class Total:
    body: Expr
    index: str
    size: Size


@dataclass(frozen=True)
class Entry:
    """Each entry of a form in turn, within an `Entrywise`."""

    of: Form


Meaning = Trace | Determinant | Total | Entry


class Atom(sp.Symbol):  # type: ignore[misc]
    """SymPy tells symbols apart by name, so the name spells out the whole meaning."""

    __slots__ = ("meaning", "names")
    meaning: Meaning
    names: frozenset[str]

    def __new__(cls, meaning: Meaning) -> Any:
        is_square = isinstance(meaning, Trace) and gram_root(meaning.chain) is not None
        atom = sp.Symbol.__xnew__(cls, repr(meaning), **{"nonnegative" if is_square else "real": True})
        atom.meaning = meaning
        match meaning:
            case Trace(chain):
                atom.names = names_of(chain)
            case Total(body, index):
                atom.names = names_in(body) - {index}
            case Determinant(of) | Entry(of):
                atom.names = of.names
        return atom

    def __getnewargs_ex__(self) -> tuple[tuple[Meaning], dict[str, Any]]:
        return (self.meaning,), {}


@dataclass(frozen=True)
class Form:
    """The empty chain is the identity, so a scalar has that chain alone. Terms keep the order in which they came."""

    rows: Size
    columns: Size
    terms: tuple[Term, ...] = ()

    @property
    def shape(self) -> Shape:
        return self.rows, self.columns

    @property
    def is_scalar(self) -> bool:
        return self.shape == (1, 1)

    @property
    def is_zero(self) -> bool:
        return not self.terms

    @property
    def value(self) -> Expr:
        if not self.is_scalar:
            raise Unsettled("a vector or a matrix stands where a number is needed")
        return self.terms[0][1] if self.terms else sp.S.Zero

    @cached_property
    def names(self) -> frozenset[str]:
        """The free letters and indices."""
        return frozenset().union(*(names_of(chain) | names_in(scale) for chain, scale in self.terms))

    @cached_property
    def T(self) -> Form:
        return Form(self.columns, self.rows, tuple((transposed(chain), scale) for chain, scale in self.terms))

    @cached_property
    def as_term(self) -> Term:
        """As one term: a sum goes in brackets, with what its coefficients share in front."""
        if len(self.terms) == 1:
            return self.terms[0]
        if self.rows == 1 or (self.columns != 1 and _flips(self.T) < _flips(self)):
            chain, shared = self.T.as_term
            return transposed(chain), shared
        shared = shared_factor([scale for _, scale in self.terms])
        return (Factor(Bracket(self.scaled(1 / shared))),), shared

    def scaled(self, by: Expr | int) -> Form:
        """Term by term."""
        return _gathered(self.shape, ((chain, by * scale) for chain, scale in self.terms))

    def __add__(self, other: Form) -> Form:
        if self.shape != other.shape:
            raise Unsettled("the terms of a sum differ in size")
        return _gathered(self.shape, self.terms + other.terms)

    def __neg__(self) -> Form:
        return self.scaled(-1)

    def __sub__(self, other: Form) -> Form:
        return self + -other

    def __mul__(self, other: Form | Expr | int) -> Form:
        other = other if isinstance(other, Form) else scalar(other)
        if self.is_scalar or other.is_scalar:
            by, rest = (self.value, other) if self.is_scalar else (other.value, self)
            if by in (1, -1) or rest.is_zero:
                return rest.scaled(by)
            return Form(*rest.shape, (rest.as_term,)).scaled(by)
        if self.columns != other.rows:
            raise Unsettled("the sizes in a product do not fit")
        if self.is_zero or other.is_zero:
            return zero(self.rows, other.columns)
        (left, first), (right, second) = self.as_term, other.as_term
        return of_chain(left + right, self.rows, other.columns).scaled(first * second)

    def __rmul__(self, other: Expr | int) -> Form:
        return self * other


def _flips(form: Form) -> tuple[int, list[bool]]:
    flips = [factor.flipped for chain, _ in form.terms for factor in chain]
    return sum(flips), flips


def _gathered(shape: Shape, terms: Iterable[Term]) -> Form:
    like: dict[Chain, Expr] = {}
    for chain, scale in terms:
        like[chain] = like[chain] + scale if chain in like else scale
    return Form(*shape, tuple((chain, scale) for chain, scale in like.items() if scale != 0))


def added(forms: Iterable[Form], shape: Shape) -> Form:
    return sum(forms, zero(*shape))


def shared_factor(scales: list[Expr]) -> Expr:
    """What divides them all as they are written, with the sign of the first."""
    numbers, rests = zip(*(scale.as_coeff_Mul(rational=True) for scale in scales), strict=True)
    shared = sp.Rational(math.gcd(*(each.p for each in numbers)), math.gcd(*(each.q for each in numbers)))
    powers = [dict(factor.as_base_exp() for factor in sp.Mul.make_args(rest)) for rest in rests]
    for base in powers[0]:
        exponents = [each.get(base, sp.S.Zero) for each in powers]
        if len(set(exponents)) == 1:
            shared *= base ** exponents[0]
        elif all(each.is_Rational for each in exponents) and min(exponents) * max(exponents) > 0:
            shared *= base ** min(exponents, key=abs)
    return -shared if numbers[0] < 0 else shared


def transposed(chain: Chain) -> Chain:
    return tuple(factor.T for factor in reversed(chain))


def gram_root(chain: Chain) -> Chain | None:
    """B, if the chain is B^T B."""
    half = chain[len(chain) // 2 :]
    return half if chain and transposed(half) + half == chain else None


def names_of(chain: Chain) -> frozenset[str]:
    return frozenset().union(*(factor.names for factor in chain))


def names_in(expr: Expr) -> frozenset[str]:
    return frozenset().union(*(x.names if isinstance(x, Atom) else [x.name] for x in expr.free_symbols))


def atoms_in(expr: Expr) -> list[Atom]:
    return sorted((x for x in expr.free_symbols if isinstance(x, Atom)), key=lambda atom: atom.name)


def entries_in(formula: Expr) -> dict[Atom, Form]:
    return {atom: atom.meaning.of for atom in atoms_in(formula) if isinstance(atom.meaning, Entry)}


def size_value(size: Size) -> Expr:
    return symbol(size) if isinstance(size, str) else sp.Integer(size)


def zero(rows: Size, columns: Size = 1) -> Form:
    return Form(rows, columns)


def identity(size: Size) -> Form:
    return Form(size, size, (((), sp.S.One),))


def scalar(value: Expr | int) -> Form:
    return identity(1).scaled(value)


def of_core(core: Core) -> Form:
    factor = Factor(core)
    return of_chain((factor,), *factor.shape)


def letter(name: str, rows: Size, columns: Size = 1, is_symmetric: bool = False) -> Form:
    return of_core(Letter(name, rows, columns, is_symmetric))


def unit(index: str, size: Size) -> Form:
    return of_core(Unit(index, size))


def ones(rows: Size, columns: Size = 1) -> Form:
    if (rows, columns) == (1, 1):
        return scalar(1)
    return ones(columns).T if rows == 1 else of_core(Entrywise(sp.S.One, rows, columns))


def named(form: Form, name: str) -> Form:
    return of_core(Bracket(form, name))


def of_chain(chain: Chain, rows: Size, columns: Size) -> Form:
    """Inverses cancel, and each stretch that is 1 by 1 becomes a coefficient."""
    chain = cancelled(chain)
    joints = [place for place, size in enumerate([rows, *(factor.shape[1] for factor in chain)]) if size == 1]
    if len(joints) < 2:
        return Form(rows, columns, ((chain, sp.S.One),))
    scale = sp.Mul(*(_number(chain[start:end]) for start, end in pairwise(joints)))
    return Form(rows, columns, ((chain[: joints[0]] + chain[joints[-1] :], sp.S.One),)).scaled(scale)


def of_factors(chain: Chain) -> Form:
    return of_chain(chain, chain[0].shape[0], chain[-1].shape[1])


def cancelled(chain: Chain) -> Chain:
    for place, factor in enumerate(chain):
        if isinstance(factor.core, Inverse):
            undone = factor.core.of.as_term[0]
            undone = transposed(undone) if factor.flipped else undone
            before, after = chain[:place], chain[place + 1 :]
            if after[: len(undone)] == undone:
                return cancelled(before + after[len(undone) :])
            if before[-len(undone) :] == undone:
                return cancelled(before[: -len(undone)] + after)
    return chain


def spelling_rank(chain: Chain) -> tuple[object, ...]:
    """Of equal chains, the one that a book would write comes first."""
    first, flips = chain[0].core, sum(factor.flipped for factor in chain)
    is_long = isinstance(first, Bracket) or (isinstance(first, Entrywise) and first.formula != 1)
    return gram_root(chain) is None, not isinstance(first, Unit), flips, is_long, not chain[0].flipped, repr(chain)


def _number(chain: Chain) -> Expr:
    chain = min(chain, transposed(chain), key=spelling_rank)
    match [factor.core for factor in chain]:
        case [Unit() as first, Unit() as second] if first == second:
            return sp.S.One
        case [Unit(), Entrywise(formula)]:
            picked = of_factors(chain[:1])
            return formula.xreplace({atom: (picked * of).value for atom, of in entries_in(formula).items()})
        case [Unit(index), Bracket(of, name)] if not chain[1].flipped:
            entry = sp.Add(*(scale * of_factors(chain[:1] + rest).value for rest, scale in of.terms))
            return named(scalar(entry), f"{name}_{index}").value if name else entry
        case [Entrywise(sp.S.One, size), Entrywise(sp.S.One)]:
            return size_value(size)
    return Atom(Trace(chain))

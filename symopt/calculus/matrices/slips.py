"""Typical mistakes in matrix calculus, each as the rules with one of them faulty."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import ClassVar

from sympy import Expr

from symopt.algebra.matrices import forms as m
from symopt.algebra.matrices import operations
from symopt.algebra.matrices.forms import Atom, Chain, Core, Form
from symopt.algebra.matrices.writing import value_tree
from symopt.calculus.matrices.derivatives import Rules
from symopt.calculus.matrices.slopes import slope
from symopt.evidence import Phrase, Unsettled, say


@dataclass(frozen=True)
class Slip(Rules):
    code: ClassVar[str]
    what: ClassVar[str]


class LostTwo(Slip):
    code = "factor-two"
    what = "the variable stands twice in a quadratic term, and only one of the two was differentiated"

    def places(self, chain: Chain) -> list[int]:
        return super().places(chain)[-1:]


class LostOther(LostTwo):
    def places(self, chain: Chain) -> list[int]:
        return Rules.places(self, chain)[:1]


class AsIfSymmetric(Slip):
    code = "symmetry"
    what = "the rule for a symmetric matrix was used on a matrix that need not be symmetric"

    def through_chain(self, chain: Chain, outer: Form) -> Form:
        places = self.places(chain)
        if len(places) == 2 and chain[places[1]] == chain[places[0]].T:
            return LostOther(self.variable).through_chain(chain, outer) * 2
        return super().through_chain(chain, outer)


class AsIfSymmetricTransposed(AsIfSymmetric):
    def through_chain(self, chain: Chain, outer: Form) -> Form:
        return super().through_chain(m.transposed(chain), outer.T)


class LostTranspose(Slip):
    code = "transpose"
    what = "a matrix that the gradient passes back through was not transposed"

    def between(self, before: Form, outer: Form, after: Form) -> Form:
        left, right = (each.T if each.rows == each.columns else each for each in (before, after))
        return super().between(left, outer, right)


class LostTransposeOfInverse(Slip):
    code = "transpose"
    what = "the inverse in the gradient was not transposed"

    def into(self, whole: Core | m.Determinant, inner: Form, outer: Form) -> Form:
        return self.back(inner, outer.T if isinstance(whole, m.Inverse | m.Determinant) else outer)


class Swapped(Slip):
    code = "product-order"
    what = "the factors of a product are in the wrong order, and matrices do not commute"

    def between(self, before: Form, outer: Form, after: Form) -> Form:
        left, right = before.T, after.T
        if left.rows == right.columns and left.columns == 1:
            return super().between(before, outer, after).T
        fits = len({*left.shape, *outer.shape, *right.shape}) == 1
        return right * outer * left if fits else left * outer * right


class LostInner(Slip):
    code = "chain-rule"
    what = "the derivative of an inner function is missing as a factor"

    def slope(self, expr: Expr, by: Expr) -> Expr:
        return slope(expr, by, keeps_inner=False)


class LostInnerMatrix(Slip):
    code = "chain-rule"
    what = "the Jacobian of an inner function is missing as a factor"

    def into(self, whole: Core | m.Determinant, inner: Form, outer: Form) -> Form:
        return outer if outer.shape == self.variable.shape else self.back(inner, outer)


class LostEntrywiseSlope(Slip):
    code = "chain-rule"
    what = "the derivative of the function that acts entry by entry is missing as a factor"

    def slope(self, expr: Expr, by: Expr) -> Expr:
        return expr**0 if by in m.entries_in(expr) else super().slope(expr, by)


class LostOuter(Slip):
    code = "chain-rule"
    what = "only the inner function was differentiated"

    def slope(self, expr: Expr, by: Expr) -> Expr:
        found = super().slope(expr, by)
        return (
            operations.split_off(found, lambda factor: bool(self.varying(factor)))[0] if isinstance(by, Atom) else found
        )


class LostSignOfInverse(Slip):
    code = "sign"
    what = "the derivative of an inverse has a minus sign"

    def into(self, whole: Core | m.Determinant, inner: Form, outer: Form) -> Form:
        return self.back(inner, -outer if isinstance(whole, m.Inverse) else outer)


SLIPS = (
    LostTwo, LostOther, AsIfSymmetric, AsIfSymmetricTransposed, LostTranspose, LostTransposeOfInverse, Swapped,
    LostInner, LostInnerMatrix, LostEntrywiseSlope, LostOuter, LostSignOfInverse,
)  # fmt: skip


@dataclass(frozen=True)
class OnlyIn(Rules):
    """A slip in one piece of the function."""

    slip: Rules
    piece: Expr

    def of_symbol(self, atom: Expr) -> Form:
        return self.slip.of_symbol(atom) if atom == self.piece else super().of_symbol(atom)


def _faulty_rules(function: Expr, variable: Form) -> Iterator[tuple[str, Rules, Phrase]]:
    """Each slip everywhere, and then in each piece alone."""
    pieces = [each for each in Rules(variable).varying(function) if isinstance(each, Atom)]
    for kind in SLIPS:
        yield kind.code, kind(variable), say(kind.what)
        for piece in pieces if pieces[1:] else ():
            yield kind.code, OnlyIn(variable, kind(variable), piece), say("in #1, " + kind.what, value_tree(piece))


def slipped(function: Form, variables: list[Form]) -> Iterator[tuple[str, Form, Phrase]]:
    """The derivative by each variable in turn, after a slip in the first."""
    right, seen = Rules(variables[0]).gradient(function.value), set()
    for code, rules, what in _faulty_rules(function.value, variables[0]):
        with suppress(Unsettled):  # its sizes do not fit
            if (found := rules.gradient(function.value)) != right and (code, found) not in seen:
                seen.add((code, found))
                yield code, Rules(variables[1]).jacobian(found) if variables[1:] else found, what

"""One differentiation as a student does it: choose the rule, differentiate its parts, assemble, and simplify."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from enum import Enum
from functools import cache

import sympy as sp

from symopt.algebra import sum_moves
from symopt.algebra.decimals import in_decimals, with_decimals, with_fractions_in_front
from symopt.algebra.function_moves import logarithm_of
from symopt.algebra.simplifying import SPREADING, Derivation, followed, simplification
from symopt.algebra.terms import (
    Term,
    factors_of,
    is_polynomial,
    is_product,
    is_sum,
    shorthand,
    summands,
    sums_in,
    tidied,
)
from symopt.calculus.derivatives.rules import Engine, times
from symopt.notation import tree as t
from symopt.notation.authors_notation import Notation
from symopt.notation.from_sympy import from_sympy
from symopt.notation.functions import KNOWN, SHORTHAND_DERIVATIVES
from symopt.notation.names import vocabulary
from symopt.notation.reader import read
from symopt.notation.symbolic import symbol, to_sympy
from symopt.notation.tree import Node
from symopt.reals.exact.constants import Signs

MOST_TERMS_OPENED = 4  # of a bracket that is multiplied out before differentiating
INNER = t.Name("inner function")  # no formula has this name


class Method(Enum):
    """The rules that are worth naming."""

    PRODUCT = "the product rule"
    QUOTIENT = "the quotient rule"
    CHAIN = "the chain rule"
    LOGARITHMS = "logarithmic differentiation"
    CASES = "differentiation by cases"


@dataclass(frozen=True)
class Use:
    """A rule, the part of the formula that it is used on, and the pieces whose derivatives it needs."""

    method: Method
    on: Node
    pieces: tuple[Slope, ...]
    outer: tuple[Node, Node] | None = None  # for the chain rule, the outer function of `INNER` and its derivative
    as_power: Node | None = None  # the part as `c u^r`, where that is how it is differentiated


@dataclass(frozen=True)
class Slope:
    of: Node
    uses: tuple[Use, ...]
    derivation: Derivation  # from the line that the rules give
    is_constant: bool
    multiplied_out: Node | None = None  # the form that was differentiated, if the brackets were opened first

    @property
    def tree(self) -> Node:
        return self.derivation.tree

    @property
    def is_at_sight(self) -> bool:
        """Such as that of a polynomial, of `sin x`, or of `e^(3x)`."""
        return all(
            use.method is Method.CHAIN and use.pieces[0].is_constant and not use.pieces[0].uses for use in self.uses
        )


@cache
def _table_derivative(name: str) -> Node:
    return read(SHORTHAND_DERIVATIVES[name], vocabulary("u", "v", author=True))


@dataclass(frozen=True)
class Differentiator:
    x: str
    signs: Signs
    notation: Notation
    writes_decimals: bool

    def slope_of_whole(self, node: Node) -> Slope:
        """A polynomial such as `2x(12 - x^2)` is multiplied out first, which spares the product rule."""
        bracketed = [term for term in summands(node) if not is_polynomial(term)]
        sizes = (term.of if isinstance(term, t.Negative) else term for term in bracketed)
        is_simpler = (
            all(map(_is_short_product, bracketed))
            and any(map(_is_monomial_times_brackets, bracketed))
            and any(map(self._has_two_functions, sizes))
        )
        if not (is_simpler and (wide := sum_moves.multiply_out(node))):
            return self.slope(node)
        opened = tidied(wide.tree).tree
        shown = self.notation.applied(with_decimals(opened) if self.writes_decimals else opened)
        return replace(self.slope(opened), of=node, multiplied_out=shown)

    def slope(self, node: Node, is_piece: bool = False) -> Slope:
        uses: list[Use] = []
        if isinstance(node, t.Negative) and self._has_two_functions(node.of):
            line = self._by_halves(node, uses)
        else:
            line = self._assembled(node, uses)
        start = Derivation.of(_with_plain_sums(line))
        for use in uses:
            if use.method is Method.LOGARITHMS and not isinstance(use.on, t.Power):
                start = _with_zeros_restored(start, use.pieces[0].tree)
        if isinstance(line, t.Cases):  # each case has been simplified by itself
            return self._slope(node, uses, start)
        if is_piece and _has_only_brackets_of(node, start.tree):  # they will be common factors
            return self._slope(node, uses, start.checked(self.signs))
        return self._slope(node, uses, simplification(start, self.signs))

    def _slope(self, node: Node, uses: list[Use], derivation: Derivation) -> Slope:
        if self.writes_decimals:
            derivation = in_decimals(derivation)
        derivation = with_fractions_in_front(derivation)
        return Slope(node, tuple(uses), derivation.in_notation(self.notation), not self.varies(derivation.tree))

    def varies(self, node: Node) -> bool:
        return self.x in t.names(node)

    def is_power_of_x(self, node: Node) -> bool:
        """Such as `3x^2`, `x sqrt(x)` and `a/x`."""
        varying = (factor for side in factors_of(node) for factor in side if self.varies(factor))
        return all(self._base(factor) == t.Name(self.x) for factor in varying)

    def as_power(self, node: Node) -> tuple[sp.Expr, sp.Expr] | None:
        """The constant factor and the exponent."""
        if not self.is_power_of_x(node):
            return None
        term = Term.of(tidied(node).expr)
        exponent = term.powers.pop(symbol(self.x), sp.S.Zero)
        return None if term.expr.has(symbol(self.x)) else (term.expr, exponent)

    def _base(self, node: Node) -> Node:
        """Without a constant exponent or a root."""
        is_power = isinstance(node, t.Root) or (isinstance(node, t.Power) and not self.varies(node.exponent))
        return node.parts[0] if is_power else node

    def _assembled(self, node: Node, uses: list[Use]) -> Node:
        """The derivative as the rules give it. Sums and constant factors need no word."""
        if not self.varies(node):
            return t.ZERO
        if shorthand(node) and not self._named(node):
            node = t.with_name(node, "")
        if is_sum(node):
            terms = (self._assembled(term, uses) for term in summands(node))
            return t.total([term for term in terms if term != t.ZERO])
        if power := self.as_power(node):
            scale, exponent = power
            return from_sympy((Term.of(scale, exponent) * Term(sp.S.One, {symbol(self.x): exponent - 1})).expr)
        if bracket := self._power_of_bracket(node):
            return self._by_power_rule(node, *bracket, uses)
        if isinstance(node, t.Negative):
            return times(t.Negative(t.ONE), self._assembled(node.of, uses))
        if self._has_two_functions(node):
            return self._by_halves(node, uses)
        if self._needs_logarithms(node):
            return self._by_logarithms(node, uses)
        if self._has_cases(node):
            return self._by_cases(node, uses)
        if is_product(node) and not (isinstance(node, t.Quotient) and not self.varies(node.top)):
            factor, rest = self._constant_factor(node)
            return times(factor, self._assembled(rest, uses))
        return self._by_chain(node, uses)

    def _power_of_bracket(self, node: Node) -> tuple[sp.Expr, Node, sp.Expr] | None:
        """The `c`, `u` and `r` of `c u^r`, for a polynomial `u` that is under a root or below the line."""
        varying = [factor for side in factors_of(node) for factor in side if self.varies(factor)]
        if len(varying) != 1 or not is_sum(inner := self._base(varying[0])) or not is_polynomial(inner):
            return None
        term = Term.of(tidied(t.replaced(node, inner, INNER)).expr)
        exponent = term.powers.pop(to_sympy(INNER), sp.S.Zero)
        if not exponent.is_Rational or (exponent.is_Integer and exponent >= 0) or term.expr.has(to_sympy(INNER)):
            return None
        return term.expr, inner, exponent

    def _by_power_rule(self, node: Node, scale: sp.Expr, inner: Node, exponent: sp.Expr, uses: list[Use]) -> Node:
        def written(c: sp.Expr, u: Node, r: sp.Expr) -> Node:
            return times(from_sympy(c), t.Power(u, from_sympy(r)))

        piece = self.slope(inner)
        outer = written(scale, INNER, exponent), written(scale * exponent, INNER, exponent - 1)
        uses.append(Use(Method.CHAIN, node, (piece,), outer, written(scale, inner, exponent)))
        line = times(written(scale * exponent, inner, exponent - 1), t.ONE if piece.tree == t.ONE else INNER)
        return t.substitute(line, {INNER.name: piece.tree})

    def _has_two_functions(self, node: Node) -> bool:
        """Whether it is one for the product rule or the quotient rule."""
        if not isinstance(node, t.Product | t.Quotient) or not is_product(node):
            return False
        return sum(map(self.varies, node.parts)) > 1 and not self.as_power(node) and not self._needs_logarithms(node)

    def _has_cases(self, node: Node) -> bool:
        return isinstance(node, t.Cases) or (isinstance(node, t.Call) and KNOWN[node.name].many)

    def _constant_factor(self, node: Node) -> tuple[Node, Node]:
        """And the rest, of a product or quotient in which one part varies."""
        if isinstance(node, t.Quotient):
            return t.Quotient(t.ONE, node.bottom), node.top
        return t.product([part for part in node.parts if not self.varies(part)]), next(filter(self.varies, node.parts))

    def _by_halves(self, node: Node, uses: list[Use]) -> Node:
        """By the product or the quotient rule. A minus sign in front goes with the first half."""
        size = node.of if isinstance(node, t.Negative) else node
        first, second = self._halves(size)
        u, v = self._piece(first if size is node else t.Negative(first)), self._piece(second)
        terms = times(u.tree, v.of), times(u.of, v.tree)
        uses.append(Use(Method.PRODUCT if isinstance(size, t.Product) else Method.QUOTIENT, node, (u, v)))
        if isinstance(size, t.Product):
            return t.Sum(terms)
        return t.Quotient(t.difference(*terms), t.Power(v.of, t.TWO))

    def _halves(self, node: Node) -> tuple[Node, Node]:
        """A product is cut after the polynomial that it starts with, or else after its first function."""
        if isinstance(node, t.Quotient):
            return node.top, node.bottom
        varying = [place for place, factor in enumerate(node.parts) if self.varies(factor)]
        cut = next((place for place in varying if not is_polynomial(node.parts[place])), varying[1])
        cut = max(cut, varying[1])
        return t.product(node.parts[:cut]), t.product(node.parts[cut:])

    def _piece(self, node: Node) -> Slope:
        """One such as `x(2 - x)` is multiplied out in the head."""
        if _is_short_product(node) and (wide := sum_moves.multiply_out(node)):
            return replace(self.slope(tidied(wide.tree).tree), of=node)
        return self.slope(node, is_piece=True)

    def _named(self, node: Node) -> t.Call | None:
        """A shorthand whose derivative a course knows by heart."""
        call = shorthand(node)
        is_known = call and call.name in SHORTHAND_DERIVATIVES and not any(map(self.varies, call.arguments[1:]))
        return call if is_known else None

    def _by_cases(self, node: Node, uses: list[Use]) -> Node:
        pieces = []

        def carried_out(part: Node) -> Node:
            pieces.append(self.slope(part))
            return pieces[-1].tree

        line = Engine(self.x).rule_for(node).gives(node, carried_out)
        if isinstance(node, t.Call):  # its conditions are not yet solved for the variable
            line = from_sympy(to_sympy(line))
        uses.append(Use(Method.CASES, node, tuple(pieces)))
        return line

    def _needs_logarithms(self, node: Node) -> bool:
        """A power such as `x^x`, or a long product of powers of polynomials."""
        if isinstance(node, t.Power):
            return self.varies(node.base) and self.varies(node.exponent)
        varying = [factor for side in factors_of(node) for factor in side if self.varies(factor)]
        bases = [self._base(factor) for factor in varying]
        raised = [base for base, factor in zip(bases, varying, strict=True) if base is not factor and is_sum(base)]
        are_polynomials = all(tidied(base).expr.is_polynomial(symbol(self.x)) for base in bases)
        return len(varying) > 2 and len(raised) > 1 and are_polynomials

    def _by_logarithms(self, node: Node, uses: list[Use]) -> Node:
        if isinstance(node, t.Power):
            piece = self.slope(times(node.exponent, t.Call("ln", (node.base,))))
        else:
            logarithm, own = self.notation.applied(logarithm_of(node, self.signs)), list[Use]()
            piece = self._slope(logarithm, own, Derivation.of(self._assembled(logarithm, own)).checked(self.signs))
        uses.append(Use(Method.LOGARITHMS, node, (piece,)))
        return times(node, piece.tree)

    def _inner(self, node: Node) -> Node:
        match self._named(node) or node:
            case t.Call("ln", (t.Call("abs", (inner,)),)):
                return inner
            case t.Call(_, (inner, *_)):
                return inner
            case t.Quotient(_, bottom):
                return bottom if self._base(bottom) == t.Name(self.x) else self._base(bottom)
            case t.Power(base, exponent):
                return base if self.varies(base) else exponent
        return node.parts[0]

    def _by_chain(self, node: Node, uses: list[Use]) -> Node:
        inner = self._inner(node)
        outer = t.replaced(node, inner, INNER)
        if call := self._named(node):
            formula = t.substitute(_table_derivative(call.name), {"u": INNER, "v": call.arguments[-1]})
        else:
            formula = Engine(INNER.name).derive(outer)
        outer_slope = tidied(formula).tree
        at_inner = t.substitute(outer_slope, {INNER.name: inner})
        if inner == t.Name(self.x):
            return at_inner
        piece = self.slope(inner)
        uses.append(Use(Method.CHAIN, node, (piece,), (outer, outer_slope)))
        if is_sum(inner) and piece.tree == t.Negative(t.ONE):  # easily lost, so it is shown as a factor
            return t.substitute(times(at_inner, INNER), {INNER.name: piece.tree})
        return _times_inner_slope(at_inner, piece.tree)


def _times_inner_slope(outer: Node, inner: Node) -> Node:
    """Numbers and letters go before a function: `-x sin(xy)`."""
    size = outer.of if isinstance(outer, t.Negative) else outer
    function = size.base if isinstance(size, t.Power) else size
    if is_sum(inner) or not is_polynomial(inner) or not (isinstance(function, t.Call) or function == t.E):
        return times(outer, inner)
    if size is outer or isinstance(inner, t.Negative):
        return times(inner, outer)
    return t.Negative(times(inner, size))


def _is_short_product(node: Node) -> bool:
    """Of polynomials, with one or two short brackets."""
    top, bottom = factors_of(node)
    sizes = [len(factor.terms) for factor in top if is_sum(factor)]
    is_short = 1 <= len(sizes) <= 2 and math.prod(sizes) <= MOST_TERMS_OPENED
    return is_short and len(top) > 1 and not any(map(t.names, bottom)) and all(map(is_polynomial, top))


def _is_monomial_times_brackets(node: Node) -> bool:
    """Two brackets alone are the standard exercise for the product rule."""
    return _is_short_product(node) and any(t.names(each) and not is_sum(each) for each in factors_of(node)[0])


def _has_only_brackets_of(function: Node, slope: Node) -> bool:
    """As `-4(12 - 2x)` has of `(12 - 2x)^2`."""
    own = sums_in(slope)
    is_plain = is_product(slope) and not any(map(t.names, factors_of(slope)[1])) and all(map(is_polynomial, own))
    return is_plain and bool(own) and set(own) <= set(sums_in(function))


def _with_plain_sums(node: Node) -> Node:
    node = t.map_children(node, _with_plain_sums)
    return t.Sum(tuple(summands(node))) if is_sum(node) else node


def _with_zeros_restored(start: Derivation, fractions: Node) -> Derivation:
    """`f (ln f)'` has no value where `f` is 0. Over one denominator, the factors that vanish cancel."""
    parts = [each for each in sums_in(start.tree) if t.unordered(each) == t.unordered(tidied(fractions).tree)]
    moves = (sum_moves.common_denominator, *SPREADING)
    *_, last = start, *followed(start, moves, parts)
    return last

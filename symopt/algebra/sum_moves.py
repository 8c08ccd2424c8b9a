"""Moves that rewrite one sum: take out a factor, use a common denominator, multiply out, and factor."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import sympy as sp
from sympy import Expr

from symopt.algebra.forms import product_of, school_factors
from symopt.algebra.terms import (
    COLLECT,
    Term,
    factors_of,
    has_opposite,
    is_polynomial,
    is_product,
    is_sum,
    one_fraction,
    summands,
    tidied,
    with_sums_of,
)
from symopt.evidence import Phrase, Unsettled, say
from symopt.notation import tree as t
from symopt.notation.from_sympy import from_sympy
from symopt.notation.tree import Node
from symopt.reals.exact.polynomials import Ring, expanded, factors

MOST_TERMS = 400
MOST_UNCOLLECTED_TERMS = 9
MOST_TERMS_AT_SIGHT = 3


@dataclass(frozen=True)
class Rewrite:
    """An equal form of a part. It is shown as it stands, and tidied afterwards."""

    rule: str
    tree: Node
    note: Phrase
    by_way_of: Rewrite | None = None  # a line before this one, which tidying would undo


PartMove = Callable[[Node], Rewrite | None]


def _terms(node: Node) -> list[Term]:
    return [Term.of(tidied(term).expr) for term in summands(node)]


def _written(terms: list[Term]) -> Node:
    return t.total([from_sympy(term.expr) for term in terms])


def _written_as_in(node: Node, terms: list[Term]) -> Node:
    """Brackets keep the order of their terms."""
    return with_sums_of([tidied(term) for term in summands(node)], _written(terms))


def _least(base: Expr, exponents: list[Expr]) -> Expr | None:
    """The power of the base that all the terms hold above the line."""
    first = exponents[0]
    if base == sp.E and all((each / first).is_Rational and each / first > 0 for each in exponents):
        return first * min(each / first for each in exponents)
    if not all((each - first).is_Rational for each in exponents):
        return None
    least = first + min(each - first for each in exponents)
    return None if least.is_Rational and least < 0 else least


def _shared(terms: list[Term]) -> Term:
    bases = [base for base in terms[0].powers if all(base in term.powers for term in terms)]
    powers = {base: least for base in bases if (least := _least(base, [term.powers[base] for term in terms]))}
    scale = sp.Integer(math.gcd(*(term.scale.p for term in terms)))
    return Term(-scale if all(term.scale < 0 for term in terms) else scale, powers)


def has_common_factor(node: Node) -> bool:
    """One that is more than a number."""
    return is_sum(node) and bool(_shared(_terms(node)).expr.free_symbols)


def common_factor(node: Node) -> Rewrite | None:
    if not is_sum(node):
        return None
    terms = _terms(node)
    if (shared := _shared(terms)).expr == 1:
        return None
    outside, inside = from_sympy(shared.expr), _written_as_in(node, [term * shared.inverse for term in terms])
    note = say("take out #1", outside)
    if is_polynomial(inside):
        plain, is_short = tidied(inside), len(list(summands(inside))) <= MOST_TERMS_AT_SIGHT
        if not plain.done:
            inside = from_sympy(plain.expr)
        elif is_short and not shared.powers and plain.done == (COLLECT,) and is_sum(plain.tree):
            inside, note = plain.tree, say("#1, and #2", note, plain.note)
    return Rewrite("algebra.common-factor", t.Product((outside, inside)), note)


def _denominator(terms: list[Term]) -> Expr:
    powers = dict[Expr, Expr]()
    for base, exponent in (each for term in terms for each in term.powers.items()):
        if exponent.is_Rational and exponent < 0:
            powers[base] = max(-exponent, powers.get(base, sp.S.Zero))
    for base in [base for base in powers if has_opposite(base)]:
        if -base in powers and powers[base].is_Integer and powers[-base].is_Integer:
            powers[-base] = max(powers[-base], powers.pop(base))
    return Term(sp.Integer(math.lcm(*(term.scale.q for term in terms))), powers).expr


def _each_times(node: Node, factor: Expr) -> Node:
    terms = _terms(node)
    if _denominator(terms) == 1:
        return t.Product((node, from_sympy(factor)))
    return _written_as_in(node, [Term.of(term.expr, factor) for term in terms])


def common_denominator(node: Node) -> Rewrite | None:
    if not is_sum(node) or (common := _denominator(_terms(node))) == 1:
        return None
    fraction = t.Quotient(_each_times(node, common), from_sympy(common))
    return Rewrite("algebra.common-denominator", fraction, say("use the common denominator #1", fraction.bottom))


def clear_compound_fraction(node: Node) -> Rewrite | None:
    """Multiplies top and bottom by the denominators within them."""
    sides = factors_of(node)
    top, bottom = (t.product(side) for side in sides)
    inner = [term for side in (top, bottom) if is_sum(side) for term in _terms(side)]
    if not sides[1] or (common := _denominator(inner)) == 1:
        return None
    cleared = t.Quotient(_each_times(top, common), _each_times(bottom, common))
    signed = t.Negative(cleared) if isinstance(one_fraction(node), t.Negative) else cleared
    return Rewrite("algebra.compound-fraction", signed, say("multiply top and bottom by #1", common))


def clear_exponential(node: Node) -> Rewrite | None:
    """`e^(-u)/(1 + e^(-u))` is `1/(e^u + 1)`."""
    top, bottom = factors_of(node)
    if len(bottom) != 1 or not is_sum(bottom[0]):
        return None
    above, below = Term.of(tidied(t.product(top)).expr), _terms(bottom[0])
    exponent = above.powers.get(sp.E)
    if exponent is None or {term.powers.get(sp.E) for term in below} != {exponent, None}:
        return None
    factor = Term(sp.S.One, {sp.E: -exponent})
    cleared = t.Quotient(from_sympy((above * factor).expr), _written([term * factor for term in below]))
    signed = t.Negative(cleared) if isinstance(one_fraction(node), t.Negative) else cleared
    return Rewrite("algebra.compound-fraction", signed, say("multiply top and bottom by #1", factor.expr))


def _spread(term: Term, written: dict[Expr, Node]) -> list[Term]:
    """The terms that multiplying out gives, in the order in which they are written down."""
    brackets = {b: int(n) for b, n in term.powers.items() if b.is_Add and n.is_Integer and n > 0}
    found = [Term(term.scale, {base: n for base, n in term.powers.items() if base not in brackets})]
    for base, count in brackets.items():
        own = [each for inner in _terms(written.get(base) or from_sympy(base)) for each in _spread(inner, written)]
        if len(found) * math.comb(count + len(own) - 1, count) > MOST_TERMS:
            raise Unsettled("multiplying out would give more than #1 terms", MOST_TERMS)
        power = own
        for _ in range(count - 1):
            power = _terms(from_sympy(sp.Add(*((a * b).expr for a in power for b in own))))
        found = [a * b for a in found for b in power]
    # A root times itself frees what is under it.
    return [inner for each in found for inner in _spread(each, written)] if brackets else found


def multiply_out(node: Node) -> Rewrite | None:
    terms = _terms(node)
    written = dict(each for term in summands(node) for each in tidied(term).brackets)
    spread = [each for term in terms for each in _spread(term, written)]
    if spread == terms:
        return None
    collected = sp.Add(*(term.expr for term in spread))
    if len(sp.Add.make_args(collected)) == len(spread) and collected != 0:
        return Rewrite("algebra.multiply-out", from_sympy(collected), say("multiply out"))
    if len(spread) > MOST_UNCOLLECTED_TERMS:
        return Rewrite("algebra.multiply-out", from_sympy(collected), say("multiply out, and collect like terms"))
    return Rewrite("algebra.multiply-out", _written(spread), say("multiply out"))


def _root_of(term: Term, index: int) -> Expr | None:
    """What the term is a square or a cube of, apart from its sign."""
    powers = {base: exponent / index for base, exponent in term.powers.items()}
    if not all(exponent.as_coeff_Mul()[0].is_Integer for exponent in powers.values()):
        return None
    scale = abs(term.scale) ** sp.Rational(1, index)
    return Term(scale, powers).expr if scale.is_Rational else None


def _bracket(*exprs: Expr) -> Node:
    return t.Sum(tuple(map(from_sympy, exprs)))


def _two_powers(node: Node, index: int) -> tuple[Expr, Expr] | None:
    """`a` and `b`, where the two terms are `a^index` and `±b^index`. The sign is that of `b`."""
    terms = sorted(_terms(node), key=lambda term: bool(term.scale < 0))
    if len(terms) != 2 or terms[0].scale < 0:
        return None
    a, b = (_root_of(term, index) for term in terms)
    return None if a is None or b is None else (a, Term.of(b, sp.sign(terms[1].scale)).expr)


def difference_of_squares(node: Node) -> Rewrite | None:
    if (pair := _two_powers(node, 2)) is None or Term.of(pair[1]).scale > 0:
        return None
    a, b = pair
    product = t.Product((_bracket(a, b), _bracket(a, Term.of(b, sp.S.NegativeOne).expr)))
    return Rewrite("algebra.squares", product, say("a difference of squares"))


def two_cubes(node: Node) -> Rewrite | None:
    if (pair := _two_powers(node, 3)) is None:
        return None
    a, b = pair
    product = t.Product((_bracket(a, b), _bracket(a**2, Term.of(sp.S.NegativeOne, a, b).expr, b**2)))
    note = say("a sum of cubes") if Term.of(b).scale > 0 else say("a difference of cubes")
    return Rewrite("algebra.cubes", product, note)


def _is_multiplied_out(node: Node) -> bool:
    """A sum with no brackets and no denominators, so that it is a polynomial in its functions."""
    if not is_sum(node):
        return False
    powers = [each for term in _terms(node) for each in term.powers.items()]
    return all(base == sp.E or (not base.is_Add and n.is_Integer and n > 0) for base, n in powers)


def _irreducibles(node: Node) -> list[tuple[Expr, int]]:
    """Empty unless the sum is a product of several sums."""
    found = factors(tidied(node).expr)[1] if _is_multiplied_out(node) else ()
    return list(found) if sum(power for factor, power in found if factor.is_Add) > 1 else []


def _product(node: Node, parts: list[Expr]) -> Node:
    """The sum as the product of these parts and of what is left."""
    rest = expanded(tidied(node).expr / sp.Mul(*parts))
    constant, found = (rest, []) if rest.is_Rational else (sp.S.One, [(rest, 1)])
    return from_sympy(product_of(constant, [*((part, 1) for part in parts), *found]))


def quadratic(node: Node) -> Rewrite | None:
    """Also one in x^2, e^x or sin x, and one in two letters."""
    if not is_sum(node) or len(node.terms) != 3 or not _irreducibles(node):
        return None
    terms = _terms(node)
    for first, middle, last in itertools.permutations(terms):
        if (middle * middle).powers != (first * last).powers:
            continue
        ratio = sp.Dummy()
        constant, lines = factors(first.scale * ratio**2 + middle.scale * ratio + last.scale)
        a, b = (_root_of(Term(sp.S.One, each.powers), 2) for each in (first, last))
        if a is None or b is None or sum(power for _, power in lines) != 2:
            return None
        parts = [(expanded(line.xreplace({ratio: a / b}) * b), power) for line, power in lines]
        whole = product_of(constant, parts)
        if sum(abs(power) for _, power in school_factors(whole)[1]) == 2:
            whole = product_of(*school_factors(whole))
        note = say("a perfect square") if len(parts) == 1 else say("factor the quadratic")
        return Rewrite("algebra.quadratic", from_sympy(whole), note)
    return None


def grouping(node: Node) -> Rewrite | None:
    if not is_sum(node) or len(node.terms) != 4 or not _irreducibles(node):
        return None
    first, *others = _terms(node)
    for partner in others:
        pairs = [first, partner], [each for each in others if each is not partner]
        shared = [_shared(pair) for pair in pairs]
        left, right = (sp.Add(*((x * s.inverse).expr for x in pair)) for pair, s in zip(pairs, shared, strict=True))
        if right in (left, -left):
            outsides = shared[0].expr, shared[1].expr if right == left else -shared[1].expr
            bracket = from_sympy(left)
            groups = t.Sum(tuple(one_fraction(t.Product((from_sympy(each), bracket))) for each in outsides))
            grouped = Rewrite("algebra.grouping", groups, say("group the terms in pairs"))
            product = t.Product((bracket, _bracket(*outsides)))
            return Rewrite("algebra.common-factor", product, say("take out #1", bracket), grouped)
    return None


def _rational_roots(node: Node) -> Iterator[tuple[Expr, Expr, Expr]]:
    """The letter, a root and its factor, for a polynomial in one letter."""
    expr = tidied(node).expr
    kernels = Ring([expr]).kernels
    for factor, _ in _irreducibles(node) if len(kernels) == 1 and kernels[0].is_Symbol else ():
        constant, varying = factor.as_coeff_Add()
        slope, letter = varying.as_coeff_Mul()
        if letter.is_Symbol:
            yield letter, -constant / slope, factor


def by_a_root(node: Node) -> Rewrite | None:
    roots = sorted(_rational_roots(node), key=lambda each: (each[1].q, abs(each[1]), bool(each[1] < 0)))
    if not roots:
        return None
    letter, root, factor = roots[0]
    note = say("$#1 = #2$ is a root, so divide by #3", letter, root, factor)
    return Rewrite("algebra.root", _product(node, [factor]), note)


def by_algorithm(node: Node) -> Rewrite | None:
    if not _irreducibles(node):
        return None
    constant, parts = factors(tidied(node).expr)
    note = say("factored by computer algebra: no school method applies")
    return Rewrite("algebra.algorithm", from_sympy(product_of(constant, list(parts))), note)


FACTORING = (difference_of_squares, two_cubes, quadratic, grouping, by_a_root)


def minus_into_bracket(node: Node) -> Rewrite | None:
    """`-2(1 - x)` is `2(x - 1)`."""
    for bracket in filter(is_sum, factors_of(node)[0]) if isinstance(one_fraction(node), t.Negative) else ():
        terms = _terms(bracket)
        if terms[0].scale < 0 or 2 * sum(bool(term.scale < 0) for term in terms) >= len(terms):
            opposite = from_sympy(sp.Add(*(Term(-term.scale, term.powers).expr for term in terms)))
            top, bottom = factors_of(node)
            top[top.index(bracket)] = opposite
            flipped = t.Quotient(t.product(top), t.product(bottom))
            return Rewrite("algebra.sign", flipped, say("take the minus sign into the bracket"))
    return None


def split_fraction(node: Node) -> Rewrite | None:
    """A sum over a single term, divided term by term."""
    top, bottom = factors_of(node) if is_product(node) else ([], [])
    if not any(map(t.names, bottom)) or not any(is_sum(factor) for factor in top):
        return None
    spread = multiply_out(node)
    return spread and Rewrite("algebra.split", spread.tree, say("divide term by term"))

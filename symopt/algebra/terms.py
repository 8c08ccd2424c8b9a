"""A term as a number times powers, and the tidying that is done at sight: like terms, laws of powers, cancelling."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeGuard

import sympy as sp
from sympy import Expr

from symopt.evidence import Phrase, listed, maths, say
from symopt.notation import tree as t
from symopt.notation.from_sympy import from_sympy
from symopt.notation.shorthands import as_called, named
from symopt.notation.symbolic import RealRoot, Shorthand, from_parts, real_power, to_sympy
from symopt.notation.tree import Node


@dataclass(frozen=True)
class Term:
    scale: Expr  # rational
    powers: dict[Expr, Expr]  # each base once, with its exponent

    @classmethod
    def of(cls, *exprs: Expr) -> Term:
        """The product of the expressions. Of `x - 1` and `1 - x`, only one stays as a base."""
        scale, powers = sp.S.One, dict[Expr, Expr]()
        for factor in (factor for expr in exprs for factor in sp.Mul.make_args(expr)):
            if factor.is_Rational:
                scale *= factor
            else:
                base, exponent = base_and_exponent(factor)
                powers[base] = powers[base] + exponent if base in powers else exponent
        for base in [base for base in powers if len(powers) > 1 and has_opposite(base)]:
            if powers[base].is_Integer and -base in powers:
                scale *= (-1) ** (powers[base] % 2)
                powers[-base] += powers.pop(base)
        for size in [base for base in powers if isinstance(base, sp.Abs) and powers[base].is_negative]:
            if (own := powers.get(size.args[0], sp.S.Zero)).is_Integer and own > 1:  # x^2/|x| is |x|
                powers[size], powers[size.args[0]] = powers[size] + own - own % 2, own % 2
        return cls(scale, {base: exponent for base, exponent in powers.items() if exponent != 0})

    @property
    def expr(self) -> Expr:
        rest = sp.Mul(*(_raised(base, exponent) for base, exponent in self.powers.items()))
        if self.scale is sp.S.One:
            return rest
        if rest.is_Add and self.scale != 0:  # SymPy would multiply the number in
            return sp.Mul(self.scale, rest, evaluate=False)
        return self.scale * rest

    @property
    def inverse(self) -> Term:
        return Term(1 / self.scale, {base: -exponent for base, exponent in self.powers.items()})

    def __pow__(self, whole: Expr) -> Term:
        powers = {base: exponent * whole for base, exponent in self.powers.items()}
        return Term(self.scale**whole, powers if whole else {})

    def __mul__(self, other: Term) -> Term:
        powers = dict(self.powers)
        for base, exponent in other.powers.items():
            powers[base] = powers.get(base, sp.S.Zero) + exponent
        return Term(self.scale * other.scale, {base: exponent for base, exponent in powers.items() if exponent != 0})


def has_opposite(base: Expr) -> bool:
    """Whether it is a sum whose negative is the same terms with other signs, and no bracket falls open."""
    return bool(base.is_Add) and not any(term.as_coeff_Mul()[1].is_Add for term in base.args)


def base_and_exponent(factor: Expr) -> tuple[Expr, Expr]:
    if isinstance(factor, sp.exp):
        scale, rest = factor.args[0].as_coeff_Mul()
        return sp.E, scale * rest  # multiplied in, so that e^(-(x + y)) and e^(-x - y) are alike
    base, exponent = factor.args if factor.is_Pow else (factor, sp.S.One)
    if isinstance(base, RealRoot) and exponent.is_Integer:
        return base.args[0], exponent / base.args[1]
    return base, exponent


def _raised(base: Expr, exponent: Expr) -> Expr:
    if exponent is sp.S.One:
        return base
    return real_power(base, exponent) if exponent.is_Rational and exponent.q % 2 else base**exponent


@lru_cache(maxsize=4096)
def terms_of(expr: Expr) -> tuple[Term, ...]:
    return tuple(map(Term.of, sp.Add.make_args(expr)))


def shorthand(node: Node) -> t.Call | None:
    """A function such as `sigmoid` stays whole. Only `exp` is a power like any other."""
    return None if t.name_of(node) in ("", "exp") else as_called(node)


def is_product(node: Node) -> bool:
    return isinstance(node, t.Product | t.Quotient | t.Negative) and not shorthand(node)


def is_sum(node: Node) -> TypeGuard[t.Sum]:
    return isinstance(node, t.Sum) and not shorthand(node)


def _sides(node: Node) -> tuple[int, list[Node], list[Node]]:
    """The sign, the factors above the line and those below it."""
    match node:
        case t.Negative(of):
            sign, top, bottom = _sides(of)
            return -sign, top, bottom
        case t.Quotient(above, below) if not shorthand(node):
            (a, top, bottom), (b, under, over) = _sides(above), _sides(below)
            return a * b, top + over, bottom + under
        case t.Product(factors):
            sign, top, bottom = 1, [], []
            for own, above_line, below_line in map(_sides, factors):
                sign, top, bottom = sign * own, top + above_line, bottom + below_line
            return sign, top, bottom
    return 1, [] if node == t.ONE else [node], []


def factors_of(node: Node) -> tuple[list[Node], list[Node]]:
    """Those above the line, and those below it."""
    return _sides(node)[1:]


def one_fraction(node: Node) -> Node:
    """A product of fractions as one, with its sign in front and its numbers multiplied. Nothing is cancelled."""

    def joined(factors: list[Node]) -> Node:
        numbers: list[Node] = [each for each in factors if isinstance(each, t.Number)]
        if len(numbers) > 1:
            numbers = [t.number(t.rational(t.product(numbers)) or 0)]
        return t.product([*numbers, *(each for each in factors if not isinstance(each, t.Number))])

    sign, top, bottom = _sides(node)
    size = t.Quotient(joined(top), joined(bottom)) if bottom else joined(top)
    return t.Negative(size) if sign < 0 else size


def summands(node: Node) -> Iterator[Node]:
    if is_sum(node):
        for term in node.terms:
            yield from summands(term)
    else:
        yield node


def _is_monomial(node: Node) -> bool:
    top, bottom = factors_of(node)
    bases = [f.base if isinstance(f, t.Power) and isinstance(f.exponent, t.Number) else f for f in top]
    return all(not base.branches for base in bases) and not any(map(t.names, bottom))


def is_polynomial(node: Node) -> bool:
    """One that is multiplied out."""
    return all(map(_is_monomial, summands(node)))


def has_fraction_in_bracket(node: Node) -> bool:
    """Such as `x(2 - x/2)` and `(x/2 - 1)^3`."""
    bases = (factor.base if isinstance(factor, t.Power) else factor for factor in factors_of(node)[0])
    return any(factors_of(term)[1] for base in bases if is_sum(base) for term in base.terms)


def has_decimal(node: Node) -> bool:
    return any(isinstance(each, t.Number) and each.value.denominator > 1 for each in t.walk(node))


def sums_in(node: Node) -> list[t.Sum]:
    """The outermost first."""
    found = [node]
    for each in found:  # grows as it goes
        found += (shorthand(each) or each).parts
    return list(dict.fromkeys(filter(is_sum, found)))


@dataclass(frozen=True)
class Tidied:
    tree: Node
    expr: Expr
    done: tuple[tuple[str, Phrase], ...] = ()  # the moves that are worth naming, each with its note
    brackets: tuple[tuple[Expr, Node], ...] = ()  # how the bases of its factors are written

    @property
    def note(self) -> Phrase | None:
        return listed([note for _, note in self.done], ", and ") if self.done else None


COLLECT = ("algebra.collect", say("collect like terms"))
ADD = ("algebra.collect", say("add the numbers"))
POWER_LAWS = ("algebra.powers", say("use the laws of powers"))
UNDONE = ("algebra.inverse", say("the logarithm and the exponential undo each other"))


def tidied(node: Node) -> Tidied:
    """No bracket is multiplied out, and terms keep their order unless some are collected."""
    if not node.branches:
        return Tidied(node, to_sympy(node))
    return _tidied(node, t.spelling(node))


@lru_cache(maxsize=8192)
def _tidied(node: Node, spelling: tuple[str, ...]) -> Tidied:
    """The spelling is part of the cache's key, since equal trees may be written differently."""
    if call := shorthand(node):
        return _tidied_shorthand(call)
    if isinstance(node, t.Sum):
        return _tidied_sum(node)
    if is_product(node):
        return _tidied_product(node)
    if isinstance(node, t.Cases):
        return Tidied(node, to_sympy(node))
    return _tidied_function(node)


def _all_done(parts: Iterable[Tidied], *more: tuple[str, Phrase]) -> tuple[tuple[str, Phrase], ...]:
    return tuple(dict.fromkeys([*(each for part in parts for each in part.done), *more]))


def _tidied_sum(node: t.Sum) -> Tidied:
    parts = [part for part in map(tidied, node.terms) if part.expr != 0]
    terms = [term for part in parts for term in summands(part.tree)]
    expr = sp.Add(*(part.expr for part in parts))
    if len(sp.Add.make_args(expr)) < len(terms) or expr == 0:
        move = ADD if all(part.expr.is_Rational for part in parts) else COLLECT
        return Tidied(from_sympy(expr), expr, _all_done(parts, move) if terms else ())
    if len(terms) == 2 and isinstance(terms[0], t.Negative) and not isinstance(terms[1], t.Negative):
        terms.reverse()
    tree = t.total(terms)
    return Tidied(tree, expr, _all_done(parts), parts[0].brackets if len(parts) == 1 else ((expr, tree),))


def _tidied_product(node: Node) -> Tidied:
    sign, *sides = _sides(node)
    top, bottom = ([tidied(factor) for factor in side] for side in sides)
    term = Term.of(
        sp.Integer(sign), *(part.expr for part in top), *(Term.of(part.expr).inverse.expr for part in bottom)
    )
    above, below = (Counter(_size(b) for part in side for b in Term.of(part.expr).powers) for side in (top, bottom))
    done = []
    if cancelled := [base for base in above if base in below and base != sp.E and base.free_symbols]:
        done.append(("algebra.cancel", _cancelling(cancelled, top, bottom)))
    elif (
        bottom and (number := math.gcd(*(Term.of(*(part.expr for part in side)).scale.p for side in (top, bottom)))) > 1
    ):
        done.append(("algebra.cancel", say("cancel #1", number)))
    merged = [base for side in (above, below) for base, count in side.items() if count > 1 and base.free_symbols]
    if above[sp.E] + below[sp.E] > 1 or any(_is_unusual(base, term.powers.get(base)) for base in merged):
        done.append(POWER_LAWS)
    return _from(top + bottom, term.expr, *done)


def _size(base: Expr) -> Expr:
    return -base if has_opposite(base) and base.could_extract_minus_sign() else base


def _is_unusual(base: Expr, exponent: Expr | None) -> bool:
    """Whether merging its powers takes more thought than `x x = x^2` does."""
    return exponent is not None and not exponent.is_Integer and base != sp.E


def _cancelling(bases: list[Expr], top: list[Tidied], bottom: list[Tidied]) -> Phrase:
    above, below = (Term.of(*(part.expr for part in side)).powers for side in (top, bottom))
    shared = []
    for base in bases:
        own = base if base in below else -base
        exponents = [side.get(own, side.get(-own, sp.S.Zero)) for side in (above, below)]
        if not all(each.is_Rational and each > 0 for each in exponents):
            return POWER_LAWS[1]
        shared.append(_raised(own, min(exponents)))
    return say("cancel #1", with_sums_of(top + bottom, from_sympy(sp.Mul(*shared))))


def _tidied_shorthand(call: t.Call) -> Tidied:
    parts = [tidied(argument) for argument in call.arguments]
    tree = named(call.name, [part.tree for part in parts])
    expr = Shorthand(sp.Symbol(call.name), *(part.expr for part in parts))
    return Tidied(tree, expr, _all_done(parts), ((expr, tree),))


def _tidied_function(node: Node) -> Tidied:
    parts = [tidied(child) for child in node.parts]
    trees = iter(part.tree for part in parts)
    inside = t.map_children(node, lambda _: next(trees))
    expr = from_parts(inside, {part.tree: part.expr for part in parts}.__getitem__)
    if isinstance(node, t.Power):
        whole = parts[1].expr
        expr = (Term.of(parts[0].expr) ** whole if whole.is_Integer and parts[0].expr != 0 else Term.of(expr)).expr
    tree = from_sympy(expr)
    if t.head(tree) == t.head(inside) and _is_kept(expr, parts):
        is_power = isinstance(node, t.Power | t.Root) and parts[0].tree != t.E
        return Tidied(inside, expr, _all_done(parts), parts[0].brackets if is_power else ((expr, inside),))
    if _is_undone(inside, expr):
        return _from(parts, expr, UNDONE)
    if isinstance(node, t.Call) and t.head(tree) != t.head(node) and t.names(node):
        return _from(parts, expr, ("algebra.function", maths("#1 = #2", inside, tree)))
    if not isinstance(node, t.Call) and isinstance(parts[0].tree, t.Power | t.Root):
        return _from(parts, expr, POWER_LAWS)
    return _from(parts, expr)


def _from(parts: list[Tidied], expr: Expr, *done: tuple[str, Phrase]) -> Tidied:
    brackets = tuple(each for part in parts for each in part.brackets)
    return Tidied(with_sums_of(parts, from_sympy(expr)), expr, _all_done(parts, *done), brackets)


def _is_undone(node: Node, expr: Expr) -> bool:
    match node:
        case t.Power(t.Constant("e"), exponent):
            return bool(expr.count(sp.log) < to_sympy(exponent).count(sp.log))
        case t.Call("ln", (t.Power(t.Constant("e")),)):
            return not isinstance(expr, sp.log)
    return False


def _is_kept(expr: Expr, parts: list[Tidied]) -> bool:
    """Whether SymPy has left the function's arguments as they were, but for multiplying a number into a bracket."""
    arguments = expr.args if expr.is_Function and not isinstance(expr, sp.exp | RealRoot) else base_and_exponent(expr)
    return all(a in (b.expr, b.expr.doit(deep=False)) for a, b in zip(arguments, parts, strict=False))


def with_sums_of(parts: list[Tidied], tree: Node) -> Node:
    """The tree, with the brackets and functions that it has from the parts written as they are there."""
    written = {from_sympy(expr): own for part in parts for expr, own in part.brackets}

    def restored(node: Node) -> Node:
        if call := shorthand(node):
            return written.get(node) or named(call.name, [restored(each) for each in call.arguments])
        return written.get(node) or t.map_children(node, restored)

    return restored(tree) if written else tree

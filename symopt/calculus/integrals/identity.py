"""Exact proof that an expression with roots, logarithms and waves is zero.

What is under a root or between bars is factored, and the size of each factor becomes an unknown of its own. Where the
sign of a factor matters, each sign is a case. Waves become complex exponentials, so that only polynomials are compared.
"""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import sympy as sp
from flint import arb
from sympy import Expr

from symopt.evidence import Unsettled
from symopt.notation.functions import BY_SYMPY_NAME
from symopt.notation.symbolic import RealRoot, table_formula
from symopt.reals.bounds import float_intervals
from symopt.reals.conditions import Condition
from symopt.reals.exact import constants
from symopt.reals.exact.implicit_numbers import evaluator
from symopt.reals.exact.polynomials import Polynomial, Ring, by_absolute_values, expanded, factors, in_core_functions
from symopt.reals.signs import z3_solver
from symopt.reals.signs.positivity import Region

LARGEST_EXPANDED_POWER = 24
LARGEST_FACTORED = 10**18
WAVES = (sp.sin, sp.cos, sp.tan, sp.sec, sp.cot, sp.csc)
HYPERBOLIC = (sp.sinh, sp.cosh, sp.tanh, sp.sech, sp.coth, sp.csch)
_MINUS_ONE = sp.Dummy("m", positive=True)  # so that SymPy leaves its root alone
_I = sp.sqrt(_MINUS_ONE)


class _OpenSign(Exception):
    """Its arguments are a factor, and what that stands for."""


def is_zero(expr: Expr, region: Region, chosen: Mapping[Expr, int] | None = None) -> bool:
    """True proves it zero wherever it is defined in the region, but for the zeros of such factors."""
    if expr == 0:
        return True
    form = _Form(region, chosen or {})
    try:
        return form.vanishes(form.of(expr))
    except _OpenSign as open_sign:
        factor, meaning = open_sign.args
    cases = ((side, region.where(Condition(side * meaning, ">"))) for side in (1, -1))
    return all(
        is_zero(expr, part, {**form.chosen, factor: side}) or z3_solver.impossible(part.constraints)
        for side, part in cases
    )


def _by_exponentials(expr: Expr) -> Expr:
    def rewritten(wave: Expr) -> Expr:
        turn = sp.Mul(*(sp.exp(_I * term) for term in sp.Add.make_args(wave.args[0])))
        return (turn + 1 / turn) / 2 if isinstance(wave, sp.cos) else (turn - 1 / turn) / (2 * _I)

    return expr.replace(lambda part: isinstance(part, sp.sin | sp.cos), rewritten)


def _opened(wave: Expr) -> Expr:
    """By the addition theorems, where a part of the angle has a known sine."""
    angle = wave.args[0]
    phase, rest = angle.coeff(sp.pi).as_coeff_Add()[0] * sp.pi, sp.Dummy(real=True)
    if phase != 0 and angle != phase:
        return sp.expand_trig(wave.func(rest + phase)).xreplace({rest: angle - phase})
    return sp.expand_trig(wave) if angle.has(sp.asin, sp.acos, sp.atan) else wave


@lru_cache(maxsize=1024)
def as_square(expr: Expr) -> Expr:
    """A sum of waves as a multiple of a plain square, where it is one: 1 + cos 2x is 2 cos^2 x."""
    waves = [wave for wave in expr.atoms(*WAVES, *HYPERBOLIC) if wave.free_symbols]
    if not expr.has(sp.Add) or not waves:
        return expr
    first = min(waves, key=sp.default_sort_key)
    kinds = WAVES if isinstance(first, WAVES) else HYPERBOLIC
    whole, half = first.args[0], first.args[0] / 2
    roots = [sp.S.One, *(kind(angle) for angle, kind in itertools.product((whole, half), kinds))]
    roots += [kinds[0](half) + side * kinds[1](half) for side in (1, -1)]
    for root in (each for each in roots if _looks_constant(expr / each**2, whole)):
        ratio = expanded(_by_exponentials(in_core_functions(expr / root**2))).xreplace({_MINUS_ONE: -1})
        if not ratio.has(sp.Function, sp.I) and ratio.free_symbols.isdisjoint(whole.free_symbols):
            return ratio * root**2
    return expr


def _looks_constant(expr: Expr, angle: Expr) -> bool:
    """At two points. It only spares the exact test."""
    names = sorted(expr.free_symbols, key=str)
    fixed = {x.name: arb(0.4817 + 0.2371 * n) for n, x in enumerate(names)}
    moved = fixed | {max(angle.free_symbols, key=str).name: arb(0.3529)}
    try:
        return bool(arb(evaluator(expr)(fixed)).overlaps(arb(evaluator(expr)(moved))))
    except ArithmeticError:
        return True


def with_squares_shown(expr: Expr) -> Expr:
    """As `as_square`, of the whole or else of each factor."""
    if (whole := as_square(expr)) != expr or not expr.has(*WAVES, *HYPERBOLIC):
        return whole
    constant, parts = factors(expr)
    squares = [(as_square(factor), power) for factor, power in parts]
    return expr if squares == list(parts) else constant * sp.Mul(*(factor**power for factor, power in squares))


@lru_cache(maxsize=4096)
def _unknown(value: Expr) -> Expr:
    return sp.Dummy("d", positive=True)


class _Form:
    def __init__(self, region: Region, chosen: Mapping[Expr, int]) -> None:
        self.region, self.chosen = region, dict(chosen)
        self.values: dict[Expr, Expr] = {_MINUS_ONE: sp.S.NegativeOne}  # each may hold the unknowns before it

    def named(self, value: Expr) -> Expr:
        self.values.setdefault(_unknown(value), value)
        return _unknown(value)

    def of(self, expr: Expr) -> Expr:
        if expr.is_Atom:
            return expr
        if expr.is_Add or expr.is_Mul:
            return expr.func(*map(self.of, expr.args))
        if expr.is_Pow:
            return self._of_power(*expr.args)
        if isinstance(expr, sp.Max | sp.Min):
            return self.of(by_absolute_values(expr))
        if isinstance(expr, sp.Piecewise):
            raise Unsettled("cases must be integrated one by one")
        inner = expr.args[0]
        if isinstance(expr, sp.log):
            return self._of_logarithm(inner.args[0] if isinstance(inner, sp.Abs) else inner)
        if isinstance(expr, sp.Abs | sp.sign | RealRoot):
            sign = self._sign_of_product(*factors(self.of(inner)))
            if isinstance(expr, RealRoot):
                return sign * self._size(inner, 1 / expr.args[1])
            return sign * self.of(inner) if isinstance(expr, sp.Abs) else sp.Integer(sign)
        if definition := BY_SYMPY_NAME[type(expr).__name__].same_as:
            return self.of(table_formula(definition, inner))
        if isinstance(expr, WAVES) and (wide := _opened(expr)) != expr:
            return self.of(wide)
        return expr.func(expanded(self.of(inner)))

    def _of_power(self, base: Expr, exponent: Expr) -> Expr:
        if not exponent.is_Integer:
            return self._size(base, self.of(exponent), is_positive=True)
        if base.is_Add and abs(exponent) > LARGEST_EXPANDED_POWER:
            return self.named(self.of(base)) ** exponent
        return self.of(base) ** exponent

    def _of_logarithm(self, inner: Expr) -> Expr:
        constant, parts = factors(self.of(inner))
        logs = (power * self._log_of_factor(factor) for factor, power in [*_primes(constant), *parts])
        return sp.Add(*logs)

    def _log_of_factor(self, factor: Expr) -> Expr:
        """Of its size, whatever its sign."""
        base, exponent = factor.as_base_exp()
        if base is sp.E:
            return exponent
        value = self.values.get(base, base)
        return exponent * sp.log(sp.Abs(-value if value.could_extract_minus_sign() else value, evaluate=False))

    def _size(self, base: Expr, exponent: Expr, is_positive: bool = False) -> Expr:
        constant, parts = factors(self.of(with_squares_shown(base)))
        odd = [factor for factor, power in parts if power % 2]
        if is_positive and len(open_ := [factor for factor in odd if not self._known_sign(factor)]) == 1:
            self.chosen[open_[0]] = self._sign_of_product(constant, [(f, 1) for f in odd if f != open_[0]])
        return sp.Mul(
            *(self._size_of_factor(factor, power * exponent) for factor, power in [*_primes(constant), *parts])
        )

    def _size_of_factor(self, factor: Expr, exponent: Expr) -> Expr:
        base, own = factor.as_base_exp()
        if base is sp.E or base in self.values:
            return base ** sp.expand_mul(own * exponent)
        if exponent.is_even:
            return factor**exponent
        return self.named(self._sign(factor) * factor) ** sp.expand_mul(exponent)

    def _meaning(self, expr: Expr) -> Expr:
        for unknown, value in reversed(self.values.items()):
            expr = expr.xreplace({unknown: value})
        return expr

    def _known_sign(self, factor: Expr) -> int:
        if factor in self.chosen:
            return int(self.chosen[factor])
        meaning = self._meaning(factor)
        if not meaning.free_symbols:
            return int(constants.sign(meaning))
        return int(float_intervals.span(meaning, self.region.box).sign or 0)

    def _sign(self, factor: Expr) -> int:
        if sign := self._known_sign(factor):
            return sign
        raise _OpenSign(factor, self._meaning(factor))

    def _sign_of_product(self, constant: Expr, parts: Any) -> int:
        return int(sp.sign(constant) * sp.Mul(*(self._sign(factor) for factor, power in parts if power % 2)))

    def vanishes(self, expr: Expr) -> bool:
        expr, values = _by_exponentials(expr), {name: _by_exponentials(each) for name, each in self.values.items()}
        ring = Ring([expr, *values.values()], values)
        top = ring.ratio(expr)[0]
        for place, (unknown, value) in reversed(list(enumerate(values.items()))):
            top = _reduced(top, place, ring.denominators[unknown, sp.S.One], ring.ratio(value))
        return bool(top.is_zero())


def _primes(number: Expr) -> list[tuple[Expr, int]]:
    if max(abs(number.p), number.q) > LARGEST_FACTORED:
        return [(abs(number), 1)]
    return [(sp.Integer(prime), power) for prime, power in sp.factorrat(abs(number)).items() if prime != 1]


def _reduced(polynomial: Polynomial, place: int, index: int, value: tuple[Polynomial, Polynomial]) -> Polynomial:
    """A multiple of it, in which that power of the kernel at the place has been replaced by its value."""
    if polynomial.degrees()[place] < index:
        return polynomial
    lowest = min(powers[place] for powers in polynomial.monoms())
    groups: dict[int, dict[Any, Any]] = defaultdict(dict)
    for powers, coefficient in polynomial.terms():
        count, rest = divmod(int(powers[place] - lowest), index)
        groups[count][(*powers[:place], rest, *powers[place + 1 :])] = coefficient
    (top, bottom), most, context = value, max(groups), polynomial.context()
    return sum(context.from_dict(terms) * top**count * bottom ** (most - count) for count, terms in groups.items())

"""Expressions as ratios of FLINT polynomials in their kernels: the parts that are not rational."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import Any

import sympy as sp
from flint import fmpq, fmpq_mpoly_ctx, fmpq_poly
from sympy import Expr, Symbol

from symopt.evidence import Unsettled
from symopt.notation import tree as t
from symopt.notation.from_sympy import from_sympy
from symopt.notation.functions import BY_SYMPY_NAME
from symopt.notation.symbolic import RealRoot, absolute, table_formula

Polynomial = Any  # fmpq_mpoly
Ratio = tuple[Polynomial, Polynomial]
MOST_DEGREE = 400
MOST_EXPONENT = 10**15  # even of a single kernel, since FLINT keeps it in one word
MOST_PRODUCTS = 500_000


def rational(value: Any) -> Expr:
    return sp.Rational(int(value.p), int(value.q))


def _powers(expr: Expr) -> Iterator[tuple[tuple[Expr, Expr], Expr]]:
    """The expression as a product of (base^unit)^rational: e^(2x+1) is (e^x)^2 e^1."""
    if isinstance(expr, Symbol | RealRoot):
        yield (expr, sp.S.One), sp.S.One
        return
    base, exponent = expr.as_base_exp() if not expr.is_Pow else expr.args
    for term in sp.Add.make_args(exponent if exponent.is_Rational else sp.expand_mul(exponent)):
        coefficient, unit = term.as_coeff_Mul(rational=True)
        yield (base, unit), coefficient


def _kernel(base: Expr, unit: Expr, denominator: int) -> Expr:
    return base if unit is sp.S.One and denominator == 1 else base ** (unit / denominator)


def _is_rational_operation(expr: Expr) -> bool:
    return bool(expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer))


@cache
def _context(count: int, order: str) -> tuple[fmpq_mpoly_ctx, tuple[Polynomial, ...], Polynomial]:
    """With its generators and its 1."""
    context = fmpq_mpoly_ctx.get(("k", count), order)
    return context, context.gens(), context.constant(1)


class Ring:
    """The polynomial ring over the kernels of some expressions."""

    def __init__(self, exprs: Iterable[Expr], first: Iterable[Symbol] = (), order: str = "degrevlex") -> None:
        self.denominators: dict[tuple[Expr, Expr], int] = {(x, sp.S.One): 1 for x in first}
        given = len(self.denominators)
        for expr in exprs:
            self._collect(expr)
        keys = list(self.denominators)
        if len(keys) > given + 1:
            keys[given:] = sorted(keys[given:], key=lambda key: [part.sort_key() for part in key])
        self.kernels = [_kernel(*key, self.denominators[key]) for key in keys]
        self.context, generators, self.one = _context(max(1, len(keys)), order)
        self.generators = dict(zip(keys, generators, strict=False))

    def _collect(self, expr: Expr) -> None:
        if _is_rational_operation(expr):
            for argument in expr.args:
                self._collect(argument)
        elif not expr.is_Rational:
            for key, power in _powers(expr):
                self.denominators[key] = math.lcm(self.denominators.get(key, 1), int(power.q))

    def ratio(self, expr: Expr) -> Ratio:
        """In lowest terms."""
        top, bottom = self._ratio(expr)
        if bottom.is_one():
            return top, bottom
        if not bottom.is_constant():
            common = top.gcd(bottom)
            top, bottom = top / common, bottom / common
        if bottom.is_zero():
            raise Unsettled("a denominator is identically zero")
        return top / bottom.leading_coefficient(), bottom / bottom.leading_coefficient()

    def _ratio(self, expr: Expr) -> Ratio:
        if expr.is_Rational:
            return self.context.constant(fmpq(expr.p, expr.q)), self.one
        if expr.is_Add:
            top, bottom = self._ratio(expr.args[0])
            for a, b in map(self._ratio, expr.args[1:]):
                if b == bottom:
                    top = top + a
                else:
                    common = b.gcd(bottom)
                    top, bottom = top * (b / common) + a * (bottom / common), bottom * (b / common)
            return top, bottom
        if expr.is_Mul:
            factors = list(map(self._ratio, expr.args))
        elif _is_rational_operation(expr):
            factors = [_raised(self._ratio(expr.base), int(expr.exp))]
        else:
            powers = [(key, int(power * self.denominators[key])) for key, power in _powers(expr)]
            factors = [_raised((self.generators[key], self.one), power) for key, power in powers]
        top, bottom = factors[0]
        for a, b in factors[1:]:
            if len(top) * len(a) > MOST_PRODUCTS:
                raise Unsettled("an expression is too large to multiply out")
            top, bottom = top * a, bottom * b
        return top, bottom

    def expr(self, polynomial: Polynomial) -> Expr:
        return sp.Add(*(self._term(powers, coefficient) for powers, coefficient in polynomial.terms()))

    def _term(self, powers: Iterable[int], coefficient: fmpq) -> Expr:
        parts = (k if n == 1 else k ** int(n) for k, n in zip(self.kernels, powers, strict=False) if n)
        return sp.Mul(rational(coefficient), *parts)

    def coefficients(self, polynomial: Polynomial, place: int) -> list[Expr]:
        """Of the powers 0, 1, 2, ... of one kernel."""
        groups: list[dict[Any, Any]] = [{} for _ in range(max(0, int(polynomial.degrees()[place])) + 1)]
        for powers, coefficient in polynomial.terms():
            groups[powers[place]][(*powers[:place], 0, *powers[place + 1 :])] = coefficient
        return [self.expr(self.context.from_dict(group)) for group in groups]

    def used(self, polynomial: Polynomial) -> list[int]:
        return [place for place, degree in enumerate(polynomial.degrees()[: len(self.kernels)]) if degree > 0]


def _raised(ratio: Ratio, power: int) -> Ratio:
    if power == 1:
        return ratio
    if abs(power) > MOST_EXPONENT:
        raise Unsettled("a power is too large to multiply out")
    for part in ratio:
        terms = math.comb(abs(power) + min(len(part), len(part.degrees()) + 1) - 1, abs(power)) if len(part) else 0
        if len(part) > 1 and (part.total_degree() * abs(power) > MOST_DEGREE or terms > MOST_PRODUCTS):
            raise Unsettled("a power is too large to multiply out")
    top, bottom = ratio if power >= 0 else ratio[::-1]
    return top ** abs(power), bottom ** abs(power)


def _has_radical(ring: Ring) -> bool:
    return any(isinstance(k, RealRoot) or (k.is_Pow and k.exp.is_Rational) for k in ring.kernels)


@lru_cache(maxsize=4096)
def fraction(expr: Expr) -> tuple[Expr, Expr]:
    """Numerator and denominator, multiplied out."""
    ring = Ring([expr])
    top, bottom = map(ring.expr, ring.ratio(expr))
    if _has_radical(ring) and top != expr:  # squaring a root frees what is under it
        again = Ring([top, bottom, top / bottom])
        return tuple(map(again.expr, again.ratio(top / bottom)))
    return top, bottom


def expanded(expr: Expr) -> Expr:
    top, bottom = fraction(expr)
    if bottom == 1:
        return top
    return top / bottom if bottom.is_Add else sp.Add(*(term / bottom for term in sp.Add.make_args(top)))


@lru_cache(maxsize=4096)
def factors(expr: Expr) -> tuple[Expr, tuple[tuple[Expr, int], ...]]:
    """A rational constant, and irreducible factors with their powers, negative for the denominator's."""
    constant, found = sp.S.One, dict[Expr, int]()
    for part in sp.Mul.make_args(expr):
        base, power = (part.base, int(part.exp)) if part.is_Pow and part.exp.is_Integer else (part, 1)
        if base.is_Rational:
            constant *= part
            continue
        if base.is_Symbol:
            found[base] = found.get(base, 0) + power
            continue
        for side, sign in zip(fraction(base), (1, -1), strict=True) if base.is_Add else [(base, 1)]:
            ring = Ring([side])
            for polynomial, direction in zip(ring.ratio(side), (sign, -sign), strict=True):
                if polynomial.is_one():
                    continue
                content, irreducibles = polynomial.factor()
                constant *= rational(content) ** (direction * power)
                for factor, count in irreducibles:
                    key = ring.expr(factor)
                    found[key] = found.get(key, 0) + direction * power * int(count)
    return constant, tuple((factor, power) for factor, power in found.items() if power and constant)


def factored(expr: Expr) -> Expr:
    constant, found = factors(expr)
    rest = sp.Mul(*(factor**power for factor, power in found))
    if rest.is_Add and abs(constant) != 1:  # SymPy would multiply the constant in
        return sp.Mul(constant, rest, evaluate=False)
    return constant * rest


@lru_cache(maxsize=4096)
def size(expr: Expr) -> float:
    """How much there is to read."""
    nodes = list(t.walk(from_sympy(expr)))
    digits = sum(math.log10(node.value + 1) for node in nodes if isinstance(node, t.Number) and node.value < 10**300)
    return len(nodes) + digits / 4


@lru_cache(maxsize=4096)
def simplified(expr: Expr) -> Expr:
    """The shortest of a few equal forms. A polynomial in one variable is multiplied out if that is not long."""
    if expr.is_Atom:
        return expr
    if isinstance(expr, sp.Piecewise):
        return sp.Piecewise(*((simplified(value), condition) for value, condition in expr.args))
    try:
        wide, product = expanded(expr), factored(expr)
    except Unsettled:
        return expr
    if wide == product == expr:
        return expr
    if expr.is_polynomial() and size(wide) <= 1.5 * min(size(expr), size(product)) + 2:
        return wide
    return min(product, wide, expr, key=size)


@lru_cache(maxsize=4096)
def in_core_functions(expr: Expr, variables: tuple[Symbol, ...] = ()) -> Expr:
    """Hyperbolic functions, tangents and variable powers written by exp, ln, sin and cos.

    An exponential is never 0, so a power stays if its base may be, unless it holds one of the variables.
    """
    if expr.is_Atom or isinstance(expr, sp.Piecewise):
        return expr
    arguments = [in_core_functions(argument, variables) for argument in expr.args]
    known = BY_SYMPY_NAME.get(type(expr).__name__)
    if known and known.same_as:
        return table_formula(known.same_as, arguments[0])
    if expr.is_Pow and expr.exp.free_symbols and (expr.base.is_positive or expr.has(*variables)):
        return sp.exp(arguments[1] * sp.expand_log(sp.log(arguments[0]), factor=False))
    return expr if arguments == list(expr.args) else expr.func(*arguments)


def coefficients(expr: Expr, x: Symbol) -> list[Expr] | None:
    """Of the powers 0, 1, 2, ... of x, if the expression is a polynomial in x."""
    ring = Ring([expr], [x])
    top, bottom = ring.ratio(expr)
    if ring.kernels[0] != x or 0 in ring.used(bottom) or any(kernel.has(x) for kernel in ring.kernels[1:]):
        return None
    found, divisor = ring.coefficients(top, 0), ring.expr(bottom)
    return found if divisor == 1 else [coefficient / divisor for coefficient in found]


def univariate(rationals: list[Expr]) -> fmpq_poly:
    return fmpq_poly([fmpq(c.p, c.q) for c in rationals])


def is_affine(expr: Expr, variables: Iterable[Symbol]) -> bool:
    variables = set(variables)
    if any(node.free_symbols & variables for node in expr.atoms(sp.sign, sp.Abs, sp.Max, sp.Min, sp.Piecewise)):
        return False  # a step has a constant slope too
    return all(not derivative(expr, x).free_symbols & variables for x in variables & expr.free_symbols)


@lru_cache(maxsize=20_000)
def derivative(expr: Expr, x: Symbol, at_kinks: bool = False) -> Expr:
    """Right wherever no `abs`, `max`, `min`, root or case changes its branch.

    With `at_kinks`, the slope of |u| is sign(u), which has a value at 0 too.
    """

    def d(part: Expr) -> Expr:
        return derivative(part, x, at_kinks)

    if x not in expr.free_symbols:
        return sp.S.Zero
    if expr == x:
        return sp.S.One
    if expr.is_Add:
        return sp.Add(*map(d, expr.args))
    if expr.is_Mul:
        parts = expr.args
        return sp.Add(*(sp.Mul(*parts[:i], d(part), *parts[i + 1 :]) for i, part in enumerate(parts) if d(part) != 0))
    if expr.is_Pow:
        base, exponent = expr.args
        through_base = exponent * base ** (exponent - 1) * d(base)
        return through_base + expr * sp.log(base) * d(exponent) if exponent.has(x) else through_base
    if isinstance(expr, sp.Piecewise):
        return sp.Piecewise(*((d(value), condition) for value, condition in expr.args))
    if isinstance(expr, sp.Max | sp.Min):
        return d(by_absolute_values(expr))
    inner = expr.args[0]
    if isinstance(expr, RealRoot) or (at_kinks and isinstance(expr, sp.Abs)):
        return (expr.fdiff() if isinstance(expr, RealRoot) else sp.sign(inner)) * d(inner)
    return table_formula(BY_SYMPY_NAME[type(expr).__name__].derivative, inner) * d(inner)


def by_absolute_values(extremum: Expr) -> Expr:
    """max(a, b) is (a + b + |a - b|)/2."""
    sign = 1 if isinstance(extremum, sp.Max) else -1
    result, *others = extremum.args
    for other in others:
        result = (result + other + sign * absolute(result - other)) / 2
    return result

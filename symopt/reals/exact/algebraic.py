"""Algebraic numbers: minimal polynomials, which decide equality, and roots as a person writes them."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import sympy as sp
from flint import arb, fmpq, fmpq_mpoly_ctx, fmpq_poly, fmpz_poly
from sympy import Expr

from symopt.evidence import Unsettled
from symopt.notation.symbolic import RealRoot
from symopt.reals.bounds import balls
from symopt.reals.bounds.balls import Value
from symopt.reals.exact.implicit_numbers import AlgebraicRoot, evaluator, real_roots
from symopt.reals.exact.polynomials import Ring, rational

MOST_DEGREE = 700  # of one resultant
_PAIR = fmpq_mpoly_ctx.get(("z", "y"), "lex")
_Z, _Y = _PAIR.gens()
Univariate = Any  # fmpq_poly


@lru_cache(maxsize=8192)
def is_algebraic(expr: Expr) -> bool:
    """Built from rationals by arithmetic, roots and cosines of rational angles."""
    if expr.is_Rational or isinstance(expr, AlgebraicRoot):
        return True
    if isinstance(expr, sp.sin | sp.cos):
        turns = expr.args[0] / sp.pi
        return bool(turns.is_Rational and turns.q < 50)
    if expr.is_Pow:
        return bool(expr.exp.is_Rational) and is_algebraic(expr.base)
    return isinstance(expr, sp.Add | sp.Mul | RealRoot) and all(map(is_algebraic, expr.args))


def _horner(polynomial: Univariate, x: Any, start: Any) -> Any:
    for coefficient in reversed(polynomial.coeffs()):
        start = start * x + coefficient
    return start


def at_ball(polynomial: Univariate, x: Value) -> Value:
    return _horner(polynomial, x, arb(0))


def _only(candidates: list[Any], fits: Callable[[Any], bool]) -> Any:
    """The one candidate that fits, at whatever precision it takes to rule out the others."""
    for bits in (128, 512, 2048, 16384):
        if len(candidates) == 1:
            break
        try:
            with balls.precision(bits):
                candidates = [candidate for candidate in candidates if fits(candidate)]
        except balls.Uncertain:
            continue
    if len(candidates) != 1:
        raise Unsettled("two algebraic numbers could not be told apart")
    return candidates[0]


def _factor_at(polynomial: Univariate, ball: Callable[[], Value]) -> Univariate:
    irreducibles = [factor for factor, _ in polynomial.factor()[1]]
    return _only(irreducibles, lambda factor: bool(at_ball(factor, ball()).contains(0)))


def _eliminated(of_y: Univariate, link: Any) -> Univariate:
    if of_y.degree() * link.degrees()[0] > MOST_DEGREE:
        raise Unsettled("comparing two algebraic numbers needs a polynomial of too high a degree")
    resultant = _horner(of_y, _Y, _Z * 0).resultant(link, "y").to_dict()
    return fmpq_poly([resultant.get((n, 0), 0) for n in range(max(resultant, default=(0,))[0] + 1)])


@lru_cache(maxsize=8192)
def minimal_polynomial(expr: Expr) -> Univariate:
    if expr.is_Rational:
        return fmpq_poly([-expr.p, expr.q])
    if isinstance(expr, AlgebraicRoot):
        return fmpq_poly(list(expr.content[0]))
    return _factor_at(_annihilator(expr), lambda: evaluator(expr)({}))


def _annihilator(expr: Expr) -> Univariate:
    """Some polynomial that has the number as a root."""
    if isinstance(expr, sp.sin | sp.cos):
        turns = expr.args[0] / (2 * sp.pi) - (sp.Rational(1, 4) if isinstance(expr, sp.sin) else 0)
        return fmpq_poly(fmpz_poly.cos_minpoly(int(turns.q)))(fmpq_poly([0, 2]))
    if isinstance(expr, RealRoot):
        return _eliminated(minimal_polynomial(expr.args[0]), _Z ** int(expr.args[1]) - _Y)
    if expr.is_Pow:
        p, q = int(expr.exp.p), int(expr.exp.q)
        return _eliminated(minimal_polynomial(expr.base), _Z**q - _Y**p if p > 0 else _Z**q * _Y**-p - 1)
    ring = Ring([expr])
    if len(ring.kernels) == 1:
        top, bottom = (side.compose(_Y, ctx=_PAIR) for side in ring.ratio(expr))
        return _eliminated(minimal_polynomial(ring.kernels[0]), _Z * bottom - top)
    half = len(expr.args) // 2
    left, right = (minimal_polynomial(expr.func(*part)) for part in (expr.args[:half], expr.args[half:]))
    if expr.is_Add:
        return _eliminated(left, _horner(right, _Z - _Y, _Z * 0))
    if left[0] == 0 or right[0] == 0:
        return fmpq_poly([0, 1])
    degree = right.degree()
    return _eliminated(left, sum((c * _Z**n * _Y ** (degree - n) for n, c in enumerate(right.coeffs())), _Z * 0))


def _whole(polynomial: Univariate) -> tuple[int, ...]:
    whole = polynomial.numer()
    content = whole.content() * (1 if whole.leading_coefficient() > 0 else -1)
    return tuple(int(coefficient // content) for coefficient in whole.coeffs())


def roots(polynomial: Univariate) -> list[Expr]:
    """All real roots, each once."""
    return [root for factor, _ in polynomial.factor()[1] for root in _irreducible_roots(_whole(factor))]


def root_at(polynomial: Univariate, ball: Callable[[], Value]) -> Expr:
    """The root that the ball is known to contain."""
    candidates = _irreducible_roots(_whole(_factor_at(polynomial, ball)))
    return _only(list(candidates), lambda root: bool(arb(evaluator(root)({}) - ball()).contains(0)))


def canonical(expr: Expr) -> Expr:
    return root_at(minimal_polynomial(expr), lambda: evaluator(expr)({}))


@lru_cache(maxsize=2048)
def _irreducible_roots(coefficients: tuple[int, ...]) -> tuple[Expr, ...]:
    degree = len(coefficients) - 1
    shift = fmpq(-coefficients[-2], degree * coefficients[-1])
    if degree == 1:
        return (rational(shift),)
    # Once the second-highest power is gone, what is left may be a polynomial in x^2, x^3, ...
    inner, power = fmpq_poly(list(coefficients))(fmpq_poly([shift, 1])).deflation()
    inner_roots = _irreducible_roots(_whole(inner)) if power > 1 else None
    if inner_roots is None or any(root.has(AlgebraicRoot) for root in inner_roots):
        count = len(real_roots(coefficients, 128))
        found = [AlgebraicRoot(coefficients, place) for place in range(count)]
        # Writing one of a symmetric pair by the other lets f(r) - f(-r) cancel.
        mirrored = count // 2 if power % 2 == 0 else 0
        return (*(2 * rational(shift) - root for root in found[::-1][:mirrored]), *found[mirrored:])
    offsets = []
    for root in inner_roots:
        sign = 1 if root > 0 else -1
        offsets += with_signs((sign * root) ** sp.Rational(1, power), sign, power)
    return tuple(rational(shift) + offset for offset in offsets)


def with_signs(size: Expr, sign: int, n: int) -> list[Expr]:
    """The real n-th roots of a number with this sign, from the root of its size."""
    if n % 2 or not sign:
        return [sign * size]
    return [-size, size] if sign > 0 else []

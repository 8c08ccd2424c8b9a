"""Exact numbers with no closed form: each is the only solution of its equation in a known interval."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any, Self

import sympy as sp
from flint import arb, ctx, fmpz_poly
from sympy import Expr, Symbol

from symopt.evidence import Phrase, say
from symopt.notation import tree as t
from symopt.notation.from_sympy import from_sympy
from symopt.notation.symbolic import symbol
from symopt.reals.bounds import balls
from symopt.reals.bounds.balls import Value
from symopt.reals.exact.polynomials import derivative


@lru_cache(maxsize=8192)
def evaluator(expr: Expr) -> balls.Evaluator:
    return balls.evaluator(from_sympy(expr))


@dataclass(frozen=True)
class Approximated:
    """A constant that is shown as a decimal, because it has no closed form."""

    expr: Expr

    def ball(self) -> Value:
        return evaluator(self.expr)({})

    def decimal(self, digits: int) -> str:
        return balls.decimal(balls.enclose(from_sympy(self.expr), 4 * digits + 20), digits)


class Isolated(sp.AtomicExpr):  # type: ignore[misc]
    is_real = is_number = is_comparable = True
    is_commutative = True
    closed_form: Expr | None = None
    content: tuple[Any, ...]

    def __new__(cls, *content: Any) -> Self:
        self: Self = sp.AtomicExpr.__new__(cls)
        self.content = content
        return self

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.content

    def _hashable_content(self) -> tuple[Any, ...]:
        return (repr(self.content),)

    def _sympystr(self, _: object) -> str:
        return self.decimal(15) + "..."

    def _eval_evalf(self, precision: int) -> Expr:
        with balls.precision(precision + 10):  # not by way of a fraction, which may have any number of digits
            mantissa, exponent = arb(balls.enclose(from_sympy(self), precision + 10)).mid().man_exp()
        return sp.Integer(int(mantissa))._eval_evalf(precision) * sp.Float(2, precision=precision) ** int(exponent)

    def ball(self) -> Value:
        """At the current precision."""
        raise NotImplementedError

    def definition(self, x: Symbol) -> Phrase:
        raise NotImplementedError

    def mirrored(self, other: Isolated, is_zero: Callable[[Expr], bool]) -> Expr | None:
        """This number in terms of the other's equations, where a symmetry of theirs takes one solution to this one."""
        return None

    def decimal(self, digits: int) -> str:
        return Approximated(self).decimal(digits)

    def within(self, expr: Expr) -> Approximated:
        return Approximated(expr)


def _only_solution(equation: Expr, root: Isolated, low: Fraction, high: Fraction) -> Phrase:
    """With the shortest decimal interval inside (low, high) that holds the root."""
    with balls.precision(256):
        middle = balls.fraction(root.ball())
    digits = 0
    while not low <= (start := Fraction(middle * 10**digits // 1, 10**digits)) <= high - Fraction(1, 10**digits):
        digits += 1
    ends = [t.decimal(balls.decimal(balls.exact(end), 40)) for end in (start, start + Fraction(1, 10**digits))]
    return say("#1 is the only solution of $#2 = 0$ between #3 and #4", root, equation, *ends)


@lru_cache(maxsize=1024)
def real_roots(coefficients: tuple[int, ...], bits: int) -> list[Value]:
    """Disjoint balls in rising order, for a polynomial with no repeated root."""
    with balls.precision(bits):
        return balls.real_roots(fmpz_poly(list(coefficients)))


class AlgebraicRoot(Isolated):
    """AlgebraicRoot(coefficients, place): one real root of an irreducible polynomial."""

    def ball(self) -> Value:
        coefficients, place = self.content
        return real_roots(coefficients, 1 << max(7, (ctx.prec - 1).bit_length()))[place]

    @property
    def closed_form(self) -> Expr | None:  # type: ignore[override]
        return _cubic_root(*self.content) if len(self.content[0]) == 4 else None

    def definition(self, x: Symbol) -> Phrase:
        coefficients, place = self.content
        roots = real_roots(coefficients, 256)
        middle = balls.fraction(roots[place])
        with balls.precision(256):
            low = balls.fraction(roots[place - 1].upper()) if place else middle - 2
            high = balls.fraction(roots[place + 1].lower()) if roots[place + 1 :] else middle + 2
        return _only_solution(sp.Add(*(c * x**n for n, c in enumerate(coefficients))), self, low, high)


@lru_cache(maxsize=256)
def _cubic_root(coefficients: tuple[int, ...], place: int) -> Expr | None:
    """By cosines for three real roots, and by Cardano's real cube roots for one; None if that is unwieldy."""
    d, c, b, a = map(sp.Integer, coefficients)
    p, q = (3 * a * c - b**2) / (3 * a**2), (2 * b**3 - 9 * a * b * c + 27 * a**2 * d) / (27 * a**3)
    if max(map(abs, coefficients)) > 1000:
        return None
    if (discriminant := q**2 / 4 + p**3 / 27) < 0:
        angle = sp.acos(3 * q / (2 * p) * sp.sqrt(-3 / p)) / 3
        return 2 * sp.sqrt(-p / 3) * sp.cos(angle + (2, -2, 0)[place] * sp.pi / 3) - b / (3 * a)
    cubes = [-q / 2 + sign * sp.sqrt(discriminant) for sign in (1, -1)]
    return sp.Add(*(sp.sign(cube) * sp.cbrt(abs(cube)) for cube in cubes)) - b / (3 * a)


X = symbol("x")


class SimpleZero(Isolated):
    """SimpleZero(expr, low, high): the zero of an expression in `X` whose slope keeps its sign there."""

    def ball(self) -> Value:
        return _refined(*self.content, 1 << max(6, (ctx.prec - 1).bit_length()))

    def definition(self, x: Symbol) -> Phrase:
        expr, low, high = self.content
        return _only_solution(expr.xreplace({X: x}), self, low, high)


@lru_cache(maxsize=1024)
def _refined(expr: Expr, low: Fraction, high: Fraction, bits: int) -> Value:
    """Interval Newton, with bisection while the interval is too wide for it."""
    value, slope = evaluator(expr), evaluator(derivative(expr, X))
    with balls.precision(2 * bits + 64):
        a, b = arb(balls.exact(low)), arb(balls.exact(high))
        sign_below = balls.sign_of(value({"x": a}))
        for _ in range(bits + 200):
            around = a.union(b)
            if around.rel_accuracy_bits() >= bits:
                break
            middle = around.mid()
            height = arb(value({"x": middle}))
            try:
                newton = middle - height / slope({"x": around})
            except ArithmeticError:
                newton = arb.nan()
            if newton.is_finite() and newton.rad() * 2 < around.rad():
                a, b = a.max(newton.lower()), b.min(newton.upper())
            elif height.contains(0):
                break
            else:
                a, b = (middle, b) if balls.sign_of(height) == sign_below else (a, middle)
        return a.union(b)


def unnamed(expr: Expr) -> list[Isolated]:
    """The numbers in it that have no closed form."""
    return sorted((atom for atom in expr.atoms(Isolated) if atom.closed_form is None), key=float)


def has_closed_form(node: t.Node) -> bool:
    return not any(isinstance(each, t.Implicit) for each in t.walk(node))

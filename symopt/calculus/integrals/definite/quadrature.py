"""An integral with no closed form, enclosed by Arb's quadrature. Beside a singular end, a bound takes the rest."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial, reduce

import sympy as sp
from flint import acb, arb
from sympy import Expr, Symbol

from symopt.evidence import Phrase, Unsettled, say
from symopt.reals.bounds import balls
from symopt.reals.exact.implicit_numbers import Isolated, evaluator
from symopt.reals.exact.polynomials import in_core_functions
from symopt.reals.line.cells import Piece
from symopt.reals.line.limits import End, T, values_beyond

MOST_EVALUATIONS = 30_000
LEAST_DIGITS = 10
POWERS = (sp.Integer(40), sp.Integer(4), sp.Integer(2), sp.Rational(3, 2), sp.Rational(6, 5), sp.Rational(11, 10))
Analytic = Callable[[acb], acb]  # not finite on a ball that holds a singularity, or meets a branch cut


class Enclosed(Isolated):
    """Enclosed(middle, radius): a number of which no more is known than that."""

    @classmethod
    def of(cls, ball: arb) -> Enclosed:
        return cls(balls.fraction(ball), max(balls.fraction(ball.rad()), Fraction(1, 10**1000)))

    def over(self, divisor: Expr) -> Enclosed:
        with balls.precision(192):
            return self.of(self.ball() / evaluator(divisor)({}))

    def ball(self) -> arb:
        middle, radius = map(balls.exact, self.content)
        return arb(middle) + arb(0, radius)

    def definition(self, x: Symbol) -> Phrase:
        return say("#1 is enclosed by quadrature", self)

    @property
    def digits(self) -> int:
        """How many significant figures are proved."""
        middle, radius = self.content
        return math.floor(math.log10(abs(middle) / radius)) - 1 if middle else 0


def _atan(z: acb) -> acb:
    i = acb(0, 1)
    return ((1 + i * z).log(analytic=True) - (1 - i * z).log(analytic=True)) / (2 * i)


def _asin(z: acb) -> acb:
    return 2 * _atan(z / (1 + (1 - z * z).sqrt(analytic=True)))


_FUNCTIONS: dict[type, Analytic] = {
    sp.exp: acb.exp,
    sp.sin: acb.sin,
    sp.cos: acb.cos,
    sp.log: partial(acb.log, analytic=True),
    sp.atan: _atan,
    sp.asin: _asin,
    sp.acos: lambda z: acb.pi() / 2 - _asin(z),
}


def _analytic(expr: Expr) -> Analytic:
    if not expr.free_symbols:
        value = acb(evaluator(expr)({}))
        return lambda _: value
    if expr.is_Symbol:
        return lambda z: z
    first, *others = map(_analytic, expr.args)
    if expr.is_Add or expr.is_Mul:
        combine = acb.__add__ if expr.is_Add else acb.__mul__
        return lambda z: reduce(combine, (each(z) for each in others), first(z))
    if expr.is_Pow and expr.exp.is_Integer:
        power = int(expr.exp)
        return lambda z: first(z) ** power
    if expr.is_Pow:
        return lambda z: (others[0](z) * first(z).log(analytic=True)).exp()
    if type(expr) not in _FUNCTIONS:
        raise Unsettled("there is no quadrature for #1", expr)
    return lambda z: _FUNCTIONS[type(expr)](first(z))


def _quadrature(f: Analytic, low: arb, high: arb, tolerance: float) -> arb:
    found = acb.integral(
        lambda z, _: f(z), low, high, rel_tol=tolerance, abs_tol=tolerance**2, eval_limit=MOST_EVALUATIONS
    )
    return found.real


def _tail(formula: Expr, x: Symbol, end: End, scale: Expr, tolerance: float) -> tuple[int, arb]:
    """A T far along the path to the end, and a ball that holds the integral from there on."""
    path = end.path(scale)
    weighted = formula * sp.Abs(sp.diff(path, T))
    for doublings in (4, 6, 8, 12, 20, 32, 48, 72, 110, 160, 320, 640):
        for power in POWERS:
            try:
                values = values_beyond(weighted * T**power, {x: path}, 2.0**doublings)
            except Unsettled:
                continue
            if values.bounded:
                excess = arb(evaluator(power - 1)({}))
                rest = arb(values.low).union(arb(values.high)) / (excess * arb(2) ** (doublings * excess))
                if rest.rad() < tolerance:
                    return 2**doublings, rest
    raise Unsettled("quadrature could not bound the integral towards #1", end.at)


def _towards(formula: Expr, x: Symbol, start: Expr, end: End, tolerance: float) -> arb:
    """Over the interval between the start and the end."""
    is_far, core = end.at.is_infinite, in_core_functions(formula, (x,))
    with balls.precision(192):
        f, inner = _analytic(core), arb(evaluator(start)({}))
        if not is_far and f(acb(outer := arb(evaluator(end.at)({})))).is_finite():
            return end.side * _quadrature(f, outer, inner, tolerance)
    scale = end.side * (start - end.at)
    if is_far:
        formula, scale = formula.xreplace({x: x + start + end.side}), sp.S.One  # so the path is at the start for T = 1
    reach, rest = _tail(formula, x, end, scale, tolerance)
    with balls.precision(192 + 3 * reach.bit_length()):  # the function may cancel near the end
        f, origin = _analytic(core), arb(evaluator(start + end.side if is_far else end.at)({}))
        length = arb(evaluator(scale)({}))

        def by_logarithm(s: acb) -> acb:
            distance = s.exp() if is_far else length * (-s).exp()
            return f(origin + (-end.side if is_far else end.side) * distance) * distance

        return _quadrature(by_logarithm, arb(0), arb(reach).log(), tolerance) + rest


def enclosed(pieces: list[Piece], x: Symbol, digits: int) -> Enclosed:
    """The integral over the pieces, to more digits than those that are needed."""
    needed = max(LEAST_DIGITS, digits + 3)
    tolerance = 10.0 ** -(needed + 8)
    halves = [_towards(formula, x, cell.sample, end, tolerance) for cell, formula in pieces for end in cell.ends]
    with balls.precision(192):
        total = sum(halves, arb(0))
        if not total.is_finite() or total.rel_accuracy_bits() < 3.33 * needed + 8:
            raise Unsettled("quadrature could not enclose the integral closely enough")
        return Enclosed.of(total)

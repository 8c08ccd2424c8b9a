"""Convexity by the composition rules, from the curvature and monotonicity in the table of functions."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

import sympy as sp
from sympy import Expr, Symbol

from symopt.calculus.convexity.means import as_mean
from symopt.calculus.stationary.definiteness import inertia
from symopt.evidence import Phrase, Step, Unsettled, listed, maths, say, step
from symopt.notation.functions import BY_SYMPY_NAME
from symopt.notation.names import unused
from symopt.notation.symbolic import RealRoot, symbol
from symopt.reals.bounds import float_intervals
from symopt.reals.exact.polynomials import derivative, is_affine
from symopt.reals.signs.positivity import Region, prove

WORD = {1: "convex", -1: "concave"}


class Composer:
    """`reasons(expr, 1)` shows that it is convex on the region, and `reasons(expr, -1)` concave."""

    def __init__(self, variables: tuple[Symbol, ...], region: Region, names: Mapping[Expr, object]) -> None:
        self.variables, self.region, self.names = variables, region, names

    def _is_affine(self, expr: Expr) -> bool:
        return is_affine(expr, self.variables)

    def _keeps_sign(self, expr: Expr) -> int | None:
        return next((side for side in (1, -1) if prove(side * expr, self.region, decide=False)), None)

    def reasons(self, expr: Expr, sign: int) -> list[Step] | None:
        if self._is_affine(expr):
            return []
        if expr.is_Pow and isinstance(expr.base, RealRoot) and expr.exp.is_even:  # x^(4/3) is |x|^(4/3)
            expr = sp.Abs(expr.base.args[0]) ** (expr.exp / expr.base.args[1])
        if expr.is_Add:
            return self._from_parts(expr, sign, expr.args, sign, say("a sum of #1 terms", WORD[sign]))
        if expr.is_Mul:
            scale, rest = expr.as_independent(*self.variables, as_Add=False)
            if scale == 1:
                return self._mean(expr, sign)
            if (side := self._keeps_sign(scale)) == -1:
                why = say("a negative multiple of a #1 function", WORD[-sign])
                return self._from_parts(expr, sign, [rest], -sign, why)
            return self.reasons(rest, sign) if side else None
        return self._special(expr, sign) or self._composed(expr, sign) or self._mean(expr, sign)

    def _from_parts(
        self, expr: Expr, sign: int, parts: Iterable[Expr], of_parts: int, why: Phrase
    ) -> list[Step] | None:
        """If each of the parts has the curvature `of_parts`."""
        steps = []
        for part in parts:
            if (own := self.reasons(part, of_parts)) is None:
                return None
            steps += own
        return [*steps, self._because(expr, sign, why)]

    def _mean(self, expr: Expr, sign: int) -> list[Step] | None:
        mean = as_mean(expr, self.variables, lambda each: bool(prove(sp.S(each), self.region, decide=False)))
        if mean is None or mean.sign != sign:
            return None
        return self._from_parts(expr, sign, mean.parts, mean.of_parts, mean.why)

    def _because(self, expr: Expr, sign: int, why: Phrase) -> Step:
        return step("convex.rule", say("#1 is #2, as it is #3.", self.names.get(expr, expr), WORD[sign], why))

    def outer(self, expr: Expr) -> tuple[int, int, tuple[Expr, ...]]:
        """The outer function's curvature and monotonicity on the values that it gets, and its arguments."""
        if isinstance(expr, RealRoot):
            return -(self._keeps_sign(expr.args[0]) or 0), 1, expr.args[:1]
        if known := BY_SYMPY_NAME.get(type(expr).__name__):
            even = known.name in ("abs", "cosh")
            return known.curvature, (self._keeps_sign(expr.args[0]) or 0) if even else known.monotone, expr.args
        if not expr.is_Pow:
            return 0, 0, ()
        if expr.base.free_symbols.isdisjoint(self.variables):
            return 1, float_intervals.span(expr.base - 1, self.region.box).sign or 0, (expr.exp,)
        if not expr.exp.is_Integer:
            return (*self._of_power(expr.exp), (expr.base,))
        power, side = expr.exp, self._keeps_sign(expr.base)
        if side is None:
            return int(bool(power > 0 and power % 2 == 0)), 0, (expr.base,)
        flip = side**power if side < 0 else 1
        return int(flip * sp.sign(power * (power - 1))), int(flip * side * sp.sign(power)), (expr.base,)

    def _of_power(self, exponent: Expr) -> tuple[int, int]:
        """The curvature and monotonicity of u^exponent where u is not negative."""
        monotone = self._keeps_sign(exponent) if exponent.free_symbols.isdisjoint(self.variables) else None
        if monotone == 1:
            return self._keeps_sign(exponent - 1) or 0, 1
        return (1, -1) if monotone else (0, 0)

    def _composed(self, expr: Expr, sign: int) -> list[Step] | None:
        curvature, monotone, arguments = self.outer(expr)
        if curvature != sign:
            return None
        if all(each in self.variables for each in arguments):
            return [step("convex.rule", say("#1 is a standard #2 function.", expr, WORD[sign]))]
        outer, inner = self._named_outer(expr, arguments), listed([*arguments])
        if all(map(self._is_affine, arguments)):
            why = say("the #1 function #2 applied to the affine #3", WORD[sign], outer, inner)
            return [self._because(expr, sign, why)]
        if not monotone:
            return None
        trend = "increasing" if monotone > 0 else "decreasing"
        text = "#1 applied to the #2 #3, and #1 is #4 and #5 on the values that it gets"
        why = say(text, outer, WORD[sign * monotone], inner, WORD[sign], trend)
        return self._from_parts(expr, sign, arguments, sign * monotone, why)

    def _named_outer(self, expr: Expr, arguments: tuple[Expr, ...]) -> object:
        """Such as e^u."""
        if len(arguments) > 1:
            return maths(r"\max" if isinstance(expr, sp.Max) else r"\min")
        letter = symbol(unused("u z v", {x.name for x in expr.free_symbols | set(self.variables)}))
        return expr.func(*(letter if each == arguments[0] else each for each in expr.args))

    def _special(self, expr: Expr, sign: int) -> list[Step] | None:
        if sign < 0:
            return None
        if isinstance(expr, sp.log):
            exponents = [_exponent(term, self.variables) for term in sp.Add.make_args(expr.args[0])]
            why = say("the logarithm of a sum of exponentials of convex functions")
            return None if None in exponents else self._from_parts(expr, 1, exponents, 1, why)
        is_root = expr.is_Pow and expr.exp.is_Rational and not expr.exp.is_Integer
        if is_root and expr.exp >= sp.S.Half and self._is_squared_length(expr.base):
            power = ", to a power above 1" if expr.exp > sp.S.Half else ""
            return [self._because(expr, 1, say("the Euclidean norm of a vector with affine entries#1", power))]
        return None

    def _is_squared_length(self, expr: Expr) -> bool:
        """A quadratic that is never negative is a sum of squares of affine expressions."""
        if not expr.is_polynomial(*self.variables) or not all(
            self._is_affine(derivative(expr, x)) for x in self.variables
        ):
            return False
        one = sp.Dummy(real=True)
        form = sp.expand(one**2 * expr.xreplace({x: x / one for x in self.variables}))
        try:
            return not inertia(sp.hessian(form, (*self.variables, one)), self.region).falling
        except Unsettled:
            return False


def _exponent(term: Expr, variables: tuple[Symbol, ...]) -> Expr | None:
    scale, rest = term.as_independent(*variables, as_Add=False)
    factors = () if rest == 1 else sp.Mul.make_args(rest)
    is_exponential = float_intervals.span(scale).sign == 1 and all(isinstance(factor, sp.exp) for factor in factors)
    return sp.Add(*(factor.args[0] for factor in factors)) if is_exponential else None

"""Reasons for a limit in several variables that cover every path at once."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import sympy as sp
from sympy import Expr, Symbol

from symopt.calculus.derivatives.smoothness import may_jump
from symopt.calculus.limits.approach import Approach, is_infinite
from symopt.calculus.limits.one_variable import limit_of
from symopt.calculus.limits.theorems import LIKE_THEIR_ARGUMENT
from symopt.calculus.working.values import put_in
from symopt.evidence import Chain, InputError, Step, Unsettled, chain, equation, listed, maths, say, step
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree, from_sympy
from symopt.notation.names import unused
from symopt.notation.symbolic import symbol
from symopt.reals.bounds.float_intervals import span
from symopt.reals.conditions import natural_domain
from symopt.reals.exact.constants import vanishes
from symopt.reals.exact.polynomials import expanded, factored, fraction, simplified, size
from symopt.reals.problem import Point, Problem
from symopt.reals.signs.directions import is_negligible
from symopt.reals.signs.positivity import prove

Proof = list[Step] | None


@dataclass(frozen=True)
class Near:
    """`value` is the limit along one path in the domain, and so the only one that there can be."""

    problem: Problem
    at: Point
    label: t.Limit
    value: Expr

    def proof(self) -> Proof:
        methods = (self._continuous, self._cancelled, self._one_quantity, self._standard, self._pole, self._polar)
        for method in (*methods, self._squeezed, self._enclosed):
            with suppress(Unsettled):
                if steps := method():
                    return steps
        return None

    def _letter(self, wanted: str) -> Symbol:
        return symbol(unused(wanted, self.problem.letters))

    def _value_of(self, expr: Expr) -> Expr | None:
        """At the point, if the formula is continuous there."""
        centre, signs = self.problem.at(self.at), self.problem.signs
        if may_jump(expr) or not all(need.holds_at(centre, signs) for need in natural_domain(expr)):
            return None
        return signs.tidy(signs.value_at(expr, centre))

    def _continuous(self) -> Proof:
        problem = self.problem
        if may_jump(problem.expr) or not problem.unrestricted.contains(self.at):
            return None
        shown = chain(self.label, *put_in(problem, self.at, self.value), self.value)
        return [step("limit.substitute", say("#1 is continuous there, so put in the point:", problem.symbol), shown)]

    def _cancelled(self) -> Proof:
        problem = self.problem
        for lead, short in () if may_jump(problem.expr) else self._without_shared_factors():
            if self._value_of(short) is not None:
                return [
                    step(
                        "limit.cancel",
                        f"{lead} and cancel. Within the domain, near the point,",
                        chain(problem.tree, short),
                    ),
                    step("limit.substitute", "That is continuous, so put in the point:", chain(self.label, self.value)),
                ]
        return None

    def _without_shared_factors(self) -> Iterator[tuple[str, Expr]]:
        expr = self.problem.expr
        yield "Factor", _in_lowest_terms(expr)
        for base, power in (factor.as_base_exp() for factor in sp.Mul.make_args(expr)):
            if base.is_Add and len(base.args) == 2 and power.is_Integer and not base.is_polynomial():
                conjugate = base.args[0] - base.args[1]
                if (value := self._value_of(conjugate)) is not None and not self.problem.signs.is_zero(value):
                    freed = _in_lowest_terms(expr * (expanded(base * conjugate) / base) ** power)
                    yield "Multiply by the conjugate", factored(freed / conjugate**power)

    def _one_quantity(self) -> Proof:
        """A function of one continuous quantity, such as xy. Where that has no value, the domain has no point."""
        problem, u = self.problem, self._letter("u t s")
        for inner in () if may_jump(problem.expr) else self._quantities():
            outer = problem.expr.subs(inner, u)
            if outer.has(*problem.variables) or (to := self._value_of(inner)) is None:
                continue
            if not vanishes(outer.xreplace({u: inner}) - problem.expr):
                continue
            side = next((side for side in (1, -1) if prove(side * (inner - to), problem.signs)), 0)
            with suppress(InputError):
                if (found := limit_of(outer, u, to, side, problem.signs)).value is not None:
                    way = Approach(u, to, (side,), problem.signs).shown
                    text = say("With $#1 = #2$, the function is #3, and #4.", u, inner, outer, way)
                    return [step("limit.quantity", text), *found.steps]
        return None

    def _quantities(self) -> Iterator[Expr]:
        variables = self.problem.variables
        parts = (each.as_independent(*variables)[1] for each in sp.preorder_traversal(self.problem.expr) if each.args)
        return iter(sorted({part for part in parts if part.has(*variables)}, key=lambda e: (size(e), str(e))))

    def _standard(self) -> Proof:
        """A factor such as sin(xy) is its small argument, times something that tends to 1."""
        powers = [factor.as_base_exp() for factor in sp.Mul.make_args(self.problem.expr)]
        small = [base for base, n in powers if isinstance(base, LIKE_THEIR_ARGUMENT) and n.is_Integer]
        small = [each for each in small if self._value_of(each.args[0]) == 0]
        rest = sp.Mul(*((base.args[0] if base in small else base) ** n for base, n in powers))
        if not small or self._value_of(rest := _in_lowest_terms(rest)) is None:
            return None
        u = self._letter("u t s")
        known = listed([maths("#1 → 1", each.func(u) / u) for each in small])
        swapped = listed([say("#1 by #2", each, each.args[0]) for each in small])
        text = say("Since #1 as $#2 → 0$, replacing the factor #3 keeps the limit:", known, u, swapped)
        return [step("limit.standard", text, chain(self.label, replace(self.label, of=from_sympy(rest)), self.value))]

    def _pole(self) -> Proof:
        top, bottom = sp.fraction(self.problem.expr)
        above = self._value_of(top)
        if not is_infinite(self.value) or above is None or self._value_of(bottom) != 0:
            return None
        signs = self.problem.signs.where(*self.problem.constraints)
        if not prove(sp.sign(self.value) * self.problem.signs.sign(above) * bottom, signs) or above == 0:
            return None
        text = say("The top tends to #1, while the bottom tends to 0 and keeps its sign. So", above)
        return [step("limit.parts", text, chain(self.label, self.value))]

    def _polar(self) -> Proof:
        """The gap to the limit is a formula in r that tends to 0, times a bounded one in the angle."""
        problem, radius, angle = self.problem, sp.Dummy(positive=True), self._letter("theta phi")
        if len(self.at) != 2 or is_infinite(self.value) or may_jump(problem.expr):
            return None
        r, moves = self._letter("r rho"), (radius * sp.cos(angle), radius * sp.sin(angle))
        polar = {x: c + move for x, c, move in zip(problem.variables, self.at, moves, strict=True)}
        whole = _on_circle(problem.expr.xreplace(polar), angle)
        radial, turning = factored(whole - self.value).as_independent(angle, as_Add=False)
        way, values = Approach(r, sp.S.Zero, (1,), problem.signs), span(turning, problem.signs.box)
        if turning.has(radius) or not values.bounded or way.value(radial := radial.xreplace({radius: r})) != 0:
            return None
        bound = math.ceil(max(-values.low, values.high)) * (way.sign(radial) or 1) * radial
        x, y = (maths("#1 = #2", x, each.xreplace({radius: r})) for x, each in polar.items())
        shown = chain(problem.label(), whole.xreplace({radius: r}))
        text = say("Whatever #1 is, for small #2", angle, r)
        return [
            step("limit.polar", say("In polar coordinates, #1 and #2:", x, y), shown),
            step("limit.bounds", text, equation(self._gap, bound, "≤")),
            self._squeeze(bound),
        ]

    @property
    def _gap(self) -> t.Node:
        return t.Call("abs", (t.total([self.label.of, *([from_sympy(-self.value)] if self.value != 0 else [])]),))

    def _squeeze(self, bound: object) -> Step:
        return step(
            "limit.squeeze", say("Since $#1 → 0$, the squeeze theorem gives", bound), chain(self.label, self.value)
        )

    def _squeezed(self) -> Proof:
        """Each term of the top is small against one term of a bottom that has no negative term."""
        if is_infinite(self.value) or may_jump(self.problem.expr):
            return None
        gap, bounds = self.problem.expr - self.value, []
        for term in sp.Add.make_args(gap if self.value == 0 else factored(gap)):
            top, bottom = sp.fraction(term)
            for part in sp.Add.make_args(sp.expand_mul(top)):
                above = sp.Mul(*map(self._at_least, sp.Mul.make_args(part)))
                options = (above / below for below in self._lower_bounds(bottom))
                if (bound := next((each for each in options if self._value_of(each) == 0), None)) is None:
                    return None
                bounds.append(sp.Abs(bound))
        reasons = (
            ["a sum of terms that are not negative is at least each of them, and at least the geometric mean of two"]
            if sp.fraction(gap)[1].has(sp.Add)
            else []
        )
        reasons += ["$|\\sin u|$ is at most 1 and at most $|u|$"] if gap.has(sp.sin) else []
        reasons += ["$|\\cos u|$ is at most 1"] if gap.has(sp.cos) else []
        text = f"Since {', and '.join(reasons)}," if reasons else "Within the domain,"
        shown = Chain((self._gap, as_tree(sp.Add(*bounds))), "≤", identity=False)
        return [step("limit.bounds", text, shown), self._squeeze(sp.Add(*bounds))]

    def _at_least(self, factor: Expr) -> Expr:
        """A formula whose size is no less."""
        base, exponent = factor.as_base_exp()
        if not isinstance(base, sp.sin | sp.cos) or not (exponent.is_Integer and exponent > 0):
            return factor
        is_small = isinstance(base, sp.sin) and self._value_of(base.args[0]) == 0
        return base.args[0] ** exponent if is_small else sp.S.One

    def _lower_bounds(self, bottom: Expr) -> Iterator[Expr]:
        """Formulas whose size is no more. Where one is 0, what it bounds is 0 too, or the bound holds by continuity."""
        options = []
        for factor in sp.Mul.make_args(bottom):
            base, exponent = factor.as_base_exp()
            is_sum = base.is_Add and exponent.is_positive and all(term.is_nonnegative for term in base.args)
            terms = [term for term in base.args if is_sum and term.is_polynomial()]
            means = [sp.sqrt(a * b) for a, b in itertools.combinations(terms, 2)]
            sizes = (_unsigned(each**exponent) for each in terms + means)
            options.append([factor, *(each for each in sizes if each.is_polynomial())])
        return (sp.Mul(*chosen) for chosen in itertools.product(*options))

    def _enclosed(self) -> Proof:
        if is_infinite(self.value) or not is_negligible(self.problem.expr - self.value, self.problem.at(self.at), 0):
            return None
        text = say(
            "No school method was found for this limit. Interval arithmetic over all directions at once shows that #1"
            " tends to 0 with the distance from the point. So",
            self._gap,
        )
        return [step("limit.algorithm", text, chain(self.label, self.value))]


def _in_lowest_terms(expr: Expr) -> Expr:
    top, bottom = fraction(expr)
    return factored(top / bottom)


def _unsigned(expr: Expr) -> Expr:
    """Of the same size, and without bars, so that it cancels."""
    powers = (each.as_base_exp() for each in sp.Mul.make_args(expr))
    return sp.Mul(*((base.args[0] if isinstance(base, sp.Abs) and n.is_Integer else base) ** n for base, n in powers))


def _on_circle(expr: Expr, angle: Symbol) -> Expr:
    """With sin^2 + cos^2 = 1 used in each sum where that makes it shorter."""

    def shortened(total: Expr) -> Expr:
        wide = expanded(total)
        circled = expanded(wide.subs(sp.sin(angle) ** 2, 1 - sp.cos(angle) ** 2))
        return min(factored(circled), factored(wide), key=size)

    return simplified(expr.replace(lambda each: each.is_Add and each.has(angle), shortened))

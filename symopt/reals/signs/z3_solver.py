"""The last resort: z3's decision procedure for polynomial conditions over the reals.

What is not algebraic becomes a new unknown that obeys true bounds, so "no solution" stays a proof.
"""

from __future__ import annotations

import operator
from collections.abc import Iterable
from functools import reduce
from typing import Any

import sympy as sp
from sympy import Expr, Symbol

from symopt.notation.symbolic import RealRoot
from symopt.reals.bounds import float_intervals
from symopt.reals.conditions import Condition, Constraint, Either, from_boolean
from symopt.reals.exact.implicit_numbers import AlgebraicRoot
from symopt.reals.exact.polynomials import Ring, by_absolute_values, in_core_functions

RESOURCE_LIMIT = 3_000_000
BACKSTOP_MS = 10_000  # z3 does not count its work on algebraic numbers
_COMPARE = {">": operator.gt, ">=": operator.ge, "=": operator.eq, "!=": operator.ne}


class _Translation:
    def __init__(self, constraints: tuple[Constraint, ...]) -> None:
        import z3

        self.z3, self.context = z3, z3.Context()  # a context of its own keeps reruns identical
        self.facts: list[Any] = []
        self.terms: dict[Expr, Any] = {}
        self.circles: dict[Expr, tuple[Any, Any]] = {}
        self.count = 0
        exponentials = {e for c in _conditions(constraints) for e in in_core_functions(c.expr).atoms(sp.exp)}
        self.ring = Ring(sorted(exponentials, key=sp.default_sort_key))
        self.facts += [self.formula(constraint) for constraint in constraints]

    def fresh(self) -> Any:
        self.count += 1
        return self.z3.Real(f"v{self.count}", self.context)

    def formula(self, constraint: Constraint) -> Any:
        if isinstance(constraint, Either):
            options = [self.z3.And(*map(self.formula, option), self.context) for option in constraint.options]
            return self.z3.Or(*options, self.context)
        return _COMPARE[constraint.relation](self.term(in_core_functions(constraint.expr)), 0)

    def term(self, expr: Expr) -> Any:
        if expr not in self.terms:
            self.terms[expr] = self._translated(expr)
        return self.terms[expr]

    def _translated(self, expr: Expr) -> Any:
        z3 = self.z3
        if expr.is_Rational:
            return z3.RealVal(str(expr), self.context)
        if expr.is_Add or expr.is_Mul:
            return reduce(operator.add if expr.is_Add else operator.mul, map(self.term, expr.args))
        if expr.is_Pow and expr.exp.is_Integer and 0 < expr.exp <= 60:
            return reduce(operator.mul, [self.term(expr.base)] * int(expr.exp))
        if isinstance(expr, sp.Max | sp.Min):
            return self.term(by_absolute_values(expr))
        if isinstance(expr, sp.Abs):
            return z3.If((of := self.term(expr.args[0])) >= 0, of, -of)
        if isinstance(expr, sp.Piecewise):
            value = self.fresh()
            for case, condition in reversed(expr.args):
                holds = z3.And(*map(self.formula, from_boolean(condition)), self.context)
                value = z3.If(holds, self.term(in_core_functions(case)), value)
            return value
        if isinstance(expr, sp.exp) and expr not in self.ring.kernels and _is_short_monomial(self.ring, expr):
            top, bottom = (self._monomial(side) for side in self.ring.ratio(expr))
            self.facts.append((value := self.fresh()) * bottom == top)
            return value
        return self._unknown(expr)

    def _monomial(self, polynomial: Any) -> Any:
        powers = zip(self.ring.kernels, polynomial.degrees(), strict=False)
        return reduce(operator.mul, [self.term(k) for k, n in powers for _ in range(int(n))], self.term(sp.S.One))

    def _unknown(self, expr: Expr) -> Any:
        """Each fact is conditional on the expression being defined, so it never rules a point out."""
        value, implies = self.fresh(), self.z3.Implies
        if isinstance(expr, AlgebraicRoot):
            self.facts.append(reduce(lambda total, c: total * value + c, reversed(expr.content[0]), value * 0) == 0)
        elif isinstance(expr, RealRoot):
            self.facts.append(reduce(operator.mul, [value] * int(expr.args[1])) == self.term(expr.args[0]))
        elif expr.is_Pow and expr.exp.is_Rational and max(abs(expr.exp.p), expr.exp.q) <= 60:
            base = self.term(expr.base)
            if expr.exp < 0:
                self.facts.append(
                    implies(base != 0 if expr.exp.is_Integer else base > 0, value * self.term(1 / expr) == 1)
                )
            elif expr.exp.p == 1:
                self.facts += [value >= 0, implies(base >= 0, reduce(operator.mul, [value] * int(expr.exp.q)) == base)]
            else:
                return reduce(operator.mul, [self.term(expr.base ** sp.Rational(1, expr.exp.q))] * int(expr.exp.p))
        elif isinstance(expr, sp.sin | sp.cos):
            if expr.args[0] not in self.circles:
                sine, cosine = self.circles[expr.args[0]] = value, self.fresh()
                self.facts.append(sine * sine + cosine * cosine == 1)
            sine, cosine = self.circles[expr.args[0]]
            return sine if isinstance(expr, sp.sin) else cosine
        elif not expr.is_Symbol:
            self._bound(expr, value)
        if not expr.free_symbols and not expr.is_Pow:
            self._bound(expr, value)
        return value

    def _bound(self, expr: Expr, value: Any) -> None:
        low, high, nonzero = float_intervals.span(expr)
        grid = 1000 if expr.free_symbols else 10**9
        for end, compare, rounded in ((low, operator.ge, sp.floor), (high, operator.le, sp.ceiling)):
            if abs(end) < 1e300:
                near = rounded(sp.Rational(end) * grid) / grid
                self.facts.append(compare(value, self.term(near)))
        if nonzero:
            self.facts.append(value != 0)
        if isinstance(expr, sp.exp) and expr.free_symbols:
            of = self.term(expr.args[0])
            self.facts += [value >= 1 + of, value * (1 - of) <= 1]
        elif expr.is_Pow and expr.exp.free_symbols:
            exponential = self.term(in_core_functions(expr, tuple(expr.exp.free_symbols)))
            self.facts.append(self.z3.Implies(self.term(expr.base) > 0, value == exponential))
        elif isinstance(expr, sp.atan):
            self.facts += [2 * value < self.term(sp.pi), 2 * value > -self.term(sp.pi)]
        elif isinstance(expr, sp.log) and expr.free_symbols:
            of = self.term(expr.args[0])
            self.facts.append(self.z3.Implies(of > 0, self.z3.And(value <= of - 1, value * of >= of - 1)))


def _is_short_monomial(ring: Ring, exponential: Expr) -> bool:
    try:
        return all(side.total_degree() <= 20 for side in ring.ratio(exponential))
    except KeyError:  # one inside a case, which the ring has not seen
        return False


def _conditions(constraints: Iterable[Constraint]) -> list[Condition]:
    return [
        c
        for each in constraints
        for c in ([each] if isinstance(each, Condition) else _conditions(sum(each.options, ())))
    ]


def _check(constraints: tuple[Constraint, ...]) -> tuple[Any, Any, _Translation]:
    translation = _Translation(constraints)
    solver = translation.z3.SolverFor("QF_NRA", ctx=translation.context)
    solver.set(rlimit=RESOURCE_LIMIT, timeout=BACKSTOP_MS)
    solver.add(*translation.facts)
    outcome = solver.check()
    if outcome == translation.z3.unknown and "keyboard" in solver.reason_unknown():
        raise KeyboardInterrupt
    return outcome, solver, translation


def impossible(constraints: Iterable[Constraint]) -> bool:
    """True proves that no real point satisfies them all."""
    outcome, _, translation = _check(tuple(constraints))
    return bool(outcome == translation.z3.unsat)


def proposal(constraints: Iterable[Constraint]) -> dict[Symbol, Expr] | None:
    """Rationals near a point that may satisfy them. The caller verifies it."""
    outcome, solver, translation = _check(tuple(constraints))
    if outcome != translation.z3.sat:
        return None
    values = {x: solver.model().eval(term, True) for x, term in translation.terms.items() if x.is_Symbol}
    near = {x: value.approx(8) if translation.z3.is_algebraic_value(value) else value for x, value in values.items()}
    return {x: sp.Rational(value.numerator_as_long(), value.denominator_as_long()) for x, value in near.items()}

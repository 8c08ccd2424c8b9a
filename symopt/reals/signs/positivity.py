"""Proofs that an expression is positive, or never negative, wherever some conditions hold.

The reasons that a person would give are tried first, and the decision procedure last.
"""

from __future__ import annotations

import itertools
from dataclasses import dataclass, field
from functools import lru_cache

import sympy as sp
from sympy import Expr

from symopt.caching import cached_property
from symopt.evidence import Step, Unsettled, chain, maths, say, step
from symopt.notation.names import natural_key
from symopt.reals.bounds import balls, float_intervals
from symopt.reals.bounds.float_intervals import Span
from symopt.reals.conditions import Condition, Constraint, as_typed, natural_domain
from symopt.reals.exact import constants
from symopt.reals.exact.constants import CONSTANT_SIGNS, Signs
from symopt.reals.exact.implicit_numbers import evaluator
from symopt.reals.exact.polynomials import (
    coefficients,
    expanded,
    factored,
    factors,
    in_core_functions,
    simplified,
    size,
)
from symopt.reals.line.cells import Line
from symopt.reals.line.sets import merged, union_tree
from symopt.reals.signs import z3_solver

MOST_BOXES = 1500
_TRIALS = (1, -1, 0.25, 3, -0.375, -4, 0.03125, 17)


def _claim(expr: Expr, strict: bool) -> object:
    return maths("#1 > 0" if strict else "#1 ≥ 0", expr)


def _is_enough(sign: int, strict: bool) -> bool:
    return sign > 0 or (sign == 0 and not strict)


def _worth_showing(*reasons: tuple[Expr, Step]) -> tuple[Step, ...]:
    """Each is an expression and why it has its sign. That of a constant goes without saying."""
    return tuple(reason for expr, reason in reasons if expr.free_symbols)


@dataclass(frozen=True)
class Region(Signs):
    """The points at which the constraints hold. As `Signs`, it gives the signs that are the same on all of them."""

    constraints: tuple[Constraint, ...] = ()
    as_typed: tuple[object, ...] = field(
        init=False, repr=False
    )  # steps show it, so caches must tell 2x > 0 from x + x > 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "as_typed", as_typed(self.constraints))

    @cached_property
    def box(self) -> dict[sp.Symbol, Span]:
        return float_intervals.bounding_box(self.constraints)

    @property
    def parameters(self) -> set[sp.Symbol]:
        return {x for constraint in self.constraints for x in constraint.free_symbols}

    def where(self, *more: Constraint) -> Region:
        return Region(tuple(dict.fromkeys(self.constraints + more)))

    def never_both_zero(self, a: Expr, b: Expr) -> bool:
        return z3_solver.impossible([*self.constraints, Condition(a, "="), Condition(b, "=")])

    def forces_zero(self, expr: Expr) -> bool:
        return z3_solver.impossible([*self.constraints, Condition(expr, "!=")])

    def tidy(self, expr: Expr) -> Expr:
        """Also uses the signs that are known: where a > 0, sqrt(a^2) is a."""
        plain = constants.tidy(expr)
        signed = {x: side.sign for x, side in self.box.items() if side.sign and x in expr.free_symbols}
        if not signed or (not expr.has(sp.Abs, sp.log) and all(p.exp.is_Integer for p in expr.atoms(sp.Pow))):
            return plain
        sizes = {x: sp.Dummy(x.name, positive=True) for x in sorted(signed, key=str)}
        known = expr.xreplace({x: signed[x] * sizes[x] for x in sizes}).replace(
            lambda e: e.is_Pow and not e.exp.is_Integer, lambda power: factored(power.base) ** power.exp
        )
        known = known.replace(lambda e: isinstance(e, sp.exp) and e.has(sp.log), _as_power)
        forms = (form.xreplace({sizes[x]: signed[x] * x for x in sizes}) for form in (known, sp.expand_log(known)))
        return min(*map(constants.tidy, forms), plain, key=lambda form: size(form) + (10 if form.has(sp.Abs) else 0))

    def strict_sign(self, expr: Expr, decide: bool = True) -> int | None:
        """1 or -1, if it is proved to have that sign wherever it is defined."""
        return next((side for side in (1, -1) if prove(side * expr, self, True, decide)), None)

    def sign(self, expr: Expr) -> int:
        if not expr.free_symbols:
            return constants.sign(expr)
        if direction := self.strict_sign(expr):
            return direction
        if constants.vanishes(expr) or Condition(expr, "=") in self.constraints or (short := self.tidy(expr)) == 0:
            return 0
        if short != expr and (direction := self.strict_sign(short)):
            return direction
        has_equation = any(isinstance(c, Condition) and c.relation == "=" for c in self.constraints)
        if has_equation and self.forces_zero(expr):
            return 0
        open_factors = [f for f, _ in factors(expr)[1] if not self.strict_sign(f)]
        needed = (open_factors or [expr])[0]
        needed = -needed if needed.could_extract_minus_sign() else needed
        raise constants.OpenSign("the answer depends on the sign of #1: assume, for example, $#1 > 0$", needed)

    def holds(self, expr: Expr, relation: str) -> bool:
        if expr.free_symbols and relation == ">=" and prove(expr, self):
            return True
        return not self.is_zero(expr) if relation == "!=" else super().holds(expr, relation)

    def is_zero(self, expr: Expr) -> bool:
        return False if expr.free_symbols and self.never_zero(expr) else self.sign(expr) == 0

    def never_zero(self, expr: Expr) -> bool:
        """Whether that is plain from its factors."""
        constant, parts = factors(expr)
        return constant != 0 and all(self._factor_never_zero(factor) for factor, power in parts if power > 0)

    def _factor_never_zero(self, factor: Expr) -> bool:
        if float_intervals.span(factor, self.box).nonzero or factor in self._nonzero_factors:
            return True
        return not factor.free_symbols and constants.sign(factor) != 0

    @cached_property
    def _nonzero_factors(self) -> set[Expr]:
        strict = [c.expr for c in self.constraints if isinstance(c, Condition) and c.relation in (">", "!=")]
        return {s * factor for expr in strict for factor, _ in factors(in_core_functions(expr))[1] for s in (1, -1)}


def _as_power(exponential: Expr) -> Expr:
    """e^(a ln r) as r^a."""
    logs = [each for each in sp.Mul.make_args(exponential.args[0]) if isinstance(each, sp.log)]
    return logs[0].args[0] ** (exponential.args[0] / logs[0]) if len(logs) == 1 else exponential


@lru_cache(maxsize=4096)
def prove(expr: Expr, region: Region, strict: bool = False, decide: bool = True) -> Step | None:
    """Why expr >= 0 (or > 0) wherever it is defined in the region. None proves nothing."""
    if not expr.free_symbols:
        holds = _is_enough(constants.sign(expr), strict)
        return step("sign.constant", say("#1.", _claim(expr, strict))) if holds else None
    if found := _plainly(expr, region, strict):
        return found
    if _has_counterexample(expr, region, strict):
        return None
    methods = [_multiplied_out, _by_factors, _by_completing_squares, _on_a_line]
    if decide:
        methods += [_by_subdivision, _by_decision]
    for method in methods:
        try:
            if found := method(expr, region, strict):
                return found
        except Unsettled:
            continue
    return None


def _plainly(expr: Expr, region: Region, strict: bool) -> Step | None:
    values = float_intervals.span(expr, region.box)
    if values.sign == 1 or (values.low >= 0 and not strict):
        return step("sign.plain", say("#1, as the signs and sizes of its parts show.", _claim(expr, strict)))
    usable = (">",) if strict else (">", ">=")
    for condition in region.constraints:
        if not isinstance(condition, Condition) or condition.relation not in usable:
            continue
        is_related = condition.free_symbols >= expr.free_symbols
        if is_related and float_intervals.span(expanded(expr - condition.expr), region.box).low >= 0:
            return step("sign.given", say("#1 on the domain.", _claim(expr, strict)))
    return None


def _has_counterexample(expr: Expr, region: Region, strict: bool) -> bool:
    """A quick look, which saves the slower methods from trying to prove what is false."""
    if not all(isinstance(c, Condition) for c in region.constraints):
        return False
    conditions = [(evaluator(c.expr), c.relation) for c in region.constraints if isinstance(c, Condition)]
    names = sorted({x.name for each in (expr, *region.constraints) for x in each.free_symbols})
    for row in range(24):
        point = {
            name: balls.exact(_TRIALS[(row + (row // 8 + row // 3) * (i * i + i) // 2) % 8])
            for i, name in enumerate(names)
        }
        try:
            inside = all(balls.sign_of(value(point)) in balls.HOLDS_FOR[relation] for value, relation in conditions)
            if inside and not _is_enough(balls.sign_of(evaluator(expr)(point)), strict):
                return True
        except ArithmeticError:
            continue
    return False


def _multiplied_out(expr: Expr, region: Region, strict: bool) -> Step | None:
    wide = expanded(expr)
    if wide == expr or not _plainly(wide, region, strict):
        return None
    return step("sign.expand", say("Multiplied out, it is plain that #1:", _claim(expr, strict)), chain(expr, wide))


def _by_factors(expr: Expr, region: Region, strict: bool) -> Step | None:
    constant, parts = factors(in_core_functions(expr))
    if constant == 0 or (len(parts) == 1 and parts[0][1] == 1):
        return step("sign.zero", say("$#1 = 0$.", expr)) if constant == 0 and not strict else None
    direction, reasons = constants.sign(constant), []
    for factor, power in parts:
        must_be_nonzero = strict and power > 0 and not region.never_zero(factor)
        if power % 2 == 0 and not must_be_nonzero:
            continue
        for side in (1, -1):
            if reason := prove(side * factor, region, must_be_nonzero, decide=False):
                direction *= side ** abs(power)
                reasons.append((factor, reason))
                break
        else:
            return None
    if direction < 0:
        return None
    shown = factored(in_core_functions(expr))
    lines = [] if shown == expr else [chain(expr, shown)]
    text = say("#1, by the signs of its factors#2", _claim(expr, strict), ":" if lines else ".")
    return step("sign.factors", text, *lines, substeps=_worth_showing(*reasons))


def _by_completing_squares(expr: Expr, region: Region, strict: bool) -> Step | None:
    for x in sorted(expr.free_symbols, key=lambda x: natural_key(x.name)):
        by_power = coefficients(expr, x)
        if by_power is None or len(by_power) != 3 or by_power[1] == 0:
            continue
        c, b, a = by_power
        if not (leading := prove(a, region, strict=True, decide=False)):
            continue
        rest = simplified(c - b**2 / (4 * a))
        if reason := prove(rest, region, strict, decide=False):
            square = sp.Mul(simplified(a), (x + simplified(b / (2 * a))) ** 2)
            reasons = _worth_showing((a, leading), (rest, reason))
            text = say("Completing the square in #1 shows that #2:", x, _claim(expr, strict))
            return step("sign.square", text, chain(expr, square + rest), substeps=reasons)
    return None


def _on_a_line(expr: Expr, region: Region, strict: bool) -> Step | None:
    if len(expr.free_symbols) != 1:
        return None
    (x,) = expr.free_symbols
    low, high, _ = region.box.get(x, float_intervals.EVERYTHING)
    own: list[Constraint] = [c for c in region.constraints if c.free_symbols == {x}]
    if len(own) < len(region.constraints):
        own += [Condition(s * (x - sp.Rational(end)), ">=") for s, end in ((1, low), (-1, high)) if abs(end) < 1e300]
    line = Line(x, CONSTANT_SIGNS)
    cells = line.domain(
        [*sorted(own, key=lambda c: not (isinstance(c, Condition) and c.expr.is_polynomial())), *natural_domain(expr)]
    )
    signed = [each for cell in cells for each in line.signed(expr, cell)]
    if not all(_is_enough(sign, strict) for _, sign in signed):
        return None
    text = "#1 on #2: finding all its zeros there, and testing one point between each two, shows no other sign."
    return step("sign.line", say(text, _claim(expr, strict), union_tree(merged(cells))))


def _by_subdivision(expr: Expr, region: Region, strict: bool) -> Step | None:
    conditions = [c for c in region.constraints if isinstance(c, Condition) and c.relation != "!="]
    if expr.is_polynomial() or not all(
        region.box.get(x, float_intervals.EVERYTHING).bounded for x in expr.free_symbols
    ):
        return None
    variables, pending = sorted(expr.free_symbols, key=str), [region.box]
    for count in itertools.count(1):
        if not pending or count > MOST_BOXES:
            break
        box = pending.pop()
        if float_intervals.span(expr, box).sign == 1 or any(float_intervals.rules_out(c, box) for c in conditions):
            continue
        x = max(variables, key=lambda x: float_intervals.width(box[x]))
        pending += [{**box, x: half} for half in float_intervals.halves(box[x])]
    text = say(
        "#1: interval arithmetic shows this on each of a set of boxes that cover the domain.", _claim(expr, True)
    )
    return None if pending else step("sign.boxes", text)


def _by_decision(expr: Expr, region: Region, strict: bool) -> Step | None:
    defined = natural_domain(expr, variables=())  # any name may be a parameter, so no base of 0 is ruled out
    if not z3_solver.impossible([*region.constraints, *defined, Condition(-expr, ">=" if strict else ">")]):
        return None
    text = "#1. No shorter argument was found, so this was proved by a decision procedure for real polynomials (z3)."
    return step("sign.decision", say(text, _claim(expr, strict)))
